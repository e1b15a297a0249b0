//! What lies around the module: its target, the file that it is imported from, and the user.

use std::path::Path;

use spvforge_abi::{ImportTable, RemarkData, RemarkField, RemarksTable, Slice, Str, TargetTable};

use super::Module;
use super::calls::refused;
use crate::{Error, Fact, Remark, Result};

impl Module {
    /// The newest version that `--target-env` allows, as in the header.
    pub fn max_version(&self) -> Option<u32> {
        // SAFETY: `raw` is valid while the module exists.
        Some(unsafe { (table!(TargetTable).max_version)(self.raw) }).filter(|&version| version != 0)
    }

    /// Whether `--spirv-ext` allows a pass to start using the extension.
    pub fn allows_extension(&self, name: &str) -> bool {
        // SAFETY: as above, and the name outlives the call.
        unsafe { (table!(TargetTable).allows_extension)(self.raw, Str::text(name)) }
    }

    /// Changes the header and nothing else.
    pub fn set_version(&mut self, version: u32) {
        // SAFETY: `raw` is valid while the module exists.
        let is_done = unsafe { (table!(TargetTable).set_version)(self.raw, version) };
        self.follow_edit();
        if !is_done {
            refused();
        }
    }

    /// The file that an importer has recognised. It is empty for any other pass.
    pub fn imported_bytes(&self) -> &[u8] {
        // SAFETY: `raw` and the bytes are valid until the pass returns, and the module does not outlive that.
        unsafe { (table!(ImportTable).input)(self.raw).get() }
    }

    /// For an importer: becomes this binary module. Earlier handles lose their meaning.
    pub fn load(&mut self, words: &[u32]) -> Result<()> {
        *self.memo = Default::default();
        // SAFETY: `raw` is valid, the words outlive the call, and the answer lasts until the next one.
        let error = unsafe { (table!(ImportTable).load)(self.raw, Slice::new(words)).to_text() }.into_owned();
        self.follow_edit();
        if error.is_empty() { Ok(()) } else { Err(Error::new(error)) }
    }

    /// Whether a [`Remark::new`] is worth putting together.
    pub fn wants_remarks(&self) -> bool {
        // SAFETY: `raw` is valid while the module exists.
        unsafe { (table!(RemarksTable).wanted)(self.raw) }
    }

    /// Says what the pass did, for `--remarks` or for the host program.
    pub fn remark(&self, remark: Remark) {
        let field = |(key, fact): &(String, Fact)| {
            let empty = RemarkField { key: Str::text(key), text: Str::EMPTY, integer: 0, is_integer: false };
            match *fact {
                Fact::Text(ref text) => RemarkField { text: Str::text(text), ..empty },
                Fact::Integer(integer) => RemarkField { integer, is_integer: true, ..empty },
            }
        };
        let fields: Vec<RemarkField> = remark.fields.iter().map(field).collect();
        let data = RemarkData {
            name: Str::text(&remark.name),
            message: Str::text(&remark.message),
            fields: Slice::new(&fields),
            instruction: remark.instruction,
            audience: remark.audience,
        };
        // SAFETY: `raw` is valid, and all that `data` points to outlives the call.
        unsafe { (table!(RemarksTable).emit)(self.raw, &data) }
    }

    /// Reads a file that the output depends on, and has `--depfile` name it.
    pub fn read_file(&self, path: impl AsRef<Path>) -> std::io::Result<Vec<u8>> {
        let name = path.as_ref().to_string_lossy();
        // SAFETY: `raw` is valid, and the name outlives the call.
        unsafe { (table!(RemarksTable).file_used)(self.raw, Str::text(&name)) };
        std::fs::read(&path)
    }
}

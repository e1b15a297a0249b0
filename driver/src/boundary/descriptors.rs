//! Safe copies of what a plugin says about itself.

use std::ffi::c_void;
use std::path::{Path, PathBuf};

use spvforge_abi::{
    ImportersTable, OptionChecksTable, OptionDescriptor, PassDescriptor, PluginTable, Slice, Str, option_kind,
};

use crate::{OptionSpec, Value};

/// A loaded plugin.
#[derive(Debug)]
#[non_exhaustive]
pub struct Plugin {
    /// As pipelines spell it.
    pub name: String,
    /// The plugin's own version.
    pub version: String,
    /// Its library; none for the copy that is linked into this program.
    pub file: Option<PathBuf>,
    /// In the plugin's order.
    pub passes: Vec<Pass>,
    /// Whether it is one of spvforge's own, from spvforge's own folders.
    pub is_stock: bool,
    pub(super) hooks: Hooks,
}

/// The tables that a plugin may leave out.
#[derive(Clone, Copy)]
pub(super) struct Hooks {
    pub importers: Option<&'static ImportersTable>,
    pub option_checks: Option<&'static OptionChecksTable>,
}

impl std::fmt::Debug for Hooks {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Hooks").finish_non_exhaustive()
    }
}

/// A pass of a loaded plugin.
#[derive(Debug)]
pub struct Pass {
    /// Without the plugin's name.
    pub name: String,
    /// What it does.
    pub help: String,
    /// In the pass's order.
    pub options: Vec<OptionSpec>,
    /// Whether it is a front end, which makes a module of an input that is not SPIR-V.
    pub is_importer: bool,
    pub(super) descriptor: SharedDescriptor,
}

#[derive(Clone, Copy)]
pub(super) struct SharedDescriptor(pub &'static PassDescriptor);

// SAFETY: a descriptor never changes, and the ABI lets any threads run its pass at once.
unsafe impl Send for SharedDescriptor {}
// SAFETY: as above.
unsafe impl Sync for SharedDescriptor {}

impl std::fmt::Debug for SharedDescriptor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Pointer::fmt(&self.0, f)
    }
}

impl Plugin {
    /// # Safety
    /// Everything reachable from `table` must be valid for as long as the process lives.
    pub(super) unsafe fn copy(
        (table, hooks): (&'static PluginTable, Hooks),
        expected_name: &str,
        file: Option<&Path>,
        is_stock: bool,
    ) -> Result<Self, String> {
        // SAFETY: the caller vouches for all three.
        let (name, version, descriptors) =
            unsafe { (text(table.name), text(table.version), table.passes.get()) };
        if name != expected_name {
            return Err(format!("it calls itself `{name}`, but its file name says `{expected_name}`"));
        }
        // SAFETY: the descriptors are reachable from the table.
        let passes = descriptors.iter().map(|descriptor| unsafe { copy_pass(descriptor, hooks) });
        let passes = passes.collect::<Result<Vec<_>, _>>()?;
        check_names("pass", passes.iter().map(|pass| pass.name.as_str()))?;
        Ok(Self { name, version, file: file.map(Path::to_owned), passes, is_stock, hooks })
    }
}

/// # Safety
/// As for [`Plugin::copy`].
unsafe fn copy_pass(descriptor: &'static PassDescriptor, hooks: Hooks) -> Result<Pass, String> {
    // SAFETY: the caller vouches for all three.
    let (name, help, options) =
        unsafe { (text(descriptor.name), text(descriptor.help), descriptor.options.get()) };
    // SAFETY: a function pointer has the size of a data pointer, and as one it may be a C plugin's null.
    if unsafe { (&raw const descriptor.run).cast::<*const c_void>().read_volatile() }.is_null() {
        return Err(format!("pass `{name}` has no function to run"));
    }
    let in_pass = |cause| format!("in pass `{name}`, {cause}");
    // SAFETY: the options are reachable from the descriptor.
    let options = options.iter().map(|option| unsafe { copy_option(option) });
    let options = options.collect::<Result<Vec<_>, _>>().map_err(in_pass)?;
    check_names("option", options.iter().map(|option| option.name.as_str())).map_err(in_pass)?;
    // SAFETY: the table takes the `data` of any of the plugin's passes.
    let is_importer = hooks.importers.is_some_and(|table| unsafe { (table.is_importer)(descriptor.data) });
    Ok(Pass { name, help, options, is_importer, descriptor: SharedDescriptor(descriptor) })
}

/// # Safety
/// As for [`Plugin::copy`].
unsafe fn copy_option(option: &OptionDescriptor) -> Result<OptionSpec, String> {
    // SAFETY: the caller vouches for all three.
    let (name, help, choices) = unsafe { (text(option.name), text(option.help), texts(option.choices)) };
    let default = match option.kind {
        option_kind::BOOL => Value::Bool(option.default.integer != 0),
        option_kind::INTEGER => Value::Integer(option.default.integer),
        option_kind::FLOAT => Value::Float(option.default.float),
        // SAFETY: this is the field for the option's kind.
        option_kind::TEXT => Value::Text(unsafe { text(option.default.text) }),
        // SAFETY: as above.
        option_kind::TEXT_LIST => Value::TextList(unsafe { texts(option.default.list) }),
        kind => return Err(format!("option `{name}` is of unknown kind {kind}")),
    };
    let spec = OptionSpec { name, help, default, range: option.min..=option.max, choices };
    spec.check(&spec.default).map_err(|cause| format!("a default is not allowed: {cause}"))?;
    Ok(spec)
}

/// Names must be distinct, and free of what separates the parts of `plugin/pass:key=value,key=value`.
fn check_names<'a>(what: &str, names: impl Iterator<Item = &'a str>) -> Result<(), String> {
    let mut names: Vec<&str> = names.collect();
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
    if let Some(name) = names.iter().find(|name| name.is_empty() || !name.bytes().all(is_allowed)) {
        return Err(format!("{what} name {name:?} is not made of letters, digits, `-` and `_`"));
    }
    names.sort_unstable();
    match names.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(format!("{what} `{}` is declared twice", pair[0])),
        None => Ok(()),
    }
}

/// # Safety
/// The text must be alive.
unsafe fn text(text: Str) -> String {
    // SAFETY: the caller vouches for it.
    unsafe { text.to_text() }.into_owned()
}

/// # Safety
/// The array and its texts must be alive.
unsafe fn texts(list: Slice<Str>) -> Vec<String> {
    // SAFETY: the caller vouches for them.
    unsafe { list.get().iter().map(|&item| text(item)).collect() }
}

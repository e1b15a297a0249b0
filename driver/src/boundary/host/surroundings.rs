//! `target/1`, `import/1` and `remarks/1`.

use spvforge_abi::{
    ImportTable, ModuleRef, RemarkData, RemarkField, RemarksTable, Slice, Str, TargetTable, audience,
};
use spvforge_ir::EditError;

use super::{Workpiece, running_pass, serve};
use crate::{Remark, Value};

table! {
    TARGET: TargetTable;
    fn max_version(work) -> u32, or 0 => Ok(work.surroundings.max_version.unwrap_or(0));
    fn allows_extension(work, name: Str) -> bool, or false => Ok(work.surroundings.extensions.allows(&name.to_text()));
    fn set_version(work, version: u32) -> bool, or false => work.module.set_version(version).map(|()| true);
}

table! {
    IMPORT: ImportTable;
    fn input(work) -> Slice<u8>, or Slice::EMPTY => Ok(Slice::new(work.surroundings.imported.unwrap_or_default()));
    fn load(work, words: Slice<u32>) -> Str, or Str::text("the host refused the call") => {
        work.surroundings.imported.ok_or(EditError::NotAnImporter)?;
        work.scratch.text = match spvforge_ir::read_with(words.get(), work.module.vocabulary()) {
            Ok(module) => {
                work.module.replace_with(module);
                String::new()
            }
            Err(error) => format!("the SPIR-V that it made cannot be read: {error}"),
        };
        Ok(Str::text(&work.scratch.text))
    };
}

table! {
    REMARKS: RemarksTable;
    fn wanted(work) -> bool, or false => Ok(work.surroundings.wants_remarks);
    fn emit(work, data: *const RemarkData) -> (), or () => {
        if work.surroundings.wants_remarks || matches!((*data).audience, audience::HOST | audience::USER) {
            let remark = copy_remark(work, &*data);
            // A pass that runs again meets the same obstacle again.
            if !remark.is_warning || work.warned.insert((remark.pass.clone(), remark.name.clone())) {
                work.remarks.push(remark);
            }
        }
        Ok(())
    };
    fn file_used(work, path: Str) -> (), or () => {
        work.files_used.push(path.to_text().into_owned().into());
        Ok(())
    };
}

/// # Safety
/// All that `data` points to must be readable.
unsafe fn copy_remark(work: &Workpiece<'_>, data: &RemarkData) -> Remark {
    // SAFETY: the caller vouches for every text.
    let text = |text: Str| unsafe { text.to_text() }.into_owned();
    let field = |field: &RemarkField| {
        let value =
            if field.is_integer { Value::Integer(field.integer) } else { Value::Text(text(field.text)) };
        (text(field.key), value)
    };
    let module = &work.module;
    let instruction = Some(data.instruction).filter(|&id| module.is_live(id));
    let function = instruction.and_then(|id| module.function_of(id));
    Remark {
        pass: running_pass().unwrap_or_default(),
        name: text(data.name),
        message: text(data.message),
        // SAFETY: the caller vouches for the array.
        fields: unsafe { data.fields.get() }.iter().map(field).collect(),
        function: function.map(|function| module.name(function).unwrap_or_else(|| module.spell(function))),
        source: instruction.and_then(|id| module.source_line(id)),
        is_for_host: data.audience == audience::HOST,
        is_warning: data.audience == audience::USER,
    }
}

//! A module as text whose ids stay the same from pass to pass, and the difference between two such texts.

use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};
use spvforge::ir::{self, Module, Numbering};

/// With the module's size in bytes.
pub fn of(module: &mut Module) -> (String, usize) {
    let words = ir::write_numbered(module, Numbering::Stable).map_err(|error| error.to_string());
    let bytes = words.as_deref().map_or(0, size_of_val);
    let text = words.and_then(|words| {
        ir::text::disassemble_with(&words, module.vocabulary()).map_err(|error| error.to_string())
    });
    // The bound moves with every edit, and an assembler does not need it.
    let without_bound =
        |text: String| text.split_inclusive('\n').filter(|line| !line.starts_with("; Bound:")).collect();
    (text.map_or_else(|cause| format!("; the module cannot be written: {cause}\n"), without_bound), bytes)
}

/// The hunks of a unified diff.
pub fn difference(old: &str, new: &str) -> String {
    let lines = InternedInput::new(old, new);
    // Its heuristics bound the time, also when a pass has changed every line.
    let diff = Diff::compute(Algorithm::Myers, &lines);
    diff.unified_diff(&BasicLineDiffPrinter(&lines.interner), UnifiedDiffConfig::default(), &lines)
        .to_string()
}

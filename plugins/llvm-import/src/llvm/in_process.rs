//! Runs LLVM's reader where there is no `fork`. A file on which LLVM crashes ends the process, and the memory of
//! each module stays taken.

/// Returns what `work` returned. LLVM's own warnings go straight to the standard error.
pub fn isolated(
    _input_size: usize,
    _advice: &str,
    work: impl FnOnce() -> anyhow::Result<Vec<u32>>,
) -> Result<(Vec<u32>, String), String> {
    work().map(|words| (words, String::new())).map_err(|error| format!("{error:#}"))
}

//! Random kernels, as clang optimises them, beside Khronos' translation. `SPVFORGE_IMPORT_SEEDS` sets how many.

use anyhow::{Context, Result};
use spvforge_tests::generator::{Language, generate};
use spvforge_tests::{Scratch, filetest};

#[test]
fn optimised_kernels_keep_their_results() -> Result<()> {
    let count = std::env::var("SPVFORGE_IMPORT_SEEDS").map_or(Ok(1), |count| count.parse())?;
    for seed in 0..count {
        let compiler = ["19-O2", "15-O2"][seed as usize % 2];
        let source =
            format!("// import: {compiler}\n// compile: -fwrapv\n{}", generate(Language::OpenCl, seed));
        Scratch::with("llvm/generated", |scratch| {
            filetest::run(&scratch.write("kernel.cl", source)?, scratch)
        })
        .with_context(|| format!("seed {seed}"))?;
    }
    Ok(())
}

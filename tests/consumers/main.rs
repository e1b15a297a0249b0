//! Whatever SPIRV-Cross and naga translate before a level, they translate after it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use spvforge_tests::{Scratch, consumers, tools};

/// Those of the file tests whose rewrites change the shape of the code most.
const FOLDERS: [&str; 6] = ["copies", "if-convert", "reports", "simplify-cfg", "unroll", "unswitch"];

#[test]
fn translators_take_the_optimised_file_tests() -> Result<()> {
    let mut translations = 0;
    for folder in FOLDERS {
        for file in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("filetests").join(folder))? {
            let source = file?.path();
            if source.extension().is_some_and(|kind| kind == "comp" || kind == "frag") {
                translations += Scratch::with("consumers", |scratch| {
                    tools::build(&source, "vulkan1.1", &[], &scratch.path("in.spv"))?;
                    consumers::check(&scratch.path("in.spv"), scratch.folder())
                })
                .with_context(|| source.display().to_string())?;
            }
        }
    }
    ensure!(translations > 60, "only {translations} translations were tried");
    Ok(())
}

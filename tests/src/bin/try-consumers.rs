//! Checks that SPIRV-Cross and naga translate after each level whatever they translate of the given modules.

use std::path::PathBuf;
use std::process::ExitCode;

fn main() -> anyhow::Result<ExitCode> {
    let (folder, mut status) = (tempfile::tempdir()?, ExitCode::SUCCESS);
    for module in std::env::args_os().skip(1).map(PathBuf::from) {
        match spvforge_tests::consumers::check(&module, folder.path()) {
            Ok(takers) => println!("ok\t{}\t{takers} translators", module.display()),
            Err(faults) => {
                println!("FAILED\t{}\t{}", module.display(), faults.to_string().replace('\n', " "));
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

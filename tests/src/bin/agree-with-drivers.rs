//! Runs each module's compute shaders and kernels on lavapipe or PoCL and in the interpreter, and compares the two.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use spvforge_tests::execute::{Agreement, Launch};

fn judge(module: &Path) -> Result<Agreement> {
    let mut verdict = Agreement::Unknown("it has no compute shader or kernel".into());
    for launch in Launch::all(module, 1)? {
        verdict = match (verdict, launch.run(module).and_then(|outcome| outcome.beside_interpreter(module))) {
            (_, Ok(differs @ Agreement::Differs(_))) => return Ok(differs),
            (Agreement::Agrees(some), Ok(Agreement::Agrees(more))) => Agreement::Agrees(some + more),
            (agrees @ Agreement::Agrees(_), _) => agrees,
            (_, other) => other
                .unwrap_or_else(|error| Agreement::Unknown(format!("the driver cannot run it: {error:#}"))),
        };
    }
    Ok(verdict)
}

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for module in std::env::args_os().skip(1).map(PathBuf::from) {
        let (word, detail) =
            match judge(&module).unwrap_or_else(|error| Agreement::Unknown(error.to_string())) {
                Agreement::Agrees(words) => ("agrees", format!("on {words} words")),
                Agreement::Unknown(reason) => ("unknown", reason.replace('\n', " ")),
                Agreement::Differs(how) => {
                    status = ExitCode::FAILURE;
                    ("differs", how)
                }
            };
        println!("{word}\t{}\t{detail}", module.display());
    }
    status
}

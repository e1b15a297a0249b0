//! Ways to run the plugin, and to read an analysis.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use spvforge_tests::{Scratch, process, spvforge, target_folder, tools};

/// The start of a kernel module, with a few types and constants. `@` stands for what follows the memory model.
const KERNEL: &str = r#"OpCapability Kernel
OpCapability Addresses
OpCapability Linkage
OpCapability GenericPointer
OpCapability Int8
OpCapability Int64
OpMemoryModel Physical64 OpenCL
@
%void = OpTypeVoid
%bool = OpTypeBool
%byte = OpTypeInt 8 0
%int = OpTypeInt 32 0
%long = OpTypeInt 64 0
%c0 = OpConstant %int 0
%c1 = OpConstant %int 1
%c2 = OpConstant %int 2
%c3 = OpConstant %int 3
%c4 = OpConstant %int 4
%c5 = OpConstant %int 5
%plain = OpTypeFunction %void
"#;

pub fn kernel(notes: &str, rest: &str) -> String {
    KERNEL.replace('@', notes) + rest
}

/// The executable with the plugin on its path.
pub fn command(input: &Path) -> Command {
    let mut command = spvforge();
    // The modules hold only what an analysis needs, and the random ones have their blocks in any order.
    command.arg("--skip-validation").arg("--plugin-dir").arg(target_folder()).arg(input);
    command
}

/// Runs the flags, checks every analysis, and returns the log.
pub fn check(input: &Path, flags: &[&str]) -> Result<String> {
    let mut command = command(input);
    command.args(flags).args(["--pass", "analyses/check", "-o"]).arg(input.with_extension("out"));
    let finished = process::run(&mut command)?;
    let log = finished.stderr.clone();
    finished.success().map(|_| log)
}

pub fn compile(scratch: &Scratch, file: &str, source: &str, flags: &[&str]) -> Result<PathBuf> {
    let (source, module) = (scratch.write(file, source)?, scratch.path(format!("{file}.spv")));
    let flags: Vec<String> = flags.iter().map(|&flag| flag.into()).collect();
    tools::compile_glsl(&source, "vulkan1.2", &flags, &module).map(|()| module)
}

fn rename(text: &str, mut new_name: impl FnMut(&str) -> String) -> String {
    let mut pieces = text.split('%');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| {
        let (name, rest) =
            piece.split_at(piece.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(piece.len()));
        format!("{done}%{}{rest}", new_name(name))
    })
}

/// Checks the assembly with the plugin, and prints analyses of it with the ids that the text has.
pub fn analyse(case: &str, text: &str, analyses: &[&str]) -> Result<String> {
    let (mut names, mut numbers) = (vec![String::new()], std::collections::HashMap::new());
    let numbered = rename(text, |name| {
        let number = numbers.entry(name.to_owned()).or_insert_with(|| {
            names.push(name.to_owned());
            names.len() - 1
        });
        number.to_string()
    });
    Scratch::with(&format!("analyses/{case}"), |scratch| {
        let module = scratch.path("in.spv");
        tools::assemble(
            &scratch.write("in.spvasm", numbered)?,
            "spv1.3",
            &["--preserve-numeric-ids".into()],
            &module,
        )?;
        let mut command = command(&module);
        command
            .args(["--pass", "analyses/check"])
            .args(analyses.iter().flat_map(|name| ["--print-analysis", name]));
        let printed = process::run(&mut command)?.success()?;
        Ok(rename(&printed, |number| {
            number.parse().map_or(number.to_owned(), |number: usize| names[number].clone())
        }))
    })
}

/// Each expected line must be a line of the text; one that starts with `!` must start none.
pub fn expect_lines(text: &str, expected: &str) -> Result<()> {
    for line in expected.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let holds = match line.strip_prefix('!') {
            Some(start) => !text.lines().any(|found| found.trim().starts_with(start)),
            None => text.lines().any(|found| found.trim() == line),
        };
        ensure!(holds, "{line:?} does not fit:\n{text}");
    }
    Ok(())
}

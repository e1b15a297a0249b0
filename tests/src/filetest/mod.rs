//! File tests: one file holds an input, the optimiser's flags and what must come of them.

mod import;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use spvforge_filetest::{Directives, Execution, expect_unchanged, with_listing};

use crate::execute::{Agreement, Launch, Outcome, Slot, Texel};
use crate::process::{self, Finished};
use crate::{Scratch, optimise, spvforge, tools};

const DATA_SEED: u64 = 1;

/// Runs the test in `file` against spvforge.
pub fn run(file: &Path, scratch: &Scratch) -> Result<()> {
    run_with(file, scratch, optimise)
}

/// Like [`run`] with another optimiser, which gets the flags, the input and the output.
pub fn run_with(
    file: &Path,
    scratch: &Scratch,
    optimiser: impl Fn(&[String], &Path, &Path) -> Result<Finished>,
) -> Result<()> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let (test, text) = Directives::of_file(file, &text)?;
    let (env, is_assembly, is_llvm) = (test.env(), has_extension(file, "spvasm"), has_extension(file, "ll"));
    let source = scratch.write(file.file_name().context("the test has no file name")?, &text)?;
    if is_llvm || !test.imports.is_empty() {
        return import::run(&test, env, &source, scratch, optimiser);
    }
    let (input, output) = (scratch.path("in.spv"), scratch.path("out.spv"));
    let built = tools::build(&source, env, &test.compiler_flags, &input);
    if !test.errors.is_empty() {
        // Text that spirv-as refuses is a test of the optimiser's own assembler.
        let input = if built.is_err() && is_assembly { &source } else { built.map(|()| &input)? };
        return expect_refusal(&test, &optimiser(&test.flags, input, &output)?, &output);
    }
    built?;
    let verdict = tools::validate(&input, env, &test.validator_flags);
    match &test.illegal {
        None => verdict.context("the input is invalid")?,
        Some(text) => {
            let message = format!("{:#}", verdict.err().context("`illegal:` is said of a valid input")?);
            ensure!(message.contains(text), "`illegal: {text}` is not in the message:\n{message}");
        }
    }

    optimiser(&test.flags, &input, &output)?.success()?;
    let listing = tools::disassemble(&output)?;
    tools::validate(&output, env, &test.validator_flags)
        .context("the output is invalid")
        .and_then(|()| check_text(&test, &listing, &input, &output))
        .and_then(|()| check_execution(&test, &input, &output))
        .map_err(|error| with_listing(&error, &listing))
}

/// Runs the test with `spvforge --test`. If that needs the compiled module, [`run_with`] must have left it in `scratch`.
pub(crate) fn run_alone(file: &Path, scratch: &Scratch, flags: &[String]) -> Result<()> {
    let name = file.file_name().context("the test has no file name")?;
    let (test, _) = Directives::of_file(file, &fs::read_to_string(file)?)?;
    // These make no SPIR-V before spvforge does, and `run_with` has had their results checked.
    if has_extension(file, "cl") && !test.imports.is_empty() {
        return Ok(());
    }
    let source = scratch.write(name, fs::read(file)?)?;
    if !has_extension(file, "spvasm") && !has_extension(file, "ll") {
        fs::copy(scratch.path("in.spv"), scratch.path(format!("{}.spv", name.to_string_lossy())))?;
    }
    process::run(spvforge().args(flags).arg("--test").arg(source))?.success().map(drop)
}

pub(crate) fn has_extension(file: &Path, wanted: &str) -> bool {
    file.extension().is_some_and(|found| found == wanted)
}

fn expect_refusal(test: &Directives, finished: &Finished, output: &Path) -> Result<()> {
    let Finished { status, stderr, .. } = finished;
    ensure!(status.code() == Some(1), "the optimiser should exit with 1, not with {status}:\n{stderr}");
    ensure!(!output.exists(), "the optimiser failed, yet wrote an output");
    test.check_refusal(stderr)
}

fn check_text(test: &Directives, listing: &str, input: &Path, output: &Path) -> Result<()> {
    test.check_patterns(listing)?;
    if test.unchanged {
        expect_unchanged(&tools::listing(input)?, &tools::listing(output)?)?;
    }
    Ok(())
}

fn runs_on_a_driver(test: &Directives) -> bool {
    matches!(test.execution, Execution::Both | Execution::Device)
}

fn check_execution(test: &Directives, input: &Path, output: &Path) -> Result<()> {
    if !runs_on_a_driver(test) {
        return Ok(());
    }
    // An illegal input cannot run, so `expect:` is all that the output is held to.
    ensure!(test.illegal.is_none() || !test.expected.is_empty(), "`illegal:` needs `expect:` or `run: no`");
    let input = if test.illegal.is_some() { output } else { input };
    for launch in launches(test, input)? {
        let before = run_original(test, &launch, input)?;
        launch.run(output)?.expect_same_as(&before)?;
    }
    Ok(())
}

fn launches(test: &Directives, module: &Path) -> Result<Vec<Launch>> {
    let mut launches = Launch::all(module, DATA_SEED)
        .context("no driver can execute the input, so say `run: interpreter`")?;
    ensure!(
        !launches.is_empty() || !test.describes_execution(),
        "there is no compute shader or kernel to execute"
    );
    for launch in &mut launches {
        launch.groups = test.groups.unwrap_or(launch.groups);
        for (slot, words) in &test.inputs {
            launch.set_input((*slot).into(), words)?;
        }
        for &(argument, is_signed) in &test.texels {
            launch.set_texel(Slot::binding(argument), if is_signed { Texel::Int } else { Texel::Uint })?;
        }
    }
    Ok(launches)
}

/// Runs the module that others are compared with.
fn run_original<'a>(test: &Directives, launch: &'a Launch, module: &Path) -> Result<Outcome<'a>> {
    let outcome = launch.run(module)?;
    ensure!(
        outcome.wrote_something(),
        "`{}` writes nothing, so executing it proves nothing; store a result or say `run: no`",
        launch.entry_point
    );
    for (slot, words) in &test.expected {
        outcome.expect((*slot).into(), words).context("the input itself does not meet `expect:`")?;
    }
    if let Agreement::Differs(how) = outcome.beside_interpreter(module)? {
        bail!("the interpreter and the driver disagree on the input: {how}");
    }
    Ok(outcome)
}

//! File tests whose input is LLVM's: a `.ll` file, or OpenCL C that says `import:`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use spvforge_filetest::{Directives, Execution, with_listing};

use super::{check_text, expect_refusal, launches, run_original, runs_on_a_driver};
use crate::process::Finished;
use crate::{Scratch, tools};

/// LLVM 15 keeps the types of pointers, and 19 forgets them.
const LIBRARIES: [&str; 2] = ["15", "19"];
const ALL_COMPILERS: [&str; 4] = ["15-O0", "15-O2", "19-O0", "19-O2"];

pub fn run(
    test: &Directives,
    env: &str,
    source: &Path,
    scratch: &Scratch,
    optimiser: impl Fn(&[String], &Path, &Path) -> Result<Finished>,
) -> Result<()> {
    ensure!(!test.unchanged && test.illegal.is_none(), "`unchanged:` and `illegal:` are for SPIR-V input");
    let mut outputs: Vec<PathBuf> = Vec::new();
    for (name, input, library) in inputs(test, source, scratch)? {
        let output = scratch.path(format!("{name}.libLLVM-{library}.spv"));
        let mut choice = vec!["--option".into(), format!("llvm-import/translate:library={library}")];
        choice.extend((test.execution != Execution::No).then(|| "--check-results".into()));
        let finished = optimiser(&[&test.flags[..], &choice].concat(), &input, &output)?;
        let is_new = check(test, env, finished, &output, &outputs);
        if is_new.with_context(|| format!("{name}, read with libLLVM {library}"))? {
            outputs.push(output);
        }
    }
    if !runs_on_a_driver(test) || outputs.is_empty() {
        return Ok(());
    }
    // Without known values, Khronos' translation says what is right.
    if test.expected.is_empty() {
        ensure!(is_opencl_c(source), "LLVM's text needs `expect:` or `run: no`");
        outputs.insert(0, scratch.path("llvm-spirv.spv"));
        tools::compile_opencl(source, env, &test.compiler_flags, &outputs[0])?;
    }
    for launch in launches(test, &outputs[0])? {
        let first =
            run_original(test, &launch, &outputs[0]).with_context(|| outputs[0].display().to_string())?;
        for output in &outputs[1..] {
            launch.run(output)?.expect_same_as(&first).with_context(|| output.display().to_string())?;
        }
    }
    Ok(())
}

fn is_opencl_c(source: &Path) -> bool {
    source.extension().is_some_and(|extension| extension == "cl")
}

/// Each with a name for it, and a library that can read it.
fn inputs<'a>(
    test: &'a Directives,
    source: &Path,
    scratch: &Scratch,
) -> Result<Vec<(&'a str, PathBuf, &'a str)>> {
    let named: Vec<&str> = test.imports.iter().map(String::as_str).collect();
    if !is_opencl_c(source) {
        let libraries = if named.is_empty() { &LIBRARIES[..] } else { &named };
        return Ok(libraries.iter().map(|&library| ("text", source.into(), library)).collect());
    }
    let mut inputs = Vec::new();
    for &name in if named == ["all"] { &ALL_COMPILERS[..] } else { &named } {
        let Some((version, level)) = name.split_at_checked(2).filter(|_| ALL_COMPILERS.contains(&name))
        else {
            bail!("`import:` takes `all`, or some of {}", ALL_COMPILERS.join(" "));
        };
        let bitcode = scratch.path(format!("{name}.bc"));
        tools::compile_to_bitcode(
            version,
            source,
            &[&test.compiler_flags[..], &[level.into()]].concat(),
            &bitcode,
        )?;
        let readers = LIBRARIES.into_iter().filter(|&library| library >= version);
        inputs.extend(readers.map(|library| (name, bitcode.clone(), library)));
    }
    Ok(inputs)
}

/// Returns whether there is an output that differs from all of `earlier`.
fn check(
    test: &Directives,
    env: &str,
    finished: Finished,
    output: &Path,
    earlier: &[PathBuf],
) -> Result<bool> {
    if !test.errors.is_empty() {
        return expect_refusal(test, &finished, output).map(|()| false);
    }
    finished.success()?;
    let bytes = fs::read(output)?;
    if earlier.iter().any(|other| fs::read(other).is_ok_and(|other| other == bytes)) {
        return Ok(false);
    }
    let listing = tools::disassemble(output)?;
    tools::validate(output, env, &test.validator_flags)
        .context("the output is invalid")
        .and_then(|()| check_text(test, &listing, output, output))
        .map_err(|error| with_listing(&error, &listing))?;
    Ok(true)
}

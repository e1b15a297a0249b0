//! Generated programs, as the front end leaves them and after optimisation.

use anyhow::Result;
use spvforge_tests::generator::{Language, generate};
use spvforge_tests::{Scratch, tools};

use crate::support::check;

/// The check before `-O2` fills every cache, so the one after it also finds what an edit failed to drop.
fn check_program(language: Language, seed: u64, file: &str, env: &str, flag: Option<&str>) -> Result<()> {
    Scratch::with(&format!("analyses/{seed}-{file}"), |scratch| {
        let (source, module) = (scratch.write(file, generate(language, seed))?, scratch.path("in.spv"));
        tools::build(&source, env, &Vec::from_iter(flag.map(Into::into)), &module)?;
        check(&module, &["--pass", "analyses/check", "-O2"]).map(drop)
    })
}

#[test]
fn shaders() -> Result<()> {
    (0..6).try_for_each(|seed| {
        let env = ["vulkan1.0", "vulkan1.3"][seed as usize % 2];
        check_program(Language::Glsl, seed, "source.comp", env, (seed % 3 == 0).then_some("-gVS"))
    })
}

#[test]
fn kernels() -> Result<()> {
    (0..3).try_for_each(|seed| check_program(Language::OpenCl, seed, "source.cl", "spv1.2", None))
}

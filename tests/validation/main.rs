//! The validator, rule by rule, and beside `spirv-val` on damaged modules. `docs/testing.md` has the format.

mod cases;
#[cfg(feature = "tools")]
mod mutations;

use spvforge::{Pipeline, Plugins, Settings, Tuning};

/// Why we refuse the module, if we do. `flags` are those of validation, without their dashes.
fn complaint(module: &[u8], env: &str, flags: &[&str]) -> Option<String> {
    let mut tuning = Tuning::default();
    tuning.target_env = Some(env.parse().unwrap());
    flags.iter().for_each(|flag| tuning.validation.set(flag).unwrap());
    let pipeline = Pipeline::resolve_tuned(&Plugins::new([]), &[], &tuning).unwrap();
    let message = pipeline.validate(module, &Settings::default()).err()?.message;
    assert!(!message.contains("internal error"), "{message}");
    Some(message)
}

/// The same of `spirv-val`.
#[cfg(feature = "tools")]
fn their_complaint(module: &[u8], env: &str, flags: &[&str]) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, module).unwrap();
    let mut command = spvforge_tests::tools::khronos("spirv-val").unwrap();
    command.args(["--target-env", env]).args(flags.iter().map(|flag| format!("--{flag}"))).arg(file.path());
    let output = command.output().expect("spirv-val runs");
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

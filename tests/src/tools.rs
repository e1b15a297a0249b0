//! The reference tools: Khronos' assembler, validator and compilers, and clang.
//!
//! An `env` is a target environment as spirv-val spells it, such as `vulkan1.1` or `spv1.4`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use spvforge_filetest::Listing;

use crate::block_order;
use crate::process::{USE_TESTS_RUN, run};

/// A path in the installation whose folder the environment variable `prefix` holds.
pub(crate) fn installed(prefix: &str, path: &str) -> Result<PathBuf> {
    let folder = env::var_os(prefix).with_context(|| format!("{prefix} is not set: {USE_TESTS_RUN}"))?;
    Ok(Path::new(&folder).join(path))
}

/// A command for the pinned version of a Khronos tool, whatever else is on the path.
pub fn khronos(tool: &str) -> Result<Command> {
    Ok(Command::new(installed("SPV_TOOLS", "bin")?.join(tool)))
}

fn produce(command: &mut Command, input: &Path, output: &Path) -> Result<()> {
    run(command.arg(input).arg("-o").arg(output))?.success().map(drop)
}

/// Makes a module of `source` with the tool that its extension calls for, which gets `flags`.
pub fn build(source: &Path, env: &str, flags: &[String], output: &Path) -> Result<()> {
    match source.extension().and_then(|extension| extension.to_str()) {
        Some("spvasm") => assemble(source, env, flags, output),
        Some("comp" | "frag" | "vert" | "geom" | "tesc" | "tese" | "mesh" | "task" | "rgen" | "rchit") => {
            compile_glsl(source, env, flags, output)
        }
        Some("cl") => compile_opencl(source, env, flags, output),
        _ => bail!("{} is neither .spvasm, .cl nor a stage of GLSL", source.display()),
    }
}

pub fn assemble(source: &Path, env: &str, flags: &[String], output: &Path) -> Result<()> {
    produce(khronos("spirv-as")?.args(["--target-env", env]).args(flags), source, output)
}

pub fn compile_glsl(source: &Path, env: &str, flags: &[String], output: &Path) -> Result<()> {
    let mut glslang = khronos("glslang")?;
    glslang.arg("-V");
    // glslang takes the two halves of `vulkan1.1spv1.4` one by one, and writes `spirv` for `spv`.
    for part in env.replace("spv", " spirv").split_whitespace() {
        glslang.args(["--target-env", part]);
    }
    produce(glslang.args(flags), source, output)
}

/// Compiles with that version of clang: OpenCL C 1.2 for `spir64` at `-O0`, unless `flags` say otherwise.
pub fn compile_to_bitcode(version: &str, source: &Path, flags: &[String], output: &Path) -> Result<()> {
    let mut clang = Command::new(format!("clang-{version}"));
    clang.args(["-c", "-emit-llvm", "--target=spir64", "-cl-std=CL1.2", "-O0", "-w"]).args(flags);
    produce(&mut clang, source, output)
}

/// Compiles OpenCL C at `-O0`, unless `flags` name another level.
pub fn compile_opencl(source: &Path, env: &str, flags: &[String], output: &Path) -> Result<()> {
    let version = env.strip_prefix("spv").context("OpenCL C needs an environment from spv1.0 to spv1.4")?;
    let bitcode = output.with_extension("bc");
    compile_to_bitcode("15", source, flags, &bitcode)?;
    produce(Command::new("llvm-spirv-15").arg(format!("--spirv-max-version={version}")), &bitcode, output)?;
    if let Some(text) = block_order::repaired(&listing(output)?) {
        let reordered = output.with_extension("reordered.spvasm");
        fs::write(&reordered, text)?;
        assemble(&reordered, env, &[], output)?;
    }
    Ok(())
}

pub fn validate(module: &Path, env: &str, flags: &[String]) -> Result<()> {
    run(khronos("spirv-val")?.args(["--target-env", env]).args(flags).arg(module))?.success().map(drop)
}

/// The module as text, with friendly names for its ids.
pub fn disassemble(module: &Path) -> Result<String> {
    run(khronos("spirv-dis")?.arg(module))?.success()
}

/// The module's instructions, with numbers for its ids.
pub(crate) fn listing(module: &Path) -> Result<Listing> {
    Ok(Listing::parse(&run(khronos("spirv-dis")?.args(["--raw-id", "--no-header"]).arg(module))?.success()?))
}

/// Runs `spirv-opt -O`.
pub fn reference_optimise(input: &Path, output: &Path) -> Result<()> {
    produce(khronos("spirv-opt")?.arg("-O"), input, output)
}

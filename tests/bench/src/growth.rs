//! How time and memory grow with the input.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cost::{self, khronos, spvforge};
use crate::shapes::{Form, SHAPES, Shape};

/// The two sizes take turns, so that a busy spell slows both.
const TURNS: usize = 7;

/// `only` is a part of the names of the shapes to run.
pub fn measure(flags: &str, only: &str, scratch: &Path) -> Result<()> {
    println!("| Shape | Size | ms | at ten times | Growth of time | of memory |\n|---|--:|--:|--:|--:|--:|");
    for shape in SHAPES.iter().filter(|shape| shape.name.contains(only)) {
        let prepare = |size: u32| -> Result<Command> {
            let mut command = spvforge();
            command
                .args(flags.split_whitespace())
                .args(build(shape, size, scratch)?)
                .arg("--out-dir")
                .arg(scratch.join("out"));
            command.args((shape.form == Form::Stages).then_some("--link"));
            Ok(command)
        };
        let mut commands = [prepare(shape.size)?, prepare(10 * shape.size)?];
        if commands.iter_mut().any(|command| cost::run_once(command).is_err()) {
            println!("| {} | {} | refused | | | |", shape.name, shape.size);
            continue;
        }
        let mut turns = [[0.0; 2]; TURNS];
        for (milliseconds, size) in turns.iter_mut().flat_map(|turn| turn.iter_mut().zip(0..)) {
            *milliseconds = cost::run_once(&mut commands[size])?.cpu * 1e3;
        }
        let [small, large] = [0, 1].map(|size| cost::median(turns.map(|turn| turn[size])));
        let time = cost::median(turns.map(|[small, large]| large / small));
        let memory = cost::peak_kibibytes(&commands[1])? / cost::peak_kibibytes(&commands[0])?;
        println!("| {} | {} | {small:.1} | {large:.0} | {time:.1} | {memory:.1} |", shape.name, shape.size);
    }
    Ok(())
}

/// Returns the modules.
fn build(shape: &Shape, size: u32, scratch: &Path) -> Result<Vec<PathBuf>> {
    let text = (shape.text)(size);
    let compile = |stage: &str, flags: &[&str]| {
        let (source, module) =
            (scratch.join(format!("{size}.{stage}")), scratch.join(format!("{size}.{stage}.spv")));
        fs::write(&source, &text)?;
        let mut glslang = khronos("glslang");
        glslang
            .args(["-V", "--quiet", "--target-env", "vulkan1.2"])
            .args(flags)
            .arg(source)
            .arg("-o")
            .arg(&module);
        ensure!(glslang.status()?.success(), "{glslang:?} failed");
        Ok(module)
    };
    match shape.form {
        Form::Glsl(flags) => Ok(vec![compile("comp", flags)?]),
        Form::Stages => Ok(vec![compile("vert", &[])?, compile("frag", &["-DFRAGMENT"])?]),
        Form::Shader | Form::Kernel => {
            let (module, words) =
                (scratch.join(format!("{size}.spv")), spvforge::ir::text::assemble(&text, None)?.words);
            fs::write(&module, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
            Ok(vec![module])
        }
    }
}

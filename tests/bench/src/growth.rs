//! How time and memory grow with the input.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::cost::{self, khronos, spvforge};
use crate::shapes::{Form, SHAPES, Shape};

/// The two sizes take turns, so that a busy spell slows both.
const TURNS: usize = 7;

pub fn measure(flags: &str, scratch: &Path) -> Result<()> {
    println!("| Shape | Size | ms | at ten times | Growth of time | of memory |\n|---|--:|--:|--:|--:|--:|");
    for shape in SHAPES {
        let prepare = |size: u32| -> Result<Command> {
            let input = scratch.join(format!("{size}.spv"));
            build(shape, size, &input)?;
            let mut command = spvforge();
            command.args(flags.split_whitespace()).arg(input).arg("-o").arg(scratch.join("out.spv"));
            Ok(command)
        };
        let mut commands = [prepare(shape.size)?, prepare(10 * shape.size)?];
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

fn build(shape: &Shape, size: u32, module: &Path) -> Result<()> {
    let text = (shape.text)(size);
    let Form::Glsl(flags) = shape.form else {
        let words = spvforge::ir::text::assemble(&text, None)?.words;
        return Ok(fs::write(module, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?);
    };
    let source = module.with_extension("comp");
    fs::write(&source, text)?;
    let mut glslang = khronos("glslang");
    glslang
        .args(["-V", "--quiet", "--target-env", "vulkan1.2"])
        .args(flags)
        .arg(source)
        .arg("-o")
        .arg(module);
    ensure!(glslang.status()?.success(), "{glslang:?} failed");
    Ok(())
}

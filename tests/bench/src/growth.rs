//! How time and memory grow with the input.

use std::path::Path;

use anyhow::Result;

use crate::cost::{self, spvforge};
use crate::shapes::SHAPES;

pub fn measure(flags: &str, scratch: &Path) -> Result<()> {
    println!("| Shape | Size | ms | at ten times | Growth of time | of memory |\n|---|--:|--:|--:|--:|--:|");
    for shape in &SHAPES {
        let costs = |size: u32| -> Result<[f64; 2]> {
            let words = spvforge::ir::text::assemble(&(shape.text)(size), None)?.words;
            let input = scratch.join("in.spv");
            std::fs::write(&input, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
            let mut command = spvforge();
            command.args(flags.split_whitespace()).arg(input).arg("-o").arg(scratch.join("out.spv"));
            Ok([cost::seconds(&mut command)?.cpu * 1e3, cost::peak_kibibytes(&command)?])
        };
        let ([small, little], [large, much]) = (costs(shape.size)?, costs(10 * shape.size)?);
        let (time, memory) = (large / small, much / little);
        println!("| {} | {} | {small:.0} | {large:.0} | {time:.1} | {memory:.1} |", shape.name, shape.size);
    }
    Ok(())
}

//! The benchmarks. `docs/measurements.md` has their method and figures.

mod batch;
mod chart;
mod cost;
mod growth;
mod shapes;
mod speed;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Arg, ArgGroup, Command, value_parser};

fn main() -> Result<()> {
    let path = |name| Arg::new(name).value_parser(value_parser!(PathBuf));
    let matches = Command::new("tests/benchmark")
        .arg(path("folder").help("Compare with spirv-opt -O on the .spv files below this folder"))
        .arg(
            path("chart").long("chart").value_name("FILE.svg").requires("folder").help("Draw the comparison"),
        )
        .arg(
            Arg::new("growth")
                .long("growth")
                .value_name("FLAGS")
                .allow_hyphen_values(true)
                .help("Measure how these flags cope with ten times the input, on extreme shapes"),
        )
        .group(ArgGroup::new("work").args(["folder", "growth"]).required(true).multiple(true))
        .get_matches();
    let scratch = tempfile::tempdir()?;
    if let Some(folder) = matches.get_one::<PathBuf>("folder") {
        let rows = speed::compare(folder, scratch.path())?;
        if let Some(file) = matches.get_one::<PathBuf>("chart") {
            std::fs::write(file, chart::draw(&rows))?;
        }
    }
    matches.get_one::<String>("growth").map_or(Ok(()), |flags| growth::measure(flags, scratch.path()))
}

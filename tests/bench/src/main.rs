//! The benchmarks. `docs/measurements.md` has their method and figures.

mod batch;
mod chart;
mod cost;
mod growth;
mod library;
mod shapes;
mod speed;
mod validation;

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
        .arg(
            Arg::new("shapes")
                .long("shapes")
                .value_name("TEXT")
                .requires("growth")
                .help("Take only the shapes whose names contain this"),
        )
        .arg(
            path("validation")
                .long("validation")
                .value_name("FOLDER")
                .help("Measure only validation, beside spirv-val"),
        )
        .group(ArgGroup::new("work").args(["folder", "growth", "validation"]).required(true).multiple(true))
        .get_matches();
    let scratch = tempfile::tempdir()?;
    if let Some(folder) = matches.get_one::<PathBuf>("folder") {
        let rows = speed::compare(folder, scratch.path())?;
        if let Some(file) = matches.get_one::<PathBuf>("chart") {
            std::fs::write(file, chart::draw(&rows))?;
        }
    }
    if let Some(folder) = matches.get_one::<PathBuf>("validation").or(matches.get_one("folder")) {
        validation::measure(folder, scratch.path())?;
    }
    let only = matches.get_one::<String>("shapes").map_or("", String::as_str);
    matches.get_one::<String>("growth").map_or(Ok(()), |flags| growth::measure(flags, only, scratch.path()))
}

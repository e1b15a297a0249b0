//! Our C library beside `spvtools::Optimizer`, and glslc with and without the drop-in.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::cost::{self, khronos, spvforge};
use crate::speed::{Row, files_below};

const SOURCES: &str = env!("CARGO_MANIFEST_DIR");
const STAGES: [&str; 6] = ["comp", "frag", "geom", "tesc", "tese", "vert"];

// The columns that `library.cpp` prints. Each of ours is followed by spirv-opt's.
const VALIDATING: usize = 0;
const NOT_VALIDATING: usize = 2;
const FLOOR: usize = 4;
const ALLOCATIONS: usize = 5;
const INSTRUCTIONS: usize = 7;

fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// Installs the libraries that were built with this program, and returns their prefix.
pub fn install(scratch: &Path) -> Result<PathBuf> {
    let (build, prefix) =
        (PathBuf::from(spvforge().get_program()).with_file_name(""), scratch.join("prefix"));
    output(Command::new(Path::new(SOURCES).join("../../driver/bindings/install")).args([&build, &prefix]))
        .map(|_| prefix)
}

pub fn compare(modules: &[&Path], prefix: &Path) -> Result<Vec<Row>> {
    let (program, mut compiler) = (prefix.join("library"), Command::new("c++"));
    compiler
        .args(["-std=c++17", "-O2", "-Wall", "-Wextra", "-Werror"])
        .arg(Path::new(SOURCES).join("library.cpp"));
    for root in [prefix, &cost::tools()].map(Path::display) {
        compiler.args([
            format!("-I{root}/include"),
            format!("-L{root}/lib"),
            format!("-Wl,-rpath,{root}/lib"),
        ]);
    }
    output(
        compiler
            .args(["-lspvforge", "-lSPIRV-Tools-opt", "-lSPIRV-Tools", "-Wl,--allow-shlib-undefined", "-o"])
            .arg(&program),
    )?;
    let lines = output(Command::new(program).args(modules))?;
    let figures = lines.lines().map(|line| line.split(' ').map(str::parse).collect());
    let figures: Vec<Vec<f64>> = figures.collect::<Result<_, _>>()?;
    let sorted = |column: usize| {
        let mut all: Vec<f64> = figures.iter().map(|module| module[column]).collect();
        all.sort_by(f64::total_cmp);
        all
    };
    let sum = |column| sorted(column).iter().sum::<f64>();
    let milliseconds = |column| sum(column) * 1e3;
    let percentile = |percent: usize| move |column| sorted(column)[(modules.len() - 1) * percent / 100] * 1e3;
    let row = |measure: &str, ours, theirs, figure: &dyn Fn(usize) -> f64| {
        Row::new(measure, [figure(ours), figure(theirs)])
    };
    Ok(vec![
        row("Library against library (ms)", VALIDATING, VALIDATING + 1, &milliseconds),
        row("Libraries, neither validating (ms)", NOT_VALIDATING, NOT_VALIDATING + 1, &milliseconds),
        row("Libraries, the median module (ms)", VALIDATING, VALIDATING + 1, &percentile(50)),
        row("Libraries, the 99th percentile (ms)", VALIDATING, VALIDATING + 1, &percentile(99)),
        row("Libraries, ours with no pass (ms)", FLOOR, VALIDATING + 1, &milliseconds),
        row("Allocations for each instruction", ALLOCATIONS, ALLOCATIONS + 1, &|column| {
            sum(column) / sum(INSTRUCTIONS)
        }),
    ])
}

/// On the shaders of the file tests that glslc takes by themselves. They are small, so its own start-up counts much.
pub fn under_glslc(prefix: &Path) -> Result<[Row; 2]> {
    let (mut count, mut totals) = (0, [0.0; 3]);
    for source in files_below(&Path::new(SOURCES).join("../filetests"), &STAGES)? {
        let glslc = |level: &str| {
            let mut command = khronos("glslc");
            command
                .args([level, "--target-env=vulkan1.3"])
                .arg(&source)
                .arg("-o")
                .arg(prefix.join("out.spv"));
            command
        };
        // Some of the tests keep spirv-opt busy for hours.
        let probe = glslc("-O");
        if cost::run_once(Command::new("timeout").arg("2").arg(probe.get_program()).args(probe.get_args()))
            .is_err()
        {
            continue;
        }
        let theirs = cost::seconds(&mut glslc("-O"))?;
        let drop_in = prefix.join("lib/spirv-tools/libSPIRV-Tools-opt.so");
        let Ok(ours) = cost::seconds(glslc("-O").env("LD_PRELOAD", drop_in)) else { continue };
        let times = [ours, theirs, cost::seconds(&mut glslc("-O0"))?];
        (count, totals) = (count + 1, [0, 1, 2].map(|way| totals[way] + times[way].cpu * 1e3));
    }
    let [ours, theirs, unoptimised] = totals;
    Ok([
        Row::new(&format!("glslc -O on {count} shaders (ms)"), [ours, theirs]),
        Row::new("glslc -O0, against its -O (ms)", [unoptimised, theirs]),
    ])
}

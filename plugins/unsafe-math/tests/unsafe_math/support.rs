//! Runs the command and reads its remarks.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use spvforge_tests::execute::{Launch, Slot};
use spvforge_tests::{Scratch, optimise, tools};

#[derive(Debug)]
pub struct Remark {
    pub rule: String,
    pub identity: String,
    pub permissions: String,
    /// 0 if there is none.
    pub line: usize,
}

/// The permissions that are left without this one, as the flag lists them.
pub fn all_but(withheld: &str) -> String {
    let goes_with_it =
        |name: &str| name == withheld || name == "transform" && ["contract", "reassoc"].contains(&withheld);
    let names = ["nnan", "ninf", "nsz", "arcp", "contract", "reassoc", "transform"];
    names.into_iter().filter(|name| !goes_with_it(name)).collect::<Vec<_>>().join(",")
}

/// A valid module in a scratch folder.
pub struct Subject<'a> {
    env: &'a str,
    input: PathBuf,
    pub output: PathBuf,
}

impl<'a> Subject<'a> {
    /// GLSL keeps its line numbers.
    pub fn new(scratch: &Scratch, file: &str, text: &str, env: &'a str) -> Result<Self> {
        let (source, input) = (scratch.write(file, text)?, scratch.path(format!("{file}.spv")));
        tools::build(
            &source,
            env,
            &if file.ends_with(".spvasm") { vec![] } else { vec!["-g".into()] },
            &input,
        )?;
        tools::validate(&input, env, &[])?;
        Ok(Self { env, input, output: scratch.path(format!("{file}.out.spv")) })
    }

    pub fn input(&self) -> &Path {
        &self.input
    }

    /// `flags` are split at spaces.
    pub fn optimise(&self, flags: &str) -> Result<Vec<Remark>> {
        let flags: Vec<&str> = flags.split_whitespace().chain(["--remarks=json"]).collect();
        let finished = optimise(&flags, &self.input, &self.output)?;
        ensure!(finished.status.success(), "{flags:?} fails: {}", finished.stderr);
        let report: Value = serde_json::from_str(&finished.stderr).context(finished.stderr)?;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let read = |remark: &Value| Remark {
            rule: text(&remark["name"]),
            identity: text(&remark["message"]),
            permissions: text(&remark["fields"]["permissions"]),
            line: remark["source"]["line"].as_u64().unwrap_or(0) as usize,
        };
        Ok(report["remarks"].as_array().context("the report has no remarks")?.iter().map(read).collect())
    }

    pub fn validate_output(&self) -> Result<()> {
        tools::validate(&self.output, self.env, &[])
    }

    /// Runs the input and the output on lavapipe, and compares the floats in binding 0.
    pub fn expect_close_results(&self, tolerance: f32) -> Result<()> {
        let launch = Launch::all(&self.input, 1)?.pop().context("there is no compute shader")?;
        let (before, after) = (launch.run(&self.input)?, launch.run(&self.output)?);
        ensure!(before.wrote_something(), "the shader writes nothing");
        let slot = launch
            .resources
            .iter()
            .position(|resource| resource.slot == Some(Slot::binding(0)))
            .context("no binding 0")?;
        for (before, after) in before.rounds.iter().zip(&after.rounds) {
            for (at, (&a, &b)) in before[slot].iter().zip(&after[slot]).enumerate() {
                let (a, b) = (f32::from_bits(a), f32::from_bits(b));
                ensure!((a - b).abs() <= tolerance * a.abs().max(1.0), "float {at} was {a} and is now {b}");
            }
        }
        Ok(())
    }
}

//! Compiles a source, lowers it, and validates both modules.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;
use spvforge_tests::execute::Launch;
use spvforge_tests::{Scratch, optimise, tools};

pub const GLSL_HEAD: &str = "#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
";

pub struct Lowered {
    pub input: PathBuf,
    pub output: PathBuf,
    pub listing: String,
    remarks: Vec<Value>,
}

impl Lowered {
    /// `family` is the text of a family file, and the extension of `file` gives the language.
    pub fn new(scratch: &Scratch, file: &str, source: &str, level: &str, family: &str) -> Result<Self> {
        let (env, validator_flags) = if file.ends_with(".cl") {
            ("spv1.2", vec![])
        } else {
            ("vulkan1.2", vec!["--scalar-block-layout".to_owned()])
        };
        let (input, output) = (scratch.path("in.spv"), scratch.path("out.spv"));
        tools::build(&scratch.write(file, source)?, env, &[], &input)?;
        tools::validate(&input, env, &validator_flags).context("the input is invalid")?;
        let family = scratch.write("chip.toml", family)?.display().to_string();
        let finished = optimise(&[level, "--family", &family, "--remarks=json"], &input, &output)?;
        let report = finished.stderr.clone();
        finished.success()?;
        tools::validate(&output, env, &validator_flags).context("the output is invalid")?;
        let report: Value =
            serde_json::from_str(&report).with_context(|| format!("this is no JSON: {report}"))?;
        let remarks = report["remarks"].as_array().cloned().unwrap_or_default();
        Ok(Self { listing: tools::disassemble(&output)?, input, output, remarks })
    }

    pub fn launch(&self) -> Result<Launch> {
        Launch::all(&self.input, 1)?.pop().context("there is no entry point")
    }

    /// The fields of each remark of this name.
    pub fn remarks(&self, name: &str) -> Vec<&Value> {
        self.remarks.iter().filter(|remark| remark["name"] == name).map(|remark| &remark["fields"]).collect()
    }

    /// A number in the only remark of this name.
    pub fn fact(&self, name: &str, field: &str) -> Result<u32> {
        let value = match self.remarks(name)[..] {
            [fields] => fields[field].as_u64(),
            _ => None,
        };
        Ok(value.with_context(|| format!("no single `{name}` has `{field}` in {:?}", self.remarks))? as u32)
    }
}

//! A resolved pipeline as TOML. Every option is spelled out, so the text does not depend on defaults.

use std::fmt;

use super::import::Import;
use super::{Action, FORMAT_VERSION, Pipeline, Stages, Step};

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "version = {FORMAT_VERSION}")?;
        if self.takes_hlsl {
            writeln!(f, "input = \"hlsl\"")?;
        }
        if let Some(target_env) = self.target_env {
            writeln!(f, "target-env = \"{target_env}\"")?;
        }
        if self.validation.names().next().is_some() {
            writeln!(f, "validation = {:?}", self.validation.names().collect::<Vec<_>>())?;
        }
        if !self.extensions.is_empty() {
            writeln!(f, "spirv-ext = \"{}\"", self.extensions)?;
        }
        if let Import::Changed(importers) = &*self.import {
            f.write_str("import = ")?;
            write_steps(f, &importers.steps, "")?;
            writeln!(f)?;
        }
        f.write_str("steps = ")?;
        write_steps(f, &self.steps, "")?;
        writeln!(f)
    }
}

/// Names need no escapes: the loader accepts only those that are bare keys.
fn write_steps(f: &mut fmt::Formatter<'_>, steps: &[Step], outer_indent: &str) -> fmt::Result {
    if steps.is_empty() {
        return f.write_str("[]");
    }
    let indent = format!("{outer_indent}    ");
    writeln!(f, "[")?;
    for step in steps {
        f.write_str(&indent)?;
        let stages = match step.stages {
            Stages::ALL => String::new(),
            stages => format!(", stages = {:?}", stages.names().collect::<Vec<_>>()),
        };
        match &step.action {
            Action::Pass(pass) if pass.values().is_empty() && stages.is_empty() => {
                write!(f, "\"{}\"", pass.label())?
            }
            Action::Pass(pass) if pass.values().is_empty() => {
                write!(f, "{{ pass = \"{}\"{stages} }}", pass.label())?
            }
            Action::Pass(pass) => {
                let options = pass.pass().options.iter().zip(pass.values());
                let options: Vec<_> =
                    options.map(|(spec, value)| format!("{} = {value}", spec.name)).collect();
                write!(
                    f,
                    "{{ pass = \"{}\"{stages}, options = {{ {} }} }}",
                    pass.label(),
                    options.join(", ")
                )?;
            }
            Action::Smallest(lists) => {
                f.write_str("{ smallest = [")?;
                for (steps, separator) in lists.iter().zip(std::iter::once("").chain(std::iter::repeat(", ")))
                {
                    f.write_str(separator)?;
                    write_steps(f, steps, &indent)?;
                }
                f.write_str("] }")?;
            }
            Action::Group { rounds, steps } => {
                write!(f, "{{ repeat = {rounds}{stages}, steps = ")?;
                write_steps(f, steps, &indent)?;
                f.write_str(" }")?;
            }
        }
        writeln!(f, ",")?;
    }
    write!(f, "{outer_indent}]")
}

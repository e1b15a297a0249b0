//! A resolved pipeline as TOML. Every option is spelled out, so the text does not depend on defaults.

use std::fmt;

use super::{FORMAT_VERSION, Pipeline, Step};

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let input = if self.takes_hlsl { "input = \"hlsl\"\n" } else { "" };
        write!(f, "version = {FORMAT_VERSION}\n{input}steps = ")?;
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
        match step {
            Step::Pass(pass) if pass.values().is_empty() => write!(f, "\"{}\"", pass.label())?,
            Step::Pass(pass) => {
                let options = pass.pass().options.iter().zip(pass.values());
                let options: Vec<_> =
                    options.map(|(spec, value)| format!("{} = {value}", spec.name)).collect();
                write!(f, "{{ pass = \"{}\", options = {{ {} }} }}", pass.label(), options.join(", "))?;
            }
            Step::Group { rounds, steps } => {
                write!(f, "{{ repeat = {rounds}, steps = ")?;
                write_steps(f, steps, &indent)?;
                f.write_str(" }")?;
            }
        }
        writeln!(f, ",")?;
    }
    write!(f, "{outer_indent}]")
}

//! The flag, its mistakes and its remarks.

use anyhow::{Result, ensure};
use spvforge_tests::{Scratch, optimise};

use crate::support::Subject;

const SHADER: &str = "#version 450
layout(binding = 0) buffer Data { float x; };
void main() {
    x = x / 3.0;
}
";

#[test]
fn only_the_flag_turns_it_on() -> Result<()> {
    Scratch::with("unsafe-math-levels", |scratch| {
        let subject = Subject::new(scratch, "third.comp", SHADER, "vulkan1.1")?;
        for level in ["-O0", "-O1", "-O2", "-O3", "-O4", "-Os"] {
            ensure!(subject.optimise(level)?.is_empty(), "{level} rewrites");
            let remarks = subject.optimise(&format!("{level} --unsafe-math"))?;
            let found: Vec<_> =
                remarks.iter().map(|remark| (&*remark.rule, &*remark.permissions, remark.line)).collect();
            ensure!(found == [("div-to-rcp", "arcp", 4)], "{level} gives {remarks:?}");
        }
        let text = optimise(&["--unsafe-math", "--remarks"], subject.input(), &subject.output)?.stderr;
        ensure!(["div-to-rcp", "arcp", "third.comp:4"].iter().all(|part| text.contains(part)), "{text}");
        Ok(())
    })
}

#[test]
fn an_unknown_name_gets_the_nearest() -> Result<()> {
    Scratch::with("unsafe-math-typos", |scratch| {
        let subject = Subject::new(scratch, "third.comp", SHADER, "vulkan1.1")?;
        for (flag, nearest) in [
            ("--unsafe-math=nsz,reasoc", "`reassoc`"),
            ("--option=unsafe-math/peephole:enable=sum-fraction", "`sum-fractions`"),
            ("--option=unsafe-math/early-out:disable=early-out-alfa", "`early-out-alpha`"),
        ] {
            let flags = if flag.starts_with("--option") { vec!["--unsafe-math", flag] } else { vec![flag] };
            let finished = optimise(&flags, subject.input(), &subject.output)?;
            ensure!(
                finished.status.code() == Some(2) && finished.stderr.contains(nearest),
                "{flag}: {finished:?}"
            );
        }
        Ok(())
    })
}

//! What the API builds and the host mends is valid, and computes the right values.

use std::path::PathBuf;

use anyhow::{Context, Result};
use spvforge_tests::execute::{Launch, Slot};
use spvforge_tests::{Scratch, optimise, target_folder, tools};

const HEAD: &str = "#version 450
    layout(binding = 0) buffer Data { uint x, y, n; };";

struct Run {
    output: PathBuf,
    succeeded: bool,
    log: String,
}

fn run(scratch: &Scratch, (name, source): (&str, &str), env: &str, flags: &str) -> Result<Run> {
    let (input, output) = (scratch.path("in.spv"), scratch.path("out.spv"));
    tools::build(&scratch.write(name, source)?, env, &[], &input)?;
    let plugins = target_folder().display().to_string();
    let flags: Vec<&str> = ["--plugin-dir", &plugins].into_iter().chain(flags.split(' ')).collect();
    let finished = optimise(&flags, &input, &output)?;
    if finished.status.success() {
        tools::validate(&output, env, &[])?;
    }
    Ok(Run { output, succeeded: finished.status.success(), log: finished.stderr })
}

fn run_shader(scratch: &Scratch, code: &str, env: &str, flags: &str) -> Result<Run> {
    run(scratch, ("source.comp", &format!("{HEAD}\n{code}")), env, flags)
}

impl Run {
    /// What the buffer at `binding` holds afterwards.
    fn words(&self, input: &[u32], binding: u32) -> Result<Vec<u32>> {
        assert!(self.succeeded, "{}", self.log);
        let mut launch = Launch::all(&self.output, 0)?.pop().context("no entry point")?;
        launch.set_input(Slot::binding(0), input)?;
        Ok(launch.run(&self.output)?.words(Slot::binding(binding))?.to_vec())
    }
}

const BOTH: &str = "-O1 --pass tools/divide --pass tools/multiply";

#[test]
fn selections_and_loops_nest_in_a_shader() -> Result<()> {
    Scratch::with("tools/nest", |scratch| {
        let run = run_shader(scratch, "void main() { x = x / y * n; }", "vulkan1.1", BOTH)?;
        for (y, expected) in [(0, 700), (1, 700), (2, 350), (9, 77)] {
            assert_eq!(run.words(&[100, y, 7], 0)?[0], expected, "{y}");
        }
        let text = tools::disassemble(&run.output)?;
        assert!(
            text.contains("OpSwitch") && text.contains("OpLoopMerge") && !text.contains("OpIMul"),
            "{text}"
        );
        Ok(())
    })
}

#[test]
fn they_may_start_in_a_loop_header() -> Result<()> {
    for (name, main) in [
        ("test", "void main() { uint v = x, k = y; while (v * k < 1000u) v += 50u; x = v; }"),
        ("one-block", "void main() { uint v = x, k = y; do v = v * k; while (v < 250u); x = v + 80u; }"),
    ] {
        Scratch::with(&format!("tools/header-{name}"), |scratch| {
            let expected = if name == "test" { 360 } else { 350 };
            assert_eq!(run_shader(scratch, main, "vulkan1.1", BOTH)?.words(&[10, 3, 0], 0)?[0], expected);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn a_kernel_gets_no_merge_instructions() -> Result<()> {
    let source = "kernel void scale(global uint *data) { if (get_global_id(0) == 0) data[0] = data[0] / data[1] * data[2]; }";
    Scratch::with("tools/kernel", |scratch| {
        let run = run(scratch, ("source.cl", source), "spv1.2", BOTH)?;
        assert_eq!([run.words(&[100, 2, 7], 0)?[0], run.words(&[100, 9, 7], 0)?[0]], [350, 77]);
        let text = tools::disassemble(&run.output)?;
        assert!(text.contains("OpSwitch") && !text.contains("Merge"), "{text}");
        Ok(())
    })
}

#[test]
fn a_new_buffer_suits_each_version_and_the_host_lists_it() -> Result<()> {
    for env in ["vulkan1.0", "vulkan1.1", "vulkan1.2"] {
        Scratch::with(&format!("tools/buffer-{env}"), |scratch| {
            let run =
                run_shader(scratch, "void main() { y = ~x; }", env, "--pass tools/record --print-changed")?;
            assert_eq!(run.words(&[0x8000_0001], 7)?[..4], [0x8000_0001, 0, 0x8000_0001, u32::MAX]);
            let mended =
                run.log.split_once("spvforge/normalise").map(|(_, diff)| diff.contains("OpEntryPoint"));
            assert_eq!(mended, (env == "vulkan1.2").then_some(true), "{}", run.log);
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn the_host_puts_a_new_constant_before_the_variable_that_uses_it() -> Result<()> {
    Scratch::with("tools/order", |scratch| {
        let code = "uvec2 pair; void main() { x = pair.x + pair.y; }";
        assert_eq!(run_shader(scratch, code, "vulkan1.1", "--pass tools/restart")?.words(&[0], 0)?[0], 1234);
        Ok(())
    })
}

#[test]
fn only_the_pass_that_needs_a_missing_or_different_table_fails() -> Result<()> {
    Scratch::with("tools/tables", |scratch| {
        let ask = |analysis| {
            run_shader(
                scratch,
                "void main() {}",
                "vulkan1.1",
                &format!("--pass tools/ask:analysis={analysis}"),
            )
        };
        assert!(ask("loops")?.succeeded);
        for (analysis, cause) in [
            ("aliasing", "it needs table `aliasing/1`"),
            ("calls", "its table `calls/1` has the wrong layout: the size is right"),
        ] {
            let Run { succeeded, log, .. } = ask(analysis)?;
            assert!(!succeeded && log.contains(&format!("pass `tools/ask` failed: {cause}")), "{log}");
        }
        Ok(())
    })
}

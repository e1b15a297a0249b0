//! What the levels do to the number of instructions that run.

use anyhow::{Context, Result};
use spvforge_tests::execute::{Launch, Slot};
use spvforge_tests::{Scratch, optimise, target_folder, tools};

const COUNTER: u32 = 15;

fn executed(name: &str, source: &str, level: &str) -> Result<u32> {
    Scratch::with(&format!("counter/{name}{level}"), |scratch| {
        let (input, output) = (scratch.path("in.spv"), scratch.path("out.spv"));
        tools::build(&scratch.write("source.comp", source)?, "vulkan1.1", &[], &input)?;
        let plugins = target_folder().display().to_string();
        optimise(&["--plugin-dir", &plugins, level, "--pass", "counter/count"], &input, &output)?
            .success()?;
        tools::validate(&output, "vulkan1.1", &[])?;
        let mut launch = Launch::all(&output, 0)?.pop().context("no entry point")?;
        launch.set_input(Slot::binding(COUNTER), &[0])?;
        Ok(launch.run(&output)?.words(Slot::binding(COUNTER))?[0])
    })
}

#[test]
fn counts_each_instruction_of_each_invocation() -> Result<()> {
    // An access chain, a store and a return, in four invocations.
    let source = "#version 450
        layout(local_size_x = 4) in;
        layout(binding = 0) buffer Data { uint value; };
        void main() { value = 1u; }";
    assert_eq!(executed("plain", source, "-O0")?, 12);
    Ok(())
}

#[test]
fn each_level_runs_fewer_than_the_one_before() -> Result<()> {
    let source = "#version 450
        layout(binding = 0) buffer Data { uint value, scale; };
        uint halve(uint n) { if ((n & 1u) == 0u) return n >> 1u; return n; }
        void main() {
            uint sum = value, factor = scale;
            for (uint i = 0u; i < 400u; ++i) sum = halve(sum) * (factor * factor + 3u) + i;
            value = sum;
        }";
    let [o0, o2, o3] = ["-O0", "-O2", "-O3"].map(|level| executed("loop", source, level));
    let (o0, o2, o3) = (o0?, o2?, o3?);
    assert!(o2 * 2 < o0 && o3 * 4 < o2 * 3, "{o0}, {o2}, {o3}");
    Ok(())
}

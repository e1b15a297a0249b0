//! Editing an inherited pipeline, steps for some stages, and the settings that flags override.

use crate::sandbox::{Sandbox, assert_contains, say, shader};

fn with_base() -> Sandbox {
    let sandbox = Sandbox::with_plugins();
    let group = format!("{{ steps = ['c/shrink', {}] }}", say("b"));
    sandbox.write("base.toml", format!("steps = [{}, {group}, {}]", say("a"), say("c")));
    sandbox
}

#[test]
fn an_edit_takes_the_occurrences_that_it_names() {
    let sandbox = with_base();
    let (insert, remove) = ("[[insert]]\npass = 'c/say'\nafter = 'c/say'", "[[remove]]\npass = 'c/say'");
    let replace = format!("[[replace]]\npass = 'c/say'\nwith = {{ steps = [{}, {}] }}", say("x"), say("y"));
    for (edit, occurrence, expected) in [
        (insert, "", "a 1 b c"),
        (insert, "occurrence = 2", "a b 1 c"),
        (insert, "occurrence = 'last'", "a b c 1"),
        (insert, "occurrence = 'all'", "a 1 b 1 c 1"),
        (remove, "", ""),
        (remove, "occurrence = 'first'", "b c"),
        (&replace, "", "x y x y x y"),
        (&replace, "occurrence = 3", "a b x y"),
        ("remove = ['c/say']", "", ""),
    ] {
        assert_eq!(sandbox.said(&format!("extends = 'base.toml'\n{edit}\n{occurrence}")), expected, "{edit}");
    }
    sandbox.write("p.toml", format!("extends = 'base.toml'\n{remove}\noccurrence = 4"));
    sandbox.run("--pipeline p.toml --print-pipeline").fails(2, &["from 1 to 3", "p.toml:4:14", "^"]);
}

#[test]
fn edits_apply_in_the_order_written() {
    let sandbox = with_base();
    let (insert, remove) = ("[[insert]]\npass = 'c/say'\nbefore = 'c/shrink'", "[[remove]]\npass = 'c/say'");
    assert_eq!(sandbox.said(&format!("extends = 'base.toml'\n{remove}\n{insert}")), "1");
    assert_eq!(sandbox.said(&format!("extends = 'base.toml'\n{insert}\n{remove}")), "");
}

#[test]
fn edits_cannot_multiply_steps_without_end() {
    let sandbox = with_base();
    let doubling = "[[insert]]\npass = 'c/say'\nbefore = 'c/say'\noccurrence = 'all'\n".repeat(60);
    sandbox.write("p.toml", format!("extends = 'base.toml'\n{doubling}"));
    sandbox.run("--pipeline p.toml --print-pipeline").fails(2, &["limit of 10000 steps"]);
}

#[test]
fn a_step_runs_only_for_its_stages() {
    let sandbox = Sandbox::with_plugins();
    let step =
        |stages| format!("{{ stages = [{stages}], steps = [{}] }}", say(&str::replace(stages, '\'', "")));
    let steps = ["'fragment'", "'vertex','compute'", "'kernel'"].map(step).join(", ");
    assert_eq!(sandbox.said(&format!("steps = [{steps}]")), "vertex,compute");
    sandbox.write("printed.toml", sandbox.run("--pipeline p.toml --print-pipeline").succeeds());
    let kernels =
        "OpCapability Kernel\nOpCapability Addresses\nOpCapability Linkage\nOpMemoryModel Physical64 OpenCL";
    sandbox.write("kernels", kernels);
    assert_eq!(sandbox.run("--pipeline printed.toml kernels -o out").says(), "kernel");

    sandbox.write(
        "mixed",
        shader(0).replace("OpExecutionMode", "OpEntryPoint Fragment %main \"f\"\nOpExecutionMode"),
    );
    assert_eq!(
        sandbox.run("--skip-validation --pipeline p.toml mixed -o out").says(),
        "fragment vertex,compute"
    );
    sandbox.write("p.toml", "steps = [{ pass = 'c/say', stages = ['fragmnet'] }]");
    sandbox.run("--pipeline p.toml --print-pipeline").fails(2, &["did you mean `fragment`", "^"]);
}

#[test]
fn a_files_settings_equal_the_flags_and_yield_to_them() {
    let sandbox = Sandbox::new();
    let printed = |flags: &str| sandbox.run(&format!("{flags} --print-pipeline")).prints();
    for (setting, flag, other) in [
        ("unsafe-math = true", "--unsafe-math", "--unsafe-math=api"),
        ("unsafe-math = 'api'", "--unsafe-math=api", "--no-unsafe-math"),
        ("family = 'evergreen'", "--family evergreen", "--family r700"),
        ("family = 'r700'", "--family r700", "--no-family"),
        ("device = 'cpu'", "--device cpu", "--device gpu"),
        ("target-env = 'vulkan1.2'", "--target-env vulkan1.2", "--target-env vulkan1.0"),
    ] {
        sandbox.write("p.toml", format!("extends = 'O2'\n{setting}"));
        assert_eq!(printed("--pipeline p.toml"), printed(&format!("-O2 {flag}")));
        assert_eq!(printed(&format!("--pipeline p.toml {other}")), printed(&format!("-O2 {other}")));
        assert_ne!(printed("--pipeline p.toml"), printed(&format!("-O2 {other}")), "{setting}");
    }
}

#[test]
fn the_printed_pipeline_keeps_unsafe_maths_and_the_family() {
    let sandbox = Sandbox::new();
    sandbox.write("in.spvasm", include_str!("../../docs/examples/collatz.spvasm"));
    let flags = "-O3 --unsafe-math --family evergreen --spirv-ext +all";
    let printed = sandbox.run(&format!("{flags} --print-pipeline")).prints();
    assert_contains(&printed, &["unsafe-math/", "io-expansion/"]);
    sandbox.write("printed.toml", &printed);
    assert_eq!(sandbox.run("--pipeline printed.toml --print-pipeline").prints(), printed);
    let output = |flags| sandbox.run(&format!("-q {flags} in.spvasm -o -")).succeeds();
    assert_eq!(output("--pipeline printed.toml"), output(flags));
}

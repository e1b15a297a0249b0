//! Modules that are extreme in one way end, within a cap on memory and processor time, and come out valid.
//!
//! The caps only stop a runaway; `tests/benchmark` measures growth.

use std::path::PathBuf;

use spvforge_tests::execute::Launch;
use spvforge_tests::tools;

use crate::sandbox::{Outcome, Sandbox, binary, shader};
use crate::shapes::{Form, SHAPES, Shape, kernels, shaders};

fn run_capped(sandbox: &Sandbox, arguments: &str) -> Outcome {
    sandbox.shell(&format!("ulimit -d 1048576 -t 100; exec spvforge {arguments}"))
}

/// Writes `NAME.spv`, and returns its environment.
fn build(sandbox: &Sandbox, shape: &Shape, size: u32) -> &'static str {
    let (extension, env, flags) = match shape.form {
        Form::Shader => ("spvasm", "vulkan1.1", &[][..]),
        Form::Kernel => ("spvasm", "spv1.2", &[][..]),
        Form::Glsl(flags) => ("comp", "vulkan1.2", flags),
        Form::Stages => ("vert", "vulkan1.2", &[][..]),
    };
    let source = format!("{}.{extension}", shape.name);
    sandbox.write(&source, (shape.text)(size));
    let flags: Vec<String> = flags.iter().map(|&flag| flag.into()).collect();
    tools::build(&sandbox.path(&source), env, &flags, &sandbox.path(&format!("{}.spv", shape.name))).unwrap();
    env
}

fn shape_named(name: &str) -> &'static Shape {
    SHAPES.iter().find(|shape| shape.name == name).unwrap()
}

/// Optimises `NAME.spv` with each of the flags, and returns it with the outputs, which are valid.
fn optimised(sandbox: &Sandbox, name: &str, env: &str, levels: &[&str]) -> Vec<PathBuf> {
    let outputs = levels.iter().map(|level| {
        run_capped(sandbox, &format!("{level} --verify-each {name}.spv -o {name}{level}.spv")).succeeds();
        let output = sandbox.path(&format!("{name}{level}.spv"));
        tools::validate(&output, env, &[]).unwrap();
        output
    });
    [sandbox.path(&format!("{name}.spv"))].into_iter().chain(outputs).collect()
}

fn assert_same_results(modules: &[PathBuf]) {
    let launch = Launch { is_unoptimised: true, ..Launch::all(&modules[0], 1).unwrap().remove(0) };
    let outcomes = launch.run_each(modules).unwrap();
    assert!(outcomes[0].wrote_something());
    for (module, outcome) in modules.iter().zip(&outcomes) {
        outcome.expect_same_as(&outcomes[0]).unwrap_or_else(|error| panic!("{module:?}: {error}"));
    }
}

#[test]
fn every_shape_comes_out_valid_at_every_level() {
    let sandbox = Sandbox::new();
    for shape in SHAPES {
        let env = build(&sandbox, shape, 40);
        optimised(&sandbox, shape.name, env, &["-O1", "-O2", "-O3", "-O4", "-Os"]);
    }
}

/// Each size is past the one at which a pass takes a short cut or leaves the code alone.
#[test]
fn results_stay_the_same_where_passes_save_work() {
    let sandbox = Sandbox::new();
    let sizes = [
        ("temporaries_in_cases", 70),
        ("calls_after_switch", 70),
        ("accumulators", 70),
        ("counters", 70),
        ("stores_in_both_arms", 70),
        ("shift_register", 20),
        ("ladder", 200),
        ("ladder_of_arrays", 2000),
        ("paired_cases", 70),
        ("identity_calls", 200),
        ("repeated_constants", 70),
    ];
    for (name, size) in sizes {
        let env = build(&sandbox, shape_named(name), size);
        assert_same_results(&optimised(&sandbox, name, env, &["-O3"]));
    }
}

/// Memory would grow with the square of these sizes, far past the cap.
#[test]
fn wide_joins_deep_nests_and_debug_records_stay_within_memory() {
    let sandbox = Sandbox::new();
    let sizes = [
        ("temporaries_in_cases", 16_000),
        ("debugged_calls", 3000),
        ("debugged_unrolling", 3000),
        ("ladder", 9000),
        ("ladder_of_arrays", 10_000),
        ("nested_repeats", 12_000),
    ];
    for (name, size) in sizes {
        build(&sandbox, shape_named(name), size);
        run_capped(&sandbox, &format!("-q -O2 {name}.spv -o out")).succeeds();
    }
}

#[test]
fn a_variable_stays_if_its_phi_would_be_too_long() {
    let sandbox = Sandbox::new();
    sandbox.write("wide", kernels::edges_to_one_block(33_000));
    let text = run_capped(&sandbox, "--pass opt-levels/ssa wide -S -o -").prints();
    assert!(text.contains("OpVariable") && !text.contains("OpPhi"));
}

#[test]
fn a_deep_nest_leaves_no_variable_that_unrolling_made() {
    let sandbox = Sandbox::new();
    sandbox.write("nest", shaders::escaping_struct_before_nest(900));
    let text = run_capped(&sandbox, "--pass opt-levels/unroll nest -S -o -").prints();
    assert!(!text.contains("Unroll"));
    let locals = text.lines().filter(|line| line.contains("OpVariable") && line.ends_with(" Function"));
    assert_eq!(locals.count(), 1);
}

#[test]
fn nested_aggregates_are_not_split_without_end() {
    let sandbox = Sandbox::new();
    sandbox.write("tree", shaders::doubling_samplers(40));
    let text = run_capped(&sandbox, "--pass opt-levels/split-aggregates tree -S -o -").prints();
    assert_eq!(text.matches("OpLoad").count(), 3);
}

#[test]
fn no_pass_recurses_as_deep_as_the_input_nests() {
    let sandbox = Sandbox::new();
    for shape in SHAPES.iter().filter(|shape| shape.name.starts_with("nested")) {
        sandbox.write("deep.spvasm", (shape.text)(3750));
        // An unoptimised build needs 270 kB to read its flags.
        sandbox.shell("ulimit -s 320; spvforge -O4 -Os --unsafe-math deep.spvasm -S -o out").succeeds();
    }
}

#[test]
fn a_call_tree_that_doubles_keeps_its_calls() {
    let sandbox = Sandbox::new();
    sandbox.write("tree", shaders::doubling_calls(70));
    for flags in ["-O2", "-O4", "-Os", "--pipeline gpu-O0"] {
        let log = run_capped(&sandbox, &format!("{flags} tree -o out")).logs();
        assert!(flags == "-Os" || log.contains("inline-budget"), "{flags}: {log}");
        assert!(tools::disassemble(&sandbox.path("out")).unwrap().contains("OpFunctionCall"));
    }
}

#[test]
fn unrolling_stops_at_its_budget() {
    let sandbox = Sandbox::new();
    sandbox.write("nest", shaders::nested_unrolling(6));
    run_capped(&sandbox, "-q -O3 --option opt-levels/unroll:budget=20000 nest -o out").succeeds();
    assert!(tools::disassemble(&sandbox.path("out")).unwrap().contains("OpLoopMerge"));
}

#[test]
fn a_huge_claim_allocates_nothing_huge() {
    let sandbox = Sandbox::new();
    let mut module = binary(&shader(3));
    module[12..16].fill(0xff);
    sandbox.write("in/bound.spv", module);
    sandbox.write("in/id.spvasm", shader(3).replace("%uint", "%4294967294"));
    sandbox.write("in/array.spvasm", shaders::huge_array());
    for flags in ["-O0", "-O4", "-Os", "-O2 -S", "-O2 --ids canonical", "--pipeline gpu-O0"] {
        run_capped(&sandbox, &format!("{flags} in --out-dir out")).succeeds();
    }
}

#[test]
fn converting_too_much_between_layouts_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("loads", shaders::layout_conversions(300));
    run_capped(&sandbox, "--legalize-hlsl loads -o out").fails(1, &["loads", "too large together"]);
}

#[test]
fn an_endless_input_is_refused() {
    let sandbox = Sandbox::new();
    run_capped(&sandbox, "/dev/zero -o out").fails(1, &["/dev/zero", "limit"]);
    run_capped(&sandbox, "--pipeline /dev/zero in.spv -o out").fails(2, &["/dev/zero", "limit"]);
}

#[test]
fn a_function_that_many_entry_points_share_is_not_copied_into_each() {
    let sandbox = Sandbox::new();
    let env = build(&sandbox, shape_named("entry_points_over_a_chain"), 200);
    let said = run_capped(&sandbox, "--family evergreen entry_points_over_a_chain.spv -o out").logs();
    assert!(said.contains("a function that many call stays"), "{said}");
    tools::validate(&sandbox.path("out"), env, &[]).unwrap();
    assert!(sandbox.read("out").len() < 2 * sandbox.read("entry_points_over_a_chain.spv").len());
}

//! Modules that are extreme in one way end, within a cap on memory and processor time, and come out valid.
//!
//! The caps only stop a runaway; `tests/benchmark` measures growth.

use spvforge_tests::tools;

use crate::sandbox::{Outcome, Sandbox, binary, shader};
use crate::shapes;

fn run_capped(sandbox: &Sandbox, arguments: &str) -> Outcome {
    sandbox.shell(&format!("ulimit -d 1048576 -t 100; exec spvforge {arguments}"))
}

#[test]
fn every_shape_comes_out_valid_at_every_level() {
    let sandbox = Sandbox::new();
    for (number, shape) in shapes::SHAPES.iter().enumerate() {
        sandbox.write(&format!("in/{number}.spvasm"), (shape.text)(40));
    }
    for level in ["-O1", "-O2", "-O3", "-O4", "-Os"] {
        run_capped(&sandbox, &format!("{level} --verify-each in --out-dir out")).succeeds();
        for file in sandbox.files("out") {
            tools::validate(&sandbox.path("out").join(file), "vulkan1.1", &[]).unwrap();
        }
    }
}

#[test]
fn no_pass_recurses_as_deep_as_the_input_nests() {
    let sandbox = Sandbox::new();
    for shape in shapes::SHAPES.iter().filter(|shape| shape.name.starts_with("nested")) {
        sandbox.write("deep.spvasm", (shape.text)(3000));
        sandbox.shell("ulimit -s 256; spvforge -O4 -Os --unsafe-math deep.spvasm -S -o out").succeeds();
    }
}

#[test]
fn a_call_tree_that_doubles_keeps_its_calls() {
    let sandbox = Sandbox::new();
    sandbox.write("tree", shapes::doubling_calls(70));
    for flags in ["-O2", "-O4", "-Os", "--pipeline gpu-O0"] {
        run_capped(&sandbox, &format!("{flags} tree -o out")).succeeds();
        assert!(tools::disassemble(&sandbox.path("out")).unwrap().contains("OpFunctionCall"));
    }
}

#[test]
fn unrolling_stops_at_its_budget() {
    let sandbox = Sandbox::new();
    sandbox.write("nest", shapes::nested_unrolling(6));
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
    sandbox.write("in/array.spvasm", shapes::huge_array());
    for flags in ["-O0", "-O4", "-Os", "-O2 -S", "-O2 --ids canonical", "--pipeline gpu-O0"] {
        run_capped(&sandbox, &format!("{flags} in --out-dir out")).succeeds();
    }
}

#[test]
fn an_endless_input_is_refused() {
    let sandbox = Sandbox::new();
    run_capped(&sandbox, "/dev/zero -o out").fails(1, &["/dev/zero", "limit"]);
    run_capped(&sandbox, "--pipeline /dev/zero in.spv -o out").fails(2, &["/dev/zero", "limit"]);
}

//! Tests of the harness itself: above all, that it notices an optimiser's mistakes.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use spvforge_tests::process::{self, Finished};
use spvforge_tests::{Scratch, filetest, tools};

const SHADER: &str = "#version 450
    layout(local_size_x = 2) in;
    layout(binding = 0) buffer Data { uint data[]; };
    void main() { data[gl_GlobalInvocationID.x] += 5u; }\n";

const KERNEL: &str = "kernel void add(global uint *data, uint step, local uint *tile) {
        tile[get_local_id(0)] = data[get_global_id(0)] + step;
        data[get_global_id(0)] = tile[get_local_id(0)];
    }\n";

/// Runs a file test whose optimiser replaces `from` with `to` in the module's text.
fn run_with_edit(file: &str, source: &str, (from, to): (&str, &str)) -> Result<(), String> {
    let edit = |_: &[String], input: &Path, output: &Path| -> Result<Finished> {
        let text = tools::disassemble(input)?.replace(from, to);
        let version = format!("spv1.{}", fs::read(input)?[5]);
        let mut assembler = tools::khronos("spirv-as")?;
        process::run_with_input(
            assembler.args(["--target-env", &version, "-", "-o"]).arg(output),
            text.as_bytes(),
        )
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(file);
    fs::write(&path, source).unwrap();
    let name = format!("selftest/{}", std::thread::current().name().unwrap());
    Scratch::with(&name, |scratch| {
        Ok(filetest::run_with(&path, scratch, edit).map_err(|error| format!("{error:#}")))
    })
    .unwrap()
}

const NO_EDIT: (&str, &str) = ("", "");
const SUBTRACT: (&str, &str) = ("OpIAdd", "OpISub");

#[track_caller]
fn assert_fails(outcome: Result<(), String>, reason: &str) {
    let message = outcome.unwrap_err();
    assert!(message.contains(reason), "{message}");
}

#[test]
fn a_shader_runs_on_the_given_input() {
    let test = format!("{SHADER}// groups: 2\n// unchanged:\n// input: 0 1 2 3 4 9\n// expect: 0 6 7 8 9");
    run_with_edit("a.comp", &format!("{test} 9"), NO_EDIT).unwrap();
    assert_fails(run_with_edit("a.comp", &format!("{test} 14"), NO_EDIT), "but holds [6, 7, 8, 9, 9]");
}

#[test]
fn a_kernel_runs_on_the_given_input() {
    let test = format!("{KERNEL}// input: 0 1 2\n// input: 1 40\n// expect: 0 41 42");
    run_with_edit("a.cl", &test, NO_EDIT).unwrap();
}

#[test]
fn shaders_get_uniforms_push_constants_and_types_of_every_width() {
    let test = "#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(set = 2, binding = 3) buffer Data { uint64_t wide; uint16_t narrow; uint8_t tiny; float sum; uint ok; };
        layout(binding = 1) uniform Settings { uint step; vec2 pair; };
        layout(push_constant) uniform Pushed { float scale; };
        void main() {
            wide += step; narrow += uint16_t(step); tiny += uint8_t(step);
            sum = pair.x + pair.y;
            ok = uint(abs(scale) >= 0.25 && abs(scale) <= 8.0);
        }
        // env: vulkan1.2
        // input: 1 1 0 1.5 2.0
        // input: 2.3 -1 0 0x00ffffff
        // expect: 2.3 0 1 0 3.5 1";
    run_with_edit("a.comp", test, NO_EDIT).unwrap();
}

#[test]
fn wrong_code_is_noticed() {
    assert_fails(run_with_edit("a.comp", SHADER, SUBTRACT), "gives other results: word 0 of binding 0");
    assert_fails(run_with_edit("a.cl", KERNEL, SUBTRACT), "gives other results");
}

#[test]
fn a_crash_fails_only_its_own_test() {
    let test = "kernel void store(global uint *data) { data[get_global_id(0) * 77] = 1; }";
    assert_fails(run_with_edit("a.cl", test, ("%ulong 77", "%ulong 0x10000000000")), "cannot execute");
}

#[test]
fn an_invalid_output_is_noticed_and_shown() {
    let outcome = run_with_edit("a.comp", SHADER, ("OpIAdd", "OpFAdd"));
    assert_fails(outcome.clone(), "the output is invalid");
    assert_fails(outcome, "OpFunctionEnd");
}

#[test]
fn unmet_expectations_on_the_text_are_noticed() {
    for directive in ["keep: OpIAdd", "never: OpISub", "check: OpIAdd", "count: 1 OpIAdd", "unchanged:"] {
        let test = format!("{SHADER}// run: no\n// {directive}");
        run_with_edit("a.comp", &test, NO_EDIT).unwrap();
        assert_fails(run_with_edit("a.comp", &test, SUBTRACT), &format!("`{directive}`"));
    }
}

#[test]
fn a_check_does_not_match_its_own_embedded_source() {
    let test = format!("{SHADER}// compile: -g\n// check: void main()\n// check: OpIMul");
    assert_fails(run_with_edit("a.comp", &test, NO_EDIT), "`check: OpIMul` matches nothing");
}

#[test]
fn a_shader_that_writes_nothing_must_say_so() {
    let test = SHADER.replace("5u", "0u");
    assert_fails(run_with_edit("a.comp", &test, NO_EDIT), "writes nothing");
    run_with_edit("a.comp", &format!("{test}// run: no"), NO_EDIT).unwrap();
}

#[test]
fn an_expected_error_needs_the_status_and_the_message() {
    let outcome = |script: &str| {
        let optimiser =
            |_: &[String], _: &Path, _: &Path| process::run(Command::new("sh").args(["-c", script]));
        Scratch::with("selftest/expected-error", |scratch| {
            let file = scratch.write("a.spvasm", "OpNonsense ; error: no such opcode")?;
            Ok(filetest::run_with(&file, scratch, optimiser).map_err(|error| format!("{error:#}")))
        })
        .unwrap()
    };
    outcome("echo 'line 1: no such opcode' >&2; exit 1").unwrap();
    assert_fails(outcome("echo 'no such opcode' >&2; exit 2"), "should exit with 1");
    assert_fails(outcome("echo 'out of memory' >&2; exit 1"), "is not in the message");
}

#[test]
fn a_missing_program_points_to_the_test_command() {
    let error = process::run(&mut Command::new("no-such-program")).unwrap_err();
    assert!(format!("{error:#}").contains("use tests/run"), "{error:#}");
}

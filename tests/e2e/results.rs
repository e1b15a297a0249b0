//! `--compare`, `--check-results`, `--count-executed` and `--test`. The interpreter's own tests are beside it.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_contains};

const SUM: &str = "layout(location = 0) flat in int a; layout(location = 0) out int b;
int next(int n) { return n + 3; }
void main() { b = next(a); }";

const TEST: &str = "; check: OpIAdd
; input: 0 4
; expect: 0 7
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main \"main\"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %data DescriptorSet 0
OpDecorate %data Binding 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%three = OpConstant %uint 3
%block = OpTypeStruct %uint
%buffer = OpTypePointer StorageBuffer %block
%buffer_uint = OpTypePointer StorageBuffer %uint
%data = OpVariable %buffer StorageBuffer
%main = OpFunction %void None %signature
%entry = OpLabel
%word = OpAccessChain %buffer_uint %data %zero
%old = OpLoad %uint %word
%new = OpIAdd %uint %old %three
OpStore %word %new
OpReturn
OpFunctionEnd
";

fn sum() -> Sandbox {
    let sandbox = Sandbox::with_plugins();
    sandbox.compile("in.spv", "frag", SUM, &["-g"]);
    sandbox
}

/// The exit status and the standard output.
fn verdict(sandbox: &Sandbox, arguments: &str) -> (i32, String) {
    let output = sandbox.command(arguments).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
}

#[test]
fn compare_prints_its_verdict_first_and_fails_only_for_a_difference() {
    let sandbox = sum();
    sandbox.run("-O2 in.spv -o good.spv").succeeds();
    sandbox.run("--pass fixture/miscount in.spv -o bad.spv").succeeds();
    sandbox.compile("idle.spv", "frag", "void main() {}", &[]);
    sandbox.write("broken.spv", &sandbox.read("in.spv")[..200]);
    for (arguments, status, start, part) in [
        ("in.spv good.spv", 0, "same ", "2 of 2 blocks"),
        (
            "in.spv bad.spv",
            1,
            "differ ",
            "seed 1, trial 1, invocation 0\n  at output 0, component 0:\n  the first gives",
        ),
        ("--seed 9 in.spv bad.spv", 1, "differ ", "seed 9"),
        ("idle.spv idle.spv", 0, "unknown ", "no trial had a defined effect"),
        ("in.spv broken.spv", 1, "differ ", "only the second module is invalid: broken.spv"),
    ] {
        let (found, text) = verdict(&sandbox, &format!("--compare {arguments}"));
        assert!(
            found == status && text.starts_with(start) && text.contains(part),
            "{arguments}: {found}, {text}"
        );
    }
    sandbox.run("--compare broken.spv in.spv").fails(2, &["broken.spv"]);
    sandbox.run("--compare in.spv missing.spv").fails(2, &["cannot read missing.spv"]);
    sandbox.run("--compare in.spv").fails(2, &["--compare takes two modules"]);
}

#[test]
fn the_first_pass_at_fault_is_named_and_nothing_is_written() {
    let sandbox = sum();
    sandbox.write("out.spv", "as it was");
    let flags = "--check-results -O1 --pass fixture/miscount -O2 in.spv";
    let blame = ["in.spv: pass `fixture/miscount` changed the results at step", "at output 0, component 0"];
    sandbox.run(&format!("{flags} -o out.spv --keep-broken broken")).fails(1, &blame);
    assert_eq!(sandbox.read("out.spv"), b"as it was");
    assert_eq!(verdict(&sandbox, "--compare in.spv broken").0, 1);

    sandbox.compile(
        "other.spv",
        "frag",
        "layout(location = 0) out float b; void main() { float a = 2.0; b = a; }",
        &[],
    );
    sandbox.run(&format!("{flags} other.spv --out-dir all")).fails(1, &[blame[0], "1 of 2 inputs failed"]);
    assert_eq!(sandbox.files("all"), ["other.spv"]);
}

#[test]
fn checking_changes_no_output_and_warns_when_it_learns_nothing() {
    let sandbox = sum();
    assert_eq!(
        sandbox.run("--check-results -O2 in.spv -o -").succeeds(),
        sandbox.run("-O2 in.spv -o -").succeeds()
    );
    sandbox.compile("idle.spv", "frag", "void main() { float unused = 1.0; }", &[]);
    assert_contains(
        &sandbox.run("--check-results -O2 idle.spv -o out.spv").logs(),
        &["the results are not checked"],
    );
}

#[test]
fn a_pass_that_is_meant_to_change_results_is_not_blamed() {
    let sandbox = Sandbox::with_plugins();
    let source = "layout(constant_id = 1) const int step = 3;\n".to_owned() + &SUM.replace('3', "step");
    sandbox.compile("in.spv", "frag", &source, &[]);
    let flags = "--check-results -O1 --set-spec-const-default-value=1:5 --freeze-spec-const";
    sandbox.run(&format!("{flags} -O2 in.spv -o out.spv")).succeeds();
    sandbox
        .run(&format!("{flags} --pass fixture/miscount in.spv -o out.spv"))
        .fails(1, &["pass `fixture/miscount`"]);

    sandbox.run("--freeze-spec-const -O2 in.spv -o frozen.spv").succeeds();
    assert_contains(&verdict(&sandbox, "--compare in.spv frozen.spv").1, &["differ", "specialized as 1="]);
    assert_eq!(verdict(&sandbox, "--compare --freeze-spec-const in.spv frozen.spv").0, 0);
}

fn executed(sandbox: &Sandbox, flags: &str) -> [u64; 2] {
    let report =
        sandbox.run(&format!("{flags} --count-executed --stats=json --report - in.spv -o out.spv")).prints();
    let report: Value = serde_json::from_str(&report).unwrap();
    ["before", "after"].map(|side| report[side]["executed"].as_u64().unwrap())
}

#[test]
fn each_executed_instruction_is_counted() {
    let sandbox = Sandbox::new();
    sandbox.write("in.spv", TEST);
    // An access chain, a load, a sum, a store and a return.
    assert_eq!(executed(&sandbox, "--trials 1"), [5, 5]);
    assert_contains(
        &sandbox.run("--count-executed --trials 1 in.spv -o out.spv").logs(),
        &["5          5  executed"],
    );
}

#[test]
fn each_level_executes_fewer_instructions_than_the_one_before() {
    let source = "layout(binding = 0) buffer Data { uint value, scale; };
        uint halve(uint n) { if ((n & 1u) == 0u) return n >> 1u; return n; }
        void main() {
            uint sum = value, factor = scale;
            for (uint i = 0u; i < 400u; ++i) sum = halve(sum) * (factor * factor + 3u) + i;
            value = sum;
        }";
    let sandbox = Sandbox::new();
    sandbox.compile("in.spv", "comp", source, &[]);
    let ([o0, o2], [again, o3]) =
        (executed(&sandbox, "-O2 --trials 8"), executed(&sandbox, "-O3 --device cpu --trials 8"));
    assert!(o0 == again && o2 * 2 < o0 && o3 * 4 < o2 * 3, "{o0}, {o2}, {o3}");
}

#[test]
fn a_file_test_fails_for_each_thing_that_it_checks() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("tests/with space.spvasm", format!("\u{feff}{}", TEST.replace('\n', "\r\n")));
    assert_eq!(sandbox.run("--test tests").prints(), "ok tests/with space.spvasm\n");
    for (old, new, reason) in [
        ("check: OpIAdd", "check: OpIMul", "`check: OpIMul` matches nothing"),
        ("expect: 0 7", "expect: 0 8", "should hold 8 (0x8), but holds 7 (0x7)"),
        ("check: OpIAdd", "flags: --pass fixture/miscount", "pass `fixture/miscount` changed the results"),
        ("check: OpIAdd", "flags: --pass fixture/nothing", "nothing"),
        ("check: OpIAdd", "flags: --no-such-flag", "--no-such-flag"),
        ("check: OpIAdd", "chek: OpIAdd", "line 1: unknown directive `chek:`"),
        ("OpStore %word %new", "", "matches nothing"),
        ("OpDecorate %data Binding 0", "", "the input is invalid"),
    ] {
        sandbox.write("bad.spvasm", TEST.replace(old, new));
        let output = sandbox.command("--test bad.spvasm tests").output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{new}");
        assert_eq!(
            String::from_utf8(output.stdout).unwrap(),
            "FAILED bad.spvasm\nok tests/with space.spvasm\n"
        );
        assert_contains(&String::from_utf8(output.stderr).unwrap(), &["bad.spvasm: ", reason]);
    }
}

#[test]
fn a_test_in_another_language_needs_its_module_and_an_effect() {
    let sandbox = Sandbox::new();
    sandbox.write("idle.frag", "// env: vulkan1.2\n");
    let message = |sandbox: &Sandbox| {
        String::from_utf8(sandbox.command("--test idle.frag").output().unwrap().stderr).unwrap()
    };
    assert_contains(&message(&sandbox), &["compile it to idle.frag.spv first"]);
    sandbox.compile("idle.frag.spv", "frag", "void main() {}", &[]);
    assert_contains(&message(&sandbox), &["executing it proves nothing"]);
    sandbox.write("idle.frag", "// env: vulkan1.2\n// never: OpStore\n// run: no\n");
    assert_eq!(sandbox.run("--test idle.frag").prints(), "ok idle.frag\n");
}

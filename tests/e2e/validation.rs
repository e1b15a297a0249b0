//! When validation runs, what it says, and `--validate`. The rules themselves are in `tests/validation`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains, binary, shader};

const SLOPE: &str = "layout(location = 0) in vec4 a; layout(location = 0) out vec4 b;
void main() { b = dFdx(a) + a * 1.0; }";

/// Valid, unless the environment is Vulkan.
fn without_size() -> String {
    shader(1).replace("OpExecutionMode %main LocalSize 1 1 1\n", "")
}

fn with_double() -> String {
    shader(1).replace("%main =", "%double = OpTypeFloat 64\n%main =")
}

fn slope() -> Sandbox {
    let sandbox = Sandbox::with_plugins();
    sandbox.compile("in.spv", "frag", SLOPE, &["-g"]);
    sandbox
}

#[test]
fn invalid_input_is_refused_unless_validation_is_skipped() {
    let sandbox = Sandbox::new();
    sandbox.write("in.spvasm", with_double());
    sandbox.write("out.spv", "as it was");
    for level in ["", "-O2"] {
        let expected = ["in.spvasm:10: ", "needs the capability Float64", "\n    %double = OpTypeFloat 64"];
        sandbox.run(&format!("{level} in.spvasm -o out.spv")).fails(1, &expected);
    }
    assert_eq!(sandbox.read("out.spv"), b"as it was");
    sandbox.run("--skip-validation -O2 in.spvasm -o out.spv").succeeds();
    sandbox
        .write("in.spvasm", shader(1).replace("OpReturn", "%sum = OpFAdd %uint %unused0 %unused0\nOpReturn"));
    sandbox.run("--skip-validation in.spvasm -o -").fails(1, &["OpFAdd"]);
}

#[test]
fn an_apis_rules_apply_only_if_it_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("in.spv", binary(&without_size()));
    sandbox.run("in.spv -o out.spv").succeeds();
    sandbox.run("--target-env vulkan1.1 in.spv -o out.spv").fails(1, &["[VUID-StandaloneSpirv-None-10685]"]);
}

#[test]
fn the_pass_that_makes_a_module_invalid_is_named() {
    let sandbox = slope();
    for flags in ["", "--validate-after-all"] {
        let outcome = sandbox
            .run(&format!("{flags} -O1 --pass fixture/sharpen -O2 in.spv -o out.spv --keep-broken broken"));
        let blame = "pass `fixture/sharpen` left an invalid module";
        outcome.fails(
            1,
            &[blame, "OpDPdxFine in function \"main\"", "source.frag\" line 3", "DerivativeControl"],
        );
        assert!(!sandbox.path("out.spv").exists());
        sandbox.run("--validate broken").fails(1, &["OpDPdxFine", "DerivativeControl"]);
        std::fs::remove_file(sandbox.path("broken")).unwrap();
    }
    sandbox.run("-O2 in.spv -o out.spv --keep-broken broken").succeeds();
    assert!(!sandbox.path("broken").exists());
    sandbox
        .run("-O2 in.spv -o out.spv --keep-broken in.spv")
        .fails(2, &["--keep-broken would replace in.spv"]);
}

#[test]
fn a_later_pass_may_mend_a_module_unless_all_are_validated() {
    let sandbox = slope();
    let flags = "--pass fixture/sharpen --pass fixture/sharpen:undo=true in.spv -o out.spv";
    sandbox.run(flags).succeeds();
    sandbox
        .run(&format!("--validate-after-all {flags}"))
        .fails(1, &["pass `fixture/sharpen` left an invalid module"]);
}

#[test]
fn what_the_verifier_refuses_is_kept_too() {
    let sandbox = slope();
    sandbox
        .run("--pass fixture/sharpen:unsound=true in.spv -o - --keep-broken broken")
        .fails(1, &["left a broken module"]);
    assert_contains(&String::from_utf8(sandbox.read("broken")).unwrap(), &["OpSNegate"]);
}

#[test]
fn a_pipeline_file_sets_the_same_flags() {
    let sandbox = Sandbox::new();
    sandbox.write("in.spv", binary(&with_double()));
    sandbox.write("p.toml", "version = 1\nextends = 'O1'\nvalidation = ['skip-validation']");
    sandbox.run("--pipeline p.toml in.spv -o out.spv").succeeds();
    let printed = sandbox.run("--pipeline p.toml --scalar-block-layout --print-pipeline").prints();
    assert_contains(&printed, &["validation = [\"scalar-block-layout\", \"skip-validation\"]"]);
    sandbox.run("--pipeline p.toml --validate in.spv").fails(1, &["Float64"]);
    sandbox.write("p.toml", "version = 1\nsteps = []\nvalidation = ['scalar-blok-layout']");
    sandbox.run("--pipeline p.toml in.spv -o -").fails(2, &["p.toml:3", "scalar-block-layout"]);
}

#[test]
fn a_module_that_a_relaxed_rule_lets_in_is_legalised_for_the_passes() {
    let sandbox = Sandbox::new();
    let globals = "%A = OpTypeStruct %uint\n%B = OpTypeStruct %uint\n%b = OpConstantNull %B
        %pointer = OpTypePointer Workgroup %A\n%a = OpVariable %pointer Workgroup\n%main =";
    let input = binary(&shader(0).replace("%main =", globals).replace("OpReturn", "OpStore %a %b\nOpReturn"));
    sandbox.write("in.spv", &input);
    sandbox.run("-O2 in.spv -o -").fails(1, &["OpStore"]);
    assert_eq!(sandbox.run("--relax-struct-store in.spv -o -").succeeds(), input);
    assert_contains(&sandbox.listing("--relax-struct-store -O2"), &["OpEntryPoint"]);
}

#[test]
fn what_legalisation_leaves_must_be_valid_in_full() {
    let sandbox = Sandbox::new();
    let globals = "%Laid = OpTypeStruct %uint\n%null = OpConstantNull %Laid
        %pointer = OpTypePointer Workgroup %Laid\n%shared = OpVariable %pointer Workgroup\n%main =";
    let text = shader(0).replace("%main =", globals).replace("OpReturn", "OpStore %shared %null\nOpReturn");
    sandbox.write("in.spv", binary(&text.replace("%void =", "OpMemberDecorate %Laid 0 Offset 0\n%void =")));
    sandbox.run("--validate --target-env vulkan1.1 --before-hlsl-legalization in.spv").succeeds();
    let outcome =
        sandbox.run("--target-env vulkan1.1 --before-hlsl-legalization --legalize-hlsl in.spv -o -");
    outcome.fails(1, &["even after legalisation", "10684"]);
}

#[test]
fn validating_takes_files_and_folders_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("tree/good.spvasm", shader(0));
    sandbox.write("tree/kernel.ll", "not SPIR-V, and not looked at");
    assert_eq!(sandbox.run("--validate tree in.spv").succeeds(), b"");
    assert_eq!(sandbox.run_with_stdin("--validate -", &sandbox.read("in.spv")).succeeds(), b"");
    sandbox.write("tree/deep/bad.spv", binary(&with_double()));
    let files = sandbox.files("");
    sandbox
        .run("--validate -j2 tree missing.spv")
        .fails(1, &["bad.spv: at byte ", "missing.spv", "2 of 3 inputs failed"]);
    assert_eq!(sandbox.files(""), files);
    for misuse in ["in.spv -o out.spv", "in.spv --out-dir out", "in.spv --skip-validation", ""] {
        sandbox.run(&format!("--validate {misuse}")).fails(2, &[]);
    }
}

#[test]
fn verdicts_as_json() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.spvasm", without_size());
    let outcome = sandbox.run("--validate=json --target-env vulkan1.1 in.spv bad.spvasm");
    assert_eq!(outcome.status, Some(1));
    let lines: Vec<Value> =
        serde_json::Deserializer::from_slice(&outcome.stdout).into_iter().map(Result::unwrap).collect();
    let [good, bad] = &lines[..] else { panic!("{lines:?}") };
    assert_eq!(*good, json!({ "file": "in.spv", "valid": true, "error": null }));
    assert_eq!((&bad["valid"], &bad["error"]["line"]), (&json!(false), &json!(4)));
    assert_eq!(bad["error"]["vuid"], "VUID-StandaloneSpirv-None-10685");
}

#[test]
fn limits_apply_only_if_they_are_given() {
    let sandbox = Sandbox::new();
    let source = "struct Pair { int a, b; }; layout(binding = 0) buffer Data { Pair pair; int c; }; shared int s, t;
        void set(int a, int b) { int c = a, d = b; if (c > d) { switch (c) { case 1: s = 1; break; case 2: t = 1; } } }
        void main() { set(pair.a, 2); }";
    sandbox.compile("in.spv", "comp", source, &[]);
    let limits = [
        ("struct-members", 2),
        ("struct-depth", 2),
        ("local-variables", 2),
        ("global-variables", 3),
        ("switch-branches", 2),
        ("function-args", 2),
        ("control-flow-nesting-depth", 2),
        ("access-chain-indexes", 2),
    ];
    for (name, needed) in limits {
        sandbox.run(&format!("--validate in.spv --max-{name} {needed}")).succeeds();
        sandbox.run(&format!("--validate in.spv --max-{name} {}", needed - 1)).fails(1, &[name]);
    }
    sandbox.run("--validate in.spv --max-id-bound 10").fails(1, &["above the limit of 10"]);
}

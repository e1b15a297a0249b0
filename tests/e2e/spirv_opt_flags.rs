//! What spirv-opt's flags do.

use std::collections::HashSet;

use spvforge::ir;

use crate::sandbox::{Sandbox, assert_contains, binary, shader};
use crate::shaders::assert_lacks;

fn compute(source: &str, flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    let (extensions, source) = source.split_once("\n\n").unwrap_or(("", source));
    let buffer = "layout(binding = 0) buffer Data { uint a, b; vec4 v; };";
    sandbox.compile("in.spv", "comp", &format!("{extensions}\n{buffer}\n{source}"), flags);
    sandbox
}

/// Asserts that the module has the text after the flags `before`, and no longer once `flag` follows them.
#[track_caller]
fn assert_removes(sandbox: &Sandbox, before: &str, flag: &str, text: &str) {
    assert_contains(&sandbox.listing(before), &[text]);
    assert_lacks(&sandbox.listing(&format!("{before} {flag}")), &[text]);
}

fn bound(module: &[u8]) -> u32 {
    ir::words_from_bytes(module).unwrap()[3]
}

#[test]
fn single_pass_flags_have_their_effects() {
    let sandbox = compute(
        "#extension GL_EXT_control_flow_attributes : require

        uint hidden;
        uint helper() { return 3u; }
        void main() {
            uint pair[2];
            pair[0] = a;
            hidden = pair[0] * 1u;
            uint chosen = 5u;
            if (b > 1u) chosen = 6u;
            if (false) b = 77u;
            uint unused = a ^ b;
            [[unroll]] for (int i = 0; i < 2; i++) b += hidden;
            a = helper() + chosen;
        }",
        &[],
    );
    for (before, flag, text) in [
        ("", "-O", "OpFunctionCall"),
        ("", "--inline-entry-points-exhaustive", "OpFunctionCall"),
        ("--inline-entry-points-exhaustive", "--eliminate-dead-functions", "%helper"),
        ("", "--scalar-replacement", "%pair = OpVariable"),
        ("", "--scalar-replacement=0", "%pair = OpVariable"),
        ("", "--ssa-rewrite", "%chosen = OpVariable"),
        ("", "--eliminate-local-multi-store", "%chosen = OpVariable"),
        ("", "--simplify-instructions", "OpIMul"),
        ("", "--eliminate-dead-branches", "OpBranchConditional %false"),
        ("", "--eliminate-dead-code-aggressive", "OpBitwiseXor"),
        ("", "--private-to-local", "OpVariable %_ptr_Private"),
        ("--ssa-rewrite", "--loop-unroll", "OpLoopMerge"),
        ("--ssa-rewrite", "--if-conversion", "OpPhi %uint %uint_"),
    ] {
        assert_removes(&sandbox, before, flag, text);
    }
}

#[test]
fn loop_flags_have_their_effects() {
    let source = "layout(push_constant) uniform Push { uint mode; };
        void main() {
            uint sum = a, step = b;
            bool adds = mode > 1u;
            for (int i = 0; i < 64; i++) { if (adds) sum += step; sum ^= step * step; }
            a = sum;
        }";
    let sandbox = compute(source, &[]);
    let listing = |flag| sandbox.listing(&format!("--ssa-rewrite --merge-blocks {flag}"));
    let is_hoisted = |listing: String| listing.find("OpIMul").unwrap() < listing.find("OpLoopMerge").unwrap();
    assert!(!is_hoisted(listing("")) && is_hoisted(listing("--loop-invariant-code-motion")));
    assert_eq!(listing("--loop-unswitch").matches("OpLoopMerge").count(), 2);
    assert_eq!(listing("--loop-unroll-partial=2").matches("OpBitwiseXor").count(), 2);
}

#[test]
fn size_level_and_legalisation_run() {
    let sandbox = compute("uint helper() { return a; }\nvoid main() { b = helper(); }", &[]);
    assert_removes(&sandbox, "", "-Os", "OpFunctionCall");
    assert_removes(&sandbox, "", "--legalize-hlsl", "OpFunctionCall");
}

#[test]
fn flags_run_in_order_among_our_own() {
    let sandbox = Sandbox::new();
    let printed = |flags| sandbox.run(&format!("{flags} --print-pipeline")).prints();
    assert_eq!(
        printed("--strip-debug -O --pass opt-levels/ssa --scalar-replacement=7 --strip-debug"),
        printed(
            "--pass opt-levels/strip-debug -O2 --pass opt-levels/ssa \
             --pass opt-levels/split-aggregates:max-parts=7 --pass opt-levels/strip-debug"
        )
    );
}

#[test]
fn a_flag_that_is_misused_is_refused() {
    let sandbox = Sandbox::new();
    for (flags, message) in [
        ("--strip-debug=1", "`--strip-debug` takes no value"),
        ("--strip-debgu", "did you mean `--strip-debug`?"),
        ("--scalar-replacement=many", "must be an integer"),
        ("--set-spec-const-default-value", "needs a value"),
        ("--option opt-levels/ssa:nothing=1", "has no option `nothing`"),
    ] {
        sandbox.run(&format!("in.spv {flags} -o out.spv")).fails(2, &[message]);
    }
    sandbox.write("--ccp", sandbox.read("in.spv"));
    assert_eq!(sandbox.run("-o - -- --ccp").succeeds(), sandbox.read("in.spv"));
}

#[test]
fn a_config_file_stands_for_its_flags() {
    let sandbox = compute("layout(constant_id = 1) const uint n = 1;\nvoid main() { a = n; }", &[]);
    sandbox.write(
        "flags.cfg",
        "\u{feff}# A \"comment\r\n--set-spec-const-default-value \"1:9 2:3\"\t--freeze-spec-const\r\n\r\n-O # last",
    );
    let listing = sandbox.listing("-Oconfig=flags.cfg --strip-debug");
    assert_contains(&listing, &["OpConstant %uint 9"]);
    assert_lacks(&listing, &["OpName"]);

    for (text, message) in
        [("-O\n-Oconfig=flags.cfg", "line 2"), ("--ccp \"a", "not closed"), ("--loop-fusion", "lacks")]
    {
        sandbox.write("bad.cfg", text);
        sandbox.run("-Oconfig=bad.cfg in.spv -o out.spv").fails(2, &[message]);
    }
    sandbox.run("-Oconfig=missing.cfg in.spv -o out.spv").fails(2, &["missing.cfg"]);
}

#[test]
fn preserving_holds_wherever_the_flag_stands() {
    let sandbox = Sandbox::new();
    let source = "layout(binding = 3) uniform sampler2D idle_texture;
        layout(constant_id = 4) const int idle_constant = 1;
        layout(location = 0) in vec4 idle_input;
        void main() {}";
    sandbox.compile("in.spv", "frag", source, &[]);
    for passes in ["-O", "--eliminate-dead-code-aggressive"] {
        assert_lacks(&sandbox.listing(passes), &["idle_"]);
        let kept = sandbox.listing(&format!("{passes} --preserve-bindings"));
        assert_contains(&kept, &["%idle_texture Binding 3"]);
        assert_lacks(&kept, &["idle_input", "idle_constant"]);
        assert_contains(
            &sandbox.listing(&format!("--preserve-interface {passes}")),
            &["%idle_input Location 0"],
        );
        assert_contains(&sandbox.listing(&format!("{passes} --preserve-spec-constants")), &["SpecId 4"]);
    }
}

#[test]
fn the_validators_flags_change_nothing() {
    let sandbox = Sandbox::new();
    let flags = "--skip-validation --relax-block-layout --scalar-block-layout --skip-block-layout \
                 --workgroup-scalar-block-layout --target-env=vulkan1.2";
    assert_eq!(sandbox.listing(&format!("{flags} -O")), sandbox.listing("-O"));
    sandbox.run("--target-env=vulkan1.0 in.spv -o out.spv").fails(1, &["vulkan1.0"]);
    sandbox.write("in.spv", binary(&shader(1).replace("OpReturn", "OpReturnValue %unused0")));
    sandbox.run("--skip-validation -O in.spv -o out.spv").fails(1, &["OpReturnValue"]);
}

#[test]
fn validating_after_all_stops_at_the_pass_that_breaks_the_module() {
    let source = "layout(constant_id = 0) const int n = 2;\nshared uint s[n];\nvoid main() { s[0] = a; }";
    let sandbox = compute(source, &[]);
    assert_eq!(sandbox.listing("--validate-after-all -O"), sandbox.listing("-O"));

    // An array's value no longer fits once its length is frozen to another.
    let array = "%n = OpSpecConstant %uint 2\n%array = OpTypeArray %uint %n\n\
                 %value = OpSpecConstantComposite %array %n %n %n\n%main = OpFunction";
    sandbox.write("in.spv", binary(&shader(0).replace("%main = OpFunction", array)));
    let stderr = |flag| sandbox.run(&format!("-v {flag} --freeze-spec-const in.spv -o out.spv")).stderr;
    assert_contains(&stderr(""), &["running again", "left a broken module"]);
    assert_contains(&stderr("--validate-after-all"), &["left a broken module"]);
    assert_lacks(&stderr("--validate-after-all"), &["running again"]);
}

#[test]
fn stripping_debug_information_keeps_what_printf_needs() {
    let source = "#extension GL_EXT_debug_printf : require

        struct S { uint member; };
        uint helper(S s) { return s.member; }
        void main() { S s = S(a); b = helper(s); debugPrintfEXT(\"b is %u\", b); }";
    for debug_flag in ["-g", "-gVS"] {
        let sandbox = compute(source, &[debug_flag]);
        for flags in ["--strip-debug", "-O --strip-debug", "--strip-debug -O"] {
            let listing = sandbox.listing(flags);
            assert_lacks(
                &listing,
                &["Name", "OpLine", "OpSource", "OpModuleProcessed", "DebugInfo", "source.comp"],
            );
            assert_contains(&listing, &["OpString \"b is %u\"", "DebugPrintf", "SPV_KHR_non_semantic_info"]);
        }
        for flag in ["--strip-nonsemantic", "--strip-reflect"] {
            let listing = sandbox.listing(flag);
            assert_lacks(&listing, &["NonSemantic", "SPV_KHR_non_semantic_info", "OpString \"b is"]);
            assert_contains(&listing, &["OpName"]);
        }
    }
}

#[test]
fn compacting_closes_gaps_with_no_pass_and_meets_a_bound() {
    let sandbox = Sandbox::new();
    let mut sparse = sandbox.read("in.spv");
    sparse[12..16].copy_from_slice(&1000u32.to_le_bytes());
    sandbox.write("in.spv", &sparse);
    for (flags, expected) in
        [("", 1000), ("--compact-ids", 9), ("--max-id-bound=0x3FFFFF", 1000), ("--max-id-bound=9", 9)]
    {
        assert_contains(&sandbox.listing(flags), &[&format!("; Bound: {expected}\n")]);
    }
    sandbox.run("--max-id-bound=8 in.spv -o out.spv").fails(1, &["id bound of 9, above the limit of 8"]);
}

#[test]
fn canonical_ids_survive_renumbering_and_an_edit_elsewhere() {
    let body: String = (1..40).map(|n| format!("a = a * {n}u + b;\n")).collect();
    let module = |start: &str, flags: &str| {
        let sandbox = compute(&format!("void main() {{ {start} {body} }}"), &[]);
        sandbox.listing(flags);
        sandbox.read("out.spv")
    };
    let shared_share = |flags| {
        let lines =
            |start| ir::text::disassemble(&ir::words_from_bytes(&module(start, flags)).unwrap()).unwrap();
        let (plain, edited) = (lines(""), lines("v = sin(v) * 2.5;"));
        let edited: HashSet<_> = edited.lines().collect();
        plain.lines().filter(|line| edited.contains(line)).count() * 100 / plain.lines().count()
    };
    assert!(shared_share("--canonicalize-ids") > 80);
    assert!(shared_share("--compact-ids") < 20);

    let sandbox = Sandbox::new();
    let canonical = module("", "--canonicalize-ids");
    assert!(bound(&canonical) < 1 << 16);
    for input in [module("", "--compact-ids"), canonical.clone()] {
        assert_eq!(sandbox.run_with_stdin("--canonicalize-ids - -o -", &input).succeeds(), canonical);
    }
}

#[test]
fn print_all_and_time_report_show_the_passes() {
    let sandbox = Sandbox::new();
    let logs = |flag: &str| sandbox.run(&format!("--eliminate-dead-const {flag} in.spv -o out.spv")).logs();
    // Before and after the pass, and the host's own edits.
    assert_eq!(logs("--print-all").matches("OpEntryPoint").count(), 4);
    assert!(logs("--time-report").contains("opt-levels/dead-globals"));
}

#[test]
fn a_level_in_lower_case_is_refused() {
    let sandbox = Sandbox::new();
    for (flags, meant) in
        [("-o2", "-O2"), ("-os -o out.spv", "-Os"), ("-So3", "-O3"), ("-oconfig=f", "-Oconfig=f")]
    {
        sandbox.run(&format!("{flags} in.spv")).fails(2, &[meant]);
    }
    assert_eq!(sandbox.files(""), ["in.spv"]);
    for flags in ["-o 2", "-o2.spv"] {
        sandbox.run(&format!("{flags} in.spv")).succeeds();
    }
    assert_eq!(sandbox.files(""), ["2", "2.spv", "in.spv"]);
}

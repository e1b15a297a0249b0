//! Instructions that a drop declares.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains, in_checkout, shader};

const OWN: &str = include_str!("../../plugin-api/examples/vendor/tests/own-instructions.spvasm");
const FUSE: &str = include_str!("../../plugin-api/examples/vendor/tests/fuse.spvasm");

#[test]
fn the_example_vendors_own_tests_pass() {
    let said = Sandbox::with_vendor().run("-q --plugin-dir acme --test acme/tests").prints();
    assert_eq!(said.matches("ok ").count(), 3, "{said}");
}

#[test]
fn the_example_vendors_drop_keeps_results_at_each_level() {
    let sandbox = Sandbox::with_vendor();
    sandbox.write("in/fuse.spvasm", FUSE);
    sandbox.write("in/own.spvasm", OWN);
    sandbox.write("in/collatz.spvasm", std::fs::read(in_checkout("docs/examples/collatz.spvasm")).unwrap());
    for level in ["O0", "O1", "O2", "O3", "O4", "Os"] {
        let flags =
            format!("-{level} --plugin-dir acme --pipeline acme --check-results --target-env vulkan1.3");
        assert!(!sandbox.run(&format!("{flags} -S in --out-dir out")).logs().contains("warning"));
        let text = |name| String::from_utf8(sandbox.read(&format!("out/{name}.spvasm"))).unwrap();
        assert_contains(&text("fuse"), &["OpIMadACME", "AndNotACME"]);
        assert_eq!(text("own").matches("OpNoiseACME").count(), 1, "-{level}");
    }
}

#[test]
fn a_lowering_that_misses_the_meaning_is_caught() {
    let sandbox = Sandbox::with_vendor();
    sandbox.write("in.spvasm", FUSE);
    sandbox.shell("sed -i 's/\"IAdd\"/\"ISub\"/' acme/grammars/acme.json").succeeds();
    sandbox
        .run("--plugin-dir acme --pipeline acme --check-results in.spvasm -o out.spv")
        .fails(1, &["`acme/fuse` changed the results"]);
}

#[test]
fn text_and_binary_give_each_other_with_or_without_the_grammar() {
    let sandbox = Sandbox::with_vendor();
    sandbox.write(
        "in.spvasm",
        OWN.replace("OpDecorate %Data Block", "OpDecorate %Data Block\nOpDecorate %a ScalarRegisterACME 7")
            .replace("OpCapability Shader", "OpCapability Shader\nOpCapability ScalarRegistersACME"),
    );
    sandbox.run("--plugin-dir acme in.spvasm -o in.spv").succeeds();
    let named = sandbox.run("--plugin-dir acme -S in.spv -o -").prints();
    assert_contains(
        &named,
        &["OpCapability FusedIntegersACME", "ScalarRegisterACME 7", "Xor3ACME %", "OpMarkerACME \"seen\" %"],
    );
    let raw = sandbox.run("-q -S in.spv -o -").prints();
    assert_contains(&raw, &["OpUnknown(65001, 5)"]);
    for text in [named, raw] {
        assert_eq!(
            sandbox.run_with_stdin("--plugin-dir acme - -o -", text.as_bytes()).succeeds(),
            sandbox.read("in.spv")
        );
    }
    let stats = sandbox.run("--plugin-dir acme --stats=json in.spv -o out.spv").logs();
    assert_eq!(stats.parse::<Value>().unwrap()["after"]["opcodes"]["OpNoiseACME"], 2);
}

#[test]
fn declared_instructions_are_validated() {
    let sandbox = Sandbox::with_vendor();
    for (old, new, message) in [
        ("OpCapability FusedIntegersACME\n", "", "needs the capability"),
        ("OpExtension \"SPV_ACME_core\"\n", "", "FusedIntegersACME needs the extension SPV_ACME_core"),
        ("OpExtension \"SPV_ACME_bits\"\n", "", "needs the extension SPV_ACME_bits"),
        ("OpNoiseACME %v4uint %a %b", "OpNoiseACME %v4uint %a", "OpNoiseACME lacks an operand"),
        ("OpNoiseACME %v4uint %a %b", "OpNoiseACME %v4uint %a %mixed", "before its definition"),
        ("OpNoiseACME %v4uint %a %b", "OpNoiceACME %v4uint %a %b", "OpNoiseACME"),
        ("%main = ", "OpMarkerACME \"early\"\n%main = ", "OpMarkerACME: it is outside any function"),
        ("OpCapability Shader", "OpCapability Shader\nOpCapability !65009", "65009 is no Capability"),
    ] {
        sandbox.write("in.spvasm", OWN.replace(old, new));
        sandbox.run("--plugin-dir acme --validate in.spvasm").fails(1, &["in.spvasm:", message]);
    }
}

/// Runs -O3 on a loop with `OpTryACME`, which has these effects and an invariant operand, and one that is unused.
fn fate_in_a_loop(effects: Value) -> (usize, bool) {
    let sandbox = Sandbox::new();
    let operands = ["IdResultType", "IdResult", "IdRef"].map(|kind| json!({ "kind": kind }));
    let grammar = json!({ "instructions": [{ "opname": "OpTryACME", "opcode": 65000, "operands": operands, "effects": effects }] });
    sandbox.write("plugins/grammars/try.json", grammar.to_string());
    let body = "%x = OpCompositeExtract %uint %a 0\n%n = OpCompositeExtract %uint %a 1\nOpBranch %head\n%head = OpLabel
        %sum = OpPhi %uint %zero %entry %next %body\n%goes_on = OpULessThan %bool %sum %n\nOpLoopMerge %exit %body None
        OpBranchConditional %goes_on %body %exit\n%body = OpLabel\n%unused = OpTryACME %uint %n\n%tried = OpTryACME %uint %x
        %mixed = OpBitwiseXor %uint %sum %tried\n%next = OpIAdd %uint %mixed %sum\nOpBranch %head\n%exit = OpLabel
        %all = OpCompositeInsert %v4uint %sum %a 0\nOpStore %first %all\nOpReturn\nOpFunctionEnd";
    let start = FUSE.split_once("%product").unwrap().0.replace("%void = ", "%bool = OpTypeBool\n%void = ");
    let text = sandbox.run_with_stdin("-O3 -S - -o -", (start + body).as_bytes()).prints();
    (text.matches("OpTryACME").count(), text.rfind("OpTryACME") < text.find("OpLoopMerge"))
}

#[test]
fn effects_decide_what_is_dropped_and_hoisted() {
    assert_eq!(fate_in_a_loop(json!(["pure"])), (1, true));
    for stays in [json!(["pure", "guarded"]), json!(["reads"]), json!(["convergent"])] {
        assert_eq!(fate_in_a_loop(stays), (1, false));
    }
    assert_eq!(fate_in_a_loop(json!(["writes"])), (2, false));
    assert_eq!(fate_in_a_loop(Value::Null), (2, false));
}

#[test]
fn a_rule_matches_a_commutative_instruction_either_way() {
    let sandbox = Sandbox::with_vendor();
    let ones = OWN.replace("%data = ", "%ones = OpConstantComposite %v4uint %one %one %one %one\n%data = ");
    for (operands, left) in [("%a %ones %b", 0), ("%ones %a %b", 0), ("%a %b %ones", 1)] {
        let input = ones.replace("OpIMadACME %v4uint %a %b %a", &format!("OpIMadACME %v4uint {operands}"));
        let text =
            sandbox.run_with_stdin("--plugin-dir acme --pass acme/fuse -S - -o -", input.as_bytes()).prints();
        assert_eq!(text.matches("OpIMadACME").count(), left, "{operands}");
    }
}

#[test]
fn a_pass_makes_an_instruction_by_name_also_in_a_module_that_its_caller_has_read() {
    let sandbox = Sandbox::with_vendor();
    let pass = "fixture/make:name=MarkerACME,text=here";
    sandbox.run(&format!("--pass {pass} in.spv -o out.spv")).fails(1, &["no grammar", "`MarkerACME`"]);
    let plugins = spvforge::Plugins::new(["plugins", "acme"].map(|folder| sandbox.path(folder)));
    let pipeline =
        spvforge::Pipeline::resolve(&plugins, &[spvforge::PipelinePart::Pass(pass.into())]).unwrap();
    let module =
        spvforge::ir::read(&spvforge::ir::words_from_bytes(&sandbox.read("in.spv")).unwrap()).unwrap();
    let words = spvforge::ir::write(&mut pipeline.run_on_module(&module, &<_>::default()).unwrap()).unwrap();
    let text = spvforge::ir::text::disassemble_with(&words, pipeline.vocabulary()).unwrap();
    assert_contains(&text, &["OpExtension \"SPV_ACME_core\"", "OpMarkerACME \"here\""]);
}

#[test]
fn two_drops_cannot_claim_one_opcode_but_may_share_a_grammar() {
    let sandbox = Sandbox::with_vendor();
    sandbox.write(
        "other/grammars/copy.json",
        [b"\xef\xbb\xbf", &sandbox.read("acme/grammars/acme.json")[..]].concat(),
    );
    sandbox.run("--plugin-dir acme --plugin-dir other in.spv -o out.spv --depfile out.d").succeeds();
    assert_contains(&String::from_utf8(sandbox.read("out.d")).unwrap(), &["acme/grammars/acme-bits.json"]);
    sandbox.write(
        "other/grammars/zeta.json",
        r#"{ "instructions": [{ "opname": "OpPingZETA", "opcode": 65001 }] }"#,
    );
    let names =
        ["opcode 65001", "`NoiseACME` in acme/grammars/acme.json", "`PingZETA` in other/grammars/zeta.json"];
    sandbox.run("--plugin-dir acme --plugin-dir other in.spv -o out.spv").fails(2, &names);
}

#[test]
fn a_faulty_grammar_is_named_with_the_cause() {
    let sandbox = Sandbox::new();
    let value = r#""operands": [{ "kind": "IdResultType" }, { "kind": "IdResult" }]"#;
    for (keys, cause) in [
        (r#""opcode": 128"#, "SPIR-V has opcode 128 as `OpIAdd`"),
        (r#""opcode": 70000"#, "from 4096 to 65534"),
        (r#""opcode": 65000, "effects": ["prue"]"#, "`prue`"),
        (r#""opcode": 65000, "effects": ["pure"]"#, "without a result"),
        (r#""opcode": 65000, "capabilities": ["Nope"]"#, "the capability `Nope`"),
        (r#""opcode": 65000, "operands": [{ "kind": "IdReff" }]"#, "did you mean `IdRef`"),
        (r#""opcode": 65000, "operands": [{ "kind": "IdResult" }]"#, "for use in functions"),
        (&format!(r#""opcode": 65000, {value}, "effects": ["pure", "reads"]"#), "either `pure`, or"),
        (&format!(r#""opcode": 65000, {value}, "effects": ["pure", "commutative"]"#), "two ids"),
        (
            &format!(r#""opcode": 65000, {value}, "effects": ["pure"], "meaning": ["IAdd", 1]"#),
            "in its meaning",
        ),
        (r#""opcode" 1"#, "line 1 column"),
    ] {
        sandbox.write(
            "plugins/grammars/bad.json",
            format!(r#"{{ "instructions": [{{ "opname": "OpBadACME", {keys} }}] }}"#),
        );
        sandbox.run("in.spv -o out.spv").fails(2, &["plugins/grammars/bad.json", cause]);
    }
    // What SPIR-V has under that very name is no fault.
    sandbox
        .write("plugins/grammars/bad.json", r#"{ "instructions": [{ "opname": "OpIAdd", "opcode": 128 }] }"#);
    sandbox.run("in.spv -o out.spv").succeeds();
}

#[test]
fn a_pass_that_must_see_everything_names_the_unknown_instruction() {
    let sandbox = Sandbox::with_vendor();
    sandbox.write("in.spvasm", shader(0).replace("OpReturn", "OpUnknown(65520, 1)\nOpReturn"));
    for (flags, pass) in [
        ("--pipeline acme", "acme/fuse"),
        ("--family vulkan-core", "io-expansion/lower"),
        ("--graphics-robust-access", "adapt/robust-access"),
    ] {
        let outcome = sandbox.run(&format!("-q --plugin-dir acme {flags} in.spvasm -o out.spv"));
        outcome.fails(1, &["in.spvasm:11:", pass, "must see all", "opcode 65520"]);
    }
}

#[test]
fn a_family_refuses_a_declared_instruction_that_reaches_into_lowered_memory() {
    let sandbox = Sandbox::with_vendor();
    sandbox.write("in.spvasm", OWN.replace("\"seen\" %mixed", "\"seen\" %first"));
    sandbox.run("--plugin-dir acme --family acme-one in.spvasm -o out.spv").fails(1, &["OpMarkerACME"]);
}

#[test]
fn llvm_input_calls_a_declared_instruction_by_its_name() {
    let sandbox = Sandbox::with_vendor();
    sandbox.write(
        "in.ll",
        "target triple = \"spir64\"
        declare i32 @_Z16__spirv_IMadACMEiii(i32, i32, i32)
        declare i32 @__spirv_AndNotACME(i32, i32)
        define spir_kernel void @k(ptr addrspace(1) %out, i32 %n) {
          %sum = call i32 @_Z16__spirv_IMadACMEiii(i32 %n, i32 %n, i32 1)
          %rest = call i32 @__spirv_AndNotACME(i32 %sum, i32 %n)
          store i32 %rest, ptr addrspace(1) %out
          ret void
        }",
    );
    let text = sandbox.run("--plugin-dir acme --spirv-ext +all -O2 -S in.ll -o -").prints();
    assert_contains(
        &text,
        &["OpCapability FusedIntegersACME", "OpExtension \"SPV_ACME_bits\"", "OpIMadACME", "AndNotACME"],
    );
    sandbox.run("in.ll -o out.spv").fails(1, &["`__spirv_IMadACME` is not translated"]);
}

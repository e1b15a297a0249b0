//! Modules that are too new for the Khronos tools that the file tests use.

use crate::sandbox::{Sandbox, assert_contains, shader};

const TWINS: &str = "OpCapability Kernel
    OpCapability Addresses
    OpCapability Linkage
    OpExtension \"SPV_ACME_future\"
    OpMemoryModel Physical64 OpenCL
    OpDecorate %main LinkageAttributes \"main\" Export
    OpDecorate %first LinkageAttributes \"first\" LINKAGE
    OpDecorate %second LinkageAttributes \"second\" LINKAGE
    %uint = OpTypeInt 32 0
    %three = OpConstant %uint 3
    %signature = OpTypeFunction %uint
    %first = OpFunction %uint DontInline %signature
    %first_entry = OpLabel
    OpReturnValue %three
    OpFunctionEnd
    %second = OpFunction %uint DontInline %signature
    %second_entry = OpLabel
    OpReturnValue %three
    OpFunctionEnd
    %main = OpFunction %uint None %signature
    %entry = OpLabel
    %a = OpFunctionCall %uint %first
    %b = OpFunctionCall %uint %second
    %sum = OpIAdd %uint %a %b
    OpReturnValue %sum
    OpFunctionEnd";

/// A linker may replace a function of any linkage that we do not know, such as a weak one.
#[test]
fn a_weak_functions_body_says_nothing_about_its_calls() {
    let sandbox = Sandbox::new();
    for pass in ["merge-functions", "propagate-arguments"] {
        for (linkage, stays) in [("!3", true), ("Export", false)] {
            sandbox.write("in", TWINS.replace("LINKAGE", linkage));
            let output = |flags: &str| sandbox.run(&format!("{flags} in -o -")).succeeds();
            assert_eq!(output(&format!("--pass opt-levels/{pass}")) == output(""), stays, "{pass} {linkage}");
        }
    }
}

#[test]
fn an_unknown_function_control_is_kept() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in", TWINS.replace("LINKAGE", "Export").replace("None %signature", "!0x40000000 %signature"));
    let text = sandbox.run("-O4 -S in -o -").prints();
    assert_contains(&text, &["!0x40000000"]);
    assert!(!text.contains("OpIAdd"), "{text}");
}

#[test]
fn a_function_that_uses_an_unknown_type_is_left_alone() {
    let sandbox = Sandbox::new();
    let globals = "OpUnknown(60000, 2) !100\n%variable = OpVariable %100 Private\n%main =";
    let uses = "%value = OpLoad %uint %variable\nOpReturn";
    sandbox.write("in", shader(0).replace("%main =", globals).replace("OpReturn", uses));
    assert_contains(&sandbox.run("-q -O2 -S in -o -").prints(), &["OpVariable %100 Private", "OpLoad"]);
}

#[test]
fn lowering_refuses_what_it_does_not_know() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "narrow",
        shader(0)
            .replace("OpExecutionMode", "OpDecorate %odd BuiltIn WorkgroupSize\nOpExecutionMode")
            .replace("%main =", "%i12 = OpTypeInt 12 0\n%odd = OpConstant %i12 1\n%main ="),
    );
    sandbox
        .run("--skip-validation --family vulkan-core narrow -o -")
        .fails(1, &["OpTypeInt", "8, 16, 32 and 64 bits"]);
    sandbox.write("unknown", shader(0).replace("OpMemoryModel", "OpUnknown(60000, 1)\nOpMemoryModel"));
    sandbox.run("--family vulkan-core unknown -o -").fails(1, &["that the grammar lacks"]);
}

//! Modules that are too new for the Khronos tools that the file tests use.

use crate::sandbox::{Sandbox, assert_contains};

const TWINS: &str = "OpCapability Kernel
    OpCapability Addresses
    OpCapability Linkage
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

//! A plugin edits control flow, and leaves SSA form to the API.

use spvforge_tests::tools;

use crate::sandbox::{Sandbox, assert_contains, binary};

/// Both the quotient and the chain are made before the last store, and used by it.
const DIVIDES: &str = "; Version: 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main \"main\"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%two = OpConstant %uint 2
%pair = OpTypeArray %uint %two
%to_pair = OpTypePointer Workgroup %pair
%to_uint = OpTypePointer Workgroup %uint
%cells = OpVariable %to_pair Workgroup
%main = OpFunction %void None %signature
%entry = OpLabel
%from = OpAccessChain %to_uint %cells %zero
%divisor = OpLoad %uint %from
%quotient = OpUDiv %uint %two %divisor
%to = OpAccessChain %to_uint %cells %quotient
OpStore %to %quotient
OpReturn
OpFunctionEnd
";

#[test]
fn a_value_gets_a_phi_and_a_pointer_is_computed_again() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("in.spv", binary(DIVIDES));
    sandbox.run("--pass fixture/skip-division in.spv -o out.spv").succeeds();
    tools::validate(&sandbox.path("out.spv"), "vulkan1.1", &[]).unwrap();
    let listing = tools::disassemble(&sandbox.path("out.spv")).unwrap();
    let (_, join) = listing.rsplit_once("OpLabel").unwrap();
    assert_contains(join, &["= OpPhi %uint", "= OpAccessChain", "OpStore"]);
    assert!(!listing.contains("OpVariable %_ptr_Function"), "{listing}");
}

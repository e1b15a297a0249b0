//! Each rule of the verifier, on a function that breaks just that one.

use spvforge_ir::{read, text, verify};

const HEAD: &str = r#"
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%uvec2 = OpTypeVector %uint 2
%signature = OpTypeFunction %void
%yes = OpConstantTrue %bool
%one = OpConstant %uint 1
%pair = OpConstantComposite %uvec2 %one %one
%main = OpFunction %void None %signature
%entry = OpLabel
"#;

fn fault(body: &str) -> Option<String> {
    let source = format!("{HEAD}{}\nOpFunctionEnd", body.replace("; ", "\n"));
    let words = text::assemble(&source, None).unwrap().words;
    read(&words).and_then(|mut module| verify(&mut module)).err().map(|error| error.to_string())
}

#[track_caller]
fn refuses(body: &str, cause: &str) {
    let fault = fault(body).expect("it was accepted");
    assert!(fault.contains(cause) && fault.starts_with("at byte "), "{fault}");
}

const DIAMOND: &str = "OpSelectionMerge %join None; OpBranchConditional %yes %arm %join; \
    %arm = OpLabel; %sum = OpIAdd %uint %one %one; OpBranch %join; %join = OpLabel";

#[test]
fn a_sound_function_passes() {
    assert_eq!(fault(&format!("{DIAMOND}; %either = OpPhi %uint %sum %arm %one %entry; OpReturn")), None);
}

#[test]
fn definitions_dominate_uses() {
    refuses(&format!("{DIAMOND}; %late = OpIAdd %uint %sum %one; OpReturn"), "does not dominate");
    refuses("%a = OpIAdd %uint %b %one; %b = OpIAdd %uint %one %one; OpReturn", "before its definition");
    refuses("OpReturn; %dead = OpLabel; %a = OpIAdd %uint %a %one; OpReturn", "before its definition");
    refuses("%a = OpIAdd %uint %nowhere %one; OpReturn", "never defined");
}

#[test]
fn phis_match_predecessors() {
    refuses(&format!("{DIAMOND}; %p = OpPhi %uint %sum %arm; OpReturn"), "one value for each predecessor");
    refuses(&format!("{DIAMOND}; %p = OpPhi %uint %sum %arm %sum %arm; OpReturn"), "twice");
    refuses(&format!("{DIAMOND}; %p = OpPhi %uint %sum %arm %one %join; OpReturn"), "no predecessor");
    refuses(&format!("{DIAMOND}; %p = OpPhi %uint %sum %arm %yes %entry; OpReturn"), "wrong type");
    refuses(
        &format!("{DIAMOND}; %n = OpNot %uint %one; %p = OpPhi %uint %sum %arm %one %entry; OpReturn"),
        "phis must open",
    );
}

#[test]
fn blocks_are_whole() {
    refuses("%a = OpNot %uint %one", "no terminator");
    refuses("OpReturn; OpReturn", "outside any block");
    refuses("OpBranch %entry", "entry block is the target");
    refuses("OpBranch %one", "no block of this function");
    refuses("OpSelectionMerge %end None; OpBranch %end; %end = OpLabel; OpReturn", "cannot precede");
}

#[test]
fn shaders_are_structured() {
    refuses(
        "OpBranchConditional %yes %a %b; %a = OpLabel; OpReturn; %b = OpLabel; OpReturn",
        "needs an OpSelectionMerge",
    );
    refuses("OpBranch %a; %a = OpLabel; OpBranch %a", "a back edge must lead");
    refuses(
        "OpSelectionMerge %end None; OpBranchConditional %yes %a %end; %a = OpLabel; \
         OpSelectionMerge %end None; OpBranchConditional %yes %b %end; %b = OpLabel; OpBranch %end; %end = OpLabel; OpReturn",
        "another header's too",
    );
    refuses(
        "OpSelectionMerge %end None; OpBranchConditional %yes %a %end; %a = OpLabel; \
         OpSelectionMerge %inner None; OpBranchConditional %yes %b %inner; %b = OpLabel; OpBranch %end; \
         %inner = OpLabel; OpBranch %end; %end = OpLabel; OpReturn",
        "by no structured way",
    );
}

#[test]
fn types_fit() {
    refuses("%a = OpIAdd %uint %one %pair; OpReturn", "do not fit");
    refuses("%a = OpFAdd %uint %one %one; OpReturn", "do not fit");
    refuses("%a = OpCompositeExtract %uint %pair 2; OpReturn", "out of range");
    refuses("%a = OpVectorShuffle %uvec2 %pair %pair 0 4; OpReturn", "out of range");
    refuses("%a = OpCompositeConstruct %uvec2 %one; OpReturn", "do not fit");
    refuses("%a = OpLoad %uint %one; OpReturn", "must be a pointer");
    refuses("%a = OpNot %one %one; OpReturn", "no type");
    refuses("%a = OpFunctionCall %void %main %one; OpReturn", "number of arguments");
    refuses("OpReturnValue %one", "not of the function's type");
}

#[test]
fn a_function_with_an_unknown_instruction_keeps_to_its_own_blocks() {
    let other = "OpBranch %last; %last = OpLabel; OpReturn; OpFunctionEnd; \
        %other = OpFunction %void None %signature; %first = OpLabel; OpUnknown(60000, 1)";
    assert_eq!(fault(&format!("{other}; OpReturn")), None);
    refuses(&format!("{other}; OpBranch %last"), "another function");
}

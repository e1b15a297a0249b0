//! Steps for some stages, in a module that has others too.

use crate::sandbox::{Sandbox, binary};

/// Both stages call `%shared`, whose sum can be folded.
const MIXED: &str = "; Version: 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %vertex \"vertex\" %out
OpEntryPoint Fragment %fragment \"fragment\" %out
OpExecutionMode %fragment OriginUpperLeft
OpName %vertex \"vertex\"
OpName %fragment \"fragment\"
OpDecorate %out Location 0
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%two = OpConstant %uint 2
%pointer = OpTypePointer Output %uint
%out = OpVariable %pointer Output
%shared = OpFunction %void None %signature
%1 = OpLabel
%sum = OpIAdd %uint %two %two
OpStore %out %sum
OpReturn
OpFunctionEnd
%vertex = OpFunction %void None %signature
%2 = OpLabel
%3 = OpFunctionCall %void %shared
OpReturn
OpFunctionEnd
%fragment = OpFunction %void None %signature
%4 = OpLabel
%5 = OpFunctionCall %void %shared
OpReturn
OpFunctionEnd
";

fn with_steps(module: &str, steps: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in.spv", binary(module));
    sandbox.write("p.toml", format!("steps = [{steps}]"));
    sandbox
}

fn body<'a>(listing: &'a str, function: &str) -> &'a str {
    let (_, rest) = listing.split_once(&format!("{function} = OpFunction ")).expect(listing);
    rest.split_once("OpFunctionEnd").expect(listing).0
}

fn callee<'a>(listing: &'a str, caller: &str) -> &'a str {
    let (_, rest) = body(listing, caller).split_once("OpFunctionCall %void ").expect(listing);
    body(listing, rest.lines().next().unwrap())
}

const FOLD_FRAGMENT: &str = "{ pass = 'opt-levels/fold-constants', stages = ['fragment'] }";

#[test]
fn only_the_listed_stages_see_the_change() {
    let listing = with_steps(MIXED, FOLD_FRAGMENT).listing("--verify-each --pipeline p.toml");
    assert!(callee(&listing, "%fragment").contains("%uint_4"), "{listing}");
    assert!(callee(&listing, "%vertex").contains("OpIAdd"), "{listing}");
}

#[test]
fn a_later_step_does_not_take_the_other_stages_for_done() {
    let steps = format!("{FOLD_FRAGMENT}, 'opt-levels/fold-constants'");
    let listing = with_steps(MIXED, &steps).listing("--pipeline p.toml");
    assert!(!listing.contains("OpIAdd"), "{listing}");
}

#[test]
fn a_pass_that_changes_nothing_leaves_no_copy() {
    let steps = "{ pass = 'opt-levels/ssa', stages = ['vertex'] }, 'opt-levels/fold-constants'";
    let listing = with_steps(MIXED, steps).listing("--pipeline p.toml");
    assert_eq!(listing.matches("OpFunctionEnd").count(), 3, "{listing}");
}

#[test]
fn a_function_that_is_two_entry_points_becomes_two() {
    let module = MIXED
        .replace("Vertex %vertex", "Vertex %fragment")
        .replace("Fragment %fragment", "TessellationEvaluation %fragment")
        .replace("OpExecutionMode %fragment OriginUpperLeft", "")
        .replace("OpCapability Shader", "OpCapability Tessellation");
    let steps = "{ stages = ['vertex'], steps = ['opt-levels/inline', 'opt-levels/dead-globals'] }";
    let listing = with_steps(&module, steps).listing("--pipeline p.toml");
    let entry = |model| listing.split_once(model).unwrap().1.split(' ').next().unwrap();
    assert!(!body(&listing, entry("OpEntryPoint Vertex ")).contains("OpFunctionCall"), "{listing}");
    assert!(
        body(&listing, entry("OpEntryPoint TessellationEvaluation ")).contains("OpFunctionCall"),
        "{listing}"
    );
}

#[test]
fn a_pass_that_needs_the_whole_module_fails_by_name() {
    let sandbox = with_steps(MIXED, "{ pass = 'io-expansion/lower', stages = ['fragment'] }");
    sandbox.run("--pipeline p.toml in.spv -o out.spv").fails(1, &["io-expansion/lower", "`stages`"]);
}

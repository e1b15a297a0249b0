//! Reading, editing and writing modules.

use spvforge_ir::grammar::Op;
use spvforge_ir::{
    EditError, Id, Inst, Module, Position, flag, place, read, section, text, verify, words_from_bytes, write,
};

const MODULE: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %10 "main" %8
    OpExecutionMode %10 LocalSize 1 1 1
    %1 = OpString "a.comp"
    OpName %13 "sum"
    OpDecorate %2 RelaxedPrecision
    %2 = OpDecorationGroup
    OpGroupDecorate %2 %13 %14
    %3 = OpTypeVoid
    %4 = OpTypeInt 32 0
    %5 = OpTypeFunction %3
    %6 = OpTypePointer Private %4
    %7 = OpConstant %4 7
    %8 = OpVariable %6 Private
    %10 = OpFunction %3 None %5
    %11 = OpLabel
    %12 = OpLoad %4 %8
    OpLine %1 4 2
    %13 = OpIAdd %4 %12 %7
    %14 = OpIMul %4 %13 %13
    OpNoLine
    OpStore %8 %14
    OpReturn
    OpFunctionEnd
"#;

fn words(source: &str) -> Vec<u32> {
    text::assemble(source, None).unwrap().words
}

fn parse(source: &str) -> Module {
    let mut module = read(&words(source)).unwrap();
    verify(&mut module).unwrap();
    module
}

fn find(module: &Module, op: Op) -> Id {
    (1..module.id_bound()).map(Id).find(|&id| module.op(id) == op).unwrap()
}

fn listing(module: &mut Module) -> String {
    verify(module).unwrap();
    text::disassemble(&write(module).unwrap()).unwrap()
}

#[test]
fn either_byte_order_gives_the_same_words() {
    let words = words(MODULE);
    let little: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let big: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(words_from_bytes(&little).unwrap(), words);
    assert_eq!(words_from_bytes(&big).unwrap(), words);
}

#[test]
fn writing_is_stable() {
    let once = write(&mut parse(MODULE)).unwrap();
    assert_eq!(write(&mut read(&once).unwrap()).unwrap(), once);
}

#[test]
fn a_group_decorates_each_target() {
    let mut module = parse(MODULE);
    assert!(module.has(find(&module, Op::IMul), flag::RELAXED_PRECISION));
    let listing = listing(&mut module);
    assert_eq!((listing.matches("RelaxedPrecision").count(), listing.matches("Group").count()), (2, 0));
}

#[test]
fn names_decorations_and_lines_follow_a_copy_and_go_with_their_target() {
    let mut module = parse(MODULE);
    let (sum, mut pairs) = (find(&module, Op::IAdd), Vec::new());
    module.duplicate(&[sum], &[], Position { place: place::BEFORE, anchor: sum }, &mut pairs).unwrap();
    let copy = pairs[0].to;
    assert_eq!(listing(&mut module).matches("\"sum\"").count(), 2);

    module.replace_uses(sum, copy).unwrap();
    module.remove(sum).unwrap();
    assert_eq!((module.use_count(copy), module.source_line(copy)), (2, Some(("a.comp".to_owned(), 4))));
    let listing = listing(&mut module);
    assert_eq!((listing.matches("\"sum\"").count(), listing.matches("RelaxedPrecision").count()), (1, 2));
}

#[test]
fn a_removed_variable_leaves_the_interface() {
    let mut module = parse(MODULE);
    for op in [Op::Store, Op::IMul, Op::IAdd, Op::Load, Op::Variable] {
        module.remove(find(&module, op)).unwrap();
    }
    assert_eq!(module.args(module.first_child(section::ENTRY_POINTS)), [find(&module, Op::Function)]);
}

#[test]
fn equal_constants_are_one_handle() {
    let mut module = parse(MODULE);
    let ty = find(&module, Op::TypeInt);
    let mut constant =
        |value| module.intern(Inst { op: Op::Constant, ty, args: &[], literals: &[value] }).unwrap();
    let (seven, eight, again) = (constant(7), constant(8), constant(8));
    assert_eq!((seven, eight), (find(&module, Op::Constant), again));
    assert_ne!(seven, eight);
}

#[test]
fn bad_handles_are_refused_and_dangling_uses_found() {
    let mut module = parse(MODULE);
    let (sum, product) = (find(&module, Op::IAdd), find(&module, Op::IMul));
    assert_eq!(module.set_arg(product, 0, Id(9999)), Err(EditError::MadeUp(Id(9999))));
    module.remove(sum).unwrap();
    assert_eq!(module.set_arg(product, 0, sum), Err(EditError::Stale(sum)));
    assert!(verify(&mut module).unwrap_err().message.contains("%13, which was removed"));
}

#[test]
fn an_unknown_opcode_pins_ids_and_freezes_its_function() {
    let source =
        MODULE.replace("OpStore %8 %14", "OpUnknown(60000, 4) !4 !20 !7\nOpStore %8 %20\n%21 = OpNot %4 %7");
    let mut module = parse(&source);
    let sum = find(&module, Op::IAdd);
    assert_eq!(module.remove(sum), Err(EditError::Frozen(sum)));
    assert_eq!(module.use_count(find(&module, Op::Constant)), 3);
    let written = write(&mut module).unwrap();
    assert!(
        written
            .windows(7)
            .any(|words| words == [4 << 16 | 60000, 4, 20, 7, 3 << 16 | u32::from(Op::Store.0), 8, 20])
    );
}

#[test]
fn a_huge_id_bound_costs_nothing() {
    let mut words = words(&MODULE.replace("%14", "%4000000000"));
    words[3] = u32::MAX;
    assert_eq!(write(&mut read(&words).unwrap()).unwrap()[3], 13);
}

#[test]
fn a_debug_scope_needs_a_result_of_its_own() {
    let read = |second: u32| {
        let text =
            "OpCapability Shader\nOpCapability Linkage\n%1 = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"
            OpMemoryModel Logical GLSL450\n%2 = OpTypeVoid\n%3 = OpTypeFunction %2\n%4 = OpFunction %2 None %3\n%5 = OpLabel
            %6 = OpExtInst %2 %1 DebugNoScope\n%7 = OpExtInst %2 %1 DebugNoScope\nOpReturn\nOpFunctionEnd";
        let mut words = spvforge_ir::text::assemble(text, None).unwrap().words;
        let result = words.len() - 5;
        words[result] = second;
        spvforge_ir::read(&words).map(drop).map_err(|error| error.message)
    };
    assert_eq!(read(7), Ok(()));
    for taken in [6, 5, 0, 8] {
        assert!(read(taken).unwrap_err().contains("defined twice"), "{taken}");
    }
}

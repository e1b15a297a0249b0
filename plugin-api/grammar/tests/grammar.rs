//! The tables and the cursor, against values from the specification.

use spvforge_grammar::OperandKind as K;
use spvforge_grammar::*;

fn cursor_after(op: Op, operands: usize) -> OperandCursor {
    let mut cursor = OperandCursor::default();
    cursor.start(op);
    assert_eq!(kinds(&mut cursor, operands).len(), operands);
    cursor
}

fn kinds(cursor: &mut OperandCursor, limit: usize) -> Vec<K> {
    std::iter::from_fn(|| cursor.next_kind()).take(limit).collect()
}

#[test]
fn opcodes_describe_themselves() {
    assert_eq!((Op::IAdd.0, Op::IAdd.class()), (128, OpClass::Arithmetic));
    assert_eq!(Op::IAdd.to_string(), "OpIAdd");
    let flags = |op: Op| (op.has_result(), op.has_type(), op.is_type());
    assert_eq!(flags(Op::IAdd), (true, true, false));
    assert_eq!(flags(Op::TypeInt), (true, false, true));
    assert_eq!(flags(Op::TypeForwardPointer), (false, false, true));
    assert_eq!(Op::CopyLogical.min_version(), Some(0x0001_0400));
    assert_eq!(Op::TraceRayKHR.min_version(), None);
    assert_eq!(Op::Kill.capabilities(), [Capability::Shader]);
    assert_eq!(Op::from_name("SDotKHR"), Some(Op::SDot));
}

#[test]
fn unknown_opcodes_have_no_facts() {
    for op in [Op(9), Op(1234), Op(u16::MAX)] {
        assert!(!op.is_known() && !op.has_result() && op.operands().is_empty());
        assert_eq!((op.name(), op.fixed_shape(), op.class()), (None, None, OpClass::Unknown));
    }
    assert_eq!(format!("{:?}", Op(1234)), "opcode 1234");
}

#[test]
fn every_name_finds_its_owner() {
    assert!(Op::all().eq((0..=u16::MAX).map(Op).filter(|op| op.is_known())));
    for op in Op::all() {
        assert_eq!(Op::from_name(op.name().unwrap()), Some(op));
    }
    for kind in K::ALL {
        for enumerant in kind.enumerants() {
            assert_eq!(kind.enumerant_named(enumerant.name()), Some(enumerant));
            assert_eq!(kind.enumerant(enumerant.value()), Some(enumerant));
        }
    }
    for set in ExtSet::ALL {
        for instruction in set.instructions() {
            assert_eq!(set.instruction_named(instruction.name()), Some(instruction));
            assert_eq!(set.instruction(instruction.number()), Some(instruction));
        }
    }
}

#[test]
fn shapes_stop_where_the_cursor_is_needed() {
    for (op, ids, literals, rest) in [
        (Op::IAdd, 2, 0, Rest::None),
        (Op::TypeInt, 0, 2, Rest::None),
        (Op::AccessChain, 1, 0, Rest::Ids),
        (Op::VectorShuffle, 2, 0, Rest::Literals),
        (Op::Variable, 0, 1, Rest::Grammar),
        (Op::Load, 1, 0, Rest::Grammar),
        (Op::MemberDecorate, 1, 1, Rest::Grammar),
        (Op::Constant, 0, 0, Rest::Grammar),
    ] {
        assert_eq!(op.fixed_shape(), Some(Shape { ids, literals, rest }), "{op}");
    }
}

#[test]
fn enumerants_print_by_name() {
    assert_eq!(format!("{} {:?}", StorageClass::Function, Dim::Dim2D), "Function 2D");
    assert_eq!(StorageClass(999).to_string(), "StorageClass 999");
    let mask = MemoryAccess::Volatile | MemoryAccess::Aligned | MemoryAccess(1 << 31);
    assert_eq!(mask.to_string(), "Volatile|Aligned|0x80000000");
    assert!(mask.contains(MemoryAccess::Aligned) && !mask.contains(MemoryAccess::Nontemporal));
    assert_eq!(Capability::Shader.implies(), [Capability::Matrix]);
    assert_eq!(format!("{} {} {}", Glsl(40), OpenCl(27), DebugOp(103)), "FMax fmax DebugLine");
}

#[test]
fn sets_are_found_by_import_name() {
    for (name, set, non_semantic) in [
        ("GLSL.std.450", ExtSet::Glsl, false),
        ("GLSL.std.4500", ExtSet::Unknown, false),
        ("OpenCL.DebugInfo.100", ExtSet::OpenClDebugInfo, false),
        ("NonSemantic.Shader.DebugInfo.101", ExtSet::ShaderDebugInfo, true),
        ("NonSemantic.ClspvReflection.5", ExtSet::ClspvReflection, true),
        ("NonSemantic.Acme", ExtSet::OtherNonSemantic, true),
    ] {
        assert_eq!((ExtSet::from_import_name(name), set.is_non_semantic()), (set, non_semantic));
    }
}

#[test]
fn mask_parameters_come_in_bit_order_before_later_operands() {
    let mut cursor = cursor_after(Op::CopyMemory, 3);
    assert!(!cursor.enumerant(K::MemoryAccess, 1 << 31 | MemoryAccess::Aligned.0));
    assert!(!cursor.enumerant(K::MemoryAccess, 1 << 10 | MemoryAccess::AliasScopeINTELMask.0));
    assert!(cursor.is_complete());
    assert!(
        cursor.enumerant(K::MemoryAccess, (MemoryAccess::MakePointerAvailable | MemoryAccess::Aligned).0)
    );
    assert_eq!(cursor.missing(), Some(K::LiteralInteger));
    assert_eq!(kinds(&mut cursor, 9), [K::LiteralInteger, K::IdScope, K::MemoryAccess]);
}

#[test]
fn pairs_cannot_be_split() {
    let mut cursor = cursor_after(Op::Switch, 2);
    for _ in 0..2 {
        assert!(cursor.is_complete());
        assert_eq!(cursor.next_kind(), Some(K::LiteralContextDependentNumber));
        assert_eq!(cursor.missing(), Some(K::IdRef));
        assert_eq!(cursor.next_kind(), Some(K::IdRef));
    }
}

#[test]
fn nested_instructions_take_over_the_operands() {
    let mut cursor = cursor_after(Op::ExtInst, 2);
    assert!(!cursor.ext_inst(ExtSet::Glsl, 999) && !cursor.ext_inst(ExtSet::Unknown, 1));
    assert!(cursor.ext_inst(ExtSet::OpenCl, OpenCl::vloadn.0));
    assert_eq!(kinds(&mut cursor, 9), [K::IdRef, K::IdRef, K::LiteralInteger]);
    assert!(cursor.ext_inst(ExtSet::ShaderDebugInfo, DebugOp::DebugNoLine.0));
    assert_eq!(kinds(&mut cursor, 9), [K::IdRef; 9]);

    let mut cursor = cursor_after(Op::SpecConstantOp, 1);
    assert!([Op(1234), Op::Store, Op::SpecConstantOp, Op::Constant].iter().all(|&op| !cursor.spec_op(op)));
    assert!(cursor.spec_op(Op::CompositeExtract));
    assert_eq!(kinds(&mut cursor, 3), [K::IdRef, K::LiteralInteger, K::LiteralInteger]);
}

#[test]
fn strings_end_in_a_zero_byte() {
    assert_eq!(encode_string(""), [0]);
    assert_eq!(encode_string("main"), [0x6e69_616d, 0]);
    assert_eq!(decode_string(&[0x6e69_616d, 0x32, 7]), Some((b"main2".to_vec(), 2)));
    assert_eq!(string_words(&[0x8001_ff80, 0x0101_0101]), None);
}

//! An instruction's operands in the grammar's order, each with its kind.

use spvforge_ir::grammar::{Op, OperandCursor, OperandKind, Operands, decode_string, string_words};
use spvforge_ir::{Id, Module};

pub(crate) enum Piece<'m> {
    Id(Id),
    Words(OperandKind, &'m [u32]),
}

/// Whether the opcode's first operand is its target, which the module keeps as its parent.
pub(crate) fn is_note(op: Op) -> bool {
    matches!(op, Op::Name | Op::MemberName) || op.class() == spvforge_ir::grammar::OpClass::Annotation
}

/// Ends early where the grammar does not know what follows.
pub(crate) fn pieces(module: &Module, id: Id) -> impl Iterator<Item = Piece<'_>> {
    let inst = module.inst(id);
    let (mut args, mut literals) = (inst.args, inst.literals);
    let mut target = is_note(inst.op).then(|| module.parent(id));
    let mut cursor = OperandCursor::default();
    module.vocabulary().start(&mut cursor, inst.op);
    std::iter::from_fn(move || {
        let kind = cursor.next_kind()?;
        if kind.is_id() {
            return target.take().or_else(|| args.split_off_first().copied()).map(Piece::Id);
        }
        let (&word, mut length) = (literals.first()?, 1);
        match kind {
            OperandKind::LiteralString => length = string_words(literals)?,
            OperandKind::LiteralContextDependentNumber => length = literals.len() / args.len().max(1),
            OperandKind::LiteralExtInstInteger => _ = module.follow_extended(&mut cursor, inst.set(), word),
            OperandKind::LiteralSpecConstantOpInteger => _ = cursor.spec_op(Op(word as u16)),
            _ if kind.is_enum() => _ = module.vocabulary().follow_enumerant(&mut cursor, kind, word),
            _ => {}
        }
        Some(Piece::Words(kind, literals.split_off(..length.max(1))?))
    })
}

/// The string that the words start with.
pub(crate) fn text(words: &[u32]) -> String {
    String::from_utf8_lossy(&decode_string(words).unwrap_or_default().0).into_owned()
}

/// The set bits of a mask, lowest first.
pub(crate) fn bits(mask: u32) -> impl Iterator<Item = u32> {
    (0..u32::BITS - mask.leading_zeros()).map(|at| 1 << at).filter(move |bit| mask & bit != 0)
}

//! Puts an instruction's ids and literals back into the order that the grammar gives them.

use spvforge_abi::Id;
use spvforge_grammar::{Decoration, MemoryAccess, Op, OperandCursor, OperandKind, Rest, string_words};

use crate::{Inst, Module};

pub(crate) enum Operands<'a> {
    Ids(&'a [Id]),
    Literals(&'a [u32]),
}

/// One that modules have by the hundred, with as many literals as it takes.
fn is_common_decoration(words: &[u32]) -> bool {
    use Decoration as D;
    match *words {
        [only] => matches!(
            D(only),
            D::RelaxedPrecision | D::NoContraction | D::NonWritable | D::Block | D::Constant
        ),
        [first, _] => {
            matches!(D(first), D::Offset | D::ArrayStride | D::Binding | D::DescriptorSet | D::Location)
                || matches!(D(first), D::Alignment | D::FuncParamAttr | D::SpecId)
        }
        _ => false,
    }
}

/// True only if so many ids and then the literals fit the opcode. It spares nearly every instruction the grammar.
#[inline(always)]
pub(crate) fn is_plain(op: Op, ids: usize, literals: &[u32]) -> bool {
    const ALIGNED: u32 = MemoryAccess::Aligned.0;
    let Some(shape) = op.fixed_shape() else { return false };
    let (fixed_ids, fixed_literals) = (usize::from(shape.ids), usize::from(shape.literals));
    match shape.rest {
        Rest::None => ids == fixed_ids && literals.len() == fixed_literals,
        Rest::Literals => ids == fixed_ids && literals.len() >= fixed_literals,
        Rest::Ids => {
            literals.len() == fixed_literals && (ids == fixed_ids || ids > fixed_ids && fixed_literals == 0)
        }
        Rest::Grammar => match op {
            Op::Load | Op::Store => ids == fixed_ids && matches!(literals, [] | [ALIGNED, _]),
            Op::Phi => ids.is_multiple_of(2) && literals.is_empty(),
            // The first two bits of either control take no parameter.
            Op::SelectionMerge | Op::LoopMerge => ids == fixed_ids && matches!(literals, [0..=3]),
            Op::Variable => ids == 0 && literals.len() == 1,
            Op::Name | Op::MemberName => {
                let text = literals.get(fixed_literals..).unwrap_or_default();
                ids == fixed_ids && string_words(text) == Some(text.len())
            }
            Op::Decorate | Op::MemberDecorate => {
                ids == fixed_ids && literals.get(fixed_literals..).is_some_and(is_common_decoration)
            }
            _ => false,
        },
    }
}

/// Gives `emit` the operands in order, or says why they do not fit the opcode.
pub(crate) fn interleave(
    module: &Module,
    inst: Inst<'_>,
    cursor: &mut OperandCursor,
    mut emit: impl FnMut(Operands<'_>),
) -> Result<(), &'static str> {
    if is_plain(inst.op, inst.args.len(), inst.literals) {
        emit(Operands::Ids(inst.args));
        emit(Operands::Literals(inst.literals));
        return Ok(());
    }
    let vocabulary = &module.vocabulary;
    if !vocabulary.start(cursor, inst.op) {
        return Err("its opcode is unknown");
    }

    let Inst { op, mut args, mut literals, .. } = inst;
    while !(args.is_empty() && literals.is_empty()) {
        let kind = cursor.next_kind().ok_or("it has too many operands")?;
        if kind.is_id() {
            emit(Operands::Ids(args.split_off(..1).ok_or("an id is missing")?));
            continue;
        }
        let &word = literals.first().ok_or("a literal is missing")?;
        let length = match kind {
            OperandKind::LiteralString => string_words(literals).ok_or("a string has no end")?,
            OperandKind::LiteralContextDependentNumber if op == Op::Switch => {
                (literals.len() / args.len().max(1)).max(1)
            }
            OperandKind::LiteralContextDependentNumber => literals.len(),
            // Whatever the mode, this opcode gives it only literals.
            OperandKind::ExecutionMode
                if op == Op::ExecutionMode
                    && kind.enumerant(word).is_none()
                    && vocabulary.enumerant(kind, word).is_none() =>
            {
                literals.len()
            }
            _ => 1,
        };
        let is_known = match kind {
            OperandKind::LiteralExtInstInteger => module.follow_extended(cursor, inst.args[0], word),
            OperandKind::LiteralSpecConstantOpInteger => cursor.spec_op(Op(word as u16)),
            _ => {
                if kind.is_enum() {
                    vocabulary.follow_enumerant(cursor, kind, word);
                }
                true
            }
        };
        if !is_known {
            return Err("it names an instruction that is not in the grammar");
        }
        emit(Operands::Literals(literals.split_off(..length).ok_or("a literal is cut short")?));
    }
    if cursor.is_complete() { Ok(()) } else { Err("an operand is missing") }
}

//! Puts an instruction's ids and literals back into the order that the grammar gives them.

use spvforge_abi::Id;
use spvforge_grammar::{Op, OperandCursor, OperandKind, Rest, string_words};

use crate::{Inst, Module};

pub(crate) enum Operands<'a> {
    Ids(&'a [Id]),
    Literals(&'a [u32]),
}

/// Gives `emit` the operands in order, or says why they do not fit the opcode.
#[inline]
pub(crate) fn interleave(
    module: &Module,
    inst: Inst<'_>,
    cursor: &mut OperandCursor,
    mut emit: impl FnMut(Operands<'_>),
) -> Result<(), &'static str> {
    let shape = inst.op.fixed_shape().ok_or("its opcode is unknown")?;
    let extra_ids = inst.args.len().checked_sub(shape.ids.into());
    let extra_literals = inst.literals.len().checked_sub(shape.literals.into());
    let is_plain = match (shape.rest, extra_ids, extra_literals) {
        (Rest::Ids, Some(_), Some(0)) => shape.literals == 0,
        (Rest::Literals, Some(0), Some(_)) | (Rest::None, Some(0), Some(0)) => true,
        (Rest::Grammar, Some(0), Some(0)) => matches!(inst.op, Op::Load | Op::Store),
        _ => false,
    };
    if is_plain {
        emit(Operands::Ids(inst.args));
        emit(Operands::Literals(inst.literals));
        return Ok(());
    }

    let Inst { op, mut args, mut literals, .. } = inst;
    cursor.start(op);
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
            OperandKind::ExecutionMode if op == Op::ExecutionMode && kind.enumerant(word).is_none() => {
                literals.len()
            }
            _ => 1,
        };
        let is_known = match kind {
            OperandKind::LiteralExtInstInteger => cursor.ext_inst(module.import_set(inst.args[0]), word),
            OperandKind::LiteralSpecConstantOpInteger => cursor.spec_op(Op(word as u16)),
            _ => {
                if kind.is_enum() {
                    cursor.enumerant(kind, word);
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

//! Instructions and lists as messages show them.

use std::fmt::{Display, Write};

use spvforge_ir::grammar::{Op, OperandKind, Operands};
use spvforge_ir::{Id, Module};

use crate::operands::{Piece, pieces, text};

const MOST_OPERANDS: usize = 24;
const MOST_LETTERS: usize = 60;

/// By its `OpName` if it has one, made safe for a terminal.
pub(crate) fn name(module: &Module, id: Id) -> String {
    let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
    match module.name(id).filter(|name| name.contains(|letter: char| !letter.is_ascii_digit())) {
        Some(name) => "%".chars().chain(name.chars().take(MOST_LETTERS).map(safe)).collect(),
        None => module.spell(id),
    }
}

pub(crate) fn instruction(module: &Module, id: Id) -> String {
    let inst = module.inst(id);
    let mut line = if inst.has_result() { format!("{} = ", name(module, id)) } else { String::new() };
    line += &module.vocabulary().name_of(inst.op);
    let mut operands = inst.ty.some().map(Piece::Id).into_iter().chain(pieces(module, id));
    for piece in operands.by_ref().take(MOST_OPERANDS) {
        line.push(' ');
        let _ = match piece {
            Piece::Id(used) => line.write_str(&name(module, used)),
            Piece::Words(OperandKind::LiteralString, words) => {
                write!(line, "{:?}", text(words).chars().take(MOST_LETTERS).collect::<String>())
            }
            Piece::Words(OperandKind::LiteralExtInstInteger, &[number]) => {
                let known = module.import_set(inst.set()).instruction(number).map(|known| known.name());
                match known.or(module.declared(id).map(|declared| &*declared.name)) {
                    Some(name) => line.write_str(name),
                    None => write!(line, "{number}"),
                }
            }
            Piece::Words(OperandKind::LiteralSpecConstantOpInteger, &[op]) => {
                line.write_str(Op(op as u16).name().unwrap_or_default())
            }
            Piece::Words(_, &[bits]) if module.inst(inst.ty).parts() == (Op::TypeFloat, &[], &[32]) => {
                write!(line, "{}", f32::from_bits(bits))
            }
            Piece::Words(kind, &[value]) if kind.is_enum() => kind.format_value(value, &mut line),
            Piece::Words(_, words) => {
                write!(line, "{}", words.iter().rev().fold(0u64, |high, &low| high << 32 | u64::from(low)))
            }
        };
    }
    line + operands.next().map_or("", |_| " ...")
}

/// Such as `a, b or c`.
pub(crate) fn alternatives(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} or {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Of a header word, such as `1.3`.
pub(crate) fn version(word: u32) -> String {
    format!("{}.{}", word >> 16, word >> 8 & 0xFF)
}

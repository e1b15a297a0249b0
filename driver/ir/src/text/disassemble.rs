//! Words to text.

use std::fmt::Write;

use spvforge_grammar::{
    Category, ExtSet, MAGIC, NumberType, Op, OperandCursor, OperandKind, OperandSpec, Quantifier,
};

use super::context::Context;
use super::error::DisassembleError;
use super::header::{self, HEADER_WORDS};
use super::string::{decode_exactly, write_quoted};
use crate::vocabulary::{Set, Vocabulary};

/// What comes before an opcode without a result; `%id = ` is aligned to end here too.
const INDENT: &str = "               ";

/// Writes a module, given in native order with its header, as text with numeric ids.
///
/// [`assemble`](super::assemble()) reads the text back to the same words, and so does
/// `spirv-as --preserve-numeric-ids` apart from the header. What has no name or literal that both
/// would read is written as `!immediates`. Fails only if the words do not divide into instructions.
pub fn disassemble(words: &[u32]) -> Result<String, DisassembleError> {
    disassemble_with(words, &Vocabulary::default())
}

/// Like [`disassemble`], with the names that vendors declare, which `spirv-as` does not read.
pub fn disassemble_with(words: &[u32], vocabulary: &Vocabulary) -> Result<String, DisassembleError> {
    let error = |offset, message| Err(DisassembleError { offset, message });
    let Some(&header @ [magic, _, _, bound, _]) = words.first_chunk() else {
        return error(words.len(), "the module ends inside its header".into());
    };
    if magic != MAGIC {
        return error(0, format!("{magic:#010x} is not the SPIR-V magic number"));
    }
    let mut writer = Writer {
        out: header::comments(header),
        bound,
        context: Context::new(vocabulary),
        cursor: OperandCursor::default(),
    };
    let mut offset = HEADER_WORDS;
    while let Some(&first) = words.get(offset) {
        let (op, count) = (Op(first as u16), (first >> 16) as usize);
        let left = words.len() - offset;
        if count == 0 {
            return error(offset, format!("{op} has a word count of 0"));
        }
        if count > left {
            return error(offset, format!("{op} has {count} words, but only {left} are left"));
        }
        writer.line(op, &words[offset + 1..offset + count]);
        offset += count;
    }
    Ok(writer.out)
}

struct Writer {
    out: String,
    bound: u32,
    context: Context,
    cursor: OperandCursor,
}

impl Writer {
    fn line(&mut self, op: Op, operands: &[u32]) {
        let line_start = self.out.len();
        if self.context.vocabulary.start(&mut self.cursor, op) && self.instruction(op, operands).is_some() {
            self.context.learn(op, operands);
        } else {
            // A bare immediate would be taken for an optional operand of the line before.
            self.out.truncate(line_start);
            self.out += &format!("{INDENT}OpUnknown({}, {})", op.0, operands.len() + 1);
            self.immediates(operands);
        }
        self.out.push('\n');
    }

    fn immediates(&mut self, words: &[u32]) {
        for word in words {
            self.out += &if *word < 1 << 16 { format!(" !{word}") } else { format!(" !{word:#010x}") };
        }
    }

    /// An id beyond the bound is not written as one, since the assembler would raise the bound for it.
    fn in_bound(&self, id: &u32) -> bool {
        *id < self.bound
    }

    /// `None` if the words do not have the opcode's layout.
    fn instruction(&mut self, op: Op, operands: &[u32]) -> Option<()> {
        let (has_type, has_result) = self.context.vocabulary.results_of(op);
        let name = op.name().or_else(|| Some(&self.context.vocabulary.opcode(op)?.name))?;
        let (results, mut rest) =
            operands.split_at_checked(usize::from(has_type) + usize::from(has_result))?;
        if !results.iter().all(|id| self.in_bound(id)) {
            return None;
        }
        match results.last() {
            Some(id) => {
                let digits = id.checked_ilog10().unwrap_or(0) as usize + 1;
                write!(self.out, "{}%{id} = Op{name}", &INDENT[digits + "% = ".len()..]).ok()?;
            }
            None => write!(self.out, "{INDENT}Op{name}").ok()?,
        }
        if let [type_id, _] = results {
            write!(self.out, " %{type_id}").ok()?;
        }

        while !rest.is_empty() {
            let kind = self.cursor.next_kind()?;
            let operand_start = self.out.len();
            self.out.push(' ');
            let Some(used) = self.operand(op, operands, kind, rest) else {
                self.out.truncate(operand_start);
                self.immediates(rest);
                return Some(());
            };
            rest = &rest[used..];
        }
        self.cursor.is_complete().then_some(())
    }

    /// Writes the operand that starts `rest`, a tail of `operands`, and returns how many words it took.
    /// `None` if only immediates can express it.
    fn operand(&mut self, op: Op, operands: &[u32], kind: OperandKind, rest: &[u32]) -> Option<usize> {
        let word = rest[0];
        let before = &operands[..operands.len() - rest.len()];
        match kind {
            OperandKind::LiteralString => {
                let (contents, used) = decode_exactly(rest)?;
                // spirv-as refuses the name of a set that it does not know.
                if op == Op::ExtInstImport && self.context.vocabulary.set(&contents) == Set::UNKNOWN {
                    return None;
                }
                write_quoted(&contents, &mut self.out);
                return Some(used);
            }
            OperandKind::LiteralFloat => return NumberType::F32.write(rest, &mut self.out),
            OperandKind::LiteralContextDependentNumber => {
                return self.context.number_type(op, operands)?.write(rest, &mut self.out);
            }
            OperandKind::LiteralExtInstInteger => {
                self.extended_instruction(self.context.set(*before.last()?)?, word, rest.len() - 1)?;
            }
            OperandKind::LiteralSpecConstantOpInteger => {
                let operation = Op(u16::try_from(word).ok()?);
                (is_spec_constant_operation(operation) && self.cursor.spec_op(operation)).then_some(())?;
                self.out += operation.name()?;
            }
            _ if kind.is_id() => {
                let is_set = matches!(op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) && before.len() == 2;
                if !self.in_bound(&word) || is_set && self.context.set(word)? == Set::UNKNOWN {
                    return None;
                }
                write!(self.out, "%{word}").ok()?;
            }
            _ if kind.is_enum()
                && kind.enumerant(word).is_none()
                && kind.category() == Category::ValueEnum =>
            {
                let declared = self.context.vocabulary.enumerant(kind, word)?;
                self.cursor.queue(&declared.parameters);
                self.out += &declared.name;
            }
            _ if kind.is_enum() => {
                let has_name = word != 0 || kind.enumerant(0).is_some();
                (has_name && self.cursor.enumerant(kind, word)).then_some(())?;
                kind.format_value(word, &mut self.out).ok()?;
            }
            _ => write!(self.out, "{word}").ok()?,
        }
        Some(1)
    }

    fn extended_instruction(&mut self, set: Set, number: u32, argument_words: usize) -> Option<()> {
        self.context.vocabulary.follow_extended(&mut self.cursor, set, number).then_some(())?;
        if let Some(declared) = self.context.vocabulary.extended(set, number) {
            return self.out.write_str(&declared.name).ok();
        }
        let set = set.built_in;
        // Given a name, spirv-as holds even a non-semantic instruction to its grammar; given a number, not.
        let named = set.instruction(number).filter(|instruction| match set {
            ExtSet::DebugPrintf | ExtSet::DebugBreak => false,
            _ => !set.is_non_semantic() || takes_id_count(instruction.operands(), argument_words),
        });
        match named {
            Some(instruction) => self.out.write_str(instruction.name()).ok(),
            None => write!(self.out, "{number}").ok(),
        }
    }
}

/// Whether operands that are all ids, or pairs of ids, can come to `count` words.
fn takes_id_count(operands: &[OperandSpec], mut count: usize) -> bool {
    for operand in operands {
        let size = if operand.kind.is_id() { 1 } else { 2 };
        match operand.quantifier {
            Quantifier::Many => count %= size,
            _ if count >= size => count -= size,
            Quantifier::Optional => break,
            Quantifier::One => return false,
        }
    }
    count == 0
}

/// The operations that the specification allows in `OpSpecConstantOp`; spirv-as knows no other by name.
#[rustfmt::skip]
fn is_spec_constant_operation(op: Op) -> bool {
    matches!(
        op,
        Op::SConvert | Op::UConvert | Op::FConvert | Op::QuantizeToF16 | Op::Bitcast
            | Op::ConvertFToS | Op::ConvertSToF | Op::ConvertFToU | Op::ConvertUToF
            | Op::ConvertPtrToU | Op::ConvertUToPtr | Op::GenericCastToPtr | Op::PtrCastToGeneric
            | Op::SNegate | Op::IAdd | Op::ISub | Op::IMul | Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod
            | Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FRem | Op::FMod
            | Op::Not | Op::BitwiseOr | Op::BitwiseXor | Op::BitwiseAnd
            | Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::ShiftLeftLogical
            | Op::LogicalOr | Op::LogicalAnd | Op::LogicalNot | Op::LogicalEqual | Op::LogicalNotEqual
            | Op::Select | Op::IEqual | Op::INotEqual
            | Op::ULessThan | Op::SLessThan | Op::ULessThanEqual | Op::SLessThanEqual
            | Op::UGreaterThan | Op::SGreaterThan | Op::UGreaterThanEqual | Op::SGreaterThanEqual
            | Op::VectorShuffle | Op::CompositeExtract | Op::CompositeInsert
            | Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain
            | Op::CooperativeMatrixLengthNV | Op::CooperativeMatrixLengthKHR
    )
}

//! Splits one instruction's operands into ids and literals.

use spvforge_abi::Id;
use spvforge_grammar::{Category, Op, OperandKind, Rest, string_words};

use super::Reader;
use crate::encode::is_plain;
use crate::module::{Node, OPAQUE_OP, Origin};

pub(super) type Outcome<T> = Result<T, String>;

#[derive(PartialEq)]
enum Knowledge {
    Whole,
    Partial,
}

impl Reader<'_> {
    /// Makes a node that is in no container.
    #[inline(always)]
    pub(super) fn decode(&mut self, op: Op, words: &[u32], at: usize) -> Outcome<Id> {
        let (has_type, has_result) = self.module.vocabulary.results_of(op);
        let (has_type, has_result) = (usize::from(has_type), usize::from(has_result));
        let Some(operands) = words.get(1 + has_type + has_result..) else {
            return Err("it is too short to have a result".to_owned());
        };
        let (args_start, literals_start) = (self.module.args.len(), self.module.literals.len());
        let mut node = Node { op, ty: Id(if has_type == 1 { words[1] } else { 0 }), ..Node::EMPTY };
        if has_type == 1 && node.ty.is_none() {
            return Err("its result type is %0".to_owned());
        }
        if self.split(op, node.ty.0, operands)? == Knowledge::Partial {
            self.module.args.truncate(args_start);
            self.module.literals.truncate(literals_start);
            self.module.literals.extend_from_slice(words);
            node.op = OPAQUE_OP;
            self.opaque.push(Id(self.module.id_bound()));
        }
        (node.args_start, node.arg_count) = (args_start as u32, (self.module.args.len() - args_start) as u16);
        node.literals_start = literals_start as u32;
        node.literal_count = (self.module.literals.len() - literals_start) as u16;

        let result = if has_result == 1 { words[1 + has_type] } else { 0 };
        let handle = self.module.push_node(node);
        self.module.origins.push(Origin { id: result, word_offset: at as u32 });
        if has_result == 1 {
            if result == 0 || result >= self.bound {
                return Err(format!(
                    "its result %{result} is not between 1 and the id bound, {}",
                    self.bound
                ));
            }
            if self.ids.get(result).is_some() {
                return Err(format!("%{result} is already defined"));
            }
            self.ids.set(result, handle);
        }
        Ok(handle)
    }

    #[inline(always)]
    fn split(&mut self, op: Op, ty: u32, operands: &[u32]) -> Outcome<Knowledge> {
        let Some(shape) = op.fixed_shape() else { return self.split_by_grammar(op, ty, operands) };
        let has_only_ids = shape.rest == Rest::Ids && shape.literals == 0 || op == Op::Phi;
        let split = operands.split_at_checked(if has_only_ids { operands.len() } else { shape.ids.into() });
        let Some((ids, literals)) = split.filter(|(ids, literals)| is_plain(op, ids.len(), literals)) else {
            return self.split_by_grammar(op, ty, operands);
        };
        // Too short for a call to `memcpy` to pay.
        ids.iter().for_each(|&id| self.module.args.push(Id(id)));
        literals.iter().for_each(|&word| self.module.literals.push(word));
        Ok(Knowledge::Whole)
    }

    #[inline(never)]
    fn split_by_grammar(&mut self, op: Op, ty: u32, operands: &[u32]) -> Outcome<Knowledge> {
        if !self.module.vocabulary.start(&mut self.cursor, op) {
            return Ok(Knowledge::Partial);
        }
        let mut rest = operands;
        while let Some(&word) = rest.first() {
            let Some(kind) = self.cursor.next_kind() else {
                return Err(format!("it has {} words more than it takes", rest.len()));
            };
            if kind.is_id() {
                self.module.args.push(Id(word));
                rest = &rest[1..];
                continue;
            }
            let (length, is_known) = match kind {
                OperandKind::LiteralString => (string_words(rest).ok_or("a string has no end")?, true),
                OperandKind::LiteralContextDependentNumber if op == Op::Switch => {
                    match self
                        .ids
                        .get(operands[0])
                        .and_then(|selector| self.number_words(self.module.ty(selector).0))
                    {
                        Some(length) => (length, true),
                        None if self.opaque.is_empty() => return Err("its selector is no integer".to_owned()),
                        None => (1, false),
                    }
                }
                OperandKind::LiteralContextDependentNumber => {
                    (self.number_words(ty).unwrap_or(rest.len()), true)
                }
                OperandKind::LiteralExtInstInteger => {
                    let import =
                        self.ids.get(operands[0]).filter(|&set| self.module.op(set) == Op::ExtInstImport);
                    let import = import.ok_or("its set is no OpExtInstImport")?;
                    (1, self.module.follow_extended(&mut self.cursor, import, word))
                }
                OperandKind::LiteralSpecConstantOpInteger => {
                    (1, u16::try_from(word).is_ok_and(|opcode| self.cursor.spec_op(Op(opcode))))
                }
                _ if kind.is_enum() => {
                    // A function's type follows its control, which leaves no room for any.
                    let may_have_parameters = kind.category() == Category::BitEnum && op != Op::Function
                        || matches!(kind, OperandKind::Decoration | OperandKind::ExecutionMode);
                    let is_known = self.module.vocabulary.follow_enumerant(&mut self.cursor, kind, word);
                    (1, is_known || !may_have_parameters || rest.len() == 1)
                }
                _ => (1, true),
            };
            if !is_known {
                return Ok(Knowledge::Partial);
            }
            let (literal, after) = rest.split_at_checked(length).ok_or("its last number is cut short")?;
            self.module.literals.extend_from_slice(literal);
            rest = after;
        }
        match self.cursor.missing() {
            Some(kind) => Err(format!("an operand is missing ({})", kind.name())),
            None => Ok(Knowledge::Whole),
        }
    }

    /// How many words a number of the type takes.
    fn number_words(&self, ty: u32) -> Option<usize> {
        let ty = self.ids.get(ty).filter(|&ty| matches!(self.module.op(ty), Op::TypeInt | Op::TypeFloat))?;
        Some((self.module.literals(ty)[0] as usize).div_ceil(32).max(1))
    }
}

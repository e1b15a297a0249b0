//! What stands among the instructions: scopes, lines, and where each variable's value is.

use spvforge_plugin_api::grammar::{DebugOp, Op};

use super::nodes::{attached, items};
use super::{Debug, Set};
use crate::llvm::Value;
use crate::spirv::{Ty, Val};

/// In the order of their numbers in both sets, each with how many operands it has.
const OPERATIONS: [(&str, usize); 10] = [
    ("DW_OP_deref", 0),
    ("DW_OP_plus", 0),
    ("DW_OP_minus", 0),
    ("DW_OP_plus_uconst", 1),
    ("DW_OP_bit_piece", 2),
    ("DW_OP_swap", 0),
    ("DW_OP_xderef", 0),
    ("DW_OP_stack_value", 0),
    ("DW_OP_constu", 1),
    ("DW_OP_LLVM_fragment", 2),
];

/// What a record's operand stands for here.
pub struct Described {
    pub value: Val,
    /// Whether it is a variable or a parameter, which alone can be declared.
    pub is_declarable: bool,
}

impl<'a> Debug<'a> {
    pub fn begin_block(&self) {
        self.stated.take();
    }

    /// In its first block.
    pub fn begin_function(&self, function: Value, id: u32) {
        let Some(reference) = attached(self.listing.line(function)) else { return };
        // Variables that LLVM has optimised away are listed only here.
        let retained = self.node(self.node(reference).field("retainedNodes").unwrap_or_default()).items;
        retained
            .into_iter()
            .filter(|one| self.node(one).kind == "DILocalVariable")
            .for_each(|one| _ = self.entity(one));
        if let Some(record) = self.entity(reference).filter(|_| self.set == Set::Shader) {
            self.put(DebugOp::DebugFunctionDefinition, &[record, id]);
        }
    }

    /// Writes what comes before the instruction. `find` is given a name such as `%x`.
    pub fn precede(&self, instruction: Value, find: &dyn Fn(&str) -> Option<Described>) {
        let line = self.listing.line(instruction);
        for (kind, rest) in
            self.listing.records(instruction).iter().filter_map(|record| record.split_once('('))
        {
            let operands = items(rest);
            self.record(kind.ends_with("declare"), &operands, operands.last().copied(), find);
        }
        // Before LLVM 19 a record is a call.
        match line.split_once("call void @llvm.dbg.").and_then(|(_, rest)| rest.split_once('(')) {
            Some((kind, rest)) => {
                let operands: Vec<&str> =
                    items(rest).iter().map(|one| one.trim_start_matches("metadata ")).collect();
                self.record(kind == "declare", &operands, attached(line), find);
            }
            None => _ = attached(line).and_then(|location| self.enter(location)),
        }
    }

    fn put(&self, op: DebugOp, operands: &[u32]) {
        let words = [vec![self.w.ty(Ty::Void), self.w.new_id()], self.instruction(op, operands)].concat();
        self.w.effect(Op::ExtInst, &words);
    }

    /// States the location's scope and line, if they are news.
    fn enter(&self, location: &'a str) -> Option<()> {
        let state = |place: usize, op, operands: Vec<u32>| {
            if self.stated.borrow()[place] != operands {
                self.put(op, &operands);
                self.stated.borrow_mut()[place] = operands;
            }
        };
        let location = self.node(location);
        state(0, DebugOp::DebugScope, self.scope_of(&location)?);
        if self.set == Set::Shader && location.number("line") != 0 {
            let [line, column] = ["line", "column"].map(|key| self.word(location.number(key)));
            state(
                1,
                DebugOp::DebugLine,
                vec![self.source(&self.node(location.field("scope")?)), line, line, column, column],
            );
        }
        Some(())
    }

    /// A value that cannot be described is undefined, so that an earlier one does not seem to last.
    fn record(
        &self,
        is_address: bool,
        operands: &[&'a str],
        location: Option<&'a str>,
        find: &dyn Fn(&str) -> Option<Described>,
    ) {
        let &[operand, variable, expression, ..] = operands else { return };
        if self.node(variable).kind != "DILocalVariable" {
            return;
        }
        let Some((variable, ())) = self.entity(variable).zip(location.and_then(|one| self.enter(one))) else {
            return;
        };
        let described =
            operand.rsplit_once(' ').filter(|_| !operand.starts_with('!')).and_then(|(ty, name)| {
                find(name)
                    .or_else(|| Some(Described { value: self.literal(ty, name)?, is_declarable: false }))
            });
        let is_declared = is_address && described.as_ref().is_some_and(|one| one.is_declarable);
        let mut words = self.node(expression).items;
        // This is how clang states an address space, which a pointer's type says here.
        if let ["DW_OP_constu", _, "DW_OP_swap", "DW_OP_xderef", ..] = words[..] {
            words.drain(..4);
        }
        if is_address && !is_declared {
            let end = words.iter().position(|&word| word == "DW_OP_LLVM_fragment").unwrap_or(words.len());
            words.insert(end, "DW_OP_deref");
        }
        match (described, self.expression(&words)) {
            (Some(Described { value, .. }), Some(expression)) => {
                let op = if is_declared { DebugOp::DebugDeclare } else { DebugOp::DebugValue };
                self.put(op, &[variable, value.id, expression]);
            }
            _ => {
                let (undefined, empty) =
                    (self.w.truly_undefined(Ty::INT), self.shared(DebugOp::DebugExpression, &[]));
                self.put(DebugOp::DebugValue, &[variable, undefined.id, empty]);
            }
        }
    }

    /// Only of a type that the code has, which thus needs no more capabilities than without it.
    fn literal(&self, ty: &str, digits: &str) -> Option<Val> {
        let (ty, bits) = match (ty, digits) {
            ("i1", "true" | "false") => (Ty::BOOL, u64::from(digits == "true")),
            ("float" | "double", _) => {
                let exact = digits.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
                let value = exact.map(f64::from_bits).or(digits.parse().ok())?;
                if ty == "float" {
                    (Ty::float(32), (value as f32).to_bits().into())
                } else {
                    (Ty::float(64), value.to_bits())
                }
            }
            _ => (Ty::int(ty.strip_prefix('i')?.parse().ok()?), digits.parse::<i64>().ok()? as u64),
        };
        (ty.width() == 32 || self.w.has_declared(ty)).then(|| self.w.constant(ty, bits))
    }

    fn expression(&self, mut words: &[&str]) -> Option<u32> {
        let mut operations = Vec::new();
        while let [name, rest @ ..] = words {
            let number = OPERATIONS.iter().position(|known| known.0 == *name)?;
            let (literals, after) = rest.split_at_checked(OPERATIONS[number].1)?;
            let numbers =
                [Some(number as u32)].into_iter().chain(literals.iter().map(|digits| digits.parse().ok()));
            let operands: Vec<u32> = numbers.map(|number| Some(self.word(number?))).collect::<Option<_>>()?;
            operations.push(self.shared(DebugOp::DebugOperation, &operands));
            words = after;
        }
        Some(self.shared(DebugOp::DebugExpression, &operations))
    }
}

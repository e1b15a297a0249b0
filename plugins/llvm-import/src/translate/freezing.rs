//! What may flow into a `freeze`.
//!
//! A frozen value is arbitrary but fixed, while an undefined one in SPIR-V may differ at each use. So `freeze` is
//! its operand, and all that leads to it is translated in a way that leaves nothing undefined.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::called_function;
use super::inference::uncast;
use crate::llvm::{Module, Opcode, Value, ValueKind};

/// What else a value, or the memory that it points to, depends on beside its operands. A function stands for
/// its result.
#[derive(Default)]
struct Sources(FxHashMap<Value, Vec<Value>>);

/// Empty if the module has no `freeze`.
pub fn reaching_a_freeze(llvm: &Module) -> FxHashSet<Value> {
    let is_freeze = |instruction: &Value| instruction.opcode() == Opcode::Freeze;
    let mut pending: Vec<Value> = llvm.functions().flat_map(Value::instructions).filter(is_freeze).collect();
    let (mut reaching, mut sources) = (FxHashSet::default(), Sources::default());
    if pending.is_empty() {
        return reaching;
    }
    for function in llvm.functions() {
        function.instructions().for_each(|instruction| sources.read(function, instruction));
    }
    while let Some(value) = pending.pop().map(uncast) {
        if !reaching.insert(value) {
            continue;
        }
        pending.extend(sources.0.remove(&value).unwrap_or_default());
        if matches!(value.kind(), ValueKind::Instruction | ValueKind::Expression)
            && defined_callee(value).is_none()
        {
            pending.extend(value.operands());
        }
    }
    reaching
}

fn defined_callee(instruction: Value) -> Option<Value> {
    let call = (instruction.opcode() == Opcode::Call).then_some(instruction)?;
    called_function(call).ok().filter(|callee| !callee.is_declaration())
}

impl Sources {
    fn add(&mut self, value: Value, source: Value) {
        // One `null` serves unrelated pointers.
        if !matches!(value.kind(), ValueKind::Data | ValueKind::Undefined | ValueKind::Other) {
            self.0.entry(uncast(value)).or_default().push(source);
        }
    }

    /// What is stored through either name of a pointer can be loaded through the other.
    fn passes(&mut self, from: Value, to: Value, is_pointer: bool) {
        self.add(to, from);
        if is_pointer {
            self.add(from, to);
        }
    }

    fn read(&mut self, function: Value, instruction: Value) {
        if let Some(callee) = defined_callee(instruction) {
            for (argument, parameter) in instruction.arguments().zip(callee.parameters()) {
                self.passes(argument, parameter, argument.ty().is_pointer());
            }
            return self.passes(callee, instruction, instruction.ty().is_pointer());
        }
        let is_address = |operand: &Value| operand.ty().is_pointer() && operand.kind() != ValueKind::Function;
        match instruction.opcode() {
            Opcode::Ret => {
                instruction.operands().for_each(|result| self.passes(result, function, is_address(&result)));
            }
            // It may write there, or make a pointer through which something does.
            opcode if matches!(opcode, Opcode::Store | Opcode::Call) || instruction.ty().is_pointer() => {
                instruction.operands().filter(is_address).for_each(|address| self.add(address, instruction));
            }
            _ => {}
        }
    }
}

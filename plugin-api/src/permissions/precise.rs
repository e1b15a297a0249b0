//! The functions that may belong to a `precise` expression, though nothing marks them.
//!
//! glslang puts `NoContraction` on operators alone, never on `fma`, `dot` or their like. So such a function counts
//! as precise if a marked instruction feeds it or is fed by it. An unmarked operator shows where the expression ends.

use rustc_hash::FxHashMap;
use spvforge_grammar::{Decoration, Op, OpClass, Operands, StorageClass};

use crate::{Id, IdSet, Inst, Module, flag, section};

/// How far back to follow a pointer.
const MAX_CHAINS: usize = 32;

pub(super) fn unmarked_functions(module: &Module) -> IdSet {
    let mut functions = IdSet::default();
    if !module.is_shader() || !module.uses_decoration(Decoration::NoContraction) {
        return functions;
    }
    let (flow, mut members) = Flow::of(module);
    let consumers = closure(&flow.onward, members.clone());
    members.extend(consumers.into_iter().filter(|&id| is_function(&module.inst(id))));
    functions
        .extend(closure(&flow.backward, members).into_iter().filter(|&id| is_function(&module.inst(id))));
    functions
}

fn is_function(inst: &Inst<'_>) -> bool {
    matches!(inst.op, Op::ExtInst | Op::Dot)
}

/// Whether an expression goes on through the instruction, which would have no mark in any case.
fn is_never_marked(inst: &Inst<'_>) -> bool {
    is_function(inst) && !inst.has(flag::DEBUG)
        || inst.op.class() == OpClass::Composite
        || matches!(inst.op, Op::Phi | Op::Select | Op::FConvert | Op::QuantizeToF16 | Op::Bitcast)
}

/// Which values, variables and functions' results flow into which.
#[derive(Default)]
struct Flow {
    onward: FxHashMap<Id, Vec<Id>>,
    backward: FxHashMap<Id, Vec<Id>>,
}

impl Flow {
    /// Also returns the marked instructions.
    fn of(module: &Module) -> (Self, Vec<Id>) {
        let (mut flow, mut marked) = (Self::default(), Vec::new());
        for function in module.children(section::FUNCTIONS) {
            for inst in module.function(function).body() {
                marked.extend(inst.has(flag::NO_CONTRACTION).then_some(inst.id));
                flow.add_inst(module, function, &inst);
            }
        }
        (flow, marked)
    }

    fn add_inst(&mut self, module: &Module, function: Id, inst: &Inst<'_>) {
        let holder = |id| holder(module, id);
        match inst.op {
            Op::Load => self.add(holder(inst.pointer()), Some(inst.id)),
            Op::Store => self.add(holder(inst.object()), holder(inst.pointer())),
            Op::CopyMemory => self.add(holder(inst.source()), holder(inst.target())),
            Op::ReturnValue => self.add(holder(inst.value()), Some(function)),
            Op::FunctionCall => {
                self.add(Some(inst.function()), Some(inst.id));
                for (&argument, parameter) in inst.arguments().iter().zip(module.parameters(inst.function()))
                {
                    self.add(holder(argument), holder(parameter));
                    if module.type_of(argument).class().is_some() {
                        self.add(holder(parameter), holder(argument));
                    }
                }
            }
            _ if is_never_marked(inst) || inst.has(flag::NO_CONTRACTION) => {
                inst.args.iter().for_each(|&arg| self.add(holder(arg), Some(inst.id)));
            }
            _ => {}
        }
    }

    fn add(&mut self, from: Option<Id>, to: Option<Id>) {
        if let Some((from, to)) = from.zip(to) {
            self.onward.entry(from).or_default().push(to);
            self.backward.entry(to).or_default().push(from);
        }
    }
}

/// A value itself, or the variable or parameter that a pointer leads into. `precise` ends at other memory.
fn holder(module: &Module, id: Id) -> Option<Id> {
    let base = |&pointer: &Id| {
        Some(module.inst(pointer)).filter(|inst| inst.op.is_access_chain()).map(|inst| inst.base())
    };
    match module.type_of(id).class() {
        None => Some(id),
        Some(StorageClass::Function | StorageClass::Private | StorageClass::Output) => {
            std::iter::successors(Some(id), base).take(MAX_CHAINS).last()
        }
        Some(_) => None,
    }
}

/// The `pending` ones, and all that the edges lead to from them.
fn closure(edges: &FxHashMap<Id, Vec<Id>>, mut pending: Vec<Id>) -> Vec<Id> {
    let (mut seen, mut reached) = (IdSet::default(), Vec::new());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            reached.push(id);
            pending.extend(edges.get(&id).into_iter().flatten());
        }
    }
    reached
}

//! The backward slice of the `Invariant` outputs. Another shader must compute the same bits for those.
//!
//! It errs on the large side: any write that may reach a read counts, and so does any branch that leads to a block.

use rustc_hash::FxHashMap;
use spvforge_grammar::{Decoration, Op, Operands, StorageClass};

use crate::{Id, IdSet, Inst, Module, flag, section};

/// A pointer that takes more steps than this to trace may point anywhere.
const MAX_CHAINS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Memory {
    /// A variable that no other overlaps.
    Variable(Id),
    /// Buffers, images and whatever else may alias.
    Shared,
    Anywhere,
}

/// Where the pointer leads, and the indices on the way there.
fn trace(module: &Module, mut pointer: Id) -> (Memory, Vec<Id>) {
    let mut indices = Vec::new();
    for _ in 0..MAX_CHAINS {
        let inst = module.inst(pointer);
        match inst.op {
            Op::CopyObject => pointer = inst.operand(),
            Op::AccessChain | Op::InBoundsAccessChain => {
                indices.splice(..0, inst.indexes().iter().copied());
                pointer = inst.base();
            }
            Op::Variable => {
                use StorageClass as S;
                let stands_alone = matches!(
                    inst.storage_class(),
                    S::Function | S::Private | S::Output | S::Input | S::PushConstant | S::UniformConstant
                );
                return (if stands_alone { Memory::Variable(pointer) } else { Memory::Shared }, indices);
            }
            _ => break,
        }
    }
    (Memory::Anywhere, Vec::new())
}

/// Whether the part of the variable that the indices select may overlap an invariant one.
fn touches_invariant(module: &Module, variable: Id, indices: &[Id]) -> bool {
    if module.type_of(variable).class() != Some(StorageClass::Output) {
        return false;
    }
    if module.has_decoration(variable, Decoration::Invariant) {
        return true;
    }
    let (mut ty, mut indices) = (module.type_of(variable).pointee().id, indices.iter());
    for _ in 0..MAX_CHAINS {
        if !module.op(ty).is_array() {
            let chosen = indices.next().and_then(|&index| module.index(index));
            let mut members =
                module.member_decorations(ty).filter(|(_, found, _)| *found == Decoration::Invariant);
            // The decoration may also stand on a member of a nested struct.
            let is_nested = |&member: &Id| module.as_type(member).without_arrays().op == Op::TypeStruct;
            return members.any(|(member, ..)| chosen.is_none_or(|chosen| chosen == member))
                || module.op(ty) == Op::TypeStruct && module.args(ty).iter().any(is_nested);
        }
        ty = module.inst(ty).element_type();
        indices.next();
    }
    true
}

struct Slice<'m> {
    module: &'m Module,
    members: IdSet,
    pending: Vec<Id>,
    /// Those that are not members yet.
    writers: FxHashMap<Memory, Vec<Id>>,
    returns: FxHashMap<Id, Vec<Id>>,
}

pub(super) fn slice(module: &Module) -> IdSet {
    let is_invariant =
        |global: &Inst<'_>| global.op == Op::Variable && touches_invariant(module, global.id, &[]);
    if !module.uses_decoration(Decoration::Invariant)
        || !module.insts(section::GLOBALS).any(|global| is_invariant(&global))
    {
        return IdSet::default();
    }
    let (writers, returns) = Default::default();
    let mut slice = Slice { module, members: IdSet::default(), pending: Vec::new(), writers, returns };
    for function in module.children(section::FUNCTIONS) {
        module.function(function).body().for_each(|inst| slice.index(function, &inst));
    }
    slice.add_writers(Memory::Anywhere);
    while let Some(id) = slice.pending.pop() {
        if slice.members.insert(id) {
            slice.follow(&module.inst(id));
        }
    }
    slice.members
}

impl Slice<'_> {
    fn index(&mut self, function: Id, inst: &Inst<'_>) {
        let module = self.module;
        let written = match inst.op {
            Op::ReturnValue => return self.returns.entry(function).or_default().push(inst.id),
            Op::Store => &[inst.pointer()],
            Op::CopyMemory | Op::CopyMemorySized => &[inst.target()],
            Op::SelectionMerge | Op::LoopMerge => return,
            Op::FunctionCall if module.function(inst.function()).has_body() => return,
            _ if inst.has(flag::TERMINATOR) || !inst.has(flag::WRITES) => return,
            _ => {
                self.writers.entry(Memory::Shared).or_default().push(inst.id);
                inst.args
            }
        };
        for &pointer in written.iter().filter(|&&arg| module.type_of(arg).class().is_some()) {
            match trace(module, pointer) {
                (Memory::Variable(variable), indices) if touches_invariant(module, variable, &indices) => {
                    self.pending.push(inst.id);
                }
                (memory, _) => self.writers.entry(memory).or_default().push(inst.id),
            }
        }
    }

    fn add_writers(&mut self, memory: Memory) {
        self.pending.extend(self.writers.remove(&memory).unwrap_or_default());
    }

    fn follow(&mut self, inst: &Inst<'_>) {
        let module = self.module;
        let users = || module.users(inst.id);
        match inst.op {
            Op::Function => {
                self.pending.extend(users().filter(|user| user.op == Op::FunctionCall).map(|call| call.id))
            }
            Op::Label => {
                self.pending
                    .extend(users().filter(|user| user.has(flag::TERMINATOR)).map(|branch| branch.id));
                self.pending.push(inst.parent);
            }
            _ if module.is_global(inst.id) => {}
            // The function brings its calls, and they their arguments.
            Op::FunctionParameter => self.pending.push(inst.parent),
            Op::Branch => self.pending.push(inst.parent),
            Op::BranchConditional | Op::Switch => {
                self.pending.extend([inst.parent].into_iter().chain(inst.decider()))
            }
            Op::FunctionCall if module.function(inst.function()).has_body() => {
                self.pending.extend(self.returns.remove(&inst.function()).unwrap_or_default());
                self.pending.extend(inst.arguments().iter().chain([&inst.parent]));
            }
            _ => {
                self.pending.extend(inst.args.iter().chain([&inst.parent]));
                match inst.op {
                    // What decides a phi is which of its predecessors branches to it, and the block sees to that.
                    Op::Phi | Op::Variable | Op::Store | Op::ReturnValue => {}
                    _ if inst.has(flag::READS) => self.add_sources(inst),
                    _ => {}
                }
            }
        }
    }

    /// Adds whatever may have written what the instruction reads.
    fn add_sources(&mut self, reader: &Inst<'_>) {
        let module = self.module;
        if reader.op != Op::Load {
            self.add_writers(Memory::Shared);
        }
        for &pointer in reader.args.iter().filter(|&&arg| module.type_of(arg).class().is_some()) {
            match trace(module, pointer).0 {
                Memory::Anywhere => {
                    self.pending.extend(std::mem::take(&mut self.writers).into_values().flatten())
                }
                memory => self.add_writers(memory),
            }
        }
    }
}

//! The mask, alignment and scope that follow the pointers of a load, a store or a copy.

use spvforge_grammar::{MemoryAccess, Op, Operand, Operands};

use crate::{Args, Builder, Id, Literals, Module, OwnedInst};

/// The memory operands of one access.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryOperands {
    /// Without `Aligned`, and without the alias scopes, which new accesses need not have.
    mask: u32,
    /// In bytes, if it is stated.
    pub alignment: Option<u32>,
    /// Of `MakePointerAvailable` or `MakePointerVisible`.
    scope: Option<Id>,
}

const AVAILABLE: u32 = MemoryAccess::MakePointerAvailable.0;
const VISIBLE: u32 = MemoryAccess::MakePointerVisible.0;
const PLAIN_BITS: u32 =
    MemoryAccess::Volatile.0 | MemoryAccess::Nontemporal.0 | MemoryAccess::NonPrivatePointer.0;

impl MemoryOperands {
    /// Of an `OpLoad` or `OpStore`.
    pub fn of<'m>(access: impl Operands<'m, Id = Id>) -> Self {
        match access.parts() {
            (Op::Load, [_pointer, ids @ ..], literals) => Self::parse(literals, ids, VISIBLE),
            (Op::Store, [_pointer, _object, ids @ ..], literals) => Self::parse(literals, ids, AVAILABLE),
            _ => Self::default(),
        }
    }

    /// Of the write and of the read of an `OpCopyMemory` or `OpCopyMemorySized`.
    pub fn of_copy<'m>(copy: impl Operands<'m, Id = Id>) -> [Self; 2] {
        let (op, args, literals) = copy.parts();
        let ids = &args[if op == Op::CopyMemory { 2 } else { 3 }..];
        let target = Self::parse(literals, ids, AVAILABLE);
        let second = literals.get(1 + usize::from(target.alignment.is_some())..).unwrap_or_default();
        match second {
            [] => [target, Self::parse(literals, ids, VISIBLE)],
            _ => {
                let with_ids = AVAILABLE
                    | VISIBLE
                    | MemoryAccess::AliasScopeINTELMask.0
                    | MemoryAccess::NoAliasINTELMask.0;
                let ids =
                    ids.get((copy.memory_access().0 & with_ids).count_ones() as usize..).unwrap_or_default();
                [target, Self::parse(second, ids, VISIBLE)]
            }
        }
    }

    /// Changes each alignment that a load, a store or a copy states, cooperative or not, and nothing else.
    pub fn change_alignments(access: &mut OwnedInst, change: impl Fn(u32) -> u32) {
        let mut words = access.literals.iter_mut();
        while let Some(&mut mask) = words.next() {
            if let Some(alignment) = (mask & MemoryAccess::Aligned.0 != 0).then(|| words.next()).flatten() {
                *alignment = change(*alignment);
            }
        }
    }

    /// `scoped` is the one of the two bits with a scope that suits the direction.
    fn parse(literals: &[u32], ids: &[Id], scoped: u32) -> Self {
        let mask = literals.first().copied().unwrap_or(0);
        let position = usize::from(scoped == VISIBLE && mask & AVAILABLE != 0);
        Self {
            mask: mask & (PLAIN_BITS | scoped),
            alignment: literals.get(1).copied().filter(|_| mask & MemoryAccess::Aligned.0 != 0),
            scope: ids.get(position).copied().filter(|_| mask & scoped != 0),
        }
    }

    /// Whether the access says `Volatile`.
    pub fn is_volatile(self) -> bool {
        self.mask & MemoryAccess::Volatile.0 != 0
    }

    /// Whether the access takes no part in the memory model, and so expects nothing of other invocations.
    pub fn is_private(self) -> bool {
        self.mask & !MemoryAccess::Nontemporal.0 == 0
    }

    /// Whether the access itself makes its memory available or visible.
    pub fn has_scope(self) -> bool {
        self.scope.is_some()
    }

    /// The same, and `Volatile`.
    pub fn volatile(self) -> Self {
        Self { mask: self.mask | MemoryAccess::Volatile.0, ..self }
    }

    /// The same, and in the Vulkan memory model made available by a write, or else visible, at this scope.
    pub fn coherent(self, scope: Id, is_write: bool) -> Self {
        let mask = self.mask | MemoryAccess::NonPrivatePointer.0 | if is_write { AVAILABLE } else { VISIBLE };
        Self { mask, scope: Some(scope), ..self }
    }

    /// The same, with this alignment.
    pub fn aligned(self, alignment: Option<u32>) -> Self {
        Self { alignment, ..self }
    }

    /// For the read that a store needs.
    pub fn for_reading(self) -> Self {
        let visible = if self.scope.is_some() { VISIBLE } else { 0 };
        Self { mask: self.mask & !AVAILABLE | visible, ..self }
    }

    /// The words that an access with them has.
    pub fn literals(self) -> Literals {
        match (self.mask, self.alignment) {
            (0, None) => Literals::new(),
            (mask, None) => Literals::from_slice(&[mask]),
            (mask, Some(alignment)) => Literals::from_slice(&[mask | MemoryAccess::Aligned.0, alignment]),
        }
    }

    /// Gives them to an `OpLoad` or `OpStore`, in place of its own.
    pub fn set_on(self, module: &mut Module, access: Id) {
        let inst = module.inst(access).to_owned();
        let args: Args =
            [inst.pointer()].into_iter().chain(inst.get(Operand::Object)).chain(self.scope).collect();
        module.update(access, inst.op, inst.ty, &args, &self.literals());
    }

    /// An `OpLoad` with these operands.
    pub fn load(self, b: &mut Builder<'_>, pointer: Id) -> Id {
        let args: Args = [pointer].into_iter().chain(self.scope).collect();
        b.emit(Op::Load, b.type_of(pointer).pointee().id, &args, &self.literals())
    }

    /// An `OpStore` with these operands.
    pub fn store(self, b: &mut Builder<'_>, pointer: Id, value: Id) -> Id {
        let args: Args = [pointer, value].into_iter().chain(self.scope).collect();
        b.emit(Op::Store, Id::NONE, &args, &self.literals())
    }
}

impl Module {
    /// Makes an `OpCopyMemory` a load and a store, and returns them.
    pub fn expand_copy(&mut self, copy: Id) -> [Id; 2] {
        let inst = self.inst(copy).to_owned();
        let [write, read] = MemoryOperands::of_copy(&inst);
        let mut b = self.before(copy);
        let load = read.load(&mut b, inst.source());
        let store = write.store(&mut b, inst.target(), load);
        self.remove(copy);
        [load, store]
    }
}

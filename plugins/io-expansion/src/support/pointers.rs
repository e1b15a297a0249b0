//! Where pointers come from, and what is done with them.

use spvforge_plugin_api::grammar::MemoryAccess;
use spvforge_plugin_api::grammar::OpenCl;
use spvforge_plugin_api::prelude::*;

pub fn is_chain(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain)
}

/// Whether it makes a pointer into the object that its source points into.
pub fn derives_pointer(module: &Module, inst: &Inst<'_>) -> bool {
    let is_pointer = |ty| module.op(ty) == Op::TypePointer;
    match inst.op {
        Op::Bitcast | Op::CopyObject => is_pointer(inst.ty) && is_pointer(module.ty(inst.operand())),
        op => op.is_access_chain() || op == Op::PtrCastToGeneric,
    }
}

/// The indexes of a step that derives a pointer, without any element. A copy or a cast has none.
pub fn indexes_of<'m>(step: impl Operands<'m, Id = Id>) -> &'m [Id] {
    if step.parts().0.is_access_chain() { step.indexes() } else { &[] }
}

pub fn class_of(module: &Module, pointer: Id) -> Option<StorageClass> {
    module.storage_class(module.ty(pointer))
}

pub fn pointee_of(module: &Module, pointer: Id) -> Id {
    module.pointee(module.ty(pointer)).unwrap_or_default()
}

/// The pointers that are derived from one, and their other uses.
pub struct Tree {
    /// The root, then each after its base.
    pub pointers: Vec<Id>,
    pub ends: Vec<Use>,
}

impl Tree {
    pub fn of(module: &Module, root: Id) -> Self {
        let mut tree = Self { pointers: vec![root], ends: Vec::new() };
        let mut next = 0;
        while let Some(&pointer) = tree.pointers.get(next) {
            for found in module.uses(pointer) {
                let user = module.inst(found.user);
                if derives_pointer(module, &user) && user.pointer_source() == Some(pointer) {
                    tree.pointers.push(found.user);
                } else {
                    tree.ends.push(found);
                }
            }
            next += 1;
        }
        tree
    }
}

/// Whether a local variable is only ever read and written whole, so that it needs no address.
pub fn is_register(module: &Module, variable: Id) -> bool {
    module.uses(variable).into_iter().all(|found| match module.op(found.user) {
        Op::Load | Op::Store | Op::LifetimeStart | Op::LifetimeStop => {
            module.inst(found.user).has_at(found.index, Operand::Pointer)
        }
        Op::ExtInst => module.inst(found.user).instruction() != OpenCl::printf.0,
        _ => false,
    })
}

/// An instruction with a source line, for messages: the first that uses the variable, else the variable.
pub fn first_user(module: &Module, variable: Id) -> Id {
    let users = module.uses(variable).into_iter().map(|found| found.user);
    users.filter(|&user| !module.is_global(user)).min().unwrap_or(variable)
}

/// The memory operands of one access.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct MemoryOperands {
    /// Without `Aligned`, and without the alias scopes, which new accesses need not have.
    mask: u32,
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
    pub fn of(access: &OwnedInst) -> Self {
        match access.op {
            Op::Load => Self::parse(&access.literals, &access.args[1..], VISIBLE),
            _ => Self::parse(&access.literals, &access.args[2..], AVAILABLE),
        }
    }

    /// Of the write and of the read of an `OpCopyMemory` or `OpCopyMemorySized`.
    pub fn of_copy(copy: &OwnedInst) -> [Self; 2] {
        let ids = &copy.args[if copy.op == Op::CopyMemory { 2 } else { 3 }..];
        let target = Self::parse(&copy.literals, ids, AVAILABLE);
        let second = copy.literals.get(1 + usize::from(target.alignment.is_some())..).unwrap_or_default();
        match second {
            [] => [target, Self::parse(&copy.literals, ids, VISIBLE)],
            _ => {
                let with_ids = AVAILABLE
                    | VISIBLE
                    | MemoryAccess::AliasScopeINTELMask.0
                    | MemoryAccess::NoAliasINTELMask.0;
                let ids = ids.get((copy.literals[0] & with_ids).count_ones() as usize..).unwrap_or_default();
                [target, Self::parse(second, ids, VISIBLE)]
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

    pub fn volatile(self) -> Self {
        Self { mask: self.mask | MemoryAccess::Volatile.0, ..self }
    }

    pub fn aligned(self, alignment: Option<u32>) -> Self {
        Self { alignment, ..self }
    }

    /// For the read that a store needs.
    pub fn for_reading(self) -> Self {
        let visible = if self.scope.is_some() { VISIBLE } else { 0 };
        Self { mask: self.mask & !AVAILABLE | visible, ..self }
    }

    fn literals(self) -> Literals {
        match (self.mask, self.alignment) {
            (0, None) => Literals::new(),
            (mask, None) => Literals::from_slice(&[mask]),
            (mask, Some(alignment)) => Literals::from_slice(&[mask | MemoryAccess::Aligned.0, alignment]),
        }
    }

    pub fn load(self, b: &mut Builder<'_>, pointer: Id) -> Id {
        let args: Args = [pointer].into_iter().chain(self.scope).collect();
        b.emit(Op::Load, pointee_of(b, pointer), &args, &self.literals())
    }

    pub fn store(self, b: &mut Builder<'_>, pointer: Id, value: Id) -> Id {
        let args: Args = [pointer, value].into_iter().chain(self.scope).collect();
        b.emit(Op::Store, Id::NONE, &args, &self.literals())
    }
}

/// Makes an `OpCopyMemory` a load and a store.
pub fn expand_copy(module: &mut Module, copy: Id) {
    let inst = module.inst(copy).to_owned();
    let [write, read] = MemoryOperands::of_copy(&inst);
    let mut b = module.before(copy);
    let value = read.load(&mut b, inst.source());
    write.store(&mut b, inst.target(), value);
    module.remove(copy);
}

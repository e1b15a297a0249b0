//! Access chains, pointer casts and copies.

use spvforge_plugin_api::prelude::*;

use super::Outcome;
use crate::support::{layout, pointers};

const MAX_INDICES: usize = 16;

pub(super) fn chain(module: &mut Module, id: Id) -> Option<Outcome> {
    let inst = module.inst(id);
    if inst.has(flag::OTHER_DECORATION) {
        return None;
    }
    let (base, indices) = (module.inst(inst.base()), module.inner_indexes(&inst));
    if indices.is_some_and(<[Id]>::is_empty) && base.ty == inst.ty {
        return Some(Outcome::Value(base.id));
    }
    if !base.op.is_access_chain()
        || base.has(flag::OTHER_DECORATION)
        || base.args.len() + inst.args.len() > MAX_INDICES
    {
        return None;
    }
    let is_in_bounds = |op: Op| matches!(op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain);
    let op = match (base.op.has_element_index(), is_in_bounds(base.op) && is_in_bounds(inst.op)) {
        (false, false) => Op::AccessChain,
        (false, true) => Op::InBoundsAccessChain,
        (true, false) => Op::PtrAccessChain,
        (true, true) => Op::InBoundsPtrAccessChain,
    };
    let mut args = Args::from_slice(base.args);
    let (ty, flags) = (inst.ty, base.flags);
    match indices {
        // Joining pays if the base then dies, or if it uncovers which part of a variable this is.
        Some(indices) if is_only_indexed(module, base.id) || is_local(module, base.id) => {
            args.extend_from_slice(indices)
        }
        None if module.has_physical_addressing()
            && ends_in_array(module, &base)
            && !has_stride(module, &base) =>
        {
            let base = base.id;
            let (last, step, rest) = (args.pop()?, inst.element(), Args::from_slice(inst.indexes()));
            let sum = match (module.scalar(last), module.scalar(step)) {
                (Some(Scalar { bits: 0, .. }), _) => step,
                (Some(a), Some(b)) => {
                    let (wider, sum) = (
                        if a.width > b.width { last } else { step },
                        i32::try_from(a.signed().checked_add(b.signed())?).ok()?,
                    );
                    (a.width.max(b.width) >= 32).then(|| module.splat(module.ty(wider), sum.into()))?
                }
                _ => return None,
            };
            if is_local(module, base) && may_leave_part(module, &module.inst(base), sum) {
                return None;
            }
            args.push(sum);
            args.extend(rest);
        }
        _ => return None,
    }
    module.update(id, op, ty, &args, &[]);
    module.inherit_decorations(id, flags & flag::NON_UNIFORM);
    Some(Outcome::Updated)
}

fn is_only_indexed(module: &Module, pointer: Id) -> bool {
    let extends = |found: &Use| module.inner_indexes(&module.inst(found.user)).is_some();
    match module.use_count(pointer) {
        1 => true,
        2..=8 => module.uses(pointer).iter().all(extends),
        _ => false,
    }
}

fn is_local(module: &Module, pointer: Id) -> bool {
    module.has_physical_addressing() && module.type_of(pointer).class() == Some(StorageClass::Function)
}

/// Whether a step over whole objects from the chain's result is a step of its last index.
fn ends_in_array(module: &Module, chain: &Inst<'_>) -> bool {
    chain.op.has_element_index() && chain.args.len() == 2
        || last_indexed(module, chain).is_some_and(|ty| module.op(ty) == Op::TypeArray)
}

/// Whether a decoration may set the length of a step from the chain's result or base.
fn has_stride(module: &Module, chain: &Inst<'_>) -> bool {
    [chain.ty, module.ty(chain.base()), last_indexed(module, chain).unwrap_or_default()]
        .into_iter()
        .any(|ty| module.has_decoration(ty, Decoration::ArrayStride))
}

/// The composite that the chain's last index selects from.
fn last_indexed(module: &Module, chain: &Inst<'_>) -> Option<Id> {
    let (_, leading) = chain.indexes().split_last()?;
    module.type_of(chain.base()).pointee().indexed_by(leading).id.some()
}

/// Whether `index`, as the chain's last, may lead out of its array into another part of the variable. A step
/// of a pointer may do that, but a driver may take it that an index does not.
fn may_leave_part(module: &Module, chain: &Inst<'_>, index: Id) -> bool {
    let Some(array) = last_indexed(module, chain) else { return false };
    let root = module.pointer_root(chain.id);
    let is_whole_variable = root.op == Op::Variable && module.pointee(root.ty) == Some(array);
    !is_whole_variable && module.index(index).is_none_or(|index| Some(index) >= module.part_count(array))
}

pub(super) fn cast(module: &mut Module, id: Id) -> Option<Outcome> {
    let inst = module.inst(id);
    if !matches!(inst.op, Op::Bitcast | Op::GenericCastToPtr)
        || module.op(inst.ty) != Op::TypePointer
        || inst.has(flag::OTHER_DECORATION)
    {
        return None;
    }
    let source = module.inst(inst.only_operand());
    if source.ty == inst.ty {
        return Some(Outcome::Value(source.id));
    }
    let undoes = if inst.op == Op::Bitcast { Op::Bitcast } else { Op::PtrCastToGeneric };
    let original = (source.op == undoes).then(|| source.only_operand())?;
    if module.ty(original) == inst.ty {
        return Some(Outcome::Value(original));
    }
    (inst.op == Op::Bitcast && module.type_of(original).class() == module.storage_class(inst.ty)).then(|| {
        module.set(id, Operand::Operand, original);
        Outcome::Updated
    })
}

/// Whether [`access`] may do anything with a load or store.
#[inline]
pub(super) fn may_change(module: &Module, access: &Inst<'_>) -> bool {
    module.op(access.pointer()) == Op::Bitcast
        || access.get(Operand::Object).is_some_and(|value| module.op(value) == Op::Undef)
}

pub(super) fn access(module: &mut Module, id: Id) -> Option<Outcome> {
    let inst = module.inst(id);
    match inst.op {
        Op::CopyMemory | Op::CopyMemorySized => copy(module, &inst.to_owned()),
        _ if !inst.is_plain_access() => None,
        Op::Store if module.op(inst.object()) == Op::Undef && !module.is_volatile(inst.pointer()) => {
            Some(Outcome::Dead)
        }
        _ if module.op(inst.pointer()) == Op::Bitcast => through_cast(module, &inst.to_owned()),
        _ => None,
    }
}

/// The pointer before any cast, or step to its first part, that made it a pointer to bytes.
fn uncast(module: &Module, pointer: Id) -> Id {
    let inst = module.inst(pointer);
    let is_first = |indices: &[Id]| indices.iter().all(|&index| module.index(index) == Some(0));
    let is_cast = inst.op == Op::Bitcast && module.type_of(inst.operand()).op == Op::TypePointer;
    if is_cast || module.inner_indexes(&inst).is_some_and(is_first) {
        inst.pointer_source().unwrap_or(pointer)
    } else {
        pointer
    }
}

/// A copy to or from a local variable becomes a load and a store, so that the variable can be promoted.
fn copy(module: &mut Module, copy: &OwnedInst) -> Option<Outcome> {
    let is_sized = copy.op == Op::CopyMemorySized;
    let [target, source] =
        copy.operands().map(|pointer| if is_sized { uncast(module, pointer) } else { pointer });
    let ty = module.pointee(module.ty(target))?;
    let is_variable = |pointer: Id| {
        let root = module.pointer_root(pointer);
        root.op == Op::Variable && root.storage_class() == StorageClass::Function
    };
    if !pointers::is_plain_copy(module, &module.inst(copy.id))
        || !is_variable(target) && !is_variable(source)
        || !module.is_plain_data(ty)
    {
        return None;
    }
    let known = layout::of(module, ty);
    if is_sized {
        let size = known.filter(|layout| layout.size <= layout::MAX_VALUE_BYTES)?.size;
        module.index(copy.size()).filter(|&copied| u64::from(copied) == size)?;
    }
    // Padding may hold data, as in a union, and a load and store would drop it.
    let keeps_all_bytes = known.is_some_and(|layout| layout.is_dense) || !module.has_physical_addressing();
    if !keeps_all_bytes
        && (is_sized
            || !ignores_padding(module, target, Operand::Target)
                && !ignores_padding(module, source, Operand::Source))
    {
        return None;
    }
    let constant = layout::constant_contents(module, source, ty);
    if constant.is_none() && module.pointee(module.ty(source)) != Some(ty) {
        return None;
    }
    // A copy of bytes that states no alignment promises none.
    let [write, read] =
        MemoryOperands::of_copy(copy).map(|side| side.aligned(side.alignment.or(is_sized.then_some(1))));
    let mut b = module.before(copy.id);
    let value = constant.unwrap_or_else(|| read.load(&mut b, source));
    write.store(&mut b, target, value);
    Some(Outcome::Dead)
}

/// Whether the pointer leads into a local variable whose padding nothing reads, as the target of copies, or
/// nothing writes, as their source.
fn ignores_padding(module: &Module, pointer: Id, role: Operand) -> bool {
    /// Each copy asks, so a variable with more uses is taken to mind its padding.
    const MAX_USES: u32 = 256;
    let root = module.pointer_root(pointer);
    let is_local = root.op == Op::Variable
        && !module.is_global(root.id)
        && (role == Operand::Target || root.args.is_empty());
    is_local && pointers::is_used_only_as_declared(module, root.id, Some(role), MAX_USES)
}

/// A local variable that is read or written as another type of its size is accessed as itself, and the value is cast.
fn through_cast(module: &mut Module, access: &OwnedInst) -> Option<Outcome> {
    let (cast, pointer) = (access.pointer(), module.inst(access.pointer()).operand());
    if module.type_of(pointer).class()? != StorageClass::Function || module.is_volatile(cast) {
        return None;
    }
    let (seen, held) = (module.pointee(module.ty(cast))?, module.pointee(module.ty(pointer))?);
    let (seen_numeric, held_numeric) = (module.numeric(seen)?, module.numeric(held)?);
    let is_castable = |numeric: &spvforge_plugin_api::Numeric| {
        numeric.kind != Kind::Bool && module.can_compute_with(numeric)
    };
    let is_same_size = seen_numeric.width * seen_numeric.lanes == held_numeric.width * held_numeric.lanes;
    // A vector of three takes the room of four, and clang accesses it as that.
    let is_padded = seen_numeric.scalar == held_numeric.scalar
        && (held_numeric.lanes, seen_numeric.lanes) == (3, 4)
        && is_only_padded(module, pointer);
    if !is_castable(&seen_numeric) || !is_castable(&held_numeric) || !is_same_size && !is_padded {
        return None;
    }
    let mut b = module.before(access.id);
    let convert = |b: &mut Builder<'_>, ty: Id, value: Id, lanes: &[u32]| match is_padded {
        true => b.emit(Op::VectorShuffle, ty, &[value, value], lanes),
        false => b.bitcast(ty, value),
    };
    if access.op == Op::Load {
        let value = b.emit(Op::Load, held, &[pointer], &access.literals);
        return Some(Outcome::Value(convert(&mut b, seen, value, &[0, 1, 2, u32::MAX])));
    }
    let value = convert(&mut b, held, access.object(), &[0, 1, 2]);
    b.emit(Op::Store, Id::NONE, &[pointer, value], &access.literals);
    Some(Outcome::Dead)
}

/// Whether the fourth lane is padding for certain: the vector is a variable of its own, and no member of a union.
fn is_only_padded(module: &Module, pointer: Id) -> bool {
    module.op(pointer) == Op::Variable
}

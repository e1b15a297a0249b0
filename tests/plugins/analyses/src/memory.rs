//! Gives pointers addresses, as unkindly as SPIR-V allows, and holds the aliasing analysis against them.

use std::ops::Range;

use spvforge_plugin_api::prelude::*;

use crate::machine::Machine;
use crate::{body, chains, is_chain};

/// The length given to an array whose length is not known.
const UNKNOWN_LENGTH: u32 = 8;

fn escapes(module: &Module, pointer: Id) -> bool {
    module.uses(pointer).iter().any(|found| match module.op(found.user) {
        Op::Load | Op::Store => found.index != 0,
        op => !is_chain(op) || found.index != 0 || escapes(module, found.user),
    })
}

fn has_element(op: Op) -> bool {
    matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain)
}

fn is_in_bounds(module: &Module, chain: &Inst<'_>) -> bool {
    let (element, indices) = chain.args[1..].split_at(has_element(chain.op).into());
    let part = |ty: Id, &index: &Id| {
        let index = u32::try_from(module.scalar(index)?.signed()).ok()?;
        module.part_type(ty, index).filter(|_| module.part_count(ty).is_some_and(|count| index < count))
    };
    element.iter().all(|&element| module.scalar(element).is_some_and(|element| element.bits == 0))
        && module
            .pointee(module.ty(chain.args[0]))
            .is_some_and(|ty| indices.iter().try_fold(ty, part).is_some())
}

pub fn check_accesses(module: &Module, function: Id) -> Result<()> {
    let aliasing = module.aliasing(function);
    for inst in body(module, function).filter(|inst| matches!(inst.op, Op::Load | Op::Store)) {
        let access = aliasing.access(inst.args[0]).ok_or(Error::at(inst.id, "its pointer is not known"))?;
        let (root, chains) = chains(module, inst.args[0]);
        let (is_variable, class) = (module.op(root) == Op::Variable, module.storage_class(module.ty(root)));
        agree!(inst.id, access.root, root);
        agree!(
            inst.id,
            access.is_in_bounds,
            is_variable && chains.iter().all(|chain| is_in_bounds(module, chain))
        );
        agree!(
            inst.id,
            aliasing.is_local(access.region),
            is_variable && class == Some(StorageClass::Function) && !escapes(module, root)
        );
        require!((access.region as usize) < aliasing.region_count(), inst.id, "its region does not exist");

        let is_marked = [Decoration::Volatile, Decoration::Coherent]
            .iter()
            .any(|&mark| module.has_decoration(root, mark));
        require!(access.is_volatile || !is_marked, inst.id, "it is volatile");
        let may_change = access.is_volatile || inst.op == Op::Store || is_buffer(module, root);
        require!(!(may_change && aliasing.is_read_only(access.region)), inst.id, "it is not read-only");
    }
    Ok(())
}

fn is_block(module: &Module, ty: Id, decoration: Decoration) -> bool {
    match module.op(ty) {
        Op::TypeArray | Op::TypeRuntimeArray => is_block(module, module.args(ty)[0], decoration),
        _ => module.has_decoration(ty, decoration),
    }
}

fn is_buffer(module: &Module, root: Id) -> bool {
    use StorageClass as C;
    match module.storage_class(module.ty(root)) {
        Some(C::Uniform) => {
            module.pointee(module.ty(root)).is_some_and(|ty| is_block(module, ty, Decoration::BufferBlock))
        }
        class => matches!(class, Some(C::StorageBuffer | C::PhysicalStorageBuffer | C::CrossWorkgroup)),
    }
}

/// In scalars.
fn size(module: &Module, ty: Id) -> i128 {
    match module.op(ty) {
        Op::TypeStruct => module.args(ty).iter().map(|&member| size(module, member)).sum(),
        Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => {
            i128::from(module.part_count(ty).unwrap_or(UNKNOWN_LENGTH)) * size(module, module.args(ty)[0])
        }
        _ => 1,
    }
}

/// The scalars that the pointer covers, counted from its root; none if a shader's index is out of bounds. All
/// buffers of an array are bound to the same memory.
fn extent(machine: &Machine<'_>, pointer: Id) -> Option<Range<i128>> {
    let module = machine.module;
    let mut start = 0;
    for chain in chains(module, pointer).1 {
        let mut ty = module.pointee(module.ty(chain.args[0]))?;
        let (element, indices) = chain.args[1..].split_at(has_element(chain.op).into());
        start += element
            .iter()
            .map(|&element| i128::from(machine.signed(element)) * size(module, ty))
            .sum::<i128>();
        for index in indices.iter().map(|&index| i128::from(machine.signed(index))) {
            if module.op(ty) == Op::TypeStruct {
                start += module.args(ty)[..index as usize]
                    .iter()
                    .map(|&member| size(module, member))
                    .sum::<i128>();
                ty = module.args(ty)[index as usize];
                continue;
            }
            if !module.has_physical_addressing()
                && !(0..module.part_count(ty).unwrap_or(UNKNOWN_LENGTH).into()).contains(&index)
            {
                return None;
            }
            ty = module.args(ty)[0];
            let is_descriptor = is_buffer(module, chain.id) && is_block(module, ty, Decoration::Block)
                || is_block(module, ty, Decoration::BufferBlock);
            start += if is_descriptor { 0 } else { index * size(module, ty) };
        }
    }
    Some(start..start + size(module, module.pointee(module.ty(pointer))?))
}

/// Whether two different roots could be made to share memory.
fn may_share(module: &Module, a: Id, b: Id) -> bool {
    let class = |root: Id| module.storage_class(module.ty(root));
    let is_variable = |root: Id| module.op(root) == Op::Variable;
    let is_hidden =
        |root: Id| is_variable(root) && class(root) == Some(StorageClass::Function) && !escapes(module, root);
    let is_declared = |root: Id| is_variable(root) || module.op(root) == Op::FunctionParameter;
    let is_restrict = |root: Id| {
        module.decorations(root).any(|(decoration, operands)| {
            decoration == Decoration::Restrict
                || decoration == Decoration::FuncParamAttr
                    && operands == [FunctionParameterAttribute::NoAlias.0]
        })
    };
    if is_hidden(a) || is_hidden(b) || is_declared(a) && is_declared(b) && (is_restrict(a) || is_restrict(b))
    {
        return false;
    }
    let is_generic = |root: Id, other: Id| {
        use StorageClass as C;
        class(root) == Some(C::Generic)
            && matches!(class(other), Some(C::Function | C::Workgroup | C::CrossWorkgroup))
    };
    is_buffer(module, a) && is_buffer(module, b)
        || is_generic(a, b)
        || is_generic(b, a)
        || class(a) == class(b) && !(is_variable(a) && is_variable(b))
}

pub fn check_overlap(machine: &Machine<'_>, a: Id, b: Id) -> Result<()> {
    let (module, overlap) = (machine.module, machine.aliasing.overlap(a, b));
    agree!(a, machine.aliasing.overlap(b, a), overlap);
    let (root, other_root) = (chains(module, a).0, chains(module, b).0);
    if root != other_root {
        let holds =
            overlap == Overlap::Maybe || overlap == Overlap::Disjoint && !may_share(module, root, other_root);
        require!(holds, a, "it is not {overlap:?} from {b:?}, which has another root");
    } else if let (Some(x), Some(y)) = (extent(machine, a), extent(machine, b)) {
        let holds = match overlap {
            Overlap::Disjoint => x.end <= y.start || y.end <= x.start,
            Overlap::Same => x == y && module.pointee(module.ty(a)) == module.pointee(module.ty(b)),
            Overlap::Maybe => a != b,
        };
        require!(holds, a, "{x:?} and {y:?} of {b:?} are not {overlap:?}");
    }
    Ok(())
}

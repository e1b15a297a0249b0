//! Building constant composites and taking them apart.

use spvforge_grammar::{Op, Operands};

use crate::{Args, Id, Module};

/// Each insert makes a whole new constant, so filling a long array that way would be quadratic.
const MAX_REBUILT_PARTS: u32 = 16;

pub(super) fn part(module: &mut Module, constant: Id, index: u32) -> Option<Id> {
    let inst = module.inst(constant);
    if index >= module.part_count(inst.ty)? {
        return None;
    }
    match inst.op {
        Op::ConstantComposite => inst.args.get(index as usize).copied(),
        Op::ConstantNull => {
            let ty = module.part_type(inst.ty, index).filter(|&ty| has_constants(module, ty))?;
            Some(module.zero(ty))
        }
        _ => None,
    }
}

fn parts(module: &mut Module, constant: Id) -> Option<Args> {
    let count = module.part_count(module.ty(constant)).filter(|&count| count <= MAX_REBUILT_PARTS)?;
    (0..count).map(|index| part(module, constant, index)).collect()
}

fn has_constants(module: &Module, ty: Id) -> bool {
    module.is_plain_data(ty) && module.op(ty) != Op::TypePointer
}

fn assemble(module: &mut Module, ty: Id, parts: &[Id]) -> Option<Id> {
    let fits = has_constants(module, ty) && module.part_count(ty) == Some(parts.len() as u32);
    fits.then(|| module.intern(Op::ConstantComposite, ty, parts, &[]))
}

fn insert(module: &mut Module, composite: Id, path: &[u32], value: Id) -> Option<Id> {
    let mut levels = Vec::with_capacity(path.len());
    let mut inner = composite;
    for &index in path {
        let siblings = parts(module, inner)?;
        let ty = module.ty(inner);
        inner = *siblings.get(index as usize)?;
        levels.push((ty, siblings, index));
    }
    levels.into_iter().rev().try_fold(value, |value, (ty, mut siblings, index)| {
        siblings[index as usize] = value;
        assemble(module, ty, &siblings)
    })
}

/// The lanes of vectors and scalars, one after another.
fn flatten(module: &mut Module, operands: &[Id]) -> Option<Args> {
    let mut lanes = Args::new();
    for &operand in operands {
        match module.type_of(operand).op {
            Op::TypeVector => lanes.extend(parts(module, operand)?),
            Op::TypeVectorIdEXT => return None,
            _ => lanes.push(operand),
        }
    }
    Some(lanes)
}

pub(super) fn fold(module: &mut Module, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Option<Id> {
    let inst = (op, args, literals);
    match op {
        Op::CopyObject => Some(inst.operand()),
        Op::CompositeExtract => {
            literals.iter().try_fold(inst.composite(), |whole, &index| part(module, whole, index))
        }
        Op::CompositeInsert => insert(module, inst.composite(), literals, inst.object()),
        Op::VectorExtractDynamic => part(module, inst.vector(), module.index(inst.index())?),
        Op::VectorInsertDynamic => {
            insert(module, inst.vector(), &[module.index(inst.index())?], inst.component())
        }
        Op::CompositeConstruct if module.op(ty) == Op::TypeVector => {
            let lanes = flatten(module, args)?;
            assemble(module, ty, &lanes)
        }
        Op::CompositeConstruct => assemble(module, ty, args),
        Op::VectorShuffle => {
            let lanes = flatten(module, args)?;
            // An undefined lane may be anything.
            let chosen: Args =
                literals.iter().map(|&index| *lanes.get(index as usize).unwrap_or(&lanes[0])).collect();
            assemble(module, ty, &chosen)
        }
        _ => None,
    }
}

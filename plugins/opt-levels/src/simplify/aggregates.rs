//! Extracting from and inserting into composites of any kind.

use spvforge_plugin_api::prelude::*;

use super::Outcome;

/// How far to look along a chain of inserts.
const MAX_STEPS: usize = 64;

pub(super) fn rewrite(module: &mut Module, id: Id) -> Option<Outcome> {
    let inst = module.inst(id);
    if inst.op == Op::CompositeExtract && module.op(inst.composite()) == Op::Phi {
        return part_of_phi(module, &inst.to_owned()).map(Outcome::Value);
    }
    if inst.op == Op::CompositeExtract && module.op(inst.composite()) == Op::Load {
        return load_of_part(module, &inst.to_owned()).map(Outcome::Value);
    }
    if inst.op == Op::CompositeConstruct
        && !inst.args.is_empty()
        && inst.args.iter().all(|&part| module.op(part) == Op::Undef)
    {
        return undefined(module, inst.ty);
    }
    let is_final = match inst.op {
        Op::VectorShuffle => true,
        Op::CompositeConstruct => module.op(inst.ty) == Op::TypeVector,
        Op::CompositeExtract => !is_assembled(module.op(inst.composite())) && !inst.literals.is_empty(),
        _ => false,
    };
    if is_final || inst.has(flag::OTHER_DECORATION) {
        return None;
    }
    let inst = inst.to_owned();
    match inst.op {
        Op::CopyObject if !is_pinned_copy(module, &inst) => Some(Outcome::Value(inst.operand())),
        Op::CopyLogical => copy_logical(module, &inst),
        Op::CompositeExtract => extract(module, &inst),
        Op::CompositeInsert => insert(module, &inst),
        Op::CompositeConstruct => rebuilt(module, &inst).map(Outcome::Value),
        Op::VectorExtractDynamic | Op::VectorInsertDynamic => {
            let vector = inst.vector();
            let lane = module
                .index(inst.index())
                .filter(|&lane| Some(lane) < module.part_count(module.ty(vector)))?;
            match inst.op {
                Op::VectorExtractDynamic => {
                    module.update(id, Op::CompositeExtract, inst.ty, &[vector], &[lane])
                }
                _ => module.update(id, Op::CompositeInsert, inst.ty, &[inst.component(), vector], &[lane]),
            }
            Some(Outcome::Updated)
        }
        _ => None,
    }
}

/// Whether [`extract`] may see through it.
fn is_assembled(op: Op) -> bool {
    op.class() == OpClass::Composite || matches!(op, Op::ConstantComposite | Op::Undef)
}

/// The copy's users may be in other blocks, where an `OpSampledImage`'s may not.
fn is_pinned_copy(module: &Module, copy: &OwnedInst) -> bool {
    let source = module.inst(copy.operand());
    source.op == Op::SampledImage
        && module.uses(copy.id).iter().any(|found| module.parent(found.user) != source.parent)
}

fn copy_logical(module: &mut Module, copy: &OwnedInst) -> Option<Outcome> {
    let source = module.inst(copy.operand());
    let original = (source.op == Op::CopyLogical).then(|| source.operand())?;
    if module.ty(original) == copy.ty {
        return Some(Outcome::Value(original));
    }
    module.set(copy.id, Operand::Operand, original);
    Some(Outcome::Updated)
}

/// Follows the part back to where it was put in.
fn extract(module: &mut Module, inst: &OwnedInst) -> Option<Outcome> {
    let (mut whole, mut path) = (inst.composite(), inst.literals.clone());
    for _ in 0..MAX_STEPS {
        let source = module.inst(whole);
        let Some(&first) = path.first() else { break };
        match source.op {
            Op::CompositeInsert if path.starts_with(source.literals) => {
                path.drain(..source.literals.len());
                whole = source.object();
            }
            Op::CompositeInsert
                if !source.literals.starts_with(&path) && module.part_count(source.ty).is_some() =>
            {
                whole = source.composite()
            }
            Op::CompositeExtract
                if module.use_count(whole) == 1
                    || whole != inst.composite() && module.use_count(whole) == 0 =>
            {
                path.insert_from_slice(0, source.literals);
                whole = source.composite();
            }
            Op::CompositeConstruct | Op::VectorShuffle if module.op(source.ty) == Op::TypeVector => {
                let lane =
                    if source.op == Op::VectorShuffle { source.literals[first as usize] } else { first };
                let Some((operand, lane)) = find_lane(module, source.args, lane) else {
                    return undefined(module, inst.ty);
                };
                (whole, path) = (operand, lane.into_iter().collect());
            }
            Op::CompositeConstruct | Op::ConstantComposite
                if module.part_count(source.ty) == Some(source.args.len() as u32) =>
            {
                whole = source.args[path.remove(0) as usize];
            }
            Op::CopyLogical if module.type_at(module.ty(source.operand()), &path) == Some(inst.ty) => {
                whole = source.operand()
            }
            Op::Undef => return undefined(module, inst.ty),
            _ => break,
        }
    }
    if path.is_empty() {
        return (module.ty(whole) == inst.ty).then_some(Outcome::Value(whole));
    }
    (whole != inst.composite()).then(|| {
        module.update(inst.id, inst.op, inst.ty, &[whole], &path);
        Outcome::Updated
    })
}

/// A chain that serves only to load what is then taken apart can lead to the part itself.
fn load_of_part(module: &mut Module, extract: &OwnedInst) -> Option<Id> {
    let load = module.inst(extract.composite());
    let chain = module.inst(load.pointer());
    let is_alone = |inst: &Inst<'_>| {
        module.use_count(inst.id) == 1
            && !inst.has(flag::OTHER_DECORATION)
            && module.weak_uses(inst.id).is_empty()
    };
    let is_plain =
        load.memory_access().0 == 0 && !module.is_volatile(chain.id) && !extract.has(flag::OTHER_DECORATION);
    (chain.op == Op::AccessChain
        && !module.has_physical_addressing()
        && is_alone(&load)
        && is_alone(&chain)
        && is_plain)
        .then_some(())?;
    let (load, chain, flags) = (load.id, chain.id, load.flags | chain.flags & flag::NON_UNIFORM);
    let mut b = module.before(load).with_decorations(flags);
    let path: Args = extract.literals.iter().map(|&index| b.uint(index)).collect();
    let chain = b.inst(chain).to_owned();
    let pointer = b.chain(chain.base(), &[chain.indexes(), &path].concat());
    Some(b.load(pointer))
}

/// Composites that are built only to meet in a phi and be taken apart again need not be.
fn part_of_phi(module: &mut Module, extract: &OwnedInst) -> Option<Id> {
    const MAX_PARTS: u32 = 8;
    let (phi, &[index]) = (module.inst(extract.composite()), &extract.literals[..]) else { return None };
    let most_uses = if module.op(phi.ty) == Op::TypeVector { 1 } else { MAX_PARTS };
    let is_only_split = module.use_count(phi.id) <= most_uses
        && module.users(phi.id).all(|user| user.op == Op::CompositeExtract);
    let is_listed = |(value, _): (Id, Id)| {
        let whole = module.inst(value);
        whole.op == Op::Undef
            || matches!(whole.op, Op::CompositeConstruct | Op::ConstantComposite)
                && module.part_count(whole.ty) == Some(whole.args.len() as u32)
                && module.can_be_joined(whole.args[index as usize])
    };
    let is_plain = !phi.has(flag::OTHER_DECORATION)
        && !extract.has(flag::OTHER_DECORATION)
        && module.numeric(extract.ty).is_none_or(|numeric| module.can_compute_with(&numeric));
    (is_only_split && is_plain && phi.args.len() <= MAX_STEPS && phi.incoming().all(is_listed))
        .then_some(())?;
    let (block, mut incoming) = (phi.parent, Args::from_slice(phi.args));
    for value in incoming.iter_mut().step_by(2) {
        *value = module.args(*value).get(index as usize).copied().unwrap_or_else(|| module.undef(extract.ty));
    }
    let part = module.add_phi(block, extract.ty, &incoming);
    module.inherit(part, extract.id);
    Some(part)
}

fn undefined(module: &mut Module, ty: Id) -> Option<Outcome> {
    module.is_plain_data(ty).then(|| Outcome::Value(module.undef(ty)))
}

/// The operand that holds a lane of them all, and which of its lanes that is unless it is a scalar.
pub(super) fn find_lane(module: &Module, operands: &[Id], mut lane: u32) -> Option<(Id, Option<u32>)> {
    for &operand in operands {
        let count = module.part_count(module.ty(operand));
        if lane < count.unwrap_or(1) {
            return Some((operand, count.map(|_| lane)));
        }
        lane -= count.unwrap_or(1);
    }
    None
}

fn insert(module: &mut Module, inst: &OwnedInst) -> Option<Outcome> {
    let [part, whole] = inst.operands();
    let (source, below) = (module.inst(part), module.inst(whole));
    if source.op == Op::Undef
        || source.op == Op::CompositeExtract
            && source.composite() == whole
            && source.literals == &inst.literals[..]
    {
        return Some(Outcome::Value(whole));
    }
    if below.op == Op::CompositeInsert && below.literals.starts_with(&inst.literals) {
        module.set(inst.id, Operand::Composite, below.composite());
        return Some(Outcome::Updated);
    }
    let count = module.part_count(inst.ty).filter(|&count| {
        count <= 16 && module.op(inst.ty) != Op::TypeVector && module.is_plain_data(inst.ty)
    })?;
    // See `Builder::construct` on kernels.
    let (&index, deeper) = inst.literal_indexes().split_first().filter(|_| module.is_shader())?;
    let mut parts = match below.op {
        Op::CompositeConstruct if module.use_count(whole) == 1 => Args::from_slice(below.args),
        Op::ConstantComposite => Args::from_slice(below.args),
        Op::Undef => (0..count)
            .map(|at| module.part_type(inst.ty, at).map(|ty| module.undef(ty)))
            .collect::<Option<_>>()?,
        _ => return None,
    };
    parts[index as usize] = module.before(inst.id).insert_part(parts[index as usize], deeper, part);
    module.update(inst.id, Op::CompositeConstruct, inst.ty, &parts, &[]);
    Some(Outcome::Updated)
}

/// The composite that was taken apart only to be put together again.
fn rebuilt(module: &mut Module, construct: &OwnedInst) -> Option<Id> {
    let first = module.inst(*construct.constituents().first()?);
    let (_, prefix) = first.literals.split_last().filter(|_| first.op == Op::CompositeExtract)?;
    let is_in_place = |(&part, index): (&Id, u32)| {
        let part = module.inst(part);
        part.op == Op::CompositeExtract
            && part.args == first.args
            && part.literals.split_last() == Some((&index, prefix))
    };
    let (whole, prefix_owned) = (first.composite(), Literals::from_slice(prefix));
    let is_whole = module.part_count(construct.ty) == Some(construct.args.len() as u32)
        && module.type_at(module.ty(whole), prefix) == Some(construct.ty);
    (is_whole && construct.args.iter().zip(0..).all(is_in_place))
        .then(|| module.before(construct.id).extract(whole, &prefix_owned))
}

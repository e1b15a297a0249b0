//! Splits local structs and arrays into a variable for each part, which `ssa` can then promote.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use spvforge_plugin_api::grammar::DebugOperand;
use spvforge_plugin_api::prelude::*;

use crate::support::{layout, pointers};

/// SPIR-V's limit on nesting. Each level goes over all the indices that are left.
const MAX_DEPTH: u32 = 255;
/// Parts are split in turn, so the levels multiply what a whole load or store becomes. Over all levels an
/// aggregate may have the first number of parts, or more if all its whole accesses become at most the second.
const MAX_PARTS_OF_ANY: u64 = 512;
const MAX_PARTS_ACCESSED: u64 = 1 << 14;
/// So few stores cost little however many parts are used.
const MAX_UNCOUNTED_STORES: usize = 16;

/// Splits local structs and arrays that are indexed only by constants into a variable for each part.
#[pass(preserves = ControlFlow)]
pub fn split_aggregates(
    module: &mut Module,
    /// The most parts that one load or store of a whole aggregate may become.
    #[option(default = 100)]
    max_parts: u32,
    /// Split only the variables that hold images, samplers or pointers.
    only_handles: bool,
) -> Result<()> {
    let (is_physical, mut relaxed) = (module.has_physical_addressing(), FxHashMap::default());
    for function in module.changed_functions() {
        let mut pending: Vec<(Id, u32)> =
            module.function(function).variables().into_iter().map(|variable| (variable, 0)).collect();
        while let Some((variable, depth)) = pending.pop() {
            let Some(ty) = module.pointee(module.ty(variable)) else { continue };
            if only_handles && module.is_plain_data(ty) {
                continue;
            }
            if depth < MAX_DEPTH
                && matches!(module.op(ty), Op::TypeStruct | Op::TypeArray)
                && let Some(plan) = Plan::make(module, variable, ty, max_parts, is_physical)
            {
                let relaxed = relaxed.entry(ty).or_insert_with(|| relaxed_members(module, ty));
                pending.extend(
                    plan.carry_out(module, variable, ty, relaxed).into_iter().map(|part| (part, depth + 1)),
                );
            }
        }
    }
    Ok(())
}

#[derive(Default)]
struct Plan {
    /// Each with the part that it selects.
    chains: Vec<(Id, u32)>,
    loads: Vec<Id>,
    stores: Vec<Id>,
    markers: Vec<Id>,
    /// The chains into the parts and the accesses through them, where they may state an alignment.
    aligned: Vec<Id>,
    /// The parts that need a variable.
    parts: BTreeMap<u32, Id>,
}

impl Plan {
    fn make(module: &Module, variable: Id, ty: Id, max_parts: u32, is_physical: bool) -> Option<Self> {
        let (count, mut plan) = (module.part_count(ty)?, Self::default());
        for found in module.uses(variable) {
            let user = module.inst(found.user);
            match user.op {
                Op::Load if user.is_plain_use(found.index) => plan.loads.push(user.id),
                Op::Store if user.is_plain_use(found.index) => plan.stores.push(user.id),
                op if op.is_lifetime_marker() => plan.markers.push(user.id),
                _ => {
                    let part =
                        module.index(*module.inner_indexes(&user)?.first()?).filter(|&part| part < count)?;
                    plan.follow(module, user.id, is_physical)?;
                    plan.chains.push((user.id, part));
                    plan.parts.insert(part, Id::NONE);
                }
            }
        }
        // `ssa` deals with what is only used whole, unless it holds something that no phi may.
        let is_worthwhile = !plan.chains.is_empty() || !module.is_plain_data(ty);
        let widest = if plan.loads.is_empty() {
            if plan.stores.is_empty() { 0 } else { plan.parts.len() as u32 }
        } else {
            count
        };
        let has_splittable_initializer = module.args(variable).iter().all(|&value| {
            module.is_constant(value)
                || matches!(module.op(value), Op::ConstantComposite | Op::SpecConstantComposite)
        });
        if !is_worthwhile || widest > max_parts || !has_splittable_initializer || module.is_volatile(variable)
        {
            return None;
        }
        let multiplies = !plan.loads.is_empty() || plan.stores.len() > MAX_UNCOUNTED_STORES;
        // Beyond its own parts, which `max_parts` has allowed.
        let spare =
            MAX_PARTS_OF_ANY.max(MAX_PARTS_ACCESSED / (plan.loads.len() + plan.stores.len()).max(1) as u64);
        if multiplies && !has_few_parts(module, ty, max_parts, u64::from(count) + spare) {
            Budget::new("aggregate-parts", u64::from(count) + spare, "the variable stays whole")
                .remark(module, variable);
            return None;
        }
        if !plan.loads.is_empty() {
            plan.parts.extend((0..count).map(|part| (part, Id::NONE)));
        }
        let is_known = |&part: &u32| {
            module.args(variable).iter().all(|&value| {
                module.op(value) != Op::ConstantNull
                    || module.part_type(ty, part).is_some_and(|ty| module.is_plain_data(ty))
            })
        };
        plan.parts.keys().all(is_known).then_some(plan)
    }

    /// `None` if something can get from the chain to a neighbouring part, or needs its exact type. In a kernel an index
    /// can, as in C.
    fn follow(&mut self, module: &Module, chain: Id, is_physical: bool) -> Option<()> {
        let mut pending = vec![chain];
        while let Some(pointer) = pending.pop() {
            (!is_physical || pointers::has_indices_in_bounds(module, &module.inst(pointer))).then_some(())?;
            self.aligned.extend(is_physical.then_some(pointer));
            for found in module.uses(pointer) {
                let user = module.inst(found.user);
                match user.op {
                    Op::Load | Op::Store if user.has_at(found.index, Operand::Pointer) => {
                        self.aligned.extend(is_physical.then_some(user.id))
                    }
                    Op::CopyMemory => self.aligned.extend(is_physical.then_some(user.id)),
                    Op::ExtInst if !is_physical => {}
                    _ if module.inner_indexes(&user).is_some() => pending.push(user.id),
                    _ => return None,
                }
            }
        }
        Some(())
    }

    /// Returns the new variables.
    fn carry_out(
        mut self,
        module: &mut Module,
        variable: Id,
        ty: Id,
        relaxed_members: &BTreeSet<u32>,
    ) -> Vec<Id> {
        let records: Vec<Id> = module.weak_uses(variable).iter().map(|found| found.user).collect();
        for (&part, slot) in &mut self.parts {
            *slot = add_part(module, variable, ty, part, &records);
            module.inherit_decorations(
                *slot,
                if relaxed_members.contains(&part) { flag::RELAXED_PRECISION } else { 0 },
            );
        }
        self.aligned.into_iter().for_each(|id| claim_less_alignment(module, id));
        for (chain, part) in self.chains {
            let inst = module.inst(chain).to_owned();
            let deeper = &inst.indexes()[1..];
            if deeper.is_empty() {
                module.replace(chain, self.parts[&part]);
            } else {
                let head = [self.parts[&part]].into_iter().chain(inst.get(Operand::Element));
                let args: Args = head.chain(deeper.iter().copied()).collect();
                module.set_args(chain, &args);
            }
        }
        for load in self.loads {
            let mut b = module.before(load);
            let values: Args = self.parts.values().map(|&part| b.load(part)).collect();
            let whole = b.construct(ty, &values);
            module.replace(load, whole);
        }
        for store in self.stores {
            let (whole, mut b) = (module.inst(store).object(), module.before(store));
            for (&index, &part) in &self.parts {
                let value = b.extract(whole, &[index]);
                b.store(part, value);
            }
            module.remove(store);
        }
        self.markers.into_iter().for_each(|marker| module.remove(marker));
        module.remove(variable);
        self.parts.into_values().collect()
    }
}

/// What held for a place in the whole need not hold for it in a variable of its own. That is aligned as its type is,
/// which for a member of a packed struct means little.
fn claim_less_alignment(module: &mut Module, id: Id) {
    let mut inst = module.inst(id).to_owned();
    if inst.op.is_access_chain() {
        return [Decoration::Alignment, Decoration::AlignmentId]
            .into_iter()
            .for_each(|it| module.undecorate(id, it));
    }
    let accessed = inst
        .get(Address)
        .and_then(|pointer| module.pointee(module.ty(pointer)))
        .filter(|_| !module.uses_decoration(Decoration::CPacked));
    let natural = accessed.and_then(|ty| layout::of(module, ty)).map_or(1, |layout| layout.alignment as u32);
    MemoryOperands::change_alignments(&mut inst, |stated| stated.min(natural));
    module.update(id, inst.op, inst.ty, &inst.args, &inst.literals);
}

fn add_part(module: &mut Module, variable: Id, ty: Id, part: u32, records: &[Id]) -> Id {
    let whole = module.inst(variable).to_owned();
    let part_type = module.part_type(ty, part).expect("the index was checked");
    let initializer = whole.initializer().map(|value| match module.op(value) {
        Op::ConstantNull => module.zero(part_type),
        _ => module.args(value)[part as usize],
    });
    let initializer = initializer.filter(|&value| module.op(value) != Op::Undef);
    let pointer = module.pointer_type(StorageClass::Function, part_type);
    let id = module.insert(
        At::Before(variable),
        variable,
        Op::Variable,
        pointer,
        initializer.as_slice(),
        &whole.literals,
    );
    module.inherit(id, variable);
    // Legalisation names the variable in which a handle is stuck.
    if !module.is_plain_data(part_type)
        && let Some(name) = module.name(variable)
    {
        module.set_name(id, &name);
    }

    // A variable that holds a buffer's address must say whether that may alias.
    if module.as_type(part_type).without_arrays().class() == Some(StorageClass::PhysicalStorageBuffer) {
        module.decorate(id, Decoration::AliasedPointer, &[]);
    }
    for &record in records {
        let mut record = module.inst(record).to_owned();
        if record.instruction() == DebugOp::DebugDeclare.0
            && module.import_set(record.set()) == ExtSet::ShaderDebugInfo
        {
            record.put(DebugOperand::Described, id);
            record.args.push(module.uint(part));
            module.insert(
                At::Before(record.id),
                record.id,
                record.op,
                record.ty,
                &record.args,
                &record.literals,
            );
        }
    }
    id
}

fn relaxed_members(module: &Module, ty: Id) -> BTreeSet<u32> {
    let relaxed = module.member_decorations(ty).filter(|found| found.1 == Decoration::RelaxedPrecision);
    relaxed.map(|found| found.0).collect()
}

/// Counts the parts at every level that may be split. Data must not keep a handle beside it from coming out.
fn has_few_parts(module: &Module, ty: Id, max_parts: u32, limit: u64) -> bool {
    let holds_handle = !module.is_plain_data(ty);
    let (mut pending, mut total) = (vec![(ty, 1u64)], 0u64);
    while let Some((ty, copies)) = pending.pop() {
        total = total.saturating_add(copies);
        if total.saturating_add(pending.len() as u64) > limit + 1 {
            return false;
        }
        match module.op(ty) {
            _ if holds_handle && module.is_plain_data(ty) => {}
            _ if total > 1 && module.part_count(ty) > Some(max_parts) => {}
            Op::TypeStruct => pending.extend(module.args(ty).iter().map(|&member| (member, copies))),
            Op::TypeArray => {
                let count = u64::from(module.part_count(ty).unwrap_or(1));
                pending.push((module.inst(ty).element_type(), copies.saturating_mul(count)));
            }
            _ => {}
        }
    }
    true
}

//! A run-time index into an array of descriptors becomes a switch with a constant index in each case.
//!
//! Handles cannot meet in a phi, so the switch goes around each instruction that finally uses one, and every
//! case has its own copy of the chains, loads and `OpSampledImage` that lead there.

mod gradients;
mod neighbours;

use std::cell::LazyCell;

use spvforge_plugin_api::prelude::*;

use crate::family::{DynamicIndex, Family};
use crate::support::code::Style;
use crate::support::pointers::{self};
use crate::support::types::{Types, holds, peel_arrays};
use crate::support::walk;

const KEY: &str = "images.dynamic_index";
/// How many instructions all cases together may have, whatever lengths the module claims.
const MAX_COPIES: usize = 1 << 19;
/// SPIR-V's limit.
const MAX_CASES: u32 = 16383;

pub fn lower_dynamic_indices(module: &mut Module, family: &Family, types: &Types) -> Result<()> {
    if family.images.dynamic_index == DynamicIndex::Native || !module.is_shader() {
        return Ok(());
    }
    switch_all(module, &module.globals(Op::Variable), Some(family), types)?;
    // Only a variable pointer or a bindless handle can still lead to a descriptor that differs between invocations.
    if module.has_capability(Capability::ShaderNonUniform)
        && !module.has_capability(Capability::VariablePointers)
        && !module.has_capability(Capability::BindlessTextureNV)
    {
        for id in walk::chosen(module, |inst| inst.has(flag::NON_UNIFORM)) {
            module.undecorate(id, Decoration::NonUniform);
        }
    }
    Ok(())
}

/// Turns each run-time index into an array of descriptors of a constant length into a switch over constant indices.
#[pass]
pub fn switch_descriptors(
    module: &mut Module,
    /// Only where the elements are structs of descriptors, which must be split before Vulkan takes them.
    only_structs: bool,
) -> Result<()> {
    let is_wanted = |&variable: &Id| {
        let held = module.type_of(variable).pointee();
        let is_group = held.without_arrays().op == Op::TypeStruct && !held.without_arrays().is_block();
        held.op.is_array()
            && (is_group || !only_structs)
            && peel_arrays(module, held.id).0.iter().all(|&array| module.part_count(array).is_some())
    };
    let variables: Vec<Id> = module.globals(Op::Variable).into_iter().filter(is_wanted).collect();
    if module.is_shader() && !variables.is_empty() {
        switch_all(module, &variables, None, &Types::new(module))
    } else {
        Ok(())
    }
}

fn switch_all(module: &mut Module, variables: &[Id], family: Option<&Family>, types: &Types) -> Result<()> {
    let mut switcher = Switcher { family, types, arrays: IdMap::default(), copies: 0 };
    let (carriers, users) = switcher.trace(module, variables)?;
    for function in module.functions().into_iter().filter(|_| !carriers.is_empty()).collect::<Vec<_>>() {
        let insts = module.function(function).body().map(|inst| inst.id);
        // The last goes first, so that each split moves only what the one before left.
        let mut pending: Vec<Id> = insts.filter(|&inst| users.contains(inst)).collect();
        while let Some(user) = pending.pop() {
            pending.extend(switcher.wrap(module, user)?);
        }
        module.localise_sampled_images(function);
    }
    remove_unused(module, carriers);
    Ok(())
}

fn remove_unused(module: &mut Module, mut pending: Vec<Id>) {
    while let Some(id) = pending.pop() {
        if !module.is_removed(id) && module.use_count(id) == 0 {
            let args = Args::from_slice(module.args(id));
            module.remove(id);
            pending.extend(args.into_iter().filter(|&arg| is_step(module.op(arg))));
        }
    }
}

fn is_step(op: Op) -> bool {
    op.is_inner_chain() || matches!(op, Op::CopyObject | Op::SampledImage | Op::Image | Op::ImageTexelPointer)
}

struct Switcher<'a> {
    /// With one, every index must go.
    family: Option<&'a Family>,
    types: &'a Types,
    /// For each pointer to an array of descriptors: its array types, from the outside in.
    arrays: IdMap<Vec<Id>>,
    copies: usize,
}

impl Switcher<'_> {
    fn refusal(&self, at: Id, cause: &str) -> Error {
        self.family.map_or_else(|| Error::at(at, cause), |family| family.refusal(at, KEY, cause))
    }

    /// Whether it only hands on a descriptor, or a pointer to or into one.
    fn is_carrier(&self, module: &Module, id: Id) -> bool {
        let inst = module.inst(id);
        let is_handle = || self.types.holds(module, inst.ty) & holds::HANDLE != 0;
        match inst.op {
            Op::Load => {
                is_handle() && module.type_of(inst.pointer()).class() == Some(StorageClass::UniformConstant)
            }
            Op::CopyObject => is_handle() || module.op(inst.ty) == Op::TypePointer,
            op => is_step(op),
        }
    }

    /// The run-time indices by which a chain chooses a descriptor, each with the array's type.
    fn dynamic_indices(&self, module: &Module, id: Id) -> Vec<(Id, Id)> {
        let inst = module.inst(id);
        let arrays = inst.op.is_inner_chain().then(|| self.arrays.get(inst.base())).flatten();
        let indices = pointers::indexes_of(&inst).iter().copied().zip(arrays.into_iter().flatten().copied());
        indices.filter(|&(index, _)| !module.is_global(index)).collect()
    }

    /// The instructions that carry a descriptor that is chosen at run time, and those that finally use one.
    fn trace(&mut self, module: &Module, variables: &[Id]) -> Result<(Vec<Id>, IdSet)> {
        let mut carriers = Vec::new();
        for &variable in variables {
            use StorageClass as S;
            if !matches!(
                module.type_of(variable).class(),
                Some(S::UniformConstant | S::Uniform | S::StorageBuffer)
            ) {
                continue;
            }
            let (arrays, element) = peel_arrays(module, module.type_of(variable).pointee().id);
            // OpenGL has plain data in `UniformConstant`.
            let is_descriptor = module.type_of(variable).class() != Some(S::UniformConstant)
                || self.types.holds(module, element) & holds::HANDLE != 0;
            if is_descriptor && !arrays.is_empty() {
                self.arrays.insert(variable, arrays);
                self.trace_array(module, variable, &mut carriers)?;
            }
        }
        let (mut seen, mut users, mut next) = (IdSet::default(), IdSet::default(), 0);
        let needy = LazyCell::new(|| neighbours::functions_that_need_them(module));
        while let Some(&carrier) = carriers.get(next) {
            for Use { user, index } in module.uses(carrier) {
                let inst = module.inst(user);
                let hands_on = matches!(inst.op, Op::Phi | Op::Select)
                    || inst.op == Op::Store && inst.has_at(index, Operand::Object);
                if self.is_carrier(module, user) {
                    carriers.extend(seen.insert(user).then_some(user));
                } else if hands_on || inst.has(flag::TERMINATOR) || self.yields_handle(module, &inst) {
                    let cause = "a descriptor that is chosen at run time must be used where it is chosen";
                    return Err(self.refusal(user, cause));
                } else if inst.op == Op::FunctionCall && needy.contains(inst.function()) {
                    // Whatever the index says: only the callee may have the `NonUniform`.
                    let cause = "a call that was not inlined takes a descriptor that is chosen at run time, and a \
                                 switch around it would split its derivatives, barriers or subgroup operations";
                    return Err(self.refusal(user, cause));
                } else {
                    users.insert(user);
                }
            }
            next += 1;
        }
        Ok((carriers, users))
    }

    fn yields_handle(&self, module: &Module, inst: &Inst<'_>) -> bool {
        match module.storage_class(inst.ty) {
            Some(class) => class != StorageClass::PhysicalStorageBuffer,
            None => has_value(module, inst.ty) && self.types.holds(module, inst.ty) & holds::HANDLE != 0,
        }
    }

    fn trace_array(&mut self, module: &Module, variable: Id, dynamic: &mut Vec<Id>) -> Result<()> {
        let tree = pointers::Tree::of(module, variable);
        for &pointer in &tree.pointers[1..] {
            let step = module.inst(pointer);
            let source = step.pointer_source().unwrap_or_default();
            if step.op.has_element_index() && self.arrays.contains(source) {
                return Err(self.refusal(pointer, "an array of descriptors cannot be handed on"));
            }
            let rest =
                self.arrays.get(source).and_then(|arrays| arrays.get(pointers::indexes_of(&step).len()..));
            if let Some(rest) = rest.filter(|rest| !rest.is_empty()) {
                self.arrays.insert(pointer, rest.to_vec());
            }
            for (_, array) in self.dynamic_indices(module, pointer) {
                let cause = match module.part_count(array) {
                    _ if self
                        .family
                        .is_some_and(|family| family.images.dynamic_index == DynamicIndex::Error) =>
                    {
                        "the device cannot choose a descriptor at run time"
                    }
                    None => "a switch needs an array of descriptors whose length is a constant",
                    Some(length) if length > MAX_CASES => "the array has too many descriptors for a switch",
                    Some(_) => {
                        dynamic.push(pointer);
                        continue;
                    }
                };
                return Err(self.refusal(pointer, cause));
            }
        }
        let loses_sight = |found: &&Use| {
            let user = module.inst(found.user);
            user.op != Op::Load && self.arrays.contains(user.args[found.index as usize])
        };
        match tree.ends.iter().find(loses_sight) {
            Some(found) => Err(self.refusal(found.user, "an array of descriptors cannot be handed on")),
            None => Ok(()),
        }
    }

    /// Puts a switch over one run-time index around `user`. Returns its copies, which may have another.
    fn wrap(&mut self, module: &mut Module, user: Id) -> Result<Vec<Id>> {
        let carried =
            |id| module.args(id).iter().copied().filter(|&arg| self.is_carrier(module, arg)).collect();
        let slice = walk::parts_first(user, carried);
        let indices: Vec<_> = slice.iter().flat_map(|&id| self.dynamic_indices(module, id)).collect();
        let Some(&(index, _)) = indices.first() else { return Ok(Vec::new()) };
        let arrays = indices.iter().filter(|found| found.0 == index);
        let length = arrays.filter_map(|found| module.part_count(found.1)).min().unwrap_or(1).max(1);
        self.copies += length as usize * slice.len();
        if self.copies > MAX_COPIES {
            return Err(self.refusal(user, "the switches over descriptors would be too large"));
        }
        let style = self.family.map_or_else(Style::default, |family| Style::new(module, family));
        if slice
            .iter()
            .chain(indices.iter().map(|found| &found.0))
            .any(|&id| module.has(id, flag::NON_UNIFORM))
        {
            gradients::make_explicit(&mut style.before(module, user), user)
                .map_err(|cause| self.refusal(user, cause))?;
        }
        let (selector, index_type) = (style.before(module, user).as_word(index, false), module.ty(index));
        let (is_value, mut copies) = (has_value(module, module.ty(user)), Vec::new());
        // The first case is the default, since an index out of range is undefined.
        let joined = module.before(user).switch(selector, 0..length, |b, value| {
            let (constant, at) = (b.constant(index_type, &[value.into()]), b.position());
            let pairs = b.duplicate(&slice, &[IdPair { from: index, to: constant }], at);
            for pair in &pairs {
                if let Some(arrays) = self.arrays.get(pair.from) {
                    self.arrays.insert(pair.to, arrays.clone());
                }
            }
            copies.push(pairs[pairs.len() - 1].to);
            copies.last().copied().filter(|_| is_value)
        });
        joined.into_iter().for_each(|phi| module.replace_uses(user, phi));
        module.remove(user);
        for &carrier in slice.iter().rev().skip(1) {
            if module.use_count(carrier) == 0 {
                module.remove(carrier);
            }
        }
        Ok(copies)
    }
}

fn has_value(module: &Module, ty: Id) -> bool {
    !ty.is_none() && module.op(ty) != Op::TypeVoid
}

//! Removes what the lowering left unused, and declares just the capabilities that the rest needs.

mod capabilities;

use spvforge_plugin_api::prelude::*;

use crate::family::Family;
use crate::features;
use crate::support::pointers;
use crate::support::types::Types;

/// What the code that remains has in it.
#[derive(Default)]
struct Survey {
    result_types: IdSet,
    /// The [`holds`](crate::support::types::holds) bits of the results of the instructions that the lowering made.
    made: u8,
    has_bit_fields: bool,
    has_non_uniform: bool,
}

/// Handles from `first_new` on were made by the lowering.
pub fn finish(module: &mut Module, family: &Family, types: &Types, first_new: u32) -> Result<()> {
    let mut survey = Survey::default();
    for function in module.children(section::FUNCTIONS) {
        survey.sweep_function(module, types, function, first_new);
    }
    survey.sweep_globals(module, types, family);
    for variable in module.globals(Op::Variable) {
        features::check_type(
            family,
            pointers::first_user(module, variable),
            types.target(module, variable).holds,
        )?;
    }
    capabilities::update(module, family, types, &survey)
}

impl Survey {
    fn sweep_function(&mut self, module: &mut Module, types: &Types, function: Id, first_new: u32) {
        let insts = [module.parameters(function), module.function(function).body_in_order()].concat();
        self.result_types.insert(module.ty(function));
        for id in insts.into_iter().rev() {
            let inst = module.inst(id);
            let is_new = id.0 >= first_new && !inst.ty.is_none() && inst.op != Op::FunctionParameter;
            if is_new && inst.is_pure() && module.use_count(id) == 0 {
                module.remove(id);
                continue;
            }
            self.result_types.insert(inst.ty);
            self.has_non_uniform |= inst.has(flag::NON_UNIFORM);
            if is_new {
                self.made |= types.holds(module, inst.ty);
                self.has_bit_fields |= matches!(inst.op, Op::BitFieldUExtract | Op::BitFieldSExtract);
            }
        }
    }

    /// Debug information keeps what it names, but for the types that the device lacks.
    fn sweep_globals(&mut self, module: &mut Module, types: &Types, family: &Family) {
        for inst in module.insts(section::TRAILER).chain(module.insts(section::LOCATIONS)) {
            self.result_types.insert(inst.ty);
        }
        // The globals are not in order until the pass ends, so each goes when its last user has gone.
        let (mut pending, mut typed) = (module.children(section::GLOBALS), IdMap::<u32>::default());
        pending.iter().for_each(|&id| *typed.get_or_insert_with(module.ty(id), || 0) += 1);
        while let Some(id) = pending.pop() {
            let inst = module.inst(id);
            let is_constant =
                inst.op.class() == OpClass::ConstantCreation && !inst.has(flag::OTHER_DECORATION);
            let is_unused =
                (is_constant || inst.op == Op::Undef || inst.op.is_type() && inst.op.has_result())
                    && module.use_count(id) == 0
                    && !self.result_types.contains(id)
                    && typed.get(id).is_none_or(|&count| count == 0);
            let is_lacked = || !inst.ty.is_none() && types.holds(module, inst.ty) & family.widened != 0;
            if is_unused && (is_lacked() || module.weak_uses(id).is_empty()) {
                *typed.get_or_insert_with(inst.ty, || 1) -= 1;
                pending.extend(inst.args.iter().chain([&inst.ty]));
                module.remove(id);
            }
        }
        self.has_non_uniform |= module.insts(section::GLOBALS).any(|inst| inst.has(flag::NON_UNIFORM));
    }
}

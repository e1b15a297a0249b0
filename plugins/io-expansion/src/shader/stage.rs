//! 16-bit inputs and outputs become 32-bit ones with the same values, at the same locations.

use spvforge_plugin_api::prelude::*;

use super::by_parts;
use crate::family::Family;
use crate::support::pointers::{self, Tree};
use crate::support::type_map::{Form, TypeMap};
use crate::support::types::{Types, holds};
use crate::support::walk;
use crate::widen;

pub fn widen_interface(module: &mut Module, family: &Family, types: &Types, variables: &[Id]) -> Result<()> {
    let mut map = TypeMap::new(Form::Interface, holds::NARROW, |_| true);
    for &variable in variables {
        let (Some(class), held) = (module.type_of(variable).class(), types.target(module, variable).holds)
        else {
            continue;
        };
        let is_stage_io = matches!(class, StorageClass::Input | StorageClass::Output);
        if is_stage_io && family.widens_stage_io && held & holds::NARROW != 0 {
            widen_variable(module, family, types, &mut map, variable)?;
            report(module, variable, class);
        } else if widen::is_payload(class) && held & family.widened != 0 {
            report(module, variable, class);
        }
    }
    Ok(())
}

fn report(module: &Module, variable: Id, class: StorageClass) {
    let location = module.decoration_value(variable, Decoration::Location);
    let place = location.map_or(String::new(), |location| format!(" at location {location}"));
    let message = format!(
        "the {class} variable{place} is now 32 bits wide: lower the stages that share it for the same family"
    );
    let remark = Remark::for_host("widened-interface", message).with("storage_class", class.to_string());
    module.remark(location.into_iter().fold(remark, |remark, location| remark.with("location", location)));
}

fn widen_variable(
    module: &mut Module,
    family: &Family,
    types: &Types,
    map: &mut TypeMap,
    variable: Id,
) -> Result<()> {
    let block = module.type_of(variable).pointee().without_arrays().id;
    if module.has_decoration(variable, Decoration::Offset)
        || module.member_decorations(block).any(|found| found.1 == Decoration::Offset)
    {
        let cause = "widening an output would change what transform feedback writes";
        return Err(family.refusal(pointers::first_user(module, variable), "io16", cause));
    }
    for Use { user, index } in Tree::of(module, variable).ends {
        let inst = module.inst(user);
        let is_narrow = types.target(module, inst.args[index as usize]).holds & holds::NARROW != 0;
        match inst.op {
            _ if !is_narrow => {}
            Op::Load | Op::Store if inst.has_at(index, Operand::Pointer) => {
                by_parts::split(module, types, user).map_err(|cause| family.refusal(user, "io16", cause))?
            }
            // An interpolation.
            Op::ExtInst if inst.ext_operands().first() == inst.args.get(index as usize) => {}
            _ => {
                return Err(family.refusal(
                    user,
                    "io16",
                    "a 16-bit input or output can only be loaded, stored and interpolated",
                ));
            }
        }
    }
    let tree = Tree::of(module, variable);
    for &pointer in &tree.pointers {
        let mut inst = module.inst(pointer).to_owned();
        let ty = map.map(module, inst.ty);
        if let (Op::Variable, [initializer]) = (inst.op, &mut inst.args[..]) {
            *initializer = widen_constant(module, map, *initializer).ok_or_else(|| {
                family.refusal(
                    variable,
                    "io16",
                    "an output cannot be widened if specialization decides its initializer",
                )
            })?;
        }
        module.update(pointer, inst.op, ty, &inst.args, &inst.literals);
        // It meant nothing for 16 bits, and need not hold all of a half's range.
        module.undecorate(pointer, Decoration::RelaxedPrecision);
    }
    for Use { user, .. } in tree.ends {
        let inst = module.inst(user).to_owned();
        let narrow = if inst.op == Op::Store { module.ty(inst.object()) } else { inst.ty };
        let Some(shape) = module.numeric(narrow).filter(|shape| shape.kind != Kind::Bool && shape.width < 32)
        else {
            continue;
        };
        let wide = map.map(module, narrow);
        let conversion = match shape.kind {
            Kind::Float => Op::FConvert,
            _ if shape.is_signed => Op::SConvert,
            _ => Op::UConvert,
        };
        let mut b = module.before(user).with_decorations(0);
        if inst.op == Op::Store {
            let value = b.emit(conversion, wide, &[inst.object()], &[]);
            module.set(user, Operand::Object, value);
        } else {
            let value = b.emit(inst.op, wide, &inst.args, &inst.literals);
            let value = b.emit(conversion, narrow, &[value], &[]);
            module.replace(user, value);
        }
    }
    Ok(())
}

fn widen_constant(module: &mut Module, map: &mut TypeMap, constant: Id) -> Option<Id> {
    let mut widened = IdMap::default();
    for part in walk::parts_first(constant, |part| Args::from_slice(module.args(part))) {
        let inst = module.is_constant(part).then(|| module.inst(part).to_owned())?;
        let ty = map.map(module, inst.ty);
        let new = match module.scalar(part) {
            _ if ty == inst.ty => part,
            Some(value) if value.kind == Kind::Float => module.splat_float(ty, value.float()),
            Some(value) if module.numeric(ty)?.is_signed => module.splat(ty, value.signed()),
            Some(value) => module.constant(ty, &[value.bits]),
            None => {
                let parts: Args =
                    inst.args.iter().map(|&part| widened.get(part).copied()).collect::<Option<_>>()?;
                module.intern(inst.op, ty, &parts, &[])
            }
        };
        widened.insert(part, new);
    }
    widened.get(constant).copied()
}

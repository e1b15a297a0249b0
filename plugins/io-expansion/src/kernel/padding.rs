//! The module's own variables are aligned and padded to whole cells, so that no access leaves them.

use spvforge_plugin_api::prelude::*;

use super::{overhangs, space_of};
use crate::family::Family;
use crate::support::pointers::Tree;
use crate::support::types::{Types, holds, round_up};

/// The caller decides where a struct argument lies. So one `OpCopyMemory` fetches it, and stays.
pub fn copy_by_value_arguments(module: &mut Module) {
    for function in module.functions() {
        for parameter in module.parameters(function) {
            if module.has_parameter_attribute(parameter, FunctionParameterAttribute::ByVal)
                && module.use_count(parameter) > 0
            {
                let variable = module.add_variable(function, module.type_of(parameter).pointee().id, None);
                if let Some(stated) = module.decoration_value(parameter, Decoration::Alignment) {
                    module.decorate(variable, Decoration::Alignment, &[stated]);
                }
                let (ty, at) = (module.ty(parameter), module.after_head(module.parent(variable)));
                module.update(variable, Op::Variable, ty, &[], &[StorageClass::Function.0]);
                module.replace_uses(parameter, variable);
                module.insert(at, Id::NONE, Op::CopyMemory, Id::NONE, &[variable, parameter], &[]);
            }
        }
    }
}

pub fn alignment_of(module: &Module, types: &Types, variable: Id) -> u64 {
    let stated = module.decoration_value(variable, Decoration::Alignment).map(u64::from);
    stated.unwrap_or_else(|| types.target(module, variable).alignment)
}

pub fn pad_variables(module: &mut Module, family: &Family, types: &Types, registers: &IdSet) {
    for variable in module.globals(Op::Variable) {
        let is_imported = module.inst(variable).initializer().is_none()
            && module.has_decoration(variable, Decoration::LinkageAttributes)
            && module.type_of(variable).class() != Some(StorageClass::Workgroup);
        if !is_imported && !is_only_printed(module, variable) {
            pad(module, family, types, variable, At::EndOf(section::GLOBALS));
        }
    }
    for function in module.functions() {
        let at = module.after_head(module.entry_block(function));
        for variable in module.function(function).variables() {
            if !registers.contains(variable) {
                pad(module, family, types, variable, at);
            }
        }
    }
}

/// Drivers want a format string as a plain array.
fn is_only_printed(module: &Module, variable: Id) -> bool {
    Tree::of(module, variable).ends.iter().all(|found| {
        let user = module.inst(found.user);
        user.op == Op::ExtInst
            && module.import_set(user.set()) == ExtSet::OpenCl
            && user.instruction() == OpenCl::printf.0
    })
}

/// A variable that needs padding becomes a struct, and a pointer to its first member, made at `at`, stands for it.
fn pad(module: &mut Module, family: &Family, types: &Types, variable: Id, at: At) {
    let (inst, facts) = (module.inst(variable).to_owned(), types.target(module, variable));
    let class = inst.storage_class();
    // A generic pointer may reach any of them by words.
    let is_generic = module.has_capability(Capability::GenericPointer);
    let Some(space) = space_of(family, class).filter(|&space| overhangs(space) || is_generic) else { return };
    if facts.holds & holds::HANDLE != 0 && module.type_of(variable).pointee().op != Op::TypeStruct {
        return;
    }
    if alignment_of(module, types, variable) < space.unit.into() {
        module.undecorate(variable, Decoration::Alignment);
        module.decorate(variable, Decoration::Alignment, &[space.unit.max(facts.alignment as u32)]);
    }
    let missing = match facts.holds & holds::UNSIZED {
        0 => (round_up(facts.size, space.unit.into()) - facts.size) as u32,
        _ => space.unit,
    };
    if missing == 0 {
        return;
    }
    let element_bytes = 1 << missing.trailing_zeros().min(2);
    let (element, length) = (module.int_type(element_bytes * 8, false), module.uint(missing / element_bytes));
    let filler = module.intern(Op::TypeArray, Id::NONE, &[element, length], &[]);
    let padded =
        module.intern(Op::TypeStruct, Id::NONE, &[module.type_of(variable).pointee().id, filler], &[]);
    let initializer = inst.initializer().map(|contents| {
        let parts = [contents, module.zero(filler)];
        match module.is_constant(contents) {
            true => module.intern(Op::ConstantComposite, padded, &parts, &[]),
            false if module.op(contents) == Op::Undef => module.undef(padded),
            false => module.add_global(Op::SpecConstantComposite, padded, &parts, &[]),
        }
    });
    let (uses, ty, zero) = (module.uses(variable), module.pointer_type(class, padded), module.uint(0));
    module.update(variable, Op::Variable, ty, initializer.as_slice(), &inst.literals);
    let (chain, args) = (Op::InBoundsPtrAccessChain, [variable, zero, zero]);
    let mut contents = IdMap::default();
    for Use { user, index } in uses {
        let function = module.function_of(user).unwrap_or(section::GLOBALS);
        let pointer = *contents.get_or_insert_with(function, || match function {
            section::GLOBALS => {
                module.insert(at, Id::NONE, Op::SpecConstantOp, inst.ty, &args, &[chain.0.into()])
            }
            _ if inst.parent != section::GLOBALS => module.insert(at, Id::NONE, chain, inst.ty, &args, &[]),
            _ => {
                let start = module.after_head(module.entry_block(function));
                module.insert(start, Id::NONE, chain, inst.ty, &args, &[])
            }
        });
        module.set_arg(user, index, pointer);
    }
}

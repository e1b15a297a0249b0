//! Marks the buffers that nothing writes, so that a driver may read them through a cache.

use rustc_hash::FxHashSet;
use spvforge_plugin_api::prelude::*;

use crate::shader::buffers::{binding_of, is_storage_buffer};
use crate::support::pointers::Tree;
use crate::support::types::{Types, peel_arrays};

pub fn mark_buffers(module: &mut Module, types: &Types, variables: &[Id]) {
    let mut buffers = variables.to_vec();
    buffers.retain(|&variable| is_storage_buffer(module, variable));
    let written = buffers.iter().filter(|&&buffer| may_be_written(module, buffer, &IdSet::default()));
    // Variables that share a binding are one buffer.
    let written: FxHashSet<_> = written.map(|&buffer| binding_of(module, buffer)).collect();
    for buffer in buffers {
        if !written.contains(&binding_of(module, buffer))
            && module.use_count(buffer) > 0
            && can_be_marked(module, buffer)
            && !expects_writes(module, types, buffer)
            && !module.has_decoration(buffer, Decoration::NonWritable)
        {
            module.decorate(buffer, Decoration::NonWritable, &[]);
        }
    }
}

/// Only a block or a plain array of blocks can.
fn can_be_marked(module: &Module, buffer: Id) -> bool {
    let (arrays, block) = peel_arrays(module, module.type_of(buffer).pointee().id);
    arrays.len() <= 1 && module.as_type(block).is_block()
}

/// Whether the shader wants to see what is written in another way: by another stage, queue or binding.
fn expects_writes(module: &Module, types: &Types, buffer: Id) -> bool {
    let watches = |found: &Use| {
        let inst = module.inst(found.user).to_owned();
        match inst.op {
            Op::Load => !MemoryOperands::of(&inst).is_private(),
            Op::CopyMemory => !MemoryOperands::of_copy(&inst)[1].is_private(),
            op => op == Op::AtomicLoad,
        }
    };
    !types.demands(module, buffer).is_empty()
        || module.has_decoration(buffer, Decoration::Aliased)
        || Tree::of(module, buffer).ends.iter().any(watches)
}

pub fn mark_arguments(module: &mut Module, registers: &IdSet) {
    use FunctionParameterAttribute as A;
    for parameter in
        module.functions().into_iter().flat_map(|function| module.parameters(function)).collect::<Vec<_>>()
    {
        if module.type_of(parameter).class() == Some(StorageClass::CrossWorkgroup)
            && ![A::NoWrite, A::NoReadWrite]
                .into_iter()
                .any(|stated| module.has_parameter_attribute(parameter, stated))
            && !may_be_written(module, parameter, registers)
        {
            module.decorate(parameter, Decoration::FuncParamAttr, &[A::NoWrite.0]);
        }
    }
}

/// True also if the pointer goes where it cannot be followed.
fn may_be_written(module: &Module, pointer: Id, registers: &IdSet) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![pointer]);
    while let Some(root) = pending.pop() {
        for Use { user, index } in Tree::of(module, root).ends {
            let inst = module.inst(user);
            let is = |name| inst.has_at(index, name);
            match inst.op {
                Op::Load | Op::AtomicLoad if is(Operand::Pointer) => {}
                Op::CopyMemory | Op::CopyMemorySized if is(Operand::Source) => {}
                Op::ArrayLength | Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => {}
                Op::Phi | Op::Select => {
                    pending.extend(seen.insert(user).then_some(user));
                }
                // Unoptimised code keeps each pointer in a variable.
                Op::Store if is(Operand::Object) && seen.contains(&inst.pointer()) => {}
                Op::Store if is(Operand::Object) && registers.contains(inst.pointer()) => {
                    seen.insert(inst.pointer());
                    let users = module.uses(inst.pointer()).into_iter().map(|found| found.user);
                    pending.extend(users.filter(|&user| module.op(user) == Op::Load));
                }
                _ => return true,
            }
        }
    }
    false
}

//! Vulkan allows one level of array around a descriptor, and HLSL several.

use spvforge_plugin_api::prelude::*;

use super::{keep_only_chains, refusal};

/// Makes an array of arrays of descriptors one array, row after row, at the same binding.
#[pass(preserves = ControlFlow)]
pub fn flatten_descriptors(module: &mut Module) -> Result<()> {
    for variable in module.globals(Op::Variable) {
        let (class, held) = (module.inst(variable).storage_class(), module.type_of(variable).pointee());
        let element = held.without_arrays();
        let is_descriptor = match class {
            StorageClass::UniformConstant => {
                element.op.is_handle() || element.op == Op::TypeAccelerationStructureKHR
            }
            _ => {
                matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer)
                    && element.op == Op::TypeStruct
            }
        };
        let levels = std::iter::successors(Some(held.id), |&ty| module.inst(ty).get(Operand::ElementType));
        let lengths: Vec<Option<u32>> =
            levels.take_while(|&ty| ty != element.id).map(|ty| module.part_count(ty)).collect();
        if !is_descriptor || lengths.len() < 2 {
            continue;
        }
        let (is_unbounded, element) = (held.op == Op::TypeRuntimeArray, element.id);
        let total =
            lengths[is_unbounded.into()..].iter().try_fold(1u32, |total, &length| total.checked_mul(length?));
        let total = total.ok_or_else(|| {
            refusal(module, variable, variable, "needs constant lengths whose product fits in 32 bits")
        })?;
        redirect(module, variable, &lengths)?;
        let flat = if is_unbounded {
            module.intern(Op::TypeRuntimeArray, Id::NONE, &[element], &[])
        } else {
            let length = module.uint(total);
            module.intern(Op::TypeArray, Id::NONE, &[element, length], &[])
        };
        let ty = module.pointer_type(class, flat);
        module.set_type(variable, ty);
    }
    Ok(())
}

fn redirect(module: &mut Module, variable: Id, lengths: &[Option<u32>]) -> Result<()> {
    // Each pointer that stops short of a descriptor, with its indices so far.
    let (mut partial, mut whole) = (vec![(variable, Args::new())], Vec::new());
    for next in 0.. {
        let Some((pointer, outer)) = partial.get(next).cloned() else { break };
        keep_only_chains(module, pointer, variable)?;
        for found in module.uses(pointer) {
            let indexes: Args = outer.iter().chain(module.inst(found.user).indexes()).copied().collect();
            module.inherit_decorations(found.user, module.inst(pointer).flags & flag::NON_UNIFORM);
            if indexes.len() < lengths.len() { &mut partial } else { &mut whole }.push((found.user, indexes));
        }
    }
    for (chain, indexes) in whole {
        let (own, inner) = indexes.split_at(lengths.len());
        let flags = own.iter().chain([&chain]).fold(0, |flags, &id| flags | module.inst(id).flags);
        let (word, mut b) =
            (module.int_type(32, false), module.before(chain).with_decorations(flags & flag::NON_UNIFORM));
        let mut flat = b.resize(own[0], word, true);
        for (&index, length) in own.iter().zip(lengths).skip(1) {
            let (length, index) = (b.uint(length.unwrap_or(1)), b.resize(index, word, true));
            let row = b.binary(Op::IMul, flat, length);
            flat = b.binary(Op::IAdd, row, index);
        }
        module.set_args(chain, &[&[variable, flat], inner].concat());
    }
    partial.into_iter().skip(1).rev().for_each(|(pointer, _)| module.remove(pointer));
    Ok(())
}

//! The blocks that the host fills: which of them are retyped, and what the host must know of that.

use std::collections::BTreeMap;

use spvforge_plugin_api::prelude::*;

use super::blocks::{Block, Blocks};
use crate::access::place::{Memory, Shape, Sharing};
use crate::family::{Family, NarrowStore, Space};
use crate::limits;
use crate::support::pointers::{self, Tree};
use crate::support::types::{Types, holds, peel_arrays};

/// Far above any device's push constants. A run-time index costs a load for each word.
const MAX_PUSH_BYTES: u64 = 4096;

pub fn block_of(module: &Module, variable: Id) -> Id {
    module.type_of(variable).pointee().without_arrays().id
}

pub fn is_storage_buffer(module: &Module, variable: Id) -> bool {
    match module.type_of(variable).class() {
        Some(StorageClass::Uniform) => {
            module.has_decoration(block_of(module, variable), Decoration::BufferBlock)
        }
        class => class == Some(StorageClass::StorageBuffer),
    }
}

/// Its descriptor set and binding.
pub fn binding_of(module: &Module, variable: Id) -> Option<(u32, u32)> {
    let set = module.decoration_value(variable, Decoration::DescriptorSet).unwrap_or(0);
    Some((set, module.decoration_value(variable, Decoration::Binding)?))
}

/// A remark for the host that says which binding it is about.
pub fn binding_remark(module: &Module, variable: Id, name: &str, duty: &str) -> Remark {
    match binding_of(module, variable) {
        Some((set, binding)) => Remark::for_host(name, format!("set {set}, binding {binding}: {duty}"))
            .with("set", set)
            .with("binding", binding),
        None => Remark::for_host(name, duty),
    }
}

pub fn space_of<'a>(module: &Module, family: &'a Family, variable: Id) -> Option<&'a Space> {
    match module.type_of(variable).class()? {
        _ if is_storage_buffer(module, variable) => Some(&family.global),
        StorageClass::ShaderRecordBufferKHR => Some(&family.global),
        StorageClass::Uniform => Some(&family.constant),
        StorageClass::PushConstant => Some(&family.push),
        _ => None,
    }
}

pub fn check_limits(module: &Module, family: &Family, types: &Types, variables: &[Id]) -> Result<()> {
    for &variable in variables {
        if let Some(space) = space_of(module, family, variable) {
            let size = types.facts(module, block_of(module, variable)).size;
            limits::check_variable(module, family, space, variable, size)?;
        }
    }
    Ok(())
}

pub fn plan<'a>(
    module: &Module,
    family: &'a Family,
    types: &Types,
    variables: &[Id],
    blocks: &mut Blocks<'a>,
) -> Result<()> {
    let is_narrow = |variable| {
        space_of(module, family, variable).is_some_and(|space| !space.is_native())
            && types.target(module, variable).holds & holds::NARROW != 0
    };
    let mut rounded = BTreeMap::new();
    for &variable in variables {
        // The ranges of push constants and shader records are whole words already.
        let is_bound = matches!(
            module.type_of(variable).class(),
            Some(StorageClass::Uniform | StorageClass::StorageBuffer)
        );
        if is_bound
            && is_narrow(variable)
            && module.use_count(variable) > 0
            && may_end_inside_word(module, types, variable)
        {
            rounded.entry(binding_of(module, variable)).or_insert(variable);
        }
    }
    for &variable in variables {
        let (Some(space), Some(class)) =
            (space_of(module, family, variable), module.type_of(variable).class())
        else {
            continue;
        };
        let binding = binding_of(module, variable);
        let is_rounded_up = rounded.contains_key(&binding);
        // The rounding shows in the length of any view of the buffer.
        if !(is_narrow(variable) || is_rounded_up && is_measured(module, variable)) {
            continue;
        }
        let may_be_huge = module.has_capability(Capability::Shader64BitIndexingEXT)
            && space.max_bytes.is_none_or(|limit| limit > u32::MAX.into());
        if may_be_huge && is_storage_buffer(module, variable) {
            let cause = "offsets into words have 32 bits, and with 64-bit indexing the buffer may pass 4 GiB";
            return Err(family.refusal(pointers::first_user(module, variable), "global.max_bytes", cause));
        }
        let shape = match class {
            StorageClass::PushConstant => {
                Shape::Members(words_in_use(module, family, types, variable)?.into())
            }
            StorageClass::Uniform if !is_storage_buffer(module, variable) => Shape::Slots,
            _ => Shape::Words,
        };
        let is_aliased = module.has_decoration(variable, Decoration::Aliased);
        let sharing = if is_aliased { Sharing::Any } else { Sharing::Binding(binding) };
        let mut memory = Memory { sharing, ..Memory::of_words(module, family, space, class) };
        if !is_storage_buffer(module, variable) {
            memory.narrow_store = NarrowStore::Error;
        }
        let (arrays, inner) = peel_arrays(module, module.type_of(variable).pointee().id);
        let block = Block { is_rounded_up, ..Block::new(memory, shape, arrays, inner) };
        blocks.add(module, family, types, variable, block)?;
    }
    for variable in rounded.into_values() {
        let duty = "round the size of the buffer, and of its bound range, up to a multiple of 4 bytes";
        module.remark(binding_remark(module, variable, "round-up-buffer", duty).with("multiple", 4));
    }
    Ok(())
}

/// Whether the shader asks for the length of its array.
fn is_measured(module: &Module, variable: Id) -> bool {
    Tree::of(module, variable).ends.iter().any(|found| module.op(found.user) == Op::ArrayLength)
}

fn may_end_inside_word(module: &Module, types: &Types, variable: Id) -> bool {
    let block = block_of(module, variable);
    let last = types.members(module, block).iter().copied().max_by_key(|member| member.offset);
    let open_end = last.filter(|last| {
        module.part_count(last.laid.ty).is_none() && types.holds(module, last.laid.ty) & holds::UNSIZED != 0
    });
    match open_end {
        Some(last) => {
            let (stride, element) = types.element(module, last.laid);
            // An element that the length counts has its padding inside the range.
            !(last.offset | stride).is_multiple_of(4)
                || !types.extent(module, element).is_multiple_of(4) && !is_measured(module, variable)
        }
        None => !types.facts(module, block).size.is_multiple_of(4),
    }
}

/// The words that the members of a push constant block overlap. Its range need hold no other.
fn words_in_use(module: &Module, family: &Family, types: &Types, variable: Id) -> Result<Vec<u32>> {
    let facts = types.target(module, variable);
    if facts.size > MAX_PUSH_BYTES || facts.holds & holds::UNSIZED != 0 {
        let cause = format!(
            "push constants with narrow members need a constant size of at most {MAX_PUSH_BYTES} bytes"
        );
        return Err(family.refusal(pointers::first_user(module, variable), "push.narrow_load", cause));
    }
    let mut is_used = vec![false; facts.size.div_ceil(4) as usize];
    for member in types.members(module, module.type_of(variable).pointee().id).iter() {
        let end = member.offset + types.extent(module, member.laid);
        is_used[(member.offset / 4) as usize..end.div_ceil(4) as usize].fill(true);
    }
    Ok((0..).zip(is_used).filter_map(|(word, is_used)| is_used.then_some(word)).collect())
}

//! Moves shared memory into a storage buffer, of which each work-group has a share.

use spvforge_plugin_api::prelude::*;

use super::blocks::{Block, Blocks};
use super::buffers::{binding_of, binding_remark};
use crate::access::SLOT_BYTES;
use crate::access::place::{Memory, Shape, Sharing};
use crate::family::Family;
use crate::support::code::Style;
use crate::support::emulation::{linear_index, synchronise_also};
use crate::support::pointers::{self, Tree};
use crate::support::types::{Types, holds, round_up};

pub struct Scratch {
    pub variable: Id,
    /// By function: where the work-group's share begins.
    pub first_words: IdMap<Id>,
}

impl Scratch {
    pub fn plan<'a>(
        module: &mut Module,
        family: &'a Family,
        types: &Types,
        blocks: &mut Blocks<'a>,
    ) -> Result<Self> {
        let class = module.storage_buffer_class();
        let memory = Memory {
            sharing: Sharing::Variable(Id::NONE),
            ..Memory::of_words(module, family, &family.global, class)
        };
        let is_compute =
            module.entry_points().all(|entry| entry.execution_model() == ExecutionModel::GLCompute);
        let (mut share, mut functions) = (0, IdMap::default());
        for variable in module.globals(Op::Variable) {
            if module.type_of(variable).class() != Some(StorageClass::Workgroup) {
                continue;
            }
            let (inner, facts) = (module.type_of(variable).pointee().id, types.target(module, variable));
            // Blocks overlay each other.
            let start = if module.has_decoration(inner, Decoration::Block) { 0 } else { share };
            share = share.max(round_up(facts.size.saturating_add(start), SLOT_BYTES.into()));
            let obstacle = match () {
                () if !is_compute => Some("the module has an entry point that is no compute shader"),
                () if facts.holds & holds::UNSIZED != 0 => {
                    Some("specialization decides its size; freeze the constants first")
                }
                () if module.inst(variable).initializer().is_some() => Some("it has an initializer"),
                () if share > family.global.max_bytes.unwrap_or(u64::MAX).min(u32::MAX.into()) => {
                    Some("it is too large for one")
                }
                () => None,
            };
            if let Some(obstacle) = obstacle {
                let cause = format!("shared memory cannot move to a buffer: {obstacle}");
                return Err(family.refusal(pointers::first_user(module, variable), "host.scratch", cause));
            }
            let tree = Tree::of(module, variable);
            for user in tree.pointers.into_iter().chain(tree.ends.into_iter().map(|found| found.user)) {
                module.function_of(user).map(|function| functions.insert(function, ()));
            }
            let mut block = Block::new(memory, Shape::Words, Vec::new(), inner);
            block.in_scratch = Some(start as u32);
            blocks.add(module, family, types, variable, block)?;
        }

        let variable = declare(module, family)?;
        let duty = format!("bind a storage buffer of {share} bytes for each work-group of a dispatch");
        module.remark(
            binding_remark(module, variable, "bind-scratch-buffer", &duty)
                .with("bytes_per_group", share as i64),
        );
        synchronise_also(module, MemorySemantics::UniformMemory);
        let (style, mut first_words) = (Style::new(module, family), IdMap::default());
        for (function, ()) in functions.iter() {
            let mut code = style.at_start(module, function);
            let group = linear_index(&mut code, BuiltIn::WorkgroupId, None, BuiltIn::NumWorkgroups, 32);
            first_words.insert(function, code.scale(group, share / 4));
        }
        Ok(Self { variable, first_words })
    }
}

fn declare(module: &mut Module, family: &Family) -> Result<Id> {
    let set = family.host.scratch_set;
    let bindings = module
        .globals(Op::Variable)
        .into_iter()
        .filter_map(|variable| Some((binding_of(module, variable)?, variable)));
    let taken: Vec<(u32, Id)> =
        bindings.filter(|found| found.0.0 == set).map(|found| (found.0.1, found.1)).collect();
    let after_last = taken.iter().map(|found| found.0.saturating_add(1)).max().unwrap_or(0);
    let binding = family.host.scratch_binding.unwrap_or(after_last);
    if let Some(&(_, owner)) = taken.iter().find(|found| found.0 == binding) {
        let cause = format!("set {set}, binding {binding} is taken, so the scratch buffer cannot have it");
        return Err(family.refusal(owner, "host.scratch_binding", cause));
    }
    let word = module.int_type(32, false);
    let words = module.add_array_type(word, None, 4);
    // In Vulkan's memory model each access says so itself.
    let coherence = (!module.has_capability(Capability::VulkanMemoryModel)).then_some(Decoration::Coherent);
    Ok(module.add_storage_buffer(set, binding, words, coherence.as_slice()))
}

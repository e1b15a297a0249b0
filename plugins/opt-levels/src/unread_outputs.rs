//! Removes the outputs of one stage that the next never reads.

use spvforge_plugin_api::grammar::{MAGIC, MemoryAccess};
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::{Slot, Stage};

use crate::support::presence;

/// Removes the stores to the outputs that the next stage never reads, and the variables that it does not declare.
#[pass(preserves = ControlFlow, changes_results)]
pub fn remove_unread_outputs(
    module: &mut Module,
    /// The file of the binary module with the stage that comes directly after this one.
    next_stage: String,
    /// Keep even the variables that the next stage does not declare.
    keep_interface: bool,
) -> Result<()> {
    if next_stage.is_empty() {
        log::warn!("every output stays, because option `next-stage` names no module");
        return Ok(());
    }
    let unreadable = |cause: &dyn std::fmt::Display| {
        Error::new(format!("cannot read the next stage {next_stage}: {cause}"))
    };
    let bytes = module.read_file(&next_stage).map_err(|error| unreadable(&error))?;
    let inputs = module.stage_inputs_of(&bytes).map_err(|error| unreadable(&error))?;
    let declared = module.declared_inputs_of(&bytes).map_err(|error| unreadable(&error))?;
    if passes_inputs_through(&bytes) || module.has(section::GLOBALS, flag::FROZEN) {
        return Ok(());
    }

    let producers: Vec<Producer<'_>> =
        module.entry_points().map(|inst| Producer::new(&inst, inputs.stages())).collect();
    if producers.iter().all(|producer| producer.consumers.is_empty())
        && let Some(producer) = producers.iter().find(|producer| !followers(producer.model).is_empty())
    {
        return Err(Error::at(
            producer.entry_point,
            format!("no stage in {next_stage} can directly follow this one"),
        ));
    }
    let mut outputs = IdMap::<Vec<&Producer<'_>>>::default();
    for producer in &producers {
        for &id in module.inst(producer.entry_point).interface() {
            if module.op(id) == Op::Variable && module.inst(id).storage_class() == StorageClass::Output {
                outputs.get_or_insert_with(id, Vec::new).push(producer);
            }
        }
    }
    for (variable, producers) in outputs.iter() {
        if !is_seen_elsewhere(module, variable) {
            // Vulkan wants an output for each input, read or not.
            let is_declared = producers.iter().any(|producer| {
                let slots = module.interface_slots(producer.entry_point, variable);
                let next =
                    declared.stages().iter().filter(|stage| followers(producer.model).contains(&stage.model));
                next.into_iter().any(|stage| slots.iter().any(|&slot| stage.reads(slot)))
            });
            prune(module, variable, producers, keep_interface || is_declared);
        }
    }
    Ok(())
}

/// An entry point of this module, with the stages that may come after it.
struct Producer<'a> {
    entry_point: Id,
    model: ExecutionModel,
    consumers: Vec<&'a Stage>,
}

impl<'a> Producer<'a> {
    fn new(entry_point: &Inst<'_>, next: &'a [Stage]) -> Self {
        let model = entry_point.execution_model();
        let consumers = next.iter().filter(|stage| followers(model).contains(&stage.model)).collect();
        Self { entry_point: entry_point.id, model, consumers }
    }

    fn needs(&self, slot: Slot) -> bool {
        self.consumers.is_empty()
            || self.consumers.iter().any(|stage| stage.reads(slot) || is_implicit(slot, stage))
    }
}

fn followers(model: ExecutionModel) -> &'static [ExecutionModel] {
    use ExecutionModel as M;
    match model {
        M::Vertex => &[M::TessellationControl, M::Geometry, M::Fragment],
        M::TessellationControl => &[M::TessellationEvaluation],
        M::TessellationEvaluation => &[M::Geometry, M::Fragment],
        M::Geometry | M::MeshEXT | M::MeshNV => &[M::Fragment],
        _ => &[],
    }
}

/// Whether fixed function may consume the slot on the way to that stage.
fn is_implicit(slot: Slot, next: &Stage) -> bool {
    match slot {
        Slot::BuiltIn(
            BuiltIn::Position | BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance,
        ) => next.model == ExecutionModel::Fragment,
        Slot::BuiltIn(_) => true,
        // Its place is unknown, so it might hold a built-in.
        Slot::Locations { end, .. } => end == u32::MAX,
    }
}

/// Such a geometry stage hands inputs on with no instruction that reads them. Capabilities open a module.
fn passes_inputs_through(bytes: &[u8]) -> bool {
    let decode =
        if bytes.starts_with(&MAGIC.to_le_bytes()) { u32::from_le_bytes } else { u32::from_be_bytes };
    let words: Vec<u32> = bytes.as_chunks().0.iter().skip(5).map(|&word| decode(word)).collect();
    let mut capabilities = words.chunks_exact(2).take_while(|pair| pair[0] as u16 == Op::Capability.0);
    capabilities.any(|pair| pair[1] == Capability::GeometryShaderPassthroughNV.0)
}

/// By transform feedback, which captures what has an offset, or by another module.
fn is_seen_elsewhere(module: &Module, variable: Id) -> bool {
    use Decoration as D;
    presence::interface_decorations(module, &module.inst(variable))
        .any(|(decoration, _)| matches!(decoration, D::Offset | D::Volatile | D::LinkageAttributes))
}

fn prune(module: &mut Module, variable: Id, producers: &[&Producer<'_>], keep_variable: bool) {
    let Some(pointers) = write_only_pointers(module, variable) else { return };
    for pointer in pointers.into_iter().rev() {
        let (mut is_needed, mut is_built_in) = (false, false);
        for producer in producers {
            for slot in module.interface_slots(producer.entry_point, pointer) {
                is_needed |= producer.needs(slot);
                is_built_in |= matches!(slot, Slot::BuiltIn(_));
            }
        }
        if is_needed {
            continue;
        }
        for found in module.uses(pointer) {
            if module.op(found.user) == Op::Store {
                module.remove(found.user);
            }
        }
        // The blocks of built-ins must match between stages.
        let stays = pointer == variable && (keep_variable || is_built_in);
        if !stays && module.use_count(pointer) == 0 {
            module.remove(pointer);
        }
    }
}

/// The variable and the chains into it, each after its base. `None` if anything but a plain store uses one.
fn write_only_pointers(module: &Module, variable: Id) -> Option<Vec<Id>> {
    let (mut pointers, mut next) = (vec![variable], 0);
    while let Some(&pointer) = pointers.get(next) {
        for found in module.uses(pointer) {
            let user = module.inst(found.user);
            if user.has_at(found.index, Operand::Object) || !module.is_editable_code(user.id) {
                return None;
            }
            match user.op {
                Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => pointers.push(user.id),
                Op::Store if !user.memory_access().contains(MemoryAccess::Volatile) => {}
                _ => return None,
            }
        }
        next += 1;
    }
    Some(pointers)
}

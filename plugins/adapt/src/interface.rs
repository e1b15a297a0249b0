//! What an entry point declares and does not use.

use spvforge_plugin_api::prelude::*;

use crate::support::stages;

/// Takes the variables that an entry point never uses out of its interface list. The next stage may then no longer match.
#[pass(preserves = ControlFlow)]
pub fn prune_interface(module: &mut Module) -> Result<()> {
    for stage in stages(module) {
        let (entry, mut used) = (module.inst(stage.entry), IdSet::default());
        used.extend(stage.variables);
        let kept = entry.interface().iter().copied().filter(|&variable| used.contains(variable));
        let args: Vec<Id> = [entry.entry_point()].into_iter().chain(kept).collect();
        if args.len() < entry.args.len() {
            module.set_args(stage.entry, &args);
        }
    }
    Ok(())
}

/// Cuts the unused elements or members off the end of inputs or outputs.
#[pass(preserves = ControlFlow)]
pub fn trim_components(
    module: &mut Module,
    /// Only a vertex shader's inputs can be trimmed without doing the same to the stage on the other side.
    #[option(default = "vertex-inputs", choices = ["vertex-inputs", "inputs", "outputs"])]
    of: String,
) -> Result<()> {
    use ExecutionModel as M;
    let class = if of == "outputs" { StorageClass::Output } else { StorageClass::Input };
    let Some(model) = module.entry_points().next().map(|entry| entry.execution_model()) else {
        return Ok(());
    };
    let (is_per_vertex, is_at_an_end) = match (model, class == StorageClass::Input) {
        _ if module.entry_points().any(|entry| entry.execution_model() != model) => return Ok(()),
        (M::Vertex, true) => (false, true),
        _ if of == "vertex-inputs" => return Ok(()),
        (M::Fragment, false) => (false, true),
        (M::TessellationControl, _) | (M::TessellationEvaluation | M::Geometry, true) => (true, false),
        (M::Vertex | M::TessellationEvaluation | M::Geometry | M::Fragment, _) => (false, false),
        _ => return Ok(()),
    };
    for variable in module.globals(Op::Variable) {
        let (inst, whole) = (module.inst(variable), module.type_of(variable).pointee());
        let is_arrayed = is_per_vertex && !module.has_decoration(variable, Decoration::Patch);
        if inst.storage_class() != class
            || inst.initializer().is_some()
            || is_arrayed && whole.op != Op::TypeArray
        {
            continue;
        }
        let (whole, core) = (whole.to_owned(), if is_arrayed { whole.element_type() } else { whole.id });
        let Some(count) = parts_in_use(module, variable, is_arrayed.into())
            .filter(|&count| Some(count) < module.part_count(core))
        else {
            continue;
        };
        let trimmed = match module.op(core) {
            // Between two stages an array's length must match, and only one of them may index it by constants.
            Op::TypeArray if is_at_an_end && !module.has_decoration(variable, Decoration::BuiltIn) => {
                let args = [module.inst(core).element_type(), module.uint(count)];
                module.intern(Op::TypeArray, Id::NONE, &args, &[])
            }
            Op::TypeStruct => first_members(module, core, count),
            _ => continue,
        };
        let held = if is_arrayed {
            module.intern(Op::TypeArray, Id::NONE, &[trimmed, whole.length()], &[])
        } else {
            trimmed
        };
        let ty = module.pointer_type(class, held);
        module.set_type(variable, ty);
    }
    Ok(())
}

/// One more than the highest index at this depth, and at least one. `None` unless every use has a constant there.
fn parts_in_use(module: &Module, variable: Id, depth: usize) -> Option<u32> {
    module.users(variable).try_fold(1, |count: u32, chain| {
        (chain.op.is_inner_chain() && module.is_editable_code(chain.id)).then_some(())?;
        Some(count.max(module.index(*chain.indexes().get(depth)?)? + 1))
    })
}

fn first_members(module: &mut Module, ty: Id, count: u32) -> Id {
    let members = module.inst(ty).member_types()[..count as usize].to_vec();
    let trimmed = module.add_global(Op::TypeStruct, Id::NONE, &members, &[]);
    for note in module.notes(ty) {
        let note = module.inst(note).to_owned();
        if !(note.op.is_member_decoration() || note.op == Op::MemberName) || note.member() < count {
            module.add_note(trimmed, note.op, &note.args, &note.literals);
        }
    }
    trimmed
}

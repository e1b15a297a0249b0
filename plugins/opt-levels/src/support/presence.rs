//! Global variables that matter by being there, though no code uses them.

use spvforge_plugin_api::prelude::*;

/// True for every storage class that is not known to be otherwise: the next stage may read an output, and rays find
/// a payload by its location.
pub fn matters(module: &Module, variable: &Inst<'_>) -> bool {
    use StorageClass as C;
    match variable.storage_class() {
        C::Input => interface_decorations(module, variable).any(acts_unread),
        C::UniformConstant
        | C::Uniform
        | C::StorageBuffer
        | C::AtomicCounter
        | C::Private
        | C::PushConstant => false,
        // Its initializer zeroes the others too.
        C::Workgroup => shares_memory(module, variable) && variable.initializer().is_some(),
        // A mesh shader that lists a payload demands a task shader that has one.
        C::TaskPayloadWorkgroupEXT => module.weak_uses(variable.id).iter().any(|found| {
            let user = module.inst(found.user);
            user.op == Op::EntryPoint && user.execution_model() != ExecutionModel::MeshEXT
        }),
        C::CrossWorkgroup => module.has_decoration(variable.id, Decoration::HostAccessINTEL),
        _ => true,
    }
}

/// It makes a fragment shader run once for each sample, or a geometry shader copy the input to its output.
fn acts_unread((decoration, literals): (Decoration, &[u32])) -> bool {
    matches!(
        (decoration, literals.first().copied().map(BuiltIn)),
        (Decoration::Sample | Decoration::PassthroughNV, _)
            | (Decoration::BuiltIn, Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
    )
}

/// Those of an input or output, and of its block's members.
pub fn interface_decorations<'m>(
    module: &'m Module,
    variable: &Inst<'_>,
) -> impl Iterator<Item = (Decoration, &'m [u32])> + use<'m> {
    let members = module.member_decorations(element_type(module, variable));
    module.decorations(variable.id).chain(members.map(|(_, decoration, literals)| (decoration, literals)))
}

/// Whether it is one of the work-group blocks, which all lie in one piece of memory.
pub fn shares_memory(module: &Module, variable: &Inst<'_>) -> bool {
    module.has_decoration(element_type(module, variable), Decoration::Block)
        || module.has_decoration(variable.id, Decoration::Aliased)
}

/// What the variable holds, or holds arrays of.
fn element_type(module: &Module, variable: &Inst<'_>) -> Id {
    let held = module.pointee(variable.ty).or(variable.get(Operand::DataType));
    module.as_type(held.unwrap_or_default()).without_arrays().id
}

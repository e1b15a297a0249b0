//! What depends on the stage that runs the code.

use spvforge_plugin_api::prelude::*;

use crate::support::{Stage, remove_extension, stages, takes_derivatives};

const RECONVERGENCE: &str = "SPV_KHR_maximal_reconvergence";
/// What a result that cannot be computed becomes, so that it stands out in a debugger.
const POISON: u64 = 0xDEAD_BEEF_DEAD_BEEF;

/// Adds the mode `MaximallyReconvergesKHR` to every entry point, or removes it.
#[pass(preserves = ControlFlow)]
pub fn set_reconvergence(
    module: &mut Module,
    /// What to do with the mode.
    #[option(default = "add", choices = ["add", "remove"])]
    action: String,
) -> Result<()> {
    const MODE: ExecutionMode = ExecutionMode::MaximallyReconvergesKHR;
    let is_mode = |inst: &Inst<'_>| inst.op == Op::ExecutionMode && inst.execution_mode() == MODE;
    let modes: Vec<(Id, Id)> = module
        .insts(section::EXECUTION_MODES)
        .filter(is_mode)
        .map(|mode| (mode.id, mode.entry_point()))
        .collect();
    if action == "remove" {
        modes.into_iter().for_each(|(mode, _)| module.remove(mode));
        remove_extension(module, RECONVERGENCE);
        return Ok(());
    }
    let mut has_mode = IdSet::default();
    has_mode.extend(modes.into_iter().map(|(_, function)| function));
    for function in Vec::from_iter(module.entry_points().map(|entry| entry.entry_point())) {
        if has_mode.insert(function) {
            module.add_capability(Capability::Shader);
            module.add_extension(RECONVERGENCE);
            module.insert(
                At::EndOf(section::EXECUTION_MODES),
                Id::NONE,
                Op::ExecutionMode,
                Id::NONE,
                &[function],
                &[MODE.0],
            );
        }
    }
    Ok(())
}

/// Makes the built-ins volatile that can change while an invocation runs: those of the subgroup in ray stages, and
/// from SPIR-V 1.6 on `HelperInvocation`.
#[pass(preserves = ControlFlow, changes_results)]
pub fn spread_volatile(module: &mut Module) -> Result<()> {
    for stage in stages(module) {
        let mut changing = IdSet::default();
        let mut listed = module.inst(stage.entry).interface().to_vec();
        listed.retain(|&variable| {
            module
                .decoration_value(variable, Decoration::BuiltIn)
                .is_some_and(|it| may_change(module, stage.model, BuiltIn(it)))
        });
        if !module.has_capability(Capability::VulkanMemoryModel) {
            listed.retain(|&variable| !module.has_decoration(variable, Decoration::Volatile));
            listed.into_iter().for_each(|variable| module.decorate(variable, Decoration::Volatile, &[]));
            continue;
        }
        changing.extend(listed);
        let code = stage.functions.iter().flat_map(|&function| module.function(function).body());
        let loads = code
            .filter(|inst| inst.op == Op::Load && changing.contains(module.pointer_root(inst.pointer()).id));
        for (load, operands) in Vec::from_iter(loads.map(|load| (load.id, MemoryOperands::of(&load)))) {
            if !operands.is_volatile() {
                operands.volatile().set_on(module, load);
            }
        }
    }
    Ok(())
}

fn may_change(module: &Module, model: ExecutionModel, built_in: BuiltIn) -> bool {
    use {BuiltIn as B, ExecutionModel as M};
    match built_in {
        B::HelperInvocation => model == M::Fragment && module.version() >= (1, 6),
        B::RayTmaxKHR => model == M::IntersectionKHR,
        B::SMIDNV
        | B::WarpIDNV
        | B::SubgroupSize
        | B::SubgroupLocalInvocationId
        | B::SubgroupEqMask
        | B::SubgroupGeMask
        | B::SubgroupGtMask
        | B::SubgroupLeMask
        | B::SubgroupLtMask => {
            matches!(
                model,
                M::RayGenerationKHR | M::ClosestHitKHR | M::MissKHR | M::IntersectionKHR | M::CallableKHR
            )
        }
        _ => false,
    }
}

/// Replaces the derivatives and barriers that no stage which reaches them may have, with a warning. Their results
/// become 0xDEADBEEF.
#[pass(preserves = ControlFlow, changes_results)]
pub fn replace_misplaced(module: &mut Module) -> Result<()> {
    use ExecutionModel as M;
    if module.has_capability(Capability::Linkage) || !module.is_shader() {
        return Ok(());
    }
    let stages = stages(module);
    let reached_by = |allows: &dyn Fn(M) -> bool| {
        let mut functions = IdSet::default();
        functions.extend(
            stages
                .iter()
                .filter(|stage| allows(stage.model))
                .flat_map(|stage: &Stage| stage.functions.clone()),
        );
        functions
    };
    let has_groups =
        |model: M| matches!(model, M::GLCompute | M::TaskEXT | M::MeshEXT | M::TaskNV | M::MeshNV);
    let has_quads = [Capability::ComputeDerivativeGroupQuadsKHR, Capability::ComputeDerivativeGroupLinearKHR]
        .into_iter()
        .any(|it| module.has_capability(it));
    let derivatives = reached_by(&|model| model == M::Fragment || has_quads && has_groups(model));
    let barriers = reached_by(&|model| {
        module.version() >= (1, 3) || has_groups(model) || model == M::TessellationControl
    });
    let reached = reached_by(&|_| true);
    let is_misplaced = |inst: &Inst<'_>| {
        let function = module.parent(inst.parent);
        let allowed = if inst.op == Op::ControlBarrier {
            &barriers
        } else if takes_derivatives(inst.op) {
            &derivatives
        } else {
            &reached
        };
        reached.contains(function) && !allowed.contains(function)
    };
    for inst in Vec::from_iter(module.code().filter(is_misplaced).map(|inst| inst.to_owned())) {
        module.remark(
            Remark::warning(
                "misplaced",
                format!("{} is removed, because this stage cannot have it", inst.op),
            )
            .at(inst.id),
        );
        if !inst.ty.is_none() {
            let value = if module.numeric(inst.ty).is_some() {
                module.constant(inst.ty, &[POISON])
            } else {
                module.zero(inst.ty)
            };
            module.replace_uses(inst.id, value);
        }
        module.remove(inst.id);
    }
    Ok(())
}

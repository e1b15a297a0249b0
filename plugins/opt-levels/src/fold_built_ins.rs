//! Built-in inputs whose value follows from the work-group's size.

use spvforge_plugin_api::prelude::*;

use crate::support::pointers;

/// Replaces a local invocation id by zero in each dimension in which the work-group has one invocation.
#[pass(preserves = ControlFlow)]
pub fn fold_built_ins(module: &mut Module) -> Result<()> {
    let (Some(variable), Some(is_flat)) =
        (module.built_in(BuiltIn::LocalInvocationId), flat_dimensions(module))
    else {
        return Ok(());
    };
    for load in pointers::accesses(module, variable).unwrap_or_default() {
        let pointer = module.inst(load).pointer();
        let lanes: Vec<(Id, u32)> = match pointers::constant_path(module, pointer, variable).as_deref() {
            Some(&[lane]) => vec![(load, lane)],
            Some([]) => module
                .users(load)
                .filter(|user| user.op == Op::CompositeExtract)
                .filter_map(|user| Some((user.id, *user.literal_indexes().first()?)))
                .collect(),
            _ => continue,
        };
        for (value, _) in lanes.into_iter().filter(|&(_, lane)| is_flat.get(lane as usize) == Some(&true)) {
            let zero = module.zero(module.ty(value));
            module.replace(value, zero);
        }
    }
    Ok(())
}

/// The dimensions that are 1 for every entry point. `None` if a size can still be set, or another module may call in.
fn flat_dimensions(module: &Module) -> Option<[bool; 3]> {
    let is_size = |inst: &Inst<'_>| {
        module.decoration(inst.id, Decoration::BuiltIn) == Some(&[BuiltIn::WorkgroupSize.0])
    };
    if !module.is_shader() || module.has_capability(Capability::Linkage) {
        return None;
    }
    // A constant with this decoration overrides the execution modes.
    if let Some(size) = module.insts(section::GLOBALS).find(is_size) {
        let is_one = |at: usize| size.args.get(at).is_some_and(|&part| module.index(part) == Some(1));
        return matches!(size.op, Op::ConstantComposite | Op::SpecConstantComposite)
            .then(|| [0, 1, 2].map(is_one));
    }
    let (mut is_flat, mut sized) = ([true; 3], IdSet::default());
    for mode in module.insts(section::EXECUTION_MODES).filter(|mode| mode.get(Operand::EntryPoint).is_some())
    {
        let size = match (mode.execution_mode(), mode.args, mode.parameters()) {
            (ExecutionMode::LocalSize, _, &[x, y, z]) => [x, y, z].map(Some),
            (ExecutionMode::LocalSizeId, &[_, x, y, z], _) => [x, y, z].map(|id| module.index(id)),
            _ => continue,
        };
        sized.insert(mode.entry_point());
        is_flat = std::array::from_fn(|at| is_flat[at] && size[at] == Some(1));
    }
    module
        .insts(section::ENTRY_POINTS)
        .all(|entry| entry.op == Op::EntryPoint && sized.contains(entry.entry_point()))
        .then_some(is_flat)
}

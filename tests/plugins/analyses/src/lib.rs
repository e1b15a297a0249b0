//! Holds every analysis against a slow, obvious version of it. Those that predict values are held against an
//! interpreter instead.

/// Fails the pass at an instruction unless the condition holds.
macro_rules! require {
    ($holds:expr, $at:expr, $($message:tt)*) => {
        if !$holds {
            return Err(Error::at($at, format!($($message)*)));
        }
    };
}

/// Fails the pass unless the analysis says what the slow version does.
macro_rules! agree {
    ($at:expr, $fast:expr, $slow:expr) => {{
        let (fast, slow) = ($fast, $slow);
        require!(fast == slow, $at, "{} is {fast:?}, not {slow:?}", stringify!($fast));
    }};
}

mod control_flow;
mod globals;
mod interface;
mod machine;
mod memory;
mod predictions;
mod values;

use spvforge_plugin_api::prelude::*;

/// Fails if any analysis differs from its slow version.
#[pass(preserves = Everything)]
fn check(module: &mut Module) -> Result<()> {
    globals::check_calls(module)?;
    globals::check_built_ins(module)?;
    globals::check_debug_info(module)?;
    interface::check(module)?;
    for function in module.functions() {
        control_flow::check(module, function)?;
        values::check_pressure(module, function)?;
        values::check_numbers(module, function)?;
        memory::check_accesses(module, function)?;
        predictions::check(module, function)?;
    }
    Ok(())
}

/// Logs how each pair of pointers with names that start with `p_` overlaps.
#[pass(preserves = Everything)]
fn overlaps(module: &mut Module) -> Result<()> {
    let ids = (0..module.id_bound()).map(Id);
    let named: Vec<_> =
        ids.filter_map(|id| Some((id, module.name(id)?.strip_prefix("p_")?.to_owned()))).collect();
    for function in module.functions() {
        let aliasing = module.aliasing(function);
        let accessed = || named.iter().filter(|(id, _)| aliasing.access(*id).is_some());
        for ((a, a_name), (b, b_name)) in accessed().flat_map(|a| accessed().map(move |b| (a, b))) {
            log::warn!("{a_name} {:?} {b_name}", aliasing.overlap(*a, *b));
        }
    }
    Ok(())
}

/// Logs, for each store to an output, whether the next stage reads it.
#[pass(preserves = Everything)]
fn live_outputs(
    module: &mut Module,
    /// The next stage's file.
    next: String,
) -> Result<()> {
    let inputs = module.stage_inputs_of(&std::fs::read(next)?)?;
    let entry_point = module.children(section::ENTRY_POINTS)[0];
    let mut answers = Vec::new();
    for function in module.functions() {
        for store in body(module, function).filter(|inst| inst.op == Op::Store) {
            let is_read =
                module.interface_slots(entry_point, store.args[0]).into_iter().any(|slot| inputs.reads(slot));
            answers.push(if is_read { "live" } else { "dead" });
        }
    }
    log::warn!("{}", answers.join(" "));
    Ok(())
}

/// Loads the sample mask, having asked for its variable twice.
#[pass(preserves = ControlFlow)]
fn load_sample_mask(module: &mut Module) -> Result<()> {
    let (int, one) = (module.int_type(32, true), module.uint(1));
    let ty = module.intern(Op::TypeArray, Id::NONE, &[int, one], &[]);
    let variable = module.add_built_in(BuiltIn::SampleMask, ty);
    agree!(variable, module.built_in(BuiltIn::SampleMask), Some(variable));
    agree!(variable, module.add_built_in(BuiltIn::SampleMask, ty), variable);
    let at = module.before_exit(module.entry_block(module.functions()[0]));
    module.insert(at, Id::NONE, Op::Load, ty, &[variable], &[]);
    Ok(())
}

fn body(module: &Module, function: Id) -> impl Iterator<Item = Inst<'_>> {
    module.insts(function).flat_map(|block| module.insts(block.id))
}

fn is_chain(op: Op) -> bool {
    matches!(
        op,
        Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::PtrAccessChain
            | Op::InBoundsPtrAccessChain
            | Op::CopyObject
    )
}

/// What the pointer starts from, and the chains that lead from there.
fn chains(module: &Module, mut pointer: Id) -> (Id, Vec<Inst<'_>>) {
    let mut chains = Vec::new();
    while is_chain(module.op(pointer)) {
        chains.insert(0, module.inst(pointer));
        pointer = module.args(pointer)[0];
    }
    (pointer, chains)
}

export_plugin!("analyses", [check, overlaps, live_outputs, load_sample_mask]);

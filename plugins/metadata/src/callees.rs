//! Modes that a called function asks for. In SPIR-V only its kernel's hold, so the two must agree.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use crate::kernels::{Kernel, StatedMode};
use crate::modes::{changes_results, is_about_floats};
use crate::vector_compute;

/// The functions, and all that lead to them.
pub fn with_callers(module: &Module, mut pending: Vec<Id>) -> IdSet {
    let mut found = IdSet::default();
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            pending.extend(module.uses(function).iter().filter_map(|one| module.function_of(one.user)));
        }
    }
    found
}

/// `elsewhere` has the modes that metadata gives to functions that are no kernels.
pub fn check_modes(module: &Module, kernels: &[Kernel], elsewhere: &[StatedMode]) -> Result<()> {
    let askers = askers(module, elsewhere)?;
    let reached = reached_from(module, if askers.is_empty() { &[] } else { kernels });
    for ((mode, width), functions) in askers {
        let is_for_others =
            |&&one: &&Id| !reached.contains(one) && module.has_decoration(one, Decoration::LinkageAttributes);
        if let Some(&function) = functions.iter().find(is_for_others).filter(|_| changes_results(mode)) {
            let name = module.name(function).unwrap_or_default();
            return Err(Error::new(format!(
                "`{name}` asks for {mode} {width}, which only a kernel can have"
            )));
        }
        let leading = with_callers(module, functions.clone());
        let disagrees =
            |kernel: &&Kernel| leading.contains(kernel.function) && !kernel.modes.serves(mode, width);
        if let Some(kernel) = kernels.iter().find(disagrees) {
            let own = reached_from(module, [kernel]);
            let name = functions.iter().find(|&&one| own.contains(one)).and_then(|&one| module.name(one));
            return Err(kernel.blame(Error::new(format!(
                "it calls `{}`, which asks for {mode} {width}; only a kernel's modes hold, so give it the same",
                name.unwrap_or_default()
            ))));
        }
    }
    Ok(())
}

/// The functions that ask for each mode and width.
fn askers(module: &Module, elsewhere: &[StatedMode]) -> Result<BTreeMap<(ExecutionMode, u32), Vec<Id>>> {
    let mut stated = FxHashMap::<&str, Vec<_>>::default();
    for StatedMode { function, mode, literals } in elsewhere {
        match (*mode, &literals[..]) {
            (ExecutionMode::Initializer | ExecutionMode::Finalizer | ExecutionMode::ContractionOff, []) => {}
            (mode, &[width @ (16 | 32 | 64)]) if is_about_floats(mode) => {
                stated.entry(function).or_default().push((mode, width));
            }
            _ => {
                return Err(Error::new(format!(
                    "`{function}` is no kernel, so it cannot have the mode {mode}"
                )));
            }
        }
    }
    let mut askers = BTreeMap::<_, Vec<Id>>::new();
    for function in module.children(section::FUNCTIONS) {
        let named = module.name(function).and_then(|name| stated.remove(&name[..]));
        for asked in
            vector_compute::float_modes(module, function)?.into_iter().chain(named.into_iter().flatten())
        {
            askers.entry(asked).or_default().push(function);
        }
    }
    Ok(askers)
}

/// The kernels' functions, and all that they lead to.
pub fn reached_from<'k>(module: &Module, kernels: impl IntoIterator<Item = &'k Kernel>) -> IdSet {
    let (mut found, mut pending) =
        (IdSet::default(), Vec::from_iter(kernels.into_iter().map(|kernel| kernel.function)));
    while let Some(function) = pending.pop() {
        if found.insert(function) {
            let insts = module.function(function).body();
            pending.extend(insts.filter(|inst| inst.op == Op::FunctionCall).map(|call| call.function()));
        }
    }
    found
}

//! Removes a family of instructions that refer to one another, with the locations that are made of them.

use spvforge_plugin_api::Location;
use spvforge_plugin_api::prelude::*;

use crate::support::contents::Contents;

/// The set that the instruction imports or belongs to.
pub(super) fn set_of(module: &Module, inst: &Inst<'_>) -> Option<ExtSet> {
    match inst.op {
        Op::ExtInstImport => Some(module.import_set(inst.id)),
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => Some(module.import_set(inst.set())),
        _ => None,
    }
}

/// Removes the unwanted instructions that nothing else needs.
pub(super) fn remove(
    module: &mut Module,
    contents: &Contents,
    is_unwanted: impl Fn(&Module, &Inst<'_>) -> bool,
) {
    let doomed = find_doomed(module, contents, is_unwanted);
    if !module.inst(section::LOCATIONS).first_child.is_none() {
        let spare = |part| if doomed.contains(part) { Id::NONE } else { part };
        for &id in &contents.editable {
            let old = module.location(id);
            let new = Location {
                line: spare(old.line),
                debug_line: spare(old.debug_line),
                scope: spare(old.scope),
            };
            if new != old {
                module.set_location(id, new);
            }
        }
    }

    let operands =
        contents.editable.iter().filter(|&&id| doomed.contains(id)).flat_map(|&id| module.args(id));
    let constants: Vec<Id> = operands.copied().filter(|&arg| module.is_constant(arg)).collect();

    // Users go first. For a forward reference the host makes a `DebugInfoNone`, which must go before its import.
    let bound = module.id_bound();
    let (imports, others): (Vec<Id>, Vec<Id>) = contents
        .editable
        .iter()
        .rev()
        .filter(|&&id| doomed.contains(id))
        .partition(|&&id| module.op(id) == Op::ExtInstImport);
    let remove_if_present = |module: &mut Module, id| {
        if !module.is_removed(id) {
            module.remove(id);
        }
    };
    others.into_iter().for_each(|id| remove_if_present(module, id));
    (bound..module.id_bound()).for_each(|id| remove_if_present(module, Id(id)));
    imports.into_iter().for_each(|id| module.remove(id));
    remove_unused_constants(module, constants);

    if !module.insts(section::IMPORTS).any(|import| module.import_set(import.id).is_non_semantic()) {
        let names = ["SPV_KHR_non_semantic_info", "SPV_KHR_relaxed_extended_instruction"];
        module.remove_idle_extensions(&names.map(|name| (name, &[][..])));
    }
}

/// Debug information keeps its line numbers and flags in ordinary constants.
fn remove_unused_constants(module: &mut Module, mut constants: Vec<Id>) {
    while let Some(id) = constants.pop().filter(|_| !module.has(section::GLOBALS, flag::FROZEN)) {
        let is_plain = module.is_constant(id) && !module.has(id, flag::OTHER_DECORATION);
        if is_plain && module.use_count(id) == 0 && module.weak_uses(id).is_empty() {
            constants.extend(module.args(id));
            module.remove(id);
        }
    }
}

fn find_doomed(
    module: &Module,
    contents: &Contents,
    is_unwanted: impl Fn(&Module, &Inst<'_>) -> bool,
) -> IdSet {
    let globals_stay = module.has(section::GLOBALS, flag::FROZEN);
    let (mut doomed, mut staying) = (IdSet::default(), contents.frozen.clone());
    for inst in contents.editable.iter().map(|&id| module.inst(id)) {
        if is_unwanted(module, &inst) && !(globals_stay && inst.parent == section::GLOBALS) {
            doomed.insert(inst.id);
        } else {
            staying.push(inst.id);
        }
    }
    for location in contents.frozen.iter().map(|&id| module.location(id)) {
        for part in [location.line, location.debug_line, location.scope] {
            doomed.remove(part);
            staying.extend(part.some());
        }
    }
    while let Some(id) = staying.pop() {
        let notes = if module.has(id, flag::OTHER_DECORATION) { module.notes(id) } else { Vec::new() };
        for &arg in notes.into_iter().chain([id]).flat_map(|user| module.args(user)) {
            if doomed.contains(arg) {
                doomed.remove(arg);
                staying.push(arg);
            }
        }
    }
    doomed
}

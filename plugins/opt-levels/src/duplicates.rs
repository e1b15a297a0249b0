//! What a module says twice, as linkers leave it.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::prelude::*;

use crate::support::contents::Contents;
use crate::support::opaque;

type Key = (Op, Vec<Id>, Vec<u32>);

fn key(inst: Inst<'_>) -> Key {
    (inst.op, inst.args.to_vec(), inst.literals.to_vec())
}

/// Removes repeated capabilities, extensions, imports, decorations and types. Types are equal if their decorations are.
#[pass(preserves = ControlFlow)]
pub fn remove_duplicates(module: &mut Module) -> Result<()> {
    let contents = Contents::of(module);
    for &id in &contents.editable {
        let mut seen = FxHashSet::default();
        for note in module.notes(id) {
            if !seen.insert(key(module.inst(note))) {
                module.remove(note);
            }
        }
    }
    // Recursive types are left apart, and so is all that an unknown instruction may name.
    let may_merge = !opaque::is_present(module);
    let forward: FxHashSet<Id> =
        module.globals(Op::TypeForwardPointer).iter().map(|&id| module.inst(id).pointer_type()).collect();
    let (mut firsts, mut merged) = (FxHashMap::default(), IdMap::default());
    for &id in &contents.editable {
        let op = module.op(id);
        let is_named = op == Op::ExtInstImport || op.is_type() && op.has_result() && !forward.contains(&id);
        if matches!(op, Op::Capability | Op::Extension) || is_named && may_merge {
            let notes = module.notes(id).into_iter().map(|note| module.inst(note));
            let mut decorations: Vec<Key> = notes.filter(|note| !note.op.is_name()).map(key).collect();
            decorations.sort_unstable();
            let first = *firsts.entry((key(module.inst(id)), decorations)).or_insert(id);
            if first != id {
                module.replace_uses(id, first);
                merged.insert(id, first);
            }
        }
    }
    contents.drop_merged_types(module, &merged);
    Ok(())
}

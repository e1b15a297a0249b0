//! Removes what no device needs: debug information, reflection data and other non-semantic instructions.
//!
//! A frozen function keeps its own, and whatever that refers to.

mod extended;

use spvforge_plugin_api::prelude::*;

use crate::support::contents::Contents;

/// Removes names, source text, line numbers and the debug instruction sets. `DebugPrintf` stays.
#[pass(preserves = ControlFlow)]
pub fn strip_debug(module: &mut Module) -> Result<()> {
    let contents = Contents::of(module);
    for &id in &contents.editable {
        if module.has(id, flag::NAMED) {
            for note in module.notes(id) {
                if module.op(note).is_name() {
                    module.remove(note);
                }
            }
        }
    }
    extended::remove(module, &contents, |module, inst| {
        let is_debug_set =
            |set| matches!(set, ExtSet::DebugInfo | ExtSet::OpenClDebugInfo | ExtSet::ShaderDebugInfo);
        matches!(
            inst.op,
            Op::Line
                | Op::String
                | Op::Source
                | Op::SourceContinued
                | Op::SourceExtension
                | Op::ModuleProcessed
        ) || extended::set_of(module, inst).is_some_and(is_debug_set)
    });
    Ok(())
}

/// Removes the decorations that only reflection reads: HLSL's semantics, user types and counter buffers.
#[pass(preserves = ControlFlow)]
pub fn strip_reflect(module: &mut Module) -> Result<()> {
    remove_reflection(module, &Contents::of(module));
    Ok(())
}

/// Does what `strip-reflect` does, and removes every `NonSemantic` instruction set, `DebugPrintf` included.
#[pass(preserves = ControlFlow, changes_results)]
pub fn strip_nonsemantic(module: &mut Module) -> Result<()> {
    let contents = Contents::of(module);
    remove_reflection(module, &contents);
    extended::remove(module, &contents, |module, inst| {
        inst.op == Op::String || extended::set_of(module, inst).is_some_and(ExtSet::is_non_semantic)
    });
    Ok(())
}

fn remove_reflection(module: &mut Module, contents: &Contents) {
    let mut needs_extensions = false;
    for (ids, is_editable) in [(&contents.editable, true), (&contents.frozen, false)] {
        for &id in ids {
            if !module.has(id, flag::OTHER_DECORATION) {
                continue;
            }
            for note in module.notes(id) {
                let note = module.inst(note);
                if is_reflection(&note) && is_editable {
                    module.remove(note.id);
                } else {
                    // The same extensions bring the instructions that decorate with a string.
                    needs_extensions |= is_reflection(&note)
                        || matches!(note.op, Op::DecorateString | Op::MemberDecorateString)
                            && module.version() < (1, 4);
                }
            }
        }
    }
    if !needs_extensions {
        let names = ["SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type", "SPV_GOOGLE_decorate_string"];
        module.remove_idle_extensions(&names.map(|name| (name, &[][..])));
    }
}

fn is_reflection(note: &Inst<'_>) -> bool {
    !note.op.is_name()
        && matches!(
            note.decoration(),
            Decoration::UserSemantic | Decoration::UserTypeGOOGLE | Decoration::CounterBuffer
        )
}

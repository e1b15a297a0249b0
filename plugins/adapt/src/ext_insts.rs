//! Non-semantic instructions may name what comes later only under an opcode of their own.

use spvforge_plugin_api::prelude::*;

use crate::support::remove_extension;

const EXTENSION: &str = "SPV_KHR_relaxed_extended_instruction";

/// Uses `OpExtInstWithForwardRefsKHR`, and its extension, just where an operand is defined later.
#[pass(preserves = ControlFlow)]
pub fn fix_forward_references(module: &mut Module) -> Result<()> {
    let (mut defined, mut is_needed) = (IdSet::default(), false);
    for id in module.children(section::GLOBALS) {
        let inst = module.inst(id).to_owned();
        if matches!(inst.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) {
            let is_later = |&arg: &Id| match module.parent(arg) {
                section::GLOBALS => !defined.contains(arg),
                home => home == section::FUNCTIONS && inst.op != Op::ExtInst,
            };
            let op = if inst.args.iter().any(is_later) { Op::ExtInstWithForwardRefsKHR } else { Op::ExtInst };
            is_needed |= op != Op::ExtInst && module.import_set(inst.set()).is_non_semantic();
            if op != inst.op && module.import_set(inst.set()).is_non_semantic() {
                module.update(id, op, inst.ty, &inst.args, &inst.literals);
            }
        }
        defined.insert(id);
    }
    if is_needed {
        module.add_extension(EXTENSION);
    } else if module.has_extension(EXTENSION)
        && !module
            .code()
            .chain(module.insts(section::TRAILER))
            .any(|inst| inst.op == Op::ExtInstWithForwardRefsKHR)
    {
        remove_extension(module, EXTENSION);
    }
    Ok(())
}

//! New types and constants are made at the end, also when an older variable or type comes to use them.

use spvforge_plugin_api::prelude::*;

use crate::support::walk;

/// Moves each global that is used before its definition to just before that use.
pub fn put_definitions_first(module: &mut Module) {
    let mut defined = IdSet::default();
    for id in module.children(section::GLOBALS) {
        let inst = module.inst(id);
        if inst.op == Op::TypeForwardPointer {
            defined.insert(inst.args[0]);
            continue;
        }
        let undefined = |user| -> Args {
            let user = module.inst(user);
            // Debug information may look ahead to more of its kind.
            let is_awaited = |&used: &Id| {
                !defined.contains(used)
                    && module.parent(used) == section::GLOBALS
                    && !module.has(used, flag::DEBUG)
            };
            user.args.iter().chain([&user.ty]).copied().filter(is_awaited).collect()
        };
        if !undefined(id).is_empty() {
            for needed in walk::parts_first(id, undefined).into_iter().filter(|&needed| needed != id) {
                module.move_to(needed, At::Before(id));
                defined.insert(needed);
            }
        }
        defined.insert(id);
    }
}

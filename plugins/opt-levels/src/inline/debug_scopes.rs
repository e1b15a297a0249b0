//! Tells a debugger which call an inlined instruction came through.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::Location;
use spvforge_plugin_api::grammar::{DebugOp, ExtSet};
use spvforge_plugin_api::prelude::*;

/// A `DebugScope` has its set, its scope and perhaps a `DebugInlinedAt`.
const SCOPE_INLINED_AT: usize = 2;
/// Against a chain that loops.
const MAX_CHAIN: usize = 256;

pub(super) fn mark_inlined(module: &mut Module, call: Id, copies: &[IdPair]) {
    if module.inst(section::LOCATIONS).first_child.is_none() {
        return;
    }
    let (mut site, mut scopes) = (None, FxHashMap::default());
    for copy in copies {
        let location = module.location(copy.to);
        if !location.scope.is_none() {
            let site = *site.get_or_insert_with(|| describe_call(module, call));
            let scope = *scopes
                .entry(location.scope)
                .or_insert_with(|| site.map_or(Id::NONE, |site| nest(module, location.scope, site)));
            module.set_location(copy.to, Location { scope, ..location });
        }
    }
}

/// A new `DebugInlinedAt` for the call, if it has a scope.
fn describe_call(module: &mut Module, call: Id) -> Option<Id> {
    let location = module.location(call);
    let scope = Some(module.inst(location.scope).to_owned())
        .filter(|scope| scope.op == Op::ExtInst && scope.args.len() >= 2)?;
    let line = module.literals(location.line).first().copied().unwrap_or(0);
    let (mut args, mut literals) = (scope.args, Literals::from_elem(DebugOp::DebugInlinedAt.0, 1));
    if module.import_set(args[0]) == ExtSet::ShaderDebugInfo {
        let line = module.args(location.debug_line).get(2).copied().unwrap_or_else(|| module.uint(line));
        args.insert(1, line);
    } else {
        literals.push(line);
    }
    Some(module.insert(At::EndOf(section::GLOBALS), Id::NONE, Op::ExtInst, scope.ty, &args, &literals))
}

/// The scope, with `site` at the outer end of its chain of calls.
fn nest(module: &mut Module, scope: Id, site: Id) -> Id {
    let scope = module.inst(scope).to_owned();
    if scope.args.len() < SCOPE_INLINED_AT {
        return Id::NONE;
    }
    let outer_at = if module.import_set(scope.args[0]) == ExtSet::ShaderDebugInfo { 3 } else { 2 };
    let chain = std::iter::successors(scope.args.get(SCOPE_INLINED_AT).copied(), |&link| {
        module.args(link).get(outer_at).copied()
    });
    let chain: Vec<Id> = chain
        .take(MAX_CHAIN)
        .take_while(|&link| module.has(link, flag::DEBUG) && module.args(link).len() >= outer_at)
        .collect();
    let innermost = chain.into_iter().rev().fold(site, |outer, link| {
        let link = module.inst(link).to_owned();
        let args = [&link.args[..outer_at], &[outer]].concat();
        module.insert(At::EndOf(section::GLOBALS), Id::NONE, link.op, link.ty, &args, &link.literals)
    });
    module.intern(scope.op, scope.ty, &[scope.args[0], scope.args[1], innermost], &scope.literals)
}

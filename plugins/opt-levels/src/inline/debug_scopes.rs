//! Tells a debugger which call an inlined instruction came through.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::Location;
use spvforge_plugin_api::grammar::{DebugOperand, Place};
use spvforge_plugin_api::prelude::*;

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
        .filter(|scope| scope.get(DebugOperand::Scope).is_some())?;
    let line =
        Some(module.inst(location.line)).filter(|line| line.op == Op::Line).map_or(0, |line| line.line());
    let is_shader_set = module.import_set(scope.set()) == ExtSet::ShaderDebugInfo;
    let (mut args, mut literals) = (scope.args, Literals::from_elem(DebugOp::DebugInlinedAt.0, 1));
    if is_shader_set {
        let line = module
            .inst(location.debug_line)
            .get(DebugOperand::LineStart)
            .unwrap_or_else(|| module.uint(line));
        args.insert(1, line);
    } else {
        literals.push(line);
    }
    Some(module.add_global(Op::ExtInst, scope.ty, &args, &literals))
}

/// The scope, with `site` at the outer end of its chain of calls.
fn nest(module: &mut Module, scope: Id, site: Id) -> Id {
    let scope = module.inst(scope).to_owned();
    let Some(lexical) = scope.get(DebugOperand::Scope) else { return Id::NONE };
    let outer = |&link: &Id| module.inst(link).get(DebugOperand::InlinedAt);
    let place = |link: Id| DebugOperand::InlinedAt.index(module.op(link), module.literals(link));
    let chain = std::iter::successors(outer(&scope.id), outer).take(MAX_CHAIN);
    let chain: Vec<(Id, usize)> = chain
        .map_while(|link| Some((link, place(link).filter(|&at| at <= module.args(link).len())?)))
        .collect();
    let innermost = chain.into_iter().rev().fold(site, |outer, (link, outer_at)| {
        let link = module.inst(link).to_owned();
        let args = [&link.args[..outer_at], &[outer]].concat();
        module.add_global(link.op, link.ty, &args, &link.literals)
    });
    module.intern(scope.op, scope.ty, &[scope.set(), lexical, innermost], &scope.literals)
}

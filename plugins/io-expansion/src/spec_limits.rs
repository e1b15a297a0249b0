//! How far the host may take the specialization constants that decide sizes, before a limit of the family is passed.

use spvforge_plugin_api::prelude::*;

use crate::family::Family;
use crate::limits::Usage;
use crate::support::spec_defaults;
use crate::support::types::Types;

/// Each search measures the module some dozens of times. Further constants are only named.
const MAX_SEARCHED: usize = 32;

/// Follows the lowering, whose sizes are the ones that count.
pub fn report(module: &Module, family: &Family) {
    let is_specialized = |ty: Inst<'_>| ty.op == Op::TypeArray && !module.is_constant(ty.length());
    if !module.insts(section::GLOBALS).any(is_specialized) {
        return;
    }
    let (usage, defaults) = (Usage::of(module), spec_defaults::evaluate(module, None));
    for (count, (spec_id, constant)) in deciding_constants(module, &usage).into_iter().enumerate() {
        let remark = |duty: String| {
            Remark::for_host("limit-spec-constant", format!("keep specialization constant {spec_id} {duty}"))
                .with("spec_id", spec_id)
        };
        let Some(&default) = defaults.get(constant).filter(|default| default.kind != Kind::Float) else {
            continue;
        };
        if count >= MAX_SEARCHED {
            module.remark(remark(format!("within the limits of family {:?}", family.name)));
            continue;
        }
        let exceeded = |value: u64| {
            usage.exceeded_key(
                module,
                family,
                &Types::specialized(module, constant, default.with_bits(value)),
            )
        };
        let is_signed = module.type_of(constant).numeric().is_some_and(|shape| shape.is_signed);
        let greatest = (default.all_ones() >> u32::from(is_signed)).min(i64::MAX as u64);
        let least = default.bits.min(u64::from(default.kind != Kind::Bool));
        for (field, words, end) in [("min", "at least", least), ("max", "at most", greatest)] {
            if let Some((bound, key)) = last_allowed(default.bits.min(greatest), end, exceeded) {
                let duty = format!(
                    "{words} {bound}, if the others have their defaults (`{key}` of family {:?})",
                    family.name
                );
                module.remark(remark(duty).with(field, bound as i64).with("key", key));
            }
        }
    }
}

/// The constants that the variables' types depend on, each after its `SpecId`.
fn deciding_constants(module: &Module, usage: &Usage) -> Vec<(u32, Id)> {
    let mut pending: Vec<Id> = usage.items().map(|item| module.ty(item)).collect();
    let (mut seen, mut constants) = (IdSet::default(), Vec::new());
    while let Some(id) = pending.pop() {
        if seen.insert(id) {
            constants.extend(module.decoration_value(id, Decoration::SpecId).map(|spec_id| (spec_id, id)));
            pending.extend_from_slice(module.args(id));
        }
    }
    constants.sort_unstable();
    constants
}

/// The last value on the way from `allowed` to `end` that passes no limit, and the limit that the next one passes.
///
/// It starts with small steps, because a size that is far too large wraps around.
fn last_allowed(
    mut allowed: u64,
    end: u64,
    exceeded: impl Fn(u64) -> Option<String>,
) -> Option<(u64, String)> {
    let (mut refused, mut key) = loop {
        let next =
            if allowed < end { allowed.saturating_mul(2).clamp(1, end) } else { (allowed / 2).max(end) };
        match exceeded(next) {
            _ if next == allowed => return None,
            Some(key) => break (next, key),
            None => allowed = next,
        }
    };
    while allowed.abs_diff(refused) > 1 {
        let middle = allowed.midpoint(refused);
        match exceeded(middle) {
            Some(found) => (refused, key) = (middle, found),
            None => allowed = middle,
        }
    }
    Some((allowed, key))
}

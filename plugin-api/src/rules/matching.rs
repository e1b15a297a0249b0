//! Finds the first rule whose pattern, guard and types fit an instruction.

use smallvec::SmallVec;
use spvforge_grammar::{Capability, Op, Operands};

use super::glance::Glance;
use super::{Head, MAX_VARIABLES, Rule, Term, apply};
use crate::permissions::Permissions;
use crate::{Id, Inst, Kind, Lanes, Module, Scalar, flag};

pub(super) struct Candidate {
    pub rule: &'static Rule,
    pub pattern: &'static [Term],
    pub glance: Glance,
}

#[derive(Default)]
pub(super) struct Match {
    pub values: [Id; MAX_VARIABLES],
    /// The flags that all the matched instructions have, and that any has.
    pub common_flags: u32,
    pub any_flags: u32,
}

impl Match {
    /// For each of `count` lanes, that lane of each variable.
    pub fn lanes(&self, module: &Module, rule: &Rule) -> impl Iterator<Item = Lanes> + use<> {
        let read = |&value: &Id| {
            let blank = || {
                module
                    .type_of(value)
                    .numeric()
                    .map_or(Scalar::new(Kind::Bool, 1, 0), |numeric| numeric.lane(0))
            };
            module.lanes(value).unwrap_or_else(|| Lanes::from_elem(blank(), 1))
        };
        let variables: SmallVec<[Lanes; 3]> = self.values[..rule.variables].iter().map(read).collect();
        let count = variables.iter().map(Lanes::len).max().unwrap_or(1);
        (0..count).map(move |at| variables.iter().map(|lanes| lanes[at.min(lanes.len() - 1)]).collect())
    }
}

/// `None` also if a decoration may change what the instruction means. Those of integer arithmetic only
/// promise that it does not wrap, and can be dropped.
#[inline]
pub(super) fn head_of(module: &Module, inst: &Inst<'_>) -> Option<Head> {
    let only_promises =
        || matches!(inst.op, Op::IAdd | Op::ISub | Op::IMul | Op::SNegate | Op::ShiftLeftLogical);
    if inst.has(flag::OTHER_DECORATION) && !only_promises() {
        return None;
    }
    if inst.op == Op::ExtInst { module.math(inst).map(Head::Math) } else { Some(Head::Core(inst.op)) }
}

#[inline]
pub(super) fn first_match(
    module: &Module,
    inst: &Inst<'_>,
    candidates: &[Candidate],
) -> Option<(&'static Rule, Match)> {
    let glance = Glance::of_exact(module, inst);
    let mut promising = candidates
        .iter()
        .filter(|candidate| glance.meets(candidate.glance) && candidate.rule.needs == Permissions::NONE);
    promising.find_map(|candidate| Some((candidate.rule, full_match(module, inst, candidate)?)))
}

#[inline(never)]
fn full_match(
    module: &Module,
    inst: &Inst<'_>,
    &Candidate { rule, pattern, .. }: &Candidate,
) -> Option<Match> {
    let mut found = Match { common_flags: u32::MAX, ..Match::default() };
    let fits = match_tree(module, &mut &*pattern, inst.id, &mut found)
        && rule.guard.is_none_or(|guard| found.lanes(module, rule).all(|lanes| guard(&lanes)))
        && rule.condition.is_none_or(|condition| condition(module, inst.id, &found.values))
        && is_allowed(module, inst, rule, &found);
    fits.then_some(found)
}

/// Under float controls even `x * 1` flushes or rounds, so no float rule is exact there.
fn is_allowed(module: &Module, inst: &Inst<'_>, rule: &Rule, found: &Match) -> bool {
    let mut values = found.values[..rule.variables].iter().chain([&inst.id]);
    let has_floats = values.any(|&value| module.type_of(value).is_float());
    let has_controls = || module.has_capability(Capability::DenormFlushToZero) || !module.rounds_to_nearest();
    !(has_floats && (inst.op != Op::Select && has_controls() || dissolves_precise(module, inst, rule, found)))
        && apply::is_buildable(module, inst.ty, rule, found)
}

/// Even a precise `x * 1` keeps a driver from fusing what computes `x` with what uses the product.
fn dissolves_precise(module: &Module, inst: &Inst<'_>, rule: &Rule, found: &Match) -> bool {
    let &[Term::Variable(slot)] = rule.result else { return false };
    let value = found.values[usize::from(slot)];
    inst.has(flag::NO_CONTRACTION) && !module.has(value, flag::NO_CONTRACTION) && !module.is_global(value)
}

#[inline]
fn has_head(module: &Module, inst: &Inst<'_>, head: Head) -> bool {
    let Head::Declared { name, is_swapped } = head else { return head_of(module, inst) == Some(head) };
    let fits =
        |declared: crate::Declared<'_>| declared.name == name && (declared.is_commutative || !is_swapped);
    module.declaration_of(inst).is_some_and(fits)
        && inst.is_pure()
        && !inst.has(flag::OTHER_DECORATION)
        && inst.literals.len() == usize::from(inst.op == Op::ExtInst)
}

/// Consumes one tree from `terms`, or any part of it if the value does not fit.
fn match_tree(module: &Module, terms: &mut &[Term], value: Id, found: &mut Match) -> bool {
    let Some(&term) = terms.split_off_first() else { return false };
    let is = |kind: Kind, bits: &dyn Fn(Scalar) -> Scalar| {
        module.uniform_lane(value).is_some_and(|lane| lane.kind == kind && lane == bits(lane))
    };
    match term {
        Term::Any => true,
        Term::Constant(_) if !module.is_constant(value) || module.type_of(value).numeric().is_none() => false,
        Term::Variable(slot) | Term::Constant(slot) => {
            let bound = &mut found.values[usize::from(slot)];
            if bound.is_none() {
                *bound = value;
            }
            *bound == value
        }
        Term::Int(wanted) => is(Kind::Int, &|lane| lane.with_bits(wanted as u64)),
        Term::Bool(wanted) => is(Kind::Bool, &|lane| lane.with_bits(wanted.into())),
        Term::Float(wanted) => is(Kind::Float, &|lane| Scalar::from_float(lane.width, wanted)),
        Term::Computed(_) | Term::Scalar(_) | Term::ScalarConstant(_) => false,
        Term::Apply { head, arity, is_once, name } => {
            let inst = module.inst(value);
            if !has_head(module, &inst, head)
                || inst.inputs().len() != arity.into()
                || is_once && module.use_count(value) != 1
                || name
                    .is_some_and(|slot| !match_tree(module, &mut &[Term::Variable(slot)][..], value, found))
            {
                return false;
            }
            found.common_flags &= inst.flags;
            found.any_flags |= inst.flags;
            inst.inputs().iter().all(|&operand| match_tree(module, terms, operand, found))
        }
    }
}

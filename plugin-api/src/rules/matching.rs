//! Finds the first rule whose pattern, guard and types fit an instruction.

use spvforge_grammar::{Capability, Op};

use super::glance::Glance;
use super::{Head, MAX_VARIABLES, Rule, Term, apply, split_first_tree};
use crate::permissions::Permissions;
use crate::{Id, Inst, Kind, Lanes, Module, Scalar, flag};

/// What an operand must be, at a glance: an opcode, or one of these.
type Look = u16;
const ANYTHING: Look = 0xFFFE;
const CONSTANT: Look = 0xFFFD;

pub(super) struct Candidate {
    pub rule: &'static Rule,
    pub pattern: &'static [Term],
    looks: [Look; 3],
    /// The first two operands must be one value.
    has_twins: bool,
    /// The same for the matcher of inexact rules.
    pub glance: Glance,
}

impl Candidate {
    pub fn new(rule: &'static Rule, pattern: &'static [Term]) -> Self {
        let (mut looks, mut rest) = ([ANYTHING; 3], &pattern[1..]);
        for look in &mut looks {
            *look = match rest.first() {
                None => break,
                Some(Term::Apply { head: Head::Core(op), .. }) => op.0,
                Some(Term::Apply { head: Head::Math(_), .. }) => Op::ExtInst.0,
                Some(Term::Apply { .. } | Term::Any | Term::Variable(_) | Term::Scalar(_)) => ANYTHING,
                Some(_) => CONSTANT,
            };
            rest = split_first_tree(rest).1;
        }
        let has_twins = matches!(pattern[1..], [Term::Variable(a), Term::Variable(b), ..] if a == b);
        Self { rule, pattern, looks, has_twins, glance: Glance::of_pattern(pattern) }
    }

    #[inline]
    fn looks_like(&self, looks: [Look; 3]) -> bool {
        self.looks.iter().zip(looks).all(|(&wanted, look)| wanted == ANYTHING || wanted == look)
    }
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
                    .numeric(module.ty(value))
                    .map_or(Scalar::new(Kind::Bool, 1, 0), |numeric| numeric.lane(0))
            };
            module.lanes(value).unwrap_or_else(|| Lanes::from_elem(blank(), 1))
        };
        let variables: Vec<Lanes> = self.values[..rule.variables].iter().map(read).collect();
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
fn operands<'m>(inst: &Inst<'m>) -> &'m [Id] {
    &inst.args[usize::from(inst.op == Op::ExtInst)..]
}

#[inline]
pub(super) fn first_match(
    module: &Module,
    inst: &Inst<'_>,
    candidates: &[Candidate],
) -> Option<(&'static Rule, Match)> {
    let (mut looks, operands) = ([ANYTHING; 3], operands(inst));
    for (look, &operand) in looks.iter_mut().zip(operands) {
        let operand = module.inst(operand);
        *look = if operand.has(flag::CONSTANT) { CONSTANT } else { operand.op.0 };
    }
    let has_twins = matches!(operands, [a, b, ..] if a == b);
    let is_promising = |candidate: &&Candidate| {
        (has_twins || !candidate.has_twins)
            && candidate.looks_like(looks)
            && candidate.rule.needs == Permissions::NONE
    };
    candidates.iter().filter(is_promising).find_map(|&Candidate { rule, pattern, .. }| {
        let mut found = Match { common_flags: u32::MAX, ..Match::default() };
        let fits = match_tree(module, &mut &*pattern, inst.id, &mut found)
            && rule.guard.is_none_or(|guard| found.lanes(module, rule).all(|lanes| guard(&lanes)))
            && rule.condition.is_none_or(|condition| condition(module, inst.id, &found.values))
            && is_allowed(module, inst, rule, &found);
        fits.then_some((rule, found))
    })
}

/// Under float controls even `x * 1` flushes or rounds, so no float rule is exact there.
fn is_allowed(module: &Module, inst: &Inst<'_>, rule: &Rule, found: &Match) -> bool {
    let is_float = |ty: Id| module.numeric(ty).is_some_and(|numeric| numeric.kind == Kind::Float);
    let has_floats =
        is_float(inst.ty) || found.values[..rule.variables].iter().any(|&value| is_float(module.ty(value)));
    let has_controls = || module.has_capability(Capability::DenormFlushToZero) || !module.rounds_to_nearest();
    !(has_floats && inst.op != Op::Select && has_controls())
        && apply::is_buildable(module, inst.ty, rule, found)
}

/// Consumes one tree from `terms`, or any part of it if the value does not fit.
fn match_tree(module: &Module, terms: &mut &[Term], value: Id, found: &mut Match) -> bool {
    let Some(&term) = terms.split_off_first() else { return false };
    let is = |kind: Kind, bits: &dyn Fn(Scalar) -> Scalar| {
        module.uniform_lane(value).is_some_and(|lane| lane.kind == kind && lane == bits(lane))
    };
    match term {
        Term::Any => true,
        Term::Constant(_) if !module.is_constant(value) || module.numeric(module.ty(value)).is_none() => {
            false
        }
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
            if head_of(module, &inst) != Some(head)
                || operands(&inst).len() != arity.into()
                || is_once && module.use_count(value) != 1
                || name
                    .is_some_and(|slot| !match_tree(module, &mut &[Term::Variable(slot)][..], value, found))
            {
                return false;
            }
            found.common_flags &= inst.flags;
            found.any_flags |= inst.flags;
            operands(&inst).iter().all(|&operand| match_tree(module, terms, operand, found))
        }
    }
}

//! Matches rules against float [operations](Operation), and applies one only as far as the policy permits.

use smallvec::SmallVec;
use spvforge_grammar::Op;

use super::glance::Glance;
use super::matching::{Candidate, Match};
use super::{Cost, Draft, Head, MAX_VARIABLES, Operation, Part, Rule, Term, mirrored};
use crate::permissions::FunctionPolicy;
use crate::{Id, Kind, Lanes, Math, Module, Scalar};

const MAX_INSTRUCTIONS: usize = 12;

/// In place of a length, for what is the same in all lanes and so fits any.
const ANY_LENGTH: u32 = 0;

pub(super) fn apply(
    module: &mut Module,
    root: &Operation,
    candidates: &[Candidate],
    policy: &FunctionPolicy<'_>,
    is_wanted: impl Fn(&Rule) -> bool,
) -> Option<(&'static Rule, Id)> {
    let glance = Glance::of_operation(module, root);
    for candidate in candidates {
        if !glance.meets(candidate.glance) || !is_wanted(candidate.rule) {
            continue;
        }
        let (rule, inst) = (candidate.rule, module.inst(root.id));
        let (block, lanes) = (inst.parent, module.numeric(inst.ty)?.lanes);
        let mut search = Search {
            module,
            block,
            found: Match::default(),
            lanes: [0; MAX_VARIABLES],
            insts: [Id::NONE; MAX_INSTRUCTIONS],
            count: 0,
            comparison: Op::Nop,
        };
        let fits = search.tree(&mut &*candidate.pattern, root.id, lanes)
            && rule.guard.is_none_or(|guard| search.found.lanes(module, rule).all(|lanes| guard(&lanes)))
            && rule.condition.is_none_or(|condition| condition(module, root.id, &search.found.values));
        let drafted = if fits { search.draft(rule, policy) } else { None };
        if let Some(value) = drafted.and_then(|(draft, result)| draft.build_for(module, result, root.id)) {
            return Some((rule, value));
        }
    }
    None
}

struct Search<'m> {
    module: &'m Module,
    block: Id,
    found: Match,
    /// For each variable, the length of the vectors that it stands among. It may itself be a scalar.
    lanes: [u32; MAX_VARIABLES],
    /// The first `count` are those matched so far.
    insts: [Id; MAX_INSTRUCTIONS],
    count: usize,
    /// What `Compare` stands for.
    comparison: Op,
}

impl Search<'_> {
    /// Consumes one tree from `terms`, or any part of it if the value does not fit.
    fn tree(&mut self, terms: &mut &[Term], value: Id, lanes: u32) -> bool {
        let Some(&term) = terms.split_off_first() else { return false };
        let module = self.module;
        let is = |kind: Kind, bits: &dyn Fn(Scalar) -> Scalar| {
            module
                .scalar(value)
                .or_else(|| module.uniform_lane(value))
                .is_some_and(|lane| lane.kind == kind && lane == bits(lane))
        };
        match term {
            _ if value.is_none() => matches!(term, Term::Float(1.0)),
            Term::Any => true,
            Term::Variable(slot) => self.bind(slot, value, lanes),
            Term::Constant(slot) => module.is_constant(value) && self.bind(slot, value, lanes),
            Term::Scalar(slot) => module.is_same_in_all_lanes(value) && self.bind(slot, value, ANY_LENGTH),
            Term::ScalarConstant(slot) => {
                module.uniform_lane(value).is_some() && self.bind(slot, value, ANY_LENGTH)
            }
            Term::Int(wanted) => is(Kind::Int, &|lane| lane.with_bits(wanted as u64)),
            Term::Bool(wanted) => is(Kind::Bool, &|lane| lane.with_bits(wanted.into())),
            Term::Float(wanted) => is(Kind::Float, &|lane| Scalar::from_float(lane.width, wanted)),
            Term::Computed(_) => false,
            Term::Apply { head, arity, is_once, name } => {
                let Some(operation) = module.operation(value) else { return false };
                if !self.has_head(&operation, head)
                    || operation.operands().len() != arity.into()
                    || is_once && !module.is_used_once_in(value, self.block)
                    || name.is_some_and(|slot| !self.bind(slot, value, lanes))
                {
                    return false;
                }
                if !self.insts[..self.count].contains(&operation.id) {
                    let Some(place) = self.insts.get_mut(self.count) else { return false };
                    (*place, self.count) = (operation.id, self.count + 1);
                }
                let lanes_of = |value| module.type_of(value).numeric().map(|numeric| numeric.lanes);
                let inner = match head {
                    _ if head.mixes_lanes() => lanes_of(operation.operands()[0]),
                    Head::Core(Op::Bitcast)
                        if lanes_of(operation.operands()[0]) != lanes_of(operation.id) =>
                    {
                        None
                    }
                    _ => Some(lanes),
                };
                inner.is_some_and(|inner| {
                    operation.operands().iter().all(|&operand| self.tree(terms, operand, inner))
                })
            }
        }
    }

    fn has_head(&mut self, operation: &Operation, wanted: Head) -> bool {
        match (wanted, operation.head) {
            (Head::Compare { is_mirrored }, Head::Core(op)) if op.is_float_comparison() => {
                let op = if is_mirrored { mirrored(op) } else { op };
                [Op::Nop, op].contains(&std::mem::replace(&mut self.comparison, op))
            }
            // In GLSL a negative base is undefined.
            (Head::Math(Math::Powr), Head::Math(Math::Pow)) => self.module.is_shader(),
            (wanted, head) => wanted == head,
        }
    }

    fn bind(&mut self, slot: u8, value: Id, lanes: u32) -> bool {
        let (slot, module) = (usize::from(slot), self.module);
        let (bound, value) = (self.found.values[slot], module.unsplat(value));
        if bound.is_none() {
            (self.found.values[slot], self.lanes[slot]) = (value, lanes);
            return true;
        }
        let is_equal_constant =
            || module.uniform_lane(value).is_some_and(|lane| module.uniform_lane(bound) == Some(lane));
        [ANY_LENGTH, lanes].contains(&self.lanes[slot]) && (bound == value || is_equal_constant())
    }

    fn draft(&self, rule: &Rule, policy: &FunctionPolicy<'_>) -> Option<(Draft, Part)> {
        let (module, insts) = (self.module, &self.insts[..self.count]);
        let evidence = policy.permit(module, insts, rule.needs)?;
        let mut draft = Draft::new(module, evidence);
        // Each part with the length of the vectors that it stands for. Read backwards, operands come first.
        let mut stack = SmallVec::<[(Part, u32); 8]>::new();
        for &term in rule.result.iter().rev() {
            let entry = match term {
                Term::Variable(slot) => (
                    draft.value(module, self.found.values[usize::from(slot)])?,
                    self.lanes[usize::from(slot)],
                ),
                Term::Float(value) => (draft.number(value), ANY_LENGTH),
                Term::Bool(value) => (
                    draft.constant(Lanes::from_elem(Scalar::new(Kind::Bool, 1, value.into()), 1)),
                    ANY_LENGTH,
                ),
                Term::Computed(compute) => {
                    let lanes =
                        self.found.lanes(module, rule).map(|lanes| evidence.float.lane(compute(&lanes)));
                    (draft.constant(lanes.collect()), ANY_LENGTH)
                }
                Term::Apply { head, arity, .. } => {
                    let (operands, lanes): (SmallVec<[Part; 3]>, SmallVec<[u32; 3]>) =
                        stack.drain(stack.len() - usize::from(arity)..).rev().unzip();
                    let head =
                        if matches!(head, Head::Compare { .. }) { Head::Core(self.comparison) } else { head };
                    let across = lanes
                        .into_iter()
                        .max()
                        .filter(|&across| across != ANY_LENGTH || !head.mixes_lanes())?;
                    let part = draft.apply(head, &operands, across)?;
                    (part, if head.mixes_lanes() { draft.lanes(part) } else { across })
                }
                _ => return None,
            };
            stack.push(entry);
        }
        // A rule may add instructions, but not turn work on scalars into work on vectors.
        let (before, after) = (Cost::of(module, insts), draft.cost(stack[0].0));
        let mixes_lanes =
            rule.result.iter().any(|term| matches!(term, Term::Apply { head, .. } if head.mixes_lanes()));
        let widens =
            after.lanes * before.instructions > before.lanes * after.instructions.max(before.instructions);
        (mixes_lanes || !widens).then(|| (draft, stack[0].0))
    }
}

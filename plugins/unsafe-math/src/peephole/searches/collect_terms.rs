//! Reads a sum as constant multiples of values, and writes it again with each value and each multiplier once.

use smallvec::SmallVec;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::{Cost, Draft, Operation, Part};

use super::{MAX_TREE, commit, inner_node, is_inner};
use crate::catalogue::{Search, tag};
use crate::editor::Editor;
use crate::shapes::Signed;

pub const RULE: Search = Search {
    name: "collect-terms",
    identity: "(x * c + k1) + (y * c + k2) → (x + y) * c + (k1 + k2)",
    help: "For any tree of sums, negations and constant multiples, if it gets cheaper. A value that cancels also \
           needs `nnan` and `ninf`.",
    needs: Permissions::Transform.union(Permissions::NoSignedZeros),
    tags: tag::REORDERS,
};

type List<T> = SmallVec<[T; 8]>;

pub fn is_node(module: &Module, operation: &Operation) -> bool {
    let is_multiple =
        operation.is(Op::FMul) && operation.operands().iter().any(|&factor| module.is_constant(factor));
    is_multiple || operation.is(Op::FAdd) || operation.is(Op::FSub) || operation.is(Op::FNegate)
}

/// How a value counts in the node above it.
#[derive(Clone, Copy, PartialEq)]
enum Weight {
    Plus,
    Minus,
    Times(Id),
}

struct Edge {
    /// The edge that leads to the node above, unless that is the root.
    above: Option<usize>,
    weight: Weight,
    leaf: Option<Id>,
}

#[derive(Default)]
struct Sum {
    insts: List<Id>,
    /// Each after the one above it.
    edges: List<Edge>,
}

impl Sum {
    fn of(editor: &Editor<'_>, root: Operation) -> Self {
        let (module, mut sum) = (&*editor.module, Self::default());
        let block = module.parent(root.id);
        let mut pending = SmallVec::<[_; 4]>::from_elem((root, None), 1);
        while let Some((node, above)) = pending.pop() {
            sum.insts.push(node.id);
            let operands = match *node.operands() {
                [a, b] if node.is(Op::FAdd) => [Some((a, Weight::Plus)), Some((b, Weight::Plus))],
                [a, b] if node.is(Op::FSub) => [Some((a, Weight::Plus)), Some((b, Weight::Minus))],
                [a, b] if module.is_constant(b) => [Some((a, Weight::Times(b))), None],
                [a, b] => [Some((b, Weight::Times(a))), None],
                ref negated => [negated.first().map(|&a| (a, Weight::Minus)), None],
            };
            for (operand, weight) in operands.into_iter().flatten() {
                let has_room = sum.insts.len() + pending.len() < MAX_TREE;
                let inner =
                    inner_node(editor, operand, block).filter(|inner| has_room && is_node(module, inner));
                sum.edges.push(Edge {
                    above,
                    weight,
                    leaf: inner.is_none().then(|| module.unsplat(operand)),
                });
                pending.extend(inner.map(|inner| (inner, Some(sum.edges.len() - 1))));
            }
        }
        sum
    }

    /// A quick test that spares most sums the draft: something must occur twice, or be negated.
    fn may_shrink(&self, module: &Module) -> bool {
        let mut leaves: Args = self.edges.iter().filter_map(|edge| edge.leaf).collect();
        let constants = leaves.iter().filter(|&&leaf| module.is_constant(leaf)).count();
        let multiples = self.edges.iter().filter(|edge| matches!(edge.weight, Weight::Times(_))).count();
        let negations = self.insts.len() + 1 - leaves.len() - multiples;
        leaves.sort_unstable();
        self.insts.len() > 1
            && (constants > 1
                || multiples > 1
                || negations > 0
                || leaves.windows(2).any(|pair| pair[0] == pair[1]))
    }

    /// Each value with its coefficient, and the constant term.
    fn terms(&self, module: &Module, draft: &mut Draft) -> Option<(List<(Part, Part)>, Part)> {
        let (one, mut constant) = (draft.number(1.0), draft.number(0.0));
        let (mut coefficients, mut terms) = (List::<Part>::new(), List::<(Part, Part)>::new());
        for edge in &self.edges {
            let above = edge.above.map_or(one, |above| coefficients[above]);
            let coefficient = match edge.weight {
                Weight::Plus => above,
                Weight::Minus => draft.negate(above)?,
                Weight::Times(factor) => {
                    draft.value(module, factor).and_then(|factor| draft.binary(Op::FMul, above, factor))?
                }
            };
            coefficients.push(coefficient);
            let Some(leaf) = edge.leaf else { continue };
            let leaf = draft.value(module, leaf)?;
            if draft.as_constant(leaf).is_some() {
                let term = draft.binary(Op::FMul, leaf, coefficient)?;
                constant = draft.binary(Op::FAdd, constant, term)?;
            } else if let Some((_, earlier)) = terms.iter_mut().find(|(value, _)| *value == leaf) {
                *earlier = draft.binary(Op::FAdd, *earlier, coefficient)?;
            } else {
                terms.push((leaf, coefficient));
            }
        }
        Some((terms, constant))
    }
}

fn is_zero(draft: &Draft, constant: Part) -> bool {
    draft.as_constant(constant).is_some_and(|lanes| lanes.iter().all(|lane| lane.float() == 0.0))
}

fn rebuild(draft: &mut Draft, mut terms: List<(Part, Part)>, constant: Part) -> Option<Part> {
    let (one, minus_one) = (draft.number(1.0), draft.number(-1.0));
    let mut addends = List::<Signed>::new();
    terms.sort_by_key(|&(value, _)| draft.lanes(value));
    while let Some(&(_, coefficient)) = terms.first() {
        let coefficient = if coefficient == minus_one { one } else { coefficient };
        let opposite = draft.negate(coefficient)?;
        let is_member = |other: Part| other == coefficient || other == opposite;
        let members = terms
            .iter()
            .filter(|term| is_member(term.1))
            .map(|&(part, other)| Signed { part, is_negative: other == opposite });
        if coefficient == one {
            addends.extend(members);
        } else {
            // The first member is positive, so their sum is.
            let sum = Signed::sum(draft, members)?.part;
            addends.push(Signed { part: draft.binary(Op::FMul, sum, coefficient)?, is_negative: false });
        }
        terms.retain(|term| !is_member(term.1));
    }
    if addends.is_empty() || !is_zero(draft, constant) {
        addends.push(Signed { part: constant, is_negative: false });
    }
    addends.sort_by_key(|addend| draft.lanes(addend.part));
    Signed::sum(draft, addends)?.value(draft)
}

pub fn rewrite(editor: &mut Editor<'_>, inst: Id) -> Option<()> {
    let module = &*editor.module;
    let root = module.operation(inst).filter(|root| is_node(module, root) && editor.is_on(&RULE))?;
    if is_inner(module, inst, |user| is_node(module, user)) {
        return None;
    }
    let sum = Some(Sum::of(editor, root)).filter(|sum| sum.may_shrink(module))?;
    let (mut draft, mut needs) = (editor.draft(&sum.insts, RULE.needs)?, RULE.needs);
    let (mut terms, constant) = sum.terms(module, &mut draft)?;
    if terms.iter().any(|&(_, coefficient)| is_zero(&draft, coefficient)) {
        needs = needs | Permissions::FINITE_AND_UNSIGNED;
        editor.policy.permit(module, &sum.insts, needs)?;
        terms.retain(|&mut (_, coefficient)| !is_zero(&draft, coefficient));
    }
    let result = rebuild(&mut draft, terms, constant)?;
    draft.cost(result).is_below(Cost::of(module, &sum.insts)).then_some(())?;
    commit(editor, &RULE, needs, inst, &draft, result)
}

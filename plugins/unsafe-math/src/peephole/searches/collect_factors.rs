//! Takes a product apart, and multiplies its constants first, then its scalars, then its vectors.

use smallvec::SmallVec;
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::{Cost, Draft, Operation, Part};

use super::{MAX_TREE, commit, inner_node, is_inner};
use crate::catalogue::{Search, tag};
use crate::editor::Editor;
use crate::shapes::{lane_count, product};

pub const RULE: Search = Search {
    name: "collect-factors",
    identity: "(c1 * x) * (y * c2) → (x * y) * (c1 * c2)",
    help: "For any tree of products, quotients and negations, if it gets cheaper. Scalars meet before vectors. \
           Moving a division also needs `arcp`.",
    needs: Permissions::Reassociate,
    tags: tag::REORDERS,
};

type Parts = SmallVec<[Part; 8]>;

pub fn is_node(operation: &Operation) -> bool {
    operation.is(Op::FMul) || operation.is(Op::FDiv) || operation.is(Op::FNegate)
}

#[derive(Default)]
struct Factors {
    insts: SmallVec<[Id; 8]>,
    multipliers: Args,
    /// Each stays whole and has a division of its own, since a product of divisors may overflow.
    divisors: Args,
    negations: usize,
}

impl Factors {
    fn of(editor: &Editor<'_>, root: Operation) -> Self {
        let block = editor.module.parent(root.id);
        let (mut factors, mut pending) = (Self::default(), SmallVec::<[Operation; 4]>::from_elem(root, 1));
        while let Some(node) = pending.pop() {
            factors.insts.push(node.id);
            factors.negations += usize::from(node.is(Op::FNegate));
            let (multipliers, divisor) =
                node.operands().split_at(node.operands().len() - usize::from(node.is(Op::FDiv)));
            factors.divisors.extend_from_slice(divisor);
            for &operand in multipliers.iter().filter(|operand| !operand.is_none()) {
                let has_room = factors.insts.len() + pending.len() < MAX_TREE;
                match inner_node(editor, operand, block).filter(|inner| has_room && is_node(inner)) {
                    Some(inner) => pending.push(inner),
                    None => factors.multipliers.push(operand),
                }
            }
        }
        factors
    }

    /// A quick test that spares most products the draft.
    fn may_shrink(&self, module: &Module, root: Id) -> bool {
        let constants = self.multipliers.iter().filter(|&&factor| module.is_constant(factor)).count();
        self.insts.len() > 1
            && (constants + self.negations + self.divisors.len() > 1 || lane_count(module, root) > 1)
    }

    fn rebuild(&self, module: &Module, draft: &mut Draft) -> Option<Part> {
        let one = draft.number(1.0);
        let (mut constant, mut variables) =
            (draft.number(if self.negations.is_multiple_of(2) { 1.0 } else { -1.0 }), Parts::new());
        for &factor in &self.multipliers {
            let factor = draft.value(module, factor)?;
            match draft.as_constant(factor) {
                Some(_) => constant = draft.binary(Op::FMul, constant, factor)?,
                None => variables.push(factor),
            }
        }
        let is_negated = constant == draft.number(-1.0) && !variables.is_empty();
        // Last among its like, the constant can join a sum's or a comparison's.
        variables.extend(Some(constant).filter(|&constant| constant != one && !is_negated));
        let divisors: Parts =
            self.divisors.iter().map(|&divisor| draft.value(module, divisor)).collect::<Option<_>>()?;
        let mut result: Option<Part> = None;
        for of_vectors in [false, true] {
            let is_due = |draft: &Draft, part: Part| (draft.lanes(part) > 1) == of_vectors;
            let mut due: Parts = result
                .into_iter()
                .chain(variables.iter().copied().filter(|&part| is_due(draft, part)))
                .collect();
            result = if due.is_empty() { None } else { Some(product(draft, &mut due)?) };
            for &divisor in &divisors {
                if is_due(draft, divisor) {
                    result = Some(draft.binary(Op::FDiv, result.unwrap_or(one), divisor)?);
                }
            }
        }
        if is_negated { draft.negate(result?) } else { result }
    }
}

pub fn rewrite(editor: &mut Editor<'_>, inst: Id) -> Option<()> {
    let module = &*editor.module;
    let root = module.operation(inst).filter(|root| is_node(root) && editor.is_on(&RULE))?;
    let factors = Factors::of(editor, root);
    let swallows = |user: &Operation| {
        is_node(user) && !(user.is(Op::FDiv) && matches!(*user.operands(), [_, divisor] if divisor == inst))
    };
    if !factors.may_shrink(module, inst) || is_inner(module, inst, swallows) {
        return None;
    }
    let needs = if factors.divisors.is_empty() { RULE.needs } else { RULE.needs | Permissions::Reciprocal };
    let mut draft = editor.draft(&factors.insts, needs)?;
    let result = factors.rebuild(module, &mut draft)?;
    draft.cost(result).is_below(Cost::of(module, &factors.insts)).then_some(())?;
    commit(editor, &RULE, needs, inst, &draft, result)
}

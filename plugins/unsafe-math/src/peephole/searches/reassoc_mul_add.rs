//! Starts a sum of products from its one other term, so that every product joins a multiply-add.

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::Cost;

use super::commit;
use crate::catalogue::{Search, tag};
use crate::editor::Editor;
use crate::shapes::{Signed, is_product, operands_of};

pub const RULE: Search = Search {
    name: "reassoc-mul-add",
    identity: "(a * b + c * d) + e → (a * b + e) + c * d",
    help: "With any signs, and up to three products. The partial sums are used once. `e` is no product and no such \
           sum; if it is loaded, one of the first two products uses the same load, and is paired with it. Runs last.",
    needs: Permissions::Reassociate.union(Permissions::Contract),
    tags: tag::REORDERS | tag::NOT_IN_EVALUATION,
};

/// A value, and whether it is subtracted.
type Term = (Id, bool);

fn terms_of(module: &Module, (sum, is_negative): Term) -> Option<[Term; 2]> {
    let inst = module.inst(sum);
    matches!(inst.op, Op::FAdd | Op::FSub)
        .then(|| [(inst.operand1(), is_negative), (inst.operand2(), is_negative != (inst.op == Op::FSub))])
}

/// The two or three products that make up `sum`, innermost first, and its instructions.
fn products_of(module: &Module, sum: Term, block: Id) -> Option<(Vec<Term>, Args)> {
    let own_terms = |sum: Term| terms_of(module, sum).filter(|_| module.is_used_once_in(sum.0, block));
    let are_products = |terms: &[Term]| terms.iter().all(|term| is_product(module, term.0));
    let outer = own_terms(sum)?;
    if are_products(&outer) {
        return Some((outer.to_vec(), Args::from_slice(&[sum.0])));
    }
    let [inner, last] = if are_products(&outer[1..]) { outer } else { [outer[1], outer[0]] };
    let [first, second] = own_terms(inner)?;
    are_products(&[first, second, last])
        .then(|| (vec![first, second, last], Args::from_slice(&[sum.0, inner.0])))
}

/// The load that the value is, or is a part of.
fn load_behind(module: &Module, value: Id) -> Option<Id> {
    let inst = module.inst(module.unsplat(value));
    let whole = match inst.op {
        Op::CompositeExtract => inst.composite(),
        Op::VectorShuffle => inst.vector1(),
        _ => inst.id,
    };
    (module.op(whole) == Op::Load).then_some(whole)
}

pub fn rewrite(editor: &mut Editor<'_>, inst: Id) -> Option<()> {
    let module = &*editor.module;
    let ([left, right], block) = (terms_of(module, (inst, false))?, module.parent(inst));
    let ((mut terms, mut insts), other) =
        match (products_of(module, left, block), products_of(module, right, block)) {
            (Some(chain), None) => (chain, right),
            (None, Some(chain)) => (chain, left),
            _ => return None,
        };
    if is_product(module, other.0) || !editor.is_on(&RULE) {
        return None;
    }
    if let Some(load) = load_behind(module, other.0) {
        let uses_load = |term: &Term| {
            operands_of(module, term.0, Op::FMul)
                .into_iter()
                .flatten()
                .any(|factor| load_behind(module, factor) == Some(load))
        };
        let partner = terms[..2].iter().position(uses_load)?;
        terms.swap(0, partner);
    }
    terms.insert(1, other);
    insts.push(inst);
    // The products are to be fused, so they must allow it too.
    let products = terms.iter().filter(|&&term| term != other).map(|term| module.unsplat(term.0));
    let mut draft = editor.draft(&insts.iter().copied().chain(products).collect::<Args>(), RULE.needs)?;
    let signed =
        |&(value, is_negative): &Term| Some(Signed { part: draft.value(module, value)?, is_negative });
    let terms: Vec<Signed> = terms.iter().map(signed).collect::<Option<_>>()?;
    let result = Signed::sum(&mut draft, terms)?.value(&mut draft)?;
    (draft.cost(result).lanes <= Cost::of(module, &insts).lanes).then_some(())?;
    commit(editor, &RULE, RULE.needs, inst, &draft, result)
}

//! Counts a loop's iterations by running the part of it that decides when it ends. That covers float counters,
//! shifts and anything else that constant folding can compute.

use smallvec::SmallVec;
use spvforge_plugin_api::prelude::*;

use super::shape::Shape;

const MAX_NODES: usize = 48;
/// Later iterations cost fuel, so that many loops that never end do not each run to the limit.
const FREE_ITERATIONS: u64 = 1024;

pub struct Run {
    /// The branch that ends the loop.
    pub test: Id,
    /// Its condition in each iteration, where known. In the last it leaves.
    pub outcomes: Vec<Option<bool>>,
    /// The header's phis that were found to be constant in every iteration.
    pub constant_phis: Args,
}

enum Node {
    Unknown,
    Constant(Scalar),
    /// Takes the value that `next` had in the iteration before.
    Counter {
        first: Scalar,
        next: usize,
    },
    Operation {
        op: Op,
        math: Option<Math>,
        result: Numeric,
        operands: SmallVec<[usize; 3]>,
    },
}

/// The values that the condition depends on, each after its operands.
struct Slice<'a> {
    module: &'a Module,
    shape: &'a Shape,
    ids: Vec<Id>,
    nodes: Vec<Node>,
}

impl Slice<'_> {
    /// `depth` bounds the recursion.
    fn add(&mut self, id: Id, depth: usize) -> usize {
        if let Some(at) = self.ids.iter().position(|&known| known == id) {
            return at;
        }
        let node = if depth + self.nodes.len() < MAX_NODES { self.describe(id, depth + 1) } else { None };
        self.ids.push(id);
        self.nodes.push(node.unwrap_or(Node::Unknown));
        self.nodes.len() - 1
    }

    fn describe(&mut self, id: Id, depth: usize) -> Option<Node> {
        let (module, inst) = (self.module, self.module.inst(id));
        let result = module.numeric(inst.ty).filter(|numeric| {
            numeric.lanes == 1 && (numeric.kind != Kind::Float || module.rounds_to_nearest())
        })?;
        if inst.op == Op::Phi && inst.parent == self.shape.header {
            let mut entering =
                inst.incoming().filter(|&(_, from)| from != self.shape.latch).map(|(value, _)| value);
            let first = entering.next().filter(|&first| entering.all(|other| other == first))?;
            return Some(Node::Counter { first: module.scalar(first)?, next: 0 });
        }
        if inst.has(flag::CONSTANT) {
            return module.scalar(id).map(Node::Constant);
        }
        let may_round_otherwise = inst.has(flag::OTHER_DECORATION)
            && !matches!(inst.op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical);
        if !inst.is_pure() || may_round_otherwise || module.is_global(id) {
            return None;
        }
        let math = if inst.op == Op::ExtInst { Some(module.math(&inst)?) } else { None };
        let operands = inst.inputs().iter().map(|&arg| self.add(arg, depth)).collect();
        Some(Node::Operation { op: inst.op, math, result, operands })
    }

    fn close_counters(&mut self) {
        let mut at = 0;
        while at < self.nodes.len() {
            if let Node::Counter { first, .. } = self.nodes[at] {
                let next = self.module.incoming(self.ids[at], self.shape.latch).unwrap_or_default();
                self.nodes[at] = Node::Counter { first, next: self.add(next, 0) };
            }
            at += 1;
        }
    }
}

fn evaluate(op: Op, math: Option<Math>, result: &Numeric, operands: &[Option<Scalar>]) -> Option<Scalar> {
    let is = |value: &Option<Scalar>, bits: u64| value.is_some_and(|value| value.bits == bits);
    match (op, operands) {
        (Op::LogicalAnd, _) if operands.iter().any(|operand| is(operand, 0)) => Some(result.lane(0)),
        (Op::LogicalOr, _) if operands.iter().any(|operand| is(operand, 1)) => Some(result.lane(1)),
        (Op::Select, [condition, if_true, if_false]) => {
            *if condition.as_ref()?.bits != 0 { if_true } else { if_false }
        }
        _ => {
            let known: SmallVec<[Scalar; 3]> = operands.iter().copied().collect::<Option<_>>()?;
            let value = math.map_or_else(
                || Scalar::evaluate(op, result.kind, result.width, &known),
                |math| Scalar::evaluate_math(math, &known),
            );
            value.filter(|value| (value.kind, value.width) == (result.kind, result.width))
        }
    }
}

/// `None` unless `test` surely leaves the loop after at most `limit` iterations.
pub fn run(module: &Module, shape: &Shape, test: Id, limit: u64, fuel: &mut u64) -> Option<Run> {
    let [condition, if_true] = module.inst(test).operands();
    let leaves_if = !shape.goes_on_at(if_true);
    let mut slice = Slice { module, shape, ids: Vec::with_capacity(8), nodes: Vec::with_capacity(8) };
    let condition = slice.add(condition, 0);
    slice.close_counters();

    let (mut values, mut before) = (vec![None; slice.nodes.len()], vec![None; slice.nodes.len()]);
    let mut outcomes = Vec::new();
    for iteration in 0..=limit {
        *fuel = fuel.checked_sub(u64::from(iteration > FREE_ITERATIONS))?;
        std::mem::swap(&mut values, &mut before);
        for (at, node) in slice.nodes.iter().enumerate() {
            values[at] = match node {
                Node::Unknown => None,
                &Node::Constant(value) => Some(value),
                &Node::Counter { first, next } => {
                    if iteration == 0 {
                        Some(first)
                    } else {
                        before[next]
                    }
                }
                Node::Operation { op, math, result, operands } => evaluate(
                    *op,
                    *math,
                    result,
                    &operands.iter().map(|&operand| values[operand]).collect::<SmallVec<[_; 3]>>(),
                ),
            };
        }
        let outcome = values[condition].map(|value| value.bits != 0);
        outcomes.push(outcome);
        if outcome == Some(leaves_if) {
            let is_counter =
                |&at: &usize| matches!(slice.nodes[at], Node::Counter { .. }) && values[at].is_some();
            return Some(Run {
                test,
                outcomes,
                constant_phis: (0..values.len()).filter(is_counter).map(|at| slice.ids[at]).collect(),
            });
        }
        // Nothing will change any more, or the outcome is out of the counters' hands.
        let is_open = outcome.is_none()
            && !matches!(
                slice.nodes[condition],
                Node::Operation { op: Op::LogicalAnd | Op::LogicalOr | Op::Select | Op::LogicalNot, .. }
            );
        if is_open || iteration > 0 && values == before {
            return None;
        }
    }
    None
}

//! Changes a valid module into another valid one, which may do anything.

use fastrand::Rng;
use spvforge::ir::grammar::{LoopControl, Op};
use spvforge::ir::{Id, Module, Position, place};

use crate::edits;
use crate::trial::Judge;

/// The operations in each row take and give the same types.
const ALIKE: [&[Op]; 8] = [
    &[Op::IAdd, Op::ISub, Op::IMul, Op::BitwiseAnd, Op::BitwiseOr, Op::BitwiseXor, Op::SDiv, Op::SMod],
    &[Op::ShiftLeftLogical, Op::ShiftRightLogical, Op::ShiftRightArithmetic],
    &[Op::FAdd, Op::FSub, Op::FMul, Op::FDiv],
    &[
        Op::IEqual,
        Op::INotEqual,
        Op::ULessThan,
        Op::SLessThan,
        Op::UGreaterThanEqual,
        Op::SGreaterThan,
        Op::SLessThanEqual,
    ],
    &[
        Op::FOrdEqual,
        Op::FUnordNotEqual,
        Op::FOrdLessThan,
        Op::FUnordLessThan,
        Op::FOrdGreaterThan,
        Op::FOrdGreaterThanEqual,
    ],
    &[Op::LogicalAnd, Op::LogicalOr, Op::LogicalEqual, Op::LogicalNotEqual],
    &[Op::SNegate, Op::Not],
    &[Op::ConvertSToF, Op::ConvertUToF],
];
/// How far back a value of the same type is looked for.
const REACH: usize = 40;

/// Tries some edits, and keeps those after which the module is still valid.
pub fn mutate(bytes: &[u8], seed: u64, judge: &Judge) -> Vec<u8> {
    let (mut rng, mut best) = (Rng::with_seed(seed), bytes.to_vec());
    let Ok(mut module) = judge.read(bytes) else { return best };
    for _ in 0..2 {
        let (mut copy, code) = (module.clone(), edits::code(&module));
        for _ in 0..rng.usize(2..=4 + code.len().min(400) / 25) {
            rng.choice(&code).filter(|&&id| copy.is_live(id)).and_then(|&id| edit(&mut copy, id, &mut rng));
        }
        if let Some(valid) = edits::bytes(&mut copy).filter(|bytes| judge.read(bytes).is_ok()) {
            (module, best) = (copy, valid);
        }
    }
    best
}

fn edit(module: &mut Module, id: Id, rng: &mut Rng) -> Option<()> {
    let (op, places) = (module.op(id), edits::value_places(module, id));
    match op {
        Op::LoopMerge => {
            return edits::rewrite(module, id, |_, control| {
                *control = vec![LoopControl::Unroll.0 * rng.u32(..2)]
            });
        }
        Op::BranchConditional if module.op(module.previous(id)) == Op::SelectionMerge && rng.bool() => {
            return edits::swap(module, id, [1, 2]);
        }
        Op::Store if rng.u32(..4) == 0 => return module.remove(id).ok(),
        // It may then overwrite what it did not, or be read too late.
        Op::Store if rng.u32(..3) == 0 => {
            let later = std::iter::successors(Some(id), |&at| module.next(at).some()).take(rng.usize(2..12));
            let anchor =
                later.take_while(|&at| !module.op(at).is_terminator() && !module.op(at).is_merge()).last()?;
            return module.move_to(id, Position { place: place::AFTER, anchor }).ok();
        }
        _ if op.is_variable() => return None,
        _ => {}
    }
    let place = *rng.choice(&places)?;
    let old = module.args(id)[place as usize];
    // Of those that take constants only, an index into a struct is the most common.
    let must_stay = op.is_access_chain() && module.function_of(old).is_none();
    let new = match (rng.u32(..5), ALIKE.into_iter().find(|row| row.contains(&op))) {
        (0 | 1, Some(row)) => return edits::rewrite(module, id, |op, _| *op = row[rng.usize(..row.len())]),
        _ if must_stay => return None,
        (0, None) => {
            return edits::swap(module, id, [place, *rng.choice(&places)?]).filter(|()| op != Op::Phi);
        }
        (2, _) => edits::nearby(module, old, rng.u32(..))
            .or_else(|| edits::constant(module, module.ty(old), rng.u32(..2)))?,
        _ if op == Op::Phi => return None,
        _ => {
            let earlier = std::iter::successors(module.previous(id).some(), |&at| module.previous(at).some())
                .take(REACH);
            rng.choice(earlier.filter(|&at| module.ty(at) == module.ty(old)).collect::<Vec<_>>())?
        }
    };
    module.set_arg(id, place, new).ok()
}

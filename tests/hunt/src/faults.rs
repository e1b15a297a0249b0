//! Plants faults in executed code, to see whether the interpreter notices them.

use fastrand::Rng;
use spvforge::interpret::{Options, Verdict, compare};
use spvforge::ir::grammar::{Op, OpClass, Operands};
use spvforge::ir::{Id, Module};

use crate::edits;
use crate::trial::Judge;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    SwappedOperands,
    DroppedStore,
    ChangedConstant,
}

impl Fault {
    pub const ALL: [Self; 3] = [Self::SwappedOperands, Self::DroppedStore, Self::ChangedConstant];

    fn plant(self, module: &mut Module, id: Id, executed: &[Id], rng: &mut Rng) -> Option<()> {
        let (op, mut places) = (module.op(id), edits::value_places(module, id));
        // A phi's operand belongs to the block that it comes from.
        places.retain(|&place| {
            op != Op::Phi || executed.binary_search(&module.args(id)[place as usize + 1]).is_ok()
        });
        let computes =
            matches!(op.class(), OpClass::Arithmetic | OpClass::Bit | OpClass::RelationalAndLogical);
        match (self, &places[..]) {
            (Self::DroppedStore, _) if op == Op::Store => module.remove(id).ok(),
            (Self::SwappedOperands, &[.., first, second])
                if computes && !op.is_commutative() && !only_its_size_counts(module, id) =>
            {
                edits::swap(module, id, [first, second])
            }
            (Self::ChangedConstant, _)
                if computes || matches!(op, Op::Store | Op::ExtInst | Op::CompositeConstruct | Op::Phi) =>
            {
                let place = *rng.choice(&places)?;
                let new = edits::nearby(module, module.args(id)[place as usize], rng.u32(..))?;
                module.set_arg(id, place, new).ok()
            }
            _ => None,
        }
    }
}

/// Whether it is a difference of which only the magnitude is taken, so that swapping its operands is no fault.
fn only_its_size_counts(module: &mut Module, id: Id) -> bool {
    let users: Vec<Id> = module.uses(id, false).map(|found| found.user).collect();
    let drops_sign = |user: Id| match (module.op(user), module.inst(user).inputs()) {
        (Op::FMul | Op::IMul | Op::Dot, [first, second]) => first == second,
        (Op::ExtInst, [_]) => {
            let inst = module.inst(user);
            let function = module.import_set(inst.set()).instruction(inst.instruction());
            function.is_some_and(|function| {
                matches!(function.name(), "FAbs" | "SAbs" | "Length" | "fabs" | "s_abs" | "length")
            })
        }
        _ => false,
    };
    matches!(module.op(id), Op::FSub | Op::ISub) && users.into_iter().all(drops_sign)
}

pub struct Planted {
    /// The instruction that was changed.
    pub site: String,
    /// That of `--compare`.
    pub verdict: Verdict,
    /// Whether the fewer trials of `--check-results` notice it too.
    pub is_soon_noticed: bool,
    /// The module with the fault.
    pub bytes: Vec<u8>,
}

/// Plants the fault in a block that the interpreter runs, and compares the result with `bytes`. `None` if there is no
/// place for it. The module should be optimised, since a fault in dead code is none.
pub fn plant(bytes: &[u8], fault: Fault, seed: u64, judge: &Judge) -> Option<Planted> {
    let (mut original, mut options, mut rng) =
        (judge.read(bytes).ok()?, Options::default(), Rng::with_seed(seed));
    let executed = Some(compare(&mut original.clone(), &mut original, &options))
        .filter(|own| own.verdict == Verdict::Same)?
        .executed_blocks;
    let mut code = edits::code(&original);
    code.retain(|&id| executed.binary_search(&original.parent(id)).is_ok());
    rng.shuffle(&mut code);
    let mut faulty = original.clone();
    let id = code.into_iter().find(|&id| fault.plant(&mut faulty, id, &executed, &mut rng).is_some())?;
    let bytes = edits::bytes(&mut faulty)?;
    let mut faulty = judge.read(&bytes).ok()?;
    let is_soon_noticed = matches!(compare(&mut original, &mut faulty, &options).verdict, Verdict::Differ(_));
    options.set_trials(Options::THOROUGH_TRIALS);
    let verdict = compare(&mut original, &mut faulty, &options).verdict;
    Some(Planted { site: original.describe(id), verdict, is_soon_noticed, bytes })
}

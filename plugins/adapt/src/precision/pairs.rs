//! GPUs compute two halves in one instruction, if they lie in one register.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::Math;
use spvforge_plugin_api::prelude::*;

/// Makes one operation on a vector of two like ones on halves, where their operands pair up at no cost.
#[pass(preserves = ControlFlow)]
pub fn pair_halves(module: &mut Module) -> Result<()> {
    for function in module.changed_functions() {
        module.blocks(function).into_iter().for_each(|block| pair_in(module, block));
    }
    Ok(())
}

/// Two operands with the same key make a vector for free.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Constant,
    /// Each conversion can write its half of a register.
    Converted,
    /// A vector, and which of its registers.
    Lanes(Id, u32),
    Same(Id),
}

fn key(module: &Module, value: Id) -> Key {
    let inst = module.inst(value);
    match (inst.op, inst.literals) {
        _ if module.is_constant(value) => Key::Constant,
        (Op::FConvert, _) => Key::Converted,
        (Op::CompositeExtract, &[lane]) if module.type_of(inst.composite()).op == Op::TypeVector => {
            Key::Lanes(inst.composite(), lane / 2)
        }
        _ => Key::Same(value),
    }
}

/// Those that GPUs have in a packed form.
fn is_pairable(module: &Module, inst: &Inst<'_>) -> bool {
    use Math::*;
    let is_packed = matches!(inst.op, Op::FAdd | Op::FSub | Op::FMul | Op::FNegate)
        || matches!(module.math(inst), Some(Fma | FMin | FMax | NMin | NMax | FClamp | NClamp | FMix));
    is_packed
        && !inst.has(flag::OTHER_DECORATION)
        && module.op(inst.ty) == Op::TypeFloat
        && module.inst(inst.ty).literals == [16]
}

fn pair_in(module: &mut Module, block: Id) {
    let code: Vec<Id> = module.label(block).code().map(|inst| inst.id).collect();
    let mut positions = IdMap::default();
    code.iter().zip(1_usize..).for_each(|(&id, position)| _ = positions.insert(id, position));
    let mut waiting = FxHashMap::default();
    for second in code {
        let inst = module.inst(second).to_owned();
        if !is_pairable(module, &module.inst(second)) {
            continue;
        }
        let keys = Vec::from_iter(inst.args.iter().map(|&arg| key(module, arg)));
        let kind = (inst.op, inst.literals.clone(), inst.has(flag::NO_CONTRACTION), keys.clone());
        let Some(first) = waiting.insert(kind.clone(), second) else { continue };
        // What is not in this block comes before it as an operand, and after it as a user.
        let position = |id: Id| positions.get(id).copied();
        let is_ready = |(&arg, key): (&Id, &Key)| *key != Key::Converted || position(arg) < position(first);
        let is_later = |user: Inst<'_>| {
            user.op == Op::Phi || position(user.id).is_none_or(|at| Some(at) > position(second))
        };
        let place = match inst.args.iter().zip(&keys).all(is_ready) {
            true => first,
            false
                if module.users(first).all(is_later)
                    && module.weak_uses(first).is_empty()
                    && module.weak_uses(second).is_empty() =>
            {
                second
            }
            false => continue,
        };
        waiting.remove(&kind);
        let (at, before) = (position(place).unwrap_or_default(), module.inst(place).previous);
        let lanes = join(module, [first, second], &keys, place);
        let built =
            std::iter::successors(Some(module.inst(place).previous), |&id| module.inst(id).previous.some());
        built.take_while(|&id| id != before).for_each(|id| _ = positions.insert(id, at));
        [first, second].into_iter().zip(lanes).for_each(|(old, lane)| module.replace(old, lane));
    }
}

/// Returns the two lanes of the result, which are made before `place`.
fn join(module: &mut Module, pair: [Id; 2], keys: &[Key], place: Id) -> [Id; 2] {
    let [first, second] = pair.map(|id| module.inst(id).to_owned());
    let ty = module.vector_type(first.ty, 2);
    let mut b = module.before(place);
    let vector = |((&one, &other), key): ((&Id, &Id), &Key)| match *key {
        _ if b.ty(one).is_none() => one,
        Key::Lanes(vector, _) => {
            let lanes = [one, other].map(|lane| b.literals(lane)[0]);
            b.emit(Op::VectorShuffle, ty, &[vector, vector], &lanes)
        }
        _ => b.construct(ty, &[one, other]),
    };
    let args: Args = first.args.iter().zip(&second.args).zip(keys).map(vector).collect();
    let result = b.emit(first.op, ty, &args, &first.literals);
    [0, 1].map(|lane| b.extract(result, &[lane]))
}

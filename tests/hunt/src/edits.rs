//! Small edits to a module, which mutation, planted faults and reduction share.

use spvforge::ir::grammar::{Op, Operands};
use spvforge::ir::{Id, Inst, Module, flag, section};

/// The instructions of all functions, without debug information.
pub fn code(module: &Module) -> Vec<Id> {
    let all = module.children(section::FUNCTIONS).flat_map(|function| module.body(function));
    all.filter(|&id| !module.has(id, flag::DEBUG)).collect()
}

/// The places among an instruction's arguments that hold values.
pub fn value_places(module: &Module, id: Id) -> Vec<u32> {
    let is_value = |&(&arg, _): &(&Id, u32)| !module.ty(arg).is_none() && module.op(arg) != Op::Function;
    module.args(id).iter().zip(0..).filter(is_value).map(|(_, place)| place).collect()
}

/// Returns `None` if the module refuses the edit, as all of these do.
pub fn swap(module: &mut Module, id: Id, [first, second]: [u32; 2]) -> Option<()> {
    let [a, b] = [first, second].map(|place| module.args(id)[place as usize]);
    (a != b && module.ty(a) == module.ty(b)).then_some(())?;
    module.set_arg(id, first, b).and_then(|()| module.set_arg(id, second, a)).ok()
}

pub fn rewrite(module: &mut Module, id: Id, change: impl FnOnce(&mut Op, &mut Vec<u32>)) -> Option<()> {
    let Inst { mut op, ty, args, literals } = module.inst(id);
    let (args, mut literals) = (args.to_vec(), literals.to_vec());
    change(&mut op, &mut literals);
    module.update(id, Inst { op, ty, args: &args, literals: &literals }).ok()
}

/// A constant of the type that is zero, or for a scalar that has those low bits.
pub fn constant(module: &mut Module, ty: Id, bits: u32) -> Option<Id> {
    let (op, literals) = match module.op(ty) {
        Op::TypeBool => (if bits & 1 == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, Vec::new()),
        Op::TypeInt | Op::TypeFloat => {
            (Op::Constant, [bits, 0][..module.inst(ty).width().div_ceil(32).min(2) as usize].into())
        }
        Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeStruct => (Op::ConstantNull, Vec::new()),
        _ => return None,
    };
    module.intern(Inst { op, ty, args: &[], literals: &literals }).ok()
}

/// Another constant of the type: a number moves by a little, and a vector has one such component.
pub fn nearby(module: &mut Module, old: Id, choice: u32) -> Option<Id> {
    let Inst { op, ty, args, literals } = module.inst(old);
    let (mut args, mut literals) = (args.to_vec(), literals.to_vec());
    let op = match (op, module.op(ty)) {
        (Op::ConstantTrue, _) => Op::ConstantFalse,
        (Op::ConstantFalse, _) => Op::ConstantTrue,
        (Op::Constant, Op::TypeInt) => {
            literals[0] ^= 1 << (choice % 2);
            op
        }
        // The lowest bit of the exponent, or for a zero the bits of a two.
        (Op::Constant, Op::TypeFloat) => {
            let width = module.inst(ty).width().min(32);
            let exponent = if width == 16 {
                10
            } else if literals.len() == 2 {
                20
            } else {
                23
            };
            let high = literals.last_mut()?;
            *high ^= if *high << (33 - width) == 0 { 1 << (width - 2) } else { 1 << exponent };
            op
        }
        (Op::ConstantComposite, Op::TypeVector) => {
            let lane = choice as usize % args.len();
            args[lane] = nearby(module, args[lane], choice / 4)?;
            op
        }
        _ => return None,
    };
    module.intern(Inst { op, ty, args: &args, literals: &literals }).ok()
}

/// The module's bytes. `None` if it is too broken to write.
pub fn bytes(module: &mut Module) -> Option<Vec<u8>> {
    spvforge::ir::verify(module).ok()?;
    Some(to_bytes(&spvforge::ir::write(module).ok()?))
}

pub fn to_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

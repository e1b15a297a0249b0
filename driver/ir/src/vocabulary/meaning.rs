//! What a declared instruction computes, in terms of core instructions, so that a lowering to it can be checked.

use spvforge_abi::{Id, Position, flag, place};
use spvforge_grammar::{Op, OpClass, Operands};

use crate::module::Edit;
use crate::{Inst, Module};

/// One step of an expression. All its values have the instruction's result type, but those of comparisons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Operand(usize),
    /// This integer in every lane.
    Integer(i64),
    /// With the number of values that it takes.
    Apply(Op, usize),
}

/// A copy in which each declared instruction with a meaning gives way to that. None if there is no such instruction.
pub fn with_meanings(module: &Module) -> Option<Module> {
    if module.vocabulary.is_empty() {
        return None;
    }
    let meaning =
        |id: Id| Some((id, &module.declared(id)?.meaning[..])).filter(|(_, steps)| !steps.is_empty());
    let mut found = module.editable_code().filter_map(meaning).peekable();
    let mut copy = found.peek().map(|_| module.clone())?;
    // One that does not fit its meaning stays the device's affair.
    found.for_each(|(id, steps)| _ = expand(&mut copy, id, steps));
    Some(copy)
}

fn expand(module: &mut Module, id: Id, steps: &[Meaning]) -> Option<()> {
    let (ty, operands) = (module.ty(id), module.inst(id).inputs().to_vec());
    let (lane, lanes) = match module.inst(ty) {
        vector if vector.op == Op::TypeVector => (vector.component_type(), vector.component_count()),
        _ => (ty, 1),
    };
    let mut values = Vec::new();
    for &step in steps {
        let value = match step {
            Meaning::Operand(at) => *operands.get(at)?,
            Meaning::Integer(value) if module.op(lane) == Op::TypeInt => {
                integer(module, ty, lane, lanes, value).ok()?
            }
            Meaning::Integer(_) => return None,
            Meaning::Apply(op, count) => {
                let args = values.split_off(values.len().checked_sub(count)?);
                let is_test = op.class() == OpClass::RelationalAndLogical && op != Op::Select;
                let ty = if is_test { bools(module, lanes).ok()? } else { ty };
                let position = Position { place: place::BEFORE, anchor: id };
                module.insert(Inst { op, ty, args: &args, literals: &[] }, position, id).ok()?
            }
        };
        values.push(value);
    }
    debug_assert!(!module.has(id, flag::WRITES), "only what is pure has a meaning");
    module.update(id, Inst { op: Op::CopyObject, ty, args: &[values.pop()?], literals: &[] }).ok()
}

fn integer(module: &mut Module, ty: Id, lane: Id, lanes: u32, value: i64) -> Edit<Id> {
    let words = [value as u32, (value >> 32) as u32];
    let literals = &words[..1 + usize::from(module.inst(lane).width() > 32)];
    let scalar = module.intern(Inst { op: Op::Constant, ty: lane, args: &[], literals })?;
    match lanes {
        1 => Ok(scalar),
        _ => module.intern(Inst {
            op: Op::ConstantComposite,
            ty,
            args: &vec![scalar; lanes as usize],
            literals: &[],
        }),
    }
}

fn bools(module: &mut Module, lanes: u32) -> Edit<Id> {
    let scalar = module.intern(Inst { op: Op::TypeBool, ty: Id::NONE, args: &[], literals: &[] })?;
    match lanes {
        1 => Ok(scalar),
        _ => module.intern(Inst { op: Op::TypeVector, ty: Id::NONE, args: &[scalar], literals: &[lanes] }),
    }
}

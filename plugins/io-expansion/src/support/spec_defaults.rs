//! The values of specialization constants when the host sets none.

use spvforge_plugin_api::Lanes;
use spvforge_plugin_api::prelude::*;

/// One that cannot be worked out is left out. One may be `chosen` to have another value.
pub fn evaluate(module: &Module, chosen: Option<(Id, Scalar)>) -> IdMap<Scalar> {
    let mut known = IdMap::<Scalar>::default();
    for inst in module.insts(section::GLOBALS) {
        let own = chosen.filter(|chosen| chosen.0 == inst.id).map(|chosen| chosen.1);
        if let Some(value) = own.or_else(|| default_of(module, &inst, &known)) {
            known.insert(inst.id, value);
        }
    }
    known
}

fn default_of(module: &Module, inst: &Inst<'_>, known: &IdMap<Scalar>) -> Option<Scalar> {
    let value = |&id: &Id| known.get(id).copied().or_else(|| module.scalar(id));
    let bits = match (inst.op, inst.literals) {
        (Op::SpecConstantTrue, _) => 1,
        (Op::SpecConstantFalse, _) => 0,
        (Op::SpecConstant, words) => words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)),
        (Op::SpecConstantOp, &[op, index]) if Op(op as u16) == Op::CompositeExtract => {
            let whole = module.inst(inst.only_operand());
            let is_spelled_out = matches!(whole.op, Op::SpecConstantComposite | Op::ConstantComposite);
            return whole.args.get(index as usize).filter(|_| is_spelled_out).and_then(value);
        }
        (Op::SpecConstantOp, &[op]) => {
            let (result, operands) = (module.numeric(inst.ty)?, inst.args.iter().map(value));
            return Scalar::evaluate(
                Op(op as u16),
                result.kind,
                result.width,
                &operands.collect::<Option<Lanes>>()?,
            );
        }
        _ => return None,
    };
    Some(module.numeric(inst.ty)?.lane(bits))
}

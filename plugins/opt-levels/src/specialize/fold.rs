//! Evaluates the specialization constants that depend only on constants.

use spvforge_plugin_api::prelude::*;

use super::types;

const DECORATED: u32 =
    flag::OTHER_DECORATION | flag::RELAXED_PRECISION | flag::NON_UNIFORM | flag::NO_CONTRACTION;

/// Makes constants of `OpSpecConstantOp` and `OpSpecConstantComposite` where all operands are constants.
#[pass(preserves = ControlFlow)]
pub fn fold_spec_constants(module: &mut Module) -> Result<()> {
    let is_derived = |inst: Inst<'_>| {
        matches!(
            inst.op,
            Op::SpecConstantOp | Op::SpecConstantComposite | Op::SpecConstantCompositeReplicateEXT
        )
    };
    if module.has(section::GLOBALS, flag::FROZEN) || !module.insts(section::GLOBALS).any(is_derived) {
        return Ok(());
    }
    for id in module.children(section::GLOBALS) {
        let bound = module.id_bound();
        let Some(value) = evaluate(module, id).filter(|&value| value != id) else { continue };
        let is_replaced = !module.has(id, DECORATED) && !sizes_unique_type(module, id);
        if is_replaced {
            module.replace_uses(id, value);
            if module.use_count(id) == 0 {
                module.remove(id);
                continue;
            }
        }
        let contents = module.inst(value).to_owned();
        module.update(id, contents.op, contents.ty, &contents.args, &contents.literals);
        if value.0 >= bound && !is_replaced {
            module.remove(value);
        }
    }
    types::merge_equal(module);
    Ok(())
}

/// The constant that stands for the instruction's value; it may be anywhere among the globals.
fn evaluate(module: &mut Module, id: Id) -> Option<Id> {
    let inst = module.inst(id).to_owned();
    if !inst.args.iter().all(|&arg| module.is_constant(arg)) {
        return None;
    }
    match inst.op {
        Op::SpecConstantComposite => Some(module.intern(Op::ConstantComposite, inst.ty, &inst.args, &[])),
        Op::SpecConstantCompositeReplicateEXT => {
            module.update(id, Op::ConstantCompositeReplicateEXT, inst.ty, &inst.args, &[]);
            None
        }
        Op::SpecConstantOp => {
            let (op, literals) = (Op(inst.opcode() as u16), inst.parameters());
            // A decoration may round or saturate.
            if inst.has(flag::OTHER_DECORATION) && op.class() == OpClass::Conversion
                || !is_well_formed(module, inst.ty, (op, &inst.args, literals))
            {
                return None;
            }
            module.fold(op, inst.ty, &inst.args, literals).filter(|&value| module.ty(value) == inst.ty)
        }
        // Equal constants are shared now, while their order is known: one that the host moves breaks that of the handles.
        _ if inst.has(flag::CONSTANT) && !inst.has(DECORATED) => {
            Some(module.intern(inst.op, inst.ty, &inst.args, &inst.literals))
        }
        _ => None,
    }
}

/// The verifier does not check the operation inside an `OpSpecConstantOp`, and folding trusts its operands.
fn is_well_formed(module: &Module, ty: Id, operation: (Op, &[Id], &[u32])) -> bool {
    let (op, args, _) = operation;
    let shape = |id| module.type_of(id).numeric().map(|numeric| (numeric.kind, numeric.width, numeric.lanes));
    match op {
        Op::CompositeExtract => true,
        Op::CompositeInsert => {
            module.ty(operation.composite()) == ty
                && module.type_at(ty, operation.literal_indexes()) == Some(module.ty(operation.object()))
        }
        Op::Select => [operation.object1(), operation.object2()].into_iter().all(|arg| module.ty(arg) == ty),
        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic | Op::VectorShuffle => {
            args.iter().all(|&arg| shape(arg).is_some())
        }
        _ => {
            args.iter().all(|&arg| shape(arg).is_some())
                && args.windows(2).all(|pair| shape(pair[0]) == shape(pair[1]))
        }
    }
}

/// Such a constant stays itself, in case the types cannot be merged.
fn sizes_unique_type(module: &Module, id: Id) -> bool {
    module.uses(id).iter().any(|found| types::is_unique(&module.inst(found.user)))
}

//! Narrow values that specialization computes become ordinary instructions, which can be widened.

use spvforge_plugin_api::prelude::*;

use crate::family::Family;
use crate::support::pointers;
use crate::support::types::Types;

pub fn demote(module: &mut Module, family: &Family, types: &Types) -> Result<()> {
    // Each with the narrow types that it depends on.
    let mut derived = IdMap::<u8>::default();
    for inst in module.insts(section::GLOBALS) {
        if matches!(inst.op, Op::SpecConstant | Op::SpecConstantOp | Op::SpecConstantComposite) {
            let of = |id| {
                derived
                    .get(id)
                    .copied()
                    .unwrap_or_else(|| types.holds(module, module.ty(id)) & family.widened)
            };
            let held = inst.args.iter().fold(of(inst.id), |held, &arg| held | of(arg));
            if held != 0 && module.op(inst.ty) != Op::TypePointer {
                derived.insert(inst.id, held);
            }
        }
    }
    for (constant, &held) in derived.iter().rev() {
        let inst = module.inst(constant).to_owned();
        let refusal = |at, cause| family.refusal(at, family.arithmetic_key(held), cause);
        let (op, literals) = match inst.op {
            Op::SpecConstantOp => (Op(inst.opcode() as u16), inst.parameters()),
            Op::SpecConstant if module.use_count(constant) > 0 => {
                let user = pointers::first_user(module, constant);
                return Err(refusal(
                    user,
                    "a narrow specialization constant cannot be widened, since the host gives its size",
                ));
            }
            _ => (Op::CompositeConstruct, &[][..]),
        };
        let mut copies = IdMap::default();
        for Use { user, index } in module.uses(constant) {
            let Some(function) = module.function_of(user).filter(|_| module.op(user) != Op::Variable) else {
                if types.is_kernel {
                    continue;
                }
                return Err(refusal(
                    user,
                    "it needs a constant that specialization computes with a narrow type",
                ));
            };
            let copy = *copies.get_or_insert_with(function, || {
                let at = module.after_head(module.entry_block(function));
                module.insert(at, Id::NONE, op, inst.ty, &inst.args, literals)
            });
            module.set_arg(user, index, copy);
        }
        if module.use_count(constant) == 0 {
            module.remove(constant);
        }
    }
    Ok(())
}

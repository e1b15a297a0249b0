//! Operations in which each lane of the result depends only on that lane of the vector operands.

use spvforge_plugin_api::prelude::*;

pub fn is_lanewise(module: &Module, inst: &Inst<'_>) -> bool {
    let lanes = |ty: Id| module.numeric(ty).map(|numeric| numeric.lanes);
    match inst.op {
        // Structs and matrices can be selected, and cooperative matrices take arithmetic.
        _ if module.op(inst.ty) != Op::TypeVector => false,
        Op::ExtInst => module.math(inst).is_some_and(|function| {
            use Math::*;
            !matches!(
                function,
                Length | Distance | Cross | Normalize | Reflect | PackHalf2x16 | UnpackHalf2x16
            )
        }),
        Op::Bitcast => lanes(inst.ty).is_some() && lanes(inst.ty) == lanes(module.ty(inst.operand())),
        op if (Op::SNegate..=Op::VectorTimesScalar).contains(&op)
            || (Op::ConvertFToU..=Op::QuantizeToF16).contains(&op) =>
        {
            true
        }
        Op::Any | Op::All => false,
        op => matches!(op.class(), OpClass::Bit | OpClass::RelationalAndLogical),
    }
}

/// Whether a vector may have more than 16 lanes, or as many as a specialization constant says.
pub fn has_long_vectors(module: &Module) -> bool {
    [Capability::LongVectorEXT, Capability::VectorAnyINTEL, Capability::CooperativeVectorNV]
        .into_iter()
        .any(|capability| module.has_capability(capability))
}

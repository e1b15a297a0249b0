//! For drivers that do not know that a shift is cheaper than a product.

use spvforge_plugin_api::prelude::*;

/// Turns each product of an integer and a constant power of two into a shift.
#[pass(preserves = ControlFlow)]
pub fn multiply_by_shifting(module: &mut Module) -> Result<()> {
    module.rewrite([Op::IMul], |b, product| {
        let [x, y] = product.operands();
        let power =
            |factor: Id| b.uniform_lane(factor).map(|lane| lane.bits).filter(|bits| bits.is_power_of_two());
        let Some((value, factor)) = power(y).map(|bits| (x, bits)).or(power(x).map(|bits| (y, bits))) else {
            return Ok(Rewrite::Keep);
        };
        let count = b.constant(product.ty, &[factor.trailing_zeros().into()]);
        Ok(Rewrite::Replace(b.emit(Op::ShiftLeftLogical, product.ty, &[value, count], &[])))
    })
}

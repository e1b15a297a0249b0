//! In a shader only a conversion that is stored as it is may have an `FPRoundingMode`. Where the store has been
//! lowered and halves are not widened, integer code does the rounding.

use spvforge_plugin_api::prelude::*;

use crate::family::Family;
use crate::support::code::Style;
use crate::support::types::holds;
use crate::support::{half, packing, walk};

pub fn spell_out(module: &mut Module, family: &Family) {
    if family.widened & holds::HALF != 0 || !module.uses_decoration(Decoration::FPRoundingMode) {
        return;
    }
    let style = Style::new(module, family);
    for id in walk::chosen(module, |inst| inst.op == Op::FConvert) {
        let value = module.inst(id).operand();
        if let Some(&[mode]) = module.decoration(id, Decoration::FPRoundingMode)
            && let Some(shape) = module.type_of(id).numeric().filter(|shape| shape.width == 16)
            && module.type_of(value).numeric().is_some()
            && module.uses(id).iter().any(|found| module.op(found.user) != Op::Store)
        {
            let mut code = style.before(module, id);
            let bits = half::from_float(&mut code, value, FPRoundingMode(mode));
            let lanes = code.scatter(bits).into_iter();
            let lanes: Args =
                lanes.map(|lane| packing::scalar_from_field(&mut code, shape.scalar, lane)).collect();
            let rounded = code.gather(&lanes);
            module.replace(id, rounded);
        }
    }
}

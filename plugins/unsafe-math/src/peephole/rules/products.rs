//! The distributive law, in whichever direction saves a product or makes a multiply-add.

use spvforge_plugin_api::prelude::*;

use crate::catalogue::tag::{NOT_IN_COMPUTE, NOT_IN_FRAGMENT, REORDERS};
use crate::shapes::{consumers, operands_of, sole_user};

/// Longer paths to a uniform are not followed.
const MAX_STEPS: usize = 8;

pub const RULES: &[Rule] = rules! {
    #[tags(REORDERS)]
    share_factor: FMul(Once(FMul(v, p @ Scalar)), q @ Scalar) => FMul(v, FMul(p, q))
        where !module.is_same_in_all_lanes(v), needs Reassociate;

    /// The products are used once, and `w` only in this way.
    mix {
        FAdd(Once(FMul(x, w @ FSub(1.0, a))), Once(FMul(y, a))) => FAdd(FMul(a, FSub(y, x)), x)
            where only_blends(module, w, a), needs Transform;
        FAdd(Once(FMul(x, w @ FSub(a, 1.0))), Once(FMul(y, a))) => FSub(FMul(a, FAdd(x, y)), x)
            where only_blends(module, w, a), needs Transform;
    }
    /// The sum is used once, and is no half of a `mix`.
    #[tags(REORDERS | NOT_IN_FRAGMENT | NOT_IN_COMPUTE)]
    one_minus_mul {
        FMul(x, Once(FSub(1.0, a))) => FSub(x, FMul(x, a)) where !blends(module, root, a), needs Transform;
        FMul(x, Once(FAdd(a, 1.0))) => FAdd(FMul(x, a), x), needs Transform;
        FMul(x, Once(FSub(a, 1.0))) => FSub(FMul(x, a), x) where !blends(module, root, a), needs Transform;
        FMul(k @ Const, Once(FSub(c @ Const, a))) => FSub(FMul(k, c), FMul(a, k)) if c.float() != 0.0
            where !blends(module, root, a), needs Transform;
        FMul(k @ Const, Once(FAdd(c @ Const, a))) => FAdd(FMul(a, k), FMul(k, c)) if c.float() != 0.0, needs Transform;
    }
    /// The sum is used once. It becomes a multiply-add.
    #[tags(REORDERS)]
    distribute_constant {
        FMul(Once(FAdd(a, c1 @ Const)), c2 @ Const) => FAdd(FMul(a, c2), FMul(c1, c2)), needs Transform;
        FMul(Once(FSub(a, c1 @ Const)), c2 @ Const) => FSub(FMul(a, c2), FMul(c1, c2)), needs Transform;
    }
    /// `u1` and `u2`, unlike `b`, are constants or fixed parts of a uniform or push-constant block, so their sum can
    /// leave a loop. The products are used once.
    factor_uniform: FAdd(Once(FMul(b, u1)), Once(FMul(b, u2))) => FMul(b, FAdd(u1, u2))
        where is_uniform(module, u1) && is_uniform(module, u2) && !is_uniform(module, b), needs Transform;
    /// The products are used once.
    #[tags(REORDERS)]
    common_factor {
        FAdd(Once(FMul(a, m)), Once(FMul(b, m))) => FMul(FAdd(a, b), m), needs Transform;
        FSub(Once(FMul(a, m)), Once(FMul(b, m))) => FMul(FSub(a, b), m), needs Transform;
    }
    /// The inner values are used once.
    #[tags(REORDERS)]
    abs_scale: FMul(Once(FAbs(Once(FMul(x, c1 @ Const)))), c2 @ Const) => FMul(FAbs(x), FMul(FAbs(c1), c2)), needs Reassociate;
    /// The floor is used once.
    fraction: FSub(x, Once(Floor(x))) => Fract(x), needs Transform;
};

/// Whether the value is a product whose one use adds it to a multiple of `weight`.
fn blends(module: &Module, product: Id, weight: Id) -> bool {
    let has_weight = |term: Id| {
        operands_of(module, term, Op::FMul)
            .is_some_and(|factors| factors.iter().any(|&factor| module.unsplat(factor) == weight))
    };
    let terms = sole_user(module, product).and_then(|sum| operands_of(module, sum, Op::FAdd));
    operands_of(module, product, Op::FMul).is_some()
        && terms.is_some_and(|terms| terms.iter().any(|&term| term != product && has_weight(term)))
}

fn only_blends(module: &Module, complement: Id, weight: Id) -> bool {
    consumers(module, complement).is_some_and(|users| users.iter().all(|&user| blends(module, user, weight)))
}

fn is_uniform(module: &Module, mut value: Id) -> bool {
    for _ in 0..MAX_STEPS {
        let inst = module.inst(value);
        value = match inst.op {
            _ if inst.has(flag::CONSTANT) => return true,
            Op::Load => inst.pointer(),
            Op::CompositeExtract => inst.composite(),
            Op::VectorShuffle if inst.vector1() == inst.vector2() => inst.vector1(),
            Op::AccessChain | Op::InBoundsAccessChain
                if inst.indexes().iter().all(|&index| module.is_constant(index)) =>
            {
                inst.base()
            }
            Op::Variable => {
                let is_buffer = module
                    .pointee(inst.ty)
                    .is_some_and(|block| module.has_decoration(block, Decoration::BufferBlock));
                return matches!(inst.storage_class(), StorageClass::Uniform | StorageClass::PushConstant)
                    && !is_buffer;
            }
            _ => return false,
        };
    }
    false
}

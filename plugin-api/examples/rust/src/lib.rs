//! A plugin in Rust, to copy. `docs/guide.md` walks through it.

use spvforge_plugin_api::prelude::*;

/// The bit of an image instruction's operand mask that says that a level of detail follows.
const LOD: u32 = 0x2;

/// Keeps explicit levels of detail at or below a limit.
#[pass(preserves = ControlFlow)]
fn clamp_lod(
    module: &mut Module,
    /// The coarsest level that may be sampled.
    #[option(default = 8.0)]
    max: f64,
) -> Result<()> {
    module.rewrite([Op::ImageSampleExplicitLod], |b, sample| {
        // Its arguments are the image, the coordinate, and then what the mask announces.
        if sample.literals[0] & LOD == 0 {
            return Ok(Rewrite::Keep);
        }
        let lod = sample.args[2];
        let ty = b.ty(lod);
        let limit = b.splat_float(ty, max);
        // The builder sits just before the sample, and folds what is constant.
        let is_too_coarse = b.compare(Op::FOrdGreaterThan, lod, limit);
        let clamped = b.select(is_too_coarse, limit, lod);
        b.set_arg(sample.id, 2, clamped);
        b.remark(Remark::new("clamped", format!("the level of detail is now at most {max}")).at(sample.id));
        Ok(Rewrite::Keep)
    })
}

export_plugin!("example-rust", [clamp_lod]);

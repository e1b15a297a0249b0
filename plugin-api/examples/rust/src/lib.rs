//! A plugin for spvforge. Its manual's page "Your own pass" walks through it.

use spvforge_plugin_api::grammar::ImageOperands;
use spvforge_plugin_api::prelude::*;

/// Keeps explicit levels of detail at or below a limit.
#[pass(preserves = ControlFlow, sees_everything, changes_results)]
fn clamp_lod(
    module: &mut Module,
    /// The coarsest level that may be sampled.
    #[option(default = 8.0)]
    max: f64,
) -> Result<()> {
    module.rewrite([Op::ImageSampleExplicitLod], |b, sample| {
        let Some(lod) = sample.get(ImageOperands::Lod) else { return Ok(Rewrite::Keep) };
        let ty = b.ty(lod);
        let limit = b.splat_float(ty, max);
        // The builder sits just before the sample, and folds what is constant.
        let is_too_coarse = b.compare(Op::FOrdGreaterThan, lod, limit);
        let clamped = b.select(is_too_coarse, limit, lod);
        b.set(sample.id, ImageOperands::Lod, clamped);
        b.remark(Remark::new("clamped", format!("the level of detail is now at most {max}")).at(sample.id));
        Ok(Rewrite::Keep)
    })
}

export_plugin!("example-rust", [clamp_lod]);

//! Where neighbouring fragments may take different cases, derivatives must be taken before the switch.

use spvforge_plugin_api::grammar::{Dim, ImageOperands};
use spvforge_plugin_api::prelude::*;

use crate::support::code::Code;

/// Turns a sample with an implicit level of detail into one with `Grad`. What takes no derivatives stays.
pub fn make_explicit(code: &mut Code<'_>, sample: Id) -> Result<(), &'static str> {
    let inst = code.inst(sample).to_owned();
    let mask = inst.literals.first().copied().unwrap_or(0);
    let (explicit, has_reference, is_projective) = match inst.op {
        Op::ImageSampleImplicitLod => (Op::ImageSampleExplicitLod, false, false),
        Op::ImageSampleDrefImplicitLod => (Op::ImageSampleDrefExplicitLod, true, false),
        Op::ImageSampleProjImplicitLod => (Op::ImageSampleProjExplicitLod, false, true),
        Op::ImageSampleProjDrefImplicitLod => (Op::ImageSampleProjDrefExplicitLod, true, true),
        Op::ImageSparseSampleImplicitLod => (Op::ImageSparseSampleExplicitLod, false, false),
        Op::ImageSparseSampleDrefImplicitLod => (Op::ImageSparseSampleDrefExplicitLod, true, false),
        Op::ImageQueryLod => return Err("the level of detail cannot be queried under a non-uniform index"),
        Op::ImageGather | Op::ImageDrefGather | Op::ImageSparseGather | Op::ImageSparseDrefGather
            if mask & ImageOperands::Bias.0 != 0 =>
        {
            return Err("a gather cannot have a bias under a non-uniform index");
        }
        Op::ImageSampleFootprintNV if mask & (ImageOperands::Lod.0 | ImageOperands::Grad.0) == 0 => {
            return Err("a footprint needs a level of detail or gradients under a non-uniform index");
        }
        _ => return Ok(()),
    };
    let image = code.args(code.ty(inst.args[0]))[0];
    let dimensions = match Dim(code.literals(image)[0]) {
        Dim::Dim1D => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    };
    if code.shape(inst.args[1]).width != 32 {
        return Err("only a 32-bit coordinate has derivatives");
    }
    let mut lanes = code.scatter(inst.args[1]);
    if lanes.len() < dimensions + usize::from(is_projective) {
        return Err("its coordinate has too few components");
    }
    if is_projective {
        let divisor = lanes[dimensions];
        lanes[..dimensions].iter_mut().for_each(|lane| *lane = code.binary(Op::FDiv, *lane, divisor));
    }
    let position = code.gather(&lanes[..dimensions]);
    let mut gradients = [Op::DPdx, Op::DPdy].map(|op| code.unary(op, position));

    let (fixed, mut optional) = inst.args.split_at(2 + usize::from(has_reference));
    if mask & ImageOperands::Bias.0 != 0 {
        // The level of detail is the logarithm of the gradients' length.
        let ty = code.ty(optional[0]);
        let factor = code.call_math(Math::Exp2, ty, &optional[..1]).expect("GLSL has exp2");
        let factor = code.broadcast(factor, dimensions as u32);
        gradients = gradients.map(|gradient| code.binary(Op::FMul, gradient, factor));
        optional = &optional[1..];
    }
    let mask = mask & !ImageOperands::Bias.0 | ImageOperands::Grad.0;
    code.update(sample, explicit, inst.ty, &[fixed, &gradients, optional].concat(), &[mask]);
    Ok(())
}

//! Where neighbouring fragments may take different cases, derivatives must be taken before the switch.

use spvforge_plugin_api::grammar::ImageOperands;
use spvforge_plugin_api::prelude::*;

use crate::support::code::Code;

/// Turns a sample with an implicit level of detail into one with `Grad`. What takes no derivatives stays.
pub fn make_explicit(code: &mut Code<'_>, sample: Id) -> Result<(), &'static str> {
    let inst = code.inst(sample).to_owned();
    let has = |operand: ImageOperands| inst.image_operands().contains(operand);
    let (explicit, is_projective) = match inst.op {
        Op::ImageSampleImplicitLod => (Op::ImageSampleExplicitLod, false),
        Op::ImageSampleDrefImplicitLod => (Op::ImageSampleDrefExplicitLod, false),
        Op::ImageSampleProjImplicitLod => (Op::ImageSampleProjExplicitLod, true),
        Op::ImageSampleProjDrefImplicitLod => (Op::ImageSampleProjDrefExplicitLod, true),
        Op::ImageSparseSampleImplicitLod => (Op::ImageSparseSampleExplicitLod, false),
        Op::ImageSparseSampleDrefImplicitLod => (Op::ImageSparseSampleDrefExplicitLod, false),
        Op::ImageQueryLod => return Err("the level of detail cannot be queried under a non-uniform index"),
        op if op.is_gather() && has(ImageOperands::Bias) => {
            return Err("a gather cannot have a bias under a non-uniform index");
        }
        Op::ImageSampleFootprintNV if !has(ImageOperands::Lod) && !has(ImageOperands::Grad) => {
            return Err("a footprint needs a level of detail or gradients under a non-uniform index");
        }
        _ => return Ok(()),
    };
    let image = code.inst(code.ty(inst.sampled_image())).image_type();
    let dimensions = match code.inst(image).dim() {
        Dim::Dim1D => 1,
        Dim::Dim3D | Dim::Cube => 3,
        _ => 2,
    };
    if code.shape(inst.coordinate()).width != 32 {
        return Err("only a 32-bit coordinate has derivatives");
    }
    let mut lanes = code.scatter(inst.coordinate());
    if lanes.len() < dimensions + usize::from(is_projective) {
        return Err("its coordinate has too few components");
    }
    if is_projective {
        let divisor = lanes[dimensions];
        lanes[..dimensions].iter_mut().for_each(|lane| *lane = code.binary(Op::FDiv, *lane, divisor));
    }
    let position = code.gather(&lanes[..dimensions]);
    let mut gradients = [Op::DPdx, Op::DPdy].map(|op| code.unary(op, position));

    let fixed: Args =
        [inst.sampled_image(), inst.coordinate()].into_iter().chain(inst.get(Operand::Dref)).collect();
    let bias = inst.get(ImageOperands::Bias);
    let others = &inst.args[fixed.len() + usize::from(bias.is_some())..];
    if let Some(bias) = bias {
        // The level of detail is the logarithm of the gradients' length.
        let ty = code.ty(bias);
        let factor = code.call_math(Math::Exp2, ty, &[bias]).expect("GLSL has exp2");
        let factor = code.broadcast(factor, dimensions as u32);
        gradients = gradients.map(|gradient| code.binary(Op::FMul, gradient, factor));
    }
    let mask = inst.image_operands().0 & !ImageOperands::Bias.0 | ImageOperands::Grad.0;
    code.update(sample, explicit, inst.ty, &[&fixed[..], &gradients, others].concat(), &[mask]);
    Ok(())
}

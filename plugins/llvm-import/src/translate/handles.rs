//! The types that have no layout, by the names that OpenCL C and LLVM give them.

use spvforge_plugin_api::grammar::{AccessQualifier, Dim, Op, OpClass, OperandKind, Quantifier};

use crate::spirv::{Image, Ty, TypeOperand};

/// `name` is as in `image2d_array_ro` or, in a mangled name, `image2darray_ro`; or `sampler`, `pipe_wo` and so on.
pub fn handle_named(name: &str) -> Option<Ty> {
    let (shape, access) = match name {
        "sampler" => return Some(Ty::Sampler),
        "event" => return Some(Ty::Event),
        "queue" => return Some(Ty::QUEUE),
        "clk_event" | "clkevent" => return Some(Ty::DEVICE_EVENT),
        "reserve_id" | "reserveid" => return Some(Ty::RESERVE_ID),
        "pipe_ro" => return Some(Ty::pipe(AccessQualifier::ReadOnly)),
        "pipe_wo" => return Some(Ty::pipe(AccessQualifier::WriteOnly)),
        _ => name.strip_prefix("image")?.rsplit_once('_')?,
    };
    let dim = match shape.get(..2)? {
        "1d" if shape.contains("buffer") => Dim::Buffer,
        "1d" => Dim::Dim1D,
        "2d" => Dim::Dim2D,
        "3d" => Dim::Dim3D,
        _ => return None,
    };
    Some(Ty::Image(Image {
        dim,
        is_depth: shape.contains("depth"),
        is_arrayed: shape.contains("array"),
        is_multisampled: shape.contains("msaa"),
        access: AccessQualifier(["ro", "wo", "rw"].iter().position(|&known| known == access)? as u32),
    }))
}

/// Before LLVM had target types, a pointer to a struct such as `spirv.Image._void_1_0_0_0_0_0_0` stood for one.
pub fn struct_handle(name: &str) -> Option<Ty> {
    let mut parts = name.split('.').skip(1);
    spirv_handle(parts.next()?, parts.next().unwrap_or_default().split('_').skip(1).collect())
}

/// In a mangled name such a struct is `__spirv_Image__void_1_0_0_0_0_0_0`.
pub fn mangled_handle(name: &str) -> Option<Ty> {
    let mut parts = name.strip_prefix("__spirv_")?.split('_').filter(|part| !part.is_empty());
    spirv_handle(parts.next()?, parts.collect())
}

pub fn target_type(text: &str) -> Option<Ty> {
    let (name, rest) = text.strip_prefix("target(\"spirv.")?.strip_suffix(')')?.split_once('"')?;
    spirv_handle(name, rest.split(", ").skip(1).collect())
}

/// `spirv.X` is `OpTypeX`, with the operands that the grammar gives that.
fn spirv_handle(name: &str, operands: Vec<&str>) -> Option<Ty> {
    let op = Op::from_name(&format!("Type{name}"))?;
    match (op, &operands[..]) {
        (Op::TypeSampler, []) => return Some(Ty::Sampler),
        (Op::TypeEvent, []) => return Some(Ty::Event),
        (Op::TypeImage, ["void", rest @ ..]) if opencl_image(rest).is_some() => {
            return opencl_image(rest).map(Ty::Image);
        }
        (Op::TypeSampledImage, _) => {
            return Some(match spirv_handle("Image", operands)? {
                Ty::Image(image) => Ty::SampledImage(image),
                other => Ty::Opaque(op, vec![TypeOperand::Type(other)].leak()),
            });
        }
        // spirv-val takes no module that has one of these.
        _ if op.class() != OpClass::TypeDeclaration
            || matches!(op, Op::TypeBufferSurfaceINTEL | Op::TypeStructContinuedINTEL) =>
        {
            return None;
        }
        // LLVM has types of its own for these.
        _ if op < Op::TypeEvent && op != Op::TypeImage
            || matches!(op, Op::TypeForwardPointer | Op::TypeVectorIdEXT) =>
        {
            return None;
        }
        _ => {}
    }
    let specs = op.operands();
    let required = specs.iter().filter(|spec| spec.quantifier == Quantifier::One).count();
    let operand = |(kind, text): (OperandKind, &str)| match text.parse() {
        Ok(number) if kind.is_id() => Some(TypeOperand::Constant(number)),
        Ok(number) => {
            (!kind.is_enum() || kind.enumerant(number).is_some()).then_some(TypeOperand::Literal(number))
        }
        Err(_) => scalar_named(text).filter(|_| kind == OperandKind::IdRef).map(TypeOperand::Type),
    };
    let all = specs
        .iter()
        .map(|spec| spec.kind)
        .zip(operands.iter().copied())
        .map(operand)
        .collect::<Option<Vec<_>>>()?;
    (required..=specs.len()).contains(&operands.len()).then(|| Ty::Opaque(op, all.leak()))
}

fn scalar_named(name: &str) -> Option<Ty> {
    Some(match name {
        "void" => Ty::Void,
        "bfloat" => Ty::BFLOAT,
        "i8" | "i16" | "i32" | "i64" => Ty::int(name[1..].parse().ok()?),
        _ => crate::builtins::type_named(name)?.0,
    })
}

fn opencl_image(operands: &[&str]) -> Option<Image> {
    match operands.iter().map(|number| number.parse().ok()).collect::<Option<Vec<u32>>>()?[..] {
        [dim @ (0..=2 | 5), depth @ 0..=1, arrayed @ 0..=1, samples @ 0..=1, 0, 0, access @ 0..=2] => {
            Some(Image {
                dim: Dim(dim),
                is_depth: depth == 1,
                is_arrayed: arrayed == 1,
                is_multisampled: samples == 1,
                access: AccessQualifier(access),
            })
        }
        _ => None,
    }
}

//! The SPIR-V type of each LLVM type.
//!
//! Every pointer points to bytes here, so no type is recursive; `inference` finds better pointees.

use std::cell::RefCell;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;
use spvforge_plugin_api::grammar::{AccessQualifier, Dim, StorageClass};

use super::{MAX_DEPTH, quoted};
use crate::llvm::{Module, Type, TypeKind};
use crate::spirv::{Image, Kind, Ty, Writer};

/// Holds an integer of 65 to 128 bits, low half first.
pub const WIDE: Ty = Ty::Number(crate::spirv::Number { kind: Kind::Int, width: 64, lanes: 2 });

#[derive(Clone, Copy)]
struct Lowered {
    ty: Ty,
    depth: usize,
    /// Whether SPIR-V lays it out as the module's data layout does.
    fits_memory: bool,
}

pub struct Types<'a> {
    llvm: &'a Module,
    w: &'a Writer,
    /// A module that states none has the triple's.
    has_data_layout: bool,
    known: RefCell<FxHashMap<Type, Result<Lowered, String>>>,
}

impl<'a> Types<'a> {
    pub fn new(llvm: &'a Module, w: &'a Writer) -> Self {
        Self { llvm, w, has_data_layout: !llvm.data_layout().is_empty(), known: RefCell::default() }
    }

    /// The type of a value.
    pub fn lower(&self, ty: Type) -> Result<Ty> {
        Ok(self.lowered(ty, 0)?.ty)
    }

    /// The type of something in memory.
    pub fn in_memory(&self, ty: Type) -> Result<Ty> {
        let lowered = self.lowered(ty, 0)?;
        ensure!(lowered.fits_memory, "SPIR-V cannot lay out {} in memory as LLVM does", quoted(ty));
        Ok(stored(lowered.ty))
    }

    fn lowered(&self, ty: Type, level: usize) -> Result<Lowered> {
        if let Some(known) = self.known.borrow().get(&ty) {
            return known.clone().map_err(anyhow::Error::msg);
        }
        let too_deep = || anyhow::anyhow!("a type nests more than {MAX_DEPTH} deep");
        let lowered = if level > MAX_DEPTH { Err(too_deep()) } else { self.lower_anew(ty, level) };
        let lowered = lowered.and_then(|one| if one.depth > MAX_DEPTH { Err(too_deep()) } else { Ok(one) });
        self.known.borrow_mut().insert(ty, lowered.as_ref().copied().map_err(ToString::to_string));
        lowered
    }

    fn lower_anew(&self, llvm: Type, level: usize) -> Result<Lowered> {
        let (mut depth, mut fits_memory) = (0, true);
        let mut part = |part| {
            let part = self.lowered(part, level + 1)?;
            depth = depth.max(part.depth + 1);
            fits_memory &= part.fits_memory;
            anyhow::Ok(part.ty)
        };
        let unknown = || format!("the type {} is not translated", quoted(llvm));
        let ty = match llvm.kind() {
            TypeKind::Void => return Ok(Lowered { ty: Ty::Void, depth, fits_memory: false }),
            TypeKind::Integer(1) => Ty::BOOL,
            TypeKind::Integer(width @ ..=64) => Ty::int(width.next_power_of_two().max(8)),
            TypeKind::Integer(..=128) => WIDE,
            TypeKind::Float(width) => Ty::float(width),
            TypeKind::Vector(lane, lanes @ (2 | 3 | 4 | 8 | 16)) => {
                let scalar = part(lane)?;
                ensure!(scalar.number().is_some() && scalar != WIDE, unknown());
                // LLVM packs the lanes of a vector, bit by bit.
                fits_memory &=
                    !matches!(lane.kind(), TypeKind::Integer(width) if width != stored(scalar).width());
                scalar.with_lanes(lanes)
            }
            TypeKind::Array(element, length) => {
                Ty::array(stored(part(element)?), length.try_into().ok().with_context(unknown)?)
            }
            TypeKind::Struct { members, is_packed } => {
                ensure!(!llvm.name().starts_with("spirv."), unknown());
                let members =
                    members.into_iter().map(|member| part(member).map(stored)).collect::<Result<_>>()?;
                self.w.new_struct(members, is_packed, llvm.name())
            }
            TypeKind::Pointer { address_space, pointee } => {
                let name = pointee.map(Type::name).unwrap_or_default();
                match name.strip_prefix("opencl.").and_then(|name| name.split('.').next()?.strip_suffix("_t"))
                {
                    Some(name) => handle_named(name).with_context(unknown)?,
                    None if name.starts_with("spirv.") => struct_handle(&name).with_context(unknown)?,
                    None => Ty::pointer(storage_class(address_space)?, Ty::BYTE),
                }
            }
            TypeKind::Target => target_type(&llvm.to_string()).with_context(unknown)?,
            _ => bail!(unknown()),
        };
        Ok(Lowered { ty, depth, fits_memory: fits_memory && self.is_laid_out_alike(llvm, stored(ty)) })
    }

    fn is_laid_out_alike(&self, llvm: Type, ty: Ty) -> bool {
        !self.has_data_layout || ty.is_handle() || {
            let (size, offsets) = self.llvm.layout_of(llvm);
            size == self.w.size_of(ty) && !matches!(ty, Ty::Struct(inner) if inner.offsets != offsets)
        }
    }
}

/// A bool has no size, so in memory and in aggregates it is a byte.
pub fn stored(ty: Ty) -> Ty {
    if ty.is(Kind::Bool) { ty.of(Ty::BYTE) } else { ty }
}

pub fn storage_class(address_space: u32) -> Result<StorageClass> {
    use StorageClass as S;
    let known = [S::Function, S::CrossWorkgroup, S::UniformConstant, S::Workgroup, S::Generic];
    let storage = known.get(address_space as usize).copied();
    storage.with_context(|| format!("address space {address_space} is none of OpenCL's"))
}

/// `name` is as in `image2d_array_ro` or, in a mangled name, `image2darray_ro`; or `sampler`, or `event`.
pub fn handle_named(name: &str) -> Option<Ty> {
    let (shape, access) = match name {
        "sampler" => return Some(Ty::Sampler),
        "event" => return Some(Ty::Event),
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
fn struct_handle(name: &str) -> Option<Ty> {
    let mut parts = name.split('.').skip(1);
    spirv_handle(parts.next()?, parts.next().unwrap_or_default(), "_")
}

fn target_type(text: &str) -> Option<Ty> {
    let (name, rest) = text.strip_prefix("target(\"spirv.")?.strip_suffix(')')?.split_once('"')?;
    spirv_handle(name, rest, ", ")
}

/// `separator` comes before each of the operands.
fn spirv_handle(name: &str, operands: &str, separator: &str) -> Option<Ty> {
    let operands = match name {
        "Sampler" => return Some(Ty::Sampler),
        "Event" => return Some(Ty::Event),
        "Image" => operands.strip_prefix(&format!("{separator}void{separator}"))?.split(separator),
        _ => return None,
    };
    match operands.map(|number| number.parse().ok()).collect::<Option<Vec<u32>>>()?[..] {
        [dim @ (0..=2 | 5), depth @ 0..=1, arrayed @ 0..=1, samples @ 0..=1, 0, 0, access @ 0..=2] => {
            Some(Ty::Image(Image {
                dim: Dim(dim),
                is_depth: depth == 1,
                is_arrayed: arrayed == 1,
                is_multisampled: samples == 1,
                access: AccessQualifier(access),
            }))
        }
        _ => None,
    }
}

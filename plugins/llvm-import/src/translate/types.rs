//! The SPIR-V type of each LLVM type.
//!
//! Every pointer points to bytes here, so no type is recursive; `inference` finds better pointees.

use std::cell::RefCell;

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashMap;
use spvforge_plugin_api::grammar::StorageClass;

use super::handles::{handle_named, struct_handle, target_type};
use super::{MAX_DEPTH, quoted};
use crate::llvm::{Module, Type, TypeKind};
use crate::spirv::{Kind, Ty, Writer};

/// Holds an integer of 65 to 128 bits, low half first.
pub const WIDE: Ty = Ty::Number(crate::spirv::Number { kind: Kind::Int, width: 64, lanes: 2 });

/// A longer vector would take an instruction for each lane at each use.
const MAX_LANES: u32 = 4096;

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
        if let Some(bytes) = packed_bytes(ty).filter(|&bytes| self.is_laid_out_alike(ty, bytes)) {
            return Ok(bytes);
        }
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
            TypeKind::BFloat => Ty::BFLOAT,
            TypeKind::Vector(lane, lanes @ ..=MAX_LANES) => {
                let scalar = part(lane)?;
                let scalar = if scalar.storage().is_some() { self.w.size_type() } else { scalar };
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
                let members: Vec<Ty> =
                    members.into_iter().map(|member| part(member).map(stored)).collect::<Result<_>>()?;
                // A split vector is less aligned than LLVM's, and only a data layout tells whether that shows.
                fits_memory &= self.has_data_layout
                    || !members.iter().flat_map(|one| one.leading_parts()).any(Ty::is_split);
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

/// What memory holds of a vector whose lanes have an odd width.
pub fn packed_bytes(ty: Type) -> Option<Ty> {
    let (TypeKind::Vector(_, lanes), TypeKind::Integer(width)) = (ty.kind(), ty.lane().kind()) else {
        return None;
    };
    (!matches!(width, 8 | 16 | 32 | 64)).then(|| Ty::BYTE.with_lanes((lanes * width).div_ceil(8)))
}

/// A bool has no size, so in memory and in aggregates it is a byte.
pub fn stored(ty: Ty) -> Ty {
    if ty.is(Kind::Bool) { ty.of(Ty::BYTE) } else { ty }
}

pub fn storage_class(address_space: u32) -> Result<StorageClass> {
    use StorageClass as S;
    // SYCL's 5 and 6 are parts of global memory, and 7 is where its built-ins may be.
    let global = S::CrossWorkgroup;
    let known = [S::Function, global, S::UniformConstant, S::Workgroup, S::Generic, global, global, S::Input];
    let storage = known.get(address_space as usize).copied();
    storage.with_context(|| format!("address space {address_space} is none of OpenCL's"))
}

//! Explicit layouts: where they must and must not be, and the offsets and strides that Vulkan allows.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_ir::Id;
use spvforge_ir::grammar::{AddressingModel, Capability, Decoration, Op, StorageClass as S, Types};

use crate::Relaxation;
use crate::context::{Context, Decorations, Type, holds};
use crate::fault::{Blame, Check, fail, fail_as};

/// A uniform buffer's aggregates are aligned to it, and a vector may not straddle a multiple of it.
const SLOT: u64 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Packing {
    Extended,
    Base,
    Scalar,
}

/// In bytes.
#[derive(Clone, Copy, Default)]
struct Extent {
    size: u64,
    /// Under [`Packing::Base`].
    alignment: u64,
}

/// A type where it lies, which is all that its validity depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Placed {
    ty: Id,
    packing: Packing,
    offset_in_slot: u64,
    matrix: Option<Matrix>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Matrix {
    stride: u64,
    is_row_major: bool,
}

#[derive(Default)]
pub(crate) struct Layouts {
    /// A struct's extent; for an array, its size without its last innermost element.
    extents: FxHashMap<Id, Extent>,
    checked: FxHashSet<Placed>,
    /// Pointees that are checked once all types are known, each with its pointer type.
    addressed: Vec<(Id, Id)>,
}

fn has_layout(cx: &Context<'_>, class: S) -> Option<bool> {
    match class {
        S::Uniform | S::StorageBuffer | S::PushConstant | S::PhysicalStorageBuffer => Some(true),
        S::UniformConstant if !cx.has(Capability::DescriptorHeapEXT) => Some(false),
        S::Workgroup if !cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR) => Some(false),
        S::Function | S::Private if !cx.is_before(5) => Some(false),
        _ => None,
    }
}

impl Layouts {
    pub fn add_type(&mut self, cx: &Context<'_>, id: Id) {
        let ty = cx.ty(id);
        if ty.class == Some(S::PhysicalStorageBuffer)
            && cx.addressing == AddressingModel::PhysicalStorageBuffer64
        {
            self.addressed.push((ty.pointee, id));
        }
        let extent = match ty.op {
            _ if !cx.is_vulkan() => return,

            Op::TypeStruct => {
                cx.members(id).fold(Extent { size: 0, alignment: 1 }, |so_far, (member, decorations)| {
                    let Extent { size, alignment } = self.extent(cx, member, matrix_of(member, decorations));
                    let end = size.saturating_add(decorations.offset.unwrap_or(0).into());
                    Extent { size: so_far.size.max(end), alignment: so_far.alignment.max(alignment) }
                })
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                let (element, stride) = (cx.without_array(ty), cx.decorations(id).array_stride.unwrap_or(0));
                let inner = if element.is_array() {
                    self.extents.get(&element.id).map(|it| it.size)
                } else {
                    Some(0)
                };
                let Some((inner, count)) = inner.zip(cx.module.part_count(id)) else { return };
                Extent {
                    size: count.saturating_sub(1).saturating_mul(stride.into()).saturating_add(inner),
                    alignment: 1,
                }
            }
            _ => return,
        };
        self.extents.insert(id, extent);
    }

    pub fn check_addressed(&mut self, cx: &Context<'_>) -> Check {
        if !has_alignments(cx) {
            return Ok(());
        }
        let addressed = std::mem::take(&mut self.addressed);
        addressed.into_iter().try_for_each(|(ty, pointer)| {
            self.check_data(cx, cx.ty(ty), S::PhysicalStorageBuffer).at(pointer)
        })
    }

    pub fn check_variable(&mut self, cx: &Context<'_>, variable: Id) -> Check {
        let (pointer, data) = (cx.type_of(variable), cx.data_type(variable));
        let Some(class) = pointer.class.filter(|_| cx.has(Capability::Shader)) else { return Ok(()) };
        if cx.is_vulkan() && has_layout(cx, class) == Some(false) && !cx.is_before_legalisation() {
            let is_laid_out = data.holds(holds::LAYOUT | holds::BLOCK)
                || cx.decorations(pointer.id).has(Decoration::ArrayStride);
            if is_laid_out {
                return fail_as(
                    "None-10684",
                    format!("types in {class} memory cannot be blocks, or have offsets or strides"),
                );
            }
        }
        let is_block = cx.decorations(data.element).has(Decoration::Block)
            || class == S::Uniform && cx.is_block(data.element);
        if cx.is_vulkan() || is_block { self.check_data(cx, data, class) } else { Ok(()) }
    }

    /// For the type as which an untyped pointer is used. What a descriptor heap leads to has no known layout.
    pub fn check_untyped(&mut self, cx: &Context<'_>, data: &Type, class: S) -> Check {
        if has_alignments(cx) && !cx.has(Capability::DescriptorHeapEXT) {
            self.check_data(cx, data, class)
        } else {
            Ok(())
        }
    }

    /// For data that lies in the storage class. An array of blocks is one of resources, and has no layout itself.
    fn check_data(&mut self, cx: &Context<'_>, data: &Type, class: S) -> Check {
        let data = if cx.is_block(data.element) { cx.ty(data.element) } else { data };
        let is_explicit = has_layout(cx, class).unwrap_or(class == S::Workgroup && cx.is_block(data.id));
        if !is_explicit || data.holds(holds::UNKNOWN) {
            return Ok(());
        }
        let allows = |relaxation| cx.rules.allows(relaxation);
        let packing = match class {
            S::Workgroup if allows(Relaxation::WorkgroupScalarLayout) => Packing::Scalar,
            S::Workgroup => Packing::Base,
            _ if allows(Relaxation::ScalarLayout) => Packing::Scalar,
            S::Uniform
                if cx.decorations(data.id).has(Decoration::Block)
                    && !allows(Relaxation::UniformBufferLayout) =>
            {
                Packing::Extended
            }
            _ => Packing::Base,
        };
        let mut pending = vec![Placed { ty: data.id, packing, offset_in_slot: 0, matrix: None }];
        while let Some(placed) = pending.pop() {
            let ty = cx.ty(placed.ty);
            if (ty.op == Op::TypeStruct || ty.is_array()) && self.checked.insert(placed) {
                let check = if ty.is_array() { Self::check_array } else { Self::check_struct };
                check(self, cx, placed, &mut pending).at(ty.id)?;
            }
        }
        Ok(())
    }

    fn extent(&self, cx: &Context<'_>, ty: &Type, matrix: Option<Matrix>) -> Extent {
        let element = cx.ty(ty.element);
        let scalar = u64::from(element.widest_scalar / 8).max(1);
        let vector = |lanes: u64| Extent {
            size: scalar * lanes,
            alignment: scalar * lanes.clamp(1, 4).next_power_of_two(),
        };
        let one = match element.op {
            Op::TypeStruct => self.extents.get(&element.id).copied().unwrap_or(vector(0)),
            Op::TypeMatrix => {
                let (rows, columns) = (element.lanes.into(), cx.module.part_count(element.id).unwrap_or(1));
                match matrix {
                    Some(Matrix { stride, is_row_major: true }) => {
                        Extent { size: (rows - 1) * stride + scalar * columns, ..vector(columns) }
                    }
                    _ => Extent { size: columns * matrix.map_or(0, |matrix| matrix.stride), ..vector(rows) },
                }
            }
            _ if element.is_vector() => vector(element.lanes.into()),
            _ => vector((element.widest_scalar != 0).into()),
        };
        match self.extents.get(&ty.id) {
            _ if !ty.is_array() => one,
            Some(others) => Extent { size: one.size.saturating_add(others.size), ..one },
            None => Extent { size: 0, ..one },
        }
    }

    fn alignment(&self, cx: &Context<'_>, ty: &Type, matrix: Option<Matrix>, packing: Packing) -> u64 {
        let base = self.extent(cx, ty, matrix).alignment;
        match packing {
            Packing::Scalar => u64::from(ty.widest_scalar / 8).max(1),
            Packing::Extended if is_aggregate(ty) || ty.op == Op::TypeMatrix => base.next_multiple_of(SLOT),
            _ => base,
        }
    }

    fn check_array(&self, cx: &Context<'_>, placed: Placed, pending: &mut Vec<Placed>) -> Check {
        let (ty, decorations) = (cx.ty(placed.ty), cx.decorations(placed.ty));
        let element = cx.without_array(ty);
        let stride = match decorations.array_stride {
            Some(stride) => u64::from(stride),
            None if decorations.has(Decoration::ArrayStrideIdEXT) => return Ok(()),
            None if ty.op == Op::TypeRuntimeArray && !has_alignments(cx) => 0,
            None => return fail("an array in a buffer needs an ArrayStride"),
        };
        let alignment = self.alignment(cx, ty, placed.matrix, placed.packing);
        let size = self.extent(cx, element, placed.matrix).size;
        if has_alignments(cx) {
            if !stride.is_multiple_of(alignment) {
                return fail(format!(
                    "its stride, {stride}, must be a multiple of {alignment}{}",
                    advice(placed.packing)
                ));
            } else if stride < size.max(1) {
                return fail(format!("its stride, {stride}, is less than the {size} bytes of an element"));
            }
        }
        let elements = cx.module.part_count(ty.id).unwrap_or(1).min(SLOT);
        let offsets = (0..elements).map(|at| (placed.offset_in_slot + at * stride) % SLOT);
        pending.extend(offsets.map(|offset_in_slot| Placed { ty: element.id, offset_in_slot, ..placed }));
        Ok(())
    }

    fn check_struct(&self, cx: &Context<'_>, placed: Placed, pending: &mut Vec<Placed>) -> Check {
        let mut members = Vec::new();
        for (at, (ty, decorations)) in cx.members(placed.ty).enumerate() {
            let is_ordered = decorations.has_any(&[Decoration::RowMajor, Decoration::ColMajor]);
            let matrix = matrix_of(ty, decorations);
            if cx.ty(ty.element).op == Op::TypeMatrix
                && !(is_ordered && decorations.has(Decoration::MatrixStride))
            {
                return fail(format!("member {at} needs a MatrixStride, and RowMajor or ColMajor"));
            }
            match decorations.offset {
                Some(offset) => members.push((u64::from(offset), at, ty, matrix)),
                None if decorations.has(Decoration::OffsetIdEXT) => {}
                None => return fail(format!("member {at} lies in a buffer, and needs an Offset")),
            }
        }
        members.sort_by_key(|&(offset, ..)| offset);
        let (mut free, packing) = (0, placed.packing);
        for (offset, at, ty, matrix) in members {
            let offset_in_slot = (placed.offset_in_slot + offset) % SLOT;
            pending.push(Placed { ty: ty.id, packing, offset_in_slot, matrix });
            if !has_alignments(cx) {
                continue;
            }
            let (size, alignment) =
                (self.extent(cx, ty, matrix).size, self.alignment(cx, ty, matrix, packing));
            let is_relaxed =
                ty.is_vector() && packing != Packing::Scalar && cx.rules.allows(Relaxation::BlockLayout);
            let needed = if is_relaxed { self.alignment(cx, ty, matrix, Packing::Scalar) } else { alignment };
            let fault = match matrix {
                _ if !offset.is_multiple_of(needed) => format!("must be aligned to {needed}"),
                _ if free == u64::MAX => {
                    return fail_as("OpTypeRuntimeArray-04680", "nothing can lie after a runtime array");
                }
                _ if offset < free => format!("overlaps what lies before it, which ends at {free}"),
                _ if is_relaxed && offset_in_slot != 0 && offset_in_slot + size > SLOT => {
                    format!("is a vector that straddles a multiple of {SLOT}")
                }
                Some(Matrix { stride, .. }) if !stride.is_multiple_of(alignment) => {
                    format!("has a matrix stride of {stride}, which must be a multiple of {alignment}")
                }
                _ => {
                    let padding = if is_aggregate(ty) && packing != Packing::Scalar { alignment } else { 1 };
                    let end = offset.saturating_add(size).min(u64::MAX / 2).next_multiple_of(padding);
                    free = if ty.op == Op::TypeRuntimeArray { u64::MAX } else { end };
                    continue;
                }
            };
            return fail(format!("member {at}, at offset {offset}, {fault}{}", advice(packing)));
        }
        Ok(())
    }
}

/// Elsewhere any offsets and strides will do, as long as they are given.
fn has_alignments(cx: &Context<'_>) -> bool {
    cx.is_vulkan() && !cx.rules.allows(Relaxation::AnyLayout)
}

fn is_aggregate(ty: &Type) -> bool {
    ty.op == Op::TypeStruct || ty.is_array()
}

fn matrix_of(member: &Type, decorations: &Decorations) -> Option<Matrix> {
    (member.holds(holds::MATRIX) && decorations.has(Decoration::MatrixStride)).then(|| Matrix {
        stride: decorations.matrix_stride.into(),
        is_row_major: decorations.has(Decoration::RowMajor),
    })
}

fn advice(packing: Packing) -> &'static str {
    match packing {
        Packing::Extended => "; see --uniform-buffer-standard-layout and --scalar-block-layout",
        Packing::Base => "; see --scalar-block-layout",
        Packing::Scalar => "",
    }
}

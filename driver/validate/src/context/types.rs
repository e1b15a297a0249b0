//! A summary of each type, made from those of its parts, so that no rule has to descend into one.

use spvforge_ir::grammar::{Decoration, FPEncoding, Op, Operands, StorageClass, Types};
use spvforge_ir::{Id, flag};

use super::Context;

/// What a scalar is, as bits so that a rule can name several.
pub(crate) mod kind {
    pub const BOOL: u8 = 1;
    pub const SIGNED: u8 = 2;
    pub const UNSIGNED: u8 = 4;
    pub const IEEE: u8 = 8;
    pub const BFLOAT: u8 = 16;
    pub const FLOAT8: u8 = 32;
    pub const INT: u8 = SIGNED | UNSIGNED;
    pub const FLOAT: u8 = IEEE | BFLOAT | FLOAT8;
    pub const NUMBER: u8 = INT | FLOAT;
}

/// What a type is or contains, short of what its pointers point to.
pub(crate) mod holds {
    pub const BOOL: u32 = 1;
    pub const INT8: u32 = 1 << 1;
    pub const INT16: u32 = 1 << 2;
    pub const FLOAT16: u32 = 1 << 3;
    pub const BFLOAT: u32 = 1 << 4;
    pub const FLOAT8: u32 = 1 << 5;
    pub const LONG_VECTOR: u32 = 1 << 6;
    pub const MATRIX: u32 = 1 << 7;
    pub const RUNTIME_ARRAY: u32 = 1 << 8;
    pub const COOPERATIVE_MATRIX: u32 = 1 << 9;
    pub const VECTOR_ID: u32 = 1 << 10;
    pub const SPECIALIZED_VECTOR: u32 = 1 << 11;
    pub const DESCRIPTOR: u32 = 1 << 12;
    /// Any other opaque type.
    pub const OPAQUE: u32 = 1 << 13;
    pub const BUFFER_ADDRESS: u32 = 1 << 14;
    pub const STORAGE_POINTER: u32 = 1 << 15;
    pub const WORKGROUP_POINTER: u32 = 1 << 16;
    pub const OTHER_POINTER: u32 = 1 << 17;
    pub const BLOCK: u32 = 1 << 18;
    pub const BUILT_IN: u32 = 1 << 19;
    pub const MEMBER_LOCATION: u32 = 1 << 20;
    /// An offset or a stride.
    pub const LAYOUT: u32 = 1 << 21;
    pub const NO_NULL: u32 = 1 << 22;
    /// What the grammar lacks, or a struct that goes on in another instruction.
    pub const UNKNOWN: u32 = 1 << 23;
    pub const SAMPLED_IMAGE: u32 = 1 << 24;
    pub const INVARIANT: u32 = 1 << 25;
}

#[derive(Clone, Copy)]
pub(crate) struct Type {
    pub id: Id,
    pub op: Op,
    /// The [`kind`], width and type of the scalar that it is, or that a vector or matrix is made of.
    pub kind: u8,
    pub width: u32,
    pub scalar: Id,
    /// 1 for a scalar, the rows of a matrix, and 0 where a specialization constant decides.
    pub lanes: u32,
    /// What is left without any arrays around it.
    pub element: Id,
    /// None unless it is a pointer.
    pub class: Option<StorageClass>,
    pub pointee: Id,
    pub holds: u32,
    /// In bits.
    pub widest_scalar: u32,
    pub struct_depth: u32,
    /// How many it takes in an interface.
    pub locations: u32,
}

impl Type {
    pub const NONE: Self = Self {
        id: Id::NONE,
        op: Op::Nop,
        kind: 0,
        width: 0,
        scalar: Id::NONE,
        lanes: 0,
        element: Id::NONE,
        class: None,
        pointee: Id::NONE,
        holds: 0,
        widest_scalar: 0,
        struct_depth: 0,
        locations: 0,
    };

    #[inline]
    pub fn holds(&self, any: u32) -> bool {
        self.holds & any != 0
    }

    #[inline]
    pub fn is_scalar(&self, kinds: u8) -> bool {
        self.kind & kinds != 0 && self.scalar == self.id
    }

    #[inline]
    pub fn is_vector(&self) -> bool {
        matches!(self.op, Op::TypeVector | Op::TypeVectorIdEXT)
    }

    /// A scalar or a vector of one of the kinds.
    #[inline]
    pub fn is_of(&self, kinds: u8) -> bool {
        self.kind & kinds != 0 && (self.scalar == self.id || self.is_vector())
    }

    pub fn is_int32(&self) -> bool {
        self.is_scalar(kind::INT) && self.width == 32
    }

    pub fn is_array(&self) -> bool {
        matches!(self.op, Op::TypeArray | Op::TypeRuntimeArray)
    }

    pub fn is_cooperative_matrix(&self) -> bool {
        matches!(self.op, Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
    }

    /// Whether it has so many components, or may have once specialized.
    pub fn may_have_lanes(&self, lanes: u32) -> bool {
        self.lanes == lanes || self.lanes == 0 || lanes == 0
    }

    pub(super) fn declared_by(cx: &Context<'_>, id: Id) -> Self {
        let (module, inst) = (cx.module, cx.module.inst(id));
        let plain = Self { id, op: inst.op, element: id, ..Self::NONE };
        let with = |holds: u32| Self { holds, ..plain };
        let made_of = |part: Id, lanes: u32, more: u32| {
            let part = Self::part(cx, part);
            Self {
                id,
                op: inst.op,
                element: id,
                lanes,
                holds: part.holds | more,
                class: None,
                pointee: Id::NONE,
                ..part
            }
        };
        let mut ty = match inst.op {
            _ if module.has(id, flag::OPAQUE) => with(holds::UNKNOWN),
            Op::TypeBool | Op::TypeInt | Op::TypeFloat => Self::scalar(cx, plain),
            Op::TypeVector => made_of(inst.component_type(), inst.component_count(), 0),
            Op::TypeVectorIdEXT => match module.integer(inst.component_count_id()) {
                Some(lanes) => made_of(inst.component_type(), lanes as u32, holds::VECTOR_ID),
                None => made_of(inst.component_type(), 0, holds::VECTOR_ID | holds::SPECIALIZED_VECTOR),
            },
            Op::TypeMatrix => made_of(inst.column_type(), cx.ty(inst.column_type()).lanes, holds::MATRIX),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => {
                made_of(inst.component_type(), 0, holds::COOPERATIVE_MATRIX)
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                let part = Self::part(cx, inst.element_type());
                let more = if inst.op == Op::TypeArray { 0 } else { holds::RUNTIME_ARRAY | holds::NO_NULL };
                Self { element: part.element, ..plain.containing(&part, more) }
            }
            Op::TypeStruct => Self::structure(cx, plain),
            Op::TypePointer | Op::TypeUntypedPointerKHR => Self::pointer(cx, id),
            Op::TypeSampledImage => with(holds::DESCRIPTOR | holds::SAMPLED_IMAGE | holds::NO_NULL),
            Op::TypeImage | Op::TypeSampler | Op::TypeAccelerationStructureKHR | Op::TypeBufferEXT => {
                with(holds::DESCRIPTOR | holds::NO_NULL)
            }
            Op::TypeTensorARM if inst.shape().is_some() => with(holds::DESCRIPTOR),
            Op::TypeTensorARM => with(holds::DESCRIPTOR | holds::NO_NULL),
            Op::TypeEvent | Op::TypeDeviceEvent | Op::TypeReserveId | Op::TypeQueue => with(holds::OPAQUE),
            Op::TypeOpaque
            | Op::TypePipe
            | Op::TypePipeStorage
            | Op::TypeNamedBarrier
            | Op::TypeRayQueryKHR
            | Op::TypeHitObjectNV
            | Op::TypeHitObjectEXT => with(holds::OPAQUE | holds::NO_NULL),
            Op::TypeVoid | Op::TypeFunction => with(holds::NO_NULL),
            _ => plain,
        };
        if ty.is_vector() && ty.lanes > 4 {
            ty.holds |= holds::LONG_VECTOR;
        }
        if ty.is_vector() && ty.width == 64 && ty.lanes > 2 {
            ty.locations = 2;
        } else if matches!(ty.op, Op::TypeMatrix | Op::TypeArray) {
            ty.locations = ty.locations.saturating_mul(module.part_count(id).map_or(1, |count| count as u32));
        }
        if ty.is_array() && cx.decorations(id).has(Decoration::ArrayStride) {
            ty.holds |= holds::LAYOUT;
        }
        ty
    }

    /// A pointer may be declared after the type that holds it.
    fn part(cx: &Context<'_>, id: Id) -> Self {
        if cx.module.storage_class(id).is_some() { Self::pointer(cx, id) } else { *cx.ty(id) }
    }

    fn containing(self, part: &Self, more: u32) -> Self {
        Self {
            holds: self.holds | part.holds | more,
            widest_scalar: self.widest_scalar.max(part.widest_scalar),
            struct_depth: self.struct_depth.max(part.struct_depth),
            locations: self.locations.saturating_add(part.locations),
            ..self
        }
    }

    fn scalar(cx: &Context<'_>, plain: Self) -> Self {
        let inst = cx.module.inst(plain.id);
        let (kind, width) = match inst.op {
            Op::TypeInt => (if inst.signedness() == 0 { kind::UNSIGNED } else { kind::SIGNED }, inst.width()),
            Op::TypeFloat => match inst.fp_encoding() {
                None => (kind::IEEE, inst.width()),
                Some(FPEncoding::BFloat16KHR) => (kind::BFLOAT, inst.width()),
                Some(_) => (kind::FLOAT8, inst.width()),
            },
            _ => (kind::BOOL, 1),
        };
        let holds = match (kind, width) {
            (kind::BOOL, _) => holds::BOOL,
            (kind::BFLOAT, _) => holds::BFLOAT,
            (kind::FLOAT8, _) => holds::FLOAT8,
            (kind::IEEE, 16) => holds::FLOAT16,
            (_, 8) => holds::INT8,
            (_, 16) => holds::INT16,
            _ => 0,
        };
        Self { kind, width, scalar: plain.id, lanes: 1, holds, widest_scalar: width, locations: 1, ..plain }
    }

    fn structure(cx: &Context<'_>, plain: Self) -> Self {
        let when = |condition: bool, bit: u32| if condition { bit } else { 0 };
        let mut ty = plain;
        for (&member, (_, decorations)) in cx.module.args(plain.id).iter().zip(cx.members(plain.id)) {
            let more = when(decorations.built_in.is_some(), holds::BUILT_IN)
                | when(decorations.location.is_some(), holds::MEMBER_LOCATION)
                | when(decorations.has(Decoration::Invariant), holds::INVARIANT)
                | when(decorations.has_any(&[Decoration::Offset, Decoration::MatrixStride]), holds::LAYOUT);
            ty = ty.containing(&Self::part(cx, member), more);
        }
        ty.holds |= when(cx.is_block(plain.id), holds::BLOCK)
            | when(cx.module.op(cx.module.next(plain.id)) == Op::TypeStructContinuedINTEL, holds::UNKNOWN);
        ty.struct_depth += 1;
        ty
    }

    fn pointer(cx: &Context<'_>, id: Id) -> Self {
        let (class, pointee) = (cx.module.storage_class(id), cx.module.pointee(id).unwrap_or_default());
        let (holds, widest_scalar) = match class {
            Some(StorageClass::PhysicalStorageBuffer) => (holds::BUFFER_ADDRESS | holds::NO_NULL, 64),
            Some(StorageClass::StorageBuffer) => (holds::STORAGE_POINTER, 0),
            Some(StorageClass::Workgroup) => (holds::WORKGROUP_POINTER, 0),
            _ => (holds::OTHER_POINTER, 0),
        };
        Self {
            id,
            op: cx.module.op(id),
            element: id,
            class,
            pointee,
            holds,
            widest_scalar,
            locations: 1,
            ..Self::NONE
        }
    }
}

impl Context<'_> {
    /// Whether the type is decorated `Block` or `BufferBlock`.
    pub fn is_block(&self, ty: Id) -> bool {
        self.decorations(ty).has_any(&[Decoration::Block, Decoration::BufferBlock])
    }

    /// The element type of an array, or any other type itself.
    pub fn without_array<'a>(&'a self, ty: &'a Type) -> &'a Type {
        if ty.is_array() { self.ty(self.module.inst(ty.id).element_type()) } else { ty }
    }

    /// The type that a pointer value points to.
    #[inline]
    pub fn pointee_of(&self, pointer: Id) -> &Type {
        self.ty(self.type_of(pointer).pointee)
    }

    pub fn is_variable(&self, id: Id) -> bool {
        matches!(self.module.op(id), Op::Variable | Op::UntypedVariableKHR)
    }

    /// The type of the object that a variable or a pointer parameter stands for.
    pub fn data_type(&self, variable: Id) -> &Type {
        match self.module.inst(variable) {
            inst if inst.op == Op::UntypedVariableKHR => self.ty(inst.data_type().unwrap_or_default()),
            _ => self.pointee_of(variable),
        }
    }
}

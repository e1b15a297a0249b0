//! SPIR-V's types, their layout in memory and their declarations.

use std::fmt;
use std::hash::{Hash, Hasher};

use spvforge_plugin_api::Layout;
use spvforge_plugin_api::grammar::{
    AccessQualifier, Capability, Decoration, Dim, FPEncoding, Op, StorageClass,
};

use super::{Section, Writer};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool,
    Int,
    Float,
    /// A float that can only be stored and converted.
    Encoded(FPEncoding),
}

/// A scalar, or with more than one lane a vector.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Number {
    pub kind: Kind,
    pub width: u32,
    pub lanes: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Image {
    pub dim: Dim,
    pub is_depth: bool,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    pub access: AccessQualifier,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeOperand {
    Type(Ty),
    Literal(u32),
    Constant(u32),
}

/// Equal only to itself.
pub struct Struct {
    pub members: Vec<Ty>,
    pub offsets: Vec<u64>,
    size: u64,
    alignment: u64,
    is_packed: bool,
    name: String,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Struct {}

impl Hash for Struct {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

/// Its parts are never freed, as the process that translates a module ends with it. Whoever makes a type
/// bounds its depth.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Ty {
    Void,
    Number(Number),
    Pointer(StorageClass, &'static Ty),
    /// One of no elements is declared as an empty struct.
    Array(&'static Ty, u32),
    Struct(&'static Struct),
    Image(Image),
    SampledImage(Image),
    Sampler,
    Event,
    /// Any other type without a layout, as its declaration.
    Opaque(Op, &'static [TypeOperand]),
}

impl Ty {
    pub const BOOL: Ty = Ty::Number(Number { kind: Kind::Bool, width: 1, lanes: 1 });
    pub const BYTE: Ty = Ty::int(8);
    pub const INT: Ty = Ty::int(32);

    pub const BFLOAT: Ty = Ty::encoded(FPEncoding::BFloat16KHR, 16);
    pub const DEVICE_EVENT: Ty = Ty::Opaque(Op::TypeDeviceEvent, &[]);
    pub const QUEUE: Ty = Ty::Opaque(Op::TypeQueue, &[]);
    pub const RESERVE_ID: Ty = Ty::Opaque(Op::TypeReserveId, &[]);

    pub const fn encoded(encoding: FPEncoding, width: u32) -> Ty {
        Ty::Number(Number { kind: Kind::Encoded(encoding), width, lanes: 1 })
    }

    pub fn pipe(access: AccessQualifier) -> Ty {
        Ty::Opaque(Op::TypePipe, vec![TypeOperand::Literal(access.0)].leak())
    }

    pub const fn int(width: u32) -> Ty {
        Ty::Number(Number { kind: Kind::Int, width, lanes: 1 })
    }

    pub const fn float(width: u32) -> Ty {
        Ty::Number(Number { kind: Kind::Float, width, lanes: 1 })
    }

    pub fn pointer(storage: StorageClass, pointee: Ty) -> Ty {
        Ty::Pointer(storage, Box::leak(pointee.into()))
    }

    pub fn array(element: Ty, length: u32) -> Ty {
        Ty::Array(Box::leak(element.into()), length)
    }

    pub fn number(self) -> Option<Number> {
        if let Ty::Number(number) = self { Some(number) } else { None }
    }

    pub fn is(self, kind: Kind) -> bool {
        self.number().is_some_and(|number| number.kind == kind)
    }

    pub fn is_handle(self) -> bool {
        matches!(self, Ty::Image(_) | Ty::SampledImage(_) | Ty::Sampler | Ty::Event | Ty::Opaque(..))
    }

    /// Whether it is declared as a vector.
    pub fn is_vector(self) -> bool {
        matches!(self.lanes(), 2..=4 | 8 | 16)
    }

    /// Whether it has lanes, but is declared as an array, as long as the next power of two.
    pub fn is_split(self) -> bool {
        self.lanes() > 1 && !self.is_vector()
    }

    pub fn is_bfloat(self) -> bool {
        self.scalar() == Ty::BFLOAT
    }

    /// The type of a cooperative matrix's components.
    pub fn component(self) -> Option<Ty> {
        match self {
            Ty::Opaque(Op::TypeCooperativeMatrixKHR, &[TypeOperand::Type(component), ..]) => Some(component),
            _ => None,
        }
    }

    /// Most handles have none, nor do arrays of them.
    pub fn has_zero(self) -> bool {
        self.leading_parts().last().is_some_and(|leaf| {
            !leaf.is_handle()
                || leaf.component().is_some()
                || [Ty::Event, Ty::DEVICE_EVENT, Ty::QUEUE, Ty::RESERVE_ID].contains(&leaf)
        })
    }

    /// Of a lane; 0 if it is no number.
    pub fn width(self) -> u32 {
        self.number().map_or(0, |number| number.width)
    }

    pub fn lanes(self) -> u32 {
        self.number().map_or(1, |number| number.lanes)
    }

    pub fn with_lanes(self, lanes: u32) -> Ty {
        self.number().map_or(self, |number| Ty::Number(Number { lanes, ..number }))
    }

    pub fn scalar(self) -> Ty {
        self.with_lanes(1)
    }

    /// `scalar` in as many lanes as this has.
    pub fn of(self, scalar: Ty) -> Ty {
        scalar.with_lanes(self.lanes())
    }

    pub fn storage(self) -> Option<StorageClass> {
        if let Ty::Pointer(storage, _) = self { Some(storage) } else { None }
    }

    pub fn pointee(self) -> Option<Ty> {
        if let Ty::Pointer(_, pointee) = self { Some(*pointee) } else { None }
    }

    /// How many lanes, elements or members it has; 0 for anything else.
    pub fn part_count(self) -> u32 {
        match self {
            Ty::Number(Number { lanes: count @ 2.., .. }) | Ty::Array(_, count) => count,
            Ty::Struct(inner) => inner.members.len() as u32,
            _ => 0,
        }
    }

    pub fn part(self, index: u32) -> Option<Ty> {
        (index < self.part_count()).then(|| match self {
            Ty::Array(element, _) => *element,
            Ty::Struct(inner) => inner.members[index as usize],
            _ => self.scalar(),
        })
    }

    /// Itself, its first part, the first part of that, and so on: all that starts at its address.
    pub fn leading_parts(self) -> impl Iterator<Item = Ty> {
        std::iter::successors(Some(self), |ty| ty.part(0))
    }
}

/// Much as OpenCL C would say it.
impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Ty::Void => f.write_str("void"),
            Ty::Number(Number { lanes: lanes @ 2.., .. }) => write!(f, "<{lanes} x {}>", self.scalar()),
            Ty::Number(Number { kind: Kind::Float, width, .. }) => write!(f, "f{width}"),
            Ty::Number(Number { kind: Kind::Encoded(encoding), .. }) => write!(f, "{encoding}"),
            Ty::Number(Number { width, .. }) => write!(f, "i{width}"),
            Ty::Pointer(storage, _) => write!(f, "a pointer to {storage} memory"),
            Ty::Array(..) => f.write_str("an array"),
            Ty::Struct(_) => f.write_str("a struct"),
            Ty::Image(image) | Ty::SampledImage(image) => write!(f, "a {} {} image", image.access, image.dim),
            Ty::Sampler => f.write_str("a sampler"),
            Ty::Event => f.write_str("an event"),
            Ty::Opaque(op, _) => write!(f, "an {op}"),
        }
    }
}

impl Writer {
    pub fn size_type(&self) -> Ty {
        Ty::int(self.address_width)
    }

    pub fn layout_of(&self, ty: Ty) -> Layout {
        match ty {
            _ if ty.is_split() => self.layout_of(ty.scalar()).array(ty.lanes().next_power_of_two().into()),
            Ty::Number(number) => Layout::vector(number.width.div_ceil(8).into(), number.lanes),
            Ty::Array(_, 0) => Layout::EMPTY,
            Ty::Array(element, length) => self.layout_of(*element).array(length.into()),
            Ty::Struct(inner) => Layout { size: inner.size, alignment: inner.alignment },
            _ => Layout::vector((self.address_width / 8).into(), 1),
        }
    }

    pub fn size_of(&self, ty: Ty) -> u64 {
        self.layout_of(ty).size
    }

    pub fn new_struct(&self, members: Vec<Ty>, is_packed: bool, name: String) -> Ty {
        let mut whole = Layout::EMPTY;
        let place = |&member: &Ty| whole.add_member(self.layout_of(member).as_member(is_packed), None);
        let offsets = members.iter().map(place).collect();
        let Layout { size, alignment } = whole.padded();
        Ty::Struct(Box::leak(Struct { members, offsets, size, alignment, is_packed, name }.into()))
    }

    /// The type's id. It is declared at its first use, with the capabilities that it needs.
    pub fn ty(&self, ty: Ty) -> u32 {
        if let Some(&id) = self.types.borrow().get(&ty) {
            return id;
        }
        let (op, operands) = self.declaration(ty);
        let id = if op == Op::TypeStruct {
            let id = self.new_id();
            self.add_parts(Section::Globals, op, &[id], &operands);
            id
        } else {
            self.unique(Section::Globals, op, None, &operands)
        };
        self.types.borrow_mut().insert(ty, id);
        if let Err(error) = self.enable_type(ty) {
            self.fail(format!("{ty} cannot be declared: {error}"));
        }
        needs(ty).into_iter().flatten().for_each(|capability| self.require(capability));
        if let Ty::Struct(inner) = ty {
            self.name(id, &inner.name);
            if inner.is_packed {
                self.decorate(id, Decoration::CPacked, &[]);
            }
        }
        id
    }

    pub fn has_declared(&self, ty: Ty) -> bool {
        self.types.borrow().contains_key(&ty)
    }

    /// For the types that the user must allow.
    fn enable_type(&self, ty: Ty) -> anyhow::Result<()> {
        let encoding = |ty: Ty| match ty.number()?.kind {
            Kind::Encoded(encoding) => Some(encoding),
            _ => None,
        };
        if let Some(encoding) = encoding(ty) {
            self.enable_value(FPEncoding::KIND, encoding.0)?;
        }
        if let Ty::Opaque(op, operands) = ty {
            self.enable_op(op)?;
            for (spec, operand) in op.operands().iter().zip(operands).filter(|(spec, _)| spec.kind.is_enum())
            {
                if let TypeOperand::Literal(value) = *operand {
                    self.enable_value(spec.kind, value)?;
                }
            }
        }
        match ty.component().and_then(encoding) {
            Some(FPEncoding::BFloat16KHR) => self.enable_capability(Capability::BFloat16CooperativeMatrixKHR),
            Some(_) => self.enable_capability(Capability::Float8CooperativeMatrixEXT),
            None => Ok(()),
        }
    }

    /// The id of a type that a value has, which for `half` takes more than a pointer to it does.
    pub(super) fn value_ty(&self, ty: Ty) -> u32 {
        if ty.component().unwrap_or(ty.scalar()) == Ty::float(16) {
            self.require(Capability::Float16);
        }
        self.ty(ty)
    }

    fn declaration(&self, ty: Ty) -> (Op, Vec<u32>) {
        match ty {
            Ty::Void => (Op::TypeVoid, vec![]),
            _ if ty.is_split() => self.declaration(Ty::array(ty.scalar(), ty.lanes().next_power_of_two())),
            Ty::Number(Number { lanes: lanes @ 2.., .. }) => {
                (Op::TypeVector, vec![self.ty(ty.scalar()), lanes])
            }
            Ty::Number(Number { kind: Kind::Bool, .. }) => (Op::TypeBool, vec![]),
            Ty::Number(Number { kind: Kind::Int, width, .. }) => (Op::TypeInt, vec![width, 0]),
            Ty::Number(Number { kind: Kind::Float, width, .. }) => (Op::TypeFloat, vec![width]),
            Ty::Number(Number { kind: Kind::Encoded(encoding), width, .. }) => {
                (Op::TypeFloat, vec![width, encoding.0])
            }
            Ty::Pointer(storage, pointee) => (Op::TypePointer, vec![storage.0, self.ty(*pointee)]),
            Ty::Array(_, 0) => (Op::TypeStruct, vec![]),
            Ty::Array(element, length) => {
                let length_type = if length > i32::MAX as u32 { Ty::int(64) } else { Ty::INT };
                (Op::TypeArray, vec![self.ty(*element), self.constant(length_type, length.into()).id])
            }
            Ty::Struct(inner) => {
                (Op::TypeStruct, inner.members.iter().map(|&member| self.ty(member)).collect())
            }
            Ty::Image(image) => {
                let [depth, arrayed, samples] =
                    [image.is_depth, image.is_arrayed, image.is_multisampled].map(u32::from);
                (
                    Op::TypeImage,
                    vec![self.ty(Ty::Void), image.dim.0, depth, arrayed, samples, 0, 0, image.access.0],
                )
            }
            Ty::SampledImage(image) => (Op::TypeSampledImage, vec![self.ty(Ty::Image(image))]),
            Ty::Sampler => (Op::TypeSampler, vec![]),
            Ty::Event => (Op::TypeEvent, vec![]),
            Ty::Opaque(op, operands) => {
                let word = |operand: &TypeOperand| match *operand {
                    TypeOperand::Type(ty) => self.ty(ty),
                    TypeOperand::Literal(word) => word,
                    TypeOperand::Constant(value) => self.int(value).id,
                };
                (op, operands.iter().map(word).collect())
            }
        }
    }
}

fn needs(ty: Ty) -> [Option<Capability>; 3] {
    let only = match ty {
        Ty::Number(Number { lanes: 8 | 16, .. }) => Capability::Vector16,
        Ty::Number(Number { kind: Kind::Int, width: 8, .. }) => Capability::Int8,
        Ty::Number(Number { kind: Kind::Int, width: 16, .. }) => Capability::Int16,
        Ty::Number(Number { kind: Kind::Int, width: 64, .. }) => Capability::Int64,
        Ty::Number(Number { kind: Kind::Float, width: 16, .. }) => Capability::Float16Buffer,
        Ty::Number(Number { kind: Kind::Float, width: 64, .. }) => Capability::Float64,
        Ty::Pointer(StorageClass::Generic, _) => Capability::GenericPointer,
        Ty::Opaque(Op::TypeImage, _) => Capability::ImageBasic,
        Ty::Image(image) => {
            let for_dim = match image.dim {
                Dim::Dim1D => Some(Capability::Sampled1D),
                Dim::Buffer => Some(Capability::SampledBuffer),
                _ => None,
            };
            let for_access =
                (image.access == AccessQualifier::ReadWrite).then_some(Capability::ImageReadWrite);
            return [Some(Capability::ImageBasic), for_dim, for_access];
        }
        _ => return [None; 3],
    };
    [Some(only), None, None]
}

impl Image {
    /// How many of width, height and depth it has.
    pub fn dimensions(self) -> u32 {
        if self.dim == Dim::Buffer { 1 } else { self.dim.0 + 1 }
    }
}

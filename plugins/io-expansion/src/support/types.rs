//! What types hold, and how they lie in memory: by their decorations, else by OpenCL's rules or std430.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use spvforge_plugin_api::Layout;
use spvforge_plugin_api::grammar::{AddressingModel, Place};
use spvforge_plugin_api::prelude::*;

use super::demands::Demands;
use super::{spec_defaults, walk};

/// Bits that say what is in a type, short of what its pointers point to.
pub mod holds {
    use spvforge_plugin_api::Kind;

    pub const INT8: u8 = 1;
    pub const INT16: u8 = 1 << 1;
    pub const HALF: u8 = 1 << 2;
    pub const NARROW: u8 = INT8 | INT16 | HALF;
    pub const INT64: u8 = 1 << 3;
    pub const DOUBLE: u8 = 1 << 4;
    /// Numbers that cannot be taken apart here: cooperative matrices, very long vectors, and floats of other encodings.
    pub const EXOTIC: u8 = 1 << 5;
    /// An array whose length is not a plain constant.
    pub const UNSIZED: u8 = 1 << 6;
    /// An image, sampler, event or the like.
    pub const HANDLE: u8 = 1 << 7;

    pub fn of_scalar(kind: Kind, width: u32) -> u8 {
        match (kind, width) {
            (Kind::Int, 8) => INT8,
            (Kind::Int, 16) => INT16,
            (Kind::Int, 64) => INT64,
            (Kind::Float, ..=16) => HALF,
            (Kind::Float, 64) => DOUBLE,
            _ => 0,
        }
    }
}

/// Bounds the recursion of whatever takes a value apart.
const MAX_SPLIT_DEPTH: u32 = 64;
/// How many parts of aggregates a module may have spelled out, whatever lengths it claims.
const MAX_SPLIT_PARTS: u64 = 1 << 17;

#[derive(Clone, Copy)]
pub struct Facts {
    pub holds: u8,
    /// With the defaults of specialization constants, and no element in a runtime array.
    pub size: u64,
    pub alignment: u64,
    /// Of its members, at any depth.
    pub demands: Demands,
    /// Itself and the values inside it, down to scalars and vectors.
    parts: u64,
    depth: u32,
}

impl Facts {
    fn leaf(holds: u8, size: u64) -> Self {
        Self { holds, size, alignment: size.max(1), demands: Demands::default(), parts: 1, depth: 0 }
    }
}

/// How the matrices in a struct's member lie. It also holds for their columns.
#[derive(Clone, Copy, Default)]
pub struct MatrixLayout {
    stride: Option<u32>,
    pub is_row_major: bool,
}

impl MatrixLayout {
    pub fn is_stated(self) -> bool {
        self.stride.is_some()
    }
}

/// A type as it lies in one place.
#[derive(Clone, Copy)]
pub struct Laid {
    pub ty: Id,
    pub matrix: MatrixLayout,
}

impl From<Id> for Laid {
    fn from(ty: Id) -> Self {
        Self { ty, matrix: MatrixLayout::default() }
    }
}

#[derive(Clone, Copy)]
pub struct Member {
    pub laid: Laid,
    pub offset: u64,
}

pub struct Types {
    pub is_kernel: bool,
    pub pointer_bytes: u32,
    /// The [`holds`] bits of the scalars that are measured as 32 bits wide.
    widened: u8,
    facts: RefCell<IdMap<Facts>>,
    members: RefCell<IdMap<Rc<[Member]>>>,
    restricted: RefCell<IdMap<bool>>,
    defaults: OnceCell<IdMap<Scalar>>,
    split_parts: RefCell<u64>,
}

impl Types {
    pub fn new(module: &Module) -> Self {
        Self::once_widened(module, 0)
    }

    /// As they are when the host gives one specialization constant this value.
    pub fn specialized(module: &Module, constant: Id, value: Scalar) -> Self {
        Self {
            defaults: spec_defaults::evaluate(module, Some((constant, value))).into(),
            ..Self::new(module)
        }
    }

    pub fn once_widened(module: &Module, widened: u8) -> Self {
        let mut models = module.insts(section::MEMORY_MODEL).filter(|inst| inst.op == Op::MemoryModel);
        let is_32_bit = models.any(|model| model.addressing_model() == AddressingModel::Physical32);
        Self {
            is_kernel: module.has_physical_addressing(),
            pointer_bytes: if is_32_bit { 4 } else { 8 },
            widened,
            facts: RefCell::default(),
            members: RefCell::default(),
            restricted: RefCell::default(),
            defaults: OnceCell::new(),
            split_parts: RefCell::default(),
        }
    }

    pub fn holds(&self, module: &Module, ty: Id) -> u8 {
        self.facts(module, ty).holds
    }

    /// The facts of what a variable or other pointer points to.
    pub fn target(&self, module: &Module, pointer: Id) -> Facts {
        self.facts(module, module.type_of(pointer).pointee().id)
    }

    /// Those of a variable or other pointer, and of what it points to.
    pub fn demands(&self, module: &Module, pointer: Id) -> Demands {
        let own = Demands::among(module.decorations(pointer).map(|found| found.0));
        own.union(self.target(module, pointer).demands)
    }

    pub fn facts(&self, module: &Module, ty: Id) -> Facts {
        if let Some(&facts) = self.facts.borrow().get(ty) {
            return facts;
        }
        let unknown_parts = |ty| {
            let known = self.facts.borrow();
            part_types(&module.inst(ty)).iter().copied().filter(|&part| !known.contains(part)).collect()
        };
        for part in walk::parts_first(ty, unknown_parts) {
            let facts = self.measure(module, &module.inst(part));
            self.facts.borrow_mut().insert(part, facts);
        }
        self.facts(module, ty)
    }

    /// The facts of its parts are known.
    fn measure(&self, module: &Module, ty: &Inst<'_>) -> Facts {
        let scalar = |kind| {
            let held = holds::of_scalar(kind, ty.width());
            let is_exotic = module.numeric(ty.id).is_none();
            let bytes = if held & self.widened != 0 { 4 } else { ty.width() / 8 };
            Facts::leaf(if is_exotic { held | holds::EXOTIC } else { held }, bytes.into())
        };
        let element = || self.facts(module, part_types(ty)[0]);
        match ty.op {
            Op::TypeInt => scalar(Kind::Int),
            Op::TypeFloat => scalar(Kind::Float),
            Op::TypeBool if self.is_kernel => Facts::leaf(holds::HANDLE, 1),
            Op::TypeBool => Facts::leaf(0, 4),
            Op::TypePointer => Facts::leaf(0, self.pointer_bytes.into()),
            Op::TypeVector => {
                let (lane, lanes) = (element(), ty.component_count());
                let held =
                    if module.numeric(ty.id).is_some() { lane.holds } else { lane.holds | holds::EXOTIC };
                let padded = Facts::leaf(held, Layout::vector(lane.size, lanes).size);
                if self.is_kernel { padded } else { Facts { size: lane.size * u64::from(lanes), ..padded } }
            }
            Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray => {
                let (element, count) = (element(), self.count(module, ty.id));
                Facts {
                    holds: element.holds
                        | if module.part_count(ty.id).is_none() { holds::UNSIZED } else { 0 },
                    size: self.repeated(module, ty.id.into(), element.size),
                    alignment: element.alignment,
                    demands: element.demands,
                    parts: element.parts.saturating_mul(count).saturating_add(1),
                    depth: element.depth + 1,
                }
            }
            Op::TypeStruct => self.measure_struct(module, ty),
            _ if part_types(ty).is_empty() => Facts::leaf(holds::HANDLE, self.pointer_bytes.into()),
            _ => Facts { holds: element().holds | holds::EXOTIC, ..element() },
        }
    }

    fn measure_struct(&self, module: &Module, ty: &Inst<'_>) -> Facts {
        let mut members: Vec<_> = ty.args.iter().map(|&ty| (None, Laid::from(ty))).collect();
        for (index, decoration, literals) in module.member_decorations(ty.id) {
            let Some((offset, laid)) = members.get_mut(index as usize) else { continue };
            match (decoration, literals) {
                (Decoration::Offset, &[bytes]) => *offset = Some(u64::from(bytes)),
                (Decoration::MatrixStride, &[bytes]) => laid.matrix.stride = Some(bytes),
                (Decoration::RowMajor, _) => laid.matrix.is_row_major = true,
                _ => {}
            }
        }
        let is_packed = module.has_decoration(ty.id, Decoration::CPacked);
        let is_explicit = members.iter().any(|member| member.0.is_some());
        let demands = Demands::among(module.member_decorations(ty.id).map(|found| found.1));
        let (mut whole, mut layout) = (Facts { demands, ..Facts::leaf(0, 0) }, Layout::EMPTY);
        let place = |(offset, laid): (Option<u64>, Laid)| {
            let facts = self.facts(module, laid.ty);
            let member = Layout { size: self.extent(module, laid), alignment: facts.alignment };
            whole = Facts {
                holds: whole.holds | facts.holds,
                demands: whole.demands.union(facts.demands),
                parts: whole.parts.saturating_add(facts.parts),
                depth: whole.depth.max(facts.depth + 1),
                ..whole
            };
            Member { laid, offset: layout.add_member(member.as_member(is_packed), offset) }
        };
        let members = members.into_iter().map(place).collect();
        self.members.borrow_mut().insert(ty.id, members);
        let Layout { size, alignment } = if is_explicit { layout } else { layout.padded() };
        Facts { size, alignment, ..whole }
    }

    /// The size of an array or matrix whose elements have this size. A stated stride does not pad the last.
    fn repeated(&self, module: &Module, laid: Laid, element_size: u64) -> u64 {
        let (count, (stride, _)) = (self.count(module, laid.ty), self.element(module, laid));
        let is_stated = laid.matrix.is_stated() || module.has_decoration(laid.ty, Decoration::ArrayStride);
        match count.checked_sub(1) {
            Some(steps) if is_stated => stride.saturating_mul(steps).saturating_add(element_size),
            _ => stride.saturating_mul(count),
        }
    }

    /// The bytes from its first to its last.
    pub fn extent(&self, module: &Module, laid: Laid) -> u64 {
        if laid.matrix.stride.is_none() {
            return self.facts(module, laid.ty).size;
        }
        let inward =
            |laid: &Laid| Some(self.element(module, *laid).1).filter(|part| is_repeated(module, part.ty));
        let outermost = Some(laid).filter(|laid| is_repeated(module, laid.ty));
        let levels: Vec<Laid> = std::iter::successors(outermost, inward).collect();
        let innermost = levels.last().map_or(laid, |&last| self.element(module, last).1);
        let size = self.facts(module, innermost.ty).size;
        levels.into_iter().rev().fold(size, |size, level| self.repeated(module, level, size))
    }

    /// How many elements, columns or lanes there are if the host specializes nothing.
    pub fn count(&self, module: &Module, ty: Id) -> u64 {
        let inst = module.inst(ty);
        match inst.op {
            Op::TypeArray => {
                let default = || {
                    self.defaults
                        .get_or_init(|| spec_defaults::evaluate(module, None))
                        .get(inst.length())
                        .copied()
                };
                module.scalar(inst.length()).or_else(default).map_or(1, |length| length.bits)
            }
            _ => module.part_count(ty).unwrap_or(0).into(),
        }
    }

    pub fn members(&self, module: &Module, ty: Id) -> Rc<[Member]> {
        self.facts(module, ty);
        self.members.borrow().get(ty).cloned().unwrap_or_default()
    }

    /// Whether it is a struct whose members are all `Restrict`. Each access asks, and a struct may be wide.
    pub fn is_restricted(&self, module: &Module, ty: Id) -> bool {
        *self.restricted.borrow_mut().get_or_insert_with(ty, || {
            let marked = module.member_decorations(ty).filter(|found| found.1 == Decoration::Restrict);
            module.op(ty) == Op::TypeStruct && marked.count() == module.args(ty).len()
        })
    }

    /// The stride and the element of an array, matrix or vector.
    pub fn element(&self, module: &Module, laid: Laid) -> (u64, Laid) {
        let inst = module.inst(laid.ty);
        let (part, matrix) = (part_types(&inst)[0], laid.matrix);
        let stated = match inst.op {
            Op::TypeVector => matrix.stride.filter(|_| matrix.is_row_major),
            Op::TypeMatrix if matrix.is_row_major => {
                Some(self.facts(module, part_types(&module.inst(part))[0]).size as u32)
            }
            Op::TypeMatrix => matrix.stride,
            _ => module.decoration_value(laid.ty, Decoration::ArrayStride),
        };
        (stated.map_or_else(|| self.stride(module, part), u64::from), Laid { ty: part, matrix })
    }

    /// From one to the next in an array without decorations.
    pub fn stride(&self, module: &Module, ty: Id) -> u64 {
        let facts = self.facts(module, ty);
        round_up(facts.size, facts.alignment)
    }

    /// Where the parts of a composite lie. Its length is a plain constant.
    pub fn parts(&self, module: &Module, laid: Laid) -> Rc<[Member]> {
        if module.op(laid.ty) == Op::TypeStruct {
            return self.members(module, laid.ty);
        }
        let (stride, element) = self.element(module, laid);
        (0..self.count(module, laid.ty))
            .map(|index| Member { laid: element, offset: index.wrapping_mul(stride) })
            .collect()
    }

    /// Must agree before a value of the type is taken apart. The error says why not.
    pub fn allow_split(&self, module: &Module, ty: Id) -> Result<(), &'static str> {
        let facts = self.facts(module, ty);
        let mut spent = self.split_parts.borrow_mut();
        *spent = spent.saturating_add(facts.parts - 1);
        if facts.holds & (holds::EXOTIC | holds::HANDLE) != 0 {
            Err("its value has a part that is no ordinary number")
        } else if facts.holds & holds::UNSIZED != 0 {
            Err("it moves a whole array whose length is not a constant")
        } else if facts.depth > MAX_SPLIT_DEPTH || *spent > MAX_SPLIT_PARTS {
            Err("it moves an aggregate that is too large to take apart")
        } else {
            Ok(())
        }
    }
}

pub fn round_up(size: u64, multiple: u64) -> u64 {
    size.checked_next_multiple_of(multiple).unwrap_or(u64::MAX)
}

fn is_repeated(module: &Module, ty: Id) -> bool {
    module.op(ty).is_array() || matches!(module.op(ty), Op::TypeMatrix | Op::TypeVector)
}

pub fn is_aggregate(module: &Module, ty: Id) -> bool {
    module.op(ty).is_array() || matches!(module.op(ty), Op::TypeMatrix | Op::TypeStruct)
}

/// The array types around a type, from the outside in, and that type.
pub fn peel_arrays(module: &Module, mut ty: Id) -> (Vec<Id>, Id) {
    let mut arrays = Vec::new();
    while module.op(ty).is_array() {
        arrays.push(ty);
        ty = module.inst(ty).element_type();
    }
    (arrays, ty)
}

/// The types of what a value of this type is made of.
pub fn part_types<'m>(ty: &Inst<'m>) -> &'m [Id] {
    let names = [Operand::ComponentType, Operand::ColumnType, Operand::ElementType];
    match names.into_iter().find_map(|name| name.index(ty.op, ty.literals)) {
        Some(repeated) => &ty.args[repeated..=repeated],
        None if ty.op == Op::TypeStruct => ty.member_types(),
        None => &[],
    }
}

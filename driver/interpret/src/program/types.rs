//! Types, with the number of cells in a value and the place of each in memory.

use std::cell::OnceCell;
use std::ops::Index;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use spvforge_arithmetic::Format;
use spvforge_ir::grammar::{Decoration, FPEncoding, Op, Operands};
use spvforge_ir::{Id, Module};

use super::notes::Notes;
use crate::cell::{Kind, Scalar};
use crate::fault::Stop;

const MOST_CELLS: u64 = 1 << 18;
/// Of arrays in arrays. SPIR-V allows no deeper nest.
const MOST_DIMENSIONS: usize = 256;
/// How many invocations share a cooperative matrix.
pub const MATRIX_HOLDERS: u64 = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypeId(u32);

/// One scalar of a value in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub offset: u64,
    pub scalar: Scalar,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RowKind {
    Vector,
    Matrix,
    Array,
    /// One invocation's share of a cooperative matrix.
    Cooperative {
        rows: u64,
        columns: u64,
    },
}

/// Parts of one type.
#[derive(Clone, Copy)]
pub struct Row {
    pub kind: RowKind,
    pub element: TypeId,
    /// `None` for a runtime array.
    pub count: Option<u64>,
    pub stride: u64,
}

/// Where a variable or a member is in a stage's interface.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub location: Option<u32>,
    pub component: u32,
    pub built_in: Option<u32>,
    pub is_per_patch: bool,
    /// It has an array over the views, which takes no more locations.
    pub is_per_view: bool,
}

impl Placement {
    pub fn learn(&mut self, decoration: Decoration, number: u32) {
        match decoration {
            Decoration::Location => self.location = Some(number),
            Decoration::Component => self.component = number,
            Decoration::BuiltIn => self.built_in = Some(number),
            Decoration::Patch | Decoration::PerTaskNV => self.is_per_patch = true,
            Decoration::PerViewNV => self.is_per_view = true,
            _ => {}
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Member {
    pub ty: TypeId,
    pub offset: u64,
    pub first_cell: u64,
    pub is_volatile: bool,
    pub is_coherent: bool,
    pub placement: Placement,
}

pub enum Shape {
    Nothing,
    Scalar(Scalar),
    Row(Row),
    Struct(Box<[Member]>),
}

pub struct Type {
    pub shape: Shape,
    pub cells: u64,
    pub size: u64,
    pub align: u64,
    /// Whether its parts overlap, as they do where a specialization constant lengthens an array among fixed offsets.
    pub overlaps: bool,
    /// The stride of the runtime array that it ends in.
    pub tail_stride: Option<u64>,
    fields: OnceCell<Rc<[Field]>>,
}

pub struct Types {
    all: Vec<Type>,
    declared: FxHashMap<Id, TypeId>,
    pub pointer: Scalar,
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        &self.all[ty.0 as usize]
    }
}

impl Types {
    const POINTER: TypeId = TypeId(1);

    pub fn new(pointer_width: u8) -> Self {
        let pointer = Scalar { kind: Kind::Pointer, width: pointer_width };
        let mut types = Self { all: Vec::new(), declared: FxHashMap::default(), pointer };
        types.add(Shape::Nothing, 0, 0, 1);
        types.add_scalar(pointer);
        types
    }

    /// What is no type has no cells. A pointer may be named before it is declared.
    pub fn of(&self, module: &Module, ty: Id) -> TypeId {
        if module.op(ty).is_pointer() {
            Self::POINTER
        } else {
            self.declared.get(&ty).copied().unwrap_or_default()
        }
    }

    fn add(&mut self, shape: Shape, cells: u64, size: u64, align: u64) -> TypeId {
        let (overlaps, tail_stride) = match &shape {
            Shape::Row(row) => (self[row.element].overlaps, Some(row.stride).filter(|_| row.count.is_none())),
            Shape::Struct(members) => {
                let end = |member: &Member| member.offset.saturating_add(self.extent_of(member.ty));
                let runs_into_next =
                    |pair: &[Member]| (pair[0].offset + 1..end(&pair[0])).contains(&(pair[1].offset + 1));
                let overlaps = members.iter().any(|member| self[member.ty].overlaps)
                    || members.windows(2).any(runs_into_next);
                (overlaps, members.last().and_then(|last| self[last.ty].tail_stride))
            }
            _ => (false, None),
        };
        self.all.push(Type { shape, cells, size, align, overlaps, tail_stride, fields: OnceCell::new() });
        TypeId(self.all.len() as u32 - 1)
    }

    /// At least so many of its bytes are no padding at the end.
    fn extent_of(&self, ty: TypeId) -> u64 {
        match self[ty].shape {
            Shape::Row(Row { count: Some(count), stride, .. }) => {
                count.saturating_sub(1).saturating_mul(stride)
            }
            _ => 0,
        }
    }

    pub fn add_scalar(&mut self, scalar: Scalar) -> TypeId {
        self.add(Shape::Scalar(scalar), 1, scalar.bytes(), scalar.bytes())
    }

    pub fn add_row(&mut self, row: Row) -> TypeId {
        let (element, count) = (&self[row.element], row.count.unwrap_or(0));
        let (cells, size) = (element.cells.saturating_mul(count), row.stride.saturating_mul(count));
        if row.kind == RowKind::Vector && row.stride == element.size {
            let size = size.checked_next_power_of_two().unwrap_or(size);
            return self.add(Shape::Row(row), cells, size, size);
        }
        let last_end = size.saturating_sub(row.stride).saturating_add(element.size);
        self.add(Shape::Row(row), cells, if count == 0 { 0 } else { size.max(last_end) }, element.align)
    }

    /// `integer` gives the value of a constant.
    pub fn declare(
        &mut self,
        module: &Module,
        id: Id,
        integer: &dyn Fn(Id) -> Option<u64>,
    ) -> Result<(), Stop> {
        let inst = module.inst(id);
        let count = |constant| match integer(constant) {
            Some(count @ 1..0x8000_0000) => Ok(count),
            _ => Err(Stop::Undefined("declares a type whose length is undefined or out of range")),
        };
        let row = |kind, element, count| {
            let element = self.of(module, element);
            let stride = module.number(id, Decoration::ArrayStride).map_or(self[element].size, u64::from);
            Row { kind, element, count, stride }
        };
        let ty = match inst.op {
            Op::TypeVoid | Op::TypeFunction | Op::TypeForwardPointer => return Ok(()),
            op if op.is_pointer() => return Ok(()),
            Op::TypeBool => self.add_scalar(Scalar::BOOL),
            Op::TypeInt if !(1..=64).contains(&inst.width()) => {
                return Err(Stop::Unsupported("an integer of over 64 bits"));
            }
            Op::TypeInt => self.add_scalar(Scalar::int(inst.width() as u8)),
            Op::TypeFloat => self.add_scalar(Scalar::float(float_format(inst.width(), inst.fp_encoding())?)),
            Op::TypeVector => {
                self.add_row(row(RowKind::Vector, inst.component_type(), Some(inst.component_count().into())))
            }
            Op::TypeVectorIdEXT => self.add_row(row(
                RowKind::Vector,
                inst.component_type(),
                Some(count(inst.component_count_id())?),
            )),
            Op::TypeMatrix => {
                self.add_row(row(RowKind::Matrix, inst.column_type(), Some(inst.column_count().into())))
            }
            Op::TypeArray => {
                self.add_row(row(RowKind::Array, inst.element_type(), Some(count(inst.length())?)))
            }
            Op::TypeRuntimeArray => self.add_row(row(RowKind::Array, inst.element_type(), None)),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => {
                let (rows, columns) = (count(inst.rows())?, count(inst.columns())?);
                let share = (rows * columns).div_ceil(MATRIX_HOLDERS);
                self.add_row(row(RowKind::Cooperative { rows, columns }, inst.component_type(), Some(share)))
            }
            Op::TypeSampledImage => self.add_row(row(RowKind::Vector, inst.image_type(), Some(2))),
            Op::TypeStruct => self.add_struct(module, id),
            _ => self.add_scalar(Scalar::HANDLE),
        };
        self.declared.insert(id, ty);
        Ok(())
    }

    /// By its decorations where it has them, and else as OpenCL C lays it out.
    fn add_struct(&mut self, module: &Module, id: Id) -> TypeId {
        let types = module.inst(id).member_types();
        let mut members = vec![Member::default(); types.len()];
        let mut layouts = vec![(None, None, false); types.len()];
        for note in module.notes(id).filter(|note| note.op.is_member_decoration()) {
            let (at, number) = (note.member() as usize, note.parameters().first().copied().unwrap_or(0));
            let Some((member, (offset, matrix_stride, is_row_major))) =
                members.get_mut(at).zip(layouts.get_mut(at))
            else {
                continue;
            };
            match note.decoration() {
                Decoration::Offset => *offset = Some(u64::from(number)),
                Decoration::MatrixStride => *matrix_stride = Some(u64::from(number)),
                Decoration::RowMajor => *is_row_major = true,
                Decoration::Volatile => member.is_volatile = true,
                Decoration::Coherent => member.is_coherent = true,
                other => member.placement.learn(other, number),
            }
        }
        // The offsets of an interface block are for transform feedback, and only some members have them.
        let has_offsets = layouts.iter().all(|(offset, ..)| offset.is_some());
        let is_packed = module.is_decorated(id, Decoration::CPacked);
        let (mut cells, mut size, mut align) = (0_u64, 0_u64, 1);
        let aligned = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(size);
        for ((member, &ty), (offset, matrix_stride, is_row_major)) in
            members.iter_mut().zip(types).zip(layouts)
        {
            let plain = self.of(module, ty);
            member.ty =
                matrix_stride.map_or(plain, |stride| self.with_matrix_layout(plain, stride, is_row_major));
            let own_align = if is_packed { 1 } else { self[member.ty].align };
            member.offset =
                offset.filter(|_| has_offsets).unwrap_or(aligned(size, own_align)).min(u64::MAX / 2);
            member.first_cell = cells;
            cells = cells.saturating_add(self[member.ty].cells);
            (size, align) =
                (size.max(member.offset.saturating_add(self[member.ty].size)), align.max(own_align));
        }
        self.add(
            Shape::Struct(members.into()),
            cells,
            if has_offsets { size } else { aligned(size, align) },
            align,
        )
    }

    pub fn row(&self, ty: TypeId) -> Option<Row> {
        if let Shape::Row(row) = self[ty].shape { Some(row) } else { None }
    }

    /// The arrays that the type consists of, the outermost first, and what the innermost holds.
    pub fn dimensions(&self, ty: TypeId) -> (Vec<Row>, TypeId) {
        let array = |ty| self.row(ty).filter(|row| row.kind == RowKind::Array);
        let arrays: Vec<Row> =
            std::iter::successors(array(ty), |row| array(row.element)).take(MOST_DIMENSIONS).collect();
        let held = arrays.last().map_or(ty, |row| row.element);
        (arrays, held)
    }

    fn with_matrix_layout(&mut self, ty: TypeId, stride: u64, is_row_major: bool) -> TypeId {
        let (arrays, held) = self.dimensions(ty);
        let Some(matrix @ Row { kind: RowKind::Matrix, .. }) = self.row(held) else { return ty };
        let matrix = match self.row(matrix.element) {
            Some(column) if is_row_major => {
                let spread = self.add_row(Row { stride, ..column });
                Row { element: spread, stride: column.stride, ..matrix }
            }
            _ => Row { stride, ..matrix },
        };
        let matrix = self.add_row(matrix);
        arrays.into_iter().rev().fold(matrix, |element, array| self.add_row(Row { element, ..array }))
    }

    /// The scalar that a type without structs is made of.
    pub fn scalar(&self, ty: TypeId) -> Option<Scalar> {
        let innermost = std::iter::successors(Some(ty), |&ty| Some(self.row(ty)?.element))
            .take(MOST_DIMENSIONS)
            .last()?;
        if let Shape::Scalar(scalar) = self[innermost].shape { Some(scalar) } else { None }
    }

    pub fn cells(&self, ty: TypeId) -> Result<u32, Stop> {
        if self[ty].cells <= MOST_CELLS { Ok(self[ty].cells as u32) } else { Err(Stop::Memory) }
    }

    /// A part's type, its offset in memory and its first cell.
    pub fn part(&self, ty: TypeId, index: u64) -> Option<Member> {
        match &self[ty].shape {
            Shape::Struct(members) => members.get(usize::try_from(index).ok()?).copied(),
            Shape::Row(row) if row.count.is_none_or(|count| index < count) => Some(Member {
                ty: row.element,
                offset: index.checked_mul(row.stride)?,
                first_cell: index.checked_mul(self[row.element].cells)?,
                ..Member::default()
            }),
            _ => None,
        }
    }

    /// Visits the type and, where `visit` returns true, its parts, in order. Offsets are from the start of the whole.
    pub fn walk(&self, ty: TypeId, mut visit: impl FnMut(Member) -> bool) {
        let whole = Member { ty, ..Member::default() };
        let mut open = Vec::from_iter((self[ty].cells > 0 && visit(whole)).then_some((whole, 0)));
        while let Some((outer, next)) = open.last_mut() {
            let Some(mut part) = self.part(outer.ty, *next) else {
                open.pop();
                continue;
            };
            (*next, part.offset) = (*next + 1, part.offset.wrapping_add(outer.offset));
            if self[part.ty].cells > 0 && visit(part) {
                open.push((part, 0));
            }
        }
    }

    /// One for each cell.
    pub fn fields(&self, ty: TypeId) -> Result<Rc<[Field]>, Stop> {
        self.cells(ty)?;
        let list = || {
            let mut fields = Vec::new();
            self.walk(ty, |part| {
                let Shape::Scalar(scalar) = self[part.ty].shape else { return true };
                fields.push(Field { offset: part.offset, scalar });
                false
            });
            fields.into()
        };
        Ok(self[ty].fields.get_or_init(list).clone())
    }
}

fn float_format(width: u32, encoding: Option<FPEncoding>) -> Result<Format, Stop> {
    let format = match encoding {
        None => Format::of_width(width),
        Some(FPEncoding::BFloat16KHR) => Some(Format::BRAIN),
        Some(FPEncoding::Float8E4M3EXT) => Some(Format::E4M3),
        Some(FPEncoding::Float8E5M2EXT) => Some(Format::E5M2),
        Some(_) => None,
    };
    format.ok_or(Stop::Unsupported("a float of an unknown format"))
}

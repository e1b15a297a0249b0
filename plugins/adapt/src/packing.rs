//! New offsets for a struct's members, as after some were removed.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::Layout;
use spvforge_plugin_api::prelude::*;

/// The unit of a uniform buffer.
const ROW: u64 = 16;

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    Std140,
    Std430,
    Hlsl,
    Scalar,
}

const RULES: [(&str, Packing); 8] = [
    ("std140", Packing::Std140),
    ("std140EnhancedLayout", Packing::Std140),
    ("std430", Packing::Std430),
    ("std430EnhancedLayout", Packing::Std430),
    ("hlslCbuffer", Packing::Hlsl),
    ("hlslCbufferPackOffset", Packing::Hlsl),
    ("scalar", Packing::Scalar),
    ("scalarEnhancedLayout", Packing::Scalar),
];

/// Gives the members of a struct the lowest offsets that a rule allows. Strides, and the structs inside, stay as they are.
#[pass(preserves = ControlFlow, changes_results)]
pub fn pack_struct(
    module: &mut Module,
    /// The struct's name and the rule, as in "Globals:std140". The others are std430, scalar and hlslCbuffer.
    packing: String,
) -> Result<()> {
    let (name, rule) = packing
        .rsplit_once(':')
        .ok_or_else(|| Error::new(format!("`{packing}` is not of the form `name:rule`")))?;
    let known = RULES.iter().find(|(known, _)| *known == rule);
    let &(_, rule) = known.ok_or_else(|| {
        Error::new(format!("there is no rule `{rule}`; they are {}", RULES.map(|(name, _)| name).join(", ")))
    })?;
    let (mut packer, mut is_found) = (Packer { rule, structs: FxHashMap::default() }, false);
    for ty in module.globals(Op::TypeStruct) {
        if module.name(ty).is_some_and(|own| own == name) {
            packer.pack(module, ty)?;
            is_found = true;
        }
        packer.measure(module, ty);
    }
    is_found.then_some(()).ok_or_else(|| Error::new(format!("no struct is named {name:?}")))
}

#[derive(Clone, Copy, Default)]
struct Member {
    ty: Id,
    offset: Option<u64>,
    matrix_stride: u64,
    is_row_major: bool,
}

fn members(module: &Module, ty: Id) -> Vec<Member> {
    let mut members: Vec<Member> =
        module.inst(ty).member_types().iter().map(|&ty| Member { ty, ..Member::default() }).collect();
    for (at, decoration, literals) in module.member_decorations(ty) {
        let (member, value) = (&mut members[at as usize], literals.first().map(|&word| u64::from(word)));
        match decoration {
            Decoration::Offset => member.offset = value,
            Decoration::MatrixStride => member.matrix_stride = value.unwrap_or(0),
            Decoration::RowMajor => member.is_row_major = true,
            _ => {}
        }
    }
    members
}

struct Packer {
    rule: Packing,
    /// Sizes end with the last byte in use.
    structs: FxHashMap<Id, Layout>,
}

impl Packer {
    fn measure(&mut self, module: &Module, ty: Id) {
        let mut whole = Layout::EMPTY;
        let mut members = members(module, ty).into_iter();
        if members.all(|member| {
            self.layout(module, member)
                .zip(member.offset)
                .map(|(own, offset)| whole.add_member(own, Some(offset)))
                .is_some()
        }) {
            self.structs.insert(ty, whole);
        }
    }

    fn vector(&self, lane: u64, lanes: u32) -> Layout {
        let alignment = if matches!(self.rule, Packing::Scalar | Packing::Hlsl) {
            lane
        } else {
            Layout::vector(lane, lanes).alignment
        };
        Layout { size: lane * u64::from(lanes), alignment }
    }

    fn layout(&self, module: &Module, member: Member) -> Option<Layout> {
        let element = module.as_type(member.ty).without_arrays();
        let mut layout = match element.op {
            Op::TypeStruct => *self.structs.get(&element.id)?,
            Op::TypePointer => self.vector(8, 1),
            Op::TypeMatrix => {
                let column = module.numeric(element.column_type())?;
                let (count, lanes) = if member.is_row_major {
                    (column.lanes, element.column_count())
                } else {
                    (element.column_count(), column.lanes)
                };
                let last = self.vector((column.width / 8).into(), lanes);
                Layout { size: u64::from(count - 1) * member.matrix_stride + last.size, ..last }
            }
            _ => element
                .numeric()
                .filter(|numeric| numeric.kind != Kind::Bool)
                .map(|numeric| self.vector((numeric.width / 8).into(), numeric.lanes))?,
        };
        let arrays = std::iter::successors(Some(member.ty), |&ty| module.inst(ty).get(Operand::ElementType));
        for array in arrays.take_while(|&ty| ty != element.id) {
            let length = if module.op(array) == Op::TypeArray { module.part_count(array)? } else { 1 };
            let stride = u64::from(module.decoration_value(array, Decoration::ArrayStride)?);
            layout.size = layout.size.saturating_add(stride * u64::from(length.saturating_sub(1)));
        }
        if matches!(self.rule, Packing::Std140 | Packing::Hlsl)
            && module.numeric(member.ty).is_none()
            && module.op(member.ty) != Op::TypePointer
        {
            layout.alignment = layout.alignment.max(ROW);
        }
        Some(layout)
    }

    fn pack(&self, module: &mut Module, ty: Id) -> Result<()> {
        let (mut free, mut offsets) = (0u64, Vec::new());
        for (at, member) in members(module, ty).into_iter().enumerate() {
            let fault = |cause: &str| Error::at(ty, format!("member {at} {cause}"));
            let own = self
                .layout(module, member)
                .filter(|_| member.offset.is_some())
                .ok_or_else(|| fault("has no explicit layout of a constant size"))?;
            let mut offset = free.next_multiple_of(own.alignment);
            if self.rule == Packing::Hlsl && offset % ROW + own.size.min(ROW) > ROW {
                offset = offset.next_multiple_of(ROW);
            }
            // GLSL leaves the padding at the end of an array, a matrix or a struct free.
            let is_padded =
                matches!(self.rule, Packing::Std140 | Packing::Std430) && module.numeric(member.ty).is_none();
            free = offset.saturating_add(if is_padded { own.padded() } else { own }.size).min(u64::MAX / 2);
            offsets.push(u32::try_from(offset).map_err(|_| fault("would lie past 4 GiB"))?);
        }
        for note in module.notes(ty) {
            let inst = module.inst(note);
            if inst.op == Op::MemberDecorate
                && inst.decoration() == Decoration::Offset
                && inst.parameters() != [offsets[inst.member() as usize]]
            {
                let literals = [inst.member(), Decoration::Offset.0, offsets[inst.member() as usize]];
                module.remove(note);
                module.add_note(ty, Op::MemberDecorate, &[], &literals);
            }
        }
        Ok(())
    }
}

//! The decorations of one target or member, in a form that is quick to ask.

use spvforge_ir::grammar::{BuiltIn, Decoration, LinkageType, Op, Operands};
use spvforge_ir::{Id, Inst, Module};

/// The core decorations are below this, and are their own bits.
const CORE_LIMIT: u32 = 48;
/// The others that some rule asks about.
const TRACKED: [Decoration; 13] = [
    Decoration::NoSignedWrap,
    Decoration::NoUnsignedWrap,
    Decoration::NonUniform,
    Decoration::PerPrimitiveEXT,
    Decoration::PerVertexKHR,
    Decoration::PerTaskNV,
    Decoration::RestrictPointer,
    Decoration::AliasedPointer,
    Decoration::ArrayStrideIdEXT,
    Decoration::OffsetIdEXT,
    Decoration::WeightTextureQCOM,
    Decoration::BlockMatchTextureQCOM,
    Decoration::BlockMatchSamplerQCOM,
];

#[derive(Clone, Copy, Default)]
pub(crate) struct Decorations {
    present: u64,
    repeated: u64,
    pub built_in: Option<BuiltIn>,
    pub location: Option<u32>,
    pub offset: Option<u32>,
    pub array_stride: Option<u32>,
    pub matrix_stride: u32,
    pub component: u32,
    pub index: u32,
    pub stream: u32,
    pub is_imported: bool,
}

#[inline]
fn bit(decoration: Decoration) -> u64 {
    if decoration.0 < CORE_LIMIT {
        return 1 << decoration.0;
    }
    TRACKED.iter().position(|&tracked| tracked == decoration).map_or(0, |at| 1 << CORE_LIMIT << at)
}

/// A decoration's member, its kind and its literal parameters. None for a name.
pub(crate) fn decoration_of(note: Inst<'_>) -> Option<(Option<u32>, Decoration, &[u32])> {
    let member = match note.op {
        Op::Decorate | Op::DecorateId | Op::DecorateString => None,
        Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT => Some(note.member()),
        _ => return None,
    };
    Some((member, note.decoration(), &note.literals[1 + usize::from(member.is_some())..]))
}

impl Decorations {
    #[inline]
    pub fn has(&self, decoration: Decoration) -> bool {
        self.present & bit(decoration) != 0
    }

    pub fn has_any(&self, decorations: &[Decoration]) -> bool {
        decorations.iter().any(|&decoration| self.has(decoration))
    }

    /// One that it has twice, of those that may come only once.
    pub fn repeated(&self) -> Option<Decoration> {
        use Decoration as D;
        let may_repeat = [D::FuncParamAttr, D::UniformId, D::AlignmentId, D::MaxByteOffsetId];
        let repeated = may_repeat.iter().fold(self.repeated, |rest, &decoration| rest & !bit(decoration));
        let at = (repeated != 0).then(|| repeated.trailing_zeros())?;
        Some(at.checked_sub(CORE_LIMIT).map_or(D(at), |at| TRACKED[at as usize]))
    }

    fn add(&mut self, decoration: Decoration, parameters: &[u32]) {
        self.repeated |= self.present & bit(decoration);
        self.present |= bit(decoration);
        let Some(&value) = parameters.last() else { return };
        match decoration {
            Decoration::BuiltIn => self.built_in = Some(BuiltIn(value)),
            Decoration::Location => self.location = Some(value),
            Decoration::Offset => self.offset = Some(value),
            Decoration::ArrayStride => self.array_stride = Some(value),
            Decoration::MatrixStride => self.matrix_stride = value,
            Decoration::Component => self.component = value,
            Decoration::Index => self.index = value,
            Decoration::Stream => self.stream = value,
            Decoration::LinkageAttributes => self.is_imported = value == LinkageType::Import.0,
            _ => {}
        }
    }
}

/// Those of something that is no struct, whether or not it is global.
pub(crate) fn decorations_of(module: &Module, target: Id) -> Decorations {
    let mut own = [Decorations::default()];
    fill(module, target, &mut own);
    own[0]
}

/// Appends the target's, then those of each member.
pub(super) fn gather(module: &Module, target: Id, table: &mut Vec<Decorations>) {
    let members = if module.op(target) == Op::TypeStruct { module.args(target).len() } else { 0 };
    let first = table.len();
    table.resize(first + 1 + members, Decorations::default());
    fill(module, target, &mut table[first..]);
}

fn fill(module: &Module, target: Id, rows: &mut [Decorations]) {
    let found = module.notes_newest_first(target).filter_map(|note| decoration_of(module.inst(note)));
    for (member, decoration, parameters) in found {
        if let Some(row) = rows.get_mut(member.map_or(0, |member| (member as usize).saturating_add(1))) {
            row.add(decoration, parameters);
        }
    }
}

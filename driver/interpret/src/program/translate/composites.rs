//! Instructions that only move cells.

use spvforge_ir::grammar::{Op, Operands};
use spvforge_ir::{Id, Inst};

use super::{Done, MISTYPED};
use crate::compute::{Piece, Pure};
use crate::fault::Stop;
use crate::program::Builder;
use crate::program::steps::Action;
use crate::program::types::RowKind;

/// The component of a shuffle that is undefined.
const NO_COMPONENT: u32 = u32::MAX;

impl Builder<'_> {
    pub(super) fn composite(&mut self, inst: Inst<'_>) -> Result<Option<()>, Stop> {
        let result = self.type_of(self.current);
        let is_cooperative =
            self.program.types.row(result).is_some_and(|row| matches!(row.kind, RowKind::Cooperative { .. }));
        let len = || self.program.types.cells(result);
        match inst.op {
            Op::Undef | Op::PoisonKHR => {
                self.finish_gathered(vec![Piece { operand: None, from: 0, len: len()? }], &[])
            }
            Op::CompositeConstruct if is_cooperative => self.replicate(inst.only_operand(), len()?),
            Op::CompositeConstructReplicateEXT => self.replicate(inst.value(), len()?),
            Op::CompositeConstruct | Op::SampledImage | Op::CopyLogical => {
                let parts = self.slots_of(inst.args)?;
                self.finish_joined(&parts)
            }
            Op::CopyObject | Op::ExpectKHR | Op::ArithmeticFenceEXT | Op::Image => {
                let (source, len) = (*inst.args.first().ok_or(MISTYPED)?, len()?);
                self.inherit_view(self.current, &[source]);
                let source = self.slot(source)?;
                self.finish_gathered(vec![Piece::new(0, 0, len)], &[source])
            }
            Op::CompositeExtract => {
                let (whole, len) = (inst.composite(), len()?);
                let piece = match self.first_cell(whole, inst.literal_indexes()) {
                    Some(from) => Piece::new(0, from, len),
                    None => Piece { operand: None, from: 0, len },
                };
                let whole = self.slot(whole)?;
                self.finish_gathered(vec![piece], &[whole])
            }
            Op::CompositeInsert => {
                let (whole, part) = (self.slot(inst.composite())?, self.slot(inst.object())?);
                let pieces = match self.first_cell(inst.composite(), inst.literal_indexes()) {
                    Some(from) => {
                        let end = from + part.len;
                        vec![
                            Piece::new(0, 0, from),
                            Piece::new(1, 0, part.len),
                            Piece::new(0, end, whole.len.saturating_sub(end)),
                        ]
                    }
                    None => vec![Piece { operand: None, from: 0, len: whole.len }],
                };
                self.finish_gathered(pieces, &[whole, part])
            }
            Op::VectorShuffle => {
                let vectors = [self.slot(inst.vector1())?, self.slot(inst.vector2())?];
                let piece = |&component: &u32| match component.checked_sub(vectors[0].len) {
                    _ if component == NO_COMPONENT => Piece { operand: None, from: 0, len: 1 },
                    Some(in_second) => Piece::new(1, in_second, 1),
                    None => Piece::new(0, component, 1),
                };
                self.finish_gathered(inst.components().iter().map(piece).collect(), &vectors)
            }
            Op::Transpose => {
                let columns = self
                    .program
                    .types
                    .row(self.type_of(inst.matrix()))
                    .and_then(|row| row.count)
                    .ok_or(MISTYPED)? as u32;
                let matrix = self.slot(inst.matrix())?;
                let piece = |at: u32| Piece::new(0, at % columns * (matrix.len / columns) + at / columns, 1);
                self.finish_gathered((0..matrix.len).map(piece).collect(), &[matrix])
            }
            Op::VectorExtractDynamic => self.finish(Action::Pure(Pure::ExtractDynamic), inst.args),
            Op::VectorInsertDynamic => self.finish(Action::Pure(Pure::InsertDynamic), inst.args),
            Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => {
                self.program.traits.has_cooperative_matrices = true;
                let share = self.program.types[self.program.types.of(self.module, inst.pointee_type())].cells;
                let share = self.constant(share);
                self.finish_joined(&[share])
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    fn replicate(&mut self, value: Id, len: u32) -> Done {
        let value = self.slot(value)?;
        self.finish_gathered(vec![Piece::new(0, 0, value.len); (len / value.len.max(1)) as usize], &[value])
    }

    /// `None` past the end of an array whose length was specialized.
    fn first_cell(&self, whole: Id, indexes: &[u32]) -> Option<u32> {
        let descend = |(ty, cell): (_, u64), &index: &u32| {
            self.program.types.part(ty, index.into()).map(|part| (part.ty, cell + part.first_cell))
        };
        indexes.iter().try_fold((self.type_of(whole), 0), descend)?.1.try_into().ok()
    }
}

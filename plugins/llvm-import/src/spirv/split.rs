//! Vectors of a length that SPIR-V lacks. Each is an array, and is worked on lane by lane.

use spvforge_plugin_api::grammar::{Op, OpClass};

use super::{Kind, Made, Ty, Val, Writer};

/// Whether each lane of the result depends only on that lane of the operands.
pub(super) fn is_lanewise(op: Op) -> bool {
    use OpClass as C;
    op == Op::ExtInst
        || matches!(op.class(), C::Arithmetic | C::Bit | C::Conversion | C::RelationalAndLogical)
}

impl Writer {
    /// `emit` makes one lane. A decoration of the whole goes to each.
    pub(super) fn by_lanes(&self, ty: Ty, values: &[Val], emit: impl Fn(&[Val]) -> Val) -> Val {
        let lane = |index| emit(&values.iter().map(|&value| self.lane(value, index)).collect::<Vec<_>>());
        let lanes: Vec<Val> = (0..ty.lanes()).map(lane).collect();
        let (made, whole) = (self.take_made(lanes[lanes.len() - 1]), self.construct(ty, &lanes));
        self.lanes_of.borrow_mut().insert(whole.id, lanes);
        self.set_made(made.map(|made| Made { id: whole.id, ..made }));
        whole
    }

    /// The same bits in other lanes, the first lane lowest. Only `from` bits of a lane count, and `to` of the result's.
    /// Bits that the value lacks are zero.
    pub fn regroup(&self, value: Val, from: u32, ty: Ty, to: u32) -> Val {
        let as_integer = |ty: Ty| ty.of(Ty::int(ty.width().max(8)));
        let scalar = as_integer(ty).scalar();
        let source = match value.ty.is(Kind::Bool) {
            true => self.bool_to_number(as_integer(value.ty), value, 1),
            false => self.bitcast(as_integer(value.ty), value),
        };
        let shifted =
            |op, part, count: u32| if count == 0 { part } else { self.binary_with(op, part, count.into()) };
        let lane = |index: u32| {
            let start = index * to;
            let piece = |place: u32| {
                let low = shifted(
                    Op::ShiftRightLogical,
                    self.lane(source, place),
                    start.saturating_sub(place * from),
                );
                shifted(
                    Op::ShiftLeftLogical,
                    self.resize(scalar, low, false),
                    (place * from).saturating_sub(start),
                )
            };
            let places = start / from..(start + to).div_ceil(from).min(source.ty.lanes());
            let bits = places
                .map(piece)
                .reduce(|a, b| self.binary(Op::BitwiseOr, a, b))
                .unwrap_or(self.zero(scalar));
            let bits = if to < scalar.width() {
                self.binary_with(Op::BitwiseAnd, bits, (1 << to) - 1)
            } else {
                bits
            };
            if ty.is(Kind::Bool) { self.is_nonzero(bits) } else { self.bitcast(ty.scalar(), bits) }
        };
        self.construct(ty, &(0..ty.lanes()).map(lane).collect::<Vec<_>>())
    }

    pub fn dynamic_lane(&self, vector: Val, index: Val) -> Val {
        if vector.ty.is_vector() {
            return self.op(Op::VectorExtractDynamic, vector.ty.scalar(), &[vector, index]);
        }
        let pick = |rest, lane| self.select(self.is_lane(index, lane), self.lane(vector, lane), rest);
        (1..vector.ty.lanes()).fold(self.lane(vector, 0), pick)
    }

    pub fn with_dynamic_lane(&self, vector: Val, index: Val, part: Val) -> Val {
        if vector.ty.is_vector() {
            return self.op(Op::VectorInsertDynamic, vector.ty, &[vector, part, index]);
        }
        let pick = |lane| self.select(self.is_lane(index, lane), part, self.lane(vector, lane));
        self.construct(vector.ty, &(0..vector.ty.lanes()).map(pick).collect::<Vec<_>>())
    }

    fn is_lane(&self, index: Val, lane: u32) -> Val {
        self.compare_with(Op::IEqual, index, lane.into())
    }
}

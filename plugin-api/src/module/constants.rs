//! Reading and making constants. A specialization constant is never one.

use smallvec::SmallVec;
use spvforge_grammar::Op;

use crate::{Args, Id, Inst, Kind, Module, Numeric, Scalar, flag};

/// The lanes of a constant; one for a scalar.
pub type Lanes = SmallVec<[Scalar; 4]>;

#[inline]
fn bits_of(constant: &Inst<'_>) -> Option<u64> {
    match (constant.op, constant.literals) {
        (Op::Constant, &[low]) => Some(low.into()),
        (Op::Constant, &[low, high]) => Some(u64::from(high) << 32 | u64::from(low)),
        (Op::ConstantTrue, _) => Some(1),
        (Op::ConstantFalse | Op::ConstantNull, _) => Some(0),
        _ => None,
    }
}

impl Module {
    /// Whether its value is known now. That of a specialization constant is not.
    #[inline]
    pub fn is_constant(&self, id: Id) -> bool {
        self.has(id, flag::CONSTANT)
    }

    /// The value of a constant bool, integer or float.
    #[inline]
    pub fn scalar(&self, id: Id) -> Option<Scalar> {
        let inst = self.inst(id);
        let bits = bits_of(&inst)?;
        self.numeric(inst.ty).filter(|numeric| numeric.lanes == 1).map(|numeric| numeric.lane(bits))
    }

    /// The value of a constant integer that is not negative, as indices are read, and fits 32 bits.
    #[inline]
    pub fn index(&self, id: Id) -> Option<u32> {
        self.scalar(id)
            .filter(|scalar| scalar.kind == Kind::Int)
            .and_then(|scalar| u32::try_from(scalar.signed()).ok())
    }

    /// The lanes of a constant scalar or vector.
    pub fn lanes(&self, id: Id) -> Option<Lanes> {
        let inst = self.inst(id);
        if !inst.has(flag::CONSTANT) {
            return None;
        }
        let numeric = self.numeric(inst.ty)?;
        match inst.op {
            Op::ConstantComposite => {
                inst.args.iter().map(|&lane| Some(numeric.lane(bits_of(&self.inst(lane))?))).collect()
            }
            _ => Some(Lanes::from_elem(numeric.lane(bits_of(&inst)?), numeric.lanes as usize)),
        }
    }

    /// The value that every lane of a constant has.
    pub fn uniform_lane(&self, id: Id) -> Option<Scalar> {
        let inst = Some(self.inst(id)).filter(|inst| inst.has(flag::CONSTANT))?;
        let numeric = self.numeric(inst.ty)?;
        let lane = |id: Id| bits_of(&self.inst(id)).map(|bits| numeric.lane(bits));
        match inst.args {
            [] => lane(id),
            &[first, ref rest @ ..] => lane(first)
                .filter(|&value| rest.iter().all(|&other| other == first || lane(other) == Some(value))),
        }
    }

    /// True if it is a constant integer with no zero lane.
    pub fn known_nonzero(&self, id: Id) -> bool {
        self.lanes(id).is_some_and(|lanes| lanes.iter().all(|lane| lane.kind == Kind::Int && lane.bits != 0))
    }

    /// The constant of a scalar or vector type whose lanes have these bits; a single one fills all lanes.
    ///
    /// # Panics
    /// If the type is not [`numeric`](Self::numeric).
    pub fn constant(&mut self, ty: Id, bits: &[u64]) -> Id {
        let numeric = self.numeric(ty).expect("a constant from bits needs a scalar or vector type");
        if let (1, &[bits]) = (numeric.lanes, bits) {
            return self.lane_constant(&numeric, bits);
        }
        let mut lanes: Args = bits.iter().map(|&bits| self.lane_constant(&numeric, bits)).collect();
        if numeric.lanes == 1 {
            return lanes[0];
        }
        lanes.resize(numeric.lanes as usize, lanes[0]);
        self.intern(Op::ConstantComposite, ty, &lanes, &[])
    }

    fn lane_constant(&mut self, numeric: &Numeric, bits: u64) -> Id {
        let lane = numeric.lane(bits);
        if numeric.kind == Kind::Bool {
            return self.intern(
                if lane.bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue },
                numeric.scalar,
                &[],
                &[],
            );
        }
        // A narrow literal is sign-extended only for a signed type.
        let bits = if numeric.is_signed { lane.signed() as u64 } else { lane.bits };
        let words = [bits as u32, (bits >> 32) as u32];
        self.intern(Op::Constant, numeric.scalar, &[], &words[..numeric.width.div_ceil(32) as usize])
    }

    /// The whole number `value` in every lane of a bool, integer or float type.
    pub fn splat(&mut self, ty: Id, value: i64) -> Id {
        match self.numeric(ty) {
            Some(Numeric { kind: Kind::Float, .. }) => self.splat_float(ty, value as f64),
            _ => self.constant(ty, &[value as u64]),
        }
    }

    /// A constant of the float type with this value, rounded, in every lane.
    pub fn splat_float(&mut self, ty: Id, value: f64) -> Id {
        let width = self.numeric(ty).map_or(32, |numeric| numeric.width);
        self.constant(ty, &[Scalar::from_float(width, value).bits])
    }

    /// An unsigned constant of 32 bits.
    pub fn uint(&mut self, value: u32) -> Id {
        let ty = self.int_type(32, false);
        self.intern(Op::Constant, ty, &[], &[value])
    }

    /// The constant `true` or `false`.
    pub fn boolean(&mut self, value: bool) -> Id {
        let ty = self.bool_type();
        self.splat(ty, value.into())
    }

    /// The type's `OpUndef`.
    pub fn undef(&mut self, ty: Id) -> Id {
        self.intern(Op::Undef, ty, &[], &[])
    }

    /// All zeros. Scalars and vectors are spelled out, so that equal values are equal handles.
    pub fn zero(&mut self, ty: Id) -> Id {
        if self.numeric(ty).is_some() {
            self.constant(ty, &[0])
        } else {
            self.intern(Op::ConstantNull, ty, &[], &[])
        }
    }
}

//! Values, and the constants among them.

use spvforge_plugin_api::grammar::{Capability, Decoration, Op, SamplerAddressingMode, SamplerFilterMode};

use super::{Kind, Section, Ty, Writer};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Computed,
    /// A constant scalar's bits.
    Literal(u64),
    /// A constant vector, array, struct or sampler.
    Composite,
    /// A null pointer or event, or an aggregate of zeros.
    Null,
    Undefined,
    Variable,
    /// A constant that the driver works out.
    Specialized,
}

#[derive(Clone, Copy)]
pub struct Val {
    pub id: u32,
    pub ty: Ty,
    pub origin: Origin,
}

impl Val {
    /// What an instruction without a result gives.
    pub const VOID: Val = Val { id: 0, ty: Ty::Void, origin: Origin::Computed };

    pub fn literal(self) -> Option<u64> {
        if let Origin::Literal(bits) = self.origin { Some(bits) } else { None }
    }

    pub fn signed_literal(self) -> Option<i64> {
        self.literal().map(|bits| {
            let spare = 64 - self.ty.width();
            (bits as i64) << spare >> spare
        })
    }
}

impl Writer {
    fn declared(&self, op: Op, ty: Ty, operands: &[u32], origin: Origin) -> Val {
        Val { id: self.unique(Section::Globals, op, Some(self.value_ty(ty)), operands), ty, origin }
    }

    /// The number that has the low bits of `bits` in every lane.
    pub fn constant(&self, ty: Ty, bits: u64) -> Val {
        if ty.lanes() > 1 {
            return self.composite(ty, &vec![self.constant(ty.scalar(), bits); ty.lanes() as usize]);
        }
        let bits = bits & u64::MAX >> (64 - ty.width());
        let origin = Origin::Literal(bits);
        if ty.is(Kind::Bool) {
            return self.declared([Op::ConstantFalse, Op::ConstantTrue][bits as usize], ty, &[], origin);
        }
        let words = [bits as u32, (bits >> 32) as u32];
        self.declared(Op::Constant, ty, &words[..ty.width().div_ceil(32) as usize], origin)
    }

    pub fn int(&self, value: u32) -> Val {
        self.constant(Ty::INT, value.into())
    }

    /// A signed index, as narrow as it can be.
    pub fn index(&self, value: i64) -> Val {
        self.constant(if i32::try_from(value).is_ok() { Ty::INT } else { Ty::int(64) }, value as u64)
    }

    pub fn zero(&self, ty: Ty) -> Val {
        match ty {
            Ty::Number(_) => self.constant(ty, 0),
            // These have no null, and OpenCL C cannot make one.
            _ if ty.is_handle() && !ty.has_zero() => self.undefined(ty),
            _ => self.declared(Op::ConstantNull, ty, &[], Origin::Null),
        }
    }

    pub fn undefined(&self, ty: Ty) -> Val {
        if self.avoids_undefined && ty.has_zero() {
            return self.zero(ty);
        }
        self.truly_undefined(ty)
    }

    pub fn truly_undefined(&self, ty: Ty) -> Val {
        self.declared(Op::Undef, ty, &[], Origin::Undefined)
    }

    /// A constant from constant parts.
    pub fn composite(&self, ty: Ty, parts: &[Val]) -> Val {
        if ty.number().is_some_and(|number| number.lanes == 1) {
            return parts[0];
        }
        // A variable is no constant, but a step of nothing from it is.
        let as_constant = |&part: &Val| match part.origin {
            Origin::Variable => {
                self.specialized(Op::InBoundsPtrAccessChain, part.ty, &[part.id, self.int(0).id]).id
            }
            _ => part.id,
        };
        let mut ids: Vec<u32> = parts.iter().map(as_constant).collect();
        if ty.is_split() {
            ids.resize(ids.len().next_power_of_two(), self.zero(ty.scalar()).id);
        }
        if parts.iter().any(|part| matches!(part.origin, Origin::Specialized | Origin::Variable)) {
            return self.declared(Op::SpecConstantComposite, ty, &ids, Origin::Specialized);
        }
        self.declared(Op::ConstantComposite, ty, &ids, Origin::Composite)
    }

    /// A scalar that the host may set.
    pub fn specialization_constant(&self, ty: Ty, spec_id: u32, bits: u64) -> Val {
        let (id, words) = (self.new_id(), [bits as u32, (bits >> 32) as u32]);
        let (op, literals) = match ty.is(Kind::Bool) {
            true => (if bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue }, &words[..0]),
            false => (Op::SpecConstant, &words[..ty.width().div_ceil(32) as usize]),
        };
        self.add_parts(Section::Globals, op, &[self.value_ty(ty), id], literals);
        self.decorate(id, Decoration::SpecId, &[spec_id]);
        Val { id, ty, origin: Origin::Specialized }
    }

    /// The sampler that OpenCL C's `CLK_` bits describe.
    pub fn sampler(&self, bits: u64) -> Option<Val> {
        let addressing = SamplerAddressingMode((bits >> 1 & 7) as u32);
        // OpenCL C lets the filter go unsaid.
        let filter = SamplerFilterMode(((bits >> 4 & 3) as u32).saturating_sub(1));
        (bits < 64 && addressing.name().is_some() && filter.name().is_some()).then(|| {
            self.require(Capability::LiteralSampler);
            let operands = [addressing.0, bits as u32 & 1, filter.0];
            self.declared(Op::ConstantSampler, Ty::Sampler, &operands, Origin::Composite)
        })
    }

    /// While `work` runs, instructions become `OpSpecConstantOp`.
    pub fn in_constant<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.is_in_constant.replace(true);
        let result = work();
        self.is_in_constant.set(before);
        result
    }

    pub fn is_in_constant(&self) -> bool {
        self.is_in_constant.get()
    }

    pub(super) fn specialized(&self, op: Op, ty: Ty, operands: &[u32]) -> Val {
        const ALLOWED: [Op; 21] = [
            Op::Select,
            Op::INotEqual,
            Op::Bitcast,
            Op::ConvertPtrToU,
            Op::ConvertUToPtr,
            Op::PtrCastToGeneric,
            Op::GenericCastToPtr,
            Op::AccessChain,
            Op::InBoundsAccessChain,
            Op::PtrAccessChain,
            Op::InBoundsPtrAccessChain,
            Op::SConvert,
            Op::UConvert,
            Op::IAdd,
            Op::ISub,
            Op::IMul,
            Op::BitwiseAnd,
            Op::BitwiseOr,
            Op::BitwiseXor,
            Op::ShiftLeftLogical,
            Op::ShiftRightLogical,
        ];
        if !ALLOWED.contains(&op) {
            self.fail(format!("a constant cannot be worked out with {op}"));
        }
        self.declared(Op::SpecConstantOp, ty, &[&[op.0.into()], operands].concat(), Origin::Specialized)
    }
}

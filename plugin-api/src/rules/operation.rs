//! Float code as identities see it: `OpVectorTimesScalar` is a product, a vector that repeats a scalar is that
//! scalar, and OpenCL's approximations are the functions that they approximate.

use spvforge_grammar::{Op, OpClass, Operands};

use super::Head;
use crate::{Id, Inst, Math, Module};

/// An instruction as a pattern sees it.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    /// The instruction.
    pub id: Id,
    /// What it computes.
    pub head: Head,
    operands: [Id; 3],
    arity: u8,
}

impl Operation {
    /// As the instruction has them. The dividend of `native_recip` and `half_recip` is [`Id::NONE`].
    #[inline]
    pub fn operands(&self) -> &[Id] {
        &self.operands[..usize::from(self.arity)]
    }

    /// Whether its head is this opcode.
    #[inline]
    pub fn is(&self, op: Op) -> bool {
        self.head == Head::Core(op)
    }
}

impl Head {
    /// Whether a lane of the result depends on other lanes of the operands.
    pub fn mixes_lanes(self) -> bool {
        use Math::{Cross, Distance, Length, Normalize, PackHalf2x16, Reflect, UnpackHalf2x16};
        match self {
            Self::Core(op) => matches!(op, Op::Dot | Op::Any | Op::All),
            Self::Math(function) => {
                matches!(
                    function,
                    Length | Distance | Normalize | Cross | Reflect | PackHalf2x16 | UnpackHalf2x16
                )
            }
            Self::Compare { .. } => false,
            Self::Declared { .. } => true,
        }
    }
}

/// The scalar that a vector repeats, and how often the instruction that takes it in mentions it.
#[inline]
fn repeated(module: &Module, vector: &Inst<'_>) -> Option<(Id, u32)> {
    match (vector.op, vector.args) {
        (Op::CompositeConstruct, &[first, ref rest @ ..]) if rest.iter().all(|&part| part == first) => {
            let count = vector.args.len() as u32;
            (module.numeric(vector.ty)?.lanes == count).then_some((first, count))
        }
        // The way of kernels.
        (Op::VectorShuffle, _) => {
            let (insert, lanes) = (module.inst(vector.vector1()), vector.components());
            let is_spread = insert.op == Op::CompositeInsert
                && lanes.iter().all(|&lane| insert.literal_indexes() == [lane]);
            is_spread.then(|| (insert.object(), 1))
        }
        _ => None,
    }
}

impl Module {
    /// The scalar that the vector repeats, or else the value itself.
    #[inline]
    pub fn unsplat(&self, value: Id) -> Id {
        repeated(self, &self.inst(value)).map_or(value, |(scalar, _)| scalar)
    }

    /// Whether all its lanes are surely equal.
    pub fn is_same_in_all_lanes(&self, value: Id) -> bool {
        let value = self.unsplat(value);
        self.type_of(value).numeric().is_some_and(|numeric| numeric.lanes == 1)
            || self.uniform_lane(value).is_some()
    }

    /// Whether the operation behind the value goes when its one user in `block` does. What stands in another
    /// block does not count, because it may run less often.
    pub fn is_used_once_in(&self, value: Id, block: Id) -> bool {
        let inst = self.inst(value);
        let is_own = |id, mentions| self.use_count(id) == mentions && self.parent(id) == block;
        is_own(value, 1) && repeated(self, &inst).is_none_or(|(scalar, mentions)| is_own(scalar, mentions))
    }

    /// The arithmetic, comparison, selection or conversion behind a value.
    #[inline]
    pub fn operation(&self, value: Id) -> Option<Operation> {
        self.operation_of(&self.inst(value))
    }

    #[inline]
    pub(super) fn operation_of(&self, inst: &Inst<'_>) -> Option<Operation> {
        let (head, args) = match inst.op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FNegate => (Head::Core(inst.op), inst.args),
            Op::VectorTimesScalar => (Head::Core(Op::FMul), inst.args),
            // What is repeated is a scalar, so this goes one step deep.
            Op::CompositeConstruct | Op::VectorShuffle => return self.operation(repeated(self, inst)?.0),
            Op::ExtInst => match self.math(inst).or_else(|| Some(self.approximation(inst)?.0))? {
                Math::Divide => (Head::Core(Op::FDiv), inst.ext_operands()),
                Math::Recip => {
                    let operands = [Id::NONE, *inst.ext_operands().first()?, Id::NONE];
                    return Some(Operation { id: inst.id, head: Head::Core(Op::FDiv), operands, arity: 2 });
                }
                function => (Head::Math(function), inst.ext_operands()),
            },
            Op::Load | Op::CompositeExtract | Op::Phi => return None,
            Op::MatrixTimesScalar
            | Op::VectorTimesMatrix
            | Op::MatrixTimesVector
            | Op::MatrixTimesMatrix
            | Op::OuterProduct => return None,
            op => match op.class() {
                OpClass::Arithmetic | OpClass::RelationalAndLogical | OpClass::Conversion | OpClass::Bit => {
                    (Head::Core(op), inst.args)
                }
                _ => return None,
            },
        };
        let operands = match *args {
            [a] => [a, Id::NONE, Id::NONE],
            [a, b] => [a, b, Id::NONE],
            [a, b, c] => [a, b, c],
            _ => return None,
        };
        Some(Operation { id: inst.id, head, operands, arity: args.len() as u8 })
    }
}

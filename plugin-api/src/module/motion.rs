//! What keeps a value or an instruction where it is, beyond its type and its effects.

use spvforge_grammar::{Decoration, Op, Operands, StorageClass};

use crate::{Args, Id, Inst, Module, flag};

/// A longer way to a descriptor counts as leading to any.
const MAX_LINKS: usize = 16;

impl Module {
    /// Whether the value may reach its users through a phi, a select or a local variable, or take the place of a
    /// load. Besides what is no [plain data](Self::is_plain_data), two kinds in a shader may not: a conversion with
    /// a rounding mode, which only a store may use; and an access chain, which gets a matrix's layout and a
    /// member's decorations from the structs that it passes.
    pub fn can_be_joined(&self, value: Id) -> bool {
        let inst = self.inst(value);
        self.is_plain_data(inst.ty) && !self.is_tied_to_its_users(&inst)
    }

    /// See [`can_be_joined`](Self::can_be_joined).
    pub fn is_tied_to_its_users(&self, value: &Inst<'_>) -> bool {
        let is_tied = value.op.is_access_chain()
            || value.op == Op::CopyObject && self.op(value.ty) == Op::TypePointer
            || value.has(flag::OTHER_DECORATION) && self.has_decoration(value.id, Decoration::FPRoundingMode);
        is_tied && self.is_shader()
    }

    /// Whether the instruction is right only while an operand is the same in all invocations that run it together,
    /// as an index into push constants must be, and that of a descriptor without `NonUniform`. Twins in two arms
    /// then cannot become one.
    pub fn needs_uniformity(&self, inst: &Inst<'_>) -> bool {
        let promises = |(decoration, _)| matches!(decoration, Decoration::Uniform | Decoration::UniformId);
        let varies = |&value: &Id| {
            self.is_resource(self.ty(value))
                && !self.has(value, flag::NON_UNIFORM)
                && self.may_be_indexed(value)
        };
        self.decorations(inst.id).any(promises)
            || self.is_shader() && inst.args.iter().chain([&inst.id]).any(varies)
    }

    fn is_resource(&self, ty: Id) -> bool {
        use StorageClass as C;
        matches!(
            self.op(ty),
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR
        ) || matches!(self.storage_class(ty), Some(C::Uniform | C::StorageBuffer | C::PushConstant))
            || self.storage_class(ty).is_some_and(C::holds_handles)
    }

    /// False if the resource surely comes from one descriptor.
    fn may_be_indexed(&self, resource: Id) -> bool {
        let mut pending = Args::from_elem(resource, 1);
        for _ in 0..MAX_LINKS {
            let Some(inst) = pending.pop().map(|id| self.inst(id)) else { return false };
            match inst.op {
                Op::Variable | Op::UntypedVariableKHR if self.is_resource(inst.ty) => {}
                Op::SampledImage | Op::Image | Op::CopyObject => pending.extend_from_slice(inst.args),
                Op::Load => pending.push(inst.pointer()),
                Op::AccessChain | Op::InBoundsAccessChain if !self.chooses_descriptor(&inst) => {
                    pending.push(inst.base())
                }
                _ => return true,
            }
        }
        true
    }

    /// Whether the chain indexes push constants or an array of descriptors by a run-time value.
    fn chooses_descriptor(&self, chain: &Inst<'_>) -> bool {
        if self.storage_class(chain.ty) == Some(StorageClass::PushConstant) {
            return chain.indexes().iter().any(|&index| !self.is_global(index));
        }
        // An array of data in a buffer has a stride.
        let is_array =
            |ty: &Id| self.op(*ty).is_array() && !self.has_decoration(*ty, Decoration::ArrayStride);
        let levels = std::iter::successors(self.pointee(self.ty(chain.base())), |&ty| self.part_type(ty, 0));
        levels.take_while(is_array).zip(chain.indexes()).any(|(_, &index)| !self.is_global(index))
    }
}

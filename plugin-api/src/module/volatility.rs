//! Memory that others may watch or change, so that reading it is an effect.

use spvforge_grammar::{Capability, Decoration, Op, Operands, StorageClass};

use crate::{Id, Inst, Module, flag};

/// Chains are short, and one that is not counts as volatile.
const MAX_LINKS: usize = 32;

fn marks(decoration: Decoration) -> bool {
    matches!(decoration, Decoration::Volatile | Decoration::Coherent)
}

impl Module {
    /// Whether nothing but its result would be missed if the instruction went.
    #[inline]
    pub fn is_removable(&self, inst: &Inst<'_>) -> bool {
        !inst.has(flag::WRITES | flag::DEBUG | flag::REMOVED)
            && inst.op != Op::FunctionParameter
            && !(inst.has(flag::READS) && self.reads_volatile(inst))
    }

    fn has_volatile_memory(&self) -> bool {
        self.uses_decoration(Decoration::Volatile) || self.uses_decoration(Decoration::Coherent)
    }

    fn reads_volatile(&self, inst: &Inst<'_>) -> bool {
        if matches!(inst.op, Op::Phi | Op::Variable | Op::UntypedVariableKHR) || !self.has_volatile_memory() {
            return false;
        }
        // The decoration of an image's variable is about its texels.
        self.op(inst.ty) != Op::TypeImage
            && inst.args.iter().any(|&arg| match self.type_of(arg).op {
                Op::TypePointer | Op::TypeUntypedPointerKHR => self.is_volatile(arg),
                Op::TypeImage => self.is_volatile_image(arg),
                _ => false,
            })
    }

    /// One that does not come straight from its variable may be any.
    fn is_volatile_image(&self, image: Id) -> bool {
        let source = self.inst(image);
        source.op != Op::Load
            || self.type_of(source.pointer()).class() != Some(StorageClass::UniformConstant)
            || self.is_volatile(source.pointer())
    }

    /// Whether a `Volatile` or `Coherent` decoration may cover what the pointer points to.
    pub fn is_volatile(&self, mut pointer: Id) -> bool {
        if !self.has_volatile_memory() {
            return false;
        }
        let class = self.type_of(pointer).class();
        // A shader's own copy of a buffer's struct keeps the type, whose decorations mean nothing there.
        let is_own =
            matches!(class, Some(StorageClass::Function | StorageClass::Private)) && self.is_shader();
        let has_marked_member = |ty: &Inst<'_>| self.member_decorations(ty.id).any(|found| marks(found.1));
        let holds_volatile = |held| self.contains(held, &self.memo.volatile_types, has_marked_member);
        for _ in 0..MAX_LINKS {
            let inst = self.inst(pointer);
            if self.decorations(pointer).any(|found| marks(found.0))
                || !is_own && self.pointee(inst.ty).is_none_or(holds_volatile)
            {
                return true;
            }
            match inst.op {
                Op::Variable => return false,
                Op::CopyObject => pointer = inst.operand(),
                op if op.is_access_chain() => pointer = inst.base(),
                _ => return !is_own && class != Some(StorageClass::Function),
            }
        }
        true
    }

    /// Whether a loop may wait for another invocation to write there, though nothing says `Coherent`: outside the
    /// Vulkan memory model, what a shader's work-group or patch shares always is. Such a loop must stay, and load
    /// again in each iteration.
    pub fn may_be_awaited(&self, pointer: Id) -> bool {
        let is_shared = match self.type_of(pointer).class() {
            Some(StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT) => true,
            Some(StorageClass::Output) => {
                self.has_capability(Capability::Tessellation)
                    || self.has_capability(Capability::MeshShadingNV)
            }
            _ => false,
        };
        is_shared && self.is_shader() && !self.has_capability(Capability::VulkanMemoryModel)
    }
}

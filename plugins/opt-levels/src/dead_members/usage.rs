//! Which members are needed. An instruction that is not known to be harmless needs every type that it touches
//! to stay whole.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spvforge_plugin_api::prelude::*;

#[derive(Default)]
pub(super) struct Usage {
    /// The instructions that name members by number or list them.
    pub indexers: Vec<Id>,
    named: FxHashSet<(Id, u32)>,
    whole: IdSet,
    /// The types whose structs have been checked for offsets.
    laid_out: IdSet,
}

impl Usage {
    pub fn find(module: &Module, keep_bindings: bool) -> Self {
        let mut usage = Self::default();
        for inst in module.insts(section::GLOBALS).chain(module.insts(section::TRAILER)) {
            match inst.op {
                Op::TypePointer => usage.visit_pointer_type(module, &inst, keep_bindings),
                _ => usage.visit(module, &inst),
            }
        }
        // The host lays out a kernel's arguments as C does.
        for entry_point in module.insts(section::ENTRY_POINTS) {
            if let Some(function) = entry_point.get(Operand::EntryPoint) {
                usage.keep_whole(module, module.inst(function).function_type());
            }
        }
        for function in module.insts(section::FUNCTIONS) {
            if module.has_decoration(function.id, Decoration::LinkageAttributes) {
                usage.keep_whole(module, function.function_type());
            }
            for inst in module.function(function.id).body() {
                usage.visit(module, &inst);
            }
        }
        usage
    }

    pub fn needs(&self, ty: Id, member: u32) -> bool {
        self.whole.contains(ty) || self.named.contains(&(ty, member))
    }

    fn visit_pointer_type(&mut self, module: &Module, pointer: &Inst<'_>, keep_bindings: bool) {
        use StorageClass as S;
        match pointer.storage_class() {
            _ if is_unobserved(module, pointer.id) => {}
            S::Uniform | S::StorageBuffer | S::PushConstant | S::PhysicalStorageBuffer if !keep_bindings => {
                self.require_offsets(module, pointer.pointee_type())
            }
            _ => self.keep_whole(module, pointer.id),
        }
    }

    fn visit(&mut self, module: &Module, inst: &Inst<'_>) {
        // Through an untyped pointer, the value's own type says where its members lie.
        let is_ordinary_access = || {
            !inst.has(flag::CONVERGENT)
                && module.pointee(module.ty(inst.pointer())).is_some()
                && !module.is_volatile(inst.pointer())
        };
        match inst.op {
            _ if inst.has(flag::DEBUG) => {}
            Op::TypeStruct if has_only_layout_decorations(module, inst.id) => {}
            Op::TypeArray | Op::TypeRuntimeArray | Op::TypeFunction | Op::TypeForwardPointer => {}
            Op::Variable if !module.has_decoration(inst.id, Decoration::LinkageAttributes) => {}
            Op::Load if is_ordinary_access() => {}
            Op::Store if is_ordinary_access() && is_unobserved(module, module.ty(inst.pointer())) => {}
            Op::Phi | Op::Select | Op::CopyObject | Op::FunctionCall | Op::ReturnValue => {}
            Op::Undef | Op::ConstantNull => {}
            Op::AccessChain | Op::InBoundsAccessChain => self.name(inst.id, chain_steps(module, inst)),
            Op::CompositeExtract | Op::ArrayLength => self.name(inst.id, literal_steps(module, inst)),
            Op::CompositeInsert => self.indexers.push(inst.id),
            Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => {
                self.indexers.extend((module.op(inst.ty) == Op::TypeStruct).then_some(inst.id))
            }
            _ => {
                for &id in inst.args.iter().chain([&inst.id]) {
                    let ty = match module.op(id) {
                        Op::Function => module.inst(id).function_type(),
                        op if op.is_type() => id,
                        _ => module.ty(id),
                    };
                    self.keep_whole(module, ty);
                }
            }
        }
    }

    fn name(&mut self, inst: Id, steps: Steps) {
        self.indexers.extend((!steps.is_empty()).then_some(inst));
        self.named.extend(steps.into_iter().map(|(_, ty, member)| (ty, member)));
    }

    /// Reaches through pointers and signatures too.
    fn keep_whole(&mut self, module: &Module, ty: Id) {
        let mut pending = Args::from_slice(&[ty]);
        while let Some(ty) = pending.pop() {
            if module.op(ty).is_type() && self.whole.insert(ty) {
                pending.extend_from_slice(module.args(ty));
            }
        }
    }

    /// Without offsets, the place of each member follows from those before it.
    fn require_offsets(&mut self, module: &Module, outermost: Id) {
        let mut pending = vec![outermost];
        while let Some(ty) = pending.pop() {
            let inst = module.inst(ty);
            let is_aggregate = matches!(inst.op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray);
            if !is_aggregate || !self.laid_out.insert(ty) {
                continue;
            }
            let offsets = module.member_decorations(ty).filter(|found| found.1 == Decoration::Offset);
            let is_explicit = match inst.op {
                Op::TypeStruct => offsets.count() == inst.args.len(),
                // An array of descriptors has no stride.
                _ => {
                    module.has_decoration(ty, Decoration::ArrayStride)
                        || module.as_type(inst.element_type()).is_block()
                }
            };
            if !is_explicit {
                self.keep_whole(module, ty);
            }
            pending.extend(inst.args);
        }
    }
}

/// Whether the memory is seen only by this module, and only through the type that it was declared with.
fn is_unobserved(module: &Module, pointer_type: Id) -> bool {
    let is_private = match module.storage_class(pointer_type) {
        Some(StorageClass::Function | StorageClass::Private) => true,
        Some(StorageClass::Workgroup) => !module.has_capability(Capability::WorkgroupMemoryExplicitLayoutKHR),
        _ => false,
    };
    is_private
        && module.is_shader()
        && !module.has_physical_addressing()
        && !module.has_capability(Capability::UntypedPointersKHR)
        && module.pointee(pointer_type).is_some()
}

fn has_only_layout_decorations(module: &Module, ty: Id) -> bool {
    use Decoration as D;
    let own = module.decorations(ty).map(|found| found.0);
    own.chain(module.member_decorations(ty).map(|found| found.1)).all(|decoration| {
        matches!(
            decoration,
            D::Block | D::BufferBlock | D::Offset | D::MatrixStride | D::RowMajor | D::ColMajor
        ) || matches!(decoration, D::NonWritable | D::NonReadable | D::Coherent | D::Restrict)
            || matches!(decoration, D::RelaxedPrecision | D::UserSemantic | D::UserTypeGOOGLE)
    })
}

/// Where an operand selects a member: the operand's position, the struct and the member.
pub(super) type Steps = SmallVec<[(usize, Id, u32); 4]>;

fn steps(module: &Module, mut ty: Id, indices: impl Iterator<Item = (usize, u32)>) -> Steps {
    let mut steps = Steps::new();
    for (at, index) in indices {
        if module.op(ty) == Op::TypeStruct {
            steps.push((at, ty, index));
        }
        ty = module.part_type(ty, index).unwrap_or_default();
    }
    steps
}

pub(super) fn chain_steps(module: &Module, chain: &Inst<'_>) -> Steps {
    debug_assert!(!chain.op.has_element_index());
    let indices = chain.args.iter().map(|&index| module.index(index).unwrap_or(0)).enumerate().skip(1);
    steps(module, module.type_of(chain.base()).pointee().id, indices)
}

pub(super) fn literal_steps(module: &Module, inst: &Inst<'_>) -> Steps {
    let whole = match inst.op {
        Op::CompositeInsert => inst.ty,
        Op::ArrayLength => module.type_of(inst.structure()).pointee().id,
        _ => module.ty(inst.composite()),
    };
    steps(module, whole, inst.literals.iter().copied().enumerate())
}

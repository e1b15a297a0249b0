//! Handles: the values that a GPU cannot keep in memory or choose between.

use spvforge_plugin_api::prelude::*;

use super::code;
use crate::support::linkage::is_exported;

/// The aggregates that hold a handle. No step makes a new aggregate type, so they are found once.
pub(super) struct Handles {
    aggregates: IdSet,
    has_logical_pointers: bool,
}

impl Handles {
    pub fn find(module: &Module) -> Self {
        let mut handles =
            Self { aggregates: IdSet::default(), has_logical_pointers: !module.has_physical_addressing() };
        for inst in module.insts(section::GLOBALS) {
            let is_aggregate = matches!(inst.op, Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray);
            if is_aggregate && inst.args.iter().any(|&part| handles.holds(module, part)) {
                handles.aggregates.insert(inst.id);
            }
        }
        handles
    }

    /// Whether the type is a handle or has one inside.
    pub fn holds(&self, module: &Module, ty: Id) -> bool {
        match module.op(ty) {
            Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage => {
                !module.has_capability(Capability::BindlessTextureNV)
            }
            Op::TypeAccelerationStructureKHR => true,
            Op::TypePointer => self.has_logical_pointers && !is_variable_pointer(module, ty),
            _ => self.aggregates.contains(ty),
        }
    }

    /// Whether it is a local or `Private` variable with a handle in it.
    pub fn is_holder(&self, module: &Module, inst: &Inst<'_>) -> bool {
        inst.op == Op::Variable
            && matches!(inst.storage_class(), StorageClass::Function | StorageClass::Private)
            && module.pointee(inst.ty).is_some_and(|held| self.holds(module, held))
    }

    /// Follows what is taken out of an aggregate with handles back to where it was put in, or to its descriptor.
    pub fn forward_parts(&self, module: &mut Module) {
        for id in code(module) {
            let inst = module.inst(id);
            if inst.op != Op::CompositeExtract || !self.holds(module, module.ty(inst.composite())) {
                continue;
            }
            let (whole, path) = origin(module, inst.composite(), inst.literals);
            let (source, is_further) = (module.inst(whole), whole != inst.composite());
            if !path.is_empty() && loads_from(module, &source, StorageClass::UniformConstant) {
                let pointer = source.pointer();
                module.inherit_decorations(id, source.flags & flag::NON_UNIFORM);
                let mut b = module.before(id);
                let part = b.chain_to(pointer, &path);
                let part = b.load(part);
                module.replace(id, part);
            } else if is_further {
                let part = module.before(id).extract(whole, &path);
                module.replace(id, part);
            }
        }
    }

    /// Removes what promotion leaves behind: unused handles, and the variables of handles that nothing reads.
    pub fn drop_unused(&self, module: &mut Module) {
        let mut pending = module.children(section::GLOBALS);
        pending.extend(code(module));
        while let Some(id) = pending.pop() {
            let inst = module.inst(id);
            let is_dead = if self.is_holder(module, &inst) {
                let is_write = |found: &Use| {
                    module.op(found.user) == Op::Store
                        && module.inst(found.user).has_at(found.index, Operand::Pointer)
                        && module.is_editable_code(found.user)
                };
                !is_exported(module, id) && module.uses(id).iter().all(is_write)
            } else {
                // An unused pointer to ordinary data is legal as it is.
                let is_ordinary_pointer = inst.op.is_access_chain() || inst.op == Op::Variable;
                let value =
                    if is_ordinary_pointer { module.pointee(inst.ty).unwrap_or_default() } else { inst.ty };
                !module.is_global(id)
                    && self.holds(module, value)
                    && module.use_count(id) == 0
                    && module.is_removable(&inst)
            };
            if is_dead {
                for dead in module.uses(id).into_iter().map(|found| found.user).chain([id]) {
                    pending.extend(module.args(dead).iter().filter(|&&arg| arg != id));
                    module.remove(dead);
                }
            }
        }
    }
}

/// Whether pointers of this type are values like any other.
pub(super) fn is_variable_pointer(module: &Module, ty: Id) -> bool {
    match module.storage_class(ty) {
        Some(StorageClass::PhysicalStorageBuffer | StorageClass::CodeSectionINTEL) => true,
        Some(StorageClass::StorageBuffer) => module.has_capability(Capability::VariablePointersStorageBuffer),
        Some(StorageClass::Workgroup) => module.has_capability(Capability::VariablePointers),
        _ => false,
    }
}

pub(super) fn loads_from(module: &Module, inst: &Inst<'_>, storage: StorageClass) -> bool {
    inst.op == Op::Load && module.type_of(inst.pointer()).class() == Some(storage)
}

/// The earliest value that has the part at `path`, and where in it the part is.
pub(super) fn origin(module: &Module, mut whole: Id, path: &[u32]) -> (Id, Literals) {
    /// Bounds the work, and ends a cycle in unreachable code.
    const MAX_STEPS: usize = 256;
    let mut path = Literals::from_slice(path);
    for _ in 0..MAX_STEPS {
        let source = module.inst(whole);
        match source.op {
            Op::CopyObject if !source.has(flag::NON_UNIFORM) => whole = source.operand(),
            Op::CompositeExtract if !source.has(flag::NON_UNIFORM) => {
                path.insert_from_slice(0, source.literals);
                whole = source.composite();
            }
            Op::CompositeInsert if path.starts_with(source.literals) => {
                path.drain(..source.literals.len());
                whole = source.object();
            }
            Op::CompositeInsert if !source.literals.starts_with(&path) => whole = source.composite(),
            Op::CompositeConstruct
                if !path.is_empty() && module.part_count(source.ty) == Some(source.args.len() as u32) =>
            {
                whole = source.args[path.remove(0) as usize]
            }
            _ => break,
        }
    }
    (whole, path)
}

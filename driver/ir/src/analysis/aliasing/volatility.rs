//! Which memory may change, or be watched, without the invocation doing anything.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_abi::Id;
use spvforge_grammar::{BuiltIn, Capability, Decoration, Op, StorageClass, Types};

use crate::Module;

pub(super) struct Volatility {
    is_decoration_used: bool,
    can_demote: bool,
    /// A ray stage may be moved to another subgroup or core at any call that traces.
    traces_rays: bool,
    /// For each type seen: whether anything inside is volatile.
    types: FxHashMap<Id, bool>,
    members: FxHashSet<(Id, i64)>,
}

impl Volatility {
    pub fn new(module: &mut Module) -> Self {
        Self {
            is_decoration_used: module.uses_decoration(Decoration::Volatile)
                || module.uses_decoration(Decoration::Coherent),
            can_demote: module.has_capability(Capability::DemoteToHelperInvocation),
            traces_rays: module.has_capability(Capability::RayTracingKHR)
                || module.has_capability(Capability::RayTracingNV),
            types: FxHashMap::default(),
            members: FxHashSet::default(),
        }
    }

    fn marks(&self, decoration: Decoration, operands: &[u32]) -> bool {
        use BuiltIn as B;
        match (decoration, operands.first().copied().map(BuiltIn)) {
            (Decoration::Volatile | Decoration::Coherent, _)
            | (Decoration::BuiltIn, Some(B::HelperInvocation)) => true,
            (Decoration::BuiltIn, Some(built_in)) if self.traces_rays => matches!(
                built_in,
                B::SubgroupSize
                    | B::SubgroupLocalInvocationId
                    | B::SubgroupId
                    | B::NumSubgroups
                    | B::SubgroupEqMask
                    | B::SubgroupGeMask
                    | B::SubgroupGtMask
                    | B::SubgroupLeMask
                    | B::SubgroupLtMask
                    | B::SMIDNV
                    | B::WarpIDNV
                    | B::CoreIDARM
                    | B::WarpIDARM
                    | B::RayTmaxKHR
                    | B::HitTNV
            ),
            _ => false,
        }
    }

    pub fn is_marked(&self, module: &Module, pointer: Id) -> bool {
        module.decorations(pointer).any(|(decoration, operands)| self.marks(decoration, operands))
    }

    /// Anything but a variable may point to whatever is volatile in the module.
    pub fn of_root(&self, module: &Module, root: Id) -> bool {
        if module.op(root) == Op::Variable {
            return self.is_marked(module, root);
        }
        self.is_decoration_used
            || (self.can_demote || self.traces_rays) && module.storage_of(root) == Some(StorageClass::Input)
    }

    /// Whether the member itself is marked.
    pub fn is_member(&mut self, module: &Module, composite: Id, member: Option<i64>) -> bool {
        self.is_inside(module, composite)
            && member.is_some_and(|member| self.members.contains(&(composite, member)))
    }

    pub fn is_inside(&mut self, module: &Module, ty: Id) -> bool {
        if !(self.is_decoration_used || self.can_demote || self.traces_rays) {
            return false;
        }
        let mut types = std::mem::take(&mut self.types);
        let is_volatile = module.fold_type(ty, &mut types, |ty, known| {
            let mut is_volatile =
                self.is_marked(module, ty) || module.part_types(ty).iter().any(|part| known[part]);
            for (member, decoration, operands) in module.member_decorations(ty) {
                if self.marks(decoration, operands) {
                    self.members.insert((ty, member.into()));
                    is_volatile = true;
                }
            }
            is_volatile
        });
        self.types = types;
        is_volatile
    }
}

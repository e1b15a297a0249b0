//! Which memory a function's loads and stores reach, as regions and as paths within them.

mod paths;
mod volatility;

use rustc_hash::{FxBuildHasher, FxHashMap};
use spvforge_abi::{Id, PathStep, PointerFacts, Region, Use, access, flag};
use spvforge_grammar::{Decoration, FunctionParameterAttribute, Op, Operand, StorageClass, Types};

use crate::Module;
use paths::{Tracer, derives_pointer};

/// See [`spvforge_abi::AliasingView`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Aliasing {
    pub pointers: Vec<PointerFacts>,
    pub steps: Vec<PathStep>,
    pub regions: Vec<Region>,
}

/// Where a root's memory lies. Each that remains after merging is a region.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Home {
    Local(Id),
    Variable(StorageClass, Id),
    Class(StorageClass),
    Buffers,
    Anywhere,
}

impl Home {
    fn is_read_only(self) -> bool {
        use StorageClass as C;
        matches!(self, Self::Variable(class, _) | Self::Class(class)
            if matches!(class, C::Input | C::UniformConstant | C::PushConstant | C::Uniform))
    }
}

impl Aliasing {
    pub fn find(&self, pointer: Id) -> Option<&PointerFacts> {
        self.pointers.binary_search_by_key(&pointer, |facts| facts.pointer).ok().map(|at| &self.pointers[at])
    }

    pub fn path(&self, facts: &PointerFacts) -> &[PathStep] {
        &self.steps[facts.first_step as usize..facts.end_step as usize]
    }

    /// Whether the instruction is a plain load of memory that cannot change.
    pub(super) fn is_constant_load(&self, module: &Module, id: Id) -> bool {
        module.op(id) == Op::Load
            && !module.has(id, flag::WRITES)
            && self
                .find(module.operand(id, Operand::Pointer))
                .is_some_and(|facts| self.regions[facts.region as usize].is_read_only)
    }

    pub(super) fn build(module: &mut Module, function: Id) -> Self {
        // Each pointer, and whether it is only loaded from.
        let mut used: Vec<(Id, bool)> = Vec::with_capacity(64);
        module.body(function).for_each(|id| {
            if let op @ (Op::Load | Op::Store) = module.op(id) {
                used.push((module.operand(id, Operand::Pointer), op == Op::Load));
            }
        });
        used.sort_unstable_by_key(|&(pointer, is_load)| u64::from(pointer.0) << 1 | u64::from(is_load));
        used.dedup_by_key(|&mut (pointer, _)| pointer);

        if used.is_empty() {
            return Self::default();
        }

        let (pointers, steps) = (Vec::with_capacity(used.len()), Vec::with_capacity(3 * used.len()));
        let mut aliasing = Self { pointers, steps, regions: Vec::with_capacity(16) };
        let mut tracer = Tracer::new(module, used.len());
        let mut roots = FxHashMap::with_capacity_and_hasher(14, FxBuildHasher);
        let mut homes = Vec::with_capacity(used.len());
        for &(pointer, _) in &used {
            let mut facts = tracer.describe(module, pointer, &mut aliasing.steps);
            let (home, flags) = *roots.entry(facts.root).or_insert_with(|| place_root(module, facts.root));
            facts.flags |= flags;
            aliasing.pointers.push(facts);
            homes.push(home);
        }
        merge(module, &aliasing.pointers, &mut homes);

        let mut numbers = FxHashMap::with_capacity_and_hasher(14, FxBuildHasher);
        for ((facts, home), (_, is_only_loaded)) in aliasing.pointers.iter_mut().zip(homes).zip(used) {
            facts.region = *numbers.entry(home).or_insert_with(|| {
                let is_local = matches!(home, Home::Local(_));
                aliasing.regions.push(Region { is_read_only: home.is_read_only(), is_local });
                aliasing.regions.len() as u32 - 1
            });
            aliasing.regions[facts.region as usize].is_read_only &=
                is_only_loaded && facts.flags & access::VOLATILE == 0;
        }
        aliasing
    }
}

/// Joins the homes that a pointer of unknown origin may reach.
fn merge(module: &Module, pointers: &[PointerFacts], homes: &mut [Home]) {
    let mut shared = Vec::new();
    let (mut reaches_anywhere, mut uniform_may_be_buffer) = (false, false);
    for (facts, &home) in pointers.iter().zip(&*homes) {
        match home {
            Home::Class(class) if !shared.contains(&class) => shared.push(class),
            Home::Anywhere => reaches_anywhere = true,
            Home::Buffers if facts.flags & access::VARIABLE == 0 => {
                uniform_may_be_buffer |= module.storage_of(facts.root) == Some(StorageClass::Uniform);
            }
            _ => {}
        }
    }
    for home in homes {
        *home = match *home {
            Home::Variable(class, _) if shared.contains(&class) => Home::Class(class),
            Home::Class(StorageClass::Uniform) if uniform_may_be_buffer => Home::Buffers,
            other => other,
        };
        if reaches_anywhere && !home.is_read_only() && !matches!(home, Home::Local(_)) {
            *home = Home::Anywhere;
        }
    }
}

/// The root's home, and the bits of [`access`] that describe it.
fn place_root(module: &mut Module, root: Id) -> (Home, u32) {
    use StorageClass as C;
    let mut flags = match module.op(root) {
        Op::Variable => access::VARIABLE,
        Op::FunctionParameter => access::PARAMETER,
        _ => 0,
    };
    let is_variable = flags == access::VARIABLE;
    let mut has_own_memory = is_variable;
    for (decoration, operands) in module.decorations(root) {
        match decoration {
            Decoration::Restrict => flags |= access::RESTRICT,
            Decoration::FuncParamAttr if operands == [FunctionParameterAttribute::NoAlias.0] => {
                flags |= access::RESTRICT;
            }
            Decoration::Aliased | Decoration::LinkageAttributes => has_own_memory = false,
            _ => {}
        }
    }
    let Some(class) = module.storage_of(root) else { return (Home::Anywhere, flags) };
    let is_a =
        |module: &Module, block| module.is_decorated(module.without_arrays(module.pointee_of(root)), block);
    let home = match class {
        C::Function if is_variable && !escapes(module, root) => Home::Local(root),
        C::Workgroup if is_a(module, Decoration::Block) => Home::Class(class),
        C::Function | C::Private | C::Input | C::Output | C::Workgroup | C::UniformConstant => {
            if has_own_memory {
                Home::Variable(class, root)
            } else {
                Home::Class(class)
            }
        }
        C::Uniform if is_variable && is_a(module, Decoration::BufferBlock) => Home::Buffers,
        C::Uniform if !is_variable && module.uses_decoration(Decoration::BufferBlock) => Home::Buffers,
        C::Uniform | C::PushConstant | C::TaskPayloadWorkgroupEXT => Home::Class(class),
        C::StorageBuffer | C::PhysicalStorageBuffer | C::CrossWorkgroup | C::ShaderRecordBufferKHR => {
            Home::Buffers
        }
        // One region for all that ray stages hand to each other.
        C::RayPayloadKHR
        | C::IncomingRayPayloadKHR
        | C::CallableDataKHR
        | C::IncomingCallableDataKHR
        | C::HitAttributeKHR => Home::Class(C::RayPayloadKHR),
        _ => Home::Anywhere,
    };
    if matches!(home, Home::Local(_) | Home::Variable(..)) {
        flags |= access::DISTINCT;
    }
    (home, flags)
}

/// Whether anything but loads, stores and access chains sees the variable's address.
fn escapes(module: &mut Module, variable: Id) -> bool {
    let mut pending: Vec<Use> = module.uses(variable, false).collect();
    while let Some(Use { user, index }) = pending.pop() {
        match module.op(user) {
            Op::Load | Op::Store if index == 0 => {}
            op if derives_pointer(op) && index == 0 => pending.extend(module.uses(user, false)),
            _ => return true,
        }
    }
    false
}

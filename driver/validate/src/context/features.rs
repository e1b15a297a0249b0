//! The capabilities and extensions of a module.

use rustc_hash::FxHashSet;
use spvforge_ir::grammar::{Capability, Op, Operands, is_known_extension};
use spvforge_ir::{Module, section};

use crate::operands::text;

/// Above every capability of the grammar.
const CAPABILITY_LIMIT: usize = 1 << 13;

/// They bring no opcode or enumerant, so the grammar does not name them.
const PLAIN_EXTENSIONS: [&str; 6] = [
    "SPV_KHR_non_semantic_info",
    "SPV_AMD_gcn_shader",
    "SPV_AMD_gpu_shader_half_float",
    "SPV_AMD_gpu_shader_int16",
    "SPV_AMD_shader_trinary_minmax",
    "SPV_EXT_shader_atomic_float16_add",
];

pub(super) struct Features {
    /// Declared or implied.
    capabilities: [u64; CAPABILITY_LIMIT / 64],
    higher: FxHashSet<Capability>,
    extensions: FxHashSet<String>,
    pub is_newer: bool,
}

impl Features {
    pub fn gather(module: &Module) -> Self {
        let declared = |section| module.children(section).map(|id| module.inst(id));
        let extensions: FxHashSet<String> = declared(section::EXTENSIONS)
            .filter(|inst| matches!(inst.op, Op::Extension | Op::ConditionalExtensionINTEL))
            .map(|inst| text(inst.literals))
            .collect();
        let vocabulary = module.vocabulary();
        let is_known = |name: &String| {
            is_known_extension(name) || PLAIN_EXTENSIONS.contains(&&**name) || vocabulary.has_extension(name)
        };
        let is_newer = !extensions.iter().all(is_known);
        let mut features = Self {
            capabilities: [0; CAPABILITY_LIMIT / 64],
            higher: FxHashSet::default(),
            extensions,
            is_newer,
        };
        let mut pending: Vec<Capability> = declared(section::CAPABILITIES)
            .filter(|inst| matches!(inst.op, Op::Capability | Op::ConditionalCapabilityINTEL))
            .map(Operands::capability)
            .collect();
        while let Some(capability) = pending.pop() {
            if !features.has(capability) {
                match features.capabilities.get_mut(capability.0 as usize / 64) {
                    Some(word) => *word |= 1 << (capability.0 % 64),
                    None => _ = features.higher.insert(capability),
                }
                pending.extend(vocabulary.implied_by(capability));
            }
        }
        features
    }

    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities
            .get(capability.0 as usize / 64)
            .map_or_else(|| self.higher.contains(&capability), |word| word >> (capability.0 % 64) & 1 == 1)
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.extensions.contains(name)
    }
}

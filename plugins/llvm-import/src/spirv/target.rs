//! What the user allows the output to use.

use std::collections::BTreeSet;

use spvforge_plugin_api::Module;
use spvforge_plugin_api::grammar::{Capability, Enumerant};

/// The extensions that the importer asks for by name.
pub mod extension {
    pub const ATOMIC_FLOAT_ADD: &str = "SPV_EXT_shader_atomic_float_add";
    pub const FAST_MATH_MODE: &str = "SPV_INTEL_fp_fast_math_mode";
    pub const FLOAT_CONTROLS_2: &str = "SPV_KHR_float_controls2";
    pub const LINK_ONCE: &str = "SPV_KHR_linkonce_odr";
    pub const NO_WRAP: &str = "SPV_KHR_no_integer_wrap_decoration";
    pub const NON_SEMANTIC: &str = "SPV_KHR_non_semantic_info";
    pub const RELAXED_PRINTF: &str = "SPV_EXT_relaxed_printf_string_address_space";

    pub(super) const WITHOUT_A_CAPABILITY: [&str; 3] = [LINK_ONCE, NO_WRAP, RELAXED_PRINTF];
}

/// Asked of the host beforehand, since the translation runs in another process.
#[derive(Default)]
pub struct Target {
    max_version: Option<u32>,
    extensions: BTreeSet<&'static str>,
}

impl Target {
    pub fn of(module: &Module) -> Self {
        let max_version = module.max_version();
        let is_too_new = |name| {
            name == extension::FLOAT_CONTROLS_2 && max_version.is_some_and(|max| max < super::VERSION_1_2)
        };
        let known =
            Capability::KIND.enumerants().map(Enumerant::availability).flat_map(|one| one.extensions());
        let known = known.chain(extension::WITHOUT_A_CAPABILITY);
        let allowed = known.filter(|&name| module.allows_extension(name) && !is_too_new(name));
        Self { max_version, extensions: allowed.collect() }
    }

    /// Whether `--target-env` names an environment that takes this version.
    pub fn asks_for(&self, version: u32) -> bool {
        self.max_version >= Some(version)
    }

    pub fn takes(&self, version: u32) -> bool {
        self.max_version.is_none_or(|max| version <= max)
    }

    pub fn allows(&self, extension: &str) -> bool {
        self.extensions.contains(extension)
    }
}

//! How the two sides find each other's tables and agree on their layout.

use std::ffi::c_void;

use abi_stable::StableAbi;
use abi_stable::abi_stability::abi_checking::check_layout_compatibility;
use abi_stable::type_layout::TypeLayout;

use crate::Str;

/// The one symbol that a plugin exports; its type is [`Entry`].
pub const ENTRY_SYMBOL: &str = "spvforge_plugin_entry";

/// Takes the host's query function and returns the plugin's. It may be called more than once, from any
/// thread. The plugin uses no host table before one of its passes runs: by then the host has checked
/// every [`Requirement`].
pub type Entry = unsafe extern "C" fn(Query) -> Query;

/// Answers a table's name, or returns a null [`Table::data`]. Any thread may call it. A table lives as
/// long as the process.
pub type Query = unsafe extern "C" fn(Str) -> Table;

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct Table {
    pub data: *const c_void,
    pub layout: Layout,
}

/// What one side believes a table to look like.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct Layout {
    /// The table's size in bytes.
    pub size: u32,
    /// What `description` points to: one of the constants below. A kind that the host does not know
    /// is checked by size alone.
    pub kind: u32,
    /// Equal non-zero fingerprints mean equal layouts, and spare the deep check.
    pub fingerprint: u64,
    pub description: *const c_void,
}

/// A host table that a plugin will use.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct Requirement {
    pub name: Str,
    pub layout: Layout,
}

/// A table of this crate.
pub trait NamedTable: StableAbi {
    const NAME: &'static str;
}

impl Layout {
    /// No description: what a C plugin states.
    pub const SIZE_ONLY: u32 = 0;
    /// `description` is a `&'static abi_stable::type_layout::TypeLayout` of abi_stable 0.11.
    pub const ABI_STABLE_0_11: u32 = 1;

    pub const fn of<T: NamedTable>() -> Self {
        Self {
            size: size_of::<T>() as u32,
            kind: Self::ABI_STABLE_0_11,
            fingerprint: const { hash(SOURCE_FINGERPRINT, T::NAME.as_bytes()) },
            description: std::ptr::from_ref(T::LAYOUT).cast(),
        }
    }

    /// How a plugin's layout differs from the host's: in one line, and then at length if there is more to say.
    ///
    /// # Safety
    /// Each description must be null or what its kind says.
    pub unsafe fn difference(self, host: Self) -> Option<(String, Option<String>)> {
        if self.size != host.size {
            return Some((format!("{} bytes, where spvforge's has {}", self.size, host.size), None));
        }
        if [self.kind, host.kind] != [Self::ABI_STABLE_0_11; 2]
            || (self.fingerprint != 0 && self.fingerprint == host.fingerprint)
        {
            return None;
        }
        // SAFETY: for this kind a description is a `&'static TypeLayout`.
        let descriptions =
            [self, host].map(|layout| unsafe { layout.description.cast::<TypeLayout>().as_ref() });
        let [Some(plugin), Some(host)] = descriptions else {
            return Some(("its description is null".to_owned(), None));
        };
        // The plugin's side is the "interface", which abi_stable allows to be the older of the two.
        let details = check_layout_compatibility(plugin, host).err()?.to_string();
        Some(("the size is right, but the fields differ (-v shows how)".to_owned(), Some(details)))
    }
}

impl Table {
    pub const ABSENT: Self = Self {
        data: std::ptr::null(),
        layout: Layout { size: 0, kind: Layout::SIZE_ONLY, fingerprint: 0, description: std::ptr::null() },
    };

    pub const fn of<T: NamedTable>(table: &'static T) -> Self {
        Self { data: std::ptr::from_ref(table).cast(), layout: Layout::of::<T>() }
    }
}

impl Requirement {
    pub const fn of<T: NamedTable>() -> Self {
        Self { name: Str::text(T::NAME), layout: Layout::of::<T>() }
    }
}

/// Any edit to the sources changes this, which costs a deep check and can never hide a difference.
const SOURCE_FINGERPRINT: u64 = {
    let sources: &[&[u8]] = &[
        include_bytes!("aliasing.rs"),
        include_bytes!("built_ins.rs"),
        include_bytes!("calls.rs"),
        include_bytes!("cfg.rs"),
        include_bytes!("debug_info.rs"),
        include_bytes!("declared_inputs.rs"),
        include_bytes!("evolution.rs"),
        include_bytes!("handshake.rs"),
        include_bytes!("import.rs"),
        include_bytes!("instruction_sets.rs"),
        include_bytes!("ir.rs"),
        include_bytes!("log.rs"),
        include_bytes!("loops.rs"),
        include_bytes!("option_checks.rs"),
        include_bytes!("plugin.rs"),
        include_bytes!("post_dominators.rs"),
        include_bytes!("pressure.rs"),
        include_bytes!("program.rs"),
        include_bytes!("records.rs"),
        include_bytes!("remarks.rs"),
        include_bytes!("scoped_uniformity.rs"),
        include_bytes!("shared_analyses.rs"),
        include_bytes!("slice.rs"),
        include_bytes!("stage_inputs.rs"),
        include_bytes!("target.rs"),
        include_bytes!("traits.rs"),
        include_bytes!("uniformity.rs"),
        include_bytes!("value_numbers.rs"),
    ];
    let (mut state, mut at) = (0xcbf2_9ce4_8422_2325, 0);
    while at < sources.len() {
        state = hash(state, sources[at]);
        at += 1;
    }
    state
};

/// FNV-1a, which can run at compile time.
const fn hash(mut state: u64, bytes: &[u8]) -> u64 {
    let mut at = 0;
    while at < bytes.len() {
        state = (state ^ bytes[at] as u64).wrapping_mul(0x100_0000_01b3);
        at += 1;
    }
    state
}

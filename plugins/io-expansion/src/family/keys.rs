//! The keys of a family file. A released key keeps its meaning, and each default lowers and refuses nothing.

use spvforge_plugin_api::{OptionSpec, OptionType, Value};

use super::{DynamicIndex, Family, Host, Images, Mode, NarrowLoad, NarrowStore, Space};
use crate::support::types::holds;

type Choices<T> = &'static [(&'static str, T)];

/// The widest vector of OpenCL.
const WIDEST_ACCESS: u32 = 128;

const MODES: Choices<Mode> =
    &[("hardware", Mode::Hardware), ("unsupported", Mode::Unsupported), ("emulated", Mode::Emulated)];
const LOADS: Choices<NarrowLoad> =
    &[("native", NarrowLoad::Native), ("extract", NarrowLoad::Extract), ("widen", NarrowLoad::Widen)];
const STORES: Choices<NarrowStore> = &[
    ("native", NarrowStore::Native),
    ("atomic", NarrowStore::Atomic),
    ("error", NarrowStore::Error),
    ("widen", NarrowStore::Widen),
    ("rmw", NarrowStore::ReadModifyWrite),
];
const WIDENS: Choices<bool> = &[("native", false), ("widen", true)];
const INDICES: Choices<DynamicIndex> =
    &[("native", DynamicIndex::Native), ("switch", DynamicIndex::Switch), ("error", DynamicIndex::Error)];

/// One description of the keys serves both to declare them and to read their values.
enum Keys<'a> {
    Declare(&'a mut Vec<OptionSpec>),
    Read(std::slice::Iter<'a, Value>),
}

impl Keys<'_> {
    fn key<T: OptionType + Clone>(
        &mut self,
        name: &'static str,
        help: &'static str,
        default: T,
        limit: impl FnOnce(OptionSpec) -> OptionSpec,
    ) -> T {
        match self {
            Self::Declare(specs) => {
                specs.push(limit(OptionSpec::new(name, help, default.clone())));
                default
            }
            Self::Read(values) => values.next().map_or(default, T::from_value),
        }
    }

    fn plain<T: OptionType + Clone>(&mut self, name: &'static str, help: &'static str, default: T) -> T {
        self.key(name, help, default, |spec| spec)
    }

    /// The first choice is the default.
    fn choice<T: Copy>(&mut self, name: &'static str, help: &'static str, choices: Choices<T>) -> T {
        let words = choices.iter().map(|choice| choice.0);
        let word = self.key(name, help, choices[0].0.to_owned(), |spec| spec.choices(words));
        choices.iter().find(|choice| choice.0 == word).expect("the host checks a choice").1
    }

    /// -1, the default, is none.
    fn optional(&mut self, name: &'static str, help: &'static str) -> Option<u32> {
        self.key(name, help, -1_i32, |spec| spec.min(-1)).try_into().ok()
    }

    fn widening(&mut self, name: &'static str, held: u8) -> u8 {
        if self.choice(name, "Whether the device computes with this type, or in 32 bits.", WIDENS) {
            held
        } else {
            0
        }
    }
}

/// `$choices` is how many of `MODES` and `LOADS` the space takes: the host must not see an emulated or widened one.
macro_rules! space {
    ($keys:ident, $table:literal, $choices:literal, $stores:expr) => {
        Space {
            table: $table,
            mode: $keys.choice(
                concat!($table, "-mode"),
                "Whether the device has this memory.",
                &MODES[..$choices],
            ),
            unit: $keys.plain(concat!($table, "-unit"), "Bytes in each addressable cell: 4 or 16.", 4),
            max_access: $keys.plain(
                concat!($table, "-max-access"),
                "The widest access, in bytes.",
                WIDEST_ACCESS,
            ),
            narrow_load: $keys.choice(
                concat!($table, "-narrow-load"),
                "How 8 or 16 bits are read.",
                &LOADS[..$choices],
            ),
            narrow_store: match $stores {
                0 => NarrowStore::Native,
                count => $keys.choice(
                    concat!($table, "-narrow-store"),
                    "How 8 or 16 bits are written.",
                    &STORES[..count],
                ),
            },
            max_bytes: {
                let help = "The size limit; 0 for none.";
                let bytes = $keys.key(concat!($table, "-max-bytes"), help, 0_i64, |spec| spec.min(0));
                (bytes > 0).then_some(bytes as u64)
            },
        }
    };
}

impl Family {
    pub fn options() -> Vec<OptionSpec> {
        let mut specs = Vec::new();
        Self::describe(&mut Keys::Declare(&mut specs));
        specs
    }

    pub fn from_values(values: &[Value]) -> Self {
        Self::describe(&mut Keys::Read(values.iter()))
    }

    fn describe(keys: &mut Keys<'_>) -> Self {
        Self {
            name: keys.plain("name", "What messages call the family.", "unnamed".to_owned()),
            global: space!(keys, "global", 2, 3),
            marks_read_only: keys.plain(
                "global-read-only-hint",
                "Mark buffers that are never written.",
                false,
            ),
            local: space!(keys, "local", 3, 4),
            private: space!(keys, "private", 3, 5),
            constant: space!(keys, "constant", 2, 0),
            push: space!(keys, "push", 2, 0),
            widened: keys.widening("arithmetic-int8", holds::INT8)
                | keys.widening("arithmetic-int16", holds::INT16)
                | keys.widening("arithmetic-float16", holds::HALF),
            has_int64: keys.plain("arithmetic-int64", "Whether 64-bit integers are allowed.", true),
            has_float64: keys.plain("arithmetic-float64", "Whether doubles are allowed.", true),
            has_bit_fields: keys.plain(
                "arithmetic-bitfield",
                "Use bit-field instructions, not shifts and masks.",
                true,
            ),
            has_atomics: keys.plain("atomics", "Whether the device has atomics.", true),
            widens_stage_io: keys.choice("io16", "What becomes of 16-bit stage inputs and outputs.", WIDENS),
            images: Images {
                are_supported: keys.plain("images-supported", "Whether the device has images.", true),
                dynamic_index: keys.choice(
                    "images-dynamic-index",
                    "What becomes of a run-time index into descriptors.",
                    INDICES,
                ),
                max_read: keys.plain("images-max-read", "How many images an entry point may read.", u32::MAX),
                max_write: keys.plain("images-max-write", "How many images it may write.", u32::MAX),
                max_samplers: keys.plain("images-max-samplers", "How many samplers it may use.", u32::MAX),
            },
            host: Host {
                binds_scratch: keys.plain(
                    "host-scratch",
                    "The host supplies a buffer for emulated memory.",
                    false,
                ),
                scratch_set: keys.plain("host-scratch-set", "A shader's descriptor set for that buffer.", 0),
                scratch_binding: keys
                    .optional("host-scratch-binding", "Its binding; -1 for the one after the set's last."),
                first_size_id: keys.optional(
                    "host-size-spec-id",
                    "The first SpecId by which the host states buffers' true sizes; -1 for none.",
                ),
            },
        }
    }
}

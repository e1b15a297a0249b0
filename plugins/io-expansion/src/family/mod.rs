//! What a family of devices can do.

mod keys;

use std::fmt::Display;

use spvforge_plugin_api::OptionError;
use spvforge_plugin_api::prelude::*;

use crate::support::types::holds;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Hardware,
    Emulated,
    Unsupported,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NarrowLoad {
    Native,
    Extract,
    Widen,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NarrowStore {
    Native,
    Atomic,
    ReadModifyWrite,
    Widen,
    Error,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DynamicIndex {
    Native,
    Switch,
    Error,
}

/// One kind of memory.
pub struct Space {
    /// Its table in a family file.
    pub table: &'static str,
    pub mode: Mode,
    pub unit: u32,
    pub max_access: u32,
    pub narrow_load: NarrowLoad,
    pub narrow_store: NarrowStore,
    pub max_bytes: Option<u64>,
}

impl Space {
    pub fn is_native(&self) -> bool {
        self.narrow_load == NarrowLoad::Native && self.narrow_store == NarrowStore::Native
    }
}

pub struct Images {
    pub are_supported: bool,
    pub dynamic_index: DynamicIndex,
    pub max_read: u32,
    pub max_write: u32,
    pub max_samplers: u32,
}

/// What the program that loads the module has agreed to do.
pub struct Host {
    pub binds_scratch: bool,
    pub scratch_set: u32,
    pub scratch_binding: Option<u32>,
    pub first_size_id: Option<u32>,
}

pub struct Family {
    pub name: String,
    pub global: Space,
    pub local: Space,
    pub private: Space,
    pub constant: Space,
    pub push: Space,
    pub marks_read_only: bool,
    /// The [`holds`] bits of the narrow types that it cannot compute with.
    pub widened: u8,
    pub has_int64: bool,
    pub has_float64: bool,
    pub has_bit_fields: bool,
    pub has_atomics: bool,
    pub widens_stage_io: bool,
    pub images: Images,
    pub host: Host,
}

impl Family {
    /// The key that has the first of these [`holds`] bits widened.
    pub fn arithmetic_key(&self, held: u8) -> &'static str {
        match held & self.widened {
            widened if widened & holds::HALF != 0 => "arithmetic.float16",
            widened if widened & holds::INT8 != 0 => "arithmetic.int8",
            _ => "arithmetic.int16",
        }
    }

    /// `key` is the one that stands in the way.
    pub fn refusal(&self, instruction: Id, key: impl Display, cause: impl Display) -> Error {
        Error::at(instruction, format!("{cause} (`{key}` of family {:?})", self.name))
    }

    /// How a store of part of a word is done where the layout cannot change and there is no native one.
    pub fn masked_store(&self, space: &Space) -> NarrowStore {
        match space.narrow_store {
            NarrowStore::Native | NarrowStore::Widen if space.table == self.private.table => {
                NarrowStore::ReadModifyWrite
            }
            NarrowStore::Native | NarrowStore::Widen if self.has_atomics => NarrowStore::Atomic,
            NarrowStore::Native | NarrowStore::Widen => NarrowStore::Error,
            stated => stated,
        }
    }

    /// What the keys' own types and choices cannot rule out.
    pub fn check(&self) -> Result<(), OptionError> {
        for space in [&self.global, &self.local, &self.private, &self.constant, &self.push] {
            let fault = |key: &str, cause: &str| {
                let option = format!("{}-{}", space.table, key.replace('_', "-"));
                Err(OptionError::new(option, format!("`{}.{key}` {cause}", space.table)))
            };
            if !matches!(space.unit, 4 | 16) {
                return fault("unit", "must be 4 or 16");
            }
            if !space.max_access.is_power_of_two() || space.max_access < space.unit {
                return fault("max_access", "must be a power of two, and at least `unit`");
            }
            if space.narrow_store == NarrowStore::Atomic && !self.has_atomics {
                return fault("narrow_store", "cannot be \"atomic\" with `atomics = false`");
            }
        }
        Ok(())
    }
}

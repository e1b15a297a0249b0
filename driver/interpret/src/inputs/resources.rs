//! The memory that the host gives to a module.

use std::fmt;

use spvforge_ir::grammar::StorageClass;

use crate::random::Seed;

/// What both modules know a resource by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ResourceName {
    /// What a small integer points to, when it is taken for an address.
    Anywhere,
    /// Those of all storage images, in the order of their first use.
    Texels,
    Buffer {
        set: u32,
        binding: u32,
    },
    Handle {
        set: u32,
        binding: u32,
    },
    Counter {
        binding: u32,
        offset: u32,
    },
    /// One of OpenGL's, by its location.
    Uniform(u32),
    PushConstants,
    /// What another shader passes on.
    Passed(StorageClass),
    Symbol(String),
    /// What an argument holds or points to.
    Argument(u32),
    /// What a pointer in the host's memory points to.
    Pointed(Seed),
    /// All the buffers that may be one.
    Aliased,
}

impl ResourceName {
    /// Whether each invocation has its own.
    pub fn is_per_invocation(&self) -> bool {
        use StorageClass as Class;
        matches!(
            self,
            Self::Passed(
                Class::IncomingRayPayloadKHR | Class::IncomingCallableDataKHR | Class::HitAttributeKHR
            )
        )
    }
}

impl fmt::Display for ResourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Anywhere => f.write_str("the address space"),
            Self::Texels => f.write_str("the texels"),
            Self::Buffer { set, binding } | Self::Handle { set, binding } => {
                write!(f, "binding {set}.{binding}")
            }
            Self::Counter { binding, offset } => write!(f, "the counter at {offset} of binding {binding}"),
            Self::Uniform(location) => write!(f, "uniform {location}"),
            Self::PushConstants => f.write_str("the push constants"),
            Self::Passed(class) => write!(f, "the {class} variable"),
            Self::Symbol(name) => write!(f, "{name:?}"),
            Self::Argument(number) => write!(f, "argument {number}"),
            Self::Pointed(seed) => write!(f, "addressed buffer {:04x}", seed.0 as u16),
            Self::Aliased => f.write_str("the buffer that all aliased ones are bound to"),
        }
    }
}

/// What a module's variables need of a resource.
#[derive(Clone, Copy)]
pub struct Declared {
    /// Without a runtime array.
    pub bytes: u64,
    pub tail_stride: Option<u64>,
    /// Of an array of descriptors.
    pub elements: u64,
    pub may_alias: bool,
}

impl Declared {
    /// What only a pointer is known of.
    pub const ENDLESS: Self = Self { bytes: 0, tail_stride: Some(1), elements: 1, may_alias: false };

    /// For a second variable on the binding.
    pub fn widen(&mut self, other: Self) {
        self.bytes = self.bytes.max(other.bytes);
        self.tail_stride = self.tail_stride.max(other.tail_stride);
        self.elements = self.elements.max(other.elements);
        self.may_alias &= other.may_alias;
    }
}

pub struct Resource {
    pub name: ResourceName,
    pub seed: Seed,
    /// Of each element.
    pub bytes: u64,
    pub elements: u64,
    pub holds_parameters: bool,
    /// Only the second module has it, so it is that one's to use.
    pub is_scratch: bool,
}

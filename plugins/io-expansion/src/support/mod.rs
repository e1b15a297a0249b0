//! What the steps of the lowering share.

pub mod code;
pub mod demands;
pub mod emulation;
pub mod half;
pub mod packing;
pub mod pointers;
pub mod spec_defaults;
pub mod type_map;
pub mod types;
pub mod walk;

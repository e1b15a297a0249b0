//! The SPIR-V module.

pub mod text;

//! SPIR-V opcodes, enumerants and operand layouts, generated from Khronos' grammar.
//!
//! To follow a newer grammar:
//! `cargo run -p spvforge-grammar-generator -- include/spirv/unified1 plugin-api/grammar/src/generated`

#[macro_use]
mod newtype;

mod cursor;
mod extended;
mod families;
mod float;
mod number;
mod op;
mod operand;
mod operands;
mod string;
mod table;
mod types;

#[rustfmt::skip]
mod generated {
    pub(crate) mod names;
    pub(crate) mod tables;
}

pub use cursor::OperandCursor;
pub use extended::ExtInst;
pub use float::FloatFormat;
pub use generated::names::*;
pub use number::{NumberError, NumberType};
pub use op::{Op, Rest, Shape};
pub use operand::{Category, Enumerant, OperandSpec, Quantifier};
pub use operands::{Address, DebugOperand, Interpolant, Operand, Operands, Place};
pub use string::{decode_string, decode_text, encode_string, string_words};
pub use table::{Availability, is_known_extension};
pub use types::Types;

/// The first word of a module.
pub const MAGIC: u32 = 0x0723_0203;

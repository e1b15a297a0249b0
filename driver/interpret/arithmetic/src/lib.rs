//! What SPIR-V's operations on scalars mean, from the specifications.
//!
//! The interpreter and the checker of rules use it. It shares no operation with the constant folder, or the two would
//! agree on their mistakes.
//!
//! ```
//! use spvforge_arithmetic::{Function, Integers};
//! use spvforge_grammar::Op;
//!
//! let modulo = Function::Core(Op::SMod).of_integers().unwrap();
//! assert_eq!(Integers::new(8, [0xf9, 3, 0, 0]).apply(modulo), Some(2));
//! assert_eq!(Integers::new(8, [7, 0, 0, 0]).apply(modulo), None);
//! ```
#![warn(missing_docs)]

mod errors;
mod format;
mod integers;
mod reals;
mod special;

use spvforge_grammar::{Glsl, Op, OpenCl};

pub use format::{Format, Rounding};
pub use integers::{IntegerFunction, Integers, ones, sign_extend};
pub use reals::{RealFunction, Reals};

/// An instruction that works on each lane by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// Of the core specification.
    Core(Op),
    /// Of GLSL.std.450.
    Glsl(Glsl),
    /// Of OpenCL.std.
    OpenCl(OpenCl),
}

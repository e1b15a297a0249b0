//! The text form of a module, in the syntax of SPIRV-Tools' `spirv-as` and `spirv-dis`.
//!
//! Both directions work on plain words and check only syntax, so that modules which the verifier
//! would refuse can still be written down and looked at.

mod assemble;
mod context;
mod disassemble;
mod error;
mod header;
mod ids;
mod lexer;
mod number;
mod string;

pub use assemble::{Assembled, assemble, assemble_with};
pub use disassemble::{disassemble, disassemble_with};
pub use error::{DisassembleError, TextError};
pub use lexer::line_outside_comments;

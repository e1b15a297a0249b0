//! SPIR-V as spvforge holds it: the module, its reader, writer and text form, the verifier and the
//! analyses.
//!
//! ```
//! let text = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450";
//! let words = spvforge_ir::text::assemble(text, None)?.words;
//! let mut module = spvforge_ir::read(&words)?;
//! spvforge_ir::verify(&mut module)?;
//! assert_eq!(spvforge_ir::write(&mut module)?[5..], words[5..]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod analysis;
mod canonical_ids;
mod effects;
mod encode;
mod error;
mod graphviz;
mod module;
mod normalise;
mod read;
mod size;
pub mod text;
mod verify;
mod vocabulary;
mod write;

pub use error::{Error, Result};
pub use graphviz::graphviz;
pub use module::{EditError, Inst, Module, OPAQUE_OP};
pub use normalise::normalise;
pub use read::{MAX_BYTES, is_binary, read, read_with, words_from_bytes};
pub use size::output_words;
pub use spvforge_abi::{Id, IdPair, Location, Position, Use, flag, place, section};
pub use spvforge_grammar as grammar;
pub use verify::{verify, verify_leniently};
pub use vocabulary::{Declared, DeclaredEnumerant, Meaning, Needs, Vocabulary, with_meanings};
pub use write::{Numbering, write, write_numbered};

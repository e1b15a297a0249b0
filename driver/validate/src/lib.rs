//! The rules of SPIR-V, its extensions and its client APIs, beyond what [`spvforge_ir::verify`] checks.
//!
//! It reports the first fault, and accepts wherever a rule is unknown or in doubt.
//!
//! ```
//! use spvforge_validate::{Rules, validate, validate_words};
//!
//! let text = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n%d = OpTypeFloat 64";
//! let words = spvforge_ir::text::assemble(text, None)?.words;
//! let mut module = spvforge_ir::read(&words)?;
//! spvforge_ir::verify(&mut module)?;
//! validate_words(&words)?;
//! assert!(validate(&mut module, &Rules::default()).unwrap_err().rule.contains("Float64"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod availability;
mod code;
mod context;
mod declarations;
mod entry_points;
mod environment;
mod fault;
mod graphs;
mod layout;
mod limits;
mod operands;
mod rules;
mod show;
mod signature;
mod stages;
mod structure;
mod walk;
mod words;

use spvforge_ir::Module;

pub use fault::Violation;
pub use rules::{Api, Limit, Relaxation, Rules};
pub use words::validate_words;

/// Checks a module that the verifier has accepted, leniently or not. It changes nothing but the cached analyses.
pub fn validate(module: &mut Module, rules: &Rules) -> Result<(), Box<Violation>> {
    let checked = structure::check(module, rules).and_then(|()| walk::check(module, rules));
    checked.map_err(|fault| fault.into_violation(module))
}

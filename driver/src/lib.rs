//! A SPIR-V optimiser that runs passes from plugins, as a TOML pipeline says.
//!
//! Say where the [`Plugins`] are, resolve a [`Pipeline`] once, then run it on any number of modules from
//! any threads. Warnings and the plugins' records go to the [`log`] crate; [`running_pass`] tells a
//! logger whose they are. A [`Specializer`] makes many variants of a module that is parsed once.
//!
//! ```
//! use spvforge::{Pipeline, PipelinePart, Plugins, Settings};
//!
//! let plugins = Plugins::from_environment([]);
//! let pipeline = Pipeline::resolve(&plugins, &[PipelinePart::Stock("O2".into())])?;
//!
//! let text = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450";
//! let binary = pipeline.run(text.as_bytes(), &Settings::default())?;
//! assert!(spvforge::ir::is_binary(&binary));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod boundary;
mod error;
mod extensions;
// Public only for the command, which adds its own flags to these.
#[doc(hidden)]
pub mod flags;
mod grammars;
mod hiding;
mod input;
mod interface;
mod options;
mod pipeline;
mod plugins;
mod remark;
mod run;
mod specialize;
mod suggest;
mod target_env;
mod text_file;
mod validation;
mod versions;

pub use boundary::host::running_pass;
pub use boundary::{Analysis, Pass, Plugin};
pub use error::{ConfigError, LinkError, ModuleError, Place};
pub use extensions::Extensions;
pub use flags::Recipe;
pub use hiding::Hiding;
pub use interface::describe_interface;
pub use options::{OptionSpec, Value};
pub use pipeline::{Device, Pipeline, PipelinePart, Tuning};
pub use plugins::Plugins;
pub use remark::Remark;
pub use run::{Observer, OutputFormat, PassOutcome, PassRun, Reproducer, Settings};
pub use specialize::Specializer;
pub use spvforge_interpret as interpret;
pub use spvforge_ir as ir;
pub use spvforge_validate::{Limit, Relaxation, Rules};
pub use target_env::TargetEnv;
pub use text_file::{read_arguments_file, read_settings_file};
pub use validation::Validation;

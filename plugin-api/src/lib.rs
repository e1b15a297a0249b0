//! Write SPIR-V passes for spvforge in safe Rust.
//!
//! A plugin is a `cdylib` named `spvforge_<plugin>` that exports its passes:
//!
//! ```
//! use spvforge_plugin_api::prelude::*;
//!
//! /// Gives unsigned division by zero a defined result: it divides by one instead.
//! #[pass(name = "guard-division", preserves = ControlFlow)]
//! fn guard_division(module: &mut Module) -> Result<()> {
//!     module.rewrite([Op::UDiv, Op::UMod], |b, inst| {
//!         let [dividend, divisor] = inst.operands();
//!         if b.known_nonzero(divisor) {
//!             return Ok(Rewrite::Keep);
//!         }
//!         // The builder sits just before `inst` and carries its source line.
//!         let one = b.splat(inst.ty, 1);
//!         let guarded = b.umax(divisor, one);
//!         Ok(Rewrite::Replace(b.binary(inst.op, dividend, guarded)))
//!     })
//! }
//!
//! export_plugin!("acme", [guard_division]);
//! ```
//!
//! [`Module`] reads and edits, [`Builder`] makes instructions, and [`rules`](mod@rules) states rewrites as
//! identities. An error, a panic or a record of the [`log`] macros reaches the user with the names of the
//! plugin and the pass. One process runs many modules at once, so a pass keeps no global state.

#![warn(missing_docs)]

extern crate self as spvforge_plugin_api;

mod analysis;
mod boundary;
mod budget;
mod buffers;
mod builder;
pub mod capabilities;
mod cfg;
mod chains;
mod control_flow;
mod error;
mod fold;
mod handles;
mod id_map;
mod inst;
mod layout;
mod math;
mod memory_operands;
pub mod metadata;
mod module;
mod options;
mod pass;
pub mod permissions;
mod remark;
pub mod rules;
mod scalar;
pub mod ssa;

pub use analysis::*;
pub use boundary::{Analysis, Declared, Module, Plugin, Program};
pub use budget::Budget;
pub use builder::{Builder, Rewrite};
pub use cfg::{Block, BlockMap, Cfg, Dominators, PostDominators, Structure};
pub use error::{Error, Result};
pub use handles::{Function, Label, Type};
pub use id_map::{IdMap, IdSet};
pub use inst::{Args, At, Inst, Literals, OwnedInst};
pub use layout::Layout;
pub use log;
pub use math::Math;
pub use memory_operands::MemoryOperands;
pub use module::{Lanes, Numeric};
pub use options::{OptionError, OptionSpec, OptionType, Value};
pub use pass::{DescribesPass, Pass, Preserves};
pub use remark::{Fact, Remark};
pub use scalar::{Kind, Scalar};
pub use spvforge_abi as abi;
pub use spvforge_abi::{Id, IdPair, Location, Use, flag, section};
pub use spvforge_grammar as grammar;
/// Makes a function a pass: `#[pass(name = "clamp-lod", preserves = ControlFlow)]`.
///
/// The function takes the [`Module`], then its options, and returns [`Result<()>`]. The first paragraph of
/// each doc comment is the help that `--list-passes` shows. `name` defaults to the function's, with dashes,
/// and `preserves` to [`Preserves::Nothing`].
///
/// ```
/// # use spvforge_plugin_api::prelude::*;
/// /// Refuses modules with too many functions.
/// #[pass(preserves = Everything)]
/// fn count_functions(
///     module: &mut Module,
///     /// How many are allowed.
///     #[option(default = 64, min = 1)]
///     limit: u32,
/// ) -> Result<()> {
///     match module.functions().get(limit as usize) {
///         Some(&extra) => Err(Error::at(extra, "one function too many")),
///         None => Ok(()),
///     }
/// }
/// ```
///
/// An option is any [`OptionType`]; `#[option]` takes `default`, `min`, `max` and `choices`.
/// `check = function` adds [a check across options](Pass::checked_by), and `imports = function` makes the pass
/// [an importer](Pass::importing). A pass may also say that it [`sees_everything`](Pass::sees_everything),
/// [`changes_results`](Pass::changes_results) or is [`inexact`](Pass::inexact).
pub use spvforge_plugin_macros::pass;
/// States rewrites as identities; see [the module](mod@rules).
pub use spvforge_plugin_macros::rules;

/// What nearly every pass needs.
pub mod prelude {
    pub use crate::grammar::{
        Address, BuiltIn, Capability, DebugOp, Decoration, Dim, ExecutionMode, ExecutionModel, ExtSet,
        FPRoundingMode, FunctionControl, FunctionParameterAttribute, LinkageType, MemorySemantics, Op,
        OpClass, OpenCl, Operand, Operands, Scope, StorageClass, encode_string,
    };
    pub use crate::permissions::Permissions;
    pub use crate::rules::Rule;
    pub use crate::{
        Access, Aliasing, Analysis, Args, At, Block, BlockMap, Budget, Builder, CallGraph, Cfg, Dominators,
        Error, Function, Id, IdMap, IdPair, IdSet, Inst, Kind, Label, Literals, Loop, Loops, Math,
        MemoryOperands, Module, Numeric, Overlap, OwnedInst, Remark, Result, Rewrite, Scalar, Structure,
        Type, Use, export_plugin, flag, log, pass, rules, section,
    };
}

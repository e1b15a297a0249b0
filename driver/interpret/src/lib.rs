//! A reference interpreter for SPIR-V, which tells whether one module does what another does.
//!
//! ```
//! use spvforge_interpret::{Options, Verdict, compare};
//!
//! let module = |value: &str| {
//!     let text = format!(
//!         "OpCapability Shader  OpMemoryModel Logical GLSL450  OpEntryPoint Vertex %main \"main\" %out
//!          OpDecorate %out Location 0
//!          %void = OpTypeVoid  %signature = OpTypeFunction %void  %float = OpTypeFloat 32
//!          %pointer = OpTypePointer Output %float  %out = OpVariable %pointer Output  %two = OpConstant %float 2
//!          %main = OpFunction %void None %signature  %entry = OpLabel
//!          %value = {value}  OpStore %out %value  OpReturn  OpFunctionEnd"
//!     );
//!     spvforge_ir::read(&spvforge_ir::text::assemble(&text, None).unwrap().words).unwrap()
//! };
//! let verdict = |first, second| compare(&mut module(first), &mut module(second), &Options::default()).verdict;
//! assert_eq!(verdict("OpFAdd %float %two %two", "OpFMul %float %two %two"), Verdict::Same);
//! assert!(matches!(verdict("OpFAdd %float %two %two", "OpFSub %float %two %two"), Verdict::Differ(_)));
//! ```
//!
//! `program` translates a module into steps, `machine` runs those on `inputs` and gives a `trace`, `refine` compares two
//! traces, and `campaign` chooses the trials.
#![warn(missing_docs)]

mod address;
mod campaign;
mod cell;
mod compare;
mod compute;
mod dispatch;
mod fault;
mod guide;
mod inputs;
mod launch;
mod machine;
mod memory;
mod program;
mod random;
mod refine;
mod trace;
mod trial;
mod verdict;

pub use compare::compare;
pub use dispatch::{Binding, Checked, Contents, Dispatch, Unmet};
pub use verdict::{Comparison, Difference, Verdict};

/// How to compare. Start from `Options::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Decides all inputs.
    pub seed: u64,
    /// For each entry point, on fresh inputs. Twice as many may be derived from those, to reach more of the code.
    pub trials: u32,
    /// About how many scalar operations the first module may run in all.
    pub steps: u64,
    /// The second module may have the inexact float rewrites.
    pub unsafe_math: bool,
    /// It may be lowered for a family, which computes halves as floats and splits volatile accesses.
    pub is_lowered: bool,
    /// Give specialization constants only their defaults, as after they were frozen.
    pub default_specs: bool,
    /// The first trials take these inputs.
    pub dispatch: Option<Dispatch>,
}

impl Options {
    /// For one pair of modules, which is worth more time than each of a build's.
    pub const THOROUGH_TRIALS: u32 = 1500;

    /// Sets `trials`, and `steps` in proportion.
    pub fn set_trials(&mut self, trials: u32) {
        (self.steps, self.trials) = (self.steps / u64::from(self.trials.max(1)) * u64::from(trials), trials);
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 1,
            trials: 200,
            steps: 10_000_000,
            unsafe_math: false,
            is_lowered: false,
            default_specs: false,
            dispatch: None,
        }
    }
}

//! Which liberties a rewrite may take with floats, and who grants them.
//!
//! A pass builds one [`Policy`] from its `permissions` option. Inexact [`rules`](mod@crate::rules) then need
//! nothing more. A rewrite written by hand asks for the [`Evidence`] of the instructions that it looked at.

mod evidence;
mod invariance;
mod modes;
mod precise;

use std::fmt;
use std::ops::{BitAnd, BitOr};

pub use evidence::Evidence;
pub use modes::{Controls, Rounding};
use rustc_hash::FxHashMap;
use spvforge_grammar::{ExecutionModel, FPFastMathMode};

use crate::{Id, IdSet, Module};

/// A set of the bits of `FPFastMathMode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Permissions(u32);

#[allow(non_upper_case_globals, reason = "rules name them beside opcodes")]
impl Permissions {
    /// Only exact rewrites.
    pub const NONE: Self = Self(0);
    /// No operand or result is NaN.
    pub const NoNaNs: Self = Self(0x1);
    /// No operand or result is infinite.
    pub const NoInfs: Self = Self(0x2);
    /// The sign of a zero does not matter.
    pub const NoSignedZeros: Self = Self(0x4);
    /// A division may become a product with the reciprocal.
    pub const Reciprocal: Self = Self(0x8);
    /// Operations may be fused, or a fused one split.
    pub const Contract: Self = Self(0x1_0000);
    /// Operations may be regrouped.
    pub const Reassociate: Self = Self(0x2_0000);
    /// Any identity of real numbers. It includes `Contract` and `Reassociate`.
    pub const Transform: Self = Self(0x7_0000);
    /// `NoNaNs`, said by the module or the user rather than assumed by the client API.
    pub const StatedNoNaNs: Self = Self(0x8000_0001);
    /// `NoNaNs`, `NoInfs` and `NoSignedZeros`: what it takes to call `x * 0` zero.
    pub const FINITE_AND_UNSIGNED: Self = Self(0x7);
    /// Every permission.
    pub const ALL: Self = Self(0x8007_000F);

    /// The seven, as options and remarks spell them.
    pub const NAMED: [(&'static str, Self); 7] = [
        ("nnan", Self::NoNaNs),
        ("ninf", Self::NoInfs),
        ("nsz", Self::NoSignedZeros),
        ("arcp", Self::Reciprocal),
        ("contract", Self::Contract),
        ("reassoc", Self::Reassociate),
        ("transform", Self::Transform),
    ];

    /// What either grants.
    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether it grants all that `other` does.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// What includes a withheld permission goes with it.
    const fn without(self, withheld: Self) -> Self {
        let mut rest = self.0 & !withheld.0;
        if !Self(rest).contains(Self::Transform) {
            rest &= !FPFastMathMode::AllowTransform.0;
        }
        Self(if Self(rest).contains(Self::NoNaNs) { rest } else { rest & !Self::StatedNoNaNs.0 })
    }

    /// What an `FPFastMathMode` operand states.
    const fn stated(mask: u32) -> Self {
        if mask & FPFastMathMode::Fast.0 != 0 {
            return Self::ALL;
        }
        Self(mask & Self::ALL.0 | Self::StatedNoNaNs.0 & !Self::NoNaNs.0).without(Self::NONE)
    }

    /// The fewest names that grant these.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let is_implied = move |one: Self| {
            one != Self::Transform && Self::Transform.contains(one) && self.contains(Self::Transform)
        };
        Self::NAMED
            .into_iter()
            .filter(move |&(_, one)| self.contains(one) && !is_implied(one))
            .map(|(name, _)| name)
    }
}

impl BitOr for Permissions {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

impl BitAnd for Permissions {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// As a `permissions` option would list them.
impl fmt::Display for Permissions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.names().collect();
        f.pad(&if names.is_empty() { "none".into() } else { names.join(",") })
    }
}

/// What may be done to the floats of each function in a module.
///
/// It outlives edits, but for those that add entry points, functions or calls.
pub struct Policy {
    functions: FxHashMap<Id, modes::Modes>,
    /// What an `Invariant` output depends on.
    invariant: IdSet,
    /// What counts as `NoContraction` without having it.
    precise: IdSet,
}

impl Policy {
    /// The `choices` of a `permissions` option.
    pub fn choices() -> impl Iterator<Item = &'static str> {
        ["all", "api", "none"].into_iter().chain(Permissions::NAMED.map(|(name, _)| name))
    }

    /// The [`choices`](Self::choices) that are `granted` apply where the module itself says nothing.
    pub fn new(module: &Module, granted: &[impl AsRef<str>]) -> Self {
        let mut default = Permissions::NONE;
        for name in granted.iter().map(AsRef::as_ref) {
            let named = Permissions::NAMED.into_iter().find(|&(other, _)| other == name);
            default = default
                | match name {
                    "all" => Permissions::ALL,
                    "api" if module.is_shader() => Permissions(Permissions::ALL.0 & !(1 << 31)),
                    "api" => Permissions::Contract,
                    "nnan" => Permissions::StatedNoNaNs,
                    _ => named.map_or(Permissions::NONE, |(_, one)| one),
                };
        }
        Self {
            functions: modes::of_functions(module, default),
            invariant: invariance::slice(module),
            precise: precise::unmarked_functions(module),
        }
    }

    /// What holds in one function.
    pub fn within(&self, function: Id) -> FunctionPolicy<'_> {
        let modes = self.functions.get(&function).copied().unwrap_or(modes::Modes::UNTOUCHABLE);
        FunctionPolicy { modes, invariant: &self.invariant, precise: &self.precise, minds_range: true }
    }
}

/// What all the entry points that reach a function agree on.
#[derive(Clone, Copy)]
pub struct FunctionPolicy<'p> {
    modes: modes::Modes,
    invariant: &'p IdSet,
    precise: &'p IdSet,
    minds_range: bool,
}

impl FunctionPolicy<'_> {
    /// For a user who vouches that nothing overflows: no [`Evidence`] then has a narrow range.
    pub fn ignoring_range(self) -> Self {
        Self { minds_range: false, ..self }
    }

    /// Whether an entry point of that stage may reach the function.
    pub fn may_run_in(&self, stage: ExecutionModel) -> bool {
        self.modes.stages & modes::stage_bit(stage) != 0
    }

    /// False also if the function is exported from a shader module. Stages after `Kernel` count as one.
    pub fn runs_only_in(&self, stages: &[ExecutionModel]) -> bool {
        self.modes.stages & !stages.iter().fold(0, |bits, &stage| bits | modes::stage_bit(stage)) == 0
    }

    /// Whether an `Invariant` output may depend on the instruction.
    pub fn is_invariant(&self, inst: Id) -> bool {
        self.invariant.contains(inst)
    }

    /// For floats of 16, 32 or 64 bits.
    pub fn controls(&self, width: u32) -> Controls {
        self.modes.widths[width as usize / 32]
    }
}

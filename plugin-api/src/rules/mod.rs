//! Rewrites stated as identities.
//!
//! ```
//! use spvforge_plugin_api::prelude::*;
//! use spvforge_plugin_api::rules::{Rule, is_pow2, log2};
//!
//! const RULES: &[Rule] = rules! {
//!     add_zero:  IAdd(x, 0)         => x;
//!     udiv_pow2: UDiv(x, c @ Const) => ShiftRightLogical(x, log2(c)) if is_pow2(c);
//!     abs_abs:   FAbs(FAbs(x))      => FAbs(x);
//! };
//! ```
//!
//! | Written | Means |
//! |---|---|
//! | `IAdd(a, b)`, `FAbs(a)` | an [`Op`], or else a [`Math`] function. Commuted forms are generated |
//! | `x`, `_` | any value; a name used twice is the same value twice |
//! | `c @ Const` | a constant, never a specialization constant |
//! | `0`, `-1`, `1.0`, `true` | that value in every lane, at the width of the type that it meets; floats by their bits |
//! | `Once(IAdd(a, b))` | an instruction that has no other use |
//! | `log2(c)` in a result | a Rust function from [`Scalar`]s to a lane's bits |
//! | `if is_pow2(c)` | a Rust condition on [`Scalar`]s, which must hold in every lane |
//!
//! In a function or condition, a variable that is no constant has its kind and width, and no bits. The
//! matcher sees to decorations, signedness and float controls, so no rule has to.

mod apply;
mod matching;

use rustc_hash::FxHashMap;
use spvforge_grammar::Op;

use crate::{Id, Math, Module, Scalar};

const MAX_VARIABLES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Core(Op),
    Math(Math),
}

/// One node of a pattern or a result. An `Apply` is followed by its operands.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Term {
    Apply { head: Head, arity: u8, is_once: bool },
    Any,
    Variable(u8),
    Constant(u8),
    Int(i64),
    Float(f64),
    Bool(bool),
    Computed(fn(&[Scalar]) -> u64),
}

/// A condition on one lane of each variable.
pub type Guard = fn(&[Scalar]) -> bool;

/// Made by [`rules!`](macro@crate::rules).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rule {
    /// With dashes for underscores.
    pub name: &'static str,
    pub variables: usize,
    /// The pattern as written, then its commuted forms.
    pub patterns: &'static [&'static [Term]],
    pub result: &'static [Term],
    pub guard: Option<Guard>,
}

impl Rule {
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        variables: usize,
        patterns: &'static [&'static [Term]],
        result: &'static [Term],
        guard: Option<Guard>,
    ) -> Self {
        assert!(variables <= MAX_VARIABLES, "a rule may have eight variables");
        Self { name, variables, patterns, result, guard }
    }
}

/// The first whole subtree of `terms`, and the rest.
pub fn split_first_tree(terms: &[Term]) -> (&[Term], &[Term]) {
    let (mut end, mut missing) = (0, 1);
    while missing > 0 {
        missing += if let Term::Apply { arity, .. } = terms[end] { usize::from(arity) } else { 0 };
        (end, missing) = (end + 1, missing - 1);
    }
    terms.split_at(end)
}

/// Rules, indexed by the instruction that they start with. Earlier ones are tried first.
pub struct RuleSet {
    by_head: FxHashMap<Head, Vec<matching::Candidate>>,
}

impl RuleSet {
    pub fn new(rules: impl IntoIterator<Item = &'static Rule>) -> Self {
        let mut by_head: FxHashMap<Head, Vec<_>> = FxHashMap::default();
        for rule in rules {
            for pattern in rule.patterns {
                if let Term::Apply { head, .. } = pattern[0] {
                    by_head.entry(head).or_default().push(matching::Candidate::new(rule, pattern));
                }
            }
        }
        Self { by_head }
    }

    /// Applies the first rule that fits: builds its result before `inst`, and returns the value that should
    /// replace `inst`.
    #[inline]
    pub fn apply(&self, module: &mut Module, inst: Id) -> Option<(&'static Rule, Id)> {
        let view = module.inst(inst);
        let candidates = self.by_head.get(&matching::head_of(module, &view)?)?;
        let (rule, found) = matching::first_match(module, &view, candidates)?;
        log::trace!("rule {} applies", rule.name);
        Some((rule, apply::build(module, inst, rule, &found)))
    }
}

pub fn is_pow2(constant: Scalar) -> bool {
    constant.bits.is_power_of_two()
}

/// Of a power of two.
pub fn log2(constant: Scalar) -> u64 {
    constant.bits.trailing_zeros().into()
}

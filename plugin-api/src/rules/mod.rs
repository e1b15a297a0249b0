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
//! | `"MadACME"(a, b, c)` | a pure instruction of a drop's grammar, in an exact rule. In a result it takes the type that it meets |
//! | `x`, `_` | any value; a name used twice is the same value twice |
//! | `c @ Const` | a constant, never a specialization constant |
//! | `0`, `-1`, `1.0`, `true` | that value in every lane, at the width of the type that it meets; floats by their bits |
//! | `Once(IAdd(a, b))` | an instruction that has no other use |
//! | `log2(c)` in a result | a Rust function from [`Scalar`]s to a lane's bits |
//! | `if is_pow2(c)` | a Rust condition on [`Scalar`]s, which must hold in every lane |
//! | `where is_load(module, x)` | a Rust condition on [`Id`]s, which also sees `module` and the matched `root` |
//! | `sum @ IAdd(a, b)` | a name for an instruction, to use in `where` or in the result |
//! | `name { form; form; }` | several forms of one rule |
//! | `/// help`, `#[tags(A \| B)]` | [`Rule::help`] and [`Rule::tags`], before a rule or a form |
//!
//! In a function or condition, a variable that is no constant has its kind and width, and no bits. The
//! matcher sees to decorations, signedness and float controls, so no rule has to. The crate
//! `spvforge-rule-check` tests a rule by running both of its sides.
//!
//! # Inexact rules
//!
//! ```
//! use spvforge_plugin_api::permissions::Policy;
//! use spvforge_plugin_api::prelude::*;
//! use spvforge_plugin_api::rules::{Rule, RuleSet};
//!
//! const RULES: &[Rule] = rules! {
//!     tangent: FDiv(Once(Sin(x)), Once(Cos(x))) => Tan(x), needs Transform | NoInfs;
//! };
//!
//! /// Turns quotients into tangents.
//! #[pass(preserves = ControlFlow)]
//! fn tangents(
//!     module: &mut Module,
//!     /// What may be assumed where the module says nothing.
//!     #[option(choices = Policy::choices())]
//!     permissions: Vec<String>,
//! ) -> Result<()> {
//!     let (rules, policy) = (RuleSet::new(RULES), Policy::new(module, &permissions));
//!     module.rewrite([Op::FDiv], |b, inst| {
//!         let policy = policy.within(b.parent(inst.parent));
//!         let applied = rules.apply_permitted(b, inst.id, &policy, |_| true);
//!         Ok(applied.map_or(Rewrite::Keep, |(_, value)| Rewrite::Replace(value)))
//!     })
//! }
//! ```
//!
//! [`RuleSet::apply_permitted`] asks every float instruction of a match for the [`Permissions`] that the rule
//! `needs`. It reads code as [`Operation`]s and builds a [`Draft`], so one rule serves scalars, vectors and
//! mixtures of the two, in both extended sets. These are for it alone:
//!
//! | Written | Means |
//! |---|---|
//! | `Compare(a, b)` | any of the twelve float comparisons, and the same one in the result |
//! | `s @ Scalar`, `c @ ScalarConst` | a value, or a constant, that is the same in all lanes |
//! | `Powr(x, y)` | also GLSL's `Pow`, since neither takes a negative base |
//! | `Once(..)` | also: in the block of the instruction that is replaced |
//! | `FMul(a, b)` on constants in a result | the rule applies only if that neither overflows nor underflows |

mod apply;
mod display;
mod draft;
mod glance;
mod matching;
mod operation;
mod permitted;

use std::sync::OnceLock;

pub use draft::{Cost, Draft, Part};
use matching::Candidate;
pub use operation::Operation;
use rustc_hash::{FxBuildHasher, FxHashMap};
use spvforge_grammar::Op;

use crate::permissions::{FunctionPolicy, Permissions};
use crate::{Id, Math, Module, Scalar};

const MAX_VARIABLES: usize = 8;

/// What a pattern's node matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// An opcode.
    Core(Op),
    /// A function of either maths library.
    Math(Math),
    /// Any float comparison. The mirrored one gives the same answer with its operands swapped.
    Compare {
        /// Whether its operands are swapped.
        is_mirrored: bool,
    },
    /// An instruction of a vendor's grammar, all of whose operands are ids.
    Declared {
        /// Without `Op`.
        name: &'static str,
        /// Whether its first two operands are swapped, which fits only one that is commutative.
        is_swapped: bool,
    },
}

/// What [`Head::Compare`] stands for.
pub fn float_comparisons() -> impl Iterator<Item = Op> {
    (Op::FOrdEqual.0..=Op::FUnordGreaterThanEqual.0).map(Op)
}

/// The float comparison that gives the same answer with its operands swapped.
pub fn mirrored(comparison: Op) -> Op {
    const PAIRS: [(Op, Op); 4] = [
        (Op::FOrdLessThan, Op::FOrdGreaterThan),
        (Op::FUnordLessThan, Op::FUnordGreaterThan),
        (Op::FOrdLessThanEqual, Op::FOrdGreaterThanEqual),
        (Op::FUnordLessThanEqual, Op::FUnordGreaterThanEqual),
    ];
    let mut both_ways = PAIRS.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    both_ways.find(|&(one, _)| one == comparison).map_or(comparison, |(_, other)| other)
}

/// One node of a pattern or a result. An `Apply` is followed by its operands.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Term {
    /// An operation.
    Apply {
        /// What it computes.
        head: Head,
        /// How many operands follow.
        arity: u8,
        /// Whether it matches only an instruction with one use.
        is_once: bool,
        /// The variable that is bound to it.
        name: Option<u8>,
    },
    /// `_`, which matches anything.
    Any,
    /// Any value, by its variable's number.
    Variable(u8),
    /// A constant, by its variable's number.
    Constant(u8),
    /// A scalar, by its variable's number.
    Scalar(u8),
    /// A scalar constant, by its variable's number.
    ScalarConstant(u8),
    /// This integer in every lane.
    Int(i64),
    /// This float in every lane.
    Float(f64),
    /// This bool in every lane.
    Bool(bool),
    /// In a result, a constant whose lanes are computed from those of the variables.
    Computed(fn(&[Scalar]) -> u64),
}

/// A condition on one lane of each variable.
pub type Guard = fn(&[Scalar]) -> bool;

/// A condition on the instruction to replace, and on the value of each variable.
pub type Condition = fn(&Module, Id, &[Id]) -> bool;

/// Made by [`rules!`](macro@crate::rules).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Rule {
    /// With dashes for underscores.
    pub name: &'static str,
    /// How many the pattern binds.
    pub variables: usize,
    /// The pattern as written, then its commuted forms.
    pub patterns: &'static [&'static [Term]],
    /// What replaces the match, in prefix order.
    pub result: &'static [Term],
    /// What must hold of each lane of the constants.
    pub guard: Option<Guard>,
    /// What must hold of the match as a whole.
    pub condition: Option<Condition>,
    /// None for an exact rule.
    pub needs: Permissions,
    /// Of the variables.
    pub names: &'static [&'static str],
    /// Its doc comment.
    pub help: &'static str,
    /// Bits whose meaning is the plugin's own.
    pub tags: u32,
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
        Self {
            name,
            variables,
            patterns,
            result,
            guard,
            condition: None,
            needs: Permissions::NONE,
            names: &[],
            help: "",
            tags: 0,
        }
    }

    #[doc(hidden)]
    pub const fn restricted(self, condition: Option<Condition>, needs: Permissions) -> Self {
        Self { condition, needs, ..self }
    }

    #[doc(hidden)]
    pub const fn described(self, names: &'static [&'static str], help: &'static str, tags: u32) -> Self {
        Self { names, help, tags, ..self }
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

/// The operands of a tree that starts with an `Apply`.
fn subtrees(tree: &[Term]) -> impl Iterator<Item = &[Term]> {
    let mut rest = &tree[1..];
    std::iter::from_fn(move || {
        let first;
        (first, rest) = (!rest.is_empty()).then(|| split_first_tree(rest))?;
        Some(first)
    })
}

/// Rules, indexed by the instruction that they start with. Earlier ones are tried first.
pub struct RuleSet {
    by_head: FxHashMap<Head, Group>,
    /// The names of the declared instructions among those.
    declared: Vec<&'static str>,
}

#[derive(Default)]
struct Group {
    rules: Vec<&'static Rule>,
    /// Made when first needed, since a small module has few kinds of instruction.
    candidates: OnceLock<Vec<Candidate>>,
}

/// Calls `visit` with each head that the pattern can start at.
fn for_each_head(pattern: &[Term], mut visit: impl FnMut(Head)) {
    match pattern[0] {
        Term::Apply { head: Head::Compare { .. }, .. } => float_comparisons().map(Head::Core).for_each(visit),
        Term::Apply { head: head @ Head::Math(Math::Powr), .. } => {
            [head, Head::Math(Math::Pow)].into_iter().for_each(visit)
        }
        Term::Apply { head: Head::Declared { name, .. }, .. } => {
            visit(Head::Declared { name, is_swapped: false })
        }
        Term::Apply { head, .. } => visit(head),
        _ => {}
    }
}

impl Group {
    #[cold]
    fn list_candidates(&self, wanted: Head) -> Vec<Candidate> {
        let mut candidates = Vec::with_capacity(2 * self.rules.len());
        for &rule in &self.rules {
            for pattern in rule.patterns {
                for_each_head(pattern, |head| {
                    candidates.extend((head == wanted).then(|| Candidate {
                        rule,
                        pattern,
                        glance: glance::Glance::of_pattern(pattern),
                    }))
                });
            }
        }
        candidates
    }
}

impl RuleSet {
    /// Of the rules that fit an instruction, the first applies.
    pub fn new(rules: impl IntoIterator<Item = &'static Rule>) -> Self {
        let mut by_head = FxHashMap::<Head, Group>::with_capacity_and_hasher(100, FxBuildHasher);
        for rule in rules {
            let mut last = None;
            for pattern in rule.patterns {
                for_each_head(pattern, |head| {
                    if last.replace(head) != Some(head) {
                        let rules = &mut by_head.entry(head).or_default().rules;
                        if !rules.last().is_some_and(|&last| std::ptr::eq(last, rule)) {
                            rules.push(rule);
                        }
                    }
                });
            }
        }
        let name = |head: &Head| if let Head::Declared { name, .. } = *head { Some(name) } else { None };
        Self { declared: by_head.keys().filter_map(name).collect(), by_head }
    }

    #[inline]
    fn candidates(&self, head: Head) -> Option<&[Candidate]> {
        let group = self.by_head.get(&head)?;
        Some(group.candidates.get_or_init(|| group.list_candidates(head)))
    }

    /// Applies the first exact rule that fits: builds its result before `inst`, and returns the value that should
    /// replace `inst`.
    #[inline]
    pub fn apply(&self, module: &mut Module, inst: Id) -> Option<(&'static Rule, Id)> {
        let view = module.inst(inst);
        let is_named =
            |name: &&&str| module.declaration_of(&view).is_some_and(|declared| declared.name == **name);
        let declared =
            self.declared.iter().find(is_named).map(|&name| Head::Declared { name, is_swapped: false });
        let candidates = self.candidates(declared.or_else(|| matching::head_of(module, &view))?)?;
        let (rule, found) = matching::first_match(module, &view, candidates)?;
        log::trace!("rule {} applies", rule.name);
        Some((rule, apply::build(module, inst, rule, &found)))
    }

    /// Like [`apply`](Self::apply) for rules on floats, exact or not. It takes the first that `is_wanted`,
    /// fits, and needs no more than the policy grants.
    #[inline]
    pub fn apply_permitted(
        &self,
        module: &mut Module,
        inst: Id,
        policy: &FunctionPolicy<'_>,
        is_wanted: impl Fn(&Rule) -> bool,
    ) -> Option<(&'static Rule, Id)> {
        let root = module.operation(inst).filter(|root| root.id == inst)?;
        permitted::apply(module, &root, self.candidates(root.head)?, policy, is_wanted)
    }
}

/// A guard: whether exactly one bit is set.
pub fn is_pow2(constant: Scalar) -> bool {
    constant.bits.is_power_of_two()
}

/// Of a power of two.
pub fn log2(constant: Scalar) -> u64 {
    constant.bits.trailing_zeros().into()
}

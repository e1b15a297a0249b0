//! A broken rule, from where it is found to how it is told.

use std::borrow::Cow;
use std::fmt;

use spvforge_ir::{Id, Module};

use crate::show;

/// The rule that a module breaks, and where.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Violation {
    /// The instruction's place in the input, in words. One that a pass made has none.
    pub word_offset: Option<usize>,
    /// Its opcode, its function and its source line. None if the fault is the whole module's.
    pub subject: Option<String>,
    /// The instruction in full, with the names that the module gives.
    pub instruction: Option<String>,
    /// The rule, in plain words.
    pub rule: String,
    /// Vulkan's name for the rule.
    pub vuid: Option<String>,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.subject.iter().try_for_each(|subject| write!(f, "{subject}: "))?;
        f.write_str(&self.rule)?;
        self.vuid.iter().try_for_each(|vuid| write!(f, " [{vuid}]"))?;
        self.instruction.iter().try_for_each(|instruction| write!(f, "\n    {instruction}"))
    }
}

impl std::error::Error for Violation {}

pub(crate) struct Fault {
    /// None until a caller that knows says so.
    at: Id,
    rule: Cow<'static, str>,
    /// Empty for none. Those of standalone SPIR-V lack their prefix.
    vuid: Cow<'static, str>,
}

pub(crate) type Check<T = ()> = Result<T, Box<Fault>>;

#[cold]
pub(crate) fn fail<T>(rule: impl Into<Cow<'static, str>>) -> Check<T> {
    fail_as("", rule)
}

#[cold]
pub(crate) fn fail_as<T>(vuid: impl Into<Cow<'static, str>>, rule: impl Into<Cow<'static, str>>) -> Check<T> {
    Err(Box::new(Fault { at: Id::NONE, rule: rule.into(), vuid: vuid.into() }))
}

#[inline(always)]
pub(crate) fn require(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { fail(rule) }
}

pub(crate) trait Blame {
    /// Puts the fault down to the instruction, unless it already has one.
    fn at(self, id: Id) -> Self;
}

impl<T> Blame for Check<T> {
    #[inline(always)]
    fn at(mut self, id: Id) -> Self {
        if let Err(fault) = &mut self {
            fault.at = fault.at.some().unwrap_or(id);
        }
        self
    }
}

impl Fault {
    pub fn into_violation(self, module: &Module) -> Box<Violation> {
        let prefix = if self.vuid.starts_with("VUID-") { "" } else { "VUID-StandaloneSpirv-" };
        let at = self.at.some();
        Box::new(Violation {
            word_offset: at.and_then(|id| module.word_offset(id)),
            subject: at.map(|id| module.describe(id)),
            instruction: at.map(|id| show::instruction(module, id)),
            rule: self.rule.into_owned(),
            vuid: (!self.vuid.is_empty()).then(|| format!("{prefix}{}", self.vuid)),
        })
    }
}

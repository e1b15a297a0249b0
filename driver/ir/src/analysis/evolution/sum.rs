//! Sums of multiples of values, in wrapping arithmetic.

use smallvec::{SmallVec, smallvec};
use spvforge_abi::Id;

use crate::analysis::query::sign_extend;

/// Every number is sign-extended from the type's width.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Sum {
    pub constant: i64,
    /// Each value with its factor, which is not 0, sorted by value.
    pub terms: SmallVec<[(Id, i64); 2]>,
}

impl Sum {
    /// A longer sum is not looked into, which bounds the work for each instruction.
    pub const MAX_TERMS: usize = 4;

    pub fn constant(constant: i64) -> Self {
        Self { constant, terms: SmallVec::new() }
    }

    pub fn of(value: Id) -> Self {
        Self { constant: 0, terms: smallvec![(value, 1)] }
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// `self + other * factor`
    pub fn plus(mut self, other: &Self, factor: i64, width: u32) -> Self {
        let add =
            |old: i64, more: i64| sign_extend(old.wrapping_add(more.wrapping_mul(factor)) as u64, width);
        self.constant = add(self.constant, other.constant);
        for &(value, more) in &other.terms {
            match self.terms.binary_search_by_key(&value, |term| term.0) {
                Ok(at) => self.terms[at].1 = add(self.terms[at].1, more),
                Err(at) => self.terms.insert(at, (value, add(0, more))),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

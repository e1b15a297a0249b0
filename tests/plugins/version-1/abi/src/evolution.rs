//! `evolution/1`: how a function's values change from one iteration of a loop to the next. The threading
//! and lifetime rules of [`IrTable`](crate::IrTable) apply.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Slice};

#[repr(C)]
#[derive(StableAbi)]
pub struct EvolutionTable {
    /// `(module, function, out) -> ok`
    pub evolution: unsafe extern "C" fn(ModuleRef, Id, *mut EvolutionView) -> bool,
}

impl NamedTable for EvolutionTable {
    const NAME: &'static str = "evolution/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy)]
pub struct EvolutionView {
    /// Sorted by handle.
    pub recurrences: Slice<RecurrenceFacts>,
    /// Sorted by handle. Any other value is invariant in every loop.
    pub variations: Slice<Variation>,
    /// One for each loop of `loops/1`.
    pub trips: Slice<Trip>,
}

/// `constant + factor * value`, wrapping. Both numbers are sign-extended from the type's width.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    pub constant: i64,
    pub factor: i64,
    /// Defined outside the loop. None exactly if `factor` is 0.
    pub value: Id,
}

/// A scalar integer inside a loop that is `start + step * n` once the back edge was taken `n` times.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecurrenceFacts {
    pub value: Id,
    pub in_loop: u32,
    pub width: u32,
    /// Whether it is a phi of the loop's header.
    pub is_induction_variable: bool,
    pub start: Linear,
    pub step: Linear,
}

/// The value may change within this loop and those around it, and within no other.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variation {
    pub value: Id,
    pub in_loop: u32,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trip {
    /// How often the back edge is taken before `exiting` leaves the loop, unless another exit comes first.
    pub back_edges: u64,
    /// A block that dominates every latch; [`NO_BLOCK`](crate::NO_BLOCK) if no count is known.
    pub exiting: u32,
    /// Whether no other edge leaves the loop.
    pub is_exact: bool,
}

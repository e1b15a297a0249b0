//! What a run did.

use spvforge_ir::Id;

use crate::cell::{Cell, Scalar};
use crate::compute::Unfolded;
use crate::fault::{Hazard, Site, Stop};
use crate::memory::{Word, Write};
use crate::program::Port;
use crate::random::Seed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Deed {
    /// The invocation ends, with these outputs.
    End,
    Discard,
    Vertex,
    /// At that address, if it is the host's.
    VolatileRead(u64),
    VolatileWrite(u64),
    VolatileTexel(u64),
    Device(Seed),
}

#[derive(Clone, Copy)]
pub struct Value {
    pub port: Port,
    pub scalar: Scalar,
    pub cell: Cell,
}

pub struct Event {
    pub deed: Deed,
    pub inst: Id,
    /// Sorted by port.
    pub values: Vec<Value>,
}

#[derive(Default)]
pub struct Trace {
    /// For each invocation, and lastly for the outputs that they share.
    pub events: Vec<Vec<Event>>,
    /// The host's words that were written, by rising address.
    pub written: Vec<(u64, Word, Write)>,
    /// The first that comes of one invocation's values, and the first that comes of divergence.
    pub hazards: [Option<(Hazard, Site)>; 2],
    /// Why it ended early.
    pub stop: Option<(Stop, Site)>,
    /// Tells in which order the invocations ran their atomics.
    pub atomic_order: u64,
    /// Tells how many each of them ran.
    pub atomic_counts: u64,
    pub unfolded: Unfolded,
    pub breaks_assumptions: bool,
    pub has_race: bool,
    pub instructions: u64,
    pub cost: u64,
    /// By block.
    pub visited: Vec<u32>,
}

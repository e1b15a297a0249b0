//! Instructions, as the machine runs them.

use std::rc::Rc;

use smallvec::SmallVec;
use spvforge_ir::Id;
use spvforge_ir::grammar::{GroupOperation, ImageFormat, Op};

use super::types::Field;
use crate::cell::{Cell, Scalar};
use crate::compute::{Lanewise, Pure};
use crate::fault::Stop;
use crate::random::Seed;

/// A value's cells: among the constants, or in the frame of its function.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Slot {
    pub at: u32,
    pub len: u32,
    pub is_constant: bool,
}

pub type Slots = SmallVec<[Slot; 3]>;

pub struct Step {
    pub inst: Id,
    pub action: Action,
    pub result: Slot,
    pub args: Slots,
}

/// The comments list a step's arguments.
pub enum Action {
    Pure(Pure),
    /// Two operands. Its outcomes guide the choice of inputs.
    Comparison(Box<Lanewise>, Scalar),
    /// Gives a function's variable, with nothing in it.
    Variable {
        bytes: u64,
        align: u64,
        is_volatile: bool,
    },
    /// Pointer.
    Load(Access),
    /// Pointer, value.
    Store(Access),
    /// Target, source, size.
    CopyBytes,
    /// Pointer. Makes all that it points into undefined.
    Forget,
    /// Pointer.
    ArrayLength {
        offset: u64,
        stride: u64,
    },
    /// Pointer. Gives it, or null if it is not into that storage class.
    CastIfIn(u32),
    /// Pointer, value and comparator, as far as it has them.
    Atomic(Box<Atomic>),
    /// Pointer, stride and for a store the matrix.
    Cooperative(Box<Cooperative>),
    /// Target, source, count, stride.
    AsyncCopy {
        bytes: u64,
        scatters: bool,
    },
    /// Value. The partner's lane differs in the bit `axis`.
    Derivative {
        axis: u16,
        is_coarse: bool,
        subtract: Box<Lanewise>,
    },
    /// Value and what chooses a lane, as far as it has them.
    Group(Box<Group>),
    Barrier {
        is_for_subgroup: bool,
    },
    /// Image, and then those that `features` describe.
    Sample(Box<Sample>),
    /// Image, coordinate and perhaps a sample. Gives a pointer.
    Texel {
        coordinates: usize,
        is_uniform: bool,
    },
    /// Texel. Gives it as the format keeps it.
    Quantise(ImageFormat, Scalar),
    /// Image and perhaps a level.
    ImageSize {
        is_per_level: bool,
        dimensions: usize,
    },
    /// All its operands.
    Device(Box<Device>),
    /// Perhaps a stream.
    EmitVertex,
    Demote,
    Interlock {
        enters: bool,
    },
    IsHelper,
    /// Condition.
    Assume,
    /// The arguments.
    Call(u32),
    Jump(Edge),
    /// Condition. The first edge is for true.
    Branch(Box<[Edge; 2]>),
    /// Selector.
    Switch(Box<Switch>),
    /// Perhaps a value.
    Return,
    /// Ends the invocation, which discards it or keeps its outputs.
    End {
        discards: bool,
    },
    Stop(Stop),
}

pub struct Access {
    pub fields: Rc<[Field]>,
    /// To the end of the last field.
    pub extent: u64,
    /// What the instruction promises of the address, or 1.
    pub align: u64,
    pub is_volatile: bool,
    pub is_coherent: bool,
    /// The bits of the address in which the invocations must agree.
    pub uniform_bits: u64,
}

pub struct Atomic {
    pub op: Op,
    pub access: Access,
    pub combine: Option<Lanewise>,
}

pub struct Cooperative {
    /// Of one element.
    pub access: Access,
    pub rows: u64,
    pub columns: u64,
    pub is_column_major: bool,
    /// The bytes that the stride counts in.
    pub unit: u64,
}

pub struct Group {
    pub op: Op,
    pub is_for_workgroup: bool,
    pub operation: GroupOperation,
    /// What joins or compares two values, and its identity.
    pub combine: Option<(Lanewise, Cell)>,
}

/// A number that a sample depends on.
#[derive(Clone, Copy)]
pub struct Feature {
    pub role: Seed,
    pub scalar: Scalar,
    /// Whether a zero is as good as leaving it out.
    pub is_additive: bool,
}

pub struct Sample {
    pub kind: Seed,
    /// One for each argument after the image.
    pub features: Box<[Feature]>,
    pub result: Rc<[Field]>,
    pub is_uniform: bool,
}

/// An instruction whose meaning is the device's.
pub struct Device {
    pub kind: Seed,
    pub operands: Box<[DeviceOperand]>,
    pub result: Rc<[Field]>,
    /// Whether it is an event of the trace.
    pub is_effect: bool,
    /// Whether its result depends on the operands of the whole subgroup.
    pub is_collective: bool,
    /// Whether its first two operands may change places.
    pub is_commutative: bool,
}

pub enum DeviceOperand {
    Value(Rc<[Field]>),
    /// What it points to counts, and may be written.
    Pointer {
        access: Access,
        is_written: bool,
    },
    /// A pointer to characters that end in a zero.
    Text,
}

pub struct Edge {
    /// Among all of the program's.
    pub block: u32,
    pub rank: u32,
    /// Each phi with its value.
    pub copies: Box<[(Slot, Slot)]>,
}

pub struct Switch {
    pub scalar: Scalar,
    /// Each value with the number of its edge, sorted. The default is the first edge.
    pub cases: Box<[(u64, u32)]>,
    pub edges: Box<[Edge]>,
}

#[derive(Clone, Copy, Default)]
pub struct Block {
    pub label: Id,
    pub first_step: u32,
    /// Without phis, variables, merge instructions and debug information.
    pub instructions: u32,
    /// About in proportion to the time that one invocation takes.
    pub cost: u64,
}

#[derive(Default)]
pub struct Function {
    pub blocks: std::ops::Range<u32>,
    pub parameters: Box<[Slot]>,
    /// For one invocation.
    pub frame_cells: u32,
}

//! Operands by their names in the grammar, for any representation that splits them into ids and literal words.

use crate::Op;
use crate::generated::names::*;

/// Names one id among an instruction's arguments: an [`Operand`], the [`Address`], a [`DebugOperand`], or a bit of [`ImageOperands`].
pub trait Place: Copy + std::fmt::Debug {
    /// Its index among the arguments of an instruction with this opcode and these literals.
    fn index(self, op: Op, literals: &[u32]) -> Option<usize>;
}

/// The first id that the bit announces.
impl Place for ImageOperands {
    fn index(self, op: Op, literals: &[u32]) -> Option<usize> {
        let fixed = op.operands().iter().position(|operand| operand.kind == Self::KIND)?;
        let mask = literals.first().filter(|&mask| mask & self.0 != 0)?;
        let earlier = (0..self.0.trailing_zeros()).filter_map(|bit| Self::KIND.enumerant(mask & 1 << bit));
        Some(fixed + earlier.map(|bit| bit.parameters().len()).sum::<usize>())
    }
}

/// The pointer that an instruction accesses or indexes, whatever it is called there. For a copy it is the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address;

impl Place for Address {
    #[inline]
    fn index(self, op: Op, literals: &[u32]) -> Option<usize> {
        let name = match op {
            Op::CopyMemory | Op::CopyMemorySized => Operand::Target,
            Op::ImageTexelPointer => Operand::Image,
            Op::ArrayLength => Operand::Structure,
            op if op.is_access_chain() || op.is_untyped_access_chain() => Operand::Base,
            _ => Operand::Pointer,
        };
        name.index(op, literals)
    }
}

/// What one of GLSL's interpolation functions interpolates. The caller knows that the instruction is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interpolant;

impl Place for Interpolant {
    fn index(self, op: Op, _: &[u32]) -> Option<usize> {
        (op == Op::ExtInst).then_some(1)
    }
}

/// Operands of the debug instruction sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DebugOperand {
    /// The variable of a `DebugDeclare`, or the value of a `DebugValue`.
    Described,
    /// The lexical scope of a `DebugScope`.
    Scope,
    /// The `DebugInlinedAt` of a `DebugScope`, or the next outer one of a `DebugInlinedAt`.
    InlinedAt,
    /// The first line of a `DebugLine`.
    LineStart,
}

/// The caller knows that the instruction is of a debug set.
impl Place for DebugOperand {
    fn index(self, op: Op, literals: &[u32]) -> Option<usize> {
        let number =
            literals.first().filter(|_| matches!(op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR))?;
        match (self, DebugOp(*number)) {
            (Self::Scope, DebugOp::DebugScope) => Some(1),
            // OpenCL's set has a literal for the line, and the shaders' an id.
            (Self::InlinedAt, DebugOp::DebugInlinedAt) => Some(if literals.len() > 1 { 2 } else { 3 }),
            (Self::Described, DebugOp::DebugDeclare | DebugOp::DebugValue)
            | (Self::InlinedAt, DebugOp::DebugScope)
            | (Self::LineStart, DebugOp::DebugLine) => Some(2),
            _ => None,
        }
    }
}

#[cold]
#[track_caller]
fn missing(op: Op, name: &str) -> ! {
    panic!("this {op} has no operand `{name}`")
}

/// The type that an accessor returns, and how it reads. `$part` selects the ids or the words.
macro_rules! accessor {
    (@ $name:ident -> $ty:ty, $part:tt, [$($at:literal: $($op:ident)|+),+], |$rest:ident| $read:expr) => {
        #[doc = concat!("Of", $($(" `Op", stringify!($op), "`",)+)+ ".")]
        #[inline(always)]
        #[track_caller]
        fn $name(self) -> $ty {
            let parts = self.parts();
            let $rest = match parts.0 {
                $($(Op::$op)|+ => parts.$part.get($at..).unwrap_or_default(),)+
                op => missing(op, stringify!($name)),
            };
            match $read {
                Some(value) => value,
                None => missing(parts.0, stringify!($name)),
            }
        }
    };
    ($name:ident id $at:tt) => { accessor!(@ $name -> Self::Id, 1, $at, |rest| rest.first().copied()); };
    ($name:ident optional_id $at:tt) => {
        accessor!(@ $name -> Option<Self::Id>, 1, $at, |rest| Some(rest.first().copied()));
    };
    ($name:ident ids $at:tt) => { accessor!(@ $name -> &'m [Self::Id], 1, $at, |rest| Some(rest)); };
    ($name:ident word $at:tt) => { accessor!(@ $name -> u32, 2, $at, |rest| rest.first().copied()); };
    ($name:ident optional_word $at:tt) => {
        accessor!(@ $name -> Option<u32>, 2, $at, |rest| Some(rest.first().copied()));
    };
    ($name:ident words $at:tt) => { accessor!(@ $name -> &'m [u32], 2, $at, |rest| Some(rest)); };
    ($name:ident choice $kind:ident $at:tt) => {
        accessor!(@ $name -> $kind, 2, $at, |rest| rest.first().copied().map($kind));
    };
    ($name:ident optional_choice $kind:ident $at:tt) => {
        accessor!(@ $name -> Option<$kind>, 2, $at, |rest| Some(rest.first().copied().map($kind)));
    };
    ($name:ident mask $kind:ident $at:tt) => {
        accessor!(@ $name -> $kind, 2, $at, |rest| Some($kind(rest.first().copied().unwrap_or(0))));
    };
}

macro_rules! named_operands {
    (
        ids { $($variant:ident $id:ident $id_reader:ident [$($at:literal: $($op:ident)|+),+],)* }
        others { $($_camel:ident $other:ident $reader:ident $(<$kind:ident>)? [$($places:tt)*],)* }
    ) => {
        /// The name of an id operand, to [`get`](Operands::get) or set it, or to ask what a use is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Operand {
            $(#[doc = concat!("See [`Operands::", stringify!($id), "`].")] $variant,)*
        }

        impl Place for Operand {
            #[inline]
            fn index(self, op: Op, _: &[u32]) -> Option<usize> {
                match self {
                    $(Self::$variant => match op { $($(Op::$op)|+ => Some($at),)+ _ => None },)*
                }
            }
        }

        /// An instruction's operands by name: `store.pointer()`, `chain.indexes()`, `variable.storage_class()`.
        ///
        /// An accessor serves every opcode that has an operand of its name, and panics for any other, which fails
        /// the pass. An optional mask that is absent has no bit set.
        #[allow(clippy::wrong_self_convention, reason = "the grammar chooses the names")]
        pub trait Operands<'m>: Copy {
            /// What names an instruction.
            type Id: Copy + 'm;

            /// The opcode, the ids and the literal words.
            fn parts(self) -> (Op, &'m [Self::Id], &'m [u32]);

            /// The operand, if the instruction has it.
            #[inline]
            fn get(self, place: impl Place) -> Option<Self::Id> {
                let (op, args, literals) = self.parts();
                args.get(place.index(op, literals)?).copied()
            }

            /// Whether the argument at `index`, as a use gives it, is that operand.
            #[inline]
            fn has_at(self, index: u32, place: impl Place) -> bool {
                let (op, _, literals) = self.parts();
                place.index(op, literals) == Some(index as usize)
            }

            /// The id of an instruction that takes just one, whatever it is called there.
            #[inline]
            #[track_caller]
            fn only_operand(self) -> Self::Id {
                match self.parts() {
                    (_, &[only], _) => only,
                    (op, ..) => missing(op, "only_operand"),
                }
            }

            /// An access chain's element, if it has one, and its indexes.
            #[inline]
            #[track_caller]
            fn all_indexes(self) -> &'m [Self::Id] {
                let count = self.indexes().len() + usize::from(self.get(Operand::Element).is_some());
                let args = self.parts().1;
                &args[args.len() - count..]
            }

            /// The selection control or the loop control of a merge instruction, as bits.
            #[inline]
            #[track_caller]
            fn control_bits(self) -> u32 {
                match self.parts().0 {
                    Op::SelectionMerge => self.selection_control().0,
                    Op::LoopControlINTEL => self.loop_control_parameters().first().copied().unwrap_or(0),
                    _ => self.loop_control().0,
                }
            }

            /// The ids that an operation computes with: all but the set of an `OpExtInst`.
            #[inline]
            fn inputs(self) -> &'m [Self::Id] {
                if self.parts().0 == Op::ExtInst { self.ext_operands() } else { self.parts().1 }
            }

            /// The blocks that a terminator names, repeats included; a switch's default comes first.
            #[inline]
            fn branch_targets(self) -> &'m [Self::Id] {
                match self.parts() {
                    (Op::Branch, targets, _) | (Op::BranchConditional | Op::Switch, [_, targets @ ..], _) => targets,
                    _ => &[],
                }
            }

            /// The words that follow a decoration, an execution mode, an entry point's model, the number of an
            /// `OpExtInst` or the opcode of an `OpSpecConstantOp`.
            #[inline]
            fn parameters(self) -> &'m [u32] {
                let (op, _, literals) = self.parts();
                literals.get(1 + usize::from(op.is_member_decoration())..).unwrap_or_default()
            }

            /// The condition of a conditional branch or a select, or the selector of a switch.
            #[inline]
            fn decider(self) -> Option<Self::Id> {
                self.get(Operand::Condition).or(self.get(Operand::Selector))
            }

            /// What a pointer that this makes is derived from: a chain's base, or what a copy or a cast takes.
            #[inline]
            fn pointer_source(self) -> Option<Self::Id> {
                match self.parts().0 {
                    op if op.is_access_chain() => Some(self.base()),
                    Op::CopyObject | Op::Bitcast => Some(self.operand()),
                    Op::PtrCastToGeneric => Some(self.pointer()),
                    _ => None,
                }
            }

            $(accessor!($id $id_reader [$($at: $($op)|+),+]);)*
            $(accessor!($other $reader $($kind)? [$($places)*]);)*
        }
    };
}

impl<'m, Id: Copy> Operands<'m> for (Op, &'m [Id], &'m [u32]) {
    type Id = Id;

    #[inline(always)]
    fn parts(self) -> Self {
        self
    }
}

include!("generated/operands.rs");

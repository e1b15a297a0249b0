//! The types of results and operands, as tables with a row for each instruction.
//!
//! A row is `opcodes => result, [operands];`. It lists the ids after the result, or after an extended instruction's
//! number, and may stop early. Scopes and memory semantics are checked by their kinds in the grammar.

macro_rules! signatures {
    ($(#[$doc:meta])* fn $table:ident($kind:ident); $($($op:ident)|+ => $result:expr, [$($operand:expr),* $(,)?];)*) => {
        $(#[$doc])*
        #[inline]
        pub(crate) fn $table(op: $kind) -> Option<&'static Signature> {
            match op {
                $($($kind::$op)|+ => Some(const { &Signature { result: $result, operands: &[$($operand),*] } }),)*
                _ => None,
            }
        }
    };
}

pub(crate) mod arithmetic;
pub(crate) mod core;
pub(crate) mod extended;
pub(crate) mod rays;
pub(crate) mod wants;
mod wording;

use spvforge_ir::Id;
use spvforge_ir::grammar::{Op, Operands, StorageClass, Types};

use crate::context::{Context, Type};
use crate::fault::{Check, fail};

pub(crate) struct Signature {
    result: Want,
    operands: &'static [Want],
}

/// The result, or an operand by its place in the row.
#[derive(Clone, Copy)]
pub(crate) enum At {
    Result,
    Operand(usize),
}

#[derive(Clone, Copy)]
pub(crate) enum Lanes {
    /// A scalar or a vector.
    Any,
    /// Or a cooperative matrix.
    AnyOrMatrix,
    Vector,
    /// 1 stands for a scalar.
    Of(&'static [u32]),
}

/// What a result or an operand must be.
#[derive(Clone, Copy)]
pub(crate) enum Want {
    Any,
    /// Of these [`kind`](crate::context::kind)s, and of these widths unless there are none.
    Number(u8, &'static [u32], Lanes),
    /// Of a type with this opcode.
    Is(Op),
    Pointer,
    /// An untyped pointer will do too.
    PointerTo(&'static Want),
    PointerInto(&'static [StorageClass]),
    /// A length of 0 stands for any.
    Array(&'static Want, u64),
    Matrix(&'static Want, u64),
    /// A struct of two members.
    Pair(&'static Want, &'static Want),
    Constant,
    Variable,
    /// No value, but a type itself.
    TypeNamed(&'static Want),
    TypeOf(At),
    /// The scalar type of that.
    ComponentOf(At),
    /// Made of the same scalar type.
    ScalarsOf(At),
    /// With as many components, or rows and columns.
    LanesOf(At),
    WidthOf(At),
    All(&'static [Want]),
    Either(&'static [Want]),
    /// Stands last, for all remaining operands.
    Rest(&'static Want),
}

struct Call<'a, 'm> {
    cx: &'a Context<'m>,
    result: &'a Type,
    operands: &'a [Id],
}

impl Signature {
    pub fn check(&self, cx: &Context<'_>, result: Id, operands: &[Id]) -> Check {
        let call = Call { cx, result: cx.ty(result), operands };
        if !call.fits(&self.result, call.result, Id::NONE) {
            return fail(format!("its result must be {}", self.result));
        }
        let rest = self.operands.last().filter(|want| matches!(want, Want::Rest(_)));
        for (at, &operand) in operands.iter().enumerate() {
            let Some(want) = self.operands.get(at).or(rest) else { break };
            if !call.fits(want, cx.type_of(operand), operand) {
                return fail(format!("{}, {}, must be {want}", At::Operand(at), cx.name(operand)));
            }
        }
        Ok(())
    }
}

impl Want {
    /// For a want that refers to no other operand.
    pub fn admits(&self, cx: &Context<'_>, ty: &Type) -> bool {
        Call { cx, result: &Type::NONE, operands: &[] }.fits(self, ty, Id::NONE)
    }

    /// Likewise.
    pub fn check(&self, cx: &Context<'_>, value: Id, what: &str) -> Check {
        let fits = Call { cx, result: &Type::NONE, operands: &[] }.fits(self, cx.type_of(value), value);
        if fits { Ok(()) } else { fail(format!("{what}, {}, must be {self}", cx.name(value))) }
    }
}

impl Call<'_, '_> {
    fn type_at(&self, at: At) -> &Type {
        match at {
            At::Result => self.result,
            At::Operand(at) => self.operands.get(at).map_or(&Type::NONE, |&operand| self.cx.type_of(operand)),
        }
    }

    /// It recurses only as deep as the want is written.
    fn fits(&self, want: &Want, ty: &Type, value: Id) -> bool {
        let cx = self.cx;
        let part_fits = |want: &Want, at: u64| {
            self.fits(want, cx.ty(cx.module.part_type(ty.id, at).unwrap_or_default()), Id::NONE)
        };
        let has_parts =
            |count: u64| count == 0 || cx.module.part_count(ty.id).is_none_or(|known| known == count);
        match *want {
            Want::Any => true,
            Want::Number(kinds, widths, lanes) => {
                (widths.is_empty() || widths.contains(&ty.width))
                    && match lanes {
                        Lanes::Any => ty.is_of(kinds),
                        Lanes::AnyOrMatrix => ty.kind & kinds != 0 && ty.op != Op::TypeMatrix,
                        Lanes::Vector => ty.is_of(kinds) && ty.is_vector(),
                        Lanes::Of(counts) => {
                            let has =
                                |&count: &u32| ty.may_have_lanes(count) && ty.is_vector() == (count > 1);
                            ty.is_of(kinds) && counts.iter().any(has)
                        }
                    }
            }
            Want::Is(op) => ty.op == op,
            Want::Pointer => ty.class.is_some(),
            Want::PointerTo(held) => {
                ty.class.is_some() && (ty.pointee.is_none() || self.fits(held, cx.ty(ty.pointee), Id::NONE))
            }
            Want::PointerInto(classes) => ty.class.is_some_and(|class| classes.contains(&class)),
            Want::Array(element, length) => {
                ty.op == Op::TypeArray && has_parts(length) && part_fits(element, 0)
            }
            Want::Matrix(column, count) => {
                ty.op == Op::TypeMatrix && has_parts(count) && part_fits(column, 0)
            }
            Want::Pair(first, second) => {
                ty.op == Op::TypeStruct && has_parts(2) && part_fits(first, 0) && part_fits(second, 1)
            }
            Want::Constant => cx.is_constant(value),
            Want::Variable => cx.is_variable(value),
            Want::TypeNamed(named) => {
                cx.module.op(value).is_type() && self.fits(named, cx.ty(value), Id::NONE)
            }
            Want::TypeOf(at) => ty.id == self.type_at(at).id,
            Want::ComponentOf(at) => ty.id == self.type_at(at).scalar,
            Want::ScalarsOf(at) => ty.scalar == self.type_at(at).scalar,
            Want::LanesOf(at) => have_same_shape(cx, ty, self.type_at(at)),
            Want::WidthOf(at) => ty.width == self.type_at(at).width,
            Want::All(wants) => wants.iter().all(|want| self.fits(want, ty, value)),
            Want::Either(wants) => wants.iter().any(|want| self.fits(want, ty, value)),
            Want::Rest(want) => self.fits(want, ty, value),
        }
    }
}

/// Whether two constants are equal, or may be once specialized.
pub(crate) fn may_be_equal(cx: &Context<'_>, a: Id, b: Id) -> bool {
    cx.integer(a).zip(cx.integer(b)).is_none_or(|(a, b)| a == b)
}

pub(crate) fn have_same_shape(cx: &Context<'_>, a: &Type, b: &Type) -> bool {
    if !a.is_cooperative_matrix() && !b.is_cooperative_matrix() {
        return a.may_have_lanes(b.lanes);
    }
    let (a, b) = (cx.module.inst(a.id), cx.module.inst(b.id));
    a.op == b.op
        && may_be_equal(cx, crate::code::scope_of_matrix(a), crate::code::scope_of_matrix(b))
        && may_be_equal(cx, a.rows(), b.rows())
        && may_be_equal(cx, a.columns(), b.columns())
}

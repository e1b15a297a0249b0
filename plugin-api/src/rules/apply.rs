//! Builds a rule's result, working out the type of each part.

use smallvec::SmallVec;
use spvforge_grammar::{ExtSet, Op, OpClass};

use super::matching::Match;
use super::{Head, Rule, Term, subtrees};
use crate::{Args, Builder, Id, Kind, Module, Numeric, flag};

/// A type, which may not be in the module yet.
#[derive(Clone, Copy, PartialEq)]
enum Type {
    Existing(Id),
    Bools(u32),
}

/// How an operand's type follows from its instruction's.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Same,
    /// The same but for signedness.
    Like,
    /// Like the other operands.
    Peers,
    Free,
}

fn link(head: Head, position: usize) -> Link {
    match head {
        Head::Core(Op::Select) if position == 0 => Link::Free,
        Head::Core(Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic)
            if position == 1 =>
        {
            Link::Free
        }
        Head::Core(Op::BitFieldUExtract | Op::BitFieldSExtract | Op::VectorTimesScalar) if position > 0 => {
            Link::Free
        }
        Head::Core(op) if is_comparison(op) => Link::Peers,
        Head::Core(op) if op.class() == OpClass::Conversion || matches!(op, Op::Any | Op::All | Op::Dot) => {
            Link::Free
        }
        Head::Core(
            Op::UDiv | Op::UMod | Op::Select | Op::BitReverse | Op::BitFieldUExtract | Op::BitFieldSExtract,
        )
        | Head::Math(_) => Link::Same,
        Head::Core(_) => Link::Like,
        Head::Compare { .. } => Link::Peers,
        Head::Declared { .. } => Link::Free,
    }
}

fn is_comparison(op: Op) -> bool {
    (Op::IEqual..=Op::FUnordGreaterThanEqual).contains(&op) || (Op::IsNan..=Op::Unordered).contains(&op)
}

struct Typer<'a> {
    module: &'a Module,
    found: &'a Match,
}

impl Typer<'_> {
    /// Kind, width and lanes.
    fn shape(&self, ty: Type) -> Option<(Kind, u32, u32)> {
        match ty {
            Type::Existing(ty) => {
                self.module.numeric(ty).map(|Numeric { kind, width, lanes, .. }| (kind, width, lanes))
            }
            Type::Bools(lanes) => Some((Kind::Bool, 1, lanes)),
        }
    }

    fn are_alike(&self, a: Type, b: Type) -> bool {
        a == b || self.shape(a).is_some() && self.shape(a) == self.shape(b)
    }

    /// The type that the tree's own variables give it.
    fn natural(&self, tree: &[Term]) -> Option<Type> {
        match tree[0] {
            Term::Variable(slot) | Term::Constant(slot) => {
                Some(Type::Existing(self.module.ty(self.found.values[usize::from(slot)])))
            }
            Term::Apply { head: Head::Core(op), .. } if is_comparison(op) => {
                Some(Type::Bools(self.shape(subtrees(tree).find_map(|operand| self.natural(operand))?)?.2))
            }
            Term::Apply { head, .. } => {
                let mut linked = subtrees(tree).enumerate().filter(|&(at, _)| link(head, at) != Link::Free);
                linked.find_map(|(_, operand)| self.natural(operand))
            }
            _ => None,
        }
    }

    /// Appends the type of each term in prefix order, and whether a variable there must have exactly it.
    fn assign(&self, tree: &[Term], ty: Type, is_strict: bool, types: &mut Types) -> Option<()> {
        types.push((ty, is_strict));
        let head = match tree[0] {
            Term::Apply { head, .. } => head,
            Term::Variable(_) | Term::Constant(_) => {
                return self.are_alike(self.natural(tree)?, ty).then_some(());
            }
            Term::Float(_) => return (self.shape(ty)?.0 == Kind::Float).then_some(()),
            _ => return self.shape(ty).map(|_| ()),
        };
        let numeric = if let Type::Existing(ty) = ty { self.module.numeric(ty) } else { None };
        let is_possible = match head {
            Head::Math(function) => {
                function.number(if self.module.is_shader() { ExtSet::Glsl } else { ExtSet::OpenCl }).is_some()
            }
            Head::Core(Op::UDiv | Op::UMod | Op::UConvert | Op::ConvertFToU) => !numeric?.is_signed,
            Head::Core(op) if is_comparison(op) => self.are_alike(self.natural(tree)?, ty),
            Head::Core(_) => true,
            Head::Compare { .. } => false,
            Head::Declared { name, .. } => {
                self.module.declared(name).is_some_and(|declared| declared.has_result)
            }
        };
        let computes = numeric.is_none_or(|numeric| self.module.can_compute_with(&numeric));
        if !is_possible || !computes || self.shape(ty).is_none() && head != Head::Core(Op::Select) {
            return None;
        }
        for (at, operand) in subtrees(tree).enumerate() {
            let link = link(head, at);
            let operand_type = match link {
                Link::Same | Link::Like => ty,
                Link::Peers => subtrees(tree).find_map(|peer| self.natural(peer))?,
                Link::Free => self.natural(operand).unwrap_or(ty),
            };
            if link == Link::Free && !self.fits_freely(head, ty, operand_type) {
                return None;
            }
            self.assign(operand, operand_type, link == Link::Same, types)?;
        }
        Some(())
    }

    fn fits_freely(&self, head: Head, result: Type, operand: Type) -> bool {
        let (result, operand) = (self.shape(result), self.shape(operand));
        let (lanes, width) = (
            |shape: Option<(Kind, u32, u32)>| shape.map_or(1, |shape| shape.2),
            |shape: Option<(Kind, u32, u32)>| shape.map(|shape| shape.1),
        );
        match head {
            Head::Core(Op::Select) => {
                lanes(operand) == lanes(result) || lanes(operand) == 1 && self.module.version() >= (1, 4)
            }
            Head::Core(Op::Bitcast | Op::Any | Op::All | Op::Dot) | Head::Declared { .. } => {
                operand.is_some()
            }
            Head::Core(Op::BitFieldUExtract | Op::BitFieldSExtract | Op::VectorTimesScalar) => {
                lanes(operand) == 1
            }
            Head::Core(Op::UConvert | Op::SConvert | Op::FConvert) => {
                lanes(operand) == lanes(result) && width(operand) != width(result)
            }
            _ => lanes(operand) == lanes(result),
        }
    }
}

type Types = SmallVec<[(Type, bool); 8]>;

fn types_of(module: &Module, ty: Id, rule: &Rule, found: &Match) -> Option<Types> {
    let mut types = Types::new();
    Typer { module, found }.assign(rule.result, Type::Existing(ty), true, &mut types)?;
    Some(types)
}

pub(super) fn is_buildable(module: &Module, ty: Id, rule: &Rule, found: &Match) -> bool {
    types_of(module, ty, rule, found).is_some()
}

/// The result is relaxed only if all that it replaces was, and precise if any of it was.
pub(super) fn build(module: &mut Module, inst: Id, rule: &Rule, found: &Match) -> Id {
    let types = types_of(module, module.ty(inst), rule, found).expect("the matcher checked the types");
    let relaxed = if makes_integers(module, rule, &types) { 0 } else { flag::RELAXED_PRECISION };
    let decorations = found.common_flags & relaxed | found.any_flags & flag::NO_CONTRACTION;
    let mut builder = module.before(inst).with_decorations(decorations);
    // Operands come before their instruction when prefix order is read backwards.
    let mut stack = Args::new();
    for (&term, &(ty, is_strict)) in rule.result.iter().zip(&types).rev() {
        let value = build_term(&mut builder, term, ty, is_strict, rule, found, &mut stack);
        stack.push(value);
    }
    stack[0]
}

/// Whether an operand in the result is an integer that the program never had. That may need more than the
/// 16 bits of a relaxed operation: `x / 300 / 300` does not, but `x / 90000` does.
fn makes_integers(module: &Module, rule: &Rule, types: &Types) -> bool {
    rule.result.iter().zip(types).skip(1).any(|(term, &(ty, _))| {
        matches!(term, Term::Apply { .. } | Term::Computed(_))
            && matches!(ty, Type::Existing(ty) if module.numeric(ty).is_some_and(|ty| ty.kind == Kind::Int))
    })
}

fn build_term(
    b: &mut Builder<'_>,
    term: Term,
    ty: Type,
    is_strict: bool,
    rule: &Rule,
    found: &Match,
    stack: &mut Args,
) -> Id {
    let ty = match ty {
        Type::Existing(ty) => ty,
        Type::Bools(lanes) => {
            let boolean = b.bool_type();
            b.vector_type(boolean, lanes)
        }
    };
    match term {
        Term::Variable(slot) | Term::Constant(slot) if is_strict => {
            b.bitcast(ty, found.values[usize::from(slot)])
        }
        Term::Variable(slot) | Term::Constant(slot) => found.values[usize::from(slot)],
        Term::Int(value) => b.splat(ty, value),
        Term::Bool(value) => b.splat(ty, value.into()),
        Term::Float(value) => b.splat_float(ty, value),
        Term::Computed(compute) => {
            let bits: SmallVec<[u64; 4]> = found.lanes(b, rule).map(|lanes| compute(&lanes)).collect();
            b.constant(ty, &bits)
        }
        Term::Apply { head, arity, .. } => {
            let operands: Args = stack.drain(stack.len() - usize::from(arity)..).rev().collect();
            match head {
                Head::Core(Op::Bitcast) => b.bitcast(ty, operands[0]),
                Head::Core(op) => b.emit(op, ty, &operands, &[]),
                Head::Math(function) => {
                    b.call_math(function, ty, &operands).expect("the matcher checked the set")
                }
                Head::Declared { name, .. } => {
                    b.emit_declared(name, ty, &operands, &[]).expect("the matcher found it")
                }
                Head::Compare { .. } => unreachable!("the matcher checked the heads"),
            }
        }
        Term::Any | Term::Scalar(_) | Term::ScalarConstant(_) => {
            unreachable!("the macro allows these only in a pattern")
        }
    }
}

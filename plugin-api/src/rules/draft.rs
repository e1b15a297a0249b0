//! Float expressions that are worked out and weighed before any instruction is made.

use smallvec::SmallVec;
use spvforge_grammar::{ExtSet, Op, OpClass};

use super::Head;
use crate::permissions::{Evidence, Rounding};
use crate::{Args, At, Builder, Id, Kind, Lanes, Math, Module, Scalar, flag};

/// The magnitudes that `RelaxedPrecision` must be able to hold.
const RELAXED_RANGE: std::ops::RangeInclusive<f64> = 1.0 / 16384.0..=16384.0;

/// A value in a [`Draft`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part(usize);

#[derive(Clone, PartialEq)]
enum Form {
    Value(Id),
    /// One lane if all are equal.
    Constant(Lanes),
    /// With the lanes that its operands are widened to.
    Apply(Head, SmallVec<[Part; 3]>, u32),
}

#[derive(Clone, PartialEq)]
struct Node {
    form: Form,
    kind: Kind,
    lanes: u32,
}

/// How much an expression computes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// How many instructions it takes.
    pub instructions: u32,
    /// An instruction counts once for each lane.
    pub lanes: u32,
}

impl Cost {
    /// Of instructions that are in the module.
    pub fn of(module: &Module, insts: &[Id]) -> Self {
        let lanes = |ty| module.numeric(ty).map_or(1, |numeric| numeric.lanes);
        let widest = |&id: &Id| {
            let inst = module.inst(id);
            lanes(inst.ty).max(inst.args.last().map_or(1, |&last| lanes(module.ty(last))))
        };
        Self { instructions: insts.len() as u32, lanes: insts.iter().map(widest).sum() }
    }

    /// Lower by one measure, and not higher by the other.
    pub fn is_below(self, other: Self) -> bool {
        self != other && self.instructions <= other.instructions && self.lanes <= other.lanes
    }
}

/// An expression on floats of one width that is to replace the instructions of some [`Evidence`].
///
/// Scalars and vectors mix freely, and stay scalar for as long as they can. Equal parts are made once.
/// Operations on constants are folded in the function's rounding mode; a method answers `None` where that
/// would overflow or underflow, or where the module has no such instruction.
pub struct Draft {
    nodes: SmallVec<[Node; 8]>,
    evidence: Evidence,
    set: ExtSet,
}

impl Draft {
    /// An empty draft for floats that the evidence describes.
    pub fn new(module: &Module, evidence: Evidence) -> Self {
        Self {
            nodes: SmallVec::new(),
            evidence,
            set: if module.is_shader() { ExtSet::Glsl } else { ExtSet::OpenCl },
        }
    }

    fn add(&mut self, form: Form, kind: Kind, lanes: u32) -> Part {
        let node = Node { form, kind, lanes };
        Part(self.nodes.iter().position(|other| *other == node).unwrap_or_else(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        }))
    }

    /// A float or bool that the module has.
    pub fn value(&mut self, module: &Module, value: Id) -> Option<Part> {
        let value = module.unsplat(value);
        let numeric = module.type_of(value).numeric()?;
        if numeric.kind != Kind::Bool && numeric.scalar != self.evidence.float.scalar {
            return None;
        }
        Some(match module.lanes(value) {
            Some(lanes) => self.constant(lanes),
            None => self.add(Form::Value(value), numeric.kind, numeric.lanes),
        })
    }

    /// A constant with these lanes.
    pub fn constant(&mut self, mut lanes: Lanes) -> Part {
        if lanes.iter().all(|lane| *lane == lanes[0]) {
            lanes.truncate(1);
        }
        let (kind, count) = (lanes[0].kind, lanes.len() as u32);
        self.add(Form::Constant(lanes), kind, count)
    }

    /// A constant with this value in every lane.
    pub fn number(&mut self, value: f64) -> Part {
        self.constant(Lanes::from_elem(Scalar::from_float(self.evidence.float.width, value), 1))
    }

    /// 1 for what is the same in all lanes.
    pub fn lanes(&self, part: Part) -> u32 {
        self.nodes[part.0].lanes
    }

    /// Its lanes, if it is a constant.
    pub fn as_constant(&self, part: Part) -> Option<&Lanes> {
        if let Form::Constant(lanes) = &self.nodes[part.0].form { Some(lanes) } else { None }
    }

    /// An operation on two parts.
    pub fn binary(&mut self, op: Op, a: Part, b: Part) -> Option<Part> {
        self.apply(Head::Core(op), &[a, b], 1)
    }

    /// The part with its sign changed.
    pub fn negate(&mut self, part: Part) -> Option<Part> {
        self.apply(Head::Core(Op::FNegate), &[part], 1)
    }

    /// `across` is the length of the vectors, for an operation that [mixes lanes](Head::mixes_lanes).
    pub fn apply(&mut self, head: Head, operands: &[Part], across: u32) -> Option<Part> {
        let widest = operands.iter().map(|&part| self.lanes(part)).max()?;
        let width = if head.mixes_lanes() { across } else { widest };
        let (head, kind, operand_kind) = self.signature(head, width)?;
        let fits = |(at, part): (usize, &Part)| {
            let wanted = if head == Head::Core(Op::Select) && at == 0 { Kind::Bool } else { operand_kind };
            self.nodes[part.0].kind == wanted && [1, width].contains(&self.lanes(*part))
        };
        if !operands.iter().enumerate().all(fits) {
            return None;
        }
        if operands.iter().all(|&part| self.as_constant(part).is_some()) {
            return self.fold(head, kind, operands, width);
        }
        let reduces = matches!(head, Head::Core(Op::Dot) | Head::Math(Math::Length | Math::Distance));
        Some(self.add(Form::Apply(head, operands.into(), width), kind, if reduces { 1 } else { width }))
    }

    /// The head as the module spells it, and the kinds of its result and operands.
    fn signature(&self, head: Head, lanes: u32) -> Option<(Head, Kind, Kind)> {
        use Kind::{Bool, Float, Int};
        Some(match head {
            Head::Core(Op::Dot) if lanes == 1 => (Head::Core(Op::FMul), Float, Float),
            Head::Math(Math::Powr) if self.set == ExtSet::Glsl => (Head::Math(Math::Pow), Float, Float),
            Head::Math(_) if head.mixes_lanes() && lanes > 4 => return None,
            Head::Math(function) => function.number(self.set).map(|_| (head, Float, Float))?,
            Head::Core(
                Op::FAdd
                | Op::FSub
                | Op::FMul
                | Op::FDiv
                | Op::FNegate
                | Op::FMod
                | Op::FRem
                | Op::Dot
                | Op::Select,
            ) => (head, Float, Float),
            Head::Core(Op::LogicalNot | Op::LogicalAnd | Op::LogicalOr) => (head, Bool, Bool),
            Head::Core(Op::ConvertFToS | Op::ConvertFToU) => (head, Int, Float),
            Head::Core(op) if op.is_float_comparison() || matches!(op, Op::IsNan | Op::IsInf) => {
                (head, Bool, Float)
            }
            _ => return None,
        })
    }

    fn fold(&mut self, head: Head, kind: Kind, operands: &[Part], count: u32) -> Option<Part> {
        let rounding = self.evidence.controls.rounding;
        let lane = |at: usize| {
            let constants = operands.iter().filter_map(|&part| self.as_constant(part));
            let lanes: Lanes = constants.map(|lanes| lanes[at.min(lanes.len() - 1)]).collect();
            match (head, kind) {
                _ if head.mixes_lanes() => None,
                (Head::Core(op), Kind::Bool) => Scalar::evaluate(op, kind, 1, &lanes),
                (Head::Core(op), Kind::Float) if op != Op::Select => {
                    Scalar::evaluate_rounded(op, &lanes, rounding)
                }
                (Head::Math(function), _) if rounding == Rounding::NearestEven => {
                    Scalar::evaluate_math(function, &lanes)
                }
                _ => None,
            }
        };
        let lanes = (0..count as usize).map(lane).collect::<Option<_>>()?;
        Some(self.constant(lanes))
    }

    /// The nodes that `root` needs, operands first.
    fn needed(&self, root: Part) -> impl Iterator<Item = (usize, &Node)> {
        let mut is_needed = SmallVec::<[bool; 16]>::from_elem(false, self.nodes.len());
        is_needed[root.0] = true;
        for at in (0..=root.0).rev() {
            if let (true, Form::Apply(_, operands, _)) = (is_needed[at], &self.nodes[at].form) {
                operands.iter().for_each(|operand| is_needed[operand.0] = true);
            }
        }
        self.nodes.iter().enumerate().filter(move |&(at, _)| is_needed[at])
    }

    /// What building the part would take.
    pub fn cost(&self, root: Part) -> Cost {
        self.needed(root).fold(Cost::default(), |cost, (_, node)| match node.form {
            Form::Apply(.., lanes) => Cost { instructions: cost.instructions + 1, lanes: cost.lanes + lanes },
            _ => cost,
        })
    }

    /// Whether it computes a value that may overflow where the old code did not. A root that `stands_in` has the
    /// old code's value.
    fn may_leave_range(&self, root: Part, stands_in: bool) -> bool {
        use Math as M;
        self.needed(root).any(|(at, node)| match node.form {
            Form::Apply(head, ..) if node.kind == Kind::Float => match head {
                Head::Core(Op::FNegate | Op::Select) => false,
                Head::Math(M::FAbs | M::FMin | M::FMax | M::NMin | M::NMax | M::FClamp | M::NClamp) => false,
                // These have products and sums inside.
                Head::Math(M::FMix | M::SmoothStep | M::Fma | M::Mad) | Head::Core(Op::FMod) => true,
                _ => head.mixes_lanes() || !(stands_in && at == root.0),
            },
            _ => false,
        })
    }

    /// Makes the instructions at `at`, with the source line of `origin`, and returns a value of type `ty`.
    /// `None`, and no edit, if it cannot have that type, would let through a denormal that must be flushed, or may
    /// leave a [narrow range](Evidence::has_narrow_range).
    pub fn build(&self, module: &mut Module, root: Part, ty: Id, at: At, origin: Id) -> Option<Id> {
        (!self.evidence.has_narrow_range || !self.may_leave_range(root, false)).then_some(())?;
        self.make(module, root, ty, at, origin)
    }

    fn make(&self, module: &mut Module, root: Part, ty: Id, at: At, origin: Id) -> Option<Id> {
        let (node, wanted) = (&self.nodes[root.0], module.numeric(ty)?);
        let flushes = match node.form {
            Form::Constant(ref lanes) => !lanes.iter().any(|lane| lane.is_subnormal()),
            Form::Apply(Head::Core(op), ..) => op.class() == OpClass::Arithmetic,
            _ => false,
        };
        let is_float = node.kind == Kind::Float;
        if node.kind != wanted.kind
            || ![1, wanted.lanes].contains(&node.lanes)
            || is_float && wanted.scalar != self.evidence.float.scalar
            || is_float && self.evidence.controls.flushes_denormals && !flushes
        {
            return None;
        }

        let mut evidence = self.evidence;
        let is_beyond_relaxed = |lane: &Scalar| {
            lane.kind == Kind::Float && lane.float() != 0.0 && !RELAXED_RANGE.contains(&lane.float().abs())
        };
        if self.needed(root).any(|(at, _)| {
            self.as_constant(Part(at)).is_some_and(|lanes| lanes.iter().any(is_beyond_relaxed))
        }) {
            evidence.flags &= !flag::RELAXED_PRECISION;
        }
        let mut maker = Maker {
            draft: self,
            builder: module.builder(at, origin).with_decorations(evidence.flags),
            evidence,
            integer: wanted.scalar,
            made: Args::from_elem(Id::NONE, self.nodes.len()),
        };
        for (at, node) in self.needed(root) {
            if let Form::Apply(head, operands, lanes) = &node.form {
                maker.made[at] = maker.instruction(node, *head, operands, *lanes);
            }
        }
        Some(maker.widened(root, wanted.lanes))
    }

    /// [`build`](Self::build)s a value that can stand in for `inst`, just before it.
    pub fn build_for(&self, module: &mut Module, root: Part, inst: Id) -> Option<Id> {
        (!self.evidence.has_narrow_range || !self.may_leave_range(root, true)).then_some(())?;
        self.make(module, root, module.ty(inst), At::Before(inst), inst)
    }
}

struct Maker<'a> {
    draft: &'a Draft,
    builder: Builder<'a>,
    evidence: Evidence,
    /// What a conversion to an integer gives.
    integer: Id,
    made: Args,
}

impl Maker<'_> {
    fn type_of(&mut self, kind: Kind, lanes: u32) -> Id {
        let scalar = match kind {
            Kind::Bool => self.builder.bool_type(),
            Kind::Int => self.integer,
            Kind::Float => self.evidence.float.scalar,
        };
        self.builder.vector_type(scalar, lanes)
    }

    fn widened(&mut self, part: Part, lanes: u32) -> Id {
        let node = &self.draft.nodes[part.0];
        let value = match &node.form {
            Form::Constant(constant) => {
                let bits: SmallVec<[u64; 4]> = constant.iter().map(|lane| lane.bits).collect();
                let ty = self.type_of(node.kind, lanes);
                return self.builder.constant(ty, &bits);
            }
            &Form::Value(value) => value,
            Form::Apply(..) => self.made[part.0],
        };
        if node.lanes == lanes { value } else { self.builder.broadcast(value, lanes) }
    }

    fn instruction(&mut self, node: &Node, head: Head, operands: &[Part], lanes: u32) -> Id {
        let (draft, ty) = (self.draft, self.type_of(node.kind, node.lanes));
        let id = match (head, operands) {
            (Head::Core(Op::FMul), &[a, b])
                if draft.lanes(a) != draft.lanes(b) && draft.set == ExtSet::Glsl =>
            {
                let (vector, scalar) = if draft.lanes(a) == 1 { (b, a) } else { (a, b) };
                let args = [self.widened(vector, lanes), self.widened(scalar, 1)];
                self.builder.emit(Op::VectorTimesScalar, ty, &args, &[])
            }
            (Head::Core(Op::Select), &[condition, if_true, if_false]) => {
                let condition = self.widened(condition, draft.lanes(condition));
                let (if_true, if_false) = (self.widened(if_true, lanes), self.widened(if_false, lanes));
                self.builder.select(condition, if_true, if_false)
            }
            _ => {
                let args: Args = operands.iter().map(|&part| self.widened(part, lanes)).collect();
                self.emit(head, ty, &args)
            }
        };
        if !self.builder.is_global(id) {
            self.evidence.decorate(&mut self.builder, id);
        }
        id
    }

    /// An approximation stands in only for approximations of the same family.
    fn emit(&mut self, head: Head, ty: Id, args: &[Id]) -> Id {
        let approximation = match head {
            Head::Core(Op::FDiv) => Math::Divide.approximated(self.evidence.divisions),
            Head::Math(function) => function.approximated(self.evidence.functions),
            _ => None,
        };
        match (approximation, head) {
            (Some(number), _) => {
                let args: Args = [self.builder.import("OpenCL.std")].iter().chain(args).copied().collect();
                self.builder.emit(Op::ExtInst, ty, &args, &[number.0])
            }
            (None, Head::Math(function)) => {
                self.builder.call_math(function, ty, args).expect("the draft checked the set")
            }
            (None, Head::Core(op)) => self.builder.emit(op, ty, args, &[]),
            (None, Head::Compare { .. } | Head::Declared { .. }) => {
                unreachable!("a draft takes no such head")
            }
        }
    }
}

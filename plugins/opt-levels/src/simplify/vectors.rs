//! Chains of extract, insert, shuffle and construct. Each lane is traced to its source, and the vector is
//! built again in one instruction.

use smallvec::SmallVec;
use spvforge_plugin_api::prelude::*;

use super::Outcome;
use super::aggregates::find_lane;
use crate::support::lanewise::is_lanewise;

const MAX_STEPS: usize = 24;

/// Where one lane comes from. With neither field it is undefined.
#[derive(Clone, Copy, Default)]
struct Source {
    /// A scalar that holds it.
    scalar: Option<Id>,
    /// A vector and its lane that hold it.
    lane: Option<(Id, u32)>,
}

impl Source {
    fn is_undefined(&self) -> bool {
        self.scalar.is_none() && self.lane.is_none()
    }
}

type Sources = SmallVec<[Source; 4]>;

/// Looks through `steps` vectors that were only assembled.
fn trace(module: &Module, vector: Id, lane: u32, mut steps: usize) -> Source {
    let (mut source, mut at) = (Source::default(), (vector, Some(lane)));
    loop {
        let inst = module.inst(at.0);
        if inst.op == Op::Undef {
            return Source::default();
        }
        let Some(lane) = at.1 else {
            source.scalar = Some(at.0);
            match (inst.op, inst.literals) {
                (Op::CompositeExtract, &[lane]) if module.type_of(inst.composite()).op == Op::TypeVector => {
                    at = (inst.composite(), Some(lane))
                }
                _ => return Source { lane: None, ..source },
            }
            continue;
        };
        let next = match inst.op {
            _ if steps == 0 || inst.has(flag::OTHER_DECORATION) => {
                return Source { lane: Some((at.0, lane)), ..source };
            }
            Op::CompositeInsert if inst.literals == [lane] => Some((inst.object(), None)),
            Op::CompositeInsert => Some((inst.composite(), Some(lane))),
            Op::VectorShuffle => find_lane(module, inst.args, inst.literals[lane as usize]),
            Op::CompositeConstruct | Op::ConstantComposite => find_lane(module, inst.args, lane),
            _ => return Source { lane: Some((at.0, lane)), ..source },
        };
        let Some(next) = next else { return Source::default() };
        (at, steps) = (next, steps - 1);
    }
}

pub(super) fn rewrite(module: &mut Module, id: Id, is_shader: bool) -> Option<Outcome> {
    if module.op(id) == Op::CompositeExtract {
        return extract_from_operation(module, id);
    }
    let inst = module.inst(id);
    let is_assembly = matches!(inst.op, Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle);
    let numeric = module
        .numeric(inst.ty)
        .filter(|numeric| is_assembly && numeric.lanes > 1 && module.can_compute_with(numeric))?;
    if inst.has(flag::OTHER_DECORATION) {
        return None;
    }
    let ty = inst.ty;
    // A kernel's vectors cannot be built from scalars in one step, so a short look back often finds more.
    let depths: &[usize] = if is_shader { &[MAX_STEPS, 1] } else { &[MAX_STEPS, 2, 1] };
    let (op, args, literals) = depths.iter().find_map(|&steps| {
        let mut sources = Sources::new();
        (0..numeric.lanes).for_each(|lane| sources.push(trace(module, id, lane, steps)));
        Assembler { module, ty, scalar: numeric.scalar, sources, is_shader }.plan()
    })?;
    if let (Op::CopyObject, &[existing]) = (op, &args[..]) {
        return Some(Outcome::Value(existing));
    }
    let inst = module.inst(id);
    (op != inst.op || *args != *inst.args || *literals != *inst.literals).then(|| {
        module.update(id, op, ty, &args, &literals);
        Outcome::Updated
    })
}

/// An opcode with its operands; `OpCopyObject` stands for a value that exists.
type Plan = (Op, Args, Literals);

struct Assembler<'a> {
    module: &'a mut Module,
    ty: Id,
    scalar: Id,
    sources: Sources,
    /// Consumers of kernels go through LLVM, and not all take a construct, or a shuffle of mixed sizes.
    is_shader: bool,
}

impl Assembler<'_> {
    fn plan(&mut self) -> Option<Plan> {
        let existing = |value: Id| Some((Op::CopyObject, Args::from_elem(value, 1), Literals::new()));
        if self.sources.iter().all(Source::is_undefined) {
            return existing(self.module.undef(self.ty));
        }
        if let Some(whole) = self
            .first_vector()
            .filter(|&vector| self.module.ty(vector) == self.ty && self.runs_through(vector, 0))
        {
            return existing(whole);
        }
        if self.sources.iter().all(|source| source.is_undefined() || self.is_constant(source)) {
            return existing(self.constant_lanes());
        }
        self.construct(false)
            .or_else(|| self.shuffle())
            .or_else(|| self.insert())
            .or_else(|| self.construct(true))
    }

    fn is_constant(&self, source: &Source) -> bool {
        source.scalar.is_some_and(|scalar| self.module.is_constant(scalar))
    }

    fn first_vector(&self) -> Option<Id> {
        self.sources.iter().find_map(|source| source.lane).map(|(vector, _)| vector)
    }

    /// Whether all of `vector` lies in order from lane `start` on.
    fn runs_through(&self, vector: Id, start: usize) -> bool {
        let count = self.module.part_count(self.module.ty(vector)).unwrap_or(0) as usize;
        let run = self.sources.get(start..start + count);
        run.is_some_and(|run| {
            run.iter()
                .zip(0..)
                .all(|(source, lane)| source.is_undefined() || source.lane == Some((vector, lane)))
        })
    }

    /// The constant lanes in their places, with some constant in the others.
    fn constant_lanes(&mut self) -> Id {
        let constant = |source: &Source| source.scalar.filter(|_| self.is_constant(source));
        let filler = self.sources.iter().find_map(constant).unwrap_or_default();
        let lanes: Args = self.sources.iter().map(|source| constant(source).unwrap_or(filler)).collect();
        self.module.intern(Op::ConstantComposite, self.ty, &lanes, &[])
    }

    /// From whole vectors and scalars. Scalars that were extracted are a last resort, as they stay alive for it.
    fn construct(&mut self, takes_extracted: bool) -> Option<Plan> {
        if !self.is_shader {
            return None;
        }
        let (mut parts, mut at) = (Args::new(), 0);
        while let Some(&source) = self.sources.get(at) {
            let whole = source.lane.filter(|&(vector, lane)| lane == 0 && self.runs_through(vector, at));
            let part = match (whole, source.scalar) {
                (Some((vector, _)), _) => vector,
                (_, Some(scalar)) if takes_extracted || source.lane.is_none() => scalar,
                _ if source.is_undefined() => Id::NONE,
                _ => return None,
            };
            at += self.module.part_count(self.module.ty(part)).unwrap_or(1) as usize;
            parts.push(part);
        }
        parts
            .iter_mut()
            .filter(|part| part.is_none())
            .for_each(|part| *part = self.module.undef(self.scalar));
        Some((Op::CompositeConstruct, parts, Literals::new()))
    }

    /// From two vectors, of which one may be made of the constant lanes.
    fn shuffle(&mut self) -> Option<Plan> {
        let first = self.first_vector()?;
        let mut second = None;
        for source in self.sources.iter().filter(|source| !source.is_undefined()) {
            let vector =
                source.lane.map(|(vector, _)| vector).or(self.is_constant(source).then_some(Id::NONE))?;
            if vector != first && *second.get_or_insert(vector) != vector {
                return None;
            }
        }
        let second_type = second.map(|second| second.some().map_or(self.ty, |second| self.module.ty(second)));
        if !self.is_shader && second_type.is_some_and(|ty| ty != self.module.ty(first)) {
            return None;
        }
        let second = second.map_or(first, |second| second.some().unwrap_or_else(|| self.constant_lanes()));
        let offset = self.module.part_count(self.module.ty(first))?;
        let index = |(source, at): (&Source, u32)| match source.lane {
            Some((vector, lane)) => lane + if vector == first { 0 } else { offset },
            None if source.is_undefined() => {
                self.sources.iter().find_map(|source| source.lane).map_or(0, |(_, lane)| lane)
            }
            None => offset + at,
        };
        Some((
            Op::VectorShuffle,
            Args::from_slice(&[first, second]),
            self.sources.iter().zip(0..).map(index).collect(),
        ))
    }

    /// One scalar into a vector that holds all the other lanes in place.
    fn insert(&mut self) -> Option<Plan> {
        let in_place = |(source, at): (&Source, u32)| {
            source.lane.filter(|&(_, lane)| lane == at).map(|(vector, _)| vector)
        };
        let vector = self
            .sources
            .iter()
            .zip(0..)
            .filter_map(in_place)
            .find(|&vector| self.module.ty(vector) == self.ty)?;
        let mut others = self
            .sources
            .iter()
            .zip(0..)
            .filter(|&(source, at)| !source.is_undefined() && source.lane != Some((vector, at)));
        let (source, at) = others.next().filter(|_| others.next().is_none())?;
        Some((Op::CompositeInsert, Args::from_slice(&[source.scalar?, vector]), Literals::from_elem(at, 1)))
    }
}

/// One lane of an operation is that operation on scalars, if that takes no more extracts than it saves.
fn extract_from_operation(module: &mut Module, id: Id) -> Option<Outcome> {
    let extract = module.inst(id);
    let (operation, ty) = (module.inst(extract.composite()), extract.ty);
    if !operation.is_pure()
        || operation.parent != extract.parent
        || module.use_count(operation.id) != 1
        || operation.has(flag::OTHER_DECORATION)
        || !is_lanewise(module, &operation)
    {
        return None;
    }
    let (operation, lane) = (operation.to_owned(), *extract.literal_indexes().first()?);
    let is_vector = |module: &Module, arg: Id| module.type_of(arg).op == Op::TypeVector;
    let needs_extract = |&&arg: &&Id| {
        is_vector(module, arg)
            && !module.is_constant(arg)
            && trace(module, arg, lane, MAX_STEPS).scalar.is_none()
    };
    let computes = |&arg: &Id| module.ty(arg).is_none() || module.type_of(arg).is_plain_data();
    if operation.args.iter().filter(needs_extract).count() > 1
        || !operation.args.iter().all(computes)
        || !module.is_plain_data(operation.ty)
    {
        return None;
    }
    let mut b = module.builder(At::Before(id), operation.id);
    let args: Args = operation
        .args
        .iter()
        .map(|&arg| if is_vector(&b, arg) { b.extract(arg, &[lane]) } else { arg })
        .collect();
    let op = if operation.op == Op::VectorTimesScalar { Op::FMul } else { operation.op };
    Some(Outcome::Value(b.emit(op, ty, &args, &operation.literals)))
}

/// The scalar that a construct repeats.
fn repeated(module: &Module, vector: Id) -> Option<Id> {
    let inst = module.inst(vector);
    let is_splat =
        inst.op == Op::CompositeConstruct && module.part_count(inst.ty) == Some(inst.args.len() as u32);
    let parts = is_splat.then(|| inst.constituents())?;
    parts.first().copied().filter(|&first| parts.iter().all(|&part| part == first))
}

/// Operations that can take a scalar in place of a vector that repeats it, and selects of the undefined.
#[inline]
pub(super) fn operation(module: &mut Module, id: Id, is_shader: bool) -> Option<Outcome> {
    let inst = module.inst(id);
    match (inst.op, inst.args) {
        (Op::FMul, &[a, b]) if is_shader && module.op(inst.ty) == Op::TypeVector => {
            let (vector, scalar) =
                repeated(module, b).map(|scalar| (a, scalar)).or_else(|| Some((b, repeated(module, a)?)))?;
            module.update(id, Op::VectorTimesScalar, inst.ty, &[vector, scalar], &[]);
        }
        (Op::Select, &[_, kept, undefined] | &[_, undefined, kept]) if module.op(undefined) == Op::Undef => {
            return Some(Outcome::Value(kept));
        }
        (Op::Select, &[condition, ..]) if module.version() >= (1, 4) => {
            module.set(id, Operand::Condition, repeated(module, condition)?)
        }
        _ => return None,
    }
    Some(Outcome::Updated)
}

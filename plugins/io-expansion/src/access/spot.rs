//! What is known of an address before the program runs: its alignment, and its distance from others.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use super::SLOT_BYTES;

const SLOT_BITS: u32 = SLOT_BYTES.ilog2();
/// How far into the computation of an index to look.
const MAX_DEPTH: u32 = 6;

/// `offset` bytes past an unknown address. Within a block, equal bases are equal addresses.
#[derive(Clone, Copy)]
pub struct Spot {
    pub base: u32,
    pub offset: i64,
    /// A power of two that divides the base.
    pub multiple: u32,
}

impl Spot {
    pub fn plus(self, bytes: i64) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

/// `extension(value * times + plus)`, with the arithmetic in the width of `value`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Term {
    value: Id,
    times: u64,
    plus: u64,
    extension: Option<Op>,
}

impl From<Id> for Term {
    fn from(value: Id) -> Self {
        Self { value, times: 1, plus: 0, extension: None }
    }
}

/// Numbers each base by the one before it, a term, and that term's stride.
#[derive(Default)]
pub struct Bases(FxHashMap<(u32, Term, u64), u32>);

impl Bases {
    fn number(&mut self, before: u32, term: Term, stride: u64) -> u32 {
        let next = self.0.len() as u32 + 1;
        *self.0.entry((before, term, stride)).or_insert(next)
    }

    pub fn root(&mut self, pointer: Id, alignment: u64) -> Spot {
        let multiple = 1 << alignment.max(1).trailing_zeros().min(SLOT_BITS);
        Spot { base: self.number(0, pointer.into(), 0), offset: 0, multiple }
    }

    /// One of an array of blocks, which lie at no known distance from each other.
    pub fn choose(&mut self, spot: Spot, index: Id) -> Spot {
        Spot { base: self.number(spot.base, index.into(), 0), ..spot }
    }

    pub fn step(&mut self, module: &Module, spot: Spot, index: Id, stride: u64) -> Spot {
        if let Some(constant) = module.scalar(index) {
            return spot.plus(constant.signed().wrapping_mul(stride as i64));
        }
        let term = split(module, index);
        let zeros =
            (term.times.trailing_zeros() + trailing_zeros(module, term.value, MAX_DEPTH)).min(SLOT_BITS);
        // Only what fills those zeros comes off: it cannot carry, so it is exact however the rest wraps.
        let low = term.plus & ((1 << zeros) - 1);
        Spot {
            base: self.number(spot.base, Term { plus: term.plus - low, ..term }, stride),
            offset: spot.offset.wrapping_add(low.wrapping_mul(stride) as i64),
            multiple: spot.multiple.min(1 << (zeros + stride.trailing_zeros()).min(SLOT_BITS)),
        }
    }
}

fn width_of(module: &Module, value: Id) -> Option<u32> {
    let shape = module.type_of(value).numeric()?;
    (shape.kind == Kind::Int && shape.lanes == 1).then_some(shape.width)
}

fn split(module: &Module, index: Id) -> Term {
    let (mut term, inst) = (Term::from(index), module.inst(index));
    if matches!(inst.op, Op::SConvert | Op::UConvert)
        && width_of(module, inst.operand()) < width_of(module, index)
    {
        term = Term { extension: Some(inst.op), ..inst.operand().into() };
    }
    for _ in 0..MAX_DEPTH {
        let inst = module.inst(term.value);
        let commutes = matches!(inst.op, Op::IAdd | Op::IMul | Op::BitwiseOr);
        let (value, constant) = match *inst.args {
            [source] if inst.op == Op::Bitcast && width_of(module, source).is_some() => (source, Some(0)),
            [a, b] if commutes && module.is_constant(a) => (b, module.scalar(a).map(|a| a.bits)),
            [a, b] => (a, module.scalar(b).map(|b| b.bits)),
            _ => break,
        };
        let Some(constant) = constant else { break };
        let added = |constant: u64| (term.times, term.plus.wrapping_add(constant.wrapping_mul(term.times)));
        (term.times, term.plus) = match inst.op {
            Op::IAdd | Op::Bitcast => added(constant),
            Op::ISub => added(constant.wrapping_neg()),
            Op::BitwiseOr if constant >> trailing_zeros(module, value, MAX_DEPTH) == 0 => added(constant),
            Op::IMul => (term.times.wrapping_mul(constant), term.plus),
            Op::ShiftLeftLogical if constant < 64 => (term.times << constant, term.plus),
            _ => break,
        };
        term.value = value;
    }
    term
}

/// How many low bits are surely zero, up to those that matter.
fn trailing_zeros(module: &Module, value: Id, depth: u32) -> u32 {
    if let Some(constant) = module.scalar(value) {
        return constant.bits.trailing_zeros().min(SLOT_BITS);
    }
    let (inst, Some(depth)) = (module.inst(value), depth.checked_sub(1)) else { return 0 };
    let of = |operand| trailing_zeros(module, operand, depth);
    let zeros = match (inst.op, inst.args) {
        (Op::IMul, &[a, b]) => of(a) + of(b),
        (Op::ShiftLeftLogical, &[a, count]) => of(a) + module.index(count).unwrap_or(0).min(SLOT_BITS),
        (Op::BitwiseAnd, &[a, b]) => of(a).max(of(b)),
        (Op::IAdd | Op::ISub | Op::BitwiseOr | Op::BitwiseXor, &[a, b]) | (Op::Select, &[_, a, b]) => {
            match of(a) {
                0 => 0,
                zeros => zeros.min(of(b)),
            }
        }
        (Op::Bitcast | Op::UConvert | Op::SConvert, &[source]) if width_of(module, source).is_some() => {
            of(source)
        }
        (Op::Phi, &[first, _, second, _]) => {
            // A counter has the zeros that its start and its step share.
            let step_or_start = |incoming| match (module.op(incoming), module.args(incoming)) {
                (Op::IAdd | Op::ISub, &[counter, step]) if counter == value => step,
                _ => incoming,
            };
            of(step_or_start(first)).min(of(step_or_start(second)))
        }
        _ => 0,
    };
    zeros.min(SLOT_BITS)
}

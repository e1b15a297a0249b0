//! Follows access chains back to their root, and puts their indices in a form that can be compared.

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};
use spvforge_abi::{Id, PathStep, PointerFacts, access};
use spvforge_grammar::{Decoration, Op, Operand, Operands, StorageClass, Types};

use super::volatility::Volatility;
use crate::Module;

/// Bounds the work of a query. A longer path starts afresh from a pointer on the way.
const MAX_STEPS: usize = 12;
/// Small enough that no difference of offsets, times a stride, wraps around to the same address.
const MAX_OFFSET: i64 = 1 << 14;
/// How many additions of constants an index is followed through.
const MAX_ADDITIONS: usize = 8;

pub(super) fn derives_pointer(op: Op) -> bool {
    op.is_access_chain() || op == Op::CopyObject
}

struct Trace {
    root: Id,
    base: Id,
    steps: SmallVec<[PathStep; 4]>,
    is_in_bounds: bool,
    is_volatile: bool,
}

pub(super) struct Tracer {
    places: FxHashMap<Id, usize>,
    traces: Vec<Trace>,
    chain: Vec<(Id, usize)>,
    /// By type. Finding out walks all the notes of a struct.
    arrays_of_blocks: FxHashMap<Id, bool>,
    volatility: Volatility,
    /// The width of an address, if every pointer is one.
    address_width: Option<u32>,
}

impl Tracer {
    pub fn new(module: &mut Module, pointers: usize) -> Self {
        let address_width = module.address_width();
        Self {
            places: FxHashMap::with_capacity_and_hasher(pointers + 8, FxBuildHasher),
            traces: Vec::with_capacity(pointers + 8),
            chain: Vec::new(),
            arrays_of_blocks: FxHashMap::default(),
            volatility: Volatility::new(module),
            address_width,
        }
    }

    /// Appends the path to `steps`, and leaves the region and the root's flags to the caller.
    pub fn describe(&mut self, module: &Module, pointer: Id, steps: &mut Vec<PathStep>) -> PointerFacts {
        let (place, pointee) = (self.trace(module, pointer), module.pointee_of(pointer));
        let trace = &self.traces[place];
        let is_volatile = trace.is_volatile || self.volatility.is_inside(module, pointee);
        let bit = |holds: bool, bit: u32| if holds { bit } else { 0 };
        let first_step = steps.len() as u32;
        steps.extend_from_slice(&trace.steps);
        PointerFacts {
            pointer,
            root: trace.root,
            base: trace.base,
            region: 0,
            first_step,
            end_step: steps.len() as u32,
            flags: bit(is_volatile, access::VOLATILE)
                | bit(trace.is_in_bounds, access::IN_BOUNDS)
                | bit(pointee.is_none(), access::UNTYPED),
        }
    }

    /// Returns its place in `traces`.
    fn trace(&mut self, module: &Module, mut pointer: Id) -> usize {
        let mut known = loop {
            let place = *self.places.entry(pointer).or_insert(self.traces.len());
            if place < self.traces.len() {
                break place;
            }
            // Entered as a root at once, because chains in unreachable code can form a cycle.
            self.traces.push(Trace {
                root: pointer,
                base: pointer,
                steps: smallvec![self.first_element()],
                is_in_bounds: module.op(pointer) == Op::Variable,
                is_volatile: self.volatility.of_root(module, pointer),
            });
            if !derives_pointer(module.op(pointer)) {
                break place;
            }
            self.chain.push((pointer, place));
            pointer = module.inst(pointer).pointer_source().unwrap_or_default();
        };
        while let Some((link, place)) = self.chain.pop() {
            let from = &self.traces[known];
            let mut trace = Trace { steps: SmallVec::from_slice(&from.steps), ..*from };
            self.extend(module, link, &mut trace);
            (self.traces[place], known) = (trace, place);
        }
        known
    }

    /// In a shader the stride between elements is a decoration, and may be less than their size.
    fn first_element(&self) -> PathStep {
        PathStep {
            value: Id::NONE,
            offset: 0,
            widening: 0,
            separates: self.address_width.is_some(),
            is_contained: true,
        }
    }

    fn restart(&self, trace: &mut Trace, base: Id) {
        (trace.base, trace.steps) = (base, smallvec![self.first_element()]);
    }

    fn extend(&mut self, module: &Module, link: Id, trace: &mut Trace) {
        let Some((&base, mut indices)) = module.args(link).split_first() else { return };
        trace.is_volatile |= self.volatility.is_marked(module, link);
        if let (true, Some((&element, rest))) = (module.op(link).has_element_index(), indices.split_first()) {
            indices = rest;
            if module.signed_constant(element) != Some(0) {
                trace.is_in_bounds = false;
                self.add_element(module, base, element, trace);
            }
        }

        use StorageClass as C;
        let class = module.storage_of(base);
        let is_address = self.address_width.is_some() || class == Some(C::PhysicalStorageBuffer);
        let is_descriptor = matches!(class, Some(C::StorageBuffer | C::Uniform));
        let mut composite = module.pointee_of(base);
        for &index in indices {
            let constant = module.signed_constant(index);
            let is_inside =
                constant.zip(module.length(composite)).is_some_and(|(at, count)| (0..count).contains(&at));
            trace.is_in_bounds &= is_inside;
            trace.is_volatile |= self.volatility.is_member(module, composite, constant);
            let separates = !(is_descriptor && self.is_array_of_blocks(module, composite));
            trace.steps.push(PathStep {
                separates,
                is_contained: is_inside || !is_address,
                ..split(module, index)
            });
            composite = module.indexed_type(composite, constant);
        }
        if trace.steps.len() > MAX_STEPS {
            self.restart(trace, link);
        }
    }

    fn add_element(&self, module: &Module, base: Id, element: Id, trace: &mut Trace) {
        // Steps of different lengths cannot be compared or added.
        let stride = |pointer: Id| module.decoration(module.ty(pointer), Decoration::ArrayStride);
        if stride(base) != stride(trace.base) {
            self.restart(trace, base);
        }
        let (old, new) = (trace.steps[0], split(module, element));
        // Only at the width of an address does adding to the index equal adding to the pointer.
        let is_wide = |step: PathStep| {
            let is_wide = module.integer_width(step.value) >= self.address_width;
            step.value.is_none() || step.widening == 0 && is_wide
        };
        let offset = old.offset + new.offset;
        let can_add = self.address_width.is_some()
            && trace.steps.len() == 1
            && (old.value.is_none() || new.value.is_none())
            && is_wide(old)
            && is_wide(new)
            && i64::from(offset).abs() <= MAX_OFFSET;
        if can_add {
            trace.steps[0] = PathStep { value: old.value.max(new.value), offset, ..old };
            return;
        }
        if trace.steps[..] != [self.first_element()] {
            self.restart(trace, base);
        }
        trace.steps[0] = PathStep { separates: old.separates, ..new };
    }

    fn is_array_of_blocks(&mut self, module: &Module, ty: Id) -> bool {
        let element = module.without_arrays(ty);
        let is_block = || {
            [Decoration::Block, Decoration::BufferBlock]
                .into_iter()
                .any(|block| module.is_decorated(element, block))
        };
        module.op(element) == Op::TypeStruct
            && element != ty
            && *self.arrays_of_blocks.entry(ty).or_insert_with(is_block)
    }
}

/// An index as a value plus a small constant.
fn split(module: &Module, index: Id) -> PathStep {
    let step = |(value, offset): (Id, i64), widening: u16| PathStep {
        value,
        offset: offset as i32,
        widening,
        separates: true,
        is_contained: true,
    };
    let width = module.integer_width(index).unwrap_or(0);
    if let Some(constant) = module.signed_constant(index) {
        // Drivers disagree on how a narrow index is extended.
        let is_plain = constant.abs_diff(0) <= MAX_OFFSET as u64 && (constant >= 0 || width >= 32);
        return step(if is_plain { (Id::NONE, constant) } else { (index, 0) }, 0);
    }
    match (module.op(index), module.integer_width(module.operand(index, Operand::Operand))) {
        (op @ (Op::SConvert | Op::UConvert), Some(32)) if width == 64 => {
            step(without_constants(module, module.operand(index, Operand::Operand)), op.0)
        }
        _ if width >= 32 => step(without_constants(module, index), 0),
        _ => step((index, 0), 0),
    }
}

fn without_constants(module: &Module, mut value: Id) -> (Id, i64) {
    let mut offset = 0i64;
    for _ in 0..MAX_ADDITIONS {
        let &[left, right] = module.args(value) else { break };
        let (rest, added) =
            match (module.op(value), module.signed_constant(left), module.signed_constant(right)) {
                (Op::IAdd, _, Some(constant)) => (left, constant),
                (Op::IAdd, Some(constant), _) => (right, constant),
                (Op::ISub, _, Some(constant)) => (left, constant.wrapping_neg()),
                _ => break,
            };
        match offset.checked_add(added).filter(|sum| (-MAX_OFFSET..=MAX_OFFSET).contains(sum)) {
            Some(sum) => (value, offset) = (rest, sum),
            None => break,
        }
    }
    (value, offset)
}

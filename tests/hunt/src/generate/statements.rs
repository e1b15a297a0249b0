//! Statements without branches, and how values become effects.

use spvforge::ir::grammar::{Capability, ExecutionModel, MemorySemantics, Op, OpenCl, Scope, StorageClass};

use super::interface::{LOG_WORDS, RECORDS};
use super::places::Place;
use super::writer::{Id, Scalar, Shape};
use super::{Generator, Value};

/// Of constructs in constructs.
const DEEPEST: u32 = 3;

impl Generator {
    /// At most `count` of them.
    pub(super) fn statements(&mut self, count: u32, depth: u32) {
        for _ in 0..count {
            if self.budget == 0 {
                break;
            }
            self.budget -= 1;
            if depth < DEEPEST && self.rng.u32(..5) < 2 {
                self.construct(depth + 1)
            } else {
                self.statement(depth)
            }
        }
    }

    pub(super) fn statement(&mut self, depth: u32) {
        match self.rng.u32(..20) {
            0 => drop(self.local_variable()),
            1..=3 if !self.functions.is_empty() => self.call(),
            4 => self.copy(),
            5 => self.atomic(),
            13 | 14 if self.is_kernel() => self.access_by_bytes(),
            6 | 7 if self.features.barriers && self.is_uniform && depth == 0 => self.exchange(),
            8 if self.features.images => {
                let ty = self.w.numbers(Scalar::FLOAT, 4);
                let (colour, [image, coordinate]) = (self.value(ty, 1), self.own_texel().unwrap_or_default());
                self.w.act(Op::ImageWrite, &[image, coordinate, colour]);
            }
            9 if depth > 0 && self.is(ExecutionModel::Fragment) && self.features.minor == 6 => {
                self.w.require(Capability::DemoteToHelperInvocation);
                self.w.act(Op::DemoteToHelperInvocation, &[]);
            }
            8..=12 => {
                let ty = self.any_type();
                let id = self.value(ty, 3);
                self.show(Value { id, ty });
            }
            _ => {
                let place = self.place(true, None);
                let place = self.punned(place);
                if place.is_readable && self.rng.bool() {
                    self.load(place);
                }
                let value = self.value(place.ty, 2);
                self.store(place, value);
            }
        }
    }

    fn call(&mut self) {
        let function = self.functions[self.rng.usize(..self.functions.len())].clone();
        let mut operands = vec![function.id];
        for (ty, is_pointer) in function.parameters {
            // Two of a shader's parameters may not be one variable.
            let is_fitting = |place: &&Place| {
                place.ty == ty && place.class == StorageClass::Function && !operands.contains(&place.pointer)
            };
            operands.push(match self.places.iter().rfind(is_fitting).copied() {
                _ if !is_pointer => self.value(ty, 1),
                found => found.unwrap_or_else(|| self.local_variable_of(ty)).pointer,
            });
        }
        let void = self.w.intern(Op::TypeVoid, None, &[]);
        let id = self.w.emit(Op::FunctionCall, function.result.unwrap_or(void), &operands);
        if let Some(ty) = function.result {
            self.scope.push(Value { id, ty });
            self.show(Value { id, ty });
        }
    }

    fn copy(&mut self) {
        let target = self.place(true, None);
        let source = self.place(false, Some(target.ty));
        let is_plain = |place: Place| place.class != StorageClass::PhysicalStorageBuffer;
        if source.ty == target.ty && is_plain(source) && is_plain(target) {
            self.w.act(Op::CopyMemory, &[target.pointer, source.pointer]);
        }
    }

    /// A copy of some bytes, or a vector that is loaded from an array or stored to it.
    fn access_by_bytes(&mut self) {
        let (target, source) = (self.place(true, None), self.place(false, None));
        let mut least_bytes = |mut ty: Id| loop {
            match *self.w.shape(ty) {
                Shape::Numbers(scalar, lanes) => break scalar.width() / 8 * lanes,
                _ => ty = self.w.parts(ty)[0],
            }
        };
        let bytes = least_bytes(target.ty).min(least_bytes(source.ty));
        let (&Shape::Numbers(scalar, lanes @ 2..), true) = (self.w.shape(target.ty), self.rng.bool()) else {
            if target.class != source.class && bytes > 0 {
                let size =
                    if self.one_in(3) { self.below(bytes + 1) } else { self.w.uint(self.rng.u32(1..=bytes)) };
                self.w.act(Op::CopyMemorySized, &[target.pointer, source.pointer, size]);
            }
            return;
        };
        let (lane, void) = (self.w.numbers(scalar, 1), self.w.intern(Op::TypeVoid, None, &[]));
        let (pointer_type, zero) = (
            self.w.pointer(target.class, lane),
            self.w.splat(Scalar::Int { width: 64, is_signed: false }, 1, 0),
        );
        let (pointer, set) =
            (self.w.emit(Op::Bitcast, pointer_type, &[target.pointer]), self.interface.extended_set);
        let loaded = self.named(Op::ExtInst, target.ty, &[set, OpenCl::vloadn.0, zero, pointer, lanes]);
        let value = self.value(target.ty, 2);
        self.w.emit(Op::ExtInst, void, &[set, OpenCl::vstoren.0, value, zero, pointer]);
        self.show(loaded);
    }

    /// A sum of all invocations, whose result nobody uses; or any atomic on the invocation's own word.
    fn atomic(&mut self) {
        let (uint, scope, relaxed) =
            (self.w.numbers(Scalar::UINT, 1), self.w.uint(Scope::Device.0), self.w.uint(0));
        let value = self.value(uint, 1);
        if let Some(counter) = self.interface.counter.filter(|_| self.rng.bool()) {
            let pointer = self.chain(Place::variable(counter, uint, StorageClass::StorageBuffer), &[relaxed]);
            self.w.emit(Op::AtomicIAdd, uint, &[pointer, scope, relaxed, value]);
        } else if let Some(word) = self.log_word() {
            let op = self.pick(&[Op::AtomicIAdd, Op::AtomicExchange, Op::AtomicUMax, Op::AtomicXor]);
            let old = self.w.emit(op, uint, &[word.pointer, scope, relaxed, value]);
            // A helper's is undefined.
            self.scope.extend((!self.is(ExecutionModel::Fragment)).then_some(Value { id: old, ty: uint }));
        }
    }

    /// Each invocation gives a value, and takes another's.
    fn exchange(&mut self) {
        let (Some(shared), uint) = (self.interface.shared, self.w.numbers(Scalar::UINT, 1)) else { return };
        let semantics = (MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory).0;
        let barrier = [Scope::Workgroup.0, Scope::Workgroup.0, semantics].map(|number| self.w.uint(number));
        let (words, value) = (Place::variable(shared, uint, StorageClass::Workgroup), self.value(uint, 2));
        let own = Place { pointer: self.chain(words, &[self.own]), ..words };
        self.store(own, value);
        self.w.act(Op::ControlBarrier, &barrier);
        let index = self.below(RECORDS);
        let other = Place { pointer: self.chain(words, &[index]), ..words };
        let taken = self.load(other);
        self.w.act(Op::ControlBarrier, &barrier);
        self.show(taken);
    }

    fn log_word(&mut self) -> Option<Place> {
        let (log, ty) = (self.interface.log?, self.w.numbers(Scalar::UINT, 1));
        self.interface.next_log_word += 1;
        let indexes = [self.w.uint(0), self.own, self.w.uint(self.interface.next_log_word % LOG_WORDS)];
        let word = Place { ty, ..log };
        Some(Place { pointer: self.chain(word, &indexes[usize::from(self.is_kernel())..]), ..word })
    }

    /// Mixes a part of the value into the invocation's log.
    pub(super) fn show(&mut self, mut value: Value) {
        let Some(word) = self.log_word() else { return };
        while !self.w.parts(value.ty).is_empty() {
            let (path, ty) = self.path(value.ty, None);
            value =
                Value { id: self.w.emit(Op::CompositeExtract, ty, &[&[value.id], &path[..]].concat()), ty };
        }
        let &Shape::Numbers(scalar, _) = self.w.shape(value.ty) else { return };
        let mut bits = match scalar {
            Scalar::Bool => {
                let [one, two] = [1, 2].map(|number| self.w.uint(number));
                self.w.emit(Op::Select, word.ty, &[value.id, one, two])
            }
            Scalar::Float { .. } => {
                let float = self.convert(value.id, scalar, Scalar::FLOAT, 1);
                self.w.emit(Op::Bitcast, word.ty, &[float])
            }
            Scalar::Int { .. } => self.convert(value.id, scalar, Scalar::UINT, 1),
        };
        if self.loop_depth > 0 || self.interface.next_log_word > LOG_WORDS {
            let (old, factor) = (self.w.emit(Op::Load, word.ty, &[word.pointer]), self.w.uint(31));
            let scaled = self.w.emit(Op::IMul, word.ty, &[old, factor]);
            bits = self.w.emit(Op::IAdd, word.ty, &[scaled, bits]);
        }
        self.w.act(Op::Store, &[word.pointer, bits]);
    }

    /// At the end: what the variables hold, and the newest values.
    pub(super) fn show_state(&mut self) {
        let newest: Vec<Value> = self.scope.iter().rev().take(2).copied().collect();
        for place in self.places.clone() {
            if matches!(place.class, StorageClass::Function | StorageClass::Private) && place.is_writable {
                let value = self.load(place);
                self.show(value);
            } else if place.class == StorageClass::Output && self.rng.bool() {
                let value = self.value(place.ty, 1);
                self.store(place, value);
            }
        }
        newest.into_iter().for_each(|value| self.show(value));
    }
}

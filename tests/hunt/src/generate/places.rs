//! Variables, and pointers into them.

use spvforge::ir::grammar::{MemoryAccess, Op, StorageClass};

use super::writer::{Id, Scalar, Section, Shape};
use super::{Generator, Value};

#[derive(Clone, Copy)]
pub struct Place {
    pub pointer: Id,
    pub ty: Id,
    pub class: StorageClass,
    pub is_readable: bool,
    pub is_writable: bool,
    /// Which index of a chain must be the invocation's own number, so that there is no race.
    pub own_depth: Option<usize>,
}

impl Place {
    pub fn variable(pointer: Id, ty: Id, class: StorageClass) -> Self {
        Self { pointer, ty, class, is_readable: true, is_writable: true, own_depth: None }
    }
}

impl Generator {
    pub(super) fn local_variable(&mut self) -> Place {
        let ty = self.any_type();
        self.local_variable_of(ty)
    }

    /// It has a value, by an initializer or by a store; or seldom none.
    pub(super) fn local_variable_of(&mut self, ty: Id) -> Place {
        let initializer = self.one_in(3).then(|| self.constant(ty));
        let place = self.unset_variable(ty, initializer);
        if initializer.is_none() && !self.one_in(60) {
            let value = self.value(ty, 1);
            self.store(place, value);
        }
        self.places.push(place);
        place
    }

    pub(super) fn unset_variable(&mut self, ty: Id, initializer: Option<Id>) -> Place {
        let (pointer, id) = (self.w.pointer(StorageClass::Function, ty), self.w.id());
        self.w.put(
            Section::Variables,
            Op::Variable,
            &[&[pointer, id, StorageClass::Function.0], initializer.as_slice()],
        );
        Place::variable(id, ty, StorageClass::Function)
    }

    /// One of the two addresses among the push constants, which may be chosen at run time.
    fn addressed(&mut self) -> Option<Place> {
        let (variable, ty, block) = self.interface.addresses?;
        let pointer_type = self.w.pointer(StorageClass::PushConstant, ty);
        let [first, second] = [0, 1].map(|member| {
            let member = self.w.uint(member);
            let pointer = self.w.emit(Op::AccessChain, pointer_type, &[variable, member]);
            self.w.emit(Op::Load, ty, &[pointer])
        });
        let pointer = if self.one_in(3) {
            let condition = self.condition(0);
            self.w.emit(Op::Select, ty, &[condition, first, second])
        } else {
            self.pick(&[first, second])
        };
        Some(Place {
            own_depth: Some(1),
            ..Place::variable(pointer, block, StorageClass::PhysicalStorageBuffer)
        })
    }

    /// Some part of some variable. It is of the type `wanted` if that is easily found.
    pub(super) fn place(&mut self, is_written: bool, wanted: Option<Id>) -> Place {
        let fitting: Vec<Place> = self
            .places
            .iter()
            .copied()
            .filter(|place| if is_written { place.is_writable } else { place.is_readable })
            .collect();
        let exact: Vec<Place> = fitting.iter().copied().filter(|place| Some(place.ty) == wanted).collect();
        let root = match self.features.addresses && self.one_in(4) {
            true => self.addressed(),
            false if !exact.is_empty() && self.rng.bool() => Some(self.pick(&exact)),
            // The newest are the most local.
            false => (!fitting.is_empty())
                .then(|| fitting[self.rng.usize(..fitting.len()).max(self.rng.usize(..fitting.len()))]),
        };
        let root = root.unwrap_or_else(|| self.local_variable());
        let place = self.descend(root, wanted);
        let may_vary = self.is_kernel()
            || place.class == StorageClass::StorageBuffer
                && matches!(self.w.shape(place.ty), Shape::Numbers(_, 1));
        if !(self.features.variable_pointers && may_vary && self.one_in(5)) {
            return place;
        }
        let other = self.descend(root, Some(place.ty));
        if other.ty != place.ty || self.holds_matrix(root.ty) {
            return place;
        }
        let (ty, condition) = (self.w.pointer(place.class, place.ty), self.condition(1));
        Place { pointer: self.w.emit(Op::Select, ty, &[condition, place.pointer, other.pointer]), ..place }
    }

    /// The type and all types in it.
    fn contents(&mut self, ty: Id) -> Vec<Id> {
        let (mut all, mut next) = (vec![ty], 0);
        while let Some(&ty) = all.get(next) {
            let mut parts = self.w.parts(ty);
            parts.dedup();
            all.extend(parts);
            next += 1;
        }
        all
    }

    fn holds_matrix(&mut self, ty: Id) -> bool {
        self.contents(ty).into_iter().any(|ty| matches!(self.w.shape(ty), Shape::Matrix(_)))
    }

    fn descend(&mut self, root: Place, wanted: Option<Id>) -> Place {
        let (mut place, mut indexes, mut depth) = (root, Vec::new(), 0);
        let is_host = !matches!(
            root.class,
            StorageClass::Function | StorageClass::Private | StorageClass::Input | StorageClass::Output
        );
        loop {
            let parts = self.w.parts(place.ty);
            let is_numbers = matches!(self.w.shape(place.ty), Shape::Numbers(..));
            let may_stop = !is_host
                || is_numbers
                || depth > 1 && root.class != StorageClass::PushConstant && self.one_in(4);
            if parts.is_empty()
                || may_stop && (Some(place.ty) == wanted || wanted.is_none() && self.rng.bool())
            {
                break;
            }
            let usable: Vec<usize> =
                (0..parts.len()).filter(|&at| *self.w.shape(parts[at]) != Shape::Other).collect();
            let at = usable
                .iter()
                .copied()
                .find(|&at| Some(parts[at]) == wanted && parts[0] != parts[parts.len() - 1])
                .unwrap_or_else(|| self.pick(&usable));
            let is_fixed = matches!(self.w.shape(place.ty), Shape::Struct(_))
                || root.class == StorageClass::PushConstant;
            indexes.push(match root.own_depth {
                Some(own) if own == depth => self.own,
                _ if is_fixed || !self.one_in(if is_numbers { 8 } else { 3 }) => self.w.uint(at as u32),
                _ => self.below(parts.len() as u32),
            });
            (place.ty, depth) = (parts[at], depth + 1);
            if self.one_in(8) {
                place.pointer = self.chain(place, &std::mem::take(&mut indexes));
            }
        }
        Place { pointer: self.chain(place, &indexes), own_depth: None, ..place }
    }

    /// From `place.pointer` to a `place.ty`.
    pub(super) fn chain(&mut self, place: Place, indexes: &[Id]) -> Id {
        if indexes.is_empty() {
            return place.pointer;
        }
        let ty = self.w.pointer(place.class, place.ty);
        if self.is_kernel() && self.rng.bool() {
            let zero = self.w.uint(0);
            return self.w.emit(Op::InBoundsPtrAccessChain, ty, &[&[place.pointer, zero], indexes].concat());
        }
        let op = self.pick(&[Op::AccessChain, Op::AccessChain, Op::InBoundsAccessChain]);
        self.w.emit(op, ty, &[&[place.pointer], indexes].concat())
    }

    /// A number that is computed, and less than `count`.
    pub(super) fn below(&mut self, count: u32) -> Id {
        let uint = self.w.numbers(Scalar::UINT, 1);
        let value = self.value(uint, 0);
        let (op, limit) = if count.is_power_of_two() && self.rng.bool() {
            (Op::BitwiseAnd, count - 1)
        } else {
            (Op::UMod, count)
        };
        let limit = self.w.uint(limit);
        self.w.emit(op, uint, &[value, limit])
    }

    fn memory_operands(&mut self, place: Place) -> Vec<u32> {
        if place.class == StorageClass::PhysicalStorageBuffer {
            let contents = self.contents(place.ty);
            let width =
                |ty| if let Shape::Numbers(scalar, _) = self.w.shape(ty) { scalar.width() } else { 8 };
            vec![MemoryAccess::Aligned.0, contents.into_iter().map(width).max().unwrap_or(8) / 8]
        } else {
            let may_be_volatile =
                matches!(place.class, StorageClass::StorageBuffer | StorageClass::CrossWorkgroup);
            Vec::from_iter((may_be_volatile && self.one_in(40)).then_some(MemoryAccess::Volatile.0))
        }
    }

    pub(super) fn load(&mut self, place: Place) -> Value {
        let operands = [vec![place.pointer], self.memory_operands(place)].concat();
        self.named(Op::Load, place.ty, &operands)
    }

    pub(super) fn store(&mut self, place: Place, value: Id) {
        let operands = [vec![place.pointer, value], self.memory_operands(place)].concat();
        self.w.act(Op::Store, &operands);
    }

    /// A kernel reads or writes the first bytes of a number as a narrower one.
    pub(super) fn punned(&mut self, place: Place) -> Place {
        let &Shape::Numbers(scalar @ (Scalar::Int { .. } | Scalar::Float { .. }), _) = self.w.shape(place.ty)
        else {
            return place;
        };
        let other = self.number_scalar();
        if !self.is_kernel()
            || other.width() > scalar.width()
            || place.class == StorageClass::UniformConstant
            || !self.one_in(6)
        {
            return place;
        }
        let ty = self.w.numbers(other, 1);
        let pointer_type = self.w.pointer(place.class, ty);
        if ty == place.ty {
            place
        } else {
            Place { pointer: self.w.emit(Op::Bitcast, pointer_type, &[place.pointer]), ty, ..place }
        }
    }
}

//! Selections, switches, loops and early exits. A kernel's have no merge instructions, and it may jump anywhere.

use spvforge::ir::grammar::{ExecutionModel, LoopControl, Op, SelectionControl};

use super::writer::{Id, Scalar};
use super::{Exits, Generator, Value};

impl Generator {
    fn begin(&mut self, label: Id) {
        self.label = label;
        self.w.act(Op::Label, &[label]);
    }

    fn labels<const COUNT: usize>(&mut self) -> [Id; COUNT] {
        std::array::from_fn(|_| self.w.id())
    }

    fn selection_merge(&mut self, merge: Id) {
        if !self.is_kernel() {
            let control = self.pick(&[
                SelectionControl::None,
                SelectionControl::None,
                SelectionControl::None,
                SelectionControl::Flatten,
            ]);
            self.w.act(Op::SelectionMerge, &[merge, control.0]);
        }
    }

    pub(super) fn leave(&mut self) {
        match self.result {
            Some(ty) => {
                let value = self.value(ty, 1);
                self.w.act(Op::ReturnValue, &[value]);
            }
            None => self.w.act(Op::Return, &[]),
        }
    }

    pub(super) fn construct(&mut self, depth: u32) {
        let was_uniform = std::mem::replace(&mut self.is_uniform, false);
        match self.rng.u32(..12) {
            0..=3 => self.selection(depth),
            4 => self.switch(depth),
            5 if self.is_kernel() => self.tangle(depth),
            5..=8 if self.loop_depth < 2 => self.counted_loop(depth),
            _ => self.early_exit(depth),
        }
        self.is_uniform = was_uniform;
    }

    /// The statements of an arm, then its values for the phis. Returns those, and the block that it ends in.
    fn arm(&mut self, types: &[Id], depth: u32, next: Id) -> (Vec<Id>, Id) {
        self.scoped(|this| {
            let count = this.rng.u32(usize::from(types.is_empty()) as u32..3);
            this.statements(count, depth);
            let values = types.iter().map(|&ty| this.value(ty, 1)).collect();
            this.w.act(Op::Branch, &[next]);
            (values, this.label)
        })
    }

    fn phis(&mut self, types: &[Id], arms: &[(Vec<Id>, Id)]) {
        let mut results = Vec::new();
        for (at, &ty) in types.iter().enumerate() {
            let incoming: Vec<Id> = arms.iter().flat_map(|(values, from)| [values[at], *from]).collect();
            results.push(self.named(Op::Phi, ty, &incoming));
        }
        results.into_iter().take(1).for_each(|value| self.show(value));
    }

    fn phi_types(&mut self) -> Vec<Id> {
        (0..self.rng.usize(..3)).map(|_| self.any_type()).collect()
    }

    fn selection(&mut self, depth: u32) {
        let ([then, otherwise, merge], types, has_else) = (self.labels(), self.phi_types(), self.rng.bool());
        let skipping: Vec<Id> = types.iter().filter(|_| !has_else).map(|&ty| self.value(ty, 0)).collect();
        let condition = self.condition(2);
        let mut arms = Vec::from_iter((!has_else).then_some((skipping, self.label)));
        self.selection_merge(merge);
        self.w.act(Op::BranchConditional, &[condition, then, if has_else { otherwise } else { merge }]);
        // Arms that begin or end alike have something to share.
        let twin = self.one_in(4).then(|| (self.rng.clone(), self.interface.next_log_word));
        for label in [then, otherwise].into_iter().take(1 + usize::from(has_else)) {
            self.begin(label);
            if let Some((rng, word)) = twin.clone() {
                let resumed = self.rng.u64(..) ^ u64::from(label);
                (self.rng, self.interface.next_log_word) = (rng, word);
                self.scoped(|this| this.statement(depth));
                self.rng.seed(resumed);
            }
            arms.push(self.arm(&types, depth, merge));
        }
        self.begin(merge);
        self.phis(&types, &arms);
    }

    fn switch(&mut self, depth: u32) {
        let (selector, merge, types) = (self.below(5), self.w.id(), self.phi_types());
        let cases: Vec<Id> = (0..self.rng.usize(1..=3)).map(|_| self.w.id()).collect();
        let skipping: Vec<Id> = types.iter().map(|&ty| self.value(ty, 0)).collect();
        let mut arms = vec![(skipping, self.label)];
        // Without phis a `break` may leave it. Two values share the last case.
        let outer = self.exits;
        self.exits.merge = types.is_empty().then_some(merge);
        let targets = cases.iter().chain(cases.last()).zip(0..).flat_map(|(&label, value)| [value, label]);
        let operands: Vec<u32> = [selector, merge].into_iter().chain(targets).collect();
        self.selection_merge(merge);
        self.w.act(Op::Switch, &operands);
        for (at, &case) in cases.iter().enumerate() {
            self.begin(case);
            match cases.get(at + 1).filter(|_| self.rng.u32(..3) == 0) {
                Some(&next) => drop(self.arm(&[], depth, next)),
                None => arms.push(self.arm(&types, depth, merge)),
            }
        }
        self.exits = outer;
        self.begin(merge);
        self.phis(&types, &arms);
    }

    fn early_exit(&mut self, depth: u32) {
        let may_kill = self.is(ExecutionModel::Fragment) && self.one_in(3);
        let target =
            [self.exits.merge, self.exits.continuing][self.rng.usize(..2)].filter(|_| self.rng.u32(..4) != 0);
        if target.is_none() && !self.may_return {
            return self.statement(depth);
        }
        let ([then, merge], condition) = (self.labels(), self.condition(2));
        if let Some(target) = target.filter(|_| self.rng.bool()) {
            self.w.act(Op::BranchConditional, &[condition, target, merge]);
            return self.begin(merge);
        }
        self.selection_merge(merge);
        self.w.act(Op::BranchConditional, &[condition, then, merge]);
        self.begin(then);
        self.scoped(|this| {
            let count = this.rng.u32(..2);
            this.statements(count, depth);
            match target {
                Some(target) => this.w.act(Op::Branch, &[target]),
                None if may_kill => {
                    this.w.act(if this.features.minor == 6 { Op::TerminateInvocation } else { Op::Kill }, &[])
                }
                None => this.leave(),
            }
        });
        self.begin(merge);
    }

    /// The first value, the step with its operand, and the test with its bound, of a loop that runs a few times.
    fn schedule(&mut self, scalar: Scalar) -> (Id, (Op, Id), (Op, Id)) {
        let (trips, step) = (self.pick(&[0, 1, 2, 3, 4, 4, 5, 8, 12]), self.pick(&[1, 1, 1, 2, 3]));
        let edge = 1_u64 << (scalar.width() - 1);
        let low = self.pick(&[0, 0, 0, 1, 5, edge - 41, 2_u64.wrapping_neg()]);
        let (high, is_signed) = (low.wrapping_add(trips * step), low > edge || self.rng.bool());
        let [low, high, one, step] = [low, high, 1, step].map(|bits| self.w.splat(scalar, 1, bits));
        let [less, at_most, greater] = match is_signed {
            true => [Op::SLessThan, Op::SLessThanEqual, Op::SGreaterThan],
            false => [Op::ULessThan, Op::ULessThanEqual, Op::UGreaterThan],
        };
        match self.rng.u32(..8) {
            0 => (high, (Op::ISub, step), (greater, low)),
            1 => (low, (Op::IAdd, step), (at_most, high)),
            2 => (one, (Op::ShiftLeftLogical, one), (Op::ULessThan, self.w.splat(scalar, 1, 4 * trips))),
            3..=5 if scalar == Scalar::UINT => (self.w.uint(0), (Op::IAdd, step), (less, self.below(8))),
            _ => (low, (Op::IAdd, step), (less, high)),
        }
    }

    fn counted_loop(&mut self, depth: u32) {
        let [header, test, body, continuing, merge] = self.labels();
        let scalar = Some(self.number_scalar())
            .filter(|scalar| scalar.is_int() && self.rng.bool())
            .unwrap_or(Scalar::UINT);
        let (counter_type, boolean) = (self.w.numbers(scalar, 1), self.w.numbers(Scalar::Bool, 1));
        let (first, (advance, step), (compare, bound)) = self.schedule(scalar);
        let variable = self.one_in(3).then(|| self.unset_variable(counter_type, None));
        variable.into_iter().for_each(|place| self.store(place, first));
        let mut carried: Vec<Value> =
            self.phi_types().into_iter().map(|ty| Value { id: self.value(ty, 0), ty }).collect();
        carried.extend(variable.is_none().then_some(Value { id: first, ty: counter_type }));
        let (entry, tests_last) = (self.label, advance == Op::IAdd && self.one_in(4));
        self.w.act(Op::Branch, &[header]);
        self.begin(header);
        let mut patches = Vec::new();
        for value in &mut carried {
            *value = self.named(Op::Phi, value.ty, &[value.id, entry, 0, continuing]);
            patches.push(self.w.position() - 2);
        }
        let counter = variable.map_or_else(|| carried[carried.len() - 1].id, |place| self.load(place).id);
        let in_header =
            (!tests_last && self.rng.bool()).then(|| self.w.emit(compare, boolean, &[counter, bound]));
        if !self.is_kernel() {
            let control = self.pick(&[
                LoopControl::None,
                LoopControl::None,
                LoopControl::Unroll,
                LoopControl::Unroll,
                LoopControl::DontUnroll,
            ]);
            self.w.act(Op::LoopMerge, &[merge, continuing, control.0]);
        }
        match in_header {
            Some(goes_on) => self.w.act(Op::BranchConditional, &[goes_on, body, merge]),
            None if tests_last => self.w.act(Op::Branch, &[body]),
            None => {
                self.w.act(Op::Branch, &[test]);
                self.begin(test);
                let goes_on = self.w.emit(compare, boolean, &[counter, bound]);
                self.w.act(Op::BranchConditional, &[goes_on, body, merge]);
            }
        }

        self.begin(body);
        let outer =
            std::mem::replace(&mut self.exits, Exits { merge: Some(merge), continuing: Some(continuing) });
        self.loop_depth += 1;
        self.scoped(|this| {
            // These come before any `continue`, so they reach the latch.
            let others = carried.len() - usize::from(variable.is_none());
            let mut next: Vec<Id> = carried[..others].iter().map(|value| this.value(value.ty, 2)).collect();
            let count = this.rng.u32(1..4);
            this.scoped(|this| this.statements(count, depth));
            this.w.act(Op::Branch, &[continuing]);
            this.begin(continuing);
            if this.one_in(5) {
                this.scoped(|this| this.statement(depth));
            }
            let advanced = this.w.emit(advance, counter_type, &[counter, step]);
            variable.map_or_else(|| next.push(advanced), |place| this.store(place, advanced));
            patches.iter().zip(next).for_each(|(&position, value)| this.w.patch(position, value));
            if tests_last {
                let goes_on = this.w.emit(compare, boolean, &[advanced, bound]);
                this.w.act(Op::BranchConditional, &[goes_on, header, merge]);
            } else {
                this.w.act(Op::Branch, &[header]);
            }
        });
        (self.exits, self.loop_depth) = (outer, self.loop_depth - 1);
        self.begin(merge);
        carried.into_iter().take(2).for_each(|value| self.show(value));
    }

    /// Blocks that jump among each other, also into the middle of a cycle, until their fuel is spent.
    fn tangle(&mut self, depth: u32) {
        let (uint, boolean) = (self.w.numbers(Scalar::UINT, 1), self.w.numbers(Scalar::Bool, 1));
        let (fuel, [zero, one, six]) =
            (self.unset_variable(uint, None), [0, 1, 6].map(|number| self.w.uint(number)));
        self.store(fuel, six);
        let blocks: Vec<Id> = (0..self.rng.usize(3..=5)).map(|_| self.w.id()).collect();
        self.loop_depth += 1;
        for (at, &next) in blocks.iter().enumerate() {
            self.scoped(|this| {
                if at > 0 {
                    this.statements(1, depth + 1);
                }
                let (left, wanted) = (this.w.emit(Op::Load, uint, &[fuel.pointer]), this.condition(1));
                let (less, has_fuel) = (
                    this.w.emit(Op::ISub, uint, &[left, one]),
                    this.w.emit(Op::SGreaterThan, boolean, &[left, zero]),
                );
                this.store(fuel, less);
                let (jumps, target) =
                    (this.w.emit(Op::LogicalAnd, boolean, &[has_fuel, wanted]), this.pick(&blocks));
                this.w.act(Op::BranchConditional, &[jumps, target, next]);
            });
            self.begin(next);
        }
        self.loop_depth -= 1;
    }
}

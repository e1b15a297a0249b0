//! Operations that need blocks of their own. Each is a function, so that its caller's blocks stay as they are.

use spvforge_plugin_api::grammar::{FunctionControl, Op, StorageClass};

use super::{Ty, Update, Val, Writer};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Routine {
    /// Takes a condition and two values of a type that `OpSelect` refuses.
    Choose(Ty),
    /// Takes the `CLK_` bits of a sampler that are not constant.
    Sampler,
    /// Takes a condition, a pointer and a value. An alignment of 0 is the type's.
    StoreUnless { pointer: Ty, ty: Ty, alignment: u32 },
    /// Takes a condition, a pointer, and what it gives in place of the value there.
    LoadUnless { pointer: Ty, ty: Ty, alignment: u32 },
    /// Takes a pointer and an operand. The semantics are those of success and of failure.
    Update { pointer: Ty, ty: Ty, update: Update, scope: u32, semantics: [u32; 2] },
    /// Takes a pointer to bytes, a byte and a count.
    Fill { storage: StorageClass, is_volatile: bool },
    /// Takes a target, a source that may overlap it, and a count.
    Move { storage: StorageClass, is_volatile: bool },
}

impl Writer {
    fn signature(&self, routine: Routine) -> (Ty, Vec<Ty>) {
        let bytes = |storage| Ty::pointer(storage, Ty::BYTE);
        match routine {
            Routine::Choose(ty) => (ty, vec![Ty::BOOL, ty, ty]),
            Routine::Sampler => (Ty::Sampler, vec![Ty::INT]),
            Routine::StoreUnless { pointer, ty, .. } => (Ty::Void, vec![Ty::BOOL, pointer, ty]),
            Routine::LoadUnless { pointer, ty, .. } => (ty, vec![Ty::BOOL, pointer, ty]),
            Routine::Update { pointer, ty, .. } => (ty, vec![pointer, ty]),
            Routine::Fill { storage, .. } => (Ty::Void, vec![bytes(storage), Ty::BYTE, self.size_type()]),
            Routine::Move { storage, .. } => {
                (Ty::Void, vec![bytes(storage), bytes(storage), self.size_type()])
            }
        }
    }

    pub fn call_routine(&self, routine: Routine, arguments: &[Val]) -> Val {
        let known = self.routines.borrow().iter().find(|(other, _)| *other == routine).map(|found| found.1);
        let id = known.unwrap_or_else(|| {
            let id = self.new_id();
            self.routines.borrow_mut().push((routine, id));
            id
        });
        self.call(id, self.signature(routine).0, arguments)
    }

    /// llvm-spirv 15, through which drivers read kernels, fails on a constant sampler in a phi. Any sampler
    /// may become one by inlining, so it passes through a call.
    pub fn for_phi(&self, value: Val) -> Val {
        if value.ty == Ty::Sampler { self.select(self.constant(Ty::BOOL, 1), value, value) } else { value }
    }

    pub(super) fn define_routines(&self) {
        for (routine, id) in self.routines.take() {
            let (result, types) = self.signature(routine);
            // Inlining would make a phi of samplers; see `for_phi`.
            let control =
                if result == Ty::Sampler { FunctionControl::DontInline } else { FunctionControl::None };
            let parameters = self.begin_function(id, control, result, &types);
            self.begin_block(self.new_id());
            match (routine, &parameters[..]) {
                (Routine::Choose(_), &[condition, if_true, if_false]) => {
                    self.return_case(self.bool_to_number(Ty::INT, condition, 1), if_false, &[(1, if_true)]);
                }
                (Routine::Sampler, &[bits]) => {
                    let cases: Vec<_> =
                        (0..64).filter_map(|bits| Some((bits, self.sampler(bits.into())?))).collect();
                    self.return_case(bits, cases[0].1, &cases[1..]);
                }
                (Routine::StoreUnless { ty, alignment, .. }, &[condition, pointer, value]) => {
                    self.return_if(condition, Op::Return, &[]);
                    self.effect(
                        Op::Store,
                        &[&[pointer.id, value.id], &self.access(ty, alignment, false)[..]].concat(),
                    );
                    self.effect(Op::Return, &[]);
                }
                (Routine::LoadUnless { ty, alignment, .. }, &[condition, pointer, default]) => {
                    self.return_if(condition, Op::ReturnValue, &[default.id]);
                    let value =
                        self.emit_around(Op::Load, ty, &[], &[pointer], &self.access(ty, alignment, false));
                    self.effect(Op::ReturnValue, &[value.id]);
                }
                (Routine::Update { update, scope, semantics, .. }, &[pointer, operand]) => {
                    self.exchange_until_done([pointer, self.int(scope)], semantics, update, operand);
                }
                (Routine::Fill { is_volatile, .. }, &[target, byte, count]) => {
                    self.repeat(count, |index| self.store_byte(target, index, byte, is_volatile));
                }
                (Routine::Move { is_volatile, .. }, &[target, source, count]) => {
                    self.move_bytes(target, source, count, is_volatile);
                }
                _ => unreachable!("the parameters follow the signature"),
            }
            self.end_function();
        }
    }

    fn return_case(&self, selector: Val, default: Val, cases: &[(u32, Val)]) {
        let labels: Vec<u32> = (0..=cases.len()).map(|_| self.new_id()).collect();
        let targets = cases.iter().zip(&labels[1..]).flat_map(|(&(literal, _), &label)| [literal, label]);
        self.effect(Op::Switch, &[selector.id, labels[0]].into_iter().chain(targets).collect::<Vec<_>>());
        for (value, label) in [default].into_iter().chain(cases.iter().map(|case| case.1)).zip(labels) {
            self.begin_block(label);
            self.effect(Op::ReturnValue, &[value.id]);
        }
    }

    fn return_if(&self, condition: Val, op: Op, operands: &[u32]) {
        let [leave, go_on] = [(); 2].map(|()| self.new_id());
        self.effect(Op::BranchConditional, &[condition.id, leave, go_on]);
        self.begin_block(leave);
        self.effect(op, operands);
        self.begin_block(go_on);
    }

    fn exchange_until_done(
        &self,
        [pointer, scope]: [Val; 2],
        semantics: [u32; 2],
        update: Update,
        operand: Val,
    ) {
        let ([again, end], expected) = ([(); 2].map(|()| self.new_id()), self.reserve(operand.ty));
        let first = self.op(Op::AtomicLoad, operand.ty, &[pointer, scope, self.int(0)]);
        self.add_incoming(expected, first, self.current_block());
        self.effect(Op::Branch, &[again]);
        self.begin_block(again);
        self.place_phi(expected);
        let ([success, failure], new) =
            (semantics.map(|bits| self.int(bits)), self.updated(update, expected, operand));
        let old = self.op(
            Op::AtomicCompareExchange,
            operand.ty,
            &[pointer, scope, success, failure, new, expected],
        );
        self.add_incoming(expected, old, again);
        self.effect(Op::BranchConditional, &[self.compare(Op::IEqual, old, expected).id, end, again]);
        self.begin_block(end);
        self.effect(Op::ReturnValue, &[old.id]);
    }

    /// Runs `step` for each index below `count`, then returns.
    fn repeat(&self, count: Val, step: impl FnOnce(Val)) {
        let ([header, body, end], index) = ([(); 3].map(|()| self.new_id()), self.reserve(count.ty));
        self.add_incoming(index, self.zero(count.ty), self.current_block());
        self.effect(Op::Branch, &[header]);
        self.begin_block(header);
        self.place_phi(index);
        self.effect(Op::BranchConditional, &[self.compare(Op::ULessThan, index, count).id, body, end]);
        self.begin_block(body);
        step(index);
        self.add_incoming(index, self.binary_with(Op::IAdd, index, 1), body);
        self.effect(Op::Branch, &[header]);
        self.begin_block(end);
        self.effect(Op::Return, &[]);
    }

    fn store_byte(&self, base: Val, index: Val, byte: Val, is_volatile: bool) {
        let place = self.binary(Op::InBoundsPtrAccessChain, base, index);
        self.effect(Op::Store, &[&[place.id, byte.id], &self.access(Ty::BYTE, 1, is_volatile)[..]].concat());
    }

    /// Goes backwards if the target lies higher, so that no byte is overwritten before it is read.
    fn move_bytes(&self, target: Val, source: Val, count: Val, is_volatile: bool) {
        let [to, from] = [target, source].map(|pointer| self.op(Op::ConvertPtrToU, count.ty, &[pointer]));
        let (is_backwards, last) =
            (self.compare(Op::UGreaterThan, to, from), self.binary_with(Op::ISub, count, 1));
        self.repeat(count, |step| {
            let index = self.select(is_backwards, self.binary(Op::ISub, last, step), step);
            let place = self.binary(Op::InBoundsPtrAccessChain, source, index);
            let byte =
                self.emit_around(Op::Load, Ty::BYTE, &[], &[place], &self.access(Ty::BYTE, 1, is_volatile));
            self.store_byte(target, index, byte, is_volatile);
        });
    }
}

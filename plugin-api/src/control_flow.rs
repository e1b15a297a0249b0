//! Building selections and loops in the middle of a block.

use spvforge_grammar::Op;

use crate::module::Heritage;
use crate::{Args, At, Builder, Id, Literals, Module, flag};

/// Each of these splits the builder's block, and leaves the builder where control flow joins again. They may nest.
/// A shader gets merge instructions and a kernel none. A loop header is [split](Module::split_loop_header) first,
/// and the host [copies](Module::localise_sampled_images) a sampled image to the block that uses it.
///
/// The values that a closure returns must [be joinable](Module::can_be_joined). A split moves the rest of the
/// block, so make many in one block from the last to the first.
impl Builder<'_> {
    /// Runs one of two arms. Both return equally many values, and the result is those of the arm that ran.
    ///
    /// ```
    /// # use spvforge_plugin_api::prelude::*;
    /// # fn divide(b: &mut Builder<'_>, x: Id, y: Id, zero: Id) -> Id {
    /// let is_zero = b.compare(Op::IEqual, y, zero);
    /// b.if_else(is_zero, |_| [zero], |b| [b.binary(Op::UDiv, x, y)])[0]
    /// # }
    /// ```
    pub fn if_else<Values: IntoIterator<Item = Id>>(
        &mut self,
        condition: Id,
        if_true: impl FnOnce(&mut Self) -> Values,
        if_false: impl FnOnce(&mut Self) -> Values,
    ) -> Args {
        let fork = self.fork();
        let [first, second] = [(); 2].map(|()| self.add_arm(fork.join, fork.join));
        self.select_among(&fork, Op::BranchConditional, &[condition, first, second], &[]);
        let arms = [self.fill(first, if_true), self.fill(second, if_false)];
        self.join(&fork, &arms)
    }

    /// Runs the arm whose case equals the integer `selector`; the first also takes every other value. The result is
    /// the values of the arm that ran. The cases must differ, and be values of the selector's type.
    ///
    /// # Panics
    /// If there is no case.
    pub fn switch<Values: IntoIterator<Item = Id>>(
        &mut self,
        selector: Id,
        cases: impl IntoIterator<Item = u32>,
        mut arm: impl FnMut(&mut Self, u32) -> Values,
    ) -> Args {
        let (fork, cases) = (self.fork(), Vec::from_iter(cases));
        let blocks: Vec<Id> = cases.iter().map(|_| self.add_arm(fork.join, fork.join)).collect();
        let words = self.type_of(selector).numeric().map_or(1, |integer| integer.width.div_ceil(32));
        let literals: Literals =
            cases[1..].iter().flat_map(|&case| [case, 0].into_iter().take(words as usize)).collect();
        self.select_among(&fork, Op::Switch, &[&[selector], &blocks[..]].concat(), &literals);
        let arms: Vec<Arm> =
            blocks.into_iter().zip(cases).map(|(block, case)| self.fill(block, |b| arm(b, case))).collect();
        self.join(&fork, &arms)
    }

    /// Runs `body` for each counter `start`, `start + step`, … that is less than `end`, as unsigned integers. The
    /// counter must not wrap around.
    ///
    /// `body` gets the counter and the carried values, which are `initial` at first, and returns their successors.
    /// The result is the last of those.
    ///
    /// ```
    /// # use spvforge_plugin_api::prelude::*;
    /// # fn triangle(b: &mut Builder<'_>, zero: Id, n: Id) -> Id {
    /// b.counted_loop(zero, n, 1, &[zero], |b, counter, sum| [b.binary(Op::IAdd, sum[0], counter)])[0]
    /// # }
    /// ```
    pub fn counted_loop<Values: IntoIterator<Item = Id>>(
        &mut self,
        start: Id,
        end: Id,
        step: u64,
        initial: &[Id],
        body: impl FnOnce(&mut Self, Id, &[Id]) -> Values,
    ) -> Args {
        let Fork { head, join, resume } = self.fork();
        let (origin, header) = (self.origin, self.add_block(At::Before(join)));
        self.add_branch(head, header, origin);
        // The counter needs full precision, whatever the builder stands in for.
        let heritage = std::mem::take(&mut self.heritage);
        // The phis get their values last: one that is relaxed at first need not stay so.
        let carried = self.add_phis(header, heritage, initial.iter().map(|&first| (first, Vec::new())));
        let counter_type = self.ty(start);
        let counter = self.add_phi(header, counter_type, &[]);
        let latch = self.add_arm(join, header);
        // A continue construct of its own leaves the body free to hold any control flow.
        let entry = if self.is_shader() { self.add_arm(latch, latch) } else { latch };

        self.at = At::EndOf(header);
        let goes_on = self.compare(Op::ULessThan, counter, end);
        if self.is_shader() {
            self.emit(Op::LoopMerge, Id::NONE, &[join, latch], &[0]);
        }
        self.emit(Op::BranchConditional, Id::NONE, &[goes_on, entry, join], &[]);

        let back_edge = self.terminator(latch).id;
        self.heritage = heritage;
        let nexts = self.fill(entry, |b| body(b, counter, &carried)).values;
        assert_eq!(nexts.len(), initial.len(), "the body must return one value for each that is carried");
        let (last, step) = (self.parent(back_edge), self.constant(counter_type, &[step]));
        let next = self.insert(At::Before(back_edge), origin, Op::IAdd, counter_type, &[counter, step], &[]);
        self.set_args(counter, &[start, head, next, last]);
        for ((&phi, &first), next) in carried.iter().zip(initial).zip(nexts) {
            self.set_args(phi, &[first, head, next, last]);
        }
        self.at = resume;
        carried
    }

    /// Splits the block at the builder's place, and leaves the first part without a terminator.
    fn fork(&mut self) -> Fork {
        let (mut head, mut first) = match self.at {
            At::Before(inst) => (self.parent(inst), inst),
            At::After(inst) => (self.parent(inst), self.inst(inst).next),
            At::StartOf(block) => (block, self.inst(block).first_child),
            At::EndOf(block) | At::NoteOn(block) => (block, Id::NONE),
        };
        if first.is_none() {
            let join = self.add_block(At::After(head));
            return Fork { head, join, resume: At::EndOf(join) };
        }
        if self.label(head).is_loop_header() {
            let is_at_exit = self.op(first) == Op::LoopMerge || self.has(first, flag::TERMINATOR);
            let header = head;
            head = self.move_out_of_loop_header(header);
            if is_at_exit {
                first = self.inst(head).last_child;
            } else if self.parent(first) == header {
                first = self.inst(head).first_child;
            }
        }
        if let (true, At::Before(exit)) = (self.has(first, flag::TERMINATOR), self.before_exit(head)) {
            first = exit;
        }
        Fork { head, join: self.split_block(first), resume: At::Before(first) }
    }

    /// A block before `next` that only branches to `target`. Being finished, it can be split like any other.
    fn add_arm(&mut self, next: Id, target: Id) -> Id {
        let (origin, block) = (self.origin, self.add_block(At::Before(next)));
        self.add_branch(block, target, origin);
        block
    }

    fn select_among(&mut self, fork: &Fork, op: Op, args: &[Id], literals: &[u32]) {
        self.at = At::EndOf(fork.head);
        if self.is_shader() {
            self.emit(Op::SelectionMerge, Id::NONE, &[fork.join], &[0]);
        }
        self.emit(op, Id::NONE, args, literals);
    }

    fn fill<Values: IntoIterator<Item = Id>>(
        &mut self,
        block: Id,
        code: impl FnOnce(&mut Self) -> Values,
    ) -> Arm {
        let exit = self.terminator(block).id;
        self.at = At::Before(exit);
        let values = code(self).into_iter().collect();
        Arm { values, last: self.parent(exit) }
    }

    fn join(&mut self, fork: &Fork, arms: &[Arm]) -> Args {
        let count = arms[0].values.len();
        assert!(arms.iter().all(|arm| arm.values.len() == count), "the arms must return equally many values");
        self.at = fork.resume;
        let incoming = |place: usize| arms.iter().flat_map(move |arm| [arm.values[place], arm.last]);
        let phis = (0..count).map(|place| (arms[0].values[place], incoming(place).collect()));
        self.add_phis(fork.join, self.heritage, phis)
    }

    /// Each has the type of a value, and these operands. A new phi goes first, so they are made from the last.
    fn add_phis(
        &mut self,
        block: Id,
        heritage: Heritage,
        wanted: impl DoubleEndedIterator<Item = (Id, Vec<Id>)>,
    ) -> Args {
        let mut phis = Args::new();
        for (value, incoming) in wanted.rev() {
            let ty = self.ty(value);
            let phi = self.add_phi(block, ty, &incoming);
            self.hand_on(heritage, phi);
            phis.push(phi);
        }
        phis.reverse();
        phis
    }
}

/// The two parts of a block that was split.
struct Fork {
    head: Id,
    join: Id,
    /// Where the builder goes on.
    resume: At,
}

struct Arm {
    values: Args,
    /// The block that it ends in.
    last: Id,
}

impl Module {
    /// A block can head only one construct. Returns the block that now has the header's code.
    fn move_out_of_loop_header(&mut self, header: Id) -> Id {
        let (needs_merge, terminator) = (!self.can_split_loop_header(header), self.terminator(header).id);
        self.split_loop_header(header);
        if needs_merge {
            let nowhere = self.add_block(At::After(self.parent(terminator)));
            self.insert(At::EndOf(nowhere), Id::NONE, Op::Unreachable, Id::NONE, &[], &[]);
            self.insert(At::Before(terminator), terminator, Op::SelectionMerge, Id::NONE, &[nowhere], &[0]);
        }
        self.terminator(header).targets()[0]
    }
}

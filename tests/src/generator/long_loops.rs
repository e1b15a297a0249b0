//! Loops with many iterations and a small body, for the passes that keep a loop but change it.

use super::Generator;
use super::control_flow::MAX_TRIPS;
use super::places::{Access, WORKING_WORDS};
use super::types::{INT, UINT, Value};

/// Partial unrolling wants at least two rounds of two copies.
pub const FEWEST_TRIPS: usize = 4;

impl Generator {
    pub(super) fn long_loop(&mut self) {
        let trips = self.rng.usize(FEWEST_TRIPS..=19).min(MAX_TRIPS / self.frame.place.trips);
        let (counter, value) = (self.fresh_name("i"), self.pick(&[UINT, INT]));
        let [start, test, step] = self.counting_header(&counter, value, trips as i64);
        let follower = self.fresh_name("j");
        let (first, stride) = (self.rng.i64(-9..9), self.pick(&[1, 1, 1, -1, 2, 3]));
        self.line(format!("{start};"));
        self.line(format!("int {follower} = {};", self.splat(INT, first)));
        let steps = format!("{step}, {follower} += {}", self.splat(INT, stride));

        // Made before the counters are in scope, so that they do not depend on them.
        let (invariant, choice) = (self.invariant_word(), self.uniform_condition());
        self.declare(&counter, value.into(), false);
        self.declare(&follower, INT.into(), false);
        let tests_last = self.chance(25);
        self.line(if tests_last { "do {".into() } else { format!("for (; {test}; {steps}) {{") });
        self.scope(|generator| {
            generator.enter_loop(trips);
            generator.frame.place.can_break = true;
            generator.frame.place.can_continue = true;
            generator.frame.place.depth += 1;
            for _ in 0..generator.rng.usize(2..=4) {
                let (name, value) = generator.pick(&[(&counter, value), (&follower, INT)]);
                generator.long_loop_statement(name, value, &invariant, &choice);
            }
        });
        self.line(if tests_last { format!("}} while ({steps}, {test});") } else { "}".into() });
        self.line(format!("digest += uint_of({counter}) * 3u + uint_of({follower});"));
    }

    fn long_loop_statement(&mut self, counter: &str, value: Value, invariant: &str, choice: &str) {
        self.frame.cost.size += 4 * self.frame.place.copies;
        match self.rng.u32(..10) {
            0..2 => self.line(format!("digest = digest * 31u + {invariant};")),
            2..5 => {
                self.line(format!("if ({choice}) {{"));
                self.line(format!("digest = digest * 5u + uint_of({counter});"));
                if self.chance(30) {
                    self.jump();
                } else if self.chance(50) {
                    self.line("} else {");
                    self.scope(Self::statement);
                }
                self.line("}");
            }
            5..7 => {
                let (operator, number) = match self.pick(&["/", "<", "<=", ">", ">=", "==", "!="]) {
                    "/" => ("/", self.pick(&[2, 4, 8])),
                    comparison => (comparison, self.rng.i64(-3..20)),
                };
                let number = self.splat(value, number);
                self.line(format!("digest = digest * 31u + uint_of({counter} {operator} {number});"));
            }
            7 if !self.frame.is_pure => {
                self.line(format!("DATA(uint_of({counter}) % {WORKING_WORDS}u) += digest;"));
            }
            _ => self.statement(),
        }
    }

    /// It stays the same unless the loop happens to write what it reads.
    fn invariant_word(&mut self) -> String {
        let word = self.value(UINT, 1);
        if self.frame.is_pure {
            return format!("{word} * 7u");
        }
        format!("({word} ^ {}) * 7u", self.memory_place(Access::Read, 0))
    }

    fn uniform_condition(&mut self) -> String {
        if self.frame.is_pure || self.chance(15) {
            return self.condition(1);
        }
        format!("(SETTING({}u) & {}u) != 0u", self.rng.u32(..4), 1 << self.rng.u32(..2))
    }
}

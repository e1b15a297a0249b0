//! Branches, loops, switches and jumps.

use super::Generator;
use super::long_loops::FEWEST_TRIPS;
use super::types::{INT, Type, UINT, Value};

pub const MAX_TRIPS: usize = 40;

impl Generator {
    pub(super) fn if_else(&mut self) {
        let condition = self.condition(2);
        self.line(format!("if ({condition}) {{"));
        self.arm();
        while self.chance(15) {
            let condition = self.condition(1);
            self.line(format!("}} else if ({condition}) {{"));
            self.arm();
        }
        if self.chance(50) {
            self.line("} else {");
            self.arm();
        }
        self.line("}");
    }

    /// A lone assignment is what if-conversion looks for.
    fn arm(&mut self) {
        if self.chance(70) {
            return self.block(if self.frame.place.can_break { 25 } else { 10 });
        }
        let effect = self.side_effect();
        self.line(format!("{effect};"));
    }

    pub(super) fn guarded_jump(&mut self) {
        let mut condition = self.condition(2);
        // Most invocations should get past a return, or the code after it would go untested.
        if !self.frame.place.can_break {
            condition = format!("{condition} && (digest & 6u) == 2u");
        }
        self.line(format!("if ({condition}) {{"));
        self.jump();
        self.line("}");
    }

    pub(super) fn jump(&mut self) {
        let place = self.frame.place.clone();
        match self.rng.u32(..10) {
            0..5 if !place.labels.is_empty() => {
                let label = self.pick(&place.labels);
                self.line(format!("goto {label};"));
            }
            0..4 if place.can_continue => self.line("continue;"),
            0..8 if place.can_break => self.line("break;"),
            _ if self.frame.is_entry_point => {
                self.line(format!("if ((digest & 12u) == {}u) {{", 4 * (place.depth % 4)));
                self.leave_function();
                self.line("}");
            }
            _ => self.leave_function(),
        }
    }

    pub(super) fn leave_function(&mut self) {
        self.frame.has_returned = true;
        if let Some(sink) = self.frame.sink.clone() {
            self.line(format!("{sink} = {sink} * 33u + digest;"));
        }
        let Some(ty) = self.frame.result.clone() else { return self.line("return;") };
        let mut result = self.expression(&ty, 1);
        if let Type::Value(value) = ty
            && value.is_integer()
            && self.chance(70)
        {
            result = format!("{result} ^ {}", self.convert(value.with_lanes(1), "digest".into()));
        }
        self.line(format!("return {result};"));
    }

    pub(super) fn switch(&mut self) {
        let value = self.pick(&[UINT, INT]);
        let lowest = if value == INT { self.rng.i64(-3..=0) } else { 0 };
        let selector = self.masked(value, 7, 2);
        self.line(format!("switch ({selector} + {}) {{", self.splat(value, lowest)));
        let mut labels: Vec<_> =
            (lowest..lowest + 8).map(|number| format!("case {}:", self.splat(value, number))).collect();
        self.rng.shuffle(&mut labels);
        labels.truncate(self.rng.usize(1..=5));
        if self.chance(70) {
            labels.insert(self.rng.usize(..=labels.len()), "default:".into());
        }
        self.scope(|generator| {
            generator.frame.place.can_break = true;
            for (index, label) in labels.iter().enumerate() {
                if index + 1 < labels.len() && generator.chance(20) {
                    generator.line(label);
                    continue;
                }
                generator.line(format!("{label} {{"));
                generator.arm();
                let falls_through = generator.chance(40);
                generator.line(if falls_through { "}" } else { "} break;" });
            }
        });
        self.line("}");
    }

    pub(super) fn any_loop(&mut self) {
        if self.frame.place.trips * FEWEST_TRIPS <= MAX_TRIPS && self.chance(40) {
            return self.scope(Self::long_loop);
        }
        let trips = self.pick(&[0, 1, 2, 2, 3, 3, 4, 5]).min(MAX_TRIPS / self.frame.place.trips);
        let kind = self.rng.u32(..100);
        self.scope(|generator| {
            generator.enter_loop(if kind < 12 { 1 } else { trips });
            match kind {
                0..12 => {
                    generator.line("do {");
                    generator.loop_body();
                    generator.line("} while (false);");
                }
                12..45 => generator.unrolled_loop(trips),
                45..70 => generator.for_loop(trips),
                _ => generator.while_loop(trips),
            }
        });
    }

    pub(super) fn enter_loop(&mut self, trips: usize) {
        // The condition runs once more than the body.
        self.frame.cost.iterations += self.frame.place.trips * (trips + 1);
        self.frame.place.trips *= trips.max(1);
    }

    fn loop_body(&mut self) {
        self.scope(|generator| {
            generator.frame.place.can_break = true;
            generator.frame.place.can_continue = true;
            generator.block(6);
        });
    }

    fn unrolled_loop(&mut self, trips: usize) {
        self.frame.place.copies *= trips.max(1);
        let (counter, value) = (self.fresh_name("i"), self.pick(&[UINT, INT]));
        let header = self.counting_header(&counter, value, trips as i64).join("; ");
        let hint = if self.is_glsl() { "[[unroll]]" } else { "__attribute__((opencl_unroll_hint))" };
        self.line(format!("{hint} for ({header}) {{"));
        self.declare(&counter, value.into(), false);
        self.loop_body();
        self.line("}");
    }

    /// Counts up or down by a constant, in any of the ways that make a trip count hard to get right.
    /// Returns the declaration, the test and the step.
    pub(super) fn counting_header(&mut self, counter: &str, value: Value, trips: i64) -> [String; 3] {
        let (stride, upwards) = (self.pick(&[1, 1, 1, 2, 3]), self.chance(70));
        let span = trips * stride;
        let low = if value == INT {
            self.pick(&[0, 0, 1, -2, -7, i64::from(i32::MIN), i64::from(i32::MAX) - span])
        } else {
            self.pick(&[0, 0, 1, 5, 0x7fff_fffe, i64::from(u32::MAX) - span])
        };
        let (start, end, direction) = if upwards { (low, low + span, 1) } else { (low + span, low, -1) };
        let (toward, away, sign) = if upwards { ("<", ">", "+") } else { (">", "<", "-") };
        let short_of_end = end - direction * if trips > 0 { self.rng.i64(0..stride) } else { 0 };
        let test = match self.rng.u32(..6) {
            0 => format!("{counter} != {}", self.splat(value, end)),
            1 if trips > 0 => format!("{counter} {toward}= {}", self.splat(value, short_of_end - direction)),
            2 => format!("{} {away} {counter}", self.splat(value, short_of_end)),
            _ => format!("{counter} {toward} {}", self.splat(value, short_of_end)),
        };
        let declaration = format!("{} {counter} = {}", self.value_name(value), self.splat(value, start));
        [declaration, test, format!("{counter} {sign}= {}", self.splat(value, stride))]
    }

    fn for_loop(&mut self, trips: usize) {
        let (counter, value) = (self.fresh_name("i"), self.pick(&[UINT, INT]));
        self.declare(&counter, value.into(), false);
        let mut bound = self.splat(value, trips as i64);
        if self.chance(40) {
            bound = format!("min({}, {bound})", self.masked(value, 7, 1));
        }
        let test = self.with_further_condition(format!("{counter} < {bound}"));
        let step = match self.rng.u32(..10) {
            0..2 => format!(", {}", self.side_effect()),
            2..5 => {
                let functions = self.affordable_functions();
                let call = self.rng.choice(functions).and_then(|function| self.call(&function, 1));
                call.map(|call| format!(", {call}")).unwrap_or_default()
            }
            _ => String::new(),
        };
        let start = format!("{} {counter} = {}", self.value_name(value), self.splat(value, 0));
        self.line(format!("for ({start}; {test}; ++{counter}{step}) {{"));
        self.loop_body();
        self.line("}");
    }

    fn while_loop(&mut self, trips: usize) {
        let counter = self.fresh_name("n");
        self.line(format!("uint {counter} = 0u;"));
        self.declare(&counter, UINT.into(), false);
        let hint = if self.is_glsl() && self.chance(20) { "[[unroll]] " } else { "" };
        let kind = self.rng.u32(..3);
        let count = if kind == 0 { format!("++{counter}") } else { format!("{counter}++") };
        let test = self.with_further_condition(format!("{count} < {trips}u"));
        match kind {
            0 => self.line(format!("{hint}do {{")),
            1 => self.line(format!("{hint}while ({test}) {{")),
            _ => {
                self.line(format!("{hint}while (true) {{"));
                self.line(format!("if (!({test})) break;"));
            }
        }
        self.loop_body();
        self.line(if kind == 0 { format!("}} while ({test});") } else { "}".into() });
        self.line(format!("digest += {counter};"));
    }

    fn with_further_condition(&mut self, test: String) -> String {
        match self.rng.u32(..10) {
            0..3 => format!("{test} && ({} || {})", self.condition(2), self.condition(1)),
            3 => format!("{} && {test}", self.condition(2)),
            _ => test,
        }
    }

    /// A block that `goto` leaves, or a loop with two back edges. A loop with two entries would
    /// overflow PoCL's stack.
    pub(super) fn labelled_blocks(&mut self) {
        let label = self.fresh_name("label");
        if self.frame.place.trips * 3 > MAX_TRIPS || self.chance(60) {
            self.scope(|generator| {
                generator.frame.place.labels.push(label.clone());
                generator.braced_block();
            });
            return self.line(format!("{label}:;"));
        }
        let counter = self.fresh_name("n");
        self.line(format!("uint {counter} = 0u;"));
        self.line(format!("{label}:"));
        self.scope(|generator| {
            generator.enter_loop(3);
            generator.braced_block();
            let condition = generator.condition(1);
            generator.line(format!("if (++{counter} < 3u && {condition}) goto {label};"));
            generator.braced_block();
        });
        self.line(format!("if (++{counter} < 3u) goto {label};"));
    }

    fn braced_block(&mut self) {
        self.line("{");
        self.block(0);
        self.line("}");
    }
}

//! Arithmetic on integers and floats.

use super::Generator;
use super::places::Access;
use super::types::{INT, Scalar, Value};

/// Every float is a whole number within this, so a sum of four products is still exact.
const FLOAT_LIMIT: i64 = 1024;

const EDGES: [i64; 14] = [
    0,
    1,
    -1,
    -2,
    31,
    32,
    0xff,
    0x100,
    0xffff,
    0x7fff_ffff,
    0x8000_0000,
    0x8000_0001,
    0xffff_0000,
    0x5555_5555,
];

/// Identities and near misses. `$x` and `$y` are values, `$c` and `$d` constants, `$s` and `$t`
/// shift counts, `$p` a power of two, `$n` a positive constant, and `$m` is all ones.
#[rustfmt::skip]
const BAIT: [&str; 44] = [
    "($x + $0)", "($0 - $x)", "($x - $0)", "($x * $1)", "($x * $0)", "($x * $m)", "($x / $1)", "($x & $0)",
    "($x & $m)", "($x | $0)", "($x | $m)", "($x ^ $m)", "($x << $0)", "($x ^ $x)", "($x - $x)", "($x & $x)",
    "($x | (~$x))", "(~(~$x))", "(-(-$x))", "((~$x) + $1)", "(($x + $y) - $y)", "(($x - $y) - $x)",
    "(($x ^ $y) ^ $x)", "(($x & $y) | $x)", "(($x + $c) + $d)", "($c - ($x + $d))", "(($c - $x) - $d)",
    "(($x * $c) * $d)", "(($x & $c) | $d)", "(($x | $c) & $d)", "(($x ^ $c) ^ $d)", "(($x * $c) + ($x * $d))",
    "(($x << $s) << $t)", "(($x >> $s) >> $t)", "(($x << $s) >> $s)", "(($x >> $s) << $t)", "($x * $p)",
    "($x / $p)", "(($x / $n) * $n)", "(($x * $n) / $n)", "(($x / $n) / $p)", "((-$x) / $n)",
    "min(max($x, $c), $d)", "max($x, min($x, $y))",
];

impl Generator {
    pub(super) fn constant_number(&mut self, scalar: Scalar) -> i64 {
        match (scalar, self.rng.u32(..100)) {
            (Scalar::Bool, _) => self.rng.i64(0..2),
            (Scalar::Float, 0..40) => self.rng.i64(-1..=2),
            (Scalar::Float, _) => self.rng.i64(-20..=20),
            (_, 0..30) => self.pick(&EDGES),
            (_, 30..45) => self.rng.u32(..).into(),
            (Scalar::Int, _) => self.rng.i64(-8..12),
            (Scalar::Uint, _) => self.rng.i64(0..16),
        }
    }

    pub(super) fn integer_operation(&mut self, value: Value, depth: usize) -> String {
        let x = self.value(value, depth);
        match self.rng.u32(..100) {
            0..36 => format!(
                "({x} {} {})",
                self.pick(&["+", "+", "-", "-", "*", "^", "^", "&", "|"]),
                self.value(value, depth)
            ),
            36..40 => format!("({}{x})", self.pick(&["-", "~"])),
            40..48 => format!("({x} {} {})", self.pick(&["<<", ">>"]), self.masked(value, 31, depth)),
            48..57 => self.division(value, x, depth),
            57..77 => self.bait(value, &x),
            77..88 => self.integer_built_in(value, x, depth),
            _ => format!("({x} + {})", self.conversion_to_integer(value, depth)),
        }
    }

    /// A value from 0 to `mask`.
    pub(super) fn masked(&mut self, value: Value, mask: i64, depth: usize) -> String {
        if self.chance(40) {
            let number = self.rng.i64(0..=mask);
            return self.splat(value, number);
        }
        format!("({} & {})", self.value(value, depth), self.splat(value, mask))
    }

    fn division(&mut self, value: Value, mut dividend: String, depth: usize) -> String {
        let (operator, signed) = (self.pick(&["/", "/", "%"]), value.scalar == Scalar::Int);
        // Vulkan leaves the remainder of negative operands undefined.
        let needs_positives = signed && operator == "%" && self.is_glsl();
        if needs_positives {
            dividend = format!("({dividend} & {})", self.splat(value, i32::MAX.into()));
        }
        // A branch guards this one, so it must not be speculated.
        if value.lanes == 1
            && self.chance(35)
            && let Some(guarded) = self.place(&value.into(), Access::Read, 0)
        {
            let (zero, divisor) = (self.splat(value, 0), format!("({guarded} & {})", self.splat(value, 3)));
            // The dividend might change the divisor, so it stays outside the branch.
            let plain = format!("({} & {})", self.value(value, 0), self.splat(value, i32::MAX.into()));
            return format!("({dividend} ^ ({divisor} > {zero} ? {plain} {operator} {divisor} : {zero}))");
        }
        let magnitude = self.masked(value, 15, depth);
        if signed && !needs_positives && self.chance(40) {
            format!("({dividend} {operator} ({} - {magnitude}))", self.splat(value, -2))
        } else {
            format!("({dividend} {operator} ({magnitude} + {}))", self.splat(value, 1))
        }
    }

    fn bait(&mut self, value: Value, x: &str) -> String {
        let mut text = self.pick(&BAIT).to_owned();
        let numbers = [
            ("$0", 0),
            ("$1", 1),
            ("$m", -1),
            ("$s", self.rng.i64(0..32)),
            ("$t", self.rng.i64(0..32)),
            ("$p", 1 << self.rng.u32(1..12)),
            ("$n", self.rng.i64(2..14)),
        ];
        for (hole, number) in numbers {
            text = text.replace(hole, &self.splat(value, number));
        }
        for hole in ["$c", "$d"] {
            text = text.replace(hole, &self.constant(&value.into()));
        }
        // A repeated call would escape the accounting of costs.
        if text.matches("$x").count() > 1 && self.calls_something(x) {
            let short = self.value(value, 0);
            text = format!("($x + {})", text.replace("$x", &short));
        }
        text.replace("$y", &self.value(value, 0)).replace("$x", x)
    }

    fn integer_built_in(&mut self, value: Value, x: String, depth: usize) -> String {
        let bit_range = |generator: &mut Self| {
            format!("{}, {}", generator.masked(INT, 15, 0), generator.masked(INT, 15, 0))
        };
        let call = match self.rng.u32(..8) {
            0 | 1 => format!("{}({x}, {})", self.pick(&["min", "max"]), self.value(value, depth)),
            2 => {
                let (low, high, middle) = (self.value(value, 0), self.value(value, 0), self.splat(value, 9));
                format!("clamp({x}, min({low}, {middle}), max({high}, {middle}))")
            }
            // Halved, as the most negative number has no magnitude.
            3 if value.scalar == Scalar::Int => format!("abs({x} >> {})", self.splat(value, 1)),
            4 if value.scalar == Scalar::Int && self.is_glsl() => format!("sign({x})"),
            5 if self.is_glsl() => format!("bitfieldExtract({x}, {})", bit_range(self)),
            6 if self.is_glsl() => {
                format!("bitfieldInsert({x}, {}, {})", self.value(value, depth), bit_range(self))
            }
            _ if self.is_glsl() => {
                format!("{}({x})", self.pick(&["bitCount", "bitfieldReverse", "findLSB", "findMSB"]))
            }
            3 | 4 => format!("{}({x})", self.pick(&["popcount", "clz"])),
            _ => format!(
                "{}({x}, {})",
                self.pick(&["rotate", "mul_hi", "hadd", "add_sat"]),
                self.value(value, depth)
            ),
        };
        self.convert(value, call)
    }

    fn conversion_to_integer(&mut self, to: Value, depth: usize) -> String {
        let from = match self.rng.u32(..4) {
            0 if to.lanes == 1 || self.is_glsl() => self.value(to.of(Scalar::Bool), depth),
            1 => {
                let float = self.value(to.of(Scalar::Float), depth);
                self.convert(to.of(Scalar::Int), float)
            }
            _ if to.scalar == Scalar::Int => self.value(to.of(Scalar::Uint), depth),
            _ => self.value(to.of(Scalar::Int), depth),
        };
        self.convert(to, from)
    }

    pub(super) fn float_operation(&mut self, value: Value, depth: usize) -> String {
        if self.chance(20) {
            let integer = value.of(self.pick(&[Scalar::Uint, Scalar::Int]));
            let mut small = self.masked(integer, 63, depth);
            if integer.scalar == Scalar::Int {
                small = format!("{small} - {}", self.splat(integer, 32));
            }
            return self.convert(value, small);
        }
        let x = self.value(value, depth);
        let unbounded = match self.rng.u32(..12) {
            0 => return format!("(-{x})"),
            1 => return format!("{}({x})", if self.is_glsl() { "abs" } else { "fabs" }),
            2 => return format!("{}({x}, {})", self.pick(&["min", "max"]), self.value(value, depth)),
            3 => return format!("{}({x} * 0.25f)", self.pick(&["floor", "ceil", "trunc"])),
            4 => format!("fma({x}, {}, {})", self.value(value, depth), self.value(value, 0)),
            5 => {
                let vector = value.with_lanes(self.rng.usize(2..=4));
                format!("{x} + dot({}, {})", self.value(vector, depth), self.value(vector, 0))
            }
            6 if value.lanes > 1 && self.is_glsl() => {
                let columns: Vec<_> = (0..value.lanes).map(|_| self.value(value, 0)).collect();
                let matrix = format!("mat{}({})", value.lanes, columns.join(", "));
                if self.chance(50) { format!("{matrix} * {x}") } else { format!("{x} * {matrix}") }
            }
            7 => format!("{x} * {}", self.value(value.with_lanes(1), depth)),
            _ => format!("{x} {} {}", self.pick(&["+", "-", "*"]), self.value(value, depth)),
        };
        format!("clamp({unbounded}, {}, {})", self.splat(value, -FLOAT_LIMIT), self.splat(value, FLOAT_LIMIT))
    }
}

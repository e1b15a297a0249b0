//! Operations on floats: exact, or with a bound on how far another correct result may lie.

use spvforge_arithmetic::{Format, Function, RealFunction, Reals, Rounding};
use spvforge_ir::grammar::{FPFastMathMode, Glsl, Op, OpenCl};

use super::{Arithmetic, Leniency};
use crate::cell::{CONSTANT, Cell, Kind, Scalar};
use crate::fault::Hazard;

/// How many units in the last place an operation may be off, where its precision is open.
const OPEN_UNITS: f64 = 16.0;
/// The same for one that is only rounded another way, or regrouped.
const ROUNDED_UNITS: f64 = 2.0;
/// A periodic function of an operand that is less sure than this may be anything.
const WIDEST_PHASE: f64 = 0.25;
const HUGE: f64 = 1e30;
const MOST_UNFOLDED: usize = 1 << 16;

/// What an instruction's decorations say of its floats.
#[derive(Clone, Copy, Default)]
pub struct Grants {
    pub is_relaxed: bool,
    pub is_precise: bool,
    /// Bits of `FPFastMathMode`.
    pub fast_math: Option<u32>,
    pub rounding: Option<Rounding>,
    pub saturates: bool,
}

#[derive(Clone, Copy)]
pub struct RealOp {
    pub function: Function,
    apply: RealFunction,
    domain: Option<fn(&Reals) -> bool>,
    /// Those that it lacks are Booleans.
    pub operands: [Scalar; 3],
    pub result: Scalar,
    /// Whether the integers that it takes or gives are.
    pub is_signed: bool,
    /// Whether it is a step of a formula that a device need not follow.
    pub is_inner: bool,
    is_exact: bool,
    grants: Grants,
}

impl RealOp {
    pub fn new(function: Function, operands: &[Scalar], result: Scalar, grants: Grants) -> Option<Self> {
        Some(Self {
            function,
            apply: function.of_reals().filter(|_| operands.len() <= 3)?,
            domain: function.domain(),
            operands: std::array::from_fn(|at| operands.get(at).copied().unwrap_or(Scalar::BOOL)),
            result,
            is_signed: function != Function::Core(Op::ConvertFToU),
            is_inner: false,
            is_exact: function.is_exact(),
            grants,
        })
    }

    /// For two operands and a result of one type.
    pub fn binary(op: Op, scalar: Scalar, grants: Grants) -> Option<Self> {
        Self::new(Function::Core(op), &[scalar; 2], scalar, grants)
    }

    /// For its second result.
    pub fn second(self, result: Scalar) -> Option<Self> {
        Some(Self { apply: self.function.second_of_reals()?, result, ..self })
    }

    fn format(&self) -> Format {
        self.operands[0].format().or(self.result.format()).unwrap_or(Format::DOUBLE)
    }

    fn is_conversion_to_integer(&self) -> bool {
        matches!(self.function, Function::Core(Op::ConvertFToS | Op::ConvertFToU))
    }

    fn is_in_domain(&self, values: [f64; 3]) -> bool {
        self.domain.is_none_or(|domain| domain(&Reals::new(self.format(), values)))
    }

    /// Before it is rounded to a float. `None` where it is undefined.
    #[inline]
    fn value(&self, values: [f64; 3]) -> Option<f64> {
        let value = self.is_in_domain(values).then(|| (self.apply)(&Reals::new(self.format(), values)))?;
        if self.result.kind == Kind::Int { self.whole(value) } else { Some(value) }
    }

    fn whole(&self, value: f64) -> Option<f64> {
        let whole = match self.grants.rounding {
            None | Some(Rounding::TowardZero) => value.trunc(),
            Some(Rounding::Nearest) => value.round_ties_even(),
            Some(Rounding::Up) => value.ceil(),
            Some(Rounding::Down) => value.floor(),
        };
        let (least, most) = self.integer_range();
        match whole {
            _ if (least..=most).contains(&(whole as i128)) && !whole.is_nan() => Some(whole),
            _ if !self.grants.saturates => None,
            _ => Some(if whole.is_nan() { 0.0 } else { whole.clamp(least as f64, most as f64) }),
        }
    }

    fn integer_range(&self) -> (i128, i128) {
        let least = if self.is_signed { -1 << (self.result.width - 1) } else { 0 };
        (least, least + i128::from(self.result.mask()))
    }

    /// The size that its error is relative to. Terms that cancel leave the errors of large numbers.
    fn scale(&self, [x, y, z]: [f64; 3], value: f64) -> f64 {
        value.abs().max(match self.function.as_in_glsl() {
            Function::Core(Op::FAdd | Op::FSub | Op::FRem | Op::FMod) => x.abs().max(y.abs()),
            Function::Glsl(Glsl::Fma) => (x * y).abs().max(z.abs()),
            Function::Glsl(Glsl::FMix) => x.abs().max(y.abs()) * z.abs().max(1.0),
            Function::Glsl(Glsl::Sin | Glsl::Cos) => x.abs().max(1.0),
            Function::Glsl(Glsl::Tan) => x.abs().max(1.0) * (1.0 + value * value),
            Function::Glsl(Glsl::Exp | Glsl::Exp2 | Glsl::Sinh | Glsl::Cosh) => (x * value).abs(),
            Function::Glsl(Glsl::Pow) => (y * x.abs().log2().abs().max(1.0) * value).abs(),
            Function::Glsl(Glsl::Log | Glsl::Log2 | Glsl::SmoothStep | Glsl::Tanh) => 1.0,
            Function::Glsl(Glsl::Asinh | Glsl::Acosh | Glsl::Atanh) => 1.0,
            // Vulkan asks 4,096 units of these.
            Function::Glsl(Glsl::Asin | Glsl::Acos | Glsl::Atan | Glsl::Atan2) => 4096.0 / OPEN_UNITS,
            _ => 0.0,
        })
    }

    /// How far the result moves as the operands move within their slack. `None` if it may be anything.
    fn spread(&self, values: [f64; 3], slacks: [f64; 3], value: f64) -> Option<f64> {
        let [x, y, _] = values;
        let is_steady = match self.function.as_in_glsl() {
            Function::Core(op) if op.is_float_comparison() || op == Op::LessOrGreater => {
                (x - y).abs() > slacks[0] + slacks[1] || x.is_nan() || y.is_nan()
            }
            Function::Glsl(Glsl::Sin | Glsl::Cos) => slacks[0] < WIDEST_PHASE,
            Function::Glsl(Glsl::Tan) => slacks[0] < WIDEST_PHASE * x.cos().abs(),
            Function::Glsl(Glsl::Fract | Glsl::Modf | Glsl::ModfStruct) | Function::OpenCl(OpenCl::fract) => {
                (x - x.round()).abs() > slacks[0]
            }
            Function::Core(Op::FRem | Op::FMod) | Function::OpenCl(OpenCl::fmod) => {
                (x - y * (x / y).round()).abs() > slacks[0] + slacks[1] * ((x / y).abs() + 1.0)
            }
            _ => true,
        };
        // Most poles and turning points lie at zero.
        let points = |at: usize| {
            let (value, slack) = (values[at], slacks[at]);
            let count = if slack == 0.0 { 1 } else { 2 + usize::from(value.abs() <= slack) };
            [value - slack, value + slack, 0.0].into_iter().take(count)
        };
        let mut spread = is_steady.then_some(0.0_f64)?;
        for x in points(0) {
            for y in points(1) {
                for z in points(2) {
                    let other = self.value([x, y, z])?;
                    if other != value && !(other.is_nan() && value.is_nan()) {
                        spread = spread.max(Some((other - value).abs()).filter(|far| far.is_finite())?);
                    }
                }
            }
        }
        Some(spread)
    }
}

/// An entry point's float controls, for the widths 8, 16, 32 and 64.
#[derive(Clone, Copy, Default)]
pub struct FloatModes {
    pub rounding: [Rounding; 4],
    pub flushes: [bool; 4],
    pub fast_math: [u32; 4],
}

impl FloatModes {
    pub fn place(width: u32) -> usize {
        (width / 8).max(1).ilog2() as usize % 4
    }

    fn flushed(&self, format: Format, value: f64) -> f64 {
        let flushes = self.flushes[Self::place(format.width())];
        if flushes && value.abs() < format.least_normal() { 0.0_f64.copysign(value) } else { value }
    }
}

impl Arithmetic {
    pub fn real(&mut self, op: &RealOp, cells: &[Cell; 4]) -> Cell {
        let result = self.try_real(op, cells);
        self.breaks_assumptions |= result.is_none() && cells.iter().all(|cell| cell.undefined == 0);
        if result.is_none() && op.is_conversion_to_integer() && !op.grants.saturates {
            self.hazard = Some(Hazard::Conversion);
        }
        result.unwrap_or(Cell::UNDEFINED)
    }

    #[inline(always)]
    fn operand(&self, op: &RealOp, scalar: Scalar, cell: &Cell) -> Option<f64> {
        match scalar.kind {
            Kind::Float(format) if cell.undefined == 0 => {
                Some(self.modes.flushed(format, format.decode(cell.bits)))
            }
            Kind::Float(format) => {
                let reads_sign = matches!(
                    op.function,
                    Function::Core(Op::SignBitSet) | Function::OpenCl(OpenCl::copysign)
                );
                (cell.is_nan(format) && !reads_sign).then_some(f64::NAN)
            }
            Kind::Bool => Some(0.0),
            _ => cell.known().map(|bits| if op.is_signed { scalar.signed(bits) as f64 } else { bits as f64 }),
        }
    }

    fn try_real(&mut self, op: &RealOp, cells: &[Cell; 4]) -> Option<Cell> {
        let mut values = [0.0; 3];
        for at in 0..3 {
            values[at] = self.operand(op, op.operands[at], &cells[at])?;
        }
        let value = op.value(values)?;
        let place = FloatModes::place(op.format().width());
        let fast_math = op.grants.fast_math.unwrap_or(self.modes.fast_math[place]);
        let origin = cells[0].origin.max(cells[1].origin).max(cells[2].origin);
        let mut cell = match op.result.kind {
            Kind::Float(format) if value.is_nan() => Cell { origin, ..Cell::some_nan(format) },
            Kind::Float(format) => Cell::new(self.rounded(op, format, values, value), origin),
            _ => {
                Cell::new((value as i128).min(op.integer_range().1.max(1)) as u64 & op.result.mask(), origin)
            }
        };
        let may_be_folded = origin == CONSTANT
            && (op.is_exact && !op.is_inner || {
                let key = (op.function, values.map(f64::to_bits));
                if self.leniency.is_some() {
                    !self.unfolded.contains(&key)
                } else {
                    self.unfolded.len() < MOST_UNFOLDED && self.unfolded.insert(key)
                }
            });
        if fast_math != 0 || self.leniency.is_some() {
            let value = op.result.format().map_or(value, |format| format.decode(cell.bits));
            let has = |test: fn(f64) -> bool| values.into_iter().chain([value]).any(test);
            let grants = |bit: FPFastMathMode| fast_math & (bit | FPFastMathMode::Fast).0 != 0;
            if grants(FPFastMathMode::NotNaN) && has(f64::is_nan)
                || grants(FPFastMathMode::NotInf) && has(f64::is_infinite)
            {
                return None;
            }
            if let Some(leniency) = self.leniency {
                let may_rewrite = fast_math != 0 || leniency.unsafe_math && !op.grants.is_precise;
                // Regrouping may overflow where a number is huge.
                if may_rewrite && leniency.unsafe_math && has(|value| value.is_nan() || value.abs() > HUGE) {
                    return None;
                }
                cell = loosened(
                    op,
                    cells,
                    values,
                    (cell, may_be_folded),
                    Leniency { unsafe_math: may_rewrite, ..leniency },
                )?;
            }
        }
        Some(cell)
    }

    #[inline]
    fn rounded(&self, op: &RealOp, format: Format, values: [f64; 3], value: f64) -> u64 {
        let place = FloatModes::place(format.width());
        let value =
            if op.grants.saturates { value.clamp(-format.largest(), format.largest()) } else { value };
        let bits = match op.grants.rounding.unwrap_or(self.modes.rounding[place]) {
            Rounding::Nearest => format.encode(value),
            Rounding::Down if op.function.cancels(&Reals::new(format, values), value) => format.encode(-0.0),
            directed => format.round(value, op.function.error(&Reals::new(format, values), value), directed),
        };
        if self.modes.flushes[place] {
            format.encode(self.modes.flushed(format, format.decode(bits)))
        } else {
            bits
        }
    }

    pub fn to_float(&self, from: Scalar, is_signed: bool, to: Format, grants: Grants, cell: Cell) -> Cell {
        let Some(bits) = cell.known() else { return Cell::UNDEFINED };
        let rounding = grants.rounding.unwrap_or(self.modes.rounding[FloatModes::place(to.width())]);
        let value = if is_signed { from.signed(bits).into() } else { i128::from(bits) };
        let rounded = Cell::new(to.round_integer(value, rounding), cell.origin);
        match self.leniency {
            Some(Leniency { is_lowered: true, .. }) if to == Format::HALF && value.abs() > 2048 => {
                Cell { slack: (value.abs() as f64 * to.epsilon()) as f32, ..rounded }
            }
            // It may stand for a float that was only truncated, and so be negative.
            Some(Leniency { unsafe_math: true, .. }) if value == 0 => {
                Cell { slack: f32::MIN_POSITIVE, ..rounded }
            }
            _ => rounded,
        }
    }
}

/// The exact result `cell`, with all the room that the specifications and the user's flags leave.
#[cold]
fn loosened(
    op: &RealOp,
    cells: &[Cell; 4],
    values: [f64; 3],
    (cell, may_be_folded): (Cell, bool),
    leniency: Leniency,
) -> Option<Cell> {
    let value = op.value(values)?;
    let slacks: [f64; 3] = std::array::from_fn(|at| cells[at].slack.into());
    let carried = if slacks == [0.0; 3] { None } else { Some(op.spread(values, slacks, value)?) };
    let is_open = op.is_inner || !op.is_exact;
    let Kind::Float(format) = op.result.kind else {
        let is_a_tie =
            is_open && matches!(op.function, Function::Glsl(_)) && (may_be_folded || leniency.unsafe_math);
        return (carried.unwrap_or(0.0) == 0.0 && !is_a_tie).then_some(cell);
    };
    if value.is_nan() {
        return Some(Cell { origin: cell.origin, ..Cell::any_nan(format) });
    }

    let is_relaxed =
        op.grants.is_relaxed && format == Format::SINGLE && (leniency.has_halves || leniency.unsafe_math);
    let is_widened = leniency.is_lowered && format == Format::HALF;
    let is_free = leniency.unsafe_math || is_relaxed || is_widened || is_open && may_be_folded;
    let function = op.function.as_in_glsl();
    match function {
        Function::Glsl(Glsl::SmoothStep) if is_free && values[0] > values[1] => return None,
        Function::Glsl(Glsl::Round) if is_free && values[0].fract().abs() == 0.5 => return None,
        _ if is_relaxed && values.iter().chain([&value]).any(|v| v.abs() > Format::HALF.largest()) => {
            return None;
        }
        _ => {}
    }
    let rounds = match function {
        Function::Core(op) => op != Op::FNegate,
        _ => is_open || is_relaxed || function == Function::Glsl(Glsl::Fma),
    };
    let units = match (is_free, is_open && !op.is_inner && function != Function::Glsl(Glsl::Round)) {
        (true, true) if !is_relaxed && format != Format::HALF => OPEN_UNITS,
        (true, _) if rounds => ROUNDED_UNITS,
        _ if carried.is_some_and(|carried| carried > 0.0) => 1.0,
        _ => 0.0,
    };
    let coarsest = if is_relaxed { Format::HALF } else { format };
    let own = units * coarsest.epsilon() * op.scale(values, value).max(coarsest.least_normal());
    // Which of the two zeros these give is open.
    let may_flip_zero = leniency.unsafe_math
        || may_be_folded && matches!(function, Function::Glsl(_) | Function::Core(Op::QuantizeToF16));
    let slack = carried.unwrap_or(0.0) + own;
    if slack == 0.0 && !(value == 0.0 && may_flip_zero) || value.is_infinite() {
        return Some(cell);
    }
    (value.abs() + slack < format.largest().min(f32::MAX.into()))
        .then(|| Cell { slack: (slack as f32).next_up(), ..cell })
}

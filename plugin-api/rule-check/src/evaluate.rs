//! What a rule's terms mean, from the specifications. It shares no operation with the constant folder.

use spvforge_plugin_api::grammar::Op;
use spvforge_plugin_api::rules::{Head, Term};
use spvforge_plugin_api::{Kind, Math, Scalar};

/// One lane. A float of any width is held as a double, which loses nothing.
#[derive(Clone, Copy, Debug)]
pub enum Value {
    Bool(bool),
    Int(u64),
    Float(f64),
}

/// `None` is an undefined result.
pub type Outcome = Option<Value>;

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan(),
            _ => false,
        }
    }
}

/// Vectors this long tell a sum over lanes from its first term.
pub const LANES: usize = 2;

/// Each lane of each variable.
pub type Inputs = [Vec<Value>; LANES];

/// What went by on the way to a result.
#[derive(Clone, Copy, Default)]
pub struct Seen {
    pub nan: bool,
    pub infinity: bool,
    /// The greatest finite magnitude.
    pub largest: f64,
}

impl Seen {
    fn note(&mut self, value: Value) {
        match value {
            Value::Float(value) if value.is_nan() => self.nan = true,
            Value::Float(value) if value.is_infinite() => self.infinity = true,
            Value::Float(value) => self.largest = self.largest.max(value.abs()),
            _ => {}
        }
    }
}

/// One run of one side of a rule.
pub struct Run<'a> {
    pub machine: Machine,
    pub inputs: &'a Inputs,
    /// What the rule's own functions see of the inputs.
    pub visible: &'a [Vec<Scalar>; LANES],
    pub seen: Seen,
}

impl Run<'_> {
    /// Consumes one tree, and gives one of its lanes.
    pub fn tree(&mut self, terms: &mut &[(Term, Kind)], lane: usize) -> Outcome {
        let (machine, &(term, kind)) = (self.machine, terms.split_off_first().expect("the tree is whole"));
        let value = match term {
            Term::Variable(slot) | Term::Constant(slot) | Term::Scalar(slot) | Term::ScalarConstant(slot) => {
                self.inputs[lane][usize::from(slot)]
            }
            Term::Int(value) => machine.int(value.into()),
            Term::Float(value) => machine.float(value),
            Term::Bool(value) => Value::Bool(value),
            Term::Computed(compute) => machine.reinterpret(kind, compute(&self.visible[lane])),
            Term::Apply { head, arity, .. } if head.mixes_lanes() => {
                let start = *terms;
                let lanes: [_; LANES] = std::array::from_fn(|lane| {
                    *terms = start;
                    self.operands(terms, arity, lane)
                });
                let float = |operand: Outcome| {
                    if let Value::Float(value) = operand? { Some(value) } else { Some(0.0) }
                };
                let vector = |at: usize| Some([float(lanes[0][at])?, float(lanes[1][at])?]);
                machine.float(across_lanes(head, vector(0)?, vector(1)?, lane))
            }
            Term::Apply { head, arity, .. } => {
                match self.operands(terms, arity, lane) {
                    [condition, a, b] if head == Head::Core(Op::Select) => {
                        if condition? == Value::Bool(true) { a? } else { b? }
                    }
                    [a, ..] if head == Head::Core(Op::Bitcast) => {
                        machine.reinterpret(kind, machine.scalar(a?).bits)
                    }
                    [a, b, c] => machine.apply(head, &[a?, b?, c?][..arity.into()])?,
                }
            }
            other => panic!("{other:?} has no value"),
        };
        self.seen.note(value);
        Some(value)
    }

    fn operands(&mut self, terms: &mut &[(Term, Kind)], arity: u8, lane: usize) -> [Outcome; 3] {
        std::array::from_fn(
            |at| if at < arity.into() { self.tree(terms, lane) } else { Some(Value::Bool(false)) },
        )
    }
}

fn across_lanes(head: Head, a: [f64; LANES], b: [f64; LANES], lane: usize) -> f64 {
    let length = |[x, y]: [f64; LANES]| (x * x + y * y).sqrt();
    match head {
        Head::Core(Op::Dot) => a[0] * b[0] + a[1] * b[1],
        Head::Math(Math::Length) => length(a),
        Head::Math(Math::Distance) => length([a[0] - b[0], a[1] - b[1]]),
        Head::Math(Math::Normalize) => a[lane] / length(a),
        _ => panic!("the evaluator lacks {head:?} for vectors"),
    }
}

/// Evaluates with integers and floats of one width.
#[derive(Clone, Copy)]
pub struct Machine {
    pub width: u32,
    /// Whether floats are computed as doubles, whatever the width.
    pub is_wide: bool,
}

impl Machine {
    pub fn int(self, value: i128) -> Value {
        Value::Int(value.rem_euclid(1 << self.width) as u64)
    }

    /// A double has enough digits for its sum, product or quotient to round to the right float.
    pub fn float(self, value: f64) -> Value {
        Value::Float(if self.is_wide { value } else { Scalar::from_float(self.width, value).float() })
    }

    fn signed(self, bits: u64) -> i128 {
        i128::from(bits) - (i128::from(bits >> (self.width - 1)) << self.width)
    }

    pub fn scalar(self, value: Value) -> Scalar {
        let (kind, width, bits) = match value {
            Value::Bool(value) => (Kind::Bool, 1, value.into()),
            Value::Int(bits) => (Kind::Int, self.width, bits),
            Value::Float(value) => return Scalar::from_float(self.width, value),
        };
        Scalar { kind, width, bits }
    }

    fn reinterpret(self, kind: Kind, bits: u64) -> Value {
        match kind {
            Kind::Float => Value::Float(Scalar::new(kind, self.width, bits).float()),
            _ => self.int(bits.into()),
        }
    }

    fn apply(self, head: Head, operands: &[Value]) -> Outcome {
        use Value::{Bool, Float, Int};
        match *operands {
            [Bool(a)] => Some(Bool(logical(head, a, a))),
            [Bool(a), Bool(b)] => Some(Bool(logical(head, a, b))),
            [Int(a)] => self.integer(head, a, a, a),
            [Int(a), Int(b)] => self.integer(head, a, b, b),
            [Int(a), Int(b), Int(c)] => self.integer(head, a, b, c),
            [Float(a), Int(b)] if head == Head::Math(Math::Pown) => {
                Some(self.float(a.powf(self.signed(b) as f64)))
            }
            [Float(a)] => self.floating(head, a, a, a),
            [Float(a), Float(b)] => self.floating(head, a, b, b),
            [Float(a), Float(b), Float(c)] => self.floating(head, a, b, c),
            _ => panic!("{head:?} cannot take {operands:?}"),
        }
    }

    fn integer(self, head: Head, a: u64, b: u64, c: u64) -> Outcome {
        use Head::{Core, Math as Extended};
        let ([x, y, z], [sx, sy, sz]) = ([a, b, c].map(i128::from), [a, b, c].map(|bits| self.signed(bits)));
        let shift = (b < self.width.into()).then_some(b);
        let divisor = (y != 0).then_some(y);
        let signed_divisor = (sy != 0 && (sx, sy) != (-1 << (self.width - 1), -1)).then_some(sy);
        let truth = |holds: bool| Some(Value::Bool(holds));
        Some(self.int(match head {
            Core(Op::IAdd) => x + y,
            Core(Op::ISub) => x - y,
            Core(Op::IMul) => sx * sy,
            Core(Op::SNegate) => -x,
            Core(Op::UDiv) => x / divisor?,
            Core(Op::UMod) => x % divisor?,
            Core(Op::SDiv) => sx / signed_divisor?,
            Core(Op::SRem) => sx % signed_divisor?,
            Core(Op::SMod) => (sx % signed_divisor? + sy) % sy,
            Core(Op::Not) => !x,
            Core(Op::BitwiseAnd) => x & y,
            Core(Op::BitwiseOr) => x | y,
            Core(Op::BitwiseXor) => x ^ y,
            Core(Op::BitReverse) => (0..self.width).fold(0, |bits, at| bits << 1 | x >> at & 1),
            Core(Op::ShiftLeftLogical) => x << shift?,
            Core(Op::ShiftRightLogical) => x >> shift?,
            Core(Op::ShiftRightArithmetic) => sx >> shift?,
            Extended(Math::SAbs) => sx.abs(),
            Extended(Math::SMin) => sx.min(sy),
            Extended(Math::SMax) => sx.max(sy),
            Extended(Math::UMin) => x.min(y),
            Extended(Math::UMax) => x.max(y),
            Extended(Math::SClamp) => (sy <= sz).then(|| sx.max(sy).min(sz))?,
            Extended(Math::UClamp) => (y <= z).then(|| x.max(y).min(z))?,
            Core(Op::IEqual) => return truth(x == y),
            Core(Op::INotEqual) => return truth(x != y),
            Core(Op::ULessThan) => return truth(x < y),
            Core(Op::ULessThanEqual) => return truth(x <= y),
            Core(Op::UGreaterThan) => return truth(x > y),
            Core(Op::UGreaterThanEqual) => return truth(x >= y),
            Core(Op::SLessThan) => return truth(sx < sy),
            Core(Op::SLessThanEqual) => return truth(sx <= sy),
            Core(Op::SGreaterThan) => return truth(sx > sy),
            Core(Op::SGreaterThanEqual) => return truth(sx >= sy),
            Core(Op::ConvertSToF) => return Some(self.float(sx as f64)),
            Core(Op::ConvertUToF) => return Some(self.float(x as f64)),
            _ => panic!("the evaluator lacks {head:?} for integers"),
        }))
    }

    fn floating(self, head: Head, x: f64, y: f64, z: f64) -> Outcome {
        use Head::{Core, Math as Extended};
        let has_no_nan = ![x, y, z].iter().any(|value| value.is_nan());
        let min = |x: f64, y: f64| if y < x || x.is_nan() { y } else { x };
        let max = |x: f64, y: f64| if x < y || x.is_nan() { y } else { x };
        let range = 2_f64.powi(self.width as i32);
        let whole = |low: f64| (low..low + range).contains(&x.trunc()).then(|| self.int(x as i128));
        Some(self.float(match head {
            Core(Op::FAdd) => x + y,
            Core(Op::FSub) => x - y,
            Core(Op::FMul | Op::VectorTimesScalar) => x * y,
            Core(Op::FDiv) => x / y,
            Core(Op::FNegate) => -x,
            Extended(Math::FAbs) => x.abs(),
            Extended(Math::Floor) => x.floor(),
            Extended(Math::Ceil) => x.ceil(),
            Extended(Math::Trunc) => x.trunc(),
            Extended(Math::NMin) => min(x, y),
            Extended(Math::NMax) => max(x, y),
            Extended(Math::FMin) => has_no_nan.then(|| min(x, y))?,
            Extended(Math::FMax) => has_no_nan.then(|| max(x, y))?,
            Extended(Math::FClamp) => (has_no_nan && y <= z).then(|| min(max(x, y), z))?,
            Extended(Math::NClamp) if y > z => return None,
            Extended(Math::NClamp) => min(max(x, y), z),
            Extended(Math::Fract) => x - x.floor(),
            Extended(Math::Sqrt) => x.sqrt(),
            Extended(Math::InverseSqrt) => 1.0 / x.sqrt(),
            Extended(Math::Exp) => x.exp(),
            Extended(Math::Exp2) => x.exp2(),
            Extended(Math::Log) => x.ln(),
            Extended(Math::Log2) => x.log2(),
            Extended(Math::Pow) => x.powf(y),
            Extended(Math::Powr)
                if x < 0.0 || !has_no_nan || (y * x.ln()).is_nan() && x != 0.0 || x == 0.0 && y == 0.0 =>
            {
                f64::NAN
            }
            Extended(Math::Powr) => x.abs().powf(y),
            Extended(Math::Fma) => x.mul_add(y, z),
            // It may round the product, so a rule may assume that it does.
            Extended(Math::Mad) => Scalar::from_float(self.width, x * y).float() + z,
            Extended(Math::FMix) => x * (1.0 - z) + y * z,
            Extended(Math::Step) => {
                if y < x {
                    0.0
                } else {
                    1.0
                }
            }
            Extended(Math::SmoothStep) => {
                let t = (has_no_nan && x < y).then(|| ((z - x) / (y - x)).clamp(0.0, 1.0))?;
                t * t * (3.0 - 2.0 * t)
            }
            Core(Op::ConvertFToS) => return whole(-range / 2.0),
            Core(Op::ConvertFToU) => return whole(0.0),
            Core(op) => return Some(Value::Bool(compare(op, x, y))),
            _ => panic!("the evaluator lacks {head:?} for floats"),
        }))
    }
}

fn compare(op: Op, x: f64, y: f64) -> bool {
    let Some(order) = x.partial_cmp(&y) else {
        return matches!(op, Op::IsNan | Op::Unordered) || format!("{op:?}").contains("FUnord");
    };
    match op {
        Op::IsNan | Op::Unordered => false,
        Op::Ordered => true,
        Op::FOrdEqual | Op::FUnordEqual => order.is_eq(),
        Op::FOrdNotEqual | Op::FUnordNotEqual => order.is_ne(),
        Op::FOrdLessThan | Op::FUnordLessThan => order.is_lt(),
        Op::FOrdLessThanEqual | Op::FUnordLessThanEqual => order.is_le(),
        Op::FOrdGreaterThan | Op::FUnordGreaterThan => order.is_gt(),
        Op::FOrdGreaterThanEqual | Op::FUnordGreaterThanEqual => order.is_ge(),
        _ => panic!("the evaluator lacks {op:?} for floats"),
    }
}

fn logical(head: Head, a: bool, b: bool) -> bool {
    match head {
        Head::Core(Op::LogicalNot) => !a,
        Head::Core(Op::LogicalAnd) => a && b,
        Head::Core(Op::LogicalOr) => a || b,
        Head::Core(Op::LogicalEqual) => a == b,
        Head::Core(Op::LogicalNotEqual) => a != b,
        _ => panic!("the evaluator lacks {head:?} for booleans"),
    }
}

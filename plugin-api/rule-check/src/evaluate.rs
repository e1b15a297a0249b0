//! What a rule's terms mean, from the specifications. It shares no code with the constant folder.

use spvforge_plugin_api::grammar::Op;
use spvforge_plugin_api::rules::{Head, Term};
use spvforge_plugin_api::{Kind, Math, Scalar};

/// One lane. A float of either width is held as a double, which loses nothing.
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

/// The kind of each operand, given that of the result.
pub fn operand_kind(head: Head, position: usize, result: Kind) -> Kind {
    let name = name(head);
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match head {
        Head::Core(Op::Select) if position == 0 => Kind::Bool,
        Head::Core(Op::Select) => result,
        Head::Core(Op::ConvertFToS | Op::ConvertFToU) => Kind::Float,
        Head::Core(Op::ConvertSToF | Op::ConvertUToF) => Kind::Int,
        Head::Core(Op::VectorTimesScalar) => Kind::Float,
        _ if starts_with_any(&["Logical"]) => Kind::Bool,
        _ if starts_with_any(&["F", "NMin", "NMax", "NClamp", "Ceil", "Trunc"]) => Kind::Float,
        _ => Kind::Int,
    }
}

/// `None` for a select, which may have any.
pub fn result_kind(head: Head) -> Option<Kind> {
    match head {
        Head::Core(Op::Select) => None,
        Head::Core(Op::ConvertFToS | Op::ConvertFToU) => Some(Kind::Int),
        Head::Core(Op::ConvertSToF | Op::ConvertUToF) => Some(Kind::Float),
        _ if ["Equal", "Than"].iter().any(|word| name(head).contains(word)) => Some(Kind::Bool),
        _ => Some(operand_kind(head, 0, Kind::Int)),
    }
}

fn name(head: Head) -> String {
    match head {
        Head::Core(op) => format!("{op:?}").trim_start_matches("Op").to_owned(),
        Head::Math(function) => format!("{function:?}"),
    }
}

/// Evaluates with integers and floats of one width.
#[derive(Clone, Copy)]
pub struct Machine {
    pub width: u32,
}

impl Machine {
    pub fn int(self, value: i128) -> Value {
        Value::Int(value.rem_euclid(1 << self.width) as u64)
    }

    /// A double has enough digits for its sum, product or quotient to round to the right float.
    pub fn float(self, value: f64) -> Value {
        Value::Float(if self.width == 32 { f64::from(value as f32) } else { value })
    }

    fn signed(self, bits: u64) -> i128 {
        i128::from(bits) - (i128::from(bits >> (self.width - 1)) << self.width)
    }

    pub fn scalar(self, value: Value) -> Scalar {
        let (kind, width, bits) = match value {
            Value::Bool(value) => (Kind::Bool, 1, value.into()),
            Value::Int(bits) => (Kind::Int, self.width, bits),
            Value::Float(value) if self.width == 32 => (Kind::Float, 32, (value as f32).to_bits().into()),
            Value::Float(value) => (Kind::Float, 64, value.to_bits()),
        };
        Scalar { kind, width, bits }
    }

    /// Consumes one tree. `lanes` is what the rule's own functions see of the variables.
    pub fn run(self, terms: &mut &[(Term, Kind)], variables: &[Value], lanes: &[Scalar]) -> Outcome {
        let &(term, kind) = terms.split_off_first().expect("the tree is whole");
        Some(match term {
            Term::Variable(slot) | Term::Constant(slot) => variables[usize::from(slot)],
            Term::Int(value) => self.int(value.into()),
            Term::Float(value) => self.float(value),
            Term::Bool(value) => Value::Bool(value),
            Term::Computed(compute) => match (kind, self.width) {
                (Kind::Float, 32) => Value::Float(f32::from_bits(compute(lanes) as u32).into()),
                (Kind::Float, _) => Value::Float(f64::from_bits(compute(lanes))),
                _ => self.int(compute(lanes).into()),
            },
            Term::Apply { head, arity, .. } => {
                let mut operands = [Some(Value::Bool(false)); 3];
                for operand in &mut operands[..arity.into()] {
                    *operand = self.run(terms, variables, lanes);
                }
                if head == Head::Core(Op::Select) {
                    return operands[if operands[0]? == Value::Bool(true) { 1 } else { 2 }];
                }
                self.apply(head, &[operands[0]?, operands[1]?, operands[2]?][..arity.into()])?
            }
            other => panic!("{other:?} has no value"),
        })
    }

    fn apply(self, head: Head, operands: &[Value]) -> Outcome {
        use Value::{Bool, Float, Int};
        match *operands {
            [Bool(a)] => Some(Bool(logical(head, a, a))),
            [Bool(a), Bool(b)] => Some(Bool(logical(head, a, b))),
            [Int(a)] => self.integer(head, a, a, a),
            [Int(a), Int(b)] => self.integer(head, a, b, b),
            [Int(a), Int(b), Int(c)] => self.integer(head, a, b, c),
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
            Core(Op::FOrdEqual) => return Some(Value::Bool(x == y)),
            Core(Op::FUnordNotEqual) => return Some(Value::Bool(x != y)),
            Core(Op::ConvertFToS) => return whole(-range / 2.0),
            Core(Op::ConvertFToU) => return whole(0.0),
            _ => panic!("the evaluator lacks {head:?} for floats"),
        }))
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

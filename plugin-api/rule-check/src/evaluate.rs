//! What a rule's terms mean. The arithmetic is the interpreter's, which shares no operation with the constant folder.

use spvforge_arithmetic::{Format, Function, Integers, Reals};
use spvforge_plugin_api::grammar::{ExtSet, Glsl, Op, OpClass, OpenCl};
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
        let (function, gives_truth) = (
            function_of(head),
            matches!(head, Head::Core(op) if op.class() == OpClass::RelationalAndLogical),
        );
        let operand = |at: usize| operands[at.min(operands.len() - 1)];
        let bits = |at| {
            if let Value::Int(bits) = operand(at) {
                bits
            } else {
                u64::from(operand(at) == Value::Bool(true))
            }
        };
        match (operands[0], head) {
            (Value::Float(_), _) => {
                let number = |at| {
                    if let Value::Float(value) = operand(at) { value } else { self.signed(bits(at)) as f64 }
                };
                self.floating(head, std::array::from_fn(number), gives_truth)
            }
            (_, Head::Core(Op::ConvertSToF)) => Some(self.float(self.signed(bits(0)) as f64)),
            (_, Head::Core(Op::ConvertUToF)) => Some(self.float(bits(0) as f64)),
            (first, _) => {
                let width = if matches!(first, Value::Bool(_)) { 1 } else { self.width };
                let meaning = function.of_integers().unwrap_or_else(|| panic!("{head:?} takes no integers"));
                let result = Integers::new(width, std::array::from_fn(bits)).apply(meaning)?;
                Some(if gives_truth { Value::Bool(result != 0) } else { Value::Int(result) })
            }
        }
    }

    fn floating(self, head: Head, values @ [x, y, z]: [f64; 3], gives_truth: bool) -> Outcome {
        let (function, reals) = (function_of(head), Reals::new(Format::DOUBLE, values));
        let range = 2_f64.powi(self.width as i32);
        let whole = |low: f64| (low..low + range).contains(&x.trunc()).then(|| self.int(x as i128));
        match head {
            Head::Core(Op::ConvertFToS) => whole(-range / 2.0),
            Head::Core(Op::ConvertFToU) => whole(0.0),
            // It may round the product, so a rule may assume that it does.
            Head::Math(Math::Mad) => Some(self.float(Scalar::from_float(self.width, x * y).float() + z)),
            Head::Math(Math::SmoothStep) if x > y => None,
            _ if function.domain().is_some_and(|is_defined| !is_defined(&reals)) => None,
            _ => {
                let value = function.of_reals().unwrap_or_else(|| panic!("{head:?} takes no floats"))(&reals);
                Some(if gives_truth { Value::Bool(value != 0.0) } else { self.float(value) })
            }
        }
    }
}

/// OpenCL's form where there is one: a rule serves both sets, and OpenCL's functions are defined for more operands.
fn function_of(head: Head) -> Function {
    match head {
        Head::Core(op) => Function::Core(op),
        Head::Math(math) => {
            let in_opencl = math.number(ExtSet::OpenCl).map(|number| Function::OpenCl(OpenCl(number)));
            let in_glsl = || math.number(ExtSet::Glsl).map(|number| Function::Glsl(Glsl(number)));
            in_opencl.or_else(in_glsl).unwrap_or_else(|| panic!("{math:?} is in neither set"))
        }
        other => panic!("{other:?} has no value"),
    }
}

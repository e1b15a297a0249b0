//! The values to run a rule on.

use spvforge_plugin_api::rules::Term;
use spvforge_plugin_api::{Kind, Scalar};

use crate::evaluate::{Inputs, LANES, Machine, Value};
use crate::typing::Typed;

/// Small enough, and with few enough digits, that their sums and products are exact.
const ORDINARY: [f64; 7] = [0.0, 0.5, 1.0, 2.0, 2.5, 3.0, 7.0];

fn values(machine: Machine, kind: Kind, is_exhaustive: bool, has_edges: bool) -> Vec<Value> {
    let width = i128::from(machine.width);
    match kind {
        Kind::Bool => vec![Value::Bool(false), Value::Bool(true)],
        Kind::Int if is_exhaustive => (0..1 << width).map(|value| machine.int(value)).collect(),
        Kind::Int => {
            let (top, root, pattern) = (1 << (width - 1), 1 << (width / 2), 0x5a3c_96e1_d2b4_7869);
            let small = [0, 1, 2, 3, 4, 7, 8, -1, -2, -4, -8, width / 2, width - 1, width];
            let large = [top, top - 1, top + 1, top / 2, root, root - 1, -root, pattern];
            small.into_iter().chain(large).map(|value| machine.int(value)).collect()
        }
        Kind::Float => {
            let float = |bits| Scalar::new(Kind::Float, machine.width, bits).float();
            let infinity = Scalar::from_float(machine.width, f64::INFINITY).bits;
            let least_normal = infinity & infinity.wrapping_neg();
            let edges =
                [0.1, 3e9, float(1), float(least_normal), float(infinity - 1), f64::INFINITY, f64::NAN];
            let sizes = ORDINARY.into_iter().chain(edges.into_iter().filter(|_| has_edges));
            sizes.flat_map(|size| [size, -size]).map(|value| machine.float(value)).collect()
        }
    }
}

/// The combinations of values for a rule's variables.
pub struct Cases<'a> {
    typed: &'a Typed,
    machine: Machine,
    choices: Vec<Vec<Value>>,
    mixes_lanes: bool,
    pub inputs: Inputs,
    /// A guard sees the bits of constants only.
    pub visible: [Vec<Scalar>; LANES],
}

impl<'a> Cases<'a> {
    pub fn new(typed: &'a Typed, machine: Machine, has_edges: bool) -> Self {
        let is_exhaustive = machine.width == 8 && typed.variables.len() <= 2;
        let choices = typed.variables.iter().map(|variable| match variable {
            Some(variable) => values(machine, variable.kind, is_exhaustive, has_edges),
            None => vec![Value::Float(0.0)],
        });
        let mixes_lanes = typed.has(|term, _| matches!(term, Term::Apply { head, .. } if head.mixes_lanes()));
        Self {
            typed,
            machine,
            choices: choices.collect(),
            mixes_lanes,
            inputs: Inputs::default(),
            visible: Default::default(),
        }
    }

    /// One, unless they are told apart.
    pub fn lanes(&self) -> usize {
        if self.mixes_lanes { LANES } else { 1 }
    }

    pub fn count(&self) -> u128 {
        self.choices.iter().map(|choice| choice.len() as u128).product::<u128>().pow(self.lanes() as u32)
    }

    /// The first [`count`](Self::count) numbers choose each combination once, and fewer a wide sample.
    pub fn choose(&mut self, number: u128) {
        const LARGE_PRIME: u128 = (1 << 61) - 1;
        let mut rest = number * LARGE_PRIME % self.count();
        for lane in 0..self.lanes() {
            self.inputs[lane].clear();
            self.visible[lane].clear();
            for (slot, (choice, variable)) in self.choices.iter().zip(&self.typed.variables).enumerate() {
                let is_repeated = lane > 0 && variable.is_some_and(|variable| variable.is_same_in_all_lanes);
                let value = if is_repeated {
                    self.inputs[0][slot]
                } else {
                    choice[(rest % choice.len() as u128) as usize]
                };
                rest /= choice.len() as u128;
                let scalar = self.machine.scalar(value);
                self.inputs[lane].push(value);
                self.visible[lane].push(if variable.is_some_and(|variable| variable.is_constant) {
                    scalar
                } else {
                    scalar.with_bits(0)
                });
            }
        }
    }
}

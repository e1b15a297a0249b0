//! Variables, their parts, and the invocation's own words of memory.

use super::Generator;
use super::types::{INT, Scalar, Type, UINT, Value};

/// An invocation's share of the buffer: words to compute with, then words for results.
pub const WORKING_WORDS: usize = 8;
pub const WORDS_PER_INVOCATION: usize = 16;
pub const SHARED_WORDS: usize = 2;
const LANES: [char; 4] = ['x', 'y', 'z', 'w'];

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// To be pointed at: in private memory, and not a lane of a vector.
    Address,
}

impl Generator {
    /// Somewhere that holds a `wanted`. With a `depth` of 0 all indices are constants.
    pub(super) fn place(&mut self, wanted: &Type, access: Access, depth: usize) -> Option<String> {
        if *wanted == UINT.into() && access != Access::Address && !self.frame.is_pure && self.chance(20) {
            return Some(self.memory_place(access, depth));
        }
        let usable = |index: &usize| {
            let variable = &self.variables[*index];
            (variable.writable || access == Access::Read) && self.holds(&variable.ty, wanted, access)
        };
        let candidates: Vec<usize> = (0..self.variables.len()).filter(usable).collect();
        if candidates.is_empty() {
            return None;
        }
        // The later of two, so that a value is likely to be used soon after it is made.
        let index = self.pick(&candidates).max(self.pick(&candidates));
        let variable = self.variables[index].clone();
        Some(self.part(variable.name, &variable.ty, wanted, access, depth))
    }

    pub(super) fn memory_place(&mut self, access: Access, depth: usize) -> String {
        match self.rng.u32(..10) {
            0..3 if access == Access::Read => format!("SETTING({})", self.index(4, depth)),
            0..7 => format!("DATA({})", self.index(WORKING_WORDS, depth)),
            _ => format!("SHARED({})", self.index(SHARED_WORDS, depth)),
        }
    }

    pub(super) fn holds(&self, ty: &Type, wanted: &Type, access: Access) -> bool {
        match (ty, wanted) {
            _ if ty == wanted => true,
            (Type::Value(have), Type::Value(want)) if have.scalar == want.scalar => match access {
                Access::Read => have.lanes > 1,
                Access::Write => have.lanes > want.lanes,
                Access::Address => false,
            },
            (Type::Value(_), _) => false,
            (Type::Array(element, _), _) => self.holds(element, wanted, access),
            (Type::Struct(index), _) => {
                self.structs[*index].iter().any(|member| self.holds(member, wanted, access))
            }
        }
    }

    /// A `wanted` within `whole`, which [`Self::holds`] one.
    pub(super) fn part(
        &mut self,
        whole: String,
        ty: &Type,
        wanted: &Type,
        access: Access,
        depth: usize,
    ) -> String {
        match (ty, wanted) {
            (Type::Value(have), Type::Value(want)) => self.lanes(whole, *have, *want, access, depth),
            _ if ty == wanted => whole,
            (Type::Array(element, length), _) => {
                let index = self.index(*length, depth);
                self.part(format!("{whole}[{index}]"), element, wanted, access, depth)
            }
            (Type::Struct(index), _) => {
                let mut members: Vec<_> = self.structs[*index].iter().cloned().enumerate().collect();
                members.retain(|(_, member)| self.holds(member, wanted, access));
                let (position, member) = self.pick(&members);
                self.part(format!("{whole}.m{position}"), &member, wanted, access, depth)
            }
            (Type::Value(_), _) => unreachable!("a vector holds no aggregate"),
        }
    }

    fn lanes(&mut self, vector: String, have: Value, want: Value, access: Access, depth: usize) -> String {
        if have == want && (have.lanes == 1 || access == Access::Address || self.chance(70)) {
            return vector;
        }
        if want.lanes == 1 && self.chance(20) {
            return format!("{vector}[{}]", self.index(have.lanes, depth));
        }
        let mut lanes = LANES[..have.lanes].to_vec();
        self.rng.shuffle(&mut lanes);
        let lane = |position: usize| if access == Access::Read { self.pick(&lanes) } else { lanes[position] };
        format!("{vector}.{}", (0..want.lanes).map(lane).collect::<String>())
    }

    fn index(&mut self, length: usize, depth: usize) -> String {
        if depth == 0 || self.chance(60) {
            return format!("{}u", self.rng.usize(..length));
        }
        let index = self.value(UINT, depth - 1);
        if length.is_power_of_two() {
            format!("{index} & {}u", length - 1)
        } else {
            format!("{index} % {length}u")
        }
    }

    /// Every scalar within `whole`, as a `uint`.
    pub(super) fn words(&self, whole: &str, ty: &Type) -> Vec<String> {
        match ty {
            Type::Value(UINT) => vec![whole.into()],
            Type::Value(Value { scalar: Scalar::Float, lanes: 1 }) => {
                vec![self.convert(UINT, self.convert(INT, whole.into()))]
            }
            Type::Value(Value { lanes: 1, .. }) => vec![self.convert(UINT, whole.into())],
            Type::Value(vector) => LANES[..vector.lanes]
                .iter()
                .flat_map(|lane| self.words(&format!("{whole}.{lane}"), &vector.with_lanes(1).into()))
                .collect(),
            Type::Array(element, length) => {
                (0..*length).flat_map(|index| self.words(&format!("{whole}[{index}]"), element)).collect()
            }
            Type::Struct(index) => (self.structs[*index].iter().enumerate())
                .flat_map(|(position, member)| self.words(&format!("{whole}.m{position}"), member))
                .collect(),
        }
    }
}

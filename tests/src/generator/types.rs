//! Types, and how each language spells them.

use super::Generator;

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Uint,
    Int,
    Bool,
    Float,
}

/// A scalar, or a vector if it has several lanes.
#[derive(Clone, Copy, PartialEq)]
pub struct Value {
    pub scalar: Scalar,
    pub lanes: usize,
}

pub const UINT: Value = Value { scalar: Scalar::Uint, lanes: 1 };
pub const INT: Value = Value { scalar: Scalar::Int, lanes: 1 };
pub const BOOL: Value = Value { scalar: Scalar::Bool, lanes: 1 };

impl Value {
    pub fn of(self, scalar: Scalar) -> Value {
        Value { scalar, ..self }
    }

    pub fn with_lanes(self, lanes: usize) -> Value {
        Value { lanes, ..self }
    }

    pub fn is_integer(self) -> bool {
        matches!(self.scalar, Scalar::Uint | Scalar::Int)
    }
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Value(Value),
    Array(Box<Type>, usize),
    Struct(usize),
}

impl From<Value> for Type {
    fn from(value: Value) -> Self {
        Type::Value(value)
    }
}

impl Generator {
    pub(super) fn random_value_type(&mut self) -> Value {
        use Scalar::*;
        let scalar = self.pick(&[Uint, Uint, Uint, Int, Int, Int, Bool, Float]);
        let can_be_vector = self.is_glsl() || scalar != Bool;
        Value { scalar, lanes: if can_be_vector && self.chance(30) { self.rng.usize(2..=4) } else { 1 } }
    }

    pub(super) fn random_type(&mut self) -> Type {
        let element = if !self.structs.is_empty() && self.chance(12) {
            Type::Struct(self.rng.usize(..self.structs.len()))
        } else {
            self.random_value_type().into()
        };
        let length = self.rng.usize(2..=4);
        if self.chance(18) && self.value_count(&element) * length <= 8 {
            Type::Array(Box::new(element), length)
        } else {
            element
        }
    }

    /// A type that can be assigned, passed and returned, as C's arrays cannot.
    pub(super) fn random_copyable_type(&mut self) -> Type {
        match self.random_type() {
            Type::Array(element, _) if !self.is_glsl() => *element,
            ty => ty,
        }
    }

    fn value_count(&self, ty: &Type) -> usize {
        match ty {
            Type::Value(_) => 1,
            Type::Array(element, length) => self.value_count(element) * length,
            Type::Struct(index) => self.structs[*index].iter().map(|member| self.value_count(member)).sum(),
        }
    }

    pub(super) fn type_name(&self, ty: &Type) -> String {
        match ty {
            Type::Value(value) => self.value_name(*value),
            Type::Array(element, length) => format!("{}[{length}]", self.type_name(element)),
            Type::Struct(index) => format!("S{index}"),
        }
    }

    pub(super) fn value_name(&self, value: Value) -> String {
        let (scalar, vector) = match value.scalar {
            Scalar::Uint => ("uint", "uvec"),
            Scalar::Int => ("int", "ivec"),
            Scalar::Bool => ("bool", "bvec"),
            Scalar::Float => ("float", "vec"),
        };
        match value.lanes {
            1 => scalar.into(),
            lanes => format!("{}{lanes}", if self.is_glsl() { vector } else { scalar }),
        }
    }

    pub(super) fn declarator(&self, ty: &Type, name: &str) -> String {
        match ty {
            Type::Array(element, length) => format!("{} {name}[{length}]", self.type_name(element)),
            _ => format!("{} {name}", self.type_name(ty)),
        }
    }

    /// A scalar or vector from one scalar of any type, or a composite from its parts.
    pub(super) fn construct(&self, ty: &Type, parts: &[String]) -> String {
        let (name, parts) = (self.type_name(ty), parts.join(", "));
        match ty {
            _ if self.is_glsl() => format!("{name}({parts})"),
            Type::Value(_) => format!("(({name})({parts}))"),
            Type::Array(..) => format!("{{{parts}}}"),
            Type::Struct(_) => format!("(({name}){{{parts}}})"),
        }
    }

    /// `operand` has as many lanes as `to`.
    pub(super) fn convert(&self, to: Value, operand: String) -> String {
        if self.is_glsl() || to.lanes == 1 {
            self.construct(&to.into(), &[operand])
        } else {
            format!("convert_{}({operand})", self.value_name(to))
        }
    }

    /// A constant with `number` in every lane.
    pub(super) fn splat(&self, value: Value, number: i64) -> String {
        let literal = match value.scalar {
            Scalar::Uint => format!("{}u", number as u32),
            Scalar::Int if number as i32 == i32::MIN => "(-2147483647 - 1)".into(),
            Scalar::Int if (number as i32) < 0 => format!("({})", number as i32),
            Scalar::Int => format!("{}", number as i32),
            Scalar::Bool => (number != 0).to_string(),
            Scalar::Float if number < 0 => format!("({number}.0f)"),
            Scalar::Float => format!("{number}.0f"),
        };
        if value.lanes == 1 { literal } else { self.construct(&value.into(), &[literal]) }
    }
}

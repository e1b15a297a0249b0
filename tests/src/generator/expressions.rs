//! Expressions of any type: constants, composites, calls, choices and conditions.
//!
//! Each can stand as an operand without further parentheses.

use super::places::Access;
use super::types::{BOOL, Scalar, Type, UINT, Value};
use super::{Function, Generator, Passing};

const MAX_ITERATIONS_PER_CALL_SITE: usize = 400;
const MAX_REPEATABLE_LENGTH: usize = 60;

impl Generator {
    pub(super) fn value(&mut self, value: Value, depth: usize) -> String {
        self.expression(&value.into(), depth)
    }

    pub(super) fn expression(&mut self, ty: &Type, depth: usize) -> String {
        self.frame.cost.size += self.frame.place.copies;
        let special = match (ty, self.rng.u32(..100)) {
            (Type::Array(..), _) if !self.is_glsl() => Some(self.composite(ty, depth.saturating_sub(1))),
            _ if depth == 0 => Some(self.leaf(ty, 0)),
            (_, 0..15) => Some(self.leaf(ty, depth)),
            (_, 15..33) => self.call_for(ty, depth - 1),
            (_, 33..39) => Some(self.choice(ty, depth - 1)),
            (_, 39..47) => self.repeat(ty),
            (_, 47..50) => self.assignment_of(ty, depth - 1).map(|assignment| format!("({assignment})")),
            _ => None,
        };
        let text = special.unwrap_or_else(|| self.operation(ty, depth - 1));
        if depth > 0 && text.len() <= MAX_REPEATABLE_LENGTH && !self.calls_something(&text) {
            self.repeatable.push((ty.clone(), text.clone()));
        }
        text
    }

    fn operation(&mut self, ty: &Type, depth: usize) -> String {
        match ty {
            Type::Value(value) if value.lanes == 1 || self.chance(75) => match value.scalar {
                Scalar::Uint | Scalar::Int => self.integer_operation(*value, depth),
                Scalar::Float => self.float_operation(*value, depth),
                Scalar::Bool if value.lanes == 1 => self.logical_operation(depth),
                Scalar::Bool => self.lane_comparison(*value, depth),
            },
            _ if self.chance(40) => self.leaf(ty, depth),
            _ => self.composite(ty, depth),
        }
    }

    fn leaf(&mut self, ty: &Type, depth: usize) -> String {
        if self.chance(18) {
            return self.constant(ty);
        }
        self.place(ty, Access::Read, depth).unwrap_or_else(|| match ty {
            // Without a variable of the type, whole programs would fold to constants.
            Type::Value(value) if value.lanes == 1 && value.scalar != Scalar::Uint => {
                self.narrowed_word(*value)
            }
            Type::Value(value) if value.lanes == 1 => self.constant(ty),
            _ => self.composite(ty, 0),
        })
    }

    fn narrowed_word(&mut self, to: Value) -> String {
        let word = self.value(to.of(Scalar::Uint), 0);
        let mask = match to.scalar {
            Scalar::Bool => 1 << self.rng.u32(..3),
            Scalar::Float => 31,
            _ => u32::MAX,
        };
        self.convert(to, format!("{word} & {mask}u"))
    }

    pub(super) fn constant(&mut self, ty: &Type) -> String {
        if let Type::Value(value) = ty
            && (value.lanes == 1 || self.chance(40))
        {
            let number = self.constant_number(value.scalar);
            return self.splat(*value, number);
        }
        let parts: Vec<_> = self.part_types(ty).iter().map(|part| self.constant(part)).collect();
        self.construct(ty, &parts)
    }

    fn composite(&mut self, ty: &Type, depth: usize) -> String {
        let parts: Vec<_> =
            self.part_types(ty).iter().map(|part| self.expression(part, depth.min(1))).collect();
        self.construct(ty, &parts)
    }

    fn part_types(&mut self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::Value(vector) if vector.lanes > 2 && self.chance(30) => {
                let mut parts = vec![vector.with_lanes(1).into(), vector.with_lanes(vector.lanes - 1).into()];
                self.rng.shuffle(&mut parts);
                parts
            }
            Type::Value(vector) => vec![vector.with_lanes(1).into(); vector.lanes],
            Type::Array(element, length) => vec![(**element).clone(); *length],
            Type::Struct(index) => self.structs[*index].clone(),
        }
    }

    fn choice(&mut self, ty: &Type, depth: usize) -> String {
        let (yes, no) = (self.expression(ty, depth), self.expression(ty, depth));
        match ty {
            Type::Value(value) if self.is_glsl() && self.chance(30) => {
                format!("mix({no}, {yes}, {})", self.value(value.of(Scalar::Bool), depth))
            }
            _ => format!("({} ? {yes} : {no})", self.condition(depth)),
        }
    }

    fn repeat(&mut self, wanted: &Type) -> Option<String> {
        let recent = self.repeatable.iter().rev().filter(|(ty, _)| ty == wanted).take(4);
        self.rng.choice(recent.map(|(_, text)| text.clone()).collect::<Vec<_>>())
    }

    /// A repeated call would escape the accounting of costs.
    pub(super) fn calls_something(&self, text: &str) -> bool {
        self.functions.iter().any(|function| text.contains(&function.name))
    }

    /// Calls a function whose result is or holds a `wanted`.
    fn call_for(&mut self, wanted: &Type, depth: usize) -> Option<String> {
        let mut functions = self.affordable_functions();
        functions.retain(|function| {
            function.result.as_ref().is_some_and(|ty| self.holds(ty, wanted, Access::Read))
        });
        let function = self.rng.choice(functions)?;
        let call = self.call(&function, depth)?;
        Some(self.part(call, function.result.as_ref()?, wanted, Access::Read, depth))
    }

    pub(super) fn affordable_functions(&self) -> Vec<Function> {
        let frame = &self.frame;
        let affordable = |function: &&Function| {
            !frame.is_pure
                && self.has_room()
                && function.cost.size * frame.place.copies <= frame.size_limit
                && function.cost.iterations * frame.place.trips <= MAX_ITERATIONS_PER_CALL_SITE
        };
        self.functions.iter().filter(affordable).cloned().collect()
    }

    /// Fails if no variable fits an `out` or `inout` parameter.
    pub(super) fn call(&mut self, function: &Function, depth: usize) -> Option<String> {
        let mut arguments = if self.is_glsl() { Vec::new() } else { vec!["MEMORY".into()] };
        for (passing, ty) in &function.parameters {
            arguments.push(match passing {
                Passing::In if self.chance(25) => self.constant(ty),
                Passing::In => self.expression(ty, depth.min(1)),
                _ if self.is_glsl() => self.place(ty, Access::Write, depth)?,
                _ => format!("&{}", self.place(ty, Access::Address, depth)?),
            });
        }
        // Half of its size, or a function that made one call would have room for nothing else.
        self.frame.cost.size += function.cost.size * self.frame.place.copies / 2;
        self.frame.cost.iterations += function.cost.iterations * self.frame.place.trips;
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }

    pub(super) fn condition(&mut self, depth: usize) -> String {
        match self.rng.u32(..100) {
            0..6 => self.constant(&BOOL.into()),
            // One bit splits the invocations evenly, which comparisons of random words seldom do.
            6..35 => {
                let word = self.value(UINT, depth.min(1));
                format!("(({word} & {}u) {} 0u)", 1 << self.rng.u32(..4), self.pick(&["==", "!="]))
            }
            _ => self.value(BOOL, depth),
        }
    }

    fn logical_operation(&mut self, depth: usize) -> String {
        match self.rng.u32(..100) {
            0..30 => {
                let operator = self.pick(&["&&", "||", "&&", "||", "==", "!="]);
                format!("({} {operator} {})", self.condition(depth), self.condition(depth))
            }
            30..38 => format!("(!{})", self.condition(depth)),
            38..48 if self.is_glsl() => {
                let vector = BOOL.with_lanes(self.rng.usize(2..=4));
                format!("{}({})", self.pick(&["any", "all"]), self.value(vector, depth.max(1)))
            }
            48..53 if self.is_glsl() => {
                let ty = self.random_type();
                format!("({} {} {})", self.leaf(&ty, depth), self.pick(&["==", "!="]), self.leaf(&ty, depth))
            }
            _ => {
                let (left, right) = self.comparands(BOOL, depth);
                format!("({left} {} {right})", self.pick(&["<", "<=", ">", ">=", "==", "!="]))
            }
        }
    }

    fn lane_comparison(&mut self, value: Value, depth: usize) -> String {
        if self.chance(20) {
            return format!("not({})", self.value(value, depth));
        }
        let (left, right) = self.comparands(value, depth);
        let names = ["lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual"];
        format!("{}({left}, {right})", self.pick(&names))
    }

    fn comparands(&mut self, result: Value, depth: usize) -> (String, String) {
        let value =
            result.of(self.pick(&[Scalar::Uint, Scalar::Uint, Scalar::Int, Scalar::Int, Scalar::Float]));
        let left = self.value(value, depth);
        let right = if self.chance(5) && !self.calls_something(&left) {
            left.clone()
        } else {
            self.value(value, depth)
        };
        (left, right)
    }
}

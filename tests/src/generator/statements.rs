//! Blocks, and the statements that do not branch.

use super::places::Access;
use super::types::{Type, UINT};
use super::{Generator, Passing};

const MAX_NESTING: usize = 4;

impl Generator {
    /// The statements between a pair of braces.
    pub(super) fn block(&mut self, jump_percent: u32) {
        self.scope(|generator| {
            generator.frame.place.depth += 1;
            let first_local = generator.variables.len();
            for _ in 0..generator.rng.usize(1..=3) {
                generator.statement();
            }
            generator.digest_variables(first_local);
            if generator.chance(jump_percent) {
                generator.jump();
            }
        });
    }

    pub(super) fn statement(&mut self) {
        let place = &self.frame.place;
        let may_nest = place.depth < MAX_NESTING && self.has_room();
        let can_leave = place.can_break || !place.labels.is_empty();
        match self.rng.u32(..100) {
            0..14 if may_nest => self.if_else(),
            14..28 if may_nest => self.any_loop(),
            28..34 if may_nest => self.switch(),
            34..42 if may_nest && !self.is_glsl() => self.labelled_blocks(),
            42..45 => self.guarded_jump(),
            45..56 if can_leave => self.guarded_jump(),
            56..68 => self.local_variable(),
            68..76 => self.call_statement(),
            76..80 => {
                let word = self.value(UINT, 2);
                self.line(format!("digest = digest * 31u + {word};"));
            }
            _ => {
                let effect = self.side_effect();
                self.line(format!("{effect};"));
            }
        }
    }

    pub(super) fn local_variable(&mut self) {
        let ty = self.random_type();
        self.local_variable_of(ty);
    }

    pub(super) fn local_variable_of(&mut self, ty: Type) {
        let (name, depth) = (self.fresh_name("v"), self.expression_depth());
        let initial = self.expression(&ty, depth);
        self.line(format!("{} = {initial};", self.declarator(&ty, &name)));
        self.declare(&name, ty, true);
    }

    fn call_statement(&mut self) {
        let functions = self.affordable_functions();
        let call = self.rng.choice(functions).and_then(|function| self.call(&function, 1));
        let effect = call.unwrap_or_else(|| self.side_effect());
        self.line(format!("{effect};"));
    }

    /// Calls the function, with new variables for it to write to, and keeps its result.
    pub(super) fn call_and_keep(&mut self, index: usize) {
        let function = self.functions[index].clone();
        for (passing, ty) in &function.parameters {
            if *passing != Passing::In {
                self.local_variable_of(ty.clone());
            }
        }
        let call = self.call(&function, 1).expect("every parameter has a variable");
        let Some(ty) = function.result else { return self.line(format!("{call};")) };
        let name = self.fresh_name("v");
        self.line(format!("{} = {call};", self.declarator(&ty, &name)));
        self.declare(&name, ty, true);
    }

    /// An assignment, as an expression.
    pub(super) fn side_effect(&mut self) -> String {
        loop {
            let (ty, depth) = (self.random_copyable_type(), self.expression_depth());
            if let Some(assignment) = self.assignment_of(&ty, depth) {
                return assignment;
            }
        }
    }

    pub(super) fn assignment_of(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let place = self.place(ty, Access::Write, depth.min(2))?;
        let is_integer = matches!(ty, Type::Value(value) if value.is_integer());
        Some(match self.rng.u32(..100) {
            0..5 if is_integer => format!("{place}{}", self.pick(&["++", "--"])),
            5..10 if is_integer => format!("{}{place}", self.pick(&["++", "--"])),
            10..65 if is_integer => {
                let operator = self.pick(&["+", "+", "-", "-", "^", "^", "*", "|"]);
                format!("{place} {operator}= {}", self.expression(ty, depth))
            }
            _ => format!("{place} = {}", self.expression(ty, depth)),
        })
    }

    fn expression_depth(&mut self) -> usize {
        if self.has_room() { self.pick(&[0, 1, 1, 2, 2, 3]) } else { self.pick(&[0, 1]) }
    }

    /// Hashes the variables from `first` on. It leaves some parts out, so that there is dead code.
    pub(super) fn digest_variables(&mut self, first: usize) {
        for index in first..self.variables.len() {
            let variable = &self.variables[index];
            let mut words = self.words(&variable.name, &variable.ty);
            words.retain(|_| self.chance(85));
            self.rng.shuffle(&mut words);
            words.truncate(6);
            self.frame.cost.size += words.len() * self.frame.place.copies;
            if !words.is_empty() {
                let terms: Vec<_> =
                    (3..).step_by(2).zip(words).map(|(odd, word)| format!("{word} * {odd}u")).collect();
                self.line(format!("digest = digest * 31u + {};", terms.join(" + ")));
            }
        }
    }
}

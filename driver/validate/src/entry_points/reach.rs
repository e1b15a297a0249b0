//! The call graph, and the global variables that each function names, as the walk finds them.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_ir::Id;
use spvforge_ir::grammar::Capability;

use crate::context::Context;
use crate::fault::{Blame, Check, fail_as, require};
use crate::stages::Stages;

/// A function that reaches no more variables than this lists them all, so that many entry points need not each
/// descend through the same long chain of calls.
const FEW_VARIABLES: usize = 32;

#[derive(Default)]
struct Function {
    id: Id,
    calls: Vec<(Id, Id)>,
    /// Numbers, once all functions are known.
    callees: Vec<usize>,
    variables: Vec<Id>,
    reached_by: Stages,
}

pub(crate) struct Reach {
    functions: Vec<Function>,
    numbers: FxHashMap<Id, usize>,
    current: Option<Function>,
    /// By a global's place: the last function that named it.
    last_user: Vec<Id>,
}

impl Reach {
    pub fn new(cx: &Context<'_>) -> Self {
        let last_user = vec![Id::NONE; cx.global_count()];
        Self { functions: Vec::new(), numbers: FxHashMap::default(), current: None, last_user }
    }

    pub fn enter(&mut self, id: Id) {
        self.numbers.insert(id, self.functions.len());
        self.current = Some(Function { id, ..Function::default() });
    }

    pub fn leave(&mut self) {
        self.functions.extend(self.current.take());
    }

    pub fn function(&self) -> Id {
        self.current.as_ref().map_or(Id::NONE, |function| function.id)
    }

    pub fn add_call(&mut self, call: Id, callee: Id) {
        self.current.iter_mut().for_each(|function| function.calls.push((call, callee)));
    }

    /// Returns whether the function names the global for the first time.
    #[inline]
    pub fn add_variable(&mut self, place: usize, variable: Id) -> bool {
        let Some(function) = self.current.as_mut().filter(|function| self.last_user[place] != function.id)
        else {
            return false;
        };
        self.last_user[place] = function.id;
        function.variables.push(variable);
        true
    }

    /// Checks for recursion, for calls of entry points, and that no stage reaches what is banned in it.
    pub fn check_calls(&mut self, cx: &Context<'_>) -> Check {
        for function in &mut self.functions {
            function.callees =
                function.calls.iter().filter_map(|(_, callee)| self.numbers.get(callee).copied()).collect();
        }
        for &(call, callee) in self.functions.iter().flat_map(|function| &function.calls) {
            require(
                cx.entry_points.of(callee).next().is_none() || cx.has(Capability::SpecConditionalINTEL),
                "an entry point cannot be called",
            )
            .at(call)?;
        }
        self.spread_stages(cx);
        for ban in cx.bans.take() {
            let function = cx.module.function_of(ban.at).and_then(|id| self.numbers.get(&id));
            if function.is_some_and(|&number| self.functions[number].reached_by & ban.stages != 0) {
                return fail_as(ban.vuid, ban.rule).at(ban.at);
            }
        }
        let (order, recursive) = self.callees_first(cx);
        if let Some(function) = recursive {
            cx.vulkan(false, "None-04634", "it calls itself, directly or not").at(function)?;
        }
        order.into_iter().for_each(|number| self.flatten(number));
        Ok(())
    }

    fn spread_stages(&mut self, cx: &Context<'_>) {
        let mut pending: Vec<(usize, Stages)> = cx
            .entry_points
            .iter()
            .filter_map(|entry| Some((*self.numbers.get(&entry.function)?, entry.traits)))
            .collect();
        while let Some((number, stages)) = pending.pop() {
            let function = &mut self.functions[number];
            if stages & !function.reached_by != 0 {
                function.reached_by |= stages;
                pending.extend(function.callees.iter().map(|&callee| (callee, stages)));
            }
        }
    }

    /// The functions that entry points reach, and one of them that is recursive.
    fn callees_first(&self, cx: &Context<'_>) -> (Vec<usize>, Option<Id>) {
        let roots = cx.entry_points.functions().filter_map(|function| self.numbers.get(&function));
        let mut pending: Vec<(usize, bool)> = roots.map(|&number| (number, false)).collect();
        let (mut order, mut recursive) = (Vec::new(), None);
        let mut is_finished: Vec<Option<bool>> = vec![None; self.functions.len()];
        while let Some((number, is_leaving)) = pending.pop() {
            match is_finished[number] {
                _ if is_leaving => {
                    is_finished[number] = Some(true);
                    order.push(number);
                }
                Some(true) => {}
                Some(false) => recursive = Some(self.functions[number].id),
                None => {
                    is_finished[number] = Some(false);
                    pending.push((number, true));
                    pending.extend(self.functions[number].callees.iter().map(|&callee| (callee, false)));
                }
            }
        }
        (order, recursive)
    }

    fn flatten(&mut self, number: usize) {
        let function = &self.functions[number];
        let callees = || function.callees.iter().map(|&callee| &self.functions[callee]);
        if function.callees.is_empty()
            || callees().any(|it| !it.callees.is_empty() || it.variables.len() > FEW_VARIABLES)
        {
            return;
        }
        let mut all: Vec<Id> = callees().chain([function]).flat_map(|it| &it.variables).copied().collect();
        all.sort_unstable();
        all.dedup();
        (self.functions[number].variables, self.functions[number].callees) = (all, Vec::new());
    }

    /// The global variables that the function and its callees name, in a fixed order.
    pub fn variables_of(&self, function: Id) -> Vec<Id> {
        let mut pending = Vec::from_iter(self.numbers.get(&function).copied());
        let (mut seen, mut variables) = (FxHashSet::default(), Vec::new());
        while let Some(number) = pending.pop() {
            variables.extend(&self.functions[number].variables);
            pending.extend(self.functions[number].callees.iter().filter(|&&callee| seen.insert(callee)));
        }
        variables.sort_unstable();
        variables.dedup();
        variables
    }
}

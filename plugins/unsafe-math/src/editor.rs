//! One function under rewriting: what may be done to it, and the edits that every rule shares.

use std::fmt::Display;

use spvforge_plugin_api::permissions::{FunctionPolicy, Policy};
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::rules::{Draft, RuleSet};

use crate::catalogue::Search;
use crate::switches::Switches;

pub struct Editor<'a> {
    pub module: &'a mut Module,
    pub function: Id,
    pub policy: FunctionPolicy<'a>,
    switches: Switches<'a>,
    /// Instructions that an edit has made, or has given something new to match. A pass may drain it.
    pub stirred: Vec<Id>,
}

pub fn edit_functions(
    module: &mut Module,
    functions: Vec<Id>,
    permissions: &[String],
    switches: Switches<'_>,
    mut edit: impl FnMut(&mut Editor<'_>),
) {
    if functions.is_empty() {
        return;
    }
    let policy = Policy::new(module, permissions);
    for function in functions {
        let policy = policy.within(function);
        let policy = if switches.always_reorders() { policy.ignoring_range() } else { policy };
        edit(&mut Editor {
            module,
            function,
            policy,
            switches: switches.within(&policy),
            stirred: Vec::new(),
        });
    }
}

impl Editor<'_> {
    pub fn is_on(&self, search: &Search) -> bool {
        self.switches.is_on(search.name, search.tags)
    }

    /// The reachable instructions for which `is_wanted` holds, each after its operands but for phis.
    pub fn instructions(&self, is_wanted: impl Fn(&Inst<'_>) -> bool) -> Vec<Id> {
        let cfg = self.module.cfg(self.function);
        let insts = cfg.reachable().flat_map(|block| self.module.insts(cfg.label(block)));
        insts.filter(is_wanted).map(|inst| inst.id).collect()
    }

    /// An empty draft in place of the instructions, if they all grant `needs`.
    pub fn draft(&self, insts: &[Id], needs: Permissions) -> Option<Draft> {
        Some(Draft::new(self.module, self.policy.permit(self.module, insts, needs)?))
    }

    /// Applies the first of the rules that fits, is on and is permitted.
    pub fn apply(&mut self, rules: &RuleSet, inst: Id, is_wanted: impl Fn(&Rule) -> bool) -> Option<()> {
        let (switches, first_new) = (&self.switches, self.module.id_bound());
        let (rule, value) = rules.apply_permitted(self.module, inst, &self.policy, |rule| {
            is_wanted(rule) && switches.is_on(rule.name, rule.tags)
        })?;
        self.remark(rule.name, rule, rule.needs, inst);
        self.replace(inst, value, first_new);
        Some(())
    }

    pub fn report(&self, search: &Search, used: Permissions, inst: Id) {
        self.remark(search.name, search.identity, used, inst);
    }

    fn remark(&self, name: &str, identity: impl Display, used: Permissions, inst: Id) {
        if self.module.wants_remarks() {
            self.module.remark(
                Remark::new(name, identity.to_string()).with("permissions", used.to_string()).at(inst),
            );
        }
    }

    /// Handles from `first_new` on are those that were made for `value`.
    pub fn replace(&mut self, inst: Id, value: Id, first_new: u32) {
        let module = &mut *self.module;
        let operands = Args::from_slice(module.args(inst));
        self.stirred.extend(module.uses(inst).iter().map(|found| found.user));
        module.replace(inst, value);
        self.remove_unused(&operands);
        self.stirred.extend((first_new..self.module.id_bound()).rev().map(Id));
    }

    /// Rules ask whether a value has one use, so the dead must not linger.
    pub fn remove_unused(&mut self, values: &[Id]) {
        self.module.remove_unused(values, |module, id| {
            if module.use_count(id) == 1 && module.is_removable(&module.inst(id)) {
                self.stirred.push(module.uses(id)[0].user);
            }
        });
    }
}

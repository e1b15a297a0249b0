//! Runs a function for a few invocations, and checks at every step what the analyses predict: recurrences,
//! invariance, trip counts, value numbers, overlaps and uniformity.

use std::collections::{HashMap, HashSet};

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::{Evolution, Linear, Sign, Uniformity, ValueNumbers};

use crate::machine::Machine;
use crate::memory;

const GROUPS: u64 = 3;
const INVOCATIONS: u64 = 3;
/// An invocation is cut off after this many times the function's length.
const STEPS_PER_INSTRUCTION: u64 = 6;
/// How many earlier accesses each one is compared with.
const RECENT_POINTERS: usize = 12;

struct Analyses {
    cfg: Cfg,
    tree: Dominators,
    loops: Loops,
    evolution: Evolution,
    numbers: ValueNumbers,
    uniformity: Uniformity,
}

pub fn check(module: &Module, function: Id) -> Result<()> {
    let aliasing = &module.aliasing(function);
    let analyses = &Analyses {
        cfg: module.cfg(function),
        tree: module.dominators(function),
        loops: module.loops(function),
        evolution: module.evolution(function),
        numbers: module.value_numbers(function),
        uniformity: module.uniformity(function),
    };
    let max_steps = crate::body(module, function).count() as u64 * STEPS_PER_INSTRUCTION;
    for group in 0..GROUPS {
        let mut first = None;
        for invocation in 0..INVOCATIONS {
            let mut run = Run {
                machine: Machine { module, aliasing, group, invocation, values: HashMap::new(), steps: 0 },
                analyses,
                visits: vec![Visit::default(); analyses.loops.len()],
                classes: HashMap::new(),
                pointers: Vec::new(),
                passed: HashSet::new(),
                uniform: Vec::new(),
            };
            let has_ended = run.finish(max_steps)?;
            let (expected, first_has_ended) = first.get_or_insert_with(|| (run.uniform.clone(), has_ended));
            for (found, expected) in run.uniform.iter().zip(&*expected) {
                require!(
                    found == expected,
                    found.0,
                    "it is not uniform: another invocation has {expected:?} here"
                );
            }
            require!(
                !(has_ended && *first_has_ended) || run.uniform.len() == expected.len(),
                function,
                "a uniform block was left out"
            );
        }
    }
    Ok(())
}

/// Since a loop was last entered.
#[derive(Clone, Default)]
struct Visit {
    back_edges: u64,
    invariants: HashMap<Id, u64>,
}

struct Run<'m> {
    machine: Machine<'m>,
    analyses: &'m Analyses,
    visits: Vec<Visit>,
    /// By value number: those that have run.
    classes: HashMap<Id, Vec<Id>>,
    pointers: Vec<Id>,
    /// What has run since the current block was entered.
    passed: HashSet<Id>,
    /// The uniform blocks that ran, each with its uniform values. All invocations must agree on this.
    uniform: Vec<(Id, u64)>,
}

impl Run<'_> {
    /// Returns whether the function ended.
    fn finish(&mut self, max_steps: u64) -> Result<bool> {
        let (module, Analyses { cfg, uniformity, .. }) = (self.machine.module, self.analyses);
        let (mut previous, mut block) = (Id::NONE, Block::ENTRY);
        while self.machine.steps < max_steps {
            let label = cfg.label(block);
            if uniformity.is_uniform_block(block) {
                self.uniform.push((label, 0));
            }
            let incoming = |&phi: &Id| Some((phi, self.machine.get(module.incoming(phi, previous)?)));
            let phis: Vec<_> = module.phis(label).iter().filter_map(incoming).collect();
            self.machine.values.extend(phis);
            self.passed.clear();
            for inst in module.insts(label).filter(|inst| !inst.has(flag::DEBUG)) {
                if inst.op != Op::Phi {
                    let bits = self.machine.evaluate(&inst);
                    self.machine.values.insert(inst.id, bits);
                }
                if !inst.ty.is_none() {
                    self.check_evolution(inst.id, block)?;
                    self.check_sameness(&inst, block)?;
                }
                if matches!(inst.op, Op::Load | Op::Store) {
                    self.check_access(inst.args[0], block)?;
                }
                self.passed.insert(inst.id);
            }
            let Some(target) = self.machine.target(&module.terminator(label)) else { return Ok(true) };
            self.cross(block, cfg.block(target))?;
            (previous, block) = (label, cfg.block(target));
        }
        Ok(false)
    }

    fn loops_around(&self, block: Block) -> Vec<Loop> {
        let loops = &self.analyses.loops;
        std::iter::successors(loops.innermost(block), |&inner| loops.parent(inner)).collect()
    }

    fn cross(&mut self, from: Block, to: Block) -> Result<()> {
        let Analyses { cfg, loops, evolution, .. } = self.analyses;
        for around in self.loops_around(from) {
            let Some(trip) = evolution.trip_count(around) else { continue };
            let (taken, leaves) = (self.visits[around.index()].back_edges, !loops.contains(around, to));
            let holds = match from == trip.exiting {
                true => leaves == (taken == trip.back_edges),
                false => taken <= trip.back_edges && !(leaves && trip.is_exact),
            };
            require!(holds, cfg.label(from), "{trip:?} is wrong after {taken} back edges");
        }
        if let Some(entered) = loops.of_header(to) {
            let visit = &mut self.visits[entered.index()];
            if loops.contains(entered, from) {
                visit.back_edges += 1;
            } else {
                *visit = Visit::default();
            }
        }
        Ok(())
    }

    fn check_evolution(&mut self, value: Id, block: Block) -> Result<()> {
        let (Analyses { loops, evolution, .. }, machine) = (self.analyses, &self.machine);
        let bits = machine.get(value);
        for around in
            self.loops_around(block).into_iter().filter(|&around| evolution.is_invariant(value, around))
        {
            let first = *self.visits[around.index()].invariants.entry(value).or_insert(bits);
            require!(first == bits, value, "it is not invariant");
        }
        let Some(recurrence) = evolution.of(value) else { return Ok(()) };
        let linear = |form: Linear| {
            form.constant.wrapping_add(form.factor.wrapping_mul(machine.get(form.value) as i64)) as u64
        };
        let iteration = self.visits[recurrence.in_loop.index()].back_edges;
        let predicted =
            linear(recurrence.start).wrapping_add(linear(recurrence.step).wrapping_mul(iteration));
        agree!(value, machine.wrap(value, predicted), bits);

        let is_header_phi = machine.module.op(value) == Op::Phi && block == loops.header(recurrence.in_loop);
        agree!(value, evolution.induction_variables(recurrence.in_loop).contains(&value), is_header_phi);
        let signed = machine.signed(value);
        let has_sign = match evolution.sign(value) {
            Sign::Negative => signed < 0,
            Sign::NonPositive => signed <= 0,
            Sign::Zero => signed == 0,
            Sign::NonNegative => signed >= 0,
            Sign::Positive => signed > 0,
            Sign::Unknown => true,
        };
        let is_in_range = evolution.range(value).is_none_or(|(low, high)| (low..=high).contains(&signed));
        require!(has_sign && is_in_range, value, "{signed} has another sign or range than predicted");
        Ok(())
    }

    /// For what has run: whether its last value is the one that a use at this point of `block` would see.
    fn is_available(&self, value: Id, block: Block) -> bool {
        let Analyses { cfg, tree, .. } = self.analyses;
        match cfg.find(self.machine.module.parent(value)) {
            Some(home) if home == block => self.passed.contains(&value),
            home => home.is_none_or(|home| tree.dominates(home, block)),
        }
    }

    fn check_sameness(&mut self, inst: &Inst<'_>, block: Block) -> Result<()> {
        let (Analyses { numbers, uniformity, .. }, bits) = (self.analyses, self.machine.get(inst.id));
        let class = self.classes.get(&numbers.number(inst.id)).map_or(&[][..], Vec::as_slice);
        if let Some(&other) = class.iter().find(|&&other| self.is_available(other, block)) {
            require!(
                self.machine.get(other) == bits,
                inst.id,
                "it differs from {other:?}, which has its number"
            );
        }
        if !class.contains(&inst.id) {
            self.classes.entry(numbers.number(inst.id)).or_default().push(inst.id);
        }
        if uniformity.is_uniform(inst.id) {
            // Outside a uniform block it is enough that it follows from uniform values.
            let is_derived = inst.op != Op::Phi
                && inst
                    .args
                    .iter()
                    .all(|&arg| uniformity.is_uniform(arg) || self.machine.module.ty(arg).is_none());
            require!(is_derived || uniformity.is_uniform_block(block), inst.id, "it cannot be uniform");
            self.uniform.extend(uniformity.is_uniform_block(block).then_some((inst.id, bits)));
        }
        Ok(())
    }

    fn check_access(&mut self, pointer: Id, block: Block) -> Result<()> {
        for &other in self.pointers.iter().filter(|&&other| self.is_available(other, block)) {
            memory::check_overlap(&self.machine, pointer, other)?;
        }
        self.pointers.retain(|&other| other != pointer);
        self.pointers.insert(0, pointer);
        self.pointers.truncate(RECENT_POINTERS);
        Ok(())
    }
}

//! The analyses of a function's instructions.

use spvforge_abi::{BlockPressure, Id, Linear, NO_BLOCK, PathStep, PointerFacts, access, flag};

use super::{label, list, mention, remarks};
use crate::Module;

pub(super) fn effects(module: &mut Module, function: Id) -> Vec<String> {
    let line = |id: Id| {
        let has = |flags| module.has(id, flags);
        let effects = remarks([
            (!has(flag::READS | flag::WRITES | flag::CONVERGENT), "pure"),
            (has(flag::READS), "reads"),
            (has(flag::WRITES), "writes"),
            (has(flag::CONVERGENT), "convergent"),
            (has(flag::GUARDED), "guarded"),
            (has(flag::DEBUG), "debug"),
        ]);
        format!("{}: in {}{effects}", mention(module, id), module.spell(module.parent(id)))
    };
    module.body(function).map(line).collect()
}

pub(super) fn aliasing(module: &mut Module, function: Id) -> Vec<String> {
    let aliasing = module.aliasing(function);
    let step = |step: &PathStep| match (step.value.some(), step.offset) {
        (None, offset) => format!("[{offset}]"),
        (Some(value), 0) => format!("[{}]", module.spell(value)),
        (Some(value), offset) => format!("[{}{offset:+}]", module.spell(value)),
    };
    let line = |facts: &PointerFacts| {
        let (region, has) = (aliasing.regions[facts.region as usize], |bit| facts.flags & bit != 0);
        format!(
            "{}: region {}, root {}, at {}{}{}",
            module.spell(facts.pointer),
            facts.region,
            module.spell(facts.root),
            module.spell(facts.base),
            aliasing.path(facts).iter().map(step).collect::<String>(),
            remarks([
                (region.is_local, "local"),
                (region.is_read_only, "read-only"),
                (has(access::RESTRICT), "restrict"),
                (has(access::VOLATILE), "volatile"),
                (has(access::IN_BOUNDS), "in bounds"),
            ]),
        )
    };
    aliasing.pointers.iter().map(line).collect()
}

pub(super) fn evolution(module: &mut Module, function: Id) -> Vec<String> {
    let (cfg, loops, evolution) = (module.cfg(function), module.loops(function), module.evolution(function));
    let header = |number: u32| label(module, &cfg, loops.loops[number as usize].header);
    let linear = |Linear { constant, factor, value }| match (constant, factor) {
        (_, 0) => constant.to_string(),
        (0, 1) => module.spell(value),
        _ => format!("{factor}*{}{constant:+}", module.spell(value)),
    };
    let trips = evolution.trips.iter().zip(0..).map(|(trip, number)| match trip.exiting {
        NO_BLOCK => format!("loop {}: no trip count", header(number)),
        exiting => {
            let (bound, exiting) =
                (if trip.is_exact { "exactly" } else { "at most" }, label(module, &cfg, exiting));
            format!("loop {}: {bound} {} back edges, leaves at {exiting}", header(number), trip.back_edges)
        }
    });
    let recurrences = evolution.recurrences.iter().map(|facts| {
        let (value, start, step) = (module.spell(facts.value), linear(facts.start), linear(facts.step));
        let kind = remarks([(facts.is_induction_variable, "induction variable")]);
        format!("{value}: start {start}, step {step}, in loop {}{kind}", header(facts.in_loop))
    });
    let variations = evolution
        .variations
        .iter()
        .map(|found| format!("{}: varies in loop {}", module.spell(found.value), header(found.in_loop)));
    trips.chain(recurrences).chain(variations).collect()
}

pub(super) fn register_pressure(module: &mut Module, function: Id) -> Vec<String> {
    let (cfg, loops, pressure) =
        (module.cfg(function), module.loops(function), module.register_pressure(function));
    let blocks = pressure.blocks.iter().zip(0..).map(|(BlockPressure { live_in, live_out, peak }, block)| {
        format!("{}: in {live_in}, out {live_out}, peak {peak}", label(module, &cfg, block))
    });
    let loops = loops.loops.iter().zip(&pressure.loops);
    blocks
        .chain(loops.map(|(node, peak)| format!("loop {}: peak {peak}", label(module, &cfg, node.header))))
        .collect()
}

pub(super) fn value_numbers(module: &mut Module, function: Id) -> Vec<String> {
    let numbers = module.value_numbers(function);
    numbers
        .equals
        .iter()
        .map(|pair| format!("{} = {}", module.spell(pair.from), module.spell(pair.to)))
        .collect()
}

pub(super) fn uniformity(module: &mut Module, function: Id) -> Vec<String> {
    let (cfg, uniformity) = (module.cfg(function), module.uniformity(function));
    let uniform_in = |container: Id| {
        let values = module.children(container).filter(|id| uniformity.values.binary_search(id).is_ok());
        list(values.map(|id| module.spell(id)))
    };
    let blocks = cfg.blocks.iter().zip(&uniformity.blocks).map(|(block, &is_uniform)| {
        let kind = if is_uniform { "uniform" } else { "divergent" };
        format!("{}: {kind} block, uniform values {}", module.spell(block.label), uniform_in(block.label))
    });
    std::iter::once(format!("uniform parameters {}", uniform_in(function))).chain(blocks).collect()
}

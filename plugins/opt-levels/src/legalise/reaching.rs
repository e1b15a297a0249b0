//! Reads of a handle that get one resource along every path, though copies of it meet at joins and in loops.
//!
//! The phis that promotion would make stay on paper, because no later step could undo one that is left over.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use super::handles::Handles;
use super::sole_source::Place;

/// How many joins on paper a function may have for each of its blocks and accesses.
const FUEL: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Id),
    /// What a variable holds when the block is entered.
    Entering(Id, Block),
    /// The whole that a load reads a part of.
    Around(Id),
}

#[derive(Clone, PartialEq)]
enum Held {
    Place(Place),
    /// As it was last computed.
    Value(Id),
    Several,
}

#[derive(Default)]
struct Flow {
    /// What each node is copied into.
    targets: FxHashMap<Node, Vec<Node>>,
    /// Of a whole variable.
    loads: Vec<Id>,
    partial_loads: Vec<Id>,
}

pub(super) fn forward(module: &mut Module, handles: &Handles) {
    for function in module.functions() {
        let mut variables = IdSet::default();
        let mut holders = module.function(function).variables();
        holders.retain(|&variable| {
            let inst = module.inst(variable);
            let is_plain = |found: &Use| match module.inst(found.user) {
                chain if chain.op.is_inner_chain() => {
                    module.users(chain.id).all(|user| user.op == Op::Load && user.is_plain_access())
                }
                access => access.is_plain_use(found.index),
            };
            handles.is_holder(module, &inst)
                && inst.initializer().is_none()
                && module.uses(variable).iter().all(is_plain)
        });
        if holders.is_empty() {
            continue;
        }
        variables.extend(holders);
        let cfg = module.cfg(function);
        if let Some(flow) = trace(module, function, &cfg, &variables) {
            replace_loads(module, function, &cfg, &flow);
        }
    }
}

fn trace(module: &Module, function: Id, cfg: &Cfg, variables: &IdSet) -> Option<Flow> {
    let (mut flow, mut stored, mut pending) = (Flow::default(), FxHashMap::default(), Vec::new());
    let mut connect = |from: Node, to: Node, pending: &mut Vec<(Id, Block)>| {
        let targets = flow.targets.entry(from).or_default();
        if let (Node::Entering(variable, block), true) = (from, targets.is_empty()) {
            pending.push((variable, block));
        }
        targets.push(to);
    };
    let leaving = |stored: &FxHashMap<(Id, Block), Id>, variable: Id, block: Block| {
        stored.get(&(variable, block)).map_or(Node::Entering(variable, block), |&value| Node::Value(value))
    };
    for block in cfg.reachable() {
        for access in module.insts(cfg.label(block)).filter(|inst| inst.is_plain_access()) {
            let pointer = module.inst(access.pointer());
            if pointer.op.is_inner_chain() && variables.contains(pointer.base()) {
                connect(leaving(&stored, pointer.base(), block), Node::Around(access.id), &mut pending);
                flow.partial_loads.push(access.id);
            } else if variables.contains(pointer.id) && access.op == Op::Store {
                stored.insert((pointer.id, block), access.object());
            } else if variables.contains(pointer.id) {
                connect(leaving(&stored, pointer.id, block), Node::Value(access.id), &mut pending);
                flow.loads.push(access.id);
            }
        }
    }
    let mut budget = Budget::new(
        "join-search",
        (FUEL * (cfg.len() + flow.loads.len() + flow.partial_loads.len())) as u64,
        "handles stay in variables",
    );
    while let Some((variable, block)) = pending.pop() {
        for from in cfg.predecessors(block).filter(|&from| cfg.is_reachable(from)) {
            if !budget.spend(1) {
                budget.remark(module, function);
                return None;
            }
            connect(leaving(&stored, variable, from), Node::Entering(variable, block), &mut pending);
        }
    }
    Some(flow)
}

fn replace_loads(module: &mut Module, function: Id, cfg: &Cfg, flow: &Flow) {
    let (loops, tree, mut followed) = (module.loops(function), module.dominators(function), IdSet::default());
    followed.extend(flow.loads.iter().copied());
    let home = |module: &Module, value: Id| cfg.find(module.parent(value));
    let mut pending: Vec<(Node, Held)> = Vec::new();
    for &node in flow.targets.keys() {
        if let Node::Value(value) = node
            && !followed.contains(value)
            && module.op(value) != Op::Undef
        {
            pending.push((node, Place::behind(module, value).map_or(Held::Value(value), Held::Place)));
        }
    }
    // A node changes at most twice. A path on which nothing was stored has no say.
    let mut known = FxHashMap::<Node, Held>::default();
    while let Some((node, arriving)) = pending.pop() {
        // Past the header of a loop that computes it, a value is that of an earlier iteration.
        let is_stale = |value: Id, header: Block| {
            loops
                .of_header(header)
                .zip(home(module, value))
                .is_some_and(|(natural, block)| loops.contains(natural, block))
        };
        let arriving = match (arriving, node) {
            (Held::Value(value), Node::Entering(_, block)) if is_stale(value, block) => Held::Several,
            (arriving, _) => arriving,
        };
        let held = match known.get(&node) {
            Some(old) if *old == arriving || *old == Held::Several => continue,
            Some(_) => Held::Several,
            None => arriving,
        };
        pending.extend(flow.targets.get(&node).into_iter().flatten().map(|&target| (target, held.clone())));
        known.insert(node, held);
    }
    for &load in &flow.partial_loads {
        if let Some(Held::Place(place)) = known.get(&Node::Around(load)) {
            let (chain, whole) = (module.inst(load).pointer(), place.pointer_before(module, load));
            let copy = module.duplicate(&[chain], &[], At::Before(load))[0].to;
            module.set(copy, Operand::Base, whole);
            module.set(load, Operand::Pointer, copy);
        }
    }
    for &load in &flow.loads {
        let here = cfg.block(module.parent(load));
        match known.get(&Node::Value(load)) {
            Some(Held::Place(place)) => {
                let pointer = place.pointer_before(module, load);
                if module.type_of(load).op == Op::TypePointer {
                    module.replace(load, pointer);
                } else {
                    module.set(load, Operand::Pointer, pointer);
                }
            }
            Some(&Held::Value(value))
                if home(module, value).is_none_or(|block| tree.dominates(block, here)) =>
            {
                module.replace(load, value)
            }
            _ => {}
        }
    }
}

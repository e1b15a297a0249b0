//! Dominators, post-dominators and loops, straight from their definitions.

use spvforge_plugin_api::prelude::*;

/// What `next` leads to from `starts` without entering `avoided`.
fn reach<I: Iterator<Item = Block>>(
    cfg: &Cfg,
    starts: &[Block],
    avoided: Option<Block>,
    next: impl Fn(Block) -> I,
) -> BlockMap<bool> {
    let (mut seen, mut pending) = (cfg.map(false), starts.to_vec());
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !std::mem::replace(&mut seen[block], true) {
            pending.extend(next(block));
        }
    }
    seen
}

pub fn check(module: &Module, function: Id) -> Result<()> {
    let cfg = &module.cfg(function);
    let reachable = reach(cfg, &[Block::ENTRY], None, |block| cfg.successors(block));
    for block in cfg.blocks() {
        let label = cfg.label(block);
        let mut targets = Vec::new();
        for &target in module.terminator(label).targets() {
            if !targets.contains(&cfg.block(target)) {
                targets.push(cfg.block(target));
            }
        }
        let sources = cfg.blocks().filter(|&from| cfg.successors(from).any(|to| to == block));
        agree!(label, cfg.successors(block).collect::<Vec<_>>(), targets);
        agree!(label, cfg.predecessors(block).collect::<Vec<_>>(), sources.collect::<Vec<_>>());
        agree!(label, cfg.is_reachable(block), reachable[block]);
    }

    let tree = module.dominators(function);
    let without = |block| reach(cfg, &[Block::ENTRY], Some(block), |block| cfg.successors(block));
    check_tree(cfg, without, |a, b| tree.dominates(a, b), |b| tree.immediate(b), |a, b| tree.common(a, b))?;

    let mut exits: Vec<Block> = cfg.reachable().filter(|&block| cfg.successors(block).len() == 0).collect();
    loop {
        let leads_out = reach(cfg, &exits, None, |block| cfg.predecessors(block));
        let Some(last) = cfg.reachable().rfind(|&block| !leads_out[block]) else { break };
        exits.push(last);
    }
    let post = module.post_dominators(function);
    let without = |block| reach(cfg, &exits, Some(block), |block| cfg.predecessors(block));
    check_tree(
        cfg,
        without,
        |a, b| post.post_dominates(a, b),
        |b| post.immediate(b),
        |a, b| post.common(a, b),
    )?;

    check_structure(module, function, cfg, &tree)?;
    check_loops(module, function, cfg, &tree)
}

/// A block dominates what can no longer be reached without it.
fn check_tree(
    cfg: &Cfg,
    reach_without: impl Fn(Block) -> BlockMap<bool>,
    dominates: impl Fn(Block, Block) -> bool,
    immediate: impl Fn(Block) -> Option<Block>,
    common: impl Fn(Block, Block) -> Option<Block>,
) -> Result<()> {
    let mut depth = cfg.map(0);
    for a in cfg.blocks() {
        let reached = reach_without(a);
        for b in cfg.blocks() {
            agree!(cfg.label(b), dominates(a, b), cfg.is_reachable(a) && cfg.is_reachable(b) && !reached[b]);
            depth[b] += usize::from(dominates(a, b));
        }
    }
    for b in cfg.blocks() {
        let other = Block((b.0 * 7 + 3) % cfg.len() as u32);
        let above = cfg.blocks().filter(|&a| dominates(a, b));
        agree!(cfg.label(b), immediate(b), above.clone().filter(|&a| a != b).max_by_key(|&a| depth[a]));
        agree!(
            cfg.label(b),
            common(b, other),
            above.filter(|&a| dominates(a, other)).max_by_key(|&a| depth[a])
        );
    }
    Ok(())
}

/// A construct is what its header dominates, less what its merge block does.
fn check_structure(module: &Module, function: Id, cfg: &Cfg, tree: &Dominators) -> Result<()> {
    let structure = module.structure(function);
    for block in cfg.reachable().filter(|_| module.is_shader()) {
        let is_around = |&header: &Block| {
            cfg.continue_target(header).is_some()
                && header != block
                && tree.dominates(header, block)
                && cfg.merge(header).is_some_and(|merge| !tree.dominates(merge, block))
        };
        let merge_of = cfg.reachable().find(|&header| cfg.merge(header) == Some(block));
        agree!(cfg.label(block), structure.innermost_loop(block), cfg.reachable().rfind(is_around));
        agree!(
            cfg.label(block),
            structure.merge_of(block).filter(|&header| cfg.is_reachable(header)),
            merge_of
        );
    }
    Ok(())
}

fn check_loops(module: &Module, function: Id, cfg: &Cfg, tree: &Dominators) -> Result<()> {
    let loops = module.loops(function);
    let mut bodies = Vec::new();
    for header in cfg.blocks() {
        let at = cfg.label(header);
        let latches: Vec<Block> =
            cfg.predecessors(header).filter(|&from| tree.dominates(header, from)).collect();
        agree!(at, loops.of_header(header).is_some(), !latches.is_empty());
        let Some(found) = loops.of_header(header) else { continue };
        let leads_back = reach(cfg, &latches, Some(header), |block| cfg.predecessors(block));
        let body: Vec<Block> =
            cfg.reachable().filter(|&block| block == header || leads_back[block]).collect();
        let edges = body.iter().flat_map(|&from| cfg.successors(from).map(move |to| (from, to)));
        let outside: Vec<Block> = cfg
            .predecessors(header)
            .filter(|&from| cfg.is_reachable(from) && !body.contains(&from))
            .collect();
        let is_preheader =
            |&only: &Block| outside.len() == 1 && module.terminator(cfg.label(only)).op == Op::Branch;
        agree!(at, &loops.blocks(found), &body);
        agree!(at, &cfg.blocks().filter(|&block| loops.contains(found, block)).collect::<Vec<_>>(), &body);
        agree!(at, loops.latches(found, cfg), latches);
        agree!(at, loops.exits(found, cfg), edges.filter(|(_, to)| !body.contains(to)).collect::<Vec<_>>());
        agree!(at, loops.preheader(found, cfg), outside.first().copied().filter(is_preheader));
        bodies.push((found, body));
    }
    agree!(function, loops.len(), bodies.len());

    bodies.sort_by_key(|(_, body)| body.len());
    let around =
        |block: Block| bodies.iter().filter(move |(_, body)| body.contains(&block)).map(|&(found, _)| found);
    for block in cfg.blocks() {
        agree!(cfg.label(block), loops.innermost(block), around(block).next());
    }
    for found in loops.iter() {
        let (header, at) = (loops.header(found), cfg.label(loops.header(found)));
        agree!(at, loops.parent(found), around(header).nth(1));
        agree!(at, loops.depth(found) as usize, around(header).count());
        agree!(at, loops.is_innermost(found), loops.iter().all(|other| loops.parent(other) != Some(found)));
        require!(loops.parent(found) < Some(found), at, "the loop precedes its parent");
    }
    Ok(())
}

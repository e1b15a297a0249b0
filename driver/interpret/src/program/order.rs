//! The order in which invocations that have parted run their blocks, so that they meet again as early as they can.

use spvforge_ir::{Id, Module};

/// Of the waiting invocations, those whose edge has the lowest rank go first.
pub struct Order {
    /// The blocks that can be reached, each after its dominators.
    pub blocks: Vec<Ranked>,
}

#[derive(Clone, Copy)]
pub struct Ranked {
    pub label: Id,
    pub rank: u32,
    /// For an edge from this block or a later one.
    pub rank_from_behind: u32,
}

impl Order {
    pub fn of(module: &mut Module, function: Id) -> Self {
        let cfg = module.cfg(function);
        let reachable = (0..).zip(&cfg.blocks).filter(|(_, block)| block.reachable);
        let ranked = |rank, label| Ranked { label, rank, rank_from_behind: rank };
        if cfg.is_structured {
            // A construct's blocks precede its merge block, and a loop's body precedes its continue construct.
            return Self { blocks: reachable.map(|(rank, block)| ranked(rank, block.label)).collect() };
        }

        // Keep each loop together, and let an iteration end for all before the next begins.
        let loops = module.loops(function);
        let outside = loops.loops.len();
        let place = |number: u32| (number as usize).min(outside);
        let mut contents = vec![Vec::new(); outside + 1];
        for (number, block) in reachable {
            let inner = place(loops.innermost[number as usize]);
            if let Some(node) = loops.loops.get(inner).filter(|node| node.header == number) {
                contents[place(node.parent)].push(Err(inner));
            }
            contents[inner].push(Ok(block.label));
        }
        let (mut blocks, mut open) = (Vec::<Ranked>::new(), vec![(contents[outside].iter(), None)]);
        for rank in 0.. {
            let Some((rest, header)) = open.last_mut() else { break };
            match rest.next() {
                Some(&Ok(label)) => blocks.push(ranked(rank, label)),
                Some(&Err(inner)) => open.push((contents[inner].iter(), Some(blocks.len()))),
                None => {
                    header.iter().for_each(|&header| blocks[header].rank_from_behind = rank);
                    open.pop();
                }
            }
        }
        Self { blocks }
    }
}

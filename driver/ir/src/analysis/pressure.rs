//! Register pressure, from one interval of the block order for each value. That is exact in straight code, and
//! an upper bound elsewhere: a value also counts in the blocks that merely lie between two that need it.

use rustc_hash::FxHashMap;
use spvforge_abi::{BlockPressure, Id, flag};
use spvforge_grammar::{Op, Operands, StorageClass, Types};

use super::Cfg;
use crate::Module;

/// See [`spvforge_abi::PressureView`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RegisterPressure {
    pub blocks: Vec<BlockPressure>,
    pub loops: Vec<u32>,
}

/// There is a point at the start of each block and after each instruction.
struct Interval {
    value: Id,
    /// One more than the defining block's number; 0 for a parameter.
    blocks_before: u32,
    first_point: u32,
    /// Past the last point at which the value is needed; 0 if it never is.
    end_point: u32,
}

impl RegisterPressure {
    pub(super) fn build(module: &mut Module, function: Id) -> Self {
        let (cfg, loops) = (module.cfg(function), module.loops(function));
        let (starts, mut intervals) = find_intervals(module, function, &cfg);
        intervals.retain(|interval| interval.end_point > interval.first_point);
        extend_over_cycles(&cfg, &starts, &mut intervals);

        let mut live = vec![0i64; starts[cfg.blocks.len()] as usize + 1];
        let (mut sizes, address_width) = (FxHashMap::default(), module.address_width());
        for interval in &intervals {
            let size = module.fold_type(module.ty(interval.value), &mut sizes, |ty, known| {
                registers(module, ty, known, address_width)
            });
            live[interval.first_point as usize] += i64::from(size);
            live[interval.end_point as usize] -= i64::from(size);
        }
        (1..live.len()).for_each(|point| live[point] += live[point - 1]);

        let mut pressure =
            Self { blocks: Vec::with_capacity(cfg.blocks.len()), loops: vec![0; loops.loops.len()] };
        for (range, &innermost) in starts.windows(2).zip(&loops.innermost) {
            let points = &live[range[0] as usize..range[1] as usize];
            let [live_in, live_out, peak] = [points.first(), points.last(), points.iter().max()]
                .map(|count| count.map_or(0, |&count| u32::try_from(count).unwrap_or(u32::MAX)));
            pressure.blocks.push(BlockPressure { live_in, live_out, peak });
            pressure.raise_loop(innermost, peak);
        }
        for (number, node) in loops.loops.iter().enumerate().rev() {
            pressure.raise_loop(node.parent, pressure.loops[number]);
        }
        pressure
    }

    fn raise_loop(&mut self, number: u32, to: u32) {
        if let Some(peak) = self.loops.get_mut(number as usize) {
            *peak = to.max(*peak);
        }
    }
}

/// Each block's first point, with the end; and the intervals in the order of their definitions.
fn find_intervals(module: &Module, function: Id, cfg: &Cfg) -> (Vec<u32>, Vec<Interval>) {
    let parameters = module.children(function).take_while(|&id| module.op(id) == Op::FunctionParameter);
    let mut intervals: Vec<_> =
        parameters.map(|value| Interval { value, blocks_before: 0, first_point: 0, end_point: 0 }).collect();
    let (mut starts, mut uses, mut phis) = (vec![0], Vec::new(), Vec::new());
    let mut point = 0;
    for (block, blocks_before) in cfg.blocks.iter().zip(1..) {
        if block.reachable {
            for id in module.children(block.label).filter(|&id| !module.has(id, flag::DEBUG)) {
                point += 1;
                match module.op(id) {
                    Op::Phi => phis.push(id),
                    _ => uses.extend(module.args(id).iter().map(|&value| (value, point))),
                }
                // A variable is memory, at a fixed place.
                if !module.ty(id).is_none() && module.op(id) != Op::Variable {
                    intervals.push(Interval { value: id, blocks_before, first_point: point, end_point: 0 });
                }
            }
            point += 1;
        }
        starts.push(point);
    }
    for &[value, label] in phis.iter().flat_map(|&phi| module.args(phi).as_chunks().0) {
        let from = module.node(label).slot as usize;
        if cfg.blocks.get(from).is_some_and(|block| block.reachable) {
            uses.push((value, starts[from + 1]));
        }
    }
    let places: FxHashMap<Id, usize> = intervals.iter().map(|interval| interval.value).zip(0..).collect();
    for (value, end_point) in uses {
        if let Some(&place) = places.get(&value) {
            intervals[place].end_point = intervals[place].end_point.max(end_point);
        }
    }
    (starts, intervals)
}

/// A value that is needed in a cycle that begins after its definition is needed until the cycle's last block.
fn extend_over_cycles(cfg: &Cfg, starts: &[u32], intervals: &mut [Interval]) {
    // The points that the edges back to the blocks passed so far span: merged, and the earliest last.
    let mut spans: Vec<(u32, u32)> = Vec::new();
    let mut block = cfg.blocks.len() as u32;
    for interval in intervals.iter_mut().rev() {
        while block > interval.blocks_before {
            block -= 1;
            let latch = cfg.predecessors(block).iter().rfind(|&&from| cfg.blocks[from as usize].reachable);
            if let Some(&latch) = latch.filter(|&&latch| latch >= block) {
                let mut end = starts[latch as usize + 1];
                while let Some((_, later_end)) = spans.pop_if(|span| span.0 < end) {
                    end = end.max(later_end);
                }
                spans.push((starts[block as usize], end));
            }
        }
        if let Some(&(_, end)) = spans.get(spans.partition_point(|span| span.0 >= interval.end_point)) {
            interval.end_point = interval.end_point.max(end);
        }
    }
}

fn registers(module: &Module, ty: Id, known: &FxHashMap<Id, u32>, address_width: Option<u32>) -> u32 {
    let parts = module.part_types(ty).iter().fold(0u32, |sum, part| sum.saturating_add(known[part]));
    let inst = module.inst(ty);
    match inst.op {
        Op::TypeVoid => 0,
        Op::TypeInt | Op::TypeFloat => inst.width().div_ceil(32),
        op if op.is_pointer() && inst.storage_class() == StorageClass::PhysicalStorageBuffer => 2,
        op if op.is_pointer() => address_width.unwrap_or(32) / 32,
        Op::TypeStruct => parts,
        Op::TypeVector | Op::TypeMatrix | Op::TypeArray => {
            parts.saturating_mul(module.length(ty).unwrap_or(1).try_into().unwrap_or(u32::MAX))
        }
        _ => 1,
    }
}

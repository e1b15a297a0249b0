//! Lanes of vectors that nothing reads.

use spvforge_plugin_api::prelude::*;

use crate::support::lanewise::{has_long_vectors, is_lanewise};

type Mask = u32;
const ALL: Mask = Mask::MAX;

/// Stops building the lanes of a vector that are never read.
#[pass(preserves = ControlFlow)]
pub fn dead_lanes(module: &mut Module) -> Result<()> {
    if has_long_vectors(module) {
        return Ok(());
    }
    let mut demand = Demand::default();
    for function in module.changed_functions() {
        demand.survey(module, function);
        if demand.assemblies.is_empty() {
            continue;
        }
        demand.compute(module);
        for &id in &demand.assemblies {
            if demand.masks[id.index()] != 0 {
                trim(module, id, demand.masks[id.index()]);
            }
        }
    }
    Ok(())
}

fn lane_count(module: &Module, ty: Id) -> Option<u32> {
    let inst = module.inst(ty);
    (inst.op == Op::TypeVector).then(|| inst.component_count())
}

#[derive(Default)]
struct Demand {
    /// By handle: the lanes that are read. For a scalar only whether there are any matters. Functions share no
    /// local value, so it is never cleared.
    masks: Vec<Mask>,
    pending: Vec<Id>,
    roots: Vec<Id>,
    /// The instructions that put vectors together.
    assemblies: Vec<Id>,
}

impl Demand {
    #[inline(always)]
    fn want(&mut self, value: Id, lanes: Mask) {
        let mask = &mut self.masks[value.index()];
        if lanes & !*mask != 0 {
            *mask |= lanes;
            self.pending.push(value);
        }
    }

    fn survey(&mut self, module: &Module, function: Id) {
        self.roots.clear();
        self.assemblies.clear();
        for block in module.insts(function) {
            for inst in module.insts(block.id) {
                // Dead code is still run until it is removed, so what may trap keeps all its operands.
                if !inst.has(flag::DEBUG) && inst.op != Op::Phi && !inst.is_speculatable() {
                    self.roots.push(inst.id);
                }
                if matches!(inst.op, Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle)
                    && lane_count(module, inst.ty).is_some()
                {
                    self.assemblies.push(inst.id);
                }
            }
        }
    }

    fn compute(&mut self, module: &Module) {
        self.masks.resize(module.id_bound() as usize, 0);
        self.roots.iter().for_each(|root| self.masks[root.index()] = ALL);
        std::mem::swap(&mut self.roots, &mut self.pending);
        while let Some(id) = self.pending.pop() {
            let inst = module.inst(id);
            if inst.parent > section::LOCATIONS {
                self.pass_on(module, &inst, self.masks[id.index()]);
            }
        }
    }

    #[inline]
    fn pass_on(&mut self, module: &Module, inst: &Inst<'_>, wanted: Mask) {
        let lanes_of = |value: Id| lane_count(module, module.ty(value));
        match (inst.op, inst.args, inst.literals) {
            (Op::CompositeExtract, &[vector], &[lane]) if lanes_of(vector).is_some() => {
                self.want(vector, 1 << lane)
            }
            _ if wanted == ALL && inst.op != Op::VectorShuffle && inst.op != Op::CompositeInsert
                || lane_count(module, inst.ty).is_none() =>
            {
                inst.args.iter().for_each(|&arg| self.want(arg, ALL));
            }
            (Op::CompositeInsert, &[scalar, vector], &[lane]) => {
                self.want(scalar, if wanted & 1 << lane != 0 { ALL } else { 0 });
                self.want(vector, wanted & !(1 << lane) & low(lanes_of(vector).unwrap_or(1)));
            }
            (Op::VectorShuffle, &[first, second], lanes) => {
                let (of_first, of_second) = shuffle_sources(lanes, lanes_of(first).unwrap_or(0), wanted);
                self.want(first, of_first);
                self.want(second, of_second);
            }
            (Op::CompositeConstruct, parts, _) => {
                let mut rest = wanted;
                for &part in parts {
                    let count = lanes_of(part).unwrap_or(1);
                    self.want(part, rest & low(count));
                    rest >>= count;
                }
            }
            (_, args, _) => {
                let is_separate = inst.op == Op::Phi || is_lanewise(module, inst);
                args.iter().for_each(|&arg| {
                    self.want(arg, if is_separate && lanes_of(arg).is_some() { wanted } else { ALL })
                });
            }
        }
    }
}

fn low(count: u32) -> Mask {
    (1 << count) - 1
}

fn shuffle_sources(lanes: &[u32], first_count: u32, wanted: Mask) -> (Mask, Mask) {
    let read = lanes.iter().enumerate().filter(|&(at, &lane)| wanted >> at & 1 != 0 && lane != u32::MAX);
    let both = read.fold(0_u64, |both, (_, &lane)| both | 1 << lane);
    (both as Mask & low(first_count), (both >> first_count) as Mask)
}

fn trim(module: &mut Module, id: Id, wanted: Mask) {
    if wanted == ALL && module.op(id) == Op::CompositeConstruct {
        return;
    }
    let inst = module.inst(id).to_owned();
    if !module.is_plain_data(inst.ty) {
        return;
    }
    let lanes_of = |module: &Module, value: Id| lane_count(module, module.ty(value)).unwrap_or(1);
    let forget = |module: &mut Module, index: usize| {
        if !module.is_global(inst.args[index]) {
            let undef = module.undef(module.ty(inst.args[index]));
            module.set_arg(id, index as u32, undef);
        }
    };
    match inst.op {
        Op::CompositeInsert if wanted & 1 << inst.literal_indexes()[0] == 0 && inst.composite() != id => {
            module.replace(id, inst.composite())
        }
        Op::CompositeInsert if wanted & low(lanes_of(module, id)) == 1 << inst.literal_indexes()[0] => {
            forget(module, 1)
        }
        Op::VectorShuffle => {
            let (of_first, of_second) =
                shuffle_sources(&inst.literals, lanes_of(module, inst.vector1()), wanted);
            [of_first, of_second].into_iter().enumerate().filter(|&(_, mask)| mask == 0).for_each(
                |(index, _)| {
                    if inst.vector1() != inst.vector2() {
                        forget(module, index);
                    }
                },
            );
        }
        Op::CompositeConstruct => {
            let mut rest = wanted;
            for index in 0..inst.args.len() {
                let count = lanes_of(module, inst.args[index]);
                let is_repeat = inst.args.iter().filter(|&&other| other == inst.args[index]).count() > 1;
                if rest & low(count) == 0 && !is_repeat {
                    forget(module, index);
                }
                rest >>= count;
            }
        }
        _ => {}
    }
}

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

fn lane_count(ty: Type<'_>) -> Option<u32> {
    (ty.op == Op::TypeVector).then(|| ty.component_count())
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
        for inst in module.function(function).body() {
            // Dead code is still run until it is removed, so what may trap keeps all its operands.
            if !inst.has(flag::DEBUG) && inst.op != Op::Phi && !inst.is_speculatable() {
                self.roots.push(inst.id);
            }
            if matches!(inst.op, Op::CompositeInsert | Op::CompositeConstruct | Op::VectorShuffle)
                && lane_count(module.as_type(inst.ty)).is_some()
            {
                self.assemblies.push(inst.id);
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
        let lanes_of = |value: Id| lane_count(module.type_of(value));
        match (inst.op, inst.args, inst.literals) {
            (Op::CompositeExtract, &[vector], &[lane]) if lanes_of(vector).is_some() => {
                self.want(vector, 1 << lane)
            }
            _ if wanted == ALL && inst.op != Op::VectorShuffle && inst.op != Op::CompositeInsert
                || lane_count(module.as_type(inst.ty)).is_none() =>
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
    let lanes_of = |module: &Module, value: Id| lane_count(module.type_of(value)).unwrap_or(1);
    let undefined = |module: &mut Module, value: Id| {
        if module.is_global(value) { value } else { module.undef(module.ty(value)) }
    };
    let forget = |module: &mut Module, name: Operand| {
        let value = undefined(module, inst.get(name).unwrap_or_default());
        module.set(id, name, value);
    };
    match inst.op {
        Op::CompositeInsert => match *inst.literal_indexes() {
            [lane] if wanted & 1 << lane == 0 && inst.composite() != id => {
                module.replace(id, inst.composite())
            }
            [lane] if wanted & low(lanes_of(module, id)) == 1 << lane => forget(module, Operand::Composite),
            _ => {}
        },
        Op::VectorShuffle if inst.vector1() != inst.vector2() => {
            let (of_first, of_second) =
                shuffle_sources(&inst.literals, lanes_of(module, inst.vector1()), wanted);
            for (name, _) in [(Operand::Vector1, of_first), (Operand::Vector2, of_second)]
                .into_iter()
                .filter(|found| found.1 == 0)
            {
                forget(module, name);
            }
        }
        Op::CompositeConstruct => {
            let mut rest = wanted;
            for (&part, index) in inst.constituents().iter().zip(0..) {
                let count = lanes_of(module, part);
                if rest & low(count) == 0 && inst.args.iter().filter(|&&other| other == part).count() == 1 {
                    let value = undefined(module, part);
                    module.set_arg(id, index, value);
                }
                rest >>= count;
            }
        }
        _ => {}
    }
}

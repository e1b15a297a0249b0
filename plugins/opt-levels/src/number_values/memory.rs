//! What memory is known to hold.
//!
//! Each region has a history: the writes to it on the way down the dominator tree. Where paths with other
//! writes join in, the history gets a write to an unknown place. A value is still there if no write since
//! overlaps it.

use rustc_hash::{FxBuildHasher, FxHashMap};
use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::ssa::{Frontiers, Scoped};
use spvforge_plugin_api::{Access, Aliasing, Overlap};

/// How many writes to look past.
const MAX_LOOK_BACK: usize = 24;

/// An index into `writes`, which grows as the walk goes on. 0 is the start of the function.
type Time = u32;

#[derive(Clone, Copy)]
struct Write {
    /// None for an unknown place.
    pointer: Id,
    value: Id,
    previous: Time,
}

#[derive(Clone, Copy)]
struct Known {
    value: Id,
    time: Time,
    block: Block,
    is_stored: bool,
}

/// What memory holds, and whether that is known only because it was stored.
type Contents = (Id, bool);

pub(super) struct Memory<'a> {
    aliasing: Aliasing,
    /// For a pointer that `aliasing` never saw accessed: one that it did, and that this one has replaced.
    replaced: FxHashMap<Id, Id>,
    tree: &'a Dominators,
    block: Block,
    writes: Vec<Write>,
    /// The last write to each region; after them, the last that may have changed any but the local ones; and
    /// then the last join at which all was forgotten.
    latest: Scoped<Time>,
    everything: usize,
    /// (block, region) for each join of histories, sorted.
    joins: Vec<(Block, usize)>,
    known: FxHashMap<Id, Known>,
    /// The stores of this block that nothing may have read yet, with their regions.
    unread: Vec<(Id, u32)>,
}

impl<'a> Memory<'a> {
    pub fn new(module: &Module, function: Id, cfg: &Cfg, tree: &'a Dominators) -> Self {
        let aliasing = module.aliasing(function);
        let everything = aliasing.region_count();
        let mut writes = Vec::with_capacity(64);
        writes.push(Write { pointer: Id::NONE, value: Id::NONE, previous: 0 });
        let mut memory = Self {
            known: FxHashMap::with_capacity_and_hasher(aliasing.pointer_count(), FxBuildHasher),
            aliasing,
            replaced: FxHashMap::default(),
            tree,
            block: Block::ENTRY,
            writes,
            latest: Scoped::new(vec![0; everything + 2]),
            everything,
            joins: Vec::new(),
            unread: Vec::new(),
        };
        if cfg.len() > 1 && (0..everything).any(|region| !memory.aliasing.is_read_only(region as u32)) {
            memory.find_joins(module, cfg);
        }
        memory
    }

    /// Replaces a value. If it is a pointer, what is known of it passes to the new one.
    pub fn replace(&mut self, module: &mut Module, old: Id, new: Id) {
        let is_pointer = module.type_of(old).class().is_some();
        if is_pointer && self.place(old).is_some() && self.place(new).is_none() {
            self.replaced.insert(new, self.as_analysed(old));
        }
        module.replace(old, new);
    }

    fn as_analysed(&self, pointer: Id) -> Id {
        self.replaced.get(&pointer).copied().unwrap_or(pointer)
    }

    fn place(&self, pointer: Id) -> Option<Access> {
        self.aliasing.access(self.as_analysed(pointer))
    }

    fn overlap(&self, a: Id, b: Id) -> Overlap {
        self.aliasing.overlap(self.as_analysed(a), self.as_analysed(b))
    }

    /// What a load or store touches, if it can be reasoned about.
    fn access(&self, inst: &Inst<'_>) -> Option<Access> {
        inst.is_plain_access()
            .then(|| self.place(inst.pointer()))
            .flatten()
            .filter(|access| !access.is_volatile)
    }

    /// The histories that the instruction adds to. A subgroup operation is how invocations take turns.
    #[inline]
    fn written(&self, inst: &Inst<'_>) -> [Option<usize>; 2] {
        let synchronises = inst.has(flag::WRITES) || inst.has(flag::READS) && inst.has(flag::CONVERGENT);
        match self.access(inst) {
            Some(access) => [(inst.op == Op::Store).then_some(access.region as usize), None],
            None if inst.op == Op::Store => {
                [self.place(inst.pointer()).map(|access| access.region as usize), Some(self.everything)]
            }
            None if inst.has(flag::TERMINATOR) || inst.op.is_merge() => [None; 2],
            None => [None, (synchronises || inst.op == Op::Load).then_some(self.everything)],
        }
    }

    fn find_joins(&mut self, module: &Module, cfg: &Cfg) {
        // Each region, with a block that writes it or that may wait for it to be written.
        let (mut written, mut awaited) = (Vec::with_capacity(64), Vec::new());
        for block in cfg.reachable() {
            for inst in module.insts(cfg.label(block)).filter(|inst| inst.has(flag::READS | flag::WRITES)) {
                for region in self.written(&inst).into_iter().flatten() {
                    if written.last() != Some(&(region, block)) {
                        written.push((region, block));
                    }
                }
                if inst.op == Op::Load && module.may_be_awaited(inst.pointer()) {
                    awaited.extend(self.place(inst.pointer()).map(|access| (access.region as usize, block)));
                }
            }
        }
        if written.is_empty() && awaited.is_empty() {
            return;
        }
        let fuel = Frontiers::usual_fuel(cfg, written.len() + awaited.len());
        let found = Frontiers::new(cfg, self.tree, fuel).and_then(|mut frontiers| {
            self.add_joins(&mut frontiers, written, |_| true)?;
            self.add_joins(&mut frontiers, awaited, |join| cfg.continue_target(join).is_some())
        });
        if found.is_none() {
            Budget::new("join-search", fuel as u64, "loads are repeated after each join")
                .remark(module, cfg.label(Block::ENTRY));
            let joins = cfg.reachable().filter(|&block| cfg.predecessors(block).len() > 1);
            self.joins = joins.map(|join| (join, self.everything + 1)).collect();
        }
        self.joins.sort_unstable();
    }

    fn add_joins(
        &mut self,
        frontiers: &mut Frontiers,
        mut touched: Vec<(usize, Block)>,
        counts: impl Fn(Block) -> bool,
    ) -> Option<()> {
        touched.sort_unstable_by_key(|&(region, block)| (region as u64) << 32 | u64::from(block.0));
        touched.dedup();
        touched.chunk_by(|a, b| a.0 == b.0).try_for_each(|blocks| {
            frontiers.iterate(blocks.iter().map(|&(_, block)| block), |join| {
                self.joins.extend(counts(join).then_some((join, blocks[0].0)));
                true
            })
        })
    }

    pub fn enter(&mut self, block: Block) {
        self.block = block;
        self.unread.clear();
        self.latest.enter(block, self.tree);
        for at in self.joins.partition_point(|join| join.0 < block)
            ..self.joins.partition_point(|join| join.0 <= block)
        {
            self.record(self.joins[at].1, Id::NONE, Id::NONE);
        }
    }

    fn record(&mut self, region: usize, pointer: Id, value: Id) {
        self.writes.push(Write { pointer, value, previous: self.latest.get(region) });
        self.latest.set(region, self.now());
    }

    fn now(&self) -> Time {
        self.writes.len() as Time - 1
    }

    /// The value that `pointer` surely points to.
    fn contents(&self, pointer: Id, region: u32) -> Option<Contents> {
        let known = self.known.get(&pointer).filter(|known| self.tree.dominates(known.block, self.block));
        if self.aliasing.is_read_only(region) {
            return known.map(|known| (known.value, known.is_stored));
        }
        let horizon = if self.aliasing.is_local(region) { 0 } else { self.latest.get(self.everything) };
        let horizon = horizon.max(self.latest.get(self.everything + 1));
        let mut time = self.latest.get(region as usize);
        for _ in 0..MAX_LOOK_BACK {
            if let Some(known) = known.filter(|known| known.time >= time.max(horizon)) {
                return Some((known.value, known.is_stored));
            }
            let write = self.writes[time as usize];
            match write
                .pointer
                .some()
                .filter(|_| time > horizon)
                .map(|written| self.overlap(written, pointer))?
            {
                Overlap::Disjoint => time = write.previous,
                Overlap::Same => return Some((write.value, true)),
                _ => return None,
            }
        }
        None
    }

    pub fn visit(&mut self, module: &mut Module, id: Id) {
        let inst = module.inst(id);
        let Some(access) = self.access(&inst) else {
            if !matches!(inst.op, Op::Variable | Op::SelectionMerge | Op::LoopMerge) {
                self.unread.clear();
            }
            self.written(&inst)
                .into_iter()
                .flatten()
                .for_each(|region| self.record(region, Id::NONE, Id::NONE));
            return;
        };
        let pointer = inst.pointer();
        let held = self.contents(pointer, access.region);
        if let Some(value) = inst.get(Operand::Object) {
            return self.store(module, id, pointer, value, access.region, held.map(|(value, _)| value));
        }
        let held = held.filter(|&(_, is_stored)| !is_stored || !may_discard_stores(module, pointer));
        match held.filter(|&(value, _)| can_stand_for(module, &module.inst(value), &inst)) {
            Some((value, _)) => self.replace(module, id, value),
            None => {
                let mut unread = std::mem::take(&mut self.unread);
                let may_read = |&(store, region): &(Id, u32)| {
                    region == access.region
                        && self.overlap(module.inst(store).pointer(), pointer) != Overlap::Disjoint
                };
                unread.retain(|unread| !may_read(unread));
                self.unread = unread;
                self.known.insert(
                    pointer,
                    Known { value: id, time: self.now(), block: self.block, is_stored: false },
                );
            }
        }
    }

    fn store(&mut self, module: &mut Module, id: Id, pointer: Id, value: Id, region: u32, held: Option<Id>) {
        if held == Some(value) {
            return module.remove(id);
        }
        let is_covered = |&(store, _): &(Id, u32)| {
            let [earlier, stored] = module.inst(store).operands();
            module.ty(stored) == module.ty(value)
                && (earlier == pointer || self.overlap(earlier, pointer) == Overlap::Same)
        };
        if let Some(at) = self.unread.iter().position(is_covered) {
            module.remove(self.unread.remove(at).0);
        }
        if self.unread.len() == MAX_LOOK_BACK {
            self.unread.remove(0);
        }
        self.unread.push((id, region));
        self.record(region as usize, pointer, value);
        self.known.insert(pointer, Known { value, time: self.now(), block: self.block, is_stored: true });
    }
}

/// Under robust access a store past the end of a bound buffer is discarded, and a load there gives zero. Only the host
/// knows where that end is.
fn may_discard_stores(module: &Module, pointer: Id) -> bool {
    matches!(module.type_of(pointer).class(), Some(StorageClass::StorageBuffer | StorageClass::Uniform))
}

/// Drivers want an image or sampler loaded in the block that uses it.
fn can_stand_for(module: &Module, value: &Inst<'_>, load: &Inst<'_>) -> bool {
    let is_less_precise =
        value.op == Op::Load && value.has(flag::RELAXED_PRECISION) && !load.has(flag::RELAXED_PRECISION);

    value.ty == load.ty
        && !is_less_precise
        && !module.is_tied_to_its_users(value)
        && !load.has(flag::OTHER_DECORATION)
        && (value.parent == load.parent || !module.op(load.ty).is_handle())
}

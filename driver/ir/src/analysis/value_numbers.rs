//! Value numbering in one walk. What comes over a back edge is not numbered yet, and stands for itself.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use spvforge_abi::{Id, IdPair, flag};
use spvforge_grammar::{Op, Operands};

use crate::{Inst, Module};

/// See [`spvforge_abi::ValueNumbersView`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ValueNumbers {
    pub equals: Vec<IdPair>,
}

impl ValueNumbers {
    pub(super) fn build(module: &mut Module, function: Id) -> Self {
        let (cfg, aliasing) = (module.cfg(function), module.aliasing(function));
        let mut numbers = std::mem::take(&mut module.scratch);
        numbers.resize(module.nodes.len(), Id::NONE);
        let leaders = HashTable::with_capacity(8 * cfg.blocks.len());
        let mut table = Table { module, leaders, keys: Vec::new(), numbers, entered: Vec::new() };
        for id in
            cfg.blocks.iter().filter(|block| block.reachable).flat_map(|block| module.children(block.label))
        {
            let is_repeatable =
                module.is_pure(id) || module.op(id) == Op::Phi || aliasing.is_constant_load(module, id);
            if is_repeatable
                && !module.ty(id).is_none()
                && !module.args(id).iter().any(|&arg| module.op(arg) == Op::Undef)
            {
                for &arg in module.args(id).iter().filter(|&&arg| module.has(arg, flag::CONSTANT)) {
                    table.enter(arg);
                }
                table.enter(id);
            }
        }
        let Table { mut numbers, entered, .. } = table;
        let pairs =
            entered.into_iter().map(|from| IdPair { from, to: std::mem::take(&mut numbers[from.index()]) });
        let mut equals: Vec<_> = pairs.filter(|pair| pair.from != pair.to).collect();
        equals.sort_unstable_by_key(|pair| pair.from);
        module.scratch = numbers;
        Self { equals }
    }
}

struct Table<'a> {
    module: &'a Module,
    leaders: HashTable<Leader>,
    /// Those of the leaders, end to end.
    keys: Vec<u32>,
    /// By handle; none until entered.
    numbers: Vec<Id>,
    entered: Vec<Id>,
}

struct Leader {
    id: Id,
    hash: u64,
    key: Range<usize>,
}

impl Table<'_> {
    fn enter(&mut self, id: Id) {
        if !self.numbers[id.index()].is_none() {
            return;
        }
        let start = self.keys.len();
        self.append_key(id);
        let (key, keys) = (start..self.keys.len(), &self.keys);
        let hash = FxBuildHasher.hash_one(&keys[start..]);
        let is_equal = |leader: &Leader| keys[leader.key.clone()] == keys[start..];
        let entry = self.leaders.entry(hash, is_equal, |leader| leader.hash);
        let leader = entry.or_insert(Leader { id, hash, key }).get().id;
        if leader != id {
            self.keys.truncate(start);
        }
        self.numbers[id.index()] = leader;
        self.entered.push(id);
    }

    fn append_key(&mut self, id: Id) {
        let Self { module, keys, numbers, .. } = self;
        let decorated = flag::RELAXED_PRECISION | flag::NO_CONTRACTION | flag::NON_UNIFORM;
        keys.extend([module.ty(id).0, module.flags(id) & decorated]);
        append(module.inst(id), numbers, keys);
        if module.declared(id).is_some_and(|declared| declared.is_commutative) {
            let start = keys.len() - module.inst(id).inputs().len();
            keys[start..start + 2].sort_unstable();
        }
        if module.op(id) == Op::Phi {
            keys.push(module.parent(id).0);
        }
        if module.has(id, flag::OTHER_DECORATION) {
            let key_of = |note: Id| {
                let mut words = Vec::new();
                append(module.inst(note), numbers, &mut words);
                words
            };
            let decorations = module.notes_newest_first(id).filter(|&note| module.op(note) != Op::Name);
            let mut notes: Vec<Vec<u32>> = decorations.map(key_of).collect();
            notes.sort_unstable();
            keys.extend(notes.into_iter().flatten());
        }
    }
}

#[inline]
fn append(inst: Inst<'_>, numbers: &[Id], key: &mut Vec<u32>) {
    key.extend([inst.op.0.into(), (inst.args.len() << 16 | inst.literals.len()) as u32]);
    key.extend(inst.literals.iter().copied());
    let start = key.len();
    key.extend(inst.args.iter().map(|&arg| numbers[arg.index()].some().unwrap_or(arg).0));
    if inst.op == Op::Phi {
        key[start..].as_chunks_mut().0.sort_unstable_by_key(|&[_, label]| label);
    } else if inst.op.is_commutative() {
        key[start..].sort_unstable();
    }
}

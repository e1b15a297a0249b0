//! Value numbering in one walk. What comes over a back edge is not numbered yet, and stands for itself.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spvforge_abi::{Id, IdPair, flag};
use spvforge_grammar::Op;

use crate::Module;

/// See [`spvforge_abi::ValueNumbersView`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ValueNumbers {
    pub equals: Vec<IdPair>,
}

impl ValueNumbers {
    pub(super) fn build(module: &mut Module, function: Id) -> Self {
        let (cfg, aliasing) = (module.cfg(function), module.aliasing(function));
        let mut table = Table { module, leaders: FxHashMap::default(), numbers: FxHashMap::default() };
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
        let mut equals: Vec<_> = table
            .numbers
            .into_iter()
            .filter(|(from, to)| from != to)
            .map(|(from, to)| IdPair { from, to })
            .collect();
        equals.sort_unstable_by_key(|pair| pair.from);
        Self { equals }
    }
}

type Key = SmallVec<[u32; 10]>;

struct Table<'a> {
    module: &'a Module,
    leaders: FxHashMap<Key, Id>,
    numbers: FxHashMap<Id, Id>,
}

impl Table<'_> {
    fn enter(&mut self, id: Id) {
        if !self.numbers.contains_key(&id) {
            let key = self.key(id);
            self.numbers.insert(id, *self.leaders.entry(key).or_insert(id));
        }
    }

    fn key(&self, id: Id) -> Key {
        let mut key = Key::new();
        let decorated = flag::RELAXED_PRECISION | flag::NO_CONTRACTION | flag::NON_UNIFORM;
        key.extend([self.module.ty(id).0, self.module.flags(id) & decorated]);
        self.append(id, &mut key);
        if self.module.op(id) == Op::Phi {
            key.push(self.module.parent(id).0);
        }
        if self.module.has(id, flag::OTHER_DECORATION) {
            let decorations =
                self.module.notes_newest_first(id).filter(|&note| self.module.op(note) != Op::Name);
            let mut notes: Vec<Key> = decorations
                .map(|note| {
                    let mut words = Key::new();
                    self.append(note, &mut words);
                    words
                })
                .collect();
            notes.sort_unstable();
            key.extend(notes.into_iter().flatten());
        }
        key
    }

    fn append(&self, id: Id, key: &mut Key) {
        let inst = self.module.inst(id);
        key.extend([inst.op.0.into(), (inst.args.len() << 16 | inst.literals.len()) as u32]);
        key.extend_from_slice(inst.literals);
        let start = key.len();
        key.extend(inst.args.iter().map(|arg| self.numbers.get(arg).unwrap_or(arg).0));
        if inst.op == Op::Phi {
            key[start..].as_chunks_mut().0.sort_unstable_by_key(|&[_, label]| label);
        } else if is_commutative(inst.op) {
            key[start..].sort_unstable();
        }
    }
}

fn is_commutative(op: Op) -> bool {
    matches!(
        op,
        Op::IAdd
            | Op::IMul
            | Op::FAdd
            | Op::FMul
            | Op::BitwiseAnd
            | Op::BitwiseOr
            | Op::BitwiseXor
            | Op::LogicalAnd
            | Op::LogicalOr
            | Op::LogicalEqual
            | Op::LogicalNotEqual
            | Op::IEqual
            | Op::INotEqual
            | Op::FOrdEqual
            | Op::FOrdNotEqual
            | Op::FUnordEqual
            | Op::FUnordNotEqual
            | Op::IAddCarry
            | Op::UMulExtended
            | Op::SMulExtended
    )
}

//! Decoration groups, which are spelled out on reading.

use rustc_hash::FxHashSet;
use spvforge_abi::Id;
use spvforge_grammar::Op;

use crate::{Inst, Module, Result};

/// Groups multiply decorations, so a small file could otherwise ask for billions.
const MAX_GROUP_DECORATIONS: usize = 1 << 22;

/// A target, with the opcode and operands of a decoration.
type Placed = (Id, Op, Box<[Id]>, Box<[u32]>);

#[derive(Default)]
pub(super) struct Expansion {
    made: usize,
    /// The targets whose own decorations are in `present`.
    targets: FxHashSet<Id>,
    /// Groups may repeat a decoration that SPIR-V allows only once when it is spelled out.
    present: FxHashSet<Placed>,
}

impl Expansion {
    /// Gives each target its own copy of those of the group's decorations that it lacks.
    pub fn apply(&mut self, module: &mut Module, application: Id) -> Result<()> {
        let (targets, members) = (module.args(application).to_vec(), module.literals(application).to_vec());
        let is_group = |id: &Id| module.op(*id) == Op::DecorationGroup;
        if !is_group(&targets[0]) || targets[1..].iter().any(is_group) {
            return Err(module.error_at(application, "it must apply one OpDecorationGroup to other things"));
        }
        let mut decorations: Vec<Id> = module.notes_newest_first(targets[0]).collect();
        decorations
            .retain(|&note| matches!(module.op(note), Op::Decorate | Op::DecorateId | Op::DecorateString));
        self.made += decorations.len().max(1) * targets.len();
        if self.made > MAX_GROUP_DECORATIONS {
            let cause = format!("groups give more than the limit of {MAX_GROUP_DECORATIONS} decorations");
            return Err(module.error_at(application, cause));
        }
        for (at, &target) in targets[1..].iter().enumerate() {
            if self.targets.insert(target) {
                module.notes_newest_first(target).for_each(|note| _ = self.is_new(target, module.inst(note)));
            }
            for &decoration in decorations.iter().rev() {
                let (args, mut literals) =
                    (module.args(decoration).to_vec(), module.literals(decoration).to_vec());
                let op = match (members.get(at), module.op(decoration)) {
                    (None, op) => op,
                    (_, Op::Decorate) => Op::MemberDecorate,
                    (_, Op::DecorateString) => Op::MemberDecorateString,
                    _ => Op::MemberDecorateIdEXT,
                };
                literals.splice(0..0, members.get(at).copied());
                let note = Inst { op, ty: Id::NONE, args: &args, literals: &literals };
                if self.is_new(target, note) {
                    let note = module.allocate(note);
                    module.attach_note(note, target);
                }
            }
        }
        Ok(())
    }

    fn is_new(&mut self, target: Id, note: Inst<'_>) -> bool {
        self.present.insert((target, note.op, note.args.into(), note.literals.into()))
    }
}

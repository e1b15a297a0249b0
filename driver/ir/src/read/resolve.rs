//! The end of reading: the file's ids become handles, and notes join their targets.

use spvforge_abi::{Id, flag, section};
use spvforge_grammar::{Op, OpClass};

use super::Reader;
use super::groups::Expansion;
use crate::module::{Node, OPAQUE_OP, Origin, is_section};
use crate::{Error, Module, Result, effects};

impl Reader<'_> {
    pub(super) fn finish(mut self) -> Result<Module> {
        if !self.opaque.is_empty() {
            self.define_unknown_results();
        }
        self.check_location_results()?;
        self.drop_notes_on_locations();
        self.resolve_ids()?;
        self.attach_notes()?;
        self.drop_stray_annotations();
        if !self.opaque.is_empty() {
            self.pin_possible_uses();
            self.freeze_users_of_unknowns();
        }
        if self.has_continuations {
            let frozen: Vec<Id> =
                self.module.children(section::FUNCTIONS).chain([section::GLOBALS]).collect();
            frozen.into_iter().for_each(|id| self.module.node_mut(id).flags |= flag::FROZEN as u16);
        }
        Ok(self.module)
    }

    /// Only the first of equal locations was decoded, which checks a result.
    fn check_location_results(&mut self) -> Result<()> {
        self.location_results.sort_unstable();
        let repeated = self.location_results.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| &pair[0]);
        let is_taken = |&&result: &&u32| {
            !(1..self.bound).contains(&result)
                || self.ids.get(result).is_some_and(|id| self.module.parent(id) != section::LOCATIONS)
        };
        match repeated.or_else(|| self.location_results.iter().find(is_taken)) {
            Some(result) => Err(Error::whole(format!(
                "%{result}, the result of a debug line or scope, is out of bounds or defined twice"
            ))),
            None => Ok(()),
        }
    }

    fn drop_notes_on_locations(&mut self) {
        if self.location_results.is_empty() {
            return;
        }
        let module = &mut self.module;
        self.notes.retain(|&note| {
            let target = module.args(note).first();
            let stays = target.is_none_or(|target| self.location_results.binary_search(&target.0).is_err());
            if !stays {
                *module.node_mut(note) = Node { flags: flag::REMOVED as u16, ..Node::EMPTY };
            }
            stays
        });
    }

    /// An unknown opcode may define its first or second operand. If nothing else does, a stand-in with no
    /// words takes the id, right behind it.
    fn define_unknown_results(&mut self) {
        for &opaque in &self.opaque {
            let words = self.module.literals(opaque).to_vec();
            if Op(words[0] as u16).is_known() {
                continue;
            }
            for &id in words.iter().skip(1).take(2) {
                if id != 0 && id < self.bound && self.ids.get(id).is_none() {
                    let stand_in = self.module.push_node(Node { op: OPAQUE_OP, ..Node::EMPTY });
                    self.module.origins.push(Origin { id, ..self.module.origins[opaque.index()] });
                    self.module.link(stand_in, self.module.parent(opaque), self.module.previous(opaque));
                    self.ids.set(id, stand_in);
                }
            }
        }
    }

    fn resolve_ids(&mut self) -> Result<()> {
        let module = &mut self.module;
        for (node, origin) in module.nodes.iter_mut().zip(&module.origins) {
            let op = node.op;
            let resolve = |raw: Id| {
                let cause = || format!("{op} uses %{}, which is never defined", raw.0);
                self.ids.get(raw.0).ok_or_else(|| Error::at(origin.word_offset as usize, cause()))
            };
            if !node.ty.is_none() {
                node.ty = resolve(node.ty)?;
            }
            for arg in &mut module.args[node.arg_range()] {
                *arg = resolve(*arg)?;
            }
        }
        for id in (section::LOCATIONS.0 + 1..module.id_bound()).map(Id) {
            let node = module.node(id);
            if !node.has(flag::REMOVED) {
                let flags =
                    if node.op == OPAQUE_OP { effects::WORST | flag::OPAQUE } else { module.class_of(node) };
                module.node_mut(id).flags |= flags as u16;
            }
        }
        Ok(())
    }

    fn attach_notes(&mut self) -> Result<()> {
        let module = &mut self.module;
        let is_group_use = |op| matches!(op, Op::GroupDecorate | Op::GroupMemberDecorate);
        for &note in &self.notes {
            if module.op(note) != Op::DecorationGroup && !is_group_use(module.op(note)) {
                let target = module.args(note)[0];
                let node = module.node_mut(note);
                (node.args_start, node.arg_count) = (node.args_start + 1, node.arg_count - 1);
                module.attach_note(note, target);
            }
        }
        let mut expansion = Expansion::default();
        for &application in &self.notes {
            if is_group_use(module.op(application)) {
                expansion.apply(module, application)?;
            }
        }
        for &note in &self.notes {
            if module.op(note) == Op::DecorationGroup || is_group_use(module.op(note)) {
                let held: Vec<Id> = module.notes_newest_first(note).chain([note]).collect();
                held.into_iter().for_each(|id| {
                    *module.node_mut(id) = Node { flags: flag::REMOVED as u16, ..Node::EMPTY }
                });
            }
        }
        Ok(())
    }

    /// No typing rule can be checked of an unknown type or value, so no pass may count on one there.
    fn freeze_users_of_unknowns(&mut self) {
        let module = &mut self.module;
        for id in (section::LOCATIONS.0 + 1..module.id_bound()).map(Id) {
            let is_unknown =
                |&used: &Id| module.has(used, flag::OPAQUE) || module.has(module.ty(used), flag::OPAQUE);
            if (is_unknown(&id) || module.args(id).iter().any(is_unknown))
                && let Some(function) = module.function_of(id)
            {
                module.node_mut(function).flags |= flag::FROZEN as u16;
            }
        }
    }

    /// Any word of an opaque instruction might be an id. What it might name becomes an argument, and a
    /// function that it might reach into is frozen.
    fn pin_possible_uses(&mut self) {
        let module = &mut self.module;
        module.kept_id_bound = Some(self.bound);
        for &opaque in &self.opaque {
            let home = module.function_of(opaque);
            let words = module.literals(opaque).to_vec();
            let op = Op(words[0] as u16);
            let may_decorate = home.is_none() && (!op.is_known() || op.class() == OpClass::Annotation);
            let start = module.args.len();
            for used in words[1..].iter().filter_map(|&word| self.ids.get(word)) {
                let is_local = !is_section(module.parent(used));
                let owner = module.function_of(used).filter(|_| is_local);
                if used == opaque
                    || module.has(used, flag::REMOVED)
                    || home.is_some() && is_local && owner != home
                {
                    continue;
                }
                module.args.push(used);
                if may_decorate {
                    module.node_mut(used).flags |= flag::OTHER_DECORATION as u16;
                }
                if let Some(owner) = owner {
                    module.node_mut(owner).flags |= flag::FROZEN as u16;
                }
            }
            let count = (module.args.len() - start) as u16;
            let node = module.node_mut(opaque);
            (node.args_start, node.arg_count) = (start as u32, count);
            if let Some(home) = home {
                module.node_mut(home).flags |= flag::FROZEN as u16;
            }
        }
        let first = self.opaque[0];
        log::warn!(
            "{} not in the grammar, the first at byte {} ({}); the code around is left as it is",
            if self.opaque.len() == 1 {
                "1 instruction is".to_owned()
            } else {
                format!("{} instructions are", self.opaque.len())
            },
            module.origins[first.index()].word_offset as usize * 4,
            Op(module.literals(first)[0] as u16),
        );
    }
}

//! Keeps a pass to the functions of some stages, in a module that has others too.

use std::collections::{BTreeMap, BTreeSet};

use spvforge_ir::analysis::CallGraph;
use spvforge_ir::grammar::{Decoration, Op, Operands};
use spvforge_ir::{EditError, Id, IdPair, Inst, Module, Position, flag, place, section};

use crate::pipeline::Stages;

/// The other stages' functions are frozen, and the wanted stages have copies of those that both call.
#[derive(Default)]
pub(super) struct Confinement {
    copies: Vec<IdPair>,
    /// Of the copies that are entry points.
    modes: Vec<Id>,
}

impl Confinement {
    pub fn new(module: &mut Module, wanted: Stages) -> Result<Self, EditError> {
        let entries = module.children(section::ENTRY_POINTS).filter(|&id| module.op(id) == Op::EntryPoint);
        let (own_entries, other_entries): (BTreeSet<Id>, BTreeSet<Id>) = entries.partition(|&id| {
            Stages::of_model(module.inst(id).execution_model().0).intersection(wanted) != Stages::NONE
        });
        let graph = module.call_graph();
        let own_roots: BTreeSet<Id> =
            own_entries.iter().map(|&entry| module.inst(entry).entry_point()).collect();
        let roots = graph.functions.iter().filter(|node| node.is_root).map(|node| node.function);
        let other_roots = roots
            .filter(|root| !own_roots.contains(root))
            .chain(other_entries.iter().map(|&entry| module.inst(entry).entry_point()));
        let others = reached(&graph, other_roots.collect(), |_| true);
        let is_editable =
            |function| !module.has(function, flag::FROZEN) && module.blocks(function).next().is_some();
        let own = reached(&graph, own_roots.iter().copied().collect(), is_editable);

        let mut confinement = Self::default();
        for &from in own.intersection(&others) {
            confinement.copies.push(IdPair { from, to: copy_function(module, from)? });
        }
        others.into_iter().for_each(|function| module.freeze(function));
        for &IdPair { from, to } in &confinement.copies {
            for found in module.uses(from, false).collect::<Vec<_>>() {
                let is_own_call = module.op(found.user) == Op::FunctionCall
                    && module.function_of(found.user).is_some_and(|caller| !module.has(caller, flag::FROZEN));
                if is_own_call {
                    module.set_arg(found.user, found.index, to)?;
                } else if module.parent(found.user) == section::EXECUTION_MODES && own_roots.contains(&from) {
                    let mode = copy_inst(module, found.user, place::AFTER, found.user)?;
                    module.set_arg(mode, found.index, to)?;
                    confinement.modes.push(mode);
                }
            }
        }
        let copy_of: BTreeMap<Id, Id> = confinement.copies.iter().map(|pair| (pair.from, pair.to)).collect();
        for entry in own_entries {
            if let Some(&copy) = copy_of.get(&module.inst(entry).entry_point()) {
                module.set_arg(entry, 0, copy)?;
            }
        }
        Ok(confinement)
    }

    /// The copies stay only if the pass has `changed` the module.
    pub fn lift(self, module: &mut Module, changed: bool) -> Result<(), EditError> {
        module.thaw();
        if !changed {
            self.modes.into_iter().try_for_each(|mode| module.remove(mode))?;
            self.copies.iter().try_for_each(|pair| module.replace_uses(pair.to, pair.from))?;
            self.copies.iter().try_for_each(|pair| module.remove(pair.to))?;
        }
        Ok(())
    }
}

/// The functions that the `pending` ones lead to, through those that `counts` alone.
fn reached(graph: &CallGraph, mut pending: Vec<Id>, counts: impl Fn(Id) -> bool) -> BTreeSet<Id> {
    let callees: BTreeMap<Id, &[Id]> =
        graph.functions.iter().map(|node| (node.function, graph.callees(node))).collect();
    let mut reached = BTreeSet::new();
    while let Some(function) = pending.pop() {
        if let Some(callees) = callees.get(&function)
            && counts(function)
            && reached.insert(function)
        {
            pending.extend_from_slice(callees);
        }
    }
    reached
}

/// Only the original is exported.
fn copy_function(module: &mut Module, function: Id) -> Result<Id, EditError> {
    let copy = copy_inst(module, function, place::AFTER, function)?;
    for note in module.notes_newest_first(function).collect::<Vec<_>>().into_iter().rev() {
        if module.op(note) != Op::Decorate || module.inst(note).decoration() != Decoration::LinkageAttributes
        {
            copy_inst(module, note, place::NOTE_ON, copy)?;
        }
    }
    let (contents, renamed) =
        (Vec::from_iter(module.children(function)), IdPair { from: function, to: copy });
    module.duplicate(
        &contents,
        &[renamed],
        Position { place: place::END_OF, anchor: copy },
        &mut Vec::new(),
    )?;
    Ok(copy)
}

fn copy_inst(module: &mut Module, id: Id, place: u32, anchor: Id) -> Result<Id, EditError> {
    let (args, literals) = (module.args(id).to_vec(), module.literals(id).to_vec());
    let inst = Inst { op: module.op(id), ty: module.ty(id), args: &args, literals: &literals };
    module.insert(inst, Position { place, anchor }, id)
}

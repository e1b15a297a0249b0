//! A variable for each descriptor of an array or a struct.

use std::collections::BTreeMap;

use spvforge_plugin_api::grammar::decode_text;
use spvforge_plugin_api::prelude::*;

use super::{add_sibling, keep_only_chains, listers, refusal, slot, supersede};

/// How many variables may be made, whatever lengths the module claims. An entry point can list no more.
const MAX_VARIABLES: u64 = 65_000;

/// Replaces an array or a struct of descriptors by a variable for each part that is used, at the bindings that follow its own.
#[pass(preserves = ControlFlow, changes_results)]
pub fn split_descriptors(
    module: &mut Module,
    /// Split arrays.
    #[option(default = true)]
    arrays: bool,
    /// Split structs, and arrays of structs.
    #[option(default = true)]
    structs: bool,
) -> Result<()> {
    let mut pending = module.globals(Op::Variable);
    let mut splitter =
        Splitter { spans: IdMap::default(), budget: Budget::new("descriptors", MAX_VARIABLES, "") };
    for ty in module.insts(section::GLOBALS).filter(|inst| inst.op.is_type()) {
        splitter.measure(module, &ty);
    }
    pending.reverse();
    while let Some(variable) = pending.pop() {
        let held = module.type_of(variable).pointee();
        let is_bounded = held.op != Op::TypeRuntimeArray;
        let is_chosen = arrays && held.op == Op::TypeArray
            || structs && is_bounded && is_group(module, held.without_arrays().id);
        if let Some((_, binding)) = slot(module, variable).filter(|_| is_chosen) {
            pending.extend(splitter.split(module, variable, binding)?.into_iter().rev());
        }
    }
    Ok(())
}

/// Whether it is a struct of descriptors, and not a buffer's.
fn is_group(module: &Module, ty: Id) -> bool {
    module.op(ty) == Op::TypeStruct
        && !module.as_type(ty).is_block()
        && !module.member_decorations(ty).any(|found| found.1 == Decoration::Offset)
}

struct Splitter {
    /// For an array, how many bindings it takes. For a struct, how many its first 0, 1, … members do.
    spans: IdMap<Vec<u64>>,
    budget: Budget,
}

impl Splitter {
    fn span(&self, ty: Id) -> u64 {
        self.spans.get(ty).and_then(|spans| spans.last().copied()).unwrap_or(1)
    }

    fn measure(&mut self, module: &Module, ty: &Inst<'_>) {
        if ty.op == Op::TypeArray {
            let length = module.part_count(ty.id).unwrap_or(1);
            self.spans.insert(ty.id, vec![self.span(ty.element_type()).saturating_mul(length.into())]);
        } else if is_group(module, ty.id) {
            let mut spans = vec![0u64];
            ty.member_types()
                .iter()
                .for_each(|&member| spans.push(spans[spans.len() - 1].saturating_add(self.span(member))));
            self.spans.insert(ty.id, spans);
        }
    }

    /// Returns the new variables.
    fn split(&mut self, module: &mut Module, variable: Id, binding: u32) -> Result<Vec<Id>> {
        let held = module.type_of(variable).pointee().id;
        let count = module
            .part_count(held)
            .ok_or_else(|| refusal(module, variable, variable, "has a length that is no constant"))?;
        let pairings = module.users(variable).map(|user| user.id).chain(module.notes(variable));
        let is_pairing =
            |note: &Inst<'_>| note.op == Op::DecorateId && note.decoration() == Decoration::CounterBuffer;
        for note in Vec::from_iter(pairings.filter(|&id| is_pairing(&module.inst(id)))) {
            module.remark(Remark::warning("counter-buffer", "the decoration CounterBuffer, which only reflection reads, is dropped from arrays that are split").at(variable));
            module.remove(note);
        }
        keep_only_chains(module, variable, variable)?;
        let mut chains = BTreeMap::<u32, Vec<Id>>::new();
        for chain in module.users(variable) {
            let part =
                chain.indexes().first().and_then(|&index| module.index(index)).filter(|&part| part < count);
            let part = part.ok_or_else(|| {
                refusal(module, chain.id, variable, "needs constant indices that lie inside it")
            })?;
            chains.entry(part).or_default().push(chain.id);
        }
        // What an entry point lists stays part of its interface, used or not.
        let listed = if listers(module, variable).is_empty() { 0 } else { count };
        if !self.budget.spend(listed.into()) {
            return Err(refusal(module, variable, variable, "has too many descriptors to list each"));
        }
        (0..listed).for_each(|part| _ = chains.entry(part).or_default());

        let mut members = BTreeMap::<u32, Vec<OwnedInst>>::new();
        let notes = module.notes(held).into_iter().map(|note| module.inst(note));
        for note in notes.filter(|note| matches!(note.op, Op::MemberName | Op::MemberDecorate)) {
            members.entry(note.member()).or_default().push(note.to_owned());
        }
        let mut parts = Vec::new();
        for (part, chains) in chains {
            let new = self.add_part(
                module,
                variable,
                binding,
                part,
                members.get(&part).map_or(&[], |notes| notes),
            )?;
            for chain in chains {
                match module.inst(chain).indexes() {
                    [_] => module.replace(chain, new),
                    indexes => module.set_args(chain, &[&[new], &indexes[1..]].concat()),
                }
            }
            parts.push(new);
        }
        supersede(module, variable, &parts);
        Ok(parts)
    }

    fn add_part(
        &self,
        module: &mut Module,
        variable: Id,
        binding: u32,
        part: u32,
        notes: &[OwnedInst],
    ) -> Result<Id> {
        let held = module.type_of(variable).pointee().id;
        let ty = module.part_type(held, part).unwrap_or_default();
        let name = notes
            .iter()
            .find(|note| note.op == Op::MemberName)
            .and_then(|note| decode_text(note.literals.get(1..)?));
        let (offset, suffix) = match self.spans.get(held).filter(|_| module.op(held) == Op::TypeStruct) {
            Some(spans) => (spans[part as usize], format!(".{}", name.unwrap_or_else(|| part.to_string()))),
            None => (self.span(ty).saturating_mul(part.into()), format!("[{part}]")),
        };
        let binding = u32::try_from(offset.saturating_add(binding.into()))
            .map_err(|_| refusal(module, variable, variable, "runs out of bindings"))?;
        let new = add_sibling(module, variable, ty, &suffix);
        module.decorate(new, Decoration::Binding, &[binding]);
        for note in notes.iter().filter(|note| note.op == Op::MemberDecorate) {
            module.decorate(new, note.decoration(), note.parameters());
        }
        Ok(new)
    }
}

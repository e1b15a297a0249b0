//! Removes the struct members that nothing reads. It goes by type: a member stays in every value of its struct
//! if any one of them needs it.

mod usage;

use spvforge_plugin_api::prelude::*;

use crate::support::opaque;
use usage::{Usage, chain_steps, literal_steps};

/// Removes the struct members that nothing reads. The others keep their offsets.
#[pass(preserves = ControlFlow)]
pub fn dead_members(
    module: &mut Module,
    /// Keep every member of buffers and push constants, for a host that reflects on the output.
    keep_bindings: bool,
) -> Result<()> {
    let has_choice = |inst: Inst<'_>| inst.op == Op::TypeStruct && inst.args.len() > 1;
    if !module.insts(section::GLOBALS).any(has_choice) || opaque::is_present(module) {
        return Ok(());
    }
    let usage = Usage::find(module, keep_bindings);
    let numbering = Numbering::new(module, &usage);
    if numbering.0.is_empty() {
        return Ok(());
    }
    detach_debug_information(module, &numbering);
    // Paths are read against the types as they were, so those change last.
    usage.indexers.iter().for_each(|&inst| numbering.rewrite(module, inst));
    numbering.0.iter().for_each(|(ty, numbers)| shrink(module, ty, numbers));
    Ok(())
}

/// For each struct that shrinks, the new number of each member that stays.
struct Numbering(IdMap<Vec<Option<u32>>>);

impl Numbering {
    fn new(module: &Module, usage: &Usage) -> Self {
        let mut numbering = IdMap::default();
        for inst in module.insts(section::GLOBALS).filter(|inst| inst.op == Op::TypeStruct) {
            let mut stays: Vec<bool> =
                (0..inst.args.len() as u32).map(|at| usage.needs(inst.id, at)).collect();
            // A block may not be empty.
            if !stays.is_empty() && !stays.contains(&true) {
                stays[0] = true;
            }
            if stays.contains(&false) {
                let mut fresh = 0..;
                let numbers = stays.into_iter().map(|stays| if stays { fresh.next() } else { None });
                numbering.insert(inst.id, numbers.collect());
            }
        }
        Self(numbering)
    }

    /// `None` if the member goes.
    fn number(&self, ty: Id, member: u32) -> Option<u32> {
        self.0.get(ty).map_or(Some(member), |numbers| numbers[member as usize])
    }

    fn rewrite(&self, module: &mut Module, id: Id) {
        let mut inst = module.inst(id).to_owned();
        match inst.op {
            op if op.is_access_chain() => {
                for (at, ty, member) in chain_steps(module, &module.inst(id)) {
                    if let Some(number) = self.number(ty, member).filter(|&number| number != member) {
                        inst.args[at] = module.constant(module.ty(inst.args[at]), &[number.into()]);
                    }
                }
            }
            Op::CompositeExtract | Op::CompositeInsert | Op::ArrayLength => {
                for (at, ty, member) in literal_steps(module, &module.inst(id)) {
                    match self.number(ty, member) {
                        Some(number) => inst.literals[at] = number,
                        // Only an insertion can name a member that goes.
                        None => return module.replace(id, inst.composite()),
                    }
                }
            }
            _ => {
                inst.args = self.0.get(inst.ty).map_or(inst.args.clone(), |numbers| kept(&inst.args, numbers))
            }
        }
        module.update(id, inst.op, inst.ty, &inst.args, &inst.literals);
    }
}

fn kept(parts: &[Id], numbers: &[Option<u32>]) -> Args {
    parts.iter().zip(numbers).filter_map(|(&part, number)| number.map(|_| part)).collect()
}

fn shrink(module: &mut Module, ty: Id, numbers: &[Option<u32>]) {
    for note in module.notes(ty) {
        let note = module.inst(note).to_owned();
        if matches!(note.op, Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString) {
            module.remove(note.id);
            if let Some(number) = numbers[note.member() as usize] {
                let [_member, rest @ ..] = &note.literals[..] else { continue };
                module.add_note(ty, note.op, &note.args, &[&[number], rest].concat());
            }
        }
    }
    module.set_args(ty, &kept(module.args(ty), numbers));
}

/// A debugger pairs members with their descriptions by position, so it is told nothing rather than the wrong
/// member. Keeping the members instead would let debug information change the code.
fn detach_debug_information(module: &mut Module, numbering: &Numbering) {
    let (mut reshaped, mut records) = (IdSet::default(), Vec::new());
    for inst in module.insts(section::GLOBALS) {
        if numbering.0.contains(inst.id)
            || inst.op.is_type() && inst.args.iter().any(|&ty| reshaped.contains(ty))
        {
            reshaped.insert(inst.id);
        }
        records.extend(inst.has(flag::DEBUG).then_some(inst.id));
    }
    if records.is_empty() {
        return;
    }
    records.extend(module.code().filter(|inst| inst.has(flag::DEBUG)).map(|inst| inst.id));
    for record in records {
        let record = module.inst(record).to_owned();
        let is_reshaped = |&arg: &Id| module.op(arg) != Op::Function && reshaped.contains(module.ty(arg));
        let Some(at) = record.args.iter().position(is_reshaped) else { continue };
        if module.is_global(record.id) {
            let (set, number) = (&[record.set()], [DebugOp::DebugInfoNone.0]);
            let none = module.insert(At::Before(record.id), Id::NONE, Op::ExtInst, record.ty, set, &number);
            module.set_arg(record.id, at as u32, none);
        } else {
            module.remove(record.id);
        }
    }
}

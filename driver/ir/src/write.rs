//! The binary writer. Ids are handed out here, in order of first mention or by contents.

use smallvec::SmallVec;
use spvforge_abi::{Id, Location, flag, section};
use spvforge_grammar::{DebugOp, MAGIC, Op, OperandCursor};

use crate::encode::{Operands, interleave, is_plain};
use crate::{Error, Inst, Module, Result, canonical_ids};

/// How ids are chosen, unless an unknown instruction pins the input's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Numbering {
    /// From 1 up, without gaps.
    Compact,
    /// By contents and with gaps, so that similar modules compress well together.
    Canonical,
    /// The input's, and for a new instruction one that stays the same from pass to pass. It is for diffs.
    Stable,
}

/// The words of a module that [`verify`](crate::verify) accepts.
pub fn write(module: &mut Module) -> Result<Vec<u32>> {
    encode_module(module, Numbering::Compact)
}

/// Like [`write()`], but it warns if the ids cannot be chosen as asked.
pub fn write_numbered(module: &mut Module, numbering: Numbering) -> Result<Vec<u32>> {
    if module.kept_id_bound.is_some() && numbering != Numbering::Stable {
        log::warn!("the ids are not renumbered, because an unknown instruction may hold some");
    }
    encode_module(module, numbering)
}

fn encode_module(module: &mut Module, numbering: Numbering) -> Result<Vec<u32>> {
    let functions: Vec<Id> = module.children(section::FUNCTIONS).collect();
    let orders: Vec<Vec<Id>> = functions.iter().map(|&f| module.cfg(f).written_order(module, f)).collect();
    let module = &*module;
    let mut writer = Writer::new(module, numbering);

    // Names and decorations come early in the file but are found last, so the body is written first.
    for section in (section::CAPABILITIES.0..=section::SOURCES.0).map(Id) {
        module.children(section).try_for_each(|id| writer.instruction(id))?;
    }
    let notes_at = writer.words.len();
    module.children(section::GLOBALS).try_for_each(|id| writer.located(id))?;
    // Declarations must precede definitions.
    for wants_body in [false, true] {
        for (&function, blocks) in
            functions.iter().zip(&orders).filter(|(_, blocks)| blocks.is_empty() != wants_body)
        {
            writer.function(function, blocks)?;
        }
    }
    module.children(section::TRAILER).try_for_each(|id| writer.located(id))?;

    let body_end = writer.words.len();
    let is_name = |note: Id| module.op(note).is_name();
    let notes = std::mem::take(&mut writer.notes);
    notes.iter().filter(|&&note| is_name(note)).try_for_each(|&note| writer.note(note))?;
    module.children(section::PROCESSES).try_for_each(|id| writer.instruction(id))?;
    notes.iter().filter(|&&note| !is_name(note)).try_for_each(|&note| writer.note(note))?;
    writer.words[notes_at..].rotate_left(body_end - notes_at);

    let bound = u32::try_from(writer.ids.next).map_err(|_| Error::whole("the module has run out of ids"))?;
    writer.words[3] = bound;
    Ok(writer.words)
}

struct Ids {
    /// 0 until first mentioned.
    by_handle: Vec<u32>,
    next: u64,
}

impl Ids {
    #[inline(always)]
    fn number(&mut self, id: Id) -> u32 {
        let number = &mut self.by_handle[id.index()];
        if *number == 0 {
            *number = self.next as u32;
            self.next += 1;
        }
        *number
    }
}

struct Writer<'a> {
    module: &'a Module,
    words: Vec<u32>,
    ids: Ids,
    notes: Vec<Id>,
    /// What the line and scope instructions written so far still say.
    location: Location,
    cursor: OperandCursor,
}

impl<'a> Writer<'a> {
    fn new(module: &'a Module, numbering: Numbering) -> Self {
        let mut ids = vec![0; module.id_bound() as usize];
        let next_id = match (module.kept_id_bound, numbering) {
            (Some(bound), _) => {
                ids.iter_mut().zip(&module.origins).for_each(|(id, origin)| *id = origin.id);
                bound
            }
            (None, Numbering::Canonical) => canonical_ids::assign(module, &mut ids),
            (None, Numbering::Stable) => assign_stable(module, &mut ids),
            (None, Numbering::Compact) => 1,
        };
        let mut words = Vec::with_capacity(module.args.len() + module.literals.len() + module.nodes.len());
        words.extend([MAGIC, module.version, module.generator, 0, 0]);
        Self {
            module,
            words,
            ids: Ids { by_handle: ids, next: next_id.into() },
            notes: Vec::new(),
            location: Location::default(),
            cursor: Default::default(),
        }
    }

    fn function(&mut self, function: Id, blocks: &[Id]) -> Result<()> {
        let module = self.module;
        self.located(function)?;
        for parameter in module.children(function).take_while(|&id| module.op(id) == Op::FunctionParameter) {
            self.instruction(parameter)?;
        }
        for &block in blocks {
            self.instruction(block)?;
            // Extended instructions cannot come before a phi or a variable, nor anything after a merge.
            let mut is_past_head = false;
            for id in module.children(block) {
                if !module.locations.is_empty() && !is_merge(module.op(module.previous(id))) {
                    is_past_head |= !matches!(module.op(id), Op::Phi | Op::Variable | Op::UntypedVariableKHR);
                    let speaker = if is_merge(module.op(id)) { module.next(id) } else { id };
                    let wanted = Some(module.location(speaker)).filter(|own| *own != Location::default());
                    self.move_to(
                        wanted.unwrap_or(module.location(id)),
                        is_past_head && !self.precedes_variable(id),
                    )?;
                }
                self.instruction(id)?;
            }
            self.location = Location::default();
        }
        self.words.push(1 << 16 | u32::from(Op::FunctionEnd.0));
        self.location = Location::default();
        Ok(())
    }

    /// Kernels' debug information may stand between variables.
    fn precedes_variable(&self, id: Id) -> bool {
        self.module.op(self.module.next(id)) == Op::Variable
    }

    fn located(&mut self, id: Id) -> Result<()> {
        self.move_to(self.module.location(id), false)?;
        self.instruction(id)
    }

    fn move_to(&mut self, wanted: Location, with_extended: bool) -> Result<()> {
        let live = |part: Id| if self.module.is_live(part) { part } else { Id::NONE };
        let (line, debug_line, scope) = (live(wanted.line), live(wanted.debug_line), live(wanted.scope));
        if with_extended {
            let old = std::mem::replace(&mut self.location.scope, scope);
            self.extended_location(old, scope, DebugOp::DebugNoScope)?;
            let old = std::mem::replace(&mut self.location.debug_line, debug_line);
            self.extended_location(old, debug_line, DebugOp::DebugNoLine)?;
        }
        if std::mem::replace(&mut self.location.line, line) != line {
            match line.some() {
                Some(line) => self.instruction(line)?,
                None => self.words.push(1 << 16 | u32::from(Op::NoLine.0)),
            }
        }
        Ok(())
    }

    fn extended_location(&mut self, old: Id, new: Id, ender: DebugOp) -> Result<()> {
        if old == new {
            return Ok(());
        }
        // Each time that it is written it needs an id of its own.
        let model = new.some().unwrap_or(old);
        self.ids.by_handle[model.index()] = 0;
        let (inst, literals) = (self.module.inst(model), [ender.0]);
        self.encode(
            model,
            if new.is_none() { Inst { args: &inst.args[..1], literals: &literals, ..inst } } else { inst },
        )
    }

    fn instruction(&mut self, id: Id) -> Result<()> {
        let module = self.module;
        if !module.node(id).last_note.is_none() {
            let start = self.notes.len();
            self.notes.extend(module.notes_newest_first(id));
            self.notes[start..].reverse();
        }
        let inst = module.inst(id);
        let length = 3 + inst.args.len() + inst.literals.len();
        if length <= u16::MAX.into() && is_plain(inst.op, inst.args.len(), inst.literals) {
            self.encode_plainly(id, inst);
            Ok(())
        } else if module.has(id, flag::OPAQUE) {
            self.words.extend_from_slice(inst.literals);
            Ok(())
        } else {
            self.encode(id, inst)
        }
    }

    #[inline(always)]
    fn encode_plainly(&mut self, id: Id, inst: Inst<'_>) {
        let Self { words, ids, .. } = self;
        let (has_type, has_result) = (inst.op.has_type(), inst.op.has_result());
        let length =
            1 + usize::from(has_type) + usize::from(has_result) + inst.args.len() + inst.literals.len();
        words.push((length as u32) << 16 | u32::from(inst.op.0));
        if has_type {
            words.push(ids.number(inst.ty));
        }
        if has_result {
            words.push(ids.number(id));
        }
        inst.args.iter().for_each(|&arg| words.push(ids.number(arg)));
        inst.literals.iter().for_each(|&word| words.push(word));
    }

    fn note(&mut self, note: Id) -> Result<()> {
        let inst = self.module.inst(note);
        let args: SmallVec<[Id; 4]> = [self.module.parent(note)].iter().chain(inst.args).copied().collect();
        self.encode(note, Inst { args: &args, ..inst })
    }

    #[inline(never)]
    fn encode(&mut self, id: Id, inst: Inst<'_>) -> Result<()> {
        let Self { module, words, ids, cursor, .. } = self;
        let start = words.len();
        words.push(inst.op.0.into());
        if inst.has_type() {
            words.push(ids.number(inst.ty));
        }
        if inst.has_result() {
            words.push(ids.number(id));
        }
        interleave(module, inst, cursor, |operands| match operands {
            Operands::Ids(args) => args.iter().for_each(|&arg| words.push(ids.number(arg))),
            Operands::Literals(literals) => words.extend_from_slice(literals),
        })
        .map_err(|cause| module.error_at(id, cause))?;
        let length = u16::try_from(words.len() - start);
        words[start] |=
            u32::from(length.map_err(|_| module.error_at(id, "it is longer than 65535 words"))?) << 16;
        Ok(())
    }
}

fn is_merge(op: Op) -> bool {
    matches!(op, Op::SelectionMerge | Op::LoopMerge | Op::LoopControlINTEL)
}

/// Returns the bound. If the input's ids leave no room above them, it leaves all to be numbered compactly.
fn assign_stable(module: &Module, ids: &mut [u32]) -> u32 {
    let (read, highest) =
        (module.origins.len(), module.origins.iter().map(|origin| origin.id).max().unwrap_or(0));
    let Some(bound) = highest.checked_add(1 + ids.len().saturating_sub(read) as u32) else { return 1 };
    let numbers = module.origins.iter().map(|origin| origin.id).chain(highest + 1..bound);
    ids.iter_mut().zip(numbers).for_each(|(id, number)| *id = number);
    bound
}

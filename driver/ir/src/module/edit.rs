//! Edits. Each checks its handles, keeps def-use current, and drops the analyses that it outdates.

use std::fmt;

use spvforge_abi::{Id, Location, Position, flag, place, section};
use spvforge_grammar::Op;

use super::{Inst, Module, Node, is_section, notes::is_note};

/// An instruction has 16 bits for its length, of which the opcode, type and result may take three words.
const MAX_OPERAND_WORDS: usize = 0xFFFF - 1;
/// Far above what a module needs, and low enough that a runaway pass fails before memory does.
const MAX_HANDLES: usize = 1 << 27;

/// An edit that was refused. The module is as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EditError {
    MadeUp(Id),
    Stale(Id),
    Frozen(Id),
    NotAFunction(Id),
    BadPosition(Op),
    NoSuchArgument(Id, u32),
    UnknownOpcode(Op),
    NotInternable(Op),
    CannotBecome(Op, Op),
    TooLong(Op),
    TooManyInstructions,
    NoSuchVersion(u32),
    NotAnImporter,
}

impl fmt::Display for EditError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MadeUp(id) => write!(f, "handle {id:?} names no instruction"),
            Self::Stale(id) => write!(f, "handle {id:?} names an instruction that was removed"),
            Self::Frozen(id) => {
                write!(f, "{id:?} cannot be edited, because of an unknown instruction or the step's `stages`")
            }
            Self::NotAFunction(id) => write!(f, "{id:?} is no function"),
            Self::BadPosition(op) => write!(f, "{op} cannot go at the position given"),
            Self::NoSuchArgument(id, index) => write!(f, "{id:?} has no argument {index}"),
            Self::UnknownOpcode(op) => write!(f, "{op} is not in the grammar"),
            Self::NotInternable(op) => write!(f, "{op} cannot be interned"),
            Self::CannotBecome(old, new) => write!(f, "{old} cannot become {new}"),
            Self::TooLong(op) => write!(f, "{op} would be longer than the 65535 words that SPIR-V allows"),
            Self::TooManyInstructions => write!(f, "more than {MAX_HANDLES} instructions were made"),
            Self::NoSuchVersion(word) => write!(f, "{word:#010x} is no SPIR-V version"),
            Self::NotAnImporter => f.write_str("only an importer may replace the module"),
        }
    }
}

impl std::error::Error for EditError {}

pub(crate) type Edit<T> = Result<T, EditError>;

#[inline]
fn shapes_control_flow(op: Op, flags: u16) -> bool {
    u32::from(flags) & flag::TERMINATOR != 0 || matches!(op, Op::Label | Op::SelectionMerge | Op::LoopMerge)
}

impl Module {
    /// Changes the header and nothing else.
    pub fn set_version(&mut self, version: u32) -> Edit<()> {
        if version & 0xFFFF_00FF != 0x0001_0000 {
            return Err(EditError::NoSuchVersion(version));
        }
        if std::mem::replace(&mut self.version, version) != version {
            self.clock += 1;
            self.features = None;
            self.edited_global(section::CAPABILITIES);
        }
        Ok(())
    }

    /// Becomes `other`, as one edit to everything. Errors then name no place in the input.
    pub fn replace_with(&mut self, other: Self) {
        let clock = self.clock.max(other.clock) + 1;
        *self = Self { clock, globals_clock: clock, control_flow_clock: clock, ..other };
        self.functions.iter_mut().for_each(|function| function.changed_at = clock);
        self.origins.iter_mut().for_each(|origin| origin.word_offset = 0);
    }

    /// Fails unless the handle is live.
    #[inline]
    pub fn check(&self, id: Id) -> Edit<()> {
        match self.nodes.get(id.index()) {
            Some(node) if node.has(flag::REMOVED) => Err(EditError::Stale(id)),
            Some(_) if !id.is_none() => Ok(()),
            _ => Err(EditError::MadeUp(id)),
        }
    }

    #[inline]
    pub(super) fn check_inst(&self, id: Id) -> Edit<()> {
        if is_section(id) { Err(EditError::MadeUp(id)) } else { self.check(id) }
    }

    #[inline]
    pub(crate) fn is_frozen(&self, id: Id) -> bool {
        (self.kept_id_bound.is_some() || !self.set_aside.is_empty())
            && (self.has(id, flag::OPAQUE) || self.function_of(id).is_some_and(|f| self.has(f, flag::FROZEN)))
    }

    #[inline]
    fn check_editable(&self, id: Id) -> Edit<()> {
        self.check_inst(id)?;
        if self.is_frozen(id) { Err(EditError::Frozen(id)) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn check_room(&self) -> Edit<()> {
        let is_full = self.nodes.len() >= MAX_HANDLES || self.args.len().max(self.literals.len()) >= 1 << 31;
        if is_full { Err(EditError::TooManyInstructions) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn check_contents(&self, inst: Inst<'_>) -> Edit<()> {
        if !inst.op.is_known() && self.vocabulary.opcode(inst.op).is_none() {
            return Err(EditError::UnknownOpcode(inst.op));
        }
        if inst.args.len() + inst.literals.len() > MAX_OPERAND_WORDS {
            return Err(EditError::TooLong(inst.op));
        }
        self.check_room()?;
        inst.args.iter().chain(inst.ty.some().as_ref()).try_for_each(|&id| self.check_inst(id))
    }

    /// The parent and the previous sibling that `op` would have there.
    #[inline]
    pub(super) fn resolve(&self, op: Op, Position { place, anchor }: Position) -> Edit<(Id, Id)> {
        self.check(anchor)?;
        let (parent, previous) = match place {
            place::BEFORE => (self.parent(anchor), self.previous(anchor)),
            place::AFTER => (self.parent(anchor), anchor),
            place::START_OF => (anchor, Id::NONE),
            place::END_OF => (anchor, self.last_child(anchor)),
            _ => return Err(EditError::BadPosition(op)),
        };
        let fits = match op {
            _ if is_note(op) || is_note(self.op(anchor)) || parent.is_none() => false,
            Op::Function => parent == section::FUNCTIONS,
            Op::Label | Op::FunctionParameter => self.op(parent) == Op::Function,
            _ => self.op(parent) == Op::Label || is_section(parent) && parent != section::FUNCTIONS,
        };
        if !fits {
            return Err(EditError::BadPosition(op));
        }
        if self.is_frozen(parent) { Err(EditError::Frozen(parent)) } else { Ok((parent, previous)) }
    }

    /// Records an edit to the instruction, which is in its container.
    #[inline]
    pub(super) fn edited(&mut self, id: Id) {
        self.clock += 1;
        let Node { op, flags, parent, .. } = *self.node(id);
        if let Some(function) = self.function_of(if op == Op::Function { id } else { parent }) {
            let slot = self.node(function).slot as usize;
            let analyses = &mut self.functions[slot];
            analyses.changed_at = self.clock;
            if shapes_control_flow(op, flags) {
                analyses.drop_control_flow();
                self.control_flow_clock = self.clock;
            }
        } else {
            self.edited_global(id);
            if parent == section::CAPABILITIES {
                self.features = None;
            }
        }
    }

    /// Makes an instruction, with the location of `origin` if that is not none.
    pub fn insert(&mut self, inst: Inst<'_>, position: Position, origin: Id) -> Edit<Id> {
        self.check_contents(inst)?;
        if position.place == place::NOTE_ON {
            return self.insert_note(inst, position.anchor);
        }
        let (parent, previous) = self.resolve(inst.op, position)?;
        let id = self.create(inst, parent, previous);
        self.store_location(id, self.location(origin));
        Ok(id)
    }

    pub(super) fn create(&mut self, inst: Inst<'_>, parent: Id, previous: Id) -> Id {
        let id = self.allocate(inst);
        self.classify(id);
        self.link(id, parent, previous);
        self.record_uses(id);
        self.remember_interned(id);
        // Nothing uses a new type, constant or location yet, so it outdates no analysis.
        if matches!(parent, section::GLOBALS | section::LOCATIONS | section::SOURCES | section::IMPORTS) {
            self.clock += 1;
        } else {
            self.edited(id);
        }
        id
    }

    /// Turns the instruction into another, which keeps its uses, notes and location.
    pub fn update(&mut self, id: Id, inst: Inst<'_>) -> Edit<()> {
        self.check_editable(id)?;
        self.check_contents(inst)?;
        let old = *self.node(id);
        let has_role = |op| matches!(op, Op::Function | Op::Label | Op::FunctionParameter) || is_note(op);
        let changes_role = old.op != inst.op && (has_role(old.op) || has_role(inst.op));
        if changes_role || is_note(old.op) || old.op == Op::ExtInstImport || inst.op == Op::ExtInstImport {
            return Err(EditError::CannotBecome(old.op, inst.op));
        }
        if self.inst(id) == inst {
            return Ok(());
        }
        self.edited(id);
        self.forget_interned(id);
        self.forget_uses(id);
        let mut node = Node { op: inst.op, ty: inst.ty, ..old };
        (node.arg_count, node.literal_count) = (inst.args.len() as u16, inst.literals.len() as u16);
        if node.arg_count > old.arg_count {
            node.args_start = self.args.len() as u32;
            self.args.extend_from_slice(inst.args);
        } else {
            self.args[node.arg_range()].copy_from_slice(inst.args);
        }
        if node.literal_count > old.literal_count {
            node.literals_start = self.literals.len() as u32;
            self.literals.extend_from_slice(inst.literals);
        } else {
            self.literals[node.literal_range()].copy_from_slice(inst.literals);
        }
        *self.node_mut(id) = node;
        self.classify(id);
        self.record_uses(id);
        self.remember_interned(id);
        self.edited(id);
        Ok(())
    }

    pub fn set_arg(&mut self, id: Id, index: u32, value: Id) -> Edit<()> {
        self.check_editable(id)?;
        self.check_inst(value)?;
        match self.args(id).get(index as usize) {
            None => return Err(EditError::NoSuchArgument(id, index)),
            Some(&old) if old != value => self.write_arg(id, self.node(id).args_start + index, value),
            Some(_) => {}
        }
        Ok(())
    }

    #[inline]
    pub(super) fn write_arg(&mut self, user: Id, slot: u32, value: Id) {
        let is_global = is_section(self.parent(user));
        if is_global {
            self.forget_interned(user);
        }
        let old = std::mem::replace(&mut self.args[slot as usize], value);
        let is_weak = self.has(user, flag::WEAK);
        if let Some(def_use) = &mut self.def_use {
            def_use.unlink(slot, old, is_weak);
            def_use.link(slot, value, user, is_weak);
        }
        if is_global {
            if self.op(user) == Op::ConstantComposite
                && self.has(old, flag::CONSTANT) != self.has(value, flag::CONSTANT)
            {
                self.classify(user);
            }
            self.remember_interned(user);
        }
        // A new condition, selector or returned value leaves the edges as they are.
        if self.has(user, flag::TERMINATOR) && self.op(value) != Op::Label && self.op(old) != Op::Label {
            self.edited_contents(user);
        } else {
            self.edited(user);
        }
    }

    /// Records an edit that cannot have changed control flow.
    pub(super) fn edited_contents(&mut self, id: Id) {
        self.clock += 1;
        if let Some(function) = self.function_of(id) {
            let slot = self.node(function).slot as usize;
            self.functions[slot].changed_at = self.clock;
        } else {
            self.edited_global(id);
        }
    }

    /// Points every use of `old` at `new`, except those that an unknown instruction pins.
    pub fn replace_uses(&mut self, old: Id, new: Id) -> Edit<()> {
        self.check_inst(old)?;
        self.check_inst(new)?;
        if old == new {
            return Ok(());
        }
        let mut cursor = self.def_use().first(old);
        while let Some(slot) = cursor {
            let def_use = self.def_use();
            let user = def_use.user(slot);
            cursor = def_use.next(slot);
            if !self.is_frozen(user) {
                self.write_arg(user, slot, new);
            }
        }
        Ok(())
    }

    /// Removes the instruction with its notes and whatever it holds.
    pub fn remove(&mut self, id: Id) -> Edit<()> {
        self.check_editable(id)?;
        if is_note(self.op(id)) {
            self.remove_note(id);
            return Ok(());
        }
        self.def_use();
        if self.op(id) == Op::Function {
            self.clock += 1;
            let slot = self.node(id).slot as usize;
            self.functions[slot].drop_control_flow();
        } else {
            self.edited(id);
        }
        self.unlink(id);
        let mut orphaned = Vec::new();
        self.destroy(id, &mut orphaned);
        if !orphaned.is_empty() {
            self.repair_weak_users(orphaned);
        }
        Ok(())
    }

    /// Containers nest two deep at most. `orphaned` gets what still has weak users.
    pub(super) fn destroy(&mut self, id: Id, orphaned: &mut Vec<Id>) {
        let Node { last_child: mut child, parent, last_note, .. } = *self.node(id);
        while !child.is_none() {
            let previous = self.previous(child);
            self.destroy(child, orphaned);
            child = previous;
        }
        if is_section(parent) {
            self.forget_interned(id);
        }
        if !last_note.is_none() {
            self.destroy_notes(id);
        }
        self.forget_uses(id);
        *self.node_mut(id) = Node { flags: flag::REMOVED as u16, ..Node::EMPTY };
        if self.def_use().has_weak_users(id) {
            orphaned.push(id);
        }
    }

    pub fn move_to(&mut self, id: Id, position: Position) -> Edit<()> {
        self.check_editable(id)?;
        let (parent, previous) = self.resolve(self.op(id), position)?;
        if previous == id || (parent, previous) == (self.parent(id), self.previous(id)) {
            return Ok(());
        }
        self.edited(id);
        self.forget_interned(id);
        self.unlink(id);
        self.link(id, parent, previous);
        self.remember_interned(id);
        self.edited(id);
        Ok(())
    }

    pub fn set_location(&mut self, id: Id, location: Location) -> Edit<()> {
        self.check_editable(id)?;
        for part in [location.line, location.debug_line, location.scope].into_iter().filter_map(Id::some) {
            self.check_inst(part)?;
            if self.parent(part) != section::LOCATIONS {
                return Err(EditError::BadPosition(self.op(part)));
            }
        }
        if self.location(id) != location {
            self.store_location(id, location);
            self.edited_contents(id);
        }
        Ok(())
    }
}

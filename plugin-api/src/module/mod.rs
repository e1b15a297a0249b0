//! What a pass asks of a [`Module`], built from the host's few calls.

mod blocks;
mod constants;
mod inheritance;
mod motion;
mod notes;
mod splitting;
mod types;
mod volatility;

use std::cell::{Cell, OnceCell, RefCell};

pub use constants::Lanes;
pub(crate) use inheritance::Heritage;
use rustc_hash::FxHashMap;
use spvforge_grammar::{AddressingModel, Capability, ExtSet, Op, Operands, decode_text, encode_string};
pub use types::Numeric;

use crate::{At, Id, Inst, Math, Module, Use, flag, section};

/// Answers that cannot change while a pass runs, or that only gain entries.
#[derive(Default)]
pub(crate) struct Memo {
    last_import: Cell<Option<(Id, ExtSet)>>,
    imports: RefCell<FxHashMap<Id, ExtSet>>,
    plain_data: RefCell<FxHashMap<Id, bool>>,
    volatile_types: RefCell<FxHashMap<Id, bool>>,
    float_types: RefCell<FxHashMap<Id, bool>>,
    needs_strict_moves: OnceCell<bool>,
    /// For a block with a long head: a phi or variable that was its last. It is only a place to start from.
    heads: RefCell<FxHashMap<Id, Id>>,
    rounds_to_nearest: OnceCell<bool>,
}

impl Module {
    /// Its opcode.
    #[inline]
    pub fn op(&self, id: Id) -> Op {
        self.inst(id).op
    }

    /// Its result's type, or none.
    #[inline]
    pub fn ty(&self, id: Id) -> Id {
        self.inst(id).ty
    }

    /// The ids among its operands.
    #[inline]
    pub fn args(&self, id: Id) -> &[Id] {
        self.inst(id).args
    }

    /// The words of its other operands.
    #[inline]
    pub fn literals(&self, id: Id) -> &[u32] {
        self.inst(id).literals
    }

    /// Its block, function or section; for a name or decoration, its target.
    #[inline]
    pub fn parent(&self, id: Id) -> Id {
        self.inst(id).parent
    }

    /// Whether it has any of these [`flag`]s.
    #[inline]
    pub fn has(&self, id: Id, flags: u32) -> bool {
        self.inst(id).has(flags)
    }

    /// Whether a handle that was once valid names nothing now.
    #[inline]
    pub fn is_removed(&self, id: Id) -> bool {
        self.has(id, flag::REMOVED)
    }

    /// Whether it is outside every function, or is a function.
    #[inline]
    pub fn is_global(&self, id: Id) -> bool {
        self.parent(id) <= section::LOCATIONS
    }

    /// What a section, function or block holds now.
    pub fn children(&self, container: Id) -> Vec<Id> {
        let mut children = Vec::with_capacity(64);
        self.children_into(container, &mut children);
        children
    }

    /// Views of what a section, function or block holds.
    #[inline]
    pub fn insts(&self, container: Id) -> impl Iterator<Item = Inst<'_>> {
        let mut next = self.inst(container).first_child;
        std::iter::from_fn(move || {
            let inst = self.inst(next.some()?);
            next = inst.next;
            Some(inst)
        })
    }

    /// Where `id` is an argument, other than of entry points and debug information.
    pub fn uses(&self, id: Id) -> Vec<Use> {
        let mut uses = Vec::new();
        self.uses_into(id, &mut uses);
        uses
    }

    /// The instruction of each of those uses.
    pub fn users(&self, id: Id) -> impl Iterator<Item = Inst<'_>> {
        self.uses(id).into_iter().map(|found| self.inst(found.user))
    }

    /// The types, constants or variables that have this opcode.
    pub fn globals(&self, op: Op) -> Vec<Id> {
        self.insts(section::GLOBALS).filter(|inst| inst.op == op).map(|inst| inst.id).collect()
    }

    /// Each `OpEntryPoint`. Its name is in its [`parameters`](Operands::parameters).
    pub fn entry_points(&self) -> impl Iterator<Item = Inst<'_>> {
        self.insts(section::ENTRY_POINTS).filter(|inst| inst.op == Op::EntryPoint)
    }

    /// The instructions of every function that may be edited.
    pub fn code(&self) -> impl Iterator<Item = Inst<'_>> {
        self.open_functions().flat_map(|function| self.function(function).body())
    }

    /// Whether the instruction is in a function that may be edited.
    pub fn is_editable_code(&self, id: Id) -> bool {
        self.function_of(id).is_some_and(|function| !self.has(function, flag::FROZEN))
    }

    /// Makes a new global, where [`intern`](Self::intern) would find an equal one.
    pub fn add_global(&mut self, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Id {
        self.insert(At::EndOf(section::GLOBALS), Id::NONE, op, ty, args, literals)
    }

    /// Changes its result's type, and keeps the rest.
    pub fn set_type(&mut self, id: Id, ty: Id) {
        let inst = self.inst(id).to_owned();
        self.update(id, inst.op, ty, &inst.args, &inst.literals);
    }

    /// The functions that have a body and may be edited.
    pub fn functions(&self) -> Vec<Id> {
        self.open_functions().collect()
    }

    fn open_functions(&self) -> impl Iterator<Item = Id> {
        self.insts(section::FUNCTIONS)
            .map(|inst| inst.id)
            .filter(|&id| !self.has(id, flag::FROZEN) && self.function(id).has_body())
    }

    /// Those of [`functions`](Self::functions) that were edited since this pass last finished.
    pub fn changed_functions(&self) -> Vec<Id> {
        if !self.changed_since_last_run(section::FUNCTIONS) {
            return Vec::new();
        }
        self.open_functions().filter(|&function| self.changed_since_last_run(function)).collect()
    }

    /// The function that the instruction, block or parameter is in.
    pub fn function_of(&self, id: Id) -> Option<Id> {
        let parent = self.inst(self.parent(id));
        match parent.op {
            Op::Label => Some(parent.parent),
            Op::Function => Some(parent.id),
            _ => None,
        }
    }

    /// The function's `OpFunctionParameter`s, in order.
    pub fn parameters(&self, function: Id) -> Vec<Id> {
        self.insts(function).take_while(|inst| inst.op == Op::FunctionParameter).map(|inst| inst.id).collect()
    }

    /// Changes an operand by its name: `set(branch, Operand::Condition, value)`.
    ///
    /// # Panics
    /// If the instruction has no such operand.
    #[inline]
    pub fn set(&mut self, id: Id, place: impl spvforge_grammar::Place, value: Id) {
        let inst = self.inst(id);
        self.set_arg(id, crate::inst::index_of(place, inst.op, inst.literals) as u32, value);
    }

    /// Removes those of the values in functions that nothing needs, and then their operands in turn. `spared` hears of
    /// each that is still used.
    #[inline]
    pub fn remove_unused(&mut self, values: &[Id], mut spared: impl FnMut(&Self, Id)) {
        let mut pending = crate::Args::from_slice(values);
        while let Some(id) = pending.pop() {
            let inst = self.inst(id);
            if inst.parent <= section::LOCATIONS || inst.ty.is_none() {
                continue;
            }
            if self.use_count(id) != 0 {
                spared(self, id);
            } else if self.is_removable(&inst) {
                pending.extend_from_slice(inst.args);
                self.remove(id);
            }
        }
    }

    /// Whether control flow must be structured.
    pub fn is_shader(&self) -> bool {
        self.has_capability(Capability::Shader)
    }

    /// Whether every pointer is an address, as in a kernel.
    pub fn has_physical_addressing(&self) -> bool {
        let model = self.insts(section::MEMORY_MODEL).find(|inst| inst.op == Op::MemoryModel);
        model.is_some_and(|model| {
            matches!(model.addressing_model(), AddressingModel::Physical32 | AddressingModel::Physical64)
        })
    }

    /// False if an execution mode or decoration may ask for another rounding than to nearest even.
    pub fn rounds_to_nearest(&self) -> bool {
        use Capability as C;
        let others = [
            C::RoundingModeRTZ,
            C::RoundToInfinityINTEL,
            C::FloatingPointModeINTEL,
            C::FunctionFloatControlINTEL,
        ];
        *self
            .memo
            .rounds_to_nearest
            .get_or_init(|| !others.into_iter().any(|other| self.has_capability(other)))
    }

    /// Raises the module to at least SPIR-V 1.`minor`. False if `--target-env` does not permit that.
    pub fn try_version(&mut self, minor: u8) -> bool {
        let version = 0x0001_0000 | u32::from(minor) << 8;
        let is_possible = self.max_version().is_none_or(|max| version <= max);
        if is_possible && self.version() < (1, minor) {
            self.set_version(version);
        }
        is_possible
    }

    /// Declares it, unless it is declared or implied already.
    pub fn add_capability(&mut self, capability: Capability) {
        if !self.has_capability(capability) {
            self.intern(Op::Capability, Id::NONE, &[], &[capability.0]);
        }
    }

    /// Declares it once. Ask [`allows_extension`](Self::allows_extension) first.
    pub fn add_extension(&mut self, name: &str) {
        self.intern(Op::Extension, Id::NONE, &[], &encode_string(name));
    }

    /// Whether the module declares it.
    pub fn has_extension(&self, name: &str) -> bool {
        let words = encode_string(name);
        self.insts(section::EXTENSIONS).any(|inst| inst.literals == words)
    }

    /// The string that the instruction's literals start with, as in `OpString` or `OpName`.
    pub fn text(&self, id: Id) -> Option<String> {
        decode_text(self.literals(id))
    }

    /// Finds or makes the `OpExtInstImport`.
    pub fn import(&mut self, name: &str) -> Id {
        self.intern(Op::ExtInstImport, Id::NONE, &[], &encode_string(name))
    }

    /// The set that an `OpExtInstImport` names.
    #[inline]
    pub fn import_set(&self, import: Id) -> ExtSet {
        if let Some((_, set)) = self.memo.last_import.get().filter(|&(last, _)| last == import) {
            return set;
        }
        let read = || ExtSet::from_import_name(&self.text(import).unwrap_or_default());
        let set = *self.memo.imports.borrow_mut().entry(import).or_insert_with(read);
        self.memo.last_import.set(Some((import, set)));
        set
    }

    /// Which function an `OpExtInst` is. Its operands are the arguments after the first.
    #[inline]
    pub fn math(&self, inst: &Inst<'_>) -> Option<Math> {
        if inst.op == Op::ExtInst {
            Math::from_number(self.import_set(inst.set()), inst.instruction())
        } else {
            None
        }
    }
}

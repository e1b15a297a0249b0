//! The host's tables as safe methods. Views borrow the module, so none can outlive an edit.

use std::mem::MaybeUninit;
use std::slice::from_raw_parts;

use smallvec::SmallVec;
use spvforge_abi::{
    CfgTable, Id, IdPair, InstData, InstView, IrTable, Location, ModuleRef, RecordsTable, RecordsView, Slice,
    Str, Use,
};
use spvforge_grammar::{Capability, Decoration, Op};

use super::required_table;
use crate::module::Memo;
use crate::{At, Cfg, Dominators, Error, Inst, Structure};

/// The module that a pass works on.
///
/// A method that is given a handle or a position that makes no sense ends the pass, and the user is told why.
pub struct Module {
    pub(super) raw: ModuleRef,
    ir: &'static IrTable,
    cfg: &'static CfgTable,
    /// Without it `arenas` stays empty, and each read is a call.
    records: Option<&'static RecordsTable>,
    arenas: RecordsView,
    edits: u64,
    /// Boxed, so that a `&Module` is known not to change and reads of `arenas` can be hoisted.
    pub(crate) memo: Box<Memo>,
}

/// The host has recorded the reason, so this only leaves the pass.
#[cold]
pub(super) fn refused() -> ! {
    std::panic::resume_unwind(Box::new("the host refused a call"))
}

#[inline]
fn accept(ok: bool) {
    if !ok {
        refused();
    }
}

#[inline]
fn data(op: Op, ty: Id, args: &[Id], literals: &[u32]) -> InstData {
    InstData { args: Slice::new(args), literals: Slice::new(literals), op: op.0.into(), ty }
}

/// Calls a table function on the module. The second form copies out the array that it returns.
macro_rules! call {
    ($module:ident.$table:ident.$function:ident($($arg:expr),*)) => {
        // SAFETY: `raw` is valid while the module exists, and what the arguments point to outlives the call.
        unsafe { ($module.$table.$function)($module.raw $(, $arg)*) }
    };
    (into $out:expr, $module:ident.$table:ident.$function:ident($($arg:expr),*)) => {{
        let items = call!($module.$table.$function($($arg),*));
        // SAFETY: the array is valid until the next call.
        $out.extend_from_slice(unsafe { items.get() })
    }};
}

/// Calls a function of `ir/1` that edits.
macro_rules! edit {
    ($module:ident.$function:ident($($arg:expr),*)) => {{
        let answer = call!($module.ir.$function($($arg),*));
        $module.follow_edit();
        answer
    }};
}

/// Calls a table function that fills in a value.
macro_rules! fetch {
    ($module:ident.$table:ident.$function:ident($($arg:expr),*)) => {{
        let mut out = MaybeUninit::uninit();
        accept(call!($module.$table.$function($($arg,)* out.as_mut_ptr())));
        // SAFETY: the host filled it in, since it answered true.
        unsafe { out.assume_init() }
    }};
}

impl Module {
    /// # Safety
    /// `raw` must stay valid, and be used by nothing else, while the result exists.
    pub(super) unsafe fn new(raw: ModuleRef) -> Option<Self> {
        let (ir, cfg, records) = (required_table()?, required_table()?, table!(try RecordsTable).ok());
        let mut module =
            Self { raw, ir, cfg, records, arenas: RecordsView::EMPTY, edits: 0, memo: Box::default() };
        module.follow_edit();
        Some(module)
    }

    /// Must follow every edit, which may have moved the arenas.
    #[inline]
    pub(super) fn follow_edit(&mut self) {
        self.edits += 1;
        if let Some(table) = self.records {
            // SAFETY: `raw` is valid while the module exists.
            self.arenas = unsafe { (table.records)(self.raw) };
        }
    }

    pub(super) fn report(&self, error: &Error) {
        call!(self.ir.fail(error.instruction, Str::text(&error.message)));
    }

    /// [`Id::NONE`], and anything removed, look like an `OpNop` with no operands.
    #[inline(always)]
    pub fn inst(&self, id: Id) -> Inst<'_> {
        let RecordsView { records, args, literals } = self.arenas;
        if id.index() >= records.len {
            let InstView { args, literals, op, flags, ty, parent, previous, next, first_child, last_child } =
                self.view(id);
            // SAFETY: the arrays are valid until the next edit, which needs `&mut self`.
            let (op, args, literals) = unsafe { (Op(op as u16), args.get(), literals.get()) };
            return Inst {
                id,
                op,
                flags,
                ty,
                args,
                literals,
                parent,
                previous,
                next,
                first_child,
                last_child,
            };
        }
        // SAFETY: the handle is in range, and the arenas are valid until the next edit, which needs `&mut self`.
        unsafe {
            let record = &*records.data.add(id.index());
            Inst {
                id,
                op: Op(record.op),
                flags: record.flags.into(),
                ty: record.ty,
                args: from_raw_parts(args.add(record.args_start as usize), record.arg_count.into()),
                literals: from_raw_parts(
                    literals.add(record.literals_start as usize),
                    record.literal_count.into(),
                ),
                parent: record.parent,
                previous: record.previous,
                next: record.next,
                first_child: record.first_child,
                last_child: record.last_child,
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn view(&self, id: Id) -> InstView {
        fetch!(self.ir.view(id))
    }

    /// Grows with each edit that the pass asks for. While it stays the same, every snapshot is current.
    pub fn edit_count(&self) -> u64 {
        self.edits
    }

    /// Every handle so far is less than this.
    pub fn id_bound(&self) -> u32 {
        call!(self.ir.id_bound())
    }

    /// Appends what a section, function or block holds.
    #[inline]
    pub fn children_into(&self, container: Id, out: &mut Vec<Id>) {
        self.insts(container).for_each(|inst| out.push(inst.id));
    }

    /// The names and decorations of `id`. Their operands leave the target out.
    pub fn notes(&self, id: Id) -> Vec<Id> {
        self.notes_inline(id).into_vec()
    }

    pub(crate) fn notes_inline(&self, id: Id) -> SmallVec<[Id; 8]> {
        let mut notes = SmallVec::new();
        call!(into notes, self.ir.notes(id));
        notes
    }

    /// Appends where `id` is an argument, other than of entry points and debug information.
    #[inline]
    pub fn uses_into(&self, id: Id, out: &mut Vec<Use>) {
        call!(into out, self.ir.uses(id, false));
    }

    /// Where entry points and debug information mention `id`.
    pub fn weak_uses(&self, id: Id) -> Vec<Use> {
        let mut uses = Vec::new();
        call!(into uses, self.ir.uses(id, true));
        uses
    }

    /// Counts in constant time. Entry points and debug information do not count.
    #[inline]
    pub fn use_count(&self, id: Id) -> u32 {
        call!(self.ir.use_count(id))
    }

    /// Its source line and debug scope.
    pub fn location(&self, id: Id) -> Location {
        call!(self.ir.location(id))
    }

    /// The SPIR-V version, as (major, minor).
    pub fn version(&self) -> (u8, u8) {
        let [_, major, minor, _] = call!(self.ir.version()).to_be_bytes();
        (major, minor)
    }

    /// Whether it is declared or implied.
    pub fn has_capability(&self, capability: Capability) -> bool {
        call!(self.ir.has_capability(capability.0))
    }

    /// False if nothing in the module has the decoration.
    pub fn uses_decoration(&self, decoration: Decoration) -> bool {
        call!(self.ir.uses_decoration(decoration.0))
    }

    /// False if nothing has edited the function since this pass last finished with the same options. For
    /// [`section::FUNCTIONS`](crate::section::FUNCTIONS), the same of the whole module.
    pub fn changed_since_last_run(&self, function: Id) -> bool {
        call!(self.ir.changed_since_last_run(function))
    }

    /// Makes an instruction with the source location of `origin`, which may be none. A
    /// [`Builder`](crate::Builder) is usually handier.
    #[inline]
    pub fn insert(&mut self, at: At, origin: Id, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Id {
        let data = data(op, ty, args, literals);
        edit!(self.insert(&data, at.into(), origin)).some().unwrap_or_else(|| refused())
    }

    /// Finds or makes an undecorated type, constant, `OpUndef`, capability, extension, import or string.
    #[inline]
    pub fn intern(&mut self, op: Op, ty: Id, args: &[Id], literals: &[u32]) -> Id {
        let data = data(op, ty, args, literals);
        edit!(self.intern(&data)).some().unwrap_or_else(|| refused())
    }

    /// Turns the instruction into another, which keeps its uses, names, decorations and location.
    #[inline]
    pub fn update(&mut self, id: Id, op: Op, ty: Id, args: &[Id], literals: &[u32]) {
        let data = data(op, ty, args, literals);
        accept(edit!(self.update(id, &data)));
    }

    /// Changes an argument by its index, as a [`Use`] gives it. [`set`](Self::set) takes an operand's name.
    #[inline]
    pub fn set_arg(&mut self, id: Id, index: u32, value: Id) {
        accept(edit!(self.set_arg(id, index, value)));
    }

    /// Points the uses of `old` at `new`, and nothing more; see [`replace`](Self::replace).
    #[inline]
    pub fn replace_uses(&mut self, old: Id, new: Id) {
        accept(edit!(self.replace_uses(old, new)));
    }

    /// Removes it with its names, decorations and whatever it holds. Its users must be gone when the pass
    /// ends, but for entry points and debug information, which the host repairs.
    #[inline]
    pub fn remove(&mut self, id: Id) {
        accept(edit!(self.remove(id)));
    }

    /// Moves an instruction or a block. It keeps its handle, notes and location.
    #[inline]
    pub fn move_to(&mut self, id: Id, at: At) {
        accept(edit!(self.move_to(id, at.into())));
    }

    /// Copies instructions or blocks, and returns each original with its copy, in order. In the copies an
    /// argument becomes its substitute, or else its own copy. `NonUniform` follows the value.
    pub fn duplicate(&mut self, ids: &[Id], substitutions: &[IdPair], at: At) -> Vec<IdPair> {
        let mut pairs = Vec::new();
        call!(into pairs, self.ir.duplicate(Slice::new(ids), Slice::new(substitutions), at.into()));
        self.follow_edit();
        accept(pairs.is_empty() == ids.is_empty());
        substitutions.iter().for_each(|pair| self.hand_on_non_uniform(pair.from, pair.to));
        pairs
    }

    /// Gives it another source line and debug scope.
    pub fn set_location(&mut self, id: Id, location: Location) {
        accept(edit!(self.set_location(id, location)));
    }

    /// The function's blocks and edges as they are now. Later edits do not change the result.
    pub fn cfg(&self, function: Id) -> Cfg {
        let view = fetch!(self.cfg.cfg(function));
        // SAFETY: the arrays are valid until the next call.
        unsafe { Cfg::new(view.blocks.get().to_vec(), view.edges.get().to_vec()) }
    }

    /// For the blocks of [`cfg`](Self::cfg) as it is now.
    pub fn dominators(&self, function: Id) -> Dominators {
        let tree = fetch!(self.cfg.dominators(function));
        // SAFETY: the array is valid until the next call.
        Dominators::new(unsafe { tree.get() }.to_vec())
    }

    /// For the blocks of [`cfg`](Self::cfg) as it is now.
    pub fn structure(&self, function: Id) -> Structure {
        let nesting = fetch!(self.cfg.structure(function));
        // SAFETY: the array is valid until the next call.
        Structure::new(unsafe { nesting.get() }.to_vec())
    }
}

//! `ir/1`: reading and editing a module.

use std::ffi::c_void;

use abi_stable::StableAbi;

use crate::{NamedTable, Slice, Str};

/// The module that a pass was given. Only that pass's thread may use it, and only until the pass returns.
#[repr(transparent)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct ModuleRef(pub *mut c_void);

/// Names an instruction, with or without a result. A block is its `OpLabel`, a function its `OpFunction`,
/// a type its declaration. These are not the ids of the file, and they are never reused.
#[repr(transparent)]
#[derive(StableAbi, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

impl Id {
    pub const NONE: Self = Self(0);

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn is_none(self) -> bool {
        self.0 == 0
    }

    /// `None` for [`Id::NONE`].
    #[inline]
    pub const fn some(self) -> Option<Self> {
        if self.is_none() { None } else { Some(self) }
    }
}

impl std::fmt::Debug for Id {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// The module's sections, which are containers like functions and blocks. Names and decorations are in
/// none: they are the notes of their target.
pub mod section {
    use super::Id;

    pub const CAPABILITIES: Id = Id(1);
    pub const EXTENSIONS: Id = Id(2);
    pub const IMPORTS: Id = Id(3);
    pub const MEMORY_MODEL: Id = Id(4);
    pub const ENTRY_POINTS: Id = Id(5);
    pub const EXECUTION_MODES: Id = Id(6);
    /// `OpString`, `OpSource` and their like.
    pub const SOURCES: Id = Id(7);
    /// `OpModuleProcessed`.
    pub const PROCESSES: Id = Id(8);
    /// Types, constants, variables and debug information.
    pub const GLOBALS: Id = Id(9);
    /// A function holds its parameters, then its blocks, of which the first is the entry. The order of
    /// the other blocks does not matter: the writer sorts them.
    pub const FUNCTIONS: Id = Id(10);
    /// Whatever follows the functions, such as reflection data.
    pub const TRAILER: Id = Id(11);
    /// The parts of every [`Location`](super::Location). They are written where they apply.
    pub const LOCATIONS: Id = Id(12);
}

/// The bits of [`InstView::flags`]. An instruction with none of the first four is a pure function of
/// its operands, and may be executed anywhere.
pub mod flag {
    /// Its result depends on memory or other state.
    pub const READS: u32 = 1 << 0;
    /// It has an effect besides its result.
    pub const WRITES: u32 = 1 << 1;
    /// It depends on which invocations are active.
    pub const CONVERGENT: u32 = 1 << 2;
    /// It must not run where the program would not have run it.
    pub const GUARDED: u32 = 1 << 3;
    pub const TERMINATOR: u32 = 1 << 4;
    /// A constant whose value is known now: no specialization constant or `OpUndef` is part of it.
    pub const CONSTANT: u32 = 1 << 5;
    /// Debug information.
    pub const DEBUG: u32 = 1 << 6;
    /// Its operands do not count as used: debug information and entry points. When such an operand is
    /// removed, the host repairs or removes this instruction.
    pub const WEAK: u32 = 1 << 7;
    /// The grammar does not know all of it. Its opcode reads 0xFFFF, its literals are all its words, and
    /// its arguments are whatever those might name.
    /// It cannot be edited, and its arguments are never replaced.
    pub const OPAQUE: u32 = 1 << 8;
    /// A function that an opaque instruction is in or refers into. It cannot be edited. On the globals
    /// section: nothing may be removed from it, because its instructions continue one another.
    pub const FROZEN: u32 = 1 << 9;
    pub const REMOVED: u32 = 1 << 10;
    pub const RELAXED_PRECISION: u32 = 1 << 11;
    pub const NO_CONTRACTION: u32 = 1 << 12;
    pub const NON_UNIFORM: u32 = 1 << 13;
    /// It has a decoration other than those three, or one on a member.
    pub const OTHER_DECORATION: u32 = 1 << 14;
    pub const NAMED: u32 = 1 << 15;
}

/// An instruction. Its operands are split into ids and literal words, each kept in order: the arguments
/// of `OpSwitch` are its selector and labels, and its literals are the case values.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct InstView {
    pub args: Slice<Id>,
    pub literals: Slice<u32>,
    pub op: u32,
    pub flags: u32,
    pub ty: Id,
    /// Its block, function or section; for a note, its target.
    pub parent: Id,
    pub previous: Id,
    pub next: Id,
    pub first_child: Id,
    pub last_child: Id,
}

/// An instruction to make. The arrays may be those of a view.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct InstData {
    pub args: Slice<Id>,
    pub literals: Slice<u32>,
    pub op: u32,
    pub ty: Id,
}

/// Where an instruction goes, relative to `anchor`.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// One of [`place`].
    pub place: u32,
    pub anchor: Id,
}

pub mod place {
    pub const BEFORE: u32 = 0;
    pub const AFTER: u32 = 1;
    pub const START_OF: u32 = 2;
    pub const END_OF: u32 = 3;
    /// A name or decoration of the anchor. Its operands leave the target out.
    pub const NOTE_ON: u32 = 4;
}

/// `user`'s argument number `index`.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub user: Id,
    pub index: u32,
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, PartialEq, Eq)]
pub struct IdPair {
    pub from: Id,
    pub to: Id,
}

/// Where in the source an instruction comes from. Each part is none, or an interned instruction of
/// [`section::LOCATIONS`]: an `OpLine`, a `DebugLine` and a `DebugScope`.
#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub line: Id,
    pub debug_line: Id,
    pub scope: Id,
}

/// Every function takes the module first. The arrays of a view are valid until the next edit; any other
/// array that the host returns is valid until the next call. Arrays passed in are copied.
///
/// A call with a handle or position that makes no sense returns false, none or an empty array, and the
/// pass then counts as failed, whatever it returns.
#[repr(C)]
#[derive(StableAbi)]
pub struct IrTable {
    /// `(id, out) -> ok`. None is an empty `OpNop`; so is a removed instruction, with [`flag::REMOVED`].
    /// The view's arrays are valid until the next edit.
    pub view: unsafe extern "C" fn(ModuleRef, Id, *mut InstView) -> bool,
    /// Every handle so far is less than this.
    pub id_bound: unsafe extern "C" fn(ModuleRef) -> u32,
    /// `(container)`: what it holds, in order.
    pub children: unsafe extern "C" fn(ModuleRef, Id) -> Slice<Id>,
    /// `(id)`: its names and decorations.
    pub notes: unsafe extern "C" fn(ModuleRef, Id) -> Slice<Id>,
    /// `(id, weak)`: where it is an argument, of weak users or of the others. Being a result type is
    /// no use.
    pub uses: unsafe extern "C" fn(ModuleRef, Id, bool) -> Slice<Use>,
    /// `(id)`: the number of its uses that are not weak, in constant time.
    pub use_count: unsafe extern "C" fn(ModuleRef, Id) -> u32,
    pub location: unsafe extern "C" fn(ModuleRef, Id) -> Location,
    /// The SPIR-V version, as in the header.
    pub version: unsafe extern "C" fn(ModuleRef) -> u32,
    /// `(capability)`: whether it is declared or implied.
    pub has_capability: unsafe extern "C" fn(ModuleRef, u32) -> bool,
    /// `(decoration)`: whether anything has it, or had it earlier.
    pub uses_decoration: unsafe extern "C" fn(ModuleRef, u32) -> bool,
    /// `(function)`: false if nothing has edited it since this pass last finished with these options.
    /// With the function section: the same for the whole module.
    pub changed_since_last_run: unsafe extern "C" fn(ModuleRef, Id) -> bool,

    /// `(data, position, origin) -> id`. It takes the location of `origin`, which may be none.
    pub insert: unsafe extern "C" fn(ModuleRef, *const InstData, Position, Id) -> Id,
    /// `(data) -> id`: finds or makes an undecorated type, constant, global `OpUndef`, capability,
    /// extension, import, string, or part of a location.
    pub intern: unsafe extern "C" fn(ModuleRef, *const InstData) -> Id,
    /// `(id, data) -> ok`: becomes another instruction, keeping its uses, notes and location.
    pub update: unsafe extern "C" fn(ModuleRef, Id, *const InstData) -> bool,
    /// `(id, index, value) -> ok`
    pub set_arg: unsafe extern "C" fn(ModuleRef, Id, u32, Id) -> bool,
    /// `(old, new) -> ok`
    pub replace_uses: unsafe extern "C" fn(ModuleRef, Id, Id) -> bool,
    /// `(id) -> ok`: removes it with its notes and all that it holds. Its users must follow before the
    /// pass ends.
    pub remove: unsafe extern "C" fn(ModuleRef, Id) -> bool,
    /// `(id, position) -> ok`
    pub move_to: unsafe extern "C" fn(ModuleRef, Id, Position) -> bool,
    /// `(ids, substitutions, position) -> each original with its copy, in order`: copies
    /// instructions or blocks with their notes and locations. An argument that was copied too becomes
    /// the copy, unless `substitutions` names it.
    pub duplicate: unsafe extern "C" fn(ModuleRef, Slice<Id>, Slice<IdPair>, Position) -> Slice<IdPair>,
    /// `(id, location) -> ok`
    pub set_location: unsafe extern "C" fn(ModuleRef, Id, Location) -> bool,
    /// `(instruction, message)`: why the pass fails. The host describes the instruction, which may be none.
    pub fail: unsafe extern "C" fn(ModuleRef, Id, Str),
}

impl NamedTable for IrTable {
    const NAME: &'static str = "ir/1";
}

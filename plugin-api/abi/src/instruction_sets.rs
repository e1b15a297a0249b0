//! `instruction-sets/1`: the instructions and enumerants that the drops' grammars declare. The threading and lifetime
//! rules of [`IrTable`](crate::IrTable) apply, but texts last until the pass returns.

use abi_stable::StableAbi;

use crate::{Id, ModuleRef, NamedTable, Str};

/// A declared instruction is inserted like any other: by its opcode, or as an `OpExtInst`.
#[repr(C)]
#[derive(StableAbi)]
pub struct InstructionSetsTable {
    /// `(module, name, out) -> found`: the name has no `Op`.
    pub named: unsafe extern "C" fn(ModuleRef, Str, *mut Declaration) -> bool,
    /// `(module, instruction, out) -> found`: false for one of the built-in grammar.
    pub of_instruction: unsafe extern "C" fn(ModuleRef, Id, *mut Declaration) -> bool,
    /// `(module, kind, name, out) -> found`: the value of a `Capability`, a `Decoration` or the like.
    pub enumerant: unsafe extern "C" fn(ModuleRef, Str, Str, *mut u32) -> bool,
    /// `(module, kind, name) -> ok`: adds the capability and the extension that an enumerant needs, unless the module
    /// has them. With an empty kind the name is an instruction's.
    pub enable: unsafe extern "C" fn(ModuleRef, Str, Str) -> bool,
    /// `(module, name, position) -> kind`: of an instruction's operands after its result, as the grammar spells it,
    /// then `?` if it is optional or `*` if it repeats. It is empty past the last, and lasts until the next call.
    pub operand: unsafe extern "C" fn(ModuleRef, Str, u32) -> Str,
}

impl NamedTable for InstructionSetsTable {
    const NAME: &'static str = "instruction-sets/1";
}

#[repr(C)]
#[derive(StableAbi, Clone, Copy, Debug)]
pub struct Declaration {
    pub name: Str,
    /// What its extended set is imported as. It is empty for an opcode.
    pub set: Str,
    pub number: u32,
    /// Bits of [`flag`](crate::flag).
    pub effects: u32,
    pub has_result: bool,
    /// Whether its first two operands may change places.
    pub is_commutative: bool,
}

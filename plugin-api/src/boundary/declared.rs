//! The instructions and enumerants that the drops' grammars declare.

use std::mem::MaybeUninit;

use spvforge_abi::{Declaration, InstructionSetsTable, Str};
use spvforge_grammar::{ExtSet, Op, OperandKind, OperandSpec, Operands, Quantifier};

use super::Module;
use crate::{Error, Inst, Result};

/// An instruction of a vendor's grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declared<'m> {
    /// Without `Op`.
    pub name: &'m str,
    /// What its extended set is imported as, unless it is an opcode.
    pub set: Option<&'m str>,
    /// Its opcode, or its number in the set.
    pub number: u32,
    /// And with it a result type.
    pub has_result: bool,
    /// Whether its first two operands may change places.
    pub is_commutative: bool,
}

impl Module {
    /// The declared instruction of this name, given without `Op`.
    pub fn declared(&self, name: &str) -> Option<Declared<'_>> {
        let table = table!(try InstructionSetsTable).ok()?;
        // SAFETY: `raw` is valid while the module exists, and the name outlives the call.
        unsafe { self.declaration(|out| (table.named)(self.raw, Str::text(name), out)) }
    }

    /// None for an instruction of the built-in grammar.
    #[inline]
    pub fn declaration_of(&self, inst: &Inst<'_>) -> Option<Declared<'_>> {
        let is_foreign = |set| matches!(set, ExtSet::Unknown | ExtSet::OtherNonSemantic);
        if inst.op.is_known() && !(inst.op == Op::ExtInst && is_foreign(self.import_set(inst.set()))) {
            return None;
        }
        let table = table!(try InstructionSetsTable).ok()?;
        // SAFETY: `raw` is valid while the module exists.
        unsafe { self.declaration(|out| (table.of_instruction)(self.raw, inst.id, out)) }
    }

    /// # Safety
    /// `find` must be a call of the table, which fills in the declaration if it answers true.
    unsafe fn declaration(&self, find: impl FnOnce(*mut Declaration) -> bool) -> Option<Declared<'_>> {
        let mut out = MaybeUninit::uninit();
        // SAFETY: it is filled in.
        let found = find(out.as_mut_ptr()).then(|| unsafe { out.assume_init() })?;
        // SAFETY: the texts last until the pass returns.
        let text = |text: Str| std::str::from_utf8(unsafe { text.get() }).unwrap_or_default();
        let Declaration { name, set, number, has_result, is_commutative, .. } = found;
        let set = Some(text(set)).filter(|set| !set.is_empty());
        Some(Declared { name: text(name), set, number, has_result, is_commutative })
    }

    /// Those of a declared instruction, after its result.
    pub fn declared_operands(&self, name: &str) -> Vec<OperandSpec> {
        let operand = |position| {
            // SAFETY: `raw` is valid, the name outlives the call, and the answer lasts until the next one.
            let text = unsafe {
                (table!(InstructionSetsTable).operand)(self.raw, Str::text(name), position).to_text()
            };
            let kind =
                OperandKind::ALL.into_iter().find(|kind| kind.name() == text.trim_end_matches(['?', '*']))?;
            let quantifier = match text.as_bytes().last() {
                Some(b'?') => Quantifier::Optional,
                Some(b'*') => Quantifier::Many,
                _ => Quantifier::One,
            };
            Some(OperandSpec { kind, quantifier })
        };
        (0..).map_while(operand).collect()
    }

    /// The value of a declared capability, decoration or the like, as in `Decoration(value)`.
    pub fn declared_value(&self, kind: OperandKind, name: &str) -> Option<u32> {
        let (table, mut value) = (table!(try InstructionSetsTable).ok()?, 0);
        // SAFETY: `raw` is valid while the module exists, and the texts outlive the call.
        unsafe { (table.enumerant)(self.raw, Str::text(kind.name()), Str::text(name), &mut value) }
            .then_some(value)
    }

    /// The same, for a pass that will use it: the module gets the capability and the extension that it needs.
    pub fn enable_value(&mut self, kind: OperandKind, name: &str) -> Result<u32> {
        self.enable(kind.name(), name)?;
        self.declared_value(kind, name).ok_or_else(|| undeclared(name))
    }

    /// Gives the module the capability and the extension that a declared instruction needs.
    pub fn enable_instruction(&mut self, name: &str) -> Result<()> {
        self.enable("", name)
    }

    fn enable(&mut self, kind: &str, name: &str) -> Result<()> {
        // SAFETY: `raw` is valid while the module exists, and the texts outlive the call.
        let is_done =
            unsafe { (table!(InstructionSetsTable).enable)(self.raw, Str::text(kind), Str::text(name)) };
        self.follow_edit();
        if is_done { Ok(()) } else { Err(undeclared(name)) }
    }
}

fn undeclared(name: &str) -> Error {
    Error::new(format!("no grammar of a drop on the search path declares `{name}`"))
}

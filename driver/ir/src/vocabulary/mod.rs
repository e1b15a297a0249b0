//! The instructions and enumerants that vendors declare beside the built-in grammar.

mod meaning;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_grammar::{Capability, ExtSet, Op, OperandCursor, OperandKind, OperandSpec};

pub use meaning::{Meaning, with_meanings};

/// What must be declared in a module that uses something. Of each list any one will do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// For a capability, those that it implies.
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
}

/// An opcode for use in functions, or an instruction of an extended set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Declared {
    /// Without `Op`.
    pub name: String,
    /// The name that its extended set is imported by.
    pub set: Option<String>,
    pub number: u32,
    /// And with it a result type.
    pub has_result: bool,
    /// Those after the result, or after the number of an extended instruction.
    pub operands: Vec<OperandSpec>,
    /// Bits of [`flag`](crate::flag).
    pub effects: u32,
    /// Whether its first two operands may change places.
    pub is_commutative: bool,
    pub needs: Needs,
    /// What it computes, in postfix order. It is empty if the grammar does not say.
    pub meaning: Vec<Meaning>,
}

/// A further value of one of the grammar's enums, such as a capability or a decoration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredEnumerant {
    pub kind: OperandKind,
    pub name: String,
    pub value: u32,
    pub parameters: Vec<OperandSpec>,
    pub needs: Needs,
}

/// What an `OpExtInstImport` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Set {
    pub built_in: ExtSet,
    declared: Option<usize>,
}

impl Set {
    pub const UNKNOWN: Self = Self { built_in: ExtSet::Unknown, declared: None };
}

#[derive(Debug, Default)]
struct Tables {
    instructions: Vec<Declared>,
    enumerants: Vec<DeclaredEnumerant>,
    sets: Vec<String>,
    extensions: FxHashSet<String>,
    /// By the index of its set, if it has one, and its number.
    by_number: FxHashMap<(Option<usize>, u32), usize>,
    by_name: FxHashMap<String, usize>,
    by_value: FxHashMap<(OperandKind, u32), usize>,
}

/// A module that is read with one keeps it. The default is empty, and a clone is cheap.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary(Option<Arc<Tables>>);

impl Vocabulary {
    /// Names and numbers must be distinct, and unknown to the built-in grammar.
    pub fn new(instructions: Vec<Declared>, enumerants: Vec<DeclaredEnumerant>) -> Self {
        if instructions.is_empty() && enumerants.is_empty() {
            return Self::default();
        }
        let mut tables = Tables::default();
        tables.sets.extend(instructions.iter().filter_map(|inst| inst.set.clone()));
        tables.sets.sort_unstable();
        tables.sets.dedup();
        for (index, inst) in instructions.iter().enumerate() {
            let set = inst.set.as_ref().and_then(|set| tables.sets.binary_search(set).ok());
            tables.by_number.insert((set, inst.number), index);
            tables.by_name.insert(inst.name.clone(), index);
        }
        tables.by_value.extend(enumerants.iter().map(|known| (known.kind, known.value)).zip(0..));
        let needs =
            instructions.iter().map(|inst| &inst.needs).chain(enumerants.iter().map(|known| &known.needs));
        tables.extensions.extend(needs.flat_map(|needs| &needs.extensions).cloned());
        Self(Some(Arc::new(Tables { instructions, enumerants, ..tables })))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether both are clones of one.
    pub fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    pub fn instructions(&self) -> &[Declared] {
        self.0.as_ref().map_or(&[], |tables| &tables.instructions)
    }

    pub fn enumerants(&self, kind: OperandKind) -> impl Iterator<Item = &DeclaredEnumerant> {
        self.0.iter().flat_map(|tables| &tables.enumerants).filter(move |known| known.kind == kind)
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.0.as_ref().is_some_and(|tables| tables.extensions.contains(name))
    }

    pub fn named(&self, name: &str) -> Option<&Declared> {
        let tables = self.0.as_ref()?;
        Some(&tables.instructions[*tables.by_name.get(name)?])
    }

    #[inline]
    pub fn opcode(&self, op: Op) -> Option<&Declared> {
        self.numbered(None, op.0.into())
    }

    pub(crate) fn extended(&self, set: Set, number: u32) -> Option<&Declared> {
        self.numbered(Some(set.declared?), number)
    }

    #[inline]
    fn numbered(&self, set: Option<usize>, number: u32) -> Option<&Declared> {
        let tables = self.0.as_ref()?;
        Some(&tables.instructions[*tables.by_number.get(&(set, number))?])
    }

    pub fn enumerant(&self, kind: OperandKind, value: u32) -> Option<&DeclaredEnumerant> {
        let tables = self.0.as_ref()?;
        Some(&tables.enumerants[*tables.by_value.get(&(kind, value))?])
    }

    pub(crate) fn set(&self, import_name: &str) -> Set {
        let declared =
            self.0.as_ref().and_then(|tables| tables.sets.iter().position(|set| set == import_name));
        Set { built_in: ExtSet::from_import_name(import_name), declared }
    }

    /// The capabilities that declaring this one directly declares too.
    pub fn implied_by(&self, capability: Capability) -> &[Capability] {
        self.enumerant(Capability::KIND, capability.0)
            .map_or(capability.implies(), |known| &known.needs.capabilities)
    }

    /// With `Op`.
    pub fn name_of(&self, op: Op) -> String {
        self.opcode(op).map_or_else(|| op.to_string(), |declared| format!("Op{}", declared.name))
    }

    /// Whether the opcode has a result type, and whether it has a result.
    #[inline]
    pub(crate) fn results_of(&self, op: Op) -> (bool, bool) {
        match op.is_known() {
            true => (op.has_type(), op.has_result()),
            false => {
                self.opcode(op).map_or((false, false), |declared| (declared.has_result, declared.has_result))
            }
        }
    }

    /// As [`OperandCursor::start`]. Returns whether the opcode is known.
    pub fn start(&self, cursor: &mut OperandCursor, op: Op) -> bool {
        cursor.start(op);
        op.is_known() || self.opcode(op).map(|declared| cursor.queue(&declared.operands)).is_some()
    }

    /// As [`OperandCursor::enumerant`].
    pub fn follow_enumerant(&self, cursor: &mut OperandCursor, kind: OperandKind, value: u32) -> bool {
        cursor.enumerant(kind, value)
            || self.enumerant(kind, value).map(|declared| cursor.queue(&declared.parameters)).is_some()
    }

    /// As [`OperandCursor::ext_inst`].
    pub(crate) fn follow_extended(&self, cursor: &mut OperandCursor, set: Set, number: u32) -> bool {
        let Some(declared) = self.extended(set, number) else { return cursor.ext_inst(set.built_in, number) };
        cursor.start(Op::Nop);
        cursor.queue(&declared.operands);
        true
    }
}

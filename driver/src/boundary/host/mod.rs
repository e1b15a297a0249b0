//! The tables that the host offers, and the running of one pass.

/// Defines a table and its functions. Each body gets the [`Workpiece`], and returns a `Result`.
macro_rules! table {
    ($table:ident: $kind:ident; $(fn $name:ident($work:ident $(, $arg:ident: $ty:ty)*) -> $output:ty, or $fallback:expr => $body:expr;)*) => {
        pub(super) static $table: $kind = $kind { $($name),* };
        $(
            #[allow(clippy::unused_unit)]
            unsafe extern "C" fn $name(module: ModuleRef $(, $arg: $ty)*) -> $output {
                // SAFETY: the table's contract covers `module`, and the pointers that the body reads.
                unsafe { serve(module, $fallback, |$work: &mut Workpiece<'_>| $body) }
            }
        )*
    };
}

mod analyses;
mod cfg;
mod declared;
mod ir;
mod logging;
mod program;
mod shared;
mod surroundings;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use spvforge_abi::{
    AliasingTable, BuiltInsTable, CallsTable, CfgTable, DebugInfoTable, DeclaredInputsTable, EvolutionTable,
    Id, IdPair, ImportTable, InstructionSetsTable, IrTable, LogTable, LoopsTable, ModuleRef, NamedTable,
    OptionValue, PassDescriptor, PostDominatorsTable, PressureTable, ProgramTable, RecordsTable,
    RemarksTable, ScopedUniformityTable, SharedAnalysesTable, Slice, Slot, StageInputsTable, Str, Table,
    TargetTable, UniformityTable, Use, ValueNumbersTable, preserves, status,
};
use spvforge_ir::{EditError, Module};

use crate::extensions::Extensions;
use crate::{Plugins, Remark};
pub use logging::running_pass;
pub(crate) use program::Linked;

macro_rules! tables {
    ($($kind:ty => $table:expr,)*) => {
        /// The names of the host's tables.
        pub(crate) const TABLES: &[&str] = &[$(<$kind>::NAME),*];

        pub(crate) fn table(name: &[u8]) -> Option<Table> {
            $(if name == <$kind>::NAME.as_bytes() {
                return Some(const { Table::of::<$kind>(&$table) });
            })*
            None
        }
    };
}

tables! {
    IrTable => ir::TABLE,
    RecordsTable => ir::RECORDS,
    CfgTable => cfg::TABLE,
    LogTable => logging::TABLE,
    LoopsTable => analyses::LOOPS,
    CallsTable => analyses::CALLS,
    AliasingTable => analyses::ALIASING,
    PostDominatorsTable => analyses::POST_DOMINATORS,
    EvolutionTable => analyses::EVOLUTION,
    PressureTable => analyses::PRESSURE,
    ValueNumbersTable => analyses::VALUE_NUMBERS,
    UniformityTable => analyses::UNIFORMITY,
    StageInputsTable => analyses::STAGE_INPUTS,
    DeclaredInputsTable => analyses::DECLARED_INPUTS,
    DebugInfoTable => analyses::DEBUG_INFO,
    BuiltInsTable => analyses::BUILT_INS,
    RemarksTable => surroundings::REMARKS,
    TargetTable => surroundings::TARGET,
    ImportTable => surroundings::IMPORT,
    ProgramTable => program::TABLE,
    InstructionSetsTable => declared::TABLE,
    ScopedUniformityTable => analyses::SCOPED_UNIFORMITY,
    SharedAnalysesTable => shared::TABLE,
}

/// The host's [`Query`](spvforge_abi::Query).
pub(crate) unsafe extern "C" fn query(name: Str) -> Table {
    // SAFETY: the plugin lends the name for the call.
    table(unsafe { name.get() }).unwrap_or(Table::ABSENT)
}

pub(crate) struct PassCall<'a> {
    pub descriptor: &'static PassDescriptor,
    /// One for each option of the descriptor. What they point to must outlive the call.
    pub options: &'a [OptionValue],
    /// `plugin/pass`, for log records.
    pub label: &'a str,
    /// A small number, the same for all steps that run this pass with these options.
    pub key: usize,
}

#[derive(Debug)]
pub(crate) struct PassFailure {
    pub kind: FailureKind,
    pub error: spvforge_ir::Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FailureKind {
    /// The pass returned an error.
    Failed,
    Panicked,
    /// The pass made a call that the tables forbid, or changed what it promised to preserve.
    Misbehaved,
}

/// What a pass may ask about besides the module.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub max_version: Option<u32>,
    pub extensions: &'a Extensions,
    pub plugins: &'a Plugins,
    /// The input, while an importer runs.
    pub imported: Option<&'a [u8]>,
    pub wants_remarks: bool,
}

/// A module on its way through a pipeline. A [`ModuleRef`] points to one.
pub(crate) struct Workpiece<'a> {
    pub module: Module,
    pub surroundings: Surroundings<'a>,
    pub remarks: Vec<Remark>,
    pub files_used: Vec<PathBuf>,
    pub linked: Linked<'a>,
    analyses: shared::Results,
    warned: Warned,
    /// By [`PassCall::key`]: the module's clock when that pass last finished.
    finished_at: Vec<Option<u64>>,
    last_run: Option<u64>,
    /// The first call that was refused.
    fault: Option<String>,
    failure: Option<spvforge_ir::Error>,
    scratch: Scratch,
}

/// A module with what its passes remember of it, to go on from later.
#[derive(Clone)]
pub(crate) struct Progress {
    module: Module,
    finished_at: Vec<Option<u64>>,
    warned: Warned,
}

/// The pass and the name of each warning so far.
type Warned = std::collections::BTreeSet<(String, String)>;

/// Holds the arrays that go in and out of calls.
#[derive(Default)]
struct Scratch {
    ids: Vec<Id>,
    args: Vec<Id>,
    literals: Vec<u32>,
    uses: Vec<Use>,
    pairs: Vec<IdPair>,
    substitutions: Vec<IdPair>,
    slots: Vec<Slot>,
    text: String,
    foreign_inputs: std::sync::Arc<spvforge_ir::analysis::StageInputs>,
}

impl<'a> Workpiece<'a> {
    pub fn new(module: Module, surroundings: Surroundings<'a>) -> Self {
        Self {
            module,
            surroundings,
            remarks: Vec::new(),
            files_used: Vec::new(),
            linked: Linked::default(),
            analyses: Default::default(),
            warned: Default::default(),
            finished_at: Vec::new(),
            last_run: None,
            fault: None,
            failure: None,
            scratch: Scratch::default(),
        }
    }

    pub fn progress(&self) -> Progress {
        Progress {
            module: self.module.clone(),
            finished_at: self.finished_at.clone(),
            warned: self.warned.clone(),
        }
    }

    pub fn resume(&mut self, progress: Progress) {
        // Another module's clock says nothing of these.
        self.analyses = Default::default();
        Progress { module: self.module, finished_at: self.finished_at, warned: self.warned } = progress;
    }

    /// Returns whether the pass changed the module. After a failure the module is of no use.
    pub fn run(&mut self, call: &PassCall<'_>) -> Result<bool, PassFailure> {
        if self.finished_at.len() <= call.key {
            self.finished_at.resize(call.key + 1, None);
        }
        (self.last_run, self.failure) = (self.finished_at[call.key], None);
        let (descriptor, started_at, id_bound) =
            (call.descriptor, self.module.clock(), self.module.id_bound());
        let handle = ModuleRef(std::ptr::from_mut(self).cast());
        // SAFETY: the loader checked the descriptor's layout, and nothing else touches `self` meanwhile.
        let ending = logging::within(call.label, || unsafe {
            (descriptor.run)(descriptor.data, handle, Slice::new(call.options))
        });

        let whole = |message: &str| spvforge_ir::Error { word_offset: None, message: message.to_owned() };
        let misbehaved =
            |message: &str| Err(PassFailure { kind: FailureKind::Misbehaved, error: whole(message) });
        if let Some(fault) = self.fault.take() {
            return misbehaved(&fault);
        }
        if !self.linked.is_untouched() {
            return misbehaved("it tried to edit a stage that it may only read, or misread one");
        }
        if ending != status::DONE {
            let kind = if ending == status::PANICKED { FailureKind::Panicked } else { FailureKind::Failed };
            return Err(PassFailure {
                kind,
                error: self.failure.take().unwrap_or_else(|| whole("it gave no reason")),
            });
        }
        let changed = self.module.clock() != started_at;
        if changed && descriptor.preserves == preserves::EVERYTHING {
            return misbehaved("it changed the module, though it declares that it preserves everything");
        }
        if descriptor.preserves & preserves::CONTROL_FLOW != 0
            && self.module.control_flow_changed_at() > started_at
        {
            return misbehaved("it changed control flow, though it declares that it preserves it");
        }
        if let Err(error) = self.module.put_definitions_first(started_at, id_bound) {
            return misbehaved(&error.to_string());
        }
        self.finished_at[call.key] = Some(self.module.clock());
        Ok(changed)
    }

    #[cold]
    fn refuse(&mut self, cause: &dyn std::fmt::Display) {
        self.fault.get_or_insert_with(|| cause.to_string());
    }
}

/// Runs the body of a table function. A refusal or a panic is recorded, and answered with `fallback`.
///
/// # Safety
/// `module` must be what [`Workpiece::run`] gave the running pass.
#[inline(always)]
unsafe fn serve<T>(
    module: ModuleRef,
    fallback: T,
    body: impl FnOnce(&mut Workpiece<'_>) -> Result<T, EditError>,
) -> T {
    // SAFETY: `run` lent out its exclusive reference, and calls do not nest.
    let workpiece = unsafe { &mut *module.0.cast::<Workpiece>() };
    match catch_unwind(AssertUnwindSafe(|| body(workpiece))) {
        Ok(Ok(answer)) => return answer,
        Ok(Err(refusal)) => workpiece.refuse(&refusal),
        Err(_) => workpiece.refuse(&"it asked about a module that it had broken"),
    }
    fallback
}

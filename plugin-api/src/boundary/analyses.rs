//! Copies analyses out of the host. Each result describes the module as it is now, and no edit changes it.

use std::mem::MaybeUninit;

use spvforge_abi::{
    AliasingTable, BuiltInsTable, CallsTable, DebugInfoTable, DeclaredInputsTable, EvolutionTable, Id,
    LoopsTable, ModuleRef, PostDominatorsTable, PressureTable, ScopedUniformityTable, Slice,
    StageInputsTable, StageInputsView, Str, UniformityTable, ValueNumbersTable,
};

use super::Module;
use super::calls::refused;
use crate::grammar::BuiltIn;
use crate::{
    Aliasing, CallGraph, DebugInfo, Error, Evolution, Loops, PostDominators, RegisterPressure, Result, Slot,
    StageInputs, Uniformity, ValueNumbers,
};

/// Calls a table function that fills in a view, and passes copies of the view's arrays to `make`.
macro_rules! snapshot {
    ($module:ident, $table:ident.$function:ident($($arg:expr),*) => $make:path[$($field:ident),*] $(, $extra:expr)*) => {{
        let table = table!($table);
        let mut out = MaybeUninit::uninit();
        // SAFETY: `raw` is valid while the module exists. If the host answers true it has filled in the
        // view, whose arrays are valid until the next call.
        unsafe {
            if !(table.$function)($module.raw, $($arg,)* out.as_mut_ptr()) {
                refused();
            }
            let view = out.assume_init();
            $make($(view.$field.get().to_vec()),* $(, $extra)*)
        }
    }};
}

impl Module {
    /// The natural loops, for the blocks of [`cfg`](Self::cfg) as it is now.
    pub fn loops(&self, function: Id) -> Loops {
        snapshot!(self, LoopsTable.loops(function) => Loops::new[loops, innermost, members])
    }

    /// Which function calls which, in the module as it is now.
    pub fn call_graph(&self) -> CallGraph {
        snapshot!(self, CallsTable.call_graph() => CallGraph::new[functions, callees])
    }

    /// What the function's loads and stores may touch.
    pub fn aliasing(&self, function: Id) -> Aliasing {
        snapshot!(self, AliasingTable.aliasing(function) => Aliasing::new[pointers, steps, regions])
    }

    /// For the blocks of [`cfg`](Self::cfg) as it is now.
    pub fn post_dominators(&self, function: Id) -> PostDominators {
        snapshot!(self, PostDominatorsTable.post_dominators(function) => PostDominators::new[tree])
    }

    /// Recurrences, invariance and trip counts, for [`loops`](Self::loops) as they are now.
    pub fn evolution(&self, function: Id) -> Evolution {
        let (loops, id_bound) = (self.loops(function), self.id_bound());
        snapshot!(self, EvolutionTable.evolution(function) => Evolution::new[recurrences, variations, trips], loops, id_bound)
    }

    /// How many registers the function's live values need.
    pub fn register_pressure(&self, function: Id) -> RegisterPressure {
        snapshot!(self, PressureTable.register_pressure(function) => RegisterPressure::new[blocks, loops])
    }

    /// Which of the function's values are surely equal.
    pub fn value_numbers(&self, function: Id) -> ValueNumbers {
        snapshot!(self, ValueNumbersTable.value_numbers(function) => ValueNumbers::new[equals])
    }

    /// Which of the function's values and branches are the same for all invocations.
    pub fn uniformity(&self, function: Id) -> Uniformity {
        snapshot!(self, UniformityTable.uniformity(function) => Uniformity::new[values, blocks])
    }

    /// The same for the invocations of a subgroup.
    pub fn subgroup_uniformity(&self, function: Id) -> Uniformity {
        snapshot!(self, ScopedUniformityTable.in_subgroup(function) => Uniformity::new[values, blocks])
    }

    /// The same for those of a quad, helpers included.
    pub fn quad_uniformity(&self, function: Id) -> Uniformity {
        snapshot!(self, ScopedUniformityTable.in_quad(function) => Uniformity::new[values, blocks])
    }

    /// The module's debug records, linked to what they describe.
    pub fn debug_info(&self) -> DebugInfo {
        snapshot!(self, DebugInfoTable.debug_info() => DebugInfo::new[nodes, functions, records])
    }

    /// What each entry point may read of its inputs.
    pub fn stage_inputs(&self) -> StageInputs {
        snapshot!(self, StageInputsTable.stage_inputs() => StageInputs::new[stages, slots, names])
    }

    /// The same of another binary module, such as the next stage. Fails if that is not valid.
    pub fn stage_inputs_of(&self, bytes: &[u8]) -> Result<StageInputs> {
        self.inputs_of(bytes, table!(StageInputsTable).stage_inputs_of)
    }

    /// Every input that the entry points of another binary module list, read or not. Vulkan wants an output for
    /// each. Fails also if the host is too old to say.
    pub fn declared_inputs_of(&self, bytes: &[u8]) -> Result<StageInputs> {
        let table = table!(try DeclaredInputsTable).map_err(Error::clone)?;
        self.inputs_of(bytes, table.declared_inputs_of)
    }

    fn inputs_of(
        &self,
        bytes: &[u8],
        find: unsafe extern "C" fn(ModuleRef, Slice<u8>, *mut StageInputsView) -> Str,
    ) -> Result<StageInputs> {
        let mut out = MaybeUninit::uninit();
        // SAFETY: as in `snapshot!`; here an empty text says that the view is filled in.
        unsafe {
            let error = find(self.raw, Slice::new(bytes), out.as_mut_ptr());
            if error.len != 0 {
                return Err(Error::new(error.to_text()));
            }
            let view = out.assume_init();
            Ok(StageInputs::new(
                view.stages.get().to_vec(),
                view.slots.get().to_vec(),
                view.names.get().to_vec(),
            ))
        }
    }

    /// What an `Output` or `Input` variable, or an access chain into one, may cover in the stage of that
    /// `OpEntryPoint`. A dynamic index covers all that it might, and any other pointer every location.
    pub fn interface_slots(&self, entry_point: Id, pointer: Id) -> Vec<Slot> {
        // SAFETY: `raw` is valid while the module exists, and the array until the next call.
        let slots = unsafe { (table!(StageInputsTable).slots)(self.raw, entry_point, pointer).get() };
        slots.iter().map(Slot::from_raw).collect()
    }

    /// The `Input` variable that is decorated as this built-in. A member of a block does not count.
    pub fn built_in(&self, built_in: BuiltIn) -> Option<Id> {
        // SAFETY: `raw` is valid while the module exists.
        unsafe { (table!(BuiltInsTable).built_in)(self.raw, built_in.0) }.some()
    }
}

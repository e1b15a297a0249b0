//! The tables of the analyses. The module keeps each result alive at least until the next edit.

use std::sync::Arc;

use spvforge_abi::{
    AliasingTable, AliasingView, BuiltInsTable, CallGraphView, CallsTable, DebugInfoTable, DebugInfoView,
    DeclaredInputsTable, EvolutionTable, EvolutionView, Id, LoopsTable, LoopsView, ModuleRef,
    PostDominatorsTable, PostDominatorsView, PressureTable, PressureView, ScopedUniformityTable, Slice, Slot,
    StageInputsTable, StageInputsView, Str, UniformityTable, UniformityView, ValueNumbersTable,
    ValueNumbersView,
};
use spvforge_ir::Module;
use spvforge_ir::analysis::{Among, StageInputs};
use spvforge_ir::grammar::BuiltIn;

use super::cfg::answer;
use super::serve;

pub(super) static LOOPS: LoopsTable = LoopsTable { loops };
pub(super) static CALLS: CallsTable = CallsTable { call_graph };
pub(super) static ALIASING: AliasingTable = AliasingTable { aliasing };
pub(super) static POST_DOMINATORS: PostDominatorsTable = PostDominatorsTable { post_dominators };
pub(super) static EVOLUTION: EvolutionTable = EvolutionTable { evolution };
pub(super) static PRESSURE: PressureTable = PressureTable { register_pressure };
pub(super) static VALUE_NUMBERS: ValueNumbersTable = ValueNumbersTable { value_numbers };
pub(super) static UNIFORMITY: UniformityTable = UniformityTable { uniformity };
pub(super) static SCOPED_UNIFORMITY: ScopedUniformityTable = ScopedUniformityTable { in_subgroup, in_quad };
pub(super) static DECLARED_INPUTS: DeclaredInputsTable = DeclaredInputsTable { declared_inputs_of };
pub(super) static STAGE_INPUTS: StageInputsTable = StageInputsTable { stage_inputs, stage_inputs_of, slots };
pub(super) static DEBUG_INFO: DebugInfoTable = DebugInfoTable { debug_info };
pub(super) static BUILT_INS: BuiltInsTable = BuiltInsTable { built_in };

/// Defines table functions that fill in a view of the analysis that `Module` has under the same name.
macro_rules! views {
    (@call $module:ident.$name:ident($function:ident)) => { $module.$name($function) };
    (@call $module:ident.$_name:ident($function:ident) = $method:ident($extra:expr)) => { $module.$method($function, $extra) };
    ($(fn $name:ident(function) $(= $method:ident($extra:expr))? -> $view:ident { $($field:ident),* })*) => {$(
        unsafe extern "C" fn $name(module: ModuleRef, function: Id, out: *mut $view) -> bool {
            let find = |module: &mut Module| {
                let result = views!(@call module.$name(function) $(= $method($extra))?);
                $view { $($field: Slice::new(&result.$field)),* }
            };
            // SAFETY: the table's contract.
            unsafe { answer(module, function, out, find) }
        }
    )*};
    ($(fn $name:ident() -> $view:ident { $($field:ident),* })*) => {$(
        unsafe extern "C" fn $name(module: ModuleRef, out: *mut $view) -> bool {
            // SAFETY: the table's contract.
            unsafe {
                serve(module, false, |workpiece| {
                    let result = workpiece.module.$name();
                    out.write($view { $($field: Slice::new(&result.$field)),* });
                    Ok(true)
                })
            }
        }
    )*};
}

views! {
    fn loops(function) -> LoopsView { loops, innermost, members }
    fn aliasing(function) -> AliasingView { pointers, steps, regions }
    fn post_dominators(function) -> PostDominatorsView { tree }
    fn evolution(function) -> EvolutionView { recurrences, variations, trips }
    fn register_pressure(function) -> PressureView { blocks, loops }
    fn value_numbers(function) -> ValueNumbersView { equals }
    fn uniformity(function) -> UniformityView { values, blocks }
    fn in_subgroup(function) = uniformity_among(Among::Subgroup) -> UniformityView { values, blocks }
    fn in_quad(function) = uniformity_among(Among::Quad) -> UniformityView { values, blocks }
}

views! {
    fn call_graph() -> CallGraphView { functions, callees }
    fn stage_inputs() -> StageInputsView { stages, slots, names }
    fn debug_info() -> DebugInfoView { nodes, functions, records }
}

type FindInputs = fn(&mut Module) -> Arc<StageInputs>;

fn read_inputs(bytes: &[u8], beside: &Module, find: FindInputs) -> spvforge_ir::Result<Arc<StageInputs>> {
    let mut module = spvforge_ir::read_with(&spvforge_ir::words_from_bytes(bytes)?, beside.vocabulary())?;
    spvforge_ir::verify(&mut module)?;
    Ok(find(&mut module))
}

unsafe extern "C" fn stage_inputs_of(module: ModuleRef, bytes: Slice<u8>, out: *mut StageInputsView) -> Str {
    // SAFETY: the table's contract.
    unsafe { inputs_of(module, bytes, out, Module::stage_inputs) }
}

unsafe extern "C" fn declared_inputs_of(
    module: ModuleRef,
    bytes: Slice<u8>,
    out: *mut StageInputsView,
) -> Str {
    // SAFETY: the table's contract.
    unsafe { inputs_of(module, bytes, out, |other| StageInputs::declared(other).into()) }
}

/// # Safety
/// The contract of `stage_inputs_of` in its table.
unsafe fn inputs_of(module: ModuleRef, bytes: Slice<u8>, out: *mut StageInputsView, find: FindInputs) -> Str {
    // SAFETY: the table's contract.
    unsafe {
        serve(module, Str::text("the host could not read it"), |workpiece| {
            let scratch = &mut workpiece.scratch;
            match read_inputs(bytes.get(), &workpiece.module, find) {
                Ok(inputs) => {
                    scratch.foreign_inputs = inputs;
                    let StageInputs { stages, slots, names } = &*scratch.foreign_inputs;
                    out.write(StageInputsView {
                        stages: Slice::new(stages),
                        slots: Slice::new(slots),
                        names: Slice::new(names),
                    });
                    Ok(Str::EMPTY)
                }
                Err(error) => {
                    scratch.text = error.to_string();
                    Ok(Str::text(&scratch.text))
                }
            }
        })
    }
}

unsafe extern "C" fn slots(module: ModuleRef, entry_point: Id, pointer: Id) -> Slice<Slot> {
    // SAFETY: the table's contract.
    unsafe {
        serve(module, Slice::EMPTY, |workpiece| {
            workpiece.module.check(entry_point)?;
            workpiece.module.check(pointer)?;
            workpiece.scratch.slots = workpiece.module.interface_slots(entry_point, pointer);
            Ok(Slice::new(&workpiece.scratch.slots))
        })
    }
}

unsafe extern "C" fn built_in(module: ModuleRef, built_in: u32) -> Id {
    // SAFETY: the table's contract.
    unsafe {
        serve(module, Id::NONE, |workpiece| {
            Ok(workpiece.module.built_in(BuiltIn(built_in)).unwrap_or_default())
        })
    }
}

//! The tables of the analyses. The module keeps each result alive at least until the next edit.

use spvforge_abi::{
    AliasingTable, AliasingView, CallGraphView, CallsTable, Id, LoopsTable, LoopsView, ModuleRef, Slice,
};
use spvforge_ir::Module;

use super::cfg::answer;
use super::serve;

pub(super) static LOOPS: LoopsTable = LoopsTable { loops };
pub(super) static CALLS: CallsTable = CallsTable { call_graph };
pub(super) static ALIASING: AliasingTable = AliasingTable { aliasing };

/// Defines table functions that fill in a view of the analysis that `Module` has under the same name.
macro_rules! views {
    ($(fn $name:ident(function) -> $view:ident { $($field:ident),* })*) => {$(
        unsafe extern "C" fn $name(module: ModuleRef, function: Id, out: *mut $view) -> bool {
            let find = |module: &mut Module| {
                let result = module.$name(function);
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
}

views! {
    fn call_graph() -> CallGraphView { functions, callees }
}

//! Copies analyses out of the host. Each result describes the module as it is now, and no edit changes it.

use std::mem::MaybeUninit;

use spvforge_abi::{AliasingTable, CallsTable, Id, LoopsTable};

use super::calls::refused;
use super::{Module, host_table};
use crate::{Aliasing, CallGraph, Loops};

/// Calls a table function that fills in a view, and passes copies of the view's arrays to `make`.
macro_rules! snapshot {
    ($module:ident, $table:ident.$function:ident($($arg:expr),*) => $make:path[$($field:ident),*]) => {{
        let table: &$table = host_table().expect("the plugin requires this table");
        let mut out = MaybeUninit::uninit();
        // SAFETY: `raw` is valid while the module exists. If the host answers true it has filled in the
        // view, whose arrays are valid until the next call.
        unsafe {
            if !(table.$function)($module.raw, $($arg,)* out.as_mut_ptr()) {
                refused();
            }
            let view = out.assume_init();
            $make($(view.$field.get().to_vec()),*)
        }
    }};
}

impl Module {
    /// The natural loops, for the blocks of [`cfg`](Self::cfg) as it is now.
    pub fn loops(&self, function: Id) -> Loops {
        snapshot!(self, LoopsTable.loops(function) => Loops::new[loops, innermost, members])
    }

    pub fn call_graph(&self) -> CallGraph {
        snapshot!(self, CallsTable.call_graph() => CallGraph::new[functions, callees])
    }

    /// What the function's loads and stores may touch.
    pub fn aliasing(&self, function: Id) -> Aliasing {
        snapshot!(self, AliasingTable.aliasing(function) => Aliasing::new[pointers, steps, regions])
    }
}

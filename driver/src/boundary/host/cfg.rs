//! `cfg/1`. The module keeps each analysis alive until an edit drops it.

use spvforge_abi::{CfgTable, CfgView, Dominance, Id, ModuleRef, Nesting, Slice};
use spvforge_ir::grammar::Op;
use spvforge_ir::{EditError, Module};

use super::serve;

pub(super) static TABLE: CfgTable = CfgTable { cfg, dominators, structure };

/// # Safety
/// As for [`serve`]; `out` must be writable.
pub(super) unsafe fn answer<T>(
    module: ModuleRef,
    function: Id,
    out: *mut T,
    find: impl FnOnce(&mut Module) -> T,
) -> bool {
    // SAFETY: the caller vouches for both pointers.
    unsafe {
        serve(module, false, |workpiece| {
            workpiece.module.check(function)?;
            if workpiece.module.op(function) != Op::Function {
                return Err(EditError::NotAFunction(function));
            }
            out.write(find(&mut workpiece.module));
            Ok(true)
        })
    }
}

unsafe extern "C" fn cfg(module: ModuleRef, function: Id, out: *mut CfgView) -> bool {
    let find = |module: &mut Module| {
        let cfg = module.cfg(function);
        CfgView { blocks: Slice::new(&cfg.blocks), edges: Slice::new(&cfg.edges) }
    };
    // SAFETY: the table's contract.
    unsafe { answer(module, function, out, find) }
}

unsafe extern "C" fn dominators(module: ModuleRef, function: Id, out: *mut Slice<Dominance>) -> bool {
    // SAFETY: the table's contract.
    unsafe { answer(module, function, out, |module| Slice::new(&module.dominators(function))) }
}

unsafe extern "C" fn structure(module: ModuleRef, function: Id, out: *mut Slice<Nesting>) -> bool {
    // SAFETY: the table's contract.
    unsafe { answer(module, function, out, |module| Slice::new(&module.structure(function))) }
}

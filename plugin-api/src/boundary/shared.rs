//! Analyses that plugins offer to one another.

use std::ffi::c_void;

use spvforge_abi::{AnalysisDescriptor, Id, ModuleRef, SharedAnalysesTable, Slice, Str};

use super::Module;
use super::export::run_guarded;
use crate::{Error, Result};

/// An analysis that the host caches, and that any plugin's pass can [ask for](Module::analysis). List it in
/// [`export_plugin!`](crate::export_plugin). Its result is words, whose meaning its help should give.
#[derive(Clone, Copy)]
pub struct Analysis {
    name: &'static str,
    help: &'static str,
    run: Run,
}

#[derive(Clone, Copy)]
enum Run {
    OfFunction(fn(&Module, Id) -> Result<Vec<u32>>),
    OfModule(fn(&Module) -> Result<Vec<u32>>),
}

impl Analysis {
    /// It may look at the function and the globals that it uses. Only an edit to those outdates its result.
    pub const fn of_function(
        name: &'static str,
        help: &'static str,
        run: fn(&Module, Id) -> Result<Vec<u32>>,
    ) -> Self {
        Self { name, help, run: Run::OfFunction(run) }
    }

    /// Any edit outdates its result.
    pub const fn of_module(
        name: &'static str,
        help: &'static str,
        run: fn(&Module) -> Result<Vec<u32>>,
    ) -> Self {
        Self { name, help, run: Run::OfModule(run) }
    }

    pub(super) fn describe(&'static self) -> AnalysisDescriptor {
        AnalysisDescriptor {
            name: Str::text(self.name),
            help: Str::text(self.help),
            is_of_function: matches!(self.run, Run::OfFunction(_)),
            data: std::ptr::from_ref(self).cast(),
            run,
        }
    }
}

unsafe extern "C" fn run(data: *const c_void, module: ModuleRef, function: Id) -> u32 {
    // SAFETY: the host hands back our `data`, with a module that is valid until we return, and copies the words.
    unsafe {
        run_guarded(module, |module| {
            let words = match (*data.cast::<Analysis>()).run {
                Run::OfFunction(run) => run(module, function),
                Run::OfModule(run) => run(module),
            }?;
            (table!(SharedAnalysesTable).answer)(module.raw, Slice::new(&words));
            Ok(())
        })
    }
}

impl Module {
    /// The result of the [`Analysis`] `plugin/analysis`. For one of the whole module, `function` does not count. The
    /// pass fails if there is no such analysis, or if that fails.
    pub fn analysis(&self, name: &str, function: Id) -> Vec<u32> {
        let (table, mut words) = (table!(SharedAnalysesTable), Slice::EMPTY);
        // SAFETY: `raw` is valid while the module exists, and what the host answers until the next call.
        unsafe {
            match (table.ask)(self.raw, Str::text(name), function, &mut words) {
                error if error.len == 0 => words.get().to_vec(),
                error => super::fail(&Error::new(error.to_text())),
            }
        }
    }
}

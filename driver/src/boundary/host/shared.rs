//! `shared-analyses/1`: runs a plugin's analysis, and keeps its result for as long as it holds.

use std::collections::HashMap;

use spvforge_abi::{AnalysisDescriptor, Id, ModuleRef, SharedAnalysesTable, Slice, Str, status};
use spvforge_grammar::Op;

use super::{Workpiece, serve};
use crate::suggest;

/// How many analyses may wait for one another.
const MAX_DEPTH: usize = 16;

pub(super) static TABLE: SharedAnalysesTable = SharedAnalysesTable { ask, answer };

/// A descriptor's address, and a function or none.
type Key = (usize, Id);

#[derive(Default)]
pub(super) struct Results {
    /// Each with the module's clock when it was made.
    cached: HashMap<Key, (u64, Vec<u32>)>,
    /// What the running analyses have answered so far, the innermost last.
    answers: Vec<Vec<u32>>,
}

enum Plan {
    Known(Slice<u32>),
    /// With the module's clock.
    Run(&'static AnalysisDescriptor, Key, u64),
}

unsafe extern "C" fn answer(module: ModuleRef, words: Slice<u32>) {
    // SAFETY: the table's contract.
    unsafe {
        serve(module, (), |work| {
            work.analyses.answers.last_mut().into_iter().for_each(|answer| words.get().clone_into(answer));
            Ok(())
        })
    }
}

unsafe extern "C" fn ask(module: ModuleRef, name: Str, function: Id, out: *mut Slice<u32>) -> Str {
    let refused = || Err(String::from("the host refused the call"));
    // SAFETY: the table's contract. The analysis calls the tables too, so it runs between two borrows of the workpiece.
    unsafe {
        let name = name.to_text();
        let planned = serve(module, None, |work| Ok(Some(plan(work, &name, function))));
        let result = planned.unwrap_or_else(|| refused().map(Plan::Known)).and_then(|plan| match plan {
            Plan::Known(words) => Ok(words),
            Plan::Run(descriptor, key, clock) => {
                let ending = (descriptor.run)(descriptor.data, module, key.1);
                serve(module, refused(), |work| Ok(conclude(work, key, clock, ending)))
            }
        });
        serve(module, Str::text("the host refused the call"), |work| {
            let error = result.map(|words| out.write(words)).err();
            work.scratch.text = error.map_or(String::new(), |cause| format!("analysis `{name}`: {cause}"));
            Ok(Str::text(&work.scratch.text))
        })
    }
}

fn plan(work: &mut Workpiece<'_>, name: &str, function: Id) -> Result<Plan, String> {
    let (plugin, name) = name.split_once('/').ok_or("it is not of the form `plugin/analysis`")?;
    let plugin = work.surroundings.plugins.load(plugin).map_err(|error| error.to_string())?;
    let Some(found) = plugin.analyses.iter().find(|analysis| analysis.name == name) else {
        let hint = suggest::hint(name, plugin.analyses.iter().map(|analysis| &*analysis.name));
        return Err(format!("its plugin has no such analysis; {hint}"));
    };
    let (descriptor, module) = (found.descriptor.0, &mut work.module);
    let (function, outdated_at) = match descriptor.is_of_function {
        false => (Id::NONE, module.clock()),
        true if module.is_live(function) && module.op(function) == Op::Function => {
            (function, module.meaning_changed_at(function))
        }
        true => return Err(format!("{function:?} is no function")),
    };
    let key = (std::ptr::from_ref(descriptor).addr(), function);
    if let Some((_, words)) = work.analyses.cached.get(&key).filter(|(made_at, _)| *made_at >= outdated_at) {
        return Ok(Plan::Known(Slice::new(words)));
    }
    if work.analyses.answers.len() == MAX_DEPTH {
        return Err(format!("more than {MAX_DEPTH} analyses wait for one another"));
    }
    work.files_used.extend(plugin.file.clone().filter(|file| !work.files_used.contains(file)));
    work.analyses.answers.push(Vec::new());
    Ok(Plan::Run(descriptor, key, module.clock()))
}

fn conclude(work: &mut Workpiece<'_>, key: Key, clock: u64, ending: u32) -> Result<Slice<u32>, String> {
    let words = work.analyses.answers.pop().unwrap_or_default();
    if work.module.clock() != clock {
        work.refuse(&"an analysis that it asked for edited the module");
        return Err("it edited the module".to_owned());
    } else if ending != status::DONE {
        return Err(work.failure.take().map_or("it gave no reason".to_owned(), |error| error.message));
    }
    Ok(Slice::new(&work.analyses.cached.entry(key).insert_entry((clock, words)).get().1))
}

//! The size by which modules are compared.

use spvforge_abi::{Id, flag, section};
use spvforge_grammar::Op;

use crate::{Error, Module, Result, normalise, write};

/// How long the output would be if no pass followed. Lines and debug records do not count, since they must not
/// change what code is chosen.
pub fn output_words(module: &Module) -> Result<usize> {
    let has_debug_information = !module.locations.is_empty()
        || module.children(section::GLOBALS).any(|id| module.has(id, flag::DEBUG));
    if module.clock() == 0 && !has_debug_information {
        return Ok(module.words_read);
    }
    let mut copy = module.clone();
    normalise(&mut copy).map_err(|error| Error::whole(error.to_string()))?;
    copy.locations.clear();
    let words = write(&mut copy)?.len();
    Ok(if has_debug_information { words.saturating_sub(debug_words(&mut copy)) } else { words })
}

fn debug_words(module: &mut Module) -> usize {
    let blocks = module.children(section::FUNCTIONS).flat_map(|function| module.blocks(function));
    let holders = [section::SOURCES, section::GLOBALS, section::TRAILER].into_iter().chain(blocks);
    let mut ids: Vec<Id> = holders.flat_map(|holder| module.children(holder)).collect();
    ids.retain(|&id| {
        module.has(id, flag::DEBUG)
            || module.parent(id) == section::SOURCES
            || module.op(id) == Op::Constant
                && module.use_count(id) == 0
                && module.uses(id, true).next().is_some()
    });
    let words = |id: Id| {
        let inst = module.inst(id);
        1 + usize::from(inst.has_type())
            + usize::from(inst.has_result())
            + inst.args.len()
            + inst.literals.len()
    };
    ids.into_iter().map(words).sum()
}

//! Renumbering sets and bindings.

use std::collections::BTreeMap;

use spvforge_plugin_api::prelude::*;

use super::{core_of, slot};
use crate::support::{parse_pair, stages};

/// Moves the variables of one descriptor set to another.
#[pass(preserves = ControlFlow, changes_results)]
pub fn move_set(
    module: &mut Module,
    /// The old set and the new one, as in "0:5".
    sets: String,
) -> Result<()> {
    let (from, to) = parse_pair(&sets)
        .ok_or_else(|| Error::new(format!("`{sets}` is not of the form `from:to`, as in `0:5`")))?;
    for variable in module.children(section::GLOBALS) {
        if module.decoration_value(variable, Decoration::DescriptorSet) == Some(from) {
            module.decorate(variable, Decoration::DescriptorSet, &[to]);
        }
    }
    Ok(())
}

/// Raises bindings until no entry point uses two variables with the same one. Of an image and a sampler, the sampler moves.
#[pass(preserves = ControlFlow, changes_results)]
pub fn resolve_bindings(module: &mut Module) -> Result<()> {
    // All entry points put their variables in one order, so each variable only needs to pass those before it.
    let mut earlier = BTreeMap::<_, Vec<Id>>::new();
    for stage in stages(module) {
        let rank = |&variable: &Id| {
            Some((
                slot(module, variable)?,
                core_of(module, module.ty(variable)).op == Op::TypeSampler,
                variable,
            ))
        };
        let mut ranks: Vec<_> = stage.variables.iter().filter_map(rank).collect();
        ranks.sort_unstable();
        for pair in ranks.windows(2) {
            let (((first_set, _), _, first), ((set, _), ..)) = (pair[0], pair[1]);
            earlier.entry(pair[1]).or_default().extend((first_set == set).then_some(first));
        }
    }
    for (((_, binding), _, variable), others) in earlier {
        let taken =
            others.iter().filter_map(|&other| module.decoration_value(other, Decoration::Binding)).max();
        if let Some(taken) = taken.filter(|&taken| taken >= binding) {
            let free =
                taken.checked_add(1).ok_or_else(|| Error::at(variable, "no higher binding is left"))?;
            module.decorate(variable, Decoration::Binding, &[free]);
        }
    }
    Ok(())
}

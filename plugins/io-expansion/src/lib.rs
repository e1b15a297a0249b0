//! Lowers memory and image access to what a family of devices can do. `docs/families.md` is the manual.

mod access;
mod constant_pool;
mod descriptors;
mod family;
mod features;
mod finish;
mod kernel;
mod limits;
mod read_only;
mod shader;
mod spec_limits;
mod support;
mod widen;

use family::Family;
use spvforge_plugin_api::{DescribesPass, Module, Pass, Plugin, Preserves, Result, link_plugin, plugin};
use support::types::Types;

/// Its options are the keys of a family file, which are too many to be a function's parameters.
struct Lower;

impl DescribesPass for Lower {
    const PASS: Pass = Pass::new(
        "lower",
        "Rewrites loads, stores, image accesses and narrow arithmetic into what a family of devices can do, and \
         fails on the rest. Its options are the keys of a family file.",
        Preserves::Nothing,
        Family::options,
        |module, values| lower(module, &Family::from_values(values)),
    )
    .sees_everything()
    .checked_by(|values| Family::from_values(values).check());
}

fn lower(module: &mut Module, family: &Family) -> Result<()> {
    let first_new = module.id_bound();
    let types = Types::new(module);
    features::check(module, family, &types)?;
    constant_pool::gather(module);
    descriptors::lower_dynamic_indices(module, family, &types)?;
    if module.has_physical_addressing() {
        kernel::lower(module, family, &types)?;
    } else {
        shader::lower(module, family, &types)?;
    }
    widen::widen(module, family, &types)?;
    finish::finish(module, family, &types, first_new)?;
    spec_limits::report(module, family);
    Ok(())
}

pub static PLUGIN: Plugin = plugin!("io-expansion", [Lower, descriptors::switch_descriptors]);

link_plugin!(PLUGIN);

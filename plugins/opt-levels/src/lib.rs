//! The passes that the optimisation levels are made of. Each also runs alone, on any valid module.

mod dead_code;
mod dead_globals;
mod dead_lanes;
mod if_convert;
mod inline;
mod number_values;
mod private_to_local;
mod propagate_constants;
mod simplify;
mod simplify_cfg;
mod specialize;
mod split_aggregates;
mod ssa;
mod strip;
mod support;
mod unread_outputs;
mod unroll;

pub use simplify::rules::all as simplifier_rules;
use spvforge_plugin_api::{Plugin, link_plugin, plugin};

pub static PLUGIN: Plugin = plugin!(
    "opt-levels",
    [
        dead_code::dead_code,
        dead_globals::dead_globals,
        dead_lanes::dead_lanes,
        if_convert::if_convert,
        inline::inline,
        number_values::number_values,
        private_to_local::private_to_local,
        propagate_constants::propagate_constants,
        simplify::fold_constants,
        simplify::simplify,
        simplify_cfg::simplify_cfg,
        specialize::fold_spec_constants,
        specialize::freeze_spec_constants,
        specialize::set_spec_defaults,
        split_aggregates::split_aggregates,
        ssa::ssa,
        strip::strip_debug,
        strip::strip_nonsemantic,
        strip::strip_reflect,
        unread_outputs::remove_unread_outputs,
        unroll::unroll,
    ]
);

link_plugin!(PLUGIN);

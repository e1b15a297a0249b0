//! The passes that the optimisation levels are made of. Each also runs alone, on any valid module.

mod constant_tables;
mod dead_code;
mod dead_globals;
mod dead_lanes;
mod dead_members;
mod duplicates;
mod fold_built_ins;
mod if_convert;
mod implied_alignments;
mod inline;
mod legalise;
mod loops;
mod narrow_loads;
mod number_values;
mod private_to_local;
mod propagate_constants;
mod read_in_place;
mod share_across_branches;
mod shorten_chains;
mod simplify;
mod simplify_cfg;
mod sink;
mod specialize;
mod split_aggregates;
mod ssa;
mod strip;
mod support;
mod trim_capabilities;
mod unread_outputs;
mod whole_program;

pub use simplify::rules::all as simplifier_rules;
use spvforge_plugin_api::{Plugin, link_plugin, plugin};

pub static PLUGIN: Plugin = plugin!(
    "opt-levels",
    [
        constant_tables::constant_tables,
        dead_code::dead_code,
        dead_globals::dead_globals,
        dead_lanes::dead_lanes,
        dead_members::dead_members,
        duplicates::remove_duplicates,
        fold_built_ins::fold_built_ins,
        if_convert::if_convert,
        implied_alignments::drop_implied_alignments,
        inline::inline,
        inline::single_return::merge_returns,
        legalise::fix_interpolants,
        legalise::fix_storage_classes,
        legalise::interlocks::place_interlocks,
        legalise::legalise,
        legalise::returns::return_through_variables,
        loops::hoist_invariants::hoist_invariants,
        loops::peel::peel,
        loops::simplify_induction::simplify_induction,
        loops::unroll::unroll,
        loops::unroll::unroll_partly,
        loops::unswitch::unswitch,
        narrow_loads::narrow_loads,
        number_values::number_values,
        private_to_local::private_to_local,
        propagate_constants::propagate_constants,
        read_in_place::read_in_place,
        share_across_branches::share_across_branches,
        shorten_chains::shorten_chains,
        simplify::fold_constants,
        simplify::simplify,
        simplify_cfg::simplify_cfg,
        sink::sink,
        specialize::fold_spec_constants,
        specialize::freeze_spec_constants,
        specialize::set_spec_defaults,
        split_aggregates::split_aggregates,
        ssa::ssa,
        trim_capabilities::trim_capabilities,
        strip::strip_debug,
        strip::strip_nonsemantic,
        strip::strip_reflect,
        unread_outputs::remove_unread_outputs,
        whole_program::fold_globals::fold_globals,
        whole_program::merge_functions::merge_functions,
        whole_program::pass_by_value::pass_by_value,
        whole_program::propagate_arguments::propagate_arguments,
    ]
);

link_plugin!(PLUGIN);

//! Passes that adapt a shader to an API or a driver: its bindings, its interface, its precision, its memory model.
//! No level runs them. `docs/spirv-opt.md` has the flag for each.

mod amd;
mod calls;
mod descriptors;
mod ext_insts;
mod interface;
mod memory_model;
mod packing;
mod precision;
mod robust_access;
mod stages;
mod strength;
mod support;

use spvforge_plugin_api::{Plugin, link_plugin, plugin};

pub static PLUGIN: Plugin = plugin!(
    "adapt",
    [
        amd::replace_amd,
        calls::allow_inlining,
        calls::pass_variables,
        calls::wrap_discards,
        descriptors::bindings::move_set,
        descriptors::bindings::resolve_bindings,
        descriptors::combine::combine_samplers,
        descriptors::flatten::flatten_descriptors,
        descriptors::separate::separate_samplers,
        descriptors::split::split_descriptors,
        ext_insts::fix_forward_references,
        interface::prune_interface,
        interface::trim_components,
        memory_model::upgrade_memory_model,
        packing::pack_struct,
        precision::pairs::pair_halves,
        precision::relax_floats,
        precision::relaxed_to_half,
        robust_access::robust_access,
        stages::replace_misplaced,
        stages::set_reconvergence,
        stages::spread_volatile,
        strength::multiply_by_shifting,
    ]
);

link_plugin!(PLUGIN);

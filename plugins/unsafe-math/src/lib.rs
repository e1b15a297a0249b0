//! spvforge's inexact float rewrites. `docs/unsafe-math.md` is the manual.

pub mod catalogue;
mod early_out;
mod editor;
mod hoist_fmul;
mod lower_fma;
mod peephole;
mod shapes;
mod switches;

use spvforge_plugin_api::{Plugin, link_plugin, plugin};

pub static PLUGIN: Plugin = plugin!(
    "unsafe-math",
    [early_out::early_out, hoist_fmul::hoist_fmul, lower_fma::lower_fma, peephole::peephole]
);

link_plugin!(PLUGIN);

//! The passes that the optimisation levels are made of. Each also runs alone, on any valid module.

mod dead_globals;

use spvforge_plugin_api::{Plugin, link_plugin, plugin};

pub static PLUGIN: Plugin = plugin!("opt-levels", [dead_globals::dead_globals]);

link_plugin!(PLUGIN);

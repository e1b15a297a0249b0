//! spvforge's memory and image access lowering.

use spvforge_plugin_api::{Plugin, link_plugin, plugin};

pub static PLUGIN: Plugin = plugin!("io-expansion", []);

link_plugin!(PLUGIN);

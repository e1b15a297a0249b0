//! spvforge's LLVM metadata preprocessing.

use spvforge_plugin_api::{Plugin, link_plugin, plugin};

pub static PLUGIN: Plugin = plugin!("metadata", []);

link_plugin!(PLUGIN);

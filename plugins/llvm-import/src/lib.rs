//! spvforge's LLVM front end.

use spvforge_plugin_api::{Plugin, link_plugin, plugin};

pub static PLUGIN: Plugin = plugin!("llvm-import", []);

link_plugin!(PLUGIN);

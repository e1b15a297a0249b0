//! spvforge's inexact float rewrites.

use spvforge_plugin_api::{Plugin, link_plugin, plugin};

pub static PLUGIN: Plugin = plugin!("unsafe-math", []);

link_plugin!(PLUGIN);

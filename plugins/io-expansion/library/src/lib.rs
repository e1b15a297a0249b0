//! `libspvforge_io_expansion.so`.

spvforge_plugin_api::export_plugin!(spvforge_io_expansion_passes::PLUGIN);

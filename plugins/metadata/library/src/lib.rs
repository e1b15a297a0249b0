//! `libspvforge_metadata.so`.

spvforge_plugin_api::export_plugin!(spvforge_metadata_passes::PLUGIN);

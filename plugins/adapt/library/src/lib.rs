//! `libspvforge_adapt.so`.

spvforge_plugin_api::export_plugin!(spvforge_adapt_passes::PLUGIN);

//! `libspvforge_opt_levels.so`.

spvforge_plugin_api::export_plugin!(spvforge_opt_levels_passes::PLUGIN);

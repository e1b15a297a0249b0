//! `libspvforge_cross_stage.so`.

spvforge_plugin_api::export_plugin!(spvforge_cross_stage_passes::PLUGIN);

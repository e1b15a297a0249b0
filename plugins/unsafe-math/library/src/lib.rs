//! `libspvforge_unsafe_math.so`.

spvforge_plugin_api::export_plugin!(spvforge_unsafe_math_passes::PLUGIN);

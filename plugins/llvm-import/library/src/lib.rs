//! `libspvforge_llvm_import.so`.

spvforge_plugin_api::export_plugin!(spvforge_llvm_import_passes::PLUGIN);

//! What a vendor may run between `llvm-import` and `metadata`.

use spvforge_plugin_api::metadata::{Metadata, Owner};
use spvforge_plugin_api::prelude::*;

/// Turns `!acme.lanes` and the attribute `"acme-wide"` into metadata that the stock plugin knows.
#[pass(preserves = ControlFlow)]
fn lanes(module: &mut Module) -> Result<()> {
    for function in module.functions() {
        for node in module.metadata(function, "acme.lanes")? {
            module.add_metadata(function, "intel_reqd_sub_group_size", &node);
        }
        if let Some(width) = module.attribute(function, "acme-wide")? {
            module.remove_metadata(function, "reqd_work_group_size");
            module.add_metadata(
                function,
                "reqd_work_group_size",
                &Metadata::Node(vec![Metadata::i32(width.parse()?)]),
            );
        }
    }
    module.add_metadata(Owner::Module, "spirv.SourceExtension", &Metadata::Node(vec!["cl_acme".into()]));
    Ok(())
}

export_plugin!("acme-metadata", [lanes]);

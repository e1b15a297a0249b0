//! The passes of `--link`, which optimise the stages of one pipeline together. `docs/linking.md` is the manual.

mod gather;
mod lanes;
mod plan;
mod rewrite;
mod varying;

use spvforge_plugin_api::prelude::*;
use spvforge_plugin_api::{Plugin, Remark, link_plugin, plugin};

use crate::plan::Plan;

pub static PLUGIN: Plugin = plugin!("cross-stage", [gather::gather_outputs, pack]);

link_plugin!(PLUGIN);

/// Passes on to the next stage only what it reads and cannot know, in as few locations as it can.
#[pass(preserves = ControlFlow, changes_results)]
fn pack(module: &mut Module) -> Result<()> {
    module.with_program(|module, program| {
        if let Some(plan) = program.with_previous().and_then(Plan::new) {
            rewrite::inputs(module, &plan);
        }
        if let Some(plan) = program.with_next().and_then(Plan::new) {
            rewrite::outputs(module, &plan);
            let [before, after] = plan.locations.map(|count| count as i64);
            let remark = Remark::new("packed", "the next stage gets its inputs in another form");
            module.remark(remark.with("locations-before", before).with("locations-after", after));
        }
    });
    Ok(())
}

//! Large loads of which little is used.

use rustc_hash::FxHashSet;
use spvforge_plugin_api::prelude::*;

/// Loads only the parts that are used of an array or a struct that lies outside the function.
#[pass(preserves = ControlFlow)]
pub fn narrow_loads(
    module: &mut Module,
    /// A load is split if less than this share of its parts is used.
    #[option(default = 0.9)]
    threshold: f64,
) -> Result<()> {
    let is_wide = |load: &Inst<'_>| {
        matches!(module.op(load.ty), Op::TypeArray | Op::TypeStruct)
            && module.type_of(load.pointer()).class() != Some(StorageClass::Function)
            && !module.is_volatile(load.pointer())
    };
    let functions = module.changed_functions();
    let code = functions.iter().flat_map(|&function| module.function(function).body());
    let loads: Vec<Id> =
        code.filter(|inst| inst.op == Op::Load && is_wide(inst)).map(|inst| inst.id).collect();
    for load in loads {
        let extractions = module.users(load).filter(|user| user.op == Op::CompositeExtract);
        let used: FxHashSet<u32> =
            extractions.filter_map(|user| user.literal_indexes().first().copied()).collect();
        let count = module.part_count(module.ty(load)).unwrap_or(u32::MAX);
        if !used.is_empty() && (used.len() as f64) < threshold * f64::from(count) {
            module.load_parts_instead(load);
        }
    }
    Ok(())
}

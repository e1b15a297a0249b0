//! Passes that use what the host offers to vendors.

use std::collections::BTreeMap;

use spvforge_plugin_api::prelude::*;

pub const ANALYSES: &[Analysis] = &[
    Analysis::of_function("size", "One word: how many instructions the function has.", |module, function| {
        log::warn!("counting");
        Ok(vec![module.function(function).body().count() as u32])
    }),
    Analysis::of_module("sizes", "That of each function.", |module| {
        Ok(module
            .functions()
            .into_iter()
            .flat_map(|function| module.analysis("fixture/size", function))
            .collect())
    }),
    Analysis::of_module("itself", "It asks for itself.", |module| {
        Ok(module.analysis("fixture/itself", Id::NONE))
    }),
    Analysis::of_module("broken", "It fails.", |_| Err(Error::new("no idea"))),
];

/// Logs its options.
#[pass(preserves = Everything)]
pub fn collections(
    _module: &mut Module,
    #[option(default = vec![4, 8], max = 64)] widths: Vec<u32>,
    scales: Vec<f64>,
    #[option(choices = ["add", "mul"], min = 1)] costs: BTreeMap<String, u32>,
    names: BTreeMap<String, String>,
) -> Result<()> {
    log::warn!("{}", format!("{widths:?} {scales:?} {costs:?} {names:?}").replace(": ", "="));
    Ok(())
}

/// Logs an analysis of the first function.
#[pass(preserves = Everything)]
pub fn ask(module: &mut Module, name: String) -> Result<()> {
    log::warn!("{:?}", module.analysis(&name, module.functions()[0]));
    Ok(())
}

/// Logs the names of the values that are uniform: in a work-group, in a subgroup, and in a quad.
#[pass(preserves = Everything)]
pub fn uniform_names(module: &mut Module) -> Result<()> {
    let function = module.functions()[0];
    for scope in
        [module.uniformity(function), module.subgroup_uniformity(function), module.quad_uniformity(function)]
    {
        let uniform = module.function(function).body().filter(|inst| scope.is_uniform(inst.id));
        log::warn!("[{}]", Vec::from_iter(uniform.filter_map(|inst| module.name(inst.id))).join(" "));
    }
    Ok(())
}

/// Puts a declared instruction before each return, with the text as its operand.
#[pass(preserves = ControlFlow)]
pub fn make(module: &mut Module, name: String, text: String) -> Result<()> {
    module.rewrite([Op::Return], |b, _| {
        b.emit_declared(&name, Id::NONE, &[], &encode_string(&text)).map(|_| Rewrite::Keep)
    })
}

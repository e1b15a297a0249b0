//! Passes that show the driver's tests what reaches a plugin, and what comes back from one.

use spvforge_plugin_api::prelude::*;

/// Logs its options.
#[pass(preserves = Everything)]
fn echo(
    _module: &mut Module,
    flag: bool,
    /// How many.
    #[option(default = 3)]
    count: u32,
    #[option(default = 0.5)] scale: f64,
    #[option(default = "plain")] text: String,
    names: Vec<String>,
    #[option(default = "calm", choices = ["calm", "wild"])] mood: String,
) -> Result<()> {
    log::warn!("{flag} {count} {scale:?} {text:?} {names:?} {mood}");
    Ok(())
}

/// Logs at two levels.
#[pass(preserves = Everything)]
fn chatter(_module: &mut Module) -> Result<()> {
    log::warn!("take care");
    log::info!("by the way");
    Ok(())
}

/// Returns an error.
#[pass]
fn give_up(_module: &mut Module) -> Result<()> {
    Err(Error::new("this is beyond me"))
}

/// Panics if the module has an `OpConstant`.
#[pass]
fn panic_on_constant(module: &mut Module) -> Result<()> {
    let globals = module.children(section::GLOBALS);
    assert!(globals.iter().all(|&id| module.op(id) != Op::Constant), "a constant!");
    Ok(())
}

export_plugin!("fixture", [echo, chatter, give_up, panic_on_constant]);

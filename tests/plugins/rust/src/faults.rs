//! What ends or stalls a whole process.

use std::hint::black_box;

use spvforge_plugin_api::prelude::*;

/// Does so on a module that has an `OpConstant`.
#[pass]
pub fn misbehave(
    module: &mut Module,
    #[option(default = "abort", choices = ["abort", "overflow", "spin", "sleep", "exit", "hoard"])]
    how: String,
) -> Result<()> {
    match &*how {
        _ if module.globals(Op::Constant).is_empty() => {}
        "abort" => std::process::abort(),
        "overflow" => _ = descend(0),
        "spin" => while black_box(true) {},
        "sleep" => std::thread::sleep(std::time::Duration::from_secs(100)),
        "exit" => std::process::exit(0),
        _ => drop(black_box(vec![1_u8; 1 << 60])),
    }
    Ok(())
}

fn descend(depth: u64) -> u64 {
    if black_box(true) { black_box(descend(black_box([depth; 64])[0] + 1)) + 1 } else { depth }
}

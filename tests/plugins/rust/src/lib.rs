//! Passes that show the driver's tests what reaches a plugin, and what comes back from one.

mod faults;
mod platform;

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

/// Puts all that comes between the first division and the last store of each function behind a test of the divisor.
#[pass]
fn skip_division(module: &mut Module) -> Result<()> {
    for function in module.functions() {
        let head = module.entry_block(function);
        let Some(division) = module.insts(head).find(|inst| inst.op == Op::UDiv) else { continue };
        let (division, [_, divisor]) = (division.id, division.operands());
        let store = module.insts(head).filter(|inst| inst.op == Op::Store).last().map(|inst| inst.id);
        let (join, arm) = (module.split_block(store.expect("a store")), module.split_block(division));
        module.add_branch(arm, join, division);
        let mut b = module.builder(At::EndOf(head), division);
        let zero = b.uint(0);
        let is_safe = b.compare(Op::INotEqual, divisor, zero);
        b.emit(Op::SelectionMerge, Id::NONE, &[join], &[0]);
        b.emit(Op::BranchConditional, Id::NONE, &[is_safe, arm, join], &[]);
        module.repair_ssa(function)?;
    }
    Ok(())
}

/// Makes derivatives fine, and forgets their capability.
#[pass]
fn sharpen(module: &mut Module, undo: bool, unsound: bool) -> Result<()> {
    let (old, new) = if undo { (Op::DPdxFine, Op::DPdx) } else { (Op::DPdx, Op::DPdxFine) };
    module.rewrite([old], |b, inst| {
        Ok(Rewrite::Replace(b.emit(if unsound { Op::SNegate } else { new }, inst.ty, &[inst.p()], &[])))
    })
}

/// Subtracts where it should add, which leaves a valid module.
#[pass]
fn miscount(module: &mut Module) -> Result<()> {
    module.rewrite([Op::IAdd], |b, inst| {
        Ok(Rewrite::Replace(b.binary(Op::ISub, inst.operand1(), inst.operand2())))
    })
}

export_plugin!(
    "fixture",
    [
        echo,
        chatter,
        give_up,
        panic_on_constant,
        skip_division,
        sharpen,
        miscount,
        faults::misbehave,
        platform::collections,
        platform::ask,
        platform::uniform_names,
        platform::make
    ],
    analyses = platform::ANALYSES
);

//! Instruments a shader to count the instructions that it executes.

use spvforge_plugin_api::prelude::*;

export_plugin!("counter", [count]);

/// Makes each invocation add the number of instructions that it executed to the first word of a new buffer.
///
/// Phis, variables, merge instructions and debug information are not executed, and do not count.
#[pass(preserves = ControlFlow)]
fn count(
    module: &mut Module,
    /// The buffer's binding, in descriptor set 0.
    #[option(default = 15)]
    binding: u32,
) -> Result<()> {
    let (uint, zero) = (module.int_type(32, false), module.uint(0));
    let (private, end) = (StorageClass::Private, At::EndOf(section::GLOBALS));
    let tally_type = module.pointer_type(private, uint);
    let tally = module.insert(end, Id::NONE, Op::Variable, tally_type, &[zero], &[private.0]);
    let buffer = module.add_storage_buffer(0, binding, uint, &[]);
    let word_type = module.pointer_type(module.storage_buffer_class(), uint);
    let entry_points: Vec<Id> = module.insts(section::ENTRY_POINTS).map(|entry| entry.args[0]).collect();

    for function in module.functions() {
        for block in module.blocks(function) {
            let is_executed = |inst: &Inst<'_>| {
                !inst.has(flag::DEBUG)
                    && !matches!(inst.op, Op::Phi | Op::Variable | Op::SelectionMerge | Op::LoopMerge)
            };
            let executed = module.insts(block).filter(is_executed).count() as u32;
            let ends_invocation = match module.terminator(block).op {
                Op::Return => entry_points.contains(&function),
                op => matches!(op, Op::Kill | Op::TerminateInvocation),
            };
            let (executed, scope, at) =
                (module.uint(executed), module.uint(Scope::Device.0), module.before_exit(block));
            let mut b = module.builder(at, Id::NONE);
            let before = b.load(tally);
            let after = b.binary(Op::IAdd, before, executed);
            b.store(tally, after);
            if ends_invocation {
                let word = b.emit(Op::AccessChain, word_type, &[buffer, zero], &[]);
                b.emit(Op::AtomicIAdd, uint, &[word, scope, zero, after], &[]);
            }
        }
    }
    Ok(())
}

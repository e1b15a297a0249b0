//! In a kernel, a pointer is aligned as its type is unless something says otherwise.

use spvforge_plugin_api::Layout;
use spvforge_plugin_api::grammar::MemoryAccess;
use spvforge_plugin_api::prelude::*;

/// Drops the alignments of a kernel's loads, stores, variables and parameters that their types imply.
#[pass(preserves = ControlFlow)]
pub fn drop_implied_alignments(module: &mut Module) -> Result<()> {
    if module.is_shader() {
        return Ok(());
    }
    let mut pointers = module.globals(Op::Variable);
    for function in module.functions() {
        pointers.extend(module.parameters(function).into_iter().chain(module.function(function).variables()));
    }
    for pointer in pointers {
        let stated = module.decoration_value(pointer, Decoration::Alignment);
        if stated.is_some_and(|stated| is_implied(module, pointer, stated)) {
            module.undecorate(pointer, Decoration::Alignment);
        }
    }
    module.rewrite([Op::Load, Op::Store], |b, access| {
        let operands = MemoryOperands::of(access);
        let says_no_more = access.memory_access() == MemoryAccess::Aligned;
        if says_no_more && operands.alignment.is_some_and(|stated| is_implied(b, access.pointer(), stated)) {
            operands.aligned(None).set_on(b, access.id);
        }
        Ok(Rewrite::Keep)
    })
}

fn is_implied(module: &Module, pointer: Id, alignment: u32) -> bool {
    let held = module.pointee(module.ty(pointer)).and_then(|held| module.numeric(held));
    held.is_some_and(|held| {
        held.kind != Kind::Bool
            && Layout::vector((held.width / 8).into(), held.lanes).alignment == alignment.into()
    })
}

//! Merges the types that become equal once their operands are constants, as cooperative matrices may.
//!
//! SPIR-V forbids declaring such a type twice, which is what sharing equal constants would lead to.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::prelude::*;

use crate::support::contents::Contents;

pub(super) fn merge_equal(module: &mut Module) {
    let is_sized_by_constant =
        |inst: Inst<'_>| is_unique(&inst) && inst.args.iter().any(|&arg| module.is_constant(arg));
    if module.has(section::GLOBALS, flag::FROZEN) || !module.insts(section::GLOBALS).any(is_sized_by_constant)
    {
        return;
    }
    let contents = Contents::of(module);
    if !contents.frozen.is_empty() {
        return;
    }
    let (mut first_of, mut merged) = (FxHashMap::default(), IdMap::default());
    for id in module.children(section::GLOBALS) {
        let inst = module.inst(id);
        if !is_unique(&inst) || inst.has(flag::OTHER_DECORATION) {
            continue;
        }
        let by_value =
            |&arg: &Id| module.scalar(arg).map_or((arg, None), |value| (module.ty(arg), Some(value)));
        let key = (inst.op, Vec::from_iter(inst.args.iter().map(by_value)), inst.literals.to_vec());
        let first = *first_of.entry(key).or_insert(id);
        if first != id {
            // This may make function types equal, and those come later.
            module.replace_uses(id, first);
            merged.insert(id, first);
        }
    }
    contents.drop_merged_types(module, &merged);
}

/// Whether it is a type that a module may declare only once.
pub(super) fn is_unique(inst: &Inst<'_>) -> bool {
    inst.op.is_type()
        && inst.op.has_result()
        && !matches!(
            inst.op,
            Op::TypeArray
                | Op::TypeRuntimeArray
                | Op::TypeNodePayloadArrayAMDX
                | Op::TypeStruct
                | Op::TypePointer
                | Op::TypeUntypedPointerKHR
        )
}

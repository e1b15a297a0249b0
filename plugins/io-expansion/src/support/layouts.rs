//! Types with an explicit layout.

use spvforge_plugin_api::prelude::*;

/// An array with this stride. It has no length if `length` is none.
pub fn strided_array(module: &mut Module, element: Id, length: Option<Id>, stride: u32) -> Id {
    let op = if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
    let array = module.insert(
        At::EndOf(section::GLOBALS),
        Id::NONE,
        op,
        Id::NONE,
        &[&[element], length.as_slice()].concat(),
        &[],
    );
    module.decorate(array, Decoration::ArrayStride, &[stride]);
    array
}

/// A `Block` or `BufferBlock` of members at these offsets, each with all of `shared`.
pub fn block_type(module: &mut Module, kind: Decoration, members: &[(Id, u32)], shared: &[Decoration]) -> Id {
    let member_types: Vec<Id> = members.iter().map(|member| member.0).collect();
    let block =
        module.insert(At::EndOf(section::GLOBALS), Id::NONE, Op::TypeStruct, Id::NONE, &member_types, &[]);
    module.decorate(block, kind, &[]);
    let mut decorate = |literals: &[u32]| {
        module.insert(At::NoteOn(block), Id::NONE, Op::MemberDecorate, Id::NONE, &[], literals)
    };
    for (index, &(_, offset)) in (0..).zip(members) {
        decorate(&[index, Decoration::Offset.0, offset]);
        shared.iter().for_each(|decoration| _ = decorate(&[index, decoration.0]));
    }
    block
}

//! Declaring a shader's buffers, and types with an explicit layout.

use spvforge_grammar::{Decoration, Op, StorageClass};

use crate::{Id, Module};

impl Module {
    /// Declares a storage buffer whose one member has the type `contents` and these decorations, and returns its
    /// variable. The host lists it in the entry points that come to use it.
    pub fn add_storage_buffer(
        &mut self,
        set: u32,
        binding: u32,
        contents: Id,
        decorations: &[Decoration],
    ) -> Id {
        let class = self.storage_buffer_class();
        let kind = if class == StorageClass::Uniform { Decoration::BufferBlock } else { Decoration::Block };
        let block = self.add_block_type(kind, &[(contents, 0)], decorations);
        let ty = self.pointer_type(class, block);
        let variable = self.add_global(Op::Variable, ty, &[], &[class.0]);
        self.decorate(variable, Decoration::DescriptorSet, &[set]);
        self.decorate(variable, Decoration::Binding, &[binding]);
        variable
    }

    /// The class of a new storage buffer, which is `Uniform` before SPIR-V 1.3.
    pub fn storage_buffer_class(&self) -> StorageClass {
        if self.version() < (1, 3) { StorageClass::Uniform } else { StorageClass::StorageBuffer }
    }

    /// A new array type with this stride in bytes. Without a `length` it is a runtime array.
    pub fn add_array_type(&mut self, element: Id, length: Option<Id>, stride: u32) -> Id {
        let op = if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
        let args = [&[element], length.as_slice()].concat();
        let array = self.add_global(op, Id::NONE, &args, &[]);
        self.decorate(array, Decoration::ArrayStride, &[stride]);
        array
    }

    /// A new `Block` or `BufferBlock` of members with these types and offsets, each with all of `shared`.
    pub fn add_block_type(&mut self, kind: Decoration, members: &[(Id, u32)], shared: &[Decoration]) -> Id {
        let types: Vec<Id> = members.iter().map(|member| member.0).collect();
        let block = self.add_global(Op::TypeStruct, Id::NONE, &types, &[]);
        self.decorate(block, kind, &[]);
        let mut decorate = |literals: &[u32]| self.add_note(block, Op::MemberDecorate, &[], literals);
        for (index, &(_, offset)) in (0..).zip(members) {
            decorate(&[index, Decoration::Offset.0, offset]);
            shared.iter().for_each(|decoration| decorate(&[index, decoration.0]));
        }
        block
    }
}

//! Variables: what each storage class may hold, and how it must be decorated.

use spvforge_ir::grammar::{BuiltIn, Capability as C, Decoration, Dim, Op, Operands, StorageClass as S};
use spvforge_ir::{Id, Inst, section};

use crate::Relaxation;
use crate::context::{Context, Decorations, Type, holds};
use crate::fault::{Check, fail, require};

const RUNTIME_ARRAYS: &str = "OpTypeRuntimeArray-04680";

struct Variable<'c, 'm> {
    cx: &'c Context<'m>,
    class: S,
    data: &'c Type,
    /// The data without one level of array, which makes an array of resources.
    resource: &'c Type,
    decorations: &'c Decorations,
}

pub(crate) fn check(cx: &Context<'_>, id: Id, inst: Inst<'_>) -> Check {
    let (class, data, pointer) = (inst.storage_class(), cx.data_type(id), cx.ty(inst.ty));
    let variable =
        Variable { cx, class, data, resource: cx.without_array(data), decorations: cx.decorations(id) };
    let pointer_op = if inst.op == Op::Variable { Op::TypePointer } else { Op::TypeUntypedPointerKHR };
    require(
        pointer.op == pointer_op,
        "its type must be a pointer, which is untyped just if the variable is",
    )?;
    require(pointer.class == Some(class), "its storage class is not that of its type")?;
    require(
        class != S::Function || cx.module.parent(id) != section::GLOBALS,
        "a Function variable must be in a function",
    )?;
    require(
        !matches!(class, S::Generic | S::PhysicalStorageBuffer),
        "no variable can be in this storage class",
    )?;
    inst.initializer().map_or(Ok(()), |value| variable.check_initializer(value))?;
    if data.id.is_none() {
        require(inst.args.is_empty(), "its data type is no type")?;
        return variable.check_without_type();
    }
    if data.holds & !holds::MATRIX != 0 {
        variable.check_bools()?;
        variable.check_pointers()?;
        variable.check_narrow_numbers()?;
        variable.check_cooperative_types()?;
    }
    if class == S::TileAttachmentQCOM {
        variable.check_tile_attachment()?;
    }
    if cx.is_vulkan() {
        variable.check_runtime_arrays()?;
        variable.check_resource()?;
    }
    Ok(())
}

impl Variable<'_, '_> {
    fn is_private(&self) -> bool {
        matches!(self.class, S::Function | S::Private)
    }

    fn is_heap(&self) -> bool {
        matches!(self.decorations.built_in, Some(BuiltIn::SamplerHeapEXT | BuiltIn::ResourceHeapEXT))
    }

    fn check_initializer(&self, value: Id) -> Check {
        let cx = self.cx;
        let is_global_variable = cx.is_variable(value) && cx.place(value) != 0;
        require(
            cx.is_constant(value) || is_global_variable,
            "its initializer must be a constant or a global variable",
        )?;
        require(cx.module.ty(value) == self.data.id, "its initializer has the wrong type")?;
        require(!self.decorations.is_imported, "an imported variable cannot have an initializer")?;
        require(
            !matches!(self.class, S::Input | S::PushConstant | S::TaskPayloadWorkgroupEXT),
            "a variable of this storage class cannot have an initializer",
        )?;
        if self.class == S::Workgroup {
            let is_null = cx.module.op(value) == Op::ConstantNull;
            return cx.vulkan(
                is_null,
                "OpVariable-04734",
                "a Workgroup variable's initializer must be OpConstantNull",
            );
        }
        cx.vulkan(
            self.is_private() || self.class == S::Output,
            "OpVariable-04651",
            "only Output, Private, Function and Workgroup variables may have an initializer",
        )
    }

    fn check_without_type(&self) -> Check {
        let cx = self.cx;
        require(
            !self.is_private() && self.class != S::Workgroup,
            "in this storage class it needs a data type",
        )?;
        cx.vulkan(self.class == S::UniformConstant, "OpUntypedVariableKHR-11167", "it needs a data type")?;
        cx.vulkan(
            self.is_heap(),
            "OpUntypedVariableKHR-11347",
            "it needs a data type, unless it is a descriptor heap",
        )
    }

    fn check_bools(&self) -> Check {
        let is_built_in = self.decorations.built_in.is_some() || self.data.holds(holds::BUILT_IN);
        match self.class {
            _ if !self.data.holds(holds::BOOL) || self.is_private() => Ok(()),
            S::Input | S::Output => self.cx.everywhere(
                is_built_in,
                "Input-07290",
                "only a built-in input or output may hold a bool",
            ),
            S::Uniform
            | S::StorageBuffer
            | S::PushConstant
            | S::ShaderRecordBufferKHR
            | S::AtomicCounter
            | S::Image => fail("a bool has no size, so memory that others can see cannot hold one"),
            _ => Ok(()),
        }
    }

    fn check_pointers(&self) -> Check {
        let cx = self.cx;
        let logical = holds::STORAGE_POINTER | holds::WORKGROUP_POINTER | holds::OTHER_POINTER;
        if !self.data.holds(logical)
            || !cx.is_logical(self.class)
            || cx.rules.allows(Relaxation::LogicalPointers)
        {
            return Ok(());
        }
        require(
            !self.data.holds(holds::OTHER_POINTER),
            "it can hold logical pointers only into StorageBuffer and Workgroup",
        )?;
        let is_shared = self.data.holds(holds::WORKGROUP_POINTER);
        cx.need(
            &[if is_shared { C::VariablePointers } else { C::VariablePointersStorageBuffer }],
            "holding such a pointer",
        )?;
        require(self.is_private(), "only Function and Private variables may hold logical pointers")
    }

    fn check_narrow_numbers(&self) -> Check {
        let cx = self.cx;
        if matches!(self.class, S::Input | S::Output) {
            cx.vulkan(
                !self.data.holds(holds::LONG_VECTOR),
                "",
                "an input or output cannot hold a vector of more than 4 components",
            )?;
            cx.vulkan(
                !self.data.holds(holds::BFLOAT),
                "OpTypeFloat-10370",
                "an input or output cannot hold BFloat16",
            )?;
            cx.vulkan(
                !self.data.holds(holds::FLOAT8),
                "OpTypeFloat-10823",
                "an input or output cannot hold 8-bit floats",
            )?;
        }
        let (data, class) = match self.data.class {
            Some(class) => (cx.ty(self.data.pointee), class),
            None => (self.data, self.class),
        };
        let is_buffer_block = cx.decorations(data.element).has(Decoration::BufferBlock);
        let class = if class == S::Uniform && is_buffer_block { S::StorageBuffer } else { class };
        for (bits, arithmetic) in
            [(holds::INT8, C::Int8), (holds::INT16, C::Int16), (holds::FLOAT16, C::Float16)]
        {
            if data.holds(cx.storage_only & bits) {
                let storage = storage_capability(class, if bits == holds::INT8 { 8 } else { 16 });
                let either: Vec<C> = storage.into_iter().chain([arithmetic]).collect();
                cx.need(&either, format_args!("so narrow a number in {class} memory"))?;
            }
        }
        Ok(())
    }

    fn check_cooperative_types(&self) -> Check {
        let (cx, data) = (self.cx, self.data);
        let is_vector_bound = data.holds(holds::VECTOR_ID) && cx.is_vulkan() && !cx.has(C::LongVectorEXT);
        require(
            self.is_private() || !(data.holds(holds::COOPERATIVE_MATRIX) || is_vector_bound),
            "only Function and Private variables may hold cooperative types",
        )?;
        cx.vulkan(
            !data.holds(holds::SPECIALIZED_VECTOR)
                || !data.holds(holds::BLOCK)
                || !matches!(self.class, S::Uniform | S::StorageBuffer | S::PushConstant | S::Workgroup),
            "Function-12294",
            "a block cannot hold a vector whose length is a specialization constant",
        )
    }

    fn check_runtime_arrays(&self) -> Check {
        let cx = self.cx;
        if self.data.op == Op::TypeRuntimeArray {
            let is_resource = matches!(self.class, S::StorageBuffer | S::Uniform | S::UniformConstant);
            return cx.vulkan(
                is_resource && cx.has(C::RuntimeDescriptorArray),
                RUNTIME_ARRAYS,
                "only an array of resources may be unsized, with the capability RuntimeDescriptorArray",
            );
        }
        if !self.data.holds(holds::RUNTIME_ARRAY) || self.data.op != Op::TypeStruct {
            return Ok(());
        }
        let last = cx.module.args(self.data.id).last().map(|&member| cx.module.op(member));
        let is_buffer = matches!(self.class, S::StorageBuffer | S::Uniform);
        cx.vulkan(
            is_buffer || last != Some(Op::TypeRuntimeArray),
            RUNTIME_ARRAYS,
            "only a buffer may end in a runtime array",
        )
    }

    fn check_resource(&self) -> Check {
        let (cx, resource) = (self.cx, self.resource);
        let is_block = cx.decorations(resource.id).has(Decoration::Block);
        if matches!(self.class, S::Uniform | S::StorageBuffer | S::UniformConstant) && !self.is_heap() {
            let is_bound =
                self.decorations.has(Decoration::DescriptorSet) && self.decorations.has(Decoration::Binding);
            cx.vulkan(
                is_bound || cx.is_before_legalisation(),
                "UniformConstant-06677",
                "a resource needs a DescriptorSet and a Binding",
            )?;
        }
        if !matches!(self.class, S::Input | S::Output) {
            let is_invariant = self.data.holds(holds::INVARIANT)
                && cx.members(self.data.id).any(|(_, it)| it.has(Decoration::Invariant));
            cx.vulkan(
                !is_invariant,
                "Invariant-04677",
                "only the members of inputs and outputs may be Invariant",
            )?;
        }
        match self.class {
            S::UniformConstant => cx.vulkan(
                resource.holds(holds::DESCRIPTOR)
                    && resource.element == resource.id
                    && resource.op != Op::TypeStruct
                    || self.is_heap(),
                "UniformConstant-04655",
                "a UniformConstant variable must be an image, a sampler or the like, or an array of them",
            ),
            S::Uniform | S::StorageBuffer => {
                cx.vulkan(
                    resource.op == Op::TypeStruct,
                    "Uniform-06807",
                    "a buffer must be a struct or an array of structs",
                )?;
                cx.vulkan(
                    is_block || self.class == S::Uniform,
                    "PushConstant-06675",
                    "its struct must be decorated Block",
                )?;
                cx.vulkan(
                    cx.is_block(resource.id),
                    "Uniform-06676",
                    "its struct must be decorated Block or BufferBlock",
                )
            }
            S::PushConstant => {
                cx.vulkan(
                    self.data.op == Op::TypeStruct,
                    "PushConstant-06808",
                    "push constants must be a struct",
                )?;
                cx.vulkan(is_block, "PushConstant-06675", "its struct must be decorated Block")
            }

            _ => Ok(()),
        }
    }

    fn check_tile_attachment(&self) -> Check {
        let (cx, image) = (self.cx, self.cx.module.inst(self.data.id));
        cx.everywhere(
            image.op != Op::TypeImage || image.dim() == Dim::Dim2D,
            "OpTypeImage-10693",
            "a tile attachment must be 2D",
        )?;
        cx.everywhere(
            self.decorations.has(Decoration::DescriptorSet) && self.decorations.has(Decoration::Binding),
            "TileAttachmentQCOM-10695",
            "a tile attachment needs a DescriptorSet and a Binding",
        )
    }
}

/// The capability that lets a shader keep numbers of 8 or 16 bits there.
pub(crate) fn storage_capability(class: S, width: u32) -> Option<C> {
    let [narrow, wide] = match class {
        S::StorageBuffer | S::PhysicalStorageBuffer => {
            [C::StorageBuffer8BitAccess, C::StorageBuffer16BitAccess]
        }
        S::Uniform => [C::UniformAndStorageBuffer8BitAccess, C::UniformAndStorageBuffer16BitAccess],
        S::PushConstant => [C::StoragePushConstant8, C::StoragePushConstant16],
        S::Workgroup => {
            [C::WorkgroupMemoryExplicitLayout8BitAccessKHR, C::WorkgroupMemoryExplicitLayout16BitAccessKHR]
        }
        S::Input | S::Output if width == 16 => return Some(C::StorageInputOutput16),
        _ => return None,
    };
    Some(if width == 8 { narrow } else { wide })
}

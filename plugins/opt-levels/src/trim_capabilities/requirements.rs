//! The capabilities that a module may need. Where any one of several would do, all count.

use spvforge_plugin_api::capabilities::{DESCRIPTOR_INDEXING, DYNAMIC_INDEXING, STORAGE_8, STORAGE_16};
use spvforge_plugin_api::grammar::{
    AddressingModel, Category, ImageFormat, OperandCursor, OperandKind, string_words,
};
use spvforge_plugin_api::prelude::*;

use super::Capabilities;
use super::narrow_types::NarrowTypes;
use Capability as C;

pub(super) const DOT_PRODUCT: &[C] =
    &[C::DotProduct, C::DotProductInputAll, C::DotProductInput4x8Bit, C::DotProductInput4x8BitPacked];
const WITHOUT_FORMAT: &[C] = &[C::StorageImageReadWithoutFormat, C::StorageImageWriteWithoutFormat];
const MULTISAMPLED: &[C] = &[C::StorageImageMultisample, C::ImageMSArray];
const OF_DIMENSION: [(Dim, &[C]); 5] = [
    (Dim(0), &[C::Sampled1D, C::Image1D]),
    (Dim::Cube, &[C::SampledCubeArray, C::ImageCubeArray]),
    (Dim::Rect, &[C::SampledRect, C::ImageRect]),
    (Dim::Buffer, &[C::SampledBuffer, C::ImageBuffer]),
    (Dim::SubpassData, &[C::InputAttachment]),
];
const OF_SCALAR: [(Op, u32, &[C]); 3] = [
    (Op::TypeInt, 64, &[C::Int64, C::Int64Atomics]),
    (Op::TypeFloat, 16, &[C::Float16Buffer]),
    (Op::TypeFloat, 64, &[C::Float64]),
];
const OF_SCOPE: [(Scope, &[C]); 3] = [
    (Scope::Device, &[C::VulkanMemoryModelDeviceScope]),
    (Scope::Subgroup, &[C::GroupNonUniform]),
    (Scope::ShaderCallKHR, &[C::RayTracingKHR]),
];
const OTHERS: &[C] = &[
    C::Int8,
    C::Int16,
    C::Float16,
    C::Vector16,
    C::StorageImageExtendedFormats,
    C::ImageGatherExtended,
    C::PhysicalStorageBufferAddresses,
    C::RayQueryKHR,
    C::RayTraversalPrimitiveCullingKHR,
    C::Linkage,
];

/// Whether [`find`] knows what needs the capability beyond what the grammar says.
pub(super) fn covers(capability: &Capability) -> bool {
    [
        STORAGE_8,
        STORAGE_16,
        DOT_PRODUCT,
        DESCRIPTOR_INDEXING,
        DYNAMIC_INDEXING,
        WITHOUT_FORMAT,
        MULTISAMPLED,
        OTHERS,
    ]
    .into_iter()
    .chain(OF_DIMENSION.map(|row| row.1))
    .chain(OF_SCALAR.map(|row| row.2))
    .chain(OF_SCOPE.map(|row| row.1))
    .any(|group| group.contains(capability))
}

/// `None` if an operand is not in the grammar.
pub(super) fn find(module: &Module) -> Option<Capabilities> {
    let mut finder = Finder {
        module,
        wanted: Capabilities::default(),
        cursor: OperandCursor::default(),
        elements: IdSet::default(),
    };
    let mut narrow_types = NarrowTypes::find(module);
    let mut pending: Vec<Id> = (section::EXTENSIONS.0..=section::TRAILER.0).map(Id).collect();
    while let Some(container) = pending.pop() {
        for inst in module.insts(container) {
            pending.extend(inst.first_child.some().map(|_| inst.id));
            finder.add_listed(&inst)?;
            finder.add_unlisted(&inst);
            finder.add_scopes(&inst);
            narrow_types.visit(module, &inst);
            if inst.has(flag::OTHER_DECORATION | flag::NON_UNIFORM) {
                module
                    .notes(inst.id)
                    .into_iter()
                    .try_for_each(|note| finder.add_listed(&module.inst(note)))?;
            }
        }
    }
    if finder.wanted.contains(&C::DotProduct) {
        finder.wanted.extend(DOT_PRODUCT);
    }
    // The flags of a ray are a value.
    if finder.wanted.contains(&C::RayQueryKHR) || finder.wanted.contains(&C::RayTracingKHR) {
        finder.wanted.insert(C::RayTraversalPrimitiveCullingKHR);
    }
    if module.inst(section::ENTRY_POINTS).first_child.is_none() {
        finder.wanted.insert(C::Linkage);
    }
    // Modules that are linked must have one addressing model.
    if finder.wanted.contains(&C::Linkage) {
        finder.wanted.insert(C::PhysicalStorageBufferAddresses);
    }
    finder.wanted.extend(narrow_types.wanted(module));
    Some(finder.wanted)
}

struct Finder<'m> {
    module: &'m Module,
    wanted: Capabilities,
    cursor: OperandCursor,
    /// The element types seen so far. Asking about a struct reads the decorations of all its members.
    elements: IdSet,
}

impl Finder<'_> {
    fn add_listed(&mut self, inst: &Inst<'_>) -> Option<()> {
        // What a vendor's instruction needs is not known here.
        inst.op.is_known().then_some(())?;
        self.wanted.extend(inst.op.capabilities());
        if matches!(inst.op, Op::Switch | Op::Constant | Op::SpecConstant) {
            return Some(());
        }
        let mut literals = inst.literals;
        self.cursor.start(inst.op);
        // Ids cannot be skipped for ever: each is counted, and a note leaves out its target.
        let mut ids_left = inst.args.len() + 1;
        while let Some(&word) = literals.first() {
            let kind = self.cursor.next_kind()?;
            match kind {
                _ if kind.is_id() => {
                    ids_left = ids_left.checked_sub(1)?;
                    continue;
                }
                OperandKind::LiteralExtInstInteger => {
                    let set = self.module.import_set(inst.set());
                    if !set.is_non_semantic() {
                        self.wanted.extend(set.instruction(word)?.capabilities());
                    }
                    self.cursor.ext_inst(set, word).then_some(())?;
                }
                OperandKind::LiteralSpecConstantOpInteger => {
                    self.wanted.extend(Op(word as u16).capabilities());
                    self.cursor.spec_op(Op(word as u16)).then_some(())?;
                }
                // It can be changed, if nothing else needs such addresses.
                OperandKind::AddressingModel if word == AddressingModel::PhysicalStorageBuffer64.0 => {}
                _ if kind.is_enum() => self.add_enumerant(kind, word)?,
                _ => {}
            }
            let length = if kind == OperandKind::LiteralString { string_words(literals)? } else { 1 };
            literals = &literals[length..];
        }
        Some(())
    }

    fn add_enumerant(&mut self, kind: OperandKind, word: u32) -> Option<()> {
        if kind.category() == Category::BitEnum {
            for bit in (0..u32::BITS).map(|position| 1 << position).filter(|bit| word & bit != 0) {
                self.wanted.extend(kind.enumerant(bit)?.capabilities());
            }
        } else {
            self.wanted.extend(kind.enumerant(word)?.capabilities());
        }
        self.cursor.enumerant(kind, word).then_some(())
    }

    /// A scope is a value, also in the operands of an access. Any operand that might be one counts.
    fn add_scopes(&mut self, inst: &Inst<'_>) {
        let module = self.module;
        let may_have_scope = inst.op.operands().iter().any(|spec| match spec.kind {
            OperandKind::IdScope => true,
            OperandKind::MemoryAccess | OperandKind::ImageOperands => {
                inst.has(flag::WRITES) && inst.has(flag::CONVERGENT)
            }
            _ => false,
        });
        let operands = inst.args.iter().copied().filter(|_| may_have_scope);
        for operand in operands.chain(module.decoration_args(inst.id)) {
            // Only a constant can be one in a shader.
            if module.type_of(operand).op == Op::TypeInt && (module.is_global(operand) || !module.is_shader())
            {
                let rows =
                    OF_SCOPE.iter().filter(|row| module.index(operand).is_none_or(|scope| scope == row.0.0));
                self.wanted.extend(rows.flat_map(|row| row.1));
            }
        }
    }

    fn add_unlisted(&mut self, inst: &Inst<'_>) {
        let mut want_if =
            |holds: bool, capabilities: &[C]| self.wanted.extend(capabilities.iter().filter(|_| holds));
        match (inst.op, inst.literals) {
            (Op::TypeInt | Op::TypeFloat, &[width, ..]) => {
                OF_SCALAR.iter().for_each(|row| want_if((row.0, row.1) == (inst.op, width), row.2));
            }
            (Op::TypeVector, &[lanes]) => want_if(lanes > 4, &[C::Vector16]),
            (Op::TypeVectorIdEXT, _) => want_if(true, &[C::Vector16]),
            (Op::TypeImage, _) => {
                OF_DIMENSION.iter().for_each(|row| want_if(row.0 == inst.dim(), row.1));
                want_if(inst.ms() != 0, MULTISAMPLED);
                want_if(inst.sampled() != 1 && inst.image_format() == ImageFormat::Unknown, WITHOUT_FORMAT);
            }
            (Op::TypeArray | Op::TypeRuntimeArray, _)
                if self.elements.insert(inst.element_type())
                    && may_be_descriptor(self.module, inst.element_type()) =>
            {
                want_if(true, DESCRIPTOR_INDEXING);
                want_if(true, DYNAMIC_INDEXING);
            }
            // Drivers tie more of a gather to it than its offsets.
            (op, _) if op.is_gather() => want_if(true, &[C::ImageGatherExtended]),
            _ => {}
        }
    }
}

fn may_be_descriptor(module: &Module, ty: Id) -> bool {
    match module.op(ty) {
        Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix | Op::TypePointer => {
            false
        }
        // The innermost array of a nest answers for it.
        Op::TypeArray | Op::TypeRuntimeArray => false,
        Op::TypeStruct => module.as_type(ty).is_block(),
        _ => true,
    }
}

//! Types, constants and variables, in their order. A specialization constant is computed like any instruction.

use std::cell::OnceCell;
use std::rc::Rc;

use spvforge_ir::grammar::{Decoration, LinkageType, Op, Operands, StorageClass, Types as _};
use spvforge_ir::{Id, Inst, OPAQUE_OP, flag, section};

use super::notes::Notes;
use super::ports::{self, Port};
use super::steps::{Action, Slot};
use super::types::{Field, Placement, Row, Shape, TypeId, Types};
use super::{Builder, Specialization, View};
use crate::address::{ELEMENT_STRIDE, Owner};
use crate::cell::{Cell, Scalar};
use crate::compute::{Arithmetic, Span};
use crate::fault::Stop;
use crate::inputs::{Declared, ResourceName};
use crate::random::Seed;

/// Of an array of descriptors that states no length.
const UNSIZED_DESCRIPTORS: u64 = 1024;

type Ports = Rc<[(Port, Field)]>;

pub struct Global {
    pub class: StorageClass,
    pub ty: TypeId,
    /// What the host binds to it. Otherwise its memory is the module's.
    pub resource: Option<ResourceName>,
    pub initial: Initial,
    pub is_volatile: bool,
    pub align: u64,
    /// Work-group blocks all begin at one address.
    pub is_overlaid: bool,
    pub is_per_vertex: bool,
    pub placement: Placement,
    blend_index: u8,
    ports: [OnceCell<Ports>; 2],
}

#[derive(Clone, Copy)]
pub enum Initial {
    Undefined,
    Zero,
    Value(Slot),
}

impl Global {
    pub fn ports(&self, types: &Types, is_arrayed: bool) -> Result<Ports, Stop> {
        let known = &self.ports[usize::from(is_arrayed)];
        if let Some(ports) = known.get() {
            return Ok(ports.clone());
        }
        let ports = ports::ports(types, self.ty, self.placement, self.blend_index, is_arrayed)?;
        Ok(known.get_or_init(|| ports.into()).clone())
    }
}

#[derive(Clone, Copy)]
pub struct SpecConstant {
    pub id: u32,
    pub scalar: Scalar,
    pub default: u64,
    /// Whether it is the width of a work-group.
    pub is_width: bool,
}

impl Builder<'_> {
    pub(super) fn declare_globals(&mut self, specialization: &Specialization) -> Result<(), Stop> {
        let module = self.module;
        self.widths = self.group_widths();
        for id in module.children(section::GLOBALS).filter(|&id| !module.has(id, flag::DEBUG)) {
            let op = module.op(id);
            if op.is_type() {
                let (slots, constants) = (&self.slots, &self.program.constants);
                let integer = |id: Id| constants.get(slots[id.index()]?.at as usize)?.known();
                self.program.types.declare(module, id, &integer)?;
                self.note_descriptor_array(id);
            } else if op.is_variable() {
                self.declare_variable(id)?;
            } else if op.has_type() && !matches!(op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) {
                // One that cannot be made stops only the runs that use it.
                if self.declare_constant(id, specialization).is_err() {
                    self.slots[id.index()] = None;
                }
            } else if op == OPAQUE_OP {
                return Err(Stop::Unsupported("a declaration that the grammar lacks"));
            }
        }
        Ok(())
    }

    fn declare_constant(&mut self, id: Id, specialization: &Specialization) -> Result<(), Stop> {
        self.current = id;
        let inst = self.module.inst(id);
        let result = self.fresh(self.program.types.cells(self.type_of(id))?)?;
        self.slots[id.index()] = Some(result);
        let mut cell = match inst.op {
            Op::Constant | Op::SpecConstant => {
                Cell::constant(inst.literals.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)))
            }
            Op::ConstantTrue | Op::SpecConstantTrue => Cell::constant(1),
            Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => Cell::constant(0),
            Op::Undef | Op::PoisonKHR => Cell::UNDEFINED,
            Op::ConstantSampler => Cell::constant(inst.literals.iter().copied().fold(Seed(0), Seed::with).0),
            Op::SpecConstantOp => {
                return self
                    .compute(id, Inst { op: Op(inst.opcode() as u16), literals: inst.parameters(), ..inst });
            }
            Op::ConstantComposite | Op::SpecConstantComposite => {
                return self.compute(id, Inst { op: Op::CompositeConstruct, ..inst });
            }
            Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
                return self.compute(id, Inst { op: Op::CompositeConstructReplicateEXT, ..inst });
            }
            _ => return Err(Stop::Unsupported("a constant of an unknown kind")),
        };
        if let Shape::Scalar(scalar) = self.program.types[self.type_of(id)].shape {
            cell.bits &= scalar.mask();
            match scalar.format() {
                Some(format) => self.program.pool.floats.push(format.decode(cell.bits)),
                None => self.program.pool.integers.push(scalar.signed(cell.bits) as u64),
            }
            if let Some(id) = self.module.number(id, Decoration::SpecId) {
                self.program.spec_constants.push(SpecConstant {
                    id,
                    scalar,
                    default: cell.bits,
                    is_width: self.widths.contains(&self.current),
                });
                cell.bits = specialization.get(&id).map_or(cell.bits, |bits| bits & scalar.mask());
            }
        }
        self.program.constants[result.at as usize..][..result.len as usize].fill(cell);
        Ok(())
    }

    pub(super) fn note_spec_case(&mut self, tested: Id, value: Option<u64>) {
        if self.module.op(tested) == Op::SpecConstant {
            self.program.spec_cases.extend(self.module.number(tested, Decoration::SpecId).zip(value));
        }
    }

    fn compute(&mut self, id: Id, inst: Inst<'_>) -> Result<(), Stop> {
        let translated = self.translate(id, inst);
        let steps = std::mem::take(&mut self.program.steps);
        translated?;
        let span = |slot: Slot| Span { start: slot.at as usize, stride: 0, len: slot.len as usize };
        for step in steps {
            let Action::Pure(op) = &step.action else {
                return Err(Stop::Unsupported("a constant of an unknown kind"));
            };
            let args: Vec<Span> = step.args.iter().copied().map(span).collect();
            Arithmetic::default().compute(op, &mut self.program.constants, span(step.result), &args, 0);
        }
        Ok(())
    }

    /// All that an access may assume of a variable's address.
    pub(super) fn alignment(&self, variable: Id, ty: TypeId) -> u64 {
        let by_id = self.module.notes(variable).find(|note| note.decoration() == Decoration::AlignmentId);
        let by_id = by_id.and_then(|note| self.integer(*note.args.first()?));
        let stated = self.module.number(variable, Decoration::Alignment).map(u64::from).or(by_id);
        if self.program.is_kernel { self.program.types[ty].align.max(stated.unwrap_or(1)) } else { u64::MAX }
    }

    /// The type of what a variable holds.
    pub(super) fn data_type(&self, variable: Id) -> Id {
        let inst = self.module.inst(variable);
        let untyped = || if inst.op == Op::UntypedVariableKHR { inst.data_type() } else { None };
        self.module.pointee(inst.ty).or_else(untyped).unwrap_or_default()
    }

    fn declare_variable(&mut self, id: Id) -> Result<(), Stop> {
        let (module, number) = (self.module, self.program.globals.len());
        let (inst, data) = (module.inst(id), self.data_type(id));
        let (class, mut ty) = (inst.storage_class(), self.program.types.of(module, data));
        let resource = self.resource_name(id, class, module.without_arrays(data));
        let mut uniform_bits = if class == StorageClass::PushConstant { u64::MAX } else { 0 };
        if let Some(name) = &resource {
            let (mut elements, mut held) = (1, ty);
            if matches!(name, ResourceName::Buffer { .. } | ResourceName::Handle { .. }) {
                (ty, held, elements) = self.spread_descriptors(ty);
                if elements > 1 && matches!(name, ResourceName::Buffer { .. }) {
                    uniform_bits = !(ELEMENT_STRIDE - 1);
                }
            }
            let (held, may_alias) = (&self.program.types[held], module.is_decorated(id, Decoration::Aliased));
            let bytes =
                if held.size == 0 && held.tail_stride.is_none() { ELEMENT_STRIDE / 2 } else { held.size };
            let declared = Declared { bytes, tail_stride: held.tail_stride, elements, may_alias };
            self.program.resources.entry(name.clone()).or_insert(declared).widen(declared);
        }
        let mut is_volatile = module.is_decorated(id, Decoration::Volatile) && class != StorageClass::Input;
        if let Some(name @ ResourceName::Handle { .. }) = &resource {
            self.program.volatile_images.extend(std::mem::take(&mut is_volatile).then(|| name.clone()));
        }
        let initial = match inst.initializer() {
            None => Initial::Undefined,
            Some(value) if module.op(value) == Op::ConstantNull => Initial::Zero,
            Some(value) => Initial::Value(self.slot(value)?),
        };
        let mut placement = Placement::default();
        for note in module.notes(id) {
            placement.learn(note.decoration(), note.parameters().first().copied().unwrap_or(0));
        }
        self.program.globals.push(Global {
            class,
            ty,
            resource,
            initial,
            is_volatile,
            align: self.alignment(id, ty),
            is_overlaid: class == StorageClass::Workgroup && module.is_decorated(data, Decoration::Block),
            is_per_vertex: module.is_decorated(id, Decoration::PerVertexKHR),
            placement,
            blend_index: module.number(id, Decoration::Index).unwrap_or(0) as u8,
            ports: Default::default(),
        });
        if number >= self.program.addresses.most_objects() {
            return Err(Stop::Memory);
        }
        self.slots[id.index()] = Some(self.constant(self.program.addresses.start(Owner::Module(number))));
        self.global_numbers.insert(id, number);
        if matches!(
            class,
            StorageClass::HitAttributeKHR | StorageClass::RayPayloadKHR | StorageClass::CallableDataKHR
        ) {
            self.ray_variables.push(id);
        }
        let is_coherent = module.is_decorated(id, Decoration::Coherent);
        self.views.insert(id, View { is_coherent, uniform_bits, ..View::of(ty) });
        Ok(())
    }

    /// A function may be given a pointer to a whole array of descriptors.
    fn note_descriptor_array(&mut self, pointer_type: Id) {
        let module = self.module;
        let Some(array) = module.pointee(pointer_type).filter(|&ty| module.op(ty).is_array()) else { return };
        let (types, held) = (&self.program.types, module.without_arrays(array));
        let is_descriptor = match module.inst(pointer_type).storage_class() {
            StorageClass::UniformConstant => types.scalar(types.of(module, held)) == Some(Scalar::HANDLE),
            StorageClass::Uniform | StorageClass::StorageBuffer => {
                module.is_decorated(held, Decoration::Block)
                    || module.is_decorated(held, Decoration::BufferBlock)
            }
            _ => false,
        };
        if is_descriptor {
            let (ty, ..) = self.spread_descriptors(types.of(module, array));
            self.views.insert(pointer_type, View::of(ty));
        }
    }

    /// The type with its elements far apart, the type of one, and their number.
    fn spread_descriptors(&mut self, ty: TypeId) -> (TypeId, TypeId, u64) {
        let types = &mut self.program.types;
        let (arrays, held) = types.dimensions(ty);
        let (spread, elements) =
            arrays.into_iter().rev().fold((held, 1_u64), |(element, elements), array| {
                let count = array.count.unwrap_or(UNSIZED_DESCRIPTORS);
                let row = Row {
                    element,
                    count: Some(count),
                    stride: elements.saturating_mul(ELEMENT_STRIDE),
                    ..array
                };
                (types.add_row(row), elements.saturating_mul(count))
            });
        (spread, held, elements)
    }

    fn resource_name(&self, id: Id, class: StorageClass, held: Id) -> Option<ResourceName> {
        let module = self.module;
        let number = |decoration| module.number(id, decoration);
        let (set, binding) =
            (number(Decoration::DescriptorSet).unwrap_or(0), number(Decoration::Binding).unwrap_or(u32::MAX));
        let has_initializer = module.inst(id).initializer().is_some();
        Some(match class {
            StorageClass::Uniform | StorageClass::StorageBuffer => ResourceName::Buffer { set, binding },
            StorageClass::AtomicCounter => {
                ResourceName::Counter { binding, offset: number(Decoration::Offset).unwrap_or(0) }
            }
            StorageClass::PushConstant => ResourceName::PushConstants,
            StorageClass::ShaderRecordBufferKHR
            | StorageClass::TaskPayloadWorkgroupEXT
            | StorageClass::IncomingRayPayloadKHR
            | StorageClass::IncomingCallableDataKHR
            | StorageClass::HitAttributeKHR => ResourceName::Passed(class),
            StorageClass::UniformConstant | StorageClass::CrossWorkgroup if self.program.is_kernel => {
                match module.linkage(id)? {
                    (name, _) if class == StorageClass::CrossWorkgroup && !has_initializer => {
                        ResourceName::Symbol(name)
                    }
                    (name, LinkageType::Import) => ResourceName::Symbol(name),
                    _ => return None,
                }
            }
            StorageClass::UniformConstant | StorageClass::TileImageEXT | StorageClass::TileAttachmentQCOM => {
                let types = &self.program.types;
                match number(Decoration::Location) {
                    _ if has_initializer => return None,
                    Some(location) => ResourceName::Uniform(location),
                    None if types.scalar(types.of(module, held)) == Some(Scalar::HANDLE) => {
                        ResourceName::Handle { set, binding }
                    }
                    None => ResourceName::Uniform(u32::MAX),
                }
            }
            _ => return None,
        })
    }
}

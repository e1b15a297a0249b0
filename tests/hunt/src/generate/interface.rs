//! What a module declares: its types, resources, stage variables and entry point.

use spvforge::ir::grammar::{
    AddressingModel, BuiltIn, Capability, Decoration, Dim, ExecutionMode, ExecutionModel, ImageFormat,
    MemoryModel, Op, StorageClass, encode_string,
};

use super::places::Place;
use super::writer::{Id, Scalar, Section, Shape};
use super::{Generator, Value};

/// How many invocations have a record of their own, and how many are in a work-group.
pub const RECORDS: u32 = 8;
/// The words in which an invocation notes values.
pub const LOG_WORDS: u32 = 16;

#[derive(Default)]
pub struct Interface {
    pub extended_set: Id,
    /// Every global variable, with whether it is an input or an output.
    variables: Vec<(Id, bool)>,
    /// The built-in that tells invocations apart, and its type.
    number: Option<Value>,
    record: Id,
    logs: Id,
    /// A pointer to the logs of all invocations.
    pub log: Option<Place>,
    pub next_log_word: u32,
    /// A buffer with one word for atomics.
    pub counter: Option<Id>,
    pub shared: Option<Id>,
    /// Work-group memory of which each invocation keeps to its own element.
    tile: Option<Place>,
    /// Each variable with the type of its handle.
    pub textures: Option<Value>,
    pub storage_image: Option<Value>,
    /// The push constants, and the type of the addresses that are their first two members.
    pub addresses: Option<(Id, Id, Id)>,
}

/// A type with its size and alignment.
#[derive(Clone, Copy)]
struct Laid {
    ty: Id,
    size: u32,
    align: u32,
}

impl Generator {
    fn global(&mut self, class: StorageClass, ty: Id, initializer: Option<Id>) -> Id {
        let pointer = self.w.pointer(class, ty);
        let id = self.w.declare(Op::Variable, Some(pointer), &[&[class.0], initializer.as_slice()].concat());
        self.interface.variables.push((id, matches!(class, StorageClass::Input | StorageClass::Output)));
        id
    }

    fn bound(&mut self, class: StorageClass, ty: Id) -> Id {
        let (id, binding) = (self.global(class, ty, None), self.interface.variables.len() as u32);
        self.w.decorate(id, Decoration::DescriptorSet, &[0]);
        self.w.decorate(id, Decoration::Binding, &[binding]);
        id
    }

    pub(super) fn declare_interface(&mut self) {
        self.declare_scalars();
        for _ in 0..self.rng.usize(1..4) {
            let ty = match self.rng.u32(..5) {
                0 if !self.is_kernel() => self.w.matrix(self.rng.u32(2..=3)),
                0..=2 => {
                    let (element, count) = (self.small_type(), self.rng.u32(1..=4));
                    self.w.array(element, count)
                }
                _ => {
                    let members = (0..self.rng.usize(1..=3)).map(|_| self.small_type()).collect();
                    self.w.structure(members)
                }
            };
            self.aggregates.push(ty);
        }
        let (built_in, scalar, lanes) = match self.features.model {
            ExecutionModel::Kernel => {
                (BuiltIn::LocalInvocationId, Scalar::Int { width: 64, is_signed: false }, 3)
            }
            ExecutionModel::Fragment => (BuiltIn::FragCoord, Scalar::FLOAT, 4),
            ExecutionModel::Vertex => (BuiltIn::VertexIndex, Scalar::UINT, 1),
            _ => (BuiltIn::LocalInvocationId, Scalar::UINT, 3),
        };
        let ty = self.w.numbers(scalar, lanes);
        let id = self.global(StorageClass::Input, ty, None);
        self.w.decorate(id, Decoration::BuiltIn, &[built_in.0]);
        self.interface.number = Some(Value { id, ty });
        if !self.is_kernel() {
            self.places.push(Place { is_writable: false, ..Place::variable(id, ty, StorageClass::Input) });
        }

        let (record, word) = (self.laid_struct(1), self.laid_numbers(Scalar::UINT, 1));
        let log = self.laid_array(word, LOG_WORDS);
        let (records, logs) = (self.laid_array(record, RECORDS), self.laid_array(log, RECORDS));
        (self.interface.record, self.interface.logs) = (records.ty, logs.ty);
        if self.features.barriers {
            let ty = self.w.array(word.ty, RECORDS);
            self.interface.shared = Some(self.global(StorageClass::Workgroup, ty, None));
            let element = self.any_type();
            let ty = self.w.array(element, RECORDS);
            let id = self.global(StorageClass::Workgroup, ty, None);
            self.interface.tile =
                Some(Place { own_depth: Some(0), ..Place::variable(id, ty, StorageClass::Workgroup) });
            self.places.extend(self.interface.tile);
        }
        if self.is_kernel() {
            let ty = self.w.array(word.ty, 4);
            let table = self.constant(ty);
            let id = self.global(StorageClass::UniformConstant, ty, Some(table));
            self.places
                .push(Place { is_writable: false, ..Place::variable(id, ty, StorageClass::UniformConstant) });
        } else {
            self.declare_buffers(records, logs, word);
            self.declare_shader_variables();
        }
    }

    fn declare_scalars(&mut self) {
        let (is_kernel, features) = (self.is_kernel(), self.features);
        let mut widths = vec![(32, None, None); 3];
        if features.narrow_types {
            widths.extend([
                (8, Some(Capability::Int8), None),
                (16, Some(Capability::Int16), Some(Capability::Float16)),
            ]);
        }
        if features.wide_types {
            widths.push((64, Some(Capability::Int64), Some(Capability::Float64)));
        }
        self.scalars = vec![Scalar::Bool];
        for (width, for_ints, for_floats) in widths {
            for_ints.into_iter().for_each(|capability| self.w.require(capability));
            self.scalars.extend([false, !is_kernel].map(|is_signed| Scalar::Int { width, is_signed }));
            // PoCL has no halves.
            if width == 32 || for_floats.is_some() && (width == 64 || !is_kernel) {
                for_floats.into_iter().for_each(|capability| self.w.require(capability));
                self.scalars.push(Scalar::Float { width });
            }
        }
        if is_kernel {
            [Capability::Kernel, Capability::Addresses, Capability::Int64, Capability::Int8]
                .into_iter()
                .for_each(|it| self.w.require(it));
        } else {
            self.w.require(Capability::Shader);
        }
        if features.narrow_types && !is_kernel {
            self.w.extension("SPV_KHR_8bit_storage");
            [
                Capability::UniformAndStorageBuffer8BitAccess,
                Capability::UniformAndStorageBuffer16BitAccess,
                Capability::StoragePushConstant8,
                Capability::StoragePushConstant16,
            ]
            .into_iter()
            .for_each(|it| self.w.require(it));
        }
        self.interface.extended_set = self.w.id();
        let name = encode_string(if is_kernel { "OpenCL.std" } else { "GLSL.std.450" });
        self.w.put(Section::Head, Op::ExtInstImport, &[&[self.interface.extended_set], &name]);
    }

    fn laid_numbers(&mut self, scalar: Scalar, lanes: u32) -> Laid {
        let bytes = scalar.width() / 8;
        Laid {
            ty: self.w.numbers(scalar, lanes),
            size: bytes * lanes,
            align: bytes * lanes.next_power_of_two(),
        }
    }

    fn laid_array(&mut self, element: Laid, count: u32) -> Laid {
        let stride = element.size.next_multiple_of(element.align);
        let ty = self.w.array(element.ty, count);
        if !self.is_kernel() {
            self.w.decorate(ty, Decoration::ArrayStride, &[stride]);
        }
        Laid { ty, size: stride * count, align: element.align }
    }

    fn laid_struct(&mut self, depth: u32) -> Laid {
        let member = |_| match self.rng.u32(..9) {
            0 if depth > 0 => self.laid_struct(depth - 1),
            1 if !self.is_kernel() => Laid { ty: self.w.matrix(2), size: 16, align: 8 },
            choice => {
                let (scalar, lanes) = (self.number_scalar(), self.pick(&[1, 1, 1, 2, 3, 4]));
                let numbers = self.laid_numbers(scalar, if choice < 4 { lanes.min(2) } else { lanes });
                if choice < 4 { self.laid_array(numbers, 4) } else { numbers }
            }
        };
        let members: Vec<Laid> = (0..2 + 2 * depth).map(member).collect();
        self.laid_out(&members)
    }

    fn laid_out(&mut self, members: &[Laid]) -> Laid {
        let (ty, mut size, mut align) =
            (self.w.structure(members.iter().map(|member| member.ty).collect()), 0_u32, 1);
        for (number, member) in
            members.iter().enumerate().filter(|_| self.features.model != ExecutionModel::Kernel)
        {
            size = size.next_multiple_of(member.align);
            self.w.decorate_member(ty, number, Decoration::Offset, &[size]);
            if let Shape::Matrix(_) = self.w.shape(member.ty) {
                let order = if self.rng.bool() { Decoration::RowMajor } else { Decoration::ColMajor };
                self.w.decorate_member(ty, number, order, &[]);
                self.w.decorate_member(ty, number, Decoration::MatrixStride, &[8]);
            }
            (size, align) = (size + member.size, align.max(member.align));
        }
        Laid { ty, size: size.next_multiple_of(align), align }
    }

    fn block(&mut self, members: &[Laid]) -> Id {
        let ty = self.laid_out(members).ty;
        self.w.decorate(ty, Decoration::Block, &[]);
        ty
    }

    fn declare_buffers(&mut self, records: Laid, logs: Laid, word: Laid) {
        let (class, may_alias) = (StorageClass::StorageBuffer, self.one_in(3));
        let block = self.block(&[records]);
        let source = self.bound(class, block);
        self.w.decorate(source, Decoration::NonWritable, &[]);
        self.places.extend([Place { is_writable: false, ..Place::variable(source, block, class) }; 2]);
        for _ in 0..1 + usize::from(may_alias) {
            let id = self.bound(class, block);
            if may_alias {
                self.w.decorate(id, Decoration::Aliased, &[]);
            }
            self.places.push(Place { own_depth: Some(1), ..Place::variable(id, block, class) });
        }
        let (log_block, counter_block) = (self.block(&[logs]), self.block(&[word]));
        self.interface.log = Some(Place {
            own_depth: Some(1),
            ..Place::variable(self.bound(class, log_block), log_block, class)
        });
        self.interface.counter = Some(self.bound(class, counter_block));

        let mut members = vec![word];
        for _ in 0..3 {
            let (scalar, lanes) = (self.number_scalar(), self.rng.u32(1..=2));
            members.push(self.laid_numbers(scalar, lanes));
        }
        let rows = self.laid_numbers(Scalar::FLOAT, 4);
        let rows = self.laid_array(rows, 2);
        let ty = self.block(&[&members[..], &[rows]].concat());
        let id = self.bound(StorageClass::Uniform, ty);
        self.places.push(Place { is_writable: false, ..Place::variable(id, ty, StorageClass::Uniform) });
        if self.features.variable_pointers {
            self.w.require(Capability::VariablePointersStorageBuffer);
        }

        let physical =
            self.features.addresses.then(|| self.w.pointer(StorageClass::PhysicalStorageBuffer, block));
        if let Some(ty) = physical {
            self.w.require(Capability::PhysicalStorageBufferAddresses);
            members.splice(0..0, [Laid { ty, size: 8, align: 8 }; 2]);
        }
        let ty = self.block(&members);
        let id = self.global(StorageClass::PushConstant, ty, None);
        self.interface.addresses = physical.map(|pointer| (id, pointer, block));
        self.places.push(Place { is_writable: false, ..Place::variable(id, ty, StorageClass::PushConstant) });
    }

    fn declare_shader_variables(&mut self) {
        for _ in 0..self.rng.usize(..3) {
            let ty = self.any_type();
            let initializer = self.constant(ty);
            let id = self.global(StorageClass::Private, ty, Some(initializer));
            let is_writable = !self.one_in(4);
            self.places.push(Place { is_writable, ..Place::variable(id, ty, StorageClass::Private) });
        }
        let features = self.features;
        for (location, scalar) in
            (0..).zip([Scalar::FLOAT, Scalar::UINT]).filter(|_| features.model != ExecutionModel::GLCompute)
        {
            for class in [StorageClass::Input, StorageClass::Output] {
                let ty = self.w.numbers(scalar, self.rng.u32(1..=4));
                let id = self.global(class, ty, None);
                self.w.decorate(id, Decoration::Location, &[location]);
                if scalar.is_int()
                    && class == StorageClass::Input
                    && self.features.model == ExecutionModel::Fragment
                {
                    self.w.decorate(id, Decoration::Flat, &[]);
                }
                let is_output = class == StorageClass::Output;
                self.places.push(Place {
                    is_writable: is_output,
                    is_readable: !is_output,
                    ..Place::variable(id, ty, class)
                });
            }
        }
        if self.features.images {
            let float = self.w.numbers(Scalar::FLOAT, 1);
            let image = self.w.intern(
                Op::TypeImage,
                None,
                &[float, Dim::Dim2D.0, 0, 0, 0, 1, ImageFormat::Unknown.0],
            );
            let ty = self.w.intern(Op::TypeSampledImage, None, &[image]);
            let array = self.w.array(ty, 2);
            self.interface.textures =
                Some(Value { id: self.bound(StorageClass::UniformConstant, array), ty });
            let ty = self.w.intern(
                Op::TypeImage,
                None,
                &[float, Dim::Dim2D.0, 0, 0, 0, 2, ImageFormat::Rgba16f.0],
            );
            self.interface.storage_image =
                Some(Value { id: self.bound(StorageClass::UniformConstant, ty), ty });
        }
        for number in (0..3).filter(|_| features.spec_constants) {
            let scalar = [Scalar::UINT, Scalar::Bool, Scalar::FLOAT][number as usize];
            let ty = self.w.numbers(scalar, 1);
            let id = match scalar {
                Scalar::Bool => self.w.declare(Op::SpecConstantTrue, Some(ty), &[]),
                _ => self.w.declare(
                    Op::SpecConstant,
                    Some(ty),
                    &[if scalar.is_int() { self.rng.u32(..4) } else { 1_f32.to_bits() }],
                ),
            };
            self.w.decorate(id, Decoration::SpecId, &[number]);
            self.scope.push(Value { id, ty });
            if scalar.is_int() {
                let two = self.w.uint(2);
                self.scope.push(Value {
                    id: self.w.declare(Op::SpecConstantOp, Some(ty), &[Op::IMul.0.into(), id, two]),
                    ty,
                });
            }
        }
    }

    /// A kernel takes a source, two targets that may be one, the logs and a number.
    pub(super) fn argument_types(&mut self) -> Vec<Id> {
        if !self.is_kernel() {
            return Vec::new();
        }
        let (records, logs) = (self.interface.record, self.interface.logs);
        let mut types: Vec<Id> = [records, records, records, logs]
            .map(|ty| self.w.pointer(StorageClass::CrossWorkgroup, ty))
            .into();
        types.push(self.w.numbers(Scalar::UINT, 1));
        types
    }

    pub(super) fn take_arguments(&mut self, arguments: &[Id]) {
        let &[source, first, second, log, number] = arguments else { return };
        let place =
            |id, ty| Place { own_depth: Some(0), ..Place::variable(id, ty, StorageClass::CrossWorkgroup) };
        for id in [source, log] {
            self.w.decorate(id, Decoration::Restrict, &[]);
        }
        let source = Place { is_writable: false, own_depth: None, ..place(source, self.interface.record) };
        self.places.extend([
            source,
            source,
            place(first, self.interface.record),
            place(second, self.interface.record),
        ]);
        self.interface.log = Some(place(log, self.interface.logs));
        self.scope.push(Value { id: number, ty: self.w.numbers(Scalar::UINT, 1) });
    }

    pub(super) fn clear_tile(&mut self) {
        let Some(tile) = self.interface.tile else { return };
        let own = Place { ty: self.w.parts(tile.ty)[0], ..tile };
        let (pointer, value) = (self.chain(own, &[self.own]), self.constant(own.ty));
        self.w.act(Op::Store, &[pointer, value]);
    }

    pub(super) fn find_own_number(&mut self) {
        let (Some(built_in), uint) = (self.interface.number, self.w.numbers(Scalar::UINT, 1)) else { return };
        let (loaded, lane) =
            (self.w.emit(Op::Load, built_in.ty, &[built_in.id]), self.w.parts(built_in.ty).pop());
        let mut axis =
            |axis| lane.map_or(loaded, |lane| self.w.emit(Op::CompositeExtract, lane, &[loaded, axis]));
        let (x, y) = (axis(0), axis(1));
        let number = match self.features.model {
            ExecutionModel::Kernel => self.w.emit(Op::UConvert, uint, &[x]),
            ExecutionModel::Fragment => {
                let [x, y] = [x, y].map(|axis| self.w.emit(Op::ConvertFToU, uint, &[axis]));
                let four = self.w.uint(4);
                let row = self.w.emit(Op::IMul, uint, &[y, four]);
                self.w.emit(Op::IAdd, uint, &[x, row])
            }
            _ => x,
        };
        let mask = self.w.uint(RECORDS - 1);
        self.own = self.w.emit(Op::BitwiseAnd, uint, &[number, mask]);
        self.scope.push(Value { id: self.own, ty: uint });
    }

    pub(super) fn declare_entry_point(&mut self, main: Id) {
        let models = match self.features {
            _ if self.is_kernel() => [AddressingModel::Physical64.0, MemoryModel::OpenCL.0],
            features if features.addresses => {
                [AddressingModel::PhysicalStorageBuffer64.0, MemoryModel::GLSL450.0]
            }
            _ => [AddressingModel::Logical.0, MemoryModel::GLSL450.0],
        };
        self.w.put(Section::Head, Op::MemoryModel, &[&models]);
        let listed = self
            .interface
            .variables
            .iter()
            .filter(|&&(_, is_stage_variable)| is_stage_variable || self.features.minor >= 4);
        let listed: Vec<Id> = listed.map(|&(id, _)| id).collect();
        self.w.put(
            Section::Head,
            Op::EntryPoint,
            &[&[self.features.model.0, main], &encode_string("run"), &listed],
        );
        let mode: &[u32] = match self.features.model {
            ExecutionModel::Vertex => return,
            ExecutionModel::Fragment => &[ExecutionMode::OriginUpperLeft.0],
            _ => &[ExecutionMode::LocalSize.0, RECORDS, 1, 1],
        };
        self.w.put(Section::Head, Op::ExecutionMode, &[&[main], mode]);
    }
}

//! Variables, pointers and accesses.

use std::rc::Rc;

use spvforge_arithmetic::{Format, Function};
use spvforge_ir::grammar::{
    Address, CooperativeMatrixLayout, Decoration, Glsl, MemoryAccess, Op, OpClass, OpenCl, Operand, Operands,
    StorageClass, Types as _,
};
use spvforge_ir::{Id, Inst, flag};

use super::numbers::{convert_float, lanewise};
use super::{Done, MISTYPED};
use crate::address::ELEMENT_STRIDE;
use crate::cell::Scalar;
use crate::compute::{Grants, Index, Pure};
use crate::fault::Stop;
use crate::program::notes::{self, Notes};
use crate::program::steps::{Access, Action, Atomic, Cooperative, Slot, Slots};
use crate::program::types::{Field, RowKind, Shape, TypeId};
use crate::program::{Builder, View};

impl Access {
    pub fn of(fields: Rc<[Field]>) -> Self {
        let extent =
            fields.iter().map(|field| field.offset.saturating_add(field.scalar.bytes())).max().unwrap_or(0);
        Self { fields, extent, align: 1, is_volatile: false, is_coherent: false, uniform_bits: 0 }
    }

    pub fn of_scalars(scalar: Scalar, count: u32, stride: u64) -> Self {
        Self::of((0..count.into()).map(|at: u64| Field { offset: at * stride, scalar }).collect())
    }

    /// `operands` begin with a mask of memory operands, if there are any.
    fn with(mut self, operands: &[u32]) -> Self {
        let has = |bit| operands.first().is_some_and(|&mask| MemoryAccess(mask).contains(bit));
        self.is_volatile |= has(MemoryAccess::Volatile);
        self.align =
            operands.get(1).filter(|_| has(MemoryAccess::Aligned)).map_or(1, |&align| align.max(1).into());
        self
    }
}

impl Builder<'_> {
    /// `None` for an untyped pointer.
    pub(super) fn view(&self, pointer: Id) -> Option<View> {
        self.views.get(&pointer).or(self.views.get(&self.module.ty(pointer))).copied().or_else(|| {
            let ty = self.program.types.of(self.module, self.module.pointee(self.module.ty(pointer))?);
            Some(View::of(ty))
        })
    }

    /// Whether it points to matrices in the host's memory, whose layout only the chain from their struct tells.
    fn needs_layout(&self, pointer: Id) -> bool {
        let (module, ty) = (self.module, self.module.ty(pointer));
        let is_laid_out = |class| {
            use StorageClass as Class;
            matches!(
                class,
                Class::Uniform | Class::StorageBuffer | Class::PushConstant | Class::PhysicalStorageBuffer
            )
        };
        module.pointee(ty).is_some_and(|held| module.op(module.without_arrays(held)) == Op::TypeMatrix)
            && module.storage_class(ty).is_some_and(is_laid_out)
    }

    fn check_layout_is_known(&self, pointer: Id) -> Done {
        match !self.views.contains_key(&pointer) && self.needs_layout(pointer) {
            true => Err(Stop::Undefined("reaches a matrix through a pointer that does not tell its layout")),
            false => Ok(()),
        }
    }

    /// Before legalisation a pointer may be passed as one to a type of another layout.
    pub(super) fn check_layouts_match(&self, call: Inst<'_>) -> Done {
        let fields = |pointer| self.view(pointer).and_then(|view| self.program.types.fields(view.ty).ok());
        let is_same = |(&argument, parameter): (&Id, Id)| {
            self.view(argument).map(|view| view.ty) == self.view(parameter).map(|view| view.ty)
                || fields(argument) == fields(parameter)
        };
        let are_same = call.arguments().iter().zip(self.module.children(call.function())).all(is_same);
        if are_same {
            Ok(())
        } else {
            Err(Stop::Unsupported("an argument that is laid out unlike its parameter"))
        }
    }

    pub(in crate::program) fn inherit_view(&mut self, copy: Id, sources: &[Id]) {
        if let Some(&view) = sources.iter().find_map(|source| self.views.get(source))
            && (sources.len() == 1 || !self.needs_layout(copy))
        {
            self.views.insert(copy, view);
        }
    }

    /// `value` has the type that an untyped pointer is accessed with.
    pub(super) fn access(&self, pointer: Id, value: Option<Id>) -> Result<Access, Stop> {
        self.check_layout_is_known(pointer)?;
        let is_typed = self.module.pointee(self.module.ty(pointer)).is_some();
        let view = self.view(pointer);
        let ty = view.filter(|_| is_typed).map(|view| view.ty).or(value.map(|value| self.type_of(value)));
        let access = Access::of(self.program.types.fields(ty.ok_or(MISTYPED)?)?);
        let may_diverge = self.module.has(pointer, flag::NON_UNIFORM);
        let uniform_bits = view.filter(|_| !may_diverge).map_or(0, |view| view.uniform_bits);
        let (is_volatile, is_coherent) =
            view.map_or((false, false), |view| (view.is_volatile, view.is_coherent));
        Ok(Access { is_volatile, is_coherent, uniform_bits, ..access })
    }

    pub(super) fn store(&mut self, access: Access, pointer: Slot, value: Slot) -> Done {
        if access.fields.len() != value.len as usize {
            return Err(MISTYPED);
        }
        self.emit(Action::Store(access), Slot::default(), [pointer, value]);
        Ok(())
    }

    fn finish_load(&mut self, access: Access, pointer: Slot) -> Done {
        if access.fields.len() != self.slot(self.current)?.len as usize {
            return Err(MISTYPED);
        }
        self.finish_with(Action::Load(access), &[pointer])
    }

    /// Copies what `typed` points to, padding included.
    pub(in crate::program) fn copy_bytes(&mut self, target: Slot, source: Slot, typed: Id) -> Done {
        let bytes = self.program.types[self.view(typed).ok_or(MISTYPED)?.ty].size;
        // The first to read the host's memory decides what kind of numbers it holds.
        if let Ok(access) = self.access(typed, None) {
            let len = access.fields.len() as u32;
            self.inner(Action::Load(Access { is_volatile: false, ..access }), len, &[source])?;
        }
        let bytes = self.constant(bytes);
        self.emit(Action::CopyBytes, Slot::default(), [target, source, bytes]);
        Ok(())
    }

    pub(super) fn memory(&mut self, inst: Inst<'_>) -> Result<Option<()>, Stop> {
        match inst.op {
            op if op.is_variable() => self.variable(inst),
            op if op.is_access_chain() || op.is_untyped_access_chain() => self.chain(inst),
            op if op.class() == OpClass::Atomic => self.atomic(inst),
            Op::Load => {
                let access = self.access(inst.pointer(), Some(self.current))?.with(inst.literals);
                let pointer = self.slot(inst.pointer())?;
                self.finish_load(access, pointer)
            }
            Op::Store => {
                let access = self.access(inst.pointer(), Some(inst.object()))?.with(inst.literals);
                let (pointer, value) = (self.slot(inst.pointer())?, self.slot(inst.object())?);
                self.store(access, pointer, value)
            }
            Op::CopyMemory => self.copy(inst),
            Op::CopyMemorySized => {
                self.finish(Action::CopyBytes, &[inst.target(), inst.source(), inst.size()])
            }
            Op::LifetimeStart | Op::LifetimeStop => self.finish(Action::Forget, &[inst.pointer()]),
            Op::GenericCastToPtrExplicit => self.finish(Action::CastIfIn(inst.storage_class().0), inst.args),
            Op::ArrayLength | Op::UntypedArrayLengthKHR => {
                let (types, &pointer) = (&self.program.types, inst.args.last().ok_or(MISTYPED)?);
                let block = match inst.op {
                    Op::ArrayLength => self.view(pointer).ok_or(MISTYPED)?.ty,
                    _ => types.of(self.module, inst.structure()),
                };
                let member = types.part(block, inst.array_member().into()).ok_or(MISTYPED)?;
                let stride = types.row(member.ty).ok_or(MISTYPED)?.stride.max(1);
                self.program.traits.asks_lengths = true;
                self.finish(Action::ArrayLength { offset: member.offset, stride }, &[pointer])
            }
            Op::RawAccessChainNV => {
                let terms = [
                    (inst.element_index_id(), self.integer(inst.byte_stride()).ok_or(MISTYPED)?),
                    (inst.byte_offset(), 1),
                ];
                let indexes =
                    terms.map(|(_, stride)| Index { width: 32, stride, count: Some(ELEMENT_STRIDE) }).into();
                let chain = Pure::Chain { offset: 0, indexes, width: self.program.addresses.width };
                self.finish(Action::Pure(chain), &[inst.base(), terms[0].0, terms[1].0])
            }
            Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR => {
                let layout = self.integer(inst.memory_layout());
                self.cooperative(inst, layout == Some(CooperativeMatrixLayout::ColumnMajorKHR.0.into()))
            }
            Op::CooperativeMatrixLoadNV | Op::CooperativeMatrixStoreNV => {
                self.cooperative(inst, self.integer(inst.column_major()) == Some(1))
            }
            Op::CooperativeVectorLoadNV | Op::CooperativeVectorStoreNV => {
                let stored = inst.get(Operand::Object);
                let access = Access::of(self.fields_of(stored.unwrap_or(self.current))?);
                let pointer = self.offset_pointer(inst.pointer(), inst.offset(), 1)?;
                match stored.map(|value| self.slot(value)).transpose()? {
                    Some(value) => self.store(access, pointer, value),
                    None => self.finish_load(access, pointer),
                }
            }
            Op::GroupAsyncCopy => {
                let bytes = self.program.types[self.view(inst.destination()).ok_or(MISTYPED)?.ty].size;
                let scatters =
                    self.module.storage_class(self.module.ty(inst.source())) == Some(StorageClass::Workgroup);
                let operands = [
                    inst.destination(),
                    inst.source(),
                    inst.num_elements(),
                    inst.get(Operand::Stride).ok_or(MISTYPED)?,
                ];
                self.finish(Action::AsyncCopy { bytes, scatters }, &operands)
            }
            _ => return Ok(None),
        }
        .map(Some)
    }

    fn variable(&mut self, inst: Inst<'_>) -> Done {
        let id = self.current;
        let ty = self.program.types.of(self.module, self.data_type(id));
        let (align, ty) = (self.alignment(id, ty), &self.program.types[ty]);
        if ty.overlaps {
            return Err(Stop::Undefined("declares a variable whose members overlap"));
        }
        let is_volatile = self.module.is_decorated(id, Decoration::Volatile);
        self.finish(Action::Variable { bytes: ty.size, align, is_volatile }, &[])?;
        let Some(value) = inst.initializer() else { return Ok(()) };
        let (access, pointer, value) = (self.access(id, Some(value))?, self.slot(id)?, self.slot(value)?);
        self.store(access, pointer, value)
    }

    fn copy(&mut self, inst: Inst<'_>) -> Done {
        let (target, source) = (inst.target(), inst.source());
        let typed =
            |own: Id, other: Id| if self.module.pointee(self.module.ty(own)).is_some() { own } else { other };
        let (target_like, source_like) = (typed(target, source), typed(source, target));
        let (to, from) = (self.slot(target)?, self.slot(source)?);
        if self.program.is_kernel && !inst.memory_access().contains(MemoryAccess::Volatile) {
            return self.copy_bytes(to, from, source_like);
        }
        let first_words = 1 + usize::from(inst.memory_access().contains(MemoryAccess::Aligned));
        let for_source =
            inst.literals.get(first_words..).filter(|words| !words.is_empty()).unwrap_or(inst.literals);
        let load = self.access(source_like, None)?.with(for_source);
        let (store, len) = (self.access(target_like, None)?.with(inst.literals), load.fields.len() as u32);
        let value = self.inner(Action::Load(load), len, &[from])?;
        self.store(store, to, value)
    }

    /// The distance between the objects that a pointer may step over.
    pub(super) fn element_stride(&self, pointer: Id, pointee: Option<TypeId>) -> u64 {
        let stated = self.module.number(self.module.ty(pointer), Decoration::ArrayStride);
        stated.map_or_else(|| pointee.map_or(1, |ty| self.program.types[ty].size), u64::from)
    }

    fn chain(&mut self, inst: Inst<'_>) -> Done {
        let (module, base) = (self.module, inst.base());
        self.check_layout_is_known(base)?;
        let stated = inst.get(Operand::BaseType).map(|ty| self.program.types.of(module, ty));
        let mut view = match (self.view(base), stated) {
            // A variable's own view knows how far apart its descriptors are.
            (Some(view), Some(_))
                if module.op(base).is_variable() && self.data_type(base) == inst.base_type() =>
            {
                view
            }
            (_, Some(ty)) => View::of(ty),
            (view, None) => view.ok_or(MISTYPED)?,
        };
        let is_logical = !self.program.is_kernel
            && module.storage_class(inst.ty) != Some(StorageClass::PhysicalStorageBuffer);
        let (mut offset, mut indexes, mut args) = (0_u64, Vec::new(), Slots::from_elem(self.slot(base)?, 1));
        let element = inst
            .get(Operand::Element)
            .map(|element| (element, self.element_stride(base, Some(view.ty)), None));
        let mut terms = Vec::from_iter(element);
        for &index in inst.indexes() {
            let types = &self.program.types;
            if let Shape::Struct(_) = types[view.ty].shape {
                let member =
                    self.integer(index).and_then(|member| types.part(view.ty, member)).ok_or(MISTYPED)?;
                offset = offset.wrapping_add(member.offset);
                view.ty = member.ty;
                view.is_volatile |= member.is_volatile;
                view.is_coherent |= member.is_coherent;
            } else {
                let row = types.row(view.ty).ok_or(MISTYPED)?;
                terms.push((index, row.stride, is_logical.then_some(row.count.unwrap_or(ELEMENT_STRIDE))));
                view.ty = row.element;
            }
        }
        for (index, stride, count) in terms {
            indexes.push(Index { width: self.scalar_of(index)?.width, stride, count });
            args.push(self.slot(index)?);
        }
        self.views.insert(self.current, view);
        let width = self.program.addresses.width;
        self.finish_with(Action::Pure(Pure::Chain { offset, indexes: indexes.into(), width }), &args)
    }

    fn offset_pointer(&mut self, pointer: Id, index: Id, stride: u64) -> Result<Slot, Stop> {
        let indexes = [Index { width: self.scalar_of(index)?.width, stride, count: None }].into();
        let args = [self.slot(pointer)?, self.slot(index)?];
        self.inner(
            Action::Pure(Pure::Chain { offset: 0, indexes, width: self.program.addresses.width }),
            1,
            &args,
        )
    }

    fn atomic(&mut self, inst: Inst<'_>) -> Done {
        let (pointer, value) = (inst.get(Address).ok_or(MISTYPED)?, inst.get(Operand::Value));
        let access = self.access(pointer, value.or(Some(self.current)))?;
        let scalar = access.fields.first().ok_or(MISTYPED)?.scalar;
        let function = match inst.op {
            Op::AtomicIAdd | Op::AtomicIIncrement => Some(Function::Core(Op::IAdd)),
            Op::AtomicISub | Op::AtomicIDecrement => Some(Function::Core(Op::ISub)),
            Op::AtomicAnd => Some(Function::Core(Op::BitwiseAnd)),
            Op::AtomicOr => Some(Function::Core(Op::BitwiseOr)),
            Op::AtomicXor => Some(Function::Core(Op::BitwiseXor)),
            Op::AtomicSMin => Some(Function::Glsl(Glsl::SMin)),
            Op::AtomicSMax => Some(Function::Glsl(Glsl::SMax)),
            Op::AtomicUMin => Some(Function::Glsl(Glsl::UMin)),
            Op::AtomicUMax => Some(Function::Glsl(Glsl::UMax)),
            Op::AtomicFAddEXT => Some(Function::Core(Op::FAdd)),
            Op::AtomicFMinEXT => Some(Function::Glsl(Glsl::NMin)),
            Op::AtomicFMaxEXT => Some(Function::Glsl(Glsl::NMax)),
            _ => None,
        };
        let combine = function.map(|function| lanewise(function, 2, scalar)).transpose()?;
        let mut args = self.slots_of(&Vec::from_iter(
            [pointer].into_iter().chain(value).chain(inst.get(Operand::Comparator)),
        ))?;
        if value.is_none() && inst.op != Op::AtomicLoad {
            args.push(self.constant((inst.op != Op::AtomicFlagClear).into()));
        }
        self.finish_with(Action::Atomic(Box::new(Atomic { op: inst.op, access, combine })), &args)
    }

    fn cooperative(&mut self, inst: Inst<'_>, is_column_major: bool) -> Done {
        let (types, stored) = (&self.program.types, inst.get(Operand::Object));
        let row = types.row(self.type_of(stored.unwrap_or(self.current))).ok_or(MISTYPED)?;
        let RowKind::Cooperative { rows, columns } = row.kind else { return Err(MISTYPED) };
        let access = Access::of(types.fields(row.element)?);
        let pointee = self
            .view(inst.pointer())
            .filter(|_| self.module.pointee(self.module.ty(inst.pointer())).is_some());
        let unit = pointee.map_or(Ok(access.extent), |view| Ok(Access::of(types.fields(view.ty)?).extent))?;
        let stride = match inst.get(Operand::Stride) {
            Some(stride) => self.slot(stride)?,
            None => self.constant(0),
        };
        let mut args = Slots::from_slice(&[self.slot(inst.pointer())?, stride]);
        args.extend(stored.map(|matrix| self.slot(matrix)).transpose()?);
        self.program.traits.has_cooperative_matrices = true;
        self.finish_with(
            Action::Cooperative(Box::new(Cooperative { access, rows, columns, is_column_major, unit })),
            &args,
        )
    }

    /// `None` if it is none of the extended instructions that only access memory.
    pub(super) fn extended_memory(&mut self, function: Function, inst: Inst<'_>) -> Result<Option<()>, Stop> {
        let (function, operands) = match (function, inst.ext_operands()) {
            (Function::OpenCl(OpenCl::prefetch), _) => return Ok(Some(())),
            (Function::OpenCl(function), operands)
                if (OpenCl::vloadn..=OpenCl::vstorea_halfn_r).contains(&function) =>
            {
                (function, operands)
            }
            _ => return Ok(None),
        };
        let (stored, index, pointer) = match *operands {
            [index, pointer] => (None, index, pointer),
            [value, index, pointer] => (Some(value), index, pointer),
            _ => return Err(MISTYPED),
        };
        let value = stored.unwrap_or(self.current);
        let (scalar, count) = (self.scalar_of(value)?, self.slot(value)?.len);
        let in_memory = if matches!(function, OpenCl::vloadn | OpenCl::vstoren) {
            scalar
        } else {
            Scalar::float(Format::HALF)
        };
        let is_aligned =
            matches!(function, OpenCl::vloada_halfn | OpenCl::vstorea_halfn | OpenCl::vstorea_halfn_r);
        let stride =
            in_memory.bytes() * u64::from(if is_aligned { count.next_power_of_two() } else { count });
        let align = if is_aligned { stride } else { in_memory.bytes() };
        let access = Access { align, ..Access::of_scalars(in_memory, count, in_memory.bytes()) };
        let pointer = self.offset_pointer(pointer, index, stride)?;
        match stored {
            None if in_memory == scalar => self.finish_load(access, pointer),
            None => {
                let halves = self.inner(Action::Load(access), count, &[pointer])?;
                self.finish_with(convert_float(in_memory, scalar, Grants::default())?, &[halves])
            }
            Some(value) => {
                let mut value = self.slot(value)?;
                if in_memory != scalar {
                    let grants = Grants {
                        rounding: inst.parameters().first().copied().map(notes::rounding),
                        ..Grants::default()
                    };
                    value = self.inner(convert_float(scalar, in_memory, grants)?, count, &[value])?;
                }
                self.store(access, pointer, value)
            }
        }
        .map(Some)
    }
}

//! Finds the accesses that the device cannot do as they are, and what is known of their addresses.

use spvforge_plugin_api::prelude::*;

use super::padding::alignment_of;
use super::{kernels, overhangs, space_of, spaces};
use crate::access::place::{Home, Memory, Place};
use crate::access::spot::Spot;
use crate::access::{Accesses, SLOT_BYTES};
use crate::family::{Family, NarrowLoad, NarrowStore};
use crate::support::pointers::{self};
use crate::support::types::{Facts, Types, holds, is_aggregate};

pub fn lower_accesses(module: &mut Module, family: &Family, types: &Types, registers: &IdSet) -> Result<()> {
    let mut finder = Finder {
        accesses: Accesses::new(module, family, types),
        from_host: IdSet::default(),
        registers,
        known: IdMap::default(),
        lowered: Vec::new(),
    };
    for (kernel, _) in kernels(module) {
        if module.uses(kernel).iter().all(|found| module.op(found.user) != Op::FunctionCall) {
            finder.from_host.extend(module.parameters(kernel));
        }
    }
    for function in module.functions() {
        module.function(function).body_in_order().into_iter().try_for_each(|id| finder.visit(module, id))?;
        finder.known.clear();
    }
    finder.report(module);
    finder.accesses.finish(module);
    Ok(())
}

struct Finder<'a> {
    accesses: Accesses<'a>,
    /// The parameters that only the host sets.
    from_host: IdSet,
    registers: &'a IdSet,
    /// By pointer: the one that its chains and casts began at, and its address.
    known: IdMap<(Id, Spot)>,
    /// The storage classes with accesses that were lowered.
    lowered: Vec<StorageClass>,
}

impl<'a> Finder<'a> {
    fn visit(&mut self, module: &mut Module, id: Id) -> Result<()> {
        let inst = module.inst(id);
        if !matches!(inst.op, Op::Load | Op::Store) {
            return self.accesses.pass_over(module, id);
        }
        if self.registers.contains(inst.pointer()) {
            return Ok(());
        }
        let (inst, pointer) = (inst.to_owned(), inst.pointer());
        let (ty, facts) = (module.type_of(pointer).pointee().id, self.accesses.types.target(module, pointer));
        let stated = MemoryOperands::of(&inst);
        let operands = stated.aligned(stated.alignment.or(Some(facts.alignment as u32)));
        let memory = self.memory_of(module, pointer).filter(|_| facts.holds & holds::HANDLE == 0);
        let Some(memory) =
            memory.filter(|memory| is_aggregate(module, ty) || !is_native(memory, &facts, inst.op, operands))
        else {
            return self.accesses.pass_over(module, id);
        };
        let (root, spot) = self.address(module, pointer);
        self.lowered.extend(module.type_of(root).class().filter(|class| !self.lowered.contains(class)));
        let memory = Memory { demands: self.accesses.types.demands(module, root), ..memory };
        let place =
            Place { laid: ty.into(), home: Home::Address { start: pointer, offset: 0 }, spot, memory, root };
        self.accesses.lower(module, &place, &inst, operands)
    }

    fn memory_of(&mut self, module: &Module, pointer: Id) -> Option<Memory<'a>> {
        let (family, class) = (self.accesses.family, module.type_of(pointer).class()?);
        let origin = match class {
            StorageClass::Generic => module.type_of(self.address(module, pointer).0).class()?,
            class => class,
        };
        let written = [&family.global, &family.local, &family.private];
        let space = match origin {
            // Of unknown memory, only what holds for all can be assumed.
            StorageClass::Generic if written.into_iter().any(overhangs) => {
                let space = written
                    .into_iter()
                    .find(|space| space.narrow_store == NarrowStore::Error)
                    .unwrap_or(&family.global);
                return Some(Memory::of_words(module, family, space, class));
            }
            StorageClass::Generic => &family.global,
            _ => space_of(family, origin)?,
        };
        let mut memory = Memory { class, ..Memory::of_words(module, family, space, origin) };
        memory.has_narrow_loads = space.narrow_load == NarrowLoad::Native;
        if space.narrow_store == NarrowStore::Native {
            memory.narrow_store = NarrowStore::Native;
        }
        Some(memory)
    }

    fn address(&mut self, module: &Module, pointer: Id) -> (Id, Spot) {
        let (mut steps, mut start) = (Vec::new(), pointer);
        while !self.known.contains(start)
            && pointers::derives_pointer(module, &module.inst(start))
            && steps.len() < module.id_bound() as usize
        {
            steps.push(start);
            start = module.inst(start).pointer_source().unwrap_or_default();
        }
        let (root, mut spot) =
            self.known.get(start).copied().unwrap_or_else(|| (start, self.root(module, start)));
        for step in steps.into_iter().rev() {
            spot = self.follow(module, spot, &module.inst(step));
            self.known.insert(step, (root, spot));
        }
        (root, spot)
    }

    fn root(&mut self, module: &Module, pointer: Id) -> Spot {
        let stated = module.decoration_value(pointer, Decoration::Alignment).unwrap_or(1);
        let space = module.type_of(pointer).class().and_then(|class| space_of(self.accesses.family, class));
        let alignment = match space {
            _ if module.op(pointer) == Op::Variable => alignment_of(module, self.accesses.types, pointer),
            // The host is told to align its buffers.
            Some(space) if self.from_host.contains(pointer) && overhangs(space) => {
                stated.max(space.unit).into()
            }
            _ => stated.into(),
        };
        self.accesses.bases.root(pointer, alignment)
    }

    fn follow(&mut self, module: &Module, mut spot: Spot, step: &Inst<'_>) -> Spot {
        let (types, bases) = (self.accesses.types, &mut self.accesses.bases);
        let mut ty = module.type_of(step.pointer_source().unwrap_or_default()).pointee().id;
        let (element, indices) = (step.get(Operand::Element), pointers::indexes_of(step));
        if (element.is_some() || !indices.is_empty())
            && types.holds(module, ty) & (holds::UNSIZED | holds::HANDLE) != 0
        {
            return bases.root(step.id, 1);
        }
        if let Some(element) = element {
            spot = bases.step(module, spot, element, types.stride(module, ty));
        }
        for &index in indices {
            (spot, ty) = if module.op(ty) == Op::TypeStruct {
                let member = types.members(module, ty)[module.index(index).unwrap_or(0) as usize];
                (spot.plus(member.offset as i64), member.laid.ty)
            } else {
                let (stride, element) = types.element(module, ty.into());
                (bases.step(module, spot, index, stride), element.ty)
            };
        }
        spot
    }

    fn report(&self, module: &Module) {
        let parameters: Vec<Id> =
            module.entry_points().flat_map(|entry| module.parameters(entry.entry_point())).collect();
        for (class, space) in spaces(self.accesses.family) {
            let is_lowered = overhangs(space) && self.lowered.contains(&class)
                || self.lowered.contains(&StorageClass::Generic);
            if is_lowered
                && class != StorageClass::Function
                && parameters.iter().any(|&id| module.type_of(id).class() == Some(class))
            {
                let (table, unit) = (space.table, space.unit);
                let duty = format!(
                    "give each {table} argument an address and a size that are multiples of {unit} bytes"
                );
                module.remark(
                    Remark::for_host("align-arguments", duty).with("space", table).with("multiple", unit),
                );
            }
        }
    }
}

/// Whether the device has this access of a scalar, vector or pointer.
fn is_native(memory: &Memory<'_>, facts: &Facts, op: Op, operands: MemoryOperands) -> bool {
    let has_narrow =
        if op == Op::Load { memory.has_narrow_loads } else { memory.narrow_store == NarrowStore::Native };
    let fills_cells = facts.size < 4 || memory.space.unit == 4 || facts.size >= SLOT_BYTES.into();
    operands.alignment.is_some_and(|alignment| u64::from(alignment) >= facts.size)
        && facts.size <= memory.space.max_access.into()
        && (has_narrow || facts.holds & holds::NARROW == 0)
        && fills_cells
}

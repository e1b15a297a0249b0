//! Turns loads and stores of any type, at a [`Place`], into accesses of words.
//!
//! The caller walks each block in order, and shows every instruction to [`Accesses::lower`] or
//! [`Accesses::pass_over`]. Within a block a word is fetched once, and stores to it are merged.

mod cells;
mod load;
mod merging;
pub mod place;
pub mod spot;
mod store;

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::prelude::*;

use crate::family::Family;
use crate::support::code::{Code, Style};
use crate::support::demands::Demands;
use crate::support::types::Types;
use merging::{Footprint, Writes};
use place::{Memory, Place, Sharing};
use spot::Bases;

/// The widest alignment that makes a difference.
pub const SLOT_BYTES: u32 = 16;

pub struct Accesses<'a> {
    pub family: &'a Family,
    pub types: &'a Types,
    pub style: Style,
    pub bases: Bases,
    /// By base: the multiple and remainder that an `Aligned` in this block has shown.
    learnt: FxHashMap<u32, (u32, u32)>,
    pointers: FxHashMap<cells::Key, Id>,
    fetched: FxHashMap<cells::Key, Id>,
    writes: Writes<'a>,
    /// By the type of a cell: the block that puts these demands on it.
    wrappers: FxHashMap<(Id, Demands), Id>,
    /// Loads of words in which other invocations' bytes may lie.
    shared_loads: Vec<(Id, Memory<'a>)>,
    has_atomic_stores: FxHashSet<Sharing>,
}

/// One load or store. Positions count bytes from its start.
struct Access<'p, 'a> {
    place: &'p Place<'a>,
    origin: Id,
    operands: MemoryOperands,
    /// The address is `remainder` more than a multiple of `multiple`.
    multiple: u32,
    remainder: i64,
}

impl Access<'_, '_> {
    /// How far the position is into an aligned cell of this size, if that is known.
    fn phase(&self, position: i64, size: u32) -> Option<u32> {
        (size <= self.multiple).then(|| self.remainder.wrapping_add(position).rem_euclid(size.into()) as u32)
    }

    fn alignment(&self, position: i64) -> u32 {
        1 << (self.remainder.wrapping_add(position) | i64::from(self.multiple)).trailing_zeros()
    }
}

impl<'a> Accesses<'a> {
    pub fn new(module: &Module, family: &'a Family, types: &'a Types) -> Self {
        Self {
            family,
            types,
            style: Style::new(module, family),
            bases: Bases::default(),
            learnt: FxHashMap::default(),
            pointers: FxHashMap::default(),
            fetched: FxHashMap::default(),
            writes: Writes::default(),
            wrappers: FxHashMap::default(),
            shared_loads: Vec::new(),
            has_atomic_stores: FxHashSet::default(),
        }
    }

    fn access<'p>(&mut self, place: &'p Place<'a>, origin: Id, operands: MemoryOperands) -> Access<'p, 'a> {
        let spot = place.spot;
        let mut known = self.learnt.get(&spot.base).copied().unwrap_or((spot.multiple, 0));
        if let Some(stated) = operands.alignment.filter(|stated| stated.is_power_of_two())
            && stated.min(SLOT_BYTES) > known.0
        {
            let multiple = stated.min(SLOT_BYTES);
            known = (multiple, spot.offset.wrapping_neg().rem_euclid(multiple.into()) as u32);
            self.learnt.insert(spot.base, known);
        }
        let remainder = spot.offset.wrapping_add(known.1.into());
        Access { place, origin, operands: operands.aligned(None), multiple: known.0, remainder }
    }

    /// Replaces an `OpLoad` or `OpStore`.
    pub fn lower(
        &mut self,
        module: &mut Module,
        place: &Place<'a>,
        inst: &OwnedInst,
        operands: MemoryOperands,
    ) -> Result<()> {
        let refusal =
            |cause| self.family.refusal(inst.id, format!("{}.narrow_load", place.memory.space.table), cause);
        self.types.allow_split(module, place.laid.ty).map_err(refusal)?;
        // The words may lie where no decoration reaches them.
        let operands = if place.memory.demands.is_volatile { operands.volatile() } else { operands };
        let is_volatile = operands.is_volatile();
        if is_volatile {
            self.synchronise(module)?;
        }
        // It asks for what others have written by now, so no earlier load will do.
        let is_watching = operands.has_scope() && place.memory.class != StorageClass::Workgroup;
        if is_watching || place.memory.demands.is_coherent {
            self.forget_values();
        }
        let access = self.access(place, inst.id, operands);
        let mut code = self.style.before(module, inst.id);
        if inst.op == Op::Load {
            let value = self.load(&mut code, &access, place.laid, 0);
            module.replace(inst.id, value);
        } else {
            self.store(&mut code, &access, place.laid, 0, inst.object())?;
            self.forget_values();
            self.writes.replaced.push(inst.id);
        }
        if is_volatile { self.synchronise(module) } else { Ok(()) }
    }

    /// To the word at a place that is aligned to one.
    pub fn word_pointer(&mut self, code: &mut Code<'_>, place: &Place<'a>) -> Id {
        let access = self.access(place, Id::NONE, MemoryOperands::default().aligned(Some(4)));
        self.cell_pointer(code, &access, 0, 4)
    }

    /// Takes note of an instruction that stays as it is.
    pub fn pass_over(&mut self, module: &mut Module, id: Id) -> Result<()> {
        let inst = module.inst(id);
        if self.pointers.is_empty() && self.writes.replaced.is_empty() && self.learnt.is_empty() {
            return Ok(());
        }
        if inst.has(flag::TERMINATOR) {
            (self.pointers, self.learnt) = Default::default();
            return self.synchronise(module);
        }
        match inst.op {
            _ if !inst.has(flag::READS | flag::WRITES) || inst.has(flag::DEBUG) => {}
            Op::Variable | Op::SelectionMerge | Op::LoopMerge => {}
            Op::Load | Op::Store if !MemoryOperands::of(&inst).is_volatile() => {
                self.writes.keep_order_with(|| Footprint::of_pointer(module, self.types, inst.pointer()));
                let is_apart = !self.types.is_kernel
                    && module.type_of(inst.pointer()).class() == Some(StorageClass::Function);
                if inst.op == Op::Store && !is_apart {
                    self.forget_values();
                }
            }
            _ => self.synchronise(module)?,
        }
        Ok(())
    }

    fn forget_values(&mut self) {
        if !self.fetched.is_empty() {
            self.fetched = FxHashMap::default();
        }
    }

    /// Nothing moves, and nothing is remembered, across this point.
    pub fn synchronise(&mut self, module: &mut Module) -> Result<()> {
        self.forget_values();
        self.emit_writes(module)
    }

    /// A plain load would race with the atomics that write the other bytes of its word. A fragment shader keeps
    /// it even so: in a helper invocation an atomic gives no value, and derivatives may need one.
    pub fn finish(self, module: &mut Module) {
        if self.has_atomic_stores.is_empty() {
            return;
        }
        let fragments =
            module.entry_points().filter(|entry| entry.execution_model() == ExecutionModel::Fragment);
        let mut with_helpers = IdSet::default();
        with_helpers.extend(
            module.call_graph().reachable_from(&Vec::from_iter(fragments.map(|entry| entry.entry_point()))),
        );
        for (load, memory) in self.shared_loads {
            if self.has_atomic_stores.contains(&memory.sharing)
                && module.op(load) == Op::Load
                && module.function_of(load).is_some_and(|function| !with_helpers.contains(function))
            {
                let inst = module.inst(load).to_owned();
                let [scope, semantics] = atomic_operands(module, &memory, MemoryOperands::of(&inst));
                module.update(load, Op::AtomicLoad, inst.ty, &[inst.pointer(), scope, semantics], &[]);
            }
        }
    }
}

/// The scope and the semantics of a relaxed atomic.
fn atomic_operands(module: &mut Module, memory: &Memory<'_>, operands: MemoryOperands) -> [Id; 2] {
    let is_volatile = operands.is_volatile() && module.has_capability(Capability::VulkanMemoryModel);
    let semantics = if is_volatile { MemorySemantics::Volatile } else { MemorySemantics::Relaxed };
    [module.uint(memory.scope.0), module.uint(semantics.0)]
}

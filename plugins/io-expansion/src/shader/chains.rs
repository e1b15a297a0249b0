//! Follows access chains into retyped variables and from buffer addresses, and lowers what uses them.

use spvforge_plugin_api::prelude::*;

use super::blocks::{self, Blocks};
use super::cooperative;
use super::lengths::Lengths;
use super::scratch::Scratch;
use crate::access::place::{self, Home, InBlock, Memory, Place, Shape};
use crate::access::{Accesses, SLOT_BYTES};
use crate::family::Family;
use crate::support::pointers::indexes_of;
use crate::support::types::{Types, holds};

pub fn lower(
    module: &mut Module,
    family: &Family,
    types: &Types,
    blocks: &Blocks<'_>,
    scratch: Option<&Scratch>,
) -> Result<()> {
    let mut address_types = IdSet::default();
    let is_lowered = |ty: &Inst<'_>| {
        ty.op == Op::TypePointer
            && ty.storage_class() == StorageClass::PhysicalStorageBuffer
            && !family.global.is_native()
            && types.holds(module, ty.pointee_type()) & holds::NARROW != 0
    };
    let narrow_addresses: Vec<Id> =
        module.insts(section::GLOBALS).filter(is_lowered).map(|ty| ty.id).collect();
    if blocks.0.is_empty() && narrow_addresses.is_empty() {
        return Ok(());
    }
    address_types.extend(narrow_addresses.iter().copied());
    let mut walker = Walker {
        accesses: Accesses::new(module, family, types),
        lengths: Lengths::new(module, family),
        blocks,
        scratch,
        address_types,
        has_addresses: !narrow_addresses.is_empty(),
        places: IdMap::default(),
        function: Id::NONE,
    };
    for function in module.functions() {
        walker.function = function;
        module.function(function).body_in_order().into_iter().try_for_each(|id| walker.visit(module, id))?;
        walker.remove_chains(module)?;
    }
    // The older extension has no bitcast between an address and two words.
    if walker.accesses.style.splits_addresses
        && module.version() < (1, 5)
        && module.has_extension("SPV_EXT_physical_storage_buffer")
    {
        module.add_extension("SPV_KHR_physical_storage_buffer");
    }
    walker.accesses.finish(module);
    if !narrow_addresses.is_empty() {
        hide_pointees(module, &narrow_addresses);
    }
    Ok(())
}

/// Nothing is accessed through these types any more, but addresses still have them.
fn hide_pointees(module: &mut Module, pointer_types: &[Id]) {
    let word = module.int_type(32, false);
    // Only a pointer to a struct may be declared ahead.
    let block = module.add_block_type(Decoration::Block, &[(word, 0)], &[]);
    pointer_types.iter().for_each(|&ty| module.set_args(ty, &[block]));

    let duty = "give each buffer with narrow data that is reached by address an address and a size that are multiples of 4";
    module.remark(Remark::for_host("round-up-addressed-buffers", duty).with("multiple", 4));
}

struct Walker<'a> {
    accesses: Accesses<'a>,
    lengths: Lengths,
    blocks: &'a Blocks<'a>,
    scratch: Option<&'a Scratch>,
    /// The buffer addresses that point to narrow data.
    address_types: IdSet,
    has_addresses: bool,
    /// For each chain of the function so far.
    places: IdMap<Place<'a>>,
    function: Id,
}

impl<'a> Walker<'a> {
    fn visit(&mut self, module: &mut Module, id: Id) -> Result<()> {
        let inst = module.inst(id);
        if cooperative::handles(inst.op) {
            return self.redirect_cooperative(module, id);
        }
        let is_atomic = inst.op.class() == OpClass::Atomic;
        let is_step = inst.op.is_access_chain() || inst.op == Op::CopyObject;
        let takes_pointer = is_step || is_atomic || matches!(inst.op, Op::Load | Op::Store | Op::ArrayLength);
        let pointer = inst.pointer_source().or(inst.get(Address));
        let Some(place) =
            pointer.filter(|_| takes_pointer).and_then(|pointer| self.place_of(module, pointer))
        else {
            self.check_addresses(module, &inst)?;
            return self.accesses.pass_over(module, id);
        };
        let (inst, family) = (inst.to_owned(), self.accesses.family);
        let is_whole = !matches!(place.home, Home::Block(InBlock { missing_outer: 1.., .. }));
        match (inst.op, &place.home) {
            (Op::PtrAccessChain | Op::InBoundsPtrAccessChain, Home::Block(_)) => {
                Err(blocks::escaped(module, family, &place.memory, id))
            }
            _ if is_step => {
                let place = self.follow(module, place, &inst);
                self.places.insert(id, place);
                Ok(())
            }
            _ if !is_whole => {
                let key = format!("{}.narrow_load", place.memory.space.table);
                Err(family.refusal(
                    id,
                    key,
                    "it moves a whole array of blocks, or one whose length is not a constant",
                ))
            }
            (Op::Load | Op::Store, _) => {
                self.accesses.lower(module, &place, &inst, MemoryOperands::of(&inst))
            }
            (Op::ArrayLength, Home::Block(block)) => {
                let is_rounded_up = self.blocks.0.get(place.root).is_some_and(|block| block.is_rounded_up);
                self.lengths.lower(module, &self.accesses, &place, block, is_rounded_up, &inst)
            }
            (_, Home::Block(_)) => self.redirect_atomic(module, &place, &inst),
            _ if self.accesses.types.holds(module, place.laid.ty) & holds::NARROW != 0 => {
                Err(blocks::escaped(module, family, &place.memory, id))
            }
            _ => self.accesses.pass_over(module, id),
        }
    }

    /// An address of narrow data will forget what it points to, so what stays may only hand it on.
    fn check_addresses(&self, module: &Module, inst: &Inst<'_>) -> Result<()> {
        let is_narrow = |&value: &Id| self.address_types.contains(module.ty(value));
        // A function that decodes a tensor gives the size of its blocks by its parameter.
        let shows_narrow = |arg: &Id| match module.op(*arg) {
            Op::Function => module.parameters(*arg).iter().any(is_narrow),
            _ => is_narrow(arg),
        };
        let hands_on = || {
            inst.has(flag::DEBUG)
                || matches!(inst.op.class(), OpClass::Composite | OpClass::Conversion)
                || matches!(
                    inst.op,
                    Op::Phi | Op::Select | Op::Store | Op::Variable | Op::FunctionCall | Op::ReturnValue
                )
        };
        if self.has_addresses && !hands_on() && inst.args.iter().any(shows_narrow) {
            let family = self.accesses.family;
            let memory =
                Memory::of_words(module, family, &family.global, StorageClass::PhysicalStorageBuffer);
            return Err(blocks::escaped(module, family, &memory, inst.id));
        }
        Ok(())
    }

    fn redirect_cooperative(&mut self, module: &mut Module, id: Id) -> Result<()> {
        self.accesses.synchronise(module)?;
        for &operand in cooperative::pointer_operands(module.op(id)) {
            if let Some(place) =
                module.inst(id).get(operand.name).and_then(|pointer| self.place_of(module, pointer))
            {
                cooperative::redirect(module, &mut self.accesses, &place, id, operand)?;
            }
        }
        self.check_addresses(module, &module.inst(id))
    }

    fn place_of(&mut self, module: &Module, pointer: Id) -> Option<Place<'a>> {
        if let Some(place) = self.places.get(pointer) {
            return Some(place.clone());
        }
        let Some(block) = self.blocks.0.get(pointer) else {
            let (ty, family) = (module.ty(pointer), self.accesses.family);
            return self.address_types.contains(ty).then(|| Place {
                laid: module.inst(ty).pointee_type().into(),
                home: Home::Address { start: pointer, offset: 0 },
                spot: self.accesses.bases.root(pointer, 1),
                memory: Memory {
                    demands: self.accesses.types.demands(module, pointer),
                    ..Memory::of_words(module, family, &family.global, StorageClass::PhysicalStorageBuffer)
                },
                root: pointer,
            });
        };
        let scratch = self.scratch.filter(|_| block.in_scratch.is_some());
        let home = InBlock {
            variable: scratch.map_or(pointer, |scratch| scratch.variable),
            shape: block.shape.clone(),
            outer: Args::new(),
            missing_outer: block.outer.len(),
            cells: scratch.and_then(|scratch| scratch.first_words.get(self.function).copied()),
            bytes: None,
            offset: block.in_scratch.unwrap_or(0),
            reach: None,
            is_non_uniform: false,
        };
        let spot = self.accesses.bases.root(pointer, SLOT_BYTES.into());
        Some(Place {
            laid: block.inner.into(),
            home: Home::Block(home),
            spot,
            memory: block.memory,
            root: pointer,
        })
    }

    fn follow(&mut self, module: &mut Module, mut place: Place<'a>, chain: &OwnedInst) -> Place<'a> {
        let (types, mut indices) = (self.accesses.types, indexes_of(chain));
        if let Some(element) = chain.get(Operand::Element) {
            let stride = module.decoration_value(module.ty(chain.base()), Decoration::ArrayStride);
            let stride = stride.map_or_else(|| types.stride(module, place.laid.ty), u64::from);
            self.step(module, &mut place, chain.id, element, stride);
        }
        if let Home::Block(block) = &mut place.home {
            let (outer, inner) = indices.split_at(block.missing_outer.min(indices.len()));
            block.outer.extend_from_slice(outer);
            block.missing_outer -= outer.len();
            block.is_non_uniform |= chain.has(flag::NON_UNIFORM)
                || outer.iter().any(|&index| module.has(index, flag::NON_UNIFORM));
            place.spot =
                outer.iter().fold(place.spot, |spot, &index| self.accesses.bases.choose(spot, index));
            indices = inner;
        }
        for &index in indices {
            if module.op(place.laid.ty) == Op::TypeStruct {
                let member = types.members(module, place.laid.ty)[module.index(index).unwrap_or(0) as usize];
                place.advance(member.offset as i64);
                place.laid = member.laid;
            } else {
                let (stride, element) = types.element(module, place.laid);
                self.step(module, &mut place, chain.id, index, stride);
                place.laid = element;
            }
        }
        place
    }

    fn step(&mut self, module: &mut Module, place: &mut Place<'a>, chain: Id, index: Id, stride: u64) {
        if let Some(constant) = module.scalar(index) {
            return place.advance(constant.signed().wrapping_mul(stride as i64));
        }
        place.spot = self.accesses.bases.step(module, place.spot, index, stride);
        let (types, mut code) = (self.accesses.types, self.accesses.style.before(module, chain));
        match &mut place.home {
            Home::Address { start, .. } => {
                let address = place::address_at(&mut code, *start, 0, types.pointer_bytes);
                *start = place::address_of_element(&mut code, address, index, stride);
            }
            Home::Block(block) => {
                if matches!(block.shape, Shape::Members(_)) && block.reach.is_none() {
                    let start = u64::from(block.offset);
                    block.reach = Some(start..start + types.extent(&code, place.laid));
                }
                let is_signed = code.shape(index).is_signed;
                let (index, cell_bytes) =
                    (code.as_word(index, is_signed), u64::from(block.shape.cell_bytes()));
                let (sum, factor) = match stride.is_multiple_of(cell_bytes) {
                    true => (&mut block.cells, stride / cell_bytes),
                    false => (&mut block.bytes, stride),
                };
                let distance = code.scale(index, factor);
                *sum = Some(code.join(Op::IAdd, *sum, distance));
            }
        }
    }

    /// The words are unsigned, and each atomic's opcode says how it reads them.
    fn redirect_atomic(&mut self, module: &mut Module, place: &Place<'a>, atomic: &OwnedInst) -> Result<()> {
        if !module
            .numeric(place.laid.ty)
            .is_some_and(|shape| (shape.kind, shape.width, shape.lanes) == (Kind::Int, 32, 1))
        {
            return Err(blocks::escaped(module, self.accesses.family, &place.memory, atomic.id));
        }
        self.accesses.synchronise(module)?;
        let mut code = self.accesses.style.before(module, atomic.id);
        let (mut on_word, word) = (atomic.clone(), code.word_type(1));
        on_word.put(Operand::Pointer, self.accesses.word_pointer(&mut code, place));
        for name in [Operand::Value, Operand::Comparator] {
            if let Some(value) = atomic.get(name) {
                on_word.put(name, code.bitcast(word, value));
            }
        }
        let result =
            code.emit(atomic.op, if atomic.ty.is_none() { Id::NONE } else { word }, &on_word.args, &[]);
        let result = if atomic.ty.is_none() { result } else { code.bitcast(atomic.ty, result) };
        module.replace(atomic.id, result);
        Ok(())
    }

    /// A chain that is still used is handed on. Only a buffer address can be.
    fn remove_chains(&mut self, module: &mut Module) -> Result<()> {
        for (chain, place) in self.places.iter().rev() {
            let Some(found) = module.uses(chain).first().copied() else {
                module.remove(chain);
                continue;
            };
            match place.home {
                Home::Address { start, offset } if !place.laid.matrix.is_stated() => {
                    let (ty, mut code) = (module.ty(chain), self.accesses.style.before(module, chain));
                    let address =
                        place::address_at(&mut code, start, offset, self.accesses.types.pointer_bytes);
                    let pointer = code.pointer_at(ty, address);
                    module.replace(chain, pointer);
                }
                _ => return Err(blocks::escaped(module, self.accesses.family, &place.memory, found.user)),
            }
        }
        self.places.clear();
        Ok(())
    }
}

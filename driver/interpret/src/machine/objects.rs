//! The module's variables, and what an address leads to. A global is made when it is first used.

use spvforge_ir::grammar::{ExecutionModel, StorageClass};

use super::Machine;
use crate::address::{ELEMENT_STRIDE, Owner};
use crate::cell::{Cell, VARYING};
use crate::compute::Span;
use crate::fault::{Lane, Site, Stop};
use crate::memory::{Home, Place, Word};
use crate::program::{Global, Initial};

#[derive(Clone, Copy)]
pub enum Storage {
    Unmade,
    /// Each invocation has its own words, one after another from this one.
    Own(usize),
    /// With the address that all pointers to its first word count as.
    Shared(usize, u64),
    /// At that address.
    Host(u64),
}

#[derive(Clone, Copy)]
pub struct Object {
    pub storage: Storage,
    pub bytes: u64,
    pub align: u64,
    pub class: StorageClass,
    pub is_volatile: bool,
}

impl Object {
    pub const UNMADE: Self = Self {
        storage: Storage::Unmade,
        bytes: 0,
        align: u64::MAX,
        class: StorageClass::Function,
        is_volatile: false,
    };

    fn words(&self) -> usize {
        self.bytes.div_ceil(4) as usize
    }
}

fn is_writable(class: StorageClass) -> bool {
    !matches!(
        class,
        StorageClass::UniformConstant | StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR
    )
}

impl Machine<'_, '_> {
    /// Memory for the object with that number.
    fn allocate(
        &mut self,
        number: usize,
        bytes: u64,
        class: StorageClass,
        word: Word,
    ) -> Result<Object, Stop> {
        let addresses = self.task.program.addresses;
        if number >= addresses.most_objects() || bytes > addresses.largest_object() / 2 {
            return Err(Stop::Memory);
        }
        let is_shared = match class {
            StorageClass::Output => self.task.entry.shares_outputs(),
            _ => matches!(
                class,
                StorageClass::Workgroup | StorageClass::CrossWorkgroup | StorageClass::UniformConstant
            ),
        };
        let words = bytes.div_ceil(4) * if is_shared { 1 } else { self.lane_count() as u64 };
        let first = self.memory.allocate(words, is_shared, word)?;
        self.charge(words / 4)?;
        let storage = if is_shared {
            Storage::Shared(first, addresses.start(Owner::Module(number)))
        } else {
            Storage::Own(first)
        };
        Ok(Object { storage, bytes, class, ..Object::UNMADE })
    }

    /// Returns the new object's number.
    pub(super) fn add_object(&mut self, bytes: u64, class: StorageClass) -> Result<usize, Stop> {
        let object = self.allocate(self.objects.len(), bytes, class, Word::UNDEFINED)?;
        self.objects.push(object);
        Ok(self.objects.len() - 1)
    }

    pub(super) fn pointer_to(&self, object: usize) -> Cell {
        Cell::constant(self.task.program.addresses.start(Owner::Module(object)))
    }

    pub(super) fn variable(
        &mut self,
        [bytes, align]: [u64; 2],
        is_volatile: bool,
        result: Span,
        lanes: &[Lane],
    ) -> Result<(), Stop> {
        let number = match self.variables.get(&self.next_step) {
            Some(&number) => number,
            None => self.add_object(bytes, StorageClass::Function)?,
        };
        self.variables.insert(self.next_step, number);
        self.objects[number] = Object { align, is_volatile, ..self.objects[number] };
        for &lane in lanes {
            self.site.lane = lane;
            self.cells[result.at(lane, 0)] = self.pointer_to(number);
            self.forget(self.pointer_to(number));
        }
        Ok(())
    }

    pub(super) fn forget(&mut self, pointer: Cell) {
        if let (Owner::Module(number), 0) = self.task.program.addresses.split(pointer.bits)
            && let Some(object @ &Object { storage: Storage::Own(first), .. }) = self.objects.get(number)
        {
            self.memory.own[first + usize::from(self.site.lane) * object.words()..][..object.words()]
                .fill(Word::UNDEFINED);
            self.trace.cost += object.bytes / 32;
        }
    }

    #[inline(never)]
    pub(super) fn make_global(&mut self, number: usize) -> Result<(), Stop> {
        if !matches!(self.objects[number].storage, Storage::Unmade) {
            return Ok(());
        }
        let program = self.task.program;
        let global @ &Global { class, is_volatile, .. } = &program.globals[number];
        if let Some(name) = &global.resource {
            self.objects[number] = Object {
                storage: Storage::Host(self.inputs.bind(name)?),
                class,
                is_volatile,
                ..Object::UNMADE
            };
            return Ok(());
        }
        if program.types[global.ty].overlaps {
            return Err(Stop::Undefined("declares a variable whose members overlap"));
        }
        let sharers = match global.is_overlaid {
            true => (0..).zip(&program.globals).filter(|(_, other)| other.is_overlaid).collect(),
            false => vec![(number, global)],
        };
        let bytes = sharers.iter().map(|(_, sharer)| program.types[sharer.ty].size).max().unwrap_or(0);
        let object = self.allocate(sharers[0].0, bytes, class, Word::UNDEFINED)?;
        for &(number, sharer) in &sharers {
            self.objects[number] = Object { is_volatile: sharer.is_volatile, align: sharer.align, ..object };
        }
        let site = self.site;
        for (number, sharer) in sharers {
            self.initialise(number, sharer)?;
        }
        self.site = site;
        Ok(())
    }

    fn initialise(&mut self, number: usize, global: &Global) -> Result<(), Stop> {
        let (object, types) = (self.objects[number], &self.task.program.types);
        match (global.initial, object.storage) {
            _ if global.class == StorageClass::Input => return self.fill_input(number),
            (Initial::Zero, Storage::Own(first)) => {
                let words = object.words() * self.lane_count();
                self.memory.own[first..][..words].fill(Word::ZERO);
            }
            (Initial::Zero, Storage::Shared(first, _)) => {
                let words = types[global.ty].size.div_ceil(4) as usize;
                self.memory.shared[first..][..words].iter_mut().for_each(|shared| shared.word = Word::ZERO);
            }
            (Initial::Value(value), storage) => {
                let (fields, value) = (types.fields(global.ty)?, self.span(value));
                let holders = if matches!(storage, Storage::Own(_)) { self.lane_count() } else { 1 };
                self.charge((fields.len() * holders) as u64)?;
                for lane in 0..holders as Lane {
                    let place = self.start_of(number, lane);
                    for (field, at) in fields.iter().zip(value.of(lane)) {
                        self.memory.write(
                            self.inputs,
                            place,
                            field.offset,
                            field.scalar,
                            self.cells[at],
                            Site { lane, ..self.site }.into(),
                        );
                    }
                }
                if let Storage::Shared(first, _) = storage {
                    self.memory.shared[first..][..object.words()]
                        .iter_mut()
                        .for_each(|shared| shared.forget_uses());
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Of an object that has been made.
    #[inline]
    pub(super) fn start_of(&self, number: usize, lane: Lane) -> Place {
        let object = &self.objects[number];
        let (home, address) = match object.storage {
            Storage::Own(first) => (Home::Own(first + usize::from(lane) * object.words()), 0),
            Storage::Shared(first, address) => (Home::Shared(first), address),
            Storage::Host(address) => (Home::Host, address),
            Storage::Unmade => (Home::Host, 0),
        };
        Place {
            home,
            address,
            offset: 0,
            align: object.align,
            is_writable: is_writable(object.class),
            is_volatile: object.is_volatile,
        }
    }

    /// Where the present invocation finds so many bytes. `None` if they are not all inside one object.
    #[inline(always)]
    pub(super) fn locate(&mut self, pointer: Cell, extent: u64) -> Result<Option<Place>, Stop> {
        let Some(address) = pointer.known() else { return Ok(None) };
        let (owner, offset) = self.task.program.addresses.split(address);
        let Owner::Module(number) = owner else {
            return Ok(self.in_host(
                Place {
                    home: Home::Host,
                    address,
                    offset,
                    align: u64::MAX,
                    is_writable: true,
                    is_volatile: false,
                },
                extent,
            ));
        };
        match self.objects.get(number).map(|object| object.storage) {
            None => return Ok(None),
            Some(Storage::Unmade) => self.make_global(number)?,
            Some(_) => {}
        }
        let start = self.start_of(number, self.site.lane);
        let place = Place { address: start.address + offset, offset, ..start };
        Ok(match place.home {
            Home::Host => self.in_host(place, extent),
            _ => (offset.saturating_add(extent) <= self.objects[number].bytes.next_multiple_of(4))
                .then_some(place),
        })
    }

    fn in_host(&self, mut place: Place, extent: u64) -> Option<Place> {
        let (Owner::Host(number), offset) = self.inputs.addresses.split(place.address) else { return None };
        let resource = self.inputs.resources.get(number)?;
        if resource.name.is_per_invocation() {
            place.address += u64::from(self.site.lane) * ELEMENT_STRIDE;
        }
        let last = offset.checked_add(extent.max(1) - 1)?;
        (last / ELEMENT_STRIDE < resource.elements && last % ELEMENT_STRIDE < resource.bytes).then_some(place)
    }

    pub(super) fn array_length(&mut self, pointer: Cell, offset: u64, stride: u64) -> Result<Cell, Stop> {
        let place = self.locate(pointer, 0)?.filter(|place| matches!(place.home, Home::Host));
        Ok(match place.map(|place| self.inputs.addresses.split(place.address)) {
            Some((Owner::Host(number), start)) => {
                let bytes =
                    self.inputs.resources[number].bytes.saturating_sub(start % ELEMENT_STRIDE + offset);
                Cell::new(bytes / stride, VARYING)
            }
            _ => Cell::UNDEFINED,
        })
    }

    pub(super) fn is_in(&self, pointer: Cell, class: u32) -> bool {
        let program = self.task.program;
        let found = match program.addresses.split(pointer.bits).0 {
            Owner::Host(_) => Some(StorageClass::CrossWorkgroup),
            Owner::Module(number) => program
                .globals
                .get(number)
                .map(|global| global.class)
                .or(self.objects.get(number).map(|object| object.class)),
        };
        pointer.undefined != 0 || found == Some(StorageClass(class))
    }

    /// Whether the entry point's input has an element for each vertex.
    pub(super) fn is_arrayed_input(&self, global: &Global) -> bool {
        self.task.entry.has_inputs_per_vertex()
            || global.is_per_vertex && self.task.entry.is(ExecutionModel::Fragment)
    }
}

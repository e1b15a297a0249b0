//! All that one trial gives to both modules.
//!
//! A number is made when it is first read, to suit the type that it is read as, and is then kept. So a buffer may be
//! vast, and the second module sees what the first saw, however it reads it.

mod resources;
mod style;

use rustc_hash::FxHashMap;

use crate::address::{AddressSpace, ELEMENT_STRIDE, Owner};
use crate::cell::{Cell, Kind, Origin, Scalar, VARYING};
use crate::fault::Stop;
use crate::memory::Word;
use crate::program::Program;
use crate::random::Seed;
pub use resources::{Declared, Resource, ResourceName};
pub use style::{STYLES, Style};

/// Four channels of up to 64 bits.
pub const TEXEL_BYTES: u64 = 32;
/// Every buffer's size is a multiple of this, which is all that a family asks.
const BUFFER_UNIT: u64 = 16;
/// A resource of no more bytes holds parameters, not data.
const MOST_PARAMETER_BYTES: u64 = 1024;
const FIRST_SOURCE: Origin = VARYING + 1;

/// The constants of a module.
#[derive(Default)]
pub struct Pool {
    pub integers: Vec<u64>,
    pub floats: Vec<f64>,
}

/// One number of the inputs.
#[derive(Clone, Copy)]
pub struct Source {
    pub key: Seed,
    pub scalar: Scalar,
    pub bits: u64,
}

/// What decides a trial's numbers.
#[derive(Clone)]
pub struct Choice {
    pub seed: Seed,
    pub style: Style,
    /// Whether the buffers that may be one are.
    pub aliases: bool,
    /// Numbers that are set so as to take another branch.
    pub steered: Vec<(Seed, u64)>,
}

/// The first words of a resource.
pub struct Given<'a> {
    pub name: ResourceName,
    pub element: u64,
    pub words: &'a [u32],
    pub is_whole: bool,
}

pub struct Inputs<'a> {
    pub choice: &'a Choice,
    /// The first module, whose interface this is.
    program: &'a Program,
    pub addresses: AddressSpace,
    pub resources: Vec<Resource>,
    pub given: &'a [Given<'a>],
    numbers: FxHashMap<ResourceName, usize>,
    words: FxHashMap<u64, Word>,
    remembered: FxHashMap<Seed, (Scalar, Cell)>,
    /// In the order in which they were first read.
    pub sources: Vec<Source>,
    texel_numbers: FxHashMap<(u64, [i32; 4]), u64>,
    /// Each with its image, its coordinates and its sample.
    pub texels: Vec<(u64, [i32; 4])>,
}

impl<'a> Inputs<'a> {
    pub fn new(choice: &'a Choice, program: &'a Program, given: &'a [Given<'a>]) -> Self {
        let anywhere = Resource {
            name: ResourceName::Anywhere,
            seed: choice.seed,
            bytes: if program.traits.has_buffer_addresses { ELEMENT_STRIDE } else { 0 },
            elements: program.addresses.largest_object().div_ceil(ELEMENT_STRIDE),
            holds_parameters: false,
            is_scratch: false,
        };
        Self {
            choice,
            program,
            addresses: program.addresses,
            resources: vec![anywhere],
            given,
            numbers: FxHashMap::default(),
            words: FxHashMap::default(),
            remembered: FxHashMap::default(),
            sources: Vec::new(),
            texel_numbers: FxHashMap::default(),
            texels: Vec::new(),
        }
    }

    /// The address of what a variable is bound to.
    pub fn bind(&mut self, name: &ResourceName) -> Result<u64, Stop> {
        self.resource(name, self.program.resources.get(name).copied())
    }

    /// The resource's address. It is made on first use, and as scratch memory if it is not `declared`.
    pub fn resource(&mut self, name: &ResourceName, declared: Option<Declared>) -> Result<u64, Stop> {
        let is_aliased = self.choice.aliases
            && !self.program.traits.asks_lengths
            && declared.is_some_and(|it| it.may_alias && it.elements == 1);
        let (name, declared) =
            if is_aliased { (&ResourceName::Aliased, Some(Declared::ENDLESS)) } else { (name, declared) };
        if let Some(&number) = self.numbers.get(name) {
            return Ok(self.addresses.start(Owner::Host(number)));
        }
        let number = Some(self.resources.len())
            .filter(|&next| next < self.addresses.most_objects())
            .ok_or(Stop::Memory)?;
        let Declared { bytes, tail_stride, elements, .. } = declared.unwrap_or(Declared::ENDLESS);
        let seed = self.choice.seed.with(std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, name));
        let endless = self.addresses.largest_object().min(ELEMENT_STRIDE) / 2;
        let mut resource = Resource {
            name: name.clone(),
            seed,
            bytes: match tail_stride {
                None => bytes,
                Some(stride) if self.program.traits.asks_lengths && bytes + stride > 1 => {
                    bytes.saturating_add(stride.saturating_mul(seed.pick(&[3, 16, 67, 300])))
                }
                Some(_) => endless,
            }
            .min(endless)
            .next_multiple_of(BUFFER_UNIT),
            elements: if name.is_per_invocation() { u64::MAX } else { elements },
            holds_parameters: tail_stride.is_none() && bytes <= MOST_PARAMETER_BYTES,
            is_scratch: declared.is_none(),
        };
        let start = self.addresses.start(Owner::Host(number));
        for given in self.given.iter().filter(|given| given.name == *name) {
            let addresses = (start + given.element * ELEMENT_STRIDE..).step_by(4);
            self.words.extend(addresses.zip(given.words.iter().map(|&bits| Word::new(bits, VARYING))));
            let bytes = size_of_val(given.words) as u64;
            resource.bytes = if given.is_whole { bytes } else { resource.bytes.max(bytes) };
        }
        self.resources.push(resource);
        self.numbers.insert(name.clone(), number);
        Ok(start)
    }

    /// Puts the address of a resource into the push constants.
    pub fn push_address(&mut self, name: &ResourceName, offset: u64) -> Result<(), Stop> {
        let address = self.resource(name, Some(Declared::ENDLESS))?;
        let halves = [address as u32, (address >> 32) as u32].map(|bits| Word::new(bits, VARYING));
        let place = self.bind(&ResourceName::PushConstants)? + offset;
        self.words.extend([place, place + 4].into_iter().zip(halves));
        Ok(())
    }

    /// What the word at the address holds at the start. `scalar` is what it is read as.
    pub fn word(&mut self, address: u64, scalar: Scalar) -> Word {
        if let Some(&word) = self.words.get(&address) {
            return word;
        }
        let start = address & !(scalar.bytes().max(4) - 1);
        let (Owner::Host(number), offset) = self.addresses.split(start) else { return Word::UNDEFINED };
        let Resource { seed, holds_parameters, is_scratch, .. } = self.resources[number];
        let key = seed.with(offset);
        let cell = match (scalar.kind, scalar.bytes()) {
            _ if is_scratch => return Word::UNDEFINED,
            (Kind::Handle, _) => Cell::new(start, VARYING),
            (_, 4 | 8) => self.source(key, scalar, holds_parameters),
            (_, bytes) => {
                let parts = (0..4 / bytes)
                    .map(|at| self.draw(key.with(at), scalar, holds_parameters) << (8 * bytes * at));
                Cell::new(parts.sum(), VARYING)
            }
        };
        for half in 0..scalar.bytes().div_ceil(4) {
            self.words
                .entry(start + 4 * half)
                .or_insert(Word::new((cell.bits >> (32 * half)) as u32, cell.origin));
        }
        self.words[&address]
    }

    /// A number that a later trial may be steered by.
    pub fn source(&mut self, key: Seed, scalar: Scalar, is_parameter: bool) -> Cell {
        let steered = self.choice.steered.iter().rev().find(|(other, _)| *other == key);
        let bits = match steered {
            Some(&(_, bits)) => bits & scalar.mask(),
            None => self.draw(key, scalar, is_parameter),
        };
        self.sources.push(Source { key, scalar, bits });
        Cell::new(bits, FIRST_SOURCE + self.sources.len() as Origin - 1)
    }

    pub fn source_of(&self, origin: Origin) -> Option<Source> {
        self.sources.get(origin.checked_sub(FIRST_SOURCE)? as usize).copied()
    }

    /// What `make` gave when the key was first asked for, as the type that is wanted now.
    pub fn remembered(&mut self, key: Seed, scalar: Scalar, make: impl FnOnce(&mut Self) -> Cell) -> Cell {
        if let Some(&(first, cell)) = self.remembered.get(&key) {
            return first.convert(cell, scalar);
        }
        let cell = make(self);
        self.remembered.insert(key, (scalar, cell));
        cell
    }

    /// The bits of a number in the trial's style.
    pub fn draw(&mut self, key: Seed, scalar: Scalar, is_parameter: bool) -> u64 {
        let Choice { seed, style, .. } = *self.choice;
        let may_be_address =
            self.program.traits.has_buffer_addresses && scalar == Scalar::int(64) && key.below(4) != 0;
        match style.number(key, seed, scalar, is_parameter, &self.program.pool) {
            Some(bits) if !may_be_address => bits,
            // A list must end somewhere.
            None if !is_parameter && key.below(8) == 0 => 0,
            _ => self.resource(&ResourceName::Pointed(key), Some(Declared::ENDLESS)).unwrap_or(0),
        }
    }

    /// The address of a storage image's texel.
    pub fn texel(&mut self, image: u64, place: [i32; 4]) -> Result<u64, Stop> {
        let start = self.resource(&ResourceName::Texels, Some(Declared::ENDLESS))?;
        let number = *self.texel_numbers.entry((image, place)).or_insert_with(|| {
            self.texels.push((image, place));
            self.texels.len() as u64 - 1
        });
        Some(number * TEXEL_BYTES)
            .filter(|&offset| offset < self.addresses.largest_object() / 2)
            .map(|offset| start + offset)
            .ok_or(Stop::Memory)
    }

    /// The resource that the address is in, and the offset there.
    pub fn resource_at(&self, address: u64) -> Option<(&ResourceName, u64)> {
        match self.addresses.split(address) {
            (Owner::Host(number), offset) => {
                self.resources.get(number).map(|resource| (&resource.name, offset))
            }
            (Owner::Module(_), _) => None,
        }
    }

    /// Such as "byte 12 of binding 0.1".
    pub fn describe(&self, address: u64) -> String {
        let whole = |name: &ResourceName, offset: u64| match offset / ELEMENT_STRIDE {
            element @ 1.. if !name.is_per_invocation() => format!("element {element} of {name}"),
            _ => name.to_string(),
        };
        match self.resource_at(address) {
            Some((ResourceName::Texels, offset)) => {
                let (image, [x, y, z, _]) = self.texels[(offset / TEXEL_BYTES) as usize];
                let image =
                    self.resource_at(image).map_or("an image".into(), |(name, offset)| whole(name, offset));
                format!("channel {} of the texel at ({x}, {y}, {z}) in {image}", offset % TEXEL_BYTES / 8)
            }
            Some((name, offset)) => format!("byte {} of {}", offset % ELEMENT_STRIDE, whole(name, offset)),
            None => "the module's own memory".into(),
        }
    }
}

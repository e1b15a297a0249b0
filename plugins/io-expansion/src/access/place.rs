//! Where the bytes that a pointer names lie, in memory that is addressed by words.

use std::ops::Range;
use std::rc::Rc;

use spvforge_plugin_api::prelude::*;

use super::SLOT_BYTES;
use super::spot::Spot;
use crate::family::{Family, NarrowStore, Space};
use crate::support::code::Code;
use crate::support::demands::Demands;
use crate::support::types::Laid;

/// Accesses with the same one may meet in a word.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sharing {
    Variable(Id),
    Binding(Option<(u32, u32)>),
    Any,
}

/// The rules for accessing one storage class or variable.
#[derive(Clone, Copy)]
pub struct Memory<'a> {
    pub space: &'a Space,
    pub class: StorageClass,
    pub has_narrow_loads: bool,
    /// `Native` only if pointers to narrow types can be made. Never `Widen`.
    pub narrow_store: NarrowStore,
    pub scope: Scope,
    pub sharing: Sharing,
    pub demands: Demands,
}

impl<'a> Memory<'a> {
    /// Memory that only words can reach.
    pub fn of_words(module: &Module, family: &Family, space: &'a Space, class: StorageClass) -> Self {
        let lacks_device_scope = module.has_capability(Capability::VulkanMemoryModel)
            && !module.has_capability(Capability::VulkanMemoryModelDeviceScope);
        Self {
            space,
            class,
            has_narrow_loads: false,
            narrow_store: family.masked_store(space),
            scope: match class {
                StorageClass::Workgroup => Scope::Workgroup,
                _ if lacks_device_scope => Scope::QueueFamily,
                _ => Scope::Device,
            },
            sharing: Sharing::Any,
            demands: Demands::default(),
        }
    }
}

/// What a shader's variable holds once it is retyped.
#[derive(Clone)]
pub enum Shape {
    /// A struct with an array of words.
    Words,
    /// A struct with an array of four-word vectors.
    Slots,
    /// An array of words.
    Bare,
    /// A struct with a member for each of these words, in order.
    Members(Rc<[u32]>),
}

impl Shape {
    pub fn cell_bytes(&self) -> u32 {
        if matches!(self, Self::Slots) { SLOT_BYTES } else { 4 }
    }
}

/// A position in a retyped variable: `cells` whole cells, and `bytes + offset` bytes.
#[derive(Clone)]
pub struct InBlock {
    pub variable: Id,
    pub shape: Shape,
    /// The indices into the arrays that stay around the shape, and how many of them are yet to come.
    pub outer: Args,
    pub missing_outer: usize,
    pub cells: Option<Id>,
    pub bytes: Option<Id>,
    pub offset: u32,
    /// The bytes of the outermost array that a run-time index has entered.
    pub reach: Option<Range<u64>>,
    pub is_non_uniform: bool,
}

#[derive(Clone)]
pub enum Home {
    Block(InBlock),
    /// `offset` bytes past a physical pointer, or past what [`Code::address_of`] makes of one.
    Address {
        start: Id,
        offset: i64,
    },
}

#[derive(Clone)]
pub struct Place<'a> {
    pub laid: Laid,
    pub home: Home,
    pub spot: Spot,
    pub memory: Memory<'a>,
    /// The variable or other pointer that the chains began at.
    pub root: Id,
}

impl Place<'_> {
    pub fn advance(&mut self, bytes: i64) {
        self.spot = self.spot.plus(bytes);
        match &mut self.home {
            Home::Block(block) => block.offset = block.offset.wrapping_add(bytes as u32),
            Home::Address { offset, .. } => *offset = offset.wrapping_add(bytes),
        }
    }
}

/// `offset` bytes past `start`, as an integer or a pair of words.
pub fn address_at(code: &mut Code<'_>, start: Id, offset: i64, pointer_bytes: u32) -> Id {
    let is_pointer = code.type_of(start).op == Op::TypePointer;
    let address = if is_pointer { code.address_of(start, pointer_bytes) } else { start };
    if offset == 0 || code.shape(address).lanes == 1 {
        return code.with(Op::IAdd, address, offset as u64);
    }
    let words = [offset as u32, (offset >> 32) as u32].map(|word| code.uint(word));
    add_to_pair(code, address, words)
}

/// `index` strides past `address`, without overflow in 32 bits.
pub fn address_of_element(code: &mut Code<'_>, address: Id, index: Id, stride: u64) -> Id {
    if code.shape(address).lanes == 1 {
        let ty = code.ty(address);
        let index = code.resize(index, ty, true);
        let distance = code.scale(index, stride);
        return code.binary(Op::IAdd, address, distance);
    }
    let (index, stride, word) = (code.as_word(index, true), code.uint(stride as u32), code.word_type(1));
    let both = code.intern(Op::TypeStruct, Id::NONE, &[word, word], &[]);
    let product = code.emit(Op::SMulExtended, both, &[index, stride], &[]);
    let words = [0, 1].map(|part| code.extract(product, &[part]));
    add_to_pair(code, address, words)
}

fn add_to_pair(code: &mut Code<'_>, pair: Id, [low, high]: [Id; 2]) -> Id {
    let (words, word) = (code.scatter(pair), code.word_type(1));
    let both = code.intern(Op::TypeStruct, Id::NONE, &[word, word], &[]);
    let sum = code.emit(Op::IAddCarry, both, &[words[0], low], &[]);
    let [low, carry] = [0, 1].map(|part| code.extract(sum, &[part]));
    let high = code.binary(Op::IAdd, words[1], high);
    let high = code.binary(Op::IAdd, high, carry);
    code.gather(&[low, high])
}

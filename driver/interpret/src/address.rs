//! An address is an object's number above an offset.

use spvforge_ir::grammar::AddressingModel;

/// The distance between the elements of an array of descriptors, and between the payloads of invocations.
pub const ELEMENT_STRIDE: u64 = 1 << 32;

/// Whose memory an address is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// An object of this run, by its number. The two modules number theirs differently.
    Module(usize),
    /// A resource of the inputs, which has the same address for both modules. The first lies at zero.
    Host(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressSpace {
    pub width: u8,
    offset_bits: u8,
}

impl AddressSpace {
    pub fn of(model: AddressingModel) -> Self {
        match model {
            AddressingModel::Physical32 => Self { width: 32, offset_bits: 20 },
            _ => Self { width: 64, offset_bits: 44 },
        }
    }

    pub fn largest_object(self) -> u64 {
        1 << self.offset_bits
    }

    /// Of each owner.
    pub fn most_objects(self) -> usize {
        1 << (self.width - self.offset_bits - 1)
    }

    pub fn start(self, owner: Owner) -> u64 {
        let number = match owner {
            Owner::Host(number) => number,
            Owner::Module(number) => self.most_objects() + number,
        };
        (number as u64) << self.offset_bits
    }

    pub fn split(self, address: u64) -> (Owner, u64) {
        let number = (address >> self.offset_bits) as usize;
        let owner = number.checked_sub(self.most_objects()).map_or(Owner::Host(number), Owner::Module);
        (owner, address & (self.largest_object() - 1))
    }
}

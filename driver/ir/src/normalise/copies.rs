//! Keeps a module valid when a pass finds that a copy has no bytes.

use spvforge_abi::{Id, Use, section};
use spvforge_grammar::{Capability, Op, Operand, Operands};

use crate::module::{Edit, Module};

impl Module {
    /// The size of an `OpCopyMemorySized` may be zero at run time, but not as a constant.
    pub(super) fn remove_empty_copies(&mut self) -> Edit<()> {
        if !self.has_capability(Capability::Addresses) && !self.has_capability(Capability::UntypedPointersKHR)
        {
            return Ok(());
        }
        let is_zero = |&id: &Id| {
            matches!(self.op(id), Op::Constant | Op::ConstantNull)
                && self.literals(id).iter().all(|&word| word == 0)
        };
        let zeros: Vec<Id> = self.children(section::GLOBALS).filter(is_zero).collect();
        for zero in zeros {
            for Use { user, index } in self.uses(zero, false).collect::<Vec<_>>() {
                if self.inst(user).has_at(index, Operand::Size) && !self.is_frozen(user) {
                    self.remove(user)?;
                }
            }
        }
        Ok(())
    }
}

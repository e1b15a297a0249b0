//! Keeps access chains valid when a pass finds that an index is negative, as one on a path not taken may be.

use spvforge_abi::{Id, Use, section};
use spvforge_grammar::{Capability, Op, Operands};

use crate::module::{Edit, Inst, Module};

impl Module {
    /// In a shader no index may be a negative constant of a signed type. The same bits in an unsigned type are
    /// allowed, and mean the same.
    pub(super) fn respell_negative_indices(&mut self) -> Edit<()> {
        if !self.has_capability(Capability::Shader) {
            return Ok(());
        }
        let negative: Vec<Id> = self.children(section::GLOBALS).filter(|&id| self.is_negative(id)).collect();
        for constant in negative {
            for Use { user, index } in self.uses(constant, false).collect::<Vec<_>>() {
                let op = self.op(user);
                if (op.is_access_chain() || op.is_untyped_access_chain()) && !self.is_frozen(user) {
                    let unsigned = self.unsigned_twin(constant)?;
                    self.set_arg(user, index, unsigned)?;
                }
            }
        }
        Ok(())
    }

    fn is_negative(&self, id: Id) -> bool {
        self.op(id) == Op::Constant
            && self.op(self.ty(id)) == Op::TypeInt
            && self.inst(self.ty(id)).signedness() == 1
            && self.literals(id).last().is_some_and(|&top| top.cast_signed() < 0)
    }

    fn unsigned_twin(&mut self, constant: Id) -> Edit<Id> {
        let (width, mut words) = (self.inst(self.ty(constant)).width(), self.literals(constant).to_vec());
        words[0] &= u32::MAX >> 32u32.saturating_sub(width);
        let ty = self.intern(Inst { op: Op::TypeInt, ty: Id::NONE, args: &[], literals: &[width, 0] })?;
        self.intern(Inst { op: Op::Constant, ty, args: &[], literals: &words })
    }
}

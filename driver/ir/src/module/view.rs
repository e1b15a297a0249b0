//! Lends the host the named operands and the facts about types that plugins have.

use spvforge_abi::Id;
use spvforge_grammar::{Op, Operands, Types};

use super::{Inst, Module};

impl<'m> Operands<'m> for Inst<'m> {
    type Id = Id;

    #[inline(always)]
    fn parts(self) -> (Op, &'m [Id], &'m [u32]) {
        (self.op, self.args, self.literals)
    }
}

impl Types for Module {
    type Id = Id;

    #[inline(always)]
    fn parts_of(&self, id: Id) -> (Op, &[Id], &[u32]) {
        self.inst(id).parts()
    }

    fn integer(&self, constant: Id) -> Option<u64> {
        match (self.op(constant), self.literals(constant)) {
            _ if self.op(self.ty(constant)) != Op::TypeInt => None,
            (Op::ConstantNull, _) => Some(0),
            (Op::Constant, &[low]) => Some(low.into()),
            (Op::Constant, &[low, high]) => Some(u64::from(high) << 32 | u64::from(low)),
            _ => None,
        }
    }
}

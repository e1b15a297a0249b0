//! Values in general, constants and variables.

use std::fmt;

use super::api::{Ref, counted_text, handle, text};
use super::{Type, TypeKind};

handle!(Value);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Argument,
    Instruction,
    Function,
    Variable,
    Alias,
    Expression,
    /// `undef` or `poison`.
    Undefined,
    /// Any other constant.
    Data,
    Metadata,
    Other,
}

/// What other modules see of a function or variable that has a definition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    Hidden,
    Exported,
    /// Exported, and other modules may define it alike.
    Shared,
}

impl Value {
    pub(super) fn with(self, raw: Ref) -> Self {
        Self::new(self.api, raw)
    }

    pub fn kind(self) -> ValueKind {
        let Self { api, raw } = self;
        if !call!(api, LLVMIsAInstruction(raw)).is_null() {
            return ValueKind::Instruction;
        }
        match call!(api, LLVMGetValueKind(raw)) {
            0 => ValueKind::Argument,
            5 => ValueKind::Function,
            6 => ValueKind::Alias,
            8 => ValueKind::Variable,
            10 => ValueKind::Expression,
            14 | 25 => ValueKind::Undefined,
            11..=13 | 15..=20 | 26 => ValueKind::Data,
            22 => ValueKind::Metadata,
            _ => ValueKind::Other,
        }
    }

    pub(super) fn expect(self, kinds: &[ValueKind]) {
        assert!(kinds.contains(&self.kind()), "a value of the kind {:?} is none of {kinds:?}", self.kind());
    }

    pub fn ty(self) -> Type {
        Type::new(self.api, call!(self.api, LLVMTypeOf(self.raw)))
    }

    pub fn name(self) -> String {
        let mut length = 0;
        counted_text(call!(self.api, LLVMGetValueName2(self.raw, &mut length)), length)
    }

    pub fn operand_count(self) -> u32 {
        let is_user = !call!(self.api, LLVMIsAUser(self.raw)).is_null();
        if is_user { call!(self.api, LLVMGetNumOperands(self.raw)) as u32 } else { 0 }
    }

    pub fn operand(self, index: u32) -> Value {
        assert!(index < self.operand_count(), "there is no operand {index}");
        self.with(call!(self.api, LLVMGetOperand(self.raw, index)))
    }

    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    /// Whether it is a constant whose bits are all zero.
    pub fn is_zero(self) -> bool {
        self.kind() == ValueKind::Data && call!(self.api, LLVMIsNull(self.raw)) != 0
    }

    /// The bits of a constant integer or float of up to 128.
    pub fn bits(self) -> Option<u128> {
        if self.kind() != ValueKind::Data {
            return None;
        }
        match self.ty().kind() {
            TypeKind::Integer(..=64) => Some(call!(self.api, LLVMConstIntGetZExtValue(self.raw)).into()),
            TypeKind::Integer(width @ ..=128) => {
                let value: i128 = self.to_string().rsplit_once(' ')?.1.parse().ok()?;
                Some(value as u128 & u128::MAX >> (128 - width))
            }
            TypeKind::BFloat => self
                .with(call!(self.api, LLVMConstBitCast(self.raw, self.ty().integer_beside(16).raw)))
                .bits(),
            // The way through a `double` would change a NaN.
            TypeKind::Float(width) => {
                let integer = self.ty().integer_beside(width);
                self.with(call!(self.api, LLVMConstBitCast(self.raw, integer.raw))).bits()
            }
            _ => None,
        }
    }

    /// A constant integer of up to 64 bits, sign-extended.
    pub fn signed(self) -> Option<i64> {
        let TypeKind::Integer(width @ ..=64) = self.ty().kind() else { return None };
        self.bits().map(|bits| (bits as i64) << (64 - width) >> (64 - width))
    }

    /// A part of a constant vector, array or struct.
    pub fn element(self, index: u32) -> Option<Value> {
        let is_composite = || {
            let kind = call!(self.api, LLVMGetTypeKind(self.ty().raw));
            !call!(self.api, LLVMIsAConstant(self.raw)).is_null() && matches!(kind, 10 | 11 | 13)
        };
        let raw = is_composite().then(|| call!(self.api, LLVMGetAggregateElement(self.raw, index)))?;
        (!raw.is_null()).then(|| self.with(raw))
    }

    /// The type of a function, or of what a variable holds.
    pub fn value_type(self) -> Type {
        self.expect(&[ValueKind::Function, ValueKind::Variable]);
        Type::new(self.api, call!(self.api, LLVMGlobalGetValueType(self.raw)))
    }

    pub fn is_declaration(self) -> bool {
        self.expect(&[ValueKind::Function, ValueKind::Variable]);
        call!(self.api, LLVMIsDeclaration(self.raw)) != 0
    }

    pub fn linkage(self) -> Linkage {
        self.expect(&[ValueKind::Function, ValueKind::Variable]);
        match call!(self.api, LLVMGetLinkage(self.raw)) {
            // `available_externally`, `internal` and `private`.
            1 | 8 | 9 => Linkage::Hidden,
            // `linkonce_odr` and `weak_odr`.
            3 | 6 => Linkage::Shared,
            _ => Linkage::Exported,
        }
    }

    pub fn section(self) -> String {
        self.expect(&[ValueKind::Variable]);
        text(call!(self.api, LLVMGetSection(self.raw)))
    }

    pub fn is_read_only(self) -> bool {
        self.expect(&[ValueKind::Variable]);
        call!(self.api, LLVMIsGlobalConstant(self.raw)) != 0
    }

    pub fn is_thread_local(self) -> bool {
        self.expect(&[ValueKind::Variable]);
        call!(self.api, LLVMIsThreadLocal(self.raw)) != 0
    }

    pub fn is_initialized_elsewhere(self) -> bool {
        self.expect(&[ValueKind::Variable]);
        call!(self.api, LLVMIsExternallyInitialized(self.raw)) != 0
    }

    pub fn initializer(self) -> Option<Value> {
        self.expect(&[ValueKind::Variable]);
        (!self.is_declaration()).then(|| self.with(call!(self.api, LLVMGetInitializer(self.raw))))
    }
}

/// This takes time in proportion to the whole module if the value is an instruction.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(text(call!(self.api, LLVMPrintValueToString(self.raw))).trim())
    }
}

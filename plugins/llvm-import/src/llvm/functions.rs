//! Functions, their attributes, blocks and instructions.

use std::ptr::null_mut;

use super::api::{Ref, counted_text, handle, list};
use super::{Type, Value, ValueKind};

const SPIR_KERNEL: u32 = 76;

handle!(Block);

macro_rules! opcodes {
    ($($name:ident = $number:pat,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opcode {
            $($name,)*
        }

        fn opcode(number: i32) -> Opcode {
            match number {
                $($number => Opcode::$name,)*
            }
        }
    };
}

// LLVM 23 has an opcode for each kind of branch, and 22 has `ptrtoaddr` beside `ptrtoint`.
opcodes! {
    Ret = 1, Br = 2 | 70 | 71, Switch = 3, Unreachable = 7, Add = 8, FAdd = 9, Sub = 10, FSub = 11, Mul = 12,
    FMul = 13, UDiv = 14, SDiv = 15, FDiv = 16, URem = 17, SRem = 18, FRem = 19, Shl = 20, LShr = 21, AShr = 22,
    And = 23, Or = 24, Xor = 25, Alloca = 26, Load = 27, Store = 28, GetElementPtr = 29, Trunc = 30, ZExt = 31,
    SExt = 32, FpToUi = 33, FpToSi = 34, UiToFp = 35, SiToFp = 36, FpTrunc = 37, FpExt = 38, PtrToInt = 39 | 69,
    IntToPtr = 40, BitCast = 41, ICmp = 42, FCmp = 43, Phi = 44, Call = 45, Select = 46, ExtractElement = 50,
    InsertElement = 51, ShuffleVector = 52, ExtractValue = 53, InsertValue = 54, Fence = 55, CmpXchg = 56,
    AtomicRmw = 57, AddrSpaceCast = 60, FNeg = 66, Freeze = 68, Other = _,
}

/// What an attribute is on.
#[derive(Clone, Copy)]
pub enum Place {
    Function,
    Result,
    Parameter(usize),
}

impl Place {
    fn index(self) -> u32 {
        match self {
            Self::Function => u32::MAX,
            Self::Result => 0,
            Self::Parameter(index) => index as u32 + 1,
        }
    }
}

impl Block {
    pub fn instructions(self) -> impl Iterator<Item = Value> {
        let first = call!(self.api, LLVMGetFirstInstruction(self.raw));
        list(first, self.api.LLVMGetNextInstruction).map(move |raw| Value::new(self.api, raw))
    }

    pub fn terminator(self) -> Value {
        Value::new(self.api, call!(self.api, LLVMGetBasicBlockTerminator(self.raw)))
    }

    /// A switch's default comes first. Repeats are included.
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block> {
        let Value { api, raw } = self.terminator();
        (0..call!(api, LLVMGetNumSuccessors(raw)))
            .map(move |index| Block::new(api, call!(api, LLVMGetSuccessor(raw, index))))
    }
}

/// Functions.
impl Value {
    pub fn is_kernel(self) -> bool {
        self.expect(&[ValueKind::Function]);
        call!(self.api, LLVMGetFunctionCallConv(self.raw)) == SPIR_KERNEL
    }

    pub fn parameters(self) -> impl Iterator<Item = Value> {
        self.expect(&[ValueKind::Function]);
        list(call!(self.api, LLVMGetFirstParam(self.raw)), self.api.LLVMGetNextParam)
            .map(move |raw| self.with(raw))
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        self.expect(&[ValueKind::Function]);
        let first = call!(self.api, LLVMGetFirstBasicBlock(self.raw));
        list(first, self.api.LLVMGetNextBasicBlock).map(move |raw| Block::new(self.api, raw))
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        self.blocks().flat_map(Block::instructions)
    }

    /// Of a function or a call. `None` too if this LLVM has no such attribute.
    fn find_attribute(self, place: Place, name: &str) -> Option<Ref> {
        let Self { api, raw } = self;
        let kind = call!(api, LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
        let attribute = match self.kind() {
            _ if kind == 0 => return None,
            ValueKind::Function => call!(api, LLVMGetEnumAttributeAtIndex(raw, place.index(), kind)),
            _ => call!(api, LLVMGetCallSiteEnumAttribute(self.of(&[Opcode::Call]), place.index(), kind)),
        };
        (!attribute.is_null()).then_some(attribute)
    }

    /// The number of an attribute such as `align`; 0 for a mere flag.
    pub fn attribute(self, place: Place, name: &str) -> Option<u64> {
        let attribute = self.find_attribute(place, name)?;
        let has_type = call!(self.api, LLVMIsTypeAttribute(attribute)) != 0;
        Some(if has_type { 0 } else { call!(self.api, LLVMGetEnumAttributeValue(attribute)) })
    }

    /// The type of an attribute such as `byval`.
    pub fn type_attribute(self, place: Place, name: &str) -> Option<Type> {
        let attribute = self.find_attribute(place, name)?;
        (call!(self.api, LLVMIsTypeAttribute(attribute)) != 0)
            .then(|| Type::new(self.api, call!(self.api, LLVMGetTypeAttributeValue(attribute))))
    }

    /// The `"key"="value"` attributes of a function.
    pub fn string_attributes(self) -> Vec<(String, String)> {
        self.expect(&[ValueKind::Function]);
        let (Self { api, raw }, index) = (self, Place::Function.index());
        let mut attributes = vec![null_mut(); call!(api, LLVMGetAttributeCountAtIndex(raw, index)) as usize];
        call!(api, LLVMGetAttributesAtIndex(raw, index, attributes.as_mut_ptr()));
        attributes.retain(|&attribute| call!(api, LLVMIsStringAttribute(attribute)) != 0);
        let read = |attribute| {
            let mut length = 0;
            let key =
                counted_text(call!(api, LLVMGetStringAttributeKind(attribute, &mut length)), length as usize);
            (
                key,
                counted_text(
                    call!(api, LLVMGetStringAttributeValue(attribute, &mut length)),
                    length as usize,
                ),
            )
        };
        attributes.into_iter().map(read).collect()
    }
}

/// Instructions and constant expressions.
impl Value {
    /// [`Opcode::Other`] for any other value too.
    pub fn opcode(self) -> Opcode {
        match self.kind() {
            ValueKind::Instruction => opcode(call!(self.api, LLVMGetInstructionOpcode(self.raw))),
            ValueKind::Expression => opcode(call!(self.api, LLVMGetConstOpcode(self.raw))),
            _ => Opcode::Other,
        }
    }

    /// The reference, for a function that takes only these opcodes.
    pub(super) fn of(self, opcodes: &[Opcode]) -> Ref {
        assert!(opcodes.contains(&self.opcode()), "{:?} is none of {opcodes:?}", self.opcode());
        self.raw
    }

    /// As in `LLVMIntPredicate` and `LLVMRealPredicate`.
    pub fn predicate(self) -> i32 {
        match self.opcode() {
            Opcode::ICmp => call!(self.api, LLVMGetICmpPredicate(self.raw)),
            _ => call!(self.api, LLVMGetFCmpPredicate(self.of(&[Opcode::FCmp]))),
        }
    }

    /// A phi's values, each with its predecessor.
    pub fn incoming(self) -> impl Iterator<Item = (Value, Block)> {
        let (api, raw) = (self.api, self.of(&[Opcode::Phi]));
        let block = move |index| Block::new(api, call!(api, LLVMGetIncomingBlock(raw, index)));
        (0..self.operand_count()).map(move |index| (self.operand(index), block(index)))
    }

    /// A switch's values, in the order of its successors after the default.
    pub fn cases(self) -> impl Iterator<Item = Value> {
        let raw = self.of(&[Opcode::Switch]);
        // From LLVM 22 on they are no operands.
        (1..call!(self.api, LLVMGetNumSuccessors(raw))).map(move |index| {
            match self.api.LLVMGetSwitchCaseValue {
                Some(case) => self.with(call!((case)(raw, index))),
                None => self.operand(2 * index),
            }
        })
    }

    /// What an `alloca` allocates, or what a `getelementptr` steps through.
    pub fn element_type(self) -> Type {
        let raw = match self.opcode() {
            Opcode::Alloca => call!(self.api, LLVMGetAllocatedType(self.raw)),
            _ => call!(self.api, LLVMGetGEPSourceElementType(self.of(&[Opcode::GetElementPtr]))),
        };
        Type::new(self.api, raw)
    }

    pub fn is_in_bounds(self) -> bool {
        call!(self.api, LLVMIsInBounds(self.of(&[Opcode::GetElementPtr]))) != 0
    }

    /// Of a variable, an `alloca`, a load or a store; 0 if it states none.
    pub fn alignment(self) -> u32 {
        if self.kind() != ValueKind::Variable {
            self.of(&[Opcode::Alloca, Opcode::Load, Opcode::Store]);
        }
        call!(self.api, LLVMGetAlignment(self.raw))
    }

    pub fn is_volatile(self) -> bool {
        call!(self.api, LLVMGetVolatile(self.of(&[Opcode::Load, Opcode::Store]))) != 0
    }

    pub fn is_atomic(self) -> bool {
        call!(self.api, LLVMGetOrdering(self.of(&[Opcode::Load, Opcode::Store]))) != 0
    }

    pub fn indices(self) -> Vec<u32> {
        self.expect(&[ValueKind::Instruction]);
        let raw = self.of(&[Opcode::ExtractValue, Opcode::InsertValue]);
        let (start, count) = (call!(self.api, LLVMGetIndices(raw)), call!(self.api, LLVMGetNumIndices(raw)));
        // SAFETY: such an instruction has at least one index, and LLVM has counted them.
        unsafe { std::slice::from_raw_parts(start, count as usize) }.to_vec()
    }

    /// The lanes that a shuffle instruction picks; `None` where it does not care.
    pub fn mask(self) -> Vec<Option<u32>> {
        self.expect(&[ValueKind::Instruction]);
        let raw = self.of(&[Opcode::ShuffleVector]);
        let lane = |index| call!(self.api, LLVMGetMaskValue(raw, index)).try_into().ok();
        (0..call!(self.api, LLVMGetNumMaskElements(raw))).map(lane).collect()
    }

    pub fn callee(self) -> Value {
        self.with(call!(self.api, LLVMGetCalledValue(self.of(&[Opcode::Call]))))
    }

    /// The type that a call takes its callee to have.
    pub fn called_type(self) -> Type {
        Type::new(self.api, call!(self.api, LLVMGetCalledFunctionType(self.of(&[Opcode::Call]))))
    }

    pub fn arguments(self) -> impl Iterator<Item = Value> {
        (0..call!(self.api, LLVMGetNumArgOperands(self.of(&[Opcode::Call]))))
            .map(move |index| self.operand(index))
    }

    /// The file, line and column that debug information gives an instruction.
    pub fn location(self) -> Option<(String, u32, u32)> {
        self.expect(&[ValueKind::Instruction]);
        let line = call!(self.api, LLVMGetDebugLocLine(self.raw));
        (line != 0).then(|| {
            let mut length = 0;
            let file = call!(self.api, LLVMGetDebugLocFilename(self.raw, &mut length));
            (counted_text(file, length as usize), line, call!(self.api, LLVMGetDebugLocColumn(self.raw)))
        })
    }
}

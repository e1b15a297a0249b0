//! LLVM's types.

use std::fmt;

use super::api::{handle, text};

handle!(Type);

pub enum TypeKind {
    Void,
    Integer(u32),
    Float(u32),
    BFloat,
    Vector(Type, u32),
    Array(Type, u64),
    Struct {
        members: Vec<Type>,
        is_packed: bool,
    },
    /// Only LLVM 15 keeps a pointee.
    Pointer {
        address_space: u32,
        pointee: Option<Type>,
    },
    Function {
        result: Type,
        is_variadic: bool,
    },
    /// Such as `target("spirv.Sampler")`. Before 19 the C API can only print these.
    Target,
    Other,
}

impl Type {
    pub fn kind(self) -> TypeKind {
        let Self { api, raw } = self;
        let element = || Type::new(api, call!(api, LLVMGetElementType(raw)));
        match call!(api, LLVMGetTypeKind(raw)) {
            0 => TypeKind::Void,
            1 => TypeKind::Float(16),
            2 => TypeKind::Float(32),
            3 => TypeKind::Float(64),
            8 => TypeKind::Integer(call!(api, LLVMGetIntTypeWidth(raw))),
            9 => TypeKind::Function {
                result: Type::new(api, call!(api, LLVMGetReturnType(raw))),
                is_variadic: call!(api, LLVMIsFunctionVarArg(raw)) != 0,
            },
            10 if call!(api, LLVMIsOpaqueStruct(raw)) == 0 => TypeKind::Struct {
                members: (0..call!(api, LLVMCountStructElementTypes(raw)))
                    .map(|index| Type::new(api, call!(api, LLVMStructGetTypeAtIndex(raw, index))))
                    .collect(),
                is_packed: call!(api, LLVMIsPackedStruct(raw)) != 0,
            },
            11 => match api.LLVMGetArrayLength2 {
                Some(length) => TypeKind::Array(element(), call!((length)(raw))),
                None => TypeKind::Array(element(), call!(api, LLVMGetArrayLength(raw)).into()),
            },
            12 => TypeKind::Pointer {
                address_space: call!(api, LLVMGetPointerAddressSpace(raw)),
                pointee: (call!(api, LLVMPointerTypeIsOpaque(raw)) == 0).then(element),
            },
            13 => TypeKind::Vector(element(), call!(api, LLVMGetVectorSize(raw))),
            18 => TypeKind::BFloat,
            20 => TypeKind::Target,
            _ => TypeKind::Other,
        }
    }

    pub fn is_pointer(self) -> bool {
        call!(self.api, LLVMGetTypeKind(self.raw)) == 12
    }

    /// A vector's element, or the type itself.
    pub fn lane(self) -> Type {
        let is_vector = call!(self.api, LLVMGetTypeKind(self.raw)) == 13;
        if is_vector { Type::new(self.api, call!(self.api, LLVMGetElementType(self.raw))) } else { self }
    }

    /// Empty unless it is a named struct.
    pub fn name(self) -> String {
        let Self { api, raw } = self;
        if call!(api, LLVMGetTypeKind(raw)) != 10 || call!(api, LLVMIsLiteralStruct(raw)) != 0 {
            return String::new();
        }
        text(call!(api, LLVMGetStructName(raw)))
    }

    pub(super) fn integer_beside(self, width: u32) -> Type {
        let context = call!(self.api, LLVMGetTypeContext(self.raw));
        Type::new(self.api, call!(self.api, LLVMIntTypeInContext(context, width)))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text(call!(self.api, LLVMPrintTypeToString(self.raw))))
    }
}

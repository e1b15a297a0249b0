//! The functions of LLVM's C API that the importer calls.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

use libloading::Library;

/// Any of LLVM's opaque references.
pub type Ref = *mut c_void;
type Text = *const c_char;
type Bool = c_int;

macro_rules! api {
    (
        always { $($name:ident($($argument:ty),*) $(-> $result:ty)?;)* }
        newer { $($newer:ident($($newer_argument:ty),*) -> $newer_result:ty;)* }
    ) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub(super) $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            $(pub(super) $newer: Option<unsafe extern "C" fn($($newer_argument),*) -> $newer_result>,)*
        }

        impl Api {
            /// Fails with the name of a function that the library lacks.
            pub(super) fn of(library: &'static Library) -> Result<Self, &'static str> {
                // SAFETY: a function of the C API keeps its signature for as long as it keeps its name.
                unsafe {
                    Ok(Self {
                        $($name: *library.get(stringify!($name)).map_err(|_| stringify!($name))?,)*
                        $($newer: library.get(stringify!($newer)).ok().map(|symbol| *symbol),)*
                    })
                }
            }
        }
    };
}

api! {
    always {
        // New in LLVM 15, so an older library is told by this.
        LLVMGetAggregateElement(Ref, c_uint) -> Ref;

        LLVMContextCreate() -> Ref;
        LLVMCreateMemoryBufferWithMemoryRangeCopy(Text, usize, Text) -> Ref;
        LLVMParseIRInContext(Ref, Ref, *mut Ref, *mut Text) -> Bool;
        LLVMVerifyModule(Ref, c_int, *mut Text) -> Bool;
        LLVMPrintModuleToString(Ref) -> Text;
        LLVMGetTarget(Ref) -> Text;
        LLVMGetDataLayoutStr(Ref) -> Text;
        LLVMGetModuleDataLayout(Ref) -> Ref;
        LLVMABISizeOfType(Ref, Ref) -> u64;
        LLVMOffsetOfElement(Ref, Ref, c_uint) -> u64;
        LLVMGetModuleInlineAsm(Ref, *mut usize) -> Text;
        LLVMGetFirstFunction(Ref) -> Ref;
        LLVMGetNextFunction(Ref) -> Ref;
        LLVMGetFirstGlobal(Ref) -> Ref;
        LLVMGetNextGlobal(Ref) -> Ref;

        LLVMGetTypeKind(Ref) -> c_int;
        LLVMPrintTypeToString(Ref) -> Text;
        LLVMGetTypeContext(Ref) -> Ref;
        LLVMIntTypeInContext(Ref, c_uint) -> Ref;
        LLVMGetIntTypeWidth(Ref) -> c_uint;
        LLVMGetElementType(Ref) -> Ref;
        LLVMGetVectorSize(Ref) -> c_uint;
        LLVMGetArrayLength(Ref) -> c_uint;
        LLVMGetPointerAddressSpace(Ref) -> c_uint;
        LLVMPointerTypeIsOpaque(Ref) -> Bool;
        LLVMGetStructName(Ref) -> Text;
        LLVMIsLiteralStruct(Ref) -> Bool;
        LLVMIsOpaqueStruct(Ref) -> Bool;
        LLVMIsPackedStruct(Ref) -> Bool;
        LLVMCountStructElementTypes(Ref) -> c_uint;
        LLVMStructGetTypeAtIndex(Ref, c_uint) -> Ref;
        LLVMGetReturnType(Ref) -> Ref;
        LLVMIsFunctionVarArg(Ref) -> Bool;

        LLVMGetValueKind(Ref) -> c_int;
        LLVMIsAInstruction(Ref) -> Ref;
        LLVMIsAConstant(Ref) -> Ref;
        LLVMIsAUser(Ref) -> Ref;
        LLVMTypeOf(Ref) -> Ref;
        LLVMGetValueName2(Ref, *mut usize) -> Text;
        LLVMPrintValueToString(Ref) -> Text;
        LLVMGetNumOperands(Ref) -> c_int;
        LLVMGetOperand(Ref, c_uint) -> Ref;
        LLVMIsNull(Ref) -> Bool;
        LLVMConstIntGetZExtValue(Ref) -> u64;
        LLVMConstBitCast(Ref, Ref) -> Ref;
        LLVMGetConstOpcode(Ref) -> c_int;
        LLVMGlobalGetValueType(Ref) -> Ref;
        LLVMGetLinkage(Ref) -> c_int;
        LLVMGetSection(Ref) -> Text;
        LLVMGetAlignment(Ref) -> c_uint;
        LLVMIsDeclaration(Ref) -> Bool;
        LLVMIsGlobalConstant(Ref) -> Bool;
        LLVMIsThreadLocal(Ref) -> Bool;
        LLVMIsExternallyInitialized(Ref) -> Bool;
        LLVMGetInitializer(Ref) -> Ref;

        LLVMGetFunctionCallConv(Ref) -> c_uint;
        LLVMGetFirstParam(Ref) -> Ref;
        LLVMGetNextParam(Ref) -> Ref;
        LLVMGetFirstBasicBlock(Ref) -> Ref;
        LLVMGetNextBasicBlock(Ref) -> Ref;
        LLVMGetFirstInstruction(Ref) -> Ref;
        LLVMGetNextInstruction(Ref) -> Ref;
        LLVMGetBasicBlockTerminator(Ref) -> Ref;
        LLVMGetInstructionOpcode(Ref) -> c_int;
        LLVMGetNumSuccessors(Ref) -> c_uint;
        LLVMGetSuccessor(Ref, c_uint) -> Ref;
        LLVMGetIncomingBlock(Ref, c_uint) -> Ref;
        LLVMGetICmpPredicate(Ref) -> c_int;
        LLVMGetFCmpPredicate(Ref) -> c_int;
        LLVMGetAllocatedType(Ref) -> Ref;
        LLVMGetGEPSourceElementType(Ref) -> Ref;
        LLVMIsInBounds(Ref) -> Bool;
        LLVMGetVolatile(Ref) -> Bool;
        LLVMGetOrdering(Ref) -> c_int;
        LLVMGetNumIndices(Ref) -> c_uint;
        LLVMGetIndices(Ref) -> *const c_uint;
        LLVMGetNumMaskElements(Ref) -> c_uint;
        LLVMGetMaskValue(Ref, c_uint) -> c_int;
        LLVMGetNumArgOperands(Ref) -> c_uint;
        LLVMGetCalledValue(Ref) -> Ref;
        LLVMGetCalledFunctionType(Ref) -> Ref;
        LLVMGetDebugLocLine(Ref) -> c_uint;
        LLVMGetDebugLocColumn(Ref) -> c_uint;
        LLVMGetDebugLocFilename(Ref, *mut c_uint) -> Text;

        LLVMGetEnumAttributeKindForName(Text, usize) -> c_uint;
        LLVMGetEnumAttributeAtIndex(Ref, c_uint, c_uint) -> Ref;
        LLVMGetCallSiteEnumAttribute(Ref, c_uint, c_uint) -> Ref;
        LLVMGetEnumAttributeValue(Ref) -> u64;
        LLVMIsTypeAttribute(Ref) -> Bool;
        LLVMGetTypeAttributeValue(Ref) -> Ref;
        LLVMGetAttributeCountAtIndex(Ref, c_uint) -> c_uint;
        LLVMGetAttributesAtIndex(Ref, c_uint, *mut Ref);
        LLVMIsStringAttribute(Ref) -> Bool;
        LLVMGetStringAttributeKind(Ref, *mut c_uint) -> Text;
        LLVMGetStringAttributeValue(Ref, *mut c_uint) -> Text;

        LLVMGetFirstNamedMetadata(Ref) -> Ref;
        LLVMGetNextNamedMetadata(Ref) -> Ref;
        LLVMGetNamedMetadataName(Ref, *mut usize) -> Text;
        LLVMGetNamedMetadataNumOperands(Ref, Text) -> c_uint;
        LLVMGetNamedMetadataOperands(Ref, Text, *mut Ref);
        LLVMGlobalCopyAllMetadata(Ref, *mut usize) -> Ref;
        LLVMHasMetadata(Ref) -> c_int;
        LLVMInstructionGetAllMetadataOtherThanDebugLoc(Ref, *mut usize) -> Ref;
        LLVMValueMetadataEntriesGetKind(Ref, c_uint) -> c_uint;
        LLVMValueMetadataEntriesGetMetadata(Ref, c_uint) -> Ref;
        LLVMMetadataAsValue(Ref, Ref) -> Ref;
        LLVMValueAsMetadata(Ref) -> Ref;
        LLVMGetMetadataKind(Ref) -> c_uint;
        LLVMGetMDString(Ref, *mut c_uint) -> Text;
        LLVMGetMDNodeNumOperands(Ref) -> c_uint;
        LLVMGetMDNodeOperands(Ref, *mut Ref);
        LLVMMDNodeInContext2(Ref, *mut Ref, usize) -> Ref;
        LLVMModuleCreateWithNameInContext(Text, Ref) -> Ref;
        LLVMAddGlobal(Ref, Ref, Text) -> Ref;
        LLVMGlobalSetMetadata(Ref, c_uint, Ref);
    }
    newer {
        LLVMGetVersion(*mut c_uint, *mut c_uint, *mut c_uint) -> ();
        LLVMGetArrayLength2(Ref) -> u64;
        LLVMCanValueUseFastMathFlags(Ref) -> Bool;
        LLVMGetFastMathFlags(Ref) -> c_uint;
        LLVMGetNSW(Ref) -> Bool;
        LLVMGetNUW(Ref) -> Bool;
        LLVMGetSwitchCaseValue(Ref, c_uint) -> Ref;
    }
}

impl Api {
    pub(super) fn major_version(&self) -> u32 {
        // Only the oldest library that will do has no way to say.
        let (mut major, mut minor, mut patch) = (15, 0, 0);
        if let Some(read) = self.LLVMGetVersion {
            call!((read)(&mut major, &mut minor, &mut patch));
        }
        major
    }
}

/// A string that LLVM has returned with its length.
pub(super) fn counted_text(start: Text, length: usize) -> String {
    if start.is_null() {
        return String::new();
    }
    // SAFETY: LLVM gave both.
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) }).into_owned()
}

/// A C string that LLVM has returned.
pub(super) fn text(start: Text) -> String {
    if start.is_null() {
        return String::new();
    }
    // SAFETY: LLVM ends it with a NUL.
    unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned()
}

/// One of LLVM's linked lists.
pub(super) fn list(first: Ref, next: unsafe extern "C" fn(Ref) -> Ref) -> impl Iterator<Item = Ref> {
    let present = |item: Ref| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), move |&item| present(call!((next)(item))))
}

/// Defines a copyable reference to an object that is not null. Equal objects have equal addresses.
macro_rules! handle {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy)]
        pub struct $name {
            pub(super) api: &'static super::api::Api,
            pub(super) raw: super::api::Ref,
        }

        impl $name {
            pub(super) fn new(api: &'static super::api::Api, raw: super::api::Ref) -> Self {
                assert!(!raw.is_null(), "LLVM gave no {}", stringify!($name));
                Self { api, raw }
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.raw == other.raw
            }
        }

        impl Eq for $name {}

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.raw.hash(state);
            }
        }
    };
}

pub(super) use handle;

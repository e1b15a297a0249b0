//! The sets of opcodes that passes treat alike.

use crate::Op;

macro_rules! families {
    ($($(#[$doc:meta])+ $name:ident: $($op:ident)|+;)*) => {
        impl Op {
            $($(#[$doc])+ #[inline] pub fn $name(self) -> bool { matches!(self, $(Op::$op)|+) })*
        }
    };
}

families! {
    /// An array type, of a fixed length or not.
    is_array: TypeArray | TypeRuntimeArray;
    /// A pointer type, typed or not.
    is_pointer: TypePointer | TypeUntypedPointerKHR;
    /// The type of an image, a sampler or both, whose values stay in the block that loads them.
    is_handle: TypeImage | TypeSampler | TypeSampledImage;
    /// A variable, typed or not.
    is_variable: Variable | UntypedVariableKHR;
    /// It says where a variable's life starts or stops.
    is_lifetime_marker: LifetimeStart | LifetimeStop;
    /// A copy from one pointer to another.
    is_memory_copy: CopyMemory | CopyMemorySized;
    /// One of the four access chains on typed pointers.
    is_access_chain: AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain;
    /// Such a chain whose first index steps over whole objects.
    has_element_index: PtrAccessChain | InBoundsPtrAccessChain;
    /// Such a chain that only selects parts.
    is_inner_chain: AccessChain | InBoundsAccessChain;
    /// One of the four access chains on untyped pointers.
    is_untyped_access_chain: UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR | UntypedPtrAccessChainKHR
        | UntypedInBoundsPtrAccessChainKHR;
    /// The instruction that makes its block the header of a selection or a loop.
    is_merge: SelectionMerge | LoopMerge;
    /// A return, with a value or without.
    is_return: Return | ReturnValue;
    /// It ends a block.
    is_terminator: Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable | Kill
        | TerminateInvocation | IgnoreIntersectionKHR | TerminateRayKHR | EmitMeshTasksEXT | AbortKHR;
    /// It reads one channel of four texels.
    is_gather: ImageGather | ImageDrefGather | ImageSparseGather | ImageSparseDrefGather;
    /// Its two operands may change places.
    is_commutative: IAdd | IMul | FAdd | FMul | Dot | IAddCarry | UMulExtended | SMulExtended | BitwiseAnd
        | BitwiseOr | BitwiseXor | LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual | IEqual | INotEqual
        | FOrdEqual | FOrdNotEqual | FUnordEqual | FUnordNotEqual;
    /// The name of an instruction or of a member.
    is_name: Name | MemberName;
    /// A decoration of an instruction itself.
    is_decoration: Decorate | DecorateId | DecorateString;
    /// A decoration of a struct's member.
    is_member_decoration: MemberDecorate | MemberDecorateString | MemberDecorateIdEXT;
}

impl Op {
    /// One of the twelve ordered and unordered comparisons.
    #[inline]
    pub fn is_float_comparison(self) -> bool {
        (Op::FOrdEqual..=Op::FUnordGreaterThanEqual).contains(&self)
    }
}

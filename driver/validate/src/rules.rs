//! What a module is held to.

use std::collections::BTreeMap;

/// A client API, which adds its rules to the universal ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Api {
    #[default]
    Universal,
    /// With `takes_libraries` a module may declare `Linkage`.
    Vulkan {
        minor: u32,
        takes_libraries: bool,
    },
    OpenGl,
    /// `version` is such as 12 for OpenCL 1.2.
    OpenCl {
        version: u32,
        is_embedded: bool,
    },
}

macro_rules! named {
    ($(#[$outer:meta])* $type:ident { $($variant:ident $name:literal $help:literal,)* }) => {
        $(#[$outer])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum $type {
            $(#[doc = $help] $variant,)*
        }

        impl $type {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its flag, without the dashes.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// What it means, in a line.
            pub fn help(self) -> &'static str {
                [$($help),*][self as usize]
            }
        }
    };
}

named! {
    /// A rule that a device feature or a later step lifts.
    Relaxation {
        BlockLayout "relax-block-layout" "Align a block's vectors only as their components, as from Vulkan 1.1 on",
        UniformBufferLayout "uniform-buffer-standard-layout" "Lay out uniform buffers like storage buffers",
        ScalarLayout "scalar-block-layout" "Align everything in a block only as its scalars",
        WorkgroupScalarLayout "workgroup-scalar-block-layout" "The same, for blocks in Workgroup memory",
        AnyLayout "skip-block-layout" "Do not check alignments, strides and overlaps in blocks",
        LogicalPointers "relax-logical-pointer" "Let logical pointers be stored, selected and returned",
        StructStores "relax-struct-store" "Let a struct be stored as another with the same layout",
        BeforeLegalisation "before-hlsl-legalization" "Allow what HLSL front ends leave for legalisation",
        LocalSizeId "allow-localsizeid" "Allow LocalSizeId before Vulkan 1.3",
        TextureOffsets "allow-offset-texture-operand" "Allow the image operand Offset outside gathers in Vulkan",
        BitwiseWidths "allow-vulkan-32-bit-bitwise" "Allow bit fields and counts of any width in Vulkan",
    }
}

named! {
    /// Something of which a consumer may take only so many.
    Limit {
        StructMembers "max-struct-members" "The most members of a struct",
        StructDepth "max-struct-depth" "The deepest nesting of structs",
        LocalVariables "max-local-variables" "The most variables in a function",
        GlobalVariables "max-global-variables" "The most global variables",
        SwitchBranches "max-switch-branches" "The most cases of a switch",
        FunctionArguments "max-function-args" "The most parameters of a function",
        ControlFlowDepth "max-control-flow-nesting-depth" "The deepest nesting of structured control flow",
        AccessChainIndexes "max-access-chain-indexes" "The most indexes of an access chain",
    }
}

/// The default is the universal rules of the module's version, with nothing relaxed and no limit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rules {
    /// Whose rules apply too.
    pub api: Api,
    /// The most of each thing.
    pub limits: BTreeMap<Limit, u32>,
    relaxations: u32,
}

impl Rules {
    /// Lifts a rule, or with `false` brings it back.
    pub fn relax(&mut self, relaxation: Relaxation, is_relaxed: bool) {
        let bit = 1 << relaxation as u32;
        self.relaxations = if is_relaxed { self.relaxations | bit } else { self.relaxations & !bit };
    }

    /// Whether [`relax`](Self::relax) has lifted the rule.
    pub fn is_relaxed(&self, relaxation: Relaxation) -> bool {
        self.relaxations & 1 << relaxation as u32 != 0
    }

    /// Whether it is lifted by name, by the API or by another relaxation.
    pub(crate) fn allows(&self, relaxation: Relaxation) -> bool {
        self.is_relaxed(relaxation)
            || match (relaxation, self.api) {
                (Relaxation::BlockLayout, Api::Vulkan { minor, .. }) => minor >= 1,
                (Relaxation::LocalSizeId, Api::Vulkan { minor, .. }) => minor >= 3,
                (Relaxation::LogicalPointers | Relaxation::TextureOffsets, _) => {
                    self.is_relaxed(Relaxation::BeforeLegalisation)
                }
                _ => false,
            }
    }
}

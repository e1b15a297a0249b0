//! The macros that the generated constants expand through.
//!
//! These are open newtypes, not enums, so that values from a newer grammar pass through unharmed.

macro_rules! constants {
    ($type:ident: $($name:ident = $value:literal,)*) => {
        #[allow(non_upper_case_globals)]
        impl $type {
            $(pub const $name: Self = Self($value);)*
        }
    };
}

macro_rules! newtype {
    ($type:ident, $doc:expr, $($constants:tt)*) => {
        #[doc = $doc]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $type(pub u32);

        constants! { $type: $($constants)* }

        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

macro_rules! value_enum {
    ($type:ident: $($constants:tt)*) => {
        newtype! { $type, concat!("A `", stringify!($type), "` operand."), $($constants)* }

        impl $type {
            pub const KIND: OperandKind = OperandKind::$type;

            pub fn name(self) -> Option<&'static str> {
                Self::KIND.enumerant(self.0).map(|enumerant| enumerant.name())
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::KIND.enumerant_named(name).map(|enumerant| Self(enumerant.value()))
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                Self::KIND.format_value(self.0, f)
            }
        }
    };
}

macro_rules! bit_enum {
    ($type:ident: $($constants:tt)*) => {
        value_enum! { $type: $($constants)* }

        impl $type {
            /// Whether every bit of `other` is set.
            #[inline]
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        impl std::ops::BitOr for $type {
            type Output = Self;

            #[inline]
            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }
    };
}

macro_rules! extended_op {
    ($type:ident in $set:ident: $($constants:tt)*) => {
        newtype! { $type, concat!("An instruction of [`ExtSet::", stringify!($set), "`]."), $($constants)* }

        impl $type {
            pub fn name(self) -> Option<&'static str> {
                ExtSet::$set.instruction(self.0).map(|instruction| instruction.name())
            }

            pub fn from_name(name: &str) -> Option<Self> {
                ExtSet::$set.instruction_named(name).map(|instruction| Self(instruction.number()))
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => write!(f, "extended instruction {}", self.0),
                }
            }
        }
    };
}

//! What a pass tells the user about its work.

use spvforge_abi::audience;

use crate::Id;

/// Give it to [`Module::remark`](crate::Module::remark). The host adds the names of the plugin and the pass.
#[derive(Clone, Debug)]
pub struct Remark {
    pub(crate) name: String,
    pub(crate) message: String,
    pub(crate) fields: Vec<(String, Fact)>,
    pub(crate) instruction: Id,
    pub(crate) audience: u32,
}

/// The value of a remark's field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fact {
    /// A string.
    Text(String),
    /// A whole number.
    Integer(i64),
}

impl Remark {
    /// One that `--remarks` shows. Scripts match on `name`.
    pub fn new(name: impl Into<String>, message: impl Into<String>) -> Self {
        let (name, message) = (name.into(), message.into());
        Self { name, message, fields: Vec::new(), instruction: Id::NONE, audience: audience::CURIOUS }
    }

    /// Something that the program which loads the module must now do. It is shown unasked.
    pub fn for_host(name: impl Into<String>, message: impl Into<String>) -> Self {
        Self { audience: audience::HOST, ..Self::new(name, message) }
    }

    /// Says that work which the user asked for is left undone. It is shown unasked, once for each name.
    pub fn warning(name: impl Into<String>, message: impl Into<String>) -> Self {
        Self { audience: audience::USER, ..Self::new(name, message) }
    }

    /// The user also gets the instruction's function and source line, so it must still exist.
    pub fn at(self, instruction: Id) -> Self {
        Self { instruction, ..self }
    }

    /// Adds a field for programs that read the report.
    pub fn with(mut self, key: impl Into<String>, value: impl Into<Fact>) -> Self {
        self.fields.push((key.into(), value.into()));
        self
    }
}

macro_rules! facts {
    ($($ty:ty => $variant:ident),*) => {$(
        impl From<$ty> for Fact {
            fn from(value: $ty) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

facts!(&str => Text, String => Text, u32 => Integer, i32 => Integer, i64 => Integer);

//! What a pass says about its work.

use crate::Value;

/// A rewrite that a pass made, or something that the program which loads the module must now do.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Remark {
    /// `plugin/pass`.
    pub pass: String,
    /// What scripts match on, such as a rule's name.
    pub name: String,
    /// A sentence for people.
    pub message: String,
    /// Named facts: integers and strings.
    pub fields: Vec<(String, Value)>,
    /// The function that it is about.
    pub function: Option<String>,
    /// The source file and line that it is about.
    pub source: Option<(String, u32)>,
    /// Whether the program that loads the module must act on it. Such a remark is made unasked.
    pub is_for_host: bool,
    /// Whether it says that work which was asked for is left undone. It is made unasked, once for a module.
    pub is_warning: bool,
}

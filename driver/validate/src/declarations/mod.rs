//! The rules of what a module declares.

pub(crate) mod constants;
pub(crate) mod decorations;
pub(crate) mod functions;
pub(crate) mod image_types;
pub(crate) mod types;
pub(crate) mod variables;

//! The binding to libLLVM, and the only unsafe code of the plugin.
//!
//! LLVM's C API checks nothing, so each method here makes sure of the kind of its object, and of any index,
//! before it calls. Nothing is ever freed: a module is read in a process of its own (see [`isolated`]) and
//! lasts as long as that, which is why handles have no lifetime.

/// Calls a function of the C API. The caller has checked that the objects are of the kinds that it takes.
macro_rules! call {
    ($api:expr, $function:ident($($argument:expr),*)) => {
        call!(($api.$function)($($argument),*))
    };
    (($function:expr)($($argument:expr),*)) => {
        // SAFETY: the library is never unloaded, objects are never freed, and `Api` has the C signatures.
        unsafe { ($function)($($argument),*) }
    };
}

mod api;
mod flags;
mod functions;
#[cfg_attr(not(unix), path = "in_process.rs")]
mod isolation;
mod library;
mod listing;
mod metadata;
mod module;
mod types;
mod values;

pub use flags::FastMath;
pub use functions::{Block, Opcode, Place};
pub use isolation::isolated;
pub use library::open;
pub use listing::Listing;
pub use metadata::{MetadataKind, unescape};
pub use module::{Module, age_advice};
pub use types::{Type, TypeKind};
pub use values::{Linkage, Value, ValueKind};

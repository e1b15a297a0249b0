//! What a file test says, and whether a module's text meets it. `spvforge --test` and the test suite share it.
//!
//! It sees modules only as text, so the suite can give it spirv-dis's.

mod bodies;
pub mod check;
mod directives;
mod listing;
mod names;

pub use bodies::expect_unchanged;
pub use directives::{Directives, Execution, Slot};
pub use listing::{Instruction, Listing};
pub use names::with_friendly_names;

/// The error, and then the text with its lines numbered.
pub fn with_listing(error: &anyhow::Error, listing: &str) -> anyhow::Error {
    let lines: String =
        (1..).zip(listing.lines()).map(|(number, line)| format!("{number:4} {line}\n")).collect();
    anyhow::anyhow!("{error:#}\n\nThe output:\n{lines}")
}

//! What several passes need.

pub mod breaking;
pub mod contents;
pub mod cost;
pub mod debug_budget;
pub mod digest;
pub mod edges;
pub mod lanewise;
pub mod layout;
pub mod linkage;
pub mod opaque;
pub mod pointers;
pub mod presence;
pub mod relayout;

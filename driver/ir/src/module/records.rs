//! The arenas as plugins read them.

use std::mem::offset_of;

use spvforge_abi::{Record, RecordsView, Slice};

use super::{Module, Node};

macro_rules! same_places {
    ($($field:ident),*) => { $(offset_of!(Node, $field) == offset_of!(Record, $field))&&* };
}

// To store nodes in another way, stop offering `records/1`.
const _: () = assert!(
    size_of::<Node>() == size_of::<Record>()
        && same_places!(op, flags, ty, parent, previous, next, first_child, last_child)
        && same_places!(args_start, literals_start, arg_count, literal_count)
);

impl Module {
    /// The arrays are valid until the next edit.
    #[inline]
    pub fn records(&self) -> RecordsView {
        let records = Slice { data: self.nodes.as_ptr().cast(), len: self.nodes.len() };
        RecordsView { records, args: self.args.as_ptr(), literals: self.literals.as_ptr() }
    }
}

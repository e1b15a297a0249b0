//! How OpenCL C lays out types in memory.

/// The size and the alignment of a type, in bytes. A size that is too large to count is `u64::MAX`.
///
/// ```
/// # use spvforge_plugin_api::Layout;
/// // struct { char tag; float3 points[2]; short last; }
/// let members = [Layout::vector(1, 1), Layout::vector(4, 3).array(2), Layout::vector(2, 1)];
/// let mut whole = Layout::EMPTY;
/// assert_eq!(members.map(|member| whole.add_member(member, None)), [0, 16, 48]);
/// assert_eq!(whole.padded(), Layout { size: 64, alignment: 16 });
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// With any padding between its parts.
    pub size: u64,
    /// At least 1.
    pub alignment: u64,
}

impl Layout {
    /// A struct without members.
    pub const EMPTY: Self = Self { size: 0, alignment: 1 };

    /// A vector, or with one lane a scalar or a pointer. Three lanes take the room of four.
    pub fn vector(lane_size: u64, lanes: u32) -> Self {
        let size = lane_size.saturating_mul(u64::from(lanes).next_power_of_two());
        Self { size, alignment: size.max(1) }
    }

    /// An array of this type.
    pub fn array(self, length: u64) -> Self {
        Self { size: self.size.saturating_mul(length), ..self }
    }

    /// This type as a member of a struct, which if it is packed aligns nothing.
    pub fn as_member(self, is_packed: bool) -> Self {
        if is_packed { Self { alignment: 1, ..self } } else { self }
    }

    /// Adds a member to a struct, at the `stated` offset or else after the others. Returns its offset.
    pub fn add_member(&mut self, member: Self, stated: Option<u64>) -> u64 {
        let offset = stated.unwrap_or(Self { size: self.size, ..member }.padded().size);
        self.size = self.size.max(offset.saturating_add(member.size));
        self.alignment = self.alignment.max(member.alignment);
        offset
    }

    /// A struct with the padding that follows its last member.
    pub fn padded(self) -> Self {
        Self { size: self.size.checked_next_multiple_of(self.alignment).unwrap_or(u64::MAX), ..self }
    }
}

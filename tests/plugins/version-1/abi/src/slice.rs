//! Borrowed arrays and text.

use abi_stable::StableAbi;

/// An array that the other side owns. Whoever hands it over says how long it lives.
#[repr(C)]
#[derive(StableAbi, Debug)]
pub struct Slice<T> {
    /// May be null when `len` is 0.
    pub data: *const T,
    pub len: usize,
}

/// UTF-8 text without a terminator.
pub type Str = Slice<u8>;

impl<T> Clone for Slice<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slice<T> {}

impl<T> Slice<T> {
    pub const EMPTY: Self = Self::new(&[]);

    #[inline]
    pub const fn new(items: &[T]) -> Self {
        Self { data: items.as_ptr(), len: items.len() }
    }

    /// # Safety
    /// The array must stay alive and unchanged for `'a`.
    #[inline]
    pub unsafe fn get<'a>(self) -> &'a [T] {
        if self.data.is_null() {
            return &[];
        }
        // SAFETY: the caller vouches for the array.
        unsafe { std::slice::from_raw_parts(self.data, self.len) }
    }
}

impl Str {
    #[inline]
    pub const fn text(text: &str) -> Self {
        Self::new(text.as_bytes())
    }

    /// The text, with anything that is not UTF-8 replaced.
    ///
    /// # Safety
    /// As for [`Slice::get`].
    pub unsafe fn to_text<'a>(self) -> std::borrow::Cow<'a, str> {
        // SAFETY: the caller vouches for the bytes.
        let bytes = unsafe { self.get() };
        // The strict check is several times as fast, and a plugin's help texts are read at each start.
        str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into)
    }
}

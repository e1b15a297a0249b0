//! The steps that a setting or the kind of input brings along. They are the files of `config/parts`.

use super::draft::PassRef;

#[derive(Clone, Copy)]
pub(super) enum Part {
    Import,
    UnsafeMath,
    Link,
    Family,
}

impl Part {
    pub const ALL: [Self; 4] = [Self::Import, Self::UnsafeMath, Self::Link, Self::Family];

    pub fn name(self) -> &'static str {
        ["import", "unsafe-math", "link", "family"][self as usize]
    }

    /// Whether the part exists to run this pass's plugin, and does not merely clean up with it.
    pub fn is_home_of(self, pass: &PassRef) -> bool {
        let plugins: [&[&str]; 4] =
            [&["llvm-import", "metadata"], &["unsafe-math"], &["cross-stage"], &["io-expansion"]];
        plugins[self as usize].contains(&pass.plugin.name.as_str())
    }

    /// Whether the pass is the part's own, or one that a vendor may have put there.
    pub fn concerns(self, pass: &PassRef) -> bool {
        self.is_home_of(pass) || !pass.plugin.is_stock
    }
}

//! Reads the text of LLVM's debug nodes, such as `!DIBasicType(name: "int", size: 32)`.

use crate::llvm::{Listing, unescape};

#[derive(Default)]
pub struct Node<'a> {
    /// Such as `DIBasicType`; empty for a tuple.
    pub kind: &'a str,
    pub items: Vec<&'a str>,
}

impl<'a> Node<'a> {
    /// `text` is a reference, or a node that stands in place.
    pub fn read(listing: &'a Listing, text: &'a str) -> Self {
        let text = listing.node(text).unwrap_or(text);
        let parts = text
            .trim_start_matches("distinct ")
            .strip_prefix('!')
            .and_then(|text| text.split_once(['(', '{']));
        parts.map_or_else(Self::default, |(kind, rest)| Self { kind, items: items(rest) })
    }

    pub fn field(&self, key: &str) -> Option<&'a str> {
        self.items
            .iter()
            .find_map(|item| item.strip_prefix(key)?.strip_prefix(": "))
            .filter(|&value| value != "null")
    }

    /// Empty if it has none.
    pub fn text(&self, key: &str) -> String {
        unescape(self.field(key).unwrap_or_default().trim_matches('"')).replace('\0', "")
    }

    /// 0 if it has none that fits.
    pub fn number(&self, key: &str) -> u32 {
        self.field(key).and_then(|digits| digits.parse().ok()).unwrap_or(0)
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        ["flags", "spFlags"]
            .iter()
            .filter_map(|key| self.field(key))
            .any(|flags| flags.split(" | ").any(|one| one == flag))
    }
}

/// What stands between the commas, up to the bracket that closes one before `text`.
pub fn items(text: &str) -> Vec<&str> {
    let (mut found, mut start, mut depth, mut is_quoted) = (Vec::new(), 0, 0, false);
    for (place, byte) in text.bytes().enumerate() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'(' | b'{' | b'[' | b'<' => depth += 1,
            b')' | b'}' | b']' | b'>' if depth > 0 => depth -= 1,
            b',' | b')' | b'}' if depth == 0 => {
                found.extend(Some(text[start..place].trim()).filter(|item| !item.is_empty()));
                start = place + 1;
                if byte != b',' {
                    break;
                }
            }
            _ => {}
        }
    }
    found
}

/// The reference after `!dbg` in a line.
pub fn attached(line: &str) -> Option<&str> {
    line.rsplit_once(" !dbg ")?.1.split([' ', ',']).next()
}

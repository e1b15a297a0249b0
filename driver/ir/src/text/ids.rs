//! Gives numbers to the `%ids` of a text.

use rustc_hash::FxHashMap;

use super::error::quoted;
use super::lexer::Lexer;
use super::number::try_word;

/// Numeric ids keep their numbers, and names fill the gaps in order of appearance.
pub(super) struct Ids<'a> {
    text: &'a str,
    stated_bound: Option<u32>,
    numbers: FxHashMap<&'a str, u32>,
    /// Found when the first name is met, so a text without names is scanned only once.
    gaps: Option<Gaps>,
    highest: Option<u32>,
}

/// The numbers that no numeric id has.
struct Gaps {
    next: u32,
    /// Descending.
    taken: Vec<u32>,
}

impl Gaps {
    fn find(text: &str, stated_bound: Option<u32>) -> Self {
        let (mut next, mut taken) = (1, Vec::new());
        for token in Lexer::new(text) {
            taken.extend(token.text.strip_prefix('%').and_then(try_word));
            // In a disassembly any immediate may be an id, so names added by hand go above them all.
            if let (true, Some(bound)) = (token.is_immediate(), stated_bound) {
                next = bound.max(1);
            }
        }
        taken.sort_unstable_by(|a, b| b.cmp(a));
        Self { next, taken }
    }

    fn take(&mut self) -> u32 {
        while let Some(taken) = self.taken.pop_if(|taken| *taken <= self.next) {
            self.next = self.next.max(taken.saturating_add(1));
        }
        let id = self.next;
        self.next = id.saturating_add(1);
        id
    }
}

impl<'a> Ids<'a> {
    pub fn new(text: &'a str, stated_bound: Option<u32>) -> Self {
        Self { text, stated_bound, numbers: FxHashMap::default(), gaps: None, highest: None }
    }

    pub fn resolve(&mut self, token: &'a str) -> Result<u32, String> {
        let Some(name) = token.strip_prefix('%') else {
            return Err(format!("expected an id such as `%name`, found {}", quoted(token)));
        };
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
            return Err(format!("invalid id {}: use letters, digits and `_`", quoted(token)));
        }
        let id = try_word(name).unwrap_or_else(|| {
            let gaps = self.gaps.get_or_insert_with(|| Gaps::find(self.text, self.stated_bound));
            *self.numbers.entry(name).or_insert_with(|| gaps.take())
        });
        if id == u32::MAX {
            return Err(format!("id {} is too large: the bound would not fit in a word", quoted(token)));
        }
        self.highest = self.highest.max(Some(id));
        Ok(id)
    }

    /// The stated bound, raised if ids have been added since it was written.
    pub fn bound(&self) -> u32 {
        self.stated_bound.max(self.highest.map(|id| id + 1)).unwrap_or(1)
    }

    pub fn into_names(self) -> FxHashMap<u32, Box<str>> {
        self.numbers.into_iter().map(|(name, id)| (id, name.into())).collect()
    }
}

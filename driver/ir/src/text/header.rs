//! The comments at the top of a text, which stand for the words of the module's header.

use super::number::parse_word;

pub(super) const HEADER_WORDS: usize = 5;

const VERSION_1_0: u32 = 0x0001_0000;
const MINOR_VERSION_BITS: u32 = 0xff00;

/// The header words that a text states.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct StatedHeader {
    pub version: Option<u32>,
    pub generator: Option<u32>,
    pub bound: Option<u32>,
    pub schema: Option<u32>,
}

impl StatedHeader {
    /// Reads the comments before the first instruction. One that does not parse is just a comment.
    pub fn read(text: &str) -> Self {
        let mut header = Self::default();
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        for (key, value) in lines.map_while(|line| line.strip_prefix(';')).filter_map(|c| c.split_once(':')) {
            let value = value.trim();
            let number = || parse_word(value).ok();
            match key.trim() {
                "Version" => header.version = header.version.or_else(|| parse_version(value)),
                "Generator" => header.generator = header.generator.or_else(number),
                "Bound" => header.bound = header.bound.or_else(number),
                "Schema" => header.schema = header.schema.or_else(number),
                _ => {}
            }
        }
        header
    }
}

fn parse_version(text: &str) -> Option<u32> {
    match text.strip_prefix("1.") {
        Some(minor) => Some(VERSION_1_0 | u32::from(minor.parse::<u8>().ok()?) << 8),
        None if text.starts_with("0x") => parse_word(text).ok(),
        None => None,
    }
}

pub(super) fn comments([_magic, version, generator, bound, schema]: [u32; HEADER_WORDS]) -> String {
    let version = if version & !MINOR_VERSION_BITS == VERSION_1_0 {
        format!("1.{}", (version & MINOR_VERSION_BITS) >> 8)
    } else {
        format!("{version:#010x}")
    };
    format!(
        "; SPIR-V\n; Version: {version}\n; Generator: {generator:#010x}\n; Bound: {bound}\n; Schema: {schema}\n"
    )
}

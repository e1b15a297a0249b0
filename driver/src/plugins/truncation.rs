//! Spots a half-copied library, which the system's loader would map and then crash on.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The magic number, class and byte order of a 64-bit little-endian ELF file.
const ELF64_LE: &[u8] = b"\x7fELF\x02\x01";

/// Whatever is unreadable or of another format is left for the system's loader to judge.
pub(super) fn check(library: &Path) -> Result<(), String> {
    match actual_and_stated_size(library) {
        Some((actual, stated)) if actual < stated => {
            Err(format!("the file is cut short: it has {actual} of its {stated} bytes"))
        }
        _ => Ok(()),
    }
}

/// Linkers put the table of sections last, so the file should reach to its end.
fn actual_and_stated_size(library: &Path) -> Option<(u64, u64)> {
    let mut file = File::open(library).ok()?;
    let mut header = [0; 64];
    file.read_exact(&mut header).ok().filter(|()| header.starts_with(ELF64_LE))?;
    let half_word = |at: usize| u64::from(u16::from_le_bytes([header[at], header[at + 1]]));
    let table_offset = u64::from_le_bytes(*header[0x28..].first_chunk()?);
    let (entry_size, entries) = (half_word(0x3A), half_word(0x3C));
    Some((file.metadata().ok()?.len(), table_offset.saturating_add(entry_size * entries)))
}

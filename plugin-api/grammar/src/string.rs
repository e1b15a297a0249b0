//! Literal strings: bytes packed lowest first, ended by a zero and padded to a whole word.

pub fn encode_string(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    for (index, byte) in text.bytes().enumerate() {
        words[index / 4] |= u32::from(byte) << (index % 4 * 8);
    }
    words
}

/// The bytes of the string that starts `words`, and how many words it takes. `None` if it never ends.
pub fn decode_string(words: &[u32]) -> Option<(Vec<u8>, usize)> {
    let count = string_words(words)?;
    let mut bytes = Vec::with_capacity(count * 4);
    bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0));
    Some((bytes, count))
}

/// How many words the string that starts `words` takes. `None` if it never ends.
#[inline]
pub fn string_words(words: &[u32]) -> Option<usize> {
    let has_zero_byte = |word: u32| word.wrapping_sub(0x0101_0101) & !word & 0x8080_8080 != 0;
    words.iter().position(|&word| has_zero_byte(word)).map(|last| last + 1)
}

/// The string that the words start with, where bytes that are no UTF-8 are replaced.
pub fn decode_text(words: &[u32]) -> Option<String> {
    decode_string(words).map(|(bytes, _)| String::from_utf8_lossy(&bytes).into_owned())
}

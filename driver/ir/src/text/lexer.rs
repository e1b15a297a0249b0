//! Splits text into tokens.

use super::error::TextError;

/// The first line, from 1, that has this character anywhere but in a comment.
pub fn line_outside_comments(text: &str, character: char) -> Option<u32> {
    let offset = Lexer::new(text).find_map(|token| Some(token.offset + token.text.find(character)?))?;
    Some(TextError::at(text, offset, String::new()).line)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token<'a> {
    /// Never empty. A string keeps its quotes and escapes.
    pub text: &'a str,
    /// In bytes.
    pub offset: usize,
}

impl Token<'_> {
    /// The capital tells an opcode from enumerants such as `OpenCL`.
    pub fn is_opcode(self) -> bool {
        matches!(self.text.as_bytes(), [b'O', b'p', b'A'..=b'Z', ..])
    }

    pub fn is_id(self) -> bool {
        self.text.starts_with('%')
    }

    pub fn is_immediate(self) -> bool {
        self.text.starts_with('!')
    }
}

/// The tokens of a text, with two of lookahead: `%name =` begins an instruction, `%name` does not.
pub(super) struct Lexer<'a> {
    text: &'a str,
    position: usize,
    ahead: [Option<Token<'a>>; 2],
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

fn is_punctuation(byte: u8) -> bool {
    matches!(byte, b'(' | b',' | b')')
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Self { text, position: 0, ahead: [None; 2] };
        lexer.ahead = [lexer.read_token(), lexer.read_token()];
        lexer
    }

    pub fn peek(&self) -> Option<Token<'a>> {
        self.ahead[0]
    }

    /// The next token, unless it begins an instruction.
    pub fn peek_operand(&self) -> Option<Token<'a>> {
        let assigned = || self.ahead[1].is_some_and(|second| second.text == "=");
        self.peek().filter(|token| !(token.is_opcode() || token.is_id() && assigned()))
    }

    pub fn next_operand(&mut self) -> Option<Token<'a>> {
        self.peek_operand().and_then(|_| self.next())
    }

    fn read_token(&mut self) -> Option<Token<'a>> {
        let bytes = self.text.as_bytes();
        let first = loop {
            match *bytes.get(self.position)? {
                b';' => self.position += self.text[self.position..].find('\n')?,
                byte if is_space(byte) => self.position += 1,
                byte => break byte,
            }
        };
        let offset = self.position;
        self.position += if is_punctuation(first) { 1 } else { word_length(&bytes[offset..]) };
        Some(Token { text: &self.text[offset..self.position], offset })
    }
}

fn word_length(bytes: &[u8]) -> usize {
    let (mut in_string, mut escaped) = (false, false);
    for (index, &byte) in bytes.iter().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'"' => in_string = !in_string,
            _ if in_string => escaped = byte == b'\\',
            _ if byte == b';' || is_space(byte) || is_punctuation(byte) => return index,
            _ => {}
        }
    }
    bytes.len()
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let token = self.ahead[0]?;
        self.ahead = [self.ahead[1], self.ahead[1].and_then(|_| self.read_token())];
        Some(token)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(text: &str) -> Vec<&str> {
        Lexer::new(text).map(|token| token.text).collect()
    }

    #[test]
    fn comments_and_punctuation_end_a_word() {
        assert_eq!(tokens("a;b \"\n\tc(1,2) ; last"), ["a", "c", "(", "1", ",", "2", ")"]);
    }

    #[test]
    fn a_string_hides_everything_up_to_its_unescaped_quote() {
        assert_eq!(tokens("\"a ;(\n\\\" \\\\\" b"), ["\"a ;(\n\\\" \\\\\"", "b"]);
        assert_eq!(tokens("\"open \\é"), ["\"open \\é"]);
    }

    #[test]
    fn operands_stop_at_the_next_instruction() {
        for text in ["OpenCL %a %b = OpLabel", "OpenCL %a OpNop"] {
            let mut lexer = Lexer::new(text);
            let operands: Vec<_> = std::iter::from_fn(|| lexer.next_operand()).map(|t| t.text).collect();
            assert_eq!(operands, ["OpenCL", "%a"]);
        }
    }
}

//! A module's instructions as words of text.

use std::collections::HashMap;
use std::fmt;

use anyhow::{Context, Result};

pub struct Instruction {
    pub result: Option<String>,
    pub opcode: String,
    /// The result type comes first. Strings keep their quotes.
    pub operands: Vec<String>,
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(result) = &self.result {
            write!(f, "{result} = ")?;
        }
        f.write_str(&self.opcode)?;
        self.operands.iter().try_for_each(|operand| write!(f, " {operand}"))
    }
}

pub struct Listing {
    pub instructions: Vec<Instruction>,
    positions: HashMap<String, usize>,
}

impl Listing {
    pub fn parse(text: &str) -> Self {
        let mut listing = Listing { instructions: Vec::new(), positions: HashMap::new() };
        for mut words in statements(text) {
            let mut result = None;
            if words.get(1).is_some_and(|word| word == "=") {
                listing.positions.insert(words[0].clone(), listing.instructions.len());
                result = words.drain(..2).next();
            }
            listing.instructions.push(Instruction { result, opcode: words.remove(0), operands: words });
        }
        listing
    }

    pub fn position(&self, id: &str) -> Result<usize> {
        self.positions.get(id).copied().with_context(|| format!("{id} is not defined"))
    }

    pub fn definition(&self, id: &str) -> Result<&Instruction> {
        Ok(&self.instructions[self.position(id)?])
    }

    pub fn all(&self, opcode: &str) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(move |instruction| instruction.opcode == opcode)
    }

    /// The operands of a decoration of `id`, if it has that decoration.
    pub fn decoration(&self, id: &str, name: &str) -> Option<&[String]> {
        self.operands_after("OpDecorate", &[id, name])
    }

    pub fn member_decoration(&self, id: &str, member: usize, name: &str) -> Option<&[String]> {
        self.operands_after("OpMemberDecorate", &[id, &member.to_string(), name])
    }

    fn operands_after(&self, opcode: &str, leading: &[&str]) -> Option<&[String]> {
        self.all(opcode).find_map(|instruction| {
            let (head, tail) = instruction.operands.split_at_checked(leading.len())?;
            (head == leading).then_some(tail)
        })
    }
}

/// The words of each instruction. A string is one word, even if it spans lines.
fn statements(text: &str) -> Vec<Vec<String>> {
    let (mut statements, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let (mut quoted, mut escaped) = (false, false);
    for character in text.chars().chain(['\n']) {
        if quoted || !character.is_whitespace() {
            word.push(character);
            quoted ^= character == '"' && !escaped;
            escaped = character == '\\' && !escaped;
            continue;
        }
        if !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if character == '\n' && !words.is_empty() {
            statements.push(std::mem::take(&mut words));
        }
    }
    statements
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_is_one_operand() {
        let listing = Listing::parse("%1 = OpString \"a \\\" b\n%2 = c\\\\\"\nOpDecorate %1 Binding 3\n");
        assert_eq!(listing.definition("%1").unwrap().operands, ["\"a \\\" b\n%2 = c\\\\\""]);
        assert!(listing.definition("%2").is_err());
        assert_eq!(listing.decoration("%1", "Binding").unwrap(), ["3"]);
    }
}

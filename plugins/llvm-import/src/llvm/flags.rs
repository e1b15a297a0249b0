//! What older C APIs show only in an instruction's text: its flags, orderings and synchronisation scope.

use anyhow::Result;

use super::{Module, Opcode, Value, ValueKind};

const ORDERINGS: [&str; 6] = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];
/// In the order of their bits.
const FAST_MATH_FLAGS: [&str; 7] = ["reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"];

/// `LLVMFastMathFlags`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct FastMath(u32);

impl FastMath {
    const ALL: u32 = (1 << FAST_MATH_FLAGS.len()) - 1;

    fn bits_of(word: &str) -> u32 {
        let bit = FAST_MATH_FLAGS.iter().position(|&flag| flag == word).map_or(0, |index| 1 << index);
        if word == "fast" { Self::ALL } else { bit }
    }

    /// The words are LLVM's. Those that are no flag add nothing.
    pub fn of<'a>(words: impl IntoIterator<Item = &'a str>) -> Self {
        Self(words.into_iter().fold(0, |bits, word| bits | Self::bits_of(word)))
    }

    pub fn without(self, flag: &str) -> Self {
        Self(self.0 & !Self::bits_of(flag))
    }

    /// `flag` is spelled as in LLVM's text.
    pub fn has(self, flag: &str) -> bool {
        self.0 & Self::bits_of(flag) == Self::bits_of(flag)
    }
}

/// An atomic instruction, in the words of LLVM's text.
pub struct Atomicity {
    /// Of an `atomicrmw`, such as `add`.
    pub operation: String,
    /// Empty for the whole system.
    pub scope: String,
    /// A `cmpxchg` has a second one, for when it fails.
    pub orderings: Vec<String>,
}

impl Module {
    fn line(&self, instruction: Value) -> Result<&str> {
        Ok(self.listing()?.line(instruction))
    }

    /// The words of an instruction, but for what is quoted. Any other name has a sigil, so none is a keyword.
    fn words(&self, instruction: Value) -> Result<impl Iterator<Item = &str>> {
        Ok(self.line(instruction)?.split('"').step_by(2).flat_map(|part| part.split([' ', ','])))
    }

    pub fn fast_math(&self, instruction: Value) -> Result<FastMath> {
        if instruction.kind() != ValueKind::Instruction {
            return Ok(FastMath::default());
        }
        Ok(FastMath(match (self.api.LLVMCanValueUseFastMathFlags, self.api.LLVMGetFastMathFlags) {
            (Some(can_have), _) if call!((can_have)(instruction.raw)) == 0 => 0,
            (Some(_), Some(flags)) => call!((flags)(instruction.raw)),
            // An attribute such as `nofpclass(nan ninf)` may follow them.
            _ => FastMath::of(self.words(instruction)?.take_while(|word| !word.contains('('))).0,
        }))
    }

    /// Whether it is `nsw`, and whether `nuw`.
    pub fn wrap_flags(&self, instruction: Value) -> Result<[bool; 2]> {
        let can_have = matches!(instruction.opcode(), Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl);
        if !can_have || instruction.kind() != ValueKind::Instruction {
            return Ok([false; 2]);
        }
        if let (Some(nsw), Some(nuw)) = (self.api.LLVMGetNSW, self.api.LLVMGetNUW) {
            return Ok([nsw, nuw].map(|flag| call!((flag)(instruction.raw)) != 0));
        }
        // An operand that is a constant expression may have flags of its own, after the first type.
        let words = self.words(instruction)?.skip_while(|&word| word != "=").skip(2);
        let flags: Vec<&str> = words.take_while(|word| matches!(*word, "nsw" | "nuw")).collect();
        Ok(["nsw", "nuw"].map(|flag| flags.contains(&flag)))
    }

    pub fn atomicity(&self, instruction: Value) -> Result<Atomicity> {
        let scope =
            self.line(instruction)?.split_once(" syncscope(\"").and_then(|(_, rest)| rest.split_once('"'));
        let after_opcode = self.words(instruction)?.skip_while(|&word| word != "atomicrmw").skip(1);
        Ok(Atomicity {
            operation: after_opcode.filter(|&word| word != "volatile").take(1).collect(),
            scope: scope.map_or("", |(name, _)| name).to_owned(),
            orderings: self
                .words(instruction)?
                .filter(|word| ORDERINGS.contains(word))
                .map(str::to_owned)
                .collect(),
        })
    }
}

//! Compares the functions of two modules, whatever numbers their ids have.

use std::collections::HashMap;

use anyhow::{Result, bail};

use crate::listing::{Instruction, Listing};

/// Types that are nested deeper are named by order of appearance.
const DEEPEST: usize = 12;

pub fn expect_unchanged(before: &Listing, after: &Listing) -> Result<()> {
    let (before, after) = (canonical_lines(before), canonical_lines(after));
    if let Some(at) = (0..before.len().max(after.len())).find(|&at| before.get(at) != after.get(at)) {
        let line = |lines: &[String]| lines.get(at).cloned().unwrap_or("nothing".into());
        bail!("`unchanged:` fails: `{}` has become `{}`", line(&before), line(&after));
    }
    Ok(())
}

/// Line instructions are left out, as a writer may drop those that repeat.
fn canonical_lines(listing: &Listing) -> Vec<String> {
    let mut namer = Namer { listing, names: HashMap::new(), numbered: 0, depth: 0 };
    let functions = listing.instructions.iter().skip_while(|instruction| instruction.opcode != "OpFunction");
    functions
        .filter(|instruction| !matches!(instruction.opcode.as_str(), "OpLine" | "OpNoLine"))
        .map(|instruction| match &instruction.result {
            Some(id) => format!("{} = {}", namer.name(id), namer.spell(instruction)),
            None => namer.spell(instruction),
        })
        .collect()
}

/// Names types and constants by their definitions, and all else by order of appearance.
struct Namer<'a> {
    listing: &'a Listing,
    names: HashMap<&'a str, String>,
    numbered: usize,
    depth: usize,
}

impl<'a> Namer<'a> {
    fn spell(&mut self, instruction: &'a Instruction) -> String {
        let operands = instruction.operands.iter().map(|operand| self.name(operand));
        [instruction.opcode.clone()].into_iter().chain(operands).collect::<Vec<_>>().join(" ")
    }

    fn name(&mut self, word: &'a str) -> String {
        let Ok(definition) = self.listing.definition(word) else { return word.into() };
        if let Some(name) = self.names.get(word) {
            return name.clone();
        }
        let by_definition = ["OpType", "OpConstant", "OpUndef", "OpExtInstImport"];
        let name = if self.depth < DEEPEST
            && by_definition.iter().any(|prefix| definition.opcode.starts_with(prefix))
        {
            // A struct can reach itself through a pointer.
            self.names.insert(word, "(itself)".into());
            self.depth += 1;
            let spelt = self.spell(definition);
            self.depth -= 1;
            format!("({spelt})")
        } else {
            self.numbered += 1;
            format!("%{}", self.numbered)
        };
        self.names.insert(word, name.clone());
        name
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = "%1 = OpTypeInt 32 0
        %2 = OpConstant %1 5
        %3 = OpFunction %1
        %4 = OpFunctionParameter %1
        %5 = OpISub %1 %4 %2
        OpReturnValue %5
        OpFunctionEnd";

    fn same_after(from: &str, to: &str) -> bool {
        expect_unchanged(&Listing::parse(MODULE), &Listing::parse(&MODULE.replace(from, to))).is_ok()
    }

    #[test]
    fn numbers_and_unused_globals_do_not_count() {
        assert!(same_after("%", "%9"));
        assert!(same_after("%2 =", "%8 = OpTypeBool\n%2 ="));
    }

    #[test]
    fn any_change_to_the_code_counts() {
        assert!(!same_after("%1 5", "%1 6"));
        assert!(!same_after("%4 %2", "%2 %4"));
        assert!(!same_after("Value %5", "Value %4"));
        assert!(!same_after("OpFunctionEnd", ""));
    }
}

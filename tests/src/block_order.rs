//! Repairs llvm-spirv's output: it keeps LLVM's order of blocks, but SPIR-V wants dominators first.

use std::collections::HashSet;

use spvforge_filetest::{Instruction, Listing};

/// The module as text with its blocks in a valid order, or `None` if they already are.
pub fn repaired(listing: &Listing) -> Option<String> {
    let starts_piece = |one: &Instruction| matches!(one.opcode.as_str(), "OpLabel" | "OpFunctionEnd");
    let mut pieces: Vec<&[Instruction]> =
        listing.instructions.chunk_by(|_, next| !starts_piece(next)).collect();
    let mut moved = false;
    for blocks in pieces.split_mut(|piece| piece[0].opcode != "OpLabel") {
        moved |= put_each_after_a_predecessor(blocks);
    }
    moved.then(|| pieces.into_iter().flatten().map(|instruction| format!("{instruction}\n")).collect())
}

/// Then a whole path from the entry precedes each block, and its dominators lie on that path.
fn put_each_after_a_predecessor(blocks: &mut [&[Instruction]]) -> bool {
    let mut targets: HashSet<&String> = HashSet::new();
    let mut moved = false;
    for next in 1..blocks.len() {
        let placed: &[Instruction] = blocks[next - 1];
        let terminator = placed.iter().rfind(|one| !matches!(one.opcode.as_str(), "OpLine" | "OpNoLine"));
        targets.extend(terminator.iter().flat_map(|terminator| &terminator.operands));
        let is_target =
            |block: &&[Instruction]| block[0].result.as_ref().is_some_and(|label| targets.contains(label));
        let Some(offset) = blocks[next..].iter().position(is_target) else { break };
        blocks[next..=next + offset].rotate_right(1);
        moved |= offset > 0;
    }
    moved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_moves_behind_its_dominator() {
        let (entry, last) = ("%1 = OpFunction\n%2 = OpLabel\nOpBranch %4\n", "%3 = OpLabel\nOpReturn\n");
        let middle = "%4 = OpLabel\nOpBranch %3\n";
        let valid = format!("{entry}{middle}{last}OpFunctionEnd\n");
        assert_eq!(repaired(&Listing::parse(&valid)), None);
        assert_eq!(repaired(&Listing::parse(&format!("{entry}{last}{middle}OpFunctionEnd\n"))), Some(valid));
    }
}

//! Where LLVM's poison may become SPIR-V's undefined behaviour.
//!
//! A sum that wraps against its flag, or a lane that is not there, only gives poison in LLVM, whose optimiser
//! therefore runs such instructions ahead of their guards. In SPIR-V running them is undefined.

use rustc_hash::FxHashSet;

use super::calls::called_function;
use crate::builtins;
use crate::llvm::{Block, Opcode, Place, Value};

/// The block's instructions that, if they give poison, make the program undefined in LLVM too.
pub fn fatal_in(block: Block) -> FxHashSet<Value> {
    let (mut fatal, mut needed) = (FxHashSet::default(), FxHashSet::default());
    for instruction in block.instructions().collect::<Vec<_>>().into_iter().rev() {
        if needed.contains(&instruction) {
            fatal.insert(instruction);
            needed.extend(instruction.operands().take(spreading_operands(instruction.opcode())));
        }
        if instruction.opcode() == Opcode::Call {
            if !returns(instruction) {
                needed = FxHashSet::default();
            }
            let is_defined = |index| instruction.attribute(Place::Parameter(index), "noundef").is_some();
            let arguments = instruction.arguments().enumerate().filter(|&(index, _)| is_defined(index));
            needed.extend(arguments.map(|(_, argument)| argument));
        }
        needed.extend(critical_operand(instruction.opcode()).map(|index| instruction.operand(index)));
    }
    fatal
}

/// How many of the first operands make the result poison when they are.
fn spreading_operands(opcode: Opcode) -> usize {
    use Opcode as O;
    match opcode {
        O::Add | O::Sub | O::Mul | O::UDiv | O::SDiv | O::URem | O::SRem => 2,
        O::Shl | O::LShr | O::AShr | O::And | O::Or | O::Xor | O::ICmp => 2,
        O::Trunc | O::ZExt | O::SExt | O::IntToPtr | O::PtrToInt | O::BitCast | O::AddrSpaceCast => 1,
        O::Select => 1,
        O::GetElementPtr => usize::MAX,
        _ => 0,
    }
}

/// The operand that must not be poison: an address, a condition or a divisor.
fn critical_operand(opcode: Opcode) -> Option<u32> {
    use Opcode as O;
    match opcode {
        O::Load | O::AtomicRmw | O::CmpXchg | O::Br | O::Switch => Some(0),
        O::Store | O::UDiv | O::SDiv | O::URem | O::SRem => Some(1),
        _ => None,
    }
}

fn returns(call: Value) -> bool {
    called_function(call).is_ok_and(|callee| {
        callee.attribute(Place::Function, "willreturn").is_some()
            || callee.is_declaration() && !builtins::is_import(&callee.name())
    })
}

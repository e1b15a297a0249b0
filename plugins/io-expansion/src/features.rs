//! Refuses what the family lacks outright, while the instructions are still the input's.

use spvforge_plugin_api::prelude::*;

use crate::family::Family;
use crate::support::types::{Types, holds};

pub fn check(module: &Module, family: &Family, types: &Types) -> Result<()> {
    let mut declared = 0;
    for inst in (section::CAPABILITIES.0..=section::TRAILER.0).flat_map(|section| module.insts(Id(section))) {
        if inst.op == Op::Function && inst.has(flag::FROZEN) {
            let cause = "the whole module must be lowered, and this function is outside the step's `stages`";
            return Err(Error::at(inst.id, cause));
        }
        if inst.has(flag::OPAQUE | flag::FROZEN) {
            return Err(Error::at(
                inst.id,
                "an instruction that the grammar lacks may access memory in any way",
            ));
        }
        if matches!(inst.op, Op::TypeInt | Op::TypeFloat) && !matches!(inst.width(), 8 | 16 | 32 | 64) {
            return Err(Error::at(inst.id, "only numbers of 8, 16, 32 and 64 bits can be lowered"));
        }
        if inst.op == Op::TypeUntypedPointerKHR {
            return Err(Error::at(inst.id, "accesses through untyped pointers cannot be lowered"));
        }
        if matches!(
            inst.op,
            Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeVectorIdEXT | Op::TypeTensorARM
        ) || matches!(inst.op, Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
        {
            declared |= types.holds(module, inst.id);
        }
    }
    let checks_types = declared & (missing_types(family) | holds::EXOTIC) != 0;
    if !checks_types && family.has_atomics && family.images.are_supported {
        return Ok(());
    }
    for inst in module.code() {
        match inst.op.class() {
            OpClass::Atomic if !family.has_atomics => {
                return Err(family.refusal(inst.id, "atomics", "the device has no atomics"));
            }
            OpClass::Image if !family.images.are_supported => {
                return Err(family.refusal(inst.id, "images.supported", "the device has no images"));
            }
            _ if checks_types && !inst.has(flag::DEBUG) => {
                let value_type = if inst.op == Op::Store { module.ty(inst.object()) } else { inst.ty };
                check_type(family, inst.id, types.holds(module, value_type))?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn missing_types(family: &Family) -> u8 {
    (if family.has_int64 { 0 } else { holds::INT64 }) | if family.has_float64 { 0 } else { holds::DOUBLE }
}

/// `held` is what the type of `instruction` [`holds`].
pub fn check_type(family: &Family, instruction: Id, held: u8) -> Result<()> {
    let (key, cause) = match held & missing_types(family) {
        0 if held & holds::EXOTIC != 0 && held & family.widened != 0 => (
            family.arithmetic_key(held),
            "cooperative matrices and vectors, very long vectors, and floats of other encodings, cannot be widened",
        ),
        0 => return Ok(()),
        holds::INT64 => ("arithmetic.int64", "the device has no 64-bit integers"),
        _ => ("arithmetic.float64", "the device has no doubles"),
    };
    Err(family.refusal(instruction, key, cause))
}

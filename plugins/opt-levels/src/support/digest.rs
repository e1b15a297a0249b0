//! Hashes that tell most unequal instructions apart.

use std::hash::Hasher;

use rustc_hash::FxHasher;
use spvforge_plugin_api::prelude::*;

/// Decorations do not count, nor does the order of a commutative operation's arguments.
#[inline]
pub fn digest(inst: &Inst<'_>) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write_u64(u64::from(inst.op.0) << 32 | u64::from(inst.ty.0));
    inst.literals.iter().for_each(|&word| hasher.write_u32(word));
    match inst.args {
        &[a, b] if inst.op.is_commutative() => {
            hasher.write_u64(u64::from(a.min(b).0) << 32 | u64::from(a.max(b).0))
        }
        args => args.iter().for_each(|arg| hasher.write_u32(arg.0)),
    }
    hasher.finish()
}

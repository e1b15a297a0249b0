//! What shaders and kernels both need when memory moves into a buffer.

use spvforge_plugin_api::prelude::*;

use super::code::Code;
use super::walk;

const ORDERINGS: u32 = MemorySemantics::Acquire.0
    | MemorySemantics::Release.0
    | MemorySemantics::AcquireRelease.0
    | MemorySemantics::SequentiallyConsistent.0;

/// Makes each barrier and atomic that orders work-group memory order `other` too.
pub fn synchronise_also(module: &mut Module, other: MemorySemantics) {
    let is_barrier = |op| {
        matches!(
            op,
            Op::ControlBarrier
                | Op::ControlBarrierArriveINTEL
                | Op::ControlBarrierWaitINTEL
                | Op::MemoryBarrier
                | Op::MemoryNamedBarrier
        )
    };
    let is_implicit = module.is_shader() && !module.has_capability(Capability::VulkanMemoryModel);
    for id in walk::chosen(module, |inst| is_barrier(inst.op) || inst.op.class() == OpClass::Atomic) {
        let inst = module.inst(id).to_owned();
        for name in [Operand::Semantics, Operand::Equal, Operand::Unequal] {
            let Some(stated) = inst.get(name) else { continue };
            let widened = match module.index(stated) {
                Some(bits) if bits & MemorySemantics::WorkgroupMemory.0 != 0 => bits | other.0,
                // Old front ends relied on `barrier()` to order shared memory without saying so.
                Some(bits) if is_implicit && inst.op == Op::ControlBarrier && bits & ORDERINGS == 0 => {
                    if module.index(inst.memory()) == Some(Scope::Invocation.0) {
                        module.set(id, Operand::Memory, inst.execution());
                    }
                    bits | other.0 | MemorySemantics::AcquireRelease.0
                }
                Some(_) => continue,
                // A kernel may compute its semantics.
                None if !module.is_shader() => {
                    let bit = module.constant(module.ty(stated), &[other.0.into()]);
                    let widened = module.before(id).binary(Op::BitwiseOr, stated, bit);
                    module.set(id, name, widened);
                    continue;
                }
                None => continue,
            };
            let widened = module.constant(module.ty(stated), &[widened.into()]);
            module.set(id, name, widened);
        }
    }
}

/// Numbers the points of a grid: `point - origin` in one of `size`, as an unsigned integer of this width.
pub fn linear_index(
    code: &mut Code<'_>,
    point: BuiltIn,
    origin: Option<BuiltIn>,
    size: BuiltIn,
    width: u32,
) -> Id {
    let mut point = load_built_in(code, point, width);
    if let Some(origin) = origin {
        let origin = load_built_in(code, origin, width);
        point.iter_mut().zip(origin).for_each(|(lane, origin)| *lane = code.binary(Op::ISub, *lane, origin));
    }
    let size = load_built_in(code, size, width);
    [1, 0].into_iter().fold(point[2], |index, axis| {
        let before = code.binary(Op::IMul, index, size[axis]);
        code.binary(Op::IAdd, before, point[axis])
    })
}

fn load_built_in(code: &mut Code<'_>, built_in: BuiltIn, width: u32) -> Args {
    let (is_new, ty) = (code.built_in(built_in).is_none(), code.unsigned_type(width, 3));
    let variable = code.add_built_in(built_in, ty);
    if is_new && code.has_capability(Capability::Linkage) && !code.is_shader() {
        // As llvm-spirv writes and expects it.
        let name = encode_string(&format!("__spirv_BuiltIn{built_in}"));
        code.decorate(
            variable,
            Decoration::LinkageAttributes,
            &[&name[..], &[LinkageType::Import.0]].concat(),
        );
        code.decorate(variable, Decoration::Constant, &[]);
    }
    let (value, lane_type) = (code.load(variable), code.unsigned_type(width, 1));
    code.scatter(value).into_iter().map(|lane| code.resize(lane, lane_type, false)).collect()
}

//! The execution modes that concern floats, carried from the entry points down the call graph.

use rustc_hash::FxHashMap;
use spvforge_grammar::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, Operands};

use super::Permissions;
use crate::{Id, Inst, Module, section};

/// How float results are rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rounding {
    /// To the nearest, and of two to the even one.
    NearestEven,
    /// Toward zero.
    TowardZero,
    /// One of those two, depending on the caller.
    Either,
    /// A directed or non-IEEE mode, under which nothing is rewritten.
    Foreign,
}

/// How floats of one width behave in a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Controls {
    /// For an instruction without a decoration of its own.
    pub default: Permissions,
    /// The part of that which the module itself states.
    pub(super) stated: Permissions,
    /// Whether a denormal must become zero.
    pub flushes_denormals: bool,
    /// Whether a denormal must stay as it is.
    pub preserves_denormals: bool,
    /// How results are rounded.
    pub rounding: Rounding,
}

impl Controls {
    const fn plain(default: Permissions, rounding: Rounding) -> Self {
        Self {
            default,
            stated: Permissions::NONE,
            flushes_denormals: false,
            preserves_denormals: false,
            rounding,
        }
    }

    fn meet(self, other: Self) -> Self {
        Self {
            default: self.default & other.default,
            stated: self.stated & other.stated,
            flushes_denormals: self.flushes_denormals || other.flushes_denormals,
            preserves_denormals: self.preserves_denormals || other.preserves_denormals,
            rounding: match (self.rounding, other.rounding) {
                (one, other) if one == other => one,
                (Rounding::Foreign, _) | (_, Rounding::Foreign) => Rounding::Foreign,
                _ => Rounding::Either,
            },
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Modes {
    /// For 16, 32 and 64 bits.
    pub widths: [Controls; 3],
    pub stages: u32,
}

pub(super) fn stage_bit(stage: ExecutionModel) -> u32 {
    1 << stage.0.min(ExecutionModel::Kernel.0 + 1)
}

impl Modes {
    pub const UNTOUCHABLE: Self =
        Self { widths: [Controls::plain(Permissions::NONE, Rounding::Foreign); 3], stages: u32::MAX };

    fn meet(self, other: Self) -> Self {
        Self {
            widths: std::array::from_fn(|at| self.widths[at].meet(other.widths[at])),
            stages: self.stages | other.stages,
        }
    }

    /// For a function whose callers are out of sight: any mode that the module could declare.
    fn of_export(module: &Module) -> Self {
        let has = |capability| module.has_capability(capability);
        let rounding = match () {
            () if has(Capability::RoundToInfinityINTEL) || has(Capability::FloatingPointModeINTEL) => {
                Rounding::Foreign
            }
            () if has(Capability::RoundingModeRTZ) => Rounding::Either,
            () => Rounding::NearestEven,
        };
        let controls = Controls {
            default: Permissions::NONE,
            stated: Permissions::NONE,
            flushes_denormals: has(Capability::DenormFlushToZero),
            preserves_denormals: has(Capability::DenormPreserve),
            rounding,
        };
        let stages = if module.is_shader() { u32::MAX } else { stage_bit(ExecutionModel::Kernel) };
        Self { widths: [controls; 3], stages }
    }

    fn of_entry_point(
        module: &Module,
        stage: ExecutionModel,
        declared: &[Inst<'_>],
        default: Permissions,
    ) -> Self {
        let mode_of = |inst: &Inst<'_>| inst.execution_mode();
        let has_own_defaults = declared.iter().any(|inst| mode_of(inst) == ExecutionMode::FPFastMathDefault);
        let default = if has_own_defaults { Permissions::NONE } else { default };
        let widths = [16, 32, 64].map(|width| {
            let mut controls = Controls::plain(default, Rounding::NearestEven);
            let is_this_width = |ty| module.numeric(ty).is_some_and(|float| float.width == width);
            let mut withheld = Permissions::NONE;
            for inst in declared {
                match (mode_of(inst), inst.args) {
                    (ExecutionMode::FPFastMathDefault, &[_, ty, mask]) if is_this_width(ty) => {
                        // A specialization constant could turn out to grant nothing.
                        let mask = module.scalar(mask).map_or(0, |mask| mask.bits as u32);
                        controls.default = Permissions::stated(mask);
                        controls.stated = controls.default;
                    }
                    (ExecutionMode::ContractionOff, _) => withheld = withheld | Permissions::Contract,
                    _ if inst.parameters().first() != Some(&width) => {}
                    (ExecutionMode::SignedZeroInfNanPreserve, _) => {
                        withheld =
                            withheld | Permissions::NoNaNs | Permissions::NoInfs | Permissions::NoSignedZeros;
                    }
                    (ExecutionMode::DenormFlushToZero, _) => controls.flushes_denormals = true,
                    (ExecutionMode::DenormPreserve, _) => controls.preserves_denormals = true,
                    (ExecutionMode::RoundingModeRTZ, _) if controls.rounding != Rounding::Foreign => {
                        controls.rounding = Rounding::TowardZero;
                    }
                    (
                        ExecutionMode::RoundingModeRTPINTEL
                        | ExecutionMode::RoundingModeRTNINTEL
                        | ExecutionMode::FloatingPointModeALTINTEL,
                        _,
                    ) => controls.rounding = Rounding::Foreign,
                    _ => {}
                }
            }
            Controls { default: controls.default.without(withheld), ..controls }
        });
        Self { widths, stages: stage_bit(stage) }
    }
}

/// A function that nothing reaches is left out.
pub(super) fn of_functions(module: &Module, default: Permissions) -> FxHashMap<Id, Modes> {
    let mut functions: FxHashMap<Id, Modes> = FxHashMap::default();
    // There each function may have modes of its own.
    if module.has_capability(Capability::FunctionFloatControlINTEL) {
        return functions;
    }
    let mut declared: FxHashMap<Id, Vec<Inst<'_>>> = FxHashMap::default();
    for mode in module.insts(section::EXECUTION_MODES) {
        if matches!(mode.op, Op::ExecutionMode | Op::ExecutionModeId) {
            declared.entry(mode.entry_point()).or_default().push(mode);
        }
    }
    let (mut pending, mut kernels) = (Vec::new(), FxHashMap::default());
    for entry in module.entry_points() {
        let (function, stage) = (entry.entry_point(), entry.execution_model());
        let declared = declared.entry(function).or_default();
        let modes = Modes::of_entry_point(module, stage, declared, default);
        pending.push((function, modes));
        if stage == ExecutionModel::Kernel {
            kernels.insert(entry.parameters(), modes);
        }
    }
    let calls = module.call_graph();
    let entry_points: rustc_hash::FxHashSet<Id> = pending.iter().map(|&(function, _)| function).collect();
    for &root in calls.roots() {
        let linkage = module.decoration(root, Decoration::LinkageAttributes);
        if !entry_points.contains(&root) || linkage.is_some() {
            // llvm-spirv exports a kernel's body under the kernel's name, and drivers that read with it run that copy.
            let kernel = linkage.and_then(|literals| kernels.get(literals.split_last()?.1));
            pending.push((root, kernel.copied().unwrap_or_else(|| Modes::of_export(module))));
        }
    }
    // Modes only lose bits, so each function is passed a bounded number of times.
    while let Some((function, from_caller)) = pending.pop() {
        let before = functions.get(&function).copied();
        let modes = before.map_or(from_caller, |before| before.meet(from_caller));
        if before != Some(modes) {
            functions.insert(function, modes);
            pending.extend(calls.callees(function).iter().map(|&callee| (callee, modes)));
        }
    }
    functions
}

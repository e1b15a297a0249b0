//! Entry points: their modes, their interfaces, and the code that they reach.

pub(crate) mod built_ins;
mod interface;
mod locations;
mod modes;
mod reach;

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_ir::grammar::{ExecutionMode as Mode, ExecutionModel, Op, Operands};
use spvforge_ir::{Id, Module, section};

use crate::context::{Context, decorations_of};
use crate::fault::{Blame, Check, require};
use crate::stages::{self, Stages};
pub(crate) use reach::Reach;

pub(crate) struct Entry {
    /// The `OpEntryPoint`.
    pub id: Id,
    pub function: Id,
    pub stage: Stages,
    /// The stage, with the bits for its modes.
    pub traits: Stages,
}

#[derive(Default)]
pub(crate) struct EntryPoints {
    entries: Vec<Entry>,
    /// Places in `entries`.
    by_function: FxHashMap<Id, Vec<usize>>,
    /// The first instruction that gives the function the mode.
    modes: FxHashMap<(Id, Mode), Id>,
    /// The largest first literal of each mode.
    largest: FxHashMap<Mode, u32>,
    /// The traits of all.
    pub stages: Stages,
}

impl EntryPoints {
    pub fn gather(module: &Module) -> Self {
        let mut all = Self::default();
        for id in module.children(section::EXECUTION_MODES) {
            let inst = module.inst(id);
            if matches!(inst.op, Op::ExecutionMode | Op::ExecutionModeId) {
                all.modes.entry((inst.entry_point(), inst.execution_mode())).or_insert(id);
                let largest = all.largest.entry(inst.execution_mode()).or_default();
                *largest = inst.literals.get(1).copied().unwrap_or(0).max(*largest);
            }
        }
        for id in module.children(section::ENTRY_POINTS).filter(|&id| module.op(id) == Op::EntryPoint) {
            let (function, stage) =
                (module.inst(id).entry_point(), stages::of(module.inst(id).execution_model()));
            let has = |modes: &[Mode]| all.count(function, modes) > 0;
            let traits = [
                (
                    stages::WITHOUT_DERIVATIVE_GROUPS,
                    stage & stages::WORKGROUPS != 0 && !has(&modes::DERIVATIVE_GROUPS),
                ),
                (stages::WITHOUT_INTERLOCK, stage == stages::FRAGMENT && !has(&modes::INTERLOCKS)),
                (stages::MAXIMALLY_RECONVERGING, has(&[Mode::MaximallyReconvergesKHR])),
                (stages::WITH_FAST_MATH_DEFAULT, has(&[Mode::FPFastMathDefault])),
            ];
            let traits = traits.iter().filter(|row| row.1).fold(stage, |traits, row| traits | row.0);
            all.stages |= traits;
            all.by_function.entry(function).or_default().push(all.entries.len());
            all.entries.push(Entry { id, function, stage, traits });
        }
        all
    }

    pub fn functions(&self) -> impl Iterator<Item = Id> {
        self.entries.iter().map(|entry| entry.function)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter()
    }

    /// Those that start in the function.
    pub fn of(&self, function: Id) -> impl Iterator<Item = &Entry> {
        self.by_function.get(&function).into_iter().flatten().map(|&at| &self.entries[at])
    }

    pub fn mode(&self, function: Id, mode: Mode) -> Option<Id> {
        self.modes.get(&(function, mode)).copied()
    }

    /// The first literal of a mode.
    pub fn mode_value(&self, module: &Module, function: Id, mode: Mode) -> Option<u32> {
        module.literals(self.mode(function, mode)?).get(1).copied()
    }

    pub fn largest(&self, mode: Mode) -> Option<u32> {
        self.largest.get(&mode).copied()
    }

    /// How many of the modes the function has.
    fn count(&self, function: Id, modes: &[Mode]) -> usize {
        modes.iter().filter(|&&mode| self.mode(function, mode).is_some()).count()
    }
}

pub(crate) fn check(cx: &Context<'_>, reach: &mut Reach) -> Check {
    let (module, all) = (cx.module, cx.entry_points.stages);
    reach.check_calls(cx)?;
    modes::check_each(cx)?;
    let mut names = FxHashSet::default();
    for entry in cx.entry_points.iter() {
        let inst = module.inst(entry.id);
        require(names.insert(inst.literals), "another entry point has the same name and execution model")
            .at(entry.id)?;
        check_function(cx, entry, inst.execution_model())
            .and_then(|()| modes::check_entry(cx, entry))
            .and_then(|()| interface::check(cx, entry, &reach.variables_of(entry.function)))
            .at(entry.id)?;
    }
    let of_ext = stages::TASK_EXT | stages::MESH_EXT;
    cx.everywhere(
        all & of_ext == 0 || all & (stages::TASK | stages::MESH) & !of_ext == 0,
        "MeshEXT-07102",
        "a module cannot have both the EXT and the NV kind of task and mesh shaders",
    )
}

fn check_function(cx: &Context<'_>, entry: &Entry, model: ExecutionModel) -> Check {
    let signature = cx.module.inst(cx.module.inst(entry.function).function_type());
    require(cx.module.op(signature.return_type()) == Op::TypeVoid, "an entry point cannot return a value")?;
    require(
        signature.parameter_types().is_empty() || model == ExecutionModel::Kernel || entry.stage == 0,
        "only a kernel may have parameters",
    )?;
    let linkage = spvforge_ir::grammar::Decoration::LinkageAttributes;
    require(
        !decorations_of(cx.module, entry.function).has(linkage),
        "an entry point cannot have linkage attributes",
    )
}

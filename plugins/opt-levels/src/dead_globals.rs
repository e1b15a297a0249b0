//! Removes the functions, variables, types and constants that nothing needs.

use rustc_hash::{FxBuildHasher, FxHashSet};
use spvforge_plugin_api::prelude::*;

use crate::support::digest::digest;
use crate::support::linkage::is_exported;
use crate::support::presence;

/// Removes unused functions, variables, types, constants and imports, and shares equal constants.
#[pass(preserves = ControlFlow)]
pub fn dead_globals(
    module: &mut Module,
    /// Keep unused variables that have a descriptor binding.
    keep_bindings: bool,
    /// Keep unused variables that an entry point lists.
    keep_interface: bool,
    /// Keep unused specialization constants.
    keep_spec_constants: bool,
    /// Remove nothing but functions, which is much quicker.
    only_functions: bool,
    /// Also remove unused outputs, for when the next stage is known not to declare them.
    remove_outputs: bool,
) -> Result<()> {
    if !module.changed_since_last_run(section::FUNCTIONS) || module.has(section::GLOBALS, flag::FROZEN) {
        return Ok(());
    }
    share_constants(module);
    if only_functions {
        remove_uncalled(module);
        return Ok(());
    }
    let mut marker = Marker::new(module);
    marker.mark_roots(&Kept {
        bindings: keep_bindings,
        interface: keep_interface,
        spec_constants: keep_spec_constants,
        outputs: !remove_outputs,
    });
    marker.propagate();
    let is_unmarked = marker.is_unmarked;

    let mut dead = Vec::new();
    for section in
        [section::IMPORTS, section::SOURCES, section::GLOBALS, section::LOCATIONS, section::FUNCTIONS]
    {
        let subject =
            |inst: &Inst<'_>| if inst.op == Op::TypeForwardPointer { inst.pointer_type() } else { inst.id };
        dead.extend(
            module.insts(section).filter(|inst| is_unmarked[subject(inst).index()]).map(|inst| inst.id),
        );
    }
    for id in dead.into_iter().rev() {
        // Debug information may have gone with what it named.
        if !module.is_removed(id) {
            module.remove(id);
        }
    }
    Ok(())
}

/// It reads the uses of functions, and none of their code.
fn remove_uncalled(module: &mut Module) {
    if module.insts(section::FUNCTIONS).nth(1).is_none()
        && module.insts(section::ENTRY_POINTS).next().is_some()
    {
        return;
    }
    let graph = module.call_graph();
    let configured = module.insts(section::EXECUTION_MODES).flat_map(|mode| mode.args);
    let roots: Vec<Id> = graph.roots().iter().chain(configured).copied().collect();
    let mut live = IdSet::default();
    live.extend(graph.reachable_from(&roots));
    graph
        .bottom_up()
        .iter()
        .rev()
        .filter(|&&function| !live.contains(function))
        .for_each(|&dead| module.remove(dead));
}

/// Front ends repeat constants, and passes compare them by handle.
fn share_constants(module: &mut Module) {
    let is_shareable = |inst: &Inst<'_>| {
        inst.has(flag::CONSTANT)
            && !inst.has(flag::OTHER_DECORATION | flag::RELAXED_PRECISION | flag::NON_UNIFORM)
    };
    let constants: Vec<Id> =
        module.insts(section::GLOBALS).filter(is_shareable).map(|inst| inst.id).collect();
    let mut seen = FxHashSet::with_capacity_and_hasher(constants.len(), FxBuildHasher);
    let mut firsts = IdMap::<Id>::default();
    for id in constants {
        // All parts at once, since each edit of a constant takes time in proportion to it.
        if !firsts.is_empty() && module.args(id).iter().any(|&part| firsts.contains(part)) {
            let parts: Vec<Id> =
                module.args(id).iter().map(|&part| firsts.get(part).map_or(part, |&first| first)).collect();
            module.set_args(id, &parts);
        }
        let inst = module.inst(id);
        if !seen.insert(digest(&inst)) {
            let inst = inst.to_owned();
            let first = module.intern(inst.op, inst.ty, &inst.args, &inst.literals);
            // One that was made later may be placed too late for this one's users.
            if first < id && !shapes_unique_type(module, id) {
                firsts.insert(id, first);
            }
        }
    }
    firsts.iter().for_each(|(repeat, &first)| module.replace_uses(repeat, first));
}

/// Two cooperative matrix types, say, would become the same, which only aggregates may be.
fn shapes_unique_type(module: &Module, constant: Id) -> bool {
    let mut users = module.uses(constant).into_iter().map(|found| module.op(found.user));
    users.any(|op| op.is_type() && op != Op::TypeArray)
}

struct Kept {
    bindings: bool,
    interface: bool,
    spec_constants: bool,
    outputs: bool,
}

struct Marker<'a> {
    module: &'a Module,
    /// By handle. Only what lies directly in a section ever is.
    is_unmarked: Vec<bool>,
    pending: Vec<Id>,
    has_lines: bool,
}

impl<'a> Marker<'a> {
    fn new(module: &'a Module) -> Self {
        let mut is_unmarked = vec![false; module.id_bound() as usize];
        for section in (section::CAPABILITIES.0..=section::LOCATIONS.0).map(Id) {
            module.insts(section).for_each(|inst| is_unmarked[inst.id.index()] = true);
        }
        let has_lines = !module.inst(section::LOCATIONS).first_child.is_none();
        Self { module, is_unmarked, pending: Vec::with_capacity(256), has_lines }
    }

    #[inline(always)]
    fn mark(&mut self, id: Id) {
        if self.is_unmarked[id.index()] {
            self.is_unmarked[id.index()] = false;
            self.pending.push(id);
        }
    }

    fn mark_roots(&mut self, kept: &Kept) {
        let module = self.module;
        for inst in module.insts(section::ENTRY_POINTS) {
            let needed =
                if kept.interface || inst.op != Op::EntryPoint { inst.args } else { &[inst.entry_point()] };
            needed.iter().for_each(|&id| self.mark(id));
        }
        for section in (section::CAPABILITIES.0..=section::TRAILER.0)
            .map(Id)
            .filter(|&section| section != section::ENTRY_POINTS)
        {
            for inst in module.insts(section) {
                if is_root(module, &inst, kept) {
                    self.mark(inst.id);
                }
            }
        }
    }

    fn propagate(&mut self) {
        let module = self.module;
        while let Some(id) = self.pending.pop() {
            let inst = module.inst(id);
            self.mark_operands(&inst);
            for child in module.insts(if inst.op == Op::Function { id } else { Id::NONE }) {
                self.mark_operands(&child);
                module.insts(child.id).for_each(|inst| self.mark_operands(&inst));
            }
        }
    }

    #[inline(always)]
    fn mark_operands(&mut self, inst: &Inst<'_>) {
        self.mark(inst.ty);
        if inst.has(flag::DEBUG | flag::OTHER_DECORATION) || self.has_lines {
            self.mark_annotated(inst.id);
        } else {
            inst.args.iter().for_each(|&arg| self.mark(arg));
        }
    }

    #[inline(never)]
    fn mark_annotated(&mut self, id: Id) {
        let (module, inst) = (self.module, self.module.inst(id));
        for &arg in inst.args {
            // Debug information keeps no code or variable alive.
            if !inst.has(flag::DEBUG)
                || !matches!(module.op(arg), Op::Function | Op::Variable | Op::UntypedVariableKHR)
            {
                self.mark(arg);
            }
        }
        if inst.has(flag::OTHER_DECORATION) {
            module.decoration_args(id).for_each(|arg| self.mark(arg));
        }
        if self.has_lines {
            let location = module.location(id);
            [location.line, location.debug_line, location.scope].into_iter().for_each(|part| self.mark(part));
        }
    }
}

fn is_root(module: &Module, inst: &Inst<'_>, kept: &Kept) -> bool {
    match inst.op {
        Op::Function => inst.has(flag::FROZEN) || is_exported(module, inst.id),
        Op::Variable | Op::UntypedVariableKHR => {
            is_exported(module, inst.id)
                || presence::matters(module, inst)
                    && (kept.outputs || inst.storage_class() != StorageClass::Output)
                || kept.bindings && module.has_decoration(inst.id, Decoration::Binding)
        }
        // OpenCL drivers answer `clGetKernelArgInfo` from these.
        Op::String => module.text(inst.id).is_some_and(|text| text.starts_with("kernel_arg_type")),
        Op::ExtInstImport | Op::Undef | Op::TypeForwardPointer => false,
        Op::ExtInst if inst.has(flag::DEBUG) => is_debug_root(DebugOp(inst.instruction())),
        op if op.is_type() => !op.has_result(),
        op if op.class() == OpClass::ConstantCreation && !inst.has(flag::OTHER_DECORATION) => false,
        op if op.class() == OpClass::ConstantCreation => {
            module.has_decoration(inst.id, Decoration::BuiltIn)
                || kept.spec_constants && module.has_decoration(inst.id, Decoration::SpecId)
        }
        _ => true,
    }
}

/// Those that describe something without being named by it. The rest live if something refers to them.
fn is_debug_root(op: DebugOp) -> bool {
    !matches!(
        op,
        DebugOp::DebugInlinedAt | DebugOp::DebugInfoNone | DebugOp::DebugExpression | DebugOp::DebugOperation
    )
}

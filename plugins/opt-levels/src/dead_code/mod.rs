//! Dead code: everything is dead until something with an effect needs it. In a shader that goes for whole
//! selections and loops too.

mod idle_tail;
mod overwritten;

use spvforge_plugin_api::prelude::*;

use crate::support::edges::must_stay_a_header;
use crate::support::pointers;

/// Removes instructions whose results are never needed, stores to variables that are never read, and in
/// shaders the branches and loops that hold nothing else.
#[pass]
pub fn dead_code(module: &mut Module) -> Result<()> {
    let is_shader = module.is_shader();
    let mut marker = Marker::default();
    let functions = module.changed_functions();
    if is_shader {
        overwritten::remove_stores(module, &functions);
    }
    for function in functions {
        overwritten::remove_loads(module, function);
        if is_shader {
            idle_tail::cut(module, function);
        }
        // A loop that seemed to wait may have lost its load, and then goes too.
        if clean(module, function, is_shader, &mut marker) {
            module.function(function).body().for_each(|inst| marker.states[inst.id.index()] = State::Unseen);
            clean(module, function, is_shader, &mut marker);
        }
    }
    Ok(())
}

/// Returns whether it removed a load for whose sake it kept a loop.
fn clean(module: &mut Module, function: Id, is_shader: bool, marker: &mut Marker) -> bool {
    marker.states.resize(module.id_bound() as usize, State::Unseen);
    let cfg = module.cfg(function);
    let has_constructs = is_shader && cfg.blocks().any(|block| cfg.merge(block).is_some());
    let mut control =
        has_constructs.then(|| Control::new(module, &cfg, module.structure(function))).flatten();
    marker.mark_all(module, &cfg, control.as_mut());
    sweep(module, &cfg, marker, control.as_ref());
    marker.awaited.iter().any(|&load| marker.is_dead(load))
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Doubtful,
    Needed,
}

#[derive(Default)]
struct Marker {
    /// By handle. Functions share no instruction, so it is never cleared.
    states: Vec<State>,
    /// What was not needed yet when the walk passed it, last first.
    doubtful: Vec<Id>,
    /// Those of them that have turned out to be needed.
    pending: Vec<Id>,
    /// By local variable: the writes that matter only if it does.
    writes: IdMap<Args>,
    /// The loads that a loop may be waiting on.
    awaited: Vec<Id>,
}

/// What a construct's being needed implies.
struct Control {
    structure: Structure,
    is_needed: BlockMap<bool>,
    /// By header: the blocks that leave for its merge block or continue target, or choose within it.
    steering: BlockMap<Args>,
}

impl Control {
    /// `None` if there is unreachable code, which may refer to anything.
    fn new(module: &Module, cfg: &Cfg, structure: Structure) -> Option<Self> {
        let mut steering = cfg.map(Args::new());
        for block in cfg.blocks() {
            let terminator = module.terminator(cfg.label(block));
            let is_named = structure.merge_of(block).is_some() || structure.continue_of(block).is_some();
            let is_stub = is_named && terminator.previous.is_none() && cfg.successors(block).len() <= 1;
            if !cfg.is_reachable(block) && !is_stub {
                return None;
            }
            let home = if cfg.merge(block).is_some() { Some(block) } else { structure.construct(block) };
            for to in cfg.successors(block) {
                let left =
                    structure.continue_of(to).filter(|&header| header != to).or(structure.merge_of(to));
                let owner = if to <= block { Some(to) } else { left.or(structure.construct(to)) };
                match owner {
                    Some(owner) if Some(owner) != home || cfg.successors(block).len() > 1 => {
                        steering[owner].push(terminator.id)
                    }
                    _ => {}
                }
            }
        }
        Some(Self { structure, is_needed: cfg.map(false), steering })
    }
}

impl Marker {
    #[inline(always)]
    fn mark(&mut self, id: Id) {
        if std::mem::replace(&mut self.states[id.index()], State::Needed) == State::Doubtful {
            self.pending.push(id);
        }
    }

    fn is_dead(&self, id: Id) -> bool {
        self.states[id.index()] == State::Doubtful
    }

    /// Walks backwards, so that most instructions are known to be needed by the time that they are met.
    fn mark_all(&mut self, module: &Module, cfg: &Cfg, mut control: Option<&mut Control>) {
        self.doubtful.clear();
        self.writes.clear();
        self.awaited.clear();
        for block in cfg.blocks().rev() {
            let (mut id, mut is_block_needed) = (module.inst(cfg.label(block)).last_child, false);
            while !id.is_none() {
                let inst = module.inst(id);
                id = inst.previous;
                if inst.has(flag::DEBUG) {
                    continue;
                }
                if self.states[inst.id.index()] != State::Needed
                    && !self.is_root(module, cfg, block, control.is_some(), &inst)
                {
                    self.states[inst.id.index()] = State::Doubtful;
                    self.doubtful.push(inst.id);
                    continue;
                }
                self.mark_operands(&inst);
                let steers = inst.has(flag::TERMINATOR) || matches!(inst.op, Op::Phi | Op::SelectionMerge);
                if let Some(control) = &mut control
                    && (steers || !std::mem::replace(&mut is_block_needed, true))
                {
                    self.mark_control(module, cfg, control, block, &inst);
                }
            }
            if let Some(control) = &control {
                self.mark_waiting_loop(module, cfg, control, block);
            }
            while let Some(inst) = self.pending.pop().map(|id| module.inst(id)) {
                self.mark_operands(&inst);
                if let Some(control) = &mut control {
                    let home = if inst.parent == cfg.label(block) { block } else { cfg.block(inst.parent) };
                    self.mark_control(module, cfg, control, home, &inst);
                }
            }
        }
    }

    /// A loop that loads what others may write could be waiting for them, so its exits stay.
    fn mark_waiting_loop(&mut self, module: &Module, cfg: &Cfg, control: &Control, block: Block) {
        let around = cfg.continue_target(block).map(|_| block).or(control.structure.innermost_loop(block));
        let Some(header) = around.filter(|&header| !control.is_needed[header]) else { return };
        let is_awaited = |inst: &Inst<'_>| match inst.op {
            Op::Load => module.may_be_awaited(inst.pointer()),
            Op::CopyMemory | Op::CopyMemorySized => module.may_be_awaited(inst.source()),
            _ => false,
        };
        if let Some(load) = module.insts(cfg.label(block)).find(is_awaited) {
            self.awaited.push(load.id);
            self.mark(module.inst(cfg.label(header)).last_child);
        }
    }

    #[inline]
    fn is_root(
        &mut self,
        module: &Module,
        cfg: &Cfg,
        block: Block,
        has_control: bool,
        inst: &Inst<'_>,
    ) -> bool {
        match inst.op {
            Op::Branch | Op::BranchConditional | Op::Switch | Op::SelectionMerge | Op::LoopMerge => {
                // A construct that is never left cannot be skipped.
                !has_control
                    || cfg.merge(block).is_some_and(|merge| !cfg.is_reachable(merge))
                    || inst.op == Op::LoopMerge && must_stay_a_header(module, cfg, block)
            }

            Op::Unreachable => !has_control || cfg.is_reachable(block),
            _ => !module.is_removable(inst) && !self.defer(module, inst),
        }
    }

    #[inline(always)]
    fn mark_operands(&mut self, inst: &Inst<'_>) {
        inst.args.iter().for_each(|&arg| self.mark(arg));
        if inst.op == Op::Variable {
            self.mark_writes(inst.id);
        }
    }

    /// Variables open the function, so the walk has passed all their writes.
    fn mark_writes(&mut self, variable: Id) {
        let writes = self.writes.get_mut(variable).map(std::mem::take);
        writes.into_iter().flatten().for_each(|write| self.mark(write));
    }

    /// Sets a write aside if all that it does is change a local variable.
    fn defer(&mut self, module: &Module, inst: &Inst<'_>) -> bool {
        let is_plain_copy = inst.op.is_memory_copy() && pointers::is_plain_copy(module, inst);
        if !(inst.op == Op::Store && inst.is_plain_access() || is_plain_copy || inst.op.is_lifetime_marker())
        {
            return false;
        }
        let root = module.pointer_root(inst.get(Address).unwrap_or_default());
        let is_local =
            root.op == Op::Variable && root.parent > section::LOCATIONS && !module.is_volatile(root.id);
        if is_local {
            self.writes.get_or_insert_with(root.id, Args::new).push(inst.id);
        }
        is_local
    }

    fn mark_control(
        &mut self,
        module: &Module,
        cfg: &Cfg,
        control: &mut Control,
        block: Block,
        inst: &Inst<'_>,
    ) {
        if inst.op == Op::Phi {
            inst.incoming().for_each(|(_, from)| self.mark(module.inst(from).last_child));
        }
        // A loop's header runs in each iteration; a selection's runs before the choice.
        let is_inside = cfg.continue_target(block).is_some()
            || cfg.merge(block).is_some() && (inst.has(flag::TERMINATOR) || inst.op == Op::SelectionMerge);
        let construct = if is_inside { Some(block) } else { control.structure.construct(block) };
        if let Some(header) =
            construct.filter(|&header| !std::mem::replace(&mut control.is_needed[header], true))
        {
            self.mark(module.inst(cfg.label(header)).last_child);
            std::mem::take(&mut control.steering[header])
                .into_iter()
                .for_each(|terminator| self.mark(terminator));
            // Its header's own place matters as well.
            if let Some(around) = control.structure.construct(header) {
                self.mark(module.inst(cfg.label(around)).last_child);
            }
        }
    }
}

fn sweep(module: &mut Module, cfg: &Cfg, marker: &Marker, control: Option<&Control>) {
    for &id in marker.doubtful.iter().filter(|&&id| marker.is_dead(id)) {
        let inst = module.inst(id);
        if !inst.has(flag::TERMINATOR | flag::REMOVED) && !inst.op.is_merge() {
            module.remove(id);
        }
    }
    let Some(control) = control else { return };
    for block in cfg.blocks() {
        let label = cfg.label(block);
        if control.structure.construct(block).is_some_and(|header| !control.is_needed[header]) {
            module.remove(label);
        } else if let Some(merge) = cfg.merge(block).filter(|_| !control.is_needed[block]) {
            module.remove(module.terminator(label).previous);
            module.set_branch(label, cfg.label(merge));
        } else if let Some(target) = idle_choice(module, marker, label) {
            module.set_branch(label, target);
        }
    }
}

/// The target of a conditional branch that steers nothing, since it has only one. Its condition may be gone.
fn idle_choice(module: &Module, marker: &Marker, block: Id) -> Option<Id> {
    let terminator = module.terminator(block);
    (terminator.op == Op::BranchConditional && marker.is_dead(terminator.id)).then(|| terminator.true_label())
}

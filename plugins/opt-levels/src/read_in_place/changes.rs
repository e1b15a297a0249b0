//! Whether memory still holds what was copied from it.

use spvforge_plugin_api::prelude::*;

use crate::support::pointers;

/// Variables that could change, and that nothing in this module changes.
#[derive(Default)]
pub struct Unwritten(IdMap<bool>);

impl Unwritten {
    pub fn has(&mut self, module: &Module, variable: Id) -> bool {
        use StorageClass as C;
        let are_loads = |accesses: Vec<Id>| accesses.iter().all(|&access| module.op(access) == Op::Load);
        let is_unwritten = || {
            module.linkage(variable).is_none() && pointers::accesses(module, variable).is_some_and(are_loads)
        };
        match module.inst(variable).storage_class() {
            C::Private | C::TaskPayloadWorkgroupEXT => *self.0.get_or_insert_with(variable, is_unwritten),
            // Without an initializer it may be a copy itself, which is about to go.
            C::Function => {
                module.inst(variable).initializer().is_some()
                    && *self.0.get_or_insert_with(variable, is_unwritten)
            }
            _ => false,
        }
    }
}

/// The instruction or the block since which no buffer has changed.
pub type Epoch = Id;

/// That of each load in a function.
pub struct Epochs(IdMap<Epoch>);

impl Epochs {
    /// Since the function began.
    pub const FIRST: Epoch = Id::NONE;

    pub fn of(module: &Module, cfg: &Cfg, loops: &Loops) -> Self {
        let mut is_writing = vec![false; loops.len()];
        for block in cfg.reachable().filter(|&block| {
            module.label(cfg.label(block)).code().any(|inst| may_change_buffers(module, &inst))
        }) {
            let mut around = loops.innermost(block);
            while let Some(outer) =
                around.filter(|outer| !std::mem::replace(&mut is_writing[outer.index()], true))
            {
                around = loops.parent(outer);
            }
        }
        let (mut of_loads, mut at_end) = (IdMap::default(), cfg.map(Self::FIRST));
        for block in cfg.reachable() {
            let label = cfg.label(block);
            let is_quiet_loop = loops.of_header(block).is_some_and(|own| !is_writing[own.index()]);
            let entering = cfg
                .predecessors(block)
                .filter(|&from| cfg.is_reachable(from) && (from < block || !is_quiet_loop));
            let epochs = entering.map(|from| if from < block { at_end[from] } else { label });
            let mut epoch =
                epochs.reduce(|one, other| if one == other { one } else { label }).unwrap_or(Self::FIRST);
            for inst in module.label(label).code() {
                if may_change_buffers(module, &inst) {
                    epoch = inst.id;
                } else if inst.op == Op::Load {
                    of_loads.insert(inst.id, epoch);
                }
            }
            at_end[block] = epoch;
        }
        Self(of_loads)
    }

    pub fn at(&self, load: Id) -> Option<Epoch> {
        self.0.get(load).copied()
    }
}

/// Any two buffers may be one, and a barrier, a call or a ray may let others' writes in.
fn may_change_buffers(module: &Module, inst: &Inst<'_>) -> bool {
    use StorageClass as C;
    match inst.op {
        Op::Store => !matches!(
            module.type_of(inst.pointer()).class(),
            Some(C::Function | C::Private | C::Output | C::Workgroup)
        ),
        Op::Load => !inst.is_plain_access(),
        op => inst.has(flag::WRITES) && !inst.has(flag::TERMINATOR) && !op.is_merge(),
    }
}

//! Questions about blocks that are answered from the module as it is, where a CFG may be out of date.

use spvforge_plugin_api::prelude::*;

/// Who names a block.
#[derive(Default)]
pub struct Mentions {
    /// Each once.
    pub predecessors: Args,
    pub is_merge: bool,
    /// The `OpLoopMerge` that continues at it.
    pub continued_by: Option<Id>,
}

impl Mentions {
    pub fn of(module: &Module, block: Id) -> Self {
        let mut mentions = Self::default();
        for found in module.uses(block) {
            let user = module.inst(found.user);
            match user.op {
                Op::Phi => {}
                Op::LoopMerge if user.has_at(found.index, Operand::ContinueTarget) => {
                    mentions.continued_by = Some(user.id)
                }
                Op::LoopMerge | Op::SelectionMerge => mentions.is_merge = true,
                _ => mentions.predecessors.push(user.parent),
            }
        }
        mentions.predecessors.sort_unstable();
        mentions.predecessors.dedup();
        mentions
    }

    /// Whether a merge instruction needs the block to stay.
    pub fn is_pinned(&self) -> bool {
        self.is_merge || self.continued_by.is_some()
    }
}

/// Under maximal reconvergence, paths may join only at a block that has a role in a construct. Whether several
/// enter the loop, and being its header is the only role that the block has.
pub fn must_stay_a_header(module: &Module, cfg: &Cfg, header: Block) -> bool {
    cfg.predecessors(header).filter(|&from| from < header).count() > 1
        && module.has_extension("SPV_KHR_maximal_reconvergence")
        && !Mentions::of(module, cfg.label(header)).is_merge
}

/// Whether what follows the instruction in its block may not run, or run only for derivatives.
pub fn may_end_invocation(op: Op) -> bool {
    matches!(
        op,
        Op::FunctionCall
            | Op::IgnoreIntersectionNV
            | Op::TerminateRayNV
            | Op::ReportIntersectionKHR
            | Op::DemoteToHelperInvocation
    )
}

/// Adds a pair to each of the block's phis, for an edge that is never taken.
pub fn add_idle_incoming(module: &mut Module, block: Id, predecessors: &[Id]) {
    for phi in module.phis(block) {
        let value = idle_value(module, phi);
        let mut args = Args::from_slice(module.args(phi));
        args.extend(predecessors.iter().flat_map(|&from| [value, from]));
        module.set_args(phi, &args);
    }
}

/// What a phi may take along an edge where its value does not matter. A logical pointer cannot be undefined,
/// so the phi itself serves, which is right only if the edge is unreachable.
pub fn idle_value(module: &mut Module, phi: Id) -> Id {
    let ty = module.ty(phi);
    if module.is_plain_data(ty) { module.undef(ty) } else { phi }
}

/// Whether the continue target is reached only at the end of the loop's body, from outside any nested construct.
/// Only then can it become an ordinary block.
pub fn continues_plainly(cfg: &Cfg, structure: &Structure, header: Block) -> bool {
    let Some(target) = cfg.continue_target(header).filter(|&target| target != header) else { return true };
    let leaves_no_choice =
        |from: Block| cfg.successors(from).all(|to| to == target || Some(to) == cfg.merge(header));
    let is_top_level = |from: Block| {
        from == header || structure.construct(from) == Some(header) && cfg.merge(from).is_none()
    };
    structure.merge_of(target).is_none()
        && cfg.predecessors(target).len() <= 1
        && cfg.predecessors(target).all(|from| is_top_level(from) && leaves_no_choice(from))
}

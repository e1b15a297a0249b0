//! If-conversion: a choice between short, harmless arms becomes straight code and selects.

use spvforge_plugin_api::grammar::SelectionControl;
use spvforge_plugin_api::prelude::*;

use crate::support::edges::Mentions;
use crate::support::{cost, pointers};

/// How much more a selection marked `Flatten` may cost.
const FLATTEN_FACTOR: u32 = 16;
const MAX_ARM_LENGTH: usize = 1024;
/// Finding the edges to a block takes time in proportion to them, and each of them would ask.
const MAX_JOIN_EDGES: usize = 64;

/// Replaces a branch whose arms are short and only compute by selects. It never speculates a sample, an integer
/// division, or an access to any memory but inputs.
#[pass]
pub fn if_convert(
    module: &mut Module,
    /// The most that either arm may cost, counting 1 for simple arithmetic and 4 for a division or a
    /// transcendental function.
    #[option(default = 8)]
    max_cost: u32,
    /// In a shader, the most that both arms and the selects may cost together, counting each lane of a vector.
    #[option(default = 10)]
    max_lanes: u32,
    /// The same if all invocations take the same arm, so that a GPU would skip the other.
    #[option(default = 6)]
    max_uniform_lanes: u32,
) -> Result<()> {
    let is_shader = module.is_shader();
    for function in module.changed_functions() {
        let cfg = module.cfg(function);
        let mut uniformity = None;
        // Inner ones first, so that nests collapse in one sweep.
        for header in cfg.reachable().rev().filter(|&block| cfg.successors(block).len() == 2) {
            if let Some(diamond) = Diamond::find(module, &cfg, cfg.label(header), max_cost, is_shader) {
                let lanes = if is_shader && !diamond.is_hinted { diamond.lanes(module) } else { 0 };
                let condition = module.terminator(diamond.header).condition();
                let mut is_uniform =
                    || uniformity.get_or_insert_with(|| module.uniformity(function)).is_uniform(condition);
                if lanes <= max_lanes && (lanes <= max_uniform_lanes || !is_uniform()) {
                    diamond.flatten(module);
                }
            }
        }
    }
    Ok(())
}

/// Blocks that run one after another, and the block that they end in.
struct Arm {
    blocks: Args,
    end: Id,
}

impl Arm {
    fn follow(module: &Module, cfg: &Cfg, start: Id, mut budget: u32) -> Arm {
        let mut arm = Self { blocks: Args::new(), end: start };
        let mut length = 0;
        loop {
            let terminator = module.terminator(arm.end);
            let mut pays = |inst: Inst<'_>| {
                length += 1;
                let rest = budget.checked_sub(cost::of(module, &inst)).filter(|_| length < MAX_ARM_LENGTH);
                inst.id == terminator.id
                    || (inst.is_speculatable() || reaches_own_input(module, &inst))
                        && rest.inspect(|&rest| budget = rest).is_some()
            };
            if terminator.op != Op::Branch
                || cfg.predecessors(cfg.block(arm.end)).len() > MAX_JOIN_EDGES
                || !module.label(arm.end).code().all(&mut pays)
            {
                return arm;
            }
            let mentions = Mentions::of(module, arm.end);
            if mentions.predecessors.len() != 1 || mentions.is_pinned() {
                return arm;
            }
            arm.blocks.push(arm.end);
            arm.end = terminator.target_label();
        }
    }
}

/// Whether it loads, or points to, a fixed part of memory that is there whatever the invocation does.
fn reaches_own_input(module: &Module, inst: &Inst<'_>) -> bool {
    let pointer =
        if inst.op == Op::Load && inst.is_plain_access() { module.inst(inst.pointer()) } else { *inst };
    let root = match pointer.op {
        Op::Variable => pointer,
        _ if pointers::is_constant_chain(module, &pointer) => module.inst(pointer.base()),
        _ => return false,
    };
    // An array of inputs may have fewer vertices than it declares.
    root.storage_class() == StorageClass::Input
        && module.numeric(module.type_of(root.id).pointee().id).is_some()
        && module.is_removable(inst)
}

struct Diamond {
    header: Id,
    arms: [Arm; 2],
    /// With `Flatten`.
    is_hinted: bool,
}

impl Diamond {
    fn find(module: &Module, cfg: &Cfg, header: Id, max_cost: u32, is_shader: bool) -> Option<Self> {
        let (terminator, merge) = (module.terminator(header), module.merge_inst(header));
        let control = SelectionControl(merge.map_or(0, |merge| merge.control_bits()));
        let is_selection = module.label(header).loop_hint().is_none();
        if terminator.op != Op::BranchConditional
            || !is_selection
            || control.contains(SelectionControl::DontFlatten)
        {
            return None;
        }
        let is_hinted = control.contains(SelectionControl::Flatten);
        let budget = max_cost.saturating_mul(if is_hinted { FLATTEN_FACTOR } else { 1 });
        let arms = [terminator.true_label(), terminator.false_label()]
            .map(|to| Arm::follow(module, cfg, to, budget));
        let join = arms[0].end;
        if join != arms[1].end
            || terminator.true_label() == terminator.false_label()
            || is_shader && merge.is_some_and(|merge| merge.merge_block() != join)
        {
            return None;
        }
        let can_select = |&phi: &Id| {
            is_selectable(module, module.type_of(phi)) && module.args(phi).len() <= MAX_ARM_LENGTH
        };
        module.phis(join).iter().all(can_select).then_some(Self { header, arms, is_hinted })
    }

    fn ends(&self) -> [Id; 2] {
        self.arms.each_ref().map(|arm| arm.blocks.last().copied().unwrap_or(self.header))
    }

    /// What a GPU runs once the branch is gone.
    fn lanes(&self, module: &Module) -> u32 {
        let width = |ty: Id| module.numeric(ty).map_or(1, |numeric| numeric.lanes);
        let blocks = self.arms.iter().flat_map(|arm| &arm.blocks);
        let code = blocks.flat_map(|&block| module.label(block).code()).filter(|inst| !inst.ty.is_none());
        let needs_select = |phi: &Id| {
            let [if_true, if_false] = self.ends().map(|end| module.incoming(*phi, end));
            if_true != if_false
        };
        let selects =
            module.phis(self.arms[0].end).into_iter().filter(needs_select).map(|phi| width(module.ty(phi)));
        code.map(|inst| cost::of(module, &inst) * width(inst.ty)).chain(selects).sum()
    }

    fn flatten(self, module: &mut Module) {
        let (header, join) = (self.header, self.arms[0].end);
        let (branch, condition) = (module.terminator(header).id, module.terminator(header).condition());
        module.merge_inst(header).map(|merge| merge.id).into_iter().for_each(|merge| module.remove(merge));
        let blocks = || self.arms.iter().flat_map(|arm| arm.blocks.iter().copied());
        for block in blocks() {
            let hoisted: Args = module
                .label(block)
                .code()
                .filter(|inst| !inst.has(flag::TERMINATOR))
                .map(|inst| inst.id)
                .collect();
            hoisted.into_iter().for_each(|id| module.move_to(id, At::Before(branch)));
        }

        let ends = self.ends();
        for phi in module.phis(join) {
            let [if_true, if_false] =
                ends.map(|end| module.incoming(phi, end).expect("each arm ends in the join"));
            let value = match if_true == if_false {
                true => if_true,
                false => select_for(module, phi, branch, [condition, if_true, if_false]),
            };
            let others = module.inst(phi).incoming().filter(|(_, from)| !ends.contains(from));
            let args: Args = others.flat_map(|(value, from)| [value, from]).chain([value, header]).collect();
            if args.len() == 2 && value != phi {
                module.replace(phi, value);
            } else {
                module.set_args(phi, &args);
            }
        }
        module.set_branch(header, join);
        blocks().for_each(|block| module.remove(block));
    }
}

/// It has the branch's source line, and the phi's decorations.
fn select_for(module: &mut Module, phi: Id, branch: Id, [condition, if_true, if_false]: [Id; 3]) -> Id {
    let first_new = module.id_bound();
    let select = module.before(branch).select(condition, if_true, if_false);
    if select.0 >= first_new && !module.is_global(select) {
        module.inherit(select, phi);
    }
    select
}

fn is_selectable(module: &Module, ty: Type<'_>) -> bool {
    match ty.op {
        Op::TypePointer => module.has_physical_addressing(),
        Op::TypeMatrix => module.version() >= (1, 4),
        _ => ty.numeric().is_some(),
    }
}

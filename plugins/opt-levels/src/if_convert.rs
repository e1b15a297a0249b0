//! If-conversion: a choice between short, harmless arms becomes straight code and selects.

use spvforge_plugin_api::grammar::SelectionControl;
use spvforge_plugin_api::prelude::*;

use crate::support::cost;
use crate::support::edges::Mentions;

/// How much more a selection marked `Flatten` may cost.
const FLATTEN_FACTOR: u32 = 16;
const MAX_ARM_LENGTH: usize = 1024;
/// Finding the edges to a block takes time in proportion to them, and each of them would ask.
const MAX_JOIN_EDGES: usize = 64;

/// Replaces a branch whose arms are short and only compute by selects. It never speculates a sample, a memory
/// access or an integer division.
#[pass]
pub fn if_convert(
    module: &mut Module,
    /// The most that either arm may cost, counting 1 for simple arithmetic and 4 for a division or a
    /// transcendental function.
    #[option(default = 8)]
    max_cost: u32,
) -> Result<()> {
    let is_shader = module.is_shader();
    for function in module.changed_functions() {
        let cfg = module.cfg(function);
        // Inner ones first, so that nests collapse in one sweep.
        for header in cfg.reachable().rev().filter(|&block| cfg.successors(block).len() == 2) {
            if let Some(diamond) = Diamond::find(module, &cfg, cfg.label(header), max_cost, is_shader) {
                diamond.flatten(module);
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
                    || inst.is_speculatable() && rest.inspect(|&rest| budget = rest).is_some()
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

struct Diamond {
    header: Id,
    arms: [Arm; 2],
}

impl Diamond {
    fn find(module: &Module, cfg: &Cfg, header: Id, max_cost: u32, is_shader: bool) -> Option<Self> {
        let (terminator, merge) = (module.terminator(header), module.merge_inst(header));
        let control = SelectionControl(merge.map_or(0, |merge| merge.control_bits()));
        let is_selection = (merge.is_some() || !is_shader) && module.label(header).loop_hint().is_none();
        if terminator.op != Op::BranchConditional
            || !is_selection
            || control.contains(SelectionControl::DontFlatten)
        {
            return None;
        }
        let budget = max_cost.saturating_mul(if control.contains(SelectionControl::Flatten) {
            FLATTEN_FACTOR
        } else {
            1
        });
        let arms = [terminator.true_label(), terminator.false_label()]
            .map(|to| Arm::follow(module, cfg, to, budget));
        let join = arms[0].end;
        if join != arms[1].end
            || terminator.true_label() == terminator.false_label()
            || is_shader && merge?.merge_block() != join
        {
            return None;
        }
        let can_select = |&phi: &Id| {
            is_selectable(module, module.type_of(phi)) && module.args(phi).len() <= MAX_ARM_LENGTH
        };
        module.phis(join).iter().all(can_select).then_some(Self { header, arms })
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

        let ends = self.arms.each_ref().map(|arm| arm.blocks.last().copied().unwrap_or(header));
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

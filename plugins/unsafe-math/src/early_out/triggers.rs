//! The values that are zero often enough to be worth a test: shadows, masks, and light from behind.

use std::cell::OnceCell;

use super::undefined::doubtful_values;
use rustc_hash::FxHashSet;
use spvforge_plugin_api::prelude::*;

use super::zeros::{is_maximum_with_zero, saturated};
use crate::catalogue::{Search, tag};
use crate::editor::Editor;
use crate::shapes::{consumers, is_number, is_product, lane_count, operands_of};

/// The most instructions that recognising one trigger looks at.
const MAX_NODES: usize = 32;
const MAX_CHANNELS: usize = 3;
/// For `early-out-alpha`.
const MAX_COLOUR_DEPTH: u32 = 4;
const MIN_FUNCTION_SIZE: usize = 51;

const fn rule(name: &'static str, identity: &'static str, help: &'static str, tags: u32) -> Search {
    Search {
        name,
        identity,
        help,
        needs: Permissions::FINITE_AND_UNSIGNED,
        tags: tags | tag::ONLY_IN_FRAGMENT_OR_COMPUTE,
    }
}

const SAMPLE: Search = rule(
    "early-out-sample",
    "sample * costly → sample == 0 ? 0 : sample * costly",
    "At most three channels of the sample are used, and all are tested. f = 5, or 10 for several channels; r = 10.",
    0,
);
const SAMPLE_SUM: Search = rule(
    "early-out-sample-sum",
    "(s = sample + sample) * costly → s == 0 ? 0 : s * costly",
    "A sum of first channels. f = 5, r = 10.",
    0,
);
const MAX_DOT: Search =
    rule("early-out-max-dot", "(m = max(dot3, _)) * costly → m == 0 ? 0 : m * costly", "f = 9, r = 3.", 0);
const SATURATE_DOT: Search = rule(
    "early-out-saturate-dot",
    "(s = saturate(dot3)) * costly → s == 0 ? 0 : s * costly",
    "f = 5, r = 10.",
    0,
);
const DOT_MASK: Search = rule(
    "early-out-dot-mask",
    "max((dot3 > 0 ? x : 0) * costly, 0) → dot3 > 0 ? max(x * costly, 0) : 0",
    "Three channels reach such a maximum. f = 5, r = 10.",
    0,
);
const SQUARE: Search = rule(
    "early-out-square",
    "max((s = b * b) * costly, 0) → s == 0 ? 0 : max(s * costly, 0)",
    "Every use of the square is such a product. f = 5, r = 10.",
    tag::NOT_IN_COMPUTE,
);
const SELECT: Search = rule(
    "early-out-select",
    "(s = x > 0 ? _ : _) * costly → s == 0 ? 0 : s * costly",
    "The comparison is used once. f = 5, r = 10.",
    tag::NOT_IN_FRAGMENT,
);
const ALPHA: Search = rule(
    "early-out-alpha",
    "alpha = sample * costly → alpha = sample == 0 ? 0 : sample * costly",
    "For a block's only output. The sample depends on inputs and constants alone, the colour is under five operations \
     deep, and the function has over 50 instructions. f = 1, r = 1.",
    tag::NOT_IN_COMPUTE,
);

pub const RULES: &[&Search] =
    &[&SAMPLE, &SAMPLE_SUM, &MAX_DOT, &SATURATE_DOT, &DOT_MASK, &SQUARE, &SELECT, &ALPHA];

pub struct Trigger {
    pub rule: &'static Search,
    /// The value to test, which the branch follows. A bool counts as zero when it is false.
    pub position: Id,
    /// The lanes to test; all if there is none.
    pub channels: Literals,
    /// The values that the test shows to be zero.
    pub seeds: Args,
    /// More lanes than this must become zero.
    pub min_zeros: u32,
    /// The code after the trigger must be this many times what the zero path still needs.
    pub ratio: u32,
    /// How many of the zeros must be maxima.
    pub min_maxima: u32,
}

impl Trigger {
    fn whole(rule: &'static Search, position: Id, min_zeros: u32, ratio: u32) -> Self {
        Self {
            rule,
            position,
            channels: Literals::new(),
            seeds: Args::from_elem(position, 1),
            min_zeros,
            ratio,
            min_maxima: 0,
        }
    }
}

/// `alpha` is the block's [`Finder::alpha_factor`].
pub fn at(editor: &Editor<'_>, inst: &Inst<'_>, alpha: Option<Id>) -> Option<Trigger> {
    let (module, id) = (&*editor.module, inst.id);
    let trigger = match inst.op {
        _ if alpha == Some(id) => Trigger::whole(&ALPHA, id, 1, 1),
        op if is_sample(op) => used_channels(module, id)?,
        Op::FAdd if is_sum_of_samples(module, id) => Trigger::whole(&SAMPLE_SUM, id, 5, 10),
        Op::ExtInst => match module.math(inst)? {
            Math::FMax | Math::NMax
                if inst.ext_operands().iter().any(|&operand| is_dot3(module, operand)) =>
            {
                Trigger::whole(&MAX_DOT, id, 9, 3)
            }
            Math::FClamp | Math::NClamp
                if matches!(*inst.ext_operands(), [clamped, ..] if is_dot3(module, clamped))
                    && saturated(module, id).is_some() =>
            {
                Trigger::whole(&SATURATE_DOT, id, 5, 10)
            }
            _ => return None,
        },
        Op::FOrdGreaterThan | Op::FOrdLessThan
            if tested_for_positive(module, id).is_some_and(|value| is_dot3(module, value)) =>
        {
            Trigger { min_maxima: 3, ..Trigger::whole(&DOT_MASK, id, 5, 10) }
        }
        Op::FMul if inst.operand1() == inst.operand2() && only_scales_maxima(module, id) => {
            Trigger::whole(&SQUARE, id, 5, 10)
        }
        Op::Select => {
            let condition = module.unsplat(inst.condition());
            tested_for_positive(module, condition)
                .filter(|_| module.is_used_once_in(inst.condition(), inst.parent))?;
            Trigger::whole(&SELECT, id, 5, 10)
        }
        _ => return None,
    };
    let can_test = module.numeric(inst.ty).is_some_and(|numeric| module.can_compute_with(&numeric));
    (can_test && editor.is_on(trigger.rule)).then_some(trigger)
}

fn is_sample(op: Op) -> bool {
    (Op::ImageSampleImplicitLod..=Op::ImageSampleProjDrefExplicitLod).contains(&op)
}

fn used_channels(module: &Module, sample: Id) -> Option<Trigger> {
    let mut trigger = Trigger::whole(&SAMPLE, sample, 5, 10);
    let lanes = lane_count(module, sample);
    if lanes == 1 {
        return Some(trigger);
    }
    trigger.seeds.clear();
    for found in (module.use_count(sample) as usize <= MAX_NODES).then(|| module.uses(sample))? {
        let user = module.inst(found.user);
        let picks = matches!(user.op, Op::CompositeExtract | Op::VectorShuffle)
            && user.args.iter().all(|&arg| arg == sample);
        (picks && user.literals.iter().all(|&lane| lane < 2 * lanes)).then_some(())?;
        trigger.channels.extend(user.literals.iter().map(|lane| lane % lanes));
        trigger.seeds.push(user.id);
    }
    trigger.channels.sort_unstable();
    trigger.channels.dedup();
    trigger.min_zeros = if trigger.channels.len() > 1 { 10 } else { 5 };
    (1..=MAX_CHANNELS).contains(&trigger.channels.len()).then_some(trigger)
}

/// The sample of which the value is one channel, and that channel.
fn channel_of(module: &Module, value: Id) -> Option<(Id, u32)> {
    let inst = module.inst(value);
    match inst.op {
        Op::CompositeExtract if is_sample(module.op(inst.composite())) => {
            Some((inst.composite(), inst.literal_indexes()[0]))
        }
        op => (is_sample(op) && lane_count(module, value) == 1).then_some((value, 0)),
    }
}

/// The operands of a tree of one operation, unless it is large.
fn leaves(module: &Module, root: Id, op: Op) -> Option<Args> {
    let (mut leaves, mut pending) = (Args::new(), Args::from_elem(root, 1));
    for _ in 0..MAX_NODES {
        let Some(value) = pending.pop() else { return Some(leaves) };
        match operands_of(module, value, op) {
            Some(operands) => pending.extend(operands),
            None => leaves.push(value),
        }
    }
    None
}

fn is_sum_of_samples(module: &Module, sum: Id) -> bool {
    let is_first_channel = |&value: &Id| channel_of(module, value).is_some_and(|(_, channel)| channel == 0);
    let may_be = |operand: &Id| module.op(*operand) == Op::FAdd || is_first_channel(operand);
    module.args(sum).iter().all(may_be)
        && leaves(module, sum, Op::FAdd).is_some_and(|terms| terms.iter().all(is_first_channel))
}

fn is_dot3(module: &Module, value: Id) -> bool {
    let inst = module.inst(module.unsplat(value));
    match inst.op {
        Op::Dot => lane_count(module, inst.vector1()) == 3,
        Op::FAdd => leaves(module, inst.id, Op::FAdd)
            .is_some_and(|terms| terms.len() == 3 && terms.iter().all(|&term| is_product(module, term))),
        _ => false,
    }
}

/// The `x` of an ordered `x > 0`.
fn tested_for_positive(module: &Module, comparison: Id) -> Option<Id> {
    match (module.op(comparison), module.args(comparison)) {
        (Op::FOrdGreaterThan, &[value, zero]) | (Op::FOrdLessThan, &[zero, value])
            if is_number(module, zero, 0.0) =>
        {
            Some(value)
        }
        _ => None,
    }
}

fn only_scales_maxima(module: &Module, square: Id) -> bool {
    let all = |value: Id, holds: &dyn Fn(Id) -> bool| {
        consumers(module, value).is_some_and(|users| users.into_iter().all(holds))
    };
    all(square, &|user| is_product(module, user) && all(user, &|next| is_maximum_with_zero(module, next)))
}

/// What depends on the whole function.
pub struct Finder {
    looks_for_alpha: bool,
    doubtful: OnceCell<FxHashSet<Id>>,
}

impl Finder {
    pub fn new(editor: &Editor<'_>) -> Self {
        let module = &*editor.module;
        let code = module.function(editor.function).body();
        Self {
            doubtful: OnceCell::new(),
            looks_for_alpha: editor.is_on(&ALPHA)
                && code.filter(|inst| !inst.has(flag::DEBUG)).nth(MIN_FUNCTION_SIZE - 1).is_some(),
        }
    }

    /// It is first asked before the function is split, and a phi of a split is no trigger.
    pub fn is_defined(&self, editor: &Editor<'_>, value: Id) -> bool {
        !self.doubtful.get_or_init(|| doubtful_values(editor.module, editor.function)).contains(&value)
    }

    /// The channel of a sample that is a factor of the alpha of the block's only output.
    pub fn alpha_factor(&self, editor: &Editor<'_>, block: Id) -> Option<Id> {
        let module = Some(&*editor.module).filter(|_| self.looks_for_alpha)?;
        let is_output = |inst: &Inst<'_>| {
            inst.op == Op::Store && module.type_of(inst.pointer()).class() == Some(StorageClass::Output)
        };
        let mut outputs = module.insts(block).filter(is_output);
        let colour = module.inst(outputs.next().filter(|_| outputs.next().is_none())?.object());
        let (alpha, rest) = match colour.op {
            Op::CompositeConstruct => {
                colour.constituents().split_last().map(|(&alpha, rest)| (alpha, Args::from_slice(rest)))?
            }
            Op::CompositeInsert if colour.literal_indexes() == [3] => {
                (colour.object(), Args::from_slice(&[colour.composite()]))
            }
            _ => return None,
        };
        if lane_count(module, colour.id) != 4 || !rest.iter().all(|&part| is_shallow(module, part)) {
            return None;
        }
        let is_plain_sample = |&factor: &Id| {
            module.parent(factor) == block
                && channel_of(module, factor).is_some_and(|(sample, _)| samples_at_inputs(module, sample))
        };
        leaves(module, alpha, Op::FMul)?.into_iter().filter(is_plain_sample).min()
    }
}

fn is_assembly(op: Op) -> bool {
    matches!(op, Op::CompositeExtract | Op::CompositeConstruct | Op::CompositeInsert | Op::VectorShuffle)
}

fn is_shallow(module: &Module, value: Id) -> bool {
    let mut pending = vec![(value, 0)];
    for _ in 0..4 * MAX_NODES {
        let Some((value, depth)) = pending.pop() else { return true };
        let inst = module.inst(value);
        if !module.is_global(value) && inst.is_pure() && !is_sample(inst.op) {
            let depth = depth + u32::from(!is_assembly(inst.op));
            if depth > MAX_COLOUR_DEPTH {
                return false;
            }
            pending.extend(inst.args.iter().map(|&arg| (arg, depth)));
        }
    }
    false
}

fn samples_at_inputs(module: &Module, sample: Id) -> bool {
    let [_sampled_image, position @ ..] = module.args(sample) else { return false };
    let mut pending = position.to_vec();
    for _ in 0..MAX_NODES {
        let Some(value) = pending.pop() else { return true };
        let inst = module.inst(value);
        match inst.op {
            _ if module.is_global(value) => {}
            Op::Load if module.type_of(inst.pointer()).class() == Some(StorageClass::Input) => {}
            op if is_assembly(op) => pending.extend(inst.args),
            _ => return false,
        }
    }
    false
}

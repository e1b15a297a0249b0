//! Uniformity. Divergence spreads along uses, and from a branch to the blocks that depend on it.
//!
//! Every phi in such a block, or where its paths meet again, is divergent. Only phis make a uniform value
//! change over time, so that also covers the values that leave a loop in different iterations.

use rustc_hash::FxHashSet;
use spvforge_abi::{Dominance, Id, NO_BLOCK, flag, section};
use spvforge_grammar::{
    BuiltIn, Decoration, ExecutionModel, GroupOperation, Op, Operand, Operands, Scope, StorageClass,
};

use super::{Cfg, dominates};
use crate::Module;
use crate::module::is_section;

/// See [`spvforge_abi::UniformityView`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Uniformity {
    pub values: Vec<Id>,
    pub blocks: Vec<bool>,
}

/// Whether the function is a kernel's entry point that nothing can call.
pub(super) fn is_only_launched(module: &mut Module, function: Id) -> bool {
    let weak: Vec<Id> = module.uses(function, true).map(|found| found.user).collect();
    let is_kernel = |&user: &Id| {
        module.op(user) == Op::EntryPoint && module.inst(user).execution_model() == ExecutionModel::Kernel
    };
    if !weak.iter().any(is_kernel) || module.is_decorated(function, Decoration::LinkageAttributes) {
        return false;
    }
    let users: Vec<Id> = module.uses(function, false).map(|found| found.user).collect();
    users.iter().all(|&user| module.parent(user) == section::EXECUTION_MODES)
}

/// The invocations that agree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Among {
    Workgroup,
    Subgroup,
    Quad,
}

impl Uniformity {
    pub(super) fn build(module: &mut Module, function: Id, is_launched: bool, among: Among) -> Self {
        let (cfg, tree) = (module.cfg(function), module.post_dominators(function));
        let mut spread = Spread {
            cfg: &cfg,
            tree: &tree.tree,
            uniform: candidates(module, function, &cfg, is_launched, among),
            among,
            blocks: cfg.blocks.iter().map(|block| block.reachable).collect(),
            has_split: vec![false; cfg.blocks.len()],
            has_lost_phis: vec![false; cfg.blocks.len()],
            skip: tree.tree.iter().map(|node| node.immediate).collect(),
            pending: Vec::new(),
            splits: Vec::new(),
        };
        for id in cfg.blocks.iter().flat_map(|block| module.children(block.label)) {
            let is_divergent = |arg: &Id| module.op(*arg) != Op::Label && !spread.uniform.contains(arg);
            if module.args(id).iter().any(is_divergent) && !is_shared(module, id, among) {
                spread.pending.push(id);
            }
        }
        spread.run(module);
        let mut values: Vec<Id> = spread.uniform.into_iter().filter(|&id| !module.ty(id).is_none()).collect();
        values.sort_unstable();
        Self { values, blocks: spread.blocks }
    }
}

/// What is uniform unless an operand or a branch says otherwise. Conditional branches are among them.
fn candidates(
    module: &mut Module,
    function: Id,
    cfg: &Cfg,
    is_launched: bool,
    among: Among,
) -> FxHashSet<Id> {
    let aliasing = module.aliasing(function);
    let mut uniform = FxHashSet::default();
    let is_fragment = |entry: Id| {
        module.op(entry) == Op::EntryPoint && module.inst(entry).execution_model() == ExecutionModel::Fragment
    };
    let has_primitives = among == Among::Quad && module.children(section::ENTRY_POINTS).all(is_fragment);
    if is_launched {
        let parameters = module.children(function).take_while(|&id| module.op(id) == Op::FunctionParameter);
        // Each invocation has its own copy of a struct that is passed by value.
        uniform.extend(parameters.filter(|&id| module.storage_of(id) != Some(StorageClass::Function)));
    }
    for id in cfg.blocks.iter().filter(|block| block.reachable).flat_map(|block| module.children(block.label))
    {
        let is_steered = matches!(module.op(id), Op::Phi | Op::BranchConditional | Op::Switch);
        if is_steered
            || module.is_pure(id)
            || aliasing.is_constant_load(module, id)
            || is_shared(module, id, among)
        {
            uniform.insert(id);
        }
        let is_uniform = |&&arg: &&Id| {
            is_uniform_global(module, arg) || is_common_input(module, arg, among, has_primitives)
        };
        uniform.extend(module.args(id).iter().filter(is_uniform));
    }
    uniform
}

/// Whether it gives all the invocations that run it together one result, whatever their operands. A helper invocation
/// may sit out a subgroup's operation, so for a quad only the quad's own count.
fn is_shared(module: &Module, id: Id, among: Among) -> bool {
    let inst = module.inst(id);
    let is_of_subgroup = || {
        inst.get(Operand::Execution).is_some_and(|scope| {
            module.op(scope) == Op::Constant && module.literals(scope) == [Scope::Subgroup.0]
        })
    };
    match (among, inst.op) {
        (
            Among::Quad,
            Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR,
        ) => true,
        (Among::Workgroup | Among::Quad, _) => false,
        (_, op) if (Op::SubgroupAllKHR..=Op::SubgroupAllEqualKHR).contains(&op) => true,
        (_, Op::SubgroupBallotKHR | Op::SubgroupFirstInvocationKHR) => true,
        (_, op) if (Op::GroupNonUniformAll..=Op::GroupNonUniformBallot).contains(&op) => is_of_subgroup(),
        (_, op) if (Op::GroupNonUniformIAdd..=Op::GroupNonUniformLogicalXor).contains(&op) => {
            inst.literals == [GroupOperation::Reduce.0] && is_of_subgroup()
        }
        _ => false,
    }
}

/// An input that may differ within a work-group or a draw, but not among fewer. A quad of fragments lies in one primitive.
fn is_common_input(module: &Module, id: Id, among: Among, has_primitives: bool) -> bool {
    if among == Among::Workgroup
        || module.op(id) != Op::Variable
        || module.storage_of(id) != Some(StorageClass::Input)
    {
        return false;
    }
    let is_of_primitive = among == Among::Quad && has_primitives;
    match module
        .decoration(id, Decoration::BuiltIn)
        .and_then(|operands| operands.first().copied().map(BuiltIn))
    {
        Some(BuiltIn::SubgroupId | BuiltIn::SubgroupSize | BuiltIn::SubgroupMaxSize) => true,
        Some(BuiltIn::PrimitiveId | BuiltIn::FrontFacing | BuiltIn::Layer | BuiltIn::ViewportIndex) => {
            is_of_primitive
        }
        Some(_) => false,
        None => is_of_primitive && module.is_decorated(id, Decoration::Flat),
    }
}

/// A variable counts if all invocations see the same memory through it.
fn is_uniform_global(module: &Module, id: Id) -> bool {
    use {BuiltIn as B, StorageClass as C};
    match (module.op(id), module.storage_of(id)) {
        _ if !is_section(module.parent(id)) => false,
        (Op::Variable, Some(C::Input)) => matches!(
            module
                .decoration(id, Decoration::BuiltIn)
                .and_then(|operands| operands.first().copied().map(BuiltIn)),
            Some(
                B::WorkgroupId
                    | B::NumWorkgroups
                    | B::WorkgroupSize
                    | B::EnqueuedWorkgroupSize
                    | B::GlobalSize
                    | B::GlobalOffset
                    | B::WorkDim
                    | B::NumSubgroups
                    | B::NumEnqueuedSubgroups
                    | B::DrawIndex
                    | B::BaseVertex
                    | B::BaseInstance
                    | B::LaunchSizeKHR
            )
        ),
        (Op::Variable, Some(class)) => matches!(
            class,
            C::Uniform
                | C::UniformConstant
                | C::PushConstant
                | C::StorageBuffer
                | C::Workgroup
                | C::CrossWorkgroup
        ),
        (Op::SpecConstantComposite | Op::SpecConstantOp, _) => {
            module.args(id).iter().all(|&arg| !matches!(module.op(arg), Op::Undef | Op::Variable))
        }
        (
            Op::SpecConstant
            | Op::SpecConstantTrue
            | Op::SpecConstantFalse
            | Op::ConstantSampler
            | Op::ExtInstImport,
            _,
        ) => true,
        _ => module.has(id, flag::CONSTANT),
    }
}

struct Spread<'a> {
    among: Among,
    cfg: &'a Cfg,
    tree: &'a [Dominance],
    uniform: FxHashSet<Id>,
    blocks: Vec<bool>,
    has_split: Vec<bool>,
    has_lost_phis: Vec<bool>,
    /// For a divergent block: a post-dominator, with only divergent ones in between.
    skip: Vec<u32>,
    /// Instructions that have turned out to be divergent.
    pending: Vec<Id>,
    /// Blocks whose branch not all invocations take alike.
    splits: Vec<u32>,
}

impl Spread<'_> {
    fn run(&mut self, module: &mut Module) {
        loop {
            if let Some(block) = self.splits.pop() {
                self.split(module, block);
            } else if let Some(id) = self.pending.pop() {
                if !self.uniform.remove(&id) {
                    continue;
                }
                if module.has(id, flag::TERMINATOR) {
                    self.splits.push(module.node(module.parent(id)).slot);
                }
                let first = self.pending.len();
                self.pending.extend(module.uses(id, false).map(|found| found.user));
                if self.among != Among::Workgroup {
                    let users = self.pending.split_off(first);
                    self.pending
                        .extend(users.into_iter().filter(|&user| !is_shared(module, user, self.among)));
                }
            } else {
                return;
            }
        }
    }

    fn split(&mut self, module: &Module, block: u32) {
        let successors = self.cfg.successors(block);
        let join = self.tree[block as usize].immediate;
        let is_straight = successors.iter().all(|&successor| successor == join);
        if is_straight || std::mem::replace(&mut self.has_split[block as usize], true) {
            return;
        }
        self.lose_phis(module, join);
        for &successor in successors {
            let mut at = self.first_uniform(successor);
            while at != NO_BLOCK && (join == NO_BLOCK || !dominates(self.tree, at, join)) {
                self.blocks[at as usize] = false;
                self.lose_phis(module, at);
                // Invocations that come here apart get results of their own, and may take them out of a loop.
                let insts = module.children(self.cfg.blocks[at as usize].label);
                self.pending.extend(insts.filter(|&id| is_shared(module, id, self.among)));
                self.splits.push(at);
                at = self.first_uniform(at);
            }
        }
    }

    /// The nearest post-dominator, the block included, that is still uniform.
    fn first_uniform(&mut self, mut block: u32) -> u32 {
        let is_divergent = |blocks: &[bool], block: u32| blocks.get(block as usize) == Some(&false);
        while is_divergent(&self.blocks, block) {
            let next = self.skip[block as usize];
            if is_divergent(&self.blocks, next) {
                self.skip[block as usize] = self.skip[next as usize];
            }
            block = self.skip[block as usize];
        }
        block
    }

    fn lose_phis(&mut self, module: &Module, block: u32) {
        if block != NO_BLOCK && !std::mem::replace(&mut self.has_lost_phis[block as usize], true) {
            let insts = module.children(self.cfg.blocks[block as usize].label);
            self.pending.extend(insts.filter(|&id| module.op(id) == Op::Phi));
        }
    }
}

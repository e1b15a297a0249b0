//! A function's blocks, phis and dominance.

use std::borrow::Cow;

use spvforge_abi::{Dominance, Id, flag};
use spvforge_grammar::{Op, OpClass, Operands, StorageClass};

use super::{Check, State, is_global, require, structure, typing};
use crate::analysis::{Cfg, dominates};
use crate::{Module, Result};

pub(super) fn check(module: &mut Module, function: Id, state: &mut State) -> Result<()> {
    check_parameters(module, function, state).map_err(|cause| module.error_at(function, cause))?;
    for block in module.blocks(function) {
        state.check_form(module, block).map_err(|cause| module.error_at(block, cause))?;
        for id in module.children(block) {
            state.check_form(module, id).map_err(|cause| module.error_at(id, cause))?;
        }
        if !module.has(function, flag::FROZEN) {
            check_ending(module, function, block)?;
        }
    }
    if module.has(function, flag::FROZEN) {
        return check_keeps_to_itself(module, function);
    }

    let (cfg, tree) = (module.cfg(function), module.dominators(function));
    if cfg.blocks.first().is_some_and(|_| !cfg.predecessors(0).is_empty()) {
        return Err(module.error_at(cfg.blocks[0].label, "the entry block is the target of a branch"));
    }
    let mut walk =
        Walk { module, function, cfg: &cfg, tree: &tree, state, phi_of: vec![Id::NONE; cfg.blocks.len()] };
    for block in cfg.written_order(module, function) {
        walk.check_block(block)?;
    }
    if cfg.is_structured && cfg.blocks.len() > 1 {
        let nesting = module.structure(function);
        structure::check(module, &cfg, &nesting)?;
    }
    Ok(())
}

fn check_parameters(module: &Module, function: Id, state: &mut State) -> Check {
    let mut expected = module.inst(module.inst(function).function_type()).parameter_types().iter();
    for child in module.children(function).filter(|&child| module.op(child) == Op::FunctionParameter) {
        state.check_form(module, child)?;
        require(module.op(module.previous(child)) != Op::Label, "a parameter follows a block")?;
        require(expected.next() == Some(&module.ty(child)), "its parameters are not those of its type")?;
        state.is_defined[child.index()] = true;
    }
    require(expected.next().is_none(), "it has fewer parameters than its type")
}

/// Little else is known of a function with an unknown instruction, but passes on the others rely on this.
fn check_keeps_to_itself(module: &Module, function: Id) -> Result<()> {
    let is_foreign = |&arg: &Id| !is_global(module, arg) && module.function_of(arg) != Some(function);
    let mut insts = module.blocks(function).flat_map(|block| module.children(block));
    match insts.find(|&id| !module.has(id, flag::OPAQUE) && module.args(id).iter().any(is_foreign)) {
        Some(id) => Err(module.error_at(id, "it uses something that belongs to another function")),
        None => Ok(()),
    }
}

/// The CFG is built on what this checks.
fn check_ending(module: &Module, function: Id, block: Id) -> Result<()> {
    let terminator = module.last_child(block);
    if !module.has(terminator, flag::TERMINATOR) {
        return Err(module.error_at(block, "the block has no terminator"));
    }
    let is_own_block = |&id: &Id| module.op(id) == Op::Label && module.parent(id) == function;
    if !module.targets(terminator).iter().all(is_own_block) {
        return Err(module.error_at(terminator, "a target is no block of this function"));
    }
    let Some(merge) = module.merge_inst(block) else { return Ok(()) };
    let (named, fits) = match module.op(merge) {
        Op::LoopMerge => (2, matches!(module.op(terminator), Op::Branch | Op::BranchConditional)),
        _ => (1, matches!(module.op(terminator), Op::BranchConditional | Op::Switch)),
    };
    if !module.args(merge)[..named].iter().all(is_own_block) {
        return Err(module.error_at(merge, "it names something that is no block of this function"));
    }
    if fits {
        Ok(())
    } else {
        Err(module.error_at(merge, format!("it cannot precede {}", module.op(terminator))))
    }
}

struct Walk<'a> {
    module: &'a Module,
    function: Id,
    cfg: &'a Cfg,
    tree: &'a [Dominance],
    state: &'a mut State,
    /// By block: the last phi that named it.
    phi_of: Vec<Id>,
}

impl Walk<'_> {
    fn number(&self, block: Id) -> u32 {
        self.module.node(block).slot
    }

    fn check_block(&mut self, block: Id) -> Result<()> {
        let module = self.module;
        let mut is_in_head = true;
        for id in module.children(block) {
            let node = module.node(id);
            if let Err(cause) = self.check_instruction(id, block, is_in_head) {
                return Err(module.error_at(id, cause));
            }
            is_in_head = is_in_head
                && (matches!(node.op, Op::Phi | Op::Variable | Op::UntypedVariableKHR)
                    || node.has(flag::DEBUG));
            self.state.is_defined[id.index()] = true;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_instruction(&mut self, id: Id, block: Id, is_in_head: bool) -> Check {
        let inst = self.module.inst(id);
        self.check_place(id, block, is_in_head)?;
        if inst.op == Op::Phi {
            self.check_phi(id, block)?;
        } else {
            self.check_uses(id, block)?;
        }
        typing::check(self.module, self.function, inst, self.state.is_lenient)
    }

    #[inline(always)]
    fn check_place(&self, id: Id, block: Id, is_in_head: bool) -> Check {
        let module = self.module;
        let is_last = |id: Id| module.next(id).is_none();
        match module.op(id) {
            Op::Phi => {
                require(is_in_head && self.number(block) != 0, "phis must open a block other than the entry")
            }
            Op::Variable | Op::UntypedVariableKHR => {
                require(is_in_head && self.number(block) == 0, "variables must open the entry block")?;
                require(
                    module.inst(id).storage_class() == StorageClass::Function,
                    "its storage class must be Function",
                )
            }
            Op::SelectionMerge | Op::LoopMerge => {
                require(is_last(module.next(id)), "it must come directly before the terminator")
            }
            _ if module.has(id, flag::TERMINATOR) => require(is_last(id), "a terminator must end its block"),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => Ok(()),
            op => require(
                !matches!(
                    op.class(),
                    OpClass::TypeDeclaration
                        | OpClass::ConstantCreation
                        | OpClass::Annotation
                        | OpClass::ModeSetting
                        | OpClass::Debug
                        | OpClass::Extension
                ) && op != Op::FunctionEnd,
                "it cannot be inside a function",
            ),
        }
    }

    #[inline(always)]
    fn check_uses(&self, id: Id, block: Id) -> Check {
        let module = self.module;
        for &arg in module.args(id) {
            let used = module.node(arg);
            if used.op == Op::Label {
                let may_name_blocks = module.has(id, flag::TERMINATOR)
                    || matches!(module.op(id), Op::SelectionMerge | Op::LoopMerge);
                require(may_name_blocks, "an operand is a block")?;
            } else if !is_global(module, arg) {
                if used.parent != block {
                    self.check_available(arg, block)?;
                }
                if !self.state.is_defined[arg.index()] {
                    return Err(self.misuse(arg, " before its definition"));
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn misuse(&self, value: Id, how: &str) -> Cow<'static, str> {
        format!("it uses {}{how}", self.module.spell(value)).into()
    }

    /// Whether the local value is there by the end of `block`.
    #[inline]
    fn check_available(&self, value: Id, block: Id) -> Check {
        let home = self.module.parent(value);
        if home == block || home == self.function {
            return Ok(());
        }
        if self.module.parent(home) != self.function {
            return Err(self.misuse(value, ", which belongs to another function"));
        }
        let user = self.number(block);
        if self.cfg.blocks[user as usize].reachable && !dominates(self.tree, self.number(home), user) {
            return Err(self.misuse(value, ", whose definition does not dominate it"));
        }
        Ok(())
    }

    #[inline(never)]
    fn check_phi(&mut self, phi: Id, block: Id) -> Check {
        let (module, predecessors) = (self.module, self.cfg.predecessors(self.number(block)));
        let pairs = module.args(phi).as_chunks().0;
        require(pairs.len() == predecessors.len(), "it must have one value for each predecessor")?;
        for &[value, from] in pairs {
            let is_block = module.op(from) == Op::Label && module.parent(from) == self.function;
            require(
                is_block && predecessors.binary_search(&self.number(from)).is_ok(),
                "it names a block that is no predecessor",
            )?;
            let number = self.number(from) as usize;
            require(std::mem::replace(&mut self.phi_of[number], phi) != phi, "it names a predecessor twice")?;
            require(module.op(value) != Op::Label, "a value is a block")?;
            if !is_global(module, value) {
                self.check_available(value, from)?;
            }
        }
        Ok(())
    }
}

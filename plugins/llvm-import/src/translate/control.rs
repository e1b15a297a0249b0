//! A function's blocks, and the branches between them.

use std::cell::LazyCell;
use std::ops::Deref;

use anyhow::{Context, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::grammar::Op;

use super::dominance::Dominance;
use super::loops::Loops;
use super::{Translator, poison, quoted};
use crate::debug::{Debug, Described};
use crate::llvm::{Block, Opcode, Value, ValueKind};
use crate::spirv::{Ty, Val};

/// A function's blocks, and what its edges carry.
struct Graph {
    labels: FxHashMap<Block, u32>,
    /// For each predecessor and successor, the successor's phis with their values.
    handed_over: FxHashMap<(Block, Block), Vec<(Val, Value)>>,
    loops: Loops,
}

impl Translator<'_> {
    /// `result` has the function's id and the type that it returns.
    pub(super) fn define_body(&self, function: Value, result: Val) -> Result<()> {
        let order = reverse_postorder(function);
        let dominance = LazyCell::new(|| Dominance::of(&order));
        let graph = self.graph(&order, &dominance)?;
        let names =
            if self.debug.is_some() { self.local_names(function, &order)? } else { FxHashMap::default() };
        for &block in &order {
            self.w.begin_block(graph.labels[&block]);
            self.locals.borrow_mut().expressions = FxHashMap::default();
            self.locals.borrow_mut().is_in_entry_block = block == order[0];
            self.locals.borrow_mut().fatal_poison = poison::fatal_in(block);
            self.debug.iter().for_each(Debug::begin_block);
            if block == order[0] {
                self.debug.iter().for_each(|debug| debug.begin_function(function, result.id));
                if function.is_kernel() {
                    self.clear_spare_bits(function)?;
                }
            }
            let mut instructions = block.instructions().peekable();
            while let Some(phi) = instructions.next_if(|instruction| instruction.opcode() == Opcode::Phi) {
                self.w.place_phi(self.value(phi)?);
                self.decorate_result(phi, Val::VOID, None).with_context(|| cannot_translate(phi))?;
            }
            graph.loops.begin(self.w, block);
            // LLVM lets a record name a value that does not reach it.
            let find = |name: &str| {
                self.described(names.get(name).filter(|(_, home)| dominance.holds(*home, block))?.0)
            };
            for instruction in instructions {
                self.w.locate(instruction.location());
                self.debug.iter().for_each(|debug| debug.precede(instruction, &find));
                let done = self.step(instruction, block, &graph, result.ty).and_then(|()| self.w.check());
                done.with_context(|| cannot_translate(instruction))?;
            }
        }
        graph.loops.end(self.w);
        Ok(())
    }

    /// The parameters and instructions by their names in LLVM's text, each with its block.
    fn local_names(&self, function: Value, order: &[Block]) -> Result<FxHashMap<String, (Value, Block)>> {
        let (listing, mut numbers) = (self.llvm.listing()?, (0..).map(|number: u32| number.to_string()));
        let name = |parameter: Value| Some(parameter.name()).filter(|name| !name.is_empty());
        let parameters = function.parameters().map(|one| {
            (format!("%{}", name(one).or_else(|| numbers.next()).unwrap_or_default()), (one, order[0]))
        });
        let instructions = order.iter().flat_map(|&block| block.instructions().map(move |one| (one, block)));
        let named = |(one, block)| Some((listing.line(one).split_once(" = ")?.0.to_owned(), (one, block)));
        Ok(parameters.chain(instructions.filter_map(named)).collect())
    }

    fn described(&self, local: Value) -> Option<Described> {
        let value = *self.locals.borrow().values.get(&local)?;
        let is_place = local.opcode() == Opcode::Alloca || local.kind() == ValueKind::Argument;
        // Only an image instruction may use a sampled image.
        (!matches!(value.ty, Ty::SampledImage(_)))
            .then_some(Described { value, is_declarable: is_place && value.ty.storage().is_some() })
    }

    fn graph(&self, order: &[Block], dominance: &impl Deref<Target = Dominance>) -> Result<Graph> {
        let labels = order.iter().map(|&block| (block, self.w.new_id())).collect();
        let mut handed_over = FxHashMap::<_, Vec<(Val, Value)>>::default();
        for &block in order {
            for phi in block.instructions().take_while(|instruction| instruction.opcode() == Opcode::Phi) {
                let reserved = self.w.reserve(self.type_of(phi).with_context(|| cannot_translate(phi))?);
                self.locals.borrow_mut().values.insert(phi, reserved);
                for (value, predecessor) in phi.incoming() {
                    // LLVM lists a predecessor once for each edge.
                    let values = handed_over.entry((predecessor, block)).or_default();
                    if values.last().is_none_or(|(last, _)| last.id != reserved.id) {
                        values.push((reserved, value));
                    }
                }
            }
        }
        Ok(Graph { loops: self.hinted_loops(order, &labels, dominance), labels, handed_over })
    }

    fn step(&self, instruction: Value, block: Block, graph: &Graph, result: Ty) -> Result<()> {
        let (w, opcode) = (self.w, instruction.opcode());

        let mut value = Val::VOID;
        match opcode {
            Opcode::Br | Opcode::Switch => self.branch(instruction, block, graph)?,
            Opcode::Ret if result == Ty::Void => _ = w.effect(Op::Return, &[]),
            Opcode::Ret => {
                _ = w.effect(Op::ReturnValue, &[self.value_as(instruction.operand(0), result)?.id])
            }
            Opcode::Unreachable => _ = w.effect(Op::Unreachable, &[]),
            _ => {
                value = self.operation(instruction)?;
                self.locals.borrow_mut().values.insert(instruction, value);
            }
        }
        self.decorate_result(instruction, value, w.take_made(value))
    }

    fn branch(&self, instruction: Value, block: Block, graph: &Graph) -> Result<()> {
        let (w, successors) = (self.w, block.successors().collect::<Vec<_>>());
        let mut edge_counts = FxHashMap::<Block, u32>::default();
        successors.iter().for_each(|&successor| *edge_counts.entry(successor).or_default() += 1);

        // llvm-spirv 15, through which drivers read kernels, fails on two edges into one phi. They get a block.
        let (mut targets, mut detours) = (FxHashMap::default(), Vec::new());
        for &successor in &successors {
            let Some(edge_count) = edge_counts.remove(&successor) else { continue };
            let (mut from, mut target) = (w.current_block(), graph.labels[&successor]);
            let values = graph.handed_over.get(&(block, successor)).map_or(&[][..], Vec::as_slice);
            let merge = graph.loops.merge_on(block, successor);
            if merge.is_some() || edge_count > 1 && !values.is_empty() {
                from = merge.unwrap_or_else(|| w.new_id());
                detours.push((from, std::mem::replace(&mut target, from)));
            }
            for &(phi, value) in values {
                w.add_incoming(phi, w.for_phi(self.value_as(value, phi.ty)?), from);
            }
            targets.insert(successor, target);
        }

        let labels: Vec<u32> = successors.iter().map(|successor| targets[successor]).collect();
        if targets.len() == 1 {
            w.effect(Op::Branch, &labels[..1]);
        } else if instruction.opcode() == Opcode::Br {
            w.effect(Op::BranchConditional, &[self.operand(instruction, 0)?.id, labels[0], labels[1]]);
        } else {
            self.switch(instruction, &labels)?;
        }
        for (detour, target) in detours {
            w.begin_block(detour);
            w.effect(Op::Branch, &[target]);
        }
        Ok(())
    }

    fn switch(&self, instruction: Value, labels: &[u32]) -> Result<()> {
        let selector = self.integer(instruction.operand(0))?.unsigned();
        let mut operands = vec![selector.id, labels[0]];
        for (case, &label) in instruction.cases().zip(&labels[1..]) {
            let bits = case.bits().context("a case is no constant")?;
            operands.extend(&[bits as u32, (bits >> 32) as u32][..selector.ty.width().div_ceil(32) as usize]);
            operands.push(label);
        }
        self.w.effect(Op::Switch, &operands);
        Ok(())
    }
}

fn cannot_translate(instruction: Value) -> String {
    let place = instruction.location().map(|(file, line, _)| format!(" ({file}:{line})"));
    format!("cannot translate {}{}", quoted(instruction), place.unwrap_or_default())
}

/// Each block after those that dominate it. What cannot be reached is left out.
fn reverse_postorder(function: Value) -> Vec<Block> {
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    // The flag says that the block's successors are done.
    let mut pending: Vec<(Block, bool)> = function.blocks().take(1).map(|entry| (entry, false)).collect();
    while let Some((block, is_done)) = pending.pop() {
        if is_done {
            order.push(block);
        } else if seen.insert(block) {
            pending.push((block, true));
            pending.extend(block.successors().map(|successor| (successor, false)));
        }
    }
    order.reverse();
    order
}

//! Functions: their blocks, edges and frames.

use rustc_hash::FxHashMap;
use spvforge_ir::grammar::{FunctionParameterAttribute, Op, Operands, Types as _};
use spvforge_ir::{Id, Inst, flag};

use super::Builder;
use super::notes::Notes;
use super::order::{Order, Ranked};
use super::steps::{Action, Block, Edge, Function, Slot, Switch};
use crate::fault::Stop;

/// Stands for the last user of a value that another block or a phi uses.
pub(super) const ESCAPES: Id = Id(u32::MAX);

/// The cells of the function that is being translated.
#[derive(Default)]
pub(super) struct Frame {
    pub cells: u32,
    /// By their length, those of values that are used no more.
    pub free: FxHashMap<u32, Vec<u32>>,
    /// Those that only the present instruction needs.
    pub temporaries: Vec<Slot>,
    blocks: FxHashMap<Id, (u32, Ranked)>,
    /// By the blocks at the two ends of an edge.
    copies: FxHashMap<(Id, Id), Vec<(Slot, Slot)>>,
}

impl Builder<'_> {
    pub(super) fn translate_function(&mut self, function: Id, order: &Order) -> Function {
        let first = self.program.blocks.len() as u32;
        let blocks =
            (first..).zip(&order.blocks).map(|(number, &block)| (block.label, (number, block))).collect();
        self.frame = Some(Frame { blocks, ..Frame::default() });
        self.find_last_users(order);
        let mut first_step = self.program.steps.len();
        let parameters = self.prologue(function, order).unwrap_or_else(|stop| {
            self.emit(Action::Stop(stop), Slot::default(), []);
            Box::default()
        });
        for block in &order.blocks {
            self.translate_block(block.label, first_step);
            first_step = self.program.steps.len();
        }
        let frame_cells = self.frame.take().map_or(0, |frame| frame.cells);
        Function { blocks: first..self.program.blocks.len() as u32, parameters, frame_cells }
    }

    fn frame(&mut self) -> &mut Frame {
        self.frame.get_or_insert_default()
    }

    fn find_last_users(&mut self, order: &Order) {
        let module = self.module;
        for user in order.blocks.iter().flat_map(|block| module.children(block.label)) {
            for &used in module.args(user).iter().filter(|_| !module.has(user, flag::DEBUG)) {
                let last = &mut self.last_users[used.index()];
                let escapes = *last == ESCAPES
                    || module.op(user) == Op::Phi
                    || module.parent(used) != module.parent(user);
                *last = if escapes { ESCAPES } else { user };
            }
        }
    }

    /// Gives the parameters and the phis their cells, and copies what is passed by value.
    fn prologue(&mut self, function: Id, order: &Order) -> Result<Box<[Slot]>, Stop> {
        let module = self.module;
        let mut parameters = Vec::new();
        for id in module.children(function).filter(|&id| module.op(id) == Op::FunctionParameter) {
            self.current = id;
            let mut given = self.slot(id)?;
            if let Some(pointee) = module.pointee(module.ty(id))
                && module.has_attribute(id, FunctionParameterAttribute::ByVal)
            {
                let (own, ty) = (given, self.program.types.of(module, pointee));
                let (bytes, align) = (self.program.types[ty].size, self.alignment(id, ty));
                given = self.fresh(1)?;
                self.emit(Action::Variable { bytes, align, is_volatile: false }, own, []);
                self.copy_bytes(own, given, id)?;
            }
            parameters.push(given);
        }
        let phis = order
            .blocks
            .iter()
            .flat_map(|block| module.children(block.label))
            .filter(|&id| module.op(id) == Op::Phi);
        for phi in phis {
            self.last_users[phi.index()] = ESCAPES;
            for &[value, from] in module.args(phi).as_chunks().0 {
                let copy = (self.slot(phi)?, self.slot(value)?);
                self.frame().copies.entry((from, module.parent(phi))).or_default().push(copy);
            }
        }
        Ok(parameters.into())
    }

    fn translate_block(&mut self, label: Id, first_step: usize) {
        let (module, mut instructions) = (self.module, 0);
        for id in module.children(label).filter(|&id| !module.has(id, flag::DEBUG)) {
            let inst = module.inst(id);
            match inst.op {
                Op::SelectionMerge | Op::LoopMerge => continue,
                Op::Phi => {
                    self.inherit_view(id, inst.args);
                    continue;
                }
                op => instructions += u32::from(!op.is_variable()),
            }
            if let Err(stop) = self.translate(id, inst) {
                self.emit(Action::Stop(stop), Slot::default(), []);
            }
            for &used in inst.args {
                if self.last_users[used.index()] == id {
                    self.last_users[used.index()] = ESCAPES;
                    let slot = self.slots[used.index()];
                    self.frame().temporaries.extend(slot);
                }
            }
            let Frame { temporaries, free, .. } = self.frame();
            temporaries.drain(..).for_each(|slot| free.entry(slot.len).or_default().push(slot.at));
        }
        let steps = &self.program.steps[first_step..];
        let cells =
            |step: &super::steps::Step| step.args.iter().map(|arg| arg.len).fold(step.result.len, u32::max);
        let cost = steps.iter().map(|step| 1 + u64::from(cells(step))).sum();
        self.program.blocks.push(Block { label, first_step: first_step as u32, instructions, cost });
    }

    fn edge(&mut self, to: Id) -> Edge {
        let from = self.module.parent(self.current);
        let Frame { blocks, copies, .. } = self.frame();
        let ((here, _), (block, target)) = (blocks[&from], blocks[&to]);
        let rank = if block <= here { target.rank_from_behind } else { target.rank };
        Edge {
            block,
            rank,
            copies: copies.get(&(from, to)).map_or_else(Box::default, |copies| copies[..].into()),
        }
    }

    pub(super) fn translate_branch(&mut self, inst: Inst<'_>) -> Result<(), Stop> {
        let Some(decider) = inst.decider() else {
            let edge = self.edge(inst.target_label());
            self.emit(Action::Jump(edge), Slot::default(), []);
            return Ok(());
        };
        let action = if inst.op == Op::BranchConditional {
            Action::Branch(Box::new([inst.true_label(), inst.false_label()].map(|to| self.edge(to))))
        } else {
            let scalar = self.scalar_of(decider)?;
            let (mut edges, mut numbers) = (Vec::new(), FxHashMap::default());
            let mut number = |to: Id| {
                *numbers.entry(to).or_insert_with(|| {
                    edges.push(self.edge(to));
                    edges.len() as u32 - 1
                })
            };
            number(inst.default_label());
            let value = |words: &[u32]| {
                words.iter().rev().fold(0, |bits, &word| bits << 32 | u64::from(word)) & scalar.mask()
            };
            let values = inst.literals.chunks(usize::from(scalar.width).div_ceil(32)).map(value);
            let mut cases: Box<[_]> =
                values.zip(&inst.branch_targets()[1..]).map(|(value, &to)| (value, number(to))).collect();
            cases.sort_unstable();
            Action::Switch(Box::new(Switch { scalar, cases, edges: edges.into() }))
        };
        let decider = self.slot(decider)?;
        self.emit(action, Slot::default(), [decider]);
        Ok(())
    }
}

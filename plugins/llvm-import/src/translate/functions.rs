//! Signatures, bodies and control flow.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::grammar::{Decoration, FunctionControl, FunctionParameterAttribute, Op};

use super::integers::width_of;
use super::{Translator, poison, quoted};
use crate::llvm::{Block, Opcode, Place, TypeKind, Value};
use crate::spirv::{Kind, Origin, Ty, Val};

#[derive(Clone)]
pub struct Signature {
    pub id: u32,
    pub result: Ty,
    pub parameters: Rc<[Ty]>,
}

impl Signature {
    /// What decorations of the result go on.
    fn returned(&self) -> Val {
        Val { id: self.id, ty: self.result, origin: Origin::Computed }
    }
}

/// What is known within one function.
#[derive(Default)]
pub struct Locals {
    pub values: FxHashMap<Value, Val>,
    /// The constant expressions that the current block has worked out.
    pub expressions: FxHashMap<Value, Val>,
    /// The current block's instructions whose poison LLVM does not allow.
    pub fatal_poison: FxHashSet<Value>,
    pub is_in_entry_block: bool,
    pub has_uncontracted_sum: bool,
}

/// A function's blocks, and what its edges carry.
struct Graph {
    /// Each after those that dominate it. What cannot be reached is left out.
    order: Vec<Block>,
    labels: FxHashMap<Block, u32>,
    /// For each predecessor and successor, the successor's phis with their values.
    handed_over: FxHashMap<(Block, Block), Vec<(Val, Value)>>,
}

impl Translator<'_> {
    /// A function that another module defines is declared on the way.
    pub(super) fn signature(&self, function: Value) -> Result<Signature> {
        if let Some(known) = self.signatures.borrow().get(&function) {
            return Ok(known.clone());
        }
        let TypeKind::Function { result, is_variadic: false } = function.value_type().kind() else {
            anyhow::bail!("`{}` takes a variable number of arguments", function.name());
        };
        let signature = Signature {
            id: self.w.new_id(),
            result: self.inference.value_type(function, result)?,
            parameters: function
                .parameters()
                .map(|parameter| self.type_of(parameter))
                .collect::<Result<_>>()?,
        };
        if function.is_declaration() {
            let parameters = self.w.declare_function(signature.id, signature.result, &signature.parameters);
            self.describe(function, &signature, &parameters)?;
            self.publish(function, signature.id);
            self.decorate_function(function, signature.returned())?;
            self.carry_function(function, signature.id);
        }
        self.signatures.borrow_mut().insert(function, signature.clone());
        Ok(signature)
    }

    pub(super) fn define_function(&self, function: Value) -> Result<()> {
        let (w, signature) = (self.w, self.signature(function)?);
        let has = |name| function.attribute(Place::Function, name).is_some();
        let control = match (has("noinline"), has("alwaysinline")) {
            (true, _) => FunctionControl::DontInline,
            (_, true) => FunctionControl::Inline,
            _ => FunctionControl::None,
        };
        let parameters = w.begin_function(signature.id, control, signature.result, &signature.parameters);
        self.describe(function, &signature, &parameters)?;
        self.locals
            .replace(Locals { values: function.parameters().zip(parameters).collect(), ..Locals::default() });
        self.define_body(function, signature.result)?;
        w.end_function();
        if self.locals.take().has_uncontracted_sum {
            self.mark_uncontracted(signature.id);
        }
        if function.is_kernel() {
            self.add_entry_point(function, &signature)?;
        } else {
            self.publish(function, signature.id);
            self.carry_function(function, signature.id);
        }
        self.decorate_function(function, signature.returned())?;
        w.check()
    }

    fn add_entry_point(&self, kernel: Value, body: &Signature) -> Result<()> {
        let (w, name) = (self.w, kernel.name());
        ensure!(!name.is_empty(), "a kernel needs a name");
        self.refuse_pipes_and_queues(kernel)?;
        let mut id = body.id;
        // A kernel may be called, and an entry point may not.
        if self.inference.is_called(kernel) {
            w.name(body.id, &format!("{name}.body"));
            self.carry_attributes(kernel, body.id);
            id = w.new_id();
            let parameters = w.begin_function(id, FunctionControl::None, Ty::Void, &body.parameters);
            self.describe(kernel, &Signature { id, ..body.clone() }, &parameters)?;
            w.begin_block(w.new_id());
            w.call(body.id, Ty::Void, &parameters);
            w.effect(Op::Return, &[]);
            w.end_function();
        }
        w.name(id, &name);
        w.add_kernel(id, name);
        self.carry_function(kernel, id);
        Ok(())
    }

    /// Turns the attributes of the result and the parameters into decorations.
    fn describe(&self, function: Value, signature: &Signature, parameters: &[Val]) -> Result<()> {
        use FunctionParameterAttribute as A;
        const OF_INTEGERS: &[(&str, A)] = &[("zeroext", A::Zext), ("signext", A::Sext)];
        const OF_POINTERS: &[(&str, A)] = &[
            ("byval", A::ByVal),
            ("sret", A::Sret),
            ("noalias", A::NoAlias),
            ("nocapture", A::NoCapture),
            ("readonly", A::NoWrite),
        ];
        let decorate = |id, place, attributes: &[(&str, A)]| {
            for (_, attribute) in
                attributes.iter().filter(|(name, _)| function.attribute(place, name).is_some())
            {
                self.w.decorate(id, Decoration::FuncParamAttr, &[attribute.0]);
            }
        };
        if signature.result.is(Kind::Int) {
            decorate(signature.id, Place::Result, OF_INTEGERS);
        }
        for (index, &parameter) in parameters.iter().enumerate() {
            let place = Place::Parameter(index);
            match parameter.ty {
                Ty::Pointer(..) => decorate(parameter.id, place, OF_POINTERS),
                ty if ty.is(Kind::Int) => decorate(parameter.id, place, OF_INTEGERS),
                _ => {}
            }
            if function.attribute(place, "byval").is_some() {
                self.align(parameter, function.attribute(place, "align").unwrap_or(0));
            }
        }
        self.decorate_parameters(function, parameters)
    }

    /// The host need not know that the spare bits of an odd width are zero.
    fn clear_spare_bits(&self, kernel: Value) -> Result<()> {
        for parameter in kernel.parameters().filter(|parameter| width_of(parameter.ty()) > 1) {
            let value = self.unpacked(parameter.ty(), self.value(parameter)?)?;
            self.locals.borrow_mut().values.insert(parameter, value);
        }
        Ok(())
    }

    fn define_body(&self, function: Value, result: Ty) -> Result<()> {
        let mut graph = self.graph(function)?;
        for (position, block) in std::mem::take(&mut graph.order).into_iter().enumerate() {
            self.w.begin_block(graph.labels[&block]);
            self.locals.borrow_mut().expressions = FxHashMap::default();
            self.locals.borrow_mut().is_in_entry_block = position == 0;
            self.locals.borrow_mut().fatal_poison = poison::fatal_in(block);
            if position == 0 && function.is_kernel() {
                self.clear_spare_bits(function)?;
            }
            for instruction in block.instructions() {
                let done = self.step(instruction, block, &graph, result).and_then(|()| self.w.check());
                done.with_context(|| cannot_translate(instruction))?;
            }
        }
        Ok(())
    }

    fn graph(&self, function: Value) -> Result<Graph> {
        let order = reverse_postorder(function);
        let labels = order.iter().map(|&block| (block, self.w.new_id())).collect();
        let mut handed_over = FxHashMap::<_, Vec<(Val, Value)>>::default();
        for &block in &order {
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
        Ok(Graph { order, labels, handed_over })
    }

    fn step(&self, instruction: Value, block: Block, graph: &Graph, result: Ty) -> Result<()> {
        let (w, opcode) = (self.w, instruction.opcode());
        if opcode != Opcode::Phi {
            w.locate(instruction.location());
        }
        let mut value = Val::VOID;
        match opcode {
            Opcode::Phi => w.place_phi(self.value(instruction)?),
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
            if edge_count > 1 && !values.is_empty() {
                from = w.new_id();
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

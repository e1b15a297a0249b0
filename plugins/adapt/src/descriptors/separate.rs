//! For APIs that have no combined image sampler.

use spvforge_plugin_api::prelude::*;

use super::{add_sibling, core_of, supersede, with_core};
use crate::support::{code_in_order, require_all_editable};

/// Replaces each combined image sampler, as a variable or a parameter, by an image and a sampler. Both keep its binding.
#[pass(preserves = ControlFlow, changes_results, sees_everything)]
pub fn separate_samplers(module: &mut Module) -> Result<()> {
    if !module.globals(Op::TypeSampledImage).into_iter().any(|ty| is_combined(module, ty)) {
        return Ok(());
    }
    require_all_editable(module)?;
    let mut halves = Halves::default();
    let mut variables = module.globals(Op::Variable);
    variables.retain(|&id| {
        module.inst(id).storage_class() == StorageClass::UniformConstant && is_combined(module, module.ty(id))
    });
    for &variable in &variables {
        let [image, sampler] = split_type(module, module.type_of(variable).pointee().id);
        halves.0.insert(
            variable,
            [(image, "_image"), (sampler, "_sampler")]
                .map(|(ty, suffix)| add_sibling(module, variable, ty, suffix)),
        );
    }
    for function in module.children(section::FUNCTIONS) {
        halves.split_parameters(module, function)?;
    }
    for id in code_in_order(module) {
        halves.visit(module, id)?;
    }
    for (old, new) in halves.0.iter().rev() {
        supersede(module, old, new);
    }
    remove_idle_types(module);
    Ok(())
}

/// A texel buffer has no sampler, whatever its type says.
fn is_combined(module: &Module, ty: Id) -> bool {
    let core = core_of(module, ty);
    core.op == Op::TypeSampledImage && module.inst(core.image_type()).dim() != Dim::Buffer
}

fn split_type(module: &mut Module, ty: Id) -> [Id; 2] {
    let cores = [core_of(module, ty).image_type(), module.intern(Op::TypeSampler, Id::NONE, &[], &[])];
    cores.map(|core| with_core(module, ty, core))
}

/// Those tools that refuse a combined sampler refuse its pointer type too.
fn remove_idle_types(module: &mut Module) {
    let mut in_use = IdSet::default();
    let everything =
        module.insts(section::GLOBALS).chain(module.insts(section::FUNCTIONS)).chain(module.code());
    in_use.extend(everything.map(|inst| inst.ty).filter(|ty| !ty.is_none()));
    for ty in module.children(section::GLOBALS).into_iter().rev() {
        let inst = module.inst(ty);
        let mentions =
            inst.op.is_type() && inst.args.iter().chain([&ty]).any(|&part| is_combined(module, part));
        if mentions && !in_use.contains(ty) && module.use_count(ty) == 0 {
            module.remove(ty);
        }
    }
}

/// The image and the sampler that stand for each value or pointer that goes.
#[derive(Default)]
struct Halves(IdMap<[Id; 2]>);

impl Halves {
    fn split_parameters(&mut self, module: &mut Module, function: Id) -> Result<()> {
        let mut parameters = module.parameters(function);
        parameters.retain(|&parameter| is_combined(module, module.ty(parameter)));
        if parameters.is_empty() {
            return Ok(());
        }
        if module.linkage(function).is_some() {
            return Err(Error::at(function, "other modules call it with a combined image sampler"));
        }
        for parameter in parameters {
            let halves =
                split_type(module, module.ty(parameter)).map(|ty| copy_as(module, parameter, ty, &[]));
            self.0.insert(parameter, halves);
        }
        let kept = module.parameters(function).into_iter().filter(|&parameter| !self.0.contains(parameter));
        let signature: Args = [function].into_iter().chain(kept).map(|id| module.ty(id)).collect();
        let signature = module.intern(Op::TypeFunction, Id::NONE, &signature, &[]);
        module.set(function, Operand::FunctionType, signature);
        Ok(())
    }

    fn visit(&mut self, module: &mut Module, id: Id) -> Result<()> {
        let inst = module.inst(id).to_owned();
        if inst.op == Op::FunctionCall {
            return self.split_arguments(module, &inst);
        }
        let Some((from, halves)) = inst.args.iter().find_map(|&arg| Some((arg, *self.0.get(arg)?))) else {
            let is_late = inst.op == Op::Phi && is_combined(module, inst.ty);
            return if is_late { Err(Error::at(id, CHOSEN)) } else { Ok(()) };
        };
        match inst.op {
            _ if inst.has(flag::DEBUG) => {}
            Op::AccessChain | Op::InBoundsAccessChain | Op::Load | Op::CopyObject | Op::CompositeExtract => {
                let types = split_type(module, inst.ty);
                self.0.insert(
                    id,
                    [0, 1].map(|half| copy_as(module, id, types[half], &[IdPair { from, to: halves[half] }])),
                );
            }
            Op::Image => module.replace(id, halves[0]),
            op if module.type_of(from).op != Op::TypeSampledImage
                || matches!(
                    op,
                    Op::Phi
                        | Op::Select
                        | Op::Store
                        | Op::ReturnValue
                        | Op::CompositeConstruct
                        | Op::CompositeInsert
                ) =>
            {
                return Err(Error::at(id, CHOSEN));
            }
            _ => {
                let mut args = inst.args;
                for arg in &mut args {
                    if let Some(halves) = self.0.get(*arg) {
                        let (ty, flags) = (module.ty(*arg), module.inst(*arg).flags);
                        *arg =
                            module.before(id).with_decorations(flags).emit(Op::SampledImage, ty, halves, &[]);
                    }
                }
                module.set_args(id, &args);
            }
        }
        Ok(())
    }

    fn split_arguments(&self, module: &mut Module, call: &OwnedInst) -> Result<()> {
        let mut args = Args::new();
        for &arg in &call.args {
            let mut source = module.inst(arg);
            if source.op == Op::CopyObject && !self.0.contains(arg) {
                source = module.inst(source.operand());
            }
            match self.0.get(arg) {
                Some(halves) => args.extend(*halves),
                None if arg == call.function() || !is_combined(module, source.ty) => args.push(arg),
                None if source.op == Op::SampledImage => args.extend([source.image(), source.sampler()]),
                None => return Err(Error::at(call.id, CHOSEN)),
            }
        }
        if args.len() > call.args.len() {
            module.set_args(call.id, &args);
        }
        Ok(())
    }
}

const CHOSEN: &str =
    "a combined image sampler that is stored, returned or chosen at run time cannot be split; legalise first";

fn copy_as(module: &mut Module, id: Id, ty: Id, substitutions: &[IdPair]) -> Id {
    let copy = module.duplicate(&[id], substitutions, At::Before(id))[0].to;
    module.set_type(copy, ty);
    copy
}

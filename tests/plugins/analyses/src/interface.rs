//! Stage interfaces, by listing every scalar of every variable.

use spvforge_plugin_api::Slot;
use spvforge_plugin_api::prelude::*;

use crate::{body, chains, globals, is_chain};

struct Scalars<'m> {
    module: &'m Module,
    /// The path to each scalar or built-in, and where it lies.
    found: Vec<(Vec<u32>, Slot)>,
    location: u32,
}

impl Scalars<'_> {
    fn add(&mut self, ty: Id, path: Vec<u32>, decoration: &dyn Fn(Decoration) -> Option<u32>) {
        let module = self.module;
        if let Some(built_in) = decoration(Decoration::BuiltIn) {
            return self.found.push((path, Slot::BuiltIn(BuiltIn(built_in))));
        }
        self.location = decoration(Decoration::Location).unwrap_or(self.location);
        let (component, longer) =
            (decoration(Decoration::Component), |index: u32| [&path[..], &[index]].concat());
        if let Some(numeric) = module.numeric(ty) {
            let width = numeric.width.div_ceil(32);
            for lane in 0..numeric.lanes {
                let at = component.unwrap_or(0) + lane * width;
                let (first, components) = (self.location + at / 4, ((1 << width) - 1) << (at % 4));
                self.found.push((longer(lane), Slot::Locations { first, end: first + 1, components }));
            }
            self.location += (numeric.lanes * width).div_ceil(4);
            return;
        }
        for index in 0..module.part_count(ty).unwrap_or(0) {
            let of_part = |wanted| match module.op(ty) {
                Op::TypeStruct => module
                    .member_decorations(ty)
                    .find(|found| (found.0, found.1) == (index, wanted))
                    .map(|found| found.2[0]),
                _ => component.filter(|_| wanted == Decoration::Component),
            };
            self.add(module.part_type(ty, index).unwrap_or_default(), longer(index), &of_part);
        }
    }
}

/// The slots must cover each scalar that the pointer can reach, and with constant indices no other location.
fn check_pointer(module: &Module, entry_point: &Inst<'_>, pointer: Id) -> Result<()> {
    use {ExecutionModel as M, StorageClass as C};
    let (variable, chains) = chains(module, pointer);
    let mut indices: Vec<_> =
        chains.iter().flat_map(|chain| &chain.args[1..]).map(|&index| module.index(index)).collect();
    let mut ty = module.pointee(module.ty(variable)).unwrap_or_default();
    let element =
        if matches!(module.op(ty), Op::TypeArray | Op::TypeRuntimeArray) { module.args(ty)[0] } else { ty };
    let has = |wanted| {
        module.has_decoration(variable, wanted)
            || module.member_decorations(element).any(|found| found.1 == wanted)
    };
    let is_per_vertex = match (module.storage_class(module.ty(variable)), M(entry_point.literals[0])) {
        (_, M::TessellationControl) | (Some(C::Input), M::TessellationEvaluation) => !has(Decoration::Patch),
        (Some(C::Input), M::Geometry) | (Some(C::Output), M::MeshEXT | M::MeshNV) => true,
        _ => has(Decoration::PerVertexKHR),
    };
    if is_per_vertex && element != ty {
        ty = element;
        indices.drain(..indices.len().min(1));
    }
    let mut scalars = Scalars { module, found: Vec::new(), location: 0 };
    scalars.add(ty, Vec::new(), &|wanted| module.decoration(variable, wanted).map(|words| words[0]));
    scalars.found.retain(|(path, _)| {
        path.iter().zip(&indices).all(|(step, index)| index.is_none_or(|index| index == *step))
    });

    let slots = module.interface_slots(entry_point.id, pointer);
    for (_, scalar) in &scalars.found {
        require!(slots.iter().any(|slot| slot.overlaps(*scalar)), pointer, "{slots:?} leaves out {scalar:?}");
    }
    for &slot in slots.iter().filter(|_| indices.iter().all(Option::is_some) && !scalars.found.is_empty()) {
        let is_needed = |slot: Slot| scalars.found.iter().any(|(_, scalar)| scalar.overlaps(slot));
        let is_tight = match slot {
            Slot::Locations { first, end, components } => {
                (first..end).all(|first| is_needed(Slot::Locations { first, end: first + 1, components }))
            }
            Slot::BuiltIn(_) => is_needed(slot),
        };
        require!(is_tight, pointer, "{slot:?} is more than it covers");
    }
    Ok(())
}

pub fn check(module: &Module) -> Result<()> {
    let inputs = module.stage_inputs();
    agree!(Id::NONE, inputs.stages().len(), module.children(section::ENTRY_POINTS).len());
    for (entry_point, stage) in module.insts(section::ENTRY_POINTS).zip(inputs.stages()) {
        agree!(entry_point.id, stage.model.0, entry_point.literals[0]);
        let functions = globals::reachable(module, vec![entry_point.args[0]]);
        let users = functions.iter().flat_map(|&function| body(module, function));
        let mut pointers: Vec<Id> = (users.filter(|inst| !is_chain(inst.op) && !inst.has(flag::DEBUG)))
            .flat_map(|inst| inst.args.iter().copied())
            .filter(|&arg| entry_point.args[1..].contains(&chains(module, arg).0))
            .collect();
        pointers.sort();
        pointers.dedup();
        let mut read = Vec::new();
        for pointer in pointers {
            let class = module.storage_class(module.ty(pointer));
            if matches!(class, Some(StorageClass::Input | StorageClass::Output)) {
                check_pointer(module, &entry_point, pointer)?;
            }
            if class == Some(StorageClass::Input) {
                read.extend(module.interface_slots(entry_point.id, pointer));
            }
        }
        let is_same = read.iter().all(|slot| stage.slots.contains(slot))
            && stage.slots.iter().all(|slot| read.contains(slot));
        require!(is_same, entry_point.id, "it reads {read:?}, not {:?}", stage.slots);
    }
    Ok(())
}

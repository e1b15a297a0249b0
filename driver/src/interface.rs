//! What a host program must give to a module, and what it gets.

use serde_json::{Value as Json, json};
use spvforge_abi::{Id, section};
use spvforge_grammar::{BuiltIn, Decoration, Dim, Op, Operands, StorageClass, Types, decode_text};
use spvforge_ir::Module;

/// The module's bindings, push constants, specialization constants and entry points, as `--interface` reports them.
pub fn describe_interface(module: &Module) -> Json {
    let globals = || module.children(section::GLOBALS);
    let variables = || globals().filter(|&id| module.op(id).is_variable());
    let mut bindings: Vec<(Option<u32>, u32, Id)> = variables()
        .filter_map(|id| {
            Some((
                number(module, id, Decoration::DescriptorSet),
                number(module, id, Decoration::Binding)?,
                id,
            ))
        })
        .collect();
    bindings.sort_by_key(|&(set, binding, _)| (set, binding));
    let describe_binding = |(set, binding, variable): (Option<u32>, u32, Id)| {
        let (ty, count) = without_arrays(module, held(module, variable));
        let (name, kind) = (name(module, variable), descriptor_type(module, variable, ty));
        json!({ "set": set, "binding": binding, "name": name, "descriptor": kind, "count": count, "type": spell(module, ty) })
    };
    let describe_constant = |id: Id| {
        let number = number(module, id, Decoration::SpecId)?;
        Some(json!({ "id": number, "name": module.name(id), "type": spell(module, module.ty(id)) }))
    };
    let entries = module.children(section::ENTRY_POINTS).filter(|&id| module.op(id) == Op::EntryPoint);
    json!({
        "bindings": Json::from_iter(bindings.into_iter().map(describe_binding)),
        "push-constants": variables().any(|id| module.inst(id).storage_class() == StorageClass::PushConstant),
        "spec-constants": Json::from_iter(globals().filter_map(describe_constant)),
        "entry-points": Json::from_iter(entries.map(|entry| describe_entry(module, entry))),
    })
}

fn describe_entry(module: &Module, entry: Id) -> Json {
    let entry = module.inst(entry);
    let describe = |variable: Id| {
        let ty = held(module, variable);
        let [location, component, built_in] =
            [Decoration::Location, Decoration::Component, Decoration::BuiltIn]
                .map(|which| number(module, variable, which));
        let built_in = built_in.map(|number| BuiltIn(number).to_string());
        json!({ "name": name(module, variable), "type": spell(module, ty), "location": location, "component": component, "built-in": built_in })
    };
    let [inputs, outputs] = [StorageClass::Input, StorageClass::Output].map(|class| {
        let listed = entry.interface().iter().copied();
        Json::from_iter(
            listed
                .filter(|&id| module.op(id).is_variable() && module.inst(id).storage_class() == class)
                .map(describe),
        )
    });
    let (name, stage) = (decode_text(entry.parameters()), entry.execution_model().to_string());
    json!({ "name": name, "stage": stage, "inputs": inputs, "outputs": outputs })
}

fn number(module: &Module, id: Id, wanted: Decoration) -> Option<u32> {
    module.decoration(id, wanted)?.first().copied()
}

/// A block without a name of its own goes by its type's.
fn name(module: &Module, variable: Id) -> Option<String> {
    let own = module.name(variable).filter(|name| !name.is_empty());
    own.or_else(|| module.name(without_arrays(module, held(module, variable)).0))
}

fn held(module: &Module, variable: Id) -> Id {
    let inst = module.inst(variable);
    module.pointee(inst.ty).or_else(|| inst.data_type()).unwrap_or_default()
}

/// `None` if only the host knows it.
fn length(module: &Module, array: Id) -> Option<u32> {
    let length = Some(module.inst(array)).filter(|array| array.op == Op::TypeArray)?.length();
    (module.op(length) == Op::Constant).then(|| module.literals(length)[0])
}

fn without_arrays(module: &Module, mut ty: Id) -> (Id, Option<u32>) {
    let mut count = Some(1_u32);
    while module.op(ty).is_array() {
        count = count.zip(length(module, ty)).map(|(outer, inner)| outer.saturating_mul(inner));
        ty = module.inst(ty).element_type();
    }
    (ty, count)
}

/// As `VkDescriptorType` names it.
fn descriptor_type(module: &Module, variable: Id, ty: Id) -> &'static str {
    let image =
        module.inst(if module.op(ty) == Op::TypeSampledImage { module.inst(ty).image_type() } else { ty });
    match module.inst(variable).storage_class() {
        StorageClass::StorageBuffer => "storage-buffer",
        StorageClass::Uniform if module.decoration(ty, Decoration::BufferBlock).is_some() => "storage-buffer",
        StorageClass::Uniform => "uniform-buffer",
        _ if image.op == Op::TypeImage => match (image.dim(), image.sampled() == 2) {
            (Dim::Buffer, true) => "storage-texel-buffer",
            (Dim::Buffer, false) => "uniform-texel-buffer",
            (Dim::SubpassData, _) => "input-attachment",
            (_, true) => "storage-image",
            _ if module.op(ty) == Op::TypeSampledImage => "combined-image-sampler",
            _ => "sampled-image",
        },
        _ if image.op == Op::TypeSampler => "sampler",
        _ if image.op == Op::TypeAccelerationStructureKHR => "acceleration-structure",
        _ => "other",
    }
}

/// Such as `f32x4`, `u32[8]`, `f32x3x4` for four columns of three, or `image Cube array f32`.
fn spell(module: &Module, mut ty: Id) -> String {
    let (mut arrays, mut lanes) = (String::new(), String::new());
    loop {
        let inst = module.inst(ty);
        ty = match inst.op {
            Op::TypeArray | Op::TypeRuntimeArray => {
                arrays +=
                    &format!("[{}]", length(module, ty).map(|count| count.to_string()).unwrap_or_default());
                inst.element_type()
            }
            Op::TypeVector | Op::TypeMatrix => {
                lanes.insert_str(0, &format!("x{}", inst.literals[0]));
                inst.args[0]
            }
            Op::TypeSampledImage => inst.image_type(),
            op => {
                let core = match op {
                    Op::TypeInt => {
                        format!("{}{}", if inst.signedness() == 0 { 'u' } else { 'i' }, inst.width())
                    }
                    Op::TypeFloat => format!("f{}", inst.width()),
                    Op::TypeImage => {
                        let marks = [(inst.arrayed(), " array"), (inst.ms(), " multisampled")];
                        let marks =
                            String::from_iter(marks.map(|(has, mark)| if has == 1 { mark } else { "" }));
                        format!("image {}{marks} {}", inst.dim(), spell(module, inst.sampled_type()))
                    }
                    op => op.to_string().trim_start_matches("Op").trim_start_matches("Type").to_lowercase(),
                };
                return core + &lanes + &arrays;
            }
        };
    }
}

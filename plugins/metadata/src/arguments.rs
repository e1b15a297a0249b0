//! The names and qualifiers of a kernel's arguments.

use spvforge_plugin_api::grammar::encode_string;
use spvforge_plugin_api::prelude::*;

use crate::nodes::Node;

pub fn describe(module: &mut Module, kernel: Id) -> Result<()> {
    for (parameter, name) in each_argument(module, kernel, "kernel_arg_name")? {
        if !name.is_empty() {
            module.set_name(parameter, &name);
        }
    }
    for (parameter, qualifiers) in each_argument(module, kernel, "kernel_arg_type_qual")? {
        let is_pointer = module.type_of(parameter).op == Op::TypePointer;
        for qualifier in qualifiers.split(' ').filter(|_| is_pointer) {
            match qualifier {
                "volatile" => module.decorate(parameter, Decoration::Volatile, &[]),
                "restrict" => module.decorate(
                    parameter,
                    Decoration::FuncParamAttr,
                    &[FunctionParameterAttribute::NoAlias.0],
                ),
                _ => {}
            }
        }
    }
    Ok(())
}

/// Such as `kernel_arg_type.scale.float*,int,`.
pub fn keep_types(module: &mut Module, kernel: Id) -> Result<()> {
    for list in ["kernel_arg_type", "kernel_arg_type_qual"] {
        let Some(node) = Node::one(module, kernel, list)? else { continue };
        let texts: String = node.texts()?.into_iter().flat_map(|text| [text, ","]).collect();
        let text = format!("{list}.{}.{texts}", module.name(kernel).unwrap_or_default());
        module.intern(Op::String, Id::NONE, &[], &encode_string(&text));
    }
    Ok(())
}

/// The function that an entry point only hands its arguments to. Drivers take that for the kernel.
fn body_of(module: &Module, kernel: Id) -> Option<Id> {
    let callee = module.function(kernel).body().find(|inst| inst.op == Op::FunctionCall)?.function();
    (module.name(callee)?.strip_suffix(".body") == module.name(kernel).as_deref()).then_some(callee)
}

fn each_argument(module: &Module, kernel: Id, name: &'static str) -> Result<Vec<(Id, String)>> {
    let Some(node) = Node::one(module, kernel, name)? else { return Ok(Vec::new()) };
    let (parameters, texts) = (module.parameters(kernel), node.texts()?);
    if texts.len() != parameters.len() {
        return Err(node.refuse(&format!("a string for each of the {} arguments", parameters.len())));
    }
    let of_body = body_of(module, kernel).map(|body| module.parameters(body)).unwrap_or_default();
    Ok(parameters.into_iter().chain(of_body).zip(texts.into_iter().map(str::to_owned).cycle()).collect())
}

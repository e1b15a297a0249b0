//! The names and qualifiers of a kernel's arguments.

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

fn each_argument(module: &Module, kernel: Id, name: &'static str) -> Result<Vec<(Id, String)>> {
    let Some(node) = Node::one(module, kernel, name)? else { return Ok(Vec::new()) };
    let (parameters, texts) = (module.parameters(kernel), node.texts()?);
    if texts.len() != parameters.len() {
        return Err(node.refuse(&format!("a string for each of the {} arguments", parameters.len())));
    }
    Ok(parameters.into_iter().zip(texts.into_iter().map(str::to_owned)).collect())
}

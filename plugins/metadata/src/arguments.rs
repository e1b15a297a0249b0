//! The names and qualifiers of a kernel's arguments.

use spvforge_plugin_api::grammar::FunctionParameterAttribute;
use spvforge_plugin_api::prelude::*;

use crate::nodes::Node;

pub fn describe(module: &mut Module, kernel: Id) -> Result<()> {
    for (parameter, name) in each_argument(module, kernel, "kernel_arg_name")? {
        if !name.is_empty() {
            module.set_name(parameter, &name);
        }
    }
    for (parameter, qualifiers) in each_argument(module, kernel, "kernel_arg_type_qual")? {
        let is_pointer = module.op(module.ty(parameter)) == Op::TypePointer;
        for qualifier in qualifiers.split(' ').filter(|_| is_pointer) {
            let wanted: (_, &[u32]) = match qualifier {
                "volatile" => (Decoration::Volatile, &[]),
                "restrict" => (Decoration::FuncParamAttr, &[FunctionParameterAttribute::NoAlias.0]),
                _ => continue,
            };
            if module.decorations(parameter).all(|found| found != wanted) {
                module.decorate(parameter, wanted.0, wanted.1);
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

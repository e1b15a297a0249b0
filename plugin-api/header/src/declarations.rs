//! The public items of the ABI's modules as C declarations, each struct after those that it holds.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use syn::{Fields, ImplItem, Item, ItemImpl, ItemStruct, ReturnType, Type, TypeBareFn, Visibility};

use crate::comments::{Passing, comment, documentation, split_signature, with_rules};
use crate::spelling::{Types, constant_name, declare, field_name, last_segment, type_name, value};

#[derive(Default)]
struct Header<'a> {
    structs: BTreeMap<String, &'a ItemStruct>,
    defined: BTreeSet<String>,
    types: Types,
    /// Handles, which slices and structs need before them.
    newtypes: String,
    body: String,
}

pub fn render(modules: &[syn::File]) -> Result<String> {
    let mut header = Header::default();
    for item in modules.iter().flat_map(|module| &module.items) {
        if let Item::Struct(item) = item {
            header.structs.insert(item.ident.to_string(), item);
        }
    }
    for module in modules {
        let rule = "=".repeat(106);
        header.body += &format!("\n/*{rule}*/\n{}", comment(&documentation(&module.attrs), ""));
        // Last, because one may name the other, and C wants that declared first.
        let (aliases, others): (Vec<&Item>, _) =
            module.items.iter().partition(|item| matches!(item, Item::Type(_)));
        others.into_iter().chain(aliases.into_iter().rev()).try_for_each(|item| header.item(item))?;
    }
    let is_record = |(_, item): &(&String, &&ItemStruct)| matches!(item.fields, Fields::Named(_));
    let records = header.structs.iter().filter(is_record).map(|(name, _)| type_name(name));
    let forward: String = records.map(|name| format!("typedef struct {name} {name};\n")).collect();
    let slice = |(name, item): (&String, &String)| {
        format!("typedef struct {name} {{ const {item} *data; size_t len; }} {name};\n")
    };
    let slices: String = header.types.slices.iter().map(slice).collect();
    Ok(format!("{}{forward}\n{slices}{}", header.newtypes, header.body))
}

fn name_of(ty: &Type) -> String {
    last_segment(ty).map(|segment| segment.ident.to_string()).unwrap_or_default()
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn constant(
    scope: &str,
    name: &syn::Ident,
    attributes: &[syn::Attribute],
    expression: &syn::Expr,
) -> Option<String> {
    let (name, value) = (constant_name(scope, &name.to_string()), value(expression)?);
    Some(format!("{}#define {name} {value}\n", comment(&documentation(attributes), "")))
}

impl Header<'_> {
    fn item(&mut self, item: &Item) -> Result<()> {
        let text = match item {
            Item::Struct(item) => return self.define(&item.ident.to_string()),
            Item::Const(item) if is_public(&item.vis) => {
                constant("", &item.ident, &item.attrs, &item.expr).context("a constant has no spelling")?
            }
            Item::Mod(module) => {
                let mut text = comment(&documentation(&module.attrs), "");
                for item in module.content.iter().flat_map(|(_, items)| items) {
                    if let Item::Const(item) = item {
                        text += &constant(&module.ident.to_string(), &item.ident, &item.attrs, &item.expr)
                            .context("a constant has no spelling")?;
                    }
                }
                text
            }
            Item::Impl(block) => associated_constants(block),
            Item::Type(syn::ItemType { ident, attrs, ty, .. }) => {
                let Type::BareFn(function) = &**ty else { anyhow::bail!("`{ident}` is no function") };
                let declaration = self.function(&type_name(&ident.to_string()), function, &[])?;
                format!("{}typedef {declaration};\n", comment(&documentation(attrs), ""))
            }
            _ => String::new(),
        };
        if !text.is_empty() {
            self.body += &format!("\n{text}");
        }
        Ok(())
    }

    fn define(&mut self, name: &str) -> Result<()> {
        let Some(&item) = self.structs.get(name).filter(|_| self.defined.insert(name.to_owned())) else {
            return Ok(());
        };
        let heading = comment(&documentation(&item.attrs), "");
        let mut fields = String::new();
        for field in &item.fields {
            let Some(field_ident) = &field.ident else {
                let declaration = declare(&self.types.spell(&field.ty)?, &type_name(name));
                self.newtypes += &format!("{heading}typedef {declaration};\n\n");
                return Ok(());
            };
            self.define(&name_of(&field.ty))?;
            let (label, text) = (field_ident.to_string(), documentation(&field.attrs));
            let (text, declaration) = match &field.ty {
                Type::BareFn(function) => {
                    let (names, text) = split_signature(&text);
                    (with_rules(&text, &self.passing(function)), self.function(&label, function, &names)?)
                }
                ty => (text, declare(&self.types.spell(ty)?, field_name(&label))),
            };
            fields += &format!("{}    {declaration};\n", comment(&text, "    "));
        }
        self.body += &format!("\n{heading}struct {} {{\n{fields}}};\n", type_name(name));
        Ok(())
    }

    /// `names` are those of the last parameters.
    fn function(&mut self, name: &str, function: &TypeBareFn, names: &[&str]) -> Result<String> {
        ensure!(names.len() <= function.inputs.len(), "`{name}` documents too many parameters");
        let unnamed = std::iter::repeat_n("", function.inputs.len() - names.len());
        let mut parameters = Vec::new();
        for (input, label) in function.inputs.iter().zip(unnamed.chain(names.iter().copied())) {
            let label = if name_of(&input.ty) == "ModuleRef" { "module" } else { field_name(label) };
            parameters.push(declare(&self.types.spell(&input.ty)?, label));
        }
        let answer = match &function.output {
            ReturnType::Default => "void".to_owned(),
            ReturnType::Type(_, ty) => self.types.spell(ty)?,
        };
        let parameters = if parameters.is_empty() { "void".to_owned() } else { parameters.join(", ") };
        Ok(format!("{answer} (*{name})({parameters})"))
    }

    fn passing(&self, function: &TypeBareFn) -> Passing {
        let inputs = || function.inputs.iter().map(|input| &input.ty);
        let fills_with_memory = |ty: &Type| matches!(ty, Type::Ptr(out) if out.mutability.is_some() && self.points_to_memory(&out.elem));
        Passing {
            takes_module: inputs().any(|ty| name_of(ty) == "ModuleRef"),
            takes_memory: inputs().any(|ty| self.points_to_memory(ty)),
            gives_memory: inputs().any(fills_with_memory)
                || matches!(&function.output, ReturnType::Type(_, ty) if self.points_to_memory(ty)),
        }
    }

    fn points_to_memory(&self, ty: &Type) -> bool {
        match &*name_of(ty) {
            "ModuleRef" => false,
            "Slice" | "Str" => true,
            name => match self.structs.get(name) {
                Some(item) => item.fields.iter().any(|field| self.points_to_memory(&field.ty)),
                None => matches!(ty, Type::Ptr(_)),
            },
        }
    }
}

/// Such as a table's name.
fn associated_constants(block: &ItemImpl) -> String {
    let spell = |item: &ImplItem| match item {
        ImplItem::Const(item) => constant(&name_of(&block.self_ty), &item.ident, &item.attrs, &item.expr),
        _ => None,
    };
    block.items.iter().filter_map(spell).collect()
}

//! Rust's types, names and constant expressions as C spells them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use syn::{BinOp, Expr, GenericArgument, Lit, PathArguments, PathSegment, Type};

pub fn type_name(name: &str) -> String {
    format!("Spvf{name}")
}

pub fn constant_name(scope: &str, name: &str) -> String {
    format!("Spvf_{scope}_{name}").to_shouty_snake_case()
}

/// Steers round the keywords of C and C++.
pub fn field_name(name: &str) -> &str {
    match name {
        "default" => "default_value",
        "float" => "real",
        "requires" => "requirements",
        "new" => "replacement",
        _ => name,
    }
}

pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    if let Type::Path(path) = ty { path.path.segments.last() } else { None }
}

/// `int x` or `int *x`.
pub fn declare(ty: &str, name: &str) -> String {
    if ty.ends_with('*') || name.is_empty() { format!("{ty}{name}") } else { format!("{ty} {name}") }
}

/// Spells types, and remembers the slices among them.
#[derive(Default)]
pub struct Types {
    /// Each slice's name, with that of its items.
    pub slices: BTreeMap<String, String>,
}

impl Types {
    pub fn spell(&mut self, ty: &Type) -> Result<String> {
        if let Type::Ptr(pointer) = ty {
            let qualifier = if pointer.mutability.is_some() { "" } else { "const " };
            return Ok(format!("{qualifier}{} *", self.spell(&pointer.elem)?));
        }
        let segment = last_segment(ty).context("C has no spelling for this kind of type")?;
        let name = segment.ident.to_string();
        if let PathArguments::AngleBracketed(generics) = &segment.arguments {
            let (Some(GenericArgument::Type(item)), "Slice") = (generics.args.first(), &*name) else {
                bail!("`{name}` is generic");
            };
            let stem = last_segment(item).context("a slice's item needs a name")?.ident.to_string();
            let (slice, item) =
                (type_name(&format!("{}Slice", stem.to_upper_camel_case())), self.spell(item)?);
            self.slices.insert(slice.clone(), item);
            return Ok(slice);
        }
        Ok(match &*name {
            "u8" | "u16" | "u32" | "u64" => format!("uint{}_t", &name[1..]),
            "i8" | "i16" | "i32" | "i64" => format!("int{}_t", &name[1..]),
            "f64" => "double".into(),
            "usize" => "size_t".into(),
            "c_void" => "void".into(),
            "bool" => name,
            _ => type_name(&name),
        })
    }
}

/// None for a constant that is no number or text, which is of use only in Rust.
pub fn value(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(number) => Some(format!("{}u", number.base10_digits())),
            Lit::Str(text) => Some(format!("{:?}", text.value())),
            _ => None,
        },
        Expr::Binary(shift) if matches!(shift.op, BinOp::Shl(_)) => {
            Some(format!("({} << {})", value(&shift.left)?, value(&shift.right)?.trim_end_matches('u')))
        }
        Expr::Call(newtype) if newtype.args.len() == 1 => value(&newtype.args[0]),
        Expr::Path(path) if path.path.segments.iter().map(|part| &part.ident).eq(["u32", "MAX"]) => {
            Some("UINT32_MAX".into())
        }
        _ => None,
    }
}

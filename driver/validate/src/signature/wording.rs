//! Wants in plain words.

use std::fmt::{self, Display};

use super::{At, Lanes, Want};
use crate::context::kind;
use crate::show::alternatives;

impl Display for At {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            At::Result => f.write_str("the result"),
            At::Operand(at) => write!(f, "operand {}", at + 1),
        }
    }
}

fn write_number(f: &mut fmt::Formatter<'_>, kinds: u8, widths: &[u32], lanes: Lanes) -> fmt::Result {
    let integer = match kinds & kind::INT {
        kind::UNSIGNED => "unsigned integer",
        kind::SIGNED => "signed integer",
        _ => "integer",
    };
    let float = if kinds & kind::IEEE == 0 { "encoded float" } else { "float" };
    let nouns = [(kind::INT, integer), (kind::FLOAT, float), (kind::BOOL, "bool")];
    let noun = alternatives(nouns.iter().filter(|row| row.0 & kinds != 0).map(|row| row.1));
    let bits = if widths.is_empty() { String::new() } else { format!("{}-bit ", alternatives(widths)) };
    match lanes {
        Lanes::Of([1]) => write!(f, "a scalar {bits}{noun}"),
        Lanes::Of([1, counts @ ..]) => {
            write!(f, "a scalar or a vector of {} {bits}{noun}s", alternatives(counts))
        }
        Lanes::Of(counts) => write!(f, "a vector of {} {bits}{noun}s", alternatives(counts)),
        Lanes::Vector => write!(f, "a vector of {bits}{noun}s"),
        Lanes::Any => write!(f, "a scalar or a vector of {bits}{noun}s"),
        Lanes::AnyOrMatrix => write!(f, "a scalar, a vector or a cooperative matrix of {bits}{noun}s"),
    }
}

impl Display for Want {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Want::Any => f.write_str("anything"),
            Want::Number(kinds, widths, lanes) => write_number(f, kinds, widths, lanes),
            Want::Is(op) => write!(f, "of an {op}"),
            Want::Pointer => f.write_str("a pointer"),
            Want::PointerTo(held) => write!(f, "a pointer to what is {held}"),
            Want::PointerInto(classes) => write!(f, "a pointer into {}", alternatives(classes)),
            Want::Array(element, 0) => write!(f, "an array whose elements are each {element}"),
            Want::Array(element, length) => write!(f, "an array of {length} elements, each {element}"),
            Want::Matrix(column, 0) => write!(f, "a matrix whose columns are each {column}"),
            Want::Matrix(column, count) => write!(f, "a matrix of {count} columns, each {column}"),
            Want::Pair(first, second) => {
                write!(f, "a struct whose first member is {first} and whose second is {second}")
            }
            Want::Constant => f.write_str("a constant"),
            Want::Variable => f.write_str("a variable"),
            Want::TypeNamed(named) => write!(f, "a type whose values are {named}"),
            Want::TypeOf(at) => write!(f, "of the type of {at}"),
            Want::ComponentOf(at) => write!(f, "of the component type of {at}"),
            Want::ScalarsOf(at) => write!(f, "made of the same scalars as {at}"),
            Want::LanesOf(at) => write!(f, "of the same shape as {at}"),
            Want::WidthOf(at) => write!(f, "as wide as {at}"),
            Want::All(wants) => {
                f.write_str(&Vec::from_iter(wants.iter().map(Want::to_string)).join(", and "))
            }
            Want::Either(wants) => {
                f.write_str(&Vec::from_iter(wants.iter().map(Want::to_string)).join(", or "))
            }
            Want::Rest(want) => want.fmt(f),
        }
    }
}

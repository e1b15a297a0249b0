//! OpenCL C's builtin functions.
//!
//! Anyone can declare a function of such a name, so each family checks the types of what it is given.

mod atomics;
mod barriers;
mod bits;
mod conversions;
pub mod enqueue;
pub mod friendly;
mod groups;
mod images;
mod instruction;
mod math;
mod overloads;
mod relations;
mod table;
mod unmangled;
mod vectors;
mod work_items;

use anyhow::{Context, Result, bail, ensure};

pub use self::conversions::type_named;
pub use self::instruction::Declared;
use crate::mangling::{self, Base, Parameter};
use crate::spirv::{Ty, Val, Writer};

/// `None` if the name is not one of the family's.
type Family = fn(&Call<'_>) -> Result<Option<Val>>;

const FAMILIES: [Family; 12] = [
    work_items::translate,
    bits::translate,
    table::translate,
    enqueue::translate,
    math::translate,
    images::translate,
    conversions::translate,
    vectors::translate,
    relations::translate,
    barriers::translate,
    atomics::translate,
    groups::translate,
];

const MISMATCH: &str = "no such overload of this builtin is translated";

/// Whether a function of this name that has no body is another module's, and no builtin or intrinsic.
pub fn is_import(symbol: &str) -> bool {
    if friendly::is_reserved(symbol) {
        return false;
    }
    let Some((name, rest)) = mangling::split(symbol) else {
        let is_builtin =
            unmangled::is_builtin(symbol) || table::has_plain(symbol) || enqueue::has_plain(symbol);
        return !symbol.starts_with("llvm.") && !is_builtin;
    };
    // What cannot be read, such as a reference or a template's argument, is in no builtin's list.
    mangling::parameters(rest).is_none_or(|list| overloads::exists(name, rest, &list) != Some(true))
}

pub fn translate(w: &Writer, symbol: &str, arguments: Vec<Val>, result: Ty) -> Result<Val> {
    if unmangled::is_builtin(symbol) {
        return unmangled::translate(w, symbol, &arguments, result);
    }
    let (name, encoded) = mangling::split(symbol).map_or((symbol, None), |(name, rest)| (name, Some(rest)));
    let unknown = || format!("the builtin `{name}` is not translated");
    let parameters = encoded.map(|rest| mangling::parameters(rest).with_context(unknown)).transpose()?;
    let mut call = Call { w, name, parameters: parameters.unwrap_or_default(), arguments, result };
    if encoded.is_some() {
        call.check_mangling()?;
        call.make_samplers()?;
    }
    for family in FAMILIES {
        if let Some(value) = family(&call)? {
            return Ok(value);
        }
    }
    bail!(unknown())
}

/// The number that the parameter is, or leads to.
pub fn number_type(parameter: Parameter<'_>) -> Option<Ty> {
    let scalar = match parameter.base {
        Base::Signed(width) | Base::Unsigned(width) => Ty::int(width),
        Base::Float(width) => Ty::float(width),
        Base::BFloat => Ty::BFLOAT,
        _ => return None,
    };
    matches!(parameter.lanes, 1..=4 | 8 | 16).then(|| scalar.with_lanes(parameter.lanes))
}

struct Call<'a> {
    w: &'a Writer,
    name: &'a str,
    /// As many as there are arguments, unless the name is a plain one.
    parameters: Vec<Parameter<'a>>,
    arguments: Vec<Val>,
    result: Ty,
}

impl Call<'_> {
    fn check_mangling(&self) -> Result<()> {
        let agree = |(&parameter, argument): (&Parameter<'_>, &Val)| match number_type(parameter) {
            _ if parameter.indirection > 0 => argument.ty.storage().is_some(),
            Some(ty) => argument.ty == ty,
            None => matches!(parameter.base, Base::Named(_) | Base::Bool),
        };
        let is_alike = self.parameters.len() == self.arguments.len()
            && self.parameters.iter().zip(&self.arguments).all(agree);
        ensure!(is_alike, "its arguments are not what its mangled name says");
        Ok(())
    }

    /// SPIR 1.2 passes a sampler's bits.
    fn make_samplers(&mut self) -> Result<()> {
        for (parameter, argument) in self.parameters.iter().zip(&mut self.arguments) {
            if parameter.base == Base::Named("ocl_sampler") && argument.ty == Ty::INT {
                *argument = self.w.coerce(*argument, Ty::Sampler)?;
            }
        }
        Ok(())
    }

    fn arguments<const N: usize>(&self) -> Result<[Val; N]> {
        self.arguments[..].try_into().ok().context(MISMATCH)
    }

    fn is_signed(&self, index: usize) -> bool {
        matches!(self.parameters.get(index), Some(Parameter { base: Base::Signed(_), .. }))
    }

    /// The number that an argument points to, by the mangled name.
    fn pointee(&self, index: usize) -> Result<Ty> {
        let parameter = self.parameters.get(index).filter(|parameter| parameter.indirection == 1);
        parameter.copied().and_then(number_type).context(MISMATCH)
    }

    /// An argument, as a pointer to what the mangled name says.
    fn pointer(&self, index: usize) -> Result<Val> {
        let pointee = self.pointee(index)?;
        self.w.repoint(self.arguments[index], pointee)
    }

    /// An argument that must be a `size_t`.
    fn size(&self, value: Val) -> Result<Val> {
        expect(value.ty == self.w.size_type()).map(|()| value)
    }
}

fn expect(fits: bool) -> Result<()> {
    ensure!(fits, MISMATCH);
    Ok(())
}

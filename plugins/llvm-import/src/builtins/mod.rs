//! OpenCL C's builtin functions.
//!
//! Anyone can declare a function of such a name, so each family checks the types of what it is given.

mod atomics;
mod barriers;
mod conversions;
mod groups;
mod images;
mod math;
mod overloads;
mod relations;
mod unmangled;
mod vectors;
mod work_items;

use anyhow::{Context, Result, bail, ensure};

pub use self::conversions::type_named;
use crate::mangling::{self, Base, Parameter};
use crate::spirv::{Ty, Val, Writer};

/// `None` if the name is not one of the family's.
type Family = fn(&Call<'_>) -> Result<Option<Val>>;

const FAMILIES: [Family; 9] = [
    work_items::translate,
    math::translate,
    images::translate,
    conversions::translate,
    vectors::translate,
    relations::translate,
    barriers::translate,
    atomics::translate,
    groups::translate,
];

/// How the names of builtins begin, those of extensions included, but for those of `math` and `relations`.
/// No driver would link one, so one that no family knows is refused and not imported.
const PREFIXES: [&str; 46] = [
    "__spirv_",
    "amd_",
    "arm_",
    "async_work_group_",
    "atom_",
    "atomic_",
    "barrier",
    "bit_reverse",
    "bitfield_",
    "capture_event_",
    "clock_read_",
    "convert_",
    "create_user_event",
    "dot_",
    "enqueue_",
    "get_default_queue",
    "get_enqueued_",
    "get_fence",
    "get_global_",
    "get_group_id",
    "get_image_",
    "get_local_",
    "get_max_sub_group_size",
    "get_num_",
    "get_sub_group_",
    "get_work_dim",
    "intel_",
    "is_valid_event",
    "is_valid_reserve_id",
    "mem_fence",
    "ndrange_",
    "prefetch",
    "qcom_",
    "read_image",
    "read_mem_fence",
    "release_event",
    "retain_event",
    "set_user_event_",
    "shuffle",
    "sub_group_",
    "vload",
    "vstore",
    "wait_group_events",
    "work_group_",
    "write_image",
    "write_mem_fence",
];

const MISMATCH: &str = "no such overload of this builtin is translated";

/// Whether a function of this name that has no body is another module's, and no builtin or intrinsic.
pub fn is_import(symbol: &str) -> bool {
    let Some((name, rest)) = mangling::split(symbol) else {
        return !symbol.starts_with("llvm.") && !unmangled::is_builtin(symbol);
    };
    // What cannot be read, such as a reference or a template's argument, is in no builtin's list.
    let list = mangling::parameters(rest);
    match overloads::exists(name, rest, list.as_deref().unwrap_or_default()) {
        Some(exists) => !exists || list.is_none(),
        None => !PREFIXES.iter().any(|prefix| name.starts_with(prefix)),
    }
}

pub fn translate(w: &Writer, symbol: &str, arguments: Vec<Val>, result: Ty) -> Result<Val> {
    let Some((name, rest)) = mangling::split(symbol) else {
        return unmangled::translate(w, symbol, &arguments, result);
    };
    let unknown = || format!("the builtin `{name}` is not translated");
    let call =
        Call { w, name, parameters: mangling::parameters(rest).with_context(unknown)?, arguments, result };
    call.check_mangling()?;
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
        _ => return None,
    };
    matches!(parameter.lanes, 1..=4 | 8 | 16).then(|| scalar.with_lanes(parameter.lanes))
}

struct Call<'a> {
    w: &'a Writer,
    name: &'a str,
    /// As many as there are arguments.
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

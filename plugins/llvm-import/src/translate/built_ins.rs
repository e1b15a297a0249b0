//! Variables that stand for SPIR-V's built-ins, as SYCL front ends declare them.

use anyhow::{Result, bail, ensure};
use spvforge_plugin_api::grammar::{BuiltIn, StorageClass};

use super::{MAX_DEPTH, Translator};
use crate::llvm::{Opcode, Value, ValueKind};
use crate::spirv::{BUILT_IN_PREFIX, Val};

/// Such a name means something to SPIR-V, and no other module defines it.
const RESERVED_PREFIX: &str = "__spirv_";

impl Translator<'_> {
    /// Whether the variable is anything but plain memory.
    pub(super) fn is_spirvs(&self, variable: Value) -> Result<bool> {
        let name = variable.name();
        Ok(name.starts_with(BUILT_IN_PREFIX)
            || name.starts_with(RESERVED_PREFIX) && variable.is_declaration()
            || self.requested_built_in(variable)?.is_some())
    }

    /// It is made at its first use, since front ends declare more than a device may have.
    pub(super) fn define_built_in(&self, variable: Value) -> Result<Val> {
        let name = variable.name();
        let named = name.strip_prefix(BUILT_IN_PREFIX).and_then(BuiltIn::from_name);
        let Some(built_in) = self.requested_built_in(variable)?.or(named) else {
            ensure!(!name.starts_with(RESERVED_PREFIX), "the variable `{name}` is not translated");
            bail!("SPIR-V cannot refer to `{name}` here")
        };
        let is_unset = variable.initializer().is_none_or(|value| value.kind() == ValueKind::Undefined);
        ensure!(is_unset, "the built-in `{name}` cannot have an initializer");
        let defined = self.w.built_in(built_in, self.types.lower(variable.value_type())?)?;
        let held = defined.pointer_parts()?.1;
        ensure!(self.types.lower(variable.value_type())? == held, "the built-in `{name}` must be {held}");
        self.variables.borrow_mut().insert(variable, defined);
        Ok(defined)
    }

    /// An operand that may be read through. Drivers can only load a built-in whole, so any other way to read one
    /// goes through a private copy.
    pub(super) fn readable(&self, operand: Value) -> Result<Val> {
        let (w, value) = (self.w, self.value(operand)?);
        if value.ty.storage() != Some(StorageClass::Input) {
            return Ok(value);
        }
        let base = |pointer: &Value| {
            let derives =
                matches!(pointer.opcode(), Opcode::GetElementPtr | Opcode::BitCast | Opcode::AddrSpaceCast);
            derives.then(|| pointer.operand(0))
        };
        let mut way: Vec<Value> = std::iter::successors(Some(operand), base).take(MAX_DEPTH).collect();
        let Some(variable) = way.pop().filter(|root| root.kind() == ValueKind::Variable) else {
            bail!("a built-in is read through an address that is chosen at run time")
        };
        let variable = self.value(variable)?;
        let held = variable.pointer_parts()?.1;
        let copy = w.local_variable(held, None);
        w.store(copy, w.load(held, variable, &[])?, &[])?;
        let mut steps = way.into_iter().rev().filter(|step| step.opcode() == Opcode::GetElementPtr);
        steps.try_fold(copy, |base, step| self.element_pointer(step, base))
    }
}

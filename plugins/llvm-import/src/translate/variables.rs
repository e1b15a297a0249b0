//! Variables of the module, each after those that its initializer names.

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::FxHashSet;
use spvforge_plugin_api::grammar::{Decoration, StorageClass};

use super::Translator;
use super::integers::width_of;
use super::types::{packed_bytes, storage_class};
use crate::llvm::{TypeKind, Value, ValueKind};
use crate::spirv::{Ty, Val};

impl Translator<'_> {
    pub(super) fn define_variables(&self) -> Result<()> {
        let is_llvms_own =
            |variable: &Value| variable.name().starts_with("llvm.") || variable.section() == "llvm.metadata";
        let mut seen = FxHashSet::default();
        for root in self.llvm.variables().filter(|variable| !is_llvms_own(variable)) {
            // The flag says that the constant's operands are done.
            let mut pending = vec![(root, false)];
            while let Some((constant, is_ready)) = pending.pop() {
                if is_ready {
                    let defined = self.define_variable(constant).and_then(|()| self.w.check());
                    defined.with_context(|| format!("in variable `{}`", constant.name()))?;
                } else if constant.kind() != ValueKind::Function && seen.insert(constant) {
                    pending.extend((constant.kind() == ValueKind::Variable).then_some((constant, true)));
                    pending.extend(constant.operands().map(|operand| (operand, false)));
                }
            }
        }
        Ok(())
    }

    fn define_variable(&self, variable: Value) -> Result<()> {
        if self.is_spirvs(variable)? {
            return Ok(());
        }
        ensure!(!variable.is_thread_local(), "OpenCL has no thread-local variables");
        ensure!(
            !(variable.is_initialized_elsewhere() && variable.is_read_only()) || variable.is_declaration(),
            "a constant's initializer is its value in SPIR-V, so it cannot be `externally_initialized`"
        );
        let TypeKind::Pointer { address_space, .. } = variable.ty().kind() else { bail!("it is no pointer") };
        let storage = match storage_class(address_space)? {
            // LLVM's optimiser puts its tables there. They are read through their own storage class.
            StorageClass::Function if variable.is_read_only() => StorageClass::UniformConstant,
            StorageClass::Function | StorageClass::Generic | StorageClass::Input => {
                bail!("a variable of the module must be in the global, constant or local address space")
            }
            storage => storage,
        };
        let held = self.inference.held_type(variable, variable.value_type())?;
        let initializer = match variable.initializer() {
            Some(value) if value.kind() != ValueKind::Undefined => {
                Some(self.w.in_constant(|| self.contents(value, held))?)
            }
            Some(_) if storage != StorageClass::Workgroup => Some(self.w.zero(held)),
            _ => None,
        };
        let defined = self.w.global_variable(storage, held, initializer);
        if variable.is_read_only() {
            self.w.decorate(defined.id, Decoration::Constant, &[]);
        }
        self.align(defined, variable.alignment().into());
        self.publish(variable, defined.id);
        self.decorate_variable(variable, defined)?;
        self.carry_attachments(variable, defined.id);
        self.variables.borrow_mut().insert(variable, defined);
        Ok(())
    }

    /// A constant as memory holds it.
    fn contents(&self, value: Value, held: Ty) -> Result<Val> {
        if packed_bytes(value.ty()).is_none() {
            return self.value_as(value, held);
        }
        let width = width_of(value.ty());
        let bit = |place: u32| {
            value.element(place / width).and_then(Value::bits).map_or(0, |lane| lane >> (place % width) & 1)
        };
        let byte = |index: u32| {
            self.w
                .constant(Ty::BYTE, (0..8).map(|place| bit(index * 8 + place) << place).sum::<u128>() as u64)
        };
        Ok(self.w.composite(held, &(0..held.lanes()).map(byte).collect::<Vec<_>>()))
    }

    /// States an alignment that the pointee's type does not give.
    pub(super) fn align(&self, pointer: Val, alignment: u64) {
        let is_news = |held| alignment.is_power_of_two() && alignment > self.w.layout_of(held).alignment;
        if pointer.ty.pointee().is_some_and(is_news) {
            self.w.decorate(pointer.id, Decoration::Alignment, &[alignment.min(1 << 31) as u32]);
        }
    }
}

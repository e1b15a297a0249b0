//! Calls of functions, builtins and intrinsics.

use anyhow::{Context, Result, bail, ensure};

use super::integers::width_of;
use super::{MAX_DEPTH, Translator};
use crate::llvm::{Place, Value, ValueKind};
use crate::spirv::{Ty, Val};
use crate::{builtins, intrinsics};

/// The function behind any casts and aliases.
pub fn called_function(call: Value) -> Result<Value> {
    let mut callee = call.callee();
    for _ in 0..MAX_DEPTH {
        callee = super::inference::uncast(callee);
        match callee.kind() {
            ValueKind::Function => return Ok(callee),
            ValueKind::Alias => callee = callee.operand(0),
            _ => break,
        }
    }
    bail!("OpenCL has no indirect calls and no inline assembly")
}

impl Translator<'_> {
    pub(super) fn call(&self, call: Value) -> Result<Val> {
        let callee = called_function(call)?;
        let name = callee.name();
        if !callee.is_declaration() || builtins::is_import(&name) {
            return self.call_function(call, callee);
        }
        match name.strip_prefix("llvm.") {
            Some(name) => self.call_intrinsic(call, name),
            None => self.call_builtin(call, callee, &name),
        }
    }

    fn call_function(&self, call: Value, callee: Value) -> Result<Val> {
        let signature = self.signature(callee)?;
        ensure!(call.called_type() == callee.value_type(), "`{}` is of another type", callee.name());
        let arguments =
            call.arguments().zip(&*signature.parameters).map(|(argument, &ty)| self.value_as(argument, ty));
        Ok(self.w.call(signature.id, signature.result, &arguments.collect::<Result<Vec<_>>>()?))
    }

    fn call_intrinsic(&self, call: Value, name: &str) -> Result<Val> {
        if name.starts_with("var.annotation") || name.starts_with("ptr.annotation") {
            self.annotate_place(call.operand(0), call.operand(1));
        }
        if intrinsics::is_hint(name) {
            return Ok(self
                .types
                .lower(call.ty())
                .ok()
                .filter(|&ty| ty != Ty::Void)
                .map_or(Val::VOID, |ty| self.w.zero(ty)));
        }
        if intrinsics::is_identity(name) {
            return self.value(call.arguments().next().context("it has no operand")?);
        }
        if ["vector.reduce.fadd.", "experimental.constrained.f"].iter().any(|start| name.starts_with(start)) {
            self.note_sum(self.llvm.fast_math(call)?);
        }
        let (modes, arguments): (Vec<_>, Vec<_>) =
            call.arguments().partition(|one| one.kind() == ValueKind::Metadata);
        let widths: Vec<u32> = arguments.iter().map(|argument| width_of(argument.ty())).collect();
        let result_width = width_of(call.ty());
        ensure!(
            widths.iter().all(|&width| width <= 64) && result_width <= 64,
            "this is not translated above 64 bits"
        );
        let alignment =
            |index| call.attribute(Place::Parameter(index), "align").unwrap_or(1).min(1 << 31) as u32;
        intrinsics::translate(&intrinsics::Call {
            w: self.w,
            name,
            arguments: arguments.iter().map(|&argument| self.readable(argument)).collect::<Result<_>>()?,
            modes: modes.into_iter().filter_map(Value::metadata_text).collect(),
            pointers: &|index| self.pointers_in(arguments[index]),
            widths,
            result: self.type_of(call)?,
            result_width,
            alignment: &alignment,
            is_frozen: self.frozen.contains(&call),
        })
    }
}

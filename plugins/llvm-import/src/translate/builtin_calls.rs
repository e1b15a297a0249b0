//! Prepares the arguments of a builtin, and delivers its result.

use anyhow::{Context, Result, ensure};
use spvforge_plugin_api::grammar::{Decoration, Op, StorageClass};

use super::Translator;
use super::annotations::string_at;
use super::calls::called_function;
use super::inference::pointed_at;
use super::integers::width_of;
use crate::builtins::{self, Declared, friendly};
use crate::llvm::{Opcode, Place, Value, ValueKind};
use crate::spirv::{Origin, Ty, Val, extension};

impl Translator<'_> {
    pub(super) fn call_builtin(&self, call: Value, callee: Value, symbol: &str) -> Result<Val> {
        let is_whole = |value: Value| matches!(width_of(value.ty()), 0 | 1 | 8 | 16 | 32 | 64);
        ensure!(is_whole(call) && call.arguments().all(is_whole), "no builtin has integers of such a width");
        let instruction = friendly::instruction_name(symbol);
        // What is passed in memory. SYCL's `half` and `bfloat16` are classes around a number.
        let copied = |place: usize, attribute| {
            let ty = [call, callee]
                .iter()
                .find_map(|one| one.type_attribute(Place::Parameter(place), attribute))?;
            let is_wrapper = |ty: &Ty| matches!(ty, Ty::Struct(inner) if inner.members.len() == 1);
            let is_kept = instruction.is_none_or(|name| name == "SpecConstantComposite");
            Some(
                self.types
                    .in_memory(ty)
                    .map(|ty| ty.leading_parts().find(|part| is_kept || !is_wrapper(part)).unwrap_or(ty)),
            )
        };
        let returned = copied(0, "sret").transpose()?;
        let argument = |(place, argument)| match copied(place, "byval") {
            Some(ty) if builtins::enqueue::has_plain(symbol) => {
                self.w.coerce(self.readable(argument)?, Ty::pointer(StorageClass::Function, ty?))
            }
            Some(ty) => self.w.load(ty?, self.readable(argument)?, &[]),
            None => self.builtin_argument(argument, symbol),
        };
        let arguments =
            call.arguments().enumerate().skip(returned.iter().len()).map(argument).collect::<Result<_>>()?;
        let result = returned.map_or_else(|| self.type_of(call), Ok)?;
        let value = match friendly::is_reserved(symbol) {
            true => friendly::translate(
                self.w,
                symbol,
                arguments,
                result,
                instruction.and_then(|name| self.declared(name)),
            )?,
            false => builtins::translate(self.w, symbol, arguments, result)?,
        };
        // Nothing may have told what an opaque pointer is.
        let is_address = value.ty.storage().is_some() || value.ty.is_handle();
        let is_kept = result == Ty::Void && value.ty == Ty::Void || result.storage().is_some() && is_address;
        let value = if is_kept {
            value
        } else {
            self.w.coerce(value, result).context("the builtin has another result")?
        };
        if returned.is_some() { self.w.store(self.operand(call, 0)?, value, &[]) } else { Ok(value) }
    }

    fn declared(&self, name: &str) -> Option<Declared> {
        let host = self.options.host;
        let found = Op::from_name(name).is_none().then(|| host.declared(name))??;
        let (set, operands) = (found.set.map(str::to_owned), host.declared_operands(name));
        Some(Declared { set, number: found.number, has_result: found.has_result, operands })
    }

    fn builtin_argument(&self, argument: Value, symbol: &str) -> Result<Val> {
        let function = pointed_at(argument);
        if function.kind() == ValueKind::Function {
            return Ok(Val { id: self.signature(function)?.id, ty: Ty::Void, origin: Origin::Computed });
        }
        let value = self.readable(argument)?;
        let is_builtins = || {
            argument.opcode() == Opcode::Call && called_function(argument).is_ok_and(Value::is_declaration)
        };
        Ok(match value.ty {
            // It must be made in the block that uses it.
            Ty::SampledImage(_) if is_builtins() && !self.locals.borrow().is_remaking => {
                self.locals.borrow_mut().is_remaking = true;
                let again = self.call(argument);
                self.locals.borrow_mut().is_remaking = false;
                again?
            }
            Ty::Pointer(StorageClass::UniformConstant, _) => value,
            Ty::Pointer(..) if symbol.contains("printf") => {
                self.in_constant_memory(argument)?.unwrap_or(value)
            }
            Ty::Pointer(..) if friendly::is_reserved(symbol) => {
                self.w.in_storage(value, self.storage_of(argument)?)?
            }
            _ => value,
        })
    }

    /// A copy of a constant string where `printf` wants it, unless an extension lets it be anywhere.
    fn in_constant_memory(&self, pointer: Value) -> Result<Option<Val>> {
        let w = self.w;
        let text = string_at(pointer)
            .filter(|_| !w.try_extension(extension::RELAXED_PRINTF))
            .and_then(Value::initializer);
        let Some(text) = text else { return Ok(None) };
        if let Some(&known) = self.variables.borrow().get(&text) {
            return Ok(Some(known));
        }
        let contents = self.value(text)?;
        let copy = w.global_variable(StorageClass::UniformConstant, contents.ty, Some(contents));
        w.decorate(copy.id, Decoration::Constant, &[]);
        self.variables.borrow_mut().insert(text, copy);
        Ok(Some(copy))
    }
}

//! Where narrow types stay: in memory that the host sees, and in a kernel's signatures, images and `printf`.

use spvforge_plugin_api::prelude::*;

use super::Widener;
use crate::support::code::Code;

impl Widener<'_> {
    pub(super) fn widen_signature(&mut self, module: &mut Module, function: Id) -> Result<()> {
        let inst = module.inst(function).to_owned();
        let signature = self.bits.map(module, inst.function_type());
        if signature == inst.function_type() {
            return Ok(());
        }
        let mut parameters = module.parameters(function);
        parameters.retain(|&parameter| self.narrow_types.contains(parameter));
        if self.types.is_kernel {
            for parameter in
                parameters.into_iter().filter(|_| !module.entry_block(function).is_none()).collect::<Vec<_>>()
            {
                let ty = module.ty(parameter);
                self.check_size(module, &inst, ty)?;
                let wide = self.widen_value(&mut self.style.at_start(module, function), parameter, ty);
                self.wide.insert(parameter, wide);
            }
            return Ok(());
        }
        if module.has_decoration(function, Decoration::LinkageAttributes) {
            return Err(self.refusal(
                module,
                &inst,
                "the signature of a function that is linked cannot change",
            ));
        }
        let ty = self.bits.map(module, inst.ty);
        module.update(function, Op::Function, ty, &[signature], &inst.literals);
        for parameter in parameters {
            let inst = module.inst(parameter).to_owned();
            self.retype(&mut self.style.before(module, parameter), &inst);
        }
        Ok(())
    }

    pub(super) fn is_border(&self, module: &Module, inst: &OwnedInst) -> bool {
        match inst.op {
            Op::Load | Op::Store => !self.narrow_types.contains(inst.pointer()),
            _ if !self.types.is_kernel => false,
            Op::ExtInst => {
                module.import_set(inst.set()) == ExtSet::OpenCl && inst.instruction() == OpenCl::printf.0
            }
            op => matches!(op, Op::FunctionCall | Op::ReturnValue) || op.class() == OpClass::Image,
        }
    }

    /// The instruction keeps its types.
    pub(super) fn cross_border(&mut self, code: &mut Code<'_>, inst: &OwnedInst) -> Result<()> {
        for (index, &arg) in (0..).zip(&inst.args) {
            if let Some(&ty) = self.narrow_types.get(arg) {
                self.check_size(code, inst, ty)?;
                let bits = self.bits_of(code, arg);
                // A kernel may have narrow constants, but a shader that only stores the type may not.
                let narrow = if self.types.is_kernel && code.is_global(arg) {
                    arg
                } else {
                    self.narrow_value(code, bits, ty)
                };
                code.set_arg(inst.id, index, narrow);
            }
        }
        if self.narrow_types.contains(inst.id) {
            self.check_size(code, inst, inst.ty)?;
            let wide =
                self.widen_value(&mut self.style.at(code, At::After(inst.id), inst.id), inst.id, inst.ty);
            self.wide.insert(inst.id, wide);
        }
        Ok(())
    }

    fn check_size(&self, module: &Module, inst: &OwnedInst, ty: Id) -> Result<()> {
        self.types.allow_split(module, ty).map_err(|cause| self.refusal(module, inst, cause))
    }

    pub(super) fn widen_value(&mut self, code: &mut Code<'_>, narrow: Id, ty: Id) -> Id {
        let wide_type = self.bits.map(code, ty);
        let wide = match code.numeric(ty) {
            _ if wide_type == ty => return narrow,
            Some(shape) if shape.kind == Kind::Int => code.convert(Op::UConvert, wide_type, narrow),
            Some(shape) if self.types.is_kernel => {
                let shorts = code.unsigned_type(16, shape.lanes);
                let bits = code.bitcast(shorts, narrow);
                code.convert(Op::UConvert, wide_type, bits)
            }
            // Converting is all that a shader can do with a half that it only stores.
            Some(shape) => {
                let floats = code.floats_type(shape.lanes);
                let float = code.convert(Op::FConvert, floats, narrow);
                let bits = self.round(code, float, None);
                self.notes.floats.insert(bits, float);
                bits
            }
            None => self.by_parts(code, narrow, ty, wide_type, Self::widen_value),
        };
        self.notes.narrow.insert(wide, narrow);
        wide
    }

    pub(super) fn narrow_value(&mut self, code: &mut Code<'_>, wide: Id, ty: Id) -> Id {
        if let Some(&narrow) =
            self.notes.narrow.get(wide).filter(|&&narrow| code.ty(narrow) == ty && !code.is_global(wide))
        {
            return narrow;
        }
        match code.numeric(ty) {
            _ if code.ty(wide) == ty => wide,
            Some(shape) if shape.kind == Kind::Int => {
                unfolded(code, if shape.is_signed { Op::SConvert } else { Op::UConvert }, ty, wide)
            }
            Some(shape) if self.types.is_kernel => {
                let shorts = code.unsigned_type(16, shape.lanes);
                let bits = code.convert(Op::UConvert, shorts, wide);
                code.bitcast(ty, bits)
            }
            Some(_) => {
                let float = self.float_of(code, wide);
                unfolded(code, Op::FConvert, ty, float)
            }
            None => self.by_parts(code, wide, ty, ty, Self::narrow_value),
        }
    }

    /// Converts each part of a value whose type in the input is `ty`, into a value of type `into`.
    fn by_parts(
        &mut self,
        code: &mut Code<'_>,
        whole: Id,
        ty: Id,
        into: Id,
        convert: fn(&mut Self, &mut Code<'_>, Id, Id) -> Id,
    ) -> Id {
        let count = code.part_count(ty).unwrap_or(0);
        let part = |index| {
            let (part_type, part) =
                (code.part_type(ty, index).unwrap_or_default(), code.extract(whole, &[index]));
            convert(self, code, part, part_type)
        };
        let parts: Args = (0..count).map(part).collect();
        code.construct(into, &parts)
    }
}

/// A conversion that gives no narrow constant, even of a wide one.
fn unfolded(code: &mut Code<'_>, op: Op, ty: Id, value: Id) -> Id {
    let wide_type = code.ty(value);
    let operand = code.undef(wide_type);
    let conversion = code.convert(op, ty, operand);
    code.set(conversion, Operand::Operand, value);
    conversion
}

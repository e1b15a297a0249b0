//! Signatures, bodies and control flow.

use std::rc::Rc;

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::grammar::{Decoration, FunctionControl, FunctionParameterAttribute, Op};

use super::Translator;
use super::integers::width_of;
use crate::llvm::{Place, TypeKind, Value};
use crate::spirv::{Kind, Origin, Ty, Val};

#[derive(Clone)]
pub struct Signature {
    pub id: u32,
    pub result: Ty,
    pub parameters: Rc<[Ty]>,
}

impl Signature {
    /// What decorations of the result go on.
    fn returned(&self) -> Val {
        Val { id: self.id, ty: self.result, origin: Origin::Computed }
    }
}

/// What is known within one function.
#[derive(Default)]
pub struct Locals {
    pub values: FxHashMap<Value, Val>,
    /// The constant expressions that the current block has worked out.
    pub expressions: FxHashMap<Value, Val>,
    /// The current block's instructions whose poison LLVM does not allow.
    pub fatal_poison: FxHashSet<Value>,
    pub is_in_entry_block: bool,
    /// Whether a sampled image is being made again.
    pub is_remaking: bool,
    pub has_uncontracted_sum: bool,
}

impl Translator<'_> {
    /// A function that another module defines is declared on the way.
    pub(super) fn signature(&self, function: Value) -> Result<Signature> {
        if let Some(known) = self.signatures.borrow().get(&function) {
            return Ok(known.clone());
        }
        let TypeKind::Function { result, is_variadic: false } = function.value_type().kind() else {
            anyhow::bail!("`{}` takes a variable number of arguments", function.name());
        };
        let signature = Signature {
            id: self.w.new_id(),
            result: self.inference.value_type(function, result)?,
            parameters: function
                .parameters()
                .map(|parameter| self.type_of(parameter))
                .collect::<Result<_>>()?,
        };
        if function.is_declaration() {
            let parameters = self.w.declare_function(signature.id, signature.result, &signature.parameters);
            self.describe(function, &signature, &parameters)?;
            self.publish(function, signature.id);
            self.decorate_function(function, signature.returned())?;
            self.carry_function(function, signature.id);
        }
        self.signatures.borrow_mut().insert(function, signature.clone());
        Ok(signature)
    }

    pub(super) fn define_function(&self, function: Value) -> Result<()> {
        let (w, signature) = (self.w, self.signature(function)?);
        let has = |name| function.attribute(Place::Function, name).is_some();
        let control = match (has("noinline"), has("alwaysinline")) {
            (true, _) => FunctionControl::DontInline,
            (_, true) => FunctionControl::Inline,
            _ => FunctionControl::None,
        };
        let parameters = w.begin_function(signature.id, control, signature.result, &signature.parameters);
        self.describe(function, &signature, &parameters)?;
        self.locals
            .replace(Locals { values: function.parameters().zip(parameters).collect(), ..Locals::default() });
        self.define_body(function, signature.returned())?;
        w.end_function();
        if self.locals.take().has_uncontracted_sum {
            self.mark_uncontracted(signature.id);
        }
        if function.is_kernel() {
            self.add_entry_point(function, &signature)?;
        } else {
            self.publish(function, signature.id);
            self.carry_function(function, signature.id);
        }
        self.decorate_function(function, signature.returned())?;
        w.check()
    }

    fn add_entry_point(&self, kernel: Value, body: &Signature) -> Result<()> {
        let (w, name) = (self.w, kernel.name());
        ensure!(!name.is_empty(), "a kernel needs a name");
        let (mut id, linkage) = (body.id, self.linkage(kernel));
        // A kernel may be called and linked, and an entry point may not.
        if self.inference.is_called(kernel) || linkage.is_some() {
            linkage.into_iter().for_each(|linkage| self.link(body.id, &name, linkage));
            w.name(body.id, &format!("{name}.body"));
            self.carry_attributes(kernel, body.id);
            id = w.new_id();
            let parameters = w.begin_function(id, FunctionControl::None, Ty::Void, &body.parameters);
            self.describe(kernel, &Signature { id, ..body.clone() }, &parameters)?;
            w.begin_block(w.new_id());
            w.call(body.id, Ty::Void, &parameters);
            w.effect(Op::Return, &[]);
            w.end_function();
        }
        w.name(id, &name);
        w.add_kernel(id, name);
        self.carry_function(kernel, id);
        Ok(())
    }

    /// Turns the attributes of the result and the parameters into decorations.
    fn describe(&self, function: Value, signature: &Signature, parameters: &[Val]) -> Result<()> {
        use FunctionParameterAttribute as A;
        const OF_INTEGERS: &[(&str, A)] = &[("zeroext", A::Zext), ("signext", A::Sext)];
        const OF_POINTERS: &[(&str, A)] = &[
            ("byval", A::ByVal),
            ("sret", A::Sret),
            ("noalias", A::NoAlias),
            ("nocapture", A::NoCapture),
            ("readonly", A::NoWrite),
        ];
        let decorate = |id, place, attributes: &[(&str, A)]| {
            for (_, attribute) in
                attributes.iter().filter(|(name, _)| function.attribute(place, name).is_some())
            {
                self.w.decorate(id, Decoration::FuncParamAttr, &[attribute.0]);
            }
        };
        if signature.result.is(Kind::Int) {
            decorate(signature.id, Place::Result, OF_INTEGERS);
        }
        for (index, &parameter) in parameters.iter().enumerate() {
            let place = Place::Parameter(index);
            match parameter.ty {
                Ty::Pointer(..) => decorate(parameter.id, place, OF_POINTERS),
                ty if ty.is(Kind::Int) => decorate(parameter.id, place, OF_INTEGERS),
                _ => {}
            }
            if function.attribute(place, "byval").is_some() {
                self.align(parameter, function.attribute(place, "align").unwrap_or(0));
            }
        }
        self.decorate_parameters(function, parameters)
    }

    /// The host need not know that the spare bits of an odd width are zero.
    pub(super) fn clear_spare_bits(&self, kernel: Value) -> Result<()> {
        for parameter in kernel.parameters().filter(|parameter| width_of(parameter.ty()) > 1) {
            let value = self.unpacked(parameter.ty(), self.value(parameter)?)?;
            self.locals.borrow_mut().values.insert(parameter, value);
        }
        Ok(())
    }
}

//! `!spirv.Decorations` and its kin. A decoration is translated or refused, unless it is known to be a mere hint.

use anyhow::{Context, Result, anyhow, bail, ensure};
use spvforge_plugin_api::grammar::{
    BuiltIn, Decoration, Enumerant, FPFastMathMode, FunctionParameterAttribute, LinkageType, Op, OperandKind,
    OperandSpec,
};
use spvforge_plugin_api::metadata::Metadata;

use super::carry::converted;
use super::{Translator, quoted};
use crate::llvm::{FastMath, Opcode, Place, Value, ValueKind};
use crate::spirv::{Kind, Made, Val};

const DECORATIONS: &str = "spirv.Decorations";
const PARAMETER_DECORATIONS: &str = "spirv.ParameterDecorations";
const CACHE_HINTS: &str = "spirv.DecorationCacheControlINTEL";

/// One decoration that metadata asks for.
struct Request {
    decoration: Decoration,
    operands: Vec<Metadata>,
}

impl Request {
    fn all(list: Metadata) -> Result<Vec<Self>> {
        let request = |node: &Metadata| match node {
            Metadata::Node(operands) => {
                let (first, rest) = operands.split_first()?;
                Some(Self { decoration: Decoration(word(first)?), operands: rest.to_vec() })
            }
            _ => None,
        };
        let requests =
            if let Metadata::Node(nodes) = &list { nodes.iter().map(request).collect() } else { None };
        requests.with_context(|| format!("{} is no list of decorations", quoted(&list)))
    }

    /// Its operand, if that is one number.
    fn literal(&self) -> Option<u32> {
        if let [only] = &self.operands[..] { word(only) } else { None }
    }

    /// Leaves out what only promises, permits or advises.
    fn drop_or_refuse(&self) -> Result<()> {
        use Decoration as D;
        const HINTS: [D; 19] = [
            D::Aliased,
            D::Alignment,
            D::Binding,
            D::DescriptorSet,
            D::CacheControlLoadINTEL,
            D::CacheControlStoreINTEL,
            D::Constant,
            D::FPFastMathMode,
            D::MaxByteOffset,
            D::NoSignedWrap,
            D::NoUnsignedWrap,
            D::NonReadable,
            D::NonWritable,
            D::RelaxedPrecision,
            D::Restrict,
            D::Uniform,
            D::UniformId,
            D::UserSemantic,
            D::UserTypeGOOGLE,
        ];
        let Self { decoration, operands } = self;
        let operands = quoted(Metadata::Node(operands.clone()));
        ensure!(HINTS.contains(decoration), "the decoration {decoration} {operands} is not translated here");
        Ok(())
    }
}

fn word(operand: &Metadata) -> Option<u32> {
    match *operand {
        Metadata::Integer { width: ..=32, value } => Some(value as u32),
        Metadata::Integer { value, .. } => value.try_into().ok(),
        _ => None,
    }
}

impl Translator<'_> {
    /// Those on an instruction, a variable or a function.
    fn requests(&self, owner: Value) -> Result<Vec<Request>> {
        let mut requests = Vec::new();
        for (name, node) in self.llvm.attachments(owner) {
            match name.as_str() {
                DECORATIONS => requests.extend(Request::all(converted(node))?),
                PARAMETER_DECORATIONS if owner.kind() == ValueKind::Function => {}
                CACHE_HINTS => {}
                _ => ensure!(!name.starts_with("spirv."), "`!{name}` is not translated"),
            }
        }
        Ok(requests)
    }

    pub(super) fn requested_built_in(&self, variable: Value) -> Result<Option<BuiltIn>> {
        let found = self.requests(variable)?.into_iter().find(|one| one.decoration == Decoration::BuiltIn);
        found.map(|request| request.literal().map(BuiltIn).context("BuiltIn takes one number")).transpose()
    }

    /// An annotation or an extension's decoration is written as the grammar says, if the user allows it.
    fn pass_on(&self, id: u32, request: &Request) -> Result<()> {
        let known = Decoration::KIND.enumerant(request.decoration.0);
        let is_vendors = |one: &Enumerant| one.min_version().is_none() && !one.capabilities().is_empty();
        let known = known.filter(|one| is_vendors(one) || request.decoration == Decoration::UserSemantic);
        // spirv-val takes no decoration twice, and cannot read the operand of this one.
        let is_valid = |words: &Vec<u32>| match request.decoration {
            Decoration::UserSemantic => true,
            decoration => {
                decoration != Decoration::InitModeALTERA && !self.w.contradicts(id, decoration, words)
            }
        };
        let Some(words) =
            known.and_then(|known| self.plain_operands(known, &request.operands)).filter(is_valid)
        else {
            return request.drop_or_refuse();
        };
        if let Err(lack) = self.w.enable_value(Decoration::KIND, request.decoration.0) {
            return request.drop_or_refuse().map_err(|refusal| anyhow!("{refusal}: {lack}"));
        }
        self.w.decorate(id, request.decoration, &words);
        Ok(())
    }

    fn plain_operands(&self, known: Enumerant, operands: &[Metadata]) -> Option<Vec<u32>> {
        let words = |(spec, operand): (&OperandSpec, &Metadata)| match (spec.kind, operand) {
            (OperandKind::LiteralString, Metadata::Text(text)) => Some(self.w.string(text)),
            (OperandKind::LiteralInteger, _) => Some(vec![word(operand)?]),
            (kind, _) => Some(vec![kind.enumerant(word(operand)?)?.value()]),
        };
        let all = known.parameters().iter().zip(operands).map(words).collect::<Option<Vec<_>>>()?;
        (known.parameters().len() == operands.len()).then(|| all.concat())
    }

    /// `made` is the instruction that gives `result`, unless that is an older value or a constant.
    pub(super) fn decorate_result(&self, instruction: Value, result: Val, made: Option<Made>) -> Result<()> {
        use Decoration as D;
        let (op, mut stated_flags) = (made.map_or(Op::Nop, |made| made.op), None);
        let is_to_integer = matches!(op, Op::ConvertFToS | Op::ConvertFToU);
        let rounds = is_to_integer || matches!(op, Op::FConvert | Op::ConvertSToF | Op::ConvertUToF);
        let may_saturate = is_to_integer || matches!(op, Op::SConvert | Op::UConvert);
        let may_wrap = matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical);
        for request in self.requests(instruction)? {
            match (request.decoration, request.literal()) {
                _ if instruction.opcode() == Opcode::Alloca => self.decorate_memory(result, &request)?,
                (D::FPRoundingMode, Some(mode @ 0..4)) if rounds => {
                    self.w.decorate(result.id, D::FPRoundingMode, &[mode]);
                }
                (D::SaturatedConversion, _) if may_saturate => {
                    self.w.decorate(result.id, D::SaturatedConversion, &[]);
                }
                (promise @ (D::NoSignedWrap | D::NoUnsignedWrap), _) if may_wrap => {
                    self.promise_no_wrap(result, promise);
                }
                (D::FPFastMathMode, Some(bits)) => {
                    let flags = *stated_flags.insert(super::floats::flags_of(FPFastMathMode(bits)));
                    self.note_sum(flags);
                }
                (D::NoContraction, _) => self.note_sum(FastMath::default()),
                (D::Alignment, Some(bytes)) if made.is_some() => self.align(result, bytes.into()),
                _ if made.is_some() => self.pass_on(result.id, &request)?,
                _ => request.drop_or_refuse()?,
            }
        }
        made.map_or(Ok(()), |made| self.mark_fast_math(instruction, made, stated_flags))
    }

    pub(super) fn decorate_variable(&self, variable: Value, defined: Val) -> Result<()> {
        self.requests(variable)?.iter().try_for_each(|request| match request.decoration {
            Decoration::LinkageAttributes => self.relink(variable, defined.id, request),
            Decoration::Constant => {
                self.w.decorate(defined.id, Decoration::Constant, &[]);
                Ok(())
            }
            _ => self.decorate_memory(defined, request),
        })
    }

    /// `result` has the function's id and the type that it returns.
    pub(super) fn decorate_function(&self, function: Value, result: Val) -> Result<()> {
        self.requests(function)?.iter().try_for_each(|request| match request.decoration {
            Decoration::LinkageAttributes => self.relink(function, result.id, request),
            Decoration::FuncParamAttr => self.add_attribute(function, Place::Result, result, request),
            _ => self.pass_on(result.id, request),
        })
    }

    pub(super) fn decorate_parameters(&self, function: Value, parameters: &[Val]) -> Result<()> {
        let Some(node) = self.llvm.attachment(function, PARAMETER_DECORATIONS) else {
            return Ok(());
        };
        let lists = match converted(node) {
            Metadata::Node(lists) if lists.len() <= parameters.len() => lists,
            _ => bail!("`!{PARAMETER_DECORATIONS}` must hold a list for each parameter"),
        };
        for (index, (list, &parameter)) in lists.into_iter().zip(parameters).enumerate() {
            Request::all(list)?.iter().try_for_each(|request| match request.decoration {
                Decoration::FuncParamAttr => {
                    self.add_attribute(function, Place::Parameter(index), parameter, request)
                }
                _ if parameter.ty.storage().is_some() => self.decorate_memory(parameter, request),
                _ => self.pass_on(parameter.id, request),
            })?;
        }
        Ok(())
    }

    /// Of a variable, or a parameter that is a pointer.
    fn decorate_memory(&self, pointer: Val, request: &Request) -> Result<()> {
        use Decoration as D;
        match (request.decoration, request.literal()) {
            (D::Volatile | D::Coherent | D::Restrict | D::Aliased, _) => {
                self.w.decorate(pointer.id, request.decoration, &[]);
            }
            (D::Alignment, Some(bytes)) => self.align(pointer, bytes.into()),
            _ => self.pass_on(pointer.id, request)?,
        }
        Ok(())
    }

    fn add_attribute(&self, function: Value, place: Place, value: Val, request: &Request) -> Result<()> {
        use FunctionParameterAttribute as A;
        match request.literal().map(A) {
            Some(A::Zext | A::Sext) if value.ty.is(Kind::Int) => {}
            // Only LLVM's own attribute says how much is copied.
            Some(A::ByVal) if function.attribute(place, "byval").is_some() => {}
            Some(A::Sret | A::NoAlias | A::NoCapture | A::NoWrite | A::NoReadWrite)
                if value.ty.storage().is_some() && matches!(place, Place::Parameter(_)) => {}
            Some(A::ByVal) | None => return request.drop_or_refuse(),
            // These are promises, or say nothing of this type.
            Some(_) => return Ok(()),
        }
        self.w.decorate(value.id, Decoration::FuncParamAttr, request.literal().as_slice());
        Ok(())
    }

    fn relink(&self, global: Value, id: u32, request: &Request) -> Result<()> {
        let [Metadata::Text(name), linkage] = &request.operands[..] else { return request.drop_or_refuse() };
        let is_kernel = global.kind() == ValueKind::Function && global.is_kernel();
        match (word(linkage).map(LinkageType), global.is_declaration()) {
            (Some(LinkageType::Import), true) => self.link(id, name, LinkageType::Import),
            // Its entry point has that name.
            (Some(LinkageType::Export), false) if is_kernel && *name == global.name() => {}
            (Some(linkage @ (LinkageType::Export | LinkageType::LinkOnceODR)), false) if !is_kernel => {
                self.link(id, name, linkage);
            }
            _ => request.drop_or_refuse()?,
        }
        Ok(())
    }
}

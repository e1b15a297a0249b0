//! The instruction sets that only describe: debug information, and clspv's reflection.

use spvforge_ir::grammar::{DebugOp as D, ExtSet, Op, Operands, Quantifier};
use spvforge_ir::{Id, Inst, section};

use crate::context::{Context, kind};
use crate::fault::{Check, fail, require};
use crate::operands::text;
use crate::show::alternatives;
use crate::stages::COMPUTE;
use Field::*;

/// What an operand must be.
#[derive(Clone, Copy)]
enum Field {
    Any,
    Text,
    /// A literal in `OpenCL.DebugInfo.100`, and a constant elsewhere.
    Word,
    /// A constant in every set.
    Size,
    Type,
    Scope,
    Record(&'static [D]),
    Made(&'static [Op]),
    Or(&'static Field, &'static Field),
    /// Or `DebugInfoNone`.
    Maybe(&'static Field),
    /// Stands last, for all remaining operands.
    Rest(&'static Field),
}

const SOURCE: Field = Record(&[D::DebugSource]);
const LOCAL: Field = Record(&[D::DebugLocalVariable]);
const EXPRESSION: Field = Record(&[D::DebugExpression]);
const INLINED_AT: Field = Record(&[D::DebugInlinedAt]);
const TEMPLATE_PARAMETER: Field = Record(&[
    D::DebugTypeTemplateParameter,
    D::DebugTypeTemplateTemplateParameter,
    D::DebugTypeTemplateParameterPack,
]);
const FUNCTION: Field = Made(&[Op::Function]);
const MEMBERS: Field = Rest(&Record(&[
    D::DebugTypeMember,
    D::DebugFunction,
    D::DebugFunctionDeclaration,
    D::DebugTypeInheritance,
]));

fn debug_row(op: D, is_of_shaders: bool) -> &'static [Field] {
    match op {
        D::DebugCompilationUnit => &[Word, Word, SOURCE, Word],
        D::DebugSource | D::DebugSourceContinued => &[Text, Text],
        D::DebugTypeBasic => &[Text, Maybe(&Size), Word],
        D::DebugTypePointer => &[Maybe(&Type), Word, Word],
        D::DebugTypeQualifier => &[Type, Word],
        D::DebugTypeArray => &[Type],
        D::DebugTypeVector => &[Record(&[D::DebugTypeBasic]), Word],
        D::DebugTypeMatrix => &[Record(&[D::DebugTypeVector]), Word],
        D::DebugTypedef => &[Text, Type, SOURCE, Word, Word, Scope],
        D::DebugTypeFunction => &[Word, Or(&Made(&[Op::TypeVoid]), &Maybe(&Type)), Rest(&Maybe(&Type))],
        D::DebugTypeEnum => &[Text, Maybe(&Type), SOURCE, Word, Word, Scope, Size, Word],
        D::DebugTypeComposite => &[Text, Word, SOURCE, Word, Word, Scope, Text, Maybe(&Size), Word, MEMBERS],
        D::DebugTypeMember if is_of_shaders => &[Text, Type, SOURCE, Word, Word, Size, Size, Word],
        D::DebugTypeMember => &[Text, Type, SOURCE, Record(&[D::DebugTypeComposite]), Size, Size],
        D::DebugTypeTemplate => {
            &[Record(&[D::DebugTypeComposite, D::DebugFunction]), Rest(&TEMPLATE_PARAMETER)]
        }
        D::DebugTypeTemplateParameter => &[Text, Maybe(&Type), Any, SOURCE, Word, Word],
        D::DebugGlobalVariable => &[Text, Type, SOURCE, Word, Word, Scope, Text, Any, Word],
        D::DebugFunctionDeclaration => &[Text, Type, SOURCE, Word, Word, Scope, Text, Word],
        D::DebugFunction if is_of_shaders => &[Text, Type, SOURCE, Word, Word, Scope, Text, Word, Word],
        D::DebugFunction => &[Text, Type, SOURCE, Scope, Text, Maybe(&FUNCTION)],
        D::DebugLexicalBlock => &[SOURCE, Word, Word, Scope, Text],
        D::DebugScope => &[Scope, INLINED_AT],
        D::DebugInlinedAt => &[Word, Scope, INLINED_AT],
        D::DebugLocalVariable => &[Text, Type, SOURCE, Word, Word, Scope, Word, Word],
        D::DebugDeclare => {
            &[LOCAL, Made(&[Op::Variable, Op::FunctionParameter, Op::UntypedVariableKHR]), EXPRESSION]
        }
        D::DebugValue => &[LOCAL, Any, EXPRESSION],
        D::DebugOperation => &[Rest(&Word)],
        D::DebugExpression => &[Rest(&Record(&[D::DebugOperation]))],
        D::DebugFunctionDefinition => &[Record(&[D::DebugFunction]), FUNCTION],
        D::DebugLine => &[SOURCE, Word, Word, Word, Word],
        D::DebugEntryPoint => &[Record(&[D::DebugFunction]), Record(&[D::DebugCompilationUnit]), Text, Text],
        D::DebugBuildIdentifier => &[Text, Word],
        D::DebugStoragePath => &[Text],
        _ => &[],
    }
}

// clspv's instructions have no constants in the grammar crate, and these two are named by others.
const KERNEL: Field = Record(&[D(1)]);
const ARGUMENT_INFO: Field = Record(&[D(2)]);

fn reflection_row(name: &str) -> &'static [Field] {
    match name {
        "Kernel" => &[FUNCTION, Text, Word, Word, Text],
        "ArgumentInfo" => &[Text, Text, Word, Word, Word],
        "ArgumentPodStorageBuffer" | "ArgumentPodUniform" | "ArgumentPointerUniform" => {
            &[KERNEL, Word, Word, Word, Word, Word, ARGUMENT_INFO]
        }
        "ConstantDataStorageBuffer" | "ConstantDataUniform" | "ConstantDataPointerPushConstant" => {
            &[Word, Word, Text]
        }
        "ProgramScopeVariablesStorageBuffer" | "ProgramScopeVariablePointerPushConstant" => {
            &[Word, Word, Text]
        }
        "PropertyRequiredWorkgroupSize" | "NormalizedSamplerMaskPushConstant" => &[KERNEL, Rest(&Word)],
        "PrintfInfo" => &[Word, Text, Rest(&Word)],
        "WorkgroupVariableSize" => &[Any, Word],
        _ if name.starts_with("Argument") => &[KERNEL, Word, Word, Word, ARGUMENT_INFO],
        _ if name.starts_with("ImageArgument") => &[KERNEL, Rest(&Word)],
        _ => &[Rest(&Word)],
    }
}

pub(super) fn check(cx: &Context<'_>, id: Id, inst: Inst<'_>, set: ExtSet) -> Check {
    let Some(known) = set.instruction(inst.instruction()) else { return Ok(()) };
    let row = match set {
        ExtSet::ShaderDebugInfo | ExtSet::OpenClDebugInfo => {
            check_place(cx, id, D(known.number()))?;
            debug_row(D(known.number()), set == ExtSet::ShaderDebugInfo)
        }
        ExtSet::ClspvReflection => reflection_row(known.name()),
        _ => return Ok(()),
    };
    let required = known
        .operands()
        .iter()
        .filter(|operand| operand.quantifier == Quantifier::One && operand.kind.is_id());
    require(inst.ext_operands().len() >= required.count(), "an operand is missing")?;
    require(cx.module.op(inst.ty) == Op::TypeVoid, "its type must be void")?;
    if set == ExtSet::ShaderDebugInfo
        && inst.op == Op::ExtInst
        && cx.place(id) != 0
        && !cx.is_before_legalisation()
    {
        let looks_ahead = inst.ext_operands().iter().any(|&operand| cx.place(operand) >= cx.place(id));
        require(!looks_ahead, "only OpExtInstWithForwardRefsKHR may name what is defined later")?;
    }
    let is_literal = |field: &&Field| set == ExtSet::OpenClDebugInfo && matches!(field, Word | Rest(Word));
    let rest = row.last().filter(|field| matches!(field, Rest(_)));
    let fields = row.iter().filter(|field| !is_literal(field)).chain(rest.into_iter().cycle());
    for (&operand, field) in inst.ext_operands().iter().zip(fields) {
        if !fits(cx, set, operand, field) {
            return fail(format!("{} must be {}", cx.name(operand), describe(set, field)));
        }
    }
    if set == ExtSet::ClspvReflection && known.name() == "Kernel" {
        check_kernel(cx, inst.ext_operands())
    } else {
        Ok(())
    }
}

fn check_place(cx: &Context<'_>, id: Id, op: D) -> Check {
    let is_local = matches!(
        op,
        D::DebugScope
            | D::DebugNoScope
            | D::DebugDeclare
            | D::DebugValue
            | D::DebugLine
            | D::DebugNoLine
            | D::DebugFunctionDefinition
    );
    match cx.module.parent(id) {
        section::GLOBALS | section::TRAILER => require(!is_local, "it must be inside a function"),
        _ => require(is_local, "it cannot be inside a function"),
    }
}

fn check_kernel(cx: &Context<'_>, operands: &[Id]) -> Check {
    let &[function, name, ..] = operands else { return Ok(()) };
    let name = text(cx.module.literals(name));
    let is_named = |id: Id| text(&cx.module.literals(id)[1..]) == name;
    require(
        cx.entry_points.of(function).any(|entry| entry.stage == COMPUTE && is_named(entry.id)),
        "it must give the function and the name of a GLCompute entry point",
    )
}

fn fits(cx: &Context<'_>, set: ExtSet, id: Id, field: &Field) -> bool {
    let inst = cx.module.inst(id);
    let is_of_set = matches!(inst.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
        && cx.module.import_set(inst.set()) == set;
    let record = is_of_set.then(|| D(inst.instruction()));
    match field {
        Any => true,
        Text => inst.op == Op::String,
        Word => {
            inst.op == Op::Constant && cx.ty(inst.ty).kind == kind::UNSIGNED && cx.ty(inst.ty).width == 32
        }
        Size => cx.is_constant(id) && cx.ty(inst.ty).is_scalar(kind::INT),
        Type => record.is_some_and(|op| op.name().is_none_or(|name| name.starts_with("DebugType"))),
        Scope => matches!(
            record,
            Some(
                D::DebugCompilationUnit
                    | D::DebugFunction
                    | D::DebugLexicalBlock
                    | D::DebugLexicalBlockDiscriminator
                    | D::DebugTypeComposite
            )
        ),
        Record(ops) => record.is_some_and(|op| ops.contains(&op)),
        Made(ops) => ops.contains(&inst.op),
        Maybe(field) => record == Some(D::DebugInfoNone) || fits(cx, set, id, field),
        Rest(field) => fits(cx, set, id, field),
        Or(a, b) => fits(cx, set, id, a) || fits(cx, set, id, b),
    }
}

fn describe(set: ExtSet, field: &Field) -> String {
    match field {
        Any => "anything".to_owned(),
        Text => "an OpString".to_owned(),
        Word => "an OpConstant of a 32-bit unsigned integer".to_owned(),
        Size => "an integer constant".to_owned(),
        Type => "a debug type".to_owned(),
        Scope => "a lexical scope".to_owned(),
        Record(ops) => format!(
            "a {}",
            alternatives(ops.iter().filter_map(|op| set.instruction(op.0)).map(|known| known.name()))
        ),
        Made(ops) => format!("an {}", alternatives(*ops)),
        Maybe(field) | Rest(field) => describe(set, field),
        Or(a, b) => format!("{} or {}", describe(set, a), describe(set, b)),
    }
}

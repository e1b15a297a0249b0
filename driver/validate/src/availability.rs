//! The capabilities, extensions and versions that the grammar asks for.

use std::fmt::Display;

use rustc_hash::FxHashSet;
use spvforge_ir::grammar::{
    Availability, BuiltIn, Capability, Category, Decoration, GroupOperation, Op, OperandKind,
};
use spvforge_ir::{Id, Needs};

use crate::context::Context;
use crate::fault::{Check, fail};
use crate::operands::{Piece, bits, pieces};
use crate::show::{alternatives, version};

const AMD_BALLOT: &str = "SPV_AMD_shader_ballot";
/// Khronos keeps the opcodes below it for the core, which the grammar has in full.
const FIRST_EXTENSION_OPCODE: u16 = 4096;

/// What has passed already. Modules repeat a few opcodes and enumerants many times.
pub(crate) struct Passed {
    /// By opcode.
    opcodes: Vec<Option<Literals>>,
    enumerants: FxHashSet<(Op, u32, u32)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Literals {
    Plain,
    WithEnumerants,
}

impl Passed {
    pub fn new() -> Self {
        Self {
            opcodes: vec![None; usize::from(Op::GroupNonUniformQuadSwap.0)],
            enumerants: Default::default(),
        }
    }

    #[inline(always)]
    pub fn check(&mut self, cx: &Context<'_>, id: Id, op: Op, literals: &[u32]) -> Check {
        match self.opcodes.get(usize::from(op.0)) {
            Some(Some(Literals::Plain)) => Ok(()),
            Some(Some(_)) if literals.is_empty() => Ok(()),
            _ => self.check_slowly(cx, id, op, literals),
        }
    }

    fn check_slowly(&mut self, cx: &Context<'_>, id: Id, op: Op, literals: &[u32]) -> Check {
        let row = usize::from(op.0);
        self.opcodes.resize(self.opcodes.len().max(row + 1), None);
        if self.opcodes[row].is_none() {
            check_opcode(cx, op)?;
            let has_enumerants = !op.is_known() || op.operands().iter().any(|operand| operand.kind.is_enum());
            self.opcodes[row] = Some(if has_enumerants { Literals::WithEnumerants } else { Literals::Plain });
        }
        let key = match (op, literals) {
            (Op::MemberDecorate, &[_, decoration, ..]) | (Op::Decorate, &[decoration, ..])
                if !takes_enumerant(Decoration(decoration)) =>
            {
                Some((op, decoration, 0))
            }
            (_, &[only]) => Some((op, only, 0)),
            (_, &[first, second]) => Some((op, first, second)),
            _ => None,
        };
        if self.opcodes[row] == Some(Literals::Plain) || key.is_some_and(|key| !self.enumerants.insert(key)) {
            return Ok(());
        }
        pieces(cx.module, id).try_for_each(|piece| match piece {
            Piece::Words(kind, &[mask]) if kind.category() == Category::BitEnum => {
                bits(mask).try_for_each(|bit| check_enumerant(cx, op, kind, bit))
            }
            Piece::Words(kind, &[value]) if kind.is_enum() => check_enumerant(cx, op, kind, value),
            _ => Ok(()),
        })
    }
}

fn takes_enumerant(decoration: Decoration) -> bool {
    let parameters = Decoration::KIND.enumerant(decoration.0).map_or(&[][..], |known| known.parameters());
    parameters.iter().any(|parameter| parameter.kind.is_enum())
}

fn check_opcode(cx: &Context<'_>, op: Op) -> Check {
    let Some(availability) = op.availability() else {
        return cx
            .module
            .vocabulary()
            .opcode(op)
            .map_or(Ok(()), |declared| check_needs(cx, &declared.needs, true, "it"));
    };
    let is_amd_group = (Op::GroupIAddNonUniformAMD..=Op::GroupSMaxNonUniformAMD).contains(&op);
    if !(is_amd_group && cx.has_extension(AMD_BALLOT)) {
        cx.need(op.capabilities(), "it")?;
    }
    if (Op::ImageSparseSampleProjImplicitLod..=Op::ImageSparseSampleProjDrefExplicitLod).contains(&op) {
        return fail("the opcode is reserved");
    }
    // A capability answers for the version and the extension, unless it is older than the opcode.
    let is_vouched_for = !op.capabilities().is_empty() && op != Op::TerminateInvocation;
    check_version(cx, availability, is_vouched_for, "it")
}

fn check_enumerant(cx: &Context<'_>, op: Op, kind: OperandKind, value: u32) -> Check {
    let Some(enumerant) = kind.enumerant(value) else {
        if let Some(declared) = cx.module.vocabulary().enumerant(kind, value) {
            return check_needs(
                cx,
                &declared.needs,
                kind != Capability::KIND,
                format_args!("{kind} {}", declared.name),
            );
        }
        // Languages are registered without an extension.
        if cx.is_newer_than_grammar() || kind == OperandKind::SourceLanguage {
            return Ok(());
        }
        return fail(format!("{value} is no {kind}, and no declared extension could make it one"));
    };
    let is_free = match kind {
        // Front ends declare these in every block of outputs; only a use needs the capability.
        OperandKind::BuiltIn => {
            matches!(BuiltIn(value), BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance)
        }
        OperandKind::GroupOperation => {
            GroupOperation(value) <= GroupOperation::ExclusiveScan && cx.has_extension(AMD_BALLOT)
        }
        _ => {
            matches!(op, Op::Capability | Op::ConditionalCapabilityINTEL | Op::SpecConstantCapabilitiesINTEL)
        }
    };
    let what = format_args!("{kind} {}", enumerant.name());
    if !is_free {
        cx.need(enumerant.capabilities(), what)?;
    }
    if kind == OperandKind::Decoration && Decoration(value) == Decoration::FPRoundingMode && cx.is_vulkan() {
        use Capability as C;
        cx.need(&[C::StorageBuffer16BitAccess, C::StoragePushConstant16, C::StorageInputOutput16], what)?;
    }
    check_version(cx, enumerant.availability(), false, what)
}

/// For what a vendor's grammar declares. Those that a capability lists, it implies.
pub(crate) fn check_needs(
    cx: &Context<'_>,
    needs: &Needs,
    with_capabilities: bool,
    what: impl Display,
) -> Check {
    if with_capabilities {
        cx.need(&needs.capabilities, &what)?;
    }
    if needs.extensions.is_empty() || needs.extensions.iter().any(|name| cx.has_extension(name)) {
        return Ok(());
    }
    fail(format!("{what} needs the extension {}", alternatives(&needs.extensions)))
}

fn check_version(cx: &Context<'_>, known: Availability, is_vouched_for: bool, what: impl Display) -> Check {
    if let Some(last) = known.last_version().filter(|&last| last < cx.module.version()) {
        return fail(format!("{what} exists only up to SPIR-V {}", version(last)));
    }
    let (first, extensions) = (known.first_version(), known.extensions());
    if is_vouched_for
        || first.map_or(extensions.len() == 0, |first| first <= cx.module.version())
        || extensions.clone().any(|name| cx.has_extension(name))
    {
        return Ok(());
    }
    let core = first.map(|first| format!("SPIR-V {}", version(first)));
    let ways = core.into_iter().chain(extensions.map(|name| format!("the extension {name}")));
    fail(format!("{what} needs {}", alternatives(ways)))
}

/// For an instruction that the reader has kept whole, because its opcode or an enumerant that may have parameters is
/// unknown.
#[cold]
pub(crate) fn check_partly_known(cx: &Context<'_>, id: Id) -> Check {
    let words = cx.module.literals(id);
    let Some(op) = words.first().map(|&first| Op(first as u16)).filter(|_| !cx.is_newer_than_grammar())
    else {
        return Ok(());
    };
    let may_be_new = |opcode: u32| {
        u16::try_from(opcode).is_ok_and(|opcode| opcode >= FIRST_EXTENSION_OPCODE && !Op(opcode).is_known())
    };
    match (op, words) {
        (Op::SpecConstantOp, &[_, _, _, inner, ..]) if !may_be_new(inner) => {
            fail(format!("opcode {inner} cannot be specialized"))
        }
        _ if !op.is_known() && !may_be_new(op.0.into()) => {
            fail(format!("no version of SPIR-V has {op}, and extensions begin at {FIRST_EXTENSION_OPCODE}"))
        }
        _ if op.operands().iter().any(|operand| operand.kind.is_enum()) => {
            fail(format!("{op} has an operand that neither SPIR-V nor a declared extension defines"))
        }
        _ => Ok(()),
    }
}

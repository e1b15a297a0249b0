//! Which functions to inline.

use spvforge_plugin_api::CallGraph;
use spvforge_plugin_api::prelude::*;

use crate::support::linkage;

/// LLVM's, in which such thresholds are usually quoted.
const UNITS_FOR_EACH_INSTRUCTION: u64 = 5;

pub(super) struct Policy {
    /// For each function to inline: its size once its own calls are.
    sizes: IdMap<u64>,
}

impl Policy {
    pub fn new(module: &Module, graph: &CallGraph, threshold: u32, force: bool, only_opaque: bool) -> Self {
        let opaque = only_opaque.then(|| opaque_types(module));
        let mut calls = IdMap::<u32>::default();
        for &callee in
            graph.reachable_from(graph.roots()).iter().flat_map(|&function| graph.callees(function))
        {
            *calls.get_or_insert_with(callee, || 0) += 1;
        }
        // Its aliasing scopes hold for one call, and two copies would share them.
        let has_scopes = module.has_capability(Capability::MemoryAccessAliasingINTEL);
        let mut sizes = IdMap::<u64>::default();
        for &function in graph
            .bottom_up()
            .iter()
            .filter(|&&function| calls.contains(function) && !graph.is_recursive(function))
        {
            let inst = module.inst(function);
            let control = inst.function_control();
            if inst.has(flag::FROZEN)
                || opaque.as_ref().is_some_and(|types| !types.contains(inst.function_type()))
                || has_scopes
                || !linkage::may_be_copied(module, function)
                || !force && control.contains(FunctionControl::DontInline)
                || has_meaningful_decoration(module, function)
            {
                continue;
            }
            let Some(own) = own_size(module.function(function)) else { continue };
            let size = graph
                .callees(function)
                .iter()
                .fold(own, |size, &callee| size.saturating_add(sizes.get(callee).copied().unwrap_or(0)));
            // A call goes with its stores and loads of what it passes by address, and the body loses its label and return.
            let parameters = module.parameters(function);
            let by_address =
                parameters.iter().filter(|&&id| module.type_of(id).op == Op::TypePointer).count() as u64;
            let growth = size.saturating_sub(3 + 3 * by_address);
            let freed =
                if graph.is_root(function) { 0 } else { size.saturating_add(parameters.len() as u64 + 2) };
            let shrinks =
                growth.saturating_mul(calls.get(function).map_or(0, |&count| count.into())) <= freed;
            let is_wanted = control.contains(FunctionControl::Inline) && threshold > 0;
            if threshold == u32::MAX
                || growth.saturating_mul(UNITS_FOR_EACH_INSTRUCTION) <= threshold.into()
                || shrinks
                || is_wanted
            {
                sizes.insert(function, size);
            }
        }
        Self { sizes }
    }

    /// How many instructions a call becomes; `None` if it is to stay.
    pub fn cost(&self, function: Id) -> Option<u64> {
        self.sizes.get(function).copied()
    }
}

/// `None` if it has no body, or allocates memory that only returning frees.
fn own_size(function: Function<'_>) -> Option<u64> {
    let allocates = |inst: Inst<'_>| {
        matches!(inst.op, Op::VariableLengthArrayINTEL | Op::UntypedVariableLengthArrayINTEL)
    };

    (function.has_body() && !function.body().any(allocates))
        .then(|| function.labels().map(|label| 1 + label.code().count() as u64).sum())
}

/// Such as a rounding mode of its own.
fn has_meaningful_decoration(module: &Module, function: Id) -> bool {
    use Decoration as D;
    let is_harmless = |decoration| {
        matches!(
            decoration,
            D::LinkageAttributes
                | D::RelaxedPrecision
                | D::FuncParamAttr
                | D::UserSemantic
                | D::NoContraction
        )
    };
    !module.decorations(function).all(|(decoration, _)| is_harmless(decoration))
}

/// Those that mention a handle, function types included.
fn opaque_types(module: &Module) -> IdSet {
    let mut types = IdSet::default();
    for ty in module.insts(section::GLOBALS).filter(|inst| inst.op.is_type()) {
        if ty.op.is_handle() || ty.args.iter().any(|&part| types.contains(part)) {
            types.insert(ty.id);
        }
    }
    types
}

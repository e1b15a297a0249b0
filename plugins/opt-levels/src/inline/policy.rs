//! Which functions to inline.

use std::cell::LazyCell;

use spvforge_plugin_api::Budget;
use spvforge_plugin_api::CallGraph;
use spvforge_plugin_api::prelude::*;

use crate::support::linkage;

/// LLVM's, in which such thresholds are usually quoted.
const UNITS_FOR_EACH_INSTRUCTION: u64 = 5;

/// With fewer roots, or fewer callers, copies do not grow with the square of the module.
const MANY: usize = 16;

pub(super) struct Policy {
    /// For each function to inline: its size once its own calls are.
    sizes: IdMap<u64>,
}

impl Policy {
    pub fn new(
        module: &Module,
        graph: &CallGraph,
        threshold: u32,
        force: bool,
        only_opaque: bool,
        max_shared: u32,
    ) -> Self {
        let opaque = LazyCell::new(|| opaque_types(module));
        let shared = Budget::new("shared-copies", max_shared.into(), "a function that many call stays");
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
                || only_opaque && !opaque.contains(inst.function_type())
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
            if growth.saturating_mul(calls.get(function).map_or(0, |&count| count.into())) > shared.left()
                && is_widely_shared(module, graph, function)
                && !(module.is_shader()
                    && (opaque.contains(inst.function_type())
                        || passes_resources(module, inst.function_type())))
            {
                shared.warn(module, function);
                continue;
            }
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

fn is_widely_shared(module: &Module, graph: &CallGraph, function: Id) -> bool {
    let mut callers = IdSet::default();
    let uses = module.uses(function);
    let all = uses.iter().filter_map(|one| module.function_of(one.user));
    graph.roots().len() >= MANY && all.filter(|&caller| callers.insert(caller)).count() >= MANY
}

/// A shader may need such a call inlined to be legal, or to be lowered.
fn passes_resources(module: &Module, function_type: Id) -> bool {
    let parts = module.inst(function_type).args.iter().map(|&ty| module.inst(ty));
    parts
        .filter(|ty| ty.op == Op::TypePointer)
        .any(|pointer| pointer.storage_class() != StorageClass::Function)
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

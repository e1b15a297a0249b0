//! The scopes and records of debug information.

use spvforge_abi::{DebugNode, Id, IdPair};

/// Covers `NonSemantic.Shader.DebugInfo` of any version and `OpenCL.DebugInfo.100`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DebugInfo {
    nodes: Vec<DebugNode>,
    functions: Vec<IdPair>,
    records: Vec<IdPair>,
}

impl DebugInfo {
    pub(crate) fn new(nodes: Vec<DebugNode>, functions: Vec<IdPair>, records: Vec<IdPair>) -> Self {
        Self { nodes, functions, records }
    }

    fn node(&self, id: Id) -> Option<&DebugNode> {
        self.nodes.binary_search_by_key(&id, |node| node.id).ok().map(|at| &self.nodes[at])
    }

    /// The scope around a scope or a source variable, or the one that a `DebugScope` or `DebugInlinedAt` names.
    pub fn parent(&self, id: Id) -> Option<Id> {
        self.node(id)?.parent.some()
    }

    /// The nearest `DebugFunction` among `id` and its parents.
    pub fn enclosing_function(&self, id: Id) -> Option<Id> {
        self.node(id)?.function.some()
    }

    /// The `DebugInlinedAt`s that follow from a `DebugScope` or `DebugInlinedAt`, the innermost call first.
    pub fn inlined_at(&self, id: Id) -> impl Iterator<Item = Id> {
        let outer = |id: &Id| self.node(*id)?.inlined_at.some();
        // The limit ends a cycle.
        std::iter::successors(outer(&id), outer).take(self.nodes.len())
    }

    /// The `DebugFunction` that describes an `OpFunction`.
    pub fn debug_function(&self, function: Id) -> Option<Id> {
        targets(&self.functions, function).next()
    }

    /// The `DebugDeclare`s, `DebugValue`s and `DebugGlobalVariable`s that describe a variable or value, or
    /// that name a `DebugLocalVariable`.
    pub fn records(&self, id: Id) -> impl Iterator<Item = Id> {
        targets(&self.records, id)
    }
}

fn targets(pairs: &[IdPair], from: Id) -> impl Iterator<Item = Id> {
    let from_here = &pairs[pairs.partition_point(|pair| pair.from < from)..];
    from_here.iter().take_while(move |pair| pair.from == from).map(|pair| pair.to)
}

//! The call graph.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_abi::{CallNode, Id};

/// A function that is newer than the graph calls nothing, and is neither a root nor recursive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallGraph {
    nodes: FxHashMap<Id, CallNode>,
    callees: Vec<Id>,
    bottom_up: Vec<Id>,
    roots: Vec<Id>,
}

impl CallGraph {
    pub(crate) fn new(nodes: Vec<CallNode>, callees: Vec<Id>) -> Self {
        Self {
            callees,
            bottom_up: nodes.iter().map(|node| node.function).collect(),
            roots: nodes.iter().filter(|node| node.is_root).map(|node| node.function).collect(),
            nodes: nodes.into_iter().map(|node| (node.function, node)).collect(),
        }
    }

    /// One entry for each call in the function.
    pub fn callees(&self, function: Id) -> &[Id] {
        let node = self.nodes.get(&function);
        node.map_or(&[], |node| &self.callees[node.first_callee as usize..node.end_callee as usize])
    }

    /// Every function, declarations too, after those that it calls, recursion aside.
    pub fn bottom_up(&self) -> &[Id] {
        &self.bottom_up
    }

    /// Whether calls lead from the function back to it.
    pub fn is_recursive(&self, function: Id) -> bool {
        self.nodes.get(&function).is_some_and(|node| node.is_recursive)
    }

    /// The functions that are needed even if nothing calls them: entry points, exports, frozen functions,
    /// and those that are used by anything but calls, execution modes and debug information.
    pub fn roots(&self) -> &[Id] {
        &self.roots
    }

    /// Whether it is one of the [`roots`](Self::roots).
    pub fn is_root(&self, function: Id) -> bool {
        self.nodes.get(&function).is_some_and(|node| node.is_root)
    }

    /// These functions and all that they lead to, each once.
    pub fn reachable_from(&self, starts: &[Id]) -> Vec<Id> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<Id> = starts.iter().copied().filter(|&start| seen.insert(start)).collect();
        let mut next = 0;
        while let Some(&function) = found.get(next) {
            found.extend(self.callees(function).iter().filter(|&&callee| seen.insert(callee)));
            next += 1;
        }
        found
    }
}

//! The scopes and records of debug information, read off the uses of its imports.

use spvforge_abi::{DebugNode, Id, IdPair, section};
use spvforge_grammar::{DebugOp, ExtSet, Op, Operand};

use crate::Module;

/// See [`spvforge_abi::DebugInfoView`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DebugInfo {
    pub nodes: Vec<DebugNode>,
    pub functions: Vec<IdPair>,
    pub records: Vec<IdPair>,
}

impl DebugInfo {
    pub(super) fn build(module: &mut Module) -> Self {
        let mut info = Self::default();
        for import in module.children(section::IMPORTS).collect::<Vec<_>>() {
            let set = module.import_set(import);
            if matches!(set, ExtSet::ShaderDebugInfo | ExtSet::OpenClDebugInfo) {
                for found in module.uses(import, true).collect::<Vec<_>>() {
                    info.add(module, found.user, set);
                }
            }
        }
        info.nodes.sort_unstable_by_key(|node| node.id);
        for pairs in [&mut info.functions, &mut info.records] {
            pairs.sort_unstable_by_key(|pair| (pair.from, pair.to));
            pairs.dedup();
        }
        info.find_functions();
        info
    }

    fn add(&mut self, module: &Module, id: Id, set: ExtSet) {
        use DebugOp as D;
        let Some(op) = module.literals(id).first().copied().map(DebugOp) else { return };
        // The shader set has ids where OpenCL's has literals, so the places differ. Place 0 is the import.
        let operand = |in_shader: usize, in_open_cl: usize| {
            let found = module.arg(id, if set == ExtSet::ShaderDebugInfo { in_shader } else { in_open_cl });
            let is_none = module.op(found) == Op::ExtInst
                && module.operand(found, Operand::Set) == module.operand(id, Operand::Set)
                && module.literals(found) == [D::DebugInfoNone.0];
            if is_none || !module.is_live(found) { Id::NONE } else { found }
        };
        let record = |from: Id| from.some().map(|from| IdPair { from, to: id });
        match op {
            D::DebugDeclare | D::DebugValue => {
                self.records.extend(record(operand(1, 1)).into_iter().chain(record(operand(2, 2))))
            }
            D::DebugGlobalVariable => self.records.extend(record(operand(8, 6))),
            D::DebugFunction if set == ExtSet::OpenClDebugInfo => {
                self.functions.extend(record(operand(6, 6)))
            }
            D::DebugFunctionDefinition => {
                let pair = operand(2, 2).some().zip(operand(1, 1).some());
                self.functions.extend(pair.map(|(from, to)| IdPair { from, to }));
            }
            _ => {}
        }
        let (parent, inlined_at) = match op {
            D::DebugCompilationUnit => (Id::NONE, Id::NONE),
            D::DebugFunction
            | D::DebugFunctionDeclaration
            | D::DebugLocalVariable
            | D::DebugGlobalVariable => (operand(6, 4), Id::NONE),
            D::DebugTypeComposite => (operand(6, 3), Id::NONE),
            D::DebugLexicalBlock => (operand(4, 2), Id::NONE),
            D::DebugLexicalBlockDiscriminator => (operand(3, 2), Id::NONE),
            D::DebugScope => (operand(1, 1), operand(2, 2)),
            D::DebugInlinedAt => (operand(2, 1), operand(3, 2)),
            _ => return,
        };
        let function = if op == D::DebugFunction { id } else { Id::NONE };
        self.nodes.push(DebugNode { id, parent, function, inlined_at });
    }

    /// Walks up from each node as far as one that is done, so a cycle ends the walk too.
    fn find_functions(&mut self) {
        let mut is_done: Vec<bool> = self.nodes.iter().map(|node| !node.function.is_none()).collect();
        let mut path = Vec::new();
        for start in 0..self.nodes.len() {
            let mut at = Some(start);
            while let Some(place) = at.filter(|&place| !std::mem::replace(&mut is_done[place], true)) {
                path.push(place);
                at = self.nodes.binary_search_by_key(&self.nodes[place].parent, |node| node.id).ok();
            }
            let function = at.map_or(Id::NONE, |place| self.nodes[place].function);
            path.drain(..).for_each(|place| self.nodes[place].function = function);
        }
    }
}

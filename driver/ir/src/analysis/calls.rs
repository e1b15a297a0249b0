//! The call graph, read off the uses of each function.

use rustc_hash::FxHashMap;
use spvforge_abi::{CallNode, Id, Use, flag, section};
use spvforge_grammar::{Decoration, LinkageType, Op, Operand};

use crate::Module;

/// See [`spvforge_abi::CallGraphView`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallGraph {
    pub functions: Vec<CallNode>,
    pub callees: Vec<Id>,
}

impl CallGraph {
    pub fn callees(&self, node: &CallNode) -> &[Id] {
        &self.callees[node.first_callee as usize..node.end_callee as usize]
    }

    pub(super) fn build(module: &mut Module) -> Self {
        let functions: Vec<Id> = module.children(section::FUNCTIONS).collect();
        let places: FxHashMap<Id, u32> = functions.iter().copied().zip(0..).collect();
        let mut nodes = Vec::with_capacity(functions.len());
        // The caller's place, the call, and the callee's place.
        let (mut calls, mut uses) = (Vec::new(), Vec::new());
        for (&function, callee) in functions.iter().zip(0u32..) {
            let mut is_root = module.has(function, flag::FROZEN) || is_exported(module, function);
            uses.extend(module.uses(function, false));
            for Use { user, index } in uses.drain(..) {
                match module.function_of(user) {
                    Some(caller) if module.op(user) == Op::FunctionCall && index == 0 => {
                        calls.push((places[&caller], user, callee));
                    }
                    _ => is_root |= module.parent(user) != section::EXECUTION_MODES,
                }
            }
            nodes.push(CallNode { function, first_callee: 0, end_callee: 0, is_recursive: false, is_root });
        }
        for entry_point in module.children(section::ENTRY_POINTS) {
            if let Some(&place) = places.get(&module.operand(entry_point, Operand::EntryPoint)) {
                nodes[place as usize].is_root = true;
            }
        }

        calls.sort_unstable();
        for (place, node) in nodes.iter_mut().enumerate() {
            node.first_callee = calls.partition_point(|call| (call.0 as usize) < place) as u32;
            node.end_callee = calls.partition_point(|call| call.0 as usize <= place) as u32;
        }
        let targets: Vec<u32> = calls.iter().map(|call| call.2).collect();
        Self {
            functions: callees_first(&mut nodes, &targets),
            callees: targets.iter().map(|&place| functions[place as usize]).collect(),
        }
    }
}

fn is_exported(module: &Module, function: Id) -> bool {
    module.decorations(function).any(|(decoration, operands)| match decoration {
        Decoration::LinkageAttributes => operands.last() != Some(&LinkageType::Import.0),
        _ => decoration == Decoration::ReferencedIndirectlyINTEL,
    })
}

/// Tarjan's strongly connected components, which also tell what is recursive.
fn callees_first(nodes: &mut [CallNode], targets: &[u32]) -> Vec<CallNode> {
    const UNSEEN: usize = 0;
    const DONE: usize = usize::MAX;
    // While a function is on `open`: the lowest height on it that the function reaches.
    let mut lowest = vec![UNSEEN; nodes.len()];
    let (mut order, mut open, mut walk) = (Vec::with_capacity(nodes.len()), Vec::new(), Vec::new());
    for start in 0..nodes.len() {
        let mut entering = Some(start).filter(|&start| lowest[start] == UNSEEN);
        loop {
            if let Some(place) = entering.take() {
                open.push(place);
                lowest[place] = open.len();
                walk.push((place, open.len(), nodes[place].first_callee));
            }
            let Some(&mut (place, height, ref mut next)) = walk.last_mut() else { break };
            if *next < nodes[place].end_callee {
                let callee = targets[*next as usize] as usize;
                if lowest[callee] == UNSEEN {
                    entering = Some(callee);
                } else {
                    *next += 1;
                    lowest[place] = lowest[place].min(lowest[callee]);
                    nodes[place].is_recursive |= callee == place;
                }
                continue;
            }
            walk.pop();
            if lowest[place] == height {
                let is_cycle = open.len() > height;
                for member in open.drain(height - 1..).rev() {
                    lowest[member] = DONE;
                    order.push(CallNode {
                        is_recursive: is_cycle || nodes[member].is_recursive,
                        ..nodes[member]
                    });
                }
            }
        }
    }
    order
}

//! The input locations and built-ins that each entry point may read.

mod layout;

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_abi::{Id, Slot, StageFacts, Use, section};
use spvforge_grammar::{ExecutionModel, Op, Operand, Operands, StorageClass};

use crate::Module;
use crate::module::literal_text;
use layout::{Layout, Place};

/// See [`spvforge_abi::StageInputsView`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StageInputs {
    pub stages: Vec<StageFacts>,
    pub slots: Vec<Slot>,
    pub names: Vec<u8>,
}

impl StageInputs {
    pub(super) fn build(module: &mut Module) -> Self {
        Self::of(module, false)
    }

    /// Every input that each entry point lists, read or not.
    pub fn declared(module: &mut Module) -> Self {
        Self::of(module, true)
    }

    fn of(module: &mut Module, counts_unread: bool) -> Self {
        let graph = module.call_graph();
        let callees: FxHashMap<Id, &[Id]> =
            graph.functions.iter().map(|node| (node.function, graph.callees(node))).collect();
        let (mut inputs, mut layout) = (Self::default(), Layout::default());
        let mut uses = UsesByFunction::default();
        for entry_point in module.children(section::ENTRY_POINTS).collect::<Vec<_>>() {
            let (Op::EntryPoint, Some((&model, name))) =
                (module.op(entry_point), module.literals(entry_point).split_first())
            else {
                continue;
            };
            let (first_byte, first_slot) = (inputs.names.len() as u32, inputs.slots.len() as u32);
            inputs.names.extend(literal_text(name).bytes());

            let (mut functions, mut pending) =
                (FxHashSet::default(), vec![module.operand(entry_point, Operand::EntryPoint)]);
            while let Some(function) = pending.pop() {
                if functions.insert(function) {
                    pending.extend_from_slice(callees.get(&function).copied().unwrap_or_default());
                }
            }
            inputs.slots.extend(reads(
                module,
                entry_point,
                &functions,
                &mut layout,
                &mut uses,
                counts_unread,
            ));
            let (end_byte, end_slot) = (inputs.names.len() as u32, inputs.slots.len() as u32);
            inputs.stages.push(StageFacts {
                execution_model: model,
                first_byte,
                end_byte,
                first_slot,
                end_slot,
            });
        }
        inputs
    }
}

fn model_of(module: &Module, entry_point: Id) -> Option<ExecutionModel> {
    (module.op(entry_point) == Op::EntryPoint).then(|| module.inst(entry_point).execution_model())
}

fn is_chain(op: Op) -> bool {
    matches!(op, Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject)
}

/// For each pointer, its uses in each function, or in none. Many entry points may share an input.
#[derive(Default)]
struct UsesByFunction(FxHashMap<Id, FxHashMap<Option<Id>, Vec<Use>>>);

impl UsesByFunction {
    /// The uses in those functions and outside any, in no order.
    fn within(&mut self, module: &mut Module, pointer: Id, functions: &FxHashSet<Id>) -> Vec<Use> {
        let groups = self.0.entry(pointer).or_insert_with(|| {
            let all: Vec<Use> = module.uses(pointer, false).collect();
            let mut groups = FxHashMap::<Option<Id>, Vec<Use>>::default();
            for found in all {
                groups.entry(module.function_of(found.user)).or_default().push(found);
            }
            groups
        });
        let homes: Vec<Option<Id>> = if groups.len() <= functions.len() {
            groups.keys().copied().filter(|home| home.is_none_or(|id| functions.contains(&id))).collect()
        } else {
            functions.iter().copied().map(Some).chain([None]).collect()
        };
        homes.iter().filter_map(|home| groups.get(home)).flatten().copied().collect()
    }
}

/// Any use of a pointer other than by an access chain reads all that it points to.
fn reads(
    module: &mut Module,
    entry_point: Id,
    functions: &FxHashSet<Id>,
    layout: &mut Layout,
    uses: &mut UsesByFunction,
    counts_unread: bool,
) -> Vec<Slot> {
    let model = model_of(module, entry_point);
    let inputs =
        module.args(entry_point).iter().filter(|&&id| module.storage_of(id) == Some(StorageClass::Input));
    let mut pending: Vec<(Id, Place)> =
        inputs.map(|&id| (id, Place::of_variable(module, id, model))).collect();
    let mut slots = Vec::new();
    while let Some((pointer, place)) = pending.pop() {
        let mut is_read = counts_unread;
        for found in uses.within(module, pointer, functions) {
            if is_chain(module.op(found.user)) && found.index == 0 {
                pending.push((found.user, layout.follow(module, place, found.user)));
            } else {
                is_read = true;
            }
        }
        if is_read {
            layout.cover(module, place, &mut slots);
        }
    }
    slots.sort_unstable();
    slots.dedup();
    slots
}

impl Module {
    /// What an `Input` or `Output` variable, or an access chain into one, may cover in that entry point's stage.
    /// For any other pointer: every location.
    pub fn interface_slots(&self, entry_point: Id, mut pointer: Id) -> Vec<Slot> {
        let mut chains = Vec::new();
        // Chains in unreachable code can form a cycle.
        while is_chain(self.op(pointer)) && chains.len() < self.nodes.len() {
            chains.push(pointer);
            pointer = self.inst(pointer).pointer_source().unwrap_or_default();
        }
        let (mut layout, mut slots) = (Layout::default(), Vec::new());
        let start = Place::of_variable(self, pointer, model_of(self, entry_point));
        let place = chains.iter().rfold(start, |place, &chain| layout.follow(self, place, chain));
        layout.cover(self, place, &mut slots);
        slots
    }
}

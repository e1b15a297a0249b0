//! The analyses of a whole module.

use spvforge_abi::{CallNode, DebugNode, Id, NO_BUILT_IN, Slot, StageFacts, flag, section};
use spvforge_grammar::{BuiltIn, Decoration, ExecutionModel, Op, Operands};

use super::{list, mention, named, remarks};
use crate::Module;
use crate::module::literal_text;

fn or_number(name: Option<&str>, number: u32) -> String {
    name.map_or_else(|| number.to_string(), str::to_owned)
}

fn results(module: &Module) -> impl Iterator<Item = Id> {
    (0..module.id_bound())
        .map(Id)
        .filter(|&id| module.op(id).has_result() && module.parent(id) != section::LOCATIONS)
}

/// Each with a space before it.
fn operands(module: &Module, args: &[Id], literals: &[u32]) -> String {
    let words = args.iter().map(|&arg| module.spell(arg)).chain(literals.iter().map(u32::to_string));
    words.map(|word| format!(" {word}")).collect()
}

fn declarations(module: &Module, is_wanted: impl Fn(Id) -> bool) -> Vec<String> {
    let line = |id: Id| {
        let (inst, name) = (module.inst(id), named(module, id));
        let ty = operands(module, inst.ty.some().as_slice(), &[]);
        format!("{name} = {}{ty}{}", inst.op, operands(module, inst.args, inst.literals))
    };
    module.children(section::GLOBALS).filter(|&id| is_wanted(id)).map(line).collect()
}

pub(super) fn types(module: &mut Module) -> Vec<String> {
    declarations(module, |id| module.op(id).is_type() && module.op(id).has_result())
}

pub(super) fn constants(module: &mut Module) -> Vec<String> {
    declarations(module, |id| module.has(id, flag::CONSTANT))
}

pub(super) fn def_use(module: &mut Module) -> Vec<String> {
    let ids: Vec<Id> = results(module).collect();
    let line = |id: Id| {
        let [strong, weak] = [false, true].map(|weak| {
            let mut uses: Vec<_> = module.uses(id, weak).map(|found| (found.user, found.index)).collect();
            uses.sort_unstable();
            list(uses.iter().map(|&(user, index)| format!("{}[{index}]", mention(module, user))))
        });
        format!("{} = {}: used by {strong}, weakly by {weak}", module.spell(id), module.op(id))
    };
    ids.into_iter().map(line).collect()
}

/// A line for each name or decoration that `describe` accepts. It gets the literals that follow the member.
fn notes(module: &Module, describe: impl Fn(Id, &[u32]) -> Option<String>) -> Vec<String> {
    let mut lines = Vec::new();
    for target in results(module) {
        let first = lines.len();
        for note in module.notes_newest_first(target) {
            let is_of_member =
                !matches!(module.op(note), Op::Name | Op::Decorate | Op::DecorateId | Op::DecorateString);
            let (member, literals) = module.literals(note).split_at(is_of_member.into());
            let member: String = member.iter().map(|member| format!(" member {member}")).collect();
            lines.extend(
                describe(note, literals).map(|text| format!("{}{member}: {text}", module.spell(target))),
            );
        }
        lines[first..].reverse();
    }
    lines
}

pub(super) fn names(module: &mut Module) -> Vec<String> {
    notes(module, |note, text| module.op(note).is_name().then(|| format!("{:?}", literal_text(text))))
}

pub(super) fn decorations(module: &mut Module) -> Vec<String> {
    notes(module, |note, literals| {
        let (&decoration, rest) = literals.split_first()?;
        let operands = match module.op(note) {
            Op::Name | Op::MemberName => return None,
            Op::DecorateString | Op::MemberDecorateString => format!(" {:?}", literal_text(rest)),
            _ => operands(module, module.args(note), rest),
        };
        Some(or_number(Decoration(decoration).name(), decoration) + &operands)
    })
}

pub(super) fn features(module: &mut Module) -> Vec<String> {
    let mut capabilities: Vec<_> =
        module.features().capabilities.iter().map(|found| or_number(found.name(), found.0)).collect();
    capabilities.sort_unstable();
    let text = |id: Id| literal_text(module.literals(id));
    (capabilities.iter().map(|name| format!("capability {name}")))
        .chain(module.children(section::EXTENSIONS).map(|id| format!("extension {:?}", text(id))))
        .chain(
            module.children(section::IMPORTS).map(|id| format!("import {} {:?}", module.spell(id), text(id))),
        )
        .collect()
}

pub(super) fn built_ins(module: &mut Module) -> Vec<String> {
    let line = |module: &Module, built_in: BuiltIn, id| {
        format!("{}: {}", or_number(built_in.name(), built_in.0), module.spell(id))
    };
    module.built_ins().0.iter().map(|&(built_in, id)| line(module, built_in, id)).collect()
}

pub(super) fn call_graph(module: &mut Module) -> Vec<String> {
    let graph = module.call_graph();
    let line = |node: &CallNode| {
        let callees = list(graph.callees(node).iter().map(|&callee| module.spell(callee)));
        let remarks = remarks([(node.is_root, "root"), (node.is_recursive, "recursive")]);
        format!("{}: calls {callees}{remarks}", named(module, node.function))
    };
    graph.functions.iter().map(line).collect()
}

pub(super) fn stage_inputs(module: &mut Module) -> Vec<String> {
    let inputs = module.stage_inputs();
    let slot = |slot: &Slot| {
        let components =
            "xyzw".chars().zip(0..).filter(|(_, bit)| slot.components >> bit & 1 != 0).map(|(name, _)| name);
        match slot.built_in {
            NO_BUILT_IN => {
                format!("{}..{}.{}", slot.first_location, slot.end_location, components.collect::<String>())
            }
            built_in => or_number(BuiltIn(built_in).name(), built_in),
        }
    };
    let line = |stage: &StageFacts| {
        let model = or_number(ExecutionModel(stage.execution_model).name(), stage.execution_model);
        let name = String::from_utf8_lossy(&inputs.names[stage.first_byte as usize..stage.end_byte as usize]);
        let slots = &inputs.slots[stage.first_slot as usize..stage.end_slot as usize];
        format!("{model} {name:?}: reads {}", list(slots.iter().map(slot)))
    };
    inputs.stages.iter().map(line).collect()
}

pub(super) fn debug_info(module: &mut Module) -> Vec<String> {
    let info = module.debug_info();
    let titled = |id: Id| {
        let kind = module.import_set(module.inst(id).set()).instruction(module.inst(id).instruction());
        format!("{} {}", module.spell(id), kind.map_or("", |kind| kind.name()))
    };
    let node = |node: &DebugNode| {
        let [parent, function, inlined_at] = [node.parent, node.function, node.inlined_at]
            .map(|id| list(id.some().map(|id| module.spell(id))));
        format!("{}: parent {parent}, function {function}, inlined at {inlined_at}", titled(node.id))
    };
    let pairs = info.functions.iter().chain(&info.records);
    let described =
        pairs.map(|pair| format!("{}: described by {}", module.spell(pair.from), titled(pair.to)));
    info.nodes.iter().map(node).chain(described).collect()
}

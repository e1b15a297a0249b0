//! Writes the public enums and constants.

use crate::json::Item;
use crate::layout::block;
use crate::sources::{Sources, class_variant};

const DERIVE: &str = "#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]\n#[repr(u8)]";

fn constants(prefix_for_digits: &str, items: &[Item]) -> Vec<String> {
    let constant = |name: &str, value: u32| {
        let prefix = if name.starts_with(|c: char| c.is_ascii_digit()) { prefix_for_digits } else { "" };
        format!("{prefix}{name} = {value}")
    };
    items.iter().flat_map(|item| item.names().map(|name| constant(name, item.value.0))).collect()
}

fn plain_enum(doc: &str, name: &str, variants: &[String]) -> String {
    let count = variants.len();
    let all = variants.iter().map(|variant| format!("Self::{variant}"));
    block(&format!("/// {doc}\n{DERIVE}\npub enum {name} {{"), variants, "}")
        + &block(&format!("impl {name} {{ pub const ALL: [Self; {count}] = ["), all, "]; }")
}

pub fn render(sources: &Sources) -> String {
    let core = &sources.core;
    let mut text = String::from("\nuse crate::Op;\n");
    text += &block("constants! { Op:", constants("", &core.instructions), "}");

    let mut classes: Vec<_> = core.instruction_printing_class.iter().map(|c| class_variant(&c.tag)).collect();
    classes.push("Unknown".into());
    text += &plain_enum("The section of the specification that lists an opcode.", "OpClass", &classes);

    let kinds: Vec<_> = sources.kinds().map(|kind| kind.kind.clone()).collect();
    text += &plain_enum(
        "What an operand is. An extended set's own kinds carry its prefix.",
        "OperandKind",
        &kinds,
    );

    let sets = sources.sets.iter().map(|set| set.variant).chain(["OtherNonSemantic", "Unknown"]);
    text +=
        &plain_enum("An extended instruction set.", "ExtSet", &sets.map(String::from).collect::<Vec<_>>());

    for kind in &core.operand_kinds {
        let definer = match kind.category.as_str() {
            "ValueEnum" => "value_enum",
            "BitEnum" => "bit_enum",
            _ => continue,
        };
        text +=
            &block(&format!("{definer}! {{ {}:", kind.kind), constants(&kind.kind, &kind.enumerants), "}");
    }
    for set in &sources.sets {
        let name = match set.variant {
            "Glsl" | "OpenCl" => set.variant,
            "ShaderDebugInfo" => "DebugOp",
            _ => continue,
        };
        let open = format!("extended_op! {{ {name} in {}:", set.variant);
        text += &block(&open, constants(name, &set.grammar.instructions), "}");
    }
    text
}

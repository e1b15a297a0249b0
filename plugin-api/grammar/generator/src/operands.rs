//! Writes where each named operand lies among an instruction's ids or its literal words.

use std::collections::BTreeMap;

use crate::json::{Item, Kind, Operand};
use crate::layout::block;
use crate::sources::{Sources, class_variant};

/// Names of the grammar's that would not read well as a method, or that mean one thing in several words.
const RENAMED: [(&str, &str); 12] = [
    ("Operand 1, Operand 2, ...", "Ext Operands"),
    ("Member 0 type, member 1 type, ...", "Member Types"),
    ("Parameter 0 Type, Parameter 1 Type, ...", "Parameter Types"),
    ("Argument 0, Argument 1, ...", "Arguments"),
    ("D~ref~", "Dref"),
    ("Default", "Default Label"),
    ("Use", "Matrix Use"),
    ("Type", "Pointee Type"),
    ("Float Value", "Operand"),
    ("Signed Value", "Operand"),
    ("Unsigned Value", "Operand"),
    ("Integer Value", "Operand"),
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Id,
    Ids,
    Word,
    Words,
}

#[derive(Default)]
struct Row<'s> {
    is_ever_required: bool,
    is_ever_optional: bool,
    /// The enum of a word.
    kind: Option<&'s Kind>,
    ops_by_place: BTreeMap<usize, Vec<&'s str>>,
}

/// The operands whose place does not depend on the others' values.
fn fixed_operands<'s>(
    instruction: &'s Item,
    sources: &'s Sources,
) -> Vec<(&'s Operand, &'s Kind, Form, usize)> {
    let kind_of = |name: &str| sources.kinds().find(|kind| kind.kind == name).expect("kinds are declared");
    // The target of a name or a decoration is not among its arguments: it is its parent.
    let name = instruction.name.trim_start_matches("Member");
    let targets = usize::from(name == "Name" || name.starts_with("Decorate"));
    let operands = instruction.operands.iter().filter(|operand| !operand.kind.starts_with("IdResult"));
    let (mut next_id, mut next_word, mut fixed) = (Some(0), Some(0), Vec::new());
    for operand in operands.skip(targets) {
        let (kind, is_list) = (kind_of(&operand.kind), operand.quantifier.as_deref() == Some("*"));
        let (next, form) = match (kind.category.as_str(), kind.kind.as_str()) {
            ("Composite", _) => break,
            (_, "LiteralString" | "LiteralContextDependentNumber") => {
                next_word = None;
                continue;
            }
            ("Id", _) => (&mut next_id, if is_list { Form::Ids } else { Form::Id }),
            _ => (&mut next_word, if is_list { Form::Words } else { Form::Word }),
        };
        fixed.extend(next.map(|place| (operand, kind, form, place)));
        *next = next.filter(|_| !is_list).map(|place| place + 1);
        for parameter in kind.enumerants.iter().flat_map(|enumerant| &enumerant.operands) {
            *if kind_of(&parameter.kind).category == "Id" { &mut next_id } else { &mut next_word } = None;
        }
    }
    fixed
}

fn snake_case(camel: &str) -> String {
    let letters: Vec<char> = camel.chars().collect();
    let mut snake = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let follows_word = at > 0 && !letters[at - 1].is_ascii_uppercase();
        let opens_word = at > 0 && letters.get(at + 1).is_some_and(char::is_ascii_lowercase);
        if letter.is_ascii_uppercase() && (follows_word || opens_word) {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

pub fn render(sources: &Sources) -> String {
    let (mut rows, mut first_forms) = (BTreeMap::<_, Row<'_>>::new(), BTreeMap::new());
    for instruction in &sources.core.instructions {
        for (operand, kind, form, place) in fixed_operands(instruction, sources) {
            let kind = Some(kind).filter(|kind| kind.category.ends_with("Enum"));
            let name = kind.map(|kind| &kind.kind).or(operand.name.as_ref()).unwrap_or(&operand.kind);
            let name = RENAMED.iter().find(|row| row.0 == name).map_or(name.as_str(), |row| row.1);
            let mut name = class_variant(&snake_case(&class_variant(name)));
            // The lowest opcode keeps the plain name, so that a new instruction renames nothing.
            if *first_forms.entry(name.clone()).or_insert((form, kind.is_some())) != (form, kind.is_some()) {
                name = match form {
                    Form::Id => name + "Id",
                    Form::Ids => name + "Ids",
                    Form::Word | Form::Words => format!("Literal{name}"),
                };
            }
            let row = rows.entry((form, name)).or_default();
            if !row.ops_by_place.values().flatten().any(|&op| op == instruction.name) {
                row.kind = kind;
                row.is_ever_required |= operand.quantifier.is_none();
                row.is_ever_optional |= operand.quantifier.is_some();
                row.ops_by_place.entry(place).or_default().push(&instruction.name);
            }
        }
    }
    let entries = |wanted: &[Form]| {
        let rows = rows.iter().filter(|((form, _), _)| wanted.contains(form));
        Vec::from_iter(rows.map(|((form, name), row)| {
            let reader = match (form, row.kind) {
                (Form::Ids, _) => "ids".to_owned(),
                (Form::Words, _) => "words".to_owned(),
                (_, Some(kind)) if kind.category == "BitEnum" => format!("mask<{}>", kind.kind),
                (_, Some(kind)) if !row.is_ever_optional => format!("choice<{}>", kind.kind),
                (_, Some(kind)) => format!("optional_choice<{}>", kind.kind),
                (Form::Id, _) => (if row.is_ever_required { "id" } else { "optional_id" }).to_owned(),
                _ => (if row.is_ever_required { "word" } else { "optional_word" }).to_owned(),
            };
            let places = row.ops_by_place.iter().map(|(place, ops)| format!("{place}: {}", ops.join("|")));
            format!("{name} {} {reader} [{}]", snake_case(name), Vec::from_iter(places).join(", "))
        }))
    };
    block("named_operands! { ids {", entries(&[Form::Id]), "}")
        + &block("others {", entries(&[Form::Ids, Form::Word, Form::Words]), "} }")
}

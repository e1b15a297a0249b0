//! Doc comments as C comments, and the rules that each function is called under.

use syn::{Attribute, Expr, Lit, Meta};

use crate::spelling::{constant_name, type_name};

const WIDTH: usize = 110;

/// The paragraphs, each on one line, with links turned into the names that C has.
pub fn documentation(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value().trim().to_owned()),
            _ => None,
        },
        _ => None,
    };
    let lines: Vec<String> = attributes.iter().filter_map(line).collect();
    let paragraphs: Vec<String> = lines.split(String::is_empty).map(|lines| lines.join(" ")).collect();
    without_links(&paragraphs.join("\n\n"))
}

fn without_links(text: &str) -> String {
    let mut pieces = text.split("[`");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (label, rest) = piece.split_once("`]").unwrap_or((piece, ""));
        let (target, rest) =
            rest.strip_prefix('(').and_then(|rest| rest.split_once(')')).unwrap_or((label, rest));
        plain.extend([&c_name(target.trim_start_matches("crate::").trim_start_matches("super::")), rest]);
    }
    plain
}

fn c_name(path: &str) -> String {
    let (scope, name) = path.rsplit_once("::").unwrap_or(("", path));
    if !name.contains(char::is_lowercase) {
        constant_name(scope, name)
    } else if !scope.is_empty() {
        format!("{}.{name}", type_name(scope))
    } else if name.starts_with(char::is_uppercase) {
        type_name(name)
    } else {
        format!("{}_*", constant_name(name, ""))
    }
}

pub fn comment(text: &str, indent: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let lines = textwrap::wrap(text, WIDTH - indent.len() - "/*  */".len());
    format!("{indent}/* {} */\n", lines.join(&format!("\n{indent} * "))).replace("* \n", "*\n")
}

/// A function's documentation starts with `(names) -> answer`. Returns the names and the whole in prose.
pub fn split_signature(text: &str) -> (Vec<&str>, String) {
    let Some((signature, rest)) = text.strip_prefix("`(").and_then(|text| text.split_once('`')) else {
        return (Vec::new(), text.to_owned());
    };
    let (names, answer) = signature.split_once(')').unwrap_or((signature, ""));
    let mut letters = rest.trim_start_matches([':', '.', ',', ' ']).chars();
    let rest: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    let answer = answer.strip_prefix(" -> ").map(|answer| format!("Returns: {answer}."));
    let lines: Vec<String> = Some(rest).filter(|rest| !rest.is_empty()).into_iter().chain(answer).collect();
    (names.split(", ").collect(), lines.join("\n"))
}

/// What decides the rules of a function.
pub struct Passing {
    pub takes_module: bool,
    pub takes_memory: bool,
    pub gives_memory: bool,
}

/// A function whose documentation says "until" has a lifetime of its own.
pub fn with_rules(text: &str, passing: &Passing) -> String {
    let thread = match passing.takes_module {
        true => "Thread: that of the running pass.",
        false => "Thread: any, and several at once.",
    };
    let taken = passing.takes_memory.then_some("The caller keeps what it passes, and lends it for the call.");
    let given = passing.gives_memory.then_some(match text.contains("until") {
        true => "The callee owns what it gives back, for as long as said above.",
        false => "The callee owns what it gives back, which is valid until the next call.",
    });
    let memory: Vec<&str> = taken.into_iter().chain(given).collect();
    let memory = if memory.is_empty() { "None changes hands.".into() } else { memory.join(" ") };
    format!("{text}\n{thread}\nMemory: {memory}").trim_start().to_owned()
}

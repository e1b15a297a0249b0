//! `--list-passes` and `--version -v`.

use serde_json::{Value as Json, json};
use spvforge::{OptionSpec, Pass, Plugin, Plugins, Value};

use super::origins;

#[derive(Clone, Copy)]
pub enum Detail {
    Versions,
    Passes,
    Json,
}

/// The listing, and the errors of the plugins that could not be loaded.
pub fn describe(plugins: &Plugins, detail: Detail) -> (String, Vec<String>) {
    let (mut loaded, mut faults) = (Vec::new(), Vec::new());
    for name in plugins.names() {
        match plugins.load(&name) {
            Ok(plugin) => loaded.push(plugin),
            Err(error) => faults.push(error.to_string()),
        }
    }
    let (loaded, hidings) = (loaded.iter().map(|plugin| &**plugin), plugins.hidings());
    let notes: String = hidings.iter().map(|hiding| format!("note: {hiding}\n")).collect();
    let text = match detail {
        Detail::Versions => {
            loaded.map(|plugin| origins::plugin_line(plugin) + "\n").collect::<String>() + &notes
        }
        Detail::Passes => {
            Vec::from_iter(loaded.map(describe_plugin).chain(Some(notes).filter(|notes| !notes.is_empty())))
                .join("\n")
        }
        Detail::Json => format!(
            "{:#}\n",
            json!({ "plugins": Json::from_iter(loaded.map(plugin_json)), "hidden": origins::hidings_json(&hidings) })
        ),
    };
    (text, faults)
}

pub fn json_of(value: &Value) -> Json {
    match value {
        Value::Bool(flag) => json!(flag),
        Value::Integer(integer) => json!(integer),
        Value::Float(float) if float.is_finite() => json!(float),
        Value::Text(text) => json!(text),
        Value::TextList(items) => json!(items),
        Value::List(items) => items.iter().map(json_of).collect(),
        Value::Table(items) => items.iter().map(|(key, value)| (key, json_of(value))).collect(),
        other => json!(other.to_string()),
    }
}

fn plugin_json(plugin: &Plugin) -> Json {
    let pass = |pass: &Pass| {
        let options: Json = pass.options.iter().map(option_json).collect();
        json!({ "name": pass.name, "help": pass.help.trim(), "importer": pass.is_importer, "options": options, "sees-everything": pass.sees_everything(), "changes-results": pass.changes_results(), "inexact": pass.is_inexact() })
    };
    let mut described = origins::plugin_json(plugin);
    described["passes"] = plugin.passes.iter().map(pass).collect();
    described["analyses"] =
        plugin.analyses.iter().map(|it| json!({ "name": it.name, "help": it.help.trim() })).collect();
    described
}

fn option_json(spec: &OptionSpec) -> Json {
    let mut option =
        json!({ "name": spec.name, "help": spec.help.trim(), "default": json_of(&spec.default) });
    option["type"] = type_name(&spec.default).into();
    if let Some(item) = &spec.item {
        option["items"] = type_name(item).into();
    }
    if matches!(spec.item.as_ref().unwrap_or(&spec.default), Value::Integer(_)) {
        (option["min"], option["max"]) = (json!(spec.range.start()), json!(spec.range.end()));
    }
    if !spec.choices.is_empty() {
        option["choices"] = json!(spec.choices);
    }
    option
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Bool(_) => "boolean",
        Value::Integer(_) => "integer",
        Value::Float(_) => "number",
        Value::Text(_) => "string",
        Value::Table(_) => "table",
        _ => "list",
    }
}

fn describe_plugin(plugin: &Plugin) -> String {
    let mut text = origins::plugin_line(plugin) + "\n";
    for pass in &plugin.passes {
        text += &format!("  {}/{}\n{}", plugin.name, pass.name, indented(&pass.help, 6));
        for option in &pass.options {
            text += &format!("      {} = {} ({})\n", option.name, option.default, allowed_values(option));
            text += &indented(&option.help, 10);
        }
    }
    for analysis in &plugin.analyses {
        text += &format!("  analysis {}/{}\n{}", plugin.name, analysis.name, indented(&analysis.help, 6));
    }
    text
}

fn allowed_values(option: &OptionSpec) -> String {
    let range =
        match (option.item.as_ref().unwrap_or(&option.default), *option.range.start(), *option.range.end()) {
            (Value::Integer(_), least, greatest) if (least, greatest) != (i64::MIN, i64::MAX) => {
                format!(" from {least} to {greatest}")
            }
            _ => String::new(),
        };
    let choices = match (&option.default, &option.choices[..]) {
        (_, []) => String::new(),
        (Value::Table(_), keys) => format!(", with keys out of {}", keys.join(", ")),
        (_, choices) => format!(" out of {}", choices.join(", ")),
    };
    option.kind() + &range + &choices
}

fn indented(text: &str, width: usize) -> String {
    text.trim()
        .lines()
        .map(|line| format!("{:width$}{}", "", line.trim()).trim_end().to_owned() + "\n")
        .collect()
}

//! `--list-passes`.

use serde_json::{Value as Json, json};
use spvforge::{OptionSpec, Pass, Plugin, Plugins, Value};

/// The listing, and the errors of the plugins that could not be loaded.
pub fn describe(plugins: &Plugins, as_json: bool) -> (String, Vec<String>) {
    let (mut loaded, mut faults) = (Vec::new(), Vec::new());
    for name in plugins.names() {
        match plugins.load(&name) {
            Ok(plugin) => loaded.push(plugin),
            Err(error) => faults.push(error.to_string()),
        }
    }
    let text = match as_json {
        true => format!(
            "{:#}\n",
            json!({ "plugins": loaded.iter().map(|plugin| plugin_json(plugin)).collect::<Json>() })
        ),
        false => loaded.iter().map(|plugin| describe_plugin(plugin)).collect::<Vec<_>>().join("\n"),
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
        other => json!(other.to_string()),
    }
}

fn plugin_json(plugin: &Plugin) -> Json {
    let pass = |pass: &Pass| {
        let options: Json = pass.options.iter().map(option_json).collect();
        json!({ "name": pass.name, "help": pass.help.trim(), "importer": pass.is_importer, "options": options })
    };
    json!({
        "name": plugin.name,
        "version": plugin.version,
        "file": plugin.file.as_ref().map(|file| file.to_string_lossy()),
        "stock": plugin.is_stock,
        "passes": plugin.passes.iter().map(pass).collect::<Json>(),
    })
}

fn option_json(spec: &OptionSpec) -> Json {
    let mut option =
        json!({ "name": spec.name, "help": spec.help.trim(), "default": json_of(&spec.default) });
    option["type"] = json!(match spec.default {
        Value::Bool(_) => "boolean",
        Value::Integer(_) => "integer",
        Value::Float(_) => "number",
        Value::Text(_) => "string",
        _ => "list",
    });
    if matches!(spec.default, Value::Integer(_)) {
        (option["min"], option["max"]) = (json!(spec.range.start()), json!(spec.range.end()));
    }
    if !spec.choices.is_empty() {
        option["choices"] = json!(spec.choices);
    }
    option
}

fn describe_plugin(plugin: &Plugin) -> String {
    let origin = plugin.file.as_ref().map_or("built in".to_owned(), |file| file.display().to_string());
    let mut text = format!("{} {} ({origin})\n", plugin.name, plugin.version);
    for pass in &plugin.passes {
        text += &format!("  {}/{}\n{}", plugin.name, pass.name, indented(&pass.help, 6));
        for option in &pass.options {
            text += &format!("      {} = {} ({})\n", option.name, option.default, allowed_values(option));
            text += &indented(&option.help, 10);
        }
    }
    text
}

fn allowed_values(option: &OptionSpec) -> String {
    let kind = option.default.kind();
    match (&option.default, *option.range.start(), *option.range.end()) {
        (Value::Integer(_), i64::MIN, i64::MAX) => kind.to_owned(),
        (Value::Integer(_), least, greatest) => format!("{kind} from {least} to {greatest}"),
        _ if option.choices.is_empty() => kind.to_owned(),
        _ => format!("{kind} out of {}", option.choices.join(", ")),
    }
}

fn indented(text: &str, width: usize) -> String {
    text.trim()
        .lines()
        .map(|line| format!("{:width$}{}", "", line.trim()).trim_end().to_owned() + "\n")
        .collect()
}

//! `--list-passes`.

use spvforge::{OptionSpec, Plugin, Plugins, Value};

/// The listing, and the errors of the plugins that could not be loaded.
pub fn describe(plugins: &Plugins) -> (String, Vec<String>) {
    let (mut sections, mut faults) = (Vec::new(), Vec::new());
    for name in plugins.names() {
        match plugins.load(&name) {
            Ok(plugin) => sections.push(describe_plugin(&plugin)),
            Err(error) => faults.push(error.to_string()),
        }
    }
    (sections.join("\n"), faults)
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

//! The JSON Schema for editors agrees with the reader.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use toml::de::{DeTable, DeValue};

use crate::sandbox::{Outcome, Sandbox, in_checkout};

const SCHEMA: &str = "config/pipeline.schema.json";

fn json_of(value: &DeValue<'_>) -> Value {
    match value {
        DeValue::String(text) => json!(text),
        DeValue::Integer(number) => json!(i64::from_str_radix(number.as_str(), number.radix()).unwrap()),
        DeValue::Float(number) => json!(number.as_str().parse::<f64>().unwrap()),
        DeValue::Boolean(flag) => json!(flag),
        DeValue::Datetime(time) => json!(time.to_string()),
        DeValue::Array(items) => items.iter().map(|item| json_of(item.get_ref())).collect(),
        DeValue::Table(table) => {
            table.iter().map(|(key, item)| (&**key.get_ref(), json_of(item.get_ref()))).collect()
        }
    }
}

/// Whether the schema accepts each text.
fn verdicts(sandbox: &Sandbox, texts: &[String]) -> Vec<bool> {
    let mut validator = Command::new("jsonschema");
    validator.current_dir(sandbox.path(".")).args(["--output", "pretty"]).arg(in_checkout(SCHEMA));
    for (number, text) in texts.iter().enumerate() {
        let document = DeValue::Table(DeTable::parse(text).unwrap().into_inner());
        sandbox.write(&format!("{number}.json"), json_of(&document).to_string());
        validator.arg(format!("--instance={number}.json"));
    }
    let successes = String::from_utf8(Outcome::of(&mut validator).stdout).unwrap();
    (0..texts.len()).map(|number| successes.contains(&format!("[SUCCESS]===({number}.json)"))).collect()
}

#[test]
fn both_take_the_stock_files_and_every_key_and_refuse_the_same_mistakes() {
    let sandbox = Sandbox::with_plugins();
    let stock =
        ["pipelines", "parts"].iter().flat_map(|kind| in_checkout("config").join(kind).read_dir().unwrap());
    let mut good: Vec<String> = stock.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    good.push(sandbox.run("-O2 --unsafe-math --family evergreen --print-pipeline").prints());
    let on_base = |line: &str| format!("steps = ['c/say']\n{line}");
    good.extend(
        [
            "insert = [{ before = 'c/say', occurrence = 'last', repeat = 2, steps = ['c/say'], stages = ['mesh'] }]",
            "replace = [{ pass = 'c/say', occurrence = 1, with = { pass = 'c/say', options.text = 'x' } }]",
            "remove = [{ pass = 'c/say' }]\nunsafe-math = ['api']\nfamily = false\ninput = 'hlsl'\nimport = []",
            "remove = ['c/say']\ndevice = 'cpu'\nspirv-ext = '+all'\ntarget-env = 'spv1.3'\nvalidation = ['skip-validation', 'scalar-block-layout']\nextends = 'O1'",
        ]
        .map(on_base),
    );
    let mistakes = [
        "version = 2",
        "family = true",
        "validation = ['skip']",
        "device = 'npu'",
        "option = {}",
        "options.say = {}",
        "insert = [{ pass = 'c/say' }]",
        "insert = [{ after = 'c/say', before = 'c/say', pass = 'c/say' }]",
        "insert = [{ after = 'c/say', pass = 'c/say', repeat = 2 }]",
        "insert = [{ after = 'c/say', steps = [{ pass = 'c/say', stages = ['pixel'] }] }]",
        "replace = [{ pass = 'c/say' }]",
        "remove = [{ pass = 'c/say', occurrence = 0 }]",
    ];
    let texts: Vec<String> =
        good.iter().cloned().chain(mistakes.map(on_base)).chain([String::new()]).collect();
    for (number, (text, verdict)) in texts.iter().zip(verdicts(&sandbox, &texts)).enumerate() {
        sandbox.write("p.toml", text);
        let reader = sandbox.run("--pipeline p.toml --print-pipeline").status == Some(0);
        assert_eq!([verdict, reader], [number < good.len(); 2], "{text}");
    }
}

#[test]
fn it_lists_the_keys_and_stages_that_the_reader_does() {
    let schema: Value = fs::read_to_string(in_checkout(SCHEMA)).unwrap().parse().unwrap();
    let keys = schema["properties"].as_object().unwrap().keys().map(String::as_str).collect();
    let stages =
        schema["definitions"]["passOrGroup"]["properties"]["stages"]["items"]["enum"].as_array().unwrap();
    let stages: Vec<&str> = stages.iter().filter_map(Value::as_str).collect();
    let sandbox = Sandbox::new();
    for (toml, mut expected) in
        [("zzzzzzzz = 1", keys), ("steps = [{ steps = [], stages = ['zzzzzzzz'] }]", stages)]
    {
        sandbox.write("p.toml", toml);
        let message = sandbox.run("--pipeline p.toml --print-pipeline").stderr;
        let mut offered: Vec<&str> = message.lines().next().unwrap().split('`').skip(3).step_by(2).collect();
        offered.sort_unstable();
        expected.sort_unstable();
        assert_eq!(offered, expected);
    }
}

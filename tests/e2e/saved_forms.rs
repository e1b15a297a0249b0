//! Text files give the same bytes however an editor has saved them, or a message that says how to.

use crate::sandbox::{Outcome, Sandbox, shader};

const FILES: [&str; 4] = ["flags.txt", "my pipeline.toml", "famille é.toml", "shader ü.spvasm"];

fn texts(folder: &str) -> [String; 4] {
    [
        format!("--pipeline '{folder}/{}'\n\"{folder}/{}\"\n", FILES[1], FILES[3]),
        format!(
            "# café\nextends = 'O2'\nfamily = '{}'\nsteps = [\n  'opt-levels/ssa', # why not\n]\n",
            FILES[2]
        ),
        "version = 1\ninherits = 'vulkan-core'\n".to_owned(),
        shader(3),
    ]
}

/// Only the file of that number is saved in the given way.
fn run(sandbox: &Sandbox, folder: &str, changed: usize, save: fn(&str) -> Vec<u8>) -> Outcome {
    for (number, (name, text)) in FILES.iter().zip(texts(folder)).enumerate() {
        sandbox.write(&format!("{folder}/{name}"), if number == changed { save(&text) } else { text.into() });
    }
    Outcome::of(sandbox.command("-o -").arg(format!("@{folder}/{}", FILES[0])))
}

#[test]
fn the_usual_forms_give_the_same_bytes() {
    let sandbox = Sandbox::new();
    let expected = run(&sandbox, "plain", 0, |text| text.into()).succeeds();
    let forms: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.replace('\n', "\r").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.trim_end().into(),
        |text| format!("\n\n{}\n\n", text.replace('\n', " \t\n")).into(),
        |text| {
            format!("\u{feff}{text}")
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for save in forms {
        for changed in 0..FILES.len() {
            assert_eq!(run(&sandbox, "mes réglages", changed, save).succeeds(), expected);
        }
    }
}

#[test]
fn another_encoding_is_named_as_the_cause() {
    let sandbox = Sandbox::new();
    let forms: [fn(&str) -> Vec<u8>; 2] = [
        |text| [text.as_bytes(), b"# caf\xe9"].concat(),
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for save in forms {
        for (changed, name) in FILES.iter().enumerate() {
            run(&sandbox, "old", changed, save).fails(if changed == 3 { 1 } else { 2 }, &[name, "UTF-8"]);
        }
    }
}

#[test]
fn an_emptied_file_is_refused() {
    let sandbox = Sandbox::new();
    for (changed, status, cause) in [(1, 2, "neither `steps`"), (2, 2, "is empty"), (3, 1, "is empty")] {
        run(&sandbox, "lost", changed, |_| Vec::new()).fails(status, &[FILES[changed], cause]);
    }
}

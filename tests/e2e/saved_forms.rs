//! Text files give the same bytes however an editor has saved them, or a message that says how to.

use crate::sandbox::{Outcome, Sandbox, assert_contains, shader};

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
    // The first is a comment in a response file.
    for (save, first) in forms.into_iter().zip([1, 0]) {
        for (changed, name) in FILES.iter().enumerate().skip(first) {
            run(&sandbox, "old", changed, save).fails(if changed == 3 { 1 } else { 2 }, &[name, "UTF-8"]);
        }
    }
}

#[test]
fn a_comment_may_hold_any_bytes() {
    let sandbox = Sandbox::new();
    let expected = sandbox.run("-O2 in.spv -o -").succeeds();
    let text = shader(3).replace("\"main\"", "\"main\" ; @").replace("OpReturn", "OpReturn ; \"@\\");
    sandbox
        .write("text", text.bytes().map(|byte| if byte == b'@' { 0xEB } else { byte }).collect::<Vec<_>>());
    sandbox.write("flags", b"# Zo\xeb\r\n-O2 # \x95\x5c\r\n");
    for flags in ["-O2", "@flags", "-Oconfig=flags"] {
        assert_eq!(sandbox.run(&format!("{flags} text -o -")).succeeds(), expected);
    }
}

#[test]
fn hexadecimal_gives_what_the_binary_gives() {
    let sandbox = Sandbox::new();
    let bytes = sandbox.read("in.spv");
    let words: Vec<u32> = bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect();
    let of_words = |spell: fn(&u32) -> String| words.iter().map(spell).collect::<String>();
    let of_bytes = |spell: fn(&u8) -> String| bytes.iter().map(spell).collect::<String>();
    let listed = of_words(|word| format!("0x{word:08x},\r\n"));
    let forms = [
        format!("\u{feff}\t// 1115.4.0 {{\r\n{listed}"),
        format!("#pragma once\n/* made */ const uint32_t code[] = {{\n{listed}}};\n"),
        format!("{{{}}}", of_words(|word| format!("{word:#X}u, "))),
        of_words(|word| format!("{word:08x} ")),
        of_words(|word| format!("x{:08x} ", word.swap_bytes())),
        format!(
            "unsigned char a[] = {{{}}};\nunsigned a_len = 1;",
            of_bytes(|byte| format!("{byte:#04x}, "))
        ),
        of_bytes(|byte| format!("{byte:02X} ")),
        of_bytes(|byte| format!("{byte:02x}")),
    ];
    for form in forms {
        assert_eq!(sandbox.run_with_stdin("- -o -", form.as_bytes()).succeeds(), bytes, "{form}");
    }
    for (form, cause) in [
        (listed.replacen("0x00010300", "0x0001030g", 1), "<stdin>:2: `0x0001030g` is no hexadecimal word"),
        (format!("{{{listed}"), "cut short"),
        (format!("{{{listed}}}; {{{listed}}}"), "a second array"),
    ] {
        sandbox.run_with_stdin("- -o -", form.as_bytes()).fails(1, &[cause]);
    }
}

#[test]
fn text_without_a_version_gets_the_newest_that_it_is_valid_in() {
    let sandbox = Sandbox::new();
    let run = |flags: &str, edits: &[(&str, &str)]| {
        let text = shader(1).replace("; Version: 1.3\n", "");
        let text = edits
            .iter()
            .fold(text, |text, (after, more)| text.replacen(after, &format!("{after} {more}"), 1));
        sandbox.run_with_stdin(&format!("{flags} -S - -o -"), text.as_bytes())
    };
    let globals = "OpTypeInt 32 0";
    let private = (globals, "%pointer = OpTypePointer Private %uint %own = OpVariable %pointer Private");
    let (used, listed) = (("OpLabel", "OpStore %own %unused0"), ("\"main\"", "%own"));
    let old_block =
        [("LocalSize 1 1 1", "OpDecorate %block BufferBlock"), (globals, "%block = OpTypeStruct %uint")];
    let equal_labels = [
        (globals, "%bool = OpTypeBool %yes = OpConstantTrue %bool"),
        ("OpLabel", "OpSelectionMerge %end None OpBranchConditional %yes %end %end %end = OpLabel"),
    ];
    for (flags, edits, version) in [
        ("", &[][..], "1.6"),
        ("", &[private, used, listed], "1.6"),
        ("", &equal_labels, "1.5"),
        ("-O2", &[private, used], "1.3"),
        ("--target-env vulkan1.3", &old_block, "1.3"),
        ("--target-env vulkan1.0", &old_block, "1.0"),
    ] {
        assert_contains(&run(flags, edits).prints(), &[&format!("; Version: {version}")]);
    }
    run("", &[private, used, listed, old_block[0], old_block[1]])
        .fails(1, &["needs SPIR-V 1.4", "only up to 1.3"]);
    run("--target-env vulkan1.1", &[private, used, listed]).fails(1, &["needs SPIR-V 1.4", "takes only 1.3"]);
}

#[test]
fn an_emptied_file_is_refused() {
    let sandbox = Sandbox::new();
    for (changed, status, cause) in [(1, 2, "neither `steps`"), (2, 2, "is empty"), (3, 1, "is empty")] {
        run(&sandbox, "lost", changed, |_| Vec::new()).fails(status, &[FILES[changed], cause]);
    }
}

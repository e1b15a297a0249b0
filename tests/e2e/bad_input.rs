//! Inputs that are cut, damaged, empty or something else.

use crate::sandbox::{Sandbox, assert_contains, binary, shader};

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, fragments: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.write("bad", content);
    sandbox.run("-O2 bad -o out.spv").fails(1, fragments);
    assert!(!sandbox.path("out.spv").exists());
}

#[test]
fn every_truncation_is_refused() {
    let sandbox = Sandbox::new();
    let module = sandbox.read("in.spv");
    for length in 0..module.len() {
        sandbox.write("cut.spv", &module[..length]);
        let outcome = sandbox.run("-O2 cut.spv -o out.spv");
        assert!(!outcome.stderr.contains("internal error"), "{}", outcome.stderr);
        assert!(outcome.status != Some(0), "the first {length} bytes were accepted");
        outcome.fails(1, &["error: cut.spv: "]);
    }
    assert!(!sandbox.path("out.spv").exists());
}

#[test]
fn a_cut_instruction_is_located() {
    assert_refused(&binary(&shader(0))[..32], &["bad: at byte 28: ", "cut short", "OpMemoryModel"]);
}

#[test]
fn each_damaged_word_gives_an_error_or_a_readable_module() {
    let sandbox = Sandbox::new();
    let module = sandbox.read("in.spv");
    let mut names = Vec::new();
    for offset in (0..module.len()).step_by(4) {
        let word = u32::from_le_bytes(module[offset..offset + 4].try_into().unwrap());
        for (number, damage) in [0, u32::MAX, word + 1, word ^ 0x1_0000, word ^ 4].into_iter().enumerate() {
            let mut damaged = module.clone();
            damaged[offset..offset + 4].copy_from_slice(&damage.to_le_bytes());
            names.push(format!("{offset}-{number}.spv"));
            sandbox.write(&format!("damaged/{offset}-{number}.spv"), damaged);
        }
    }
    let outcome = sandbox.run("-q -O2 damaged --out-dir out");
    assert_eq!(outcome.status, Some(1));
    for blame in ["internal error", "pass `"] {
        assert!(!outcome.stderr.contains(blame), "{}", outcome.stderr);
    }
    for name in names {
        let is_reported = outcome.stderr.contains(&format!("error: damaged/{name}"));
        assert_ne!(is_reported, sandbox.path(&format!("out/{name}")).exists(), "{name}");
    }
    sandbox.run("-q out --out-dir again").succeeds();
}

#[test]
fn a_damaged_word_is_located() {
    let mut module = binary(&shader(0));
    module[22] = 0;
    assert_refused(module, &["bad: at byte 20: ", "OpCapability"]);
}

#[test]
fn empty_inputs() {
    assert_refused("", &["bad: ", "the input is empty"]);
    assert_refused("\n; nothing\n", &["bad: ", "only comments"]);
    Sandbox::new().run_with_stdin("- -o -", b"").fails(1, &["<stdin>: ", "empty"]);
}

#[test]
fn other_kinds_of_content_are_named() {
    assert_refused("// sky\n#version 450\nvoid main() {}\n", &["not SPIR-V", "GLSL"]);
    assert_refused("Dear reader,\n", &["bad:1: not SPIR-V"]);
    assert_refused(b"\x7fELF\x02\x01\x01\0", &["bad: at byte 0: not SPIR-V"]);
    assert_refused(b"OpCapability Shader\nOpSourceExtension \"caf\xe9\"\n", &["bad:2: ", "UTF-8"]);
}

#[test]
fn errors_in_text_give_its_line_and_its_names() {
    assert_refused(shader(0).replace("OpReturn", "OpRetrun"), &["bad:11:1: ", "did you mean `OpReturn`"]);
    assert_refused(shader(0).replace("None %signature", "None %missing"), &["bad:9: ", "%missing"]);
    assert_refused(shader(0).replace("OpFunction %void", "OpFunction %uint"), &["bad:9: ", "%main"]);
    assert_refused(shader(0).replace("OpFunctionEnd", ""), &["bad:11: ", "no OpFunctionEnd"]);
}

#[test]
fn inputs_that_cannot_be_read() {
    let sandbox = Sandbox::new();
    sandbox.run("absent.spv -o out.spv").fails(1, &["cannot read absent.spv"]);
    sandbox.run(". -o out.spv").fails(1, &["it is a folder", "--out-dir"]);
    std::fs::File::create(sandbox.path("huge.spv")).unwrap().set_len(2 << 30).unwrap();
    sandbox.run("huge.spv -o out.spv").fails(1, &["huge.spv", "256 MiB"]);
}

#[test]
fn the_readers_warning_names_the_file() {
    let sandbox = Sandbox::new();
    sandbox.write("new.spv", binary(&shader(0).replace("OpReturn", "!0x0001fff0\nOpReturn")));
    assert_contains(&sandbox.run("new.spv -o out.spv").logs(), &["warning: new.spv: "]);
    sandbox.run("-q new.spv -o out.spv").succeeds();
}

#[test]
fn the_length_of_something_that_is_no_runtime_array() {
    let text = include_str!("../../docs/examples/collatz.spvasm");
    assert_refused(
        text.replacen("OpReturn\n", "%length = OpArrayLength %uint %data 41\nOpReturn\n", 1),
        &["no runtime array"],
    );
}

//! The text form on its own: headers, ids, errors, and input that is odd or broken.

use spvforge_grammar::{MAGIC, Op, encode_string};
use spvforge_ir::text::{assemble, disassemble};

const SAMPLE: &str = include_str!("text_sample.spvasm");

fn words(text: &str) -> Vec<u32> {
    assemble(text, None).unwrap_or_else(|error| panic!("{error} in\n{text}")).words
}

fn module(instructions: &[(Op, &[u32])]) -> Vec<u32> {
    let mut words = vec![MAGIC, 0x0001_0300, 0x0008_000b, 100, 0];
    for (op, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | u32::from(op.0));
        words.extend(*operands);
    }
    words
}

/// The disassembly's last line, after checking that the whole reads back.
fn last_line(instructions: &[(Op, &[u32])]) -> String {
    let module = module(instructions);
    let text = disassemble(&module).unwrap();
    assert_eq!(words(&text), module);
    text.lines().last().unwrap().trim().to_owned()
}

#[test]
fn layout_follows_spirv_dis() {
    let module =
        module(&[(Op::Capability, &[1]), (Op::TypeInt, &[12, 32, 1]), (Op::Constant, &[12, 3, u32::MAX])]);
    let expected = "\
; SPIR-V
; Version: 1.3
; Generator: 0x0008000b
; Bound: 100
; Schema: 0
               OpCapability Shader
         %12 = OpTypeInt 32 1
          %3 = OpConstant %12 -1
";
    assert_eq!(disassemble(&module).unwrap(), expected);
    assert_eq!(words(expected), module);
}

#[test]
fn the_version_comes_from_the_header_then_the_argument() {
    let version = |text, argument| assemble(text, argument).unwrap().words[1];
    assert_eq!(version("; note\n\n; Version: 1.2\nOpNop", Some(0x0001_0400)), 0x0001_0200);
    assert_eq!(version("OpNop\n; Version: 1.2", Some(0x0001_0400)), 0x0001_0400);
    assert_eq!(version("; Version: 1.2 of my shader\nOpNop", None), 0x0001_0600);
}

#[test]
fn names_fill_the_gaps_between_numeric_ids() {
    let assembled = assemble("; Bound: 2\nOpStore %a %1\nOpStore %b %a\nOpStore %3 %4", None).unwrap();
    assert_eq!(assembled.words[3..], [6, 0, 0x3003e, 2, 1, 0x3003e, 5, 2, 0x3003e, 3, 4]);
    assert_eq!([1, 2, 5].map(|id| assembled.name_of(id)), [None, Some("a"), Some("b")]);
    assert_eq!(words("OpStore %4000000000 %a")[3..], [4_000_000_001, 0, 0x3003e, 4_000_000_000, 1]);
}

#[test]
fn a_name_added_to_a_disassembly_avoids_ids_in_immediates() {
    assert_eq!(
        words("; Bound: 9\nOpUnknown(1234, 2) !1\n%new = OpLabel")[3..],
        [10, 0, 0x204d2, 1, 0x200f8, 9]
    );
}

#[test]
fn words_know_their_lines() {
    let assembled = assemble("; note\n%s = OpString \"\n\"\n\nOpNop OpNop\n!1\n!2", None).unwrap();
    let lines: Vec<_> = (4..13).map(|offset| assembled.line_of(offset).unwrap_or(0)).collect();
    assert_eq!(lines, [0, 2, 2, 2, 5, 5, 6, 7, 0]);
}

#[test]
fn errors_say_where_and_why() {
    for (text, expected) in [
        ("OpNop\n  OpRetrun", "2:3: unknown opcode `OpRetrun`; did you mean `OpReturn`?"),
        ("OpNop\nopReturn", "2:1: unknown opcode `opReturn`; did you mean `OpReturn`?"),
        ("\u{feff}OpCapability shadr", "1:14: unknown Capability `shadr`; did you mean `Shader`?"),
        ("OpCapability zzzzzz", "1:14: unknown Capability `zzzzzz`"),
        ("OpStore %1 %2 Volatile|Alined 4", "1:15: unknown MemoryAccess `Alined`; did you mean `Aligned`?"),
        ("OpStore %1 %2 Aligned\nOpNop", "1:1: OpStore lacks an operand (LiteralInteger)"),
        ("OpName %1 \"é\" 5", "1:15: OpName has no use for `5`"),
        ("OpName %1 \"open\nOpNop", "1:11: the string is never closed"),
        ("OpName %1 \"\0\"", "1:11: a string cannot hold a NUL character"),
        ("OpLabel", "1:1: OpLabel has a result: write `%name = OpLabel`"),
        ("%a = OpNop", "1:6: OpNop has no result to call `%a`"),
        ("%a =\n", "1:5: expected an opcode, found the end of the text"),
        ("%a\x1b = OpLabel", "1:1: invalid id `%a\\u{1b}`: use letters, digits and `_`"),
        ("%4294967295 = OpLabel", "1:1: id `%4294967295` is too large: the bound would not fit in a word"),
        (
            "%t = OpTypeInt 8 1\n%c = OpConstant %t 128",
            "2:20: `128` does not fit in a signed integer of 8 bits",
        ),
        ("OpUnknown(1234, 3) 1", "1:1: OpUnknown states 3 words but has 2"),
        (
            "%g = OpExtInstImport \"GLSL.std.450\"\n%x = OpExtInst %t %g sqrt %y",
            "2:22: unknown extended instruction `sqrt`; did you mean `Sqrt`?",
        ),
    ] {
        assert_eq!(assemble(text, None).unwrap_err().to_string(), expected);
    }
}

#[test]
fn an_instruction_has_at_most_65535_words() {
    let structure = |members| assemble(&format!("%1 = OpTypeStruct{}", " %2".repeat(members)), None);
    assert_eq!(structure(65533).unwrap().words[5], 0xffff_001e);
    assert_eq!(structure(65534).unwrap_err().message, "OpTypeStruct has 65536 words, and the limit is 65535");
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let clean = format!("; Version: 1.2\n{}", SAMPLE.replace("\r\n", "\n"));
    assert_eq!(words(&format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"))), words(&clean));
}

#[test]
fn strings_stay_strings() {
    for contents in ["a\r\nb\r\n", "\" OpNop \"", "\\", "\n; Bound: 7\n"] {
        let module = module(&[(Op::SourceExtension, &encode_string(contents))]);
        let text = disassemble(&module).unwrap();
        assert_eq!(words(&text), module);
        assert_eq!(words(&text.replace('\n', "\r\n")), module);
    }
}

#[test]
fn what_has_no_spelling_becomes_immediates() {
    assert_eq!(
        last_line(&[(Op::Store, &[1, 2]), (Op(1234), &[7, 1 << 16])]),
        "OpUnknown(1234, 3) !7 !0x00010000"
    );
    assert_eq!(last_line(&[(Op::Store, &[1])]), "OpUnknown(62, 2) !1");
    assert_eq!(last_line(&[(Op::Return, &[1])]), "OpUnknown(253, 2) !1");
    assert_eq!(last_line(&[(Op::Store, &[1, 100])]), "OpStore %1 !100");
    assert_eq!(last_line(&[(Op::Store, &[1, 2, 1 << 10 | 2, 4])]), "OpStore %1 %2 !1026 !4");
    assert_eq!(last_line(&[(Op::Decorate, &[1, 9999, 5])]), "OpDecorate %1 !9999 !5");
    assert_eq!(last_line(&[(Op::Name, &[1, 0xff])]), "OpName %1 !255");
    assert_eq!(last_line(&[(Op::Switch, &[1, 2, 3, 4])]), "OpSwitch %1 %2 !3 !4");
    assert_eq!(
        last_line(&[(Op::TypeFloat, &[1, 16]), (Op::Constant, &[1, 2, 1 << 16])]),
        "%2 = OpConstant %1 !0x00010000"
    );
}

#[test]
fn words_that_are_not_instructions_are_refused() {
    let error = |words: &[u32]| disassemble(words).unwrap_err().to_string();
    assert_eq!(error(&[MAGIC]), "word 1: the module ends inside its header");
    assert_eq!(error(&[1; 5]), "word 0: 0x00000001 is not the SPIR-V magic number");
    assert_eq!(error(&[MAGIC, 0, 0, 1, 0, 0x10000, 0]), "word 6: OpNop has a word count of 0");
    assert_eq!(error(&[MAGIC, 0, 0, 1, 0, 0x3003e, 1]), "word 5: OpStore has 3 words, but only 2 are left");
}

const MUTATIONS: usize = 1000;

#[test]
fn mutated_words_round_trip_or_are_refused() {
    let original = words(SAMPLE);
    let mut random = fastrand::Rng::with_seed(1);
    let mut readable = 0;
    for _ in 0..MUTATIONS {
        let mut module = original.clone();
        for _ in 0..random.usize(1..5) {
            let word = &mut module[random.usize(..original.len())];
            *word = match random.u8(..4) {
                0 => random.u32(..),
                1 => *word ^ 1 << random.u32(..32),
                2 => *word & 0xffff_0000 | random.u32(..400),
                _ => random.u32(..40),
            };
        }
        if let Ok(text) = disassemble(&module) {
            assert_eq!(words(&text), module, "{text}");
            readable += 1;
        }
    }
    assert!(readable > MUTATIONS / 2);
}

#[test]
fn mutated_text_assembles_or_names_a_place() {
    let pieces = [
        "\"",
        "\\",
        "%",
        "!",
        " = ",
        "\r",
        "\n",
        ";",
        "(",
        "|",
        "-",
        "0x",
        "p",
        "9999999999",
        "é",
        "\0",
        " ",
    ];
    let original: Vec<char> = SAMPLE.chars().collect();
    let mut random = fastrand::Rng::with_seed(2);
    let mut refused = 0;
    for _ in 0..MUTATIONS {
        let mut characters = original.clone();
        for _ in 0..random.usize(1..3) {
            let start = random.usize(..characters.len());
            let end = characters.len().min(start + random.usize(..6));
            characters.splice(start..end, random.choice(pieces).unwrap().chars());
        }
        let text = String::from_iter(characters);
        if let Err(error) = assemble(&text, None) {
            let line = text.split('\n').nth(error.line as usize - 1).unwrap();
            assert!(error.column as usize <= line.chars().count() + 1, "{error} in\n{text}");
            refused += 1;
        }
    }
    assert!((MUTATIONS / 2..MUTATIONS).contains(&refused));
}

//! Each file in `cases/` is a module, two blank lines, and then cases.
//!
//! A case is the verdict with a part of its text, and lines that edit the module: `-` only the first, `+` only the
//! second, and `=` both. `&` stands for the old text. A line `allow: …` names an option.

use std::path::Path;

use spvforge_interpret::{Options, compare};
use spvforge_ir::Module;

fn module(text: &str) -> Module {
    let words =
        spvforge_ir::text::assemble(text, None).unwrap_or_else(|error| panic!("{error}\n{text}")).words;
    let mut module = spvforge_ir::read(&words).unwrap_or_else(|error| panic!("{error}\n{text}"));
    spvforge_ir::verify(&mut module).unwrap_or_else(|error| panic!("{error}\n{text}"));
    module
}

fn run_case(base: &str, heading: &str, lines: &[&str]) -> Result<(), String> {
    let (mut texts, mut options) = ([base.to_owned(), base.to_owned()], Options::default());
    options.set_trials(40);
    for line in lines {
        match line.split_once(' ').expect("a line has two parts") {
            ("allow:", "unsafe-math") => options.unsafe_math = true,
            ("allow:", "lowering") => options.is_lowered = true,
            ("allow:", "more-trials") => options.set_trials(200),
            ("allow:", "frozen") => options.default_specs = true,
            (sign, edit) => {
                let (old, new) = edit.split_once(" =>").expect("an edit has an arrow");
                for text in
                    texts.iter_mut().zip(["+", "-"]).filter(|(_, other)| sign != *other).map(|pair| pair.0)
                {
                    assert_eq!(text.matches(old).count(), 1, "{heading}: `{old}` must occur once");
                    *text = text.replace(old, &new.replace('&', old));
                }
            }
        }
    }
    let found = compare(&mut module(&texts[0]), &mut module(&texts[1]), &options).to_string();
    let (verdict, part) = heading.split_once(':').expect("a case begins with its verdict");
    let part = part.split('#').next().unwrap_or_default().trim();
    if found.starts_with(verdict) && found.contains(part) {
        Ok(())
    } else {
        Err(format!("{heading}\n{found}\n"))
    }
}

fn run_file(name: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cases/{name}.txt"));
    let text = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let (base, cases) = text.split_once("\n\n\n").unwrap();
    let lines: Vec<&str> = cases.lines().filter(|line| !line.is_empty()).collect();
    let cases = lines.chunk_by(|_, next| next.starts_with(' '));
    let failures = cases.filter_map(|case| {
        run_case(base, case[0], &Vec::from_iter(case[1..].iter().map(|line| line.trim()))).err()
    });
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn numbers() {
    run_file("numbers");
}

#[test]
fn compute() {
    run_file("compute");
}

#[test]
fn fragment() {
    run_file("fragment");
}

#[test]
fn geometry() {
    run_file("geometry");
}

#[test]
fn kernel() {
    run_file("kernel");
}

#[test]
fn rays() {
    run_file("rays");
}

#[test]
fn interlock() {
    run_file("interlock");
}

//! `--out-dir` and `-j`.

use crate::sandbox::{Sandbox, assert_contains, binary, shader};

#[test]
fn a_batch_equals_single_runs_with_any_number_of_threads() {
    let sandbox = Sandbox::with_plugins();
    let names: Vec<String> = (0..12).map(|n| format!("{}/{n}.spv", n % 3)).collect();
    for (constants, name) in (0..).zip(&names) {
        sandbox.write(&format!("tree/{name}"), binary(&shader(constants)));
    }
    let flags = "--pass c/shrink --pass c/shrink";
    let single = |name| sandbox.run(&format!("{flags} tree/{name} -o -")).succeeds();
    let expected: Vec<_> = names.iter().map(single).collect();
    for (number, threads) in ["", "-j1", "-j 2", "--jobs=64"].into_iter().enumerate() {
        sandbox.run(&format!("{flags} tree --out-dir out{number} {threads}")).succeeds();
        let written: Vec<_> = names.iter().map(|name| sandbox.read(&format!("out{number}/{name}"))).collect();
        assert_eq!(written, expected, "{threads}");
    }
}

#[test]
fn the_tree_is_mirrored_and_the_extension_follows_the_output() {
    let sandbox = Sandbox::new();
    for name in
        ["tree/a.spv", "tree/deep er/b.frag.spvasm", "tree/notes.txt", "loose/sky.vert", "loose/sky.frag"]
    {
        sandbox.write(name, shader(0));
    }
    let inputs = "tree in.spv loose/sky.vert loose/sky.frag";
    sandbox.run(&format!("{inputs} --out-dir new/out")).succeeds();
    assert_eq!(
        sandbox.files("new/out"),
        ["a.spv", "deep er/b.frag.spv", "in.spv", "sky.frag.spv", "sky.vert.spv"]
    );
    sandbox.run("-S tree --out-dir text").succeeds();
    assert_eq!(sandbox.files("text"), ["a.spvasm", "deep er/b.frag.spvasm"]);
    assert!(sandbox.read("text/a.spvasm").starts_with(b"; SPIR-V"));
}

#[test]
fn the_output_folder_is_not_scanned() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        sandbox.run(". --out-dir out").succeeds();
        assert_eq!(sandbox.files("out"), ["in.spv"]);
    }
}

#[test]
fn a_folder_can_be_optimised_in_place() {
    let sandbox = Sandbox::with_plugins();
    let expected = sandbox.run("--pass c/shrink in.spv -o -").succeeds();
    sandbox.run("--pass c/shrink . --out-dir .").succeeds();
    assert_eq!(sandbox.read("in.spv"), expected);
}

#[test]
fn clashes_are_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    for name in ["a/x.spv", "b/x.spvasm", "a/a/x.spv"] {
        sandbox.write(name, shader(0));
    }
    sandbox.run("in.spv a b --out-dir out").fails(2, &["a/x.spv and b/x.spvasm", "out/x.spv"]);
    assert!(!sandbox.path("out").exists());
    sandbox.run("a --out-dir .").fails(2, &["a/a/x.spv would replace the input a/x.spv"]);
    assert!(!sandbox.path("x.spv").exists());
    sandbox.run("a --out-dir in.spv").fails(2, &["in.spv is not a folder"]);
}

#[test]
fn a_file_named_twice_is_done_once() {
    let sandbox = Sandbox::with_plugins();
    assert_eq!(sandbox.run("--pass c/say:text=once in.spv ./in.spv . --out-dir out").says(), "once");
}

#[test]
fn in_place_a_module_with_several_names_is_done_once() {
    let sandbox = Sandbox::with_plugins();
    let expected = sandbox.run("--pass c/shrink in.spv -o -").succeeds();
    sandbox.write("tree/real/a.spv", sandbox.read("in.spv"));
    std::fs::hard_link(sandbox.path("tree/real/a.spv"), sandbox.path("tree/hard.spv")).unwrap();
    for (link, target) in [("tree/alias.spv", "real/a.spv"), ("tree/same", "real")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.run("--pass c/shrink tree --out-dir tree -j1").succeeds();
    for name in ["alias.spv", "hard.spv", "real/a.spv", "same/a.spv"] {
        assert_eq!(sandbox.read(&format!("tree/{name}")), expected, "{name}");
    }
}

#[test]
fn clashes_through_links_are_refused() {
    let sandbox = Sandbox::new();
    for name in ["tree/a.spv", "tree/b.spv", "joined/readme", "back/readme"] {
        sandbox.write(name, shader(0));
    }
    for (link, target) in [("joined/a.spv", "b.spv"), ("back/a.spv", "../tree/b.spv")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.run("tree --out-dir joined").fails(2, &["tree/a.spv and tree/b.spv would both"]);
    sandbox.run("tree --out-dir back").fails(2, &["tree/a.spv would replace the input tree/b.spv"]);
    sandbox.run("in.spv -o joined/b.spv --report joined/a.spv").fails(2, &["--report would replace"]);
}

#[test]
fn extensions_count_in_any_case() {
    let sandbox = Sandbox::new();
    for name in ["tree/A.SPV", "tree/B.SpvAsm"] {
        sandbox.write(name, shader(0));
    }
    sandbox.run("tree --out-dir out").succeeds();
    assert_eq!(sandbox.files("out"), ["A.SPV", "B.spv"]);
}

#[test]
fn a_response_file_may_be_long_and_name_any_file() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = Sandbox::new();
    let odd = sandbox.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9.spv"));
    std::fs::copy(sandbox.path("in.spv"), odd).unwrap();
    let line = format!("{}in.spv\n", "./".repeat(100));
    sandbox.write("inputs", [line.repeat(10_000).as_bytes(), b"caf\xe9.spv"].concat());
    sandbox.run("@inputs --out-dir out").succeeds();
    assert_eq!(sandbox.files("out").len(), 2);
}

#[test]
fn bad_files_stop_no_other_and_are_reported_in_order() {
    let sandbox = Sandbox::new();
    for n in 0..8 {
        sandbox.write(&format!("tree/{n}-bad.spv"), "?".repeat(100 * (n + 1)));
        sandbox.write(&format!("tree/{n}-good.spv"), shader(0));
    }
    let run = |threads| sandbox.run(&format!("absent.spv tree --out-dir out{threads} -j{threads}"));
    let (alone, together) = (run(1), run(8));
    assert_eq!(alone.stderr, together.stderr);
    let places: Vec<_> = (0..8).map(|n| alone.stderr.find(&format!("tree/{n}-bad.spv")).unwrap()).collect();
    assert!(places.is_sorted());
    together.fails(1, &["cannot read absent.spv", "9 of 17 inputs failed"]);
    assert_eq!(sandbox.files("out8"), (0..8).map(|n| format!("{n}-good.spv")).collect::<Vec<_>>());
}

#[test]
fn a_panic_spoils_only_its_module() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("tree/a.spvasm", shader(1));
    sandbox.write("tree/b.spvasm", shader(0));
    let outcome = sandbox.run("--pass fixture/panic-on-constant tree --out-dir out -j1");
    outcome.fails(1, &["tree/a.spvasm", "`fixture/panic-on-constant` panicked"]);
    assert_eq!(sandbox.files("out"), ["b.spv"]);
}

#[test]
fn links_are_followed_but_not_in_circles() {
    let sandbox = Sandbox::new();
    sandbox.write("tree/readme", "");
    for (link, target) in [("tree/linked.spv", "../in.spv"), ("tree/self", "."), ("tree/dangling", "absent")]
    {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.run("tree --out-dir out").succeeds();
    assert_eq!(sandbox.files("out"), ["linked.spv"]);
}

#[test]
fn a_folder_without_modules_is_worth_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("tree/sky.frag", "");
    assert_contains(&sandbox.run("tree --out-dir out").logs(), &["warning: tree holds no .spv"]);
}

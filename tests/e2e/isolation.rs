//! A pass that crashes, hangs or exhausts memory.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains, shader};

const WAYS: [(&str, &str); 6] = [
    ("abort", "SIGABRT"),
    ("overflow", "crashed"),
    ("hoard", "ran out of memory"),
    ("spin", "ran past the --timeout of 1 CPU-seconds"),
    ("exit", "ended the process"),
    ("sleep", "stood still"),
];

fn flags(how: &str) -> String {
    format!("--timeout 1 --pass opt-levels/simplify --pass fixture/misbehave:how={how}")
}

#[test]
fn in_a_batch_it_spoils_only_its_module() {
    let sandbox = Sandbox::with_plugins();
    ["a", "c", "d"].iter().for_each(|name| sandbox.write(&format!("in/{name}.spvasm"), shader(0)));
    sandbox.write("in/b.spvasm", shader(2));
    for ((how, cause), workers) in WAYS.into_iter().zip([1, 2].into_iter().cycle()) {
        let outcome = sandbox
            .run(&format!("{} -j{workers} in --out-dir {how} --stats=json --report r.json", flags(how)));
        outcome
            .fails(1, &["in/b.spvasm: pass `fixture/misbehave`, at step 2,", cause, "1 of 4 inputs failed"]);
        assert_eq!(sandbox.files(how), ["a.spv", "c.spv", "d.spv"]);
        let report = String::from_utf8(sandbox.read("r.json")).unwrap();
        let lines: Vec<Value> = report.lines().map(|line| line.parse().unwrap()).collect();
        let error = &lines[1]["error"];
        assert_eq!(
            json!([lines.len(), lines[1]["file"], error["plugin"], error["pass"]]),
            json!([4, "in/b.spvasm", "fixture", "fixture/misbehave"])
        );
    }
}

#[test]
fn a_single_run_names_the_pass_and_keeps_the_old_output() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("out.spv", "old");
    for (how, cause) in &WAYS[..4] {
        sandbox
            .run(&format!("{} in.spv -o out.spv", flags(how)))
            .fails(1, &["error: in.spv: pass `fixture/misbehave`", cause]);
        assert_eq!(sandbox.read("out.spv"), b"old");
    }
}

#[test]
fn a_reproducer_repeats_the_one_step_from_anywhere() {
    let sandbox = Sandbox::with_plugins();
    let collatz = include_str!("../../docs/examples/collatz.spvasm");
    sandbox.write("my shaders/it's.spvasm", collatz);
    sandbox.write("my shaders/sound.spvasm", shader(0));
    for (pass, more, cause) in [
        ("misbehave", "'my shaders' --out-dir out", "SIGABRT"),
        ("misbehave", "my*/it* -o out.spv", "SIGABRT"),
        ("panic-on-constant", "my*/it* -o out.spv", "a constant!"),
        ("miscount", "--check-results 'my shaders' --out-dir out", "changed the results"),
    ] {
        let outcome = sandbox.shell(&format!(
            "rm -rf saved; spvforge -O1 --pass fixture/{pass} -O2 --reproducer saved {more}"
        ));
        let command = outcome
            .stderr
            .split_once("to repeat the fault, run: ")
            .expect(&outcome.stderr)
            .1
            .lines()
            .next()
            .unwrap()
            .to_owned();
        outcome.fails(1, &[cause]);
        assert_eq!(
            sandbox.files("saved"),
            ["module.spv", "pipeline.toml", "repeat.sh"].map(|file| format!("1-it's/{file}"))
        );
        sandbox.shell(&format!("unset SPVFORGE_PLUGIN_PATH; {command}")).fails(1, &[pass, cause]);
        let pipeline = String::from_utf8(sandbox.read("saved/1-it's/pipeline.toml")).unwrap();
        assert!(!pipeline.contains("opt-levels"), "{pipeline}");
        // It is the module after -O1, which has no call left.
        assert_contains(collatz, &["OpFunctionCall"]);
        assert!(!sandbox.shell("spvforge -S saved/*/module.spv -o -").prints().contains("OpFunctionCall"));
    }
    sandbox.run("-O2 --reproducer none in.spv -o out.spv").succeeds();
    assert!(!sandbox.path("none").exists());
}

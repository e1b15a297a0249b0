//! The flags that show what happened.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_contains, shader};

const COLLATZ: &str = include_str!("../../docs/examples/collatz.spvasm");
/// As assembly spells it, and as it is.
const AWKWARD_NAME: (&str, &str) = (r#"a \"b\" \\N {c|<d>} &amp; é"#, r#"a "b" \N {c|<d>} &amp; é"#);

#[test]
fn a_module_is_printed_around_the_named_pass() {
    let sandbox = Sandbox::with_plugins();
    let printed = |flag| sandbox.run(&format!("--pass c/shrink --pass c/shrink {flag} in.spv -o out")).logs();
    let constants = |text: &str| text.matches("OpConstant").count();
    assert_eq!(constants(&printed("--print-before c/shrink")), 3 + 2);
    assert_eq!(constants(&printed("--print-after shrink")), 2 + 1);
    assert_contains(&printed("--print-after all"), &["; in.spv after step 2, c/shrink\n"]);
    sandbox
        .run("-O2 --print-after inlnie in.spv -o out")
        .fails(2, &["`inlnie`", "nearest is `opt-levels/inline`"]);
}

#[test]
fn a_group_that_uses_up_its_rounds_says_so() {
    let sandbox = Sandbox::with_plugins();
    // Each round removes one of three constants.
    for (rounds, is_used_up) in [(1, false), (2, true), (4, false)] {
        sandbox.write("p.toml", format!("steps = [{{ repeat = {rounds}, steps = ['c/shrink'] }}]"));
        let logs = sandbox.run("--pipeline p.toml --remarks in.spv -o out").logs();
        assert_eq!(logs.contains("stopped after"), is_used_up, "{rounds}: {logs}");
    }
}

#[test]
fn changes_are_diffs_and_passes_without_any_are_silent() {
    let sandbox = Sandbox::with_plugins();
    let diff = sandbox.run("-q --pass c/say --pass c/shrink --print-changed in.spv -o out").logs();
    let changed: Vec<&str> = diff.lines().filter(|line| line.starts_with(['+', '-'])).collect();
    assert_eq!(changed[..2], ["--- in.spv before step 2, c/shrink", "+++ in.spv after step 2, c/shrink"]);
    assert!(matches!(changed[2..], [line] if line.starts_with('-') && line.contains("OpConstant")), "{diff}");
}

#[test]
fn watching_changes_no_byte() {
    let sandbox = Sandbox::new();
    sandbox.write("collatz", COLLATZ);
    let watched =
        sandbox.run("-O3 --print-changed --print-after all --stats --time-passes --remarks collatz -o -");
    assert_eq!(watched.stdout, sandbox.run("-O3 collatz -o -").succeeds());
    assert_contains(&watched.logs(), &["size of collatz:", " ms ", "opt-levels/inline"]);
}

#[test]
fn reports_in_json_are_one_line_for_each_module() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("in/a \"b\".spvasm", shader(1));
    sandbox.write("in/c.spvasm", shader(5));
    let flags = "--pass c/shrink --pass c/shrink --stats=json --time-passes --report - in --out-dir out";
    let reports: Vec<Value> = sandbox.run(flags).prints().lines().map(|line| line.parse().unwrap()).collect();
    let [first, second] = &reports[..] else { panic!("{reports:?}") };
    assert_eq!(first["file"], "in/a \"b\".spvasm");
    assert_eq!([&first["passes"][0]["runs"], &first["passes"][0]["changed"]], [2, 1]);
    assert!(first["passes"][0]["seconds"].as_f64().unwrap() > 0.0);
    assert_eq!(
        [&second["before"]["opcodes"]["OpConstant"], &second["after"]["opcodes"]["OpConstant"]],
        [5, 3]
    );
    assert_eq!(second["after"]["bytes"], sandbox.read("out/c.spv").len());
}

#[test]
fn graphviz_draws_the_constructs_and_the_names_as_they_are() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "collatz",
        COLLATZ.replace("OpName %main \"main\"", &format!("OpName %main \"{}\"", AWKWARD_NAME.0)),
    );
    let drawing = sandbox.shell("spvforge --emit-cfg collatz | dot -Tjson").prints();
    assert!(drawing.parse::<Value>().is_ok());
    let drawn: Vec<String> = drawing
        .lines()
        .filter_map(|line| serde_json::from_str(line.trim().strip_prefix("\"text\": ")?).ok())
        .collect();
    assert_contains(&drawn.join("\n"), &[AWKWARD_NAME.1, "loop", "selection"]);
}

#[test]
fn a_shell_loop_finds_the_step_at_fault() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write(
        "p.toml",
        "steps = ['c/tell-changes', { repeat = 9, steps = ['c/shrink', 'c/tell-changes'] }]",
    );
    let script = "for step in $(seq 0 20); do
            spvforge --pipeline p.toml --stop-after-step $step -S in.spv -o out 2>log
            (( $(grep -c OpConstant out) > 1 )) || { tail -1 log; break; }
        done";
    assert_eq!(sandbox.shell(script).prints(), "note: in.spv: step 4 was c/shrink\n");
    assert_contains(
        &sandbox.run("--pipeline p.toml --stop-after-step 99 in.spv -o out").logs(),
        &["after 9 steps"],
    );
}

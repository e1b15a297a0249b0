//! A pass that fails or breaks the rules is named, and nothing is written.

use crate::sandbox::{Sandbox, assert_contains, shader};

#[track_caller]
fn assert_blamed(pass: &str, fragments: &[&str]) {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("out.spv", "as it was");
    let outcome = sandbox.run(&format!("--pass {pass} --pass c/say in.spv -o out.spv"));
    assert_eq!(outcome.stderr.lines().count(), 1, "{}", outcome.stderr);
    assert_contains(&outcome.stderr, &["error: in.spv: ", &format!("pass `{pass}`")]);
    outcome.fails(1, fragments);
    assert_eq!(sandbox.read("out.spv"), b"as it was");
}

#[test]
fn an_error() {
    assert_blamed("fixture/give-up", &["failed", "this is beyond me"]);
}

#[test]
fn an_error_about_an_instruction() {
    assert_blamed("c/refuse-constants", &["at byte ", "OpConstant", "constants are not welcome"]);
    let sandbox = Sandbox::with_plugins();
    sandbox.write("in.spvasm", shader(2));
    sandbox
        .run("--pass c/refuse-constants in.spvasm -o -")
        .fails(1, &["in.spvasm:10: ", "%unused1 = OpConstant"]);
}

#[test]
fn a_panic() {
    assert_blamed("fixture/panic-on-constant", &["panicked", "a constant!", "lib.rs"]);
}

#[test]
fn a_stale_handle() {
    assert_blamed("c/stale-handle", &["misbehaved"]);
}

#[test]
fn a_made_up_handle() {
    assert_blamed("c/made-up-handle", &["misbehaved"]);
}

#[test]
fn a_broken_module() {
    assert_blamed("c/break-module", &["left a broken module", "removed"]);
}

#[test]
fn broken_promises() {
    assert_blamed("c/claim-read-only", &["preserves everything"]);
    assert_blamed("c/claim-control-flow", &["changed control flow"]);
}

/// A stock plugin's work is verified only at the end, unless `--verify-each` is given.
#[test]
fn a_stock_pass_is_traced_and_no_later_one_takes_the_blame() {
    let mut sandbox = Sandbox::with_plugins();
    sandbox.install_command("bin/spvforge");
    sandbox.build_c_plugin("lib/spvforge", "opt-levels", &[]);
    let blame = "pass `opt-levels/break-module` left a broken module";
    for later in ["opt-levels/shrink", "c/shrink", "c/made-up-handle"] {
        let passes = format!("--pass opt-levels/shrink --pass opt-levels/break-module --pass {later}");
        sandbox.run(&format!("-v {passes} in.spv -o -")).fails(1, &["running again", blame]);
        let outcome = sandbox.run(&format!("-v --verify-each {passes} in.spv -o -"));
        assert!(!outcome.stderr.contains("running again"));
        outcome.fails(1, &[blame]);
    }
}

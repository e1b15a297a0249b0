//! The command among pipes, signals and terminals.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::Duration;

use crate::sandbox::{Sandbox, assert_contains, binary, shader};

const ESCAPE: char = '\x1b';

#[test]
fn it_stands_in_a_pipeline_and_its_status_tells_what_went_wrong() {
    let sandbox = Sandbox::new();
    sandbox.write("large.spv", binary(&shader(20_000)));
    let script = "spvforge -S in.spv -o - | spvforge -O2 - -o - | cmp - <(spvforge -O2 <(cat in.spv) -o -)
        spvforge -S large.spv -o - | head -1
        echo nonsense | spvforge - -o - 2>/dev/null || echo $?
        spvforge -O7 in.spv -o - 2>/dev/null || echo $?";
    assert_eq!(sandbox.shell(script).prints(), "; SPIR-V\n1\n2\n");
}

#[test]
fn closed_streams_put_nothing_into_the_output() {
    let sandbox = Sandbox::new();
    sandbox.shell("spvforge -vv --stats in.spv -o out.spv <&- >&- 2>&-").succeeds();
    assert_eq!(sandbox.read("out.spv"), sandbox.read("in.spv"));
}

#[test]
fn response_files_nest_but_not_for_ever() {
    let sandbox = Sandbox::new();
    sandbox.write("outer", "@inner\n-o 'two words.spv' # a comment");
    sandbox.write("inner", "-O2 in.spv");
    sandbox.run("@outer").succeeds();
    assert_eq!(sandbox.read("two words.spv"), sandbox.run("-O2 in.spv -o -").succeeds());
    sandbox.run("@absent").fails(2, &["cannot use @absent"]);
    for (text, cause) in [("@outer", "name each other"), ("'open", "quote is not closed")] {
        sandbox.write("inner", text);
        sandbox.run("@outer").fails(2, &[cause]);
    }
}

#[test]
fn an_interrupted_batch_leaves_only_whole_outputs() {
    let sandbox = Sandbox::new();
    let module = binary(&shader(50));
    for number in 0..500 {
        sandbox.write(&format!("in/{number}.spv"), &module);
    }
    // The smallest input is taken last, and nobody writes to this one, so the batch cannot end first.
    sandbox.shell("mkfifo endless").succeeds();
    for (round, (name, number)) in
        [("INT", 2), ("TERM", 15), ("HUP", 1)].into_iter().cycle().take(9).enumerate()
    {
        let folder = format!("out{round}");
        let mut command = Command::new("env");
        command.arg("--default-signal").arg(crate::sandbox::executable());
        command.args(["in", "endless", "-j2", "--out-dir", &folder]);
        let mut batch = command.current_dir(sandbox.path(".")).spawn().unwrap();
        while sandbox.files(&folder).is_empty() {
            assert_eq!(batch.try_wait().unwrap(), None);
            std::thread::sleep(Duration::from_millis(1));
        }
        sandbox.shell(&format!("kill -{name} {}", batch.id())).succeeds();
        assert_eq!(batch.wait().unwrap().signal(), Some(number));
        for file in sandbox.files(&folder) {
            assert!(file.ends_with(".spv") && sandbox.read(&format!("{folder}/{file}")) == module, "{file}");
        }
    }
}

#[test]
fn a_signal_in_the_middle_of_a_write_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write("in.spv", binary(&shader(1000)));
    let outcome = sandbox.shell("ulimit -c 0 -f 1; exec env --default-signal spvforge in.spv -o out.spv");
    assert_eq!(outcome.status, None);
    assert_eq!(sandbox.files("."), ["in.spv"]);
}

/// What a terminal gets, with the exit status last.
fn on_terminal(sandbox: &Sandbox, command: &str) -> String {
    let terminal = "env -u NO_COLOR -u CI TERM=xterm script --quiet /dev/null --command";
    sandbox
        .shell(&format!("{terminal} 'stty cols 80 rows 24; {command}; echo status $?' </dev/null"))
        .prints()
}

#[test]
fn a_terminal_gets_text_but_no_binary() {
    let sandbox = Sandbox::new();
    assert_contains(
        &on_terminal(&sandbox, "spvforge in.spv -o -"),
        &["not written to a terminal", "status 2"],
    );
    assert_contains(&on_terminal(&sandbox, "spvforge -S in.spv -o -"), &["OpCapability", "status 0"]);
}

#[test]
fn colour_and_progress_are_for_terminals_only() {
    let sandbox = Sandbox::new();
    assert!(on_terminal(&sandbox, "spvforge absent -o out").contains(ESCAPE));
    assert!(!on_terminal(&sandbox, "NO_COLOR=1 spvforge absent -o out").contains(ESCAPE));
    assert!(!sandbox.run("absent -o out").stderr.contains(ESCAPE));
    assert_contains(&on_terminal(&sandbox, "spvforge in.spv --out-dir out"), &["1/1 modules"]);
    assert_eq!(on_terminal(&sandbox, "spvforge -q in.spv --out-dir out").trim(), "status 0");
    sandbox.run("in.spv --out-dir out").succeeds();
}

#[test]
fn bash_completes_flags_and_the_manual_has_them() {
    let sandbox = Sandbox::new();
    let script = "source <(spvforge --completions bash)
        COMP_WORDS=(spvforge --depf) COMP_CWORD=1; _spvforge spvforge --depf spvforge; echo \"${COMPREPLY[@]}\"";
    assert_eq!(sandbox.shell(script).prints(), "--depfile\n");
    assert_contains(&sandbox.run("--manual").prints(), &[".TH spvforge 1", "\\-\\-depfile", "Exit status"]);
}

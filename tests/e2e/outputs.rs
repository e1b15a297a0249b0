//! Outputs are whole or absent, and go where a Unix user expects.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::Command;

use crate::sandbox::{Outcome, Sandbox, binary, executable, shader};

#[test]
fn the_output_may_be_the_input() {
    let sandbox = Sandbox::new();
    let expected = sandbox.run("-O2 in.spv -o -").succeeds();
    sandbox.run("-O2 in.spv -o in.spv").succeeds();
    assert_eq!(sandbox.read("in.spv"), expected);
    assert_eq!(sandbox.files("."), ["in.spv"]);
}

#[test]
fn a_write_that_fails_halfway_leaves_everything_as_it_was() {
    let sandbox = Sandbox::new();
    let module = binary(&shader(1000));
    sandbox.write("in.spv", &module);
    // A limit on the size of files stands in for a full disk.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" -S in.spv -o in.spv";
    let outcome =
        Outcome::of(Command::new("sh").args(["-c", script]).arg(executable()).current_dir(sandbox.path(".")));
    outcome.fails(1, &["cannot write in.spv"]);
    assert_eq!(sandbox.read("in.spv"), module);
    assert_eq!(sandbox.files("."), ["in.spv"]);
}

#[test]
fn permissions_are_kept_or_the_usual_ones() {
    let sandbox = Sandbox::new();
    let mode = |name| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777;
    sandbox.run("in.spv -o out.spv").succeeds();
    assert_eq!(mode("out.spv"), mode("in.spv"));
    fs::set_permissions(sandbox.path("out.spv"), Permissions::from_mode(0o760)).unwrap();
    sandbox.run("in.spv -o out.spv").succeeds();
    assert_eq!(mode("out.spv"), 0o760);
}

#[test]
fn links_are_written_through() {
    let sandbox = Sandbox::new();
    sandbox.write("store/old.spv", "old");
    for (link, target) in [("store/near", "old.spv"), ("far", "store/near"), ("dangling", "store/new.spv")] {
        symlink(target, sandbox.path(link)).unwrap();
    }
    for (link, file) in [("far", "store/old.spv"), ("dangling", "store/new.spv")] {
        sandbox.run(&format!("in.spv -o {link}")).succeeds();
        assert!(sandbox.path(link).is_symlink());
        assert_eq!(sandbox.read(file), sandbox.read("in.spv"));
    }
    symlink("circle", sandbox.path("circle")).unwrap();
    sandbox.run("in.spv -o circle").fails(1, &["cannot write circle", "symbolic links"]);
}

#[test]
fn a_named_pipe_is_written_to_and_not_replaced() {
    let sandbox = Sandbox::new();
    let pipe = sandbox.path("pipe");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn(move || fs::read(pipe).unwrap());
    sandbox.run("in.spv -o pipe").succeeds();
    assert!(sandbox.path("pipe").metadata().unwrap().file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), sandbox.read("in.spv"));
}

#[test]
fn a_descriptors_path_reaches_the_open_file() {
    let sandbox = Sandbox::new();
    let module = sandbox.read("in.spv");
    assert_eq!(sandbox.run("in.spv -o /dev/fd/1").succeeds(), module);
    sandbox.write("log", "first");
    let log = File::options().append(true).open(sandbox.path("log")).unwrap();
    Outcome::of(sandbox.command("in.spv -o /dev/fd/1").stdout(log)).succeeds();
    assert_eq!(sandbox.read("log"), [b"first", &module[..]].concat());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    for arguments in ["in.spv -o -", "--list-passes", "-O2 --print-pipeline"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Outcome::of(sandbox.command(arguments).stdout(writer)).succeeds();
    }
}

#[test]
fn outputs_that_cannot_be_written() {
    let sandbox = Sandbox::new();
    sandbox.run("in.spv -o absent/out.spv").fails(1, &["cannot write absent/out.spv"]);
    sandbox.run("in.spv -o .").fails(1, &["cannot write ."]);
    assert_eq!(sandbox.files("."), ["in.spv"]);
}

#[test]
fn a_full_device_is_an_error_and_stays_a_device() {
    let sandbox = Sandbox::new();
    sandbox.run("in.spv -o /dev/full").fails(1, &["cannot write /dev/full", "No space left"]);
    sandbox.shell("spvforge in.spv -o - >/dev/full").fails(1, &["<stdout>", "No space left"]);
    assert!(fs::metadata("/dev/full").unwrap().file_type().is_char_device());
}

#[test]
fn what_is_read_only_is_left_as_it_was() {
    let sandbox = Sandbox::new();
    let set_mode =
        |name, mode| fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode)).unwrap();
    // Root would write anyway.
    let run = |arguments: &str| {
        let as_user = "$([ $EUID != 0 ] || echo setpriv --bounding-set=-dac_override)";
        sandbox.shell(&format!("{as_user} spvforge in.spv {arguments}"))
    };
    sandbox.write("locked/old.spv", "old");
    sandbox.write("kept.spv", "kept");
    set_mode("locked", 0o555);
    set_mode("kept.spv", 0o444);
    run("-o locked/new.spv").fails(1, &["cannot write locked/new.spv", "Permission denied"]);
    run("-o locked/old.spv").fails(1, &["cannot write locked/old.spv", "its folder"]);
    run("--out-dir locked").fails(1, &["cannot write locked/in.spv", "Permission denied"]);
    run("-o kept.spv").fails(1, &["cannot write kept.spv", "Permission denied"]);
    assert_eq!(sandbox.files("locked"), ["old.spv"]);
    assert_eq!((sandbox.read("locked/old.spv"), sandbox.read("kept.spv")), ("old".into(), "kept".into()));
    set_mode("locked", 0o755);
}

//! Faults in a pipeline are status 2, located, and found before the input is looked at.

use crate::sandbox::Sandbox;

#[track_caller]
fn assert_refused(sandbox: &Sandbox, toml: impl AsRef<[u8]>, fragments: &[&str]) {
    sandbox.write("p.toml", toml);
    sandbox.run("--pipeline p.toml absent.spv -o out.spv").fails(2, fragments);
}

#[test]
fn a_typo_is_shown_with_a_caret() {
    let sandbox = Sandbox::with_plugins();
    let expected = "\
error: plugin `c` has no pass `shrnik`; did you mean `shrink`?
 --> p.toml:3:3
  |
3 |   'c/shrnik',
  |   ^^^^^^^^^^
";
    let toml = "version = 1\nsteps = [\n  'c/shrnik',\n]\n";
    assert_refused(&sandbox, toml, &[expected]);
    assert_refused(&sandbox, format!("\u{feff}{}", toml.replace('\n', "\r\n")), &[expected]);
}

#[test]
fn faults_in_the_structure() {
    let sandbox = Sandbox::with_plugins();
    for (toml, cause) in [
        ("steps = [", "invalid TOML"),
        ("steps = [é]", "invalid TOML"),
        ("step = []", "unknown key `step`; did you mean `steps`?"),
        ("version = 2\nfuture = true", "format version 2"),
        ("version = 2", "only version 1"),
        ("version = '1'", "expected an integer, not string"),
        ("steps = 'c/say'", "expected an array"),
        ("steps = [3]", "or a table, not integer"),
        ("steps = [{ smallest = [] }]", "`smallest` needs a list"),
        ("steps = [{ pass = 'c/say', options.text = 2000-01-01 }]", "no key takes a date"),
        ("replace = [{ pass = 'c/say' }]", "missing key `with`"),
        ("remove = [{ pass = 'c/say', ocurrence = 1 }]", "did you mean `occurrence`?"),
        ("rivals = ['O2']", "expected a table, not a string"),
        ("rivals = [['O2', []]]", "expected a table, not an array"),
        ("steps = ['say']", "`plugin/pass`"),
        ("steps = ['fixtrue/echo']", "did you mean `fixture`?"),
        ("steps = [{ pas = 'c/say' }]", "did you mean `pass`?"),
        ("steps = [{ pass = 'c/say', repeat = 2 }]", "either `pass`"),
        ("steps = [{ repeat = 2 }]", "or `steps` and perhaps `repeat`"),
        ("steps = [{ repeat = 0, steps = [] }]", "from 1 to 1000"),
        ("steps = [{ repeat = 1001, steps = [] }]", "from 1 to 1000"),
        ("extends = 'O22'", "no pipeline `O22`"),
        ("extends = 'absent.toml'", "cannot read pipeline absent.toml"),
        ("insert = [{ pass = 'c/say' }]\nsteps = []", "either `before` or `after`"),
        ("insert = [{ pass = 'c/say', after = 'c/shrink' }]\nsteps = ['c/say']", "no step runs `c/shrink`"),
        ("options.'c/sya'.text = ''\nsteps = []", "did you mean `say`?"),
    ] {
        assert_refused(&sandbox, toml, &[cause, "p.toml:1:", "^"]);
    }
}

#[test]
fn faults_in_options() {
    let sandbox = Sandbox::with_plugins();
    for (key, in_toml, in_flag, cause) in [
        ("cuont", "1", "1", "no option `cuont`; did you mean `count`?"),
        ("count", "'many'", "many", "`count` must be an integer"),
        ("count", "1.5", "1.5", "`count` must be an integer"),
        ("count", "-1", "-1", "from 0 to 4294967295, not -1"),
        ("count", "99999999999999999999", "99999999999999999999", "from 0 to 4294967295"),
        ("flag", "1", "1", "`flag` must be a boolean"),
        ("scale", "true", "true", "`scale` must be a number"),
        ("mood", "'clam'", "clam", "cannot be `clam`; did you mean `calm`?"),
    ] {
        let toml = format!("steps = ['fixture/echo']\n[options.'fixture/echo']\n{key} = {in_toml}");
        assert_refused(&sandbox, toml, &[cause, "p.toml:3:", "^"]);
        sandbox.run(&format!("--pass fixture/echo:{key}={in_flag} absent.spv -o -")).fails(2, &[cause, "^"]);
    }
    let list = "steps = [{ pass = 'fixture/echo', options.names = ['a', true] }]";
    assert_refused(&sandbox, list, &["an item of option `names` must be a string"]);
    sandbox.run("--pass fixture/echo:flag absent.spv -o -").fails(2, &["expected `key=value`"]);
    sandbox.run("--pass fixture/echo:count=1,count=2 absent.spv -o -").fails(2, &["set twice"]);
    sandbox.run("--pass c/shrink:fast=true absent.spv -o -").fails(2, &["no option `fast`; there are none"]);
}

#[test]
fn files_that_are_no_pipeline() {
    let sandbox = Sandbox::new();
    assert_refused(&sandbox, "", &["p.toml has neither `steps` nor `extends`"]);
    assert_refused(&sandbox, b"steps = []\n# caf\xe9", &["p.toml", "line 2 is not UTF-8"]);
    assert_refused(&sandbox, " ".repeat(2 << 20), &["p.toml", "1 MiB"]);
}

#[test]
fn a_cycle_of_extends() {
    let sandbox = Sandbox::new();
    sandbox.write("team/q.toml", "extends = '../p.toml'");
    assert_refused(
        &sandbox,
        "extends = 'team/q.toml'",
        &["cycle: p.toml -> team/q.toml -> ", "team/q.toml:1:"],
    );
}

#[test]
fn limits() {
    let sandbox = Sandbox::with_plugins();
    let nested = |depth, rounds| {
        let open = format!("[{{ repeat = {rounds}, steps = ").repeat(depth);
        format!("steps = {open}['c/shrink']{}", " }]".repeat(depth))
    };
    sandbox.write("deep.toml", nested(8, 2));
    sandbox.run("--pipeline deep.toml in.spv -o out.spv").succeeds();
    assert_refused(&sandbox, nested(9, 2), &["limit of 8", "p.toml:1:"]);
    assert_refused(&sandbox, nested(10_000, 2), &["p.toml:1:"]);
    assert_refused(&sandbox, nested(3, 1000), &["limit of 1000000 passes"]);
    for n in 0..40 {
        sandbox.write(&format!("{n}.toml"), format!("extends = '{}.toml'", n + 1));
    }
    assert_refused(&sandbox, "extends = '0.toml'", &["limit of 32"]);
}

//! Depfiles, as CMake, Ninja and Make read them.

use std::fs;

use crate::sandbox::{Sandbox, assert_contains, in_checkout, shader};

const PROJECT: &str = "mon projet é";

#[test]
fn the_cmake_example_rebuilds_exactly_when_something_that_it_used_changes() {
    let sandbox = Sandbox::new();
    for file in ["CMakeLists.txt", "shaders/collatz.spvasm"] {
        sandbox.write(
            &format!("{PROJECT}/{file}"),
            fs::read(in_checkout("docs/examples/cmake").join(file)).unwrap(),
        );
    }
    for (file, text) in [
        ("shaders/two words.spvasm", &*shader(1)),
        ("pipeline.toml", "extends = 'team'\nfamily = 'our chip.toml'"),
        ("our chip.toml", "inherits = 'older'"),
        ("drop/families/older.toml", "inherits = 'vulkan-core'"),
        ("drop/families/unused.toml", ""),
        ("drop/pipelines/team.toml", "extends = 'O2'\nsteps = ['c/shrink']"),
    ] {
        sandbox.write(&format!("{PROJECT}/{file}"), text);
    }
    for plugin in ["c", "unused"] {
        sandbox.build_c_plugin(&format!("{PROJECT}/drop"), plugin, &[]);
    }
    let rebuilt_after = |command: &str| {
        // File times move in steps of a few milliseconds.
        let log = sandbox.shell(&format!("cd '{PROJECT}'; sleep 0.05; {command}; ninja -C build")).prints();
        let mut names: Vec<_> =
            log.lines().filter_map(|line| Some(line.split_once("Optimising ")?.1)).collect();
        names.sort_unstable();
        names.join(", ")
    };
    let both = "collatz, two words";
    assert_eq!(rebuilt_after("cmake -G Ninja -B build \"-DSPVFORGE_FLAGS=--plugin-dir;$PWD/drop\""), both);
    assert_eq!(rebuilt_after("touch drop/*unused* drop/families/unused.toml"), "");
    assert_eq!(rebuilt_after("touch shaders/two*"), "two words");
    for used in
        ["pipeline.toml", "drop/pipelines/*", "our*", "drop/families/older.toml", "drop/libspvforge_c.*"]
    {
        assert_eq!(rebuilt_after(&format!("touch {used}")), both, "{used}");
        assert_eq!(rebuilt_after("true"), "");
    }
}

#[test]
fn make_and_ninja_read_awkward_names_back() {
    let sandbox = Sandbox::new();
    let name = "a b#c$d:é.spv";
    sandbox.write(name, shader(1));
    sandbox.write("flags", format!("'{name}' -o out.spv --depfile out.d"));
    sandbox.write(
        "build.ninja",
        "rule s\n command = spvforge @flags\n depfile = out.d\n deps = gcc\nbuild out.spv: s\n",
    );
    let recorded = sandbox.shell("ninja >/dev/null; ninja -t deps").prints();
    assert_contains(&recorded, &[&format!(" {name}\n"), " flags\n", "/spvforge\n"]);
    sandbox.write("Makefile", "out.spv:\n\t@spvforge @flags; echo ran\ninclude out.d\n");
    assert_eq!(
        sandbox.shell("spvforge @flags; make -s; sleep 0.05; touch a*.spv; make -s; make -s").prints(),
        "ran\n"
    );
}

#[test]
fn a_batch_has_a_rule_for_each_output() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.spvasm", shader(1));
    sandbox.write("in/b.spvasm", "broken");
    sandbox.write("in/c.spvasm", shader(2));
    sandbox.run("-O2 in --out-dir out --depfile all.d").fails(1, &["b.spvasm"]);
    let rules = String::from_utf8(sandbox.read("all.d")).unwrap();
    assert_contains(
        &rules,
        &["out/a.spv: \\\n  in/a.spvasm", "out/c.spv: \\\n  in/c.spvasm", "spvforge_opt_levels"],
    );
    assert!(!rules.contains("b.spv"));
}

#[test]
fn what_a_depfile_cannot_say_or_would_destroy_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("two\nlines", shader(0));
    sandbox.shell("spvforge two* -o out.spv --depfile out.d").fails(1, &["no way to spell"]);
    sandbox.run("in.spv -o out.spv --depfile ./in.spv").fails(2, &["would replace in.spv"]);
    sandbox.run("in.spv -o - --depfile out.d").fails(2, &["needs an output file"]);
    assert_eq!(sandbox.files("."), ["in.spv", "two\nlines"]);
}

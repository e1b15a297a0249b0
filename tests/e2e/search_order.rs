//! Which library runs.

use crate::sandbox::{Outcome, Sandbox, assert_contains, executable, library_name};

#[test]
fn each_place_wins_over_the_later_ones() {
    let mut sandbox = Sandbox::new();
    sandbox.install_command("bin/spvforge");
    // `bin` is where cargo leaves a stale copy, after it has built a fresh one into `bin/deps`.
    let places = ["flag1", "flag2", "variable1", "variable2", "bin/deps", "bin", "lib/spvforge"];
    let libraries =
        places.map(|place| sandbox.build_c_plugin(place, "opt-levels", &[&format!("VERSION=\"{place}\"")]));
    for (place, library) in places.into_iter().zip(libraries) {
        let mut command =
            sandbox.command("--plugin-dir flag1 --plugin-dir flag2 --pass opt-levels/say in.spv -o out");
        assert_eq!(
            Outcome::of(command.env("SPVFORGE_PLUGIN_PATH", "variable1:absent:variable2")).says(),
            place
        );
        std::fs::remove_file(library).unwrap();
    }
}

#[cfg(feature = "linked-plugins")]
#[test]
fn an_executable_on_its_own_runs_its_linked_copy() {
    let mut sandbox = Sandbox::new();
    let from_library = sandbox.run("-O2 in.spv -o -").succeeds();
    sandbox.install_command("bin/spvforge");
    assert_contains(&sandbox.run("--list-passes").prints(), &["(built in)"]);
    assert_eq!(sandbox.run("-O2 in.spv -o -").succeeds(), from_library);
}

#[test]
fn a_checkout_or_an_archive_runs_the_shared_library() {
    let places = ["deps", "../lib/spvforge"].map(|folder| executable().with_file_name(folder));
    let library =
        places.iter().find_map(|place| place.join(library_name("opt-levels")).canonicalize().ok()).unwrap();
    assert_contains(&Sandbox::new().run("--list-passes").prints(), &[library.to_str().unwrap()]);
}

#[test]
fn the_current_folder_is_searched_only_when_asked() {
    let sandbox = Sandbox::new();
    sandbox.build_c_plugin(".", "c", &[]);
    let run = |path| {
        Outcome::of(sandbox.command("--pass c/shrink in.spv -o out").env("SPVFORGE_PLUGIN_PATH", path))
    };
    for path in ["", ":", "absent:", ":absent"] {
        run(path).fails(2, &["plugin `c` was not found"]);
    }
    run(".").succeeds();
    sandbox.run("--plugin-dir . --pass c/shrink in.spv -o out").succeeds();
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn only_the_named_plugins_are_opened() {
    let sandbox = Sandbox::with_plugins();
    let opened = |flags: &str| -> Vec<String> {
        let trace =
            Outcome::of(sandbox.command(&format!("{flags} in.spv -o out")).env("LD_DEBUG", "files")).logs();
        let started = trace.lines().filter(|line| line.contains("calling init:"));
        started.filter_map(|line| Some(line.split_once("/libspvforge_")?.1.to_owned())).collect()
    };
    assert_eq!(opened("-O2"), ["opt_levels.so"]);
    assert_eq!(opened("--pass c/shrink"), ["c.so"]);
    assert!(opened("-O0").is_empty());
}

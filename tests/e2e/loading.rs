//! Libraries that must be refused.

use crate::sandbox::{Sandbox, assert_contains, library_name};

#[test]
fn each_fault_in_a_plugins_tables_is_named() {
    let sandbox = Sandbox::new();
    for (fault, cause) in [
        ("ENTRY=something_else", "not a plugin: it does not export `spvforge_plugin_entry`"),
        ("QUERY=NULL", "returned null"),
        ("PLUGIN_TABLE_NAME=\"plugin/2\"", "no table `plugin/1`"),
        ("PLUGIN_TABLE_SIZE=8", "`plugin/1` has the wrong layout: 8 bytes"),
        ("IR_SIZE=16", "`ir/1` has the wrong layout: 16 bytes"),
        ("IR_LAYOUT_KIND=1", "description is null"),
        ("IR_NAME=\"ir/99\"", "needs table `ir/99`"),
        ("IR_NAME=\"ir/99\"", "has only `ir/1`"),
        ("IR_NAME=\"oracle/1\"", "needs table `oracle/1`"),
        ("SAY_NAME=\"shrink\"", "pass `shrink` is declared twice"),
        ("SAY_NAME=\"a/b\"", "pass name \"a/b\""),
        ("SAY_FUNCTION=NULL", "pass `say` has no function"),
        ("SAY_OPTION_KIND=77", "option `text` is of unknown kind 77"),
    ] {
        sandbox.build_c_plugin("plugins", "c", &[fault]);
        sandbox.run("--pass c/shrink in.spv -o -").fails(2, &["plugins/libspvforge_c.", cause]);
    }
}

#[test]
fn a_layout_of_unknown_kind_is_checked_by_size() {
    let sandbox = Sandbox::new();
    sandbox.build_c_plugin("plugins", "c", &["IR_LAYOUT_KIND=77"]);
    assert_eq!(sandbox.run("--pass c/say:text=loaded in.spv -o out.spv").says(), "loaded");
}

#[test]
fn the_deep_check_finds_a_changed_signature() {
    let sandbox = Sandbox::new();
    sandbox.add_built_plugin("plugins", "wrong-layout");
    sandbox
        .run("--pass wrong-layout/any in.spv -o -")
        .fails(2, &["`log/1` has the wrong layout", "fields differ"]);
}

#[test]
fn a_file_that_is_no_library() {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("plugins/{}", library_name("opt-levels")), "only text");
    sandbox.run("-O2 in.spv -o -").fails(2, &["plugins/libspvforge_opt_levels.", "not a loadable library"]);
}

#[cfg(all(target_os = "linux", target_pointer_width = "64", target_endian = "little"))]
#[test]
fn a_half_copied_library() {
    let sandbox = Sandbox::new();
    let library = sandbox.build_c_plugin("plugins", "c", &[]);
    std::fs::write(&library, &std::fs::read(&library).unwrap()[..5000]).unwrap();
    sandbox.run("--pass c/say in.spv -o -").fails(2, &["cut short: it has 5000 of its"]);
}

#[test]
fn a_renamed_library() {
    let sandbox = Sandbox::new();
    let library = sandbox.build_c_plugin("plugins", "c", &[]);
    std::fs::rename(&library, library.with_file_name(library_name("acme-tools"))).unwrap();
    sandbox.run("--pass acme-tools/say in.spv -o -").fails(2, &["calls itself `c`", "`acme-tools`"]);
}

#[test]
fn a_missing_plugin_lists_the_folders_and_the_nearest_name() {
    let sandbox = Sandbox::new();
    sandbox.write("mine/readme", "");
    let outcome = sandbox.run("--plugin-dir mine --pass opt-level/inline in.spv -o -");
    outcome.fails(
        2,
        &["did you mean `opt-levels`", &library_name("opt-level"), " mine\n", " plugins\n", "lib/spvforge"],
    );
}

#[test]
fn a_name_is_never_a_path() {
    let sandbox = Sandbox::new();
    for name in ["../c", "/c", "x/../libspvforge_c", "", "opt_levels"] {
        sandbox.run(&format!("--pass {name}/say in.spv -o -")).fails(2, &["is not a plugin name"]);
    }
}

#[test]
fn a_faulty_plugin_matters_only_when_it_is_named_or_listed() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write(&format!("plugins/{}", library_name("bad")), "only text");
    sandbox.run("-O2 --pass c/shrink in.spv -o out.spv").succeeds();
    let listing = sandbox.run("--list-passes");
    assert_eq!(listing.status, Some(2));
    assert_contains(&listing.stderr, &["cannot load plugin `bad`"]);
    assert_contains(&String::from_utf8_lossy(&listing.stdout), &["c/shrink"]);
}

/// Such a function would take the place of the system's in every library that is loaded, libLLVM too.
#[cfg(target_os = "linux")]
#[test]
fn the_executable_exports_no_function() {
    let symbols = Sandbox::new().shell(r#"nm --dynamic --portability "$(command -v spvforge)""#).prints();
    assert_contains(&symbols, &["dlopen"]);
    let is_function = |line: &&str| matches!(line.split(' ').nth(1), Some("T" | "W" | "i"));
    assert_eq!(symbols.lines().filter(is_function).collect::<Vec<_>>(), [""; 0]);
}

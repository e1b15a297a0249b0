//! What vendors ship: folders of libraries, pipelines and families, some of them built long ago.

use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Outcome, Sandbox, assert_contains, built_library, in_checkout, say, shader};

#[test]
fn a_drops_pipelines_and_families_are_found_by_name() {
    let sandbox = Sandbox::new();
    sandbox.build_c_plugin("drop", "c", &[]);
    sandbox.write("drop/pipelines/acme.toml", format!("family = 'chip'\nsteps = [{}]", say("dropped")));
    sandbox.write("drop/families/chip.toml", "inherits = 'vulkan-core'");
    assert_eq!(sandbox.run("--plugin-dir drop --pipeline acme in.spv -o out.spv").says(), "dropped");
    sandbox.run("--plugin-dir drop --family chpi --print-pipeline").fails(2, &["did you mean `chip`"]);
    sandbox.run("--pipeline acme --print-pipeline").fails(2, &["no pipeline `acme`"]);
}

#[test]
fn a_drops_level_may_extend_the_one_that_it_hides() {
    let sandbox = Sandbox::with_plugins();
    let expected = sandbox.run("-O2 --pass c/say --print-pipeline").prints();
    sandbox.write("plugins/pipelines/O2.toml", "extends = 'O2'\nsteps = ['c/say']");
    assert_eq!(sandbox.run("-O2 --print-pipeline").prints(), expected);
}

#[test]
fn the_listing_in_json_shows_which_file_won() {
    let sandbox = Sandbox::with_plugins();
    sandbox.build_c_plugin("drop", "opt-levels", &[]);
    let listing: Value = sandbox.run("--plugin-dir drop --list-passes=json").prints().parse().unwrap();
    let named =
        |list: &Value, name| list.as_array().unwrap().iter().find(|item| item["name"] == name).cloned();
    let replaced = named(&listing["plugins"], "opt-levels").unwrap();
    assert_contains(replaced["file"].as_str().unwrap(), &["drop/libspvforge_opt_levels."]);
    assert_eq!(replaced["stock"], false);
    let echo = named(&named(&listing["plugins"], "fixture").unwrap()["passes"], "echo").unwrap();
    let count = json!({ "name": "count", "help": "How many.", "type": "integer", "default": 3, "min": 0, "max": u32::MAX });
    assert_eq!(named(&echo["options"], "count"), Some(count));
}

#[test]
fn a_faulty_pass_spoils_only_its_own_module_in_a_batch() {
    let sandbox = Sandbox::with_plugins();
    for number in 0..6 {
        sandbox.write(&format!("in/{number}.spvasm"), shader(number % 2));
    }
    for pass in ["fixture/panic-on-constant", "c/refuse-constants", "c/claim-read-only"] {
        let folder = pass.replace('/', "-");
        sandbox
            .run(&format!("--pass {pass} in --out-dir {folder} -j2"))
            .fails(1, &[pass, "3 of 6 inputs failed"]);
        assert_eq!(sandbox.files(&folder), ["0.spv", "2.spv", "4.spv"]);
    }
}

const COUNTING_LOOP: &str = "%int = OpConstant %uint 5
    %bool = OpTypeBool
    %main = OpFunction %void None %signature
    %entry = OpLabel
    OpBranch %header
    %header = OpLabel
    %count = OpPhi %uint %unused0 %entry %next %body
    %more = OpULessThan %bool %count %int
    OpLoopMerge %exit %body None
    OpBranchConditional %more %body %exit
    %body = OpLabel
    %next = OpIAdd %uint %count %unused1
    %again = OpIAdd %uint %count %unused1
    OpBranch %header
    %exit = OpLabel";

#[test]
fn a_plugin_built_for_version_1_still_runs() {
    let sandbox = Sandbox::new();
    sandbox.compile_plugin("plugins", "old", "tests/plugins/version-1/plugin.c", &[]);
    let body = "%main = OpFunction %void None %signature\n%entry = OpLabel";
    sandbox.write("loop", shader(2).replace(body, COUNTING_LOOP));
    assert_eq!(
        sandbox.run("--pass old/survey:even=4 --target-env vulkan1.2 loop -S -o out").says(),
        "option=4 blocks=4 dominated=4 header=1 loops=1 pointers=0 after-entry=1 trips=5 busy=1 equal=1 uniform=1 \
         root=1 model=5 scopes=0 built-in=0 newest=5 remarks=0"
    );
    assert_contains(&String::from_utf8(sandbox.read("out")).unwrap(), &["OpName", "\"v1\""]);
    sandbox.run("--pass old/survey:even=3 loop -o out").fails(2, &["it is odd", "^"]);
    sandbox.write("program", "nothing");
    assert_eq!(sandbox.run("--pass old/import program -S -o out").says(), "bytes=7");
    assert_contains(&String::from_utf8(sandbox.read("out")).unwrap(), &["OpCapability Linkage"]);
}

#[test]
fn a_rust_plugin_built_for_version_1_still_runs() {
    let sandbox = Sandbox::new();
    sandbox.add_built_plugin("plugins", "old-rust");
    assert_eq!(sandbox.run("--pass old-rust/count-globals in.spv -o out").says(), "globals=6");
}

#[test]
fn a_plugin_does_the_same_for_a_host_that_does_not_show_its_records() {
    let sandbox = Sandbox::new();
    let real = format!("-DREAL=\"{}\"", built_library("opt-levels").display());
    let flags = [real, format!("-I{}", in_checkout("plugin-api/include").display())];
    sandbox.compile_plugin("drop", "opt-levels", "tests/plugins/c/without_records.c", &flags);
    sandbox.write("in", include_str!("../../docs/examples/collatz.spvasm"));
    let by_calls = sandbox.run("--plugin-dir drop -O4 in -o -");
    assert_eq!(by_calls.stdout, sandbox.run("-O4 in -o -").succeeds());
    assert_contains(&by_calls.logs(), &["hidden"]);
}

#[test]
fn the_c_example_builds_without_warnings_and_passes_its_tests() {
    let sandbox = Sandbox::new();
    let example = in_checkout("plugin-api/examples/c");
    let flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", &format!("-I{}/include", example.display())];
    sandbox.compile_plugin(
        "drop",
        "example-c",
        "plugin-api/examples/c/guard_division.c",
        &flags.map(String::from),
    );
    let mut runner = Command::new(spvforge_tests::target_folder().join("run-file-tests"));
    runner.arg(example.join("tests")).arg("--plugin-dir").arg(sandbox.path("drop"));
    assert_contains(&Outcome::of(&mut runner).prints(), &["1 passed; 0 failed"]);

    // A function with an unknown instruction cannot be edited.
    let body = "%quotient = OpUDiv %uint %unused0 %unused1\nOpUnknown(65520, 1)\nOpReturn";
    sandbox.write("frozen", crate::sandbox::shader(2).replace("OpReturn", body));
    let guarded = sandbox.run("-q --plugin-dir drop --pass example-c/guard-division frozen -o -").succeeds();
    assert_eq!(guarded, sandbox.run("-q frozen -o -").succeeds());
}

//! The flags of a single run.

use crate::sandbox::{Outcome, Sandbox, assert_contains, binary, shader};

#[test]
fn with_no_pass_the_words_stay_as_they_are() {
    let sandbox = Sandbox::new();
    let module = sandbox.read("in.spv");
    sandbox.write(
        "big-endian.spv",
        module.chunks(4).flat_map(|word| word.iter().rev()).copied().collect::<Vec<_>>(),
    );
    for arguments in ["in.spv", "-O0 in.spv", "--pipeline O0 in.spv", "big-endian.spv"] {
        assert_eq!(sandbox.run(&format!("{arguments} -o -")).succeeds(), module, "{arguments}");
    }
}

#[test]
fn all_spellings_of_the_default_level_agree() {
    let sandbox = Sandbox::new();
    let optimised = sandbox.run("-O2 in.spv -o -").succeeds();
    assert!(optimised.len() < sandbox.read("in.spv").len());
    for arguments in
        ["-O in.spv -o -", "-o - in.spv -O", "in.spv --pipeline=O2 -o-", "-O2 --verify-each in.spv -o -"]
    {
        assert_eq!(sandbox.run(arguments).succeeds(), optimised, "{arguments}");
    }
}

#[test]
fn every_file_in_config_is_a_stock_pipeline() {
    let sandbox = Sandbox::new();
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../config/pipelines")).unwrap();
    let files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), spvforge::Pipeline::stock_names().count());
    for file in files {
        let print = |name| Outcome::of(sandbox.command("--print-pipeline --pipeline").arg(name)).prints();
        assert_eq!(print(file.file_stem().unwrap()), print(file.as_os_str()));
    }
}

#[test]
fn text_goes_out_and_comes_back_through_pipes() {
    let sandbox = Sandbox::new();
    let text = sandbox.run("-S in.spv -o -").prints();
    assert_contains(&text, &["; Version: 1.3", "OpCapability Shader"]);
    assert_eq!(sandbox.run_with_stdin("- -o -", text.as_bytes()).succeeds(), sandbox.read("in.spv"));
}

#[test]
fn a_file_may_be_named_like_a_flag() {
    let sandbox = Sandbox::new();
    sandbox.write("-O", shader(1));
    assert_eq!(sandbox.run("-o - -- -O").succeeds(), binary(&shader(1)));
}

#[test]
fn bad_arguments_are_status_2() {
    let sandbox = Sandbox::new();
    for (arguments, fragment) in [
        ("", "Usage:"),
        ("-O2", "no input"),
        ("in.spv", "no output"),
        ("in.spv in.spv -o out.spv", "--out-dir"),
        ("in.spv -o out.spv --out-dir out", "cannot be used with"),
        ("- --out-dir out", "standard input"),
        ("in.spv --out-dir out -j0", "--jobs"),
        ("in.spv -o out.spv --verify-eahc", "--verify-each"),
        ("-O9 in.spv -o out.spv", "no pipeline `O9`"),
        ("--pipeline absent.toml in.spv -o out.spv", "cannot read pipeline absent.toml"),
        ("--plugin-dir absent in.spv -o out.spv", "absent is not a folder"),
        ("--target-env vulcan1.2 in.spv -o out.spv", "did you mean `vulkan1.2`"),
    ] {
        sandbox.run(arguments).fails(2, &[fragment]);
    }
    assert_eq!(sandbox.files("."), ["in.spv"]);
}

#[test]
fn help_and_version() {
    let sandbox = Sandbox::new();
    assert_contains(&sandbox.run("--help").prints(), &["--out-dir", "Exit status"]);
    assert_eq!(sandbox.run("--version").prints(), format!("spvforge {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn the_environment_caps_the_version() {
    let sandbox = Sandbox::new();
    sandbox.run("--target-env vulkan1.0 in.spv -o -").fails(1, &["in.spv: ", "1.3", "vulkan1.0", "1.0"]);
    assert_eq!(sandbox.run("--target-env=vulkan1.3 in.spv -o -").succeeds(), sandbox.read("in.spv"));
}

#[test]
fn the_environment_takes_shaders_or_kernels() {
    let sandbox = Sandbox::new();
    let kernel =
        "OpCapability Kernel\nOpCapability Addresses\nOpCapability Linkage\nOpMemoryModel Physical64 OpenCL";
    sandbox.write("kernel", kernel);
    sandbox.write("shader", shader(0).replace("1.3", "1.0"));
    sandbox.run("--target-env vulkan1.1 kernel -o -").fails(1, &["Kernel", "vulkan1.1"]);
    sandbox.run("--target-env opengl4.5 kernel -o -").fails(1, &["Kernel", "opengl4.5"]);
    sandbox.run("--target-env opencl2.2 shader -o -").fails(1, &["Shader", "opencl2.2"]);
    sandbox.write("generic", format!("OpCapability GenericPointer\n{kernel}"));
    sandbox.run("--target-env opencl1.2 generic -o -").fails(1, &["GenericPointer", "opencl1.2 lacks"]);
    sandbox.run("--target-env opencl2.0 generic -o out.spv").succeeds();
    sandbox.run("--target-env spv1.0 shader kernel --out-dir out").succeeds();
}

#[test]
fn text_without_a_version_takes_the_environments() {
    let sandbox = Sandbox::new();
    sandbox.write("bare", shader(0).replace("; Version: 1.3", ""));
    assert_contains(&sandbox.run("--target-env vulkan1.2 -S bare -o -").prints(), &["; Version: 1.5"]);
}

#[test]
fn a_plugins_records_name_file_and_pass_and_obey_the_level() {
    let sandbox = Sandbox::with_plugins();
    let logs = |flags: &str| sandbox.run(&format!("{flags} --pass fixture/chatter in.spv -o out.spv")).logs();
    assert_eq!(logs("-q"), "");
    assert_eq!(logs(""), "warning: in.spv: fixture/chatter: take care\n");
    assert_contains(&logs("-v"), &["info: in.spv: fixture/chatter: by the way", "loading plugin `fixture`"]);
    assert_contains(&logs("-vv"), &["debug: in.spv: fixture/chatter: changed nothing"]);
}

#[test]
fn the_listing_has_files_passes_and_options() {
    let listing = Sandbox::with_plugins().run("--list-passes").prints();
    assert_contains(
        &listing,
        &["c 1 (plugins/libspvforge_c.", "  c/say\n      Logs a warning.\n", "  opt-levels/"],
    );
    assert_contains(&listing, &["count = 3 (an integer from 0 to 4294967295)\n          How many."]);
}

//! What a plugin may say about itself, take as options, and ask of the host.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains};

#[test]
fn versions_and_hidden_files_are_shown() {
    let sandbox = Sandbox::with_vendor();
    sandbox.add_built_plugin("old", "acme");
    sandbox.write("acme/pipelines/O2.toml", "extends = 'O2'");
    let flags = "--plugin-dir acme --plugin-dir old --plugin-dir ./acme";
    let shown = [
        "acme 1.2.0, by Acme, for spvforge 0.1.0 or later (acme/",
        "hides old/libspvforge_acme.",
        "O2.toml hides the stock one",
    ];
    for listing in ["--version -v", "--list-passes"] {
        let text = sandbox.run(&format!("{flags} {listing}")).prints();
        assert_contains(&text, &shown);
        assert_eq!(text.matches(" hides ").count(), 2, "{text}");
    }
    let run = format!("{flags} -O2 --pipeline acme in.spv -o out.spv");
    assert_contains(&sandbox.run(&format!("{run} --stats")).logs(), &shown);
    assert_contains(&sandbox.run(&format!("{run} -v")).logs(), &shown[1..]);
    let report: Value = sandbox.run(&format!("{run} --stats=json")).logs().parse().unwrap();
    let plugins = &report["plugins"];
    assert_eq!(
        json!([plugins[0]["vendor"], plugins[1]["name"], report["hidden"][0]["hides"]]),
        json!(["Acme", "opt-levels", "old/libspvforge_acme.so"])
    );
    assert_eq!(sandbox.run("--version").prints(), format!("spvforge {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_pipeline_can_require_versions() {
    let sandbox = Sandbox::with_vendor();
    let run = |requires: &str| {
        sandbox.write("p.toml", format!("steps = []\n[requires]\n{requires}"));
        sandbox.run("--plugin-dir acme --pipeline p.toml in.spv -o out.spv")
    };
    run("acme = '>=1.1, <2'\nspvforge = '>=0.1'\nc = '1'").succeeds();
    run("acme = '1.3'").fails(2, &["p.toml:3", "`acme` in acme/", "is version 1.2.0, and this needs ^1.3"]);
    run("spvforge = '>=99'").fails(2, &["this needs >=99"]);
    run("acme = 'new'").fails(2, &["no range of versions"]);
    run("acne = '1'").fails(2, &["did you mean `acme`"]);
}

#[test]
fn a_plugin_in_c_states_its_traits_and_uses_anothers_analysis() {
    let sandbox = Sandbox::with_plugins();
    let build = |oldest: &str| {
        let include = format!("-I{}", crate::sandbox::in_checkout("plugin-api/include").display());
        let flags =
            ["-Wall", "-Wextra", "-Werror", &include, &format!("-DOLDEST=\"{oldest}\"")].map(String::from);
        sandbox.compile_plugin("plugins", "asker", "tests/plugins/c/asker.c", &flags);
        sandbox.run("--pass asker/ask --pass fixture/ask:name=asker/answer in.spv -o out.spv --depfile out.d")
    };
    assert_eq!(build("0.1").says(), "counting 1 instruction [42]");
    build("99.0.0").fails(2, &["needs spvforge 99.0.0 or later"]);
}

#[test]
fn an_analysis_runs_again_only_after_an_edit() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write(
        "in.spvasm",
        crate::sandbox::shader(1).replace("OpReturn", "%dead = OpIAdd %uint %unused0 %unused0\nOpReturn"),
    );
    let ask = |name| format!("--pass fixture/ask:name=fixture/{name}");
    let steps = [ask("size"), ask("sizes"), "--pass opt-levels/dead-code".into(), ask("sizes"), ask("size")];
    assert_eq!(
        sandbox.run(&format!("{} in.spvasm -o out.spv", steps.join(" "))).says(),
        "counting [2] [2] counting [1] [1]"
    );
    for (name, cause) in
        [("itself", "wait for one another"), ("broken", "no idea"), ("sise", "did you mean `size`")]
    {
        sandbox.run(&format!("{} in.spv -o out.spv", ask(name))).fails(1, &["fixture/ask", cause]);
    }
    assert_contains(&sandbox.run("--list-passes").prints(), &["analysis fixture/size\n"]);
}

#[test]
fn options_may_be_lists_and_tables() {
    let sandbox = Sandbox::with_plugins();
    let file = |options| format!("steps = [{{ pass = 'fixture/collections', options = {{ {options} }} }}]");
    assert_eq!(sandbox.said(&file("")), "[4, 8] [] {} {}");
    let expected = r#"[1] [0.5, 2.0] {"add"=1, "mul"=3} {"a b"="x"}"#;
    assert_eq!(
        sandbox.said(&file(
            "widths = [1], scales = [0.5, 2], costs = { mul = 3, add = 1 }, names = { 'a b' = 'x' }"
        )),
        expected
    );
    assert_eq!(sandbox.said(&sandbox.run("--pipeline p.toml --print-pipeline").prints()), expected);
    let flag = "--pass 'fixture/collections:widths=1,scales=0.5,2,costs=mul:3,add:1,names=a b:x'";
    assert_eq!(sandbox.shell(&format!("spvforge {flag} in.spv -o out.spv")).says(), expected);
    for (options, cause) in [
        ("widths = [1, 65]", "from 0 to 64"),
        ("widths = ['1']", "must be an integer"),
        ("widths = 1", "must be a list of integers"),
        ("costs = { mull = 1 }", "did you mean `mul`"),
        ("costs = { mul = 0 }", "from 1 to"),
    ] {
        sandbox.write("p.toml", file(options));
        sandbox.run("--pipeline p.toml --print-pipeline").fails(2, &[cause, "p.toml:1"]);
    }
    sandbox.run("--pass fixture/collections:costs=add:1,add:2 --print-pipeline").fails(2, &["`add` twice"]);
    sandbox
        .run("--pass fixture/collections:costs=add --print-pipeline")
        .fails(2, &["must be a table of integers"]);
}

#[test]
fn uniformity_has_three_scopes() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("in.spvasm", include_str!("inputs/uniformity.spvasm"));
    let said = sandbox.run("--pass fixture/uniform-names in.spvasm -o out.spv").says();
    assert_eq!(said, "[folded] [folded first derived total] [folded primitive of_quad]");
}

#[test]
fn facts_for_the_host_reach_reports_and_callers_whatever_is_logged() {
    let sandbox = Sandbox::with_vendor();
    let source = "#version 450\nlayout(push_constant) uniform P { uint a, b; }; layout(binding = 0) buffer B { uint c; };\nvoid main() { c = a + b; }";
    sandbox.write("in.comp", source);
    sandbox.shell("glslang --quiet -V in.comp -o in.spv").succeeds();
    let run = "-q --plugin-dir acme -O2 --pipeline acme in.spv -o out.spv --report -";
    let report: Value = sandbox.run(&format!("{run} --stats=json")).prints().parse().unwrap();
    assert_eq!(report["remarks"][0]["fields"], json!({ "count": 2 }));
    assert_contains(&sandbox.run(run).prints(), &["scalar-registers", "count = 2"]);

    let parts = [spvforge::PipelinePart::Stock("acme".into())];
    let pipeline =
        spvforge::Pipeline::resolve(&spvforge::Plugins::new([sandbox.path("acme")]), &parts).unwrap();
    let mut facts = Vec::<spvforge::Remark>::new();
    pipeline.run_observed(&sandbox.read("in.spv"), &<_>::default(), &mut facts).unwrap();
    assert_eq!(facts[0].fields, [("count".to_owned(), spvforge::Value::Integer(2))]);
}

#[test]
fn a_new_plugin_in_c_builds_and_passes_its_test() {
    let sandbox = Sandbox::new();
    assert_contains(&sandbox.run("--new-plugin my-pass --language c").prints(), &["make test"]);
    assert_contains(&sandbox.shell("make -s -C my-pass test").prints(), &["ok tests/guard-division.spvasm"]);
    sandbox.run("--plugin-dir my-pass --pass my-pass/guard-division in.spv -o out.spv").succeeds();
    for (name, cause) in
        [("my-pass", "exists already"), ("My_Pass", "not a plugin name"), ("adapt", "hide the stock")]
    {
        sandbox.run(&format!("--new-plugin {name}")).fails(2, &[cause]);
    }
    sandbox.shell("SPVFORGE_SDK=. spvforge --new-plugin other").fails(2, &["SDK is not found"]);
    assert!(!sandbox.path("other").exists());
}

//! What pipeline files and `--pass` mean.

use crate::sandbox::{Sandbox, assert_contains, say};

#[test]
fn flags_run_in_the_order_given() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("p.toml", format!("steps = [{}]", say("b")));
    let flags = "--pass c/say:text=a --pipeline p.toml in.spv --pass c/say:text=c --pipeline p.toml";
    assert_eq!(sandbox.run(&format!("{flags} -o out.spv")).says(), "a b c b");
    let refuse = "--pass c/refuse-constants";
    sandbox.run(&format!("-O2 {refuse} in.spv -o out.spv")).succeeds();
    sandbox.run(&format!("{refuse} -O2 in.spv -o out.spv")).fails(1, &["not welcome"]);
}

#[test]
fn a_group_stops_when_nothing_changes_or_at_its_limit() {
    let sandbox = Sandbox::with_plugins();
    let group = |rounds| format!("{{ repeat = {rounds}, steps = ['c/shrink', {}] }}", say("round"));
    assert_eq!(sandbox.said(&format!("steps = [{}]", group(100))), "round round round round");
    assert_eq!(sandbox.said(&format!("steps = [{}]", group(2))), "round round");
    let nested = format!("steps = [{{ repeat = 9, steps = [{}, {}] }}]", group(2), say("outer"));
    assert_eq!(sandbox.said(&nested), "round round outer round round outer round outer");
}

#[test]
fn steps_may_be_written_as_tables() {
    let toml = "version = 1
        [[steps]]
        pass = 'c/say'
        options.text = 'first'
        [[steps]]
        repeat = 2
        [[steps.steps]]
        pass = 'c/shrink'
        [[steps.steps]]
        pass = 'c/say'";
    assert_eq!(Sandbox::with_plugins().said(toml), "first 1 1");
}

#[test]
fn options_of_every_kind_reach_the_pass() {
    let sandbox = Sandbox::with_plugins();
    let echo = |options: &str| sandbox.run(&format!("--pass fixture/echo{options} in.spv -o out.spv")).says();
    assert_eq!(echo(""), r#"false 3 0.5 "plain" [] calm"#);
    let expected = r#"true 16 -2.0 "a,b" ["x", "y"] calm"#;
    assert_eq!(echo(":flag=true,names=x,y,count=16,text=a,b,scale=-2"), expected);
    let options = "flag = true\ncount = 0x10\nscale = -2\ntext = 'a,b'\nnames = ['x', 'y']";
    assert_eq!(
        sandbox.said(&format!("steps = ['fixture/echo']\n[options.'fixture/echo']\n{options}")),
        expected
    );
}

#[test]
fn a_steps_own_options_win_and_then_the_outermost_files() {
    let sandbox = Sandbox::with_plugins();
    let steps = format!("steps = ['c/say', {}, {{ repeat = 1, steps = ['c/say'] }}]", say("own"));
    let base = format!("{steps}\n[options.'c/say']\ntext = 'base'");
    assert_eq!(sandbox.said(&base), "base own base");
    sandbox.write("base.toml", base);
    assert_eq!(sandbox.said("extends = 'base.toml'\n[options.'c/say']\ntext = 'mine'"), "mine own mine");
}

#[test]
fn a_devices_options_apply_over_the_files_others() {
    let sandbox = Sandbox::with_plugins();
    let tables = "[devices.cpu.'c/say']\ntext = 'cpu'\n[options.'c/say']\ntext = 'any'";
    sandbox.write("base.toml", format!("steps = ['c/say', {}]\n{tables}", say("own")));
    sandbox.write("p.toml", "extends = 'base.toml'\n[devices.gpu.'c/say']\ntext = 'gpu'");
    let said_with = |flags| sandbox.run(&format!("{flags} in.spv -o out.spv")).says();
    assert_eq!(said_with("--pipeline base.toml"), "any own");
    assert_eq!(said_with("--pipeline p.toml"), "gpu own");
    assert_eq!(said_with("--pipeline p.toml --device cpu"), "cpu own");
    assert_contains(&sandbox.run("--device=cpu --pipeline p.toml --print-pipeline").prints(), &["\"cpu\""]);
}

#[test]
fn a_fault_in_any_devices_table_is_refused() {
    let sandbox = Sandbox::with_plugins();
    sandbox.run("--device npu --print-pipeline").fails(2, &["unknown device `npu`"]);
    sandbox.write("p.toml", "steps = ['c/say']\n[devices.cpus.'c/say']");
    sandbox.run("--pipeline p.toml --print-pipeline").fails(2, &["did you mean `cpu`", "p.toml:2:"]);
    sandbox.write("p.toml", "steps = ['c/say']\n[devices.cpu.'c/say']\ntxet = 'x'");
    sandbox.run("--pipeline p.toml --print-pipeline").fails(2, &["did you mean `text`", "p.toml:3:"]);
}

#[test]
fn options_without_effect_are_worth_a_warning() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("p.toml", "steps = ['c/shrink']\n[options.'c/say']\ntext = 'unheard'");
    assert_contains(&sandbox.run("--pipeline p.toml in.spv -o out.spv").logs(), &["no effect", "p.toml:2:"]);
}

#[test]
fn extends_takes_a_stock_name_or_a_path_relative_to_the_file() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("team/common/stock.toml", "extends = 'O2'");
    sandbox.write("team/base.toml", "extends = 'common/stock.toml'\nsteps = ['c/shrink']");
    sandbox.write("p.toml", "extends = 'team/base.toml'");
    let expected = sandbox.run("-O2 --pass c/shrink --print-pipeline").prints();
    assert_eq!(sandbox.run("--pipeline p.toml --print-pipeline").prints(), expected);
}

#[test]
fn insertions_go_around_the_first_occurrence_in_the_order_written() {
    let sandbox = Sandbox::with_plugins();
    let group = format!("{{ repeat = 1, steps = ['c/tell-changes', {}] }}", say("end"));
    sandbox.write("base.toml", format!("steps = [{group}, 'c/tell-changes']"));
    let mut toml = "extends = 'base.toml'\n".to_owned();
    for (side, text) in [("after", "c"), ("before", "a"), ("after", "d"), ("before", "b")] {
        toml += &format!("[[insert]]\n{side} = 'c/tell-changes'\npass = 'c/say'\noptions.text = '{text}'\n");
    }
    assert_eq!(sandbox.said(&toml), "a b new c d end seen");
}

#[test]
fn steps_with_the_same_pass_and_options_share_their_history() {
    let sandbox = Sandbox::with_plugins();
    let tell = |options| format!("--pass c/tell-changes{options}");
    let passes = [tell(""), tell(":text=1"), tell(":text=2"), "--pass c/shrink".into(), tell("")].join(" ");
    assert_eq!(sandbox.run(&format!("{passes} in.spv -o out.spv")).says(), "new seen new new");
}

#[test]
fn the_printed_pipeline_runs_to_the_same_bytes() {
    let sandbox = Sandbox::with_plugins();
    let options = r#"{ scale = 1e300, text = "a \"b\"\n\\ é'", names = ["", "x,y"] }"#;
    let steps = format!("['c/shrink', {{ pass = 'fixture/echo', options = {options} }}]");
    sandbox.write(
        "p.toml",
        format!("steps = [{{ repeat = 2, steps = {steps} }}, {{ repeat = 1, steps = [] }}]"),
    );
    let flags = "--pipeline p.toml --pass fixture/echo:scale=-inf -O2";
    let printed = sandbox.run(&format!("{flags} --print-pipeline")).prints();
    sandbox.write("printed.toml", &printed);
    assert_eq!(sandbox.run("--pipeline printed.toml --print-pipeline").prints(), printed);
    let [original, again] =
        [flags, "--pipeline printed.toml"].map(|flags| sandbox.run(&format!("{flags} in.spv -o -")));
    assert_eq!(original.stdout, again.stdout);
    assert_eq!(original.logs(), again.logs());
}

#[test]
fn wrong_pointer_types_are_let_in_only_if_legalisation_runs_first() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("mine.toml", "extends = 'gpu-O0'");
    let is_lenient =
        |flags: &str| sandbox.run(&format!("{flags} --print-pipeline")).prints().contains("input = \"hlsl\"");
    assert!(is_lenient("--legalize-hlsl -O") && is_lenient("--pipeline mine.toml"));
    assert!(is_lenient("--freeze-spec-const --legalize-hlsl"));
    assert!(!is_lenient("-O --pipeline gpu-O0") && !is_lenient("-O"));
}

#[test]
fn legalisation_comes_first_wherever_its_flag_stands() {
    let sandbox = Sandbox::new();
    let printed = |flags: &str| sandbox.run(&format!("{flags} --print-pipeline")).prints();
    assert_eq!(
        printed("--strip-debug -O --legalize-hlsl"),
        printed("--pipeline legalize-hlsl --strip-debug -O")
    );
    // A resource may be chosen by a specialization constant.
    assert_eq!(
        printed("--freeze-spec-const -O --legalize-hlsl"),
        printed("--freeze-spec-const --pipeline legalize-hlsl -O")
    );
}

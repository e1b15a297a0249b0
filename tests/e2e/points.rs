//! Insertions at the named points of a pipeline.

use crate::sandbox::{Sandbox, assert_contains};

const POINTS: [&str; 5] = ["start", "after-inlining", "in-cleanup", "before-lowering", "end"];

/// Written backwards, so that the order of the file explains nothing.
fn at_each_point() -> String {
    let insert =
        |point| format!("[[insert]]\nat = '{point}'\npass = 'c/say'\noptions = {{ text = '{point}' }}\n");
    POINTS.iter().rev().map(insert).collect()
}

#[test]
fn every_stock_level_has_every_point_and_one_file_serves_them_all() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("plugins/pipelines/mine.toml", at_each_point());
    for level in spvforge::Pipeline::stock_names() {
        sandbox.write("child.toml", format!("extends = '{level}'\n{}", at_each_point()));
        let ways = [
            format!("--pipeline {level} --pipeline mine"),
            format!("--pipeline mine --pipeline {level}"),
            "--pipeline child.toml".into(),
        ];
        let printed = ways.clone().map(|flags| sandbox.run(&format!("{flags} --print-pipeline")).prints());
        assert!(printed.iter().all(|text| *text == printed[0]), "{level}");
        let said = sandbox.run(&format!("{} in.spv -o out.spv", ways[0])).says();
        let mut words = Vec::from_iter(said.split(' '));
        words.dedup();
        // -Os has a rival, which has the inner points too.
        let inner = POINTS[1..3].repeat(if level == "Os" { 2 } else { 1 });
        assert_eq!(words, [&POINTS[..1], &inner, &POINTS[3..]].concat(), "{level}");
    }
    assert_eq!(sandbox.run("--pipeline mine in.spv -o out.spv").says(), POINTS.join(" "));
}

#[test]
fn the_last_two_points_lie_around_the_lowering() {
    let sandbox = Sandbox::with_plugins();
    sandbox.write("mine.toml", at_each_point());
    let printed =
        sandbox.run("--pipeline mine.toml --unsafe-math --family evergreen --print-pipeline").prints();
    let places = [
        "\"start\"",
        "legalise",
        "\"after-inlining\"",
        "peephole",
        "\"before-lowering\"",
        "/lower\"",
        "\"end\"",
    ];
    assert!(places.map(|text| printed.find(text).expect(text)).is_sorted(), "{printed}");
}

#[test]
fn a_file_may_have_points_of_its_own_and_edit_what_was_put_there() {
    let sandbox = Sandbox::with_plugins();
    let insert = |text| format!("[[insert]]\nat = 'here'\npass = 'c/say'\noptions = {{ text = '{text}' }}\n");
    sandbox
        .write("base.toml", format!("steps = [{{ point = 'here' }}, 'fixture/chatter']\n{}", insert("one")));
    assert_eq!(sandbox.said(&format!("extends = 'base.toml'\n{}", insert("two"))), "one two take care");
    assert_eq!(sandbox.said("extends = 'base.toml'\nremove = ['c/say']"), "take care");
}

#[test]
fn a_wrong_point_is_refused() {
    let sandbox = Sandbox::with_plugins();
    for (toml, cause) in [
        ("extends = 'O2'\n[[insert]]\nat = 'after-inline'\npass = 'c/say'", "did you mean `after-inlining`"),
        ("[[insert]]\nat = 'end'\nafter = 'c/say'\npass = 'c/say'", "or `at` a point"),
        ("[[insert]]\nat = 'end'\noccurrence = 1\npass = 'c/say'", "all its occurrences"),
        ("steps = [{ point = 'end' }]", "has that point already"),
        ("steps = [{ point = 'x', repeat = 2 }]", "no other key"),
    ] {
        sandbox.write("p.toml", toml);
        sandbox.run("--pipeline p.toml --print-pipeline").fails(2, &[cause, "p.toml:"]);
    }
    sandbox.write("p.toml", at_each_point());
    let outcome = sandbox.run("--pass c/say --pipeline p.toml --print-pipeline");
    assert_contains(&outcome.stderr, &["no point `after-inlining`"]);
}

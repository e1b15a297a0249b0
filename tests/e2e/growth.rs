//! Levels bound what they add, and say where a budget has stopped them.

use crate::sandbox::{Sandbox, assert_contains};

fn compiled(functions: &str, body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let source = format!(
        "#extension GL_EXT_control_flow_attributes : require
        layout(binding = 0) buffer Data {{ float v[]; }};
        layout(push_constant) uniform Choices {{ uint a, b, c, d, e; }};
        {functions} void main() {{ {body} }}"
    );
    sandbox.compile("in.spv", "comp", &source, &[]);
    sandbox
}

fn size(sandbox: &Sandbox, flags: &str, input: &str, output: &str) -> usize {
    sandbox.run(&format!("-q {flags} {input} -o {output}")).succeeds();
    sandbox.read(output).len()
}

#[test]
fn a_hinted_loop_with_a_break_grows_in_proportion() {
    const COUNT: usize = 400;
    let each = format!("[[unroll]] for (int i = 0; i < {COUNT}; i++)");
    let body = format!(
        "float t[{COUNT}], x = 0.0; {each} t[i] = 0.0; {each} {{ if (v[i] < 0.0) break; t[i] = v[i]; }}
        {each} x += t[i]; v[0] = x;"
    );
    let sandbox = compiled("", &body);
    assert!(size(&sandbox, "-O2", "in.spv", "out.spv") < 400 * COUNT);
    assert!(!sandbox.run("out.spv -S -o -").prints().contains("Unroll"));

    let log = sandbox.run("-O2 --option opt-levels/unroll:small-hinted-loop=0 in.spv -o out.spv").logs();
    assert_contains(&log, &["warning: in.spv: opt-levels/unroll: hinted-growth: ", "1024"]);
    assert_eq!(log.lines().count(), 1);
    assert_contains(&sandbox.run("out.spv -S -o -").prints(), &["Unroll"]);
}

#[test]
fn a_long_hinted_loop_stays_if_no_address_becomes_constant() {
    let body = "[[unroll]] for (uint i = 0u; i < 2048u; i++) v[i + gl_LocalInvocationID.x + gl_WorkGroupID.x] *= 2.0;";
    let sandbox = compiled("", body);
    assert_contains(&sandbox.run("-O2 in.spv -o out.spv").logs(), &["hinted-growth"]);
    assert_contains(&sandbox.run("out.spv -S -o -").prints(), &["Unroll"]);
}

#[test]
fn calls_past_the_budget_are_warned_of_once() {
    let sandbox = compiled("void add() { v[0] += v[1] * v[2]; }", "add(); add(); add();");
    let log = sandbox.run("-O4 --option opt-levels/inline:budget=5 in.spv -o out.spv").logs();
    assert_contains(&log, &["warning: in.spv: opt-levels/inline: inline-budget: ", "in function \"main\""]);
    assert_eq!(log.lines().count(), 1);
}

#[test]
fn a_second_o3_adds_nothing_much() {
    let choices = ["a", "b", "c", "d", "e"].map(|flag| format!("if ({flag} != 0u) v[i + 1] = x;")).concat();
    for (header, work) in [
        ("int i = 0; i < 1024; i++", ""),
        ("int i = 100; i > 0; i--", ""),
        ("int i = 0; i < 1024; i += 2", ""),
        ("int i = 0; i < int(e); i++", &choices[..]),
        ("int i = 0; i < int(e); i++", &choices[..choices.len() * 3 / 5]),
    ] {
        let body = format!("float x = v[0]; for ({header}) {{ x = x * v[i] + 1.0; {work} }} v[0] = x;");
        let sandbox = compiled("", &body);
        let once = size(&sandbox, "-O3", "in.spv", "once.spv");
        assert!(size(&sandbox, "-O3", "once.spv", "twice.spv") * 10 <= once * 11, "{body}");
    }
}

#[test]
fn os_is_no_larger_than_o2_or_its_input() {
    let fill = "for (int i = 0; i < 16; i++) { p[i] = x; q[i] = float(i) * 0.3; r[15 - i] = x; }";
    let arrays =
        format!("float x = v[0], p[16], q[16], r[16]; {fill} int k = int(v[1]); v[0] = p[k] + q[k] + r[k];");
    // Too large to inline for size, though each call folds to a constant.
    let curve =
        "float curve(float x) { return x > 2.0 ? sin(x) * cos(x) + tan(x) * exp(x) - log(x) * x : x * x; }";
    for (functions, body) in
        [("", &arrays[..]), (curve, "v[0] = curve(3.0); v[1] = curve(1.0); v[2] = curve(4.0);")]
    {
        let sandbox = compiled(functions, body);
        let small = size(&sandbox, "-Os", "in.spv", "small.spv");
        assert!(small <= size(&sandbox, "-O2", "in.spv", "quick.spv").min(sandbox.read("in.spv").len()));
        assert!(size(&sandbox, "-Os", "small.spv", "again.spv") <= small);
    }
}

#[test]
fn the_smallest_rival_wins_unless_its_steps_are_edited() {
    let sandbox = compiled("float twice(float x) { return x + x; }", "v[0] = twice(v[1]);");
    let result = |toml: &str| {
        sandbox.write("mine.toml", toml);
        sandbox.run("--pipeline mine.toml in.spv -o -").succeeds()
    };
    let (quick, inlined) = (result("extends = 'O2'"), result("steps = ['opt-levels/inline']"));
    let contest = "steps = ['opt-levels/inline']\n[[rivals]]\nextends = 'O2'\n[[rivals]]\nsteps = []";
    assert_eq!(result(contest), quick);
    assert_eq!(result(&sandbox.run("--pipeline mine.toml --print-pipeline").prints()), quick);
    assert_eq!(result("steps = [{ smallest = [['opt-levels/inline'], []] }]"), sandbox.read("in.spv"));

    sandbox.write("contest.toml", contest);
    let edit = "extends = 'contest.toml'\n[[insert]]\nbefore = 'opt-levels/inline'\npass = 'opt-levels/fold-built-ins'";
    assert_eq!(result(edit), inlined);
    sandbox.write("mine.toml", "extends = 'contest.toml'\nremove = ['opt-levels/ssa']");
    sandbox.run("--pipeline mine.toml in.spv -o out").fails(2, &["no step runs `opt-levels/ssa`"]);
}

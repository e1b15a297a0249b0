//! Trip counts against loops that are run.

use std::fmt::Write;

use anyhow::Result;
use fastrand::Rng;

use crate::support::{analyse, expect_lines, kernel};

type Comparison = (&'static str, fn(u8, u8) -> bool);

const COMPARISONS: [Comparison; 10] = [
    ("IEqual", |a, b| a == b),
    ("INotEqual", |a, b| a != b),
    ("ULessThan", |a, b| a < b),
    ("ULessThanEqual", |a, b| a <= b),
    ("UGreaterThan", |a, b| a > b),
    ("UGreaterThanEqual", |a, b| a >= b),
    ("SLessThan", |a, b| (a as i8) < b as i8),
    ("SLessThanEqual", |a, b| a as i8 <= b as i8),
    ("SGreaterThan", |a, b| a as i8 > b as i8),
    ("SGreaterThanEqual", |a, b| a as i8 >= b as i8),
];

/// A function of one loop, whose `@` stands for its name. `test` defines `%@_if` from `%@_i` or `%@_next`.
fn one_loop(name: &str, ty: &str, start: &str, step: &str, test: &str, leaves_if: bool) -> String {
    let targets = if leaves_if { "%@_end %@_loop" } else { "%@_loop %@_end" };
    format!(
        "%@ = OpFunction %void None %plain\n%@_entry = OpLabel\nOpBranch %@_loop\n%@_loop = OpLabel
        %@_i = OpPhi {ty} {start} %@_entry %@_next %@_loop\n%@_next = OpIAdd {ty} %@_i {step}\n{test}
        OpBranchConditional %@_if {targets}\n%@_end = OpLabel\nOpReturn\nOpFunctionEnd\n"
    )
    .replace('@', name)
}

fn expected_line(name: &str, back_edges: Option<u64>) -> String {
    match back_edges {
        Some(count) => format!("loop %{name}_loop: exactly {count} back edges, leaves at %{name}_loop\n"),
        None => format!("loop %{name}_loop: no trip count\n"),
    }
}

#[test]
fn every_comparison_at_eight_bits() -> Result<()> {
    let mut rng = Rng::with_seed(0);
    let mut text: String = (0..=255).map(|value| format!("%b{value} = OpConstant %byte {value}\n")).collect();
    let mut expected = String::new();
    for number in 0..960 {
        let (op, compare) = COMPARISONS[number % 10];
        let [is_swapped, leaves_if, tests_next, is_negated] =
            [0, 1, 2, 3].map(|bit| (number / 10) >> bit & 1 != 0);
        let [start, step, bound] =
            [(); 3].map(|()| if rng.bool() { rng.u8(..) } else { [0, 1, 2, 127, 128, 255][rng.usize(..6)] });
        let leaves = |&iteration: &u64| {
            let value = start.wrapping_add(step.wrapping_mul((iteration + u64::from(tests_next)) as u8));
            let holds = if is_swapped { compare(bound, value) } else { compare(value, bound) };
            (holds != is_negated) == leaves_if
        };
        let mut operands = [if tests_next { "%@_next" } else { "%@_i" }.to_owned(), format!("%b{bound}")];
        operands.rotate_left(is_swapped.into());
        let mut test = format!(
            "{} = Op{op} %bool {}\n",
            if is_negated { "%@_not" } else { "%@_if" },
            operands.join(" ")
        );
        if is_negated {
            write!(test, "%@_if = OpLogicalNot %bool %@_not")?;
        }
        let name = format!("f{number}");
        text += &one_loop(&name, "%byte", &format!("%b{start}"), &format!("%b{step}"), &test, leaves_if);
        expected += &expected_line(&name, (0..256).find(leaves));
    }
    expect_lines(&analyse("trips-8", &kernel("", &text), &["evolution"])?, &expected)
}

#[test]
fn wide_counters_and_specialization_constants() -> Result<()> {
    let mut text = "%l0 = OpConstant %long 0\n%l1 = OpConstant %long 1\n%l3 = OpConstant %long 3
        %last = OpConstant %long 18446744073709551615\n%spec = OpSpecConstant %long 3\n"
        .to_owned();
    let mut expected = String::new();
    for (name, step, test, count) in [
        ("all", "%l1", "ULessThan %bool %@_i %last", Some(u64::MAX)),
        ("endless", "%l1", "ULessThanEqual %bool %@_i %last", None),
        ("inverse", "%l3", "INotEqual %bool %@_i %l1", Some(0xAAAA_AAAA_AAAA_AAAB)),
        ("overflow", "%l1", "SGreaterThan %bool %@_i %last", Some(1 << 63)),
        ("bound", "%l1", "ULessThan %bool %@_i %spec", None),
        ("step", "%spec", "ULessThan %bool %@_i %l3", None),
    ] {
        text += &one_loop(name, "%long", "%l0", step, &format!("%@_if = Op{test}"), false);
        expected += &expected_line(name, count);
    }
    expect_lines(&analyse("trips-64", &kernel("", &text), &["evolution"])?, &expected)
}

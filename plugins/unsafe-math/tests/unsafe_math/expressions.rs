//! Random arithmetic, run on lavapipe before and after all the rules.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use spvforge_tests::Scratch;

use crate::support::Subject;

const EXPRESSIONS: usize = 150;

/// Few distinct leaves, so that rules find their repeats. Every function is continuous, and every divisor well
/// away from zero, so rounding stays small.
fn expression(rng: &mut Rng, depth: u32, is_vector: bool) -> String {
    let pick = |rng: &mut Rng, choices: &[&str]| choices[rng.usize(..choices.len())].to_owned();
    if depth == 0 || rng.u8(..8) == 0 {
        return match is_vector {
            true => pick(rng, &["u", "v", "u", "vec3(x)", "vec3(2)", "vec3(1, -0.5, 3)", "vec3(0, 1, 0)"]),
            false => {
                pick(rng, &["x", "y", "z", "x", "y", "1.0", "1.0", "2.0", "3.0", "0.75", "(-2.0)", "0.0"])
            }
        };
    }
    let templates: &[&str] = match rng.u8(..4) {
        0 => &[
            "(A / (1.5 + x * x))",
            "(A / 3.0)",
            "(-A)",
            "abs(A)",
            "max(A, B)",
            "min(A, B)",
            "mix(A, B, S)",
            "fma(A, B, A)",
            "pow(abs(A) + 0.5, T(2))",
        ],
        _ => &["(A + B)", "(A - B)", "(A * B)", "(A * S)", "(A + S)", "(S - A)", "(A * 2.0)", "(A * -1.5)"],
    };
    let template = match rng.u8(..16) {
        0 if !is_vector => pick(rng, &["dot(V, V)", "length(V)", "V.y"]),
        _ => pick(rng, templates),
    };
    let part = |letter: char| match letter {
        'A' | 'B' => expression(rng, depth - 1, is_vector),
        'S' | 'V' => expression(rng, depth - 1, letter == 'V'),
        'T' => if is_vector { "vec3" } else { "float" }.to_owned(),
        other => other.to_string(),
    };
    template.chars().map(part).collect()
}

fn shader(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = "#version 450\nlayout(binding = 0) buffer Out { vec4 results[]; };\n\
                    layout(binding = 1) readonly buffer In { vec4 inputs[]; };\nvoid main() {\n"
        .to_owned();
    for at in 0..EXPRESSIONS {
        let depth = rng.u32(2..5);
        let (vector, scalar) = (expression(&mut rng, depth, true), expression(&mut rng, depth, false));
        _ = writeln!(
            text,
            "{{ vec4 a = sin(inputs[{at}]), b = sin(inputs[{at} + 200]); vec3 u = a.xyz, v = b.xyz; \
             float x = a.w, y = b.w, z = cos(x); results[{at}] = vec4({vector}, {scalar}); }}"
        );
    }
    text + "}\n"
}

#[test]
fn random_expressions_keep_their_values() -> Result<()> {
    let seeds = std::env::var("SPVFORGE_EXPRESSION_SEEDS").map_or(Ok(2), |count| count.parse())?;
    Scratch::with("unsafe-math-expressions", |scratch| {
        for seed in 0..seeds {
            let subject = Subject::new(scratch, "expressions.comp", &shader(seed), "vulkan1.1")?;
            let extra = if seed % 2 == 0 { "" } else { "--option unsafe-math/peephole:enable=all" };
            let remarks = subject.optimise(&format!("-O2 --unsafe-math {extra}"))?;
            ensure!(remarks.len() > EXPRESSIONS, "seed {seed} gives only {} rewrites", remarks.len());
            subject.validate_output()?;
            subject.expect_close_results(1e-3).with_context(|| format!("seed {seed}"))?;
        }
        Ok(())
    })
}

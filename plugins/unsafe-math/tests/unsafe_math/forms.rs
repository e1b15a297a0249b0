//! Each form of each pattern rule fires on scalars and vectors of each width in both extended sets, and does not
//! without a permission, against its guard, on a shared value or on precise code.

use anyhow::{Result, ensure};
use spvforge_plugin_api::grammar::{ExtSet, Op};
use spvforge_plugin_api::permissions::Permissions;
use spvforge_plugin_api::rules::{Head, Rule, Term};
use spvforge_rule_check::{Typed, witness};
use spvforge_tests::Scratch;
use spvforge_unsafe_math_passes::catalogue::{CHAPTERS, Chapter, tag};

use crate::assembly::{Assembler, Instance};
use crate::support::{Remark, Subject, all_but};

/// Its condition asks where values come from, so `searches` tests it.
const TESTED_ELSEWHERE: &str = "factor-uniform";

struct Line {
    form: &'static Rule,
    /// Why it must not fire.
    obstacle: Option<&'static str>,
    shape: (u32, u32),
}

fn suits(form: &Rule, typed: &Typed, set: ExtSet, (width, lanes): (u32, u32)) -> bool {
    let has = |wanted: Op| {
        typed.has(|term, _| matches!(term, Term::Apply { head: Head::Core(op), .. } if op == wanted))
    };
    let is_scalar_only =
        typed.pattern.iter().any(|(term, _)| matches!(term, Term::Apply { head, .. } if head.mixes_lanes()))
            && form.condition.is_some();
    match form.name {
        _ if has(Op::Ordered) || has(Op::Unordered) => set == ExtSet::OpenCl,
        // A product of halves may overflow where the fused operation does not.
        "lower-fma" if width == 16 => false,
        "lower-fma" => form.condition.is_none() || set == ExtSet::Glsl,
        "share-factor" => lanes > 1,
        // A dot product has vectors, so the same values cannot also be scalars.
        "spelled-normalize" => lanes > 1 || !has(Op::Dot),
        _ => lanes == 1 || !is_scalar_only,
    }
}

fn write(forms: &[&'static Rule], set: ExtSet) -> (String, Vec<Line>) {
    let (mut assembler, mut lines) = (Assembler::new(set), Vec::new());
    for &form in forms {
        let readings: Vec<Typed> =
            form.patterns.iter().flat_map(|pattern| Typed::all(form, pattern)).collect();
        let shapes = [16, 32, 64].into_iter().flat_map(|width| [(width, 1), (width, 3)]);
        for (at, (width, lanes)) in shapes.enumerate() {
            // The shapes take turns with the orders of the operands and with the comparisons.
            let typed = &readings[at * 7 % readings.len()];
            if !assembler.can_write(typed, width) || !suits(form, typed, set, (width, lanes)) {
                continue;
            }
            let has_once = typed.has(|term, _| matches!(term, Term::Apply { is_once: true, .. }));
            let can_be_precise = form.needs != Permissions::NONE && set == ExtSet::Glsl;
            let obstacles =
                [None, Some("guard"), has_once.then_some("shared"), can_be_precise.then_some("precise")];
            let witnesses = [true, false].map(|verdict| witness(form, typed, width, verdict));
            for (position, obstacle) in obstacles.into_iter().enumerate() {
                let Some(constants) = witnesses[usize::from(obstacle == Some("guard"))].clone() else {
                    continue;
                };
                if position == 0 || obstacle.is_some() {
                    let decoration = (obstacle == Some("precise")).then_some("NoContraction");
                    assembler.add(&Instance {
                        typed,
                        constants,
                        width,
                        lanes,
                        shares: obstacle == Some("shared"),
                        decoration,
                    });
                    lines.push(Line { form, obstacle, shape: (width, lanes) });
                }
            }
        }
    }
    (assembler.finish(), lines)
}

fn check_rule(chapter: &Chapter, name: &str, set: ExtSet, scratch: &Scratch) -> Result<usize> {
    let forms: Vec<_> = chapter.forms().filter(|form| form.name == name).collect();
    let (text, lines) = write(&forms, set);
    if lines.is_empty() {
        return Ok(0);
    }
    let subject = Subject::new(scratch, &format!("{name}.spvasm"), &text, "spv1.3")?;
    let switches = if chapter.pass == "peephole" {
        format!(",disable=all,enable={name},reorder=on")
    } else {
        String::new()
    };
    let run = |permissions: &str| {
        subject.optimise(&format!("--pass unsafe-math/{}:permissions={permissions}{switches}", chapter.pass))
    };
    let own = |remark: &&Remark, line: &Line| {
        remark.identity == line.form.to_string() && remark.permissions == line.form.needs.to_string()
    };

    let remarks = run("all")?;
    subject.validate_output()?;
    for (line, number) in lines.iter().zip(1..) {
        let (Line { form, obstacle, shape }, mut here) =
            (line, remarks.iter().filter(|remark| remark.line == number));
        match obstacle {
            // An earlier form of the rule may take the same code.
            None => ensure!(
                here.next().is_some(),
                "{name} ({form}) does not fire on line {number}, {shape:?} in {set:?}"
            ),
            Some(obstacle) => ensure!(
                !here.any(|remark| own(&remark, line)),
                "{name} ({form}) fires on line {number}: {obstacle}"
            ),
        }
    }

    for (withheld, permission) in Permissions::NAMED {
        if !lines.iter().any(|line| line.form.needs.contains(permission)) {
            continue;
        }
        let remarks = run(&all_but(withheld))?;
        for (line, number) in lines.iter().zip(1..).filter(|(line, _)| line.obstacle.is_none()) {
            let mut here = remarks.iter().filter(|remark| remark.line == number);
            match line.form.needs.contains(permission) {
                true => ensure!(
                    !here.any(|remark| own(&remark, line)),
                    "{name} ({}) fires without {withheld}",
                    line.form
                ),
                false => ensure!(
                    here.next().is_some(),
                    "{name} ({}) wants {withheld}, which it does not need",
                    line.form
                ),
            }
        }
    }
    if forms[0].tags & tag::OFF_BY_DEFAULT != 0 || forms.iter().all(|form| form.needs == Permissions::NONE) {
        let switch =
            if forms[0].tags & tag::OFF_BY_DEFAULT != 0 { String::new() } else { format!(",disable={name}") };
        let remarks =
            subject.optimise(&format!("--pass unsafe-math/peephole:permissions=all,reorder=on{switch}"))?;
        ensure!(remarks.iter().all(|remark| remark.rule != name), "{name} fires though it is off");
    }
    Ok(lines.iter().filter(|line| line.obstacle.is_none()).count())
}

#[test]
fn each_form_fires_exactly_where_it_may() -> Result<()> {
    Scratch::with("unsafe-math-forms", |scratch| {
        let mut failures = Vec::new();
        for chapter in CHAPTERS {
            let mut names: Vec<_> =
                chapter.forms().map(|form| form.name).filter(|&name| name != TESTED_ELSEWHERE).collect();
            names.dedup();
            for name in names {
                let counts = [ExtSet::Glsl, ExtSet::OpenCl]
                    .into_iter()
                    .map(|set| check_rule(chapter, name, set, scratch));
                match counts.sum::<Result<usize>>() {
                    Ok(0) => failures.push(format!("{name} has no test")),
                    Ok(_) => {}
                    Err(error) => failures.push(format!("{name}: {error:#}")),
                }
            }
        }
        ensure!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(())
    })
}

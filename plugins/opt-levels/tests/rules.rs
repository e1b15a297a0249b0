//! Runs both sides of every simplifier rule: on all values if they are few, and otherwise on edge values.

#[test]
fn every_rule_keeps_every_defined_result() {
    let all: Vec<_> = spvforge_opt_levels_passes::simplifier_rules().collect();
    assert!(!all.is_empty());
    let failures: Vec<String> =
        all.into_iter().filter_map(|rule| spvforge_rule_check::check(rule).err()).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

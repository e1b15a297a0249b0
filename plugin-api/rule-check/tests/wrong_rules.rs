//! The checker notices mistakes.

use spvforge_plugin_api::rules;
use spvforge_plugin_api::rules::{Rule, is_pow2, log2};
use spvforge_rule_check::check;

#[test]
fn wrong_rules_are_caught() {
    const WRONG: &[Rule] = rules! {
        rounds_down:       SDiv(x, c @ Const) => ShiftRightArithmetic(x, log2(c)) if is_pow2(c);
        forgets_overflow:  SLessThan(x, IAdd(x, 1)) => true;
        loses_minus_zero:  FAdd(x, 0.0) => x;
        loses_nan:         FOrdEqual(x, x) => true;
        reassociates:      FAdd(FAdd(x, a), b) => FAdd(x, FAdd(a, b));
        becomes_undefined: IMul(x, 0) => UMod(0, x);
        divides_by_zero:   FDiv(0.0, FMul(x, x)) => 0.0, needs NoInfs;
        wrong_sign:        FSub(x, FAdd(a, b)) => FAdd(FSub(x, a), b), needs Reassociate;
        leaves_the_domain: FMul(Sqrt(x), Sqrt(x)) => x, needs Transform;
        forgets_a_pole:    FMul(FDiv(a, b), b) => a, needs Transform;
        turns_round:       Compare(FMul(x, c @ Const), 0.0) => Compare(x, 0.0) if c.float() != 0.0, needs Transform;
        scales_one_lane:   Normalize(FMul(v, c @ Const)) => Normalize(v) if c.float() > 0.0, needs Transform;
    };
    for rule in WRONG {
        let message = check(rule).expect_err(rule.name);
        assert!(message.contains(" turns "), "{message}");
    }
}

#[test]
fn a_guard_that_never_holds_is_caught() {
    const IDLE: &[Rule] = rules! { idle: IAdd(x, c @ Const) => x if is_pow2(c) && c.bits == 0; };
    assert_eq!(check(&IDLE[0]), Err("idle hardly ever applies".to_owned()));
}

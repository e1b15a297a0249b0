//! Booleans and selects. A select never becomes an `and` or `or`: it hides an undefined arm, and they would not.

use spvforge_plugin_api::prelude::*;

pub const RULES: &[Rule] = rules! {
    both_true:       LogicalAnd(x, true)                     => x;
    both_false:      LogicalAnd(_, false)                    => false;
    both_self:       LogicalAnd(x, x)                        => x;
    both_opposite:   LogicalAnd(x, LogicalNot(x))            => false;
    both_again:      LogicalAnd(LogicalAnd(a, b), b)         => LogicalAnd(a, b);
    either_true:     LogicalOr(_, true)                      => true;
    either_false:    LogicalOr(x, false)                     => x;
    either_self:     LogicalOr(x, x)                         => x;
    either_opposite: LogicalOr(x, LogicalNot(x))             => true;
    either_again:    LogicalOr(LogicalOr(a, b), b)           => LogicalOr(a, b);
    neither:         LogicalAnd(Once(LogicalNot(a)), Once(LogicalNot(b))) => LogicalNot(LogicalOr(a, b));
    not_both:        LogicalOr(Once(LogicalNot(a)), Once(LogicalNot(b)))  => LogicalNot(LogicalAnd(a, b));
    double_negation: LogicalNot(LogicalNot(x))               => x;
    same_as_true:    LogicalEqual(x, true)                   => x;
    same_as_false:   LogicalEqual(x, false)                  => LogicalNot(x);
    same_as_self:    LogicalEqual(x, x)                      => true;
    other_than_true: LogicalNotEqual(x, true)                => LogicalNot(x);
    other_than_false: LogicalNotEqual(x, false)              => x;
    other_than_self: LogicalNotEqual(x, x)                   => false;

    select_true:     Select(true, a, _)                      => a;
    select_false:    Select(false, _, b)                     => b;
    select_same:     Select(_, x, x)                         => x;
    select_itself:   Select(c, true, false)                  => c;
    select_inverse:  Select(c, false, true)                  => LogicalNot(c);
    select_not:      Select(LogicalNot(c), a, b)             => Select(c, b, a);
    select_then:     Select(c, Select(c, a, _), b)           => Select(c, a, b);
    select_else:     Select(c, a, Select(c, _, b))           => Select(c, a, b);
    select_then_own: Select(c, c, x)                         => Select(c, true, x);
    select_else_own: Select(c, x, c)                         => Select(c, x, false);
    select_eq:       Select(IEqual(a, b), a, b)              => b;
    select_ne:       Select(INotEqual(a, b), a, b)           => a;

    select_smin:     Select(Once(SLessThan(a, b)), a, b)     => SMin(a, b);
    select_smax:     Select(Once(SLessThan(a, b)), b, a)     => SMax(a, b);
    select_smax_gt:  Select(Once(SGreaterThan(a, b)), a, b)  => SMax(a, b);
    select_smin_gt:  Select(Once(SGreaterThan(a, b)), b, a)  => SMin(a, b);
    select_umin:     Select(Once(ULessThan(a, b)), a, b)     => UMin(a, b);
    select_umax:     Select(Once(ULessThan(a, b)), b, a)     => UMax(a, b);
    select_umax_gt:  Select(Once(UGreaterThan(a, b)), a, b)  => UMax(a, b);
    select_umin_gt:  Select(Once(UGreaterThan(a, b)), b, a)  => UMin(a, b);
};

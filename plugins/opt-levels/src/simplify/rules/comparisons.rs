//! Comparisons.

use spvforge_plugin_api::prelude::*;

pub const RULES: &[Rule] = rules! {
    eq_self:  IEqual(x, x)            => true;
    ne_self:  INotEqual(x, x)         => false;
    ult_self: ULessThan(x, x)         => false;
    ugt_self: UGreaterThan(x, x)      => false;
    slt_self: SLessThan(x, x)         => false;
    sgt_self: SGreaterThan(x, x)      => false;
    ule_self: ULessThanEqual(x, x)    => true;
    uge_self: UGreaterThanEqual(x, x) => true;
    sle_self: SLessThanEqual(x, x)    => true;
    sge_self: SGreaterThanEqual(x, x) => true;
    ult_zero: ULessThan(_, 0)         => false;
    uge_zero: UGreaterThanEqual(_, 0) => true;
    zero_ugt: UGreaterThan(0, _)      => false;
    zero_ule: ULessThanEqual(0, _)    => true;

    eq_sub:       IEqual(Once(ISub(a, b)), 0)                          => IEqual(a, b);
    ne_sub:       INotEqual(Once(ISub(a, b)), 0)                       => INotEqual(a, b);
    eq_xor:       IEqual(Once(BitwiseXor(a, b)), 0)                    => IEqual(a, b);
    ne_xor:       INotEqual(Once(BitwiseXor(a, b)), 0)                 => INotEqual(a, b);
    eq_add:       IEqual(Once(IAdd(x, a @ Const)), b @ Const)          => IEqual(x, ISub(b, a));
    ne_add:       INotEqual(Once(IAdd(x, a @ Const)), b @ Const)       => INotEqual(x, ISub(b, a));
    ult_mask:     ULessThan(BitwiseAnd(_, m @ Const), c @ Const)       => true if m.bits < c.bits;
    ult_umod:     ULessThan(UMod(_, m @ Const), c @ Const)             => true if m.bits != 0 && m.bits <= c.bits;

    eq_select:    IEqual(Select(c, a @ Const, b @ Const), k @ Const)    => Select(c, IEqual(a, k), IEqual(b, k));
    ne_select:    INotEqual(Select(c, a @ Const, b @ Const), k @ Const) => Select(c, INotEqual(a, k), INotEqual(b, k));
    slt_select:   SLessThan(Select(c, a @ Const, b @ Const), k @ Const) => Select(c, SLessThan(a, k), SLessThan(b, k));
    sgt_select:   SGreaterThan(Select(c, a @ Const, b @ Const), k @ Const) => Select(c, SGreaterThan(a, k), SGreaterThan(b, k));

    not_eq:  LogicalNot(Once(IEqual(a, b)))            => INotEqual(a, b);
    not_ne:  LogicalNot(Once(INotEqual(a, b)))         => IEqual(a, b);
    not_ult: LogicalNot(Once(ULessThan(a, b)))         => UGreaterThanEqual(a, b);
    not_ule: LogicalNot(Once(ULessThanEqual(a, b)))    => UGreaterThan(a, b);
    not_ugt: LogicalNot(Once(UGreaterThan(a, b)))      => ULessThanEqual(a, b);
    not_uge: LogicalNot(Once(UGreaterThanEqual(a, b))) => ULessThan(a, b);
    not_slt: LogicalNot(Once(SLessThan(a, b)))         => SGreaterThanEqual(a, b);
    not_sle: LogicalNot(Once(SLessThanEqual(a, b)))    => SGreaterThan(a, b);
    not_sgt: LogicalNot(Once(SGreaterThan(a, b)))      => SLessThanEqual(a, b);
    not_sge: LogicalNot(Once(SGreaterThanEqual(a, b))) => SLessThan(a, b);

    // The orderings stay: drivers that assume no NaN treat an unordered one as ordered.
    not_feq: LogicalNot(Once(FOrdEqual(a, b)))         => FUnordNotEqual(a, b);
    not_fne: LogicalNot(Once(FUnordNotEqual(a, b)))    => FOrdEqual(a, b);
};

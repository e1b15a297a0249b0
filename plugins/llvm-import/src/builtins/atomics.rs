//! The atomic functions of OpenCL C 1.x and of 2.0.

use anyhow::Result;
use spvforge_plugin_api::grammar::{MemorySemantics, Op, Scope, StorageClass};

use super::barriers::{order, scope};
use super::{Call, expect};
use crate::spirv::{Atomic, Kind, Routine, Ty, Val};

pub fn translate(call: &Call<'_>) -> Result<Option<Val>> {
    let Some(name) = call.name.strip_prefix("atomic_").or(call.name.strip_prefix("atom_")) else {
        return Ok(None);
    };
    match old_style(call, name)? {
        None => new_style(call, name.strip_suffix("_explicit").unwrap_or(name)),
        value => Ok(value),
    }
}

fn modification(call: &Call<'_>, name: &str) -> Option<Op> {
    let is_unsigned = !call.is_signed(0) && call.pointee(0).is_ok_and(|ty| ty.is(Kind::Int));
    Some(match name {
        "add" => Op::AtomicIAdd,
        "sub" => Op::AtomicISub,
        "and" => Op::AtomicAnd,
        "or" => Op::AtomicOr,
        "xor" => Op::AtomicXor,
        "min" if is_unsigned => Op::AtomicUMin,
        "max" if is_unsigned => Op::AtomicUMax,
        "min" => Op::AtomicSMin,
        "max" => Op::AtomicSMax,
        _ => return None,
    })
}

fn old_style(call: &Call<'_>, name: &str) -> Result<Option<Val>> {
    let atomic = || {
        let (ty, pointer) = (call.pointee(0)?, call.arguments[0]);
        let is_local = pointer.ty.storage() == Some(StorageClass::Workgroup);
        let scope = if is_local { Scope::Workgroup } else { Scope::Device };
        Atomic::new(call.w, pointer, ty, call.w.int(scope.0), MemorySemantics::Relaxed)
    };
    Ok(Some(match (name, modification(call, name)) {
        (_, Some(op)) => atomic()?.modify(op, call.arguments::<2>()?[1])?,
        ("xchg", _) => atomic()?.modify(Op::AtomicExchange, call.arguments::<2>()?[1])?,
        ("inc" | "dec", _) => {
            expect(call.arguments.len() == 1 && call.pointee(0)?.is(Kind::Int))?;
            atomic()?.apply(
                if name == "inc" { Op::AtomicIIncrement } else { Op::AtomicIDecrement },
                call.pointee(0)?,
            )
        }
        ("cmpxchg", _) => {
            let [_, expected, new] = call.arguments()?;
            atomic()?.compare_exchange(expected, new, MemorySemantics::Relaxed)?
        }
        _ => return Ok(None),
    }))
}

/// The place and the order on failure, where `values` arguments come before any `orders` and a scope.
fn ordered<'a>(
    call: &Call<'a>,
    ty: Ty,
    values: usize,
    orders: usize,
) -> Result<(Atomic<'a>, MemorySemantics)> {
    let (w, count) = (call.w, call.arguments.len());
    expect([values, values + orders, values + orders + 1].contains(&count))?;
    let order_at = |index: usize| {
        call.arguments.get(index).map_or(Ok(MemorySemantics::SequentiallyConsistent), |&one| order(one))
    };
    let scope =
        call.arguments.get(values + orders).map_or(Ok(w.int(Scope::Device.0)), |&one| scope(w, one))?;
    Ok((Atomic::new(w, call.arguments[0], ty, scope, order_at(values)?)?, order_at(values + orders - 1)?))
}

fn new_style(call: &Call<'_>, name: &str) -> Result<Option<Val>> {
    let atomic = |values| anyhow::Ok(ordered(call, call.pointee(0)?, values, 1)?.0);
    let flag = || expect(call.pointee(0)? == Ty::INT).and_then(|()| atomic(1));
    Ok(Some(match name {
        "init" => {
            let [pointer, value] = call.arguments()?;
            call.w.store(pointer, call.w.coerce(value, call.pointee(0)?)?, &[])?
        }
        "load" => atomic(1)?.load(),
        "store" => atomic(2)?.store(call.arguments[1])?,
        "exchange" => atomic(2)?.modify(Op::AtomicExchange, call.arguments[1])?,
        "flag_test_and_set" => flag()?.apply(Op::AtomicFlagTestAndSet, Ty::BOOL),
        "flag_clear" => flag()?.clear_flag(),
        "compare_exchange_strong" | "compare_exchange_weak" => compare_exchange(call)?,
        _ => match name.strip_prefix("fetch_").and_then(|name| modification(call, name)) {
            Some(op) => atomic(2)?.modify(op, call.arguments[1])?,
            None => return Ok(None),
        },
    }))
}

/// It compares bits, so a float is exchanged as an integer.
fn compare_exchange(call: &Call<'_>) -> Result<Val> {
    let (w, ty) = (call.w, call.pointee(0)?);
    let bits = ty.of(Ty::int(ty.width()));
    let (atomic, on_failure) = ordered(call, bits, 3, 2)?;
    let (place, new) = (call.arguments[1], w.bitcast(bits, w.coerce(call.arguments[2], ty)?));
    let expected = w.bitcast(bits, w.load(ty, place, &[])?);
    let old = atomic.compare_exchange(expected, new, on_failure)?;
    let succeeded = w.compare(Op::IEqual, old, expected);
    // After a success the place may be the one just written, or have been published by it.
    let place = w.repoint(place.writable()?, ty)?;
    w.call_routine(
        Routine::StoreUnless { pointer: place.ty, ty, alignment: 0 },
        &[succeeded, place, w.bitcast(ty, old)],
    );
    Ok(succeeded)
}

//! Runs each integer operation at odd and even widths on PoCL, beside a model in 128 bits.

use std::fmt::Write;

use anyhow::{Context, Result};
use spvforge_tests::execute::Launch;
use spvforge_tests::{Scratch, tools};

use crate::{TRIPLE, translate};

const ITEMS: usize = 16;
/// In bytes. Each work-item has two operands, and each operation one checksum of as many bytes.
const CELL: usize = 16;

#[derive(Clone, Copy)]
struct Operands {
    a: u128,
    b: u128,
    width: u32,
}

impl Operands {
    fn mask(self) -> u128 {
        u128::MAX >> (128 - self.width)
    }

    fn signed(self) -> (i128, i128) {
        let extend = |bits: u128| (bits as i128) << (128 - self.width) >> (128 - self.width);
        (extend(self.a), extend(self.b))
    }

    fn saturated(self, value: i128) -> u128 {
        let most = (self.mask() >> 1) as i128;
        value.clamp(-most - 1, most) as u128
    }

    fn overflows(self, value: i128) -> u128 {
        (self.saturated(value) != value as u128).into()
    }

    fn count(self) -> u32 {
        (self.b % u128::from(self.width)) as u32
    }
}

/// LLVM's text, where `T` is the type, `%c` is `%b` modulo the width, `%d` is `%b` made positive, and `H` is
/// half the width. It ends in an expression of the type `T`, or with `?` of `i1`.
type Operation = (&'static str, fn(Operands) -> u128);

const AT_ANY_WIDTH: &[Operation] = &[
    ("add T %a, %b", |o| o.a.wrapping_add(o.b)),
    ("sub T %a, %b", |o| o.a.wrapping_sub(o.b)),
    ("mul T %a, %b", |o| o.a.wrapping_mul(o.b)),
    ("xor T %a, %b", |o| o.a ^ o.b),
    ("shl T %a, H", |o| o.a << (o.width / 2)),
    ("lshr T %a, H", |o| o.a >> (o.width / 2)),
    ("ashr T %a, H", |o| (o.signed().0 >> (o.width / 2)) as u128),
    ("?icmp slt T %a, %b", |o| (o.signed().0 < o.signed().1).into()),
    ("?icmp uge T %a, %b", |o| (o.a >= o.b).into()),
    ("?icmp eq T %a, %b", |o| (o.a == o.b).into()),
];

const UP_TO_64: &[Operation] = &[
    ("shl T %a, %c", |o| o.a << o.count()),
    ("ashr T %a, %c", |o| (o.signed().0 >> o.count()) as u128),
    ("udiv T %a, %d", |o| o.a / (o.b >> 1 | 1)),
    ("sdiv T %a, %d", |o| (o.signed().0 / (o.b >> 1 | 1) as i128) as u128),
    ("srem T %a, %d", |o| (o.signed().0 % (o.b >> 1 | 1) as i128) as u128),
    ("call T @llvm.smin.T(T %a, T %b)", |o| o.signed().0.min(o.signed().1) as u128),
    ("call T @llvm.umax.T(T %a, T %b)", |o| o.a.max(o.b)),
    ("call T @llvm.abs.T(T %a, i1 0)", |o| o.signed().0.unsigned_abs()),
    ("call T @llvm.ctpop.T(T %a)", |o| o.a.count_ones().into()),
    ("call T @llvm.ctlz.T(T %a, i1 0)", |o| (o.a.leading_zeros() - (128 - o.width)).into()),
    ("call T @llvm.cttz.T(T %a, i1 0)", |o| o.a.trailing_zeros().min(o.width).into()),
    ("call T @llvm.bitreverse.T(T %a)", |o| o.a.reverse_bits() >> (128 - o.width)),
    ("call T @llvm.fshl.T(T %a, T %b, T %b)", |o| o.a << o.count() | o.b >> (o.width - o.count())),
    ("call T @llvm.fshr.T(T %a, T %b, T %b)", |o| (o.a << o.width | o.b) >> o.count()),
    ("call T @llvm.fshr.T(T %a, T %a, T %b)", |o| (o.a << o.width | o.a) >> o.count()),
    ("call T @llvm.sadd.sat.T(T %a, T %b)", |o| o.saturated(o.signed().0 + o.signed().1)),
    ("call T @llvm.ssub.sat.T(T %a, T %b)", |o| o.saturated(o.signed().0 - o.signed().1)),
    ("call T @llvm.uadd.sat.T(T %a, T %b)", |o| (o.a + o.b).min(o.mask())),
    ("call T @llvm.usub.sat.T(T %a, T %b)", |o| o.a.saturating_sub(o.b)),
    ("call T @llvm.scmp.T.T(T %a, T %b)", |o| o.signed().0.cmp(&o.signed().1) as i128 as u128),
    ("?sadd", |o| o.overflows(o.signed().0 + o.signed().1)),
    ("?ssub", |o| o.overflows(o.signed().0 - o.signed().1)),
    ("?smul", |o| o.overflows(o.signed().0 * o.signed().1)),
    ("?uadd", |o| (o.a + o.b > o.mask()).into()),
    ("?usub", |o| (o.a < o.b).into()),
    ("?umul", |o| (o.a * o.b > o.mask()).into()),
];

const BYTE_SWAP: Operation = ("call T @llvm.bswap.T(T %a)", |o| o.a.swap_bytes() >> (128 - o.width));

fn operations(width: u32) -> Vec<Operation> {
    let further = if (2..=64).contains(&width) { UP_TO_64 } else { &[] };
    [AT_ANY_WIDTH, further, (width.is_multiple_of(16) && width <= 64).then_some(BYTE_SWAP).as_slice()]
        .concat()
}

/// Each operation's result, sign-extended, is added to the operation's cell. Work-items run one after another.
fn kernel(widths: &[u32]) -> Result<String> {
    let (mut text, mut calls, mut cell) = (TRIPLE.to_owned(), String::new(), 0);
    for &width in widths {
        let mut body =
            String::from("%a = load T, ptr addrspace(1) %in\n%b = load T, ptr addrspace(1) %second\n");
        if (2..=64).contains(&width) {
            write!(body, "%c = urem T %b, {width}\n%half = lshr T %b, 1\n%d = or T %half, 1\n")?;
        }
        for (operation, _) in operations(width) {
            let (ty, expression) = match operation.strip_prefix('?') {
                Some(name) if !name.contains(' ') => {
                    writeln!(body, "%pair{cell} = call {{T, i1}} @llvm.{name}.with.overflow.T(T %a, T %b)")?;
                    ("i1", format!("extractvalue {{T, i1}} %pair{cell}, 1"))
                }
                Some(test) => ("i1", test.to_owned()),
                None => ("T", operation.to_owned()),
            };
            let extend = if ty == "i1" {
                "zext"
            } else if width == 128 {
                "bitcast"
            } else {
                "sext"
            };
            writeln!(body, "%r{cell} = {expression}\n%w{cell} = {extend} {ty} %r{cell} to i128")?;
            writeln!(body, "call void @mix(ptr addrspace(1) %out, i32 {cell}, i128 %w{cell})")?;
            cell += 1;
        }
        let body = body.replace('T', &format!("i{width}")).replace('H', &(width / 2).to_string());
        let parameters = "ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %second";
        writeln!(text, "define internal void @at{width}({parameters}) {{\n{body}ret void\n}}")?;
        writeln!(calls, "call void @at{width}({parameters})")?;
    }
    write!(
        text,
        "define internal void @mix(ptr addrspace(1) %out, i32 %cell, i128 %value) noinline {{
           %place = getelementptr i128, ptr addrspace(1) %out, i32 %cell
           %old = load i128, ptr addrspace(1) %place
           %scaled = mul i128 %old, 31
           %new = add i128 %scaled, %value
           store i128 %new, ptr addrspace(1) %place
           ret void
         }}
         declare i64 @_Z13get_global_idj(i32)
         define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %all) !reqd_work_group_size !{{i32 1}} {{
           %id = call i64 @_Z13get_global_idj(i32 0)
           %in = getelementptr [2 x i128], ptr addrspace(1) %all, i64 %id
           %second = getelementptr i8, ptr addrspace(1) %in, i64 {CELL}
           {calls}
           ret void
         }}"
    )?;
    Ok(text)
}

fn cell(words: &[u32], index: usize) -> u128 {
    words[index * CELL / 4..][..CELL / 4].iter().rfold(0, |value, &word| value << 32 | u128::from(word))
}

#[test]
fn every_width_agrees_with_the_model() -> Result<()> {
    const WIDTHS: [u32; 11] = [1, 3, 8, 24, 32, 33, 48, 64, 65, 96, 128];
    Scratch::with("llvm/integers", |scratch| {
        let module = translate(scratch, "19", "-O0", kernel(&WIDTHS)?)?;
        tools::validate(&module, "spv1.0", &[])?;
        let mut launch = Launch::all(&module, 6)?.pop().context("there is no kernel")?;
        launch.groups = ITEMS as u32;
        // Few bits make equal operands, and single ones the edges of each width.
        let mut rng = fastrand::Rng::with_seed(6);
        let mut edge = || {
            [0, u128::MAX, 1 << (WIDTHS[rng.usize(..WIDTHS.len())] - 1)][rng.usize(..3)]
                .wrapping_sub(rng.u128(..2))
        };
        let edges: Vec<u32> = (0..2 * ITEMS)
            .map(|_| edge())
            .flat_map(|bits| [0, 32, 64, 96].map(|at| (bits >> at) as u32))
            .collect();
        launch.rounds[1][1][..edges.len()].copy_from_slice(&edges);

        for (before, after) in launch.rounds.iter().zip(launch.run(&module)?.rounds) {
            let all = WIDTHS
                .into_iter()
                .flat_map(|width| operations(width).into_iter().map(move |one| (width, one)));
            for (index, (width, (text, model))) in all.enumerate() {
                let mix = |sum: u128, item: usize| {
                    let [a, b] =
                        [0, 1].map(|at| cell(&before[1], 2 * item + at) & u128::MAX >> (128 - width));
                    let result = model(Operands { a, b, width });
                    let extended = Operands { a: result, b, width }.signed().0 as u128;
                    sum.wrapping_mul(31).wrapping_add(if text.starts_with('?') { result } else { extended })
                };
                assert_eq!(
                    cell(&after[0], index),
                    (0..ITEMS).fold(cell(&before[0], index), mix),
                    "`{text}` at i{width}"
                );
            }
        }
        Ok(())
    })
}

//! The integer sequences that convert halves, against the `half` crate on every half and around every tie.

use anyhow::Result;
use half::f16;
use spvforge_tests::Scratch;
use spvforge_tests::execute::Slot;

use crate::support::Lowered;

const SOURCE: &str = "
    kernel void k(global const half *halves, global float *floats, global const float *given, global half *rounded) {
        size_t i = get_global_id(0);
        if (i < 65536) floats[i] = vload_half(i, halves);
        vstore_half_rte(given[i], 4 * i, rounded);
        vstore_half_rtz(given[i], 4 * i + 1, rounded);
        vstore_half_rtp(given[i], 4 * i + 2, rounded);
        vstore_half_rtn(given[i], 4 * i + 3, rounded);
    }";

/// To nearest even, toward zero, up and down.
fn roundings(value: f32) -> [u16; 4] {
    let nearest = f16::from_f32(value);
    let (bits, size) = (nearest.to_bits(), nearest.to_f32().abs());
    let (inward, outward) = (bits - u16::from(size > value.abs()), bits + u16::from(size < value.abs()));
    if value.is_sign_negative() { [bits, inward, inward, outward] } else { [bits, inward, outward, inward] }
}

#[test]
fn every_half_and_every_tie_converts_exactly() -> Result<()> {
    let mut given =
        vec![f32::INFINITY, f32::MAX, 65536.0, 65520.0, 65519.996, f32::MIN_POSITIVE, 1e-45, 1e-10];
    for bits in 0..0x7bff {
        let [low, high] = [bits, bits + 1].map(|bits| f16::from_bits(bits).to_f32());
        let tie = (low + high) / 2.0;
        given.extend([low, tie.next_down(), tie, tie.next_up()]);
    }
    given.extend(given.clone().into_iter().map(|value| -value));
    given.resize(given.len().next_multiple_of(16), f32::NAN);
    Scratch::with("families/halves", |scratch| {
        let lowered = Lowered::new(scratch, "k.cl", SOURCE, "-O0", "inherits = 'evergreen'")?;
        assert!(!lowered.listing.contains("vload_half") && !lowered.listing.contains("vstore_half"));
        let mut launch = lowered.launch()?;
        launch.groups = given.len() as u32 / 16;
        launch.rounds = vec![vec![
            (0..0x8000).map(|pair| (2 * pair) | ((2 * pair + 1) << 16)).collect(),
            vec![0; 0x10000],
            given.iter().map(|value| value.to_bits()).collect(),
            vec![0; 2 * given.len()],
        ]];
        let memory = &launch.run(&lowered.output)?.rounds[0];
        for (bits, &float) in (0..=u16::MAX).zip(&memory[1]) {
            let (expected, found) = (f16::from_bits(bits).to_f32(), f32::from_bits(float));
            assert!(
                expected.to_bits() == float || expected.is_nan() && found.is_nan(),
                "{bits:#x} gives {found}"
            );
        }
        for (&value, words) in given.iter().zip(memory[3].chunks(2)) {
            let found = [words[0], words[0] >> 16, words[1], words[1] >> 16].map(|bits| bits as u16);
            if value.is_nan() {
                assert!(found.into_iter().all(|bits| f16::from_bits(bits).is_nan()));
            } else {
                assert_eq!(found, roundings(value), "{value:e}");
            }
        }
        Ok(())
    })
}

/// Only the output runs: lavapipe itself rounds the difference to nearest.
#[test]
fn a_shader_keeps_its_rounding_mode_without_float_controls() -> Result<()> {
    Scratch::with("families/toward-zero", |scratch| {
        let source = include_str!("toward_zero.spvasm");
        let lowered = Lowered::new(scratch, "s.spvasm", source, "-O0", "inherits = 'vulkan-core'")?;
        assert!(!lowered.listing.contains("RoundingMode") && !lowered.listing.contains("PackHalf"));
        let above_one = 1.0 + 0.75 * f16::EPSILON.to_f32();
        let given = [above_one, -above_one, 70000.0, 2048.0].map(f32::to_bits);
        let mut launch = lowered.launch()?;
        launch.set_input(Slot::binding(0), &given)?;
        launch
            .run(&lowered.output)?
            .expect(Slot::binding(0), &[&given[..], &[0xbc00_3c00, 0x67ff_7bff]].concat())
    })
}

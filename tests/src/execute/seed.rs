//! Fills buffers with seeded data.

use fastrand::Rng;
use half::f16;

/// One number in a buffer.
#[derive(Clone, Copy)]
pub struct Field {
    pub offset: usize,
    pub size: usize,
    pub is_float: bool,
}

/// The integers of one round. Equal values and taken branches need small ones; overflow needs the rest.
#[derive(Clone, Copy)]
pub enum Mix {
    Small,
    Edges,
    Any,
}

impl Mix {
    pub const ALL: [Mix; 3] = [Mix::Small, Mix::Edges, Mix::Any];
}

pub fn fill(rng: &mut Rng, mix: Mix, size: usize, fields: &[Field]) -> Vec<u32> {
    // Padding is not zero, so that a store of zero into it shows.
    let mut bytes = vec![0x3c; size.next_multiple_of(4)];
    for field in fields {
        let bits = if field.is_float { float(rng, field.size) } else { integer(rng, mix, field.size) };
        if let Some(place) = bytes.get_mut(field.offset..field.offset + field.size) {
            place.copy_from_slice(&bits.to_le_bytes()[..field.size]);
        }
    }
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn integer(rng: &mut Rng, mix: Mix, size: usize) -> u64 {
    let width = size as u64 * 8;
    let sign = 1 << (width - 1);
    match mix {
        Mix::Small => rng.u64(..16),
        Mix::Edges => {
            let edges = [0, 1, 2, width - 1, width, sign - 1, sign, sign + 1, u64::MAX - 1, u64::MAX];
            edges[rng.usize(..edges.len())]
        }
        Mix::Any => rng.u64(..),
    }
}

/// Few significant bits keep sums and products exact, however the driver fuses or reorders them.
fn float(rng: &mut Rng, size: usize) -> u64 {
    let magnitude = f64::from(rng.u8(1..=32)) / 4.0;
    let value = if rng.bool() { magnitude } else { -magnitude };
    match size {
        2 => f16::from_f64(value).to_bits().into(),
        4 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

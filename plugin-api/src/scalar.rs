//! One lane of a constant.

use half::f16;

/// What a scalar holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// True or false.
    Bool,
    /// An integer, signed or not.
    Int,
    /// An IEEE float.
    Float,
}

/// A bool, an integer of up to 64 bits, or an IEEE float of 16, 32 or 64. Equality is of the bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    /// What its bits mean.
    pub kind: Kind,
    /// In bits; 1 for a bool.
    pub width: u32,
    /// Zero above `width`.
    pub bits: u64,
}

impl Scalar {
    /// Keeps the low `width` bits.
    #[inline]
    pub fn new(kind: Kind, width: u32, bits: u64) -> Self {
        Self { kind, width, bits: bits & u64::MAX >> (64 - width) }
    }

    /// The same kind and width, with the low bits of `bits`.
    #[inline]
    pub fn with_bits(self, bits: u64) -> Self {
        Self::new(self.kind, self.width, bits)
    }

    /// The float of that width nearest to `value`, ties to even.
    pub fn from_float(width: u32, value: f64) -> Self {
        let bits = match width {
            16 => f16::from_f32(round_to_odd(value)).to_bits().into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        Self::new(Kind::Float, width, bits)
    }

    /// Its bits, read as a signed integer.
    #[inline]
    pub fn signed(self) -> i64 {
        (self.bits as i64) << (64 - self.width) >> (64 - self.width)
    }

    /// The bits as a float, exactly.
    #[inline]
    pub fn float(self) -> f64 {
        match self.width {
            16 => f16::from_bits(self.bits as u16).to_f64(),
            32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }

    /// A mask of its highest bit.
    #[inline]
    pub fn sign_bit(self) -> u64 {
        1 << (self.width - 1)
    }

    /// A mask of all its bits.
    #[inline]
    pub fn all_ones(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    /// Whether a device may flush it to zero.
    pub fn is_subnormal(self) -> bool {
        let least_normal = match self.width {
            16 => 1 << 10,
            32 => 1 << 23,
            _ => 1 << 52,
        };
        self.kind == Kind::Float && (1..least_normal).contains(&(self.bits & !self.sign_bit()))
    }

    /// Whether it is a float that is zero or normal, which every device treats alike.
    pub fn is_ordinary(self) -> bool {
        self.float().is_finite() && !self.is_subnormal()
    }
}

/// Rounding on from this to a half gives what rounding directly would.
fn round_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    if f64::from(nearest) == value || !nearest.is_finite() {
        return nearest;
    }
    let toward_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    f32::from_bits(toward_zero | 1)
}

//! One scalar at run time. A value of any type is a row of these.

use spvforge_arithmetic::{Format, ones, sign_extend};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Bool,
    Int,
    Float(Format),
    Pointer,
    /// An image, a sampler or another of the device's objects.
    Handle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    pub kind: Kind,
    pub width: u8,
}

impl Scalar {
    pub const BOOL: Self = Self { kind: Kind::Bool, width: 1 };
    pub const HANDLE: Self = Self { kind: Kind::Handle, width: 64 };
    pub const WORD: Self = Self::int(32);
    pub const FLOAT: Self = Self::float(Format::SINGLE);

    pub const fn int(width: u8) -> Self {
        Self { kind: Kind::Int, width }
    }

    pub const fn float(format: Format) -> Self {
        Self { kind: Kind::Float(format), width: format.width() as u8 }
    }

    pub fn format(self) -> Option<Format> {
        if let Kind::Float(format) = self.kind { Some(format) } else { None }
    }

    pub fn bytes(self) -> u64 {
        u64::from(self.width).div_ceil(8).next_power_of_two()
    }

    pub fn mask(self) -> u64 {
        ones(self.width.into())
    }

    pub fn signed(self, bits: u64) -> i64 {
        sign_extend(bits, self.width.into())
    }

    /// An integer counts as signed.
    pub fn number(self, bits: u64) -> f64 {
        self.format().map_or_else(|| self.signed(bits) as f64, |format| format.decode(bits))
    }

    /// The same number in another type of its kind.
    pub fn convert(self, cell: Cell, to: Self) -> Cell {
        match (self.format(), to.format()) {
            _ if self == to => cell,
            (Some(from), Some(to)) if cell.is_nan(from) => Cell::some_nan(to),
            _ if cell.undefined & self.mask() != 0 => Cell::UNDEFINED,
            (Some(from), Some(to)) => Cell { bits: to.encode(from.decode(cell.bits)), ..cell },
            _ => Cell { bits: cell.bits & to.mask(), ..cell },
        }
    }

    pub fn show(self, cell: Cell) -> String {
        let (bits, undefined) = (cell.bits, cell.undefined & self.mask());
        match self.kind {
            Kind::Float(format) if undefined != 0 && cell.is_nan(format) => "NaN".into(),
            _ if undefined == self.mask() => "undefined".into(),
            _ if undefined != 0 => format!("{bits:#x} with the bits {undefined:#x} undefined"),
            Kind::Bool => (bits != 0).to_string(),
            Kind::Int => format!("{} ({bits:#x})", self.signed(bits)),
            Kind::Float(Format::DOUBLE) => format!("{:?} ({bits:#x})", f64::from_bits(bits)),
            Kind::Float(format) => format!("{:?} ({bits:#x})", format.decode(bits) as f32),
            Kind::Pointer | Kind::Handle => format!("{bits:#x}"),
        }
    }
}

/// What a value depends on: nothing, something, or above all one of the [inputs](crate::inputs::Source).
pub type Origin = u32;
pub const CONSTANT: Origin = 0;
pub const VARYING: Origin = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    /// Zero beyond the width, and where undefined.
    pub bits: u64,
    /// The bits that could be anything. Those beyond the width do not count.
    pub undefined: u64,
    /// How far from this float another correct result may lie.
    pub slack: f32,
    pub origin: Origin,
}

impl Cell {
    pub const UNDEFINED: Self = Self { bits: 0, undefined: u64::MAX, slack: 0.0, origin: CONSTANT };

    pub const fn new(bits: u64, origin: Origin) -> Self {
        Self { bits, undefined: 0, slack: 0.0, origin }
    }

    pub const fn constant(bits: u64) -> Self {
        Self::new(bits, CONSTANT)
    }

    /// What arithmetic gives for a NaN: its sign and payload are open.
    pub fn some_nan(format: Format) -> Self {
        Self { undefined: ones(format.width()) & !format.nan(), ..Self::constant(format.nan()) }
    }

    /// The same, even if it is an operand's, which may be a signalling one.
    pub fn any_nan(format: Format) -> Self {
        let exponent = format.nan() & format.nan() << 1;
        Self { undefined: ones(format.width()) & !exponent, ..Self::constant(exponent) }
    }

    pub fn is_nan(self, format: Format) -> bool {
        let open = self.undefined & ones(format.width());
        format.decode(self.bits).is_nan()
            || (self.bits, open) == (Self::any_nan(format).bits, Self::any_nan(format).undefined)
    }

    /// The bits, if all are defined.
    pub fn known(self) -> Option<u64> {
        (self.undefined == 0).then_some(self.bits)
    }

    /// Whether `other` is one of the values that this stands for.
    pub fn admits(self, other: Self, scalar: Scalar) -> bool {
        let defined = !self.undefined & scalar.mask();
        if (self.bits ^ other.bits | other.undefined) & defined == 0 {
            return true;
        }
        let is_near = |format: Format| {
            (format.decode(self.bits) - format.decode(other.bits)).abs() <= self.slack.into()
        };
        self.slack > 0.0 && other.undefined & scalar.mask() == 0 && scalar.format().is_some_and(is_near)
    }
}

//! Scalars, vectors and pointers as the little-endian words that hold their bytes.
//!
//! Until widening has run, a bitcast between a word and a scalar half that will be widened stands for the
//! word's low bits. SPIR-V has no such instruction, but the real ones would need more narrow types.

use spvforge_plugin_api::prelude::*;

use super::code::Code;
use super::types::holds;

/// The bytes that a scalar or vector occupies, without padding. A bool takes a word.
pub fn bytes_of(module: &Module, ty: Id, pointer_bytes: u32) -> u32 {
    module.numeric(ty).map_or(pointer_bytes, |shape| lane_bits(shape.kind, shape.width) / 8 * shape.lanes)
}

fn lane_bits(kind: Kind, width: u32) -> u32 {
    if kind == Kind::Bool { 32 } else { width }
}

/// Whether a vector of that many words exists wherever a vector of that size does.
fn is_word_vector(code: &Code<'_>, bits: u32) -> bool {
    matches!(bits, 32 | 64 | 96 | 128)
        || matches!(bits, 256 | 512) && code.has_capability(Capability::Vector16)
}

/// The bits past the value's end are zero.
pub fn pack(code: &mut Code<'_>, mut value: Id, pointer_bytes: u32) -> Args {
    if code.type_of(value).op == Op::TypePointer {
        value = code.address_of(value, pointer_bytes);
    }
    let shape = code.shape(value);
    let bits = shape.width * shape.lanes;
    if shape.kind != Kind::Bool && is_word_vector(code, bits) {
        let ty = code.word_type(bits / 32);
        let words = code.bitcast(ty, value);
        return code.scatter(words);
    }
    let lanes = code.scatter(value);
    if shape.width == 64 {
        let pair = code.word_type(2);
        let halves = |lane| {
            let words = code.bitcast(pair, lane);
            code.scatter(words)
        };
        return lanes.into_iter().flat_map(halves).collect();
    }
    let fields: Args = lanes.into_iter().map(|lane| scalar_to_field(code, lane)).collect();
    join_fields(code, &fields, lane_bits(shape.kind, shape.width))
}

/// Words from fields that have no bit set above `width`.
pub fn join_fields(code: &mut Code<'_>, fields: &[Id], width: u32) -> Args {
    let join = |fields: &[Id]| {
        let placed = fields.iter().zip(0..).skip(1);
        placed.fold(fields[0], |word, (&field, index)| {
            let placed = code.shl(field, index * width);
            code.or(word, placed)
        })
    };
    fields.chunks((32 / width) as usize).map(join).collect()
}

/// The value of type `ty` that begins at bit `start` of the words.
pub fn unpack(code: &mut Code<'_>, ty: Id, words: &[Id], start: u32, pointer_bytes: u32) -> Id {
    let Some(shape) = code.numeric(ty) else {
        let integer = code.address_type(pointer_bytes);
        let address = unpack(code, integer, words, start, pointer_bytes);
        return code.pointer_at(ty, address);
    };
    let width = lane_bits(shape.kind, shape.width);
    let bits = width * shape.lanes;
    if shape.kind != Kind::Bool && is_word_vector(code, bits) {
        let whole: Args = (0..bits / 32).map(|index| field(code, words, start + index * 32, 32)).collect();
        let whole = code.gather(&whole);
        return code.bitcast(ty, whole);
    }
    let lane = |index| match start + index * width {
        start if width == 64 => unpack(code, shape.scalar, words, start, pointer_bytes),
        start => {
            let field = field(code, words, start, width);
            scalar_from_field(code, shape.scalar, field)
        }
    };
    let lanes: Args = (0..shape.lanes).map(lane).collect();
    code.gather(&lanes)
}

/// Up to 32 bits, which may lie in two of the words.
pub fn field(code: &mut Code<'_>, words: &[Id], start: u32, bits: u32) -> Id {
    let (index, start) = ((start / 32) as usize, start % 32);
    if start + bits <= 32 {
        return code.field(words[index], start, bits);
    }
    let (low, high) = (code.shr(words[index], start), code.shl(words[index + 1], 32 - start));
    let joined = code.or(low, high);
    code.mask(joined, bits)
}

fn is_native_half(code: &Code<'_>, width: u32) -> bool {
    width == 16 && code.style.widened & holds::HALF == 0
}

/// A scalar of up to 32 bits, from the low bits of a word.
pub fn scalar_from_field(code: &mut Code<'_>, ty: Id, field: Id) -> Id {
    let shape = code.numeric(ty).expect("a field holds a scalar");
    match shape.kind {
        Kind::Bool => code.test(Op::INotEqual, field, 0_u32),
        Kind::Int => code.resize(field, ty, false),
        Kind::Float if is_native_half(code, shape.width) => {
            let pair = code.vector_type(ty, 2);
            let halves = code.bitcast(pair, field);
            code.extract(halves, &[0])
        }
        Kind::Float => code.bitcast(ty, field),
    }
}

fn scalar_to_field(code: &mut Code<'_>, scalar: Id) -> Id {
    let (shape, word) = (code.shape(scalar), code.word_type(1));
    match shape.kind {
        Kind::Bool => {
            let (one, zero) = (code.uint(1), code.uint(0));
            code.select(scalar, one, zero)
        }
        Kind::Int => code.resize(scalar, word, false),
        Kind::Float if is_native_half(code, shape.width) => {
            let zero = code.like(scalar, 0);
            let pair = code.gather(&[scalar, zero]);
            code.bitcast(word, pair)
        }
        Kind::Float => code.bitcast(word, scalar),
    }
}

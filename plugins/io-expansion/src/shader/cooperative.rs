//! Cooperative matrices and vectors see memory as bytes, whatever their pointer's type. So they can take a
//! pointer to words, as long as what counts from it is converted.

use spvforge_plugin_api::grammar::CooperativeMatrixLayout;
use spvforge_plugin_api::prelude::*;

use crate::access::Accesses;
use crate::access::place::{self, Home, InBlock, Place, Shape};
use crate::support::code::Code;
use crate::support::types::part_types;

const UNALIGNED: &str = "nothing shows that the rows of the matrix begin at whole words";

/// A pointer among an instruction's arguments.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub name: Operand,
    reach: Reach,
}

/// How the instruction gets from the pointer to its data.
#[derive(Clone, Copy)]
enum Reach {
    /// By a stride that counts what the pointer points to.
    Rows,
    /// In components of the matrix.
    Tensor,
    /// By an offset in bytes, from the start of an array. Vulkan aligns both to 16 at least.
    Bytes { offset: Operand },
}

pub fn pointer_operands(op: Op) -> &'static [Pointer] {
    const VECTOR: Pointer =
        Pointer { name: Operand::Pointer, reach: Reach::Bytes { offset: Operand::Offset } };
    const MATRIX: Pointer =
        Pointer { name: Operand::Matrix, reach: Reach::Bytes { offset: Operand::MatrixOffset } };
    const BIAS: Pointer =
        Pointer { name: Operand::Bias, reach: Reach::Bytes { offset: Operand::BiasOffset } };
    match op {
        Op::CooperativeMatrixLoadKHR
        | Op::CooperativeMatrixStoreKHR
        | Op::CooperativeMatrixLoadNV
        | Op::CooperativeMatrixStoreNV => &[Pointer { name: Operand::Pointer, reach: Reach::Rows }],
        Op::CooperativeMatrixLoadTensorNV | Op::CooperativeMatrixStoreTensorNV => {
            &[Pointer { name: Operand::Pointer, reach: Reach::Tensor }]
        }
        Op::CooperativeVectorLoadNV
        | Op::CooperativeVectorStoreNV
        | Op::CooperativeVectorOuterProductAccumulateNV
        | Op::CooperativeVectorReduceSumAccumulateNV => &[VECTOR],
        Op::CooperativeVectorMatrixMulNV => &[MATRIX],
        Op::CooperativeVectorMatrixMulAddNV => &[MATRIX, BIAS],
        _ => &[],
    }
}

pub fn handles(op: Op) -> bool {
    !pointer_operands(op).is_empty()
}

/// Makes the operand, which points to `place`, point to words.
pub fn redirect<'a>(
    module: &mut Module,
    accesses: &mut Accesses<'a>,
    place: &Place<'a>,
    id: Id,
    operand: Pointer,
) -> Result<()> {
    let (family, mut inst) = (accesses.family, module.inst(id).to_owned());
    let refusal = |cause| family.refusal(id, format!("{}.narrow_load", place.memory.space.table), cause);
    if let Home::Block(block) = &place.home
        && (block.missing_outer > 0 || !matches!(block.shape, Shape::Words | Shape::Bare))
    {
        return Err(refusal("a cooperative instruction needs one array of words to point into"));
    }
    let mut code = accesses.style.before(module, id);
    let is_at_word = place.spot.multiple >= 4 && place.spot.offset % 4 == 0;
    let pointer = match operand.reach {
        Reach::Bytes { offset } => {
            let mut bytes = inst.get(offset).expect("the array has an offset");
            let words = word_array(&mut code, accesses, place, &mut bytes);
            inst.put(offset, bytes);
            words
        }
        Reach::Tensor if !is_at_word && component_bytes(&code, accesses, &inst) < 4 => {
            return Err(refusal(UNALIGNED));
        }
        Reach::Tensor => accesses.word_pointer(&mut code, place),
        Reach::Rows => {
            let element_bytes = match code.numeric(place.laid.ty) {
                Some(shape) if shape.lanes.is_power_of_two() => u64::from(shape.width / 8 * shape.lanes),
                _ => return Err(refusal("the stride must count scalars, or vectors without padding")),
            };
            let length = row_length(&code, &inst).map_err(refusal)?;
            // Vulkan aligns the pointer and the stride to the size of a row, or to 16 bytes.
            let has_whole_rows = (length * component_bytes(&code, accesses, &inst)).is_multiple_of(4);
            let stride = inst.get(Operand::Stride);
            let known_stride = stride.and_then(|stride| code.index(stride)).unwrap_or(1);
            if !(has_whole_rows || is_at_word && (element_bytes * u64::from(known_stride)).is_multiple_of(4))
            {
                return Err(refusal(UNALIGNED));
            }
            if let Some(stride) = stride {
                inst.put(Operand::Stride, in_words(&mut code, stride, element_bytes));
            }
            accesses.word_pointer(&mut code, place)
        }
    };
    inst.put(operand.name, pointer);
    MemoryOperands::change_alignments(&mut inst, |alignment| alignment.max(4));
    module.update(id, inst.op, inst.ty, &inst.args, &inst.literals);
    Ok(())
}

fn matrix_type(module: &Module, inst: &OwnedInst) -> Id {
    if inst.ty.is_none() { module.ty(inst.object()) } else { inst.ty }
}

fn component_bytes(module: &Module, accesses: &Accesses<'_>, inst: &OwnedInst) -> u64 {
    accesses.types.facts(module, matrix_type(module, inst)).size
}

/// A number that divides the count of components that lie together, whatever the host specializes.
fn row_length(module: &Module, inst: &OwnedInst) -> Result<u64, &'static str> {
    let dimension = |name: Operand| {
        let dimension = module.inst(matrix_type(module, inst)).get(name);
        dimension.and_then(|count| module.index(count)).map_or(1, u64::from)
    };
    let (rows, columns) = (dimension(Operand::Rows), dimension(Operand::Columns));
    // The older instructions have a bool that is true for columns.
    let layout = inst.get(Operand::ColumnMajor).unwrap_or_else(|| inst.memory_layout());
    match module.scalar(layout).map(|layout| CooperativeMatrixLayout(layout.bits as u32)) {
        Some(CooperativeMatrixLayout::RowMajorKHR) => Ok(columns),
        Some(CooperativeMatrixLayout::ColumnMajorKHR) => Ok(rows),
        None if !module.has_capability(Capability::CooperativeMatrixLayoutsARM) => {
            Ok(1 << (rows | columns | 4).trailing_zeros())
        }
        _ => Err("only a matrix that lies by rows or by columns can be reached through words"),
    }
}

fn in_words(code: &mut Code<'_>, stride: Id, element_bytes: u64) -> Id {
    let stride = if code.shape(stride).width < 32 { code.as_word(stride, false) } else { stride };
    match element_bytes {
        ..4 => code.shr(stride, 2 - element_bytes.ilog2()),
        _ => code.scale(stride, element_bytes / 4),
    }
}

/// A pointer to an array of words that has the place. The place's distance from its start is added to `offset`.
fn word_array(code: &mut Code<'_>, accesses: &Accesses<'_>, place: &Place<'_>, offset: &mut Id) -> Id {
    let class = place.memory.class;
    let block = match &place.home {
        Home::Block(block) => block,
        &Home::Address { start, offset } => {
            let word = code.word_type(1);
            let words = code.add_array_type(word, None, 4);
            let (ty, address) = (
                code.pointer_type(class, words),
                place::address_at(code, start, offset, accesses.types.pointer_bytes),
            );
            return code.pointer_at(ty, address);
        }
    };
    let distance = bytes_from_start(code, block);
    let ty = code.ty(*offset);
    let distance = code.resize(distance, ty, false);
    *offset = code.binary(Op::IAdd, *offset, distance);

    let mut args: Args = [block.variable].iter().chain(&block.outer).copied().collect();
    args.extend(matches!(block.shape, Shape::Words).then(|| code.uint(0)));
    // This is right for the scratch buffer. For the others `Blocks::retype` gives the type, once that exists.
    let words = part_types(&code.inst(code.type_of(block.variable).pointee().id))[0];
    let ty = code.pointer_type(class, words);
    let pointer = code.emit(Op::AccessChain, ty, &args, &[]);
    if block.is_non_uniform {
        code.inherit_decorations(pointer, flag::NON_UNIFORM);
    }
    pointer
}

fn bytes_from_start(code: &mut Code<'_>, block: &InBlock) -> Id {
    let (cells, offset) = (block.cells.map(|cells| code.shl(cells, 2)), code.uint(block.offset));
    let within = code.join(Op::IAdd, block.bytes, offset);
    code.join(Op::IAdd, cells, within)
}

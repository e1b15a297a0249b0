//! The sizes and uses of cooperative matrices and vectors.

use spvforge_ir::grammar::{
    Capability as C, ComponentType, CooperativeMatrixLayout, CooperativeMatrixReduce as Reduce,
    CooperativeMatrixUse as Use, Op, OpClass, Operand, Operands, Scope, StorageClass as S, Types,
};
use spvforge_ir::{Id, Inst};

use crate::context::{Context, Type, kind};
use crate::fault::{Check, require};
use crate::signature::wants::INT;
use crate::signature::{have_same_shape, may_be_equal};

/// The bits that one invocation holds of a factor, for Qualcomm's conversions.
const FACTOR_BITS: u64 = 256;

pub(crate) fn scope_of_matrix(matrix: Inst<'_>) -> Id {
    matrix.get(Operand::Scope).or(matrix.get(Operand::Execution)).unwrap_or_default()
}

fn use_of(cx: &Context<'_>, matrix: Inst<'_>) -> Option<Use> {
    cx.integer(matrix.get(Operand::MatrixUse)?).map(|value| Use(value as u32))
}

fn may_be_for(cx: &Context<'_>, matrix: Inst<'_>, wanted: Use) -> bool {
    use_of(cx, matrix).is_none_or(|known| known == wanted)
}

/// The instruction's row in the tables has passed, so its operands are matrices where they must be.
pub(super) fn check(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let (type_of, result) = (|value: Id| cx.module.inst(cx.module.ty(value)), cx.module.inst(inst.ty));
    let same = |a: Id, b: Id| may_be_equal(cx, a, b);
    match inst.op {
        Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixMulAddNV => {
            let [a, b, c] = [inst.a(), inst.b(), inst.c()].map(type_of);
            require(
                [a, b, c].iter().all(|&it| same(scope_of_matrix(it), scope_of_matrix(result))),
                "its matrices must have one scope",
            )?;
            let uses = [
                (a, Use::MatrixAKHR),
                (b, Use::MatrixBKHR),
                (c, Use::MatrixAccumulatorKHR),
                (result, Use::MatrixAccumulatorKHR),
            ];
            require(
                uses.iter().all(|&(matrix, wanted)| may_be_for(cx, matrix, wanted)),
                "its matrices must have the uses A, B and Accumulator",
            )?;
            let sizes = [
                (a.rows(), c.rows()),
                (a.rows(), result.rows()),
                (c.rows(), result.rows()),
                (a.columns(), b.rows()),
                (b.columns(), c.columns()),
                (b.columns(), result.columns()),
                (c.columns(), result.columns()),
            ];
            require(sizes.iter().all(|&(x, y)| same(x, y)), "the sizes of its matrices do not fit together")
        }
        Op::CooperativeMatrixConvertNV => require(
            may_be_for(cx, type_of(inst.matrix()), Use::MatrixAccumulatorKHR),
            "it converts only an accumulator",
        ),
        Op::CooperativeMatrixTransposeNV => {
            let from = type_of(inst.matrix());
            require(same(from.scope(), result.scope()), "its matrices must have one scope")?;
            require(
                same(from.rows(), result.columns()) && same(from.columns(), result.rows()),
                "it must swap rows and columns",
            )?;
            require(may_be_for(cx, result, Use::MatrixBKHR), "its result must have the use B")
        }
        Op::CooperativeMatrixReduceNV => check_reduction(cx, inst, type_of(inst.matrix()), result),
        Op::CooperativeMatrixPerElementOpNV => {
            let (element, parameters) =
                (result.component_type(), parameters_of(cx, inst.func(), result.component_type())?);
            let is_index = |&ty: &Id| cx.ty(ty).is_int32();
            require(
                matches!(parameters, [row, column, value, ..] if is_index(row) && is_index(column) && *value == element),
                "its function must take a row, a column and an element",
            )
        }
        Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR => check_matrix_access(cx, inst),
        Op::CooperativeVectorLoadNV
        | Op::CooperativeVectorStoreNV
        | Op::CooperativeVectorReduceSumAccumulateNV
        | Op::CooperativeVectorOuterProductAccumulateNV => check_vector_memory(cx, inst.pointer()),
        Op::CooperativeVectorMatrixMulNV | Op::CooperativeVectorMatrixMulAddNV => {
            let has = |ty: Id, count: Id| {
                cx.integer(count).is_none_or(|count| cx.ty(ty).may_have_lanes(count as u32))
            };
            require(has(inst.ty, inst.m()), "its result must have M components")?;
            let is_packed = cx.integer(inst.input_interpretation()).is_none_or(|how| {
                matches!(
                    ComponentType(how as u32),
                    ComponentType::SignedInt8PackedNV | ComponentType::UnsignedInt8PackedNV
                )
            });
            require(
                is_packed || has(cx.module.ty(inst.input()), inst.k()),
                "its input must have K components",
            )?;
            [Operand::Matrix, Operand::Bias]
                .into_iter()
                .filter_map(|name| inst.get(name))
                .try_for_each(|pointer| check_vector_memory(cx, pointer))
        }
        Op::TensorLayoutSetDimensionNV
        | Op::TensorLayoutSetStrideNV
        | Op::TensorLayoutSetBlockSizeNV
        | Op::TensorLayoutSliceNV
        | Op::TensorViewSetDimensionNV
        | Op::TensorViewSetStrideNV => {
            let (each, given) =
                (if inst.op == Op::TensorLayoutSliceNV { 2 } else { 1 }, inst.args.len() as u64 - 1);
            require(
                cx.integer(result.dim_id()).is_none_or(|count| count.saturating_mul(each) == given),
                "its operands do not match its dimensions",
            )
        }
        Op::CompositeConstructCoopMatQCOM => check_row(cx, cx.ty(inst.ty), cx.type_of(inst.source_array())),
        Op::CompositeExtractCoopMatQCOM => {
            check_row(cx, cx.type_of(inst.source_cooperative_matrix()), cx.ty(inst.ty))
        }
        Op::BitCastArrayQCOM => {
            let bits = |ty: &Type| {
                cx.module.part_count(ty.id).map(|count| count.saturating_mul(ty.widest_scalar.into()))
            };
            let sizes = bits(cx.ty(inst.ty)).zip(bits(cx.type_of(inst.source_array())));
            require(sizes.is_none_or(|(to, from)| to == from), "it must keep the number of bits")
        }
        Op::ExtractSubArrayQCOM => require(
            result.element_type() == type_of(inst.source_array()).element_type(),
            "its arrays must have one element type",
        ),
        _ if result.op == Op::TypeCooperativeMatrixKHR || result.op == Op::TypeCooperativeMatrixNV => {
            check_elementwise(cx, inst, result)
        }
        _ => Ok(()),
    }
}

fn check_vector_memory(cx: &Context<'_>, pointer: Id) -> Check {
    let held = cx.pointee_of(pointer);
    require(
        held.id.is_none() || held.is_array() && cx.without_array(held).is_of(kind::NUMBER),
        "its pointer must point to an array of numbers",
    )
}

fn check_elementwise(cx: &Context<'_>, inst: Inst<'_>, result: Inst<'_>) -> Check {
    let may_change_use = inst.op.class() == OpClass::Conversion && cx.has(C::CooperativeMatrixConversionsNV);
    let matrices =
        inst.args.iter().map(|&operand| cx.type_of(operand)).filter(|ty| ty.is_cooperative_matrix());
    for from in matrices {
        require(have_same_shape(cx, from, cx.ty(inst.ty)), "its matrices must have one scope and size")?;
        require(
            use_of(cx, cx.module.inst(from.id)).is_none_or(|old| {
                may_be_for(cx, result, old) || may_change_use && old == Use::MatrixAccumulatorKHR
            }),
            "its matrices must have one use",
        )?;
    }
    Ok(())
}

fn check_matrix_access(cx: &Context<'_>, inst: Inst<'_>) -> Check {
    let (pointer, held) = (cx.type_of(inst.pointer()), cx.pointee_of(inst.pointer()));
    cx.vulkan(
        matches!(pointer.class, Some(S::Workgroup | S::StorageBuffer | S::PhysicalStorageBuffer)),
        "Pointer-08973",
        "its pointer must be into Workgroup, StorageBuffer or PhysicalStorageBuffer",
    )?;
    require(
        held.id.is_none() || cx.ty(held.element).is_of(kind::NUMBER),
        "its pointer must point to numbers",
    )?;
    let is_strided = |layout: u64| layout <= CooperativeMatrixLayout::ColumnMajorKHR.0.into();
    match inst.get(Operand::Stride) {
        Some(stride) => INT.check(cx, stride, "its stride"),
        None => {
            require(!cx.integer(inst.memory_layout()).is_some_and(is_strided), "its layout needs a stride")
        }
    }
}

/// Of a function that must return the type.
fn parameters_of<'m>(cx: &Context<'m>, function: Id, returned: Id) -> Check<&'m [Id]> {
    let function = cx.module.inst(function);
    require(
        function.op == Op::Function && function.ty == returned,
        "it needs a function that returns an element",
    )?;
    Ok(cx.module.inst(function.function_type()).parameter_types())
}

fn check_reduction(cx: &Context<'_>, inst: Inst<'_>, from: Inst<'_>, to: Inst<'_>) -> Check {
    require(may_be_equal(cx, from.scope(), to.scope()), "its matrices must have one scope")?;
    require(
        [from, to].iter().all(|&it| may_be_for(cx, it, Use::MatrixAccumulatorKHR)),
        "its matrices must be accumulators",
    )?;
    let is_half = |whole: Id, half: Id| {
        cx.integer(whole).zip(cx.integer(half)).is_none_or(|(whole, half)| whole / 2 == half)
    };
    let fits = match inst.cooperative_matrix_reduce() {
        Reduce::Row => may_be_equal(cx, from.rows(), to.rows()),
        Reduce::Column => may_be_equal(cx, from.columns(), to.columns()),
        how if how.0 & !(Reduce::Row | Reduce::Column).0 == 0 => true,
        how => {
            how.0.is_power_of_two()
                && is_half(from.rows(), to.rows())
                && is_half(from.columns(), to.columns())
        }
    };
    require(fits, "the size of its result does not suit the way that it reduces")?;
    let element = to.component_type();
    require(
        parameters_of(cx, inst.combine_func(), element)? == [element; 2],
        "its function must take two elements",
    )
}

/// The array is what one invocation holds of the matrix: its elements, or the same bits in 32-bit words.
fn check_row(cx: &Context<'_>, matrix: &Type, array: &Type) -> Check {
    let (declared, element) = (cx.module.inst(matrix.id), cx.without_array(array));
    require(
        cx.integer(declared.scope()).is_none_or(|scope| scope == Scope::Subgroup.0.into()),
        "its matrix must have Subgroup scope",
    )?;
    let is_packed = element.id != matrix.scalar;
    require(
        !is_packed || element.is_scalar(kind::UNSIGNED) && element.width == 32,
        "its array must hold the matrix's components, or 32-bit unsigned integers",
    )?;
    let Some(purpose) = use_of(cx, declared) else { return Ok(()) };
    let integer_width = if purpose == Use::MatrixAccumulatorKHR { 32 } else { 8 };
    require(
        if matrix.kind & kind::INT != 0 {
            matrix.width == integer_width
        } else {
            matches!(matrix.width, 16 | 32)
        },
        "its matrix must hold floats of 16 or 32 bits, or integers: 8-bit ones for a factor, 32-bit for an accumulator",
    )?;
    let Some(count) =
        cx.integer(if purpose == Use::MatrixBKHR { declared.rows() } else { declared.columns() })
    else {
        return Ok(());
    };
    let bits = count.saturating_mul(matrix.width.into());
    require(
        purpose == Use::MatrixAccumulatorKHR || bits == FACTOR_BITS,
        "a row of A or a column of B must have 256 bits",
    )?;
    let given = cx.module.part_count(array.id).map(|length| length.saturating_mul(element.width.into()));
    require(
        given.is_none_or(|given| given == bits),
        "its array must be as large as a row, or as a column of B",
    )
}

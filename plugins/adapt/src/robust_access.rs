//! Indices that cannot leave what they index.

use spvforge_plugin_api::prelude::*;

use crate::support::code_in_order;

/// Clamps every index of an access chain, and the coordinates of every image atomic. It fails where it knows no bound.
#[pass(preserves = ControlFlow, sees_everything)]
pub fn robust_access(module: &mut Module) -> Result<()> {
    if module.has_physical_addressing() || !module.is_shader() {
        return Err(Error::new("only a shader's accesses have bounds to clamp to"));
    }
    for id in code_in_order(module) {
        match module.op(id) {
            Op::ImageTexelPointer => clamp_texel(module, id)?,
            op if op.is_inner_chain() => clamp_chain(module, id)?,
            op if op.is_access_chain()
                || op.is_untyped_access_chain()
                || matches!(op, Op::RawAccessChainNV | Op::UntypedImageTexelPointerEXT) =>
            {
                return Err(Error::at(id, "nothing says how far this pointer may step"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn clamp_chain(module: &mut Module, id: Id) -> Result<()> {
    let chain = module.inst(id).to_owned();
    let (mut ty, mut indexes) = (module.type_of(chain.base()).pointee().id, Args::new());
    let mut b = module.before(id).with_decorations(chain.flags & flag::NON_UNIFORM);
    for &index in chain.indexes() {
        let whole = b.inst(ty).to_owned();
        let word = b.int_type(32, false);
        let count = match (whole.op, b.part_count(ty)) {
            (_, Some(count)) if b.index(index).is_some_and(|index| index < count) => None,
            (Op::TypeArray, _) => Some(whole.length()),
            (_, Some(count)) => Some(b.uint(count)),
            (Op::TypeRuntimeArray, _) => {
                Some(runtime_length(&mut b, chain.base(), &indexes).ok_or_else(|| Error::at(id, UNBOUNDED))?)
            }
            (Op::TypeCooperativeMatrixKHR, _) => {
                Some(b.emit(Op::CooperativeMatrixLengthKHR, word, &[ty], &[]))
            }
            (Op::TypeCooperativeMatrixNV, _) => Some(b.emit(Op::CooperativeMatrixLengthNV, word, &[ty], &[])),
            _ => return Err(Error::at(id, "the number of parts of what it indexes is unknown")),
        };
        indexes.push(count.map_or(index, |count| below(&mut b, index, count)));
        ty = b.as_type(ty).indexed_by(&[index]).id;
    }
    if indexes[..] != *chain.indexes() {
        module.set_args(id, &[&[chain.base()], &indexes[..]].concat());
    }
    Ok(())
}

const UNBOUNDED: &str =
    "the length of this runtime array cannot be asked, as that of a bound buffer's last member can";

/// Of the array that `indexes` lead to from `base`.
fn runtime_length(b: &mut Builder<'_>, mut base: Id, indexes: &[Id]) -> Option<Id> {
    let mut indexes = Args::from_slice(indexes);
    while indexes.is_empty() {
        let source = b.inst(base);
        base = source.pointer_source().filter(|_| source.op != Op::Bitcast)?;
        indexes = Args::from_slice(b.inner_indexes(&source).unwrap_or_default());
    }
    let (member, outer) = indexes.split_last()?;
    let is_member = b.type_of(base).pointee().indexed_by(outer).op == Op::TypeStruct;
    let is_bound = match b.pointer_root(base).op {
        _ if b.type_of(base).class() == Some(StorageClass::PhysicalStorageBuffer) => false,
        Op::Variable => true,
        _ => !b.has_capability(Capability::VariablePointersStorageBuffer),
    };
    let member = b.index(*member).filter(|_| is_member && is_bound)?;
    let (block, word) = (b.chain(base, outer), b.int_type(32, false));
    Some(b.emit(Op::ArrayLength, word, &[block], &[member]))
}

/// The index, or the last one below `count`; 0 if there is none. A negative index counts as too large.
fn below(b: &mut Builder<'_>, index: Id, count: Id) -> Id {
    let [own, bound] =
        [index, count].map(|value| b.type_of(value).numeric().expect("indices and lengths are integers"));
    let width = own.width.max(bound.width);
    let lane = b.int_type(width, false);
    let ty = if width == own.width { b.ty(index) } else { b.vector_type(lane, own.lanes) };
    let (index, count) = (b.resize(index, ty, true), b.resize(count, ty, false));
    // Indices are read as signed.
    let (one, most) = (b.splat(ty, 1), b.constant(ty, &[u64::MAX >> (65 - width)]));
    let count = b.umax(count, one);
    let last = b.binary(Op::ISub, count, one);
    let last = b.umin(last, most);
    b.umin(index, last)
}

fn clamp_texel(module: &mut Module, id: Id) -> Result<()> {
    let texel = module.inst(id).to_owned();
    let image = module.type_of(texel.image()).pointee().to_owned();
    let Some(shape) = module.type_of(texel.coordinate()).numeric().filter(|_| image.op == Op::TypeImage)
    else {
        return Err(Error::at(id, "its image's size cannot be asked"));
    };
    module.add_capability(Capability::ImageQuery);
    let mut b = module.before(id).with_decorations(texel.flags & flag::NON_UNIFORM);
    let (handle, is_cube) = (b.load(texel.image()), image.dim() == Dim::Cube);
    let size_type = b.vector_type(shape.scalar, shape.lanes - u32::from(is_cube && image.arrayed() == 0));
    let mut size = b.emit(Op::ImageQuerySize, size_type, &[handle], &[]);
    if is_cube {
        // The third coordinate counts faces.
        let [width, height] = [0, 1].map(|lane| b.extract(size, &[lane]));
        let six = b.splat(shape.scalar, 6);
        let cubes = if image.arrayed() == 0 { b.splat(shape.scalar, 1) } else { b.extract(size, &[2]) };
        let (faces, ty) = (b.binary(Op::IMul, cubes, six), b.ty(texel.coordinate()));
        size = b.construct(ty, &[width, height, faces]);
    }
    let coordinate = below(&mut b, texel.coordinate(), size);
    b.set(id, Operand::Coordinate, coordinate);
    if image.ms() != 0 {
        let ty = b.ty(texel.sample());
        let samples = b.emit(Op::ImageQuerySamples, ty, &[handle], &[]);
        let sample = below(&mut b, texel.sample(), samples);
        b.set(id, Operand::Sample, sample);
    }
    Ok(())
}

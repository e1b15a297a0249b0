//! Values of any type.

use spvforge::ir::grammar::{
    Capability, Decoration, ExecutionModel, GroupOperation, ImageOperands, Op, Scope, StorageClass,
};

use super::writer::{Id, Scalar, Shape};
use super::{Generator, Value};

impl Generator {
    pub(super) fn any_scalar(&mut self) -> Scalar {
        self.scalars[self.rng.usize(..self.scalars.len())]
    }

    /// Not a Boolean.
    pub(super) fn number_scalar(&mut self) -> Scalar {
        self.scalars[self.rng.usize(1..self.scalars.len())]
    }

    pub(super) fn small_type(&mut self) -> Id {
        if !self.aggregates.is_empty() && self.one_in(6) {
            return self.aggregates[0];
        }
        // A kernel's Booleans have no size.
        let scalar = if self.is_kernel() { self.number_scalar() } else { self.any_scalar() };
        let lanes = self.pick(&[1, 1, 1, 1, 2, 3, 4]);
        self.w.numbers(scalar, lanes)
    }

    pub(super) fn any_type(&mut self) -> Id {
        match self.rng.u32(..8) {
            0 | 1 => self.aggregates[self.rng.usize(..self.aggregates.len())],
            2 | 3 => self.w.numbers(Scalar::UINT, 1),
            _ => self.small_type(),
        }
    }

    /// An instruction whose result later ones may use.
    pub(super) fn named(&mut self, op: Op, ty: Id, operands: &[u32]) -> Value {
        let value = Value { id: self.w.emit(op, ty, operands), ty };
        self.scope.push(value);
        value
    }

    pub(super) fn constant(&mut self, ty: Id) -> Id {
        match self.w.shape(ty).clone() {
            _ if self.one_in(16) => self.w.intern(Op::ConstantNull, Some(ty), &[]),
            Shape::Numbers(scalar, lanes) if lanes == 1 || !self.one_in(3) => {
                let bits = self.special_bits(scalar);
                self.w.splat(scalar, lanes, bits)
            }
            _ => {
                let parts: Vec<Id> = self.w.parts(ty).into_iter().map(|part| self.constant(part)).collect();
                self.w.intern(Op::ConstantComposite, Some(ty), &parts)
            }
        }
    }

    pub(super) fn condition(&mut self, depth: u32) -> Id {
        let ty = self.w.numbers(Scalar::Bool, 1);
        if depth > 0 && !self.one_in(5) { self.comparison(1, depth - 1) } else { self.value(ty, depth) }
    }

    /// One of the newest values of the type, which is how rules come to match.
    fn recent(&mut self, ty: Id) -> Option<Id> {
        let skipped = self.pick(&[0, 0, 0, 1, 1, 2, 3, 6]);
        self.scope.iter().rev().filter(|value| value.ty == ty).take(skipped + 1).last().map(|value| value.id)
    }

    pub(super) fn value(&mut self, ty: Id, depth: u32) -> Id {
        if depth == 0 || self.one_in(6) {
            return match self.recent(ty) {
                _ if self.one_in(4) => self.constant(ty),
                Some(id) if !self.one_in(5) => id,
                _ => self.loaded(ty),
            };
        }
        let (shape, below) = (self.w.shape(ty).clone(), depth - 1);
        let may_select = matches!(shape, Shape::Numbers(_, 1)) || self.features.minor >= 4;
        let id = match (self.rng.u32(..20), shape) {
            (0 | 1, _) if may_select => {
                let operands = [self.condition(below), self.value(ty, below), self.value(ty, below)];
                self.w.emit(Op::Select, ty, &operands)
            }
            (2, _) => return self.extracted(ty, below),
            (3, _) if self.one_in(4) => {
                let value = self.value(ty, below);
                self.w.emit(Op::CopyObject, ty, &[value])
            }
            (4 | 5, Shape::Numbers(scalar, lanes)) if self.features.subgroups => {
                self.across_subgroup(scalar, lanes, below)
            }
            (6 | 7, Shape::Numbers(Scalar::FLOAT, lanes)) if self.features.images => self.texel(lanes, below),
            (8, Shape::Numbers(Scalar::FLOAT, _)) if self.is(ExecutionModel::Fragment) => {
                let (op, value) = (self.pick(&[Op::DPdx, Op::DPdy, Op::Fwidth]), self.value(ty, below));
                self.w.emit(op, ty, &[value])
            }
            (9..=13, Shape::Numbers(scalar, lanes @ 2..)) => self.vector(scalar, lanes, below),
            (_, Shape::Numbers(scalar, lanes)) => self.arithmetic(scalar, lanes, below),
            (4..=9, Shape::Matrix(_)) => {
                let (op, operands) = (
                    self.pick(&[Op::Transpose, Op::MatrixTimesMatrix]),
                    [self.value(ty, below), self.value(ty, 0)],
                );
                self.w.emit(op, ty, &operands[..if op == Op::Transpose { 1 } else { 2 }])
            }
            _ => self.assembled(ty, below),
        };
        self.scope.push(Value { id, ty });
        id
    }

    /// From memory, by a conversion if need be.
    fn loaded(&mut self, ty: Id) -> Id {
        let place = self.place(false, Some(ty));
        let place = self.punned(place);
        let value = self.load(place);
        match (self.w.shape(value.ty).clone(), self.w.shape(ty).clone()) {
            _ if value.ty == ty => value.id,
            (Shape::Numbers(from, 1), Shape::Numbers(to, lanes)) => {
                let lane = self.convert(value.id, from, to, 1);
                if lanes == 1 {
                    lane
                } else {
                    self.named(Op::CompositeConstruct, ty, &vec![lane; lanes as usize]).id
                }
            }
            _ => self.constant(ty),
        }
    }

    fn assembled(&mut self, ty: Id, depth: u32) -> Id {
        let parts = self.w.parts(ty);
        if self.rng.bool() {
            let parts: Vec<Id> = parts.into_iter().map(|part| self.value(part, depth.min(1))).collect();
            return self.w.emit(Op::CompositeConstruct, ty, &parts);
        }
        let (path, part) = self.path(ty, None);
        let operands = [self.value(part, depth), self.value(ty, depth)];
        self.w.emit(Op::CompositeInsert, ty, &[&operands[..], &path].concat())
    }

    /// Some indexes into a composite, and the type that they lead to.
    pub(super) fn path(&mut self, mut ty: Id, wanted: Option<Id>) -> (Vec<u32>, Id) {
        let mut path = Vec::new();
        loop {
            let parts = self.w.parts(ty);
            // The translator in PoCL crashes on a path that leads through an aggregate into a vector.
            let must_stop = self.is_kernel() && matches!(self.w.shape(ty), Shape::Numbers(..));
            if parts.is_empty()
                || !path.is_empty()
                    && (must_stop || wanted.map_or_else(|| self.rng.bool(), |wanted| wanted == ty))
            {
                return (path, ty);
            }
            path.push(self.rng.u32(..parts.len() as u32));
            ty = parts[path[path.len() - 1] as usize];
        }
    }

    fn extracted(&mut self, ty: Id, depth: u32) -> Id {
        for at in (0..self.scope.len()).rev().take(12) {
            let whole = self.scope[at];
            let (path, part) = self.path(whole.ty, Some(ty));
            if part == ty && !path.is_empty() {
                return self.named(Op::CompositeExtract, ty, &[&[whole.id], &path[..]].concat()).id;
            }
        }
        let &Shape::Numbers(scalar, 1) = self.w.shape(ty) else { return self.value(ty, depth) };
        let lanes = self.rng.u32(2..=4);
        let vector = self.w.numbers(scalar, lanes);
        let vector = self.value(vector, depth + 1);
        let (op, index) = if self.one_in(4) {
            (Op::VectorExtractDynamic, self.below(lanes))
        } else {
            (Op::CompositeExtract, self.rng.u32(..lanes))
        };
        self.named(op, ty, &[vector, index]).id
    }

    fn vector(&mut self, scalar: Scalar, lanes: u32, depth: u32) -> Id {
        let (ty, lane) = (self.w.numbers(scalar, lanes), self.w.numbers(scalar, 1));
        match self.rng.u32(..8) {
            0..=2 => {
                let sizes = [self.rng.u32(2..=4), lanes];
                let sources = sizes.map(|size| {
                    let ty = self.w.numbers(scalar, size);
                    self.value(ty, depth)
                });
                let components = (0..lanes).map(|_| self.rng.u32(..sizes[0] + sizes[1]));
                let operands: Vec<u32> = sources.into_iter().chain(components).collect();
                self.w.emit(Op::VectorShuffle, ty, &operands)
            }
            3 => {
                let operands = [self.value(ty, depth), self.value(lane, depth), self.below(lanes)];
                self.w.emit(Op::VectorInsertDynamic, ty, &operands)
            }
            4 => {
                let conditions = self.w.numbers(Scalar::Bool, lanes);
                let operands = [self.value(conditions, depth), self.value(ty, depth), self.value(ty, 0)];
                self.w.emit(Op::Select, ty, &operands)
            }
            // As a front end fills a vector that was never set.
            5 => (0..lanes).fold(self.w.intern(Op::Undef, Some(ty), &[]), |vector, at| {
                let value = self.value(lane, depth.min(1));
                self.w.emit(Op::CompositeInsert, ty, &[value, vector, at])
            }),
            _ => self.assembled(ty, depth),
        }
    }

    fn across_subgroup(&mut self, scalar: Scalar, lanes: u32, depth: u32) -> Id {
        let (ty, scope) = (self.w.numbers(scalar, lanes), self.w.uint(Scope::Subgroup.0));
        let value = self.value(ty, depth);
        let operation = self
            .pick(&[GroupOperation::Reduce, GroupOperation::InclusiveScan, GroupOperation::ExclusiveScan])
            .0;
        let (capability, op, operands) = match (self.rng.u32(..4), scalar) {
            (0, Scalar::Bool) if lanes == 1 => {
                (Capability::GroupNonUniform, Op::GroupNonUniformElect, vec![scope])
            }
            (_, Scalar::Bool) if lanes == 1 => (
                Capability::GroupNonUniformVote,
                self.pick(&[Op::GroupNonUniformAll, Op::GroupNonUniformAny]),
                vec![scope, value],
            ),
            (1, Scalar::UINT) if lanes == 4 => (
                Capability::GroupNonUniformBallot,
                Op::GroupNonUniformBallot,
                vec![scope, self.condition(depth)],
            ),
            (1.., Scalar::Int { is_signed, .. }) => {
                let greatest = if is_signed { Op::GroupNonUniformSMax } else { Op::GroupNonUniformUMax };
                let op = self.pick(&[Op::GroupNonUniformIAdd, greatest, Op::GroupNonUniformBitwiseXor]);
                (Capability::GroupNonUniformArithmetic, op, vec![scope, operation, value])
            }
            (1, _) if self.is_uniform => (
                Capability::GroupNonUniformShuffle,
                Op::GroupNonUniformShuffleXor,
                vec![scope, value, self.w.uint(1)],
            ),
            _ => (Capability::GroupNonUniformBallot, Op::GroupNonUniformBroadcastFirst, vec![scope, value]),
        };
        self.w.require(capability);
        self.w.emit(op, ty, &operands)
    }

    /// The storage image, and a coordinate that only this invocation uses.
    pub(super) fn own_texel(&mut self) -> Option<[Id; 2]> {
        let (image, ty, row) =
            (self.interface.storage_image?, self.w.numbers(Scalar::UINT, 2), self.below(2));
        Some([
            self.w.emit(Op::Load, image.ty, &[image.id]),
            self.w.emit(Op::CompositeConstruct, ty, &[self.own, row]),
        ])
    }

    fn texel(&mut self, lanes: u32, depth: u32) -> Id {
        let [float, position, colour] = [1, 2, 4].map(|lanes| self.w.numbers(Scalar::FLOAT, lanes));
        let texel = match self.interface.textures.filter(|_| !self.rng.bool() || depth > 0) {
            None => {
                let operands = self.own_texel().unwrap_or_default();
                self.w.emit(Op::ImageRead, colour, &operands)
            }
            Some(textures) => {
                let (coordinate, level, diverges) =
                    (self.value(position, depth), self.value(float, 0), self.one_in(3));
                let index = if diverges { self.below(2) } else { self.w.uint(self.rng.u32(..2)) };
                let pointer_type = self.w.pointer(StorageClass::UniformConstant, textures.ty);
                let pointer = self.w.emit(Op::AccessChain, pointer_type, &[textures.id, index]);
                let image = self.w.emit(Op::Load, textures.ty, &[pointer]);
                if diverges {
                    self.w.extension("SPV_EXT_descriptor_indexing");
                    [Capability::ShaderNonUniform, Capability::SampledImageArrayNonUniformIndexing]
                        .into_iter()
                        .for_each(|it| self.w.require(it));
                    [index, pointer, image]
                        .into_iter()
                        .for_each(|id| self.w.decorate(id, Decoration::NonUniform, &[]));
                }
                match self.rng.u32(..if self.is(ExecutionModel::Fragment) { 4 } else { 1 }) {
                    0 => self.w.emit(
                        Op::ImageSampleExplicitLod,
                        colour,
                        &[image, coordinate, ImageOperands::Lod.0, level],
                    ),
                    1 => self.w.emit(
                        Op::ImageSampleImplicitLod,
                        colour,
                        &[image, coordinate, ImageOperands::Bias.0, level],
                    ),
                    _ => self.w.emit(Op::ImageSampleImplicitLod, colour, &[image, coordinate]),
                }
            }
        };
        let ty = self.w.numbers(Scalar::FLOAT, lanes);
        match lanes {
            1 => self.w.emit(Op::CompositeExtract, ty, &[texel, self.rng.u32(..4)]),
            _ => self.w.emit(Op::VectorShuffle, ty, &[texel, texel, 3, 2, 1, 0][..2 + lanes as usize]),
        }
    }
}

//! The kinds of module that a step applies to.

use spvforge_ir::grammar::{Capability, ExecutionModel as Model, Op};
use spvforge_ir::{Module, section};

const STAGES: [(&str, &[Model]); 15] = [
    ("vertex", &[Model::Vertex]),
    ("tessellation-control", &[Model::TessellationControl]),
    ("tessellation-evaluation", &[Model::TessellationEvaluation]),
    ("geometry", &[Model::Geometry]),
    ("fragment", &[Model::Fragment]),
    ("compute", &[Model::GLCompute]),
    ("task", &[Model::TaskNV, Model::TaskEXT]),
    ("mesh", &[Model::MeshNV, Model::MeshEXT]),
    ("ray-generation", &[Model::RayGenerationKHR]),
    ("intersection", &[Model::IntersectionKHR]),
    ("any-hit", &[Model::AnyHitKHR]),
    ("closest-hit", &[Model::ClosestHitKHR]),
    ("miss", &[Model::MissKHR]),
    ("callable", &[Model::CallableKHR]),
    ("kernel", &[Model::Kernel]),
];

/// A bit for each of [`STAGES`], and one for any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stages(u32);

impl Stages {
    pub const ALL: Self = Self(u32::MAX);
    pub const NONE: Self = Self(0);
    const OTHER: Self = Self(1 << STAGES.len());

    pub fn named(name: &str) -> Option<Self> {
        STAGES.iter().position(|&(known, _)| known == name).map(|index| Self(1 << index))
    }

    /// Those of its entry points. A library has none, and is a kernel or of no known stage.
    pub fn of(module: &mut Module) -> Self {
        let entry_points =
            module.children(section::ENTRY_POINTS).filter(|&id| module.op(id) == Op::EntryPoint);
        let models = entry_points.filter_map(|id| module.literals(id).first().copied());
        match models.map(Self::of_model).fold(Self::NONE, Self::union) {
            Self::NONE if module.has_capability(Capability::Kernel) => Self::of_model(Model::Kernel.0),
            Self::NONE => Self::OTHER,
            stages => stages,
        }
    }

    pub fn of_model(model: u32) -> Self {
        let index = STAGES.iter().position(|(_, models)| models.contains(&Model(model)));
        index.map_or(Self::OTHER, |index| Self(1 << index))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        STAGES
            .iter()
            .enumerate()
            .filter(move |&(index, _)| self.0 >> index & 1 != 0)
            .map(|(_, &(name, _))| name)
    }
}

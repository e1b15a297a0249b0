//! A stage's inputs or outputs, taken apart into scalars.

use std::ops::Range;

use spvforge_plugin_api::Slot;
use spvforge_plugin_api::prelude::*;

/// A variable with more scalars, or deeper ones, stays as it is. No device has room for it.
const MAX_LEAVES: usize = 256;
const MAX_DEPTH: usize = 8;

/// Those that two scalars must agree in to share a location, and which their new variable gets.
pub const TRAITS: [Decoration; 7] = {
    use Decoration as D;
    [D::Patch, D::PerPrimitiveEXT, D::Flat, D::NoPerspective, D::Centroid, D::Invariant, D::RelaxedPrecision]
};

/// A bit for each of [`TRAITS`].
pub type Traits = u8;

pub fn trait_bit(decoration: Decoration) -> Traits {
    TRAITS.iter().position(|&known| known == decoration).map_or(0, |at| 1 << at)
}

/// A location and a component.
pub type Spot = (u32, u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Number {
    Float,
    Signed,
    Unsigned,
}

#[derive(Clone)]
pub struct Leaf {
    /// From one vertex's value.
    pub path: Literals,
    pub spot: Spot,
    pub number: Number,
    pub traits: Traits,
}

/// A load or a store.
pub struct Access {
    pub inst: Id,
    /// The index of the vertex or the primitive, if the variable has an element for each.
    pub vertex: Option<Id>,
    pub path: Literals,
}

pub struct Varying {
    pub variable: Id,
    pub locations: Vec<Range<u32>>,
    /// The length of the outer array, if it has an element for each vertex or primitive.
    pub vertices: Option<Id>,
    /// In the order of their paths. There is none if it must stay as it is.
    pub leaves: Vec<Leaf>,
    pub accesses: Vec<Access>,
}

impl Varying {
    /// Those of the stage's entry point that are no built-ins.
    pub fn all(module: &Module, class: StorageClass) -> Vec<Self> {
        let Some(entry) = module.entry_points().next() else { return Vec::new() };
        let describe = |variable: Id| {
            let range =
                |slot| if let Slot::Locations { first, end, .. } = slot { Some(first..end) } else { None };
            let locations: Vec<_> =
                module.interface_slots(entry.id, variable).into_iter().filter_map(range).collect();
            let mut varying =
                Self { variable, locations, vertices: None, leaves: Vec::new(), accesses: Vec::new() };
            if varying.take_apart(module, entry.execution_model(), class).is_none() {
                varying.leaves.clear();
            }
            Some(varying).filter(|varying| !varying.locations.is_empty())
        };
        let is_declared = |&id: &Id| {
            module.inst(id).storage_class() == class
                && (module.use_count(id) > 0 || !module.weak_uses(id).is_empty())
        };
        module.globals(Op::Variable).into_iter().filter(is_declared).filter_map(describe).collect()
    }

    pub fn is_movable(&self) -> bool {
        !self.leaves.is_empty()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.locations
            .iter()
            .any(|own| other.locations.iter().any(|other| own.start < other.end && other.start < own.end))
    }

    /// The scalars that the access reaches.
    pub fn leaves_of<'a>(&'a self, access: &'a Access) -> impl Iterator<Item = &'a Leaf> {
        self.leaves.iter().filter(|leaf| leaf.path.starts_with(&access.path))
    }

    fn take_apart(&mut self, module: &Module, model: ExecutionModel, class: StorageClass) -> Option<()> {
        use ExecutionModel as M;
        let mut ty = module.type_of(self.variable).pointee().id;
        let block = module.as_type(ty).without_arrays().id;
        let is_patch = module.has_decoration(self.variable, Decoration::Patch)
            || module.member_decorations(block).any(|(_, decoration, _)| decoration == Decoration::Patch);
        let is_arrayed = match (model, class) {
            (M::TessellationControl, _) | (M::TessellationEvaluation, StorageClass::Input) => !is_patch,
            (M::Geometry, StorageClass::Input) | (M::MeshEXT | M::MeshNV, StorageClass::Output) => true,
            _ => false,
        };
        if is_arrayed {
            let array = Some(module.inst(ty)).filter(|array| array.op == Op::TypeArray)?;
            (self.vertices, ty) = (Some(array.length()), array.element_type());
        }
        module.inst(self.variable).initializer().is_none().then_some(())?;
        let whole = Part { ty, path: Literals::new(), location: None, component: 0, traits: 0 };
        self.leaves = leaves(module, whole.decorated(module.decorations(self.variable))?)?;
        self.find_accesses(module)
    }

    fn find_accesses(&mut self, module: &Module) -> Option<()> {
        let mut pending = vec![(self.variable, None, Literals::new())];
        while let Some((pointer, vertex, path)) = pending.pop() {
            for found in module.uses(pointer) {
                let user = Some(module.inst(found.user)).filter(|user| module.is_editable_code(user.id))?;
                if user.is_plain_use(found.index) && user.memory_access().0 == 0 {
                    (vertex.is_some() == self.vertices.is_some()).then_some(())?;
                    let access = Access { inst: user.id, vertex, path: path.clone() };
                    self.leaves_of(&access).next()?;
                    self.accesses.push(access);
                    continue;
                }
                let mut indexes =
                    Some(user).filter(|user| user.op.is_inner_chain())?.indexes().iter().copied();
                let vertex = vertex.or_else(|| self.vertices.and_then(|_| indexes.next()));
                let steps = path.iter().copied().map(Some).chain(indexes.map(|index| module.index(index)));
                pending.push((user.id, vertex, steps.collect::<Option<_>>()?));
            }
        }
        Some(())
    }
}

struct Part {
    ty: Id,
    path: Literals,
    /// Without one it follows the part before it.
    location: Option<u32>,
    component: u32,
    traits: Traits,
}

impl Part {
    /// `None` for a decoration that ties it down, such as `Sample`, `Offset` or `Stream`.
    fn decorated<'a>(mut self, decorations: impl Iterator<Item = (Decoration, &'a [u32])>) -> Option<Self> {
        for (decoration, literals) in decorations {
            match decoration {
                Decoration::Location => self.location = Some(*literals.first()?),
                Decoration::Component => self.component = *literals.first()?,
                // Without an offset nothing is captured.
                Decoration::XfbBuffer | Decoration::XfbStride => {}
                Decoration::UserSemantic | Decoration::UserTypeGOOGLE => {}
                _ => self.traits |= Some(trait_bit(decoration)).filter(|&bit| bit != 0)?,
            }
        }
        Some(self)
    }
}

/// `None` unless all are of 32 bits.
fn leaves(module: &Module, whole: Part) -> Option<Vec<Leaf>> {
    let (mut pending, mut leaves, mut next) = (vec![whole], Vec::new(), None::<u32>);
    while let Some(Part { ty, path, location, component, traits }) = pending.pop() {
        next = location.or(next);
        let below = |index: u32| Literals::from_iter(path.iter().copied().chain([index]));
        if let Some(numeric) = module.numeric(ty) {
            let number = match numeric.kind {
                _ if numeric.width != 32 || component.checked_add(numeric.lanes)? > 4 => return None,
                Kind::Float => Number::Float,
                _ if module.inst(numeric.scalar).signedness() == 0 => Number::Unsigned,
                _ => Number::Signed,
            };
            let (location, is_vector) = (next?, module.op(ty) == Op::TypeVector);
            let leaf = |lane| Leaf {
                path: if is_vector { below(lane) } else { path.clone() },
                spot: (location, component + lane),
                number,
                traits,
            };
            leaves.extend((0..numeric.lanes).map(leaf));
            next = location.checked_add(1);
            continue;
        }
        let count = module.part_count(ty).filter(|&count| {
            leaves.len() + pending.len() + count as usize <= MAX_LEAVES && path.len() < MAX_DEPTH
        })?;
        for index in (0..count).rev() {
            let part = Part {
                ty: module.part_type(ty, index)?,
                path: below(index),
                location: None,
                component,
                traits,
            };
            let own = module.member_decorations(ty).filter(|&(member, ..)| member == index);
            pending.push(part.decorated(own.map(|(_, decoration, literals)| (decoration, literals)))?);
        }
    }
    Some(leaves)
}

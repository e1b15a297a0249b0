//! How the variables of a stage's interface are laid out over locations and components.

use rustc_hash::FxHashMap;
use spvforge_abi::{Id, NO_BUILT_IN, Slot};
use spvforge_grammar::{Decoration, ExecutionModel, Op, Operand, Operands, StorageClass, Types};

use crate::Module;

const ALL_COMPONENTS: u32 = 0xF;
const EVERYWHERE: Slot = locations(0, u32::MAX, ALL_COMPONENTS);

const fn locations(first_location: u32, count: u32, components: u32) -> Slot {
    Slot {
        built_in: NO_BUILT_IN,
        first_location,
        end_location: first_location.saturating_add(count),
        components,
    }
}

/// What a pointer points to.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// No further index narrows it.
    Settled(Slot),
    /// The outer array, with an element for each vertex, all at the same locations.
    PerVertex(Part),
    Part(Part),
}

#[derive(Clone, Copy)]
pub(super) struct Part {
    ty: Id,
    /// A block may leave it to its members.
    location: Option<u32>,
    component: u32,
}

impl Part {
    /// Applies a decoration; a built-in has no location.
    fn decorated(self, decoration: Decoration, operands: &[u32]) -> Place {
        match (decoration, operands.first().copied()) {
            (Decoration::BuiltIn, Some(built_in)) => Place::Settled(Slot { built_in, ..locations(0, 0, 0) }),
            (Decoration::Location, location) => Place::Part(Self { location, ..self }),
            (Decoration::Component, Some(component)) => Place::Part(Self { component, ..self }),
            _ => Place::Part(self),
        }
    }
}

impl Place {
    fn decorated(self, decoration: Decoration, operands: &[u32]) -> Self {
        if let Self::Part(part) = self { part.decorated(decoration, operands) } else { self }
    }

    pub fn of_variable(module: &Module, variable: Id, model: Option<ExecutionModel>) -> Self {
        use {ExecutionModel as M, StorageClass as C};
        let (Op::Variable, Some(class @ (C::Input | C::Output)), Some(model)) =
            (module.op(variable), module.storage_of(variable), model)
        else {
            return Self::Settled(EVERYWHERE);
        };
        let ty = module.pointee_of(variable);
        let whole = Self::Part(Part { ty, location: None, component: 0 });
        let place = module
            .decorations(variable)
            .fold(whole, |place, (decoration, operands)| place.decorated(decoration, operands));
        let Self::Part(part) = place else { return place };

        let has = |wanted| {
            module.is_decorated(variable, wanted)
                || module
                    .member_decorations(module.without_arrays(ty))
                    .any(|(_, decoration, _)| decoration == wanted)
        };
        let is_per_vertex = match (class, model) {
            (_, M::TessellationControl) | (C::Input, M::TessellationEvaluation) => !has(Decoration::Patch),
            (C::Input, M::Geometry) | (C::Output, M::MeshEXT | M::MeshNV) => true,
            (C::Input, M::Fragment) => has(Decoration::PerVertexKHR),
            _ => false,
        };
        match is_per_vertex && module.op(ty).is_array() {
            true => Self::PerVertex(Part { ty: module.operand(ty, Operand::ElementType), ..part }),
            false => place,
        }
    }
}

#[derive(Default)]
pub(super) struct Layout {
    sizes: FxHashMap<Id, u32>,
    /// By struct and location.
    members: FxHashMap<(Id, Option<u32>), Vec<Place>>,
}

impl Layout {
    /// How many locations the type takes.
    fn size(&mut self, module: &Module, ty: Id) -> u32 {
        module.fold_type(ty, &mut self.sizes, |ty, known| {
            let parts = module.part_types(ty).iter().fold(0u32, |sum, part| sum.saturating_add(known[part]));
            match module.op(ty) {
                Op::TypeStruct => parts,
                Op::TypeArray | Op::TypeRuntimeArray | Op::TypeMatrix => parts.saturating_mul(
                    module.length(ty).and_then(|count| count.try_into().ok()).unwrap_or(u32::MAX),
                ),
                _ => component_count(module, ty).div_ceil(4),
            }
        })
    }

    /// A member with no location of its own follows the one before it.
    fn members(&mut self, module: &Module, part: Part) -> &[Place] {
        if !self.members.contains_key(&(part.ty, part.location)) {
            let bare = |&ty| Place::Part(Part { ty, location: None, component: 0 });
            let mut places: Vec<Place> = module.args(part.ty).iter().map(bare).collect();
            for (member, decoration, operands) in module.member_decorations(part.ty) {
                if let Some(place) = places.get_mut(member as usize) {
                    *place = place.decorated(decoration, operands);
                }
            }
            let mut next = part.location;
            for place in &mut places {
                if let Place::Part(member) = place {
                    member.location = member.location.or(next);
                    // After an array of unknown length, the location is unknown too.
                    let size = self.size(module, member.ty);
                    next = member
                        .location
                        .and_then(|first| first.checked_add(size))
                        .filter(|_| size != u32::MAX);
                }
            }
            self.members.insert((part.ty, part.location), places);
        }
        &self.members[&(part.ty, part.location)]
    }

    /// Where an access chain leads from `place`.
    pub fn follow(&mut self, module: &Module, place: Place, chain: Id) -> Place {
        module.args(chain).iter().skip(1).fold(place, |place, &index| match place {
            Place::Settled(_) => place,
            Place::PerVertex(element) => Place::Part(element),
            Place::Part(part) => {
                let is_inside = |index: &i64| {
                    module.length(part.ty).map_or(*index >= 0, |count| (0..count).contains(index))
                };
                let index =
                    module.signed_constant(index).filter(is_inside).and_then(|index| index.try_into().ok());
                index
                    .and_then(|index| self.select(module, part, index))
                    .unwrap_or_else(|| Place::Settled(self.span(module, part)))
            }
        })
    }

    fn select(&mut self, module: &Module, part: Part, index: u32) -> Option<Place> {
        let ty = module.indexed_type(part.ty, Some(0));
        let (locations, component) = match module.op(part.ty) {
            Op::TypeStruct => return self.members(module, part).get(index as usize).copied(),
            Op::TypeVector => {
                let component =
                    part.component.checked_add(index.checked_mul(component_count(module, ty))?)?;
                (component / 4, component % 4)
            }
            _ if has_placed_members(module, ty) => return None,
            _ => (
                index.checked_mul(Some(self.size(module, ty)).filter(|&size| size != u32::MAX)?)?,
                part.component,
            ),
        };
        Some(Place::Part(Part { ty, location: Some(part.location?.checked_add(locations)?), component }))
    }

    /// One slot that covers the part.
    fn span(&mut self, module: &Module, part: Part) -> Slot {
        let Some(first) = part.location.filter(|_| !has_placed_members(module, part.ty)) else {
            return EVERYWHERE;
        };
        let element = module.without_arrays(part.ty);
        let count = component_count(module, element);
        let is_narrow = !matches!(module.op(element), Op::TypeStruct | Op::TypeMatrix)
            && part.component.saturating_add(count) <= 4;
        let components = if is_narrow { ((1 << count) - 1) << part.component } else { ALL_COMPONENTS };
        locations(first, self.size(module, part.ty), components)
    }

    pub fn cover(&mut self, module: &Module, place: Place, slots: &mut Vec<Slot>) {
        match place {
            Place::Settled(slot) => slots.push(slot),
            Place::PerVertex(part) | Place::Part(part) if module.op(part.ty) == Op::TypeStruct => {
                for member in self.members(module, part).to_vec() {
                    slots.push(match member {
                        Place::Settled(slot) => slot,
                        Place::PerVertex(member) | Place::Part(member) => self.span(module, member),
                    });
                }
            }
            Place::PerVertex(part) | Place::Part(part) => slots.push(self.span(module, part)),
        }
    }
}

/// Whether it is a struct, or an array of them, whose members state their own locations.
fn has_placed_members(module: &Module, ty: Id) -> bool {
    module
        .member_decorations(module.without_arrays(ty))
        .any(|(_, decoration, _)| decoration == Decoration::Location)
}

/// Of a scalar or vector. Anything narrower than 32 bits takes a whole component.
fn component_count(module: &Module, ty: Id) -> u32 {
    let (scalar, lanes) = match (module.op(ty), module.literals(ty)) {
        (Op::TypeVector, &[lanes]) => (module.operand(ty, Operand::ComponentType), lanes),
        _ => (ty, 1),
    };
    let is_wide =
        matches!(module.op(scalar), Op::TypeInt | Op::TypeFloat) && module.inst(scalar).width() == 64;
    lanes.saturating_mul(if is_wide || module.op(scalar) == Op::TypePointer { 2 } else { 1 })
}

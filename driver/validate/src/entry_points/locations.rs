//! The locations and components of inputs and outputs, in Vulkan.

use rustc_hash::FxHashMap;
use spvforge_ir::Id;
use spvforge_ir::grammar::{Decoration as D, Op, StorageClass as S};

use super::Entry;
use crate::context::{Context, Decorations, Type, holds, kind};
use crate::fault::{Blame, Check, fail_as, require};
use crate::stages::{CONTROL, EVALUATION, FRAGMENT, GEOMETRY, TESSELLATION, VERTEX};

/// Far above what any device has. Overlaps beyond it are not looked for, which bounds the work.
const LOCATION_LIMIT: u32 = 4096;
const ALL_COMPONENTS: u32 = 0b1111;

struct Taken<'c, 'm> {
    cx: &'c Context<'m>,
    class: S,
    /// The components, by location, by whether it is a patch's and by blend index.
    components: FxHashMap<(u32, bool, u32), u32>,
}

pub(super) fn check(
    cx: &Context<'_>,
    entry: &Entry,
    class: S,
    mut variables: impl Iterator<Item = Id>,
) -> Check {
    if !cx.is_vulkan() || entry.stage & (VERTEX | TESSELLATION | GEOMETRY | FRAGMENT) == 0 {
        return Ok(());
    }
    let mut taken = Taken { cx, class, components: FxHashMap::default() };
    variables.try_for_each(|variable| taken.add_variable(entry, variable).at(variable))
}

impl Taken<'_, '_> {
    fn add_variable(&mut self, entry: &Entry, variable: Id) -> Check {
        let (cx, own) = (self.cx, self.cx.decorations(variable));
        let is_per_vertex = match (entry.stage, self.class) {
            (CONTROL, _) | (EVALUATION, S::Input) => !own.has(D::Patch),
            (GEOMETRY, S::Input) => true,
            _ => own.has(D::PerVertexKHR),
        };
        let data =
            if is_per_vertex { cx.without_array(cx.data_type(variable)) } else { cx.data_type(variable) };
        if own.built_in.is_some() || data.holds(holds::BUILT_IN | holds::UNKNOWN) {
            return Ok(());
        }
        let has_member_locations =
            data.op == Op::TypeStruct && cx.members(data.id).any(|(_, it)| it.location.is_some());
        if own.location.is_some() {
            cx.vulkan(!has_member_locations, "Location-04918", "it has a Location, so its members cannot")?;
            return self.add(data, own, own);
        }
        let vuid = if data.op == Op::TypeStruct { "Location-04917" } else { "Location-04916" };
        cx.vulkan(cx.decorations(data.id).has(D::Block), vuid, "an input or output needs a Location")?;
        cx.members(data.id).try_for_each(|(member, decorations)| {
            cx.vulkan(
                decorations.location.is_some(),
                "Location-04919",
                "it has no Location, so each member needs one",
            )?;
            self.add(member, decorations, own)
        })
    }

    fn add(&mut self, ty: &Type, decorations: &Decorations, of_variable: &Decorations) -> Check {
        require(
            !ty.holds(holds::BOOL | holds::DESCRIPTOR | holds::OPAQUE | holds::RUNTIME_ARRAY)
                || ty.holds(holds::DESCRIPTOR)
                    && self.cx.has(spvforge_ir::grammar::Capability::BindlessTextureNV),
            "its type cannot have a location",
        )?;
        let (first, element) = (decorations.location.unwrap_or(0), self.cx.ty(ty.element));
        // For each element: four bits to a location.
        let words = (element.lanes * element.width.div_ceil(32)).min(8);
        let pattern =
            element.is_of(kind::NUMBER).then(|| ((1u32 << words) - 1) << decorations.component.min(3));
        let is_patch = decorations.has(D::Patch) || of_variable.has(D::Patch);
        for location in first..first.saturating_add(ty.locations).min(LOCATION_LIMIT) {
            let part = (location - first) % element.locations.max(1);
            let wanted = pattern.map_or(ALL_COMPONENTS, |pattern| pattern >> (4 * part) & ALL_COMPONENTS);
            let taken = self.components.entry((location, is_patch, of_variable.index)).or_default();
            if *taken & wanted != 0 {
                let vuid = if self.class == S::Input { "OpEntryPoint-08721" } else { "OpEntryPoint-08722" };
                let component = (*taken & wanted).trailing_zeros();
                return fail_as(
                    vuid,
                    format!("location {location}, component {component}, is already taken"),
                );
            }
            *taken |= wanted;
        }
        Ok(())
    }
}

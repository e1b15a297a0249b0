//! The locations and components of inputs and outputs, in Vulkan.

use rustc_hash::FxHashMap;
use spvforge_ir::Id;
use spvforge_ir::grammar::{Capability, Decoration as D, Op, StorageClass as S};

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
    /// A bit for each component.
    components: FxHashMap<Slot, u32>,
}

#[derive(PartialEq, Eq, Hash)]
struct Slot {
    location: u32,
    is_patch: bool,
    blend_index: u32,
    stream: u32,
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
        if own.built_in.is_some()
            || data.holds(holds::UNKNOWN)
            || data.op == Op::TypeStruct && data.holds(holds::BUILT_IN)
        {
            return Ok(());
        }
        if own.location.is_some() {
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
        let cx = self.cx;
        cx.vulkan(
            !ty.holds(holds::MEMBER_LOCATION),
            "Location-04918",
            "what has a Location cannot have members with one",
        )?;
        let without_size =
            if cx.has(Capability::BindlessTextureNV) { holds::BOOL } else { holds::BOOL | holds::NO_NULL };
        require(!ty.holds(without_size), "its type cannot have a location")?;
        let (first, element) = (decorations.location.unwrap_or(0), self.cx.ty(ty.element));
        // For each element: four bits to a location.
        let words = (element.lanes * element.width.div_ceil(32)).min(8);
        let pattern =
            element.is_of(kind::NUMBER).then(|| ((1u32 << words) - 1) << decorations.component.min(3));
        let is_patch = decorations.has(D::Patch) || of_variable.has(D::Patch);
        let stream = decorations.stream.max(of_variable.stream);
        for location in first..first.saturating_add(ty.locations).min(LOCATION_LIMIT) {
            let part = (location - first) % element.locations.max(1);
            let wanted = pattern.map_or(ALL_COMPONENTS, |pattern| pattern >> (4 * part) & ALL_COMPONENTS);
            let taken = self
                .components
                .entry(Slot { location, is_patch, blend_index: of_variable.index, stream })
                .or_default();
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

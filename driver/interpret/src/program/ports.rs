//! The scalars of a stage's inputs and outputs, named as the neighbouring stage knows them.

use std::fmt;

use spvforge_ir::grammar::BuiltIn;

use super::types::{Field, Member, Placement, RowKind, Shape, TypeId, Types};
use crate::fault::Stop;

/// Names one value of an effect. `vertex` counts from 1, and is 0 for what is not given for each vertex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Port {
    Location {
        location: u32,
        blend_index: u8,
        vertex: u32,
        component: u32,
    },
    BuiltIn {
        built_in: BuiltIn,
        vertex: u32,
        component: u32,
    },
    /// A scalar among an instruction's operands, or in what they point to.
    Operand(u32),
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (vertex, component) = match *self {
            Self::Operand(number) => return write!(f, "scalar {number}"),
            Self::Location { location, blend_index: 0, vertex, component } => {
                write!(f, "output {location}").map(|()| (vertex, component))?
            }
            Self::Location { location, blend_index, vertex, component } => {
                write!(f, "output {location}.{blend_index}").map(|()| (vertex, component))?
            }
            Self::BuiltIn { built_in, vertex, component } => {
                write!(f, "{built_in}").map(|()| (vertex, component))?
            }
        };
        if let Some(vertex) = vertex.checked_sub(1) {
            write!(f, " of vertex {vertex}")?;
        }
        write!(f, ", component {component}")
    }
}

/// With `is_arrayed`, an outer array has an element for each vertex.
pub fn ports(
    types: &Types,
    ty: TypeId,
    placement: Placement,
    blend_index: u8,
    is_arrayed: bool,
) -> Result<Vec<(Port, Field)>, Stop> {
    types.cells(ty)?;
    let is_per_patch = |ty| matches!(&types[ty].shape, Shape::Struct(all) if all.iter().any(|one| one.placement.is_per_patch));
    let vertices = types.row(ty).filter(|row| {
        let is_whole = placement.is_per_patch || placement.built_in.is_some() || is_per_patch(row.element);
        is_arrayed && row.kind == RowKind::Array && !is_whole
    });
    let mut ports = Vec::new();
    let numbers = vertices.map_or(0..=0, |row| 1..=row.count.unwrap_or(0).min(types[ty].cells) as u32);
    for vertex in numbers {
        let (ty, start) = vertices.map_or((ty, 0), |row| (row.element, u64::from(vertex - 1) * row.stride));
        let mut cursor = Cursor { placement, blend_index, vertex, scalars: 0 };
        types.walk(ty, |part| {
            cursor.enter(part.placement);
            let is_leaf = !matches!(types[part.ty].shape, Shape::Struct(_))
                && types.row(part.ty).is_none_or(|row| row.kind == RowKind::Vector);
            if is_leaf {
                cursor.place(types, Member { offset: start + part.offset, ..part }, &mut ports);
            }
            !is_leaf
        });
    }
    Ok(ports)
}

struct Cursor {
    placement: Placement,
    blend_index: u8,
    vertex: u32,
    /// Of the built-in so far.
    scalars: u32,
}

impl Cursor {
    fn enter(&mut self, member: Placement) {
        if member.location.is_some() || member.built_in.is_some() {
            (self.placement, self.scalars) = (member, 0);
        }
        self.placement.is_per_view |= member.is_per_view;
    }

    fn place(&mut self, types: &Types, leaf: Member, ports: &mut Vec<(Port, Field)>) {
        let Self { blend_index, vertex, .. } = *self;
        let (first, mut component) = (self.placement.location.unwrap_or(0), self.placement.component);
        for field in types.fields(leaf.ty).iter().flat_map(|fields| fields.iter()) {
            let port = match self.placement.built_in {
                Some(built_in) => {
                    Port::BuiltIn { built_in: BuiltIn(built_in), vertex, component: self.scalars }
                }
                None if self.placement.is_per_view => {
                    Port::Location { location: first, blend_index, vertex, component: self.scalars }
                }
                None => Port::Location {
                    location: first.wrapping_add(component / 4),
                    blend_index,
                    vertex,
                    component: component % 4,
                },
            };
            ports.push((port, Field { offset: leaf.offset + field.offset, ..*field }));
            self.scalars += 1;
            component = component.wrapping_add(u32::from(field.scalar.width).div_ceil(32));
        }
        if !self.placement.is_per_view {
            self.placement.location = Some(first.wrapping_add(component.div_ceil(4)));
        }
    }
}

//! What decorations say of how memory must be accessed.

use spvforge_plugin_api::prelude::*;

/// Words know no members, so what one member demands holds for all.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Demands {
    pub is_coherent: bool,
    pub is_volatile: bool,
}

impl Demands {
    pub fn among(decorations: impl Iterator<Item = Decoration>) -> Self {
        decorations.fold(Self::default(), |demands, decoration| {
            demands.union(Self {
                is_coherent: decoration == Decoration::Coherent,
                is_volatile: decoration == Decoration::Volatile,
            })
        })
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            is_coherent: self.is_coherent || other.is_coherent,
            is_volatile: self.is_volatile || other.is_volatile,
        }
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn decorations(self) -> impl Iterator<Item = Decoration> {
        let coherent = self.is_coherent.then_some(Decoration::Coherent);
        coherent.into_iter().chain(self.is_volatile.then_some(Decoration::Volatile))
    }
}

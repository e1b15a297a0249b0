//! Which loads and stores may touch the same memory.

use spvforge_abi::{Id, PathStep, PointerFacts, Region, access};

/// What is known of a pointer that a load or store uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    /// Different regions never overlap.
    pub region: u32,
    /// What remains when access chains and copies are taken off.
    pub root: Id,
    /// Whether the memory may be volatile or coherent. The instruction's own memory operands do not count.
    pub is_volatile: bool,
    /// Whether the root is a variable, and each index a constant inside a composite of known size.
    pub is_in_bounds: bool,
}

/// Whether two accesses can touch the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// They never do.
    Disjoint,
    /// They may, wholly or in part.
    Maybe,
    /// The same address and the same type.
    Same,
}

/// The pointers that a function's `OpLoad`s and `OpStore`s use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aliasing {
    pointers: Vec<PointerFacts>,
    steps: Vec<PathStep>,
    regions: Vec<Region>,
}

impl Aliasing {
    pub(crate) fn new(pointers: Vec<PointerFacts>, steps: Vec<PathStep>, regions: Vec<Region>) -> Self {
        Self { pointers, steps, regions }
    }

    #[inline]
    fn find(&self, pointer: Id) -> Option<&PointerFacts> {
        self.pointers.binary_search_by_key(&pointer, |facts| facts.pointer).ok().map(|at| &self.pointers[at])
    }

    /// `None` unless a load or store used the pointer when the snapshot was taken.
    #[inline]
    pub fn access(&self, pointer: Id) -> Option<Access> {
        self.find(pointer).map(|facts| Access {
            region: facts.region,
            root: facts.root,
            is_volatile: facts.flags & access::VOLATILE != 0,
            is_in_bounds: facts.flags & access::IN_BOUNDS != 0,
        })
    }

    /// How many pointers the function loads or stores through.
    pub fn pointer_count(&self) -> usize {
        self.pointers.len()
    }

    /// One more than the highest region's number.
    pub fn region_count(&self) -> usize {
        self.regions.len()
    }

    /// Whether nothing can change the region while the invocation runs.
    #[inline]
    pub fn is_read_only(&self, region: u32) -> bool {
        self.regions[region as usize].is_read_only
    }

    /// Whether nothing but this function's `OpStore`s can change the region. Any instruction that
    /// [`WRITES`](crate::flag::WRITES) may change one that is neither local nor read-only.
    #[inline]
    pub fn is_local(&self, region: u32) -> bool {
        self.regions[region as usize].is_local
    }

    /// Compares two pointers, taking each id to have one value. So `a[i]` and `a[i + 1]` are disjoint within
    /// an iteration of the loop that defines `i`, which says nothing about the next iteration.
    pub fn overlap(&self, a: Id, b: Id) -> Overlap {
        let (Some(a), Some(b)) = (self.find(a), self.find(b)) else { return Overlap::Maybe };
        if a.region != b.region || a.root != b.root && are_apart(a.flags, b.flags) {
            Overlap::Disjoint
        } else if a.base != b.base || (a.flags | b.flags) & access::UNTYPED != 0 {
            Overlap::Maybe
        } else {
            compare_paths(self.path(a), self.path(b))
        }
    }

    fn path(&self, facts: &PointerFacts) -> &[PathStep] {
        &self.steps[facts.first_step as usize..facts.end_step as usize]
    }
}

/// Whether two different roots with these flags cannot share memory.
fn are_apart(a: u32, b: u32) -> bool {
    use access::{DISTINCT, PARAMETER, RESTRICT, VARIABLE};
    // A parameter may point into a `Restrict` variable, so that promises nothing about parameters.
    let excludes = |one: u32, other: u32| {
        one & RESTRICT != 0
            && (one & PARAMETER != 0 && other & (VARIABLE | PARAMETER) != 0 || one & other & VARIABLE != 0)
    };
    a & b & DISTINCT != 0 || excludes(a, b) || excludes(b, a)
}

fn compare_paths(a: &[PathStep], b: &[PathStep]) -> Overlap {
    let mut is_same = a.len() == b.len();
    for (level, (x, y)) in a.iter().zip(b).enumerate() {
        let is_comparable = (x.value, x.widening) == (y.value, y.widening);
        if is_comparable && x.offset == y.offset {
            continue;
        }
        let stays_inside = a[level + 1..].iter().chain(&b[level + 1..]).all(|step| step.is_contained);
        if !(x.separates && y.separates && stays_inside) {
            return Overlap::Maybe;
        }
        if is_comparable {
            return Overlap::Disjoint;
        }
        // Either these differ, or they are equal and a later level decides.
        is_same = false;
    }
    if is_same { Overlap::Same } else { Overlap::Maybe }
}

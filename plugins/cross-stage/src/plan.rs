//! What becomes of each scalar between two stages. Both work it out alike, from the same two modules.

use std::collections::{BTreeMap, BTreeSet};

use spvforge_plugin_api::prelude::*;

use crate::lanes;
use crate::varying::{Leaf, Number, Spot, Traits, Varying, trait_bit};

/// A stage with more variables is left alone. No device has room for them.
const MAX_VARIABLES: usize = 512;

/// A lane of one of the new variables.
#[derive(Clone, Copy, PartialEq)]
pub struct Seat {
    pub variable: usize,
    pub lane: u32,
}

/// What may share a location.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    pub number: Number,
    pub traits: Traits,
}

pub struct Packed {
    pub class: Class,
    pub location: u32,
    /// Where each lane was.
    pub lanes: Vec<Spot>,
}

#[derive(Clone, Copy)]
pub enum Source {
    Constant(u32),
    Seat(Seat),
}

pub struct Plan {
    /// Those that give way to `packed`.
    pub outputs: Vec<Varying>,
    pub inputs: Vec<Varying>,
    /// Outputs of other kinds, which nothing needs.
    pub unread: Vec<Id>,
    pub packed: Vec<Packed>,
    /// Of each scalar that is passed on.
    pub seats: BTreeMap<Spot, Seat>,
    /// Where the next stage finds each scalar that it reads.
    pub sources: BTreeMap<Spot, Source>,
    /// How many are in use, before and after.
    pub locations: [usize; 2],
}

/// A store of one scalar: when it runs, to which vertex, and of what.
type Write = (Moment, Option<Id>, (Id, Literals));
/// The block, or the last instruction in it that may emit a vertex or let others see the outputs.
type Moment = Id;

impl Plan {
    /// `None` if there is nothing to gain.
    pub fn new([producer, consumer]: &[Module; 2]) -> Option<Self> {
        let is_unsure = |module: &Module| {
            module.has(section::GLOBALS, flag::FROZEN)
                || module.has_capability(Capability::GeometryShaderPassthroughNV)
                || module.has_capability(Capability::Linkage)
        };
        let (mut outputs, mut inputs) =
            (Varying::all(producer, StorageClass::Output), Varying::all(consumer, StorageClass::Input));
        if is_unsure(producer) || is_unsure(consumer) || outputs.len().max(inputs.len()) > MAX_VARIABLES {
            return None;
        }
        let before = count_locations(outputs.iter());
        let is_unread = |output: &mut Varying| {
            !output.is_movable()
                && !inputs.iter().any(|input| input.overlaps(output))
                && is_only_written(producer, output.variable)
        };
        let unread: Vec<Id> = outputs.extract_if(.., is_unread).map(|output| output.variable).collect();
        tie_down(&mut outputs, &mut inputs);
        let fixed: Vec<Varying> = outputs
            .extract_if(.., |it| !it.is_movable())
            .chain(inputs.extract_if(.., |it| !it.is_movable()))
            .collect();

        let mut plan = Self {
            outputs,
            inputs,
            unread,
            packed: Vec::new(),
            seats: BTreeMap::new(),
            sources: BTreeMap::new(),
            locations: [before; 2],
        };
        plan.seat(producer, consumer, &fixed)?;
        let (scalars, locations) =
            (plan.outputs.iter().map(|it| it.leaves.len()).sum(), count_locations(plan.outputs.iter()));
        if plan.packed.len() > locations || plan.packed.len() == locations && plan.seats.len() == scalars {
            (plan.outputs, plan.inputs, plan.packed) = Default::default();
            plan.locations[1] = locations;
            plan.unread.first()?;
        } else {
            plan.locations[1] = plan.packed.len();
        }
        plan.locations[1] += count_locations(fixed.iter());
        Some(plan)
    }

    fn seat(&mut self, producer: &Module, consumer: &Module, fixed: &[Varying]) -> Option<()> {
        let (read, read_back) = (read_spots(consumer, &self.inputs), read_spots(producer, &self.outputs));
        let input_traits: BTreeMap<Spot, Traits> =
            leaves(&self.inputs).map(|leaf| (leaf.spot, leaf.traits)).collect();
        let mut writes = writes(producer, &self.outputs);
        let mut firsts = BTreeMap::<(Class, Vec<Write>), Spot>::new();
        let (mut twins, mut needed) = (Vec::new(), BTreeMap::<Class, BTreeMap<u32, Vec<Spot>>>::new());
        for &Leaf { spot, number, traits, .. } in leaves(&self.outputs) {
            let class =
                Class { number, traits: joined(traits, input_traits.get(&spot).copied().unwrap_or(traits)) };
            let (writes, mut is_needed) =
                (writes.remove(&spot).unwrap_or_default(), read_back.contains(&spot));
            if !read.contains(&spot) {
            } else if let Some(bits) = constant(producer, &writes) {
                self.sources.insert(spot, Source::Constant(bits));
            } else {
                let first = *firsts.entry((class, writes)).or_insert(spot);
                is_needed |= first == spot;
                twins.push((spot, first));
            }
            if is_needed {
                needed.entry(class).or_default().entry(spot.0).or_default().push(spot);
            }
        }
        let is_free =
            |location: &u32| !fixed.iter().flat_map(|it| &it.locations).any(|taken| taken.contains(location));
        let mut free = (0..4 * MAX_VARIABLES as u32).filter(is_free);
        for (class, vectors) in needed {
            for lanes in fill(vectors.into_values().collect()) {
                let seat = |(&spot, lane)| (spot, Seat { variable: self.packed.len(), lane });
                self.seats.extend(lanes.iter().zip(0..).map(seat));
                self.packed.push(Packed { class, location: free.next()?, lanes });
            }
        }
        self.sources.extend(twins.into_iter().map(|(spot, first)| (spot, Source::Seat(self.seats[&first]))));
        Some(())
    }
}

fn leaves(varyings: &[Varying]) -> impl Iterator<Item = &Leaf> {
    varyings.iter().flat_map(|varying| &varying.leaves)
}

fn count_locations<'a>(varyings: impl Iterator<Item = &'a Varying>) -> usize {
    let locations =
        varyings.flat_map(|varying| &varying.locations).flat_map(|range| range.clone().take(MAX_VARIABLES));
    BTreeSet::from_iter(locations).len()
}

/// The next stage decides how a value is interpolated.
fn joined(output: Traits, input: Traits) -> Traits {
    let [relaxed, invariant] = [Decoration::RelaxedPrecision, Decoration::Invariant].map(trait_bit);
    input & (output | !relaxed) | output & invariant
}

/// Keeps an input that no output matches, and all that shares a location with something that must stay.
fn tie_down(outputs: &mut [Varying], inputs: &mut [Varying]) {
    let shape = |leaf: &Leaf| {
        (leaf.number, leaf.traits & (trait_bit(Decoration::Patch) | trait_bit(Decoration::PerPrimitiveEXT)))
    };
    let written: BTreeMap<Spot, _> = leaves(outputs).map(|leaf| (leaf.spot, shape(leaf))).collect();
    for input in &mut *inputs {
        if input.leaves.iter().any(|leaf| written.get(&leaf.spot) != Some(&shape(leaf))) {
            input.leaves.clear();
        }
    }
    let mut all: Vec<&mut Varying> = outputs.iter_mut().chain(inputs).collect();
    let mut pending: Vec<usize> = (0..all.len()).filter(|&at| !all[at].is_movable()).collect();
    while let Some(fixed) = pending.pop() {
        for at in 0..all.len() {
            if all[at].is_movable() && all[at].overlaps(all[fixed]) {
                all[at].leaves.clear();
                pending.push(at);
            }
        }
    }
}

/// Whether only plain stores use it, and neither transform feedback nor a built-in is in it.
fn is_only_written(module: &Module, variable: Id) -> bool {
    use Decoration as D;
    let members = module.member_decorations(module.type_of(variable).pointee().without_arrays().id);
    let mut decorations = members.map(|(_, it, _)| it).chain(module.decorations(variable).map(|(it, _)| it));
    let mut pending = vec![variable];
    while let Some(pointer) = pending.pop() {
        for found in module.uses(pointer) {
            match module.inst(found.user) {
                user if !module.is_editable_code(user.id) => return false,
                user if user.op.is_inner_chain() => pending.push(user.id),
                user if user.op == Op::Store && user.is_plain_use(found.index) => {}
                _ => return false,
            }
        }
    }
    !decorations.any(|decoration| matches!(decoration, D::Offset | D::Volatile | D::BuiltIn | D::PerTaskNV))
}

fn read_spots(module: &Module, varyings: &[Varying]) -> BTreeSet<Spot> {
    let mut spots = BTreeSet::new();
    for varying in varyings {
        for load in varying.accesses.iter().filter(|access| module.op(access.inst) == Op::Load) {
            let is_used = |leaf: &&Leaf| lanes::is_used(module, load.inst, &leaf.path[load.path.len()..]);
            spots.extend(varying.leaves_of(load).filter(is_used).map(|leaf| leaf.spot));
        }
    }
    spots
}

/// In the order of the code. Two scalars with the same writes are equal whenever a vertex is emitted.
fn writes(module: &Module, outputs: &[Varying]) -> BTreeMap<Spot, Vec<Write>> {
    let accesses = outputs
        .iter()
        .flat_map(|output| output.accesses.iter().map(move |access| (access.inst, (output, access))));
    let (accesses, mut writes) = (BTreeMap::from_iter(accesses), BTreeMap::<Spot, Vec<Write>>::new());
    for block in module.functions().into_iter().flat_map(|function| module.blocks(function)) {
        let mut moment = block;
        for inst in module.label(block).code().filter(|inst| inst.has(flag::WRITES)) {
            if inst.op != Op::Store {
                moment = inst.id;
            } else if let Some((output, store)) = accesses.get(&inst.id) {
                for leaf in output.leaves_of(store) {
                    let source = lanes::source(module, inst.object(), &leaf.path[store.path.len()..]);
                    writes.entry(leaf.spot).or_default().push((moment, store.vertex, source));
                }
            }
        }
    }
    writes
}

/// The bits that every write gives. Where none runs the value is undefined, and may as well be the same.
fn constant(module: &Module, writes: &[Write]) -> Option<u32> {
    let bits = |(_, _, (value, _)): &Write| match module.op(*value) {
        Op::ConstantNull => Some(0),
        // Interpolation may make a NaN of an infinity, and a zero of a subnormal number.
        _ => module
            .scalar(*value)
            .filter(|it| it.kind != Kind::Float || it.is_ordinary())
            .map(|it| it.bits as u32),
    };
    let mut all = writes.iter().filter(|(_, _, (value, _))| module.op(*value) != Op::Undef).map(bits);
    all.next().unwrap_or(Some(0)).filter(|&first| all.all(|other| other == Some(first)))
}

/// Puts the scalars into the fewest fours, and splits a vector only if that saves one.
fn fill(mut vectors: Vec<Vec<Spot>>) -> Vec<Vec<Spot>> {
    vectors.sort_by_key(|lanes| std::cmp::Reverse(lanes.len()));
    let mut fours: Vec<Vec<Spot>> = vec![Vec::new(); vectors.iter().map(Vec::len).sum::<usize>().div_ceil(4)];
    let mut loose = Vec::new();
    for lanes in vectors {
        match fours.iter_mut().find(|four| four.len() + lanes.len() <= 4) {
            Some(four) => four.extend(lanes),
            None => loose.extend(lanes),
        }
    }
    let mut loose = loose.into_iter();
    fours.iter_mut().for_each(|four| four.extend(loose.by_ref().take(4 - four.len())));
    fours
}

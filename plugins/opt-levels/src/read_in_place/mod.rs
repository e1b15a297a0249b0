//! A local copy of memory that never changes costs a GPU scratch memory, for nothing.

mod changes;

use spvforge_plugin_api::prelude::*;

use self::changes::{Epoch, Epochs, Unwritten};

use crate::support::{pointers, relayout};

/// Longer ways into a variable are not followed.
const MAX_STEPS: usize = 16;
/// A copy of a copy takes a round of its own.
const MAX_ROUNDS: usize = 8;

/// Reads a local variable that only ever holds parts of one unchanging object from that object instead.
#[pass(preserves = ControlFlow)]
pub fn read_in_place(
    module: &mut Module,
    /// Also variables of one number, which `ssa` removes at less cost.
    #[option(default = false)]
    scalars: bool,
) -> Result<()> {
    if module.has_physical_addressing() {
        return Ok(());
    }
    let mut unwritten = Unwritten::default();
    for function in module.changed_functions() {
        for _ in 0..MAX_ROUNDS {
            let mut variables = module.function(function).variables();
            variables.iter().for_each(|&variable| _ = use_descriptor(module, variable));
            variables.retain(|&variable| may_be_copy(module, variable, scalars));
            if variables.is_empty() {
                break;
            }
            let survey = Survey::of(module, function, &mut unwritten);
            let copies: Vec<Copied> =
                variables.into_iter().filter_map(|variable| survey.copied(module, variable)).collect();
            if copies.is_empty() {
                break;
            }
            let loads: Vec<Id> = copies.iter().flat_map(|copy| &copy.loads).map(|&(load, _)| load).collect();
            copies.into_iter().try_for_each(|copy| copy.remove(module))?;
            loads.into_iter().for_each(|load| module.replace(load, module.inst(load).operand()));
        }
    }
    Ok(())
}

/// Spares most functions the survey.
fn may_be_copy(module: &Module, variable: Id, scalars: bool) -> bool {
    let contents = module.type_of(variable).pointee();
    let is_moved = |access: &Id| {
        let value = module.inst(*access).get(Operand::Object).map(|value| module.op(value));
        value.is_none_or(|op| op == Op::Load || op.class() == OpClass::Composite)
    };
    module.inst(variable).initializer().is_none()
        && (module.part_count(contents.id).is_some() || scalars && contents.numeric().is_some())
        && pointers::accesses(module, variable).is_some_and(|accesses| accesses.iter().all(is_moved))
}

/// An atomic's texel is found through a pointer to its image, which keeps a local copy of the image in memory.
fn use_descriptor(module: &mut Module, variable: Id) -> Option<()> {
    (module.type_of(variable).pointee().op == Op::TypeImage).then_some(())?;
    let (texels, others): (Args, Args) = module
        .users(variable)
        .map(|user| user.id)
        .partition(|&user| module.op(user) == Op::ImageTexelPointer);
    let &[store] = &others[..] else { return None };
    let stored = module.inst(Some(module.inst(store)).filter(|store| store.op == Op::Store)?.object());
    let descriptor = Some(stored).filter(|stored| stored.op == Op::Load)?.pointer();
    let is_descriptor = module.op(descriptor) == Op::Variable
        && module.inst(descriptor).storage_class() == StorageClass::UniformConstant;
    is_descriptor.then(|| texels.into_iter().for_each(|texel| module.set(texel, Operand::Image, descriptor)))
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Fixed(u32),
    Computed(Id),
}

fn are_fixed(steps: &[Step]) -> bool {
    steps.iter().all(|step| matches!(step, Step::Fixed(_)))
}

/// A part of a variable.
#[derive(Clone, PartialEq)]
struct Place {
    root: Id,
    steps: Vec<Step>,
    /// When it was read, if it lies in a buffer that may change.
    epoch: Option<Epoch>,
}

impl Place {
    fn of(module: &Module, mut pointer: Id) -> Option<Self> {
        let mut steps = Vec::new();
        for _ in 0..MAX_STEPS {
            let inst = module.inst(pointer);
            if inst.op == Op::Variable {
                steps.reverse();
                return Some(Self { root: pointer, steps, epoch: None });
            }
            let indexes =
                module.inner_indexes(&inst).filter(|indexes| steps.len() + indexes.len() <= MAX_STEPS)?;
            steps.extend(
                indexes
                    .iter()
                    .rev()
                    .map(|&index| module.index(index).map_or(Step::Computed(index), Step::Fixed)),
            );
            pointer = inst.base();
        }
        None
    }

    /// The place of which this one is the part at `steps`.
    fn without(&self, steps: &[Step]) -> Option<Self> {
        Some(Self { steps: self.steps.strip_suffix(steps)?.to_vec(), ..*self })
    }

    fn ty(&self, module: &Module) -> Option<Id> {
        let member = |step: &Step| if let &Step::Fixed(index) = step { index } else { 0 };
        self.steps
            .iter()
            .try_fold(module.pointee(module.ty(self.root))?, |ty, step| module.part_type(ty, member(step)))
    }
}

struct Survey {
    epochs: Epochs,
    /// The values that are the contents of a place.
    sources: IdMap<Place>,
    /// Of each instruction, in an order in which a block's follow one another.
    positions: IdMap<usize>,
    cfg: Cfg,
    tree: Dominators,
    loops: Loops,
}

impl Survey {
    fn of(module: &Module, function: Id, unwritten: &mut Unwritten) -> Self {
        let (aliasing, mut sources, mut positions) =
            (module.aliasing(function), IdMap::<Place>::default(), IdMap::default());
        let (cfg, loops) = (module.cfg(function), module.loops(function));
        let epochs = Epochs::of(module, &cfg, &loops);
        for (position, id) in module.function(function).body_in_order().into_iter().enumerate() {
            positions.insert(id, position);
            if let Some(place) = source_of(module, &aliasing, &epochs, unwritten, &sources, &module.inst(id))
            {
                sources.insert(id, place);
            }
        }
        Self { epochs, sources, positions, cfg, tree: module.dominators(function), loops }
    }

    fn dominates(&self, module: &Module, first: Id, second: Id) -> bool {
        let [a, b] = [first, second].map(|id| self.cfg.block(module.parent(id)));
        if a == b {
            self.positions.get(first) < self.positions.get(second)
        } else {
            self.tree.dominates(a, b)
        }
    }

    /// A part that no store has reached is undefined, and may as well be read from the source.
    fn copied(&self, module: &Module, variable: Id) -> Option<Copied> {
        let (stores, loads): (Vec<Id>, Vec<Id>) =
            pointers::accesses(module, variable)?.into_iter().partition(|&id| module.op(id) == Op::Store);
        let part_of = |access: Id| Place::of(module, module.inst(access).pointer());
        let mut sources = stores
            .iter()
            .map(|&store| self.sources.get(module.inst(store).object())?.without(&part_of(store)?.steps));
        let source = sources.next()??;
        (sources.all(|other| other.as_ref() == Some(&source))
            && relayout::are_alike(module, source.ty(module)?, module.type_of(variable).pointee().id))
        .then_some(())?;

        // An index that a loop computes anew selects another source each time, and a buffer that it writes holds other
        // values. Every store must then renew its part.
        let is_in_loop = |index: Id| {
            self.cfg.find(module.parent(index)).is_some_and(|block| self.loops.innermost(block).is_some())
        };
        let moves = source.epoch.is_some_and(|epoch| epoch != Epochs::FIRST)
            || source.steps.iter().any(|step| matches!(*step, Step::Computed(index) if is_in_loop(index)));
        if moves && !stores.iter().all(|&store| part_of(store).is_some_and(|part| are_fixed(&part.steps))) {
            return None;
        }
        // Only a store that has run shows that the source may be read: a guard may keep it inside its buffer.
        let position = |&&store: &&Id| self.positions.get(store);
        let (&first, &last) = stores.iter().min_by_key(position).zip(stores.iter().max_by_key(position))?;
        let is_one_run = || stores.iter().all(|&store| module.parent(store) == module.parent(last));
        let witness = if moves { Some(last).filter(|_| is_one_run())? } else { first };
        // An index into push constants must be uniform, and one into a local need not be.
        let must_be_fixed = module.inst(source.root).storage_class() == StorageClass::PushConstant;
        let read = |&load: &Id| {
            let steps = part_of(load)?.steps;
            let is_fresh = source.epoch.is_none() || source.epoch == self.epochs.at(load);
            (is_fresh && (!must_be_fixed || are_fixed(&steps)) && self.dominates(module, witness, load))
                .then_some((load, steps))
        };
        let loads = loads.iter().map(read).collect::<Option<_>>()?;
        Some(Copied { variable, source, stores, loads })
    }
}

fn source_of(
    module: &Module,
    aliasing: &Aliasing,
    epochs: &Epochs,
    unwritten: &mut Unwritten,
    known: &IdMap<Place>,
    inst: &Inst<'_>,
) -> Option<Place> {
    match inst.op {
        Op::Load
            if inst.memory_access().0 == 0
                && !inst.has(flag::NON_UNIFORM)
                && !module.needs_uniformity(inst) =>
        {
            let access = aliasing.access(inst.pointer()).filter(|access| !access.is_volatile)?;
            let is_divergent = module.has(inst.pointer(), flag::NON_UNIFORM);
            let place = Place::of(module, inst.pointer()).filter(|_| !is_divergent)?;
            if aliasing.is_read_only(access.region) || unwritten.has(module, place.root) {
                return Some(place);
            }
            let is_buffer = matches!(
                module.inst(place.root).storage_class(),
                StorageClass::Uniform | StorageClass::StorageBuffer
            );
            Some(Place { epoch: Some(epochs.at(inst.id)?), ..place }).filter(|_| is_buffer)
        }
        Op::CopyObject | Op::CopyLogical => known.get(inst.operand()).cloned(),
        Op::CompositeExtract => {
            let mut place = known.get(inst.composite())?.clone();
            place.steps.extend(inst.literal_indexes().iter().map(|&index| Step::Fixed(index)));
            Some(place).filter(|place| place.steps.len() <= MAX_STEPS)
        }
        Op::CompositeInsert => {
            let path: Vec<Step> = inst.literal_indexes().iter().map(|&index| Step::Fixed(index)).collect();
            let whole = known.get(inst.object())?.without(&path)?;
            let starts = || {
                module.op(inst.composite()) == Op::Undef
                    && whole.ty(module).is_some_and(|ty| relayout::are_alike(module, ty, inst.ty))
            };
            (known.get(inst.composite()) == Some(&whole) || starts()).then_some(whole)
        }
        Op::CompositeConstruct if module.part_count(inst.ty)? as usize == inst.constituents().len() => {
            let mut wholes = inst
                .constituents()
                .iter()
                .zip(0..)
                .map(|(&part, index)| known.get(part)?.without(&[Step::Fixed(index)]));
            let whole = wholes.next()??;
            let has_shape = |ty: Id| {
                module.op(ty) == module.op(inst.ty) && module.part_count(ty) == module.part_count(inst.ty)
            };
            (wholes.all(|other| other.as_ref() == Some(&whole)) && has_shape(whole.ty(module)?))
                .then_some(whole)
        }
        _ => None,
    }
}

struct Copied {
    variable: Id,
    source: Place,
    stores: Vec<Id>,
    /// Each with the part that it reads.
    loads: Vec<(Id, Vec<Step>)>,
}

impl Copied {
    fn remove(self, module: &mut Module) -> Result<()> {
        for (load, steps) in self.loads {
            let mut b = module.before(load);
            let index = |step: &Step| match *step {
                Step::Fixed(index) => b.uint(index),
                Step::Computed(index) => index,
            };
            let indexes: Args = self.source.steps.iter().chain(&steps).map(index).collect();
            let pointer = b.chain(self.source.root, &indexes);
            let value = b.load(pointer);
            let value = relayout::convert(module, load, value, module.ty(load), true)?;
            // It may be an index into the source of another variable, so its handle stays for now.
            module.update(load, Op::CopyObject, module.ty(load), &[value], &[]);
        }
        self.stores.into_iter().for_each(|store| module.remove(store));
        let mut pointers = vec![self.variable];
        for next in 0.. {
            let Some(&pointer) = pointers.get(next) else { break };
            pointers.extend(module.users(pointer).map(|chain| chain.id));
        }
        pointers.into_iter().rev().for_each(|pointer| module.remove(pointer));
        Ok(())
    }
}

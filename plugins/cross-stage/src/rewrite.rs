//! Carries out one stage's half of a plan.

use std::collections::BTreeMap;

use spvforge_plugin_api::prelude::*;

use crate::plan::{Packed, Plan, Seat, Source};
use crate::varying::{Access, Leaf, Number, Spot, TRAITS, Varying, trait_bit};

pub fn inputs(module: &mut Module, plan: &Plan) {
    let variables = declare(module, plan, &plan.inputs, StorageClass::Input);
    for input in &plan.inputs {
        input.accesses.iter().for_each(|load| {
            reload(module, input, load, &variables, |spot| plan.sources.get(&spot).copied())
        });
        remove(module, input.variable);
    }
}

pub fn outputs(module: &mut Module, plan: &Plan) {
    let variables = declare(module, plan, &plan.outputs, StorageClass::Output);
    for output in &plan.outputs {
        for access in &output.accesses {
            match module.op(access.inst) {
                Op::Load => reload(module, output, access, &variables, |spot| {
                    plan.seats.get(&spot).copied().map(Source::Seat)
                }),
                _ => restore(module, output, access, &variables, plan),
            }
        }
        remove(module, output.variable);
    }
    plan.unread.iter().for_each(|&variable| remove(module, variable));
}

/// With its chains and stores.
fn remove(module: &mut Module, variable: Id) {
    let (mut all, mut next) = (vec![variable], 0);
    while let Some(&pointer) = all.get(next) {
        all.extend(module.users(pointer).map(|user| user.id));
        next += 1;
    }
    all.into_iter().rev().for_each(|id| module.remove(id));
}

/// A variable for each of the plan's. An input that the stage lacks, since only the one before reads it, has none.
fn declare(module: &mut Module, plan: &Plan, old: &[Varying], class: StorageClass) -> Vec<Id> {
    let owners: BTreeMap<Spot, &Varying> =
        old.iter().flat_map(|it| it.leaves.iter().map(move |leaf| (leaf.spot, it))).collect();
    let is_fragment = module.entry_points().any(|entry| entry.execution_model() == ExecutionModel::Fragment);
    let declare = |Packed { class: kind, location, lanes }: &Packed| {
        let mut owners: Vec<&Varying> = lanes.iter().filter_map(|spot| owners.get(spot).copied()).collect();
        let Some(vertices) = owners.first().map(|owner| owner.vertices) else { return Id::NONE };
        let scalar = scalar_type(module, kind.number);
        let mut ty = module.vector_type(scalar, lanes.len() as u32);
        if let Some(length) = vertices {
            ty = module.intern(Op::TypeArray, Id::NONE, &[ty, length], &[]);
        }
        let pointer = module.pointer_type(class, ty);
        let variable = module.add_global(Op::Variable, pointer, &[], &[class.0]);
        module.decorate(variable, Decoration::Location, &[*location]);
        let is_meant = |&decoration: &Decoration| decoration != Decoration::Invariant || !is_fragment;
        for decoration in TRAITS.into_iter().filter(|&it| kind.traits & trait_bit(it) != 0).filter(is_meant) {
            module.decorate(variable, decoration, &[]);
        }
        owners.dedup_by_key(|owner| owner.variable);
        let names = Vec::from_iter(owners.iter().filter_map(|owner| module.name(owner.variable)));
        if !names.is_empty() {
            module.set_name(variable, &names.join("_"));
        }
        variable
    };
    let variables: Vec<Id> = plan.packed.iter().map(declare).collect();
    // An output must be listed even once nothing writes it.
    for entry in Vec::from_iter(module.entry_points().map(|entry| entry.id)) {
        let listed = module.args(entry).iter().chain(&variables).copied().filter(|id| !id.is_none());
        module.set_args(entry, &Vec::from_iter(listed));
    }
    variables
}

fn scalar_type(module: &mut Module, number: Number) -> Id {
    if number == Number::Float {
        module.float_type(32)
    } else {
        module.int_type(32, number == Number::Signed)
    }
}

/// Builds what the load gave from the new variables. A scalar without a source is not used.
fn reload(
    module: &mut Module,
    varying: &Varying,
    load: &Access,
    variables: &[Id],
    source: impl Fn(Spot) -> Option<Source>,
) {
    let (ty, mut loaded) = (module.ty(load.inst), BTreeMap::new());
    let mut b = module.before(load.inst);
    let mut value = b.undef(ty);
    for Leaf { path, spot, number, .. } in varying.leaves_of(load) {
        let scalar = match source(*spot) {
            None => continue,
            Some(Source::Constant(bits)) => {
                let ty = scalar_type(&mut b, *number);
                b.constant(ty, &[bits.into()])
            }
            Some(Source::Seat(Seat { variable, lane })) => {
                let vector = *loaded.entry(variable).or_insert_with(|| {
                    let pointer = b.chain(variables[variable], load.vertex.as_slice());
                    b.load(pointer)
                });
                if b.type_of(vector).op == Op::TypeVector { b.extract(vector, &[lane]) } else { vector }
            }
        };
        value = b.insert_part(value, &path[load.path.len()..], scalar);
    }
    module.replace(load.inst, value);
}

/// Stores the scalars that are passed on into the new variables.
fn restore(module: &mut Module, varying: &Varying, store: &Access, variables: &[Id], plan: &Plan) {
    let value = module.inst(store.inst).object();
    let (mut b, mut parts) = (module.before(store.inst), BTreeMap::<usize, BTreeMap<u32, Id>>::new());
    for leaf in varying.leaves_of(store) {
        if let Some(seat) = plan.seats.get(&leaf.spot) {
            parts
                .entry(seat.variable)
                .or_default()
                .insert(seat.lane, b.extract(value, &leaf.path[store.path.len()..]));
        }
    }
    for (variable, lanes) in parts {
        let whole = b.chain(variables[variable], store.vertex.as_slice());
        if lanes.len() == plan.packed[variable].lanes.len() {
            let (ty, scalars) = (b.type_of(whole).pointee().id, Vec::from_iter(lanes.into_values()));
            let vector = if let [scalar] = scalars[..] { scalar } else { b.construct(ty, &scalars) };
            b.store(whole, vector);
            continue;
        }
        for (lane, scalar) in lanes {
            let pointer = b.chain_to(whole, &[lane]);
            b.store(pointer, scalar);
        }
    }
}

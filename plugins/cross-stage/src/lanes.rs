//! Follows one scalar through the instructions that move parts about.

use spvforge_plugin_api::prelude::*;

/// How many instructions one question looks at.
const MAX_STEPS: usize = 256;

/// The value that the part at `path` was taken from, and its path there.
pub fn source(module: &Module, mut value: Id, path: &[u32]) -> (Id, Literals) {
    let mut path = Literals::from_slice(path);
    for _ in 0..MAX_STEPS {
        let inst = module.inst(value);
        match (inst.op, path.first().copied()) {
            (Op::CompositeExtract, _) => {
                path.insert_from_slice(0, inst.literal_indexes());
                value = inst.composite();
            }
            (Op::CompositeInsert, _) if path.starts_with(inst.literal_indexes()) => {
                path.drain(..inst.literal_indexes().len());
                value = inst.object();
            }
            (Op::CompositeInsert, _) => value = inst.composite(),
            (Op::CompositeConstruct | Op::ConstantComposite | Op::VectorShuffle, Some(index))
                if module.op(inst.ty) == Op::TypeVector =>
            {
                let wanted = if inst.op == Op::VectorShuffle { inst.literals[index as usize] } else { index };
                let Some(found) = lanes_of(module, inst.args).nth(wanted as usize) else { break };
                (value, path) = (found.0, found.1.into_iter().collect());
            }
            (Op::CompositeConstruct | Op::ConstantComposite, Some(_))
                if module.part_count(inst.ty) == Some(inst.args.len() as u32) =>
            {
                value = inst.args[path.remove(0) as usize];
            }
            _ => break,
        }
    }
    (value, path)
}

/// Each lane of the vectors and scalars in a row.
fn lanes_of<'a>(module: &'a Module, values: &'a [Id]) -> impl Iterator<Item = (Id, Option<u32>)> + 'a {
    values.iter().flat_map(|&value| {
        let count = module.part_count(module.ty(value));
        (0..count.unwrap_or(1)).map(move |lane| (value, count.map(|_| lane)))
    })
}

/// Whether anything may depend on the scalar at `path`.
pub fn is_used(module: &Module, value: Id, path: &[u32]) -> bool {
    let (mut pending, mut steps) = (vec![(value, Literals::from_slice(path))], 0);
    while let Some((value, path)) = pending.pop() {
        steps += module.use_count(value) as usize;
        if steps > MAX_STEPS || path.is_empty() && module.use_count(value) > 0 {
            return true;
        }
        for user in module.users(value) {
            match user.op {
                Op::CompositeExtract => pending
                    .extend(path.strip_prefix(user.literal_indexes()).map(|rest| (user.id, rest.into()))),
                Op::VectorShuffle => {
                    let all: Vec<_> = lanes_of(module, user.args).collect();
                    let picked = (0..)
                        .zip(user.literals)
                        .filter(|&(_, &lane)| all.get(lane as usize) == Some(&(value, Some(path[0]))));
                    pending.extend(picked.map(|(lane, _)| (user.id, Literals::from_slice(&[lane]))));
                }
                Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FNegate | Op::VectorTimesScalar => {
                    pending.push((user.id, path.clone()))
                }
                _ => return true,
            }
        }
    }
    false
}

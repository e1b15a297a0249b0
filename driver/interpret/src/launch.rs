//! Which invocations a trial runs. They are as few as the module allows, since each costs time and may race.

use spvforge_ir::grammar::ExecutionModel;

use crate::fault::{Lane, Stop};
use crate::program::{Entry, MATRIX_HOLDERS, Program};
use crate::random::Seed;

const MOST_INVOCATIONS: u32 = 1024;
const QUAD: u32 = 4;

pub struct Launch {
    pub group_size: [u32; 3],
    /// Each lane's index in its work-group.
    pub indexes: Vec<u32>,
    /// They run one after another.
    pub groups: Vec<[u32; 3]>,
    pub group_count: [u32; 3],
    pub subgroup_size: Lane,
    /// The lanes from this one on are helpers.
    pub first_helper: Lane,
}

impl Launch {
    /// With `is_alone`, one invocation runs, unless it needs others.
    pub fn choose(program: &Program, entry: &Entry, seed: Seed, is_alone: bool) -> Result<Self, Stop> {
        let traits = program.traits;
        let has_groups = entry.group_size.is_some()
            || entry.is(ExecutionModel::Kernel)
            || entry.is(ExecutionModel::GLCompute);
        let group_size = entry.group_size.unwrap_or_else(|| match entry.model {
            None | Some(ExecutionModel::GLCompute) => [1; 3],
            Some(ExecutionModel::Kernel) if is_alone => [1; 3],
            Some(ExecutionModel::Kernel) => {
                seed.with_text("size").pick(&[[4, 1, 1], [2, 2, 1], [8, 1, 1], [4, 4, 1], [2, 1, 2]])
            }
            Some(_) if traits.has_group_operations => [2 * QUAD, 1, 1],
            Some(ExecutionModel::Fragment) if traits.takes_derivatives => [QUAD, 1, 1],
            Some(_) => [if is_alone { 1 } else { 2 }, 1, 1],
        });
        let mut launch = Self::whole(entry, group_size, 1)?;
        if !traits.has_cooperative_matrices {
            launch.subgroup_size = seed.with_text("subgroup").pick(&[8, 32, 32]);
        }
        let count = launch.indexes.len() as u32;
        let cooperates = traits.has_barriers
            || traits.has_group_operations
            || traits.takes_derivatives
            || traits.has_cooperative_matrices;
        if has_groups && !cooperates && entry.group_size.is_some() {
            // The first invocations often have more to do.
            let reach = if seed.with_text("reach").below(2) == 0 { count.min(QUAD) } else { count };
            let wanted = if is_alone { 1 } else { QUAD };
            launch.indexes = (0..wanted).map(|lane| seed.with(lane).below(reach.into()) as u32).collect();
            launch.indexes.sort_unstable();
            launch.indexes.dedup();
        }
        if is_alone && entry.is(ExecutionModel::Fragment) {
            launch.first_helper = 1;
        }
        let counts = [[1; 3], [1; 3], [1; 3], [2, 1, 1], [4, 2, 1], [3, 3, 2], [70, 9, 5]];
        launch.group_count = seed.with_text("groups").pick(&counts);
        let id = |axis: usize| {
            seed.with_text("id").with(axis as u64).below(launch.group_count[axis].into()) as u32
        };
        launch.groups = vec![std::array::from_fn(id)];
        Ok(launch)
    }

    /// Every invocation of so many groups in a row.
    pub fn whole(entry: &Entry, group_size @ [width, ..]: [u32; 3], groups: u32) -> Result<Self, Stop> {
        let count = match group_size.into_iter().try_fold(1, u32::checked_mul) {
            Some(0) => return Err(Stop::Undefined("has an empty work-group")),
            count => count.filter(|&count| count <= MOST_INVOCATIONS).ok_or(Stop::Memory)?,
        };
        let mut indexes = Vec::from_iter(0..count);
        if entry.has_tiled_quads {
            indexes.sort_by_key(|index| (index / width / 2, index % width / 2));
        }
        Ok(Self {
            group_size,
            indexes,
            groups: (0..groups).map(|x| [x, 0, 0]).collect(),
            group_count: [groups, 1, 1],
            subgroup_size: MATRIX_HOLDERS as Lane,
            first_helper: Lane::MAX,
        })
    }

    pub fn local_id(&self, lane: Lane) -> [u32; 3] {
        let (index, [width, height, _]) = (self.indexes[usize::from(lane)], self.group_size);
        [index % width, index / width % height, index / width / height]
    }
}

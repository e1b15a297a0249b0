//! A run on the caller's own data, to hold against what a test expects or a device gave.

use spvforge_ir::Module;
use spvforge_ir::grammar::ExecutionModel;

use crate::address::ELEMENT_STRIDE;
use crate::cell::{Cell, Scalar};
use crate::compute::Leniency;
use crate::fault::Stop;
use crate::inputs::{Choice, Declared, Given, Inputs, ResourceName, STYLES};
use crate::launch::Launch;
use crate::machine::Task;
use crate::memory::Word;
use crate::program::{Entry, Program, Specialization};
use crate::random::Seed;
use crate::refine::{compared_as, scalars};

const MOST_STEPS: u64 = 400_000_000;

/// Where the host puts something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// A buffer. A kernel's arguments count as the bindings of set 0.
    Descriptor {
        /// The descriptor set.
        set: u32,
        /// The binding in it.
        binding: u32,
        /// Of an array of buffers, and else 0.
        element: u32,
    },
    /// The push constants.
    PushConstants,
    /// A buffer whose address the push constants hold.
    Addressed {
        /// The byte at which they hold it.
        offset: u32,
    },
}

/// The first words of a buffer or an argument.
#[derive(Clone, Debug)]
pub struct Contents {
    /// Whose they are.
    pub binding: Binding,
    /// Its other words are seeded.
    pub words: Vec<u32>,
}

/// Whole work-groups, in a row. Start from `Dispatch::default()`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dispatch {
    /// What the memory holds at the start.
    pub inputs: Vec<Contents>,
    /// Whether each of those is all of its buffer.
    pub are_whole: bool,
    /// How many there are.
    pub groups: u32,
    /// The invocations of a kernel that requires no size.
    pub kernel_size: u32,
    /// The invocations in a subgroup, up to 32.
    pub subgroup_size: u16,
}

impl Default for Dispatch {
    fn default() -> Self {
        Self { inputs: Vec::new(), are_whole: false, groups: 1, kernel_size: 16, subgroup_size: 8 }
    }
}

/// Why [`Dispatch::check`] failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unmet {
    /// The module leaves another value, as this says.
    Differs(String),
    /// It cannot be run on these inputs, for this reason.
    Unknown(String),
}

/// How many words of the expected ones were compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checked {
    /// Those that the module wrote, and that are at least partly defined.
    pub written: usize,
    /// Those that have an undefined bit.
    pub undefined: usize,
}

fn resource(binding: Binding, program: &Program) -> (ResourceName, u64) {
    match binding {
        Binding::PushConstants => (ResourceName::PushConstants, 0),
        Binding::Addressed { offset } => (ResourceName::Pointed(Seed(offset.into())), 0),
        Binding::Descriptor { binding, .. } if program.is_kernel => (ResourceName::Argument(binding), 0),
        Binding::Descriptor { set, binding, element } => {
            (ResourceName::Buffer { set, binding }, element.into())
        }
    }
}

impl Dispatch {
    pub(crate) fn launch(&self, entry: &Entry) -> Result<Launch, Stop> {
        let unstated = if entry.is(ExecutionModel::Kernel) { self.kernel_size } else { 1 };
        let is_fragment = entry.is(ExecutionModel::Fragment);
        let size = entry.group_size.unwrap_or([if is_fragment { 4 } else { unstated }, 1, 1]);
        let launch = Launch::whole(entry, size, self.groups.min(1 << 16))?;
        Ok(Launch {
            subgroup_size: self.subgroup_size.clamp(1, 32),
            first_helper: if is_fragment { 1 } else { launch.first_helper },
            ..launch
        })
    }

    pub(crate) fn given(&self, program: &Program) -> Vec<Given<'_>> {
        let named = self.inputs.iter().map(|contents| (resource(contents.binding, program), &contents.words));
        named
            .map(|((name, element), words)| Given { name, element, words, is_whole: self.are_whole })
            .collect()
    }

    /// Runs the entry point of that name, or else the first, and checks that the memory then holds `expected`
    /// wherever it is defined. With `is_inexact` each float operation may be as far off as a device's.
    ///
    /// The module must be verified. `seed` decides all inputs that are not given.
    pub fn check(
        &self,
        module: &mut Module,
        entry: Option<&str>,
        expected: &[Contents],
        seed: u64,
        is_inexact: bool,
    ) -> Result<Checked, Unmet> {
        let mut plain = spvforge_ir::with_meanings(module);
        let module = plain.as_mut().unwrap_or(module);
        let program = Program::new(module, &Specialization::new())
            .map_err(|refusal| Unmet::Unknown(format!("it {}", refusal.stop)))?;
        if program.traits.has_cooperative_matrices && self.are_whole {
            return Err(Unmet::Unknown("a device shares out its cooperative matrices in its own way".into()));
        }
        let entry = program.entries.iter().find(|found| entry.is_none_or(|name| name == found.name));
        let entry = entry.ok_or_else(|| Unmet::Unknown("it has no such entry point".into()))?;
        let launch = &self.launch(entry).map_err(|stop| Unmet::Unknown(format!("it {stop}")))?;
        let choice = Choice {
            seed: Seed(seed),
            style: STYLES[seed as usize % 3],
            aliases: false,
            steered: Vec::new(),
        };
        let given = self.given(&program);
        let mut inputs = Inputs::new(&choice, &program, &given);
        for contents in &self.inputs {
            if let Binding::Addressed { offset } = contents.binding {
                let (name, _) = resource(contents.binding, &program);
                inputs
                    .push_address(&name, offset.into())
                    .map_err(|stop| Unmet::Unknown(format!("it {stop}")))?;
            }
        }
        let leniency = is_inexact.then_some(Leniency {
            unsafe_math: true,
            is_lowered: true,
            has_halves: true,
            reorders_atomics: launch.indexes.len() > 1,
        });
        let trace = Task {
            program: &program,
            entry,
            launch,
            leniency,
            unfolded: None,
            traces_volatile: false,
            bound: MOST_STEPS,
        }
        .run(&mut inputs, None);
        let hazard = trace.hazards.into_iter().flatten().next().filter(|_| self.are_whole);
        if let Some((stop, site)) =
            trace.stop.clone().or(hazard.map(|(hazard, site)| (Stop::Undefined(hazard.deed()), site)))
        {
            return Err(Unmet::Unknown(format!("it {stop}, at {}", module.describe(site.inst))));
        }

        let mut checked = Checked::default();
        for Contents { binding, words } in expected {
            let (name, element) = resource(*binding, &program);
            let start =
                inputs.resource(&name, program.resources.get(&name).copied().or(Some(Declared::ENDLESS)));
            let start =
                start.map_err(|stop| Unmet::Unknown(format!("it {stop}")))? + element * ELEMENT_STRIDE;
            for address in (start..).step_by(4).take(words.len()) {
                let word = trace.word(&mut inputs, address);
                let write = trace
                    .written
                    .binary_search_by_key(&address, |&(address, ..)| address)
                    .map(|at| trace.written[at].2);
                checked.written += usize::from(write.is_ok() && word.undefined != u32::MAX);
                checked.undefined += usize::from(word.undefined != 0);
                let scalar = write.map_or(Scalar::WORD, |write| compared_as(write.scalar, word));
                let wanted = |address: u64| {
                    words.get(((address - start) / 4) as usize).map(|&bits| Word::new(bits, 0))
                };
                let found: Vec<(u64, Cell)> =
                    scalars(address, scalar, |address| trace.word(&mut inputs, address)).collect();
                let wanted: Vec<_> = scalars(address, scalar, |address| {
                    wanted(address).unwrap_or_else(|| trace.word(&mut inputs, address))
                })
                .collect();
                if let Some((&(address, found), (_, wanted))) =
                    found.iter().zip(wanted).find(|((_, found), (_, wanted))| !found.admits(*wanted, scalar))
                {
                    let (place, found, wanted) =
                        (inputs.describe(address), scalar.show(found), scalar.show(wanted));
                    return Err(Unmet::Differs(format!("{place} should hold {wanted}, but holds {found}")));
                }
            }
        }
        Ok(checked)
    }
}

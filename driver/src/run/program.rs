//! Takes the stages of one graphics pipeline through the steps together.

use spvforge_grammar::{ExecutionModel, Operands};
use spvforge_ir::Module;

use super::observer::Deaf;
use super::steps::{Run, Stop, without_panics};
use super::{Observer, Settings, blame, encode};
use crate::boundary::host::Linked;
use crate::error::{LinkError, ModuleError};
use crate::pipeline::{Action, Pipeline, Stages, Step};

/// Each stage with those that may come directly after it, in the order in which they run.
const CHAIN: [(ExecutionModel, &[ExecutionModel]); 9] = {
    use ExecutionModel as M;
    [
        (M::Vertex, &[M::TessellationControl, M::Geometry, M::Fragment]),
        (M::TessellationControl, &[M::TessellationEvaluation]),
        (M::TessellationEvaluation, &[M::Geometry, M::Fragment]),
        (M::Geometry, &[M::Fragment]),
        (M::TaskNV, &[M::MeshNV]),
        (M::MeshNV, &[M::Fragment]),
        (M::TaskEXT, &[M::MeshEXT]),
        (M::MeshEXT, &[M::Fragment]),
        (M::Fragment, &[]),
    ]
};

/// A module with its number among the inputs.
struct Stage {
    input: usize,
    module: Module,
}

/// Modules, each with whether it changed, in the order of the inputs.
type Results = Vec<(Module, bool)>;

impl Pipeline {
    /// Runs the passes on the stages of one graphics pipeline together, and returns an output for each input. They may
    /// be given in any order. With [`Tuning::link`](crate::Tuning::link) the outputs fit only one another.
    pub fn run_linked(&self, inputs: &[&[u8]], settings: &Settings) -> Result<Vec<Vec<u8>>, LinkError> {
        let mut observers = vec![(); inputs.len()];
        self.run_linked_observed(
            inputs,
            settings,
            &mut Vec::from_iter(observers.iter_mut().map(|it| it as &mut dyn Observer)),
        )
    }

    /// Like [`run_linked`](Self::run_linked), with an observer for each input.
    ///
    /// # Panics
    /// If there are more or fewer observers.
    pub fn run_linked_observed(
        &self,
        inputs: &[&[u8]],
        settings: &Settings,
        observers: &mut [&mut dyn Observer],
    ) -> Result<Vec<Vec<u8>>, LinkError> {
        assert_eq!(inputs.len(), observers.len(), "each input has an observer");
        let read = inputs.iter().enumerate().map(|(input, bytes)| self.read(bytes).map_err(in_input(input)));
        let stages = in_order(read.collect::<Result<_, _>>()?)?;
        let results = self.run_stages(&stages, settings, false, observers)?;

        let mut outputs = Vec::new();
        for (input, (mut module, changed)) in results.into_iter().enumerate() {
            let rerun = |observer: &mut dyn Observer| {
                let mut deaf = Vec::from_iter(inputs.iter().map(|_| Deaf));
                let mut observers = Vec::from_iter(deaf.iter_mut().map(|it| it as &mut dyn Observer));
                observers[input] = observer;
                self.run_stages(&stages, settings, true, &mut observers)
                    .map(drop)
                    .map_err(|fault| fault.error)
            };
            let finish = || {
                self.check_target(&mut module)?;
                if !self.validation.skip
                    && changed
                    && let Err(error) = spvforge_validate::validate(&mut module, &self.rules(true))
                {
                    let rules = self.rules(true);
                    let mut detective = blame::Detective::new(&rules, settings.keep_broken);
                    return Err(rerun(&mut detective).err().or(detective.finding).unwrap_or(error.into()));
                }
                if settings.check_results && changed || observers[input].wants_comparison() {
                    self.check_results(
                        self.read(inputs[input])?,
                        &module,
                        &rerun,
                        settings,
                        observers[input],
                    )?;
                }
                observers[input].finished(&mut module);
                encode(module, None, settings)
            };
            outputs.push(without_panics(finish).map_err(in_input(input))?);
        }
        Ok(outputs)
    }

    fn run_stages(
        &self,
        stages: &[Stage],
        settings: &Settings,
        verify_each: bool,
        observers: &mut [&mut dyn Observer],
    ) -> Result<Results, LinkError> {
        let mut runs: Vec<(usize, Run<'_>)> = Vec::new();
        for (input, observer) in observers.iter_mut().enumerate() {
            let Some(position) = stages.iter().position(|stage| stage.input == input) else { continue };
            let mut run = self.start(stages[position].module.clone(), None, settings, *observer);
            run.verify_each |= verify_each;
            runs.push((position, run));
        }
        runs.sort_by_key(|&(position, _)| position);
        let mut together = Together {
            runs: runs.into_iter().map(|(position, run)| (stages[position].input, run, false)).collect(),
            linked: Linked::default(),
            is_stale: vec![true; stages.len()],
        };
        together.steps(&self.steps, Stages::ALL)?;
        together.runs.sort_by_key(|&(input, ..)| input);
        let finish = |(input, run, changed): (usize, Run<'_>, bool)| guarded(input, || run.conclude(changed));
        together.runs.into_iter().map(finish).collect()
    }
}

struct Together<'a> {
    /// In the order of the stages: the input's number, its run, and whether its module has changed.
    runs: Vec<(usize, Run<'a>, bool)>,
    linked: Linked<'a>,
    /// Whether each stage has changed since `linked` copied it.
    is_stale: Vec<bool>,
}

impl Together<'_> {
    /// Returns whether any stage changed.
    fn steps(&mut self, steps: &[Step], outer: Stages) -> Result<bool, LinkError> {
        let mut changed = false;
        for step in steps {
            let Action::Group { rounds, steps } = &step.action else {
                changed |= self.step(step, outer)?;
                continue;
            };
            for _ in 0..*rounds {
                if !self.steps(steps, step.stages.intersection(outer))? {
                    break;
                }
                changed = true;
            }
        }
        Ok(changed)
    }

    fn step(&mut self, step: &Step, outer: Stages) -> Result<bool, LinkError> {
        for (position, (_, run, _)) in self.runs.iter().enumerate() {
            if std::mem::take(&mut self.is_stale[position]) {
                self.linked.update(position, &run.workpiece.module, run.workpiece.surroundings);
            }
        }
        for (position, (input, run, changed)) in self.runs.iter_mut().enumerate() {
            // Rivals run on one stage after the other, so they could not keep two in step.
            let is_lent = matches!(step.action, Action::Pass(_));
            self.linked.position = position;
            is_lent.then(|| std::mem::swap(&mut run.workpiece.linked, &mut self.linked));
            self.is_stale[position] =
                guarded(*input, || run.steps(std::slice::from_ref(step), outer))?.is_some();
            is_lent.then(|| std::mem::swap(&mut run.workpiece.linked, &mut self.linked));
            *changed |= self.is_stale[position];
        }
        Ok(self.is_stale.contains(&true))
    }
}

fn in_input(input: usize) -> impl Fn(ModuleError) -> LinkError {
    move |error| LinkError { input, error }
}

fn guarded<T>(input: usize, work: impl FnOnce() -> Result<T, Stop>) -> Result<T, LinkError> {
    without_panics(|| work().map_err(|(Stop::Traced(error) | Stop::Untraced(error))| error))
        .map_err(in_input(input))
}

/// Fails unless each stage can directly follow the one before it.
fn in_order(modules: Vec<Module>) -> Result<Vec<Stage>, LinkError> {
    let refuse = |input, message: String| Err(LinkError { input, error: ModuleError::new(None, message) });
    let mut stages = Vec::new();
    for (input, module) in modules.into_iter().enumerate() {
        let entries = module.children(spvforge_abi::section::ENTRY_POINTS);
        let models: Vec<ExecutionModel> = entries.map(|entry| module.inst(entry).execution_model()).collect();
        let [model] = models[..] else {
            return refuse(
                input,
                format!("a stage to link has one entry point, and this has {}", models.len()),
            );
        };
        match CHAIN.iter().position(|&(known, _)| known == model) {
            Some(rank) => stages.push((rank, Stage { input, module })),
            None => return refuse(input, format!("a {model} shader is no stage of a graphics pipeline")),
        }
    }
    stages.sort_by_key(|&(rank, _)| rank);
    for pair in stages.windows(2) {
        let ((before, followers), (model, _)) = (CHAIN[pair[0].0], CHAIN[pair[1].0]);
        if !followers.contains(&model) {
            return refuse(
                pair[1].1.input,
                format!("a {model} stage cannot directly follow a {before} stage"),
            );
        }
    }
    Ok(stages.into_iter().map(|(_, stage)| stage).collect())
}

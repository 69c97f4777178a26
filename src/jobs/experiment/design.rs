//! The experiments to run, with a program for each level. All that can be refused is refused here, before any work.

use std::collections::HashSet;
use std::sync::Arc;

use super::blind::without_target;
use super::own::{Own, OwnPreparation};
use super::{Input, Target};
use crate::compiler::check::Override;
use crate::compiler::program::Program;
use crate::compiler::program::recipe::{Experiment, Model, Preparation, StepKind, Window};
use crate::data::text::{choice_help, quote};
use crate::error::Fault;
use crate::io::format::Cancel;
use crate::pipeline::Failure;

/// The names of the results that no preparation gives.
pub const BASELINES: [&str; 3] = ["clean data", "no action", "naive guess"];

/// What the caller changes about the experiments as they are written.
#[derive(Clone, Default)]
pub struct Choices {
    /// None for all.
    pub names: Vec<String>,
    pub repeat: Option<usize>,
    pub model: Option<Model>,
    /// Whether the input is one table, whatever the window.
    pub is_table: bool,
    /// Of the model.
    pub trees: Option<usize>,
    pub most_windows: Option<usize>,
    pub own: Arc<Own>,
    pub cancel: Cancel,
}

pub struct Design<'a> {
    pub param: Option<String>,
    pub seeds: Vec<u64>,
    pub most_windows: Option<usize>,
    pub own: Arc<Own>,
    pub cancel: Cancel,
    /// At least one.
    pub levels: Vec<Setting<'a>>,
}

/// An experiment at one level. Its param may reach into any block, so each level has its own.
pub struct Setting<'a> {
    /// Empty if nothing is varied.
    pub level: String,
    pub overrides: Vec<Override>,
    pub program: Program,
    pub experiment: Experiment,
    pub target: Option<Target<'a>>,
    /// Those that are compared, as they run.
    pub preparations: Vec<Preparation>,
    /// Those of the caller's methods, and their columns.
    pub own: (Vec<OwnPreparation>, Vec<usize>),
    /// The first step that was left out, as it cannot work without the target, after its preparation's name.
    pub left_out: Option<(String, String)>,
}

impl<'a> Design<'a> {
    pub fn all(input: &'a Input<'_>, choices: &Choices) -> Result<Vec<Self>, Failure> {
        let experiments = &input.program.experiments;
        let names: Vec<_> = experiments.iter().map(|experiment| experiment.name.as_str()).collect();
        if experiments.is_empty() {
            let help = "add one, as in `experiment e { predict TARGET from all with forest }`";
            return Err(Fault::new("the scenario has no `experiment` block").help(help).into());
        }
        if let Some(unknown) = choices.names.iter().find(|name| !names.contains(&name.as_str())) {
            let fault = Fault::new(format!("--use names {}, which is no experiment", quote(unknown))).in_usage();
            return Err(fault.help(choice_help(unknown, &names)).into());
        }
        if !input.rows.iter().any(|row| row.is_kept()) {
            return Err(Fault::new(format!("{} has no rows to experiment on", input.job.inputs[0].name())).into());
        }
        let is_chosen = |&index: &usize| choices.names.is_empty() || choices.names.contains(&experiments[index].name);
        (0..experiments.len()).filter(is_chosen).map(|index| Self::new(input, index, choices)).collect()
    }

    fn new(input: &'a Input<'_>, index: usize, choices: &Choices) -> Result<Self, Failure> {
        let Experiment { vary, repeat, .. } = &input.program.experiments[index];
        let setting = |level: &str, overrides| Setting::new(input, index, level, overrides, choices);
        let levels = match vary {
            None => vec![setting("", Vec::new())?],
            Some(vary) => {
                let set = input.job.overrides.iter().rev().find_map(|given| match given {
                    Override::Typed { name, value } if *name == vary.param => Some(value),
                    _ => None,
                });
                let levels = set.map_or_else(|| vary.levels.iter().map(|(level, _)| level).collect(), |set| vec![set]);
                let with = |level: &String| vec![Override::Typed { name: vary.param.clone(), value: level.clone() }];
                levels.into_iter().map(|level| setting(level, with(level))).collect::<Result<_, _>>()?
            }
        };
        let first_seed = input.job.seed.unwrap_or(input.scenario.declarations.seed);
        let seeds = (0..choices.repeat.unwrap_or(*repeat)).map(|step| first_seed.wrapping_add(step as u64)).collect();
        let param = vary.as_ref().map(|vary| vary.param.clone());
        let Choices { most_windows, own, cancel, .. } = choices.clone();
        Ok(Self { param, seeds, most_windows, own, cancel, levels })
    }
}

impl<'a> Setting<'a> {
    fn new(
        input: &'a Input<'_>,
        index: usize,
        level: &str,
        overrides: Vec<Override>,
        choices: &Choices,
    ) -> Result<Self, Failure> {
        let program = input.program_with(&overrides)?;
        let mut experiment = program.experiments[index].clone();
        experiment.window = if choices.is_table { Window::ALL } else { experiment.window };
        if let Some((task, model)) = experiment.task.as_mut().zip(choices.model) {
            task.model = if task.model.name() == model.name() { task.model } else { model };
        }
        if let Some(Model::Forest { trees }) = experiment.task.as_mut().map(|task| &mut task.model) {
            *trees = choices.trees.unwrap_or(*trees);
        }
        let target =
            experiment.task.as_ref().map(|task| Target::new(&program.columns, task, &input.rows)).transpose()?;
        // The past of its target is what a forecast goes by.
        let blind_task = experiment.task.as_ref().filter(|task| !experiment.lookahead && task.forecast.is_none());
        let hidden = blind_task.map(|task| task.target);
        let (mut preparations, mut left_out) = (Vec::new(), None);
        for written in experiment.compare.iter().map(|&index| &program.preparations[index]) {
            let running = hidden.map_or_else(|| written.clone(), |target| without_target(&program, written, target));
            let lost = written.steps.iter().find(|step| running.steps.iter().all(|kept| kept.name != step.name));
            left_out = left_out.or(lost.map(|step| (written.name.clone(), step.name.clone())));
            preparations.push(running);
        }
        let own = (choices.own.preparations()?, choices.own.columns_in(&program, hidden)?);
        let setting =
            Self { level: level.to_owned(), overrides, program, experiment, target, preparations, own, left_out };
        setting.expect_measures(&choices.own)?;
        Ok(setting)
    }

    /// Of all preparations, in the order of their outcomes.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.preparations.iter().map(|ours| ours.name.as_str()).chain(self.own.0.iter().map(|own| own.name.as_str()))
    }

    /// With a model, a repair is judged by what it does for that.
    pub fn grades_repairs(&self) -> bool {
        let mut steps = self.preparations.iter().flat_map(|preparation| &preparation.steps);
        let mends =
            steps.any(|step| matches!(step.kind, StepKind::Fill { .. } | StepKind::Detect { repair: Some(_), .. }));
        self.target.is_none() && (mends || self.own.0.iter().any(|own| own.mend.is_some()))
    }

    fn expect_measures(&self, own: &Own) -> Result<(), Fault> {
        let (name, mut taken) = (quote(&self.experiment.name), HashSet::from(BASELINES));
        let fault = if let Some(repeated) = self.names().find(|name| !taken.insert(name)) {
            Fault::new(format!("{name} would have two results called {}", quote(repeated)))
                .help("give your own method another name")
        } else if self.target.is_none() && own.model.is_some() {
            Fault::new(format!("there is a model, and {name} does not say what it is to learn"))
                .help("add `predict`, `classify` or `forecast`, as in `predict TARGET from all`")
        } else if self.target.is_none() && self.names().next().is_none() {
            let fault = Fault::new(format!("{name} has no model to score, and no detector or repair to grade"));
            return Err(fault.help("add `predict`, `classify` or `forecast`, or a `prepare` block"));
        } else {
            return Ok(());
        };
        Err(fault.in_usage())
    }
}

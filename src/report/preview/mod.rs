//! The page of `pol preview`: the report of a run, under controls for the params and the seed.
//!
//! A scenario and a page's request come in, and the data of one run goes out. Nothing is kept between requests, so each
//! tab has its own values.

mod params;

use std::io;
use std::sync::Mutex;

use serde_json::{Value, json};

use self::params::Param;
use super::json::with;
use super::page::Page;
use super::run::{self, Recorder};
use super::serve::Request;
use crate::compiler::scenario::{Findings, Parsed};
use crate::data::text::quote;
use crate::error::Fault;
use crate::io::format::Outlet;
use crate::jobs::pollute;
use crate::pipeline::sink::Outlets;
use crate::pipeline::{Failure, Job, Observer, Source, lock};

const PAGE: Page = Page {
    title: "pol preview",
    styles: &[run::STYLE, include_str!("web/preview.css")],
    modules: &[run::SCRIPTS, include_str!("web/controls.js"), include_str!("web/main.js")],
};

pub struct Preview<'a> {
    pub scenario: &'a Result<Parsed, Fault>,
    /// With the seed and the params of the command line.
    pub job: &'a Job,
    pub revision: &'a str,
}

impl Preview<'_> {
    /// It asks for its data itself, so that a long run does not keep it blank.
    pub fn page(&self) -> String {
        PAGE.render_live(&json!({ "revision": self.revision }))
    }

    pub fn data(&self, request: &Request) -> Value {
        let scenario = match self.scenario {
            Ok(scenario) => scenario,
            Err(fault) => return json!({ "revision": self.revision, "fault": fault.to_string() }),
        };
        let (params, warnings) = (Param::all(scenario, &self.job.overrides), Warnings::default());
        let report = self.job_for(request, params.as_deref().unwrap_or_default());
        let outcome = match report.and_then(|job| run(scenario, &job, &warnings)) {
            Ok(report) => ("report", report),
            Err(failure) => ("fault", failure.render(false).into()),
        };
        let seed = self.job.seed.unwrap_or(scenario.declarations.seed).to_string();
        let controls =
            |params: Vec<Param>| json!({ "seed": seed, "params": params.iter().map(Param::json).collect::<Value>() });
        let data =
            json!({ "revision": self.revision, "controls": params.map(controls), "warnings": *lock(&warnings.0) });
        with(data, [outcome])
    }

    fn job_for(&self, request: &Request, params: &[Param]) -> Result<Job, Failure> {
        let mut job = self.job.clone();
        job.overrides.extend(params.iter().filter_map(|param| Some(param.set_to(request.value(&param.field())?))));
        if let Some(seed) = request.value("seed") {
            let refused =
                |_| Fault::new(format!("a seed is a whole number from 0 to 2⁶⁴ − 1, and not {}", quote(seed)));
            job.seed = Some(seed.trim().parse().map_err(refused)?);
        }
        Ok(job)
    }
}

fn run(scenario: &Parsed, job: &Job, observer: &dyn Observer) -> Result<Value, Failure> {
    let (source, outlets) =
        (Source::open(scenario, job)?, Outlets::of(Outlet::new("the output", Box::new(io::sink()))?));
    let compiled = pollute::compile(&source, &outlets, true, observer)?;
    let mut recorder = Recorder::new(&compiled.machine.plan, &compiled.program);
    let summary = pollute::execute(source, &compiled, outlets, Some(&mut recorder), observer)?;
    Ok(recorder.data(scenario, job, &summary))
}

#[derive(Default)]
struct Warnings(Mutex<Vec<String>>);

impl Observer for Warnings {
    fn warnings(&self, findings: &Findings) {
        lock(&self.0).extend(findings.each_rendered());
    }

    fn notice(&self, text: &str) {
        lock(&self.0).push(format!("warning: {text}"));
    }
}

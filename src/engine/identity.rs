//! What saved state is the state of. Its words mean something only to the very plan that wrote them.

use serde::{Deserialize, Serialize};

use crate::compiler::check::Modules;
use crate::compiler::plan::{Options, Plan};
use crate::compiler::program::{Constant, Expr, Program};
use crate::data::table::{Column, Word};
use crate::data::text::quote;

const ITEMS: &str = "reading the items of arrays";

/// It holds the facts and not a hash of them, so that a refusal can give its reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    scenario: Vec<String>,
    params: Vec<(String, Vec<String>)>,
    columns: Vec<String>,
    /// Each with its name, as a message gives it.
    settings: Vec<(String, String)>,
    /// A key's blank state, and what each action logs. These follow from the rest, so if they alone differ, a release
    /// has changed how a scenario is lowered.
    layout: (Vec<Word>, Vec<[String; 4]>),
}

impl Identity {
    pub fn new(modules: &Modules, program: &Program, options: &Options, plan: &Plan) -> Self {
        let mut params: Vec<_> = program.params.iter().map(|(name, value)| (name.clone(), constants(value))).collect();
        params.sort();
        let mut only = options.only.clone().unwrap_or_default();
        only.sort();
        let labels = |action| plan.labels(action).unwrap_or_default().map(str::to_owned);
        Self {
            scenario: modules.wording(),
            params,
            columns: plan.columns.iter().map(description).collect(),
            settings: Vec::new(),
            layout: (plan.kernel.blank_state.clone(), plan.actions.iter().map(labels).collect()),
        }
        .with("the seed", options.seed.to_string())
        .with("--only", only.join(","))
        .with_switch(ITEMS, plan.columns.iter().any(|column| column.location.within().is_some()))
    }

    /// Adds something else that must stay the same. An empty value is no setting, so a new one breaks no old state.
    pub fn with(mut self, name: &str, value: String) -> Self {
        self.settings.extend((!value.is_empty()).then(|| (name.to_owned(), value)));
        self
    }

    pub fn with_switch(self, name: &str, is_on: bool) -> Self {
        self.with(name, if is_on { "on" } else { "" }.to_owned())
    }

    pub fn has(&self, setting: &str) -> bool {
        self.settings.iter().any(|(name, _)| name == setting)
    }

    /// Whether any column is inside an array.
    pub fn has_items(&self) -> bool {
        self.has(ITEMS)
    }

    /// Takes out a setting that the caller judges by itself.
    pub fn take(&mut self, name: &str) -> Option<String> {
        let at = self.settings.iter().position(|(other, _)| other == name)?;
        Some(self.settings.remove(at).1)
    }

    /// Why state that was saved under `saved` cannot go on under this, as a clause.
    pub fn objection(&self, saved: &Self) -> Option<String> {
        let setting = |name: &String| {
            let [then, now] = [saved, self].map(|side| side.settings.iter().find(|(other, _)| other == name));
            (then != now).then(|| change(name, then.map(|then| &then.1), now.map(|now| &now.1)))
        };
        let differing_param = || {
            let (name, _) = self.params.iter().find(|param| !saved.params.contains(param))?;
            Some(format!("the param {} had another value", quote(&format!("${name}"))))
        };
        first_change("a line of the scenario", &saved.scenario, &self.scenario)
            .or_else(|| self.settings.iter().chain(&saved.settings).find_map(|(name, _)| setting(name)))
            .or_else(differing_param)
            .or_else(|| first_change("a column", &saved.columns, &self.columns))
            .or_else(|| (self.layout != saved.layout).then(|| "this release lays out its state otherwise".to_owned()))
    }
}

fn first_change(what: &str, then: &[String], now: &[String]) -> Option<String> {
    let at = (0..then.len().max(now.len())).find(|&at| then.get(at) != now.get(at))?;
    let (then, now) = match then.len().cmp(&now.len()) {
        std::cmp::Ordering::Less => (None, now.get(at)),
        std::cmp::Ordering::Equal => (then.get(at), now.get(at)),
        std::cmp::Ordering::Greater => (then.get(at), None),
    };
    Some(change(what, then, now))
}

fn change(what: &str, then: Option<&String>, now: Option<&String>) -> String {
    // A message has room for the start of a text only, and that is to show the difference.
    let same = then.zip(now).map_or(0, |(a, b)| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count());
    let shown = |text: &String| match same {
        ..45 => quote(text),
        _ => quote(&std::iter::once('…').chain(text.chars().skip(same - 30)).collect::<String>()),
    };
    match (then.map(shown), now.map(shown)) {
        (Some(then), Some(now)) => format!("{what} was {then} and is now {now}"),
        (Some(then), None) => format!("{what} was {then} and is now gone"),
        (None, now) => format!("{what}, {}, is new", now.unwrap_or_default()),
    }
}

fn constants(value: &Expr) -> Vec<String> {
    match (value.items(), value.constant()) {
        (Some(items), _) => items.iter().flat_map(constants).collect(),
        (_, Some(Constant::Text(text))) => vec![format!("text {text}")],
        _ => vec![value.constant_word().map_or("null".to_owned(), |word| format!("{} {word}", value.ty))],
    }
}

fn description(column: &Column) -> String {
    let argument = column.decimals.map(|decimals| decimals.to_string()).or(column.time_pattern().map(str::to_owned));
    format!("{}: {}{}", column.name, column.ty, argument.map(|argument| format!("({argument})")).unwrap_or_default())
}

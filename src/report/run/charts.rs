//! The tracks, their series and their changes, as the page's data holds them.

use foldhash::HashMap;
use serde_json::{Value, json};

use super::changes::{Change, Changes, KeyOfChange};
use super::close_up::CloseUp;
use super::keys::Keys;
use super::sample::Sample;
use super::track::Track;
use crate::compiler::plan::{Effect, Plan};
use crate::data::text::excerpt;
use crate::report::buckets::{Axis, Buckets, Merge};
use crate::report::json::number;

/// The labels of keys, each once. Those of the menu come first.
pub struct Labels<'a> {
    keys: &'a Keys,
    pub all: Vec<String>,
    of_followed: Vec<Option<usize>>,
    of_others: HashMap<String, usize>,
}

impl<'a> Labels<'a> {
    pub fn new(keys: &'a Keys, menu: &[usize]) -> Self {
        let of_followed = vec![None; keys.followed.len()];
        let mut labels = Self { keys, all: Vec::new(), of_followed, of_others: HashMap::default() };
        menu.iter().for_each(|&key| _ = labels.index(KeyOfChange::Followed(key)));
        labels
    }

    pub fn index(&mut self, key: KeyOfChange) -> Option<usize> {
        let mut add = |label: &String| {
            self.all.push(label.clone());
            self.all.len() - 1
        };
        Some(match key {
            KeyOfChange::None => return None,
            KeyOfChange::Followed(key) => {
                *self.of_followed[key].get_or_insert_with(|| add(&self.keys.followed[key].label))
            }
            KeyOfChange::Other(label) => *self.of_others.entry(label).or_insert_with_key(add),
        })
    }
}

pub fn tracks(plan: &Plan, axis: Axis, tracks: &[Track], changes: Changes, labels: &mut Labels) -> Vec<Value> {
    let name = |rule: usize| excerpt(plan.rules[rule].name.as_bytes());
    let mut groups = HashMap::<_, Vec<Value>>::default();
    for (action, changes) in changes.finish() {
        let action = plan.actions[action as usize];
        let item = |Change { x, key, id, before, after, heights }| {
            let [clean, polluted] = heights.map(number);
            let x = x.map_or(Value::Null, |x| axis.json(x));
            Value::Array(vec![x, labels.index(key).into(), id.into(), before.into(), after.into(), clean, polluted])
        };
        let mut group = json!({ "rule": name(action.subject), "effect": effect_name(action.effect) });
        group["items"] = changes.into_iter().map(item).collect();
        groups.entry(action.effect.column()).or_default().push(group);
    }
    let track = |Track { column, rules, .. }: &Track| {
        let mut track = json!({
            "name": column.map(|column| excerpt(plan.columns[column].name.as_bytes())),
            "type": column.map(|column| plan.columns[column].ty.to_string()),
            "rules": rules.iter().map(|&rule| name(rule)).collect::<Value>(),
        });
        track["changes"] = groups.remove(column).unwrap_or_default().into();
        track
    };
    tracks.iter().map(track).collect()
}

fn effect_name(effect: Effect) -> &'static str {
    match effect {
        Effect::Drop => "drop",
        Effect::Duplicate => "duplicate",
        Effect::Delay => "delay",
        Effect::Hold => "hold",
        Effect::CutLine => "cut",
        _ => "edit",
    }
}

pub fn series(axis: Axis, buckets: &Buckets<Sample>) -> Value {
    let mut series = json!({ "width": axis.json(buckets.width()) });
    series["buckets"] = buckets.iter().map(|(x, sample)| sample.json(axis.json(*x))).collect();
    series
}

pub fn close_up(axis: Axis, CloseUp { rule, rows, .. }: &CloseUp, key: Option<usize>) -> Value {
    // Rows may come in any order, and several at one time.
    let mut buckets = Buckets::<Sample>::new(axis, rows.len());
    rows.iter().for_each(|(x, sample)| buckets.at(*x).merge(sample));
    json!({ "rule": rule, "key": key, "series": series(axis, &buckets) })
}

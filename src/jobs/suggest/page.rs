//! A suggestion as a scenario that runs, with the evidence in its comments.

use indicatif::HumanCount;

use super::dirt::Dirt;
use super::{Choice, Suggestion};
use crate::compiler::program::recipe::Goal;
use crate::compiler::syntax;
use crate::data::text::{counted, harmless, listing, quote};
use crate::jobs::init::Sentinel;
use crate::jobs::knowledge::{Action, Evidence, Gain, Situation};
use crate::jobs::profile::Quality;

/// Records farther than this were made on data that has little in common with the input.
const FAR: f64 = 2.5;

fn percent(share: f64) -> String {
    // Nothing short of all is shown as 100%.
    format!("{:.1}%", if share < 1.0 { share.min(0.999) } else { share } * 100.0)
}

fn dirt(situation: Situation) -> String {
    let (nulls, spikes) = (100.0 * (1.0 - situation.completeness), 100.0 * situation.spikes);
    format!("{nulls:.2}% nulls, {spikes:.2}% spikes, continuity {:.2}", situation.continuity)
}

fn points(gain: Gain) -> String {
    format!("{:+.2} ± {:.2}", gain.points, gain.noise)
}

fn names<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    listing(names.into_iter().map(|name| quote(name)), "and")
}

impl Choice<'_> {
    pub(super) fn name(&self) -> String {
        let Some(candidate) = &self.candidate else { return "no action".to_owned() };
        candidate.steps.iter().map(Action::to_string).collect::<Vec<_>>().join("; ")
    }

    fn effect_in_words(&self) -> String {
        let (mended, spoiled) = (counted(self.effect.mended, "spike"), counted(self.effect.spoiled, "sound cell"));
        format!("mends {mended}, spoils {spoiled} and nudges {}", HumanCount(self.effect.nudged as u64))
    }
}

impl Suggestion<'_> {
    pub fn page(&self) -> String {
        let paragraphs = [self.findings(), self.columns(), self.ranking(), self.cautions()];
        let comment = |line: &String| format!("# {line}").trim_end().to_owned() + "\n";
        let comments = paragraphs.iter().filter(|lines| !lines.is_empty());
        let comments: Vec<String> = comments.map(|lines| lines.iter().map(comment).collect()).collect();
        format!("{}\n{}", comments.join("#\n"), self.scenario())
    }

    pub(super) fn scenario(&self) -> String {
        let block = self.blocks.source("suggested", self.choices[0].candidate.as_ref());
        let source = format!("{}\n{block}", self.reading.declarations);
        syntax::format(&source).unwrap_or(source)
    }

    /// The dimensions that fall short, the weakest first.
    pub(super) fn weakest(&self) -> Vec<(&'static str, f64)> {
        let shares = Quality::NAMES.into_iter().zip(self.profile.quality.iter().flat_map(Quality::shares));
        let mut weak: Vec<_> = shares.filter_map(|(name, share)| Some((name, share.filter(|&it| it < 1.0)?))).collect();
        weak.sort_by(|a, b| a.1.total_cmp(&b.1));
        weak
    }

    fn findings(&self) -> Vec<String> {
        let (task, rows) = (&self.subject.task, self.profile.rows);
        let verb = if task.goal == Goal::Predict { "predict" } else { "classify" };
        let inputs = listing(self.profile.inputs.iter().map(|name| harmless(name, 200)), "and");
        let weakest: Vec<_> =
            self.weakest().iter().map(|(name, share)| format!("{name} {}", percent(*share))).collect();
        let sampled = (self.sampled_rows as u64) < rows - self.profile.bad_rows;
        let sample = if sampled { format!(", in {}", counted(self.sampled_rows, "row")) } else { String::new() };
        vec![
            format!(
                "{inputs}: {}, to {verb} {} with {}.",
                counted(rows as usize, "row"),
                quote(&self.subject.target),
                task.model
            ),
            format!("Weakest dimensions: {}.", if weakest.is_empty() { "none".to_owned() } else { weakest.join(", ") }),
            format!("{}: {}{sample}.", counted(task.features.len(), "feature"), dirt(self.situation)),
        ]
    }

    /// Which are dirty, and which are spared.
    fn columns(&self) -> Vec<String> {
        let with_counts = |title: &str, count: &dyn Fn(&Dirt) -> usize| {
            let dirty: Vec<_> = self.dirt.iter().filter(|feature| count(feature) > 0).collect();
            let shown = dirty.iter().map(|it| format!("{} ({})", quote(&it.name), HumanCount(count(it) as u64)));
            (!dirty.is_empty()).then(|| format!("{title} in {}.", listing(shown, "and")))
        };
        let spikes = with_counts("Spikes", &|feature| feature.spikes);
        let gaps = with_counts("Nulls", &|feature| if feature.has_gaps() { feature.nulls } else { 0 });
        let spared: Vec<_> = self.dirt.iter().filter(|it| !it.has_spikes() && !it.has_gaps()).collect();
        let spared = (!spared.is_empty()).then(|| format!("Spared: {}.", names(spared.iter().map(|it| &it.name))));
        let sentinels = self.reading.sentinels.iter().map(|sentinel| self.sentinel_line(sentinel));
        sentinels.chain(spikes).chain(gaps).chain(spared).collect()
    }

    fn sentinel_line(&self, sentinel: &Sentinel) -> String {
        let Sentinel { value, count, columns, real_in } = sentinel;
        let outcome = match real_in {
            _ if self.reading.takes_for_null(sentinel) => "It is read as null.".to_owned(),
            Some(name) => format!("It stays, as it looks real in {}.", quote(name)),
            None => "It stays, as your `nulls` lacks it.".to_owned(),
        };
        format!("Sentinel {value} in {} ({}). {outcome}", names(columns), HumanCount(*count))
    }

    fn ranking(&self) -> Vec<String> {
        let metric = self.subject.metric();
        let basis = self.verified.as_ref().map_or("on similar data".to_owned(), |it| {
            let windows = counted(it.windows_per_run, "window");
            format!("on this input, in {} runs of {windows} of {} rows", it.runs, it.window_rows)
        });
        let mut lines = vec![
            format!("Ranked by the gain over no action {basis}."),
            "Gains are in hundredths of the score, ± their noise between seeds. Only a gain above its noise counts."
                .into(),
        ];
        lines.push("Scores count all test rows, also those that a step drops. Models read a null as the mean.".into());
        let mut cited: Vec<Evidence<'_>> = Vec::new();
        for (choice, rank) in self.choices.iter().zip(1..) {
            let score = choice.measured.map(|it| format!("{metric} {:.4}", it.full_score));
            let acts = choice.candidate.is_some();
            let measured = choice.measured.filter(|_| acts).map(|it| format!("gain {}", points(it.gain)));
            let expected = acts.then(|| format!("expected gain {}", points(choice.expected())));
            let kept = choice.measured.map(|it| it.predicted).filter(|&share| share < 1.0);
            let kept = kept.map(|share| format!("keeps {} of the rows", percent(share)));
            let figures = [score, measured, kept, expected].into_iter().flatten().collect::<Vec<_>>().join(", ");
            lines.extend([String::new(), format!("{rank}. {}", choice.name())]);
            lines.extend((!figures.is_empty()).then(|| format!("   {figures}")));
            lines.extend((choice.effect.mended > 0).then(|| format!("   {}", choice.effect_in_words())));
            for evidence in choice.candidate.iter().flat_map(|candidate| &candidate.evidence) {
                let Evidence { record, outcome, .. } = *evidence;
                let known = cited.iter().position(|other| std::ptr::eq(other.record, record));
                cited.extend(known.is_none().then_some(*evidence));
                let mark = known.map_or(cited.len(), |at| at + 1);
                let (before, after) = (record.no_action, outcome.full_score);
                let kept = (outcome.predicted < 1.0).then(|| format!(", kept {}", percent(outcome.predicted)));
                let figures = format!("{before:.4} → {after:.4}, clean {:.4}", record.clean);
                lines.push(format!("   [{mark}] {figures}{}", kept.unwrap_or_default()));
            }
        }
        lines.extend((!cited.is_empty()).then(String::new));
        for (Evidence { record, .. }, mark) in cited.iter().zip(1..) {
            let origin = [&record.data, &record.experiment, &record.level, &record.model];
            let origin: Vec<_> = origin.iter().filter(|it| !it.is_empty()).map(|it| harmless(it, 60)).collect();
            lines.push(format!("[{mark}] {}: {}", origin.join(", "), dirt(record.situation)));
        }
        lines
    }

    pub(super) fn cautions(&self) -> Vec<String> {
        let evidence = self.choices.iter().flat_map(|choice| &choice.candidate).flat_map(|it| &it.evidence);
        let nearest = evidence.map(|evidence| evidence.distance).reduce(f64::min);
        let is_dirty = self.dirt.iter().any(|feature| feature.has_spikes() || feature.has_gaps());
        let (bad_rows, counters) = (self.profile.bad_rows, &self.subject.counters);
        let counters = (!counters.is_empty()).then(|| names(counters));
        [
            (!is_dirty).then(|| "No feature has spikes, or nulls to fill.".to_owned()),
            (is_dirty && nearest.is_none() && self.harmful.is_empty())
                .then(|| "No record has steps that fit these columns.".to_owned()),
            (nearest.is_some_and(|nearest| nearest > FAR) && self.verified.is_none())
                .then(|| "No record is close to this input. --verify tries the candidates on it.".to_owned()),
            (nearest.is_some() && self.choices[0].candidate.is_none())
                .then(|| "No action comes first, as no candidate gains more than its noise.".to_owned()),
            self.harmful.first().map(|best| {
                let count = counted(self.harmful.len(), "candidate");
                format!("Left out as harmful: {count}. The best, `{}`, {}.", best.name(), best.effect_in_words())
            }),
            (self.set_aside > 0).then(|| {
                let reason = "as scores of version 1 or with `lookahead` mean something else";
                format!("Set aside, {reason}: {}. A new experiment replaces them.", counted(self.set_aside, "record"))
            }),
            counters.map(|names| format!("Left out, as they only count the rows: {names}.")),
            (bad_rows > 0).then(|| {
                format!("`pol clean` needs --on-bad-row pass or skip, for {}.", counted(bad_rows as usize, "bad row"))
            }),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

//! A suggestion as a scenario that runs, with the evidence in its comments.

use super::{Choice, Suggestion};
use crate::check::listing;
use crate::check::recipe::Goal;
use crate::fault::{harmless, quote};
use crate::knowledge::{Action, Evidence, Situation};
use crate::profile::Quality;
use crate::run::counted;
use crate::syntax;

/// Records farther than this were made on data that has little in common with the input.
const FAR: f64 = 2.5;

/// The seeds of the built-in records often differ by this many percent.
const SLIGHT: f64 = 1.0;

fn percent(share: f64) -> String {
    // Nothing short of all is shown as 100%.
    format!("{:.1}%", if share < 1.0 { share.min(0.999) } else { share } * 100.0)
}

fn dirt(situation: Situation) -> String {
    let (nulls, spikes) = (100.0 * (1.0 - situation.completeness), 100.0 * situation.spikes);
    format!("{nulls:.2}% nulls, {spikes:.2}% spikes, continuity {:.2}", situation.continuity)
}

impl Choice<'_> {
    pub(super) fn name(&self) -> String {
        let Some(candidate) = &self.candidate else { return "no action".to_owned() };
        candidate.steps.iter().map(Action::to_string).collect::<Vec<_>>().join("; ")
    }
}

impl Suggestion<'_> {
    pub fn page(&self) -> String {
        let paragraphs = [self.findings(), self.ranking(), self.cautions()];
        let comment = |line: &String| format!("# {line}").trim_end().to_owned() + "\n";
        let comments = paragraphs.iter().filter(|lines| !lines.is_empty());
        let comments: Vec<String> = comments.map(|lines| lines.iter().map(comment).collect()).collect();
        format!("{}\n{}", comments.join("#\n"), self.scenario())
    }

    pub(super) fn scenario(&self) -> String {
        let block = self.blocks.source("suggested", self.choices[0].candidate.as_ref());
        let source = format!("{}\n{block}", self.declarations);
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

    fn ranking(&self) -> Vec<String> {
        let metric = self.subject.metric();
        let mut lines = vec![match &self.verified {
            None => "Ranked by the gain over no action on similar data, in percent of the score on clean data.".into(),
            Some(it) => {
                format!(
                    "Ranked by {metric} on this input, in {} of {} rows.",
                    counted(it.windows, "window"),
                    it.window_rows
                )
            }
        }];
        lines.push("Scores count all test rows, also those that a step drops. Models read a null as the mean.".into());
        let mut cited: Vec<Evidence<'_>> = Vec::new();
        for (choice, rank) in self.choices.iter().zip(1..) {
            let measured = choice.full_score().map(|score| format!("{metric} {score:.4}"));
            let expected = choice.candidate.as_ref().map(|it| format!("expected gain {:+.2}%", it.gain));
            let kept = choice.score.and_then(|score| score.predicted).filter(|&share| share < 1.0);
            let kept = kept.map(|share| format!("keeps {} of the rows", percent(share)));
            let figures = measured.into_iter().chain(kept).chain(expected).collect::<Vec<_>>().join(", ");
            lines.extend([String::new(), format!("{rank}. {}", choice.name())]);
            lines.extend((!figures.is_empty()).then(|| format!("   {figures}")));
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
        let is_slight = self.choices[0].candidate.as_ref().is_some_and(|best| best.gain < SLIGHT);
        let (bad_rows, counters) = (self.profile.bad_rows, &self.subject.counters);
        let counters = (!counters.is_empty()).then(|| listing(counters.iter().map(|name| quote(name)), "and"));
        [
            nearest.is_none().then(|| "No record has steps that fit these columns.".to_owned()),
            (nearest.is_some_and(|nearest| nearest > FAR) && self.verified.is_none())
                .then(|| "No record is close to this input. --verify tries the candidates on it.".to_owned()),
            (is_slight && self.verified.is_none())
                .then(|| format!("A gain under {SLIGHT}% may be chance, so no action may do as well.")),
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

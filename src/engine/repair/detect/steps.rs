//! When a key's row is judged: at once, with its window, or when the rows after it have come.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::band::Band;
use super::flagger::Flagger;
use super::half_space::{HalfSpaceTrees, Shape};
use super::hampel::Surroundings;
use super::robust::RobustMoments;
use crate::engine::repair::clock::Windowing;
use crate::engine::repair::keyed::{KeyedStep, Place, Queue};

pub struct Zscore<'a> {
    pub flagger: Flagger<'a>,
    pub threshold: f64,
}

impl KeyedStep for Zscore<'_> {
    type State = Vec<RobustMoments>;

    fn start(&self) -> Self::State {
        vec![RobustMoments::default(); self.flagger.setting.columns.len()]
    }

    fn process(&self, seen: &mut Self::State, place: Place, queue: &mut Queue) {
        self.flagger.judge_cells(&mut queue[place], self.threshold, |column, value| {
            let band = seen[column].add(value)?;
            Some(self.flagger.floored(band, &seen[column].recent, value, self.threshold))
        });
    }
}

pub struct HalfSpace<'a> {
    pub flagger: Flagger<'a>,
    pub shape: Shape,
}

impl KeyedStep for HalfSpace<'_> {
    type State = HalfSpaceTrees;

    fn start(&self) -> HalfSpaceTrees {
        HalfSpaceTrees::new(self.shape, self.flagger.setting.columns.len())
    }

    fn process(&self, forest: &mut HalfSpaceTrees, place: Place, queue: &mut Queue) {
        let (row, threshold) = (&mut queue[place], forest.threshold());
        if let Some(score) = forest.score_and_learn(self.flagger.numbers(row)) {
            self.flagger.judge_row(row, score, threshold);
        }
    }
}

/// What a detector has learnt from one window.
pub enum Findings {
    Nothing,
    Cells { bands: Vec<Option<Band>>, reach: f64 },
    Rows { scores: Vec<f64>, threshold: f64 },
}

impl Findings {
    /// For each of a window's last rows, whether a cell lies outside its band. Columns tell that sooner than rows do.
    fn suspects(&self, window: &[&[f64]], rows: usize) -> Vec<bool> {
        let mut suspects = vec![false; rows];
        let Self::Cells { bands, reach } = self else { return suspects };
        for (band, column) in bands.iter().zip(window).filter_map(|(band, column)| Some(((*band)?, column))) {
            for (is_suspect, &value) in suspects.iter_mut().zip(&column[column.len() - rows..]) {
                *is_suspect |= band.excludes(value, *reach);
            }
        }
        suspects
    }
}

/// Takes a window's rows by column, and how many of the first to learn from.
pub type Fit = Box<dyn Fn(&[&[f64]], usize) -> Findings>;

/// A row is judged by the first window that holds it. The last window is the key's last rows, so it is a full one.
/// Without look-ahead, the rows of each slide are judged by the window before them.
pub struct Windowed<'a> {
    pub flagger: Flagger<'a>,
    pub fit: Fit,
}

#[derive(Serialize, Deserialize)]
pub struct RecentRows {
    columns: Vec<VecDeque<f64>>,
    until_full: usize,
    waiting: Vec<Place>,
    looks_ahead: bool,
}

impl KeyedStep for Windowed<'_> {
    type State = RecentRows;

    fn start(&self) -> RecentRows {
        let columns = vec![VecDeque::new(); self.flagger.setting.columns.len()];
        RecentRows { columns, until_full: self.room(), waiting: Vec::new(), looks_ahead: true }
    }

    fn room(&self) -> usize {
        self.flagger.setting.window.size
    }

    fn process(&self, recent: &mut RecentRows, place: Place, queue: &mut Queue) {
        let window = self.flagger.setting.window;
        for (column, value) in recent.columns.iter_mut().zip(self.flagger.numbers(&queue[place])) {
            if recent.looks_ahead && column.len() == window.size {
                column.pop_front();
            }
            column.push_back(value);
        }
        queue.hold(place);
        recent.waiting.push(place);
        recent.until_full -= 1;
        if recent.until_full == 0 {
            recent.until_full = window.slide;
            self.flush(recent, queue);
        }
    }

    fn flush(&self, recent: &mut RecentRows, queue: &mut Queue) {
        let window: Vec<&[f64]> = recent.columns.iter_mut().map(|column| &*column.make_contiguous()).collect();
        let unseen = if recent.looks_ahead { 0 } else { recent.waiting.len() };
        let findings = (self.fit)(&window, window.first().map_or(0, |column| column.len() - unseen));
        let suspects = findings.suspects(&window, recent.waiting.len());
        for (age, (place, is_suspect)) in recent.waiting.drain(..).zip(suspects).rev().enumerate() {
            let row = &mut queue[place];
            match &findings {
                Findings::Nothing => {}
                Findings::Cells { .. } if !is_suspect && !self.flagger.setting.notes_scores => {}
                Findings::Cells { bands, reach } => self.flagger.judge_cells(row, *reach, |column, _| bands[column]),
                Findings::Rows { scores, threshold } => {
                    self.flagger.judge_row(row, scores[scores.len() - 1 - age], *threshold);
                }
            }
            queue.release(place);
        }
        self.keep_last(recent, self.room(), queue);
    }

    fn windowing(&self) -> Windowing {
        Windowing::Fixed
    }

    fn keep_last(&self, recent: &mut RecentRows, rows: usize, _: &mut Queue) {
        for column in &mut recent.columns {
            column.drain(..column.len().saturating_sub(rows));
        }
    }

    fn stop_looking_ahead(&self, recent: &mut RecentRows) {
        (recent.looks_ahead, recent.until_full) = (false, self.flagger.setting.window.slide);
    }
}

/// A row is judged by those up to `radius` before and after it. Without look-ahead, only by those before.
pub struct Hampel<'a> {
    pub flagger: Flagger<'a>,
    pub radius: usize,
    pub threshold: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Neighbourhood {
    /// How many later rows count.
    after: usize,
    columns: Vec<Surroundings>,
    waiting: VecDeque<Place>,
}

impl Hampel<'_> {
    fn judge_all_but(
        &self,
        newest: usize,
        Neighbourhood { columns, waiting, .. }: &mut Neighbourhood,
        queue: &mut Queue,
    ) {
        while waiting.len() > newest {
            let rows = waiting.len().saturating_add(self.radius);
            columns.iter_mut().for_each(|column| column.keep_last(rows));
            let Some(place) = waiting.pop_front() else { return };
            self.flagger.judge_cells(&mut queue[place], self.threshold, |column, value| {
                let column = &columns[column];
                Some(self.flagger.floored(column.band()?, &column.recent, value, self.threshold))
            });
            queue.release(place);
        }
    }
}

impl KeyedStep for Hampel<'_> {
    type State = Neighbourhood;

    fn start(&self) -> Neighbourhood {
        let columns = vec![Surroundings::default(); self.flagger.setting.columns.len()];
        Neighbourhood { after: self.radius, columns, waiting: VecDeque::new() }
    }

    fn room(&self) -> usize {
        self.radius
    }

    fn process(&self, near: &mut Neighbourhood, place: Place, queue: &mut Queue) {
        near.columns.iter_mut().zip(self.flagger.numbers(&queue[place])).for_each(|(column, value)| column.add(value));
        queue.hold(place);
        near.waiting.push_back(place);
        self.judge_all_but(near.after, near, queue);
    }

    fn flush(&self, near: &mut Neighbourhood, queue: &mut Queue) {
        self.judge_all_but(0, near, queue);
    }

    fn stop_looking_ahead(&self, near: &mut Neighbourhood) {
        near.after = 0;
    }
}

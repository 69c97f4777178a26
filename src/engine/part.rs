//! Runs a machine on a batch that holds the rows of several streams, each with its own state.

use super::{Batch, Machine, State, Stop};
use crate::runtime::{Event, Keys};

impl Machine {
    /// Like [`Machine::run`], for the good `rows` of one stream. Their events follow those that the batch has already.
    ///
    /// Draws must go by id, as the positions of these rows need not be consecutive. `own` is working memory.
    pub fn run_part(&self, batch: &mut Batch, rows: &[u32], own: &mut Batch, state: &mut State) -> Result<(), Stop> {
        own.begin(&self.plan, 1, rows.len());
        let arrays = own.inputs.iter_mut().zip(&batch.inputs).chain([(&mut own.positions, &batch.positions)]);
        for (words, all) in arrays {
            words.iter_mut().zip(rows).for_each(|(word, &row)| *word = all[row as usize]);
        }
        std::mem::swap(&mut own.texts, &mut batch.texts);
        let ran = self.run(own, state);
        std::mem::swap(&mut own.texts, &mut batch.texts);
        ran.map_err(|stop| Stop { row: rows[stop.row] as usize, ..stop })?;

        batch.slots.resize(batch.rows(), Keys::UNSEEN);
        for (at, &row) in rows.iter().enumerate() {
            (batch.times[row as usize], batch.slots[row as usize]) = (own.times[at], own.slots[at]);
        }
        batch.events.extend(own.events.iter().map(|event| Event { row: rows[event.row as usize], ..*event }));
        Ok(())
    }
}

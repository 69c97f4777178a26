//! The parts of the keys' state that have no fixed size. A word of a key's state holds the index of each.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::window::Window;
use super::{Keys, Texts};
use crate::data::table::Word;
use crate::data::time::Folds;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Heap {
    texts: Vec<Vec<u8>>,
    free_texts: Vec<usize>,
    queues: Vec<VecDeque<Word>>,
    windows: Vec<Window>,
    /// With the keys that it has met. It matters only near an hour that comes twice, and is saved at the end of a state.
    #[serde(skip)]
    pub folds: (Folds, Keys),
}

impl Heap {
    /// A word for the same text that outlives the batch.
    pub fn keep_text(&mut self, texts: &Texts, word: Word) -> Word {
        if word & Texts::LONG == 0 {
            return word;
        }
        let index = self.free_texts.pop().unwrap_or_else(|| {
            self.texts.push(Vec::new());
            self.texts.len() - 1
        });
        self.texts[index].clear();
        self.texts[index].extend_from_slice(&texts.bytes(word));
        word & (Texts::LONG | Texts::VERBATIM) | index as Word
    }

    /// A word of this batch for a text that was kept.
    pub fn recall_text(&self, texts: &mut Texts, kept: Word) -> Word {
        Self::text_index(kept).map_or(kept, |index| texts.add_bytes(&self.texts[index]) | kept & Texts::VERBATIM)
    }

    pub fn forget_text(&mut self, kept: Word) {
        self.free_texts.extend(Self::text_index(kept));
    }

    fn text_index(kept: Word) -> Option<usize> {
        (kept & Texts::LONG != 0).then_some((kept & (Texts::VERBATIM - 1)) as usize)
    }

    pub fn new_queue(&mut self) -> Word {
        self.queues.push(VecDeque::new());
        self.queues.len() as Word - 1
    }

    pub fn queue(&mut self, index: Word) -> &mut VecDeque<Word> {
        &mut self.queues[index as usize]
    }

    pub fn new_window(&mut self) -> Word {
        self.windows.push(Window::default());
        self.windows.len() as Word - 1
    }

    pub fn window(&mut self, index: Word) -> &mut Window {
        &mut self.windows[index as usize]
    }
}

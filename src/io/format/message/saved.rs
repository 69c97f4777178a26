//! A chunk of messages as plain data, for a checkpoint.

use serde::{Deserialize, Serialize};

use super::RawMessage;
use crate::error::Fault;
use crate::io::format::{Chunk, Envelopes, Reader};

#[derive(Serialize, Deserialize)]
pub enum SavedChunk {
    Rows { text: Vec<u8>, envelopes: Envelopes },
    Raw(RawMessage),
}

impl SavedChunk {
    /// The chunk must have a row.
    pub fn of(chunk: &dyn Chunk) -> Self {
        if let Some(message) = chunk.downcast::<RawMessage>() {
            return Self::Raw(message.clone());
        }
        let text = chunk.padded()[chunk.stretch(0..chunk.rows())].to_vec();
        Self::Rows { text, envelopes: chunk.envelopes().cloned().unwrap_or_default() }
    }

    /// `name` is the topic's address.
    pub fn restore(self, reader: &dyn Reader, name: &str) -> Result<Box<dyn Chunk>, Fault> {
        let (text, mut envelopes) = match self {
            Self::Raw(message) => return Ok(Box::new(message)),
            Self::Rows { text, envelopes } => (text, envelopes),
        };
        let mut chunk = reader.chunk_to_fill();
        envelopes.name = name.into();
        let reader = reader.of_messages().expect("only messages are saved");
        reader.fetch(&text).map_err(|(row, fault)| fault.at(&envelopes.place(row).unwrap_or_default()))?;
        reader.load(&mut *chunk, &text, &mut envelopes);
        Ok(chunk)
    }
}

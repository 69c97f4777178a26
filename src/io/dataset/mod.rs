//! Folders come in and one stream of chunks goes out, and the other way round.
//!
//! Each file is read and written by its own format's reader and writer, so it keeps its bytes and its types. This layer
//! only maps between the columns of the stream and those of a file, and decides which file a row goes to.

mod chunk;
mod columns;
mod file_map;
mod file_writers;
mod files;
mod hive;
mod joined;
mod names;
mod placement;
mod reader;
mod survey;
mod tree_sink;
mod tree_writer;

pub use reader::FolderReader;

//! A schema registry with Confluent's REST API: its settings come in, and schemas go out.

mod client;
mod http;
mod settings;
mod tls;

pub use client::Client;

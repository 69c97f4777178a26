//! The conversation with an editor: its stages, and which feature answers which request.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types as lsp;
use lsp_types::notification::Notification as _;
use lsp_types::request::{self, Request as _};
use lsp_types::{OneOf, TextDocumentPositionParams, Uri, notification as notice};
use serde_json::{Value, json};

use super::analysis::Analysis;
use super::workspace::Workspace;
use super::{completion, definition, diagnostics, formatting, hover, semantic, signature, symbols};

pub enum Ending {
    Orderly,
    /// With no `shutdown` before it.
    Abrupt,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Uninitialized,
    Serving,
    ShutDown,
}

#[derive(Default)]
struct Server {
    stage: Stage,
    workspace: Workspace,
}

type Answer = Result<Value, (ErrorCode, String)>;

pub fn serve(input: impl Read + Send + 'static, mut output: impl Write) -> io::Result<Ending> {
    let (sender, consumer) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        let mut input = BufReader::new(input);
        let messages = std::iter::from_fn(|| Message::read(&mut input).transpose());
        let is_open = |read: &io::Result<_>| !read.as_ref().is_err_and(|cause| cause.kind() != ErrorKind::InvalidData);
        messages.take_while(is_open).try_for_each(|message| sender.send(message).ok())
    })?;
    let mut server = Server::default();
    loop {
        // Diagnostics wait for a pause, so that a burst of keystrokes is checked once.
        let mut next = consumer.try_recv().ok();
        while next.is_none()
            && let Some(uri) = server.workspace.next_unreported()
        {
            let report = catch_panic(|| diagnostics::report(&mut server.workspace, &uri));
            report.map_or(Ok(()), |report| notify::<notice::PublishDiagnostics>(report, &mut output))?;
            next = consumer.try_recv().ok();
        }
        match next.or_else(|| consumer.recv().ok()) {
            None => break,
            Some(Err(_)) => warn("pol ignored a message that it cannot read".to_owned(), &mut output)?,
            Some(Ok(Message::Request(request))) => Message::from(server.respond(request)).write(&mut output)?,
            Some(Ok(Message::Notification(note))) if note.method == notice::Exit::METHOD => break,
            Some(Ok(Message::Notification(note))) if server.stage == Stage::Serving => {
                if let Some(Err(cause)) = catch_panic(|| server.handle_notification(&note)) {
                    warn(format!("pol ignored a malformed {}: {cause}", note.method), &mut output)?;
                }
            }
            Some(Ok(_)) => {}
        }
    }
    Ok(if server.stage == Stage::ShutDown { Ending::Orderly } else { Ending::Abrupt })
}

/// A bug costs one answer and not the session. The panic hook has reported it.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn notify<N: notice::Notification>(params: N::Params, output: &mut impl Write) -> io::Result<()> {
    Message::from(Notification::new(N::METHOD.to_owned(), params)).write(output)
}

fn warn(message: String, output: &mut impl Write) -> io::Result<()> {
    notify::<notice::LogMessage>(lsp::LogMessageParams { typ: lsp::MessageType::WARNING, message }, output)
}

/// Answers a request of the kind `R`.
fn answer<R: request::Request>(params: Value, feature: impl FnOnce(R::Params) -> R::Result) -> Answer {
    let params = serde_json::from_value(params).map_err(|cause| (ErrorCode::InvalidParams, cause.to_string()))?;
    Ok(json!(feature(params)))
}

impl Server {
    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = catch_panic(|| match (self.stage, method.as_str()) {
            (Stage::Uninitialized, request::Initialize::METHOD) => {
                self.stage = Stage::Serving;
                let info = lsp::ServerInfo { name: "pol".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
                Ok(json!(lsp::InitializeResult { capabilities: capabilities(), server_info: Some(info) }))
            }
            (Stage::Uninitialized, _) => Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".to_owned())),
            (Stage::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server has shut down".to_owned())),
            (_, request::Initialize::METHOD) => Err((ErrorCode::InvalidRequest, "`initialize` comes once".to_owned())),
            (_, request::Shutdown::METHOD) => {
                *self = Self { stage: Stage::ShutDown, ..Self::default() };
                Ok(Value::Null)
            }
            _ => self.feature(&method, params),
        });
        match answer.unwrap_or_else(|| Err((ErrorCode::InternalError, "pol has a bug; please report it".to_owned()))) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    fn feature(&mut self, method: &str, params: Value) -> Answer {
        use request::*;
        match method {
            Completion::METHOD => answer::<Completion>(params, |params| {
                self.at(&params.text_document_position, completion::at).map(Into::into)
            }),
            HoverRequest::METHOD => {
                answer::<HoverRequest>(params, |params| self.at(&params.text_document_position_params, hover::at))
            }
            SignatureHelpRequest::METHOD => answer::<SignatureHelpRequest>(params, |params| {
                self.at(&params.text_document_position_params, signature::at)
            }),
            GotoDefinition::METHOD => answer::<GotoDefinition>(params, |params| {
                self.at(&params.text_document_position_params, definition::at).map(Into::into)
            }),
            CodeActionRequest::METHOD => answer::<CodeActionRequest>(params, |params| {
                self.on(&params.text_document.uri, |analysis| Some(diagnostics::fixes(analysis, &params)))
            }),
            Formatting::METHOD => answer::<Formatting>(params, |params| {
                self.on(&params.text_document.uri, |analysis| formatting::edits(&analysis.text))
            }),
            SemanticTokensFullRequest::METHOD => answer::<SemanticTokensFullRequest>(params, |params| {
                self.on(&params.text_document.uri, |analysis| Some(semantic::tokens(analysis).into()))
            }),
            DocumentSymbolRequest::METHOD => answer::<DocumentSymbolRequest>(params, |params| {
                self.on(&params.text_document.uri, |analysis| Some(symbols::outline(&analysis.text).into()))
            }),
            _ => Err((ErrorCode::MethodNotFound, format!("pol does not answer {method}"))),
        }
    }

    /// Nothing for a document that is not open.
    fn on<T>(&mut self, uri: &Uri, feature: impl FnOnce(&Analysis) -> Option<T>) -> Option<T> {
        feature(&*self.workspace.analysis(uri)?)
    }

    fn at<T>(&mut self, place: &TextDocumentPositionParams, feature: fn(&Analysis, usize) -> Option<T>) -> Option<T> {
        self.on(&place.text_document.uri, |analysis| feature(analysis, analysis.text.offset(place.position)))
    }

    fn handle_notification(&mut self, note: &Notification) -> serde_json::Result<()> {
        use notice::*;
        use serde::Deserialize;
        match note.method.as_str() {
            DidOpenTextDocument::METHOD => self.workspace.open(Deserialize::deserialize(&note.params)?),
            DidChangeTextDocument::METHOD => self.workspace.change(Deserialize::deserialize(&note.params)?),
            DidCloseTextDocument::METHOD => self.workspace.close(Deserialize::deserialize(&note.params)?),
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => self.workspace.outdate(|_| true),
            _ => {}
        }
        Ok(())
    }
}

fn capabilities() -> lsp::ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    // Scenarios are small, and with whole texts a lost message cannot leave the two sides out of step.
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let semantic_tokens = lsp::SemanticTokensOptions {
        legend: semantic::legend(),
        full: Some(lsp::SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    lsp::ServerCapabilities {
        position_encoding: Some(lsp::PositionEncodingKind::UTF16),
        text_document_sync: Some(sync.into()),
        completion_provider: Some(lsp::CompletionOptions {
            trigger_characters: characters("$@`\""),
            ..Default::default()
        }),
        hover_provider: Some(true.into()),
        signature_help_provider: Some(lsp::SignatureHelpOptions {
            trigger_characters: characters("(,"),
            ..Default::default()
        }),
        definition_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(true.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(semantic_tokens.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

//! The conversation with an editor: its stages, and which feature answers which request.

use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types as lsp;
use lsp_types::notification::Notification as _;
use lsp_types::request::{self, Request as _};
use lsp_types::{OneOf, TextDocumentPositionParams, Uri, notification as notice};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::analysis::Analysis;
use super::client::{self, Client};
use super::hints::Hints;
use super::hits::Hits;
use super::references::Search;
use super::spellings::Spellings;
use super::workspace::Workspace;
use super::{completion, definition, diagnostics, fixes, formatting, hover, rename, semantic, signature, symbols};
use crate::error::Fault;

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

struct Server {
    stage: Stage,
    client: Client,
    workspace: Workspace,
    hints: Hints,
    /// What is yet to be sent.
    outbox: Vec<Message>,
    /// Counts its own requests.
    requests: i32,
}

enum Event {
    Message(Message),
    Unreadable,
    Counted(Option<Hits>),
    EndOfInput,
}

type Answer = Result<Value, (ErrorCode, String)>;

pub fn serve(input: impl Read + Send + 'static, mut output: impl Write) -> io::Result<Ending> {
    let (sender, events) = mpsc::channel();
    let counted = sender.clone();
    std::thread::Builder::new().spawn(move || {
        let mut input = BufReader::new(input);
        let messages = std::iter::from_fn(|| Message::read(&mut input).transpose());
        let is_open = |read: &io::Result<_>| !read.as_ref().is_err_and(|cause| cause.kind() != ErrorKind::InvalidData);
        let events = messages.take_while(is_open).map(|read| read.map_or(Event::Unreadable, Event::Message));
        events.chain([Event::EndOfInput]).try_for_each(|event| sender.send(event).ok())
    })?;
    let mut server = Server {
        stage: Stage::default(),
        client: Client::default(),
        workspace: Workspace::default(),
        hints: Hints::new(Arc::new(move |hits| _ = counted.send(Event::Counted(hits)))),
        outbox: Vec::new(),
        requests: 0,
    };
    let (mut spellings, mut is_idle) = (Spellings::default(), true);
    loop {
        let event = if is_idle { events.recv().ok() } else { events.try_recv().ok() };
        // Diagnostics and hints wait for a pause, so that a burst of keystrokes is checked once.
        is_idle = event.is_none() && !server.catch_up();
        match event {
            None => {}
            Some(Event::EndOfInput) => break,
            Some(Event::Unreadable) => server.warn("pol ignored a message that it cannot read".to_owned()),
            Some(Event::Counted(hits)) => server.hints.finish(hits),
            Some(Event::Message(Message::Notification(note))) if note.method == notice::Exit::METHOD => break,
            Some(Event::Message(mut message)) => {
                spellings.receive(&mut message);
                server.receive(message);
            }
        }
        for mut message in server.outbox.drain(..) {
            spellings.restore(&mut message);
            message.write(&mut output)?;
        }
    }
    Ok(if server.stage == Stage::ShutDown { Ending::Orderly } else { Ending::Abrupt })
}

/// A bug costs one answer and not the session. The panic hook has reported it.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn read<T: DeserializeOwned>(params: Value) -> Result<T, (ErrorCode, String)> {
    serde_json::from_value(params).map_err(|cause| (ErrorCode::InvalidParams, cause.to_string()))
}

/// Answers a request of the kind `R`.
fn answer<R: request::Request>(params: Value, feature: impl FnOnce(R::Params) -> R::Result) -> Answer {
    attempt::<R>(params, |params| Ok(feature(params)))
}

/// Answers a request that may be refused. The editor shows the reason.
fn attempt<R: request::Request>(params: Value, feature: impl FnOnce(R::Params) -> Result<R::Result, Fault>) -> Answer {
    let reason = |fault: Fault| [fault.message].into_iter().chain(fault.help).collect::<Vec<_>>().join("; ");
    feature(read(params)?).map(|result| json!(result)).map_err(|fault| (ErrorCode::RequestFailed, reason(fault)))
}

impl Server {
    fn notify<N: notice::Notification>(&mut self, params: N::Params) {
        self.outbox.push(Notification::new(N::METHOD.to_owned(), params).into());
    }

    fn warn(&mut self, message: String) {
        self.notify::<notice::LogMessage>(lsp::LogMessageParams { typ: lsp::MessageType::WARNING, message });
    }

    /// Does one piece of the work that waits for a pause, and says whether there may be more.
    fn catch_up(&mut self) -> bool {
        let Some(uri) = self.workspace.next_unreported() else {
            let responses = catch_panic(|| self.hints.advance(&mut self.workspace));
            self.outbox.extend(responses.into_iter().flatten().map(Message::from));
            return false;
        };
        if let Some(report) = catch_panic(|| diagnostics::report(&mut self.workspace, &uri)) {
            self.notify::<notice::PublishDiagnostics>(report);
        }
        if self.hints.outdate(&uri, &self.workspace) && self.client.refreshes_hints {
            self.requests += 1;
            let method = request::InlayHintRefreshRequest::METHOD.to_owned();
            self.outbox.push(Request::new(self.requests.into(), method, ()).into());
        }
        true
    }

    fn receive(&mut self, message: Message) {
        match message {
            Message::Request(Request { id, method, params })
                if self.stage == Stage::Serving && method == request::InlayHintRequest::METHOD =>
            {
                match read(params) {
                    Ok(params) => self.hints.ask(id, params, &self.workspace),
                    Err((code, message)) => self.outbox.push(Response::new_err(id, code as i32, message).into()),
                }
            }
            Message::Request(request) => {
                let response = self.respond(request);
                self.outbox.push(response.into());
            }
            Message::Notification(note) if self.stage == Stage::Serving => {
                if let Some(Err(cause)) = catch_panic(|| self.handle_notification(&note)) {
                    self.warn(format!("pol ignored a malformed {}: {cause}", note.method));
                }
            }
            _ => {}
        }
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = catch_panic(|| match (self.stage, method.as_str()) {
            (Stage::Uninitialized, request::Initialize::METHOD) => {
                self.stage = Stage::Serving;
                (self.client, self.workspace.roots) = (Client::new(&params), client::roots(&params));
                let info = lsp::ServerInfo { name: "pol".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
                Ok(json!(lsp::InitializeResult { capabilities: capabilities(), server_info: Some(info) }))
            }
            (Stage::Uninitialized, _) => Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".to_owned())),
            (Stage::ShutDown, _) => Err((ErrorCode::InvalidRequest, "the server has shut down".to_owned())),
            (_, request::Initialize::METHOD) => Err((ErrorCode::InvalidRequest, "`initialize` comes once".to_owned())),
            (_, request::Shutdown::METHOD) => {
                (self.stage, self.workspace) = (Stage::ShutDown, Workspace::default());
                // Requests for hints that still wait are answered first.
                self.catch_up();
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
            References::METHOD => attempt::<References>(params, |params| {
                let search = self.search(&params.text_document_position)?;
                Ok(search.map(|search| search.locations(&self.workspace, params.context.include_declaration)))
            }),
            PrepareRenameRequest::METHOD => attempt::<PrepareRenameRequest>(params, |place| {
                self.at(&place, |analysis, offset| rename::prepare(analysis, offset).transpose()).transpose()
            }),
            Rename::METHOD => attempt::<Rename>(params, |params| self.rename(&params)),
            CodeActionRequest::METHOD => answer::<CodeActionRequest>(params, |params| {
                self.on(&params.text_document.uri, |analysis| Some(fixes::at(analysis, &params)))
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

    fn search(&mut self, place: &TextDocumentPositionParams) -> Result<Option<Search>, Fault> {
        let Some(analysis) = self.workspace.fresh_analysis(&place.text_document.uri) else { return Ok(None) };
        let offset = analysis.text.offset(place.position);
        Search::at(&self.workspace, analysis, offset)
    }

    fn rename(&mut self, params: &lsp::RenameParams) -> Result<Option<lsp::WorkspaceEdit>, Fault> {
        let place = &params.text_document_position;
        // Not every editor asks this first.
        self.at(place, |analysis, offset| rename::prepare(analysis, offset).err()).map_or(Ok(()), Err)?;
        let Some(search) = self.search(place)? else { return Ok(None) };
        let renaming = rename::to(&params.new_name, &search, &self.workspace, &self.client)?;
        if let Some(message) = renaming.warning {
            self.notify::<notice::ShowMessage>(lsp::ShowMessageParams { typ: lsp::MessageType::WARNING, message });
        }
        Ok(Some(renaming.edit))
    }

    fn handle_notification(&mut self, note: &Notification) -> serde_json::Result<()> {
        use notice::*;
        use serde::Deserialize;
        match note.method.as_str() {
            DidOpenTextDocument::METHOD => self.workspace.open(Deserialize::deserialize(&note.params)?),
            DidChangeTextDocument::METHOD => self.workspace.change(Deserialize::deserialize(&note.params)?),
            DidCloseTextDocument::METHOD => self.workspace.close(Deserialize::deserialize(&note.params)?),
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => self.workspace.outdate(|_| true),
            DidChangeWorkspaceFolders::METHOD => {
                let [added, removed] = ["added", "removed"].map(|list| client::folders(&note.params["event"][list]));
                removed.for_each(|folder| self.workspace.roots.retain(|root| *root != folder));
                self.workspace.roots.extend(added);
            }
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
    let folders = lsp::WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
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
        references_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(lsp::RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        inlay_hint_provider: Some(OneOf::Left(true)),
        workspace: Some(lsp::WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }),
        code_action_provider: Some(true.into()),
        document_formatting_provider: Some(OneOf::Left(true)),
        semantic_tokens_provider: Some(semantic_tokens.into()),
        document_symbol_provider: Some(OneOf::Left(true)),
        ..Default::default()
    }
}

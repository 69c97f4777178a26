//! The pages of `pol profile`: a report when the input ends, and a dashboard while it runs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use super::claims::Claims;
use super::console;
use crate::error::Fault;
use crate::io::bytes::is_interrupted;
use crate::io::connector::Staged;
use crate::io::format::Outlet;
use crate::jobs::profile::{Alerts, KeyFigures, Listener, Profile, Window, Windowing};
use crate::pipeline::lock;
use crate::report::ProfilePage;
use crate::report::metrics::{self, Metrics};
use crate::report::serve::{Resource, Shown, serve};

const SNAPSHOT_INTERVAL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
#[command(next_help_heading = "Pages")]
pub struct Pages {
    /// Write the profile as one HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Serve a live dashboard and /metrics on 127.0.0.1, until Ctrl-C. The port is 7650 if left out; 0 is any free one
    #[arg(long, value_name = "PORT", num_args = 0..=1, default_missing_value = "7650", value_parser = port)]
    serve: Option<u16>,
}

fn port(text: &str) -> Result<u16, &'static str> {
    text.parse().map_err(|_| "a port is a number up to 65535; an input goes before --serve")
}

impl Pages {
    pub fn are_wanted(&self) -> bool {
        self.report.is_some() || self.serve.is_some()
    }

    /// Claims the file and the port before any input is read.
    pub fn open<P>(&self, mut claims: Claims, printer: P, alerts: &Alerts) -> Result<Dashboard<P>, Fault> {
        let mut staged = Staged::default();
        let report = self.report.as_deref().map(|path| create(&mut staged, path, &mut claims)).transpose()?;
        let server = self.serve.map(|port| Server::start(port, alerts)).transpose()?;
        Ok(Dashboard { printer, page: self.are_wanted().then(ProfilePage::default), report, staged, server })
    }
}

fn create(staged: &mut Staged, path: &Path, claims: &mut Claims) -> Result<Outlet, Fault> {
    if path == Path::new("-") {
        return Err(Fault::new("--report takes a file, as the figures go to standard output").in_usage());
    }
    claims.claim("--report", path)?;
    staged.create(path)
}

/// Listens to a profile, and hands each window on to the printer.
pub struct Dashboard<P> {
    printer: P,
    page: Option<ProfilePage>,
    report: Option<Outlet>,
    staged: Staged,
    server: Option<Server>,
}

impl<P> Dashboard<P> {
    /// Writes the report, lets the printer finish, and then serves the last figures for as long as they are wanted.
    pub fn end<T>(self, profile: &Profile, finish: impl FnOnce(P) -> Result<T, Fault>) -> Result<T, Fault> {
        let Self { printer, page, report, staged, server } = self;
        let Some(mut page) = page else { return finish(printer) };
        page.end(profile);
        if let Some(mut report) = report {
            report.put(page.saved_page().as_bytes())?;
            report.finish()?;
        }
        staged.commit()?;
        server.iter().for_each(|server| server.publish(&page, profile, true));
        let outcome = finish(printer)?;
        server.into_iter().for_each(Server::linger);
        Ok(outcome)
    }
}

impl<P: Listener> Listener for Dashboard<P> {
    fn window(&mut self, window: &Window) -> Result<(), Fault> {
        self.window_with_keys(window, &window.keys)
    }

    fn window_with_keys(&mut self, window: &Window, keys: &[KeyFigures]) -> Result<(), Fault> {
        self.page.iter_mut().for_each(|page| page.add(window, keys));
        self.server.iter().for_each(|server| lock(&server.metrics).add(window));
        self.printer.window(window)
    }

    fn wants_keys(&self) -> bool {
        self.page.is_some()
    }

    fn begin(&mut self, windowing: Windowing) {
        self.page.iter_mut().for_each(|page| page.begin(&windowing));
    }

    fn snapshot_interval(&self) -> Option<Duration> {
        self.server.is_some().then_some(SNAPSHOT_INTERVAL)
    }

    fn snapshot(&mut self, profile: Profile) {
        if let Some((page, server)) = self.page.as_mut().zip(self.server.as_ref()) {
            page.update(&profile);
            server.publish(page, &profile, false);
        }
    }
}

struct Server {
    address: String,
    shown: Arc<Shown<ProfilePage>>,
    metrics: Arc<Mutex<Metrics>>,
}

impl Server {
    fn start(port: u16, alerts: &Alerts) -> Result<Self, Fault> {
        let shown = Arc::new(Shown::new(ProfilePage::default()));
        let metrics = Arc::new(Mutex::new(Metrics::new(alerts.clone())));
        let (source, figures) = (Arc::clone(&shown), Arc::clone(&metrics));
        let address = serve(port, move |request| {
            let (page, revision) = source.latest();
            match request.path.as_str() {
                "/" => Some(Resource::html(page.live_page(&revision))),
                "/data.json" => Some(Resource::json(&page.live_data(&revision))),
                "/revision" => Some(source.next_revision(request)),
                "/metrics" => Some(Resource { media_type: metrics::MEDIA_TYPE, body: lock(&figures).text() }),
                _ => None,
            }
        })
        .map_err(|fault| fault.help("name another with `--serve PORT`, or take any free one with `--serve 0`"))?;
        console::say(&format!("The dashboard is at {address}\n"));
        Ok(Self { address, shown, metrics })
    }

    fn publish(&self, page: &ProfilePage, profile: &Profile, has_ended: bool) {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        lock(&self.metrics).update(profile, now.as_secs_f64(), has_ended);
        self.shown.publish(page.clone());
    }

    /// Goes on until an interrupt, unless it was one that ended the input.
    fn linger(self) {
        if !is_interrupted() {
            console::say(&format!("The input has ended. The dashboard stays at {} until Ctrl-C.\n", self.address));
        }
        while !is_interrupted() {
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

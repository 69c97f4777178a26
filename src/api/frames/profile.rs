//! `pol profile` on record batches in memory.

pub use crate::jobs::profile::{Extent, Options as ProfileOptions};

use super::Table;
use super::tables::Warnings;
use crate::error::Fault;
use crate::io::connector::Origin;
use crate::io::format::{Batches, Cancel};
use crate::jobs::profile::{self, KeyFigures, Listener, Profile, Window, Windowing};
use crate::pipeline::Job;
use crate::report::ProfilePage;
use crate::{Error, Scenario};

pub struct ProfileJob {
    pub table: Table,
    pub options: ProfileOptions,
    pub wants_page: bool,
}

pub struct Profiled {
    pub json: String,
    pub page: Option<String>,
    pub warnings: Vec<String>,
}

#[derive(serde::Serialize)]
struct Whole {
    #[serde(flatten)]
    profile: Profile,
    windows: Vec<Window>,
}

struct Gathered {
    windows: Vec<Window>,
    page: Option<ProfilePage>,
}

impl Listener for Gathered {
    fn window(&mut self, window: &Window) -> Result<(), Fault> {
        self.window_with_keys(window, &window.keys)
    }

    fn window_with_keys(&mut self, window: &Window, keys: &[KeyFigures]) -> Result<(), Fault> {
        self.page.iter_mut().for_each(|page| page.add(window, keys));
        self.windows.push(window.clone());
        Ok(())
    }

    fn wants_keys(&self) -> bool {
        self.page.is_some()
    }

    fn begin(&mut self, windowing: Windowing) {
        self.page.iter_mut().for_each(|page| page.begin(&windowing));
    }
}

impl ProfileJob {
    /// The thread needs a stack of [`STACK`](crate::compiler::scenario::STACK) bytes.
    pub fn run(self, scenario: &Scenario, cancel: &Cancel) -> Result<Profiled, Error> {
        let Self { table: (schema, batches), mut options, wants_page } = self;
        options.window = options.window.or(wants_page.then_some(Extent::DEFAULT));
        let input = Batches::new(schema, batches, cancel);
        let job = Job::on(vec![Origin::Batches(input)]);
        let mut gathered = Gathered { windows: Vec::new(), page: wants_page.then(ProfilePage::default) };
        let observer = Warnings::default();
        let profile = profile::of_job(&scenario.0, &job, &options, &mut gathered, &observer)?;
        let page = gathered.page.map(|mut page| {
            page.end(&profile);
            page.saved_page()
        });
        let json = serde_json::to_string(&Whole { profile, windows: gathered.windows }).expect("all keys are texts");
        Ok(Profiled { json, page, warnings: observer.0.into_inner().unwrap_or_default() })
    }
}

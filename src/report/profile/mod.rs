//! The page of `pol profile`, as a file and as a live dashboard.

mod checks;
mod history;
mod track;

use serde_json::{Value, json};

use self::checks::Checks;
use self::history::History;
use super::json::shortened;
use super::page::Page;
use crate::data::text::excerpt;
use crate::jobs::profile::{KeyFigures, Profile, Window, Windowing};

const MOST_INPUTS: usize = 2;
const MOST_COLUMNS: usize = 200;

const PAGE: Page = Page {
    title: "Profile",
    style: include_str!("web/profile.css"),
    modules: &[
        include_str!("web/words.js"),
        include_str!("web/glyphs.js"),
        include_str!("web/quality.js"),
        include_str!("web/columns.js"),
        include_str!("web/checks.js"),
        include_str!("web/live.js"),
        include_str!("web/main.js"),
    ],
};

/// All that the page shows. Its size does not depend on the length of the stream.
#[derive(Clone, Default)]
pub struct ProfilePage {
    windowing: Windowing,
    profile: Value,
    history: History,
    checks: Checks,
    has_ended: bool,
}

impl ProfilePage {
    pub fn begin(&mut self, windowing: &Windowing) {
        self.windowing = windowing.clone();
    }

    /// `keys` are the window's own, or those of a guessed key.
    pub fn add(&mut self, window: &Window, keys: &[KeyFigures]) {
        self.history.add(&Window { keys: keys.to_vec(), ..window.clone() });
        self.checks.add(window);
    }

    /// Takes the figures of the stream so far.
    pub fn update(&mut self, profile: &Profile) {
        let Profile { inputs, columns, .. } = profile;
        let names = inputs.iter().take(MOST_INPUTS).map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path));
        self.profile = json!({
            "inputs": names.map(|name| excerpt(name.as_bytes())).collect::<Vec<_>>(),
            "moreInputs": inputs.len().saturating_sub(MOST_INPUTS),
            "rows": profile.rows,
            "badRows": profile.bad_rows,
            "broken": profile.broken,
            "columns": shortened(json!(columns[..columns.len().min(MOST_COLUMNS)])),
            "moreColumns": columns.len().saturating_sub(MOST_COLUMNS),
            "quality": profile.quality,
        });
    }

    pub fn end(&mut self, profile: &Profile) {
        self.update(profile);
        self.has_ended = true;
    }

    pub fn saved_page(&self) -> String {
        PAGE.render(&self.data("saved"))
    }

    pub fn live_page(&self, revision: &str) -> String {
        PAGE.render_live(&self.live_data(revision))
    }

    pub fn live_data(&self, revision: &str) -> Value {
        let mut data = self.data(if self.has_ended { "ended" } else { "live" });
        data["revision"] = revision.into();
        data
    }

    fn data(&self, stage: &str) -> Value {
        json!({
            "version": env!("CARGO_PKG_VERSION"),
            "stage": stage,
            "profile": self.profile,
            "history": self.history.json(),
            "checks": self.checks.json(),
        })
    }
}

//! The page of `pol profile`, as a file and as a live dashboard.

mod aggregate;
mod checks;
mod history;
mod measure;
mod numbering;
mod series;

use serde_json::{Value, json};

use self::checks::Checks;
use self::history::History;
use super::json::{shortened, with, zone_name};
use super::page::Page;
use crate::data::text::excerpt;
use crate::data::time::{Zone, utc_text};
use crate::jobs::profile::{KeyFigures, Profile, Window, Windowing};

const MOST_INPUTS: usize = 2;
const MOST_COLUMNS: usize = 200;

const PAGE: Page = Page {
    title: "Profile",
    styles: &[include_str!("web/profile.css")],
    modules: &[
        include_str!("web/words.js"),
        include_str!("web/glyphs.js"),
        include_str!("web/measure.js"),
        include_str!("web/quality.js"),
        include_str!("web/columns.js"),
        include_str!("web/checks.js"),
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
        (self.windowing, self.history) = (windowing.clone(), History::new(windowing));
    }

    /// `keys` are the window's own, or those of a guessed key.
    pub fn add(&mut self, window: &Window, keys: &[KeyFigures]) {
        self.history.add(window, keys);
        self.checks.add(window);
    }

    /// Takes the figures of the stream so far.
    pub fn update(&mut self, profile: &Profile) {
        let Profile { inputs, columns, .. } = profile;
        let names = inputs.iter().take(MOST_INPUTS).map(|path| path.rsplit(['/', '\\']).next().unwrap_or(path));
        let column = |column| {
            let column = shortened(json!(column));
            if column["type"] == "time" { in_zone(column, &self.windowing.zone) } else { column }
        };
        self.profile = json!({
            "inputs": names.map(|name| excerpt(name.as_bytes())).collect::<Vec<_>>(),
            "moreInputs": inputs.len().saturating_sub(MOST_INPUTS),
            "rows": profile.rows,
            "badRows": profile.bad_rows,
            "broken": profile.broken,
            "columns": columns.iter().take(MOST_COLUMNS).map(column).collect::<Value>(),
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
        with(self.data(if self.has_ended { "ended" } else { "live" }), [("revision", revision.into())])
    }

    fn data(&self, stage: &str) -> Value {
        let Windowing { zone, key, is_key_guessed, .. } = &self.windowing;
        let data = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "stage": stage,
            "profile": self.profile,
            "zone": zone_name(zone),
            "key": { "columns": shortened(json!(key)), "isGuessed": is_key_guessed },
            "checks": self.checks.json(),
        });
        with(data, [("history", self.history.json())])
    }
}

/// The figures of a column of times, with its stamps on the zone's clock as all times on the page are.
fn in_zone(figures: Value, zone: &Zone) -> Value {
    match figures {
        Value::String(text) => numbering::instant(&text).map_or(text, |instant| wall_text(zone.wall(instant))).into(),
        Value::Array(items) => items.into_iter().map(|item| in_zone(item, zone)).collect(),
        Value::Object(members) => {
            let member = |(name, member): (String, _)| {
                (name.clone(), if name == "name" { member } else { in_zone(member, zone) })
            };
            members.into_iter().map(member).collect()
        }
        other => other,
    }
}

fn wall_text(wall: i64) -> String {
    let text = utc_text(wall).replace('T', " ");
    let shortest = [":00.000000Z", ".000000Z", "000Z", "Z"].into_iter().find_map(|end| text.strip_suffix(end));
    shortest.unwrap_or(&text).to_owned()
}

//! The shell of every page: styles, scripts and data in one file that loads nothing else.
//!
//! Users' text enters only as JSON, and the scripts put it into text nodes. Should either ever slip, the page's
//! Content-Security-Policy lets nothing run but the script whose hash it names.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

const PLOTTER: &str = include_str!("web/vendor/uPlot.iife.min.js");
const PLOTTER_LICENCE: &str = include_str!("web/vendor/uPlot.LICENSE");
const STYLES: [&str; 2] = [include_str!("web/vendor/uPlot.min.css"), include_str!("web/page.css")];
const SHARED_MODULES: [&str; 9] = [
    include_str!("web/dom.js"),
    include_str!("web/format.js"),
    include_str!("web/menu.js"),
    include_str!("web/tip.js"),
    include_str!("web/zoom.js"),
    include_str!("web/cursor.js"),
    include_str!("web/chart.js"),
    include_str!("web/marks.js"),
    include_str!("web/live.js"),
];

/// What is particular to one kind of page.
pub struct Page {
    pub title: &'static str,
    pub styles: &'static [&'static str],
    /// JavaScript modules, each after those that it imports. They share one scope with those of `web/`.
    pub modules: &'static [&'static str],
}

impl Page {
    /// The scripts get `data` from `pageData()`.
    pub fn render(&self, data: &Value) -> String {
        self.render_with(data, "'none'")
    }

    /// For a page that is served, and may ask its own server for more.
    pub fn render_live(&self, data: &Value) -> String {
        self.render_with(data, "'self'")
    }

    fn render_with(&self, data: &Value, peers: &str) -> String {
        let style = unix_lines(&(STYLES.concat() + &self.styles.concat()));
        let plotter = unix_lines(&format!("/*\n{PLOTTER_LICENCE}*/\n{PLOTTER}"));
        let modules = SHARED_MODULES.iter().chain(self.modules).copied();
        let script = without_imports(&unix_lines(&modules.collect::<String>()));
        let [style_hash, plotter_hash, script_hash] = [&style, &plotter, &script].map(|text| hash(text));
        // In JSON a `<` can only be within a string, and without one nothing can end the element.
        let (title, data) = (self.title, data.to_string().replace('<', "\\u003c"));
        format!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src {plotter_hash} {script_hash}; style-src {style_hash}; connect-src {peers}; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<noscript>This page needs JavaScript to draw its charts.</noscript>
<script type="application/json" id="data">{data}</script>
<script>{plotter}</script>
<script type="module">{script}</script>
</body>
</html>
"#
        )
    }
}

/// Browsers hash a script after they have converted its line ends.
fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n")
}

fn hash(text: &str) -> String {
    format!("'sha256-{}'", STANDARD.encode(hmac_sha256::Hash::hash(text.as_bytes())))
}

/// Imports are for the type checker; in the page, all modules are one.
fn without_imports(modules: &str) -> String {
    let mut is_in_import = false;
    let is_code = |line: &&str| {
        let is_import = is_in_import || line.starts_with("import ");
        is_in_import = is_import && !line.ends_with(";\n");
        !is_import
    };
    modules.split_inclusive('\n').filter(is_code).collect()
}

//! One HTML file that holds its script, its style and its data.

use std::collections::BTreeMap;
use std::io::{self, Write};

use base64::display::Base64Display;
use base64::prelude::{BASE64_STANDARD, Engine};
use merlin_core::time::{Duration, TimeUnits, Timestamp};
use merlin_core::value::Value;

use super::blocks::Blocks;
use super::manifest::{Manifest, Plot, Series, Stretches};
use crate::plan::SimulationWindow;

/// Each module's name in the import map, and its source.
macro_rules! modules {
    ($prefix:literal in $folder:literal: $($name:ident)*) => {
        &[$((
            concat!($prefix, "/", stringify!($name), ".js"),
            include_str!(concat!($folder, "/", stringify!($name), ".js")),
        )),*]
    };
}

/// The scripts and the style that a page adds to the common ones. Its first module is the one to run.
struct Program {
    modules: &'static [(&'static str, &'static str)],
    style: &'static str,
}

const COMMON: &[(&str, &str)] = modules! { "report" in "page":
    address bars clock controls curves data dom format goals keys layout modes navigation overlay page
    parse plots pointer rows ruler rules search selection spans stepping summary surface theme thinning
    ticks timeline view violations
};

const REPORT: Program =
    Program { modules: modules! { "report" in "page": main follow }, style: "" };

const EDITOR: Program = Program {
    modules: modules! { "editor" in "editor":
        main actions adding baseline choice dragging explanation exporting fields form inspector morph
        pictures proposal server session settings snapping table toolbar
    },
    style: include_str!("editor/style.css"),
};

/// The browser itself keeps the page from fetching or sending anything.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'unsafe-inline' data:";

/// A page of plots on one time axis.
pub struct Page {
    pub(super) manifest: Manifest,
    pub(super) blocks: Blocks,
    pub(super) start: Timestamp,
}

impl Page {
    /// An empty page over this window.
    pub fn new(title: &str, model: &str, window: SimulationWindow) -> Self {
        let (start, day) = (window.start.as_microsecond(), 1.days().as_micros());
        let manifest = Manifest {
            title: title.into(),
            model: model.into(),
            origin: (start.div_euclid(day), start.rem_euclid(day)),
            duration: window.duration.as_micros(),
            reached: window.duration.as_micros(),
            ..Manifest::default()
        };
        Self { manifest, blocks: Blocks::default(), start: window.start }
    }

    /// Adds a figure to the heading, such as "1,000" with the label "runs".
    pub fn fact(&mut self, label: &str, figure: String) {
        self.manifest.facts.push((label.into(), figure));
    }

    /// Adds labelled lines to the side panel.
    pub fn section(&mut self, heading: String, lines: Vec<(String, String)>) {
        self.manifest.sections.push((heading, lines));
    }

    /// Lists the data files in the side panel, if there are any.
    pub(super) fn data_files(&mut self, files: &[crate::DataFile]) {
        let listed = crate::data_files::listed(files).into_iter();
        let lines = listed.map(|file| (file.name, file.fingerprint.unwrap_or("absent".into())));
        if !files.is_empty() {
            self.section("Data files".into(), lines.collect());
        }
    }

    /// Adds a plot of how a resource is spread over many runs. Each point is a time, later than
    /// the one before, with the 5th, 25th, 50th, 75th and 95th percentiles.
    pub fn bands(&mut self, name: &str, unit: Option<&str>, points: &[(Duration, [f64; 5])]) {
        let percentiles = std::array::from_fn(|rank| {
            self.blocks.numbers(points.iter().map(|point| point.1[rank]))
        });
        self.manifest.plots.push(Plot {
            name: name.into(),
            unit: unit.map(Into::into),
            description: None,
            times: self.blocks.times(points.iter().map(|point| point.0)),
            violations: Stretches::default(),
            limits: Vec::new(),
            series: Series::Bands { percentiles },
        });
    }

    /// Shows what each goal has placed and what it could not. The account is the JSON of `schedule`.
    pub fn goals(&mut self, account: Value) {
        self.manifest.goals = Some(account);
    }

    /// Has the page, once open, reload itself when a later edition has taken its place.
    ///
    /// It learns of that from a [`Beacon`](super::Beacon).
    pub fn follow(&mut self, edition: u64) {
        self.manifest.edition = Some(edition);
    }

    /// Writes it as one HTML file that works offline.
    pub fn write(mut self, out: impl Write) -> io::Result<()> {
        self.manifest.size = self.blocks.bytes().len();
        // With no `<` in it, nothing from a plan can end the element or open a comment.
        let manifest = serde_json::to_string(&self.manifest)?.replace('<', "\\u003c");
        let beacon = if self.manifest.edition.is_some() { " 'self' file:" } else { "" };
        write_html(out, &REPORT, &format!("{POLICY}{beacon}"), &manifest, &self.blocks.compressed())
    }

    /// Writes only its data, in the form that the page of [`write_editor`] asks its server for.
    ///
    /// The form is private to one version of this crate.
    pub fn write_data(self, mut out: impl Write) -> io::Result<()> {
        let manifest = serde_json::to_vec(&self.manifest)?;
        let length = u32::try_from(manifest.len()).map_err(io::Error::other)?;
        out.write_all(&length.to_le_bytes())?;
        out.write_all(&manifest)?;
        out.write_all(self.blocks.bytes())
    }
}

/// Writes the editor's page, which holds no data and asks the server that it came from.
pub fn write_editor(out: impl Write) -> io::Result<()> {
    write_html(out, &EDITOR, &format!("{POLICY}; connect-src 'self'"), "", &[])
}

fn write_html(
    mut out: impl Write,
    program: &Program,
    policy: &str,
    manifest: &str,
    blocks: &[u8],
) -> io::Result<()> {
    // An import map lets the modules go in as they are, with no bundler.
    let address =
        |source| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(source));
    let modules = COMMON.iter().chain(program.modules);
    let imports: BTreeMap<_, _> = modules.map(|(name, source)| (name, address(source))).collect();
    write!(
        out,
        include_str!("page/index.html"),
        policy = policy,
        style = [include_str!("page/style.css"), program.style].concat(),
        main = program.modules[0].0,
        imports = serde_json::json!({ "imports": imports }),
        manifest = manifest,
        blocks = Base64Display::new(blocks, &BASE64_STANDARD),
    )
}

impl std::fmt::Debug for Page {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Page").field(&self.manifest.title).finish()
    }
}

//! One self-contained page that shows a run.
//!
//! [`Check::write_report`] writes the page of a run, and a [`Page`] of your own can show percentiles.
//!
//! # How the page draws
//!
//! Activities are grouped by subsystem. More than six overlapping activities of one type share
//! lanes. Resources are grouped by the first part of their names, and those with violations come
//! first.
//!
//! | Resource | Plot |
//! |---|---|
//! | Continuous | A line that passes through each extreme and keeps the resource's tolerance. The scale fits the time in view |
//! | Number or duration | Steps |
//! | Struct | A plot for each field |
//! | Anything else | Labelled bands. `false`, or else the commonest value, is grey |
//!
//! The file holds every segment and span, and the page thins them as it draws. Each column of
//! pixels covers its lowest and highest value. A mode that is too brief to fill a pixel is marked
//! in the upper part of its band, and if several share a pixel, the rarest is marked.
//!
//! The page also has the notes that `check` prints, and marks the activity in which a fault arose.
//! It follows the system's light or dark setting, and has a switch.
//!
//! # Watching
//!
//! Under `--watch`, an open page reads a [`Beacon`] beside it, `NAME.html.watch.js`, which is
//! removed at Ctrl-C. The page says that it is stale while a long run is under way, when the plan
//! has been refused, and when the watch has ended. A plan that runs into a fault replaces the
//! report with the results so far.

// The page's script is in `report/page/`. It is given a manifest, and the blocks of numbers and
// text that the manifest points to.

mod beacon;
mod blocks;
mod clock;
mod manifest;
mod notes;
mod overlay;
mod page;
mod plots;
mod rules;
mod spans;

use std::io::{self, Write};

use crate::check::Check;
use crate::plan::{Plan, SimulationWindow};
use crate::wording;
pub use beacon::Beacon;
pub use page::{Page, write_editor};

impl Check<'_> {
    /// Writes the results and their violations as an HTML page that works offline.
    ///
    /// The plan must be the one that was simulated, which [`Results::plan`](crate::Results::plan) gives.
    pub fn write_report(&self, plan: &Plan, out: impl Write) -> io::Result<()> {
        self.page_for(self.results.plan.whole_for(plan)?).write(out)
    }

    /// The page of the results and their violations, to which more can be added.
    pub fn page(&self) -> Page {
        self.page_for(self.results.plan())
    }

    fn page_for(&self, plan: &Plan) -> Page {
        let results = self.results;
        let (header, catalog) = (&results.header, &results.header.catalog);
        let window = SimulationWindow {
            start: results.date(header.from),
            duration: header.horizon - header.from,
        };
        let mut page = Page::new(&plan.name, &catalog.model, window);
        page.blocks.origin = header.from;
        if let Some(clock) = results.clock() {
            let starts = results.spans().map(|span| span.start());
            page.clock_from(clock, starts.fold(header.from, Ord::min) - header.from);
        }
        page.manifest.reached = (*results.window().end() - header.from).as_micros();
        let stop = (!results.conclusion.has_reached_end)
            .then(|| results.fault().map_or("It was canceled.".into(), ToString::to_string));
        let troubles = stop.into_iter().chain(self.caution_of_conflicts());
        page.manifest.fault = troubles.reduce(|stop, caution| format!("{stop}\n{caution}"));
        page.manifest.conflicts = results.conflict_count();
        let (configuration, schema) = (
            &merlin_core::value::Value::of(&**results.blueprint.configuration()),
            &catalog.configuration,
        );
        page.manifest.configuration = wording::fields(configuration.clone(), Some(schema));

        page.manifest.failed_validations = results.warnings().len();
        page.manifest.skipped =
            results.skipped().iter().map(|it| it.directive.to_string()).collect();
        page.manifest.left_out = self.left_out().count();
        page.facts(plan, results);
        page.notes(self);
        page.data_files(results.data_files());
        page.spans(plan, self);
        let profiles: Vec<_> = results.profiles().collect();
        header.written_resources().for_each(|(index, _)| page.profile(profiles[index]));
        page.rules(self.findings(), results.spans().len());
        page
    }
}

//! From an accepted plan to an engine that is ready to run it.

use std::sync::Arc;

use merlin_core::protocol::ModelType;
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;
use merlin_engine::stream::{Catalog, Header};
use merlin_engine::{Engine, Entry, Schedule, Settings};

use super::Driver;
use super::foresight::foresee;
use crate::patterns::matching;
use crate::plan::Plan;
use crate::results::Blueprint;
use crate::state::{self, Origin, Reconciled, Succession};
use crate::{Error, RunOptions, data_files};

/// A plan in the model's own types.
pub(crate) struct Accepted {
    pub(crate) model_type: Arc<dyn ModelType>,
    pub(crate) configuration: Box<dyn AnyValue>,
    /// One for each directive, in the plan's order. Their times count from the window's start.
    pub(crate) entries: Vec<Entry>,
    /// What the entries at these places would be, were their directives not switched off.
    pub(crate) switched_off: Vec<(usize, Entry)>,
}

impl Driver {
    /// Builds the model, and puts it in the saved state if there is one.
    ///
    /// The directives of `plan` play no part. If `saves`, the run also gives its final state.
    pub(crate) fn launch(
        mut accepted: Accepted,
        plan: &Plan,
        options: &RunOptions,
        saves: bool,
    ) -> Result<Self, Error> {
        let (window, saved) = (plan.window(), options.resume.as_ref());
        let state = saved.map(|saved| &*saved.state);
        let seed = options.seed.or(state.map(|state| state.seed)).unwrap_or(0);
        let known_from = state.map_or(window.start, |state| state.window_start().min(window.start));
        let configured = data_files::paths_in(&*accepted.configuration);
        let files = plan.folders.files(&configured);
        let has_foreseen = foresee(&mut accepted, plan, known_from, seed, &files, options)?;
        let Accepted { model_type, configuration, mut entries, switched_off } = accepted;
        let mut directive_ids: Vec<_> = entries.iter().map(|entry| entry.id).collect();
        directive_ids.sort_unstable();

        // A chain of runs keeps the clock of the first.
        let epoch = state.map_or(window.start, |state| state.epoch());
        let window_start = Duration::between(epoch, window.start);
        let horizon = window_start.saturating_add(window.duration);
        let mut reconciled = Reconciled::default();
        if let Some(saved) = saved {
            let window = (window_start, horizon);
            reconciled =
                state::reconcile(&saved.state, &*model_type, window, &mut entries, switched_off)
                    .map_err(|problems| saved.refusal(problems))?;
        }

        let from = state.map_or(Duration::ZERO, |state| state.time());
        let settings = Settings { start: epoch, from, horizon, seed, events: options.events };
        let engine =
            Engine::new(model_type, &*configuration, Schedule::new(entries), settings, &files);
        data_files::note_configured(&files, &configured);
        let listed = engine.as_ref().map(|it| data_files::list(&files, it)).unwrap_or_default();
        options.announce(&files)?;
        let mut engine = engine?;
        engine.pause_when(options.cancel.clone());
        let mut initial = Vec::new();
        if saved.is_some() || saves {
            engine.keep_histories(Some(state::checksum));
            initial = state::initial_checksums(&mut engine);
        }
        let Reconciled { places, generation, mut notes } = reconciled;
        let mut corrections = Vec::new();
        if let Some(saved) = saved {
            let is_next_plan = saved.state.is_next_plan(window.start);
            let changes =
                saved.state.configuration_changes(&**engine.model_type(), &*configuration, &listed);
            if !is_next_plan && !changes.is_empty() {
                return Err(saved.refusal(changes).into());
            }
            notes.splice(..0, changes);
            let succession = Succession {
                files: &listed,
                inherited: &data_files::named_by(&engine, |entry| entry.carried),
                is_next_plan,
                has_chosen_daemons: options.restart.is_some(),
            };
            notes.extend(succession.check(&saved.state).map_err(|it| saved.refusal(it))?);
            let patterns = options.restart.as_deref().unwrap_or_default();
            let afresh = saved.state.daemons_matching(patterns).map_err(Error::Options)?;
            match state::resume(&saved.state, &mut engine, &places, &afresh) {
                Ok(more) => notes.extend(more),
                // A new configuration may be why a task no longer does what it did.
                Err(problems) => return Err(saved.refusal([problems, notes].concat()).into()),
            }
            corrections = options.corrections.apply(&mut engine, &saved.state)?;
            if saves && !corrections.is_empty() && horizon == saved.state.time() {
                let reason = "a run of no length would be saved before its corrections are made";
                return Err(Error::Options(reason.into()));
            }
            notes.extend(state::idle_initials(&saved.state, &engine, &initial, &corrections));
        }

        let header = Header {
            catalog: engine.catalog().clone(),
            epoch,
            from,
            horizon,
            directive_ids: directive_ids.into(),
            events: options.events,
            chosen: choose_resources(engine.catalog(), &options.resources)?,
            notes: notes.into(),
            corrections: corrections.into(),
            files: listed.into(),
        };
        let origin = saves.then(|| Origin {
            configuration: configuration.clone_any(),
            plan: (
                window_start,
                Duration::between(epoch, plan.start).saturating_add(plan.duration),
            ),
            generation,
            initial,
            files: header.files.clone(),
        });
        Ok(Self {
            blueprint: Blueprint::of(&engine, configuration, files.clone()),
            files,
            engine,
            header,
            window_start,
            generation,
            has_foreseen,
            options: options.clone(),
            origin,
            saved: None,
        })
    }
}

/// Whether each resource matches one of the patterns, if there are any.
fn choose_resources(catalog: &Catalog, patterns: &[String]) -> Result<Option<Arc<[bool]>>, Error> {
    if patterns.is_empty() {
        return Ok(None);
    }
    let names = catalog.resources.iter().map(|resource| resource.name.as_str());
    Ok(Some(matching("resource", names, patterns).map_err(Error::Options)?.into()))
}

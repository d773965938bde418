//! Keeps a page from having the model read files that are none of its business, and notes those
//! that the model does read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{io, mem};

use merlin_core::parameters::parameters_schema;
use merlin_core::protocol::Fingerprint;
use merlin_core::value::{Schema, Shape, Value};

use super::message::{Failure, Outcome};
use crate::plan::{Directive, Plan};
use crate::{RunOptions, Simulator};

const OUTSIDE: &str = "lies outside the plan's folder; to use it, name it in the plan's file";

pub(super) struct Fence {
    /// The plan's folder, with no links in its path.
    folder: PathBuf,
    files: Mutex<Files>,
}

#[derive(Default)]
struct Files {
    /// The paths that the user has given outside the page, as they were given and as they were found.
    named: BTreeSet<PathBuf>,
    /// What each file held when it was last looked at.
    seen: BTreeMap<PathBuf, Option<Fingerprint>>,
}

impl Fence {
    pub(super) fn around(folder: &Path) -> io::Result<Self> {
        Ok(Self { folder: Path::new(".").join(folder).canonicalize()?, files: Mutex::default() })
    }

    /// One that serves only to note what a plan names and what `trusting` runs read.
    pub(super) fn noting(plan: &Plan, simulator: &Simulator) -> Arc<Self> {
        let fence = Self { folder: plan.folder().into(), files: Mutex::default() };
        fence.allow_plan(plan, simulator);
        Arc::new(fence)
    }

    pub(super) fn named(&self) -> Vec<String> {
        self.files().named.iter().map(|path| path.to_string_lossy().into_owned()).collect()
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The options for a run whose files, whatever they are, the model may read from then on.
    pub(super) fn trusting(self: &Arc<Self>, options: &RunOptions) -> RunOptions {
        let (fence, mut options) = (self.clone(), options.clone());
        options.on_file = Some(Arc::new(move |path, found| {
            fence.files().named.insert(path.into());
            fence.admit(path, found)
        }));
        options
    }

    /// Lets the model read whatever a plan on disk names, and whatever it names itself by default.
    pub(super) fn allow_plan(&self, plan: &Plan, simulator: &Simulator) {
        let model = simulator.model_type();
        let inputs = model.directive_types().iter().map(|kind| kind.input());
        let mut paths = Vec::new();
        for parameter in inputs.chain([model.configuration()]).flat_map(|it| it.parameters()) {
            collect_paths(&parameter.default.unwrap_or_default(), &parameter.schema, &mut paths);
        }
        for directive in plan.directives.iter().map(Some).chain([None]) {
            paths.extend(paths_of(plan, directive, simulator));
        }
        self.files().named.extend(paths.iter().flat_map(|it| [it.clone(), plan.folder().join(it)]));
    }

    /// Refuses a stray path in a directive, or else in the configuration, before anything is read.
    pub(super) fn check(
        &self,
        plan: &Plan,
        directive: Option<&Directive>,
        simulator: &Simulator,
    ) -> Outcome<()> {
        let is_stray = |path: &PathBuf| {
            // A model may look beside the plan or in the working directory.
            let is_found_elsewhere = path.exists() && !self.encloses(path);
            !self.files().named.contains(path)
                && (is_found_elsewhere || !self.encloses(&self.folder.join(path)))
        };
        let Some(path) = paths_of(plan, directive, simulator).into_iter().find(is_stray) else {
            return Ok(());
        };
        let field = if directive.is_some() { "arguments" } else { "simulation_arguments" };
        Err(Failure::refusal(
            directive.map(|it| it.id),
            field,
            format_args!("{} {OUTSIDE}", path.display()),
        ))
    }

    /// Notes a file that a run depends on. A model can make a path of any text, so this is a guard too.
    pub(super) fn admit(&self, path: &Path, found: Option<Fingerprint>) -> Result<(), String> {
        let mut files = self.files();
        let is_absent_within = found.is_none() && self.encloses(&self.folder.join(path));
        if !(files.named.contains(path) || is_absent_within || self.encloses(path)) {
            return Err(format!("{} {OUTSIDE}", path.display()));
        }
        files.seen.entry(path.into()).or_insert(found);
        Ok(())
    }

    /// Says so once for each change to a file that a run has depended on.
    pub(super) fn data_has_changed(&self) -> bool {
        let mut has_changed = false;
        for (path, seen) in &mut self.files().seen {
            let present = Fingerprint::of_file(path);
            has_changed |= mem::replace(seen, present) != present;
        }
        has_changed
    }

    /// Whether a path leads into the folder, through any links. Its last parts need not exist.
    fn encloses(&self, path: &Path) -> bool {
        let path = Path::new(".").join(path);
        let existing = path.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?)));
        existing.is_some_and(|(part, real)| {
            let mut rest = path.components().skip(part.components().count());
            real.starts_with(&self.folder) && rest.all(|it| matches!(it, Component::Normal(_)))
        })
    }
}

/// The paths in a directive's arguments, or else in the configuration.
fn paths_of(plan: &Plan, directive: Option<&Directive>, simulator: &Simulator) -> Vec<PathBuf> {
    let (model, kind) = (simulator.model_type(), directive.map(|it| &*it.activity_type));
    let input = match kind {
        Some(name) => model.directive_type(name).map(|(_, kind)| kind.input()),
        None => Some(model.configuration()),
    };
    let given = directive.map_or(&plan.configuration, |directive| &directive.arguments);
    let mut paths = Vec::new();
    // Unlike `effective_arguments`, this runs none of the model's validations, which might read the file.
    if let Some(input) = input
        && let Ok(typed) = input.instantiate(given)
    {
        collect_paths(&Value::of(&*typed), &parameters_schema(input.parameters()), &mut paths);
    }
    paths
}

fn collect_paths(value: &Value, schema: &Schema, paths: &mut Vec<PathBuf>) {
    match (&schema.shape, value) {
        (Shape::Path, Value::String(text)) if !text.is_empty() => paths.push(text.into()),
        (Shape::Series(item), Value::List(items)) => {
            items.iter().for_each(|it| collect_paths(it, item, paths))
        }
        (Shape::Struct(fields), _) => {
            for (name, field) in fields {
                collect_paths(value.get(name).unwrap_or(&Value::Null), field, paths);
            }
        }
        _ => {}
    }
}

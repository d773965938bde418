//! Keeps a plan's data files when the plan is written into another folder.

use std::path::{Component, Path, PathBuf};

use merlin_core::parameters::parameters_schema;
use merlin_core::protocol::FileAccess;
use merlin_core::value::{Schema, Shape, Value};

use crate::output_file::folder_of;
use crate::plan::Plan;
use crate::{DataFile, RunOptions, Simulator};

impl Simulator {
    /// Prepares a plan for being written to `path`, from whose folder its relative paths will count.
    ///
    /// A path in the configuration is rewritten unless it finds the same data from there. The notes
    /// that are returned say so, and warn if the plan will read other data all the same. A plan
    /// whose model cannot be built is left as it is.
    pub fn relocate(&self, plan: &mut Plan, path: &Path, options: &RunOptions) -> Vec<String> {
        let Ok(folder) = folder_of(path).canonicalize() else { return Vec::new() };
        // The plan has its configuration already, and the options would undo what is rewritten.
        let mut options = options.clone();
        options.settings.clear();
        options.simulation.configuration.clear();
        let files_of = |plan: &Plan| self.simulation(plan.clone(), &options)?.data_files();
        if plan.folders.are_all(&folder) {
            return Vec::new();
        }
        let effective = self.effective_arguments(None, &plan.configuration);
        let (Ok(files), Ok(effective)) = (files_of(plan), effective) else { return Vec::new() };

        let input = self.model_type().configuration();
        let mut mover = Mover { files: &files, folder: &folder, notes: Vec::new() };
        let mut given = plan.configuration.clone();
        input.update_names(&mut given);
        let schema = parameters_schema(input.parameters());
        if let Some(moved) = mover.moved(Some(&given), &effective, &schema) {
            plan.configuration = moved;
        }
        plan.set_folder(&folder);
        let contents = |files: &[DataFile]| Vec::from_iter(files.iter().map(|it| it.fingerprint));
        if !files.is_empty() && !files_of(plan).is_ok_and(|it| contents(&it) == contents(&files)) {
            mover.notes.push(format!(
                "from {}, the model will not find the same data files; copy them there",
                folder.display()
            ));
        }
        mover.notes
    }
}

struct Mover<'a> {
    files: &'a [DataFile],
    folder: &'a Path,
    notes: Vec<String>,
}

impl Mover<'_> {
    /// What the plan must give in place of `given`, if a path within the value has to change.
    fn moved(&mut self, given: Option<&Value>, value: &Value, schema: &Schema) -> Option<Value> {
        match (&schema.shape, value) {
            (Shape::Path, Value::String(text)) => self.moved_path(text).map(Value::String),
            (Shape::Series(schema), Value::List(items)) => {
                let moved = Vec::from_iter(items.iter().map(|it| self.moved(None, it, schema)));
                moved.iter().any(Option::is_some).then(|| {
                    let pairs = moved.into_iter().zip(items);
                    Value::List(pairs.map(|(new, old)| new.unwrap_or(old.clone())).collect())
                })
            }
            (Shape::Struct(schemas), Value::Struct(all)) => {
                // A struct that the plan leaves out may have to be given whole.
                let base = if let Some(Value::Struct(own)) = given { own } else { all };
                let mut changed = None;
                for (name, schema) in schemas {
                    let own = given.and_then(|given| given.get(name));
                    let moved = value.get(name).and_then(|field| self.moved(own, field, schema));
                    let Some(moved) = moved else { continue };
                    let fields = changed.get_or_insert_with(|| base.clone());
                    match fields.iter_mut().find(|(other, _)| other == name) {
                        Some((_, field)) => *field = moved,
                        None => fields.push((name.clone(), moved)),
                    }
                }
                changed.map(Value::Struct)
            }
            _ => None,
        }
    }

    /// The text may also name a folder, within which the model loads files.
    fn moved_path(&mut self, text: &str) -> Option<String> {
        let is_lost = |file: &&DataFile| {
            let mut there = (*file).clone();
            there.path = self.folder.join(&file.name);
            matches!(file.reading, FileAccess::Dated | FileAccess::Loaded)
                && file.name.starts_with(text)
                && there.has_changed()
        };
        let file = self.files.iter().find(is_lost).filter(|_| !text.is_empty())?;
        let depth = file.name.strip_prefix(text).ok()?.components().count();
        let moved = route(self.folder, file.path.ancestors().nth(depth)?)?.to_str()?.to_owned();
        self.notes
            .push(format!("`{text}` is written as `{moved}`, so that it names the same data"));
        Some(moved)
    }
}

/// The way from a canonical folder to a target. It is absolute if the two share only the root.
fn route(folder: &Path, target: &Path) -> Option<PathBuf> {
    // The target itself may be a link that is meant to be followed anew each time.
    let target = match target.file_name() {
        Some(name) => folder_of(target).canonicalize().ok()?.join(name),
        None => target.canonicalize().ok()?,
    };
    let shared = folder.ancestors().find(|it| it.parent().is_some() && target.starts_with(it));
    let Some(shared) = shared else { return Some(target) };
    let up = folder.strip_prefix(shared).ok()?.components().map(|_| Component::ParentDir);
    Some(up.chain(target.strip_prefix(shared).ok()?.components()).collect())
}

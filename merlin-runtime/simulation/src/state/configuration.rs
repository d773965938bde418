//! How the configuration of a resumed run differs from the one that was saved.

use std::path::{Path, PathBuf};

use merlin_core::protocol::{DataFile, ModelType};
use merlin_core::value::{AnyValue, Value};

use super::files;
use super::format::{File, FileAccess, State};
use crate::data_files::paths_in;
use crate::plan::earlier_names::update_arguments;

impl State {
    /// Words each change. A path has not changed if it leads to the same data, as it does in a plan
    /// that was written to another folder. `files` are those that the resumed run has found.
    pub(crate) fn configuration_changes(
        &self,
        model: &dyn ModelType,
        configuration: &dyn AnyValue,
        files: &[DataFile],
    ) -> Vec<String> {
        let mut saved = self.configuration.value();
        update_arguments(model.configuration(), &mut saved);
        let comparison = Comparison {
            paths: paths_in(configuration),
            saved_files: self.files.as_deref().unwrap_or_default(),
            files: files::saved(files),
        };
        comparison.changed_fields(&saved, &Value::snapshot(configuration), "")
    }
}

struct Comparison<'a> {
    /// The texts of the present configuration that are paths.
    paths: Vec<PathBuf>,
    saved_files: &'a [File],
    files: Vec<File>,
}

impl Comparison<'_> {
    /// A field that only one of the two has is the model's change.
    fn changed_fields(&self, saved: &Value, now: &Value, field: &str) -> Vec<String> {
        let Value::Struct(fields) = saved else {
            let change = || {
                let (saved, now) = (saved.to_string(), now.to_string());
                format!(
                    "the configuration's `{field}` was {saved:.60} at the save, and is now {now:.60}"
                )
            };
            return Vec::from_iter((!self.is_same(saved, now)).then(change));
        };
        let shared = fields.iter().filter_map(|(name, saved)| Some((name, saved, now.get(name)?)));
        let dot = if field.is_empty() { "" } else { "." };
        let changes = |(name, saved, now): (&String, _, _)| {
            self.changed_fields(saved, now, &format!("{field}{dot}{name}"))
        };
        shared.flat_map(changes).collect()
    }

    fn is_same(&self, saved: &Value, now: &Value) -> bool {
        match (saved, now) {
            _ if saved == now => true,
            (Value::String(saved), Value::String(now)) => self.has_same_data(saved, now),
            (Value::List(saved), Value::List(now)) if saved.len() == now.len() => {
                saved.iter().zip(now).all(|(saved, now)| self.is_same(saved, now))
            }
            (Value::Struct(saved), Value::Struct(now)) if saved.len() == now.len() => saved
                .iter()
                .zip(now)
                .all(|(old, new)| old.0 == new.0 && self.is_same(&old.1, &new.1)),
            _ => false,
        }
    }

    fn has_same_data(&self, saved: &str, now: &str) -> bool {
        let data = contents(self.saved_files, saved);
        // A file can name further files, which lie under neither path.
        let is_all_the_same = contents(self.saved_files, "") == contents(&self.files, "");
        self.paths.iter().any(|path| path == Path::new(now))
            && !saved.is_empty()
            && !data.is_empty()
            && data == contents(&self.files, now)
            && is_all_the_same
    }
}

/// The fingerprints of the model's files at or under a path, in the order in which it read them.
fn contents<'a>(files: &'a [File], path: &str) -> Vec<&'a str> {
    let is_wanted = |file: &&File| {
        file.reading != FileAccess::Argument && Path::new(&file.name).starts_with(path)
    };
    files.iter().filter(is_wanted).filter_map(|file| file.fingerprint.as_deref()).collect()
}

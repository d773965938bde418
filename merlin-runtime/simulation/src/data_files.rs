//! The files that a run depends on: those that the model loads, and those that its values name.

use std::path::{Path, PathBuf};

use merlin_core::protocol::{DataFile, DataFiles, FileAccess};
use merlin_core::value::{AnyValue, Encoder, Schema, Shape, Value};
use merlin_engine::{Engine, Entry, Start};
use serde::Serialize;

/// Each `PathBuf` within a value.
pub(crate) fn paths_in(value: &dyn AnyValue) -> Vec<PathBuf> {
    let mut paths = Paths(Vec::new());
    value.encode_any(&mut paths);
    paths.0.retain(|path| !path.as_os_str().is_empty());
    paths.0
}

/// Takes note of the configuration's paths that the model has not loaded, and so may read by itself.
pub(crate) fn note_configured(files: &DataFiles, paths: &[PathBuf]) {
    let loaded = files.all();
    for path in paths.iter().filter(|path| loaded.iter().all(|file| file.name != **path)) {
        files.note(path, FileAccess::Configuration);
    }
}

/// All the files of a run: the model's in the order read, and then the directives' by name.
pub(crate) fn list(files: &DataFiles, engine: &Engine) -> Vec<DataFile> {
    let mut all = files.all();
    all.retain(|file| file.reading != FileAccess::Argument);
    let named = named_by(engine, |_| true);
    all.extend(named.iter().map(|path| files.note(path, FileAccess::Argument)));
    all
}

/// The paths in the arguments of some of the directives, sorted. No directive is looked at unless
/// its type can hold one.
pub(crate) fn named_by(engine: &Engine, is_wanted: impl Fn(&Entry) -> bool) -> Vec<PathBuf> {
    let activities = engine.catalog().activities.iter();
    let has_path: Vec<_> = activities.map(|activity| holds_path(&activity.arguments)).collect();
    if !has_path.contains(&true) {
        return Vec::new();
    }
    let can_name =
        |entry: &&Entry| entry.start != Start::Never && has_path[entry.directive_type as usize];
    let entries = engine.schedule.entries().iter().filter(can_name).filter(|it| is_wanted(it));
    let mut paths: Vec<_> = entries.flat_map(|entry| paths_in(&*entry.arguments)).collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}

pub(crate) fn holds_path(schema: &Schema) -> bool {
    match &schema.shape {
        Shape::Path => true,
        Shape::Series(items) => holds_path(items),
        Shape::Struct(fields) => fields.iter().any(|(_, field)| holds_path(field)),
        _ => false,
    }
}

/// A file as results list it. Where it was found is left out, so that they are the same from any folder.
#[derive(Serialize)]
pub(crate) struct Listed {
    pub(crate) name: String,
    pub(crate) fingerprint: Option<String>,
}

pub(crate) fn listed(files: &[DataFile]) -> Vec<Listed> {
    let list = |file: &DataFile| Listed {
        name: file.name.to_string_lossy().into_owned(),
        fingerprint: file.fingerprint.map(|fingerprint| fingerprint.to_string()),
    };
    files.iter().map(list).collect()
}

/// The same list as a value, unless it is empty.
pub(crate) fn to_value(files: &[DataFile]) -> Option<Value> {
    let list = listed(files).into_iter().map(|Listed { name, fingerprint }| {
        Value::Struct(vec![
            ("name".into(), Value::of(&name)),
            ("fingerprint".into(), Value::of(&fingerprint)),
        ])
    });
    (!files.is_empty()).then(|| Value::List(list.collect()))
}

struct Paths(Vec<PathBuf>);

impl Encoder for Paths {
    fn path(&mut self, value: &Path) {
        self.0.push(value.into());
    }

    fn is_snapshot(&self) -> bool {
        true
    }

    fn null(&mut self) {}
    fn bool(&mut self, _: bool) {}
    fn int(&mut self, _: i128) {}
    fn real(&mut self, _: f64) {}
    fn string(&mut self, _: &str) {}
    fn begin_list(&mut self) {}
    fn end_list(&mut self) {}
    fn begin_struct(&mut self) {}
    fn field(&mut self, _: &str) {}
    fn end_struct(&mut self) {}
}

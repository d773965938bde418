//! Values from telemetry, which replace those of a saved state.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use merlin_core::protocol::TaskFactory;
use merlin_core::sheet::{Sheet, SheetError};
use merlin_core::value::{DecodeError, Schema, Shape, Value, ValueMapper};
use merlin_engine::stream::Corrected;
use merlin_engine::{Engine, Fault};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Error;
use crate::plan::{PlanError, Problem, Setting, named_values, read_bytes, read_text};
use crate::state::State;
use crate::wording::{self, plain, printable, unknown};

const EMPTY: &str = "it holds no corrections";

/// How the name of a correction's task begins.
const TASK: &str = "correction of ";

/// Values that replace those of a saved state, at the time of the save. Of several for one
/// resource, the last counts.
///
/// Registers, counters, accumulators, integrals and stopwatches can be corrected.
///
/// Tasks that wait for the new value wake, and an accumulator keeps its rate. A value outside an
/// integral's bounds is a fault, which `validate` finds too. A value that an actor network
/// publishes cannot be corrected, since the network would write over it.
///
/// Give corrections in [`RunOptions::corrections`](crate::RunOptions::corrections).
/// [`Results::corrections`](crate::Results::corrections) lists them with the values that they
/// replaced.
#[derive(Clone, Debug, Default)]
pub struct Corrections(Vec<Source>);

#[derive(Clone, Debug)]
enum Source {
    Values(Option<PathBuf>, Vec<(String, Value)>),
    Text(Setting),
    /// What its cells mean depends on the model.
    Sheet(PathBuf, Arc<[u8]>),
}

impl Corrections {
    /// Gives a resource a value.
    pub fn set(&mut self, resource: impl Into<String>, value: impl ValueMapper) {
        self.0.push(Source::Values(None, vec![(resource.into(), Value::of(&value))]));
    }

    /// Adds one as a person types it, such as `power/charge=4.1e6`.
    pub fn push(&mut self, setting: Setting) {
        self.0.push(Source::Text(setting));
    }

    /// Adds those in a JSON object, or in a `.csv` file with the columns `name` and `value`.
    pub fn read(&mut self, path: impl AsRef<Path>) -> Result<(), PlanError> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
            self.0.push(Source::Sheet(path.into(), read_bytes(path)?.into()));
            return Ok(());
        }
        let values = named_values(&read_text(path)?, "a file of corrections")
            .and_then(|values| if values.is_empty() { Err(EMPTY.into()) } else { Ok(values) })
            .map_err(|message| PlanError::from(Problem::new(None, "", message)).in_file(path))?;
        self.0.push(Source::Values(Some(path.into()), values));
        Ok(())
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A checksum of what they say, which tells them from others.
    pub fn fingerprint(&self) -> u32 {
        let mut checksum = crc32fast::Hasher::new();
        for source in &self.0 {
            match source {
                Source::Values(_, values) => checksum.update(format!("{values:?}").as_bytes()),
                Source::Text(setting) => checksum.update(format!("{setting:?}").as_bytes()),
                Source::Sheet(_, bytes) => checksum.update(bytes),
            }
        }
        checksum.finalize()
    }

    /// Has an engine that stands at a saved state make them first.
    pub(crate) fn apply(
        &self,
        engine: &mut Engine,
        state: &State,
    ) -> Result<Vec<Corrected>, Error> {
        let saved = state.values.iter().flatten().filter(|_| !self.is_empty());
        let saved: FxHashMap<_, _> = saved.map(|it| (&it.name, &it.value)).collect();
        let mut corrected = Vec::new();
        for (place, (value, task)) in self.prepare(engine).map_err(Error::Options)? {
            let (name, schema) = (engine.correctables()[place].name.clone(), schema(engine, place));
            // New bounds may already have cut the value that the engine holds.
            let was = match saved.get(&name) {
                Some(was) => was.value(),
                None => engine.correctable_value(place, state.time())?,
            };
            engine.add_correction(format!("{TASK}{name}"), task);
            corrected.push(Corrected::new(name, [was, value], schema));
        }
        Ok(corrected)
    }

    /// The last for each resource, by its place. An error lists all that is wrong.
    fn prepare(&self, engine: &Engine) -> Result<BTreeMap<usize, Prepared>, String> {
        let names = engine.correctables().iter().map(|resource| resource.name.as_str());
        let mut intake =
            Intake { engine, places: names.zip(0..).collect(), prepared: BTreeMap::new() };
        let mut problems = Vec::new();
        for source in &self.0 {
            let (file, found) = match source {
                Source::Values(file, values) => {
                    let take =
                        |(name, value): &(String, Value)| intake.take(name, |_| Ok(value.clone()));
                    (file.as_ref(), values.iter().map(take).filter_map(Result::err).collect())
                }
                Source::Text(setting) => {
                    let taken = intake.take(setting.name(), |schema| setting.value(Some(schema)));
                    (None, Vec::from_iter(taken.err()))
                }
                Source::Sheet(file, bytes) => {
                    let found = intake.take_rows(bytes).unwrap_or_else(|error| vec![error]);
                    (Some(file), found.iter().map(SheetError::to_string).collect())
                }
            };
            let lead = file.map(|file| format!("{}: ", file.display())).unwrap_or_default();
            problems.extend(found.iter().map(|problem| printable(&format!("{lead}{problem}"))));
        }
        if problems.is_empty() { Ok(intake.prepared) } else { Err(problems.join("\n")) }
    }
}

/// A value as its resource's type reads it, and the task that puts it in place.
type Prepared = (Value, TaskFactory);

struct Intake<'a> {
    engine: &'a Engine,
    /// The place of each correctable resource.
    places: FxHashMap<&'a str, usize>,
    prepared: BTreeMap<usize, Prepared>,
}

impl Intake<'_> {
    fn take(
        &mut self,
        name: &str,
        read: impl FnOnce(&Schema) -> Result<Value, String>,
    ) -> Result<(), String> {
        let place = *self.places.get(name).ok_or_else(|| refusal(self.engine, name))?;
        let resource = &self.engine.correctables()[place];
        let prepared = (resource.correction)(&read(&(resource.schema)())?);
        self.prepared.insert(place, prepared.map_err(|error| misfit(name, &error))?);
        Ok(())
    }

    /// Nothing is converted, so a unit that is given must be the resource's own.
    fn check_unit(&self, name: &str, given: &str) -> Result<(), String> {
        let Some(&place) = self.places.get(name).filter(|_| !given.is_empty()) else {
            return Ok(());
        };
        match schema(self.engine, place).unit {
            Some(unit) if unit == given => Ok(()),
            Some(unit) => Err(format!("cannot correct `{name}`: it is in `{unit}`, not `{given}`")),
            None => {
                Err(format!("cannot correct `{name}`: it has no unit, but the row gives `{given}`"))
            }
        }
    }

    /// Gives what is wrong with each row, unless the whole sheet is unreadable.
    fn take_rows(&mut self, bytes: &[u8]) -> Result<Vec<SheetError>, SheetError> {
        let sheet = Sheet::open(bytes, &["name"])?.without_guessing();
        let column = |name| {
            let missing =
                || SheetError::new(sheet.header().line(), format!("there is no column `{name}`"));
            sheet.column(name)?.ok_or_else(missing)
        };
        let (names, values) = (column("name")?, column("value")?);
        let units = sheet.column("unit")?.or(sheet.column("units")?);
        if sheet.rows().next_row().is_none() {
            return Err(SheetError::new(sheet.header().line(), EMPTY));
        }
        let (mut rows, mut seen, mut problems) = (sheet.rows(), FxHashSet::default(), Vec::new());
        let mut titles = sheet.rows_above();
        while let Some(Ok(row)) = titles.next_row() {
            if self.places.contains_key(row.cell(names)) && !row.cell(values).is_empty() {
                problems
                    .push(SheetError::new(row.line(), "this correction stands above the header"));
            }
        }
        while let Some(row) = rows.next_row() {
            let taken = row.and_then(|row| {
                let (name, cell) = (row.cell(names), row.cell(values));
                let read = |schema: &Schema| match seen.insert(name.to_owned()) {
                    true => sheet.value(cell, schema).map_err(|error| misfit(name, &error)),
                    false => Err(format!("`{name}` is given twice")),
                };
                let unit = units.map_or("", |column| row.cell(column));
                let taken = self.check_unit(name, unit).and_then(|()| self.take(name, read));
                taken.map_err(|cause| SheetError::new(row.line(), cause))
            });
            problems.extend(taken.err());
        }
        Ok(problems)
    }
}

/// Why a correction was refused, if that is what the fault is.
pub(crate) fn refusal_in(fault: &Fault) -> Option<String> {
    let name = fault.culprits.iter().find_map(|it| it.daemon.as_ref()?.strip_prefix(TASK))?;
    Some(format!("cannot correct `{name}`: {}", fault.message))
}

fn misfit(name: &str, error: &DecodeError) -> String {
    format!("cannot correct `{name}`: {error}")
}

fn refusal(engine: &Engine, name: &str) -> String {
    if engine.catalog().resources.iter().any(|resource| resource.name == name) {
        let kinds = "a register, a counter, an accumulator, an integral or a stopwatch";
        return format!("cannot correct `{name}`: it is not {kinds}; correct what it is made from");
    }
    unknown("resource", name, engine.correctables().iter().map(|resource| resource.name.as_str()))
}

/// That of a correctable resource, with the unit under which it is recorded.
fn schema(engine: &Engine, place: usize) -> Schema {
    let resource = &engine.correctables()[place];
    let recorded = engine.catalog().resources.iter().find(|it| it.name == resource.name);
    let mut schema = (resource.schema)();
    // A duration is recorded in seconds, which is no unit of its own type.
    if let Some(recorded) = recorded.filter(|_| schema.shape != Shape::Duration) {
        schema.unit.clone_from(&recorded.schema.unit);
    }
    schema
}

/// The resource's name, and the change in words.
pub(crate) fn in_words(Corrected { name, was, value, schema, .. }: &Corrected) -> (String, String) {
    let [was, value] = [was, value].map(|it| printable(&wording::value(it, Some(schema))));
    (name.clone(), format!("{value} in place of {was}"))
}

/// The corrections as JSON files list them.
pub(crate) fn listed(corrections: &[Corrected]) -> Value {
    let list = |Corrected { name, was, value, .. }: &Corrected| {
        let fields = [("name", Value::of(name)), ("was", plain(was)), ("value", value.clone())];
        Value::Struct(fields.map(|(key, field)| (key.into(), field)).into())
    };
    Value::List(corrections.iter().map(list).collect())
}

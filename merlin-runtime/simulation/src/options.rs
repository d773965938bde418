//! How to run a plan. Every command and every library call takes the same options.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use merlin_core::parameters::Parameter;
use merlin_core::protocol::{DataFiles, Fingerprint, InputType};
use merlin_core::time::Timestamp;
use merlin_core::value::Value;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::corrections::Corrections;
use crate::plan::earlier_names::update_arguments;
use crate::plan::{Folders, Setting, SimulationConfig};
use crate::state::SavedState;

/// How to run a plan. The default runs all of it, as it is written.
///
/// ```
/// use merlin_core::time::TimeUnits;
/// use merlin_runtime::RunOptions;
///
/// let mut options = RunOptions::default();
/// options.simulation.duration = Some(36.hours());
/// options.settings.push("battery.capacity=40".parse()?);
/// options.seed = Some(7);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct RunOptions {
    /// Another window than the plan's, and other configuration arguments.
    pub simulation: SimulationConfig,
    /// Single configuration arguments as text. They apply after those of `simulation`.
    pub settings: Vec<Setting>,
    /// It picks the random numbers that the model draws. The default is 0, or that of a saved state.
    pub seed: Option<u64>,
    /// The state to go on from, with the same plan or the next.
    pub resume: Option<SavedState>,
    /// Values that replace those of that state.
    pub corrections: Corrections,
    /// The daemons that start afresh at the resume, as patterns such as `telecom/*`. If a file that
    /// the model reads by itself has changed, this must be given, even if it is empty.
    pub restart: Option<Vec<String>>,
    /// It is told of each data file before the run starts, even if the model cannot be built.
    pub on_file: Option<FileHook>,
    /// The resources that files and reports hold, as patterns such as `power/*`. If there are no
    /// patterns, they hold all. Constraints and queries always see every resource.
    pub resources: Vec<String>,
    /// Whether the results list events, as they do by default.
    pub events: bool,
    /// Whether a run drops writes that conflict and goes on, so as to [list](crate::Results::conflicts)
    /// them all. A run with a conflict is never complete. Sweeps, re-simulations and explanations
    /// still halt at the first.
    ///
    /// The register keeps the value that it had, any other fault still halts the run, and the run
    /// gives no saved state. Call `run_partial`, and read `Results::conflicts`. A cell of your own
    /// takes part by refusing an effect with `protocol::WriteConflict`.
    pub keep_going: bool,
    /// It is told how far the work has got, up to thousands of times in a second.
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    /// Setting this, from any thread, stops the work once the present instant has ended.
    pub cancel: Arc<AtomicBool>,
}

/// A function that is told where a data file is and what it held. It may refuse the run, with a reason.
pub type FileHook = Arc<dyn Fn(&Path, Option<Fingerprint>) -> Result<(), String> + Send + Sync>;

/// How far a long job has got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// A simulation has reached a date.
    Time {
        /// That date.
        date: Timestamp,
        /// The share of the window that lies before it, from 0 to 1.
        share: f64,
    },
    /// A sweep has made some of its runs. It says so at the start, and after each run.
    Runs {
        /// How many its journal holds.
        done: usize,
        /// How many there are in all.
        total: usize,
    },
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            simulation: SimulationConfig::default(),
            settings: Vec::new(),
            seed: None,
            resume: None,
            corrections: Corrections::default(),
            restart: None,
            on_file: None,
            resources: Vec::new(),
            events: true,
            keep_going: false,
            progress: None,
            cancel: Arc::default(),
        }
    }
}

impl RunOptions {
    /// A plan's configuration with these options laid over it.
    ///
    /// `parameters` are those of the model's configuration, if it is to judge the names. `input`
    /// is that configuration, if the model is known, so that an earlier name and a present one meet.
    pub(crate) fn configure(
        &self,
        mut configuration: Value,
        parameters: Option<&[Parameter]>,
        input: Option<&dyn InputType>,
    ) -> Result<Value, String> {
        let update =
            |configuration: &mut Value| input.map(|it| update_arguments(it, configuration));
        update(&mut configuration);
        self.simulation.merge_into(&mut configuration, parameters.unwrap_or_default(), input);
        let mut spellings = FxHashMap::default();
        for given in &self.settings {
            let setting = input.map_or_else(|| given.clone(), |it| given.with_present_name(it));
            // Whoever gives both names takes them for two arguments, and one value would be lost.
            let first = *spellings.entry(setting.name().to_owned()).or_insert(given.name());
            if first != given.name() {
                return Err(format!(
                    "cannot set both {first} and {}: they are two names of one argument",
                    given.name()
                ));
            }
            setting.apply(&mut configuration, parameters)?;
            update(&mut configuration);
        }
        Ok(configuration)
    }

    /// A plan's folders, with those of the arguments that these options give.
    pub(crate) fn folders(&self, mut folders: Folders) -> Folders {
        self.simulation.note_folder(&mut folders);
        self.settings.iter().for_each(|setting| setting.note_folder(&mut folders));
        folders
    }

    /// Tells [`on_file`](Self::on_file) of each of the files.
    pub(crate) fn announce(&self, files: &DataFiles) -> Result<(), Error> {
        let Some(tell) = &self.on_file else { return Ok(()) };
        files
            .all()
            .iter()
            .try_for_each(|file| tell(&file.path, file.fingerprint))
            .map_err(Error::Options)
    }

    /// Whether [`cancel`](Self::cancel) has been set.
    pub fn is_canceled(&self) -> bool {
        self.cancel.load(Ordering::Relaxed)
    }
}

impl fmt::Debug for RunOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("RunOptions")
            .field("simulation", &self.simulation)
            .field("settings", &self.settings)
            .field("seed", &self.seed)
            .field("resume", &self.resume)
            .field("corrections", &self.corrections)
            .finish_non_exhaustive()
    }
}

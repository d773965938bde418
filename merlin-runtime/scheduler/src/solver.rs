//! Places what the goals need, and keeps only what leaves the plan no worse.
//!
//! Goals take [turns]. In its turn a goal makes a [sweep] through its [agenda] in order of time,
//! with a [search] for each start. Every step is put to a [review] over a short stretch of the run,
//! and the turn counts only once the whole plan has passed the same review.

mod agenda;
mod compose;
mod functions;
mod requests;
mod review;
mod room;
mod search;
mod stepper;
mod sweep;
mod turns;

use std::rc::Rc;

use merlin_core::time::Duration;
use merlin_simulation::plan::Plan;
use merlin_simulation::{Error, Progress, RunOptions};
use rustc_hash::FxHashMap;

use crate::bench::{Bench, Mark, Placed};
use crate::brief::Brief;
use crate::obstacle::Attempt;
use crate::standing::Standing;
use crate::stretch::Stretch;
use crate::unmet::Unmet;
pub(crate) use functions::Function;

/// The steps of simulation that any goal may spend: a few seconds' worth.
const BASE_ALLOWANCE: u64 = 40_000_000;

/// A goal may also spend as much as this many runs of the whole plan.
const RUNS_ALLOWED: u64 = 200;

/// What a goal may spend more for each placement that it needs.
const ALLOWANCE_PER_SLOT: u64 = 20_000;

pub(crate) struct Solver {
    pub(crate) brief: Brief,
    pub(crate) bench: Bench,
    /// That of the plan as the last turn left it. Nothing may be worse than this.
    pub(crate) standing: Rc<Standing>,
    /// One for each leaf.
    pub(crate) records: Vec<Record>,
    pub(crate) notes: Vec<String>,
    /// For a leaf of requests, the item and the start of each that an earlier run had placed.
    pub(crate) earlier: FxHashMap<usize, Vec<(usize, Duration)>>,
    functions: Rc<[Function]>,
    options: RunOptions,
    /// The leaf whose turn it is.
    current: usize,
    /// The leaves before it whose needs count.
    protected: Vec<usize>,
    /// How much is simulated before and after the time that a review is about.
    margins: [Duration; 2],
    /// The standing that the last review of the whole plan found, and for which plan.
    reviewed: Option<(Mark, Rc<Standing>)>,
    /// When the directives ran that the last review waited for, as far as they had ended.
    observed: Vec<Stretch>,
    /// How long the last activity of each type took.
    lengths: FxHashMap<String, Duration>,
    room: Option<room::Room>,
}

/// What has become of one leaf.
#[derive(Default)]
pub(crate) struct Record {
    /// What blocked each need in its last turn, by the need's key.
    pub(crate) attempts: FxHashMap<(Stretch, usize), Vec<Attempt>>,
    /// Whether its last turn was taken back, since its goal wants all or nothing.
    pub(crate) was_taken_back: bool,
    /// For a function: whether it is satisfied, and what it lacks.
    pub(crate) verdict: Option<bool>,
    pub(crate) unmet: Vec<Unmet>,
    has_competed: bool,
    /// The plan to which its last turn could add nothing.
    idle_at: Option<Mark>,
    /// The steps of simulation that it has spent, and those that it may.
    spent: u64,
    allowance: u64,
}

impl Record {
    pub(crate) fn is_met(&self, leaf: usize, brief: &Brief, standing: &Standing) -> bool {
        match brief.is_function(leaf) {
            true => self.verdict == Some(true),
            false => standing.unmet(leaf).next().is_none(),
        }
    }
}

/// The options for the runs that the scheduler makes. It sees to cancellation and progress itself.
pub(crate) fn quiet(options: &RunOptions) -> RunOptions {
    let mut quiet = options.clone();
    (quiet.cancel, quiet.progress, quiet.keep_going) = (Default::default(), None, false);
    quiet
}

impl Solver {
    /// `placed` are directives of the plan that the goals may treat as their own.
    pub(crate) fn new(
        plan: Plan,
        placed: Placed,
        brief: &Brief,
        functions: &Rc<[Function]>,
        options: &RunOptions,
    ) -> Result<Self, Error> {
        let mut for_trials = quiet(options);
        for_trials.events = false;
        let mut bench =
            Bench::new(brief.frame.simulator.resimulation(plan, &for_trials)?, &brief.frame);
        bench.placed = placed;
        let standing = Standing::of(bench.session.results()?, brief, &bench.placed).into();
        let allowance = BASE_ALLOWANCE + RUNS_ALLOWED * bench.session.work();
        Ok(Self {
            records: brief
                .leaves
                .iter()
                .map(|_| Record { allowance, ..Record::default() })
                .collect(),
            brief: brief.clone(),
            bench,
            standing,
            notes: Vec::new(),
            earlier: FxHashMap::default(),
            functions: functions.clone(),
            options: options.clone(),
            current: 0,
            protected: Vec::new(),
            margins: Default::default(),
            reviewed: None,
            observed: Vec::new(),
            lengths: FxHashMap::default(),
            room: None,
        })
    }

    pub(crate) fn is_met(&self, leaf: usize) -> bool {
        self.records[leaf].is_met(leaf, &self.brief, &self.standing)
    }

    fn record(&mut self) -> &mut Record {
        &mut self.records[self.brief.leaves[self.current].owner]
    }

    fn is_canceled(&self) -> bool {
        self.options.is_canceled()
    }

    fn is_exhausted(&self) -> bool {
        let record = &self.records[self.brief.leaves[self.current].owner];
        record.spent > record.allowance
    }

    /// Says that the present goal has reached a time. A later round starts from nothing again.
    fn report_progress(&self, time: Duration) {
        let Some(progress) = &self.options.progress else { return };
        let run = self.brief.frame.run;
        let within_goal =
            ((time - run.from) / run.length().max(Duration::MICROSECOND)).clamp(0.0, 1.0);
        let owner = self.brief.leaves[self.current].owner;
        let share = (owner as f64 + within_goal) / self.records.len() as f64;
        progress(Progress::Time { date: self.brief.frame.date(time), share });
    }
}

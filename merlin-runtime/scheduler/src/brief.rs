//! All that is asked of the scheduler, and the time that it has to work in.

use std::rc::Rc;

use merlin_core::clock::MissionClock;
use merlin_core::time::{Duration, Timestamp};
use merlin_core::value::Value;
use merlin_simulation::plan::Plan;
use merlin_simulation::{Error, RunOptions, Simulator, StateContents, wording};

use crate::condition::Condition;
use crate::goal::{Demand, Goal};
use crate::pattern::Pattern;
use crate::stretch::{FAR, Stretch, TICK};

#[derive(Clone)]
pub(crate) struct Brief {
    pub(crate) frame: Rc<Frame>,
    pub(crate) conditions: Vec<Condition>,
    /// The goals of the file, by priority.
    pub(crate) entries: Vec<Entry>,
    /// The simple goals that those consist of, in the same order.
    pub(crate) leaves: Vec<Leaf>,
}

/// One goal of the file.
#[derive(Clone)]
pub(crate) struct Entry {
    pub(crate) name: String,
    pub(crate) description: Option<String>,
    pub(crate) node: Node,
}

#[derive(Clone)]
pub(crate) struct Node {
    pub(crate) kind: NodeKind,
    pub(crate) is_all_or_nothing: bool,
    /// The places of the leaves below it.
    pub(crate) leaves: std::ops::Range<usize>,
}

#[derive(Clone)]
pub(crate) enum NodeKind {
    Leaf,
    AllOf(Vec<Node>),
    AnyOf(Vec<Node>),
}

#[derive(Clone)]
pub(crate) struct Leaf {
    pub(crate) goal: Rc<Goal>,
    /// The place of the entry that it belongs to.
    pub(crate) entry: usize,
    /// The leaf that is credited with its directives: itself, or the function that pursues it.
    pub(crate) owner: usize,
}

/// Where the plan lies in the time of its results.
pub(crate) struct Frame {
    pub(crate) simulator: Simulator,
    /// The date at which that time is zero.
    pub(crate) epoch: Timestamp,
    pub(crate) clock: Option<MissionClock>,
    pub(crate) plan_start: Duration,
    /// The time in which activities can be placed.
    pub(crate) run: Stretch,
    pub(crate) past: Option<Past>,
}

/// What the saved state tells of the time before the run.
pub(crate) struct Past {
    pub(crate) saved: StateContents,
    /// The time, type and arguments of each activity that it knows to have ended.
    pub(crate) ended: Vec<(Stretch, String, Value)>,
    /// The highest id of a directive that has started.
    last_id: Option<i64>,
}

impl Past {
    pub(crate) fn matching(&self, pattern: &Pattern) -> Vec<(Stretch, &Value)> {
        let of_type = self.ended.iter().filter(|it| it.1 == pattern.activity_type);
        of_type
            .filter(|it| pattern.admits(&it.2))
            .map(|(time, _, arguments)| (*time, arguments))
            .collect()
    }
}

impl Frame {
    /// The plan must have the window that the options give it.
    pub(crate) fn new(
        simulator: &Simulator,
        plan: &Plan,
        options: &RunOptions,
    ) -> Result<Self, Error> {
        let window = plan.window();
        let epoch = options.resume.as_ref().map_or(window.start, |saved| saved.epoch());
        let time = |date| Duration::between(epoch, date);
        let mut run = Stretch::new(time(window.start), time(window.start) + window.duration);
        run = run.not_after(time(plan.start) + plan.duration);
        let mut past = None;
        if let Some(saved) = &options.resume {
            run = run.not_before(time(saved.date()));
            let ended = saved.started().filter_map(|mut it| {
                if let Some((_, kind)) = simulator.model_type().directive_type(&it.activity_type) {
                    it.activity_type = kind.name().into();
                    kind.input().update_names(&mut it.arguments);
                }
                Some((Stretch::new(time(it.start), time(it.end?)), it.activity_type, it.arguments))
            });
            let last_id = saved.started().filter_map(|it| it.directive).max();
            past = Some(Past {
                ended: ended.collect(),
                last_id,
                saved: simulator.state_contents(saved)?,
            });
        }
        let plan_start = time(plan.start);
        let (simulator, clock) = (simulator.clone(), simulator.clock(plan)?);
        Ok(Self { simulator, epoch, clock, plan_start, run: run.not_before(plan_start), past })
    }

    /// The first id for a new directive. It follows those of a saved state too, since the first
    /// reuse of one gives the whole plan other random numbers, and so makes it run afresh.
    pub(crate) fn next_id(&self, plan: &Plan) -> i64 {
        let last = self.past.as_ref().and_then(|past| past.last_id).unwrap_or(0);
        plan.next_id().max(last.saturating_add(1))
    }

    /// A window that never opens or never closes does so with the plan, unless it misses the plan.
    /// After a resume it has been open since before the save.
    pub(crate) fn with_edges(&self, window: Stretch) -> Option<Stretch> {
        let before_the_save = self.past.as_ref().map_or(FAR, |_| self.run.from - TICK);
        let from =
            if window.from < -FAR / 2 { self.plan_start.min(before_the_save) } else { window.from };
        let to = if window.to > FAR / 2 { self.run.to } else { window.to };
        Some(Stretch::new(from, to)).filter(|it| *it == window || it.from < it.to)
    }

    pub(crate) fn date(&self, time: Duration) -> Timestamp {
        let micros = self.epoch.as_microsecond().saturating_add(time.as_micros());
        let limit = if micros < 0 { Timestamp::MIN } else { Timestamp::MAX };
        Timestamp::from_microsecond(micros).unwrap_or(limit)
    }

    /// A time as people read it.
    pub(crate) fn when(&self, time: Duration) -> String {
        wording::date(self.date(time), self.clock.as_ref())
    }
}

impl Brief {
    pub(crate) fn name_of(&self, leaf: usize) -> &str {
        &self.entries[self.leaves[leaf].entry].name
    }

    pub(crate) fn is_function(&self, leaf: usize) -> bool {
        matches!(self.leaves[leaf].goal.demand, Demand::Function(_))
    }

    pub(crate) fn conditions_on(&self, activity_type: &str) -> impl Iterator<Item = &Condition> {
        self.conditions.iter().filter(move |condition| condition.applies_to(activity_type))
    }
}

impl Node {
    pub(crate) fn is_satisfied(&self, is_met: &dyn Fn(usize) -> bool) -> bool {
        match &self.kind {
            NodeKind::Leaf => is_met(self.leaves.start),
            NodeKind::AllOf(parts) => parts.iter().all(|part| part.is_satisfied(is_met)),
            NodeKind::AnyOf(parts) => parts.iter().any(|part| part.is_satisfied(is_met)),
        }
    }

    /// Adds the leaves whose needs count. An alternative that was not taken has none, and nor has a
    /// goal that wants all or nothing and got nothing.
    pub(crate) fn binding(&self, is_met: &dyn Fn(usize) -> bool, leaves: &mut Vec<usize>) {
        let counts = |part: &&Self| !self.is_all_or_nothing || part.is_satisfied(is_met);
        match &self.kind {
            NodeKind::Leaf => leaves.extend(counts(&self).then_some(self.leaves.start)),
            NodeKind::AllOf(parts) => {
                parts.iter().filter(counts).for_each(|part| part.binding(is_met, leaves));
            }
            NodeKind::AnyOf(parts) => {
                if let Some(taken) = parts.iter().find(|part| part.is_satisfied(is_met)) {
                    taken.binding(is_met, leaves);
                }
            }
        }
    }
}

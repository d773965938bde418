//! The plan as a goal function sees it.

use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeInclusive;
use std::rc::Rc;

use merlin_core::activity::ActivityType;
use merlin_core::constraints::Run;
use merlin_core::model::MissionModel;
use merlin_core::time::Duration;
use merlin_simulation::Results;
use merlin_simulation::plan::{Anchor, Directive, Plan};

use crate::bench::{self, Placement};
use crate::goal::Goal;
use crate::obstacle::{Obstacle, ObstacleKind};
use crate::solver::Solver;
use crate::standing::Standing;
use crate::template::examine;

/// The plan that a [`goal`](macro@crate::goal) function edits, for the mission or subsystem `M`.
///
/// Times are those of the results. A function can move and remove only what it has added.
pub struct Draft<'a, M> {
    solver: &'a mut Solver,
    leaf: usize,
    model: PhantomData<fn(&M)>,
}

/// A point to which a [`Draft`] can [go back](Draft::take_back).
#[derive(Clone)]
pub struct Mark {
    edits: bench::Mark,
    standing: Rc<Standing>,
    unmet: usize,
}

impl<'a, M: MissionModel> Draft<'a, M> {
    pub(crate) fn new(solver: &'a mut Solver, leaf: usize) -> Self {
        Self { solver, leaf, model: PhantomData }
    }

    /// The time in which activities can be placed.
    pub fn window(&self) -> RangeInclusive<Duration> {
        self.solver.brief.frame.run.range()
    }

    /// The plan with all edits so far.
    pub fn plan(&self) -> &Plan {
        self.solver.bench.session.plan()
    }

    /// Adds an activity, and gives the id of its directive. Arguments that fail a validation are refused.
    pub fn add<A: ActivityType>(&mut self, start: Duration, activity: &A) -> Result<i64, Obstacle> {
        let directive = Directive::of(0, activity, self.offset(start)?);
        examine(self.solver.brief.frame.simulator.model_type(), A::NAME, &directive.arguments)?;
        Ok(self.solver.bench.add(directive, Placement::free(self.leaf))?)
    }

    /// Gives a directive another start.
    pub fn move_to(&mut self, id: i64, start: Duration) -> Result<(), Obstacle> {
        let offset = self.offset(start)?;
        self.check_own(id)?;
        Ok(self
            .solver
            .bench
            .change(id, |it| (it.anchor, it.offset) = (Anchor::PlanStart, offset))?)
    }

    /// Takes a directive out.
    pub fn remove(&mut self, id: i64) -> Result<(), Obstacle> {
        self.check_own(id)?;
        self.solver.take_out(&[id])
    }

    /// The present point in the edits.
    pub fn mark(&self) -> Mark {
        let unmet = self.solver.records[self.leaf].unmet.len();
        Mark { edits: self.solver.bench.mark(), standing: self.solver.standing.clone(), unmet }
    }

    /// Takes back all edits since the mark.
    ///
    /// # Panics
    /// If edits from before the mark have been taken back.
    #[track_caller]
    pub fn take_back(&mut self, mark: &Mark) {
        assert!(
            self.solver.bench.has_passed(mark.edits),
            "the edits before this mark have been taken back"
        );
        self.solver.bench.back_to(mark.edits);
        self.solver.standing = mark.standing.clone();
        self.solver.records[self.leaf].unmet.truncate(mark.unmet);
    }

    /// Simulates the whole plan, and says what the edits since the last check have made worse, if
    /// anything. New needs of earlier goals are met.
    pub fn check(&mut self) -> Result<(), Obstacle> {
        self.solver.settle(self.leaf)
    }

    /// Has a stock goal place what it can, and says whether it is satisfied. The edits so far must
    /// pass a [`check`](Self::check).
    pub fn pursue(&mut self, goal: Goal) -> Result<bool, Obstacle> {
        self.solver.pursue_for(self.leaf, goal)
    }

    /// The results over a window, for which the plan is simulated only that far.
    pub fn results(&mut self, window: RangeInclusive<Duration>) -> Result<&Results, Obstacle> {
        let results = self.solver.bench.session.results_during(window)?;
        results.fault().map_or(Ok(results), |fault| Err(ObstacleKind::Fault.because(fault)))
    }

    /// Asks about those results in the model's own types, as a constraint does.
    pub fn query<T>(
        &mut self,
        window: RangeInclusive<Duration>,
        query: impl FnOnce(&M, &Run<'_>) -> T,
    ) -> Result<T, Obstacle> {
        self.results(window)?.query(query).map_err(|error| ObstacleKind::Fault.because(error))
    }

    fn offset(&self, start: Duration) -> Result<Duration, Obstacle> {
        let frame = &self.solver.brief.frame;
        match frame.run.contains(start) {
            true => Ok(start - frame.plan_start),
            false => Err(ObstacleKind::Timing
                .because(format!("{} lies outside the plan", frame.when(start)))),
        }
    }

    fn check_own(&self, id: i64) -> Result<(), Obstacle> {
        match self.solver.bench.placed.get(&id).is_some_and(|it| it.leaf == self.leaf) {
            true => Ok(()),
            false => {
                Err(ObstacleKind::Goal.because(format!("directive {id} is not this goal's own")))
            }
        }
    }
}

impl<M> fmt::Debug for Draft<'_, M> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Draft")
            .field("goal", &self.solver.brief.name_of(self.leaf))
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Mark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Mark").finish_non_exhaustive()
    }
}

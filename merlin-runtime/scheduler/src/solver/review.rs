//! The one test that every edit must pass, over part of the run or all of it.

use std::rc::Rc;

use merlin_core::time::Duration;
use merlin_simulation::Results;
use rustc_hash::FxHashSet;

use super::Solver;
use crate::bench::{Placed, Placement};
use crate::brief::Brief;
use crate::goal::Demand;
use crate::needs::{Need, Scene};
use crate::obstacle::{Obstacle, ObstacleKind, Trouble};
use crate::standing::{Standing, binding_findings, breaches};
use crate::stretch::{SECOND, Stretch, TICK};
use crate::unmet::Unmet;

/// What it costs to begin a short run, in steps of simulation.
const COST_OF_A_LOOK: u64 = 200;

/// How often placements for earlier goals may in turn create needs.
const FOLLOW_UPS: usize = 8;

/// How many needs on each side may be the same as one whose time has shifted.
const NEIGHBOURS: usize = 8;

/// For each leaf, needs that it did not have before.
type NewNeeds = Vec<(usize, Vec<Need>)>;

impl Solver {
    /// Checks the plan over a window, and on until the `awaited` directives have ended. It meets
    /// any new needs of the goals before `leaf`. Gives the time that it has found to be in order.
    pub(super) fn review(
        &mut self,
        window: Stretch,
        awaited: &[i64],
        leaf: usize,
    ) -> Result<Stretch, Trouble> {
        let (window, new_needs) = self.inspect(window, awaited, leaf)?;
        if new_needs.is_empty() {
            return Ok(window);
        }
        let (mark, observed) = (self.bench.mark(), std::mem::take(&mut self.observed));
        let outcome = self.follow_up(new_needs, window, leaf);
        self.observed = observed;
        if outcome.is_err() {
            self.bench.back_to(mark);
        }
        outcome.map(|()| window)
    }

    fn follow_up(
        &mut self,
        mut new_needs: NewNeeds,
        window: Stretch,
        leaf: usize,
    ) -> Result<(), Trouble> {
        for _ in 0..FOLLOW_UPS {
            for (earlier, needs) in new_needs {
                let failures = self.sweep(earlier, needs, false)?;
                if let Some((need, attempts)) = failures.first() {
                    let why =
                        attempts.last().map(|it| format!(" ({})", it.obstacle)).unwrap_or_default();
                    return Err(loss(
                        &self.brief,
                        earlier,
                        need,
                        &format!("would need {{}}, and cannot have it{why}"),
                    ));
                }
            }
            new_needs = self.inspect(window, &[], leaf)?.1;
            if new_needs.is_empty() {
                return Ok(());
            }
        }
        let (earlier, needs) = &new_needs[0];
        Err(loss(&self.brief, *earlier, &needs[0], "would go on needing more, such as {}"))
    }

    /// Makes the plan as it is the one that others must be no worse than.
    pub(crate) fn commit(&mut self) -> Result<(), Obstacle> {
        let mark = self.bench.mark();
        let is_current =
            |(at, it): &(_, Rc<Standing>)| *at == mark && it.needs.len() == self.brief.leaves.len();
        self.standing = match self.reviewed.take().filter(is_current) {
            Some((_, standing)) => standing,
            None => {
                Standing::of(self.bench.session.results()?, &self.brief, &self.bench.placed).into()
            }
        };
        Ok(())
    }

    /// Simulates a stretch, and charges that to the present goal.
    pub(super) fn look<T>(
        &mut self,
        view: Stretch,
        read: impl FnOnce(Scene<'_>, &Brief) -> T,
    ) -> Result<T, Trouble> {
        let (session, frame) = (&mut self.bench.session, &*self.brief.frame);
        let work = session.work();
        let results = match view.encloses(frame.run) {
            true => session.partial_results(),
            false => session.results_during(view.range()),
        };
        let answer = match results {
            Ok(results) => match halt(results) {
                None => Ok(read(Scene { results, frame, placed: &self.bench.placed }, &self.brief)),
                Some(trouble) => Err(trouble),
            },
            Err(error) => Err(Obstacle::from(error).at(Stretch::at(view.from.max(frame.run.from)))),
        };
        let cost = COST_OF_A_LOOK + self.bench.session.work().saturating_sub(work);
        self.record().spent += cost;
        answer
    }

    fn inspect(
        &mut self,
        mut window: Stretch,
        awaited: &[i64],
        leaf: usize,
    ) -> Result<(Stretch, NewNeeds), Trouble> {
        let (before, run) = (self.standing.clone(), self.brief.frame.run);
        let (mut observed, protected) =
            (std::mem::take(&mut self.observed), std::mem::take(&mut self.protected));
        let outcome = loop {
            observed.clear();
            let view = window.widened(self.margins[0], self.margins[1]);
            let seen = self.look(view, |scene, brief| {
                let spans = awaited.iter().map_while(|id| scene.results.span_of_directive(*id));
                observed
                    .extend(spans.map_while(|span| Some(Stretch::new(span.start(), span.end()?))));
                let is_ready = observed.len() == awaited.len() || view.to >= run.to;
                is_ready.then(|| judge(scene, brief, &before, &protected, leaf))
            });
            match seen {
                Ok(None) => window.to += (window.length() * 3).max(SECOND * 60),
                Ok(Some(verdict)) => break verdict.map(|verdict| (view, verdict)),
                Err(trouble) => break Err(trouble),
            }
        };
        (self.observed, self.protected) = (observed, protected);
        let (view, (new_needs, standing)) = outcome?;
        if let Some(standing) = standing {
            self.reviewed = Some((self.bench.mark(), standing.into()));
        }
        Ok((if view.encloses(run) { Stretch::ALWAYS } else { window }, new_needs))
    }

    /// The margins with which the rules, the conditions and the earlier goals can be judged.
    pub(super) fn usual_margins(&self) -> [Duration; 2] {
        let rules = self.standing.margins(self.brief.frame.run.length() / 4);
        let of_goals =
            self.protected.iter().map(|leaf| self.brief.leaves[*leaf].goal.margin() + TICK);
        let of_conditions = self.brief.conditions.iter().map(|condition| condition.margin());
        let others = of_goals.chain(of_conditions).max().unwrap_or_default();
        // A rule that looks ahead can be broken before the placement that breaks it.
        [others.max(rules.back + rules.ahead), others.max(rules.ahead)]
    }
}

fn halt(results: &Results) -> Option<Trouble> {
    let fault = results.fault()?;
    let within = fault.culprits.first().and_then(|culprit| culprit.activities.last());
    let within = within.map(|activity| format!(" in {activity}")).unwrap_or_default();
    let resource = fault.resource.as_ref().map(|name| format!("`{name}`: ")).unwrap_or_default();
    let message = format!(
        "the run halts{within} at {}: {resource}{}",
        results.when(fault.time),
        fault.message
    );
    Some(ObstacleKind::Fault.because(message).at(Stretch::at(fault.time)))
}

/// Also gives the standing, if the results are whole.
fn judge(
    scene: Scene<'_>,
    brief: &Brief,
    before: &Standing,
    protected: &[usize],
    leaf: usize,
) -> Result<(NewNeeds, Option<Standing>), Trouble> {
    let breach = || breaches(scene, brief).into_iter().map(|it| it.1).min_by_key(|it| it.time);
    if let Some(trouble) = mistimed(scene, brief, leaf).or_else(breach) {
        return Err(trouble);
    }
    for reader in protected.iter().copied().chain([leaf]) {
        if let Some(start) = scene.first_stale(&brief.leaves[reader]) {
            let message =
                format!("what it has read for {} would no longer be true", brief.frame.when(start));
            return Err(ObstacleKind::Goal
                .named(brief.name_of(reader), message)
                .at(Stretch::at(start)));
        }
    }
    let mut after = None;
    if scene.is_whole() {
        let findings = binding_findings(scene.results);
        before.worsening(&findings, scene.results).map_or(Ok(()), Err)?;
        let standing = after.insert(Standing::with(findings, scene.results, brief, scene.placed));
        for served in protected.iter().copied().chain([leaf]) {
            in_vain(standing, served, scene.placed, brief).map_or(Ok(()), Err)?;
        }
    } else {
        before.worsening_in_part(scene.results).map_or(Ok(()), Err)?;
    }
    let mut new_needs = NewNeeds::new();
    for &earlier in protected.iter().filter(|earlier| **earlier != leaf) {
        let in_part =
            if after.is_none() { scene.needs(&brief.leaves[earlier]) } else { Vec::new() };
        let needs = after.as_ref().map_or(&in_part, |after| &after.needs[earlier]);
        let new = newly_unmet(&before.needs[earlier], needs)
            .map_err(|need| loss(brief, earlier, need, "would lose its {}"))?;
        if earlier < leaf && !new.is_empty() {
            new_needs.push((earlier, new));
        }
    }
    Ok((new_needs, after))
}

/// The first placed directive that ends at the wrong time.
fn mistimed(scene: Scene<'_>, brief: &Brief, leaf: usize) -> Option<Trouble> {
    let (results, last) = (scene.results, *scene.results.window().end());
    results.spans().find_map(|span| {
        let placement = scene.placed.get(&span.directive()?)?;
        let Placement { ends, expected_start, .. } = *placement;
        let ends = ends.shifted(expected_start.map_or(Duration::ZERO, |it| span.start() - it));
        let (what, when) = (span.activity_type(), |time| brief.frame.when(time));
        let message = match span.end() {
            None if ends.to > last => return None,
            Some(end) if ends.contains(end) => return None,
            None => format!("{what} would not have ended by {}", when(ends.to)),
            Some(end) if end > ends.to => {
                format!("{what} would end at {}, after {}", when(end), when(ends.to))
            }
            Some(end) if end == span.start() && ends.from == end + TICK => {
                format!("{what} takes no time")
            }
            Some(end) => format!("{what} would end at {}, before {}", when(end), when(ends.from)),
        };
        let obstacle = match placement.leaf == brief.leaves[leaf].owner {
            true => ObstacleKind::Timing.because(message),
            false => ObstacleKind::Goal.named(brief.name_of(placement.leaf), message),
        };
        Some(obstacle.at(Stretch::at(span.end().unwrap_or(last).min(ends.to))))
    })
}

/// The first need that is unmet though something was placed for it.
fn in_vain(standing: &Standing, leaf: usize, placed: &Placed, brief: &Brief) -> Option<Trouble> {
    standing.unmet(leaf).next()?;
    // What was placed for one request may meet a more valuable one instead, which is no loss.
    let compete = matches!(brief.leaves[leaf].goal.demand, Demand::List { effort: Some(_), .. });
    let requests = standing.needs[leaf].iter().filter(|_| compete);
    let useful = FxHashSet::from_iter(requests.flat_map(|need| &need.servers));
    let own = placed.iter().filter(|(id, it)| it.leaf == leaf && !useful.contains(id));
    let own = own.filter_map(|(_, it)| it.need);
    let mut served = Vec::from_iter(own);
    served.sort_unstable();
    let need = standing.unmet(leaf).find(|need| served.binary_search(&need.key()).is_ok())?;
    Some(loss(brief, leaf, need, "would have its {} at the wrong time or with the wrong arguments"))
}

/// The needs that have come up, unless one that was met no longer is.
fn newly_unmet<'a>(before: &[Need], after: &'a [Need]) -> Result<Vec<Need>, &'a Need> {
    let mut new = Vec::new();
    for need in after.iter().filter(|need| need.want.is_some()) {
        let place = before.partition_point(|it| it.key() < need.key());
        if before.get(place).is_some_and(|it| it.key() == need.key() && it.want.is_none()) {
            return Err(need);
        }
        let around =
            &before[place.saturating_sub(NEIGHBOURS)..before.len().min(place + NEIGHBOURS)];
        if !around.iter().any(|earlier| need.is_no_worse_than(earlier)) {
            new.push(need.clone());
        }
    }
    Ok(new)
}

/// `what` says what befalls the goal, with `{}` in place of the need.
fn loss(brief: &Brief, leaf: usize, need: &Need, what: &str) -> Trouble {
    let words = Unmet::new(need, &brief.leaves[leaf].goal, &brief.frame, Vec::new()).need;
    let message = format!("it {}", what.replacen("{}", &words, 1));
    ObstacleKind::Goal.named(brief.name_of(leaf), message).at(need.time)
}

//! A schedule's report, for people.

use std::fmt::{self, Display, Formatter};

use merlin_simulation::wording::{counted, grouped, number, printable};

use super::{GoalReport, Schedule};
use crate::obstacle::Attempt;

/// The JSON and the report page have all the rest.
const MOST_NEEDS: usize = 10;
const MOST_ATTEMPTS: usize = 6;

impl Display for Schedule {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.goals.iter().try_for_each(|goal| self.write_goal(out, goal))?;
        writeln!(out)?;
        self.notes.iter().try_for_each(|note| writeln!(out, "{}", printable(note)))?;
        let satisfied = self.goals.iter().filter(|goal| goal.is_satisfied).count();
        let canceled = if self.is_canceled { "canceled: " } else { "" };
        write!(
            out,
            "{canceled}{satisfied} of {} satisfied; ",
            counted(self.goals.len(), "goal", "goals")
        )?;
        let changes =
            [(&self.added, "added"), (&self.changed, "changed"), (&self.removed, "removed")];
        let changes = changes.iter().filter(|(ids, _)| !ids.is_empty());
        let changes = changes
            .map(|(ids, verb)| format!("{} {verb}", counted(ids.len(), "directive", "directives")));
        match Vec::from_iter(changes).join(", ") {
            none if none.is_empty() => writeln!(out, "the plan is unchanged"),
            changes => writeln!(out, "{changes}"),
        }
    }
}

impl Schedule {
    fn write_goal(&self, out: &mut Formatter<'_>, goal: &GoalReport) -> fmt::Result {
        let verdict = if goal.is_satisfied { "satisfied" } else { "not satisfied" };
        let needs = counted(goal.met + goal.unmet.len(), "need", "needs");
        if goal.met == 0 && goal.is_satisfied && goal.placed.is_empty() {
            return writeln!(
                out,
                "{}: needs nothing, since it has no source or window in this plan",
                printable(&goal.name)
            );
        }
        let placed = counted(goal.placed.len(), "directive", "directives");
        write!(
            out,
            "{}: {verdict}, {} of {needs} met, {placed} placed",
            printable(&goal.name),
            grouped(goal.met)
        )?;
        goal.value
            .iter()
            .try_for_each(|value| write!(out, ", for a value of {}", number(*value, 9)))?;
        writeln!(out)?;
        for unmet in goal.unmet.iter().take(MOST_NEEDS) {
            writeln!(out, "  needs {}", printable(&unmet.need))?;
            unmet
                .attempts
                .iter()
                .take(MOST_ATTEMPTS)
                .try_for_each(|it| self.write_attempt(out, it))?;
            write_rest(out, "    ", unmet.attempts.len().saturating_sub(MOST_ATTEMPTS))?;
        }
        write_rest(out, "  ", goal.unmet.len().saturating_sub(MOST_NEEDS))
    }

    fn write_attempt(&self, out: &mut Formatter<'_>, attempt: &Attempt) -> fmt::Result {
        let (first, last) =
            (self.results.when(*attempt.starts.start()), self.results.when(*attempt.starts.end()));
        match (attempt.count, first == last) {
            (0, true) => write!(out, "    not at {first}"),
            (0, false) => write!(out, "    not from {first} to {last}"),
            (_, true) => write!(out, "    tried {first}"),
            (count, false) => write!(
                out,
                "    tried {} from {first} to {last}",
                counted(count, "start", "starts")
            ),
        }?;
        writeln!(out, "\n      {}", attempt.obstacle)
    }
}

fn write_rest(out: &mut Formatter<'_>, indent: &str, count: usize) -> fmt::Result {
    if count == 0 { Ok(()) } else { writeln!(out, "{indent}and {} more", grouped(count)) }
}

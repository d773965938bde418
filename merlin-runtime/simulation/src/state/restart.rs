//! Taking daemons out of a saved state, so that they start afresh.

use std::collections::BTreeSet;
use std::mem;

use super::format::{Link, Root, State, Strand, Verb};
use crate::patterns::matching;

impl State {
    /// The daemons that have started and that match any of the patterns.
    pub(crate) fn daemons_matching(&self, patterns: &[String]) -> Result<Vec<String>, String> {
        let chosen = matching("daemon", self.daemons.iter().map(String::as_str), patterns)?;
        let names = self.daemons.iter().zip(chosen);
        Ok(names.filter(|(_, chosen)| *chosen).map(|(name, _)| name.clone()).collect())
    }

    /// Says that a daemon starts afresh, and names all that its dropped tasks are known to have
    /// changed. One of them may have been about to change it back.
    pub(super) fn restart_note(&self, daemon: &str) -> String {
        let places = self.group_places(&[daemon.into()]);
        let dropped = self.tasks.iter().filter(|task| places[task.group].is_none());
        let (mut changed, mut seen) = (BTreeSet::new(), vec![false; self.history.len()]);
        for task in dropped {
            let mut next = Some(task.history);
            while let Some(link) = next.filter(|link| !mem::replace(&mut seen[*link], true)) {
                let Link(earlier, verb, subject, ..) = &self.history[link];
                changed.extend(subject.as_deref().filter(|_| matches!(verb, Verb::Emit)));
                next = *earlier;
            }
        }
        if changed.is_empty() {
            return format!("`{daemon}` starts afresh");
        }
        let changed = Vec::from_iter(changed).join("`, `");
        format!("`{daemon}` starts afresh, and will not undo what it has done to `{changed}`")
    }

    /// The place of each group once these daemons' own are gone.
    fn group_places(&self, daemons: &[String]) -> Vec<Option<usize>> {
        let (mut places, mut kept) = (Vec::<Option<usize>>::new(), 0..);
        for group in &self.groups {
            let is_theirs = matches!(group.root, Root::Daemon(daemon) if daemons.contains(&self.daemons[daemon]));
            let is_in_activity = group.activity.is_some()
                || group.parent.is_some_and(|parent| places[parent].is_some());
            places.push(if !is_theirs || is_in_activity { kept.next() } else { None });
        }
        places
    }

    /// The state without the tasks of these daemons. The activities that they have started go on.
    pub(super) fn without_tasks_of(&self, daemons: &[String]) -> Self {
        let (mut state, group_places) = (self.clone(), self.group_places(daemons));
        let mut kept_tasks = 0..;
        let task_places: Vec<Option<usize>> = (self.tasks.iter())
            .map(|task| group_places[task.group].and_then(|_| kept_tasks.next()))
            .collect();

        let mut places = group_places.iter();
        state.groups.retain_mut(|group| {
            group.parent = group.parent.and_then(|parent| group_places[parent]);
            group.caller = group.caller.and_then(|caller| task_places[caller]);
            let moved = |strand: Strand| Some(Strand { task: task_places[strand.task]?, ..strand });
            group.strand = group.strand.take().and_then(moved);
            places.next().is_some_and(Option::is_some)
        });
        state.tasks.retain_mut(|task| {
            group_places[task.group].inspect(|group| task.group = *group).is_some()
        });
        state
    }
}

//! Taking daemons out of a saved state, so that they start afresh.

use wildmatch::WildMatch;

use super::format::{Root, State};

impl State {
    /// The daemons that have started and that match any of the patterns.
    pub(crate) fn daemons_matching(&self, patterns: &[String]) -> Result<Vec<String>, String> {
        let mut chosen = vec![false; self.daemons.len()];
        for text in patterns {
            let (pattern, mut has_matched) = (WildMatch::new(text), false);
            for (name, chosen) in self.daemons.iter().zip(&mut chosen) {
                if pattern.matches(name) {
                    (*chosen, has_matched) = (true, true);
                }
            }
            if !has_matched {
                let known = self.daemons.iter().map(String::as_str);
                return Err(crate::wording::unknown("daemon", text, known));
            }
        }
        let names = self.daemons.iter().zip(chosen);
        Ok(names.filter(|(_, chosen)| *chosen).map(|(name, _)| name.clone()).collect())
    }

    /// The state without the tasks of these daemons. The activities that they have started go on.
    pub(super) fn without_tasks_of(&self, daemons: &[String]) -> Self {
        let mut state = self.clone();
        let (mut group_places, mut kept_groups) = (Vec::<Option<usize>>::new(), 0..);
        for group in &self.groups {
            let is_theirs = matches!(group.root, Root::Daemon(daemon) if daemons.contains(&self.daemons[daemon]));
            let is_in_activity = group.activity.is_some()
                || group.parent.is_some_and(|parent| group_places[parent].is_some());
            group_places.push(if !is_theirs || is_in_activity { kept_groups.next() } else { None });
        }
        let mut kept_tasks = 0..;
        let task_places: Vec<Option<usize>> = (self.tasks.iter())
            .map(|task| group_places[task.group].and_then(|_| kept_tasks.next()))
            .collect();

        let mut places = group_places.iter();
        state.groups.retain_mut(|group| {
            group.parent = group.parent.and_then(|parent| group_places[parent]);
            group.caller = group.caller.and_then(|caller| task_places[caller]);
            places.next().is_some_and(Option::is_some)
        });
        state.tasks.retain_mut(|task| {
            group_places[task.group].inspect(|group| task.group = *group).is_some()
        });
        state
    }
}

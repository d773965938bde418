//! From a saved state to a running engine.

use merlin_core::protocol::Strand;
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;
use rustc_hash::FxHashMap;

use super::directives::typed;
use super::format::{self, Kept, State};
use merlin_engine::stream::{Corrected, SpanKey};
use merlin_engine::{
    Act, DaemonId, Engine, EntryId, Group, GroupId, History, Marks, NodeIndex, NodeState,
    OpenStrand, PausedTask, Root, RunningActivity, Snapshot, SpanValues, Stream, TaskId, Verb,
};

/// Puts a newly built engine in the saved state. `entries` are the places that `reconcile` gave,
/// and `afresh` the daemons that start again.
///
/// Gives notes on the changes since the save that it has accepted.
pub(crate) fn resume(
    state: &State,
    engine: &mut Engine,
    entries: &[Option<usize>],
    afresh: &[String],
) -> Result<Vec<String>, Vec<String>> {
    let restart_notes = afresh.iter().map(|daemon| state.restart_note(daemon));
    let state = if afresh.is_empty() { state } else { &state.without_tasks_of(afresh) };
    let nodes: FxHashMap<_, _> = engine.state_names().map(|(node, name)| (name, node)).collect();
    let daemons: FxHashMap<_, _> = engine.daemon_names().zip((0..).map(DaemonId::new)).collect();
    let cells = state.cells.keys().filter(|name| !nodes.contains_key(name.as_str()));
    let running = state.groups.iter().filter_map(|group| match (group.parent, group.root) {
        (None, format::Root::Daemon(daemon)) => Some(&state.daemons[daemon]),
        _ => None,
    });
    let orphans: Vec<_> =
        (cells.map(|name| format!("the model no longer has `{name}`, whose state was saved")))
            .chain(running.filter(|name| !daemons.contains_key(name.as_str())).map(|name| {
                format!("the model no longer has the daemon `{name}`, which was running")
            }))
            .collect();
    if !orphans.is_empty() {
        return Err(orphans);
    }

    let has_started = |name: &str| state.daemons.iter().any(|saved| saved == name);
    let new_cells =
        engine.state_names().map(|(_, name)| name).filter(|name| !state.cells.contains_key(*name));
    let new_daemons = engine.daemon_names().filter(|name| !has_started(name));
    // Before the first instant there are no memories and no daemon has started.
    let added = new_cells.chain(new_daemons).filter(|_| state.time > 0);
    let added = added.map(|name| format!("`{name}` is not in the saved state, and starts afresh"));
    let notes = added.chain(restart_notes).collect();
    let goes_on = |name: &str| has_started(name) && afresh.iter().all(|other| other != name);

    let states = state.cells.iter().map(|(name, cell)| NodeState {
        node: nodes[name.as_str()],
        since: cell.since.map(Duration::from_micros),
        value: untyped(&cell.value),
    });
    let root = |root| match root {
        format::Root::Directive(directive) => {
            entries[directive].map(|entry| Root::Directive(EntryId::new(entry)))
        }
        format::Root::Daemon(daemon) => {
            daemons.get(state.daemons[daemon].as_str()).copied().map(Root::Daemon)
        }
    };
    let (groups, spans) = groups(state, engine, root).map_err(|problem| vec![problem])?;
    let snapshot = Snapshot {
        time: state.time(),
        serial: state.tasks.len() as u64,
        spans: spans.len() as u64,
        states: states.collect(),
        daemons: engine.daemon_names().map(goes_on).collect(),
        groups: (0..).map(GroupId::new).zip(groups).collect(),
        tasks: tasks(state, engine).map_err(|problem| vec![problem])?,
        strands: strands(state).collect(),
        opening: true,
        recorders: Vec::new(),
    };

    let misfits = engine.restore(&snapshot).unwrap_or_else(|fault| vec![fault.to_string()]);
    if !misfits.is_empty() {
        return Err(misfits);
    }
    for (group, values) in spans {
        engine.reopen_span(group, values);
    }
    Ok(notes)
}

/// Notes on each state that the model now starts otherwise than it did, unless it is corrected.
pub(crate) fn idle_initials(
    state: &State,
    engine: &Engine,
    initial: &[Option<u32>],
    corrections: &[Corrected],
) -> Vec<String> {
    let has_changed = |(node, name): &(NodeIndex, &str)| {
        let saved = state.cells.get(*name).and_then(|cell| cell.initial);
        saved.is_some() && initial.get(node.index()) != Some(&saved)
    };
    let changed = engine.state_names().filter(has_changed).map(|(_, name)| name);
    let note = |name: &str| {
        let is_correctable = engine.correctables().iter().any(|resource| resource.name == name);
        let hint =
            is_correctable.then(|| format!("; to replace that, give `--correct {name}=VALUE`"));
        let hint = hint.unwrap_or_default();
        format!(
            "`{name}` now has another initial state, which has no effect: it goes on from the saved one{hint}"
        )
    };
    changed.filter(|name| corrections.iter().all(|it| it.name != *name)).map(note).collect()
}

fn untyped(kept: &Kept) -> Box<dyn AnyValue> {
    Box::new(kept.value())
}

type Groups = (Vec<Group>, Vec<(GroupId, SpanValues)>);

fn groups(
    state: &State,
    engine: &Engine,
    root: impl Fn(format::Root) -> Option<Root>,
) -> Result<Groups, String> {
    let (mut groups, mut spans): Groups = Default::default();
    for (index, saved) in state.groups.iter().enumerate() {
        let is_within_strand = saved.parent.is_some_and(|parent| groups[parent].marks.is_watched);
        let mut group = Group {
            open: saved.strand.is_some().into(),
            marks: Marks {
                is_watched: saved.strand.is_some() || is_within_strand,
                is_cut_short: saved.cut_short,
                is_interrupted: false,
            },
            parent: saved.parent.map(GroupId::new),
            caller: saved.caller.map(TaskId::new),
            root: root(saved.root).ok_or("it is damaged: a task descends from nothing")?,
            span: saved.parent.and_then(|parent| groups[parent].span),
            activity: None,
        };
        if let Some(saved) = &saved.activity {
            let (directive_type, arguments) =
                typed(&**engine.model_type(), &saved.activity_type, &saved.arguments)?;
            let kind = &engine.model_type().directive_types()[directive_type as usize];
            let attributes = saved
                .attributes
                .as_ref()
                .map(|[attributes]| kind.output().instantiate(&attributes.value()));
            let attributes = attributes.transpose().map_err(|error| {
                format!(
                    "the saved attributes of `{}` no longer fit it: {error}",
                    saved.activity_type
                )
            })?;
            let (start, declared) =
                (Duration::from_micros(saved.start), kind.declared_duration(&*arguments));
            group.activity = Some(RunningActivity { directive_type, start, declared });
            group.span = Some(SpanKey(spans.len() as u64));
            spans.push((GroupId::new(index), SpanValues { arguments, attributes }));
        }
        if let Some(parent) = saved.parent {
            groups[parent].open += 1;
        }
        groups.push(group);
    }
    for task in &state.tasks {
        groups[task.group].open += 1;
    }
    Ok((groups, spans))
}

fn strands(state: &State) -> impl Iterator<Item = OpenStrand> {
    state.groups.iter().enumerate().filter_map(|(index, group)| {
        let format::Strand { task, path, returned } = group.strand.as_ref()?;
        Some(OpenStrand {
            task: TaskId::new(*task),
            strand: Strand(*path),
            group: GroupId::new(index),
            returned: returned.as_ref().map(|[value]| untyped(value)),
        })
    })
}

fn tasks(state: &State, engine: &Engine) -> Result<Vec<PausedTask>, String> {
    let mut histories: Vec<History> = Vec::with_capacity(state.history.len());
    for format::Link(earlier, verb, subject, detail, answer) in &state.history {
        let answer = match (verb, subject) {
            (format::Verb::Activity, Some(name)) => typed(&**engine.model_type(), name, answer)?.1,
            _ => untyped(answer),
        };
        let mut history = earlier.map(|earlier| histories[earlier].clone()).unwrap_or_default();
        history.push(
            Act {
                verb: engine_verb(*verb),
                subject: subject.as_deref().map(Into::into),
                detail: *detail,
            },
            Some(answer),
        );
        histories.push(history);
    }
    let tasks = state.tasks.iter().enumerate().map(|(key, task)| PausedTask {
        key: TaskId::new(key),
        group: GroupId::new(task.group),
        leads: task.leads,
        serial: key as u64,
        stream: engine_stream(task.stream),
        wake: task.wake.map(Duration::from_micros),
        returned: task.returned.as_ref().map(|[value]| untyped(value)),
        history: histories[task.history].clone(),
    });
    Ok(tasks.collect())
}

fn engine_stream(format::Stream { path, children, draws }: format::Stream) -> Stream {
    Stream { path, children, draws }
}

fn engine_verb(verb: format::Verb) -> Verb {
    match verb {
        format::Verb::Daemon => Verb::Daemon,
        format::Verb::Activity => Verb::Activity,
        format::Verb::Child => Verb::Child,
        format::Verb::Now => Verb::Now,
        format::Verb::Read => Verb::Read,
        format::Verb::Random => Verb::Random,
        format::Verb::Identity => Verb::Identity,
        format::Verb::Returned => Verb::Returned,
        format::Verb::Pass => Verb::Pass,
        format::Verb::Emit => Verb::Emit,
        format::Verb::Spawn => Verb::Spawn,
        format::Verb::Call => Verb::Call,
        format::Verb::Delay => Verb::Delay,
        format::Verb::Wait => Verb::Wait,
    }
}

//! From a running engine to a saved state.

use std::rc::Rc;
use std::sync::Arc;

use merlin_core::protocol::Correctable;
use merlin_core::protocol::DataFile;
use merlin_core::time::Duration;
use merlin_core::value::AnyValue;
use rustc_hash::{FxHashMap, FxHashSet};

use super::checksum::checksum;
use super::format::{self, Kept, KeptText, State};
use super::past::Past;
use super::values::shown;
use merlin_engine::{
    Engine, GroupId, History, Link, Root, Schedule, Settings, Snapshot, Start, Stream, Verb,
};

/// What a saved state says of the plan that was running.
pub(crate) struct Origin {
    pub(crate) configuration: Box<dyn AnyValue>,
    /// Its start and its end, in the engine's time.
    pub(crate) plan: (Duration, Duration),
    /// The generation of its own directives. See [`Entry::generation`](merlin_engine::Entry).
    pub(crate) generation: u32,
    /// See [`initial_checksums`].
    pub(crate) initial: Vec<Option<u32>>,
    pub(crate) files: Arc<[DataFile]>,
}

/// By node, a checksum of each cell's state in an engine that has not run.
pub(crate) fn initial_checksums(engine: &mut Engine) -> Vec<Option<u32>> {
    let mut checksums = Vec::new();
    for state in engine.snapshot(Duration::ZERO).states {
        checksums.resize(state.node.index(), None);
        checksums.push(state.since.map(|_| checksum(&|out| state.value.encode_any(out))));
    }
    let nodes: FxHashMap<_, _> = engine.state_names().map(|(node, name)| (name, node)).collect();
    for Correctable { name, initial, .. } in engine.correctables() {
        let Some((initial, node)) = initial.zip(nodes.get(name.as_str())) else { continue };
        checksums.resize(checksums.len().max(node.index() + 1), None);
        checksums[node.index()] = Some(checksum(&|out| out.real(initial)));
    }
    checksums
}

/// The state just before `time`, up to which the engine has run.
pub(crate) fn capture(engine: &mut Engine, time: Duration, origin: &Origin) -> State {
    let mut snapshot = engine.snapshot(time);
    // The instant that follows will meet any fault that a read would.
    let values = shown(engine, time).ok();
    snapshot.tasks.sort_unstable_by_key(|task| task.serial);
    let (engine, Settings { start, seed, .. }) = (&*engine, engine.settings());

    let names: FxHashMap<_, _> = engine.state_names().collect();
    // A brief memory has no name, and a resumed run works it out again.
    let cells = snapshot.states.iter().filter_map(|state| {
        let name = *names.get(&state.node)?;
        let cell = format::Cell {
            since: state.since.map(Duration::as_micros),
            value: Kept::of(&*state.value),
            initial: origin.initial.get(state.node.index()).copied().flatten(),
        };
        Some((name.into(), cell))
    });
    // Either all daemons have started or, in a run that was resumed and saved at once, some.
    let daemons = engine.daemon_names().zip(&snapshot.daemons).filter(|(_, started)| **started);
    let daemons: Vec<String> = daemons.map(|(name, _)| name.into()).collect();
    let (directives, directive_places) = directives(engine, time, origin.plan.1 == time);
    let (groups, group_places) = groups(engine, &snapshot, &directive_places, &daemons);

    let left_out = engine
        .schedule
        .entries()
        .iter()
        .zip(&directive_places)
        .filter(|(_, place)| place.is_none());
    let upcoming =
        left_out.filter_map(|(entry, _)| Some((engine.schedule.time_of(entry.start)?, entry.id)));
    let upcoming = upcoming.filter(|(start, _)| *start <= origin.plan.1).min();

    let mut links = Links::default();
    let tasks = snapshot.tasks.iter().map(|task| format::Task {
        group: group_places[&task.group],
        leads: task.leads,
        stream: saved_stream(task.stream),
        wake: task.wake.map(Duration::as_micros),
        returned: task.returned.as_deref().map(|value| [Kept::of(value)]),
        history: links.place(&task.history),
    });
    State {
        model: engine.catalog().model.clone(),
        epoch: start.as_microsecond(),
        time: time.as_micros(),
        plan_start: origin.plan.0.as_micros(),
        upcoming: upcoming.map(|(start, id)| (id, start.as_micros())),
        generation: origin.generation,
        seed,
        configuration: Kept::of(&*origin.configuration),
        files: Some(super::files::saved(&origin.files)),
        cells: cells.collect(),
        daemons,
        directives,
        earlier: Vec::new(),
        groups,
        tasks: tasks.collect(),
        history: links.list,
        past: Past::default(),
        values,
    }
}

/// Those that have started, and those that the next plan inherits: what is anchored to the end of
/// these, and what lies exactly where this plan ends. Also gives each entry's place among them.
fn directives(
    engine: &Engine,
    time: Duration,
    plan_is_over: bool,
) -> (Vec<format::Directive>, Vec<Option<usize>>) {
    let schedule: &Schedule = &engine.schedule;
    let mut dependants = FxHashMap::<usize, Vec<usize>>::default();
    let mut kept = Vec::new();
    let mut leads_to_carried = FxHashSet::default();
    for mut entry in schedule.entries().iter().filter(|entry| entry.carried) {
        while let Start::AfterEnd { anchor, .. } = entry.start
            && leads_to_carried.insert(anchor.index())
        {
            entry = &schedule[anchor];
        }
    }
    for (index, entry) in schedule.entries().iter().enumerate() {
        match entry.start {
            Start::At(start) if start < Duration::ZERO => {}
            Start::At(start)
                if start < time
                    || (start == time && plan_is_over)
                    || entry.carried
                    || leads_to_carried.contains(&index) =>
            {
                kept.push(index)
            }
            Start::At(_) | Start::Never => {}
            Start::AfterEnd { anchor, .. } => {
                dependants.entry(anchor.index()).or_default().push(index)
            }
        }
    }
    let mut places = vec![None; schedule.entries().len()];
    let mut directives = Vec::new();
    while let Some(&index) = kept.get(directives.len()) {
        let entry = &schedule.entries()[index];
        places[index] = Some(directives.len());
        kept.extend(dependants.remove(&index).into_iter().flatten());
        let start = match (schedule.time_of(entry.start), entry.start) {
            (None, Start::AfterEnd { anchor, offset }) => format::Start::AfterEnd {
                anchor: places[anchor.index()].expect("an anchor comes first"),
                offset: offset.as_micros(),
            },
            (time, _) => format::Start::At(time.unwrap_or_default().as_micros()),
        };
        directives.push(format::Directive {
            id: entry.id,
            activity_type: engine.catalog().activities[entry.directive_type as usize].name.clone(),
            arguments: KeptText::of(&*entry.arguments),
            start,
            end: entry.end.map(Duration::as_micros),
            carried: entry.carried,
            generation: entry.generation,
        });
    }
    (directives, places)
}

fn groups(
    engine: &Engine,
    snapshot: &Snapshot,
    directives: &[Option<usize>],
    daemons: &[String],
) -> (Vec<format::Group>, FxHashMap<GroupId, usize>) {
    let by_key: FxHashMap<_, _> = snapshot.groups.iter().copied().collect();
    let tasks: FxHashMap<_, _> =
        snapshot.tasks.iter().enumerate().map(|(place, task)| (task.key, place)).collect();

    // Spans keep the order in which they started, and each group follows its ancestors.
    let mut keys: Vec<_> = snapshot
        .groups
        .iter()
        .map(|(key, group)| (group.span, group.activity.is_none(), *key))
        .collect();
    keys.sort_unstable();
    let (mut order, mut places) = (Vec::new(), FxHashMap::default());
    for (_, _, key) in keys {
        let lineage = std::iter::successors(Some(key), |key| by_key[key].parent);
        let unplaced: Vec<_> = lineage.take_while(|key| !places.contains_key(key)).collect();
        for key in unplaced.into_iter().rev() {
            places.insert(key, order.len());
            order.push(key);
        }
    }

    let strands: FxHashMap<_, _> = snapshot.strands.iter().map(|open| (open.group, open)).collect();
    let groups = order.into_iter().map(|key| {
        let group = by_key[&key];
        let activity = group.activity.zip(engine.span_values(key)).map(|(activity, values)| {
            format::Activity {
                activity_type: engine.catalog().activities[activity.directive_type as usize]
                    .name
                    .clone(),
                start: activity.start.as_micros(),
                arguments: Kept::of(&*values.arguments),
                attributes: values.attributes.as_deref().map(|value| [Kept::of(value)]),
            }
        });
        let root = match group.root {
            Root::Directive(entry) => directives[entry.index()].map(format::Root::Directive),
            Root::Daemon(daemon) => daemons
                .iter()
                .position(|name| name == engine.daemon_name(daemon))
                .map(format::Root::Daemon),
        };
        format::Group {
            parent: group.parent.map(|parent| places[&parent]),
            caller: group.caller.map(|caller| tasks[&caller]),
            root: root.expect("what is running has started"),
            activity,
            strand: strands.get(&key).map(|open| format::Strand {
                task: tasks[&open.task],
                path: open.strand.0,
                returned: open.returned.as_deref().map(|value| [Kept::of(value)]),
            }),
            cut_short: group.marks.is_cut_short,
        }
    });
    (groups.collect(), places)
}

fn saved_stream(stream: Stream) -> format::Stream {
    format::Stream { path: stream.path, children: stream.children, draws: stream.draws }
}

fn saved_verb(verb: Verb) -> format::Verb {
    match verb {
        Verb::Daemon => format::Verb::Daemon,
        Verb::Activity => format::Verb::Activity,
        Verb::Child => format::Verb::Child,
        Verb::Now => format::Verb::Now,
        Verb::Read => format::Verb::Read,
        Verb::Random => format::Verb::Random,
        Verb::Identity => format::Verb::Identity,
        Verb::Returned => format::Verb::Returned,
        Verb::Pass => format::Verb::Pass,
        Verb::Emit => format::Verb::Emit,
        Verb::Spawn => format::Verb::Spawn,
        Verb::Call => format::Verb::Call,
        Verb::Delay => format::Verb::Delay,
        Verb::Wait => format::Verb::Wait,
    }
}

/// Writes each link once, however many histories share it.
#[derive(Default)]
struct Links {
    list: Vec<format::Link>,
    places: FxHashMap<*const Link, usize>,
}

impl Links {
    fn place(&mut self, history: &History) -> usize {
        let place_of = |places: &FxHashMap<_, _>, history: &History| {
            history.0.as_ref().map(|link| places[&Rc::as_ptr(link)])
        };
        let unplaced: Vec<_> = history
            .links()
            .take_while(|link| !self.places.contains_key(&Rc::as_ptr(link)))
            .collect();
        for link in unplaced.into_iter().rev() {
            let Link { earlier, act, answer } = &**link;
            let answer = Kept::of(answer.as_deref().unwrap_or(&merlin_core::value::Value::Null));
            let subject = act.subject.as_deref().map(Into::into);
            self.list.push(format::Link(
                place_of(&self.places, earlier),
                saved_verb(act.verb),
                subject,
                act.detail,
                answer,
            ));
            self.places.insert(Rc::as_ptr(link), self.list.len() - 1);
        }
        place_of(&self.places, history).expect("a task that has run has a history")
    }
}

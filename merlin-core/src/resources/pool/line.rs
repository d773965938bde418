//! Who holds a pool's units, and who waits for them. No step costs more as either list grows.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::activity::Failure;
use crate::auto_value_mapper;
use crate::protocol::{CellType, EffectKind, TaskIdentity, Undo};
use crate::resources::ordered::{Described, Ordered};
use crate::resources::quantity::described_as;
use crate::time::Duration;
use crate::value::Encoder;

/// A task's directive and path, as saved states spell them.
type TaskKey = (Option<i64>, u64);

fn key_of(task: TaskIdentity) -> TaskKey {
    (task.directive, task.path)
}

#[auto_value_mapper]
pub(super) struct Request {
    task: TaskKey,
    units: u32,
}

impl Request {
    pub(super) fn new(task: TaskIdentity, units: u32) -> Self {
        Self { task: key_of(task), units }
    }

    pub(super) fn is_from(&self, task: TaskIdentity) -> bool {
        self.task == key_of(task)
    }
}

/// The requests that have been granted. Each has a ticket, which counts up in the order of granting.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Holders {
    by_ticket: BTreeMap<u64, Request>,
    tickets: FxHashMap<TaskKey, SmallVec<[u64; 2]>>,
    units: u64,
    next_ticket: u64,
    /// The first ticket that the driver has not been told of.
    unannounced: Cell<u64>,
}

mapped_as!(
    Holders,
    Vec<Request>,
    |holders| holders.by_ticket.values().cloned().collect::<Vec<_>>(),
    |requests| {
        let mut holders = Self::default();
        requests.into_iter().for_each(|request| holders.grant(request));
        Ok(holders)
    }
);

impl Holders {
    /// More than `capacity` is held only after a resume that shrank the pool.
    pub(super) fn free(&self, capacity: u32) -> u32 {
        capacity.saturating_sub(u32::try_from(self.units).unwrap_or(u32::MAX))
    }

    pub(super) fn count_of(&self, task: TaskIdentity) -> usize {
        self.tickets_of(key_of(task)).len()
    }

    pub(super) fn requests_of(&self, task: TaskIdentity) -> Vec<Request> {
        self.tickets_of(key_of(task)).iter().map(|ticket| self.by_ticket[ticket].clone()).collect()
    }

    fn tickets_of(&self, task: TaskKey) -> &[u64] {
        self.tickets.get(&task).map_or(&[], |tickets| tickets)
    }

    /// The latest ticket for such a request.
    fn find(&self, request: &Request) -> Option<u64> {
        let tickets = self.tickets_of(request.task).iter().copied();
        tickets.filter(|ticket| self.by_ticket[ticket] == *request).max()
    }

    fn grant(&mut self, request: Request) {
        self.insert(self.next_ticket, request);
        self.next_ticket += 1;
    }

    fn insert(&mut self, ticket: u64, request: Request) {
        self.units += u64::from(request.units);
        self.tickets.entry(request.task).or_default().push(ticket);
        self.by_ticket.insert(ticket, request);
    }

    fn remove(&mut self, ticket: u64) -> Request {
        let request = self.by_ticket.remove(&ticket).expect("the ticket is held");
        self.units -= u64::from(request.units);
        let mut tickets = self.tickets.remove(&request.task).unwrap_or_default();
        tickets.retain(|other| *other != ticket);
        if !tickets.is_empty() {
            self.tickets.insert(request.task, tickets);
        }
        request
    }
}

#[auto_value_mapper]
#[derive(Default)]
pub(super) struct Line {
    pub(super) holders: Holders,
    waiting: VecDeque<Request>,
}

impl Line {
    /// Those who give up are mostly near one end: they have waited longest, or were least patient.
    fn place_of(&self, request: &Request) -> Option<usize> {
        let length = self.waiting.len();
        let mut from_both_ends = (0..length.div_ceil(2)).flat_map(|step| [step, length - 1 - step]);
        from_both_ends.find(|&place| self.waiting[place] == *request)
    }
}

#[auto_value_mapper]
pub(super) enum Step {
    Ask(Request),
    Return(Request),
    /// It leaves the line, or gives back units that were granted too late for it to notice.
    Withdraw(Request),
}

/// What a step has done to a line.
enum Change {
    Asked,
    Returned { ticket: u64, request: Request },
    Withdrawn { place: usize, request: Request },
}

impl Described for Step {
    fn describe(&self, out: &mut dyn Encoder) {
        match self {
            Self::Ask(request) => described_as("ask", &request.units, out),
            Self::Return(request) => described_as("give_back", &request.units, out),
            Self::Withdraw(request) => described_as("withdraw", &request.units, out),
        }
    }

    fn kind(&self) -> EffectKind {
        match self {
            Self::Ask(request) => EffectKind::Ask(request.units),
            Self::Return(request) | Self::Withdraw(request) => EffectKind::GiveBack(request.units),
        }
    }
}

pub(super) struct PoolCell {
    pub(super) capacity: u32,
}

impl PoolCell {
    /// Takes the steps, and tells `changed` what each has done.
    fn advance(
        &self,
        line: &mut Line,
        steps: Ordered<Step>,
        mut changed: impl FnMut(Change),
    ) -> Result<(), Failure> {
        for step in steps.steps() {
            changed(match step {
                Step::Ask(request) => {
                    line.waiting.push_back(request);
                    Change::Asked
                }
                Step::Withdraw(request) if let Some(place) = line.place_of(&request) => {
                    line.waiting.remove(place);
                    Change::Withdrawn { place, request }
                }
                Step::Return(request) | Step::Withdraw(request) => {
                    let ticket = line.holders.find(&request);
                    let ticket = ticket.ok_or("a task gave back units that it does not hold")?;
                    Change::Returned { ticket, request: line.holders.remove(ticket) }
                }
            });
        }
        self.admit(line);
        Ok(())
    }

    fn admit(&self, Line { holders, waiting }: &mut Line) {
        while let Some(request) = waiting.pop_front_if(|request| {
            holders.units + u64::from(request.units) <= self.capacity.into()
        }) {
            holders.grant(request);
        }
    }
}

impl CellType for PoolCell {
    type State = Line;
    type Effect = Ordered<Step>;

    fn apply(&self, line: &mut Line, effect: Self::Effect, _: Duration) -> Result<(), Failure> {
        self.advance(line, effect, |_| {})
    }

    fn apply_undoably(
        &self,
        line: &mut Line,
        effect: &Self::Effect,
        _: Duration,
    ) -> Option<Result<Undo<Line>, Failure>> {
        let (first_granted, mut changes) = (line.holders.next_ticket, Vec::new());
        let advanced = self.advance(line, effect.clone(), |change| changes.push(change));
        let undo = move |Line { holders, waiting }: &mut Line| {
            while holders.next_ticket > first_granted {
                holders.next_ticket -= 1;
                waiting.push_front(holders.remove(holders.next_ticket));
            }
            for change in changes.into_iter().rev() {
                match change {
                    Change::Asked => _ = waiting.pop_back(),
                    Change::Returned { ticket, request } => holders.insert(ticket, request),
                    Change::Withdrawn { place, request } => waiting.insert(place, request),
                }
            }
        };
        Some(advanced.map(|()| Box::new(undo) as Undo<Line>))
    }

    /// A pool that has grown has room for those who wait.
    fn adopt(&self, line: &mut Line) {
        line.holders.unannounced.set(0);
        self.admit(line);
    }

    fn keys(&self, Line { holders, .. }: &Line, list: &mut dyn FnMut(u64)) {
        let first = holders.unannounced.replace(holders.next_ticket);
        holders.by_ticket.range(first..).for_each(|(_, request)| list(request.task.1));
    }

    fn line(&self, line: &Line, list: &mut dyn FnMut(u64)) {
        line.waiting.iter().for_each(|request| list(request.task.1));
    }
}

//! The search for the most valuable selection that the ledger allows.
//!
//! One *pass* goes through the requests in some order of time, takes or leaves each, and keeps the
//! most promising partial selections. What makes one promising is its value, plus a price for the
//! credit and the time that it leaves. Many passes run side by side, each with other prices and
//! another order for the requests that the best so far has left out.

use merlin_core::random::generator::{Draws, Stream, mix};
use merlin_core::time::Duration;
use merlin_simulation::RunOptions;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Selection;
use super::ledger::{Ledger, MOST_GAUGES};
use crate::stretch::Stretch;

/// Requests in one lane cannot overlap.
pub(super) const MOST_LANES: usize = 4;

/// How many passes run side by side. It is fixed, so that the answer is the same on any machine.
const PASSES: u64 = 8;

/// How many partial selections a pass keeps, for how many generations, and how far prices stray.
const STAGES: [(usize, f64, f64); 3] = [(16, 24.0, 0.4), (96, 6.0, 0.15), (512, 2.0, 0.08)];

/// A problem with fewer requests than this gets more generations, since each choice in it weighs more.
const FULL_SIZE: f64 = 600.0;

/// A pass remembers at most about this many choices, which bounds its memory.
const MOST_CHOICES: usize = 2_000_000;

/// How many later starts are tried for a request that must wait for credit.
const DELAYS: i64 = 8;

/// A request that could be placed.
#[derive(Clone, Debug, Default)]
pub(super) struct Candidate {
    pub(super) item: usize,
    pub(super) value: f64,
    /// In order.
    pub(super) starts: Vec<Stretch>,
    pub(super) length: Duration,
    pub(super) lane: Option<usize>,
    /// What it adds to the debt of each account.
    pub(super) uses: [f64; MOST_GAUGES],
}

#[derive(Clone, Copy)]
struct Prices {
    credit: [f64; MOST_GAUGES],
    /// How much credit can be put to use, as a multiple of the spread of the demand still to come.
    appetite: [f64; MOST_GAUGES],
    /// For each second that a lane stays taken.
    time: f64,
}

/// The outcome of a pass.
#[derive(Clone)]
struct Solution {
    value: f64,
    prices: Prices,
    /// For each candidate, its start if it was taken.
    starts: Vec<Option<Duration>>,
}

/// A partial selection.
#[derive(Clone, Copy)]
struct State {
    value: f64,
    score: f64,
    /// For each account, the debt plus all that has been recovered. So it stays put as time passes.
    levels: [f64; MOST_GAUGES],
    free: [Duration; MOST_LANES],
    /// The start of the last request taken.
    last: Duration,
    /// Its place in the trail.
    choice: u32,
    /// Whether that request was taken in this very step, and is not yet in the trail.
    is_new: bool,
}

const NO_CHOICE: u32 = u32::MAX;

struct Problem<'a> {
    ledger: &'a Ledger,
    candidates: &'a [Candidate],
    typical_use: [f64; MOST_GAUGES],
    typical_length: f64,
}

pub(super) fn search(
    ledger: &Ledger,
    candidates: &[Candidate],
    effort: f64,
    seed: u64,
    options: &RunOptions,
) -> Selection {
    let mean = |of: &dyn Fn(&Candidate) -> f64| {
        (candidates.iter().map(of).sum::<f64>() / candidates.len() as f64)
            .max(f64::MIN_POSITIVE.sqrt())
    };
    let typical_use = std::array::from_fn(|gauge| mean(&|it| it.uses[gauge].abs()));
    let problem = Problem {
        ledger,
        candidates,
        typical_use,
        typical_length: mean(&|it| it.length.as_secs_f64()),
    };
    let share = mean(&|it| it.value) / (ledger.accounts.len() + 1) as f64;
    let credit = typical_use.map(|used| share / used);
    let prices =
        Prices { credit, appetite: [2.0; MOST_GAUGES], time: share / problem.typical_length };
    let mut best = Solution { value: 0.0, prices, starts: vec![None; candidates.len()] };
    // A handful of requests have so few selections that more generations would find nothing.
    let size = candidates.len() as f64;
    let (mut passes, effort) = (0, effort * (FULL_SIZE / size).min(size / 6.0).max(1.0));
    for (width, generations, spread) in STAGES {
        let width = width.min(MOST_CHOICES / candidates.len().max(1)).max(4);
        for _ in 0..(generations * effort).ceil() as u64 {
            if options.is_canceled() {
                break;
            }
            let pass =
                |index| problem.pass(&best, width, spread, &mut Stream::new(mix(seed, index)));
            let solutions: Vec<_> = (passes..passes + PASSES).into_par_iter().map(pass).collect();
            passes += PASSES;
            best = solutions
                .into_iter()
                .fold(best, |best, it| if it.value >= best.value { it } else { best });
        }
    }
    let taken =
        candidates.iter().zip(best.starts).filter_map(|(it, start)| Some((it.item, start?)));
    let mut selection = Vec::from_iter(taken);
    selection.sort_by_key(|(item, start)| (*start, *item));
    selection
}

impl Problem<'_> {
    fn pass(&self, parent: &Solution, width: usize, spread: f64, random: &mut Stream) -> Solution {
        let mut vary = |price: f64| price * random.lognormal(spread);
        let Prices { credit, appetite, time } = parent.prices;
        let prices = Prices {
            credit: credit.map(&mut vary),
            appetite: appetite.map(&mut vary),
            time: vary(time),
        };
        let order = self.order(parent, random);
        let mut demand = [0.0; MOST_GAUGES];
        self.candidates.iter().for_each(|it| {
            demand.iter_mut().zip(it.uses).for_each(|(sum, used)| *sum += used.abs())
        });

        let never = Stretch::ALWAYS.from;
        let (levels, free) = ([0.0; MOST_GAUGES], [never; MOST_LANES]);
        let mut states = vec![State {
            value: 0.0,
            score: 0.0,
            levels,
            free,
            last: never,
            choice: NO_CHOICE,
            is_new: false,
        }];
        // Each choice has the one before it, the candidate and its start.
        let mut trail = Vec::<(u32, u32, Duration)>::new();
        let mut rivals = FxHashMap::default();
        for (step, &(_, place, starts)) in order.iter().enumerate() {
            let candidate = &self.candidates[place];
            for state in 0..states.len() {
                states.extend(self.take(&states[state], candidate, starts));
            }
            demand.iter_mut().zip(candidate.uses).for_each(|(sum, used)| *sum -= used.abs());
            if let Some(&(now, _, next)) = order.get(step + 1).filter(|_| states.len() > width) {
                self.score(&mut states, &prices, demand, now, next.from);
                self.thin(&mut states, width, next.from, &mut rivals);
            }
            for state in states.iter_mut().filter(|state| state.is_new) {
                trail.push((state.choice, place as u32, state.last));
                (state.choice, state.is_new) = (trail.len() as u32 - 1, false);
            }
        }
        let best = states
            .iter()
            .max_by(|one, other| one.value.total_cmp(&other.value))
            .expect("one is always kept");
        let mut starts = vec![None; self.candidates.len()];
        let mut choice = best.choice;
        while let Some(&(earlier, place, start)) = trail.get(choice as usize) {
            (starts[place as usize], choice) = (Some(start), earlier);
        }
        Solution { value: best.value, prices, starts }
    }

    /// For each candidate: the time by which it is ordered, its place, and the starts that it may take.
    fn order(&self, parent: &Solution, random: &mut Stream) -> Vec<(Duration, usize, Stretch)> {
        let each = self.candidates.iter().zip(&parent.starts).enumerate().map(
            |(place, (candidate, start))| {
                let drawn =
                    candidate.starts[(random.bits() % candidate.starts.len() as u64) as usize];
                let time = drawn.from + drawn.length() * random.fraction();
                // Most of those that were taken keep their order, so that a pass can match its parent.
                let kept = start.filter(|_| random.fraction() < 0.9);
                let own =
                    kept.and_then(|start| candidate.starts.iter().find(|it| it.contains(start)));
                (kept.unwrap_or(time), place, own.copied().unwrap_or(drawn))
            },
        );
        let mut order = Vec::from_iter(each);
        order.sort_unstable();
        order
    }

    /// A state with one more request, at the first start for which there is time and credit.
    fn take(&self, state: &State, candidate: &Candidate, starts: Stretch) -> Option<State> {
        let starts = starts
            .not_before(candidate.lane.map_or(state.last, |lane| state.last.max(state.free[lane])));
        if starts.is_empty() {
            return None;
        }
        let levels_at = |start: Duration| {
            let (first, last) =
                (self.ledger.cell_of(start), self.ledger.cell_of(start + candidate.length));
            let mut levels = state.levels;
            for ((account, level), used) in
                self.ledger.accounts.iter().zip(&mut levels).zip(candidate.uses)
            {
                let debt = (*level - account.recovered[first]).max(0.0) + used;
                if used > 0.0 && debt > account.credit[last] {
                    return None;
                }
                *level = debt + account.recovered[last];
            }
            Some((start, levels))
        };
        let later = || {
            let latest = levels_at(starts.to)?;
            (1..DELAYS)
                .find_map(|part| levels_at(starts.from + starts.length() * part / DELAYS))
                .or(Some(latest))
        };
        let (start, levels) = levels_at(starts.from).or_else(later)?;
        let mut next = State {
            value: state.value + candidate.value,
            levels,
            last: start,
            is_new: true,
            ..*state
        };
        candidate.lane.into_iter().for_each(|lane| next.free[lane] = start + candidate.length);
        Some(next)
    }

    /// Credit is worth less the more of it is left, since only so much demand is still to come.
    fn score(
        &self,
        states: &mut [State],
        prices: &Prices,
        demand: [f64; MOST_GAUGES],
        now: Duration,
        next: Duration,
    ) {
        let cell = self.ledger.cell_of(now);
        for state in states.iter_mut() {
            let taken = state.free.iter().map(|free| (*free - next).max(Duration::ZERO));
            state.score = state.value - prices.time * taken.sum::<Duration>().as_secs_f64();
        }
        for (gauge, account) in self.ledger.accounts.iter().enumerate() {
            let typical = self.typical_use[gauge];
            let usable = prices.appetite[gauge] * (demand[gauge].max(0.0) * typical).sqrt()
                + typical / 100.0;
            for state in states.iter_mut() {
                let left =
                    account.credit[cell] - (state.levels[gauge] - account.recovered[cell]).max(0.0);
                state.score += prices.credit[gauge]
                    * usable
                    * (1.0 - usable / (left.max(-usable / 2.0) + usable));
            }
        }
    }

    /// Keeps the best of those states that are nearly alike, and then the best `width` of all.
    fn thin(
        &self,
        states: &mut Vec<State>,
        width: usize,
        next: Duration,
        rivals: &mut FxHashMap<u64, usize>,
    ) {
        let fineness = (width as f64).sqrt() / 2.0;
        let per_use = self.typical_use.map(|typical| fineness / typical);
        let per_micro = fineness / (4e6 * self.typical_length);
        rivals.clear();
        let mut kept = 0;
        for place in 0..states.len() {
            let state = states[place];
            let levels = (0..self.ledger.accounts.len())
                .map(|gauge| (state.levels[gauge] * per_use[gauge]) as i64);
            let taken = state
                .free
                .iter()
                .map(|free| ((*free - next).as_micros().max(0) as f64 * per_micro) as i64);
            let likeness =
                levels.chain(taken).fold(0, |hash: u64, part| hash.rotate_left(17) ^ part as u64);
            let rival = *rivals.entry(likeness).or_insert(kept);
            if rival == kept || state.score > states[rival].score {
                states[rival] = state;
            }
            kept += usize::from(rival == kept);
        }
        states.truncate(kept);
        if kept > width {
            // A stable sort keeps ties in an order that no library version can change.
            states.sort_by(|one, other| other.score.total_cmp(&one.score));
            states.truncate(width);
        }
    }
}

//! An account of how far each quantity that a rule limits may be drawn down.
//!
//! The plan without any request leaves some *slack* to each limit. A request adds to the *debt*,
//! which is how much less slack there is than in that plan. A debt stays until the model *recovers*
//! from it, as a battery does when it would have been full anyway.

use merlin_core::constraints::{Reading, RealProfile};
use merlin_core::time::Duration;
use merlin_simulation::Results;

use crate::needs::Scene;
use crate::stretch::{Stretch, TICK};

/// The search carries a debt for each, so it follows only the first few.
pub(super) const MOST_GAUGES: usize = 4;

/// Differences below this share of a quantity's range are rounding errors.
const NOISE: f64 = 1e-9;

/// A resource with a limit.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Gauge {
    resource: String,
    limit: f64,
    is_upper: bool,
}

impl Gauge {
    /// The gauge behind the worst value of a violation, if that is of a recorded resource.
    pub(super) fn of(worst: &Reading, results: &Results) -> Option<Self> {
        let (value, limit) = (worst.value.as_f64()?, worst.limit.as_ref()?.as_f64()?);
        results.real(&worst.quantity).ok()?;
        Some(Self { resource: worst.quantity.clone(), limit, is_upper: value > limit })
    }

    fn profile(&self, results: &Results) -> Option<RealProfile> {
        results.real(&self.resource).ok()
    }

    fn slack(&self, value: f64) -> f64 {
        if self.is_upper { self.limit - value } else { value - self.limit }
    }

    pub(super) fn slack_at(&self, results: &Results, time: Duration) -> f64 {
        self.profile(results).and_then(|it| it.at(time)).map_or(0.0, |value| self.slack(value))
    }
}

/// One gauge, over cells of equal length.
pub(super) struct Account {
    pub(super) gauge: Gauge,
    /// Without requests, the slack at the start of each cell, and the least within it.
    slack: Vec<f64>,
    least_slack: Vec<f64>,
    /// How much of a debt is known to vanish in each cell.
    recovery: Vec<f64>,
    /// The sum of that over the cells before.
    pub(super) recovered: Vec<f64>,
    /// The highest debt in each cell that breaks the limit neither then nor later.
    pub(super) credit: Vec<f64>,
}

pub(super) struct Ledger {
    start: Duration,
    cell: Duration,
    cells: usize,
    pub(super) accounts: Vec<Account>,
}

impl Ledger {
    /// The results are those of the plan without requests.
    pub(super) fn new(gauges: Vec<Gauge>, results: &Results, run: Stretch, cells: usize) -> Self {
        let cell = run.length() / cells as i64 + TICK;
        let mut ledger = Self { start: run.from, cell, cells, accounts: Vec::new() };
        for gauge in gauges {
            let Some(profile) = gauge.profile(results) else { continue };
            let least = |place| {
                let part = profile.during(ledger.time(place)..ledger.time(place + 1));
                let worst = if gauge.is_upper { part.max() } else { part.min() };
                worst.map_or(f64::INFINITY, |worst| gauge.slack(worst.value).max(0.0))
            };
            let mut account = Account {
                slack: ledger.samples(&gauge, results),
                least_slack: (0..cells).map(least).collect(),
                recovery: vec![0.0; cells],
                recovered: Vec::new(),
                credit: Vec::new(),
                gauge,
            };
            account.balance();
            ledger.accounts.push(account);
        }
        ledger
    }

    pub(super) fn cell_of(&self, time: Duration) -> usize {
        ((time - self.start).as_micros() / self.cell.as_micros()).clamp(0, self.cells as i64 - 1)
            as usize
    }

    /// When a cell starts.
    pub(super) fn time(&self, cell: usize) -> Duration {
        self.start + self.cell * cell as i64
    }

    /// Notes where debts vanish in a plan that has some of a leaf's requests, and says whether
    /// any of that was news.
    pub(super) fn learn(&mut self, scene: Scene<'_>, leaf: usize) -> bool {
        let mut is_busy = vec![false; self.cells];
        let is_own = |id| scene.placed.get(&id).is_some_and(|it| it.leaf == leaf);
        for span in scene.results.spans().filter(|span| span.directive().is_some_and(is_own)) {
            let end = span.end().unwrap_or(scene.frame.run.to);
            is_busy[self.cell_of(span.start() - TICK)..=self.cell_of(end)].fill(true);
        }
        let samples =
            Vec::from_iter(self.accounts.iter().map(|it| self.samples(&it.gauge, scene.results)));
        let mut has_learned = false;
        for (account, slack) in self.accounts.iter_mut().zip(samples) {
            let range =
                account.slack.iter().fold(account.gauge.limit.abs(), |most, it| it.abs().max(most));
            let debts = Vec::from_iter(
                account.slack.iter().zip(&slack).map(|(without, with)| without - with),
            );
            for cell in (0..self.cells - 1).filter(|cell| !is_busy[*cell]) {
                let recovery = debts[cell] - debts[cell + 1];
                // Beyond its limit a resource may behave in ways that say nothing of the rest.
                if slack[cell].min(slack[cell + 1]) >= 0.0
                    && recovery > account.recovery[cell] + NOISE * range
                {
                    (account.recovery[cell], has_learned) = (recovery, true);
                }
            }
            account.balance();
        }
        has_learned
    }

    fn samples(&self, gauge: &Gauge, results: &Results) -> Vec<f64> {
        let (profile, last) = (gauge.profile(results), *results.window().end());
        let value = |cell| profile.as_ref()?.at(self.time(cell).min(last));
        (0..self.cells).map(|cell| value(cell).map_or(0.0, |value| gauge.slack(value))).collect()
    }
}

impl Account {
    fn balance(&mut self) {
        let sums =
            self.recovery.iter().scan(0.0, |sum, each| Some(std::mem::replace(sum, *sum + each)));
        self.recovered = sums.collect();
        self.credit.clone_from(&self.least_slack);
        for cell in (1..self.credit.len()).rev() {
            self.credit[cell - 1] =
                self.credit[cell - 1].min(self.credit[cell] + self.recovery[cell - 1]);
        }
    }
}

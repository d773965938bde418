//! A small imaging spacecraft, on which the scheduler is tried.

use merlin_core::prelude::*;
use merlin_runtime::scheduler::{Draft, Obstacle, goal};

/// The limits of its flight rules. There is no rule unless one is set.
#[configuration]
pub struct Limits {
    /// The least energy.
    #[parameter(default)]
    pub least_energy: Option<f64>,
    /// The most data.
    #[parameter(default)]
    pub most_stored: Option<f64>,
}

/// The spacecraft.
#[derive(Debug)]
pub struct Imager {
    mode: Register<String>,
    pointing: Register<i64>,
    /// The data on board.
    pub stored: Counter<i64>,
    /// It gains 0.25 a second, less 1 for each observation.
    pub energy: Integral,
    /// Whether the target is in sight, as it is for the last third of every 6,000 s.
    pub visible: Discrete<bool>,
    draw: Counter<f64>,
    limits: Limits,
}

#[mission_model]
impl Imager {
    fn new(model: &mut Builder, limits: &Limits) -> Self {
        let draw = model.counter("draw", -0.25).unrecorded();
        let visible = Discrete::of_time(|now| {
            let into_orbit = now % 6000.seconds();
            let is_visible = into_orbit >= 4000.seconds();
            (is_visible, now - into_orbit + if is_visible { 6000 } else { 4000 }.seconds())
        });
        Self {
            mode: model.register("mode", "IDLE".into()),
            pointing: model.register("pointing", 0),
            stored: model.counter("stored", 0),
            energy: model.integral("energy", 1000.0, draw * -1.0),
            visible: model.record("visible", visible),
            draw,
            limits: limits.clone(),
        }
    }
}

#[constraint]
fn energy(imager: &Imager, run: &Run) -> Vec<Violation> {
    let holds = imager.limits.least_energy.map(|least| run.real(imager.energy).at_least(least));
    holds.map(|holds| holds.violations(run.scope())).unwrap_or_default()
}

#[constraint]
fn storage(imager: &Imager, run: &Run) -> Vec<Violation> {
    let stored = || run.discrete(imager.stored).to_real(|stored| *stored as f64);
    let holds = imager.limits.most_stored.map(|most| stored().at_most(most));
    holds.map(|holds| holds.violations(run.scope())).unwrap_or_default()
}

/// Draws energy, and then stores data.
#[activity_type(duration = self.duration)]
pub struct Observe {
    /// How long it takes.
    #[parameter(default = 600.seconds())]
    pub duration: Duration,
    /// What it stores.
    #[parameter(default = 10)]
    pub size: i64,
}

#[effect_model]
impl Observe {
    async fn run(&self, imager: &Imager) {
        imager.draw.using(1.0, delay(self.duration)).await;
        imager.stored.add(self.size);
    }
}

/// A contact with the ground.
#[activity_type(duration = self.duration)]
pub struct Pass {
    /// How long it takes.
    #[parameter(default = 1800.seconds())]
    pub duration: Duration,
    /// Whom it is with.
    #[parameter(default = 1)]
    pub station: i64,
}

#[effect_model]
impl Pass {
    async fn run(&self, _: &Imager) {
        delay(self.duration).await;
    }
}

/// It fails in safe mode.
#[activity_type(duration = 300.seconds())]
pub struct Calibrate;

#[effect_model]
impl Calibrate {
    async fn run(&self, imager: &Imager) -> Result<(), &'static str> {
        if imager.mode.get() == "SAFE" {
            return Err("cannot calibrate in safe mode");
        }
        delay(300.seconds()).await;
        Ok(())
    }
}

/// Sends a given amount of data.
#[activity_type(duration = (2 * self.amount).seconds())]
pub struct Dump {
    /// How much.
    #[parameter(default = 10)]
    pub amount: i64,
}

#[effect_model]
impl Dump {
    async fn run(&self, imager: &Imager) {
        delay((2 * self.amount).seconds()).await;
        imager.stored.subtract(self.amount);
    }
}

/// Sets the mode, in no time.
#[activity_type]
pub struct SetMode {
    /// The new mode.
    #[parameter(default = "IDLE".into())]
    pub mode: String,
}

#[effect_model]
impl SetMode {
    fn run(&self, imager: &Imager) {
        imager.mode.set(self.mode.clone());
    }
}

/// Turns, which takes longer the further it has to go.
#[activity_type]
pub struct Slew {
    /// Where to.
    #[parameter(default = 0)]
    pub target: i64,
}

#[effect_model]
impl Slew {
    async fn run(&self, imager: &Imager) {
        delay((10 * (self.target - imager.pointing.get()).abs()).seconds()).await;
        imager.pointing.set(self.target);
    }
}

/// Sends all the data that there is.
#[activity_type]
pub struct Downlink;

#[effect_model]
impl Downlink {
    async fn run(&self, imager: &Imager) {
        let amount = imager.stored.get();
        delay((60 + 10 * amount.max(0)).seconds()).await;
        imager.stored.subtract(amount);
    }
}

/// It takes longer the more energy there is.
#[activity_type]
pub struct Vent;

#[effect_model]
impl Vent {
    async fn run(&self, imager: &Imager) {
        delay(Duration::from_micros((250_000.0 * imager.energy.get()).round().max(0.0) as i64))
            .await;
    }
}

/// Two observations, with a pause between them.
#[activity_type]
pub struct Survey;

#[effect_model]
impl Survey {
    async fn run(&self, _: &Imager) {
        call(Observe::default()).await;
        delay(600.seconds()).await;
        call(Observe::default()).await;
    }
}

/// The parameters of `observe_or_dump`.
#[configuration]
pub struct Decisions {
    /// How many to make.
    #[parameter(default = 4, range = ..=1000)]
    pub count: i64,
}

/// Every 3,000 s, dumps the store if it holds 30 or more, and observes if not.
#[goal]
fn observe_or_dump(plan: &mut Draft<Imager>, decisions: &Decisions) -> Result<(), Obstacle> {
    for time in (0..decisions.count).map(|index| (3000 * index).seconds()) {
        match plan
            .query(time..=time, |imager, run| run.discrete(imager.stored).at(time).copied())?
        {
            Some(amount @ 30..) => plan.add(time, &Dump { amount })?,
            _ => plan.add(time, &Observe::default())?,
        };
    }
    Ok(())
}

//! A mission with something of everything that going back in time must get right: integrals, curves,
//! a pool, a queue, a delay line, actors, random numbers, declared durations and faults.

use merlin_actors::clients::LowPass;
use merlin_actors::{Actor, CheckError, Installed, Network, Output, Signal, actorscript};
use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::plan::{Anchor, Directive, Plan};
use proptest::prelude::*;

pub(crate) const LENGTH: Duration = Duration::from_micros(60_000_000);

#[derive(Signal)]
struct Demand;
#[derive(Signal)]
struct Angle;

pub(crate) struct Station {
    thrust: Counter<f64>,
    load: Counter<f64>,
    charge: Integral,
    divisor: Register<i32>,
    antenna: Pool,
    files: Queue<u32>,
    demand: Register<f64>,
    gimbal: Installed,
    motor: Actor<LowPass<Demand, Angle>>,
    log: Log,
}

#[mission_model]
impl Station {
    fn new(model: &mut Builder) -> Result<Self, CheckError> {
        let (thrust, load) = (model.counter("thrust", 0.0), model.counter("load", 0.0));
        let speed = model.integral("speed", -1.0, thrust);
        model.integral("range", 50.0, speed);
        let charge = model.clamped_integral("charge", 20.0, 1.0 - load, 0.0..=20.0);
        model.delayed("old_load", load, 4.seconds());
        model.sampled("telemetry", charge, 7.seconds());
        let divisor = model.register("divisor", 1);
        model.record("share", divisor.map(|divisor| 12 / divisor));
        // These steps make checkpoints fall all through a plan.
        let beats = model.counter("beats", 0_u32).unrecorded();
        model.every("heart", 25.milliseconds(), async move || beats.add(1));

        let demand = model.register("demand", 0.0);
        let mut network = Network::persistent(500.milliseconds());
        let sensed: Output<Demand> = network.sense("demand", move || demand.get());
        let motor = LowPass::new(0.1);
        actorscript! { network;
            1: {sensed} -> motor;
        }
        network.publish(model, "angle", motor.output(Angle), 0.0);
        Ok(Self {
            thrust,
            load,
            charge,
            divisor,
            antenna: model.pool("antenna", 2),
            files: model.queue("files"),
            demand,
            gimbal: network.install(model, "gimbal")?,
            motor,
            log: model.log("log"),
        })
    }
}

#[auto_value_mapper]
pub(crate) enum Job {
    Burn,
    Heat,
    Talk,
    Store,
    Send,
    Slew,
    Fork,
    Divide,
    Overrun,
}

/// Does one job. A level of 0 makes `Divide` fail, one of 4 makes `Overrun` fail, and one of 5 fails
/// the validation.
#[activity_type(max_duration = if self.job == Job::Overrun { 3.seconds() } else { 1.days() })]
pub(crate) struct Work {
    #[parameter]
    pub(crate) job: Job,
    #[parameter(range = 0..5)]
    pub(crate) level: i32,
}

#[effect_model]
impl Work {
    async fn run(&self, station: &Station) -> f64 {
        let (level, time) = (f64::from(self.level), f64::from(self.level).seconds());
        match self.job {
            Job::Burn => station.thrust.using(0.5, delay(time)).await,
            Job::Heat => {
                wait_until(station.charge.at_least(15.0)).await;
                station.load.using(level + random::uniform(0.0..1.0), delay(5.seconds())).await;
            }
            Job::Talk => station.antenna.using(1 + self.level as u32 % 2, delay(time)).await,
            Job::Store => station.files.push(self.level as u32),
            Job::Send => station.log.info(format!("sent {}", station.files.take().await)),
            Job::Slew => {
                station.demand.set(level);
                station.gimbal.retune(station.motor, move |motor| motor.gain = 0.1 * level);
                station.gimbal.start();
            }
            Job::Fork => defer(time, Self { job: Job::Burn, level: 3 }),
            Job::Divide => station.divisor.set(self.level),
            Job::Overrun => delay(time).await,
        }
        station.charge.get()
    }
}

#[constraint]
fn reserve(station: &Station, run: &Run) -> Windows {
    run.real(station.charge).at_least(8.0)
}

#[constraint]
fn duty(station: &Station, run: &Run) -> Windows {
    run.real(station.load).above(0.0).rolling(12.seconds()).at_most(7.seconds())
}

#[constraint]
fn short_burns(station: &Station, run: &Run) -> Windows {
    !run.real(station.thrust).above(0.0).longer_than(3.seconds())
}

pub(crate) fn work(id: i64, seconds: i64, job: Job, level: i32) -> Directive {
    Directive::of(id, &Work { job, level }, seconds.seconds())
}

pub(crate) fn plan_of(directives: impl IntoIterator<Item = Directive>) -> Plan {
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), LENGTH);
    plan.directives.extend(directives);
    plan
}

/// A directive that may be anchored to any of the `anchors`, be switched off or be invalid.
pub(crate) fn any_directive(
    id: i64,
    anchors: std::ops::Range<i64>,
) -> impl Strategy<Value = Directive> {
    let job = prop::sample::select(variants::<Job>().collect::<Vec<_>>());
    let anchor = anchors.start..anchors.end.max(anchors.start + 1);
    (job, 0..6, 0..64_i64, 0..24, anchor).prop_map(move |(job, level, time, how, anchor)| {
        let mut directive = work(id, time, job, level);
        match how {
            0..3 if anchors.contains(&anchor) => {
                (directive.anchor, directive.offset) =
                    (Anchor::StartOf(anchor), (time % 12).seconds());
            }
            3..9 if anchors.contains(&anchor) => {
                (directive.anchor, directive.offset) =
                    (Anchor::EndOf(anchor), (time % 3 * 7).seconds());
            }
            9 => directive.enabled = false,
            10 if anchors.contains(&id) => directive.offset = (-1).seconds(),
            11 if anchors.contains(&id) => directive.arguments = Value::Null,
            _ => {}
        }
        directive
    })
}

/// A valid plan.
pub(crate) fn any_plan() -> impl Strategy<Value = Plan> {
    let directives = |count| (1..=count).map(|id| any_directive(id, 1..id)).collect::<Vec<_>>();
    (3..10_i64).prop_flat_map(directives).prop_map(plan_of)
}

//! A station on Mars.

use merlin_core::clock::MarsClock;
use merlin_core::prelude::*;

#[configuration]
pub(crate) struct Site {
    #[parameter(default = "2031-03-04T12:00:00Z".parse().unwrap())]
    pub(crate) landing: Timestamp,
    #[parameter(default = 135.6)]
    pub(crate) longitude: f64,
}

pub(crate) struct Outpost {
    pub(crate) load: Counter<f64>,
}

#[mission_model(clock = |site| MarsClock::new(site.landing, site.longitude))]
impl Outpost {
    fn new(model: &mut Builder, _: &Site) -> Self {
        let sol = model.register("sol", model.clock().time_at(model.start()).day);
        model.background("calendar", async move || {
            repeat((), async |()| {
                delay_until(clock().next(0.hours())).await;
                sol.set(clock().now().day);
                Some(())
            })
            .await
        });
        Self { load: model.counter("load", 0.0) }
    }
}

#[auto_value_mapper]
pub(crate) enum Speed {
    Slow,
    FlatOut,
}

#[activity_type]
pub(crate) struct Drill {
    #[parameter(default = 40.0)]
    pub(crate) power: f64,
    #[parameter(default = 1.hours())]
    pub(crate) duration: Duration,
    #[parameter(default = Speed::Slow)]
    pub(crate) speed: Speed,
}

#[effect_model]
impl Drill {
    async fn run(&self, outpost: &Outpost) {
        outpost.load.using(self.power, delay(self.duration)).await
    }
}

#[activity_type]
pub(crate) struct Log {
    #[parameter(default = String::new())]
    pub(crate) text: String,
    /// It has the name of one of a plan's own columns.
    #[parameter(default = "anonymous".into())]
    pub(crate) name: String,
    #[parameter(default = Vec::new())]
    pub(crate) readings: Vec<f64>,
    #[parameter(default = Some(1))]
    pub(crate) copies: Option<i64>,
    #[parameter(default = false)]
    pub(crate) urgent: bool,
}

#[effect_model]
impl Log {
    fn run(&self, _: &Outpost) {
        assert!(self.text != "panic", "the log is on fire");
        if self.text == "print" {
            println!("a line from the model");
        }
    }
}

#[constraint]
fn quiet_nights(outpost: &Outpost, run: &Run) -> Windows {
    run.daily(20.hours(), 6.hours()).implies(run.real(outpost.load).at_most(0.0))
}

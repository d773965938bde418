//! Explanations of many inputs, of long runs, and through helpers.

use merlin_core::prelude::*;
use merlin_core::value::Value;
use merlin_runtime::Simulation;
use merlin_runtime::explain::Explanation;
use merlin_runtime::plan::Plan;

use super::text;

struct Bus {
    switches: [Register<bool>; 6],
    load: Counter<f64>,
    tank: Accumulator,
    arm: Pool,
}

#[mission_model]
impl Bus {
    fn new(model: &mut Builder) -> Self {
        let switches = ["a", "b", "c", "d", "e", "f"].map(|name| model.register(name, false));
        let load = model.counter("load", 0.0).unit("W");
        let draws = (1..).zip(switches).map(|(rank, switch)| {
            switch.map(move |on| if on { 10.0 * f64::from(rank) } else { 0.0 })
        });
        model.record("total", draws.fold(load * 1.0, |sum, draw| sum + draw)).unit("W");
        Self { switches, load, tank: model.accumulator("tank", 0.0), arm: model.pool("arm", 1) }
    }
}

impl Bus {
    #[track_caller]
    fn prepare(&self) {
        self.switches[0].set(true);
        self.switches[1].toggle();
        self.load.subtract(1.0);
        self.tank.add(1.0);
    }

    #[track_caller]
    fn operate(&self) -> impl Future<Output = ()> {
        let filling = self.tank.flowing(1.0, self.tank.add_over(5.0, 1.hours()));
        self.arm.using(1, self.load.using(3.0, filling))
    }
}

#[activity_type]
struct Work;

const PREPARE_LINE: u32 = line!() + 4;
#[effect_model]
impl Work {
    async fn run(&self, bus: &Bus) {
        bus.prepare();
        bus.operate().await;
    }
}

#[activity_type]
struct Flip {
    #[parameter]
    switch: u32,
}

#[effect_model]
impl Flip {
    fn run(&self, bus: &Bus) {
        bus.switches[self.switch as usize].toggle();
    }
}

#[activity_type]
struct Hold {
    #[parameter]
    power: f64,
}

#[effect_model]
impl Hold {
    async fn run(&self, bus: &Bus) {
        bus.load.using(self.power, delay(1.hours())).await;
    }
}

#[activity_type]
struct Creep;

#[effect_model]
impl Creep {
    async fn run(&self, bus: &Bus) {
        for _ in 0..20_000 {
            bus.load.add(0.5);
            delay(0.1.seconds()).await;
        }
    }
}

fn explain(resource: &str, time: Duration, fill: impl Fn(&mut Plan)) -> Explanation {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 1.days());
    fill(&mut plan);
    Simulation::new::<Bus>(&plan).unwrap().explain(resource, time).unwrap()
}

#[test]
fn the_largest_leads_and_the_idle_are_folded_but_for_the_last_to_change() {
    let explanation = explain("total", 9.seconds(), |plan| {
        for (start, switch) in [(1, 0), (2, 2), (3, 4), (4, 4)] {
            plan.add(start.seconds(), Flip { switch });
        }
        for power in [5.0, 15.0] {
            plan.add(5.seconds(), Hold { power });
        }
    });
    assert_eq!(
        text(&format!("{explanation:.1}")),
        "At 1970-01-01T00:00:09Z:
total = 60 W
  c = true
    * toggle at 1970-01-01T00:00:02Z by directive 2: Flip
  load = 20 W
    * add 15 W at 1970-01-01T00:00:05Z by directive 6: Hold
    * 1 other effect, adding 5 W
  a = true
    * toggle at 1970-01-01T00:00:01Z by directive 1: Flip
  e = false
    * 1 earlier effect
    * toggle at 1970-01-01T00:00:04Z by directive 4: Flip
  zero or idle: b, d, f
"
    );
    assert!(format!("{explanation:#}").ends_with("  b = false\n  d = false\n  f = false\n"));
    assert_eq!(explanation.factors.len(), 8);
}

#[test]
fn old_additions_are_summed_up_and_crowd_out_no_other() {
    let explanation = explain("load", 50.minutes(), |plan| {
        plan.add(0.seconds(), Hold { power: 7.0 });
        plan.add(1.seconds(), Creep);
    });
    let load = &explanation.factors[0];
    assert_eq!((load.effects.len(), load.effects[0].by.directive), (257, Some(1)));
    let [tally] = &load.earlier_effects[..] else { panic!("{:?}", load.earlier_effects) };
    assert_eq!((tally.count, &tally.total), (19_744, &Some(Value::Real(9872.0))));
    let shown = text(&explanation.to_string());
    assert!(shown.contains("adding 9872 W, until 1970-01-01T00:32:55.3Z by Creep\n"), "{shown}");
}

#[test]
fn an_addition_that_was_summed_up_can_still_be_undone() {
    let mut explanation = explain("load", 150.minutes(), |plan| {
        for start in (0..300).chain([7200]) {
            plan.add(start.seconds(), Hold { power: 1.0 });
        }
    });
    let load = explanation.factors.remove(0);
    let directives: Vec<_> = load.effects.iter().map(|effect| effect.by.directive).collect();
    assert_eq!((directives, load.earlier_effects), (vec![Some(301)], vec![]));
}

#[test]
fn a_helper_passes_on_the_line_of_its_caller() {
    let lines = |resource| -> Vec<_> {
        let explanation = explain(resource, 1.minutes(), |plan| _ = plan.add(0.seconds(), Work));
        let sources = explanation.factors[0].effects.iter().map(|it| it.by.source.as_ref());
        sources.map(|source| source.unwrap().line - PREPARE_LINE).collect()
    };
    assert_eq!([lines("a"), lines("b"), lines("arm")], [[0], [0], [1]]);
    assert_eq!((lines("load"), lines("tank")), (vec![0, 1], vec![0, 1, 1]));
}

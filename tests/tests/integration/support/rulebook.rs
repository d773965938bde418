//! A mission with a rule for every way of relating one time to another.

use merlin_core::prelude::*;
use merlin_runtime::Results;
use merlin_runtime::check::Finding;
use merlin_runtime::plan::{Directive, Plan};
use proptest::prelude::*;

pub(crate) struct Lab {
    pub(crate) load: Counter<f64>,
    pub(crate) charge: Integral,
    wear: Integral,
    is_open: Register<bool>,
}

#[mission_model]
impl Lab {
    fn new(model: &mut Builder) -> Self {
        let load = model.counter("load", 0.0);
        let charge = model.clamped_integral("charge", 10.0, 1.0 - load, 0.0..=10.0);
        let wear = model.integral("wear", 0.0, 10.0 - charge);
        Self { load, charge, wear, is_open: model.register("is_open", false) }
    }
}

/// Opens the door for a time.
#[activity_type]
pub(crate) struct Air {
    #[parameter]
    pub(crate) length: Duration,
}

#[effect_model]
impl Air {
    async fn run(&self, lab: &Lab) {
        lab.is_open.set(true);
        delay(self.length).await;
        lab.is_open.set(false);
    }
}

#[activity_type]
pub(crate) struct Bake {
    #[parameter]
    pub(crate) length: Duration,
}

#[effect_model]
impl Bake {
    async fn run(&self, lab: &Lab) {
        lab.load.using(2.0, delay(self.length)).await;
    }
}

/// Bakes as a child, a second after it starts.
#[activity_type]
struct Batch {
    #[parameter]
    length: Duration,
}

#[effect_model]
impl Batch {
    async fn run(&self, _: &Lab) {
        defer(1.seconds(), Bake { length: self.length });
    }
}

fn baking(run: &Run) -> Windows {
    run.activities::<Bake>().windows()
}

macro_rules! rules {
    (|$lab:ident, $run:ident| $($name:ident: $verdict:expr,)*) => {$(
        #[constraint]
        #[allow(unused_variables, reason = "some rules read no resource")]
        fn $name($lab: &Lab, $run: &Run) -> impl Verdict {
            $verdict
        }
    )*};
}

rules! { |lab, run|
    near_reserve: run.real(lab.charge).at_least(6.0),
    near_duty: baking(run).rolling(9.seconds()).at_most(5.seconds()),
    near_use: run.real(lab.load).above(0.0).rolling(14.seconds()).at_least(2.seconds()),
    near_short: !run.discrete(lab.is_open).is(true).longer_than(4.seconds()),
    near_long: !baking(run).shorter_than(3.seconds()),
    near_cooled: run.discrete(lab.is_open).changes().implies(!baking(run).shift(Duration::ZERO, 3.seconds())),
    near_notice: baking(run).implies(!run.discrete(lab.is_open).is(true).starts().shift((-5).seconds(), Duration::ZERO)),
    near_nested: baking(run).ends().shift(1.seconds(), 4.seconds()).longer_than(3.seconds()).implies(run.discrete(lab.is_open).is(false)),
    near_wear: (run.real(lab.wear) - run.real(lab.wear).delayed(6.seconds())).at_most(17.3),
    near_count: run.activities::<Bake>().shift((-1).seconds(), 2.seconds()).count().at_most(1.0),
    near_filter: !run.activities::<Air>().filter(|air| air.interval.duration() > 4.seconds()).windows(),
    near_apart: run.activities::<Bake>().shift(Duration::ZERO, 2.seconds()).never_overlap(&run.activities::<Air>()),
    near_within: run.activities::<Bake>().each_within(&run.activities::<Air>().shift((-2).seconds(), 2.seconds())),
    near_contains: run.activities::<Air>().each_contains(&run.activities::<Bake>(), 0..1),
    near_each: {
        let charge = run.real(lab.charge);
        run.activities::<Air>().each(|air| charge.during(air.interval).at_least(7.0))
    },
    near_start: {
        let charge = run.real(lab.charge);
        run.activities::<Bake>().each(|bake| charge.at(bake.interval.start()).unwrap() > 8.0)
    },
    whole_budget: baking(run).accumulated().at_most(11.seconds()),
    whole_total: baking(run).total() < 16.seconds(),
    whole_lowest: run.real(lab.charge).min().unwrap().value > 2.0,
    whole_number: run.activities::<Air>().iter().len() < 4,
    whole_list: run.activities::<Bake>().never_overlap(&run.activities::<Air>()).len() < 3,
}

pub(crate) fn plan_of(seconds: i64, directives: impl IntoIterator<Item = Directive>) -> Plan {
    let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), seconds.seconds());
    plan.directives.extend(directives);
    plan
}

pub(crate) fn bake(id: i64, start: i64, length: i64) -> Directive {
    Directive::of(id, &Bake { length: length.seconds() }, start.seconds())
}

pub(crate) fn air(id: i64, start: i64, length: i64) -> Directive {
    Directive::of(id, &Air { length: length.seconds() }, start.seconds())
}

/// A plan of a minute. Each door closes at a time of its own, since two writes at once would conflict.
pub(crate) fn any_plan() -> impl Strategy<Value = Plan> {
    prop::collection::vec((0..3, 0..60_i64, 0..8_i64), 2..14).prop_map(|choices| {
        let directives = choices.into_iter().zip(1..).map(|((kind, start, length), id)| {
            let (start, length) = (start.seconds(), length.seconds());
            match kind {
                0 => Directive::of(id, &Bake { length }, start),
                1 => Directive::of(id, &Batch { length }, start),
                _ => Directive::of(id, &Air { length }, start + (id - 1).milliseconds()),
            }
        });
        plan_of(60, directives)
    })
}

/// A finding's violations in words that do not depend on the numbering of spans.
pub(crate) fn described(results: &Results, finding: &Finding) -> Vec<String> {
    let spans = |indices: &[usize]| {
        let spans = indices.iter().map(|index| results.span(*index).unwrap());
        let mut spans: Vec<_> =
            spans.map(|it| (it.start(), it.activity_type(), it.root_directive())).collect();
        spans.sort();
        spans
    };
    let describe = |it: &Violation| {
        format!(
            "{:?} {:?} {:?} {:?}",
            it.window,
            it.worst,
            spans(&it.activities),
            spans(&it.running)
        )
    };
    let mut lines: Vec<_> = finding.violations.iter().map(describe).collect();
    lines.sort();
    lines
}

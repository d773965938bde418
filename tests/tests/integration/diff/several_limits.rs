//! A rule that is broken by one of its comparisons does not hide what happens to the others.

use merlin_core::prelude::*;
use merlin_runtime::Simulation;
use merlin_runtime::diff::Diff;
use merlin_runtime::plan::Plan;

struct Cabin {
    is_sealed: Register<bool>,
    heat: Register<f64>,
    damp: Register<f64>,
}

#[mission_model]
impl Cabin {
    fn new(model: &mut Builder) -> Self {
        Self {
            is_sealed: model.register("is_sealed", true),
            heat: model.register("heat", 0.0),
            damp: model.register("damp", 0.0),
        }
    }
}

#[activity_type]
struct Weather {
    #[parameter]
    values: (bool, f64, f64),
}

#[effect_model]
impl Weather {
    fn run(&self, cabin: &Cabin) {
        cabin.is_sealed.set(self.values.0);
        cabin.heat.set(self.values.1);
        cabin.damp.set(self.values.2);
    }
}

#[constraint]
fn comfort(cabin: &Cabin, run: &Run) -> Windows {
    run.real(cabin.heat).at_most(10.0)
        & run.discrete(cabin.is_sealed).is(true)
        & run.real(cabin.damp).at_most(10.0)
}

#[test]
fn a_plan_is_worse_if_any_comparison_is() {
    let weathers = [true, false].into_iter().flat_map(|is_sealed| {
        [0.0, 20.0, 30.0]
            .into_iter()
            .flat_map(move |heat| [0.0, 20.0, 30.0].map(|damp| (is_sealed, heat, damp)))
    });
    let runs = Vec::from_iter(weathers.map(|values| {
        let mut plan = Plan::new("2031-03-04T00:00:00Z".parse().unwrap(), 2.hours());
        plan.add(1.hours(), Weather { values });
        (values, Simulation::new::<Cabin>(&plan).unwrap().run().unwrap())
    }));
    for (old, before) in &runs {
        for (new, after) in &runs {
            let is_worse = (old.0 && !new.0) || new.1 > old.1 || new.2 > old.2;
            let checks = [before.check(), after.check()];
            let diff = Diff::new(&checks[0], &checks[1]);
            assert_eq!(diff.is_worse(), is_worse, "from {old:?} to {new:?}");
            assert!(old != new || diff.rules.is_empty(), "{diff}");
        }
    }
}

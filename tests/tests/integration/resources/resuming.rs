//! Every stock resource and reaction goes on from a saved state as if nothing had happened.

use std::path::Path;

use super::*;

fn declare(model: &mut Builder) {
    let (on, load) = (model.register("on", false), model.counter("load", 0.1));
    let (tank, watch) = (model.accumulator("tank", 0.0), model.stopwatch("watch"));
    let (pool, queue) = (model.pool("pool", 1), model.queue::<f64>("queue"));
    let (count, copy) = (model.counter("count", 0_u32), model.register("copy", 0_u32));
    let store = model.clamped_integral("store", 1.0, load - 0.5, 0.0..=2.0);
    model.record("spilled", store.spilled());
    model.delayed("late", tank, 11.seconds());
    model.sampled("gauge", store, 4.seconds());
    model.forward("forward", count, copy);
    model.on_effect("effects", load, async move || count.add(1));
    model.on_change("changes", on, async move |on| if on { watch.start() } else { watch.pause() });
    model.every("flip", 3.seconds(), async move || {
        on.toggle();
        queue.push(random::uniform(0.0..2.0));
    });
    for name in ["left", "right"] {
        model.whenever(name, queue.at_least(1), async move || {
            let rate = queue.take().await;
            pool.using(1, load.using(rate, tank.flowing(rate, delay(4.seconds())))).await;
            store.add(f64::from(wait_at_most(1.seconds(), on).await));
        });
    }
}

fn simulation() -> Simulation {
    DECLARATION.set(Some(Box::new(declare)));
    Simulation::new::<Bench>(&Plan::new(Timestamp::UNIX_EPOCH, 40.seconds())).unwrap()
}

fn assert_goes_on_the_same(state: &Path, whole: &Results) {
    let rest = simulation().resume(state).run().unwrap();
    let saved = *rest.window().start();
    let moments = (0..80_i64).map(|step| (step * 500).milliseconds());
    for (part, all) in rest.profiles().zip(whole.profiles()) {
        for time in moments.clone().filter(|time| *time >= saved) {
            let (name, part, all) =
                (&all.resource().name, part.at(time).unwrap(), all.at(time).unwrap());
            let is_close =
                part.as_f64().zip(all.as_f64()).is_some_and(|(a, b)| (a - b).abs() < 1e-12);
            assert!(
                part == all || is_close,
                "{name} at {time}, saved at {saved}: {part} and not {all}"
            );
        }
    }
}

#[test]
fn a_run_saved_at_any_moment_goes_on_the_same() {
    let (whole, folder) = (simulation().run().unwrap(), tempfile::tempdir().unwrap());
    let state = folder.path().join("state.json");
    for step in 0..50_i64 {
        simulation().until((step * 500).milliseconds()).save(&state).run().unwrap();
        assert_goes_on_the_same(&state, &whole);
    }
}

#[test]
fn a_state_of_version_1_opens() {
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/state-v1-resources.json");
    assert_goes_on_the_same(Path::new(fixture), &simulation().run().unwrap());
}

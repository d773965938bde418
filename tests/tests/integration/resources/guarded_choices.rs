//! A choice protects the side that it does not take.

use super::*;

#[test]
fn the_side_that_is_not_chosen_is_not_worked_out() {
    let results = run(3.seconds(), |model| {
        let wheels = model.register("wheels", 4_i32);
        let share = wheels.map(|wheels| 12 / wheels);
        model.record("share", Discrete::choose(wheels.is(0), 0, share));
        async move || {
            for count in [0, 2] {
                delay(1.seconds()).await;
                wheels.set(count);
            }
        }
    });
    assert_eq!(steps::<i32>(&results, "share"), [(0.0, 3), (1.0, 0), (2.0, 6)]);
}

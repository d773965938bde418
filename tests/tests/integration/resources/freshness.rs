//! A derived value is skipped when its inputs come out the same, and is never out of date for that.

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

const REGISTERS: usize = 4;

/// A formula and three inputs, each of which is a register or an earlier formula.
type Formula = (u8, [prop::sample::Index; 3]);

/// Most of these often give the same answer for other inputs, and the choice reads only one side.
fn derive(kind: u8, [a, b, c]: [Discrete<i64>; 3]) -> Discrete<i64> {
    match kind {
        0 => a.map(|a| a / 2),
        1 => a.min(b),
        2 => (a, b).map(|(a, b)| (a + b) % 3),
        _ => Discrete::choose(a.above(0), b, c),
    }
}

fn expected(formulas: &[Formula], registers: [i64; REGISTERS]) -> Vec<i64> {
    let mut values = registers.to_vec();
    for (kind, inputs) in formulas {
        let [a, b, c] = inputs.map(|input| *input.get(&values));
        values.push([a / 2, a.min(b), (a + b) % 3, if a > 0 { b } else { c }][usize::from(*kind)]);
    }
    values
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn reads_and_records_agree_with_working_everything_out(
        formulas in vec((0..4_u8, any::<[prop::sample::Index; 3]>()), 1..16),
        writes in vec((0..REGISTERS, 0..4_i64, any::<prop::sample::Index>()), 1..30),
    ) {
        let mut states = vec![[0; REGISTERS]];
        for (second, &(register, value, _)) in writes.iter().enumerate() {
            states.push(states[second]);
            states[second + 1][register] = value;
        }
        let all: Vec<_> = states.iter().map(|state| expected(&formulas, *state)).collect();
        let (last, wanted) = (all[0].len() - 1, all.clone());

        let results = run(1.minutes(), move |model| {
            let registers: [_; REGISTERS] = std::array::from_fn(|n| model.register(n.to_string(), 0));
            let mut values = registers.map(|register| *register).to_vec();
            for (kind, inputs) in formulas {
                values.push(derive(kind, inputs.map(|input| *input.get(&values))));
            }
            model.record("last", values[last]);
            async move || {
                for (second, &(register, value, read)) in writes.iter().enumerate() {
                    delay(1.seconds()).await;
                    let read = read.index(values.len());
                    let (source, before) = (values[read], wanted[second][read]);
                    concurrently(async move { assert_eq!(source.get(), before) });
                    registers[register].set(value);
                    assert_eq!(source.get(), wanted[second + 1][read]);
                }
            }
        });
        for (second, values) in (0..).zip(&all) {
            prop_assert_eq!(results.value("last", second.seconds()), Ok(values[last]));
        }
    }
}

#[test]
fn a_formula_rests_while_its_input_comes_out_the_same() {
    let count = Rc::new(Cell::new(0));
    let counter = count.clone();
    let results = run(1.minutes(), move |model| {
        let level = model.counter("level", 0_i64);
        let watts = level.map(|level| level >= 10).map(move |is_high| {
            counter.set(counter.get() + 1);
            if is_high { 5.0 } else { 1.0 }
        });
        model.record("watts", watts);
        async move || {
            for _ in 0..20 {
                delay(1.seconds()).await;
                level.add(1);
            }
        }
    });
    assert_eq!(steps::<f64>(&results, "watts"), [(0.0, 1.0), (10.0, 5.0)]);
    assert_eq!(count.get(), 2);
}

#[test]
fn a_zero_that_changes_its_sign_is_a_change() {
    run(1.minutes(), |model| {
        let sign = model.register("sign", 1.0);
        let is_negative = sign.map(|sign| sign * 0.0).map(|zero: f64| zero.is_sign_negative());
        async move || {
            assert!(!is_negative.get());
            sign.set(-1.0);
            assert!(is_negative.get());
        }
    });
}

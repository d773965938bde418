//! Every executor agrees, on random networks, with a plain model of the documented rules: a queue
//! per link, and one step at a time.

use std::collections::VecDeque;
use std::marker::PhantomData;

use merlin_actors::{Input, Output, RunError};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

pub(super) fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

const PERIODS: [u64; 3] = [1, 2, 6];

/// Hashes all that happens to it, in order.
#[derive(Clone, Debug, PartialEq)]
struct State {
    hash: u64,
    updates: u64,
    lifetime: Option<u64>,
    /// The most updates that it promises at a time.
    notice: u64,
    fails_at: Option<u64>,
}

impl State {
    fn absorb(&mut self, value: u64) {
        self.hash = (self.hash ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(23) ^ 1;
    }

    fn update(&mut self, step: u64) -> Result<(), ClientError> {
        if self.fails_at == Some(self.updates) {
            return Err("worn out".into());
        }
        self.updates += 1;
        self.absorb(step);
        Ok(())
    }
}

#[derive(Signal)]
#[signal(data = u64)]
struct Word<const N: u8>;

struct Mixer<Inputs>(State, PhantomData<Inputs>);

macro_rules! mixers {
    ($($inputs:ty),*) => {$(
        impl Update for Mixer<$inputs> {
            type Inputs = $inputs;
            type Outputs = (Word<0>,);

            fn update(&mut self, step: Step) -> Result<(), ClientError> {
                self.0.update(step.time().as_micros() as u64 / 1000)
            }

            fn interpolate(&mut self, step: Step) {
                self.0.absorb(step.phase());
            }

            fn remaining(&self) -> Option<u64> {
                self.0.lifetime.map(|lifetime| self.0.notice.min(lifetime - self.0.updates))
            }
        }
    )*};
}

type Two = (Word<0>, Word<1>);
mixers!((), Two);

impl<Inputs, const N: u8> Read<Word<N>> for Mixer<Inputs> {
    fn read(&mut self, sample: &u64) {
        self.0.absorb(*sample);
    }
}

impl<Inputs> Write<Word<0>> for Mixer<Inputs> {
    fn write(&self) -> &u64 {
        &self.0.hash
    }
}

#[derive(Clone, Debug)]
struct Spec {
    input: u64,
    output: u64,
    /// None, or two: each a producer and whether the link is bootstrapped.
    links: Vec<(usize, bool)>,
    state: State,
}

/// Starts with a source of each period. A link that leads backwards is always bootstrapped.
fn graphs(failures: f64) -> impl Strategy<Value = Vec<Spec>> {
    let period = || prop::sample::select(&PERIODS[..]);
    let (lifetime, fails_at) =
        (prop::option::weighted(0.2, 0..400u64), prop::option::weighted(failures, 0..300u64));
    let state = (any::<u32>(), lifetime, prop::sample::select(&[1, 7, 1000][..]), fails_at)
        .prop_map(|(hash, lifetime, notice, fails_at)| State {
            hash: hash.into(),
            updates: 0,
            lifetime,
            notice,
            fails_at,
        });
    let links = prop::array::uniform2((
        any::<Index>(),
        prop::bool::weighted(0.2),
        prop::bool::weighted(0.3),
    ));
    prop::collection::vec((period(), period(), links, state), 3..12).prop_map(|mut actors| {
        actors.iter_mut().zip(PERIODS).for_each(|(source, period)| source.1 = period);
        let specs = actors.iter().enumerate().map(|(index, (input, output, links, state))| {
            let links =
                links.iter().filter(|_| index >= PERIODS.len()).map(|(choice, late, back)| {
                    let candidates = 0..if *back { actors.len() } else { index };
                    let fitting: Vec<_> =
                        candidates.filter(|&other| actors[other].1 == *input).collect();
                    let producer = *choice.get(&fitting);
                    (producer, *late || producer >= index)
                });
            Spec { input: *input, output: *output, links: links.collect(), state: state.clone() }
        });
        specs.collect()
    })
}

/// Each actor's final state, or the step and actor of the failure.
type Verdict = Result<Vec<State>, (u64, String)>;

/// The ports of one period.
#[derive(Default)]
struct Ports<const PERIOD: u64> {
    outputs: Vec<(usize, Output<Word<0>, PERIOD>)>,
    inputs: Vec<(usize, Input<Word<0>, PERIOD>, Input<Word<1>, PERIOD>)>,
}

impl<const PERIOD: u64> Ports<PERIOD> {
    fn link(&self, network: &mut Network, specs: &[Spec]) {
        let output = |(producer, late)| {
            let (_, output) = self.outputs.iter().find(|(actor, _)| *actor == producer).unwrap();
            if late { output.clone().bootstrap() } else { output.clone() }
        };
        for &(actor, first, second) in &self.inputs {
            network.link(output(specs[actor].links[0]), first);
            network.link(output(specs[actor].links[1]).alias(Word::<1>), second);
        }
        self.outputs.iter().for_each(|(_, output)| network.ignore(output.clone()));
    }
}

fn run(specs: &[Spec], executor: Executor, limit: u64) -> Verdict {
    let mut network = network();
    let mut ports: (Ports<1>, Ports<2>, Ports<6>) = Default::default();
    type Reader = Box<dyn Fn(&Outcome) -> State>;
    let mut readers: Vec<Reader> = Vec::new();
    for (index, spec) in specs.iter().enumerate() {
        macro_rules! add {
            ($inputs:ty, $input:literal, $output:literal, $outputs:tt) => {{
                let mixer = Mixer::<$inputs>(spec.state.clone(), PhantomData);
                let actor: Actor<_, $input, $output> = network.add(&index.to_string(), mixer);
                ports.$outputs.outputs.push((index, actor.output(Word::<0>)));
                readers.push(Box::new(move |outcome| outcome[actor].0.clone()));
                actor
            }};
        }
        macro_rules! choose {
            ($($input:literal $inputs:tt, $output:literal $outputs:tt;)*) => {$(
                if (spec.input, spec.output) == ($input, $output) && spec.links.is_empty() {
                    add!((), $input, $output, $outputs);
                } else if (spec.input, spec.output) == ($input, $output) {
                    let actor = add!(Two, $input, $output, $outputs);
                    ports.$inputs.inputs.push((index, actor.input(Word::<0>), actor.input(Word::<1>)));
                }
            )*};
        }
        choose!(1 0, 1 0; 1 0, 2 1; 1 0, 6 2; 2 1, 1 0; 2 1, 2 1; 2 1, 6 2; 6 2, 1 0; 6 2, 2 1; 6 2, 6 2;);
    }
    ports.0.link(&mut network, specs);
    ports.1.link(&mut network, specs);
    ports.2.link(&mut network, specs);

    let ready = network.check().unwrap().executor(executor);
    match ready.run_for((limit as i64).milliseconds()).wait() {
        Ok(outcome) => Ok(readers.iter().map(|read| read(&outcome)).collect()),
        Err(RunError::Client(failure)) => Err((failure.step, failure.actor)),
        Err(other) => panic!("{other}"),
    }
}

fn model(specs: &[Spec], limit: u64) -> Verdict {
    let mut states: Vec<_> = specs.iter().map(|spec| spec.state.clone()).collect();
    let initial = |&(producer, late): &(usize, bool)| {
        let Spec { input, output, state, .. } = &specs[producer];
        VecDeque::from(vec![state.hash; if late { input.div_ceil(*output) as usize } else { 0 }])
    };
    let mut queues: Vec<Vec<_>> =
        specs.iter().map(|spec| spec.links.iter().map(initial).collect()).collect();
    let mut halted = vec![false; specs.len()];
    let mut ended: Vec<usize> = Vec::new();

    for step in 0..limit {
        let spent = |actor: usize, states: &[State]| {
            step.is_multiple_of(specs[actor].input)
                && states[actor].lifetime == Some(states[actor].updates)
        };
        // A source ends the run before its step; any other actor did so by refusing the last one.
        if !halted.iter().enumerate().any(|(actor, &halted)| halted && actor < PERIODS.len()) {
            ended.extend((0..PERIODS.len()).filter(|&source| spent(source, &states)));
            if !ended.is_empty() {
                for _ in specs {
                    let fed = |spec: &Spec| spec.links.iter().any(|link| ended.contains(&link.0));
                    ended = (0..specs.len())
                        .filter(|actor| ended.contains(actor) || fed(&specs[*actor]))
                        .collect();
                }
                (0..specs.len()).for_each(|actor| {
                    halted[actor] |= !ended.contains(&actor) || actor < PERIODS.len()
                });
            }
        }

        for (actor, spec) in specs.iter().enumerate() {
            if halted[actor] || !step.is_multiple_of(spec.input.min(spec.output)) {
                continue;
            }
            if spent(actor, &states) {
                ended.push(actor);
                halted[actor] = true;
                continue;
            } else if !step.is_multiple_of(spec.input) {
                states[actor].absorb(step % spec.input / spec.output);
            } else if queues[actor].iter().any(VecDeque::is_empty) {
                halted[actor] = true;
                continue;
            } else {
                queues[actor]
                    .iter_mut()
                    .for_each(|queue| states[actor].absorb(queue.pop_front().unwrap()));
                states[actor].update(step).map_err(|_| (step, actor.to_string()))?;
            }
            for (consumer, queues) in specs.iter().zip(&mut queues) {
                for (&(producer, late), queue) in consumer.links.iter().zip(queues) {
                    let due = if late { step + spec.input.min(spec.output) } else { step };
                    if producer == actor && due.is_multiple_of(spec.output) {
                        queue.push_back(states[actor].hash);
                    }
                }
            }
        }
    }
    Ok(states)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn executors_agree_with_the_rules(specs in graphs(0.05), limit in 0..1200u64) {
        let expected = model(&specs, limit);
        for executor in EXECUTORS {
            prop_assert_eq!(&run(&specs, executor, limit), &expected, "{:?}", executor);
        }
    }
}

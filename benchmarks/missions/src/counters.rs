//! The work that peers do too. `aerie/Driver.java` has the same activities.

use merlin_core::prelude::*;

pub struct Counters {
    counters: [Counter<i64>; 5],
}

#[mission_model]
impl Counters {
    fn new(model: &mut Builder) -> Self {
        Self { counters: std::array::from_fn(|n| model.counter(n.to_string(), 0)) }
    }
}

/// From 1 to 10⁹ microseconds, by Knuth's 64-bit linear congruential generator.
#[inline]
pub fn next_delay(state: &mut u64) -> u64 {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    (*state >> 33) % 1_000_000_000 + 1
}

/// Adds 1 to a counter and waits, over and over.
#[activity_type]
pub struct Tick {
    #[parameter]
    pub seed: u64,
    #[parameter]
    pub steps: u32,
}

#[effect_model]
impl Tick {
    async fn run(&self, model: &Counters) {
        let mut state = self.seed;
        for _ in 1..self.steps {
            model.counters[0].add(1);
            delay(Duration::from_micros(next_delay(&mut state) as i64)).await;
        }
        model.counters[0].add(1);
    }
}

/// Adds 1 to every counter at each of 50 seconds.
#[activity_type]
pub struct Burst;

#[effect_model]
impl Burst {
    async fn run(&self, model: &Counters) {
        for _ in 0..50 {
            model.counters.iter().for_each(|counter| counter.add(1));
            delay(1.seconds()).await;
        }
    }
}

/// Holds a counter up while it spawns one child and calls another.
#[activity_type]
pub struct Job {
    #[parameter]
    pub size: i64,
}

#[effect_model]
impl Job {
    async fn run(&self, model: &Counters) {
        model.counters[0].add(self.size);
        spawn(Part { size: self.size });
        call(Part { size: 2 * self.size }).await;
        model.counters[0].add(-self.size);
    }
}

#[activity_type]
struct Part {
    #[parameter]
    size: i64,
}

#[effect_model]
impl Part {
    async fn run(&self, model: &Counters) {
        delay(self.size.seconds()).await;
        model.counters[1].add(1);
    }
}

/// Starts an anonymous task that starts another, and so on.
#[activity_type]
struct Respawn {
    #[parameter]
    times: u64,
    #[parameter(default)]
    pause: Duration,
}

#[effect_model]
impl Respawn {
    fn run(&self, _: &Counters) {
        respawn(self.times, self.pause);
    }
}

fn respawn(left: u64, pause: Duration) {
    if left > 0 {
        spawn_task(async move |model: &Counters| {
            if pause > Duration::ZERO {
                delay(pause).await;
            }
            model.counters[0].add(1);
            respawn(left - 1, pause);
        });
    }
}

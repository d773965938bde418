//! Pools, queues and random streams, which must not depend on the order of directives.

use merlin_core::value::Value;
use merlin_runtime::plan::Directive;

use super::*;

struct Shop {
    benches: Pool,
    orders: Queue<i64>,
}

#[mission_model]
impl Shop {
    fn new(model: &mut Builder) -> Self {
        Self { benches: model.pool("benches", 3), orders: model.queue("orders") }
    }
}

#[auto_value_mapper]
enum Chore {
    Work,
    Order,
    Serve,
    Draw,
}

#[activity_type]
struct Job {
    #[parameter]
    chore: Chore,
    #[parameter]
    number: i64,
}

#[effect_model]
impl Job {
    /// Gives the second at which work began, the order served, or a random number.
    async fn run(&self, shop: &Shop) -> i64 {
        match self.chore {
            Chore::Work => {
                let work = async {
                    let began = now();
                    delay(10.seconds()).await;
                    began.as_secs_f64() as i64
                };
                shop.benches.using(self.number as u32, work).await
            }
            Chore::Order => {
                shop.orders.push(self.number);
                shop.orders.push(self.number + 1);
                0
            }
            Chore::Serve => shop.orders.take().await,
            Chore::Draw => random::bits() as i64,
        }
    }
}

/// What each job returned, by id. A job is its id, second, chore and number.
fn outputs(jobs: &[(i64, i64, Chore, i64)], seed: u64) -> Vec<i64> {
    let mut plan = Plan::new(Timestamp::UNIX_EPOCH, 1.hours());
    plan.directives.extend(jobs.iter().map(|&(id, second, chore, number)| {
        let mut directive = Directive::new(id, "Job", second.seconds());
        directive.arguments = Value::of(&Job { chore, number });
        directive
    }));
    let simulate = |plan: &Plan| {
        let results = Simulation::new::<Shop>(plan).unwrap().seed(seed).run().unwrap();
        let output = |span: merlin_runtime::results::Span| {
            i64::decode(&Value::of(span.attributes().unwrap())).unwrap()
        };
        let mut outputs: Vec<_> =
            results.spans().map(|span| (span.directive(), output(span))).collect();
        outputs.sort_unstable();
        outputs.into_iter().map(|(_, output)| output).collect::<Vec<_>>()
    };
    let as_listed = simulate(&plan);
    plan.directives.reverse();
    assert_eq!(simulate(&plan), as_listed);
    as_listed
}

#[test]
fn a_pool_serves_by_arrival_and_then_by_id_with_no_overtaking() {
    let jobs = [(1, 5, 1), (2, 0, 2), (3, 0, 3), (4, 0, 1), (5, 1, 1), (6, 40, 3)];
    assert_eq!(
        outputs(&jobs.map(|(id, second, units)| (id, second, Chore::Work, units)), 0),
        [20, 0, 10, 20, 20, 40]
    );
}

#[test]
fn a_long_line_is_served_within_one_instant() {
    let results = run(1.seconds(), |model| {
        let (lock, served) = (model.pool("lock", 1), model.counter("served", 0));
        async move || {
            for _ in 0..10_000 {
                spawn_task(async move |_: &Bench| lock.using(1, async { served.add(1) }).await);
            }
        }
    });
    assert_eq!(steps::<i32>(&results, "served"), [(0.0, 10_000)]);
}

#[test]
fn a_task_may_hold_a_pool_twice_but_not_wait_for_itself() {
    let nested = |units| {
        move |model: &mut Builder| {
            let pool = model.pool("pool", 3);
            async move || pool.using(2, pool.using(units, delay(5.seconds()))).await
        }
    };
    assert_eq!(steps::<u32>(&run(1.minutes(), nested(1)), "pool"), [(0.0, 0), (5.0, 3)]);
    fails("asks for 2 of a pool of 3, and holds 2 already", nested(2));
}

#[test]
fn a_queue_gives_each_item_to_one_task_in_order() {
    use Chore::{Order, Serve};
    let jobs = [
        (1, 9, Serve, 0),
        (2, 0, Serve, 0),
        (3, 0, Serve, 0),
        (4, 5, Order, 10),
        (5, 5, Order, 20),
        (6, 5, Serve, 0),
    ];
    assert_eq!(outputs(&jobs, 0), [21, 10, 11, 0, 0, 20]);
}

#[test]
fn random_streams_follow_from_the_seed_and_the_directive_alone() {
    let draws = |ids: &[i64], seed| {
        outputs(&ids.iter().map(|&id| (id, 0, Chore::Draw, 0)).collect::<Vec<_>>(), seed)
    };
    let three = draws(&[1, 2, 3], 7);
    assert!(three[0] != three[1] && three[1] != three[2]);
    assert_eq!(draws(&[2], 7), [three[1]]);
    assert_ne!(draws(&[2], 8), [three[1]]);
}

#[test]
fn distributions_have_their_means_and_variances() {
    run(1.seconds(), |_| {
        async || {
            type Draw = fn() -> f64;
            let draws: [(Draw, f64, f64); 4] = [
                (|| random::uniform(2.0..8.0), 5.0, 3.0),
                (|| random::normal(-1.0, 2.0), -1.0, 4.0),
                (|| random::exponential(1.5), 1.5, 2.25),
                (|| random::chance(0.2).into(), 0.2, 0.16),
            ];
            for (draw, mean, variance) in draws {
                let errors: Vec<_> = (0..20_000).map(|_| draw() - mean).collect();
                let moment =
                    |power| errors.iter().map(|error| error.powi(power)).sum::<f64>() / 20_000.0;
                assert!(
                    moment(1).abs() < 0.03 * variance.sqrt()
                        && (moment(2) / variance - 1.0).abs() < 0.08
                );
            }
        }
    });
}

#[test]
fn tasks_in_one_round_see_their_own_steps_on_a_queue_and_a_pool_and_no_others() {
    let results = run(1.minutes(), |model| {
        let (queue, pool) = (model.queue::<u8>("queue"), model.pool("pool", 2));
        async move || {
            let items = move || Vec::from(queue.items().get());
            queue.push(1);
            for item in [2, 3] {
                concurrently(async move {
                    queue.push(item);
                    assert_eq!(items(), [1, item]);
                    concurrently(async move { assert_eq!(items(), [1, item]) });
                    queue.push(item);
                    assert_eq!(items(), [1, item, item]);
                });
            }
            delay(1.seconds()).await;
            let all = items();
            concurrently(async move {
                assert_eq!((queue.take().await, queue.get()), (1, 4));
            });
            for _ in 0..2 {
                next_round().await;
                assert_eq!(items(), all);
            }
            for _ in 0..2 {
                concurrently(async move {
                    pool.using(1, delay(5.seconds())).await;
                    // What this task gave back has gone to the one that waits.
                    assert_eq!(pool.get(), 0);
                });
            }
            next_round().await;
            pool.using(1, delay(5.seconds())).await;
        }
    });
    assert_eq!(steps::<usize>(&results, "queue"), [(0.0, 5), (1.0, 4)]);
    assert_eq!(steps::<u32>(&results, "pool"), [(0.0, 2), (1.0, 0), (6.0, 1), (11.0, 2)]);
}

#[test]
fn a_saved_state_grows_in_step_with_the_holders_of_a_pool() {
    let size = |holders: u32| {
        DECLARATION.set(Some(Box::new(move |model| {
            let pool = model.pool("pool", holders);
            model.background("starter", async move || {
                for _ in 0..holders {
                    concurrently(pool.using(1, delay(1.days())));
                    delay(1.seconds()).await;
                }
            });
        })));
        let folder = tempfile::tempdir().unwrap();
        let (state, plan) =
            (folder.path().join("state"), Plan::new(Timestamp::UNIX_EPOCH, 1.hours()));
        Simulation::new::<Bench>(&plan).unwrap().save(&state).run().unwrap();
        std::fs::metadata(state).unwrap().len()
    };
    assert!(size(1000) < 11 * size(100));
}

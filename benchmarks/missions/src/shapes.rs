//! Shapes of model that the headline workloads do not have.

use merlin_core::prelude::*;

#[configuration]
pub struct Size {
    /// How many derived values stand in a chain on the level.
    #[parameter(default)]
    deep: u32,
    /// How many recorded values each read the level.
    #[parameter(default)]
    wide: u32,
}

#[auto_value_mapper]
struct Product {
    name: String,
    size: f64,
    priority: u8,
}

pub struct Shapes {
    level: Counter<f64>,
    quiet: Register<u32>,
    catalog: Register<Vec<Product>>,
    lock: Pool,
}

#[mission_model]
impl Shapes {
    fn new(model: &mut Builder, size: &Size) -> Self {
        let level = model.counter("level", 0.0);
        model.record("deep", (0..size.deep).fold(*level, |chain, _| chain + 1.0));
        for n in 0..size.wide {
            model.record(format!("wide/{n}"), level.map(move |level| level > f64::from(n)));
        }
        Self {
            level,
            quiet: model.register("quiet", 0),
            catalog: model.register("catalog", Vec::new()),
            lock: model.pool("lock", 1),
        }
    }
}

/// Raises the level by 1 each second.
#[activity_type]
struct Raise {
    #[parameter]
    times: u32,
}

#[effect_model]
impl Raise {
    async fn run(&self, shapes: &Shapes) {
        for _ in 0..self.times {
            delay(1.seconds()).await;
            shapes.level.add(1.0);
        }
    }
}

/// Waits for the level, or with no level for something that never happens.
#[activity_type]
struct Await {
    #[parameter(default)]
    level: Option<f64>,
}

#[effect_model]
impl Await {
    async fn run(&self, shapes: &Shapes) {
        match self.level {
            Some(level) => wait_until(shapes.level.at_least(level)).await,
            None => wait_until(shapes.quiet.is(1)).await,
        }
    }
}

/// Replaces the catalog with a list of this length.
#[activity_type]
struct Catalog {
    #[parameter]
    products: u32,
    #[parameter(default)]
    notes: Vec<String>,
}

#[effect_model]
impl Catalog {
    fn run(&self, shapes: &Shapes) -> usize {
        let product = |n| Product {
            name: format!("product {n}"),
            size: now().as_secs_f64(),
            priority: n as u8,
        };
        shapes.catalog.set((0..self.products).map(product).collect());
        self.notes.len()
    }
}

/// Holds the lock for a second.
#[activity_type]
struct Hold;

#[effect_model]
impl Hold {
    async fn run(&self, shapes: &Shapes) {
        shapes.lock.using(1, delay(1.seconds())).await;
    }
}

/// Starts a `Hold`, and interrupts it if that takes too long.
#[activity_type]
struct GiveUp {
    #[parameter]
    seconds: i64,
}

#[effect_model]
impl GiveUp {
    async fn run(&self, _: &Shapes) {
        timeout(self.seconds.seconds(), call(Hold)).await;
    }
}

/// Defers this many children to the next day.
#[activity_type]
struct Postpone {
    #[parameter]
    children: u32,
}

#[effect_model]
impl Postpone {
    fn run(&self, _: &Shapes) {
        (0..self.children).for_each(|_| defer(1.days(), Raise { times: 1 }));
    }
}

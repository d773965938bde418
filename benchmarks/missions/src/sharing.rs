//! Crowds of tasks on pools and queues.

use merlin_core::prelude::*;

#[configuration]
pub struct Capacity {
    /// How many units the large pool has.
    #[parameter(default = 1_000_000)]
    seats: u32,
}

pub struct Sharing {
    seats: Pool,
    lock: Pool,
    files: Queue<u64>,
}

#[mission_model]
impl Sharing {
    fn new(model: &mut Builder, capacity: &Capacity) -> Self {
        Self {
            seats: model.pool("seats", capacity.seats),
            lock: model.pool("lock", 1),
            files: model.queue("files"),
        }
    }
}

/// Holds a seat for some days, and reads how many are free when it has given the seat back.
#[activity_type]
struct Sit {
    #[parameter]
    days: u32,
}

#[effect_model]
impl Sit {
    async fn run(&self, sharing: &Sharing) -> u32 {
        sharing.seats.using(1, delay(i64::from(self.days).days())).await;
        sharing.seats.get()
    }
}

/// Holds a seat while a child waits for the lock, so that each wait could be part of a deadlock.
#[activity_type]
struct SitInLine;

#[effect_model]
impl SitInLine {
    async fn run(&self, sharing: &Sharing) {
        sharing.seats.using(1, call(Relay { legs: 1 })).await;
    }
}

/// Holds the lock for a minute, and then spawns the next leg.
#[activity_type]
struct Relay {
    #[parameter]
    legs: u32,
}

#[effect_model]
impl Relay {
    async fn run(&self, sharing: &Sharing) {
        sharing.lock.using(1, delay(1.minutes())).await;
        if self.legs > 1 {
            spawn(Self { legs: self.legs - 1 });
        }
    }
}

/// Pushes a file and reads the length of the queue. It spawns each of its helpers after a push of its own.
#[activity_type]
struct Store {
    #[parameter(default)]
    helpers: u32,
}

#[effect_model]
impl Store {
    fn run(&self, sharing: &Sharing) -> usize {
        for _ in 0..self.helpers {
            sharing.files.push(0);
            spawn(Self { helpers: 0 });
        }
        sharing.files.push(1);
        sharing.files.get()
    }
}

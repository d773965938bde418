//! What every plan must keep to. Several rules look back across the end of the week before.

use merlin_core::prelude::*;

use crate::activities::{Dig, Listen};
use crate::{Lander, STORAGE_MEGABITS};

/// The battery keeps enough for a night in safe mode.
#[constraint("power/reserve")]
fn reserve(lander: &Lander, run: &Run) -> Windows {
    run.real(lander.charge).at_least(500.0)
}

/// The arm digs for at most five hours in any two days.
#[constraint("arm/duty")]
fn duty(_: &Lander, run: &Run) -> Windows {
    run.activities::<Dig>().windows().rolling(2.days()).at_most(5.hours())
}

/// The arm digs only while its joints are warm.
#[constraint("arm/warm")]
fn warm(_: &Lander, run: &Run) -> Windows {
    run.activities::<Dig>().windows().implies(run.daily(10.hours(), 17.hours()))
}

/// The ground has half an hour to settle before the seismometer listens.
#[constraint("arm/quiet")]
fn quiet(_: &Lander, run: &Run) -> impl Verdict {
    let shaking = run.activities::<Dig>().shift(Duration::ZERO, 30.minutes());
    shaking.never_overlap(&run.activities::<Listen>()).with_message("The arm drowns the signal.")
}

/// Orbiters are in view for at least half an hour in any two days.
#[constraint("relay/contact")]
fn contact(lander: &Lander, run: &Run) -> Windows {
    run.windows(&lander.passes).rolling(2.days()).at_least(30.minutes())
}

/// Half of the storage stays free, in case a pass is lost.
#[constraint("data/room", warning)]
fn room(lander: &Lander, run: &Run) -> Windows {
    run.real(lander.stored).at_most(STORAGE_MEGABITS / 2.0)
}

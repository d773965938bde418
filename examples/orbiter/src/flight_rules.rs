//! What every plan must respect. `plans/week.json` does, and `plans/overbooked.json` does not.

use merlin_core::prelude::*;

use crate::Orbiter;
use crate::geometry::Shadow;
use crate::instruments::TakeImage;
use crate::propulsion::Desaturate;
use crate::telecom::Downlink;

/// The battery stays above 45%, well clear of safe mode.
#[constraint]
fn battery_reserve(orbiter: &Orbiter, run: &Run) -> Windows {
    run.real(orbiter.power.state_of_charge).at_least(45.0)
}

/// In eclipse, the battery is asked for at most 1,000 W.
#[constraint]
fn eclipse_load(orbiter: &Orbiter, run: &Run) -> Windows {
    let in_eclipse = run.discrete(orbiter.geometry.shadow).is(Shadow::Full);
    in_eclipse.implies(run.real(orbiter.power.load).at_most(1000.0))
}

/// No plan relies on fault protection.
#[constraint]
fn no_safe_mode(orbiter: &Orbiter, run: &Run) -> Windows {
    run.discrete(orbiter.safe_mode).is(false)
}

/// The recorder never turns data away.
#[constraint]
fn no_data_lost(orbiter: &Orbiter, run: &Run) -> Windows {
    let lost = run.real(orbiter.data.lost);
    (lost.clone() - lost.delayed(1.hours())).at_most(0.0)
}

/// Any 24 hours hold at least 2 hours of downlink.
#[constraint]
fn daily_contact(orbiter: &Orbiter, run: &Run) -> Windows {
    run.discrete(orbiter.telecom.transmitting).is(true).rolling(24.hours()).at_least(2.hours())
}

/// No pass asks for a higher rate than the distance allows.
#[constraint]
fn link_margin(orbiter: &Orbiter, run: &Run) -> impl Verdict {
    let supported = run.real(orbiter.telecom.supported_rate);
    let passes = run.activities::<Downlink>();
    passes.each(|pass| supported.during(pass.interval).at_least(pass.arguments.bit_rate / 1e3))
}

/// No image is taken while thrusters fire, or in the 5 minutes after.
#[constraint]
fn steady_camera(_: &Orbiter, run: &Run) -> impl Verdict {
    let shaking = run.activities::<Desaturate>().shift(Duration::ZERO, 5.minutes());
    shaking.never_overlap(&run.activities::<TakeImage>())
}

//! The planets, orbits and sites without kernels.

use merlin_core::prelude::*;
use merlin_geometry::{Body, Elements, Shadow, Sky};

use super::{START, after, assert_near, since_start};

const AU: f64 = 149_597_870.7;

fn bodies<const N: usize>(names: [&str; N]) -> [Body; N] {
    let sky = Sky::approximate();
    names.map(|name| sky.body(name).unwrap())
}

fn date(text: &str) -> Timestamp {
    text.parse().unwrap()
}

pub(super) fn ellipse(semi_major_axis: f64, eccentricity: f64, inclination: f64) -> Elements {
    Elements {
        epoch: START,
        semi_major_axis,
        eccentricity,
        inclination,
        ascending_node: 40.0,
        argument_of_periapsis: 90.0,
        mean_anomaly: -90.0,
    }
}

#[test]
fn the_planets_are_where_the_almanac_says() {
    let [earth, mars, sun, jupiter, saturn] = bodies(["Earth", "Mars", "Sun", "Jupiter", "Saturn"]);
    // The close approach of 2003, and the perihelion three days after it.
    assert_near(
        earth.toward(&mars).range().at(date("2003-08-27T10:00:00Z")).unwrap() / AU,
        0.3727,
        5e-4,
    );
    assert_near(
        mars.toward(&sun).range().at(date("2003-08-30T11:00:00Z")).unwrap() / AU,
        1.3811,
        5e-4,
    );
    assert_near(
        earth.toward(&jupiter).angle_from(&saturn).at(date("2020-12-21T18:00:00Z")).unwrap(),
        0.1,
        0.1,
    );
    assert_near(sun.over(&earth).latitude().at(date("2024-06-20T20:51:00Z")).unwrap(), 23.44, 0.01);

    let years = date("2023-01-01T00:00:00Z")..=date("2025-01-01T00:00:00Z");
    let conjunctions = earth.toward(&mars).within(2.0, &sun).windows(true, years).unwrap();
    assert!(conjunctions.len() == 1 && conjunctions[0].contains(&date("2023-11-18T00:00:00Z")));
}

#[test]
fn a_site_has_the_days_of_its_latitude() {
    let [earth, sun] = bodies(["Earth", "Sun"]);
    let greenwich = earth.site(51.48, 0.0, 0.05).unwrap();
    let noon = date("2024-06-20T12:01:42Z");
    assert_near(greenwich.toward(&sun).elevation().at(noon).unwrap(), 90.0 - 51.48 + 23.44, 0.01);
    let below = greenwich.over(&earth);
    assert_near(below.local_solar_time().at(noon).unwrap(), 12.0, 0.02);
    assert_near(below.solar_zenith_angle().at(noon).unwrap(), 51.48 - 23.44, 0.01);
    assert_near(below.geodetic_latitude().at(noon).unwrap(), 51.48, 1e-9);
    assert_near(below.altitude().at(noon).unwrap(), 0.05, 1e-9);

    // On the surface itself, the planet hides whatever is below the horizon.
    let (shore, day) =
        (earth.site(-30.0, 100.0, 0.0).unwrap().toward(&sun), START..=after(86_400.0));
    let (up, hidden) = (
        shore.above(0.0).changes(day.clone()).unwrap(),
        shore.hidden_by(&earth).changes(day).unwrap(),
    );
    assert_eq!((up.len(), hidden.len()), (3, 3));
    for (up, hidden) in up.into_iter().zip(hidden) {
        assert_near(since_start(up.0), since_start(hidden.0), 1.0);
        assert_ne!(up.1, hidden.1);
    }
}

#[test]
fn an_ellipse_obeys_keplers_laws() {
    // Venus has almost no bulge.
    let [venus] = bodies(["Venus"]);
    let probe = venus.orbiter(&ellipse(20_000.0, 0.6, 30.0)).unwrap();
    let period = std::f64::consts::TAU * (8e12_f64 / 324_858.592).sqrt();
    let turns = probe.over(&venus).climbing().changes(START..=after(period)).unwrap();
    let [(_, false), (periapsis, true), (apoapsis, false)] = turns[..] else { panic!("{turns:?}") };
    assert_near(since_start(periapsis), period / 4.0, 0.1);
    assert_near(since_start(apoapsis), period * 0.75, 0.1);
    let (sight, orbit) = (venus.toward(&probe), probe.over(&venus));
    assert_near(sight.range().at(periapsis).unwrap(), 8000.0, 1e-6);
    assert_near(
        sight.speed().at(apoapsis).unwrap(),
        (324_858.592_f64 * 0.4 / 32_000.0).sqrt(),
        1e-4,
    );
    assert_near(orbit.latitude().at(periapsis).unwrap(), 30.0, 1e-6);
    assert_near(orbit.inclination().at(apoapsis).unwrap(), 30.0, 1e-6);
    assert_near(orbit.period().at(START).unwrap(), period, 1.0);

    let circle = venus.orbiter(&ellipse(7000.0, 0.0, 30.0)).unwrap().over(&venus);
    assert_eq!(circle.climbing().changes(START..=after(1e7)).unwrap(), [(START, false)]);
}

#[test]
fn the_earths_bulge_turns_the_space_stations_orbit_five_degrees_a_day() {
    let [earth] = bodies(["Earth"]);
    let sight = earth.toward(&earth.orbiter(&ellipse(6796.0, 0.0, 51.64)).unwrap());
    let node = |date| {
        let state = sight.state(date).unwrap();
        let ([x, y, z], [u, v, w]) = (state.position, state.velocity);
        (y * w - z * v).atan2(x * w - z * u).to_degrees()
    };
    assert_near(node(START), 40.0, 0.3);
    assert_near((node(after(864_000.0)) - node(START)) / 10.0, -4.95, 0.03);
}

#[test]
fn a_sun_synchronous_orbit_keeps_its_local_time_for_years() {
    let [earth, sun] = bodies(["Earth", "Sun"]);
    let landsat = earth.sun_synchronous_orbiter(5933.seconds(), 22.0, START).unwrap();
    assert_near(landsat.over(&earth).inclination().at(START).unwrap(), 98.2, 0.05);
    for revolution in (0..20_000).step_by(500) {
        let crossing = after(f64::from(revolution) * 5933.0);
        assert_near(landsat.over(&earth).latitude().at(crossing).unwrap(), 0.0, 0.03);
        // A sundial strays from mean time by up to 17 minutes.
        assert_near(landsat.over(&earth).local_solar_time().at(crossing).unwrap(), 22.0, 0.29);
        assert_eq!(landsat.toward(&sun).eclipsed_by(&earth).at(crossing).unwrap(), Shadow::Full);
    }
}

#[test]
fn impossible_orbits_and_questions_are_refused() {
    let [mars, sun] = bodies(["Mars", "Sun"]);
    let probe = mars.orbiter(&ellipse(5000.0, 0.0, 0.0)).unwrap();
    let [stranger] = bodies(["Earth"]);
    let errors = [
        (
            mars.orbiter(&ellipse(5000.0, 0.5, 0.0)).err(),
            "within 2500.0 km of the centre of MARS (499)",
        ),
        (mars.orbiter(&ellipse(5000.0, 1.0, 0.0)).err(), "eccentricity"),
        (mars.orbiter(&ellipse(f64::NAN, 0.0, 0.0)).err(), "finite"),
        (mars.sun_synchronous_orbiter(1.days(), 15.0, START).err(), "too high"),
        (mars.orbiter(&ellipse(3.7e6, 0.0, 0.0)).err(), "goes 3700000 km from MARS (499)"),
        (mars.site(0.0, 0.0, -4500.0).err(), "-4500 km; is that in metres?"),
        (mars.site(91.0, 0.0, 0.0).err(), "latitude 91"),
        (probe.site(0.0, 0.0, 0.0).err(), "an orbiter of MARS (499) is a point"),
        (probe.toward(&sun).elevation().at(START).err(), "no horizon"),
        (probe.toward(&mars).hidden_by(&mars).at(START).err(), "cannot be in the way"),
        (probe.toward(&stranger).range().at(START).err(), "different skies"),
        (Sky::approximate().body("Moon").err(), "MOON (301) is not in the table"),
    ];
    for (error, expected) in errors {
        let error = error.expect(expected).to_string();
        assert!(error.contains(expected), "{error}");
    }
}

//! Searches find every event, and place it exactly.

use std::fmt::Debug;

use merlin_core::value::ValueMapper;
use merlin_geometry::{Body, Elements, Mask, Search, Shadow, Sky};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::writing::{RADIUS, SUN_DISTANCE, SUN_RADIUS, Segment, Shelf};
use super::{START, after, assert_near, since_start};

const ORBIT: f64 = 4000.0;
const RATE: f64 = 1e-3;

fn probe_sun_and_mars(segments: &[Segment]) -> [Body; 3] {
    let sky = Shelf::with_probe(segments).sky().unwrap();
    ["-9", "Sun", "Mars"].map(|name| sky.body(name).unwrap())
}

fn seconds<T: ValueMapper + Copy + PartialEq>(
    search: &Search<T>,
    value: T,
    end: f64,
) -> Vec<[f64; 2]> {
    let windows = search.windows(value, START..=after(end)).unwrap();
    windows.into_iter().map(|window| [window.start, window.end].map(since_start)).collect()
}

/// The angle from the shadow's axis at which the orbit meets a cone that touches Mars and the Sun.
fn shadow_angle(sun_radius: f64) -> f64 {
    (RADIUS / ORBIT).asin() + ((RADIUS + sun_radius) / SUN_DISTANCE).asin()
}

#[test]
fn the_edges_of_an_eclipse_are_where_the_cones_of_shadow_are() {
    let beta = 0.5_f64;
    let [probe, sun, mars] =
        probe_sun_and_mars(&[Segment::circle([0.0, 6000.0], ORBIT, RATE, beta, 3000.0)]);
    let half = |sun_radius: f64| (shadow_angle(sun_radius).cos() / beta.cos()).acos() / RATE;
    let (outer, inner) = (half(SUN_RADIUS), half(-SUN_RADIUS));
    let changes = probe.toward(&sun).eclipsed_by(&mars).changes(START..=after(6000.0)).unwrap();
    let shadows: Vec<_> = changes.iter().map(|change| change.1).collect();
    assert_eq!(
        shadows,
        [Shadow::None, Shadow::Partial, Shadow::Full, Shadow::Partial, Shadow::None]
    );
    for (change, offset) in changes[1..].iter().zip([-outer, -inner, inner, outer]) {
        assert_near(since_start(change.0), 3000.0 + offset, 1e-3);
    }

    let fraction = |offset: f64| {
        probe.toward(&sun).visible_fraction(&mars).at(after(3000.0 + offset)).unwrap()
    };
    for (offset, expected) in
        [(outer + 1.0, 1.0), (outer - 0.01, 1.0), (half(0.0), 0.5), (inner + 0.01, 0.0)]
    {
        assert_near(fraction(offset), expected, 2e-3);
    }
}

#[test]
fn an_umbra_of_a_second_is_found_wherever_it_falls() {
    let beta = (shadow_angle(-SUN_RADIUS).cos() / (0.5 * RATE).cos()).acos();
    for midnight in (1..40).map(|step| f64::from(step) * 123.4) {
        let [probe, sun, mars] =
            probe_sun_and_mars(&[Segment::circle([0.0, 5000.0], ORBIT, RATE, beta, midnight)]);
        let umbras = seconds(&probe.toward(&sun).eclipsed_by(&mars), Shadow::Full, 5000.0);
        let [[start, end]] = umbras[..] else { panic!("at {midnight}, found {umbras:?}") };
        assert_near(start, midnight - 0.5, 1e-3);
        assert_near(end, midnight + 0.5, 1e-3);
    }
}

#[test]
fn a_small_body_far_away_leaves_a_ring_of_light() {
    let distance = 2e6;
    let passing = Segment::line(-9, 499, [0.0, 40_000.0], [-distance, 0.0, 0.0], [0.0, 1.0, 0.0]);
    let [probe, sun, mars] = probe_sun_and_mars(&[passing]);
    let eclipse = probe.toward(&sun).eclipsed_by(&mars);
    assert_eq!(
        [Shadow::Partial, Shadow::Full].map(|it| seconds(&eclipse, it, 40_000.0).len()),
        [1, 0]
    );
    let ratio = (RADIUS / distance) / (SUN_RADIUS / (SUN_DISTANCE + distance));
    let fraction = probe.toward(&sun).visible_fraction(&mars).at(after(20_000.0)).unwrap();
    assert_near(fraction, 1.0 - ratio * ratio, 1e-5);
}

#[test]
fn a_flattened_planet_casts_a_flattened_shadow() {
    for (velocity, half) in [([0.0, 1.0, 0.0], 3000.0), ([0.0, 0.0, 1.0], 2000.0)] {
        let passing = Segment::line(-9, 499, [0.0, 10_000.0], [-5000.0, 0.0, 0.0], velocity);
        let shelf = Shelf::with_probe(&[passing])
            .with("flat.tpc", "\\begindata\nBODY499_RADII = 3000 3000 2000");
        let sky = shelf.sky().unwrap();
        let [probe, sun, mars] = ["-9", "Sun", "Mars"].map(|it| sky.body(it).unwrap());
        let [start, end] = seconds(&probe.toward(&sun).hidden_by(&mars), true, 10_000.0)[0];
        assert_near((end - start) / 2.0, half * (1.0 + 5000.0 / SUN_DISTANCE), 1e-3);
    }
}

#[test]
fn a_burn_that_turns_the_probe_back_out_of_the_shadow_is_noticed() {
    // It coasts in at 1 km/s, and the burn reverses that in 100 s, when it is 25 km inside.
    let segment = Segment::table([0.0, 4000.0], 10.0, |time| {
        let burnt = (time - 1500.0).clamp(0.0, 100.0);
        let speed = -1.0 + 0.02 * burnt;
        let y = 4500.0 - time.min(1600.0) + 0.01 * burnt * burnt + (time - 1600.0).max(0.0);
        [-1e5, y, 0.0, 0.0, speed, 0.0]
    });
    let [probe, sun, mars] = probe_sun_and_mars(&[segment]);
    let hidden = seconds(&probe.toward(&sun).hidden_by(&mars), true, 4000.0);
    assert_eq!(hidden.len(), 1);
    assert_near(hidden[0][0], 1498.5, 0.1);
}

#[test]
fn a_short_segment_that_overrides_another_is_not_stepped_over() {
    let [lit, dark] = [5000.0, -5000.0].map(|x| [x, 0.0, 0.0]);
    let segments = [
        Segment::still(-9, 499, [0.0, 9000.0], lit),
        Segment::still(-9, 499, [700.0, 702.0], dark),
    ];
    let [probe, sun, mars] = probe_sun_and_mars(&segments);
    let [start, end] = seconds(&probe.toward(&sun).eclipsed_by(&mars), Shadow::Full, 9000.0)[0];
    assert_near(start, 700.0, 1e-3);
    assert_near(end, 702.0, 1e-3);
}

#[test]
fn the_ground_sees_an_occultation_a_light_time_after_the_spacecraft() {
    let sky = Shelf::with_probe(&[Segment::circle([-1000.0, 7000.0], ORBIT, RATE, 0.0, 4000.0)])
        .sky()
        .unwrap();
    let [probe, earth, mars] = ["-9", "Earth", "Mars"].map(|name| sky.body(name).unwrap());
    let on_board = seconds(&probe.sending_to(&earth).hidden_by(&mars), true, 6000.0);
    let on_the_ground = seconds(&earth.receiving_from(&probe).hidden_by(&mars), true, 6000.0);
    assert_eq!((on_board.len(), on_the_ground.len()), (1, 1));
    for (sent, received) in on_board[0].into_iter().zip(on_the_ground[0]) {
        assert_near(
            received - sent,
            probe.sending_to(&earth).light_time().at(after(sent)).unwrap(),
            1e-3,
        );
    }
}

#[test]
fn a_narrow_mast_in_a_mask_interrupts_a_pass() {
    let sky = Sky::approximate();
    let station = sky.body("Earth").unwrap().site(40.0, 0.0, 0.0).unwrap();
    let sight = station.toward(&sky.body("Sun").unwrap());
    let mask = Mask::by_azimuth([
        (0.0, 5.0),
        (179.98, 5.0),
        (179.99, 80.0),
        (180.01, 80.0),
        (180.02, 5.0),
    ]);
    let [morning, afternoon] = seconds(&sight.above(mask), true, 86_400.0)[..] else {
        panic!("expected two passes")
    };
    assert_near(sight.elevation().at(after(morning[0])).unwrap(), 5.0, 1e-5);
    assert_near(sight.azimuth().at(after(morning[1])).unwrap(), 179.985, 0.005);
    assert_near(afternoon[0] - morning[1], 6.0, 2.0);
}

/// A search must say what asking at each of many dates does, and the value must change at each change.
fn assert_agrees_with_samples<T: ValueMapper + Copy + PartialEq + Debug>(search: Search<T>) {
    let changes = search.changes(after(70_000.0)..=after(100_000.0)).unwrap();
    let times = changes[1..].iter().map(|change| since_start(change.0));
    let beside = times.flat_map(|time| [time - 2e-3, time + 2e-3]);
    for date in (1..1000).map(|step| 70_000.0 + f64::from(step) * 30.0).chain(beside).map(after) {
        let found = changes.iter().rfind(|change| change.0 <= date).unwrap().1;
        assert_eq!(found, search.at(date).unwrap(), "at {date}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn searches_agree_with_sampling_on_any_orbit(
        height in 100.0..3000.0,
        eccentricity in 0.0..0.8,
        angles in prop::array::uniform4(0.0..180.0),
    ) {
        let sky = Sky::approximate();
        let [earth, sun, venus] = ["Earth", "Sun", "Venus"].map(|name| sky.body(name).unwrap());
        let [inclination, ascending_node, argument_of_periapsis, mean_anomaly] = angles;
        let semi_major_axis = (6378.0 + height) / (1.0 - eccentricity);
        let elements = Elements {
            epoch: START, semi_major_axis, eccentricity, inclination, ascending_node, argument_of_periapsis, mean_anomaly,
        };
        let (probe, station) = (earth.orbiter(&elements).unwrap(), earth.site(20.0, 50.0, 0.1).unwrap());
        assert_agrees_with_samples(probe.toward(&sun).eclipsed_by(&earth));
        assert_agrees_with_samples(probe.sending_to(&venus).hidden_by(&earth));
        assert_agrees_with_samples(station.toward(&probe).hidden_by(&earth));
        assert_agrees_with_samples(station.toward(&probe).within(20.0, &sun));
        assert_agrees_with_samples(station.receiving_from(&probe).above(7.0));
        let hills = Mask::by_azimuth([(10.0, 0.0), (100.0, 30.0), (110.0, 2.0), (250.0, 15.0)]);
        assert_agrees_with_samples(station.toward(&probe).above(hills));
        assert_agrees_with_samples(probe.over(&earth).climbing());
    }
}

#[test]
fn a_lander_below_the_ellipsoid_has_a_plain_horizon() {
    let [probe, _, mars] =
        probe_sun_and_mars(&[Segment::circle([0.0, 6000.0], ORBIT, RATE, 0.0, 1000.0)]);
    let lander = mars.site(10.0, 90.0, -7.0).unwrap();
    let [pass] = seconds(&lander.toward(&probe).above(0.0), true, 6000.0)[..] else {
        panic!("expected one pass")
    };
    for sight in [lander.toward(&probe), probe.toward(&lander)] {
        let seen = seconds(&sight.hidden_by(&mars), false, 6000.0);
        assert_eq!(seen.len(), 1);
        assert_near(seen[0][0], pass[0], 2e-3);
        assert_near(seen[0][1], pass[1], 2e-3);
    }
}

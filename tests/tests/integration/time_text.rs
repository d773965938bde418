//! Durations and dates as text.

use merlin_core::time::{Duration, TimeUnits, Timestamp, parse_timestamp};
use proptest::prelude::*;

#[test]
fn every_family_of_interval_is_read() {
    let cases = [
        ("00:00:00", Duration::ZERO),
        ("11:06:17.9", 39_977_900_000.microseconds()),
        ("6360:00:00", 6360.hours()),
        ("-01:30:00", -90.minutes()),
        ("-00:00:00.5", -500.milliseconds()),
        ("1:30", 90.minutes()),
        ("+02:27:15.059000", 8_835_059_000.microseconds()),
        ("2 days, 3:00:00", 51.hours()),
        ("-1 day, 23:00:00", -1.hours()),
        ("3 days", 72.hours()),
        ("-1 days +02:00:00", -22.hours()),
        ("-1 days -02:00:00", -26.hours()),
        ("2 years 318 days 06:16:19.2", 1048.5.days() + 22_579_200.milliseconds()),
        ("1 mon", 30.days()),
        ("14 mons", 425.25.days()),
        ("-3600 seconds 0 microseconds", -1.hours()),
        ("-2 seconds 500000 microseconds", -1500.milliseconds()),
        ("1 day 5 hours 23 minutes 300 milliseconds", 1763.minutes() + 300.milliseconds()),
        ("PT1H30M", 90.minutes()),
        ("P1DT2H", 26.hours()),
        ("P1M", 30.days()),
        ("PT-0.5S", -500.milliseconds()),
        ("-PT1H-30M", -30.minutes()),
        ("1h 30m", 90.minutes()),
        ("1h30m", 90.minutes()),
        ("-1h -30m", -90.minutes()),
        (" 1.5 Hrs ", 90.minutes()),
        ("5ms 7µs", 5007.microseconds()),
        ("0.30000000000000004s", 300.milliseconds()),
        ("00:00:00.0000015", 2.microseconds()),
        ("9007199254.740993 s", 9_007_199_254_740_993.microseconds()),
    ];
    for (text, expected) in cases {
        assert_eq!(text.parse(), Ok(expected), "{text}");
    }
}

#[test]
fn unclear_intervals_are_refused_with_the_reason() {
    let malformed =
        ["", "90", "P", "PT", "P1H", "1:30.5", "1h,", "1 fortnight", "1:00:00 1h", "1,5h"];
    let cases = malformed.map(|text| (text, "write it like")).into_iter().chain([
        ("00:60:00", "below 60"),
        ("-1h 30m", "sign every part"),
        ("-1d 02:00:00", "sign every part"),
        ("300000 years", "292,000 years"),
        ("99999999999999999999999:00:00", "292,000 years"),
    ]);
    for (text, reason) in cases {
        let error = text.parse::<Duration>().expect_err(text).to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn durations_print_as_a_clock() {
    assert_eq!((26.hours() + 500.milliseconds()).to_string(), "26:00:00.500000");
    assert_eq!((-1.microseconds()).to_string(), "-00:00:00.000001");
}

#[test]
fn every_spelling_of_a_date_is_read() {
    let expected: Timestamp = "2031-03-04T05:06:07.25Z".parse().unwrap();
    for text in [
        "2031-03-04T05:06:07.25+00:00",
        "2031-03-04T05:06:07.250Z",
        "2031-03-03T21:06:07.25-08:00",
        "2031-03-04 05:06:07.25+00",
        "2031-03-04 05:06:07.25 UTC",
        "2031-03-04T05:06:07.2500001",
        "2031-063T05:06:07.25",
        "2031-063T07:06:07.250000+02:00",
    ] {
        assert_eq!(parse_timestamp(text), Ok(expected), "{text}");
    }
    assert_eq!(parse_timestamp("2032-366").unwrap().to_string(), "2032-12-31T00:00:00Z");
}

#[test]
fn unclear_dates_are_refused() {
    for text in [
        "2031-366T00:00:00",
        "2031-000T00:00:00",
        "2031-02-30",
        "03/04/2031",
        "2016-12-31T23:59:60Z",
        "2031-03-04T05:06:07[Europe/Paris]",
    ] {
        assert!(parse_timestamp(text).is_err(), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn durations_round_trip(micros: i64, shift in 0..64) {
        let micros = micros >> shift;
        let duration = Duration::from_micros(micros);
        let words = format!("{} seconds {} microseconds", micros / 1_000_000, micros % 1_000_000);
        let iso = jiff::SignedDuration::from_micros(micros).to_string();
        for text in [duration.to_string(), words, iso] {
            prop_assert_eq!(text.parse(), Ok(duration));
        }
    }

    #[test]
    fn scaling_rounds_halves_away_from_zero(halves: i64, shift in 1..64, nudge in 0..3_usize) {
        let half = (halves >> shift) as f64 / 2.0;
        let factor = [half.next_down(), half, half.next_up()][nudge];
        prop_assert_eq!((Duration::MICROSECOND * factor).as_micros(), factor.round() as i64);
    }

    #[test]
    fn dates_round_trip(micros in -(1i64 << 55)..1 << 57, zone in -12i8..=14) {
        let date = Timestamp::from_microsecond(micros).unwrap();
        let zoned = date.display_with_offset(jiff::tz::offset(zone)).to_string();
        for text in [date.to_string(), zoned, date.strftime("%Y-%jT%H:%M:%S%.f").to_string()] {
            prop_assert_eq!(parse_timestamp(&text), Ok(date));
        }
    }
}

#[test]
fn a_leap_second_is_refused_in_every_spelling() {
    use merlin_core::value::{Value, ValueMapper};

    let argument = |text: &str| Timestamp::decode(&Value::String(text.into()));
    for date in ["2016-12-31", "20161231", "2016-366", "+002016-12-31"] {
        for time in ["T23:59:SS", "t2359SS", " 23:59:SS.5", "T2359SS,5"] {
            for zone in ["", "Z", "+00:00", "-0800", "Z[UTC]"] {
                let spelt = |second| format!("{date}{}{zone}", time.replace("SS", second));
                let (leap, ordinary) = (spelt("60"), spelt("59"));
                for refusal in [
                    parse_timestamp(&leap).unwrap_err().to_string(),
                    argument(&leap).unwrap_err().to_string(),
                ] {
                    assert!(refusal.ends_with("has no leap seconds"), "{refusal}");
                }
                assert_eq!(argument(&ordinary).unwrap(), parse_timestamp(&ordinary).unwrap());
            }
        }
    }
    assert_eq!(argument("1970-01-01T00:00:00.000000060Z").unwrap().as_nanosecond(), 60);
}

#[test]
fn a_malformed_date_is_told_from_a_day_that_does_not_exist() {
    let reason = |text| parse_timestamp(text).unwrap_err().to_string();
    for text in ["2031-1-6", "2031-1-6T00:00:00", "2031-+63", "2031-01-6", "2031-01-06T25:00"] {
        assert!(reason(text).contains("write it like `2031-03-04"), "{}", reason(text));
    }
    for text in ["2031-366", "2031-000", "2031-02-29T00:00:00Z"] {
        assert!(reason(text).ends_with("that year has no such day"), "{}", reason(text));
    }
}

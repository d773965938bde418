//! `geometry-answers META_KERNEL QUESTIONS.json` prints the geometry of a Mars orbiter at some
//! dates, and its events in a span of time.

use std::error::Error;
use std::ops::RangeInclusive;
use std::process::ExitCode;

use merlin_core::time::{Timestamp, parse_timestamp};
use merlin_geometry::{Body, Search, Shadow, Sky, State};
use serde::Deserialize;
use serde_json::{Map, Value, json};

type Outcome<T> = Result<T, Box<dyn Error>>;

const STATIONS: [&str; 3] = ["14", "43", "63"];

#[derive(Deserialize)]
struct Questions {
    spacecraft: i32,
    start: String,
    end: String,
    samples: Vec<String>,
}

struct Scene {
    sky: Sky,
    craft: Body,
    mars: Body,
    earth: Body,
    sun: Body,
}

impl Scene {
    fn sample(&self, utc: &str) -> Outcome<Value> {
        let (Self { sky, craft, mars, earth, sun }, date) = (self, parse_timestamp(utc)?);
        let flat = |state: State| [state.position, state.velocity].concat();
        let mut stations = Map::new();
        for name in STATIONS.map(|number| format!("DSS-{number}")) {
            let station = sky.body(&name)?;
            let sight = station.receiving_from(craft).apparent();
            let answers = json!({
                "position": earth.toward(&station).state(date)?.position,
                "range_km": sight.range().at(date)?,
                "azimuth_deg": sight.azimuth().at(date)?,
                "elevation_deg": sight.elevation().at(date)?,
            });
            stations.insert(name, answers);
        }
        let orbit = craft.over(mars);
        Ok(json!({
            "utc": utc,
            "et": sky.ephemeris_time(date),
            "state": flat(mars.toward(craft).state(date)?),
            "sun": craft.toward(sun).state(date)?.position,
            "sun_lt_s": craft.receiving_from(sun).apparent().state(date)?.position,
            "earth": craft.toward(earth).state(date)?.position,
            "from_earth_cn": flat(earth.receiving_from(craft).state(date)?),
            "earth_range_km": craft.toward(earth).range().at(date)?,
            "sun_range_km": craft.toward(sun).range().at(date)?,
            "upleg_s": craft.receiving_from(earth).light_time().at(date)?,
            "downleg_s": craft.sending_to(earth).light_time().at(date)?,
            "sun_earth_probe_deg": earth.toward(craft).angle_from(sun).at(date)?,
            "beta_deg": orbit.beta_angle().at(date)?,
            "latitude_deg": orbit.latitude().at(date)?,
            "longitude_deg": orbit.longitude().at(date)?,
            "geodetic_latitude_deg": orbit.geodetic_latitude().at(date)?,
            "altitude_km": orbit.altitude().at(date)?,
            "j2000_to_iau_mars": sky.rotation("IAU_MARS", date)?.concat(),
            "j2000_to_itrf93": sky.rotation("ITRF93", date)?.concat(),
            "stations": stations,
        }))
    }

    fn events(&self, span: RangeInclusive<Timestamp>) -> Outcome<Map<String, Value>> {
        let Self { sky, craft, mars, earth, sun } = self;
        let mut events = Map::new();
        for (suffix, sight) in [("", craft.toward(sun)), ("_cn", craft.receiving_from(sun))] {
            let changes = sight.eclipsed_by(mars).changes(span.clone())?;
            let windows = |holds| self.windows(&changes, holds, *span.end());
            events.insert(format!("umbra{suffix}"), windows(|it| it == Shadow::Full));
            events.insert(format!("shadow{suffix}"), windows(|it| it != Shadow::None));
        }

        let mut add = |name: &str, search: Search<bool>| -> Outcome<()> {
            let changes = search.changes(span.clone())?;
            events.insert(name.into(), self.windows(&changes, |it| it, *span.end()));
            Ok(())
        };
        add("earth_hidden", craft.toward(earth).hidden_by(mars))?;
        add("earth_hidden_xcn", craft.sending_to(earth).hidden_by(mars))?;
        add("hidden_from_dss24_cn", sky.body("DSS-24")?.receiving_from(craft).hidden_by(mars))?;
        for number in STATIONS {
            let sight = sky.body(&format!("DSS-{number}"))?.receiving_from(craft).apparent();
            add(&format!("above_10deg_dss{number}"), sight.above(10.0))?;
        }

        let turns = craft.over(mars).climbing().changes(span)?;
        for (name, climbs) in [("periapsis", true), ("apoapsis", false)] {
            let apsides = turns[1..].iter().filter(|turn| turn.1 == climbs);
            events.insert(name.into(), apsides.map(|turn| sky.ephemeris_time(turn.0)).collect());
        }
        Ok(events)
    }

    /// The stretches in which the value passes a test, in ephemeris time.
    fn windows<T: Copy>(
        &self,
        changes: &[(Timestamp, T)],
        holds: fn(T) -> bool,
        end: Timestamp,
    ) -> Value {
        let mut edges = Vec::new();
        for (date, is_open) in changes.iter().map(|it| (it.0, holds(it.1))).chain([(end, false)]) {
            if is_open == edges.len().is_multiple_of(2) {
                edges.push(self.sky.ephemeris_time(date));
            }
        }
        edges.chunks(2).collect()
    }
}

fn answer() -> Outcome<Value> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [kernel, questions] = &arguments[..] else {
        return Err("usage: geometry-answers META_KERNEL QUESTIONS.json".into());
    };
    let questions: Questions = serde_json::from_slice(&std::fs::read(questions)?)?;
    let sky = Sky::read(&[kernel])?;
    let scene = Scene {
        craft: sky.body(&questions.spacecraft.to_string())?,
        mars: sky.body("Mars")?,
        earth: sky.body("Earth")?,
        sun: sky.body("Sun")?,
        sky,
    };
    let samples = questions.samples.iter().map(|utc| scene.sample(utc));
    Ok(json!({
        "samples": samples.collect::<Outcome<Vec<_>>>()?,
        "events": scene.events(parse_timestamp(&questions.start)?..=parse_timestamp(&questions.end)?)?,
    }))
}

fn main() -> ExitCode {
    match answer() {
        Ok(answers) => {
            println!("{answers}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

//! Writes kernels. Times are seconds since the tests' start.

use std::path::PathBuf;

use merlin_geometry::{GeometryError, Sky};

use super::after;

pub(super) const RADIUS: f64 = 3000.0;
pub(super) const SUN_RADIUS: f64 = 700_000.0;
pub(super) const SUN_DISTANCE: f64 = 2e8;
/// The planets are covered for this long on both sides of the start.
pub(super) const REACH: f64 = 1e6;

/// Mars is a sphere whose prime meridian stands still on the y axis.
pub(super) const CONSTANTS: &str = "KPL/PCK
\\begindata
BODY10_RADII = ( 7D5 7D5 7D5 )
BODY499_RADII = ( 3000, 3000,
                  3000 )
BODY499_GM = 4.0d+4
BODY499_POLE_RA = ( 0 0 0 )
BODY499_POLE_DEC = ( 90 0 0 )
BODY499_PM = ( 0 0 0 )
NAIF_BODY_NAME += 'Ann''s probe'
NAIF_BODY_CODE += -9
\\begintext
The end.
";

fn ephemeris_time(seconds: f64) -> f64 {
    Sky::approximate().ephemeris_time(after(seconds))
}

#[derive(Clone)]
pub(super) struct Segment {
    pub(super) body: i32,
    pub(super) center: i32,
    pub(super) frame: i32,
    pub(super) data_type: i32,
    pub(super) times: [f64; 2],
    pub(super) numbers: Vec<f64>,
}

impl Segment {
    /// A straight line in type 2, which passes `position` in the middle of its times.
    pub(super) fn line(
        body: i32,
        center: i32,
        seconds: [f64; 2],
        position: [f64; 3],
        velocity: [f64; 3],
    ) -> Self {
        let times @ [start, end] = seconds.map(ephemeris_time);
        let half = (end - start) / 2.0;
        let mut numbers = vec![start + half, half];
        numbers.extend((0..3).flat_map(|axis| [position[axis], velocity[axis] * half]));
        numbers.extend([start, end - start, 8.0, 1.0]);
        Self { body, center, frame: 1, data_type: 2, times, numbers }
    }

    pub(super) fn still(body: i32, center: i32, seconds: [f64; 2], position: [f64; 3]) -> Self {
        Self::line(body, center, seconds, position, [0.0; 3])
    }

    /// The probe's states from Mars in type 13, at every `step` seconds.
    pub(super) fn table(seconds: [f64; 2], step: f64, state: impl Fn(f64) -> [f64; 6]) -> Self {
        let rows = ((seconds[1] - seconds[0]) / step).ceil() as usize + 1;
        let dates = || (0..rows).map(|row| seconds[0] + row as f64 * step);
        let epochs: Vec<_> = dates().map(ephemeris_time).collect();
        let mut numbers: Vec<_> = dates().flat_map(state).chain(epochs.iter().copied()).collect();
        numbers.extend(epochs[..rows - 1].iter().skip(99).step_by(100));
        numbers.extend([3.0, rows as f64]);
        Self {
            body: -9,
            center: 499,
            frame: 1,
            data_type: 13,
            times: seconds.map(ephemeris_time),
            numbers,
        }
    }

    /// The probe on a circle whose plane is `beta` radians from the Sun. It is furthest from the
    /// Sun at `midnight`.
    pub(super) fn circle(
        seconds: [f64; 2],
        radius: f64,
        rate: f64,
        beta: f64,
        midnight: f64,
    ) -> Self {
        Self::table(seconds, 60.0, |time| {
            let (sin, cos) = (rate * (time - midnight)).sin_cos();
            let place = |back: f64, side: f64| [-back * beta.cos(), side, back * beta.sin()];
            let ([x, y, z], [u, v, w]) = (place(cos, sin), place(-sin * rate, cos * rate));
            [x, y, z, u, v, w].map(|part| part * radius)
        })
    }
}

/// Mars stands at the barycenter, the Sun on the x axis, and the Earth on the y axis.
pub(super) fn planets() -> Vec<Segment> {
    let places = [(499, [0.0; 3]), (10, [SUN_DISTANCE, 0.0, 0.0]), (399, [0.0, 1e8, 0.0])];
    places.map(|(body, position)| Segment::still(body, 0, [-REACH, REACH], position)).into()
}

pub(super) fn spk(segments: &[Segment]) -> Vec<u8> {
    daf(b"DAF/SPK ", segments, |it| vec![it.body, it.center, it.frame, it.data_type])
}

/// The segments' positions are Euler angles, and their centers are ignored.
pub(super) fn binary_pck(segments: &[Segment]) -> Vec<u8> {
    daf(b"DAF/PCK ", segments, |it| vec![it.body, it.frame, it.data_type])
}

fn daf(kind: &[u8], segments: &[Segment], codes: fn(&Segment) -> Vec<i32>) -> Vec<u8> {
    let groups = segments.len().div_ceil(25);
    let mut file = vec![0; 1024 * (1 + 2 * groups)];
    let put = |file: &mut [u8], place: usize, bytes: &[u8]| {
        file[place..place + bytes.len()].copy_from_slice(bytes);
    };
    for (group, members) in segments.chunks(25).enumerate() {
        let next = if group + 1 < groups { 2 * group + 4 } else { 0 };
        let record = 1024 * (1 + 2 * group);
        put(
            &mut file,
            record,
            [next, 2 * group, members.len()].map(|it| (it as f64).to_le_bytes()).as_flattened(),
        );
        for (index, segment) in members.iter().enumerate() {
            let first = file.len() as i32 / 8 + 1;
            file.extend(segment.numbers.iter().flat_map(|number| number.to_le_bytes()));
            let integers = codes(segment).into_iter().chain([first, file.len() as i32 / 8]);
            let mut summary = segment.times.map(f64::to_le_bytes).concat();
            summary.extend(integers.flat_map(i32::to_le_bytes));
            put(&mut file, record + 24 + 40 * index, &summary);
        }
    }
    let (integers, free) = (codes(&segments[0]).len() as i32 + 2, file.len() as i32 / 8 + 1);
    put(&mut file, 0, kind);
    put(&mut file, 8, [2, integers].map(i32::to_le_bytes).as_flattened());
    put(&mut file, 76, [2, 2 * groups as i32, free].map(i32::to_le_bytes).as_flattened());
    put(&mut file, 88, b"LTL-IEEE");
    file
}

/// A folder of kernels, which starts with the constants and the planets.
pub(super) struct Shelf {
    pub(super) folder: tempfile::TempDir,
    pub(super) paths: Vec<PathBuf>,
}

impl Shelf {
    pub(super) fn new() -> Self {
        let empty = Self { folder: tempfile::tempdir().unwrap(), paths: Vec::new() };
        empty.with("constants.tpc", CONSTANTS).with("planets.bsp", spk(&planets()))
    }

    pub(super) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub(super) fn with(mut self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        self.paths.push(self.write(name, contents));
        self
    }

    pub(super) fn with_probe(segments: &[Segment]) -> Self {
        Self::new().with("probe.bsp", spk(segments))
    }

    pub(super) fn sky(&self) -> Result<Sky, GeometryError> {
        Sky::read(&self.paths)
    }

    /// Where the probe is from Mars.
    pub(super) fn probe_at(&self, seconds: f64) -> Result<[f64; 3], GeometryError> {
        let sky = self.sky()?;
        Ok(sky.body("Mars")?.toward(&sky.body("-9")?).state(after(seconds))?.position)
    }
}

//! All that a set of kernels says, indexed by body.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::error::{GeometryError, Result};
use crate::kernels::{Holds, Kernels};
use crate::names::{BARYCENTER, Names, SUN};
use crate::planets::{self, Planet};
use crate::pool::Pool;
use crate::segments::{Piece, Segment};
use crate::time::TimeScale;
use crate::timeline::Timeline;

pub(crate) struct Catalog {
    pub(crate) pool: Pool,
    pub(crate) names: Names,
    pub(crate) scale: TimeScale,
    pub(crate) positions: FxHashMap<i32, Timeline>,
    pub(crate) orientations: FxHashMap<i32, Timeline>,
    /// Whether the planets come from the table. It never fills in for a kernel.
    pub(crate) is_approximate: bool,
    /// The bodies that segments count from.
    centers: Vec<i32>,
}

impl Catalog {
    pub(crate) fn new(kernels: Kernels) -> Result<Rc<Self>> {
        let (mut positions, mut orientations) = Default::default();
        let mut centers = Vec::new();
        for (source, holds, summaries) in &kernels.binary {
            let by_subject: &mut FxHashMap<i32, Vec<Segment>> = match holds {
                Holds::Positions => &mut positions,
                Holds::Orientations => &mut orientations,
            };
            for summary in summaries.iter().cloned() {
                centers.push(summary.center);
                let segment = Segment::new(source.clone(), *holds, summary);
                by_subject.entry(segment.summary.subject).or_default().push(segment);
            }
        }
        let [positions, orientations] = [positions, orientations].map(|by_subject| {
            by_subject.into_iter().map(|(code, all)| (code, Timeline::new(all))).collect()
        });
        let pool = Pool { source: kernels.named.join(", "), kernels: kernels.text };
        let (names, scale) = (Names(pool.body_names()?), TimeScale::new(&pool)?);
        let is_approximate = false;
        Ok(Rc::new(Self { pool, names, scale, positions, orientations, is_approximate, centers }))
    }

    pub(crate) fn approximate() -> Rc<Self> {
        let source = "the table of the Sun and the planets".to_owned();
        Rc::new(Self {
            pool: Pool { kernels: vec![(source.clone(), Arc::new(planets::constants()))], source },
            names: Names(Vec::new()),
            scale: TimeScale::STANDARD,
            positions: FxHashMap::default(),
            orientations: FxHashMap::default(),
            is_approximate: true,
            centers: vec![SUN, BARYCENTER],
        })
    }

    /// Whether anything says where a body is, at any time.
    pub(crate) fn places(&self, code: i32) -> bool {
        self.positions.contains_key(&code)
            || self.centers.contains(&code)
            || (self.is_approximate && Planet::with_code(code).is_some())
    }

    /// Decodes the segment's piece for a time. Its errors call what it describes `subject`.
    pub(crate) fn decode(
        &self,
        segment: &Segment,
        subject: impl FnOnce() -> String,
        time: f64,
        piece: &mut Piece,
    ) -> Result<()> {
        segment.decode(time, piece).map_err(|flaw| self.flawed(segment, &subject(), &flaw))
    }

    #[cold]
    pub(crate) fn flawed(&self, segment: &Segment, subject: &str, flaw: &str) -> GeometryError {
        let ([start, end], file) =
            (segment.summary.times.map(|it| self.scale.date(it)), segment.file());
        GeometryError::new(format_args!(
            "{file}: the segment for {subject} from {start} to {end} {flaw}"
        ))
    }

    /// The error for a time at which no segment describes `subject`.
    #[cold]
    pub(crate) fn lack(
        &self,
        timeline: Option<&Timeline>,
        subject: &str,
        time: f64,
    ) -> GeometryError {
        let needed = format!("{subject} is needed at {}", self.scale.date(time));
        let Some(timeline) = timeline else {
            return GeometryError::new(format_args!(
                "{needed}, and is not in {}",
                self.pool.source
            ));
        };
        let stretches = timeline.around_gap(time).into_iter().map(|(segment, times)| {
            let [start, end] = times.map(|time| self.scale.date(time));
            format!("from {start} to {end} ({})", segment.file())
        });
        let covered = stretches.collect::<Vec<_>>().join(" and ");
        GeometryError::new(format_args!(
            "{needed}, but the nearest that the kernels cover is {covered}"
        ))
        .lasting(timeline.at(time).1.end - time)
    }
}

//! Where one body is from another, through the chain of segments that joins them.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use crate::body::{Attachment, Body};
use crate::catalog::Catalog;
use crate::error::{Result, fail};
use crate::frames::{Frame, J2000};
use crate::motion::Motion;
use crate::names::{BARYCENTER, SUN};
use crate::planets::Planet;
use crate::segments::{Leg, Piece, Segment};
use crate::vector::Vector;

/// A chain that is longer than this must run in a circle.
const LONGEST_CHAIN: usize = 30;

pub(crate) struct Track {
    target: Body,
    origin: Body,
    /// Only a cache: its content follows from the time alone.
    route: RefCell<Route>,
}

/// The links from the origin to the target, and the times for which they are the same.
#[derive(Default)]
struct Route {
    times: Range<f64>,
    links: Vec<Link>,
}

/// Where a body is from its center.
struct Link {
    source: Source,
    /// There is none for J2000.
    frame: Option<Frame>,
    /// Whether the route goes from the body to its center.
    is_reversed: bool,
    piece: Piece,
    leg: Leg,
}

enum Source {
    Segment(Segment),
    Planet(&'static Planet),
}

impl Track {
    pub(crate) fn new(target: &Body, origin: &Body) -> Result<Self> {
        if !Rc::ptr_eq(&target.catalog, &origin.catalog) {
            fail!("{target} and {origin} come from different skies");
        }
        Ok(Self { target: target.clone(), origin: origin.clone(), route: RefCell::default() })
    }

    /// From the barycenter of the solar system, in whose frame light goes straight.
    pub(crate) fn barycentric(target: &Body) -> Self {
        let origin = target.fellow(BARYCENTER);
        Self { target: target.clone(), origin, route: RefCell::default() }
    }

    #[inline(always)]
    pub(crate) fn at(&self, time: f64) -> Result<Motion> {
        let mut motion = match &self.target.attachment {
            Some(attachment) => attached(attachment, time)?,
            None => Motion::ZERO,
        };
        if self.target.code != self.origin.code {
            self.add_route(time, &mut motion)?;
        }
        if let Some(attachment) = &self.origin.attachment {
            motion = motion - attached(attachment, time)?;
        }
        Ok(motion)
    }

    #[inline(always)]
    fn add_route(&self, time: f64, motion: &mut Motion) -> Result<()> {
        let (catalog, route) = (&self.target.catalog, &mut *self.route.borrow_mut());
        if !route.times.contains(&time) {
            *route = Route::find(catalog, self.target.code, self.origin.code, time)?;
        }
        for link in &mut route.links {
            if !link.piece.times.contains(&time) {
                link.decode(catalog, time)?;
            }
            if !link.leg.times.contains(&time) {
                link.look_ahead(time);
            }
            let part = match &link.frame {
                None => Motion::new(link.piece.at(time)).paced(),
                Some(frame) => in_frame(frame, link.piece.at(time), time)?,
            };
            *motion = if link.is_reversed { *motion - part } else { *motion + part };
            motion.tempo = motion.tempo.and(link.leg.tempo(time));
        }
        motion.tempo = motion.tempo.lasting(route.times.end - time);
        Ok(())
    }
}

#[inline(always)]
fn attached(attachment: &Attachment, time: f64) -> Result<Motion> {
    match attachment {
        Attachment::Orbit(conic) => Ok(conic.at(time)),
        Attachment::Site { position, frame, .. } => {
            in_frame(frame, [*position, Vector::ZERO, Vector::ZERO], time)
        }
    }
}

#[inline(never)]
fn in_frame(frame: &Frame, vectors: [Vector; 3], time: f64) -> Result<Motion> {
    Ok(frame.at(time)?.outward(Motion::new(vectors)).paced())
}

impl Link {
    #[inline(never)]
    fn look_ahead(&mut self, time: f64) {
        self.leg = match &self.source {
            Source::Segment(segment) => segment.leg(time),
            Source::Planet(_) => Leg::ENDLESS,
        };
    }

    #[inline(never)]
    fn decode(&mut self, catalog: &Catalog, time: f64) -> Result<()> {
        match &self.source {
            Source::Segment(segment) => {
                let subject = || catalog.names.label(segment.summary.subject);
                catalog.decode(segment, subject, time, &mut self.piece)?;
            }
            Source::Planet(planet) => planet.decode(time, &mut self.piece),
        }
        Ok(())
    }
}

/// A body, its center, the center of that and so on, as far as they are known at one time.
struct Chain {
    bodies: Vec<i32>,
    /// What leads from each body to the next, and for which times. Nothing does where they coincide.
    steps: Vec<(Option<Source>, Range<f64>)>,
}

impl Chain {
    fn new(catalog: &Catalog, mut body: i32, time: f64) -> Result<Self> {
        let mut chain = Self { bodies: vec![body], steps: Vec::new() };
        let always = f64::NEG_INFINITY..f64::INFINITY;
        while body != BARYCENTER {
            let segment = catalog.positions.get(&body).map(|timeline| timeline.at(time));
            let (center, source, times) = match (segment, Planet::with_code(body)) {
                (Some((Some(segment), times)), _) => {
                    (segment.summary.center, Some(Source::Segment(segment.clone())), times)
                }
                _ if !catalog.is_approximate => break,
                (_, Some(planet)) => (SUN, Some(Source::Planet(planet)), always.clone()),
                (_, None) => (BARYCENTER, None, always.clone()),
            };
            if chain.bodies.len() > LONGEST_CHAIN {
                let (body, date) = (catalog.names.label(body), catalog.scale.date(time));
                fail!("at {date}, {body} is placed by way of itself in {}", catalog.pool.source);
            }
            body = center;
            chain.bodies.push(center);
            chain.steps.push((source, times));
        }
        Ok(chain)
    }
}

impl Route {
    #[cold]
    fn find(catalog: &Rc<Catalog>, target: i32, origin: i32, time: f64) -> Result<Self> {
        let (there, here) =
            (Chain::new(catalog, target, time)?, Chain::new(catalog, origin, time)?);
        let shared = there.bodies.iter().enumerate().find_map(|(steps, body)| {
            Some((steps, here.bodies.iter().position(|other| other == body)?))
        });
        let Some((steps_there, steps_here)) = shared else {
            let ends = [there, here].map(|chain| chain.bodies[chain.steps.len()]);
            let lacks = ends.into_iter().filter(|&body| body != BARYCENTER).map(|body| {
                let subject = format!("the position of {}", catalog.names.label(body));
                let timeline = catalog.positions.get(&body);
                (timeline.is_none(), catalog.lack(timeline, &subject, time))
            });
            // A gap is the likelier cause than a center that no kernel places, and it may end.
            let lack = lacks.min_by(|one, other| {
                one.0.cmp(&other.0).then(one.1.lasts().total_cmp(&other.1.lasts()))
            });
            return Err(lack.expect("chains that both reach the barycenter share it").1);
        };

        let mut route = Self { times: f64::NEG_INFINITY..f64::INFINITY, links: Vec::new() };
        for (chain, steps, is_reversed) in [(there, steps_there, false), (here, steps_here, true)] {
            for (source, times) in chain.steps.into_iter().take(steps) {
                route.times = route.times.start.max(times.start)..route.times.end.min(times.end);
                let Some(source) = source else { continue };
                let frame = match &source {
                    Source::Segment(segment) => frame_of(catalog, segment)?,
                    Source::Planet(_) => None,
                };
                let (piece, leg) = Default::default();
                route.links.push(Link { source, frame, is_reversed, piece, leg });
            }
        }
        Ok(route)
    }
}

fn frame_of(catalog: &Rc<Catalog>, segment: &Segment) -> Result<Option<Frame>> {
    let code = segment.summary.frame;
    (code != J2000).then(|| Frame::with_code(catalog, code)).transpose().map_err(|cause| {
        let subject = catalog.names.label(segment.summary.subject);
        catalog.flawed(segment, &subject, &format!("cannot be used: {cause}"))
    })
}

//! The planets without kernels.
//!
//! The orbits are Standish's "Keplerian Elements for Approximate Positions of the Major Planets",
//! fitted to the years 1800 to 2050. The Earth stands at the barycenter that it shares with the Moon.
//! Sizes and poles are those of the IAU's working group, without periodic terms.

use crate::conic::{Conic, SlowAngle};
use crate::kernels::text::{Value, Variable, Variables};
use crate::names::SUN;
use crate::segments::Piece;
use crate::time::{CENTURY, DAY};
use crate::vector::Axes;

const AU: f64 = 149_597_870.7;
/// The tilt of the ecliptic at J2000, in seconds of arc.
pub(crate) const OBLIQUITY: f64 = 84_381.448;

#[derive(Debug)]
pub(crate) struct Planet {
    pub(crate) code: i32,
    /// At J2000 and per century: the semi-major axis in AU, the eccentricity, and in degrees the
    /// inclination and the longitudes of the mean planet, the perihelion and the node.
    elements: [[f64; 6]; 2],
    gm: f64,
    /// At the equator and at the poles.
    radii: [f64; 2],
    /// The right ascension and declination of the pole, each with its rate per century, and the
    /// angle of the prime meridian with its rate per day.
    rotation: [[f64; 2]; 3],
    /// How much its bulge pulls on an orbit.
    pub(crate) j2: f64,
}

#[rustfmt::skip]
static PLANETS: [Planet; 8] = [
    Planet {
        code: 199,
        elements: [
            [0.38709927, 0.20563593, 7.00497902, 252.25032350, 77.45779628, 48.33076593],
            [0.00000037, 0.00001906, -0.00594749, 149472.67411175, 0.16047689, -0.12534081],
        ],
        gm: 22_031.869, radii: [2440.53, 2438.26], j2: 5.03e-5,
        rotation: [[281.0103, -0.0328], [61.4155, -0.0049], [329.5988, 6.1385108]],
    },
    Planet {
        code: 299,
        elements: [
            [0.72333566, 0.00677672, 3.39467605, 181.97909950, 131.60246718, 76.67984255],
            [0.00000390, -0.00004107, -0.00078890, 58517.81538729, 0.00268329, -0.27769418],
        ],
        gm: 324_858.592, radii: [6051.8, 6051.8], j2: 4.458e-6,
        rotation: [[272.76, 0.0], [67.16, 0.0], [160.20, -1.4813688]],
    },
    Planet {
        code: 399,
        elements: [
            [1.00000261, 0.01671123, -0.00001531, 100.46457166, 102.93768193, 0.0],
            [0.00000562, -0.00004392, -0.01294668, 35999.37244981, 0.32327364, 0.0],
        ],
        gm: 398_600.436, radii: [6378.1366, 6356.7519], j2: 1.08263e-3,
        rotation: [[0.0, -0.641], [90.0, -0.557], [190.147, 360.9856235]],
    },
    Planet {
        code: 499,
        elements: [
            [1.52371034, 0.09339410, 1.84969142, -4.55343205, -23.94362959, 49.55953891],
            [0.00001847, 0.00007882, -0.00813131, 19140.30268499, 0.44441088, -0.29257343],
        ],
        gm: 42_828.374, radii: [3396.19, 3376.20], j2: 1.9566e-3,
        rotation: [[317.68143, -0.1061], [52.88650, -0.0609], [176.630, 350.89198226]],
    },
    Planet {
        code: 599,
        elements: [
            [5.20288700, 0.04838624, 1.30439695, 34.39644051, 14.72847983, 100.47390909],
            [-0.00011607, -0.00013253, -0.00183714, 3034.74612775, 0.21252668, 0.20469106],
        ],
        gm: 126_686_532.0, radii: [71_492.0, 66_854.0], j2: 1.46965e-2,
        rotation: [[268.056595, -0.006499], [64.495303, 0.002413], [284.95, 870.536]],
    },
    Planet {
        code: 699,
        elements: [
            [9.53667594, 0.05386179, 2.48599187, 49.95424423, 92.59887831, 113.66242448],
            [-0.00125060, -0.00050991, 0.00193609, 1222.49362201, -0.41897216, -0.28867794],
        ],
        gm: 37_931_206.0, radii: [60_268.0, 54_364.0], j2: 1.6324e-2,
        rotation: [[40.589, -0.036], [83.537, -0.004], [38.90, 810.7939024]],
    },
    Planet {
        code: 799,
        elements: [
            [19.18916464, 0.04725744, 0.77263783, 313.23810451, 170.95427630, 74.01692503],
            [-0.00196176, -0.00004397, -0.00242939, 428.48202785, 0.40805281, 0.04240589],
        ],
        gm: 5_793_951.0, radii: [25_559.0, 24_973.0], j2: 3.511e-3,
        rotation: [[257.311, 0.0], [-15.175, 0.0], [203.81, -501.1600928]],
    },
    Planet {
        code: 899,
        elements: [
            [30.06992276, 0.00859048, 1.77004347, -55.12002969, 44.96476227, 131.78422574],
            [0.00026291, 0.00005105, 0.00035372, 218.45945325, -0.32241464, -0.00508664],
        ],
        gm: 6_835_103.0, radii: [24_764.0, 24_341.0], j2: 3.536e-3,
        rotation: [[299.334, 0.639], [42.950, -0.017], [249.996, 541.1397757]],
    },
];

impl Planet {
    pub(crate) fn with_code(code: i32) -> Option<&'static Self> {
        PLANETS.iter().find(|planet| planet.code == code)
    }

    /// Its orbit about the Sun as it is at a time.
    pub(crate) fn orbit(&self, time: f64) -> Conic {
        let [values, rates] = self.elements;
        let element = |index: usize| values[index] + rates[index] * time / CENTURY;
        let [mean, perihelion, node] = [3, 4, 5]
            .map(|index| (element(index).to_radians(), rates[index].to_radians() / CENTURY));
        Conic {
            reference: Axes::SAME.turned(0, (OBLIQUITY / 3600.0).to_radians()),
            epoch: time,
            semi_major_axis: element(0) * AU,
            eccentricity: element(1).clamp(0.0, 0.5),
            tilt: element(2).to_radians().sin_cos(),
            node,
            periapsis: (perihelion.0 - node.0, perihelion.1 - node.1),
            mean_anomaly: (mean.0 - perihelion.0, mean.1 - perihelion.1),
            node_direction: SlowAngle::default(),
        }
    }

    /// Makes `piece` a cubic for the days around a time. It is far quicker than the ellipse, and
    /// strays from it far less than the planet does.
    pub(crate) fn decode(&self, time: f64, piece: &mut Piece) {
        const LENGTH: f64 = 2.0 * DAY;
        let start = (time / LENGTH).floor() * LENGTH;
        let [first, last] = [start, start + LENGTH].map(|time| {
            let motion = self.orbit(time).at(time);
            [motion.position, motion.velocity]
        });
        piece.join(start..start + LENGTH, first, last);
    }
}

/// The sizes, masses and poles, as a text kernel would set them.
pub(crate) fn constants() -> Variables {
    let mut variables = Variables::default();
    let mut set = |code: i32, name: &str, numbers: &[f64]| {
        let values = numbers.iter().copied().map(Value::Number).collect();
        variables
            .insert(format!("BODY{code}_{name}"), Variable { values, appends: false, line: 0 });
    };
    set(SUN, "RADII", &[695_700.0; 3]);
    set(SUN, "GM", &[132_712_440_041.0]);
    let mut turn = |code: i32, rotation: &[[f64; 2]; 3]| {
        for (name, terms) in ["POLE_RA", "POLE_DEC", "PM"].iter().zip(rotation) {
            set(code, name, terms);
        }
    };
    turn(SUN, &[[286.13, 0.0], [63.87, 0.0], [84.176, 14.1844]]);
    for planet in &PLANETS {
        turn(planet.code, &planet.rotation);
    }
    for Planet { code, gm, radii: [equator, pole], .. } in &PLANETS {
        set(*code, "RADII", &[*equator, *equator, *pole]);
        set(*code, "GM", &[*gm]);
    }
    variables
}

//! The names of bodies that need no kernel, from NAIF's "Integer ID Codes".

pub(crate) const BARYCENTER: i32 = 0;
pub(crate) const SUN: i32 = 10;
pub(crate) const EARTH: i32 = 399;

/// Each natural body with its code, and the code of the frame `IAU_` and its name.
pub(crate) const NATURAL: [(&str, i32, i32); 27] = [
    ("SUN", SUN, 10010),
    ("MERCURY", 199, 10011),
    ("VENUS", 299, 10012),
    ("EARTH", EARTH, 10013),
    ("MARS", 499, 10014),
    ("JUPITER", 599, 10015),
    ("SATURN", 699, 10016),
    ("URANUS", 799, 10017),
    ("NEPTUNE", 899, 10018),
    ("PLUTO", 999, 10019),
    ("MOON", 301, 10020),
    ("PHOBOS", 401, 10021),
    ("DEIMOS", 402, 10022),
    ("IO", 501, 10023),
    ("EUROPA", 502, 10024),
    ("GANYMEDE", 503, 10025),
    ("CALLISTO", 504, 10026),
    ("MIMAS", 601, 10039),
    ("ENCELADUS", 602, 10040),
    ("TETHYS", 603, 10041),
    ("DIONE", 604, 10042),
    ("RHEA", 605, 10043),
    ("TITAN", 606, 10044),
    ("IAPETUS", 608, 10046),
    ("PHOEBE", 609, 10047),
    ("TRITON", 801, 10071),
    ("CHARON", 901, 10079),
];

const OTHERS: [(&str, i32); 22] = [
    ("SOLAR SYSTEM BARYCENTER", BARYCENTER),
    ("MERCURY BARYCENTER", 1),
    ("VENUS BARYCENTER", 2),
    ("EARTH BARYCENTER", 3),
    ("MARS BARYCENTER", 4),
    ("JUPITER BARYCENTER", 5),
    ("SATURN BARYCENTER", 6),
    ("URANUS BARYCENTER", 7),
    ("NEPTUNE BARYCENTER", 8),
    ("PLUTO BARYCENTER", 9),
    ("JUICE", -28),
    ("MEX", -41),
    ("MARS ODYSSEY", -53),
    ("JUNO", -61),
    ("MRO", -74),
    ("MSL", -76),
    ("CASSINI", -82),
    ("LRO", -85),
    ("TGO", -143),
    ("EUROPA CLIPPER", -159),
    ("M2020", -168),
    ("MAVEN", -202),
];

fn all() -> impl Iterator<Item = (&'static str, i32)> {
    NATURAL.iter().map(|&(name, code, _)| (name, code)).chain(OTHERS)
}

/// The names of bodies: those that kernels give, and then the standard ones.
pub(crate) struct Names(pub(crate) Vec<(String, i32)>);

impl Names {
    /// Letter case and the width of spaces do not matter. A number stands for itself.
    pub(crate) fn code(&self, name: &str) -> Option<i32> {
        let plain =
            |name: &str| name.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase();
        let name = plain(name);
        let given = self.0.iter().rfind(|given| plain(&given.0) == name).map(|given| given.1);
        let station = || Some(399_000 + i32::from(name.strip_prefix("DSS-")?.parse::<u8>().ok()?));
        let standard = || Some(all().find(|standard| standard.0 == name)?.1);
        given.or_else(standard).or_else(station).or_else(|| name.parse().ok())
    }

    pub(crate) fn name(&self, code: i32) -> Option<String> {
        let given =
            self.0.iter().rfind(|given| given.1 == code).map(|given| given.0.to_uppercase());
        let standard = || Some(all().find(|standard| standard.1 == code)?.0.to_owned());
        let station = || (399_001..399_100).contains(&code).then(|| format!("DSS-{}", code % 100));
        given.or_else(standard).or_else(station)
    }

    /// What messages call a body.
    pub(crate) fn label(&self, code: i32) -> String {
        self.name(code).map_or_else(|| format!("body {code}"), |name| format!("{name} ({code})"))
    }
}

//! The part of the file that holds what rules and goals need to know of the time before the save.
//!
//! Version 1 lacks it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::format::Kept;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Past {
    /// The last segments of some resources, each with its start. That of a real resource is a list
    /// of the polynomial's epoch and its coefficients.
    pub(crate) profiles: BTreeMap<String, Vec<(i64, Kept)>>,
    /// For some activity types, the time from which `spans` has every one that was running.
    pub(crate) known_from: BTreeMap<String, i64>,
    /// Activities that ended before the save, in the order of their starts.
    pub(crate) spans: Vec<PastSpan>,
    /// The latest activities of each type that have ended and were not the plan's own directives.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) children: Vec<PastSpan>,
    /// Outside events, by the name of the resource that counts them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) events: BTreeMap<String, PastEvents>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PastEvents {
    /// From this time to the save, `list` has every one that was under way.
    pub(crate) from: i64,
    /// Each one's start, end and data, as far past the save as the rules have looked.
    pub(crate) list: Vec<(i64, i64, Kept)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct PastSpan {
    #[serde(rename = "type")]
    pub(crate) activity_type: String,
    pub(crate) start: i64,
    pub(crate) end: i64,
    pub(crate) arguments: Kept,
    pub(crate) is_root: bool,
    /// The directive from which it descends, if that is one of the plan that was running.
    pub(crate) directive: Option<i64>,
}

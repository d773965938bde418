//! Gathering the failed validations of parameter structs that stand within other values.

use std::fmt::Display;

use super::error::prepend;
use super::notice::Notice;

/// Runs `collect` on the value at `step`, and puts `step` before the subjects that it reports.
#[inline]
pub fn collect_notices_in<T>(
    step: &dyn Display,
    value: &T,
    collect: fn(&T, &mut Vec<Notice>),
    notices: &mut Vec<Notice>,
) {
    let earlier = notices.len();
    collect(value, notices);
    if notices.len() > earlier {
        nest(&step.to_string(), &mut notices[earlier..]);
    }
}

fn nest(step: &str, notices: &mut [Notice]) {
    for notice in notices {
        if notice.subjects.is_empty() {
            notice.subjects.push(String::new());
        }
        notice.subjects.iter_mut().for_each(|subject| prepend(step, subject));
    }
}

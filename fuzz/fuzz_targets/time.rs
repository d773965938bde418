//! Any text is refused or gives a duration or date that prints and reads back.
#![no_main]

use merlin_core::time::{Duration, parse_timestamp};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(duration) = text.parse::<Duration>() {
        assert_eq!(duration.to_string().parse(), Ok(duration));
    }
    if let Ok(date) = parse_timestamp(text) {
        assert_eq!(parse_timestamp(&date.to_string()), Ok(date));
    }
});

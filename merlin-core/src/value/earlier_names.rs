//! Fields and variants that have been renamed.
//!
//! Only the mapper of the renamed type knows of it, and that may lie within any other mapper, even
//! one written by hand. So it is asked through thread-locals, and other types carry no code for it.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::Value;

/// The present name of a field or a variant, and then its earlier ones.
pub(super) type Names = &'static [&'static str];

/// How many combinations of names [`in_some_spelling`] tries.
const MOST_SPELLINGS: usize = 1024;

thread_local! {
    /// The present name for each earlier one that has been read, by the address of its text.
    static SIGHTED: RefCell<Option<FxHashMap<*const u8, &'static str>>> = const { RefCell::new(None) };
    /// For each renamed thing that has been written, which of its names to write.
    static SPELLING: RefCell<Option<Vec<(Names, usize)>>> = const { RefCell::new(None) };
}

/// Ends a question, even if a mapper panics.
struct Asking;

impl Drop for Asking {
    fn drop(&mut self) {
        SIGHTED.set(None);
        SPELLING.set(None);
    }
}

/// Notes that `text`, which lies within the value being decoded, stands for `present`.
pub(super) fn sighted(text: &str, present: &'static str) {
    SIGHTED.with_borrow_mut(|all| {
        if let Some(all) = all {
            all.insert(text.as_ptr(), present);
        }
    });
}

/// Replaces each earlier name that `decode` comes across in `value`, and says whether there was any.
pub(crate) fn update(value: &mut Value, decode: impl FnOnce(&Value)) -> bool {
    let _asking = Asking;
    SIGHTED.set(Some(FxHashMap::default()));
    decode(value);
    let mut sighted = SIGHTED.take().unwrap_or_default();
    let count = sighted.len();
    if count > 0 {
        replace(value, &mut sighted);
    }
    sighted.len() < count
}

fn replace(value: &mut Value, sighted: &mut FxHashMap<*const u8, &'static str>) {
    let respell = |text: &mut String, sighted: &mut FxHashMap<_, &str>| {
        if let Some(present) = sighted.remove(&text.as_ptr()) {
            *text = present.into();
        }
    };
    match value {
        Value::String(text) => respell(text, sighted),
        Value::List(items) => items.iter_mut().for_each(|item| replace(item, sighted)),
        Value::Struct(fields) => {
            for (name, field) in fields {
                respell(name, sighted);
                replace(field, sighted);
            }
        }
        _ => {}
    }
}

/// The name under which to write a renamed field or variant.
pub fn written_name(names: Names) -> &'static str {
    SPELLING.with_borrow_mut(|spelling| {
        let Some(spelling) = spelling else { return names[0] };
        if let Some((_, choice)) = spelling.iter().find(|(known, _)| *known == names) {
            return names[*choice];
        }
        // Many names are often changed at once, so the first try is with none of the present ones.
        spelling.push((names, names.len() - 1));
        names[names.len() - 1]
    })
}

/// Whether `matches` holds while the values that it encodes are written with some of their earlier
/// names. That is how a driver knows a value of which it has kept only a checksum.
pub fn in_some_spelling(mut matches: impl FnMut() -> bool) -> bool {
    let _asking = Asking;
    SPELLING.set(Some(Vec::new()));
    for _ in 0..MOST_SPELLINGS {
        if matches() {
            return true;
        }
        if !SPELLING.with_borrow_mut(|spelling| spelling.as_deref_mut().is_some_and(advance)) {
            break;
        }
    }
    false
}

/// Counts down as an odometer would, and says whether there was a combination left.
fn advance(spelling: &mut [(Names, usize)]) -> bool {
    for (names, choice) in spelling {
        if *choice > 0 {
            *choice -= 1;
            return true;
        }
        *choice = names.len() - 1;
    }
    false
}

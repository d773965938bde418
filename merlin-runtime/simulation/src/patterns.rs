//! Choosing resources, constraints or daemons by patterns such as `power/*`.

use wildmatch::WildMatch;

use crate::wording::unknown;

/// Whether each name matches any of the patterns. A pattern that matches none is refused as an unknown `kind`.
pub(crate) fn matching<'a>(
    kind: &str,
    names: impl Iterator<Item = &'a str> + Clone,
    patterns: &[impl AsRef<str>],
) -> Result<Vec<bool>, String> {
    let mut chosen = vec![false; names.clone().count()];
    for text in patterns {
        let (pattern, mut has_matched) = (WildMatch::new(text.as_ref()), false);
        for (name, chosen) in names.clone().zip(&mut chosen) {
            if pattern.matches(name) {
                (*chosen, has_matched) = (true, true);
            }
        }
        if !has_matched {
            return Err(unknown(kind, text.as_ref(), names));
        }
    }
    Ok(chosen)
}

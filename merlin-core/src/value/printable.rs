//! Text from a file, made safe to show.

/// The text with every character escaped that could start a line, steer a terminal or reorder what
/// it shows. Escaping twice changes nothing more.
///
/// ```
/// use merlin_core::value::printable;
///
/// assert_eq!(printable("5 °C\npassed\u{9b}"), r"5 °C\npassed\u{9b}");
/// ```
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if steers_display(letter) {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}

/// Whether Unicode counts it as a control, a separator of lines or paragraphs, or a `Bidi_Control`.
pub(super) fn steers_display(letter: char) -> bool {
    let is_separator = matches!(letter, '\u{2028}' | '\u{2029}');
    let is_bidirectional = matches!(
        letter,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    letter.is_control() || is_separator || is_bidirectional
}

//! Compact JSON, appended to a buffer.
//!
//! Results run to gigabytes of mostly fixed text, which writers copy in whole instead of passing
//! it through a serializer key by key.

use merlin_core::time::Duration;
use merlin_core::value::{AnyValue, Encoder, Schema};

/// Each method appends, and gives the buffer back for the next.
pub(crate) trait JsonBuffer {
    fn raw(&mut self, json: impl AsRef<[u8]>) -> &mut Self;
    fn int(&mut self, number: impl itoa::Integer) -> &mut Self;
    fn int_or_null(&mut self, number: Option<i64>) -> &mut Self;
    fn text(&mut self, text: &str) -> &mut Self;
    /// As Aerie's results spell it: `"+26:10:00.500000"`.
    fn duration(&mut self, duration: Duration) -> &mut Self;
    fn value(&mut self, value: &dyn AnyValue) -> &mut Self;
    fn schema(&mut self, schema: &Schema) -> &mut Self;
    fn encoded(&mut self, write: impl FnOnce(&mut dyn Encoder)) -> &mut Self;
}

const NEEDS_ESCAPE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < table.len() {
        table[byte] = matches!(byte as u8, ..b' ' | b'"' | b'\\');
        byte += 1;
    }
    table
};

impl JsonBuffer for Vec<u8> {
    #[inline]
    fn raw(&mut self, json: impl AsRef<[u8]>) -> &mut Self {
        self.extend_from_slice(json.as_ref());
        self
    }

    #[inline]
    fn int(&mut self, number: impl itoa::Integer) -> &mut Self {
        self.raw(itoa::Buffer::new().format(number))
    }

    fn int_or_null(&mut self, number: Option<i64>) -> &mut Self {
        match number {
            Some(number) => self.int(number),
            None => self.raw("null"),
        }
    }

    #[inline]
    fn text(&mut self, text: &str) -> &mut Self {
        if !text.bytes().any(|byte| NEEDS_ESCAPE[usize::from(byte)]) {
            return self.raw("\"").raw(text).raw("\"");
        }
        serde_json::to_writer(&mut *self, text).expect("a buffer takes any text");
        self
    }

    #[inline]
    fn duration(&mut self, duration: Duration) -> &mut Self {
        self.push(b'"');
        if duration >= Duration::ZERO {
            self.push(b'+');
        }
        duration.write_clock(self);
        self.raw("\"")
    }

    #[inline]
    fn value(&mut self, value: &dyn AnyValue) -> &mut Self {
        self.encoded(|out| value.encode_any(out))
    }

    fn schema(&mut self, schema: &Schema) -> &mut Self {
        self.encoded(|out| schema.encode(out))
    }

    #[inline]
    fn encoded(&mut self, write: impl FnOnce(&mut dyn Encoder)) -> &mut Self {
        write(&mut ValueWriter { out: self, after_value: false });
        self
    }
}

struct ValueWriter<'a> {
    out: &'a mut Vec<u8>,
    after_value: bool,
}

impl ValueWriter<'_> {
    /// The buffer, ready for the next item. `whole` is whether that item needs a comma after it.
    #[inline]
    fn next(&mut self, whole: bool) -> &mut Vec<u8> {
        if std::mem::replace(&mut self.after_value, whole) {
            self.out.push(b',');
        }
        self.out
    }

    #[inline]
    fn close(&mut self, bracket: u8) {
        self.after_value = true;
        self.out.push(bracket);
    }
}

impl Encoder for ValueWriter<'_> {
    fn null(&mut self) {
        self.next(true).raw("null");
    }

    fn bool(&mut self, value: bool) {
        self.next(true).raw(if value { "true" } else { "false" });
    }

    fn int(&mut self, value: i128) {
        match i64::try_from(value) {
            Ok(small) => self.next(true).int(small),
            Err(_) => self.next(true).int(value),
        };
    }

    /// The engine halts before it records a number that is not finite.
    fn real(&mut self, value: f64) {
        self.next(true).raw(zmij::Buffer::new().format_finite(value));
    }

    fn string(&mut self, value: &str) {
        self.next(true).text(value);
    }

    fn begin_list(&mut self) {
        self.next(false).push(b'[');
    }

    fn end_list(&mut self) {
        self.close(b']');
    }

    fn begin_struct(&mut self) {
        self.next(false).push(b'{');
    }

    fn field(&mut self, name: &str) {
        self.next(false).text(name).push(b':');
    }

    fn end_struct(&mut self) {
        self.close(b'}');
    }
}

//! A cursor over JSON text.
//!
//! Reading the plan is a large share of a short run. This cursor takes half the instructions of
//! serde's visitors, and with jiter in its place a whole run can take over 5% more. It can also carry
//! on past a repeated key. Escapes and real numbers are left to `serde_json`.

use std::borrow::Cow;
use std::fmt::Display;

use merlin_core::value::Value;

/// The same limit as on any other [`Value`] that is read.
const MAX_DEPTH: u32 = 100;

/// Why reading cannot go on, and where.
pub(super) struct Stop(pub(super) Box<str>);

pub(super) type Read<T> = Result<T, Stop>;

pub(super) struct Json<'a> {
    text: &'a str,
    at: usize,
    /// An offset with its line and column, kept so that placing every problem is one scan.
    placed: (usize, usize, usize),
    /// The fields of every open struct, so that each is allocated once and at its own size.
    open_fields: Vec<(String, Value)>,
    /// A message for each repeated key that [`value`](Self::value) has passed.
    pub(super) repeats: Vec<String>,
}

impl<'a> Json<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Self { text, at: 0, placed: (0, 1, 1), open_fields: Vec::new(), repeats: Vec::new() }
    }

    /// How many bytes have been passed, not counting a byte order mark.
    pub(super) fn offset(&self) -> usize {
        self.at
    }

    /// The first byte of what comes next.
    #[inline]
    pub(super) fn peek(&mut self) -> Option<u8> {
        loop {
            match self.text.as_bytes().get(self.at) {
                Some(b' ' | b'\n' | b'\r' | b'\t') => self.at += 1,
                next => return next.copied(),
            }
        }
    }

    /// Passes over this word or mark if it comes next.
    #[inline]
    pub(super) fn eat<const N: usize>(&mut self, word: &[u8; N]) -> bool {
        let found =
            self.peek() == Some(word[0]) && self.text.as_bytes()[self.at..].starts_with(word);
        self.at += if found { N } else { 0 };
        found
    }

    /// Whether a list or an object has another item, given its closing mark.
    #[inline]
    pub(super) fn more(&mut self, close: &[u8; 1], is_first: bool) -> Read<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(b",") {
            Ok(true)
        } else {
            Err(self.expected(if close == b"}" { "`,` or `}`" } else { "`,` or `]`" }))
        }
    }

    /// A key and its colon.
    #[inline(always)]
    pub(super) fn key(&mut self) -> Read<Cow<'a, str>> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        let key = self.string()?;
        if self.eat(b":") { Ok(key) } else { Err(self.expected("`:`")) }
    }

    /// The string whose opening quote has been [peeked](Self::peek).
    #[inline(always)]
    pub(super) fn string(&mut self) -> Read<Cow<'a, str>> {
        const ONES: u64 = u64::MAX / 255;
        let below =
            |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & ONES << 7;
        let equal = |word: u64, byte: u8| below(word ^ (ONES * u64::from(byte)), 1);

        // Eight bytes at a time, up to the first quote, backslash or control character.
        let (start, mut end) = (self.at + 1, self.at + 1);
        while let Some(word) = self.text.as_bytes()[end..].first_chunk() {
            let word = u64::from_le_bytes(*word);
            let marks = equal(word, b'"') | equal(word, b'\\') | below(word, b' ');
            end += marks.trailing_zeros() as usize / 8;
            if marks != 0 {
                break;
            }
        }
        if self.text.as_bytes().get(end) != Some(&b'"') {
            return self.escaped_string().map(Cow::Owned);
        }
        self.at = end + 1;
        Ok(Cow::Borrowed(&self.text[start..end]))
    }

    #[cold]
    fn escaped_string(&mut self) -> Read<String> {
        let mut strings = serde_json::Deserializer::from_str(&self.text[self.at..]).into_iter();
        let Some(Ok(text)) = strings.next() else {
            return Err(
                self.stop("bad JSON: a bad escape, or no closing quote on the line, in the text")
            );
        };
        self.at += strings.byte_offset();
        Ok(text)
    }

    pub(super) fn value(&mut self) -> Read<Value> {
        self.nested::<true>(0)
    }

    /// Checks a value without keeping it.
    pub(super) fn skip(&mut self) -> Read<()> {
        self.nested::<false>(0).map(drop)
    }

    fn nested<const KEEP: bool>(&mut self, depth: u32) -> Read<Value> {
        let mut is_first = true;
        match self.peek() {
            Some(b'"') => self
                .string()
                .map(|text| if KEEP { Value::String(text.into()) } else { Value::Null }),
            Some(b'0'..=b'9') if let Some(number) = self.small_natural() => {
                Ok(Value::Int(number.into()))
            }
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b'[' | b'{') if depth == MAX_DEPTH => {
                Err(self.stop(format_args!("a value is nested more than {MAX_DEPTH} deep")))
            }
            _ if self.eat(b"{") => {
                let first = self.open_fields.len();
                while self.more(b"}", std::mem::take(&mut is_first))? {
                    let (key, value) = (self.key()?, self.nested::<KEEP>(depth + 1)?);
                    if KEEP {
                        self.open_fields.push((key.into(), value));
                    }
                }
                let fields = Value::Struct(self.open_fields.drain(first..).collect());
                if let Some(key) = fields.repeated_key() {
                    let message = self
                        .stop(format_args!("the key {key:?} is repeated in the object that ends"));
                    self.repeats.push(message.0.into());
                }
                Ok(fields)
            }
            _ if self.eat(b"[") => {
                let mut items = Vec::new();
                while self.more(b"]", std::mem::take(&mut is_first))? {
                    let item = self.nested::<KEEP>(depth + 1)?;
                    if KEEP {
                        items.push(item);
                    }
                }
                Ok(Value::List(items))
            }
            _ if self.eat(b"null") => Ok(Value::Null),
            _ if self.eat(b"true") => Ok(Value::Bool(true)),
            _ if self.eat(b"false") => Ok(Value::Bool(false)),
            _ => Err(self.expected("a value")),
        }
    }

    /// Reads the commonest kind of number, if one comes next.
    #[inline(always)]
    pub(super) fn small_natural(&mut self) -> Option<i64> {
        let first = self.peek().filter(u8::is_ascii_digit)?;
        let (mut number, mut end) = (i64::from(first - b'0'), self.at + 1);
        loop {
            match self.text.as_bytes().get(end)? {
                digit @ b'0'..=b'9' if (1..i64::MAX / 10).contains(&number) => {
                    (number, end) = (number * 10 + i64::from(digit - b'0'), end + 1);
                }
                b'0'..=b'9' | b'.' | b'e' | b'E' => return None,
                _ => break,
            }
        }
        self.at = end;
        Some(number)
    }

    fn number(&mut self) -> Read<Value> {
        let rest = &self.text[self.at..];
        let in_number = |byte: &u8| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-');
        let text = &rest[..rest.bytes().take_while(in_number).count()];
        let number = match (serde_json::from_str(text), text.parse()) {
            // Whole numbers stay exact beyond 64 bits, and minus zero keeps its sign.
            (Ok(_), Ok(whole)) if whole != 0 => Value::Int(whole),
            (Ok(real), _) => Value::Real(real),
            (Err(_), _) => return Err(self.stop("bad JSON: a malformed or infinite number")),
        };
        self.at += text.len();
        Ok(number)
    }

    /// Checks that nothing follows.
    pub(super) fn end(&mut self) -> Read<()> {
        self.peek().map_or(Ok(()), |_| Err(self.expected("the end of the file")))
    }

    #[cold]
    pub(super) fn expected(&mut self, what: &str) -> Stop {
        let found = match self.text[self.at..].chars().next() {
            None => "the end of the file".into(),
            Some('/' | '#') => "a comment".into(),
            Some(']' | '}') if self.text[..self.at].trim_end().ends_with(',') => {
                "a trailing comma".into()
            }
            Some(letter) => format!("{letter:?}"),
        };
        self.stop(format_args!("bad JSON: expected {what} but found {found}"))
    }

    /// The message, followed by the cursor's line and column.
    #[cold]
    pub(super) fn stop(&mut self, message: impl Display) -> Stop {
        let (from, line, column) = self.placed;
        let step = |(line, column), letter| {
            if letter == '\n' { (line + 1, 1) } else { (line, column + 1) }
        };
        let (line, column) = self.text[from..self.at].chars().fold((line, column), step);
        self.placed = (self.at, line, column);
        Stop(format!("{message} at line {line} column {column}").into())
    }
}

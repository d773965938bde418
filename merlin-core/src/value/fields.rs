//! Reading structs and enums, for generated mappers and the stock ones.

use super::earlier_names::{Names, sighted};
use super::origin::is_from_plan;
use super::{DecodeError, DecodeProblem, DecodeProblemKind, Value, did_you_mean};

/// Starts the name under which a snapshot holds a field that is not a parameter.
const INTERNAL: char = '#';

const NOT_A_PARAMETER: &str =
    "plans cannot set this field, since the model does not mark it `#[parameter]`";

type Decode<T> = fn(&Value) -> Result<T, DecodeError>;
type DecodeOver<T> = fn(&Value, &dyn Fn() -> Option<T>) -> Result<T, DecodeError>;

/// Reads the fields of one struct, gathering every problem.
///
/// A read gives `None` only if it has noted a problem, so all are `Some` once [`Self::finish`]
/// succeeds.
#[derive(Debug)]
pub struct Fields<'a> {
    named: &'a [(String, Value)],
    /// The items of a tuple that was written as a list.
    positional: &'a [Value],
    found: usize,
    /// The earlier names under which fields are given.
    earlier: Vec<&'static str>,
    problems: Vec<DecodeProblem>,
}

impl<'a> Fields<'a> {
    /// Opens a struct.
    pub fn of(value: &'a Value) -> Result<Self, DecodeError> {
        match value {
            Value::Struct(named) => Ok(Self::new(named, &[])),
            _ => Err(DecodeError::expected("an object", value)),
        }
    }

    /// Opens a tuple: a struct with fields `0`, `1` and so on, or a list.
    pub fn of_tuple(value: &'a Value, length: usize) -> Result<Self, DecodeError> {
        match value {
            Value::Struct(named) => Ok(Self::new(named, &[])),
            Value::List(items) if items.len() == length => Ok(Self::new(&[], items)),
            _ => Err(DecodeError::expected(format_args!("a list of {length} items"), value)),
        }
    }

    fn new(named: &'a [(String, Value)], positional: &'a [Value]) -> Self {
        Self { named, positional, found: 0, earlier: Vec::new(), problems: Vec::new() }
    }

    fn take(&mut self, name: &str) -> Option<&'a Value> {
        if !self.positional.is_empty() {
            return self.positional.get(name.parse::<usize>().ok()?);
        }
        let (_, value) = self.named.iter().find(|(key, _)| key == name)?;
        self.found += 1;
        Some(value)
    }

    #[cold]
    fn note(&mut self, name: &str, kind: DecodeProblemKind) {
        self.problems.push(DecodeProblem { path: name.to_owned(), kind });
    }

    #[cold]
    fn note_within(&mut self, name: &str, error: DecodeError) {
        self.problems.extend(error.in_field(name).problems);
    }

    /// The name under which a renamed field is given. Giving it under two is a problem.
    pub fn given_as(&mut self, names: Names) -> &'static str {
        let named = self.named;
        let given: Vec<_> = (names.iter())
            .flat_map(|name| {
                named.iter().filter(move |(key, _)| key == name).map(move |it| (*name, &it.0))
            })
            .collect();
        self.earlier.extend(given.iter().map(|(name, _)| *name).filter(|name| *name != names[0]));
        match given[..] {
            [] => return names[0],
            [(name, _)] if name == names[0] => {}
            [(_, key)] => sighted(key, names[0]),
            [(one, _), (other, _), ..] => {
                let reason = format!("given more than once, since `{one}` means the same");
                self.note(other, DecodeProblemKind::IllTyped(reason));
            }
        }
        given[0].0
    }

    /// Reads a field that must be given.
    #[inline(never)]
    pub fn required<T>(&mut self, name: &str, decode: Decode<T>) -> Option<T> {
        let Some(value) = self.take(name) else {
            self.note(name, DecodeProblemKind::Missing);
            return None;
        };
        decode(value).map_err(|error| self.note_within(name, error)).ok()
    }

    /// Reads a field that may be left out, wholly or in part, if `default` gives a value.
    #[inline(never)]
    pub fn parameter<T>(
        &mut self,
        name: &str,
        decode: DecodeOver<T>,
        default: &dyn Fn() -> Option<T>,
    ) -> Option<T> {
        if let Some(value) = self.take(name) {
            return decode(value, default).map_err(|error| self.note_within(name, error)).ok();
        }
        let value = default();
        if value.is_none() {
            self.note(name, DecodeProblemKind::Missing);
        }
        value
    }

    /// Reads a field that is not a parameter, which a snapshot may give and a plan may not.
    #[inline(never)]
    pub fn internal<T>(
        &mut self,
        name: &str,
        decode: DecodeOver<T>,
        default: &dyn Fn() -> Option<T>,
    ) -> Option<T> {
        if is_from_plan() && self.take(name).is_some() {
            self.note(name, DecodeProblemKind::IllTyped(NOT_A_PARAMETER.to_owned()));
            return None;
        }
        self.parameter(name, decode, default)
    }

    /// Fails if any read did, or if there is a field besides `names`.
    pub fn finish(mut self, names: &[&str]) -> Result<(), DecodeError> {
        if self.found < self.named.len() {
            self.note_strays(names);
        }
        DecodeError::unless_any(self.problems, ())
    }

    fn note_strays(&mut self, names: &[&str]) {
        let mut given = vec![0_usize; names.len()];
        for (key, _) in self.named {
            if let Some(index) = names.iter().position(|name| name == key) {
                given[index] += 1;
                if given[index] == 2 {
                    self.note(key, DecodeProblemKind::IllTyped("given more than once".to_owned()));
                }
            } else if self.earlier.contains(&key.as_str()) {
                continue;
            } else if names.iter().any(|name| name.strip_prefix(INTERNAL) == Some(key)) {
                self.note(key, DecodeProblemKind::IllTyped(NOT_A_PARAMETER.to_owned()));
            } else {
                let offered = names.iter().copied().filter(|name| !name.starts_with(INTERNAL));
                let suggestion = did_you_mean(key, offered).map(str::to_owned);
                let is_path = key
                    .split_once('.')
                    .is_some_and(|(outer, _)| suggestion.is_none() || names.contains(&outer));
                self.note(
                    key,
                    if is_path {
                        not_nested(key)
                    } else {
                        DecodeProblemKind::Unknown { suggestion }
                    },
                );
            }
        }
    }
}

/// The problem with a key such as `battery.capacity`.
fn not_nested(key: &str) -> DecodeProblemKind {
    let opening: String = key.split('.').map(|name| format!("{{{name:?}: ")).collect();
    let closing = "}".repeat(key.split('.').count());
    DecodeProblemKind::IllTyped(format!("unknown; nest it, as in `{opening}...{closing}`"))
}

/// The outcome of a read, once [`Fields::finish`] has succeeded.
#[inline]
pub fn was_read<T>(read: Option<T>) -> T {
    read.expect("a failed read is a problem")
}

/// The index among `keys` of the variant that `value` names, maybe as one of the `renamed`.
pub fn variant(value: &Value, keys: &[&str], renamed: &[Names]) -> Result<usize, DecodeError> {
    let present = |typed| {
        // A sheet mends the letter case only of the names that the schema lists.
        let is_alike = |name: &&str| name.eq_ignore_ascii_case(typed) && !keys.contains(&typed);
        let names = renamed.iter().find(|names| names[1..].contains(&typed));
        let names = names.or_else(|| renamed.iter().find(|names| names[1..].iter().any(is_alike)));
        names.inspect(|names| sighted(typed, names[0])).map_or(typed, |names| names[0])
    };
    let typed = value.as_str().map(present);
    keys.iter().position(|&key| Some(key) == typed).ok_or_else(|| {
        let error = DecodeError::expected(format_args!("one of {}", keys.join(", ")), value);
        match typed.and_then(|typed| did_you_mean(typed, keys.iter().copied())) {
            Some(key) => DecodeError::new(format!("{error}; did you mean `{key}`?")),
            None => error,
        }
    })
}

/// Opens an enum with data: the index of its variant, and the fields among which its data stands.
/// A bare name will do for a variant without data.
pub fn tagged<'a>(
    value: &'a Value,
    tag: &str,
    keys: &[&str],
    renamed: &[Names],
) -> Result<(usize, Fields<'a>), DecodeError> {
    let Value::Struct(named) = value else {
        return Ok((variant(value, keys, renamed)?, Fields::new(&[], &[])));
    };
    let mut fields = Fields::new(named, &[]);
    let Some(key) = fields.take(tag) else {
        let wanted = format_args!("an object whose `{tag}` is one of {}", keys.join(", "));
        return Err(DecodeError::expected(wanted, value));
    };
    Ok((variant(key, keys, renamed).map_err(|error| error.in_field(tag))?, fields))
}

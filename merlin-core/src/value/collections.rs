//! Mappers for lists, sets and maps. All are Aerie's series; sets and maps are written sorted.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use super::fields::was_read;
use super::nested::collect_notices_in;
use super::notice::Notice;
use super::{DecodeError, Encoder, Fields, Schema, Shape, Value, ValueMapper};

fn decode_items<T>(
    value: &Value,
    decode: fn(&Value) -> Result<T, DecodeError>,
    wanted: &str,
) -> Result<Vec<T>, DecodeError> {
    let Value::List(values) = value else { return Err(DecodeError::expected(wanted, value)) };
    convert_all(values.iter().map(decode))
}

/// All of the items, or all of their problems.
pub(super) fn convert_all<T>(
    results: impl ExactSizeIterator<Item = Result<T, DecodeError>>,
) -> Result<Vec<T>, DecodeError> {
    let mut items = Vec::with_capacity(results.len());
    let mut problems = Vec::new();
    for (index, result) in results.enumerate() {
        match result {
            Ok(item) => items.push(item),
            Err(error) => problems.extend(error.at_index(index).problems),
        }
    }
    DecodeError::unless_any(problems, items)
}

fn sorted<T, K: Ord>(items: impl IntoIterator<Item = T>, key: fn(&T) -> K) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable_by_key(key);
    items
}

macro_rules! series {
    ([$($generics:tt)*] $type:ty, |$this:ident| $ordered:expr, |$items:ident| $collect:expr) => {
        impl<$($generics)*> ValueMapper for $type {
            fn schema() -> Schema {
                Shape::Series(Box::new(T::schema())).into()
            }

            fn encode(&self, out: &mut dyn Encoder) {
                let $this = self;
                out.begin_list();
                for item in $ordered {
                    item.encode(out);
                }
                out.end_list();
            }

            fn decode(value: &Value) -> Result<Self, DecodeError> {
                let $items = decode_items(value, T::decode, "a list")?;
                $collect
            }

            fn collect_notices(&self, notices: &mut Vec<Notice>) {
                let $this = self;
                for (index, item) in $ordered.into_iter().enumerate() {
                    let step = format_args!("[{index}]");
                    collect_notices_in(&step, item, T::collect_notices, notices);
                }
            }
        }
    };
}

series!([T: ValueMapper] Vec<T>, |list| list, |items| Ok(items));
series!([T: ValueMapper] VecDeque<T>, |list| list, |items| Ok(items.into()));
series!([T: ValueMapper, const N: usize] [T; N], |array| array, |items| {
    let found = items.len();
    items.try_into().map_err(|_| DecodeError::new(format!("expected {N} items, found {found}")))
});
series!([T: ValueMapper + Ord] BTreeSet<T>, |set| set, |items| Ok(Self::from_iter(items)));
series!(
    [T: ValueMapper + Ord + Hash, S: BuildHasher + Clone + Default + Send + 'static] HashSet<T, S>,
    |set| sorted(set, |&item| item),
    |items| Ok(Self::from_iter(items))
);

fn decode_entry<K: ValueMapper, V: ValueMapper>(value: &Value) -> Result<(K, V), DecodeError> {
    let mut fields = Fields::of(value)?;
    let entry = fields.required("key", K::decode).zip(fields.required("value", V::decode));
    fields.finish(&["key", "value"])?;
    Ok(was_read(entry))
}

macro_rules! map {
    ([$($generics:tt)*] $type:ty, |$this:ident| $ordered:expr) => {
        /// A list of `{key, value}`. As in Aerie, the last entry for a key is the one kept.
        impl<$($generics)*> ValueMapper for $type {
            fn schema() -> Schema {
                let entry = Schema::of_fields([("key", K::schema()), ("value", V::schema())]);
                Shape::Series(Box::new(entry)).into()
            }

            fn encode(&self, out: &mut dyn Encoder) {
                let $this = self;
                out.begin_list();
                for (key, value) in $ordered {
                    out.begin_struct();
                    out.field("key");
                    key.encode(out);
                    out.field("value");
                    value.encode(out);
                    out.end_struct();
                }
                out.end_list();
            }

            fn decode(value: &Value) -> Result<Self, DecodeError> {
                let wanted = "a list of {\"key\", \"value\"} objects";
                decode_items(value, decode_entry, wanted).map(Self::from_iter)
            }

            fn collect_notices(&self, notices: &mut Vec<Notice>) {
                let $this = self;
                for (index, (_, value)) in $ordered.into_iter().enumerate() {
                    let step = format_args!("[{index}].value");
                    collect_notices_in(&step, value, V::collect_notices, notices);
                }
            }
        }
    };
}

map!([K: ValueMapper + Ord, V: ValueMapper] BTreeMap<K, V>, |map| map);
map!(
    [K: ValueMapper + Ord + Hash, V: ValueMapper, S: BuildHasher + Clone + Default + Send + 'static]
    HashMap<K, V, S>,
    |map| sorted(map, |&(key, _)| key)
);

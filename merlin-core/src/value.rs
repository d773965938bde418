//! How Rust values appear in plans and results.
//!
//! A [`ValueMapper`] gives a type's [`Schema`], writes it to an [`Encoder`] and reads it back from
//! a [`Value`], all in Aerie's wire forms.
//!
//! # Standard types
//!
//! | Rust | Schema | Written as | Also read |
//! |---|---|---|---|
//! | `i8` to `i128`, `u8` to `u128`, `isize`, `usize` | `int` | `3`, exactly. Beyond 64 bits, decimal text | `3.0`, below 2⁵³ |
//! | `f32`, `f64` | `real` | `0.5` | `1` |
//! | `bool` | `boolean` | `true` | |
//! | `String`, `char` | `string` | `"text"` | |
//! | `PathBuf` | `path` | `"data/table.csv"`, as given | |
//! | `Duration` | `duration` | Whole microseconds | `"1h 30m"`, `"01:30:00"` |
//! | `Timestamp` | `string` | `"2031-03-04T05:06:07Z"` | `"2031-063T05:06:07"` |
//! | `Option<T>` | That of `T` | The value, or `null` | `{"present": true, "value": 5}` |
//! | `Vec<T>`, `VecDeque<T>`, `[T; N]` | `series` | `[1, 2]` | |
//! | `BTreeSet<T>`, `HashSet<T>` | `series` | A sorted list | |
//! | `BTreeMap<K, V>`, `HashMap<K, V>` | `series` of `struct` | `[{"key": "a", "value": 1}]`, sorted by key | |
//! | Tuples of up to 12 | `struct` | `{"0": 1, "1": true}` | `[1, true]` |
//! | `()` | Empty `struct` | `{}` | |
//! | `Box<T>`, `Arc<T>` | That of `T` | As `T` | |
//! | [`Value`] | Empty `struct` | Any JSON | |
//!
//! - A number that does not fit its type is refused, such as 300 for a `u8` or 1e300 for an `f32`.
//! - The keys of hashed collections must be `Ord`, so that their order is the same in every run. If
//!   a plan repeats a map's key, the last entry is kept, as in Aerie.
//! - An `Option` of a type that can itself look like one, such as `Option<Option<T>>`, is always
//!   written as `{present, value}`.
//!
//! # Your own types
//!
//! With [`auto_value_mapper`](macro@crate::auto_value_mapper), a struct has the schema `struct`. A
//! newtype is written as its content, and any other tuple struct as a tuple. An enum without data
//! has the schema `variant`.
//!
//! Aerie has no unions, so an enum with data is a `struct` with the field `kind` and one field for
//! each variant that has data. The fields of the other variants are written as `null`, and ignored
//! when read. Aerie's schemas cannot refer to themselves either, so a recursive type is declared as
//! an empty `struct` where it recurs.
//!
//! For full control, implement the three required methods of [`ValueMapper`] by hand.

mod collections;
pub(crate) mod earlier_names;
pub(crate) mod error;
pub(crate) mod fields;
pub(crate) mod foreign;
mod mapper;
pub(crate) mod nested;
pub(crate) mod non_finite;
pub(crate) mod notice;
pub(crate) mod origin;
mod printable;
pub(crate) mod restoring;
mod scalars;
mod schema;
mod serde;
mod tree;
mod wrappers;

pub use error::{DecodeError, DecodeProblem, DecodeProblemKind, did_you_mean};
use fields::Fields;
pub use foreign::ForeignMapper;
pub use mapper::{AnyValue, Encoder, ValueMapper};
pub use non_finite::non_finite_path;
pub use printable::printable;
pub use schema::{Schema, Shape};
pub use tree::Value;

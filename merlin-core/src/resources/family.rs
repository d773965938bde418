//! Like resources, one for each key.

use std::any::type_name;
use std::collections::BTreeMap;
use std::ops::Index;
use std::slice;

use crate::builder::Builder;
use crate::value::{Shape, Value, ValueMapper};

/// One member for each key: a resource, or a struct of them. Index it with a key, or iterate over
/// its members in the order of their declaration.
#[derive(Clone, Debug)]
pub struct Family<K, M> {
    places: BTreeMap<K, usize>,
    members: Vec<M>,
}

impl Builder {
    /// Declares a member for each key, in the [scope](Self::scope) `name/KEY`.
    ///
    /// Within that scope, the empty name stands for `name/KEY` itself. For all keys of an enum, see
    /// [`variants`].
    ///
    /// # Panics
    /// If a key comes twice.
    #[track_caller]
    pub fn family<K: ValueMapper + Ord, M>(
        &mut self,
        name: impl AsRef<str>,
        keys: impl IntoIterator<Item = K>,
        mut declare: impl FnMut(&mut Self, K) -> M,
    ) -> Family<K, M> {
        let (name, mut places, mut members) = (name.as_ref(), BTreeMap::new(), Vec::new());
        for key in keys {
            let label = label(&key);
            assert!(
                places.insert(key.clone(), members.len()).is_none(),
                "`{name}` has the key `{label}` twice"
            );
            members.push(self.scope(name, |model| model.scope(label, |model| declare(model, key))));
        }
        Family { places, members }
    }
}

fn label(key: &impl ValueMapper) -> String {
    match Value::of(key) {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// All variants of a plain enum, in the order declared.
///
/// # Panics
/// If `K` is any other type.
#[track_caller]
pub fn variants<K: ValueMapper>() -> impl Iterator<Item = K> {
    let Shape::Variant(names) = K::schema().shape else {
        panic!("`{}` is not an enum without fields; list the keys instead", type_name::<K>())
    };
    names
        .into_iter()
        .map(|name| K::decode(&Value::String(name)).expect("an enum reads its own variants"))
}

impl<K: Ord, M> Family<K, M> {
    /// The member for a key, if there is one.
    pub fn get(&self, key: &K) -> Option<&M> {
        self.places.get(key).map(|&place| &self.members[place])
    }

    /// The members, in the order of their declaration.
    pub fn iter(&self) -> slice::Iter<'_, M> {
        self.members.iter()
    }
}

impl<'a, K: Ord, M> IntoIterator for &'a Family<K, M> {
    type Item = &'a M;
    type IntoIter = slice::Iter<'a, M>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<K: ValueMapper + Ord, M> Index<K> for Family<K, M> {
    type Output = M;

    #[track_caller]
    fn index(&self, key: K) -> &M {
        let Some(member) = self.get(&key) else {
            let keys: Vec<_> = self.places.keys().take(20).map(label).collect();
            panic!(
                "the family has no member `{}`; its keys include {}",
                label(&key),
                keys.join(", ")
            )
        };
        member
    }
}

//! `Debug` and `PartialEq` for a field of any mapped type.
//!
//! An inherent method wins over a trait's if its bounds hold. So a field's own impl is used where
//! there is one, and its mapped value otherwise. Bounds on the generated impls would instead send
//! the compiler round in circles on types that contain each other.

use std::fmt::Debug;

use crate::value::{Encoder, Value};

pub(super) type Encode<T> = fn(&T, &mut dyn Encoder);

#[derive(Debug)]
pub struct Field<'a, T>(pub &'a T, pub Encode<T>);

impl<T> Field<'_, T> {
    pub(super) fn written(&self, snapshot: bool) -> Value {
        Value::written_by(snapshot, &|out| (self.1)(self.0, out))
    }
}

impl<T: PartialEq> Field<'_, T> {
    #[inline]
    pub fn equals(&self, other: &T) -> bool {
        self.0 == other
    }
}

impl<'a, T: Debug> Field<'a, T> {
    pub fn shown(&self) -> &'a T {
        self.0
    }
}

pub trait ByValue<T> {
    fn equals(&self, other: &T) -> bool;
    fn shown(&self) -> Value;
}

impl<T> ByValue<T> for Field<'_, T> {
    fn equals(&self, other: &T) -> bool {
        self.written(true) == Field(other, self.1).written(true)
    }

    fn shown(&self) -> Value {
        self.written(true)
    }
}

//! State that tasks set.

use std::marker::PhantomData;

use super::correction::Held;
use super::quantity::described_as;
use super::{Discrete, Handle};
use crate::activity::Failure;
use crate::builder::Builder;
use crate::node::Topic;
use crate::protocol::{CellType, EffectKind, EffectTrait, WriteConflict};
use crate::time::Duration;
use crate::value::{Encoder, Value, ValueMapper};

/// A value that tasks set: a mode, a flag, a target. It reads as a [`Discrete`].
///
/// Concurrent tasks may set it to the same value. If they set different ones, the run stops with a
/// fault that names them.
pub struct Register<T: ValueMapper> {
    value: Discrete<T>,
    pub(super) topic: Topic<Write<T>>,
}

handle!(Register<T: ValueMapper>, value: Discrete<T>);

impl Builder {
    /// Adds a [`Register`], recorded under `name`.
    #[track_caller]
    pub fn register<T: ValueMapper + PartialEq>(
        &mut self,
        name: impl AsRef<str>,
        initial: T,
    ) -> Register<T> {
        let (register, name) = (self.hidden_register(name.as_ref(), initial), name.as_ref());
        let held = Held::plainly(register.value.id().expect("it is a cell"));
        self.correctable(name, held, async move |value| register.set(value));
        Register { value: register.value.recorded(name), ..register }
    }

    /// A recorded register that cannot be corrected, since it follows state that is kept elsewhere.
    #[doc(hidden)]
    #[track_caller]
    pub fn driven_register<T: ValueMapper + PartialEq>(
        &mut self,
        name: &str,
        initial: T,
    ) -> Register<T> {
        let register = self.hidden_register(name, initial);
        Register { value: register.value.recorded(name), ..register }
    }

    /// A register that is neither recorded nor corrected, for a part of another resource.
    #[track_caller]
    pub(super) fn hidden_register<T: ValueMapper + PartialEq>(
        &mut self,
        name: &str,
        initial: T,
    ) -> Register<T> {
        let topic = self.topic();
        let node = self.follow(topic, Write::clone, name, RegisterCell(PhantomData), initial);
        Register { value: node.into(), topic }
    }
}

impl<T: ValueMapper> Register<T> {
    /// Gives it a new value.
    #[inline]
    #[track_caller]
    pub fn set(self, value: T) {
        self.topic.emit(Write::Set(value));
    }
}

impl Register<bool> {
    /// Flips it. Concurrent toggles all count, but a toggle conflicts with a concurrent `set`.
    #[track_caller]
    pub fn toggle(self) {
        self.topic.emit(Write::Toggle { is_odd: true, flip: |on| *on = !*on });
    }
}

#[derive(Clone)]
pub(super) enum Write<T> {
    Nothing,
    Set(T),
    Toggle { is_odd: bool, flip: fn(&mut T) },
    Conflict(Box<[String; 2]>),
}

impl<T: ValueMapper> Write<T> {
    fn described(&self) -> String {
        match self {
            Self::Set(value) => format!("set it to {}", Value::of(value)),
            _ => "toggled it".into(),
        }
    }
}

impl<T: ValueMapper + PartialEq> EffectTrait for Write<T> {
    fn empty() -> Self {
        Self::Nothing
    }

    fn sequentially(self, later: Self) -> Self {
        match (self, later) {
            (only, Self::Nothing) | (only @ Self::Conflict(_), _) => only,
            (Self::Set(mut value), Self::Toggle { is_odd, flip }) => {
                if is_odd {
                    flip(&mut value);
                }
                Self::Set(value)
            }
            (Self::Toggle { is_odd: earlier, .. }, Self::Toggle { is_odd, flip }) => {
                Self::Toggle { is_odd: is_odd != earlier, flip }
            }
            (_, later) => later,
        }
    }

    fn concurrently(self, other: Self) -> Self {
        match (&self, &other) {
            (Self::Set(one), Self::Set(same)) if one == same => self,
            (Self::Set(_), Self::Set(_) | Self::Toggle { .. })
            | (Self::Toggle { .. }, Self::Set(_)) => {
                let mut writes = [self.described(), other.described()];
                writes.sort();
                Self::Conflict(writes.into())
            }
            _ => self.sequentially(other),
        }
    }

    fn describe(&self, out: &mut dyn Encoder) {
        match self {
            Self::Set(value) => described_as("set", value, out),
            Self::Toggle { is_odd, .. } => described_as("toggle", is_odd, out),
            Self::Nothing | Self::Conflict(_) => out.null(),
        }
    }

    fn kind(&self) -> EffectKind {
        match self {
            Self::Set(_) => EffectKind::Set,
            Self::Toggle { .. } => EffectKind::Toggle,
            Self::Nothing | Self::Conflict(_) => EffectKind::Other,
        }
    }
}

struct RegisterCell<T>(PhantomData<fn() -> T>);

impl<T: ValueMapper + PartialEq> CellType for RegisterCell<T> {
    type State = T;
    type Effect = Write<T>;

    #[inline]
    fn apply(&self, state: &mut T, effect: Write<T>, _: Duration) -> Result<(), Failure> {
        match effect {
            Write::Set(value) => *state = value,
            Write::Toggle { is_odd: true, flip } => flip(state),
            Write::Toggle { .. } | Write::Nothing => {}
            Write::Conflict(writes) => {
                let [one, other] = *writes;
                return Err(WriteConflict(format!("one task {one} while another {other}")).into());
            }
        }
        Ok(())
    }
}

//! The narrow waist between a model and any driver.
//!
//! Modelers meet this module only to write a cell, a resource or a condition of their own. A driver
//! sees a model through nothing else. What only a driver calls or implements may change with any
//! release, as the engine does; [`CellType`], [`EffectTrait`], [`Resource`] and [`Condition`] will not.
//!
//! | Implemented by | Items | Role |
//! |---|---|---|
//! | model | [`MerlinPlugin`], [`ModelType`] | Lists the directive types and builds the model |
//! | model | [`InputType`], [`OutputType`], [`DirectiveType`] | Schemas, arguments, a task per directive |
//! | model | [`CellType`], [`EffectTrait`] | State, and how effects on it combine |
//! | model | [`Task`], [`Condition`], [`Resource`], [`Recorder`] | Behaviour, waits, derived values, profiles |
//! | model | [`ConstraintType`] | A flight rule, for a [`Checker`](crate::constraints::Checker) to judge |
//! | driver | [`History`] | The results that rules and queries read |
//! | driver | [`Initializer`] | Takes the model's cells, resources, topics and daemons |
//! | driver | [`Scheduler`], [`Querier`] | What a task may do; what anything may read |
//!
//! A driver cannot be generic over a model's types, so each typed trait reaches it inside an
//! object-safe holder that this crate compiles for that type: a cell in a [`Slot`] and a resource
//! in a [`Derivation`].
//!
//! # One exchange
//!
//! 1. The driver gets a [`ModelType`] from [`MerlinPlugin::model_types`]. It turns the plan's
//!    configuration and each directive's arguments into typed values with [`InputType::instantiate`].
//! 2. It calls [`ModelType::instantiate`]. For a counter, the model asks for a
//!    [topic](Initializer::topic), [allocates](Initializer::allocate) a cell that follows it, and
//!    registers the cell as a [resource](Initializer::resource). It keeps the ids.
//! 3. When a directive is due, the driver opens a span, gets a task from [`DirectiveType::task`] and
//!    calls [`Task::step`]. The task [emits](Scheduler::emit) an event on the counter's topic, and
//!    returns [`TaskStatus::Delayed`].
//! 4. Once every task of the round has stepped, the driver merges their effects with
//!    [`EffectTrait::concurrently`], applies the result, and asks each waiting task's [`Condition`]
//!    when it next holds.
//! 5. After the last round of the instant it [settles](Derivation::settle) derived resources and
//!    hands each changed value to its [`Recorder`].
//! 6. When the delay has passed, it steps the task again. The task returns
//!    [`TaskStatus::Completed`] with its computed attributes, and the span ends.
//!
//! The laws that effects must obey are on [`EffectTrait`].

mod algebra;
mod cell;
mod condition;
mod constraint;
mod correction;
mod driver;
mod failures;
mod files;
mod ids;
mod model;
mod profile;
mod resource;
mod slot;
mod strand;
mod task;
pub(crate) mod trail;

pub use crate::value::earlier_names::in_some_spelling;
pub use algebra::Algebra;
pub use cell::{CellType, EffectKind, EffectTrait, Undo};
pub(crate) use condition::holds;
pub use condition::{And, Condition, Not, Or, Window};
pub use constraint::{ConstraintType, EventLog, History, SpanRecord};
pub use correction::Correctable;
pub use driver::{BRIEF_MEMORY, Initializer, Publication, Querier, Scheduler, TaskIdentity};
pub use failures::{WriteConflict, explained, panic_message};
pub(crate) use files::Contents;
pub use files::{DataFile, DataFiles, FileAccess, Fingerprint};
pub use ids::{NodeId, RunId, TopicId};
pub use model::{DirectiveType, InputType, MerlinPlugin, Model, ModelError, ModelType, OutputType};
pub use profile::{
    Chords, Decoder, Linear, NotFinite, ProfileKind, Recorder, ResourceType, Segments, weigh,
};
pub(crate) use profile::{Sampler, Steps, Track};
pub(crate) use resource::Derived;
pub use resource::{Derivation, Expiring, Resource};
pub(crate) use slot::CellSlot;
pub use slot::Slot;
pub use strand::Strand;
pub use task::{BoxTask, Child, Claim, Task, TaskFactory, TaskStatus};
pub use trail::{ForeignFuture, is_framework_file, last_known_line};

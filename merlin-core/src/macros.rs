//! The attribute macros, with their documentation.

/// Makes a struct an activity that plans can ask for. It needs an [`effect_model`].
///
/// The name in plans is the struct's own, or the string that comes first among the options. The
/// doc comment is the description that planners see. Arguments are [`parameter`] fields. Any other
/// field starts from its `Default`, and is left out of plans and results.
///
/// | Option | Meaning |
/// |---|---|
/// | `subsystem = "power"` | The group in which planners find it |
/// | `duration = EXPRESSION` | It lasts exactly this long. The expression may read `self` |
/// | `max_duration = EXPRESSION` | It lasts no longer than this |
/// | `no_effects_on = Mission` | It needs no [`effect_model`], and only lets its declared `duration` pass |
/// | `earlier_names("Old")` | Names that plans and saved states may still use |
/// | `default` | All defaults come from the struct's own `impl Default` |
/// | `rename_all`, `skip_derive` | As for [`auto_value_mapper`] |
///
/// A struct with no required parameter gets `Default`. One with some required and some not gets
/// `with_defaults`, which takes the required ones in order.
///
/// A declared duration covers the activity and all its descendants, and a run in which it proves
/// false halts with a fault. Without `subsystem`, the group is the subsystem that the activity acts
/// on. An activity with `no_effects_on` and no `duration` takes no time.
///
/// A parent can set a field that is not a parameter on its child, but a plan that names such a
/// field is refused. The field's type must still be mapped, so that a saved state can keep it.
///
/// ```
/// use merlin_core::prelude::*;
/// # struct Mission;
///
/// /// Takes one picture.
/// #[activity_type(duration = self.exposure)]
/// struct Snap {
///     #[parameter]
///     target: String,
///     #[parameter(default = 2.seconds())]
///     exposure: Duration,
/// }
///
/// #[effect_model]
/// impl Snap {
///     async fn run(&self, _: &Mission) {
///         delay(self.exposure).await;
///     }
/// }
///
/// assert_eq!(Snap::with_defaults("Phobos".into()).exposure, 2.seconds());
/// ```
pub use merlin_macros::activity_type;
/// Lets a struct or enum stand in plans and results, by implementing
/// [`ValueMapper`](crate::value::ValueMapper).
///
/// Every field is mapped and required. The type also gets `Clone`, `Debug` and `PartialEq`.
/// An enum without data gets `Copy`, `Eq`, `Ord` and `Hash` too. Write your
/// own `#[derive]` below this attribute, where the macro can see it.
///
/// | Option | Meaning |
/// |---|---|
/// | `rename_all = "camelCase"` | The case of a struct's fields or an enum's variants. Also `PascalCase`, `snake_case`, `SCREAMING_SNAKE_CASE`, `kebab-case`, `lowercase` and `UPPERCASE` |
/// | `skip_derive(Debug)` | Traits that you implement by hand |
///
/// A field takes `#[value(..)]` with the `rename`, `earlier_names`, `unit` and `with` of a
/// [`parameter`]. A variant takes the first two.
///
/// Doc comments on fields go into the schema. A field whose type lacks `Debug` or `PartialEq` is
/// shown or compared by its mapped value. `rename_all` keeps a leading underscore, so `_peak_rate`
/// becomes `_peakRate`, and `peakRate` is read as an earlier name. The module
/// [`value`](crate::value) says how each shape of type is written.
///
/// ```
/// use merlin_core::prelude::*;
/// use merlin_core::value::Value;
///
/// #[auto_value_mapper(rename_all = "SCREAMING_SNAKE_CASE")]
/// enum Mode {
///     Off,
///     LowRate,
/// }
///
/// assert_eq!(Value::of(&Mode::LowRate).as_str(), Some("LOW_RATE"));
/// ```
pub use merlin_macros::auto_value_mapper;
/// Makes a struct of [`parameter`] fields the configuration of a model.
///
/// It takes the `default`, `rename_all` and `skip_derive` options of an [`activity_type`]. It can
/// itself be a parameter of a configuration or an activity, and then a plan gives only the fields
/// that it wants to change.
pub use merlin_macros::configuration;
/// Makes a function a flight rule, which `check` and the report hold every simulation to.
///
/// It takes a mission or a subsystem, and the [`Run`](crate::constraints::Run). It returns a
/// [`Verdict`](crate::constraints::Verdict), most often the windows in which the rule holds. Its
/// name is the function's own or the string given, and its doc comment is shown with its violations.
/// With `warning`, as in `#[constraint("PWR-4", warning)]`, a plan that breaks it still passes.
///
/// A subsystem's rule applies to each subsystem of that type, under a name such as
/// `power/never_empty`.
///
/// ```
/// use merlin_core::prelude::*;
/// # struct Mission { charge: Accumulator }
/// # #[mission_model]
/// # impl Mission {
/// #     fn new(model: &mut Builder) -> Self { Self { charge: model.accumulator("charge", 1.0) } }
/// # }
///
/// /// The battery keeps a reserve for safe mode.
/// #[constraint("PWR-3")]
/// fn battery_reserve(mission: &Mission, run: &Run) -> Windows {
///     run.real(mission.charge).at_least(0.3)
/// }
/// ```
pub use merlin_macros::constraint;
/// Says what an [`activity_type`] does, and offers it to the plans of its model.
///
/// It goes on an `impl` block with a method `async fn run(&self, model: &Model)`. The method need
/// not be `async` if it never waits. What it returns becomes the activity's computed attributes. If
/// that is a `Result`, an `Err` halts the simulation.
///
/// Within the block, an unused future or `Result` is an error, which catches a forgotten `.await`.
///
/// The block may hold other methods too. The activity, its model and its computed attributes appear
/// in a trait impl, so a `pub` activity needs the other two to be `pub`.
pub use merlin_macros::effect_model;
/// Makes a type a mission, or a subsystem of missions.
///
/// It goes on an `impl` block with `fn new(model: &mut Builder, config: &Config) -> Self`. The
/// [`configuration`] may be left out, and `new` may return a `Result`.
///
/// A string first among the options replaces the type's name as the name of the model. With
/// `subsystems(power: Power, left: Heater as "Left")`, the model also offers the activities of
/// those fields. The text after `as` goes before their names.
///
/// `clock = |config| MarsClock::new(config.landing, config.longitude)` gives the mission a
/// [clock](crate::clock). It takes any function from the configuration to a `Clock`.
///
/// A subsystem from a library crate brings all its activities, even private ones, in debug and
/// release builds and under link-time optimization.
///
/// All of Merlin's macros refer to `::merlin_core`. A crate that renames that dependency must add
/// `extern crate new_name as merlin_core;` to its root.
pub use merlin_macros::mission_model;
/// Marks a field of an [`activity_type`] or [`configuration`] as something that plans set.
///
/// | Option | Meaning |
/// |---|---|
/// | `default = EXPRESSION` | Its value when left out. A string literal will do for a `String`, `PathBuf` or `Timestamp`. Without a default, the parameter is required |
/// | `default` | The same, from the type's `Default` |
/// | `rename = "type"` | Its name in plans |
/// | `earlier_names("old")` | Names that plans and saved states may still use |
/// | `unit = "W"` | A label for its unit |
/// | `range = 0.0..=100.0` | A validation. It applies to each item of an `Option`, `Vec` or array |
/// | `with = Mapper` | The [`ForeignMapper`](crate::value::ForeignMapper) for its type |
///
/// The field's doc comment is the description that planners see.
///
/// A `range` works on numbers, durations and timestamps. A default date that does not exist is a
/// compile error. If a default panics, the program stops at once and names the parameter.
///
/// Results list an activity's arguments with their defaults, and cannot hold an infinity or a NaN.
/// A directive that leaves a parameter at such a default is refused before the run, so write "no
/// limit" as an `Option`. A configuration's default may be infinite.
///
/// An earlier name works in JSON and CSV plans, configuration files, `--set`, sweeps and saved
/// states. Results use the present names. Giving one argument under two of its names is an error,
/// and so is an earlier name that something else now has. `Simulator::update_names` in
/// `merlin-runtime` puts the present names into a plan.
pub use merlin_macros::parameter;
/// Marks a method within [`validations`] as a check on the arguments.
///
/// With a message, as in `#[validation("too hot")]`, the method returns whether all is well.
/// Without one it returns `Result<(), String>`. `subjects(a, b)` names the parameters concerned.
///
/// The compiler checks that each subject is a parameter. A validation that panics counts as failed,
/// and the others still run.
pub use merlin_macros::validation;
/// Marks the one `impl` block that holds the [`validation`] methods of an [`activity_type`] or
/// [`configuration`].
///
/// The same block may also be marked [`effect_model`].
///
/// ```
/// use merlin_core::parameters::Parameters;
/// use merlin_core::prelude::*;
///
/// #[configuration]
/// struct Band {
///     #[parameter]
///     low: f64,
///     #[parameter]
///     high: f64,
/// }
///
/// #[validations]
/// impl Band {
///     #[validation("low must not exceed high", subjects(low, high))]
///     fn ordered(&self) -> bool {
///         self.low <= self.high
///     }
/// }
///
/// assert_eq!(Band { low: 2.0, high: 1.0 }.validate()[0].subjects, ["low", "high"]);
/// ```
pub use merlin_macros::validations;

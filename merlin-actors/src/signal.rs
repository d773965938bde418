use std::fmt::Debug;

/// An empty type that names a signal and fixes what its samples hold.
///
/// Derive it on a unit struct. The payload is `f64` unless `#[signal(data = ..)]` says otherwise.
/// The derive also implements `Clone`, `Copy` and `Debug`.
///
/// ```
/// use merlin_actors::Signal;
///
/// #[derive(Signal)]
/// struct Torque;
///
/// #[derive(Signal)]
/// #[signal(data = Vec<f64>)]
/// struct Segment<const NUMBER: u8>;
///
/// assert_eq!(Segment::<3>::name(), "Segment<3>");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a signal",
    note = "a signal is a unit struct with `#[derive(Signal)]`"
)]
pub trait Signal: Copy + Debug + Send + Sync + 'static {
    /// What one sample holds.
    type Data: Clone + Default + Send + Sync + 'static;

    /// What logs, flowcharts and errors call the signal.
    fn name() -> String;
}

//! How a program finds its goal functions.

use std::any::{Any, TypeId};
use std::error::Error;
use std::fmt;

use merlin_core::model::MissionModel;
use merlin_core::parameters::{Notice, Parameter, Parameters};
use merlin_core::value::{DecodeError, Value};
use merlin_simulation::Simulator;

use crate::draft::Draft;
use crate::obstacle::{Obstacle, ObstacleKind};
use crate::solver::{Function, Solver};

type Answer = Result<Option<bool>, Obstacle>;

/// Arguments in their own type, and the validations that they fail.
type Instantiated = (Box<dyn Any>, Vec<Notice>);

/// A function that [`goal`](macro@crate::goal) has marked.
#[derive(Clone, Copy, Debug)]
pub struct GoalFunction {
    model: TypeId,
    name: &'static str,
    description: Option<&'static str>,
    parameters: fn() -> Vec<Parameter>,
    instantiate: fn(&Value) -> Result<Instantiated, DecodeError>,
    call: fn(Call<'_>) -> Answer,
}

inventory::collect!(GoalFunction);

impl GoalFunction {
    /// Those for a mission and its subsystems, in the order of their names.
    pub fn all(simulator: &Simulator) -> Vec<Self> {
        let all = inventory::iter::<Self>().filter(|it| simulator.model_type().includes(it.model));
        let mut all = Vec::from_iter(all.copied());
        all.sort_by_key(|function| function.name);
        all
    }

    /// The name by which a goals file calls it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its doc comment.
    pub fn description(&self) -> Option<&'static str> {
        self.description
    }

    /// Its parameters, in the order declared.
    pub fn parameters(&self) -> Vec<Parameter> {
        (self.parameters)()
    }

    #[doc(hidden)]
    pub const fn new<M: MissionModel, P: Parameters>(
        name: &'static str,
        description: Option<&'static str>,
        call: fn(Call<'_>) -> Answer,
    ) -> Self {
        let instantiate = |arguments: &Value| {
            let typed = P::from_arguments(arguments)?;
            let notices = typed.validate();
            Ok((Box::new(typed) as _, notices))
        };
        Self {
            model: TypeId::of::<M>(),
            name,
            description,
            parameters: P::parameters,
            instantiate,
            call,
        }
    }

    /// The function with its arguments, and the validations that those fail.
    pub(crate) fn bind(self, arguments: &Value) -> Result<(Function, Vec<Notice>), DecodeError> {
        let (typed, notices) = (self.instantiate)(arguments)?;
        Ok((
            Box::new(move |solver, leaf| (self.call)(Call { solver, leaf, arguments: &*typed })),
            notices,
        ))
    }
}

/// One call of a goal function, before its types are known.
#[doc(hidden)]
pub struct Call<'a> {
    solver: &'a mut Solver,
    leaf: usize,
    arguments: &'a dyn Any,
}

impl Call<'_> {
    pub fn run<M: MissionModel, P: 'static>(
        self,
        function: impl FnOnce(&mut Draft<'_, M>, &P) -> Answer,
    ) -> Answer {
        let arguments = self.arguments.downcast_ref().expect("a goal is given its own parameters");
        function(&mut Draft::new(self.solver, self.leaf), arguments)
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Call").finish_non_exhaustive()
    }
}

/// What a goal function may return.
///
/// A `bool` says whether it is satisfied. With `()` it is satisfied if the stock goals that it has
/// pursued are. Either may be in a `Result`, whose error takes all its edits back.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not say how a goal has fared",
    note = "return `()`, a `bool` that says whether it is satisfied, or a `Result` of either"
)]
pub trait GoalOutcome {
    /// Whether it says that it is satisfied, if it says, or why it has failed.
    fn into_result(self) -> Result<Option<bool>, Obstacle>;
}

impl GoalOutcome for () {
    fn into_result(self) -> Answer {
        Ok(None)
    }
}

impl GoalOutcome for bool {
    fn into_result(self) -> Answer {
        Ok(Some(self))
    }
}

#[diagnostic::do_not_recommend]
impl<T: GoalOutcome, E: Into<Box<dyn Error>>> GoalOutcome for Result<T, E> {
    fn into_result(self) -> Answer {
        let obstacle = |error: E| match error.into().downcast() {
            Ok(obstacle) => *obstacle,
            Err(other) => ObstacleKind::Goal.because(other),
        };
        self.map_err(obstacle)?.into_result()
    }
}

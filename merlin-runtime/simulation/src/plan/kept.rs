//! A plan as a run and its results keep it.

use std::io;
use std::sync::{Arc, OnceLock};

use super::Plan;
use super::packed::PackedDirectives;

/// A plan that was given away or shared, or a copy of one that was only lent.
#[derive(Clone)]
pub(crate) struct KeptPlan {
    /// It lacks the directives if those are packed.
    frame: Arc<Plan>,
    packed: Option<Arc<(PackedDirectives, OnceLock<Plan>)>>,
}

impl From<Arc<Plan>> for KeptPlan {
    fn from(plan: Arc<Plan>) -> Self {
        Self { frame: plan, packed: None }
    }
}

impl KeptPlan {
    pub(crate) fn copy_of(plan: &Plan) -> Self {
        let packed = (PackedDirectives::new(&plan.directives), OnceLock::new());
        Self { frame: plan.frame().into(), packed: Some(packed.into()) }
    }

    /// The plan, whose directives may be missing.
    pub(crate) fn frame(&self) -> &Plan {
        &self.frame
    }

    /// Changes must come before [`whole`](Self::whole) is first asked for, or else be to a plan that
    /// is not packed.
    pub(crate) fn frame_mut(&mut self) -> &mut Plan {
        Arc::make_mut(&mut self.frame)
    }

    /// The whole plan, without a copy unless it is packed.
    pub(crate) fn shared(&self) -> Arc<Plan> {
        if self.packed.is_some() { self.whole().clone().into() } else { self.frame.clone() }
    }

    pub(crate) fn whole(&self) -> &Plan {
        let Some((packed, whole)) = self.packed.as_deref() else { return &self.frame };
        whole.get_or_init(|| Plan { directives: packed.unpack(), ..self.frame.frame() })
    }

    /// The whole plan, for a file that was meant for `expected`. Any other plan is refused.
    pub(crate) fn whole_for<'a>(&'a self, expected: &'a Plan) -> io::Result<&'a Plan> {
        let has_its_directives = match self.packed.as_deref() {
            Some((packed, _)) => *packed == PackedDirectives::new(&expected.directives),
            None => {
                std::ptr::eq(&*self.frame, expected) || self.frame.directives == expected.directives
            }
        };
        if !has_its_directives
            || (self.frame.start, self.frame.duration) != (expected.start, expected.duration)
        {
            let message = "this is not the plan that was simulated";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        // This spares the unpacking, unless the options have changed the plan.
        Ok(if self.packed.is_some() && *self.frame == expected.frame() {
            expected
        } else {
            self.whole()
        })
    }
}

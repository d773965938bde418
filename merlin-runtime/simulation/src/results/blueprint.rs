//! How results, which may go to any thread, reach their model, which may not.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use merlin_core::protocol::{DataFiles, Model, ModelError, ModelType};
use merlin_core::value::AnyValue;
use merlin_engine::stream::Catalog;
use merlin_engine::{Engine, Schedule, Settings};
use rustc_hash::FxHashMap;

/// What a model was built from. The thread that ran it keeps the model itself for as long as this
/// lives, and any other thread builds its own.
pub(crate) struct Blueprint {
    pub(crate) model_type: Arc<dyn ModelType>,
    configuration: Mutex<Box<dyn AnyValue>>,
    settings: Settings,
    files: DataFiles,
    catalog: Arc<Catalog>,
}

/// A model, with the catalog whose nodes its handles name.
#[derive(Clone)]
pub(crate) struct Built {
    pub(crate) model: Model,
    pub(crate) catalog: Arc<Catalog>,
}

thread_local! {
    /// The weak reference keeps the address from being used again while it is a key here.
    static MODELS: RefCell<FxHashMap<*const Blueprint, (Weak<Blueprint>, Built)>> = RefCell::default();
}

impl Blueprint {
    pub(crate) fn of(
        engine: &Engine,
        configuration: Box<dyn AnyValue>,
        files: DataFiles,
    ) -> Arc<Self> {
        let blueprint = Arc::new(Self {
            model_type: engine.model_type().clone(),
            configuration: configuration.into(),
            settings: engine.settings(),
            files,
            catalog: engine.catalog().clone(),
        });
        blueprint.keep(engine);
        blueprint
    }

    pub(crate) fn configuration(&self) -> MutexGuard<'_, Box<dyn AnyValue>> {
        self.configuration.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The model on this thread.
    pub(crate) fn built(self: &Arc<Self>) -> Result<Built, ModelError> {
        if let Some((_, built)) = MODELS.with_borrow(|all| all.get(&Arc::as_ptr(self)).cloned()) {
            return Ok(built);
        }
        let model_type = self.model_type.clone();
        let engine = Engine::new(
            model_type,
            &**self.configuration(),
            Schedule::default(),
            self.settings,
            &self.files,
        )?;
        if engine.catalog().resources != self.catalog.resources {
            return Err(ModelError::Failed("it now has other resources than in the run".into()));
        }
        Ok(self.keep(&engine))
    }

    fn keep(self: &Arc<Self>, engine: &Engine) -> Built {
        let built = Built { model: engine.model().clone(), catalog: engine.catalog().clone() };
        let orphans = MODELS.with_borrow_mut(|all| {
            // A blueprint that was dropped on another thread could not take its model out.
            let mut orphans = Vec::new();
            if all.len() == all.capacity() {
                orphans.extend(all.extract_if(|_, (owner, _)| owner.strong_count() == 0));
                all.reserve(all.len());
            }
            all.insert(Arc::as_ptr(self), (Arc::downgrade(self), built.clone()));
            orphans
        });
        // Dropping a model runs its code, so that must happen outside the borrow.
        drop(orphans);
        built
    }
}

impl Drop for Blueprint {
    fn drop(&mut self) {
        // This fails only if the thread is ending, and then its models go with it.
        _ = MODELS.try_with(|all| all.borrow_mut().remove(&(&raw const *self)));
    }
}

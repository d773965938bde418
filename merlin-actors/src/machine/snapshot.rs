//! Copying, saving and restoring a persistent network between two steps.

use merlin_core::value::{DecodeError, Encoder, Value, ValueMapper};

use super::Machine;
use crate::layout::Wiring;
use crate::persist::{Codecs, field};

fn codecs(wiring: &Wiring) -> &Codecs {
    wiring.codecs.as_ref().expect("only a persistent network is copied or saved")
}

fn periods(wiring: &Wiring) -> [u64; 2] {
    [wiring.periods.input, wiring.periods.output]
}

/// Between steps, only a bootstrapped link has samples in flight.
fn rings_in_use(wiring: &Wiring) -> std::ops::Range<usize> {
    if wiring.bootstraps { wiring.rings.clone() } else { 0..0 }
}

impl Machine {
    pub(crate) fn duplicate(&self) -> Self {
        let nodes = self.nodes.iter().zip(&self.layout.actors);
        Self {
            layout: self.layout.clone(),
            clock: self.clock,
            nodes: nodes
                .map(|(node, wiring)| {
                    node.with_client((codecs(wiring).client.clone)(node.client()))
                })
                .collect(),
            rings: self.rings.iter().map(|ring| ring.duplicate()).collect(),
            progress: self.progress.clone(),
            step: self.step,
            failure: None,
        }
    }

    /// Each client's state, in the order of the actors.
    pub(crate) fn clients(&self) -> impl Iterator<Item = Value> {
        (0..self.nodes.len()).map(|actor| self.saved_client(actor))
    }

    fn saved_client(&self, actor: usize) -> Value {
        let save = codecs(&self.layout.actors[actor]).client.save;
        Value::build(|out| save(self.nodes[actor].client(), out))
    }

    /// `built` is what [`clients`](Self::clients) gave before the first step. Actors are keyed by
    /// name, so the order in which a model adds them may change.
    pub(crate) fn save(&self, built: &[Value], out: &mut dyn Encoder) {
        out.begin_struct();
        out.field("step");
        self.step.encode(out);
        out.field("base_step");
        self.clock.base.encode(out);
        out.field("actors");
        out.begin_struct();
        for ((wiring, node), built) in self.layout.actors.iter().zip(&self.nodes).zip(built) {
            out.field(&wiring.name);
            out.begin_struct();
            out.field("periods");
            periods(wiring).encode(out);
            out.field("client");
            (codecs(wiring).client.save)(node.client(), out);
            out.field("built");
            built.encode(out);
            out.field("in_flight");
            out.begin_list();
            for (ring, codec) in self.rings[rings_in_use(wiring)].iter().zip(&codecs(wiring).rings)
            {
                (codec.save)(ring.samples(), out);
            }
            out.end_list();
            out.end_struct();
        }
        out.end_struct();
        out.end_struct();
    }

    /// Gives a network that has not run the state that an equal one saved.
    pub(crate) fn restore(&mut self, saved: &Value) -> Result<(), DecodeError> {
        self.step = u64::decode(field(saved, "step")?)?;
        unchanged(
            "its base step has",
            self.clock.base == ValueMapper::decode(field(saved, "base_step")?)?,
        )?;
        let Value::Struct(actors) = field(saved, "actors")? else {
            return Err(DecodeError::expected("actors by name", saved));
        };
        let mut actors: std::collections::BTreeMap<_, _> =
            actors.iter().map(|(name, saved)| (name, saved)).collect();
        let layout = self.layout.clone();
        for (actor, wiring) in layout.actors.iter().enumerate() {
            let saved =
                actors.remove(&wiring.name).ok_or_else(|| DecodeError::new("this actor is new"));
            let restored = saved.and_then(|saved| self.restore_actor(actor, wiring, saved));
            restored.map_err(|error| error.in_field(&wiring.name))?;
        }
        if let Some((name, _)) = actors.pop_first() {
            return Err(DecodeError::new("this actor is gone").in_field(name));
        }
        self.refresh();
        Ok(())
    }

    pub(crate) fn restore_client(
        &mut self,
        actor: usize,
        saved: &Value,
    ) -> Result<(), DecodeError> {
        (codecs(&self.layout.actors[actor]).client.restore)(self.nodes[actor].client_mut(), saved)
    }

    fn restore_actor(
        &mut self,
        actor: usize,
        wiring: &Wiring,
        saved: &Value,
    ) -> Result<(), DecodeError> {
        unchanged(
            "its periods have",
            periods(wiring) == <[u64; 2]>::decode(field(saved, "periods")?)?,
        )?;
        let built = (field(saved, "built")?, &self.saved_client(actor));
        self.restore_client(actor, &revised(field(saved, "client")?, built))?;

        let rings = &mut self.rings[rings_in_use(wiring)];
        let in_flight = Vec::<Value>::decode(field(saved, "in_flight")?)?;
        unchanged("its bootstraps have", rings.len() == in_flight.len())?;
        for ((ring, codec), saved) in rings.iter_mut().zip(&codecs(wiring).rings).zip(&in_flight) {
            let capacity = ring.capacity();
            (codec.restore)(ring.samples_mut(), saved)?;
            unchanged("its bootstraps have", ring.capacity() == capacity)?;
        }
        Ok(())
    }
}

/// A saved client, except that what the run left as it was built, such as a gain, is as it is built
/// now. Otherwise a new configuration would have no effect on it.
fn revised(saved: &Value, (then, now): (&Value, &Value)) -> Value {
    match saved {
        _ if saved == then => now.clone(),
        Value::Struct(fields) if then != now => {
            let revise = |(name, saved): &(String, Value)| {
                let built = then.get(name).zip(now.get(name));
                (name.clone(), built.map_or_else(|| saved.clone(), |built| revised(saved, built)))
            };
            Value::Struct(fields.iter().map(revise).collect())
        }
        _ => saved.clone(),
    }
}

fn unchanged(what: &str, is_same: bool) -> Result<(), DecodeError> {
    if is_same { Ok(()) } else { Err(DecodeError::new(format!("{what} changed"))) }
}

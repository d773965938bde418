//! Follows a resource's inputs down to cells.
//!
//! Only what has a name becomes a factor. The steps of an expression are passed through, and a
//! stock resource's hidden parts, named `resource#part`, count as the resource itself.

use std::any::Any;

use merlin_core::protocol::ResourceType;
use merlin_core::resources::Polynomial;
use merlin_core::value::{AnyValue, Value, ValueMapper};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ledger::{Ledger, Origin, Summed};
use super::{EarlierEffects, Effect, Factor};
use crate::{Culprit, Fault, Results};
use merlin_engine::{Emitted, Engine, Inspected, NodeIndex};

/// What follows the `#` in the names of the stock resources' hidden cells.
const HIDDEN_PARTS: [&str; 5] = ["added", "effects", "network", "setting", "turn"];

struct Walk<'a> {
    engine: &'a mut Engine,
    results: &'a Results,
    ledgers: &'a FxHashMap<NodeIndex, Ledger>,
    recorded: FxHashMap<NodeIndex, &'a ResourceType>,
    cells: FxHashSet<String>,
    factors: Vec<Factor>,
    places: FxHashMap<String, usize>,
}

/// The factors of the resource with this index, where the results end.
pub(super) fn factors(
    engine: &mut Engine,
    results: &Results,
    ledgers: &FxHashMap<NodeIndex, Ledger>,
    resource: usize,
) -> Result<Vec<Factor>, Box<Fault>> {
    let catalog = &results.header.catalog;
    let nodes = catalog.nodes.iter().map(|&node| engine.node_index(node));
    // A node that is recorded twice goes by its first name.
    let recorded = nodes.zip(&catalog.resources).rev().collect();
    let root = engine.node_index(catalog.nodes[resource]);
    let mut walk = Walk {
        cells: engine.cell_names().map(Into::into).collect(),
        engine,
        results,
        ledgers,
        recorded,
        factors: Vec::new(),
        places: FxHashMap::default(),
    };
    let resource = &catalog.resources[resource];
    let inspected = walk.inspect(root)?;
    walk.add(&resource.name, Some(resource), &inspected);
    walk.follow(root)?;
    Ok(walk.factors)
}

impl Walk<'_> {
    fn follow(&mut self, root: NodeIndex) -> Result<(), Box<Fault>> {
        // Each step is a node, the factor that reads it, whether a memory lies above, and the
        // nearest number above that rests on this node alone.
        let mut pending = vec![(root, 0, false, None)];
        let mut terms = FxHashMap::<_, Option<f64>>::default();
        let mut links = Vec::new();
        let (mut met, mut entered) = (FxHashSet::default(), FxHashSet::default());
        let mut linked = FxHashSet::default();
        while let Some((node, reader, remembered, term)) = pending.pop() {
            // What is read in several ways counts as the largest, if all of them are known.
            let known = terms.entry((reader, node)).or_insert(term);
            *known = known.zip(term).map(|(one, other)| one.abs().max(other.abs()));
            if !met.insert((node, reader, remembered)) {
                continue;
            }
            let inspected = self.inspect(node)?;
            let place = self.place(node, &inspected).unwrap_or(reader);
            if place != reader && linked.insert((reader, place)) {
                self.factors[reader].inputs.push(place);
                links.push((reader, node));
            }
            if !entered.insert((node, place, remembered)) {
                continue;
            }
            let first_time = !entered.contains(&(node, place, !remembered));
            if let Some(ledger) = self.ledgers.get(&node) {
                let effects = self.effects(ledger.standing().filter(|_| first_time));
                let past = self.effects(ledger.past().filter(|_| remembered));
                let summed = ledger.summed().filter(|_| first_time);
                let tallies: Vec<_> = summed.map(|(origin, sum)| self.tally(origin, sum)).collect();
                self.factors[place].earlier_effects.extend(tallies);
                self.factors[place].effects.extend(effects);
                self.factors[place].past_effects.extend(past);
            }
            self.factors[place].has_memory |= inspected.has_memory;
            let remembered = remembered || inspected.has_memory;
            let inputs = if remembered { inspected.past_inputs } else { inspected.inputs };
            let is_step_of_one = place == reader && inputs.windows(2).all(|two| two[0] == two[1]);
            let term = self.number(&*inspected.value).or(term).filter(|_| is_step_of_one);
            pending.extend(inputs.into_iter().rev().map(|input| (input, place, remembered, term)));
        }
        for (reader, node) in links {
            self.factors[reader].terms.push(terms[&(reader, node)]);
        }
        Ok(())
    }

    fn number(&self, value: &dyn AnyValue) -> Option<f64> {
        match (value as &dyn Any).downcast_ref::<Polynomial>() {
            Some(course) => Some(course.at(*self.results.window().end())),
            None => Value::of(value).as_f64(),
        }
    }

    fn inspect(&mut self, node: NodeIndex) -> Result<Inspected, Box<Fault>> {
        self.engine.inspect(node, *self.results.window().end())
    }

    /// The factor that a node is, or is a part of, if it has a name.
    fn place(&mut self, node: NodeIndex, inspected: &Inspected) -> Option<usize> {
        let resource = self.recorded.get(&node).copied();
        let name = match resource {
            Some(resource) => &resource.name,
            None => self.owner(inspected.name.as_ref()?),
        };
        let known = self.places.get(name).copied();
        Some(known.unwrap_or_else(|| self.add(name, resource, inspected)))
    }

    /// The stock resource of which a cell is a hidden part, or else the cell itself.
    fn owner<'n>(&self, name: &'n str) -> &'n str {
        match name.rsplit_once('#') {
            // No resource whose hidden part is read by others is a cell as well.
            Some((owner, part)) if HIDDEN_PARTS.contains(&part) && !self.cells.contains(owner) => {
                owner
            }
            _ => name,
        }
    }

    fn add(&mut self, name: &str, resource: Option<&ResourceType>, inspected: &Inspected) -> usize {
        let time = *self.results.window().end();
        // A hidden part may be met before the resource that it belongs to, or without it.
        let profile = resource.is_none().then(|| self.results.profile(name)).flatten();
        let state = Value::of(&*inspected.value);
        // The memory of an integral holds its course among other things.
        let held = state.get("course").and_then(|course| Polynomial::decode(course).ok());
        let course = (&*inspected.value as &dyn Any).downcast_ref().or(held.as_ref());
        let (value, rate) = match (profile, course) {
            (Some(profile), _) => (profile.at(time).unwrap_or_default(), None),
            (_, Some(course)) => (Value::Real(course.at(time)), Some(course.rate_at(time))),
            _ => (state, None),
        };
        let resource = resource.or(profile.map(|profile| profile.resource()));
        self.places.insert(name.into(), self.factors.len());
        self.factors.push(Factor {
            name: name.into(),
            value,
            rate,
            schema: resource.map(|resource| resource.schema.clone()),
            has_memory: false,
            inputs: Vec::new(),
            terms: Vec::new(),
            saved: None,
            earlier_effects: Vec::new(),
            effects: Vec::new(),
            past_effects: Vec::new(),
        });
        self.factors.len() - 1
    }

    fn activity_type(&self, place: u32) -> String {
        self.results.header.catalog.activities[place as usize].name.clone()
    }

    fn tally(&self, origin: &Origin, sum: &Summed) -> EarlierEffects {
        EarlierEffects {
            count: sum.count,
            total: sum.total.value(),
            until: self.results.date(sum.until),
            mission_time: self.results.header.mission_time(sum.until),
            daemon: origin.daemon.map(|daemon| self.engine.daemon_name(daemon).into()),
            activity: origin.activity.map(|place| self.activity_type(place)),
            source: origin.source.into(),
        }
    }

    fn effects<'e>(&self, emitted: impl Iterator<Item = &'e Emitted>) -> Vec<Effect> {
        let effect = |emitted: &Emitted| {
            let mut by = Culprit::default();
            by.directive = emitted.directive;
            by.daemon = emitted.daemon.map(|daemon| self.engine.daemon_name(daemon).into());
            by.activities =
                emitted.activities.iter().rev().map(|&it| self.activity_type(it)).collect();
            by.source = Some(emitted.source.into());
            let date = self.results.date(emitted.time);
            let mission_time = self.results.header.mission_time(emitted.time);
            Effect { date, mission_time, change: emitted.change.clone(), kind: emitted.kind, by }
        };
        emitted.map(effect).collect()
    }
}

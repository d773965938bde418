//! From the form in which problems were put to Aerie to a goals file.

use merlin_core::time::Duration;
use serde_json::{Map, Value, json};

/// The types whose `duration` Aerie may choose.
const CONTROLLABLE: [&str; 2] = ["Observe", "Pass"];

pub(crate) fn file(conditions: &[Value], goals: &[Value]) -> Value {
    let conditions = conditions.iter().map(|it| match &it["mutex"] {
        Value::Null => json!({ "activities": it["types"], "only_when": windows(&it["only_when"]) }),
        sides => json!({ "activities": sides[0], "apart_from": sides[1] }),
    });
    let goals = goals.iter().enumerate().map(|(place, it)| {
        let mut named = goal(it);
        named["name"] = format!("goal {place}").into();
        named
    });
    json!({ "version": 1, "conditions": Value::from_iter(conditions), "goals": Value::from_iter(goals) })
}

/// The setting that gives the imager a flight rule.
pub(crate) fn limit(rule: &Value) -> Result<String, String> {
    match (rule["resource"].as_str(), &rule["at_least"], &rule["at_most"]) {
        (Some("energy"), least @ Value::Number(_), _) => Ok(format!("least_energy={least}")),
        (Some("stored"), _, most @ Value::Number(_)) => Ok(format!("most_stored={most}")),
        _ => Err(format!("the imager has no such rule as {rule}")),
    }
}

fn goal(given: &Value) -> Value {
    let mut goal = match given["kind"].as_str().unwrap_or_default() {
        "recurrence" => {
            let most = given["max_gap_us"].as_i64().unwrap_or_default();
            let first = given["previous_start_us"].as_i64().unwrap_or(-most) + most;
            json!({ "every": [time(&given["min_gap_us"]), time(&most.into())], "first": time(&first.max(0).into()) })
        }
        "coexistence" => json!({
            "for_each": match &given["for_each"]["windows"] {
                Value::Null => given["for_each"].clone(),
                source => json!({ "window": windows(source) }),
            },
            "starts": points(given, "starts"),
            "ends": points(given, "ends"),
            "anchor": given["anchor"],
        }),
        "cardinality" => json!({ "count": given["count"], "total": time(&given["total_us"]) }),
        "all" => json!({ "all_of": each(&given["goals"], goal) }),
        "any" => json!({ "any_of": each(&given["goals"], goal) }),
        "requests" => json!({ "requests": each(&given["requests"], |it| {
            json!({ "place": it["activity"], "within": each(&it["within"], time), "value": it["value"] })
        })}),
        _ => {
            json!({ "function": given["procedure"]["name"], "arguments": { "count": given["procedure"]["count"] } })
        }
    };
    if given["activity"].is_object() {
        let has_both_ends = !goal["starts"].is_null() && !goal["ends"].is_null();
        goal["place"] = activity(&given["activity"], has_both_ends || !goal["total"].is_null());
        goal["existing"] = given["finder"].clone();
    }
    goal["during"] = given.get("apply_when").map_or(Value::Null, windows);
    goal["all_or_nothing"] = given["rollback"].clone();
    goal
}

fn activity(given: &Value, may_stretch: bool) -> Value {
    let (mut written, mut derived) = (Map::new(), Map::new());
    for (name, value) in given["arguments"].as_object().into_iter().flatten() {
        match value {
            Value::Object(form) if form.contains_key("resource") => {
                derived.insert(name.clone(), value.clone())
            }
            Value::Object(form) if form.contains_key("argument") => {
                derived.insert(name.clone(), json!({ "source": form["argument"] }))
            }
            Value::Object(_) => derived.insert(name.clone(), json!({ "length": "source" })),
            literal => written.insert(name.clone(), literal.clone()),
        };
    }
    if may_stretch
        && CONTROLLABLE.iter().any(|it| given["type"] == *it)
        && !written.contains_key("duration")
    {
        derived.entry("duration").or_insert(json!({ "length": "needed" }));
    }
    json!({ "type": given["type"], "arguments": written, "arguments_from": derived })
}

fn points(goal: &Value, edge: &str) -> Value {
    let point = |it: &Value| {
        let offset = Duration::from_micros(it["offset_us"].as_i64().unwrap_or_default());
        let sign = if offset < Duration::ZERO { '-' } else { '+' };
        format!("{} {sign} {:#}", it["from"].as_str().unwrap_or_default(), offset.abs()).into()
    };
    match (goal.get(format!("{edge}_at")), goal.get(format!("{edge}_within"))) {
        (Some(at), _) => point(at),
        (_, range) => range.map_or(Value::Null, |range| each(range, point)),
    }
}

fn windows(given: &Value) -> Value {
    let only = given
        .as_object()
        .and_then(|form| form.iter().next())
        .filter(|_| given.get("resource").is_none());
    match only.map(|(key, value)| (key.as_str(), value)) {
        Some(("intervals", all)) => json!({ "between": each(all, |it| each(it, time)) }),
        Some(("during", types)) => json!({ "running": types }),
        Some(("not", inner)) => json!({ "not": windows(inner) }),
        Some((key, parts)) => json!({ key: each(parts, windows) }),
        None => given.clone(),
    }
}

fn time(micros: &Value) -> Value {
    micros.as_i64().map(|micros| format!("{:#}", Duration::from_micros(micros))).into()
}

fn each(list: &Value, translate: impl Fn(&Value) -> Value) -> Value {
    list.as_array().into_iter().flatten().map(translate).collect()
}

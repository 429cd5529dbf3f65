//! The cases that the page's script must pass too.

use gsmax_edits::{Edits, Error, Item, Layout, Located, Quarters};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

const MODEL: &str = "ours";

fn typed<T: DeserializeOwned>(value: &Value) -> T {
    serde_json::from_value(value.clone()).unwrap()
}

fn located(all: &Value, id: &str) -> Located {
    let own = &all["items"][id];
    let item = Item::new(id, typed(&own["mark"]));
    Located { item, neuron: typed(&own["neuron"]), quarter: typed(&own["quarter"]) }
}

/// Every step goes through the file, which must lose nothing.
fn outcome(all: &Value, case: &Value) -> Result<Edits, Error> {
    let layout = Layout::new(typed::<Vec<usize>>(&all["classes"]), &[]);
    let file = case.get("file").map_or(r#"{"names": []}"#.into(), Value::to_string);
    let mut edits = Edits::parse(&file, Some(MODEL), layout.clone())?;
    for step in case["steps"].as_array().into_iter().flatten() {
        let item = || located(all, step[1].as_str().unwrap());
        match step[0].as_str().unwrap() {
            "rename" => edits.rename(typed(&step[1]), step[2].as_str().unwrap())?,
            "merge" => edits.merge(&typed::<Vec<_>>(&step[1]))?,
            "split" => edits.split(typed(&step[1]), &typed::<Vec<Quarters>>(&all["neurons"]))?,
            "move" => edits.move_item(&item(), typed(&step[2]))?,
            "keep" => edits.keep(&item()),
            "undecide" => edits.undecide(&item()),
            other => panic!("{other} is no step"),
        }
        assert_eq!(Edits::parse(&edits.to_json(MODEL), None, layout.clone()).as_ref(), Ok(&edits));
    }
    Ok(edits)
}

#[test]
fn every_case_holds() {
    let all: Value = include_str!("cases.json").parse().unwrap();
    for case in all["cases"].as_array().unwrap() {
        let (name, outcome) = (&case["name"], outcome(&all, case));
        if let Some(words) = case["error"].as_str() {
            let error = outcome.unwrap_err().to_string();
            assert!(error.contains(words), "{name}: {error}");
            continue;
        }
        let edits = outcome.unwrap();
        if let Some(expected) = case.get("subclasses") {
            let names = edits.subclasses().map(|it| (it.number.to_string(), it.name.clone()));
            assert_eq!(&Value::from_iter(names), expected, "{name}");
        }
        for (id, expected) in case["places"].as_object().into_iter().flatten() {
            assert_eq!(expected, edits.subclass_of(&located(&all, id)), "{name}");
        }
        if let Some(mut expected) = case.get("saved").cloned() {
            (expected["version"], expected["model"]) = (json!(3), json!(MODEL));
            assert_eq!(edits.to_json(MODEL).parse::<Value>().unwrap(), expected, "{name}");
        }
    }
}

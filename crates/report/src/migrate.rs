//! Brings the `report.json` of earlier releases up to date. Nothing else knows their forms.

use std::collections::{HashMap, HashSet};

use gsmax_data::unguarded;
use serde::Deserialize;
use serde_json::{Result, Value, json};

use crate::contents::{Contents, FOREIGN, Listed, MAX_LISTED};
use crate::describe::IN_A_NAME;

#[derive(Deserialize)]
struct Shown {
    name: String,
    neuron: u32,
    predicted: usize,
    confidence: f32,
    ground: f32,
    picture: Option<String>,
    text: Option<String>,
}

/// A row of `assignments.csv`.
#[derive(Deserialize)]
struct Row {
    item: String,
    label: String,
    predicted: String,
    subclass: u32,
    confidence: f32,
    ground: f32,
}

/// It had a gallery of a few items, the first 60 suspects, and no parts.
pub(crate) fn from_1(mut old: Value, assignments: Option<String>) -> Result<Contents> {
    let (mut firsts, mut classes, mut owners) = (Vec::new(), HashMap::new(), Vec::new());
    for (at, class) in old["classes"].as_array_mut().into_iter().flatten().enumerate() {
        firsts.push(owners.len() as u32);
        classes.insert(String::deserialize(&class["name"])?, at);
        for neuron in
            class["neurons"].as_array_mut().into_iter().flatten().filter(|it| it.is_object())
        {
            (neuron["parts"], neuron["number"]) =
                (json!([[neuron["items"], neuron["errors"]]]), json!(owners.len()));
            owners.push(at);
        }
    }
    let mut shown = Vec::<Shown>::deserialize(&old["gallery"])?;
    let known: HashSet<_> = shown.iter().map(|it| it.name.clone()).collect();
    let table = csv::Reader::from_reader(assignments.as_deref().unwrap_or_default().as_bytes());
    let rest = table.into_deserialize::<Row>().flatten().filter_map(|row| {
        let (name, predicted) =
            (unguarded(&row.item).to_owned(), *classes.get(unguarded(&row.predicted))?);
        let is_wanted = !row.label.is_empty()
            && !known.contains(&name)
            && (row.subclass as usize) < owners.len();
        let Row { subclass: neuron, confidence, ground, .. } = row;
        is_wanted.then_some(Shown {
            name,
            neuron,
            predicted,
            confidence,
            ground,
            picture: None,
            text: None,
        })
    });
    shown.extend(rest.take(MAX_LISTED));

    let mut listed = Listed::default();
    let is_misread = |it: &Shown| owners.get(it.neuron as usize) != Some(&it.predicted);
    for item in &shown {
        let free =
            firsts.get(item.predicted).copied().filter(|_| is_misread(item)).unwrap_or(item.neuron);
        listed.push(item.name.clone(), 0, [item.neuron, 0, free], [item.confidence, item.ground]);
    }
    listed.pictures = shown.iter().map_while(|it| it.picture.clone()).collect();
    listed.texts = shown.iter().map_while(|it| it.text.clone()).collect();
    let mut suspects: Vec<_> = (0..shown.len())
        .filter(|&at| is_misread(&shown[at]) || shown[at].ground > FOREIGN)
        .collect();
    suspects.sort_by(|&a, &b| shown[b].ground.total_cmp(&shown[a].ground));
    (old["listed"], old["suspects"]) = (json!(listed), json!(suspects));
    serde_json::from_value(old)
}

/// A search's accuracy was on the items that it had fitted, and halves had no suggested names.
pub(crate) fn from_2(mut contents: Contents) -> Contents {
    if contents.kind == "item" || contents.split == "training" {
        contents.coarse_accuracy = None;
    }
    contents.listed.cut_texts = contents.listed.texts.iter().filter(|it| it.ends_with('…')).count();
    for class in &mut contents.classes {
        class.doubt =
            class.doubt.take().map(|it| it.replace("other seeds", "repeats of the search"));
        for neuron in &mut class.neurons {
            let name = |words: &Vec<String>| words[..words.len().min(IN_A_NAME)].join(", ");
            neuron.names = neuron.words.iter().map(name).collect();
        }
    }
    contents
}

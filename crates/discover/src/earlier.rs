//! The run that a search goes on from.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use gsmax_analysis::{Placement, Rows};
use gsmax_core::Device;
use gsmax_data::{Content, Items, Numbering};
use gsmax_edits::{Edits, Item};
use gsmax_encode::{Input, features};
use gsmax_observe::{Event, Observer};
use gsmax_run::{Model, Placed, edits_of, files, read_report};
use gsmax_search::{Growth, Layer, Subclasses};

use crate::discovery::Encoded;
use crate::{Changes, Error, Result, input};

pub(crate) struct Earlier {
    run: PathBuf,
    pub model: Model,
    layer: Layer,
    stability: Vec<f32>,
    pub names: Edits,
    pub placed: Placed,
}

impl Earlier {
    /// Opens a run, with any other `names` than its own.
    pub fn open(run: &Path, names: Option<&Path>) -> Result<Self> {
        let (model, id) = Model::open(run)?;
        let damaged = |cause| gsmax_run::Error::damaged(&run.join(files::MODEL), cause);
        let layer = model
            .searched_layer()
            .map_err(damaged)?
            .ok_or_else(|| Error::NotASearch(run.into()))?;
        let names = edits_of(run, names, &id.0, model.layout())?;
        let (placed, mut stability) =
            (Placed::open(run, &model.classes, &names)?, read_report(run)?.stability());
        stability.resize(layer.groups().width(), 0.0);
        Ok(Self { run: run.into(), model, layer, stability, names, placed })
    }

    /// Encodes the items as it did. If none has a label, each gets the class that it predicts.
    pub fn encode(
        &self,
        device: &Device,
        items: &mut Items,
        observer: &dyn Observer,
    ) -> Result<Encoded> {
        let stored = self.model.encoder.as_ref();
        let encoder =
            stored.map(|it| gsmax_encode::restore(device, it, &self.model.tensors)).transpose()?;
        input::require(
            &self.run,
            items,
            encoder.as_ref().map_or(Input::Vectors(self.layer.width()), |it| it.input()),
        )?;
        let encoded = match (encoder, items.content()) {
            (Some(mut encoder), _) => {
                let features = features(&mut *encoder, items, observer)?;
                Encoded::by(encoder, features)
            }
            (None, Content::Vectors { values, width }) => Encoded::given(values.clone(), *width),
            (None, _) => unreachable!("they are embeddings, and a search has loaded them"),
        };
        if items.labels().is_blank() {
            let placements = self
                .layer
                .place(Rows::new(&encoded.features, encoded.width)?, &vec![None; items.len()])?;
            let class = |(item, &placed): (usize, &Placement)| {
                let edited = self.names.apply(placed, items.ids().cell(item), || items.mark(item));
                &self.model.classes[self.names.class_of(edited.subclass)]
            };
            items.label_as_predicted(placements.iter().enumerate().map(class).collect());
            observer.on(Event::Choice(&format!("labels {}", items.labelling())));
        }
        Ok(encoded)
    }

    /// Its classes, and then those that are new.
    pub fn classes(&self, items: &Items) -> Numbering {
        let known = Numbering::among(items.labels(), &self.model.classes);
        let unknown: Vec<_> = (0..items.len()).filter(|&item| known.id(item).is_none()).collect();
        let added = Numbering::new(&items.labels().select(&unknown));
        Numbering::among(items.labels(), &[&self.model.classes, added.names()].concat())
    }

    /// For each item, its place in the earlier run if it has one: by its content, or by an id that
    /// the user gave. The first release kept only ids.
    pub fn places(&self, items: &Items, marks: &[u32]) -> Vec<Option<usize>> {
        let Placed { ids, marks: old, .. } = &self.placed;
        let by_id: HashMap<_, _> = ids.iter().zip(0..).collect();
        let by_mark: HashMap<_, _> = old.iter().copied().zip(0..).filter(|it| it.0 != 0).collect();
        let place = |item: usize| {
            let same = by_id
                .get(items.ids().cell(item))
                .filter(|&&it: &&usize| [0, marks[item]].contains(&old[it]));
            same.or(by_mark.get(&marks[item])).copied()
        };
        (0..items.len()).map(place).collect()
    }

    /// Its layer with neurons for what is new. The rows are those of the labelled items.
    pub fn grown(
        &self,
        (rows, fresh): (Rows, &Subclasses),
        classes: &Numbering,
        places: &[Option<usize>],
        seed: u64,
    ) -> Result<Subclasses> {
        let labels = classes.labels();
        let growth = Growth {
            layer: &self.layer,
            stability: &self.stability,
            numbers: self.names.layout().numbers(),
            next_number: self.names.next_number(),
            labels: labels.ids(),
            is_new: &Vec::from_iter(
                classes.labelled().into_iter().map(|item| places[item].is_none()),
            ),
            seed,
        };
        Ok(growth.run(rows, fresh)?)
    }

    /// Its edits, for the grown layer and today's items. Its new sub-classes take their `suggested` names.
    pub fn edits(&self, suggested: &Edits, today: &Placed) -> Result<Edits> {
        let [old, new] =
            [&self.placed, today].map(|it| HashMap::<_, _>::from_iter(it.ids.iter().zip(0..)));
        let by_mark: HashMap<_, _> = today.marks.iter().copied().zip(0..).collect();
        let names = self.names.carried(suggested.layout().clone(), |item: &Item| {
            // An edit without a checksum is about the item that had its id in the earlier run.
            let earlier = old.get(&*item.id).and_then(|&row| self.placed.item(row).checksum);
            let same = new.get(&*item.id).map(|&row| today.item(row));
            let Some(mark) = item.checksum.or(earlier) else { return same.unwrap_or(item.clone()) };
            // Of several copies, the one that has kept its id is meant.
            let found = same.filter(|it| it.checksum == Some(mark));
            let found = found.or_else(|| by_mark.get(&mark).map(|&row| today.item(row)));
            found.unwrap_or_else(|| Item::new(&item.id, mark))
        });
        let mut names = names.map_err(|cause| gsmax_run::Error::Edits {
            path: self.run.join(files::EDITS),
            cause,
        })?;
        names.suggest_from(self.names.next_number(), suggested);
        Ok(names)
    }

    /// `placements` are today's, as edited.
    pub fn changes(
        &self,
        placements: &[Placement],
        places: &[Option<usize>],
        names: &Edits,
        classes: &[String],
    ) -> Changes {
        let old = || {
            placements.iter().zip(places).filter_map(|(now, place)| Some((now.subclass, (*place)?)))
        };
        let used: HashSet<_> = placements.iter().map(|it| it.subclass).collect();
        let those = |test: &dyn Fn(u32) -> bool| {
            names
                .subclasses()
                .filter(|it| test(it.number))
                .map(|it| (it.number, classes[it.class].clone()))
                .collect()
        };
        let first_new = self.names.next_number();
        Changes {
            old_items: old().count(),
            moved_items: old()
                .filter(|&(now, place)| self.placed.edited(place, &self.names).subclass != now)
                .count(),
            new_items: places.len() - old().count(),
            gone_items: self.placed.ids.len() - old().map(|it| it.1).collect::<HashSet<_>>().len(),
            added: those(&|number| number >= first_new),
            empty: those(&|number| !used.contains(&number)),
        }
    }
}

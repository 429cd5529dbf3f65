//! From items to their sub-classes.

use std::time::Instant;

use gsmax_analysis::Rows;
use gsmax_core::Device;
use gsmax_data::{Content, Items, Labelling, Numbering, TextRules};
use gsmax_edits::Tree;
use gsmax_encode::{Encoder, Scaler, features};
use gsmax_observe::{Event, Observer};
use gsmax_report::Describer;
use gsmax_run::Placed;
use gsmax_search::Untuned;
use rayon::prelude::*;

use crate::discovery::Encoded;
use crate::examples::Examples;
use crate::intake::Intake;
use crate::naming::Naming;
use crate::own_network::Place;
use crate::record::Record;
use crate::subclass::Listing;
use crate::{Discover, Discovery, Findings, Result, accuracy, input, novelty, slices, tuning};

impl Discover {
    /// Finds the sub-classes among `items`. Pictures and texts go through the
    /// [backbone](Self::backbone) on `device`, measurements are scaled, and embeddings are searched as
    /// they are.
    pub fn search(
        &self,
        device: &Device,
        items: Items,
        observer: &dyn Observer,
    ) -> Result<Discovery> {
        let record = &Record::new(observer);
        let intake = self.intake(items, Instant::now(), record)?;
        self.resolved(&intake.items, record)?.search_resolved(device, intake, None, record)
    }

    /// As [`search`](Self::search), in the features that an encoder of your own gives the items.
    pub fn search_with(
        &self,
        device: &Device,
        mut encoder: Box<dyn Encoder>,
        mut items: Items,
        observer: &dyn Observer,
    ) -> Result<Discovery> {
        if self.from.is_some() {
            return Err(crate::Error::Setting {
                name: "from_run",
                cause: "does not apply to an encoder of your own".into(),
            });
        }
        items.use_text_rules(TextRules::verbatim());
        let record = &Record::new(observer);
        let mut intake = self.accounted(items.loaded()?, Instant::now(), record)?;
        let settings = self.without_backbone(&intake.items)?;
        let features = features(&mut *encoder, &mut intake.items, record)?;
        settings.search_features(device, intake, Encoded::by(encoder, features), record)
    }

    /// A network of the search's own trains at `place`, or else in memory.
    pub(crate) fn search_resolved(
        self,
        device: &Device,
        mut intake: Intake,
        place: Option<Place>,
        record: &Record,
    ) -> Result<Discovery> {
        let items = &mut intake.items;
        let encoded = match (&intake.earlier, items.content()) {
            (Some(earlier), _) => earlier.encode(device, items, record)?,
            (None, Content::Vectors { values, width }) => Encoded::given(values.clone(), *width),
            (None, _) if self.trains() => self.train_network(device, items, place, record)?,
            (None, content) => {
                let mut encoder = match content {
                    Content::Measurements(_) => Box::new(Scaler::fit(items)?),
                    _ => self.pretrained(device, items, record)?,
                };
                let first = self.tuned(device, &mut *encoder, items, record)?;
                let features = features(&mut *encoder, items, record)?;
                Encoded { first, ..Encoded::by(encoder, features) }
            }
        };
        self.search_features(device, intake, encoded, record)
    }

    fn search_features(
        self,
        device: &Device,
        Intake { items, listed, started, earlier }: Intake,
        mut encoded: Encoded,
        observer: &Record,
    ) -> Result<Discovery> {
        let images_per_second = items.len() as f64 / started.elapsed().as_secs_f64();
        observer.on(Event::Note("searching for sub-classes"));
        let (feature_names, mut encoder) = (encoded.feature_names(&items), encoded.encoder.take());
        let mut classes = Numbering::new(items.labels());
        let (labelled, rest): (Vec<_>, Vec<_>) =
            (0..items.len()).partition(|&it| classes.id(it).is_some());
        let (searched, others) = (encoded.rows(&labelled), encoded.rows(&rest));
        let rows = Rows::new(&searched, encoded.width)?;
        let search =
            encoded.counts.iter().fold(self.searcher(&classes)?, |it, counts| it.counts(counts));
        let examples = Examples::among(&items);
        let search = search.examples(examples.at(|item| labelled.partition_point(|&it| it < item)));
        let ids = classes.labels().ids().to_vec();
        let (mut found, coarse_accuracy) = match &encoded.first {
            Some(first) => {
                let places = tuning::places(first, &items, &labelled)?;
                let untuned = Untuned { found: &first.found, rows: &places };
                let accuracy = tuning::untuned_accuracy(first, &places, &ids, self.seed)?;
                (search.run_tuned(device, rows, &ids, untuned, observer)?, accuracy)
            }
            None => {
                let accuracy = accuracy::by_neighbours(rows, &ids, self.seed)?;
                (search.run_observed(device, rows, &ids, observer)?, accuracy)
            }
        };
        let marks: Vec<_> =
            (0..items.len()).into_par_iter().map(|item| input::mark(&items, item)).collect();
        let earlier = earlier.map(|it| (it.places(&items, &marks), it));
        if let Some((places, earlier)) = &earlier {
            classes = earlier.classes(&items);
            found = earlier.grown((rows, &found), &classes, places, self.seed)?;
        }
        let placed =
            found.layer.place(Rows::new(&others, encoded.width)?, &vec![None; rest.len()])?;

        let mut sources = [placed.iter(), found.placements.iter()];
        let next = |item| sources[usize::from(classes.id(item).is_some())].next().copied();
        let placed = Placed {
            placements: (0..items.len()).filter_map(next).collect(),
            ids: items.ids().clone(),
            are_labelled: (0..items.len())
                .map(|item| {
                    classes.id(item).is_some() && *items.labelling() != Labelling::Predicted
                })
                .collect(),
            marks,
        };

        let (labels, guesses) = (classes.labels(), slices::guesses(&items, &classes));
        let chances: Vec<_> = labelled.iter().map(|&item| items.chance(item)).collect();
        let failures =
            || slices::find((rows, &found), &labels, &guesses, &chances, self.seed, observer);
        let (mut classifier, regions) =
            (!items.predictions().is_blank()).then(failures).transpose()?.unzip();
        let slices = classifier.as_mut().map_or(&mut [][..], |it| &mut it.slices);

        let naming = Naming::new(&found, &classes, rows);
        let mut describer = if self.describes() {
            let likeness = self.likeness(device, &items, &classes, &found, slices, observer)?;
            Some(Describer::of_pictures(likeness, &labels, &found.placements))
        } else {
            naming.describer(&items)
        };
        if let Some(describer) = &mut describer {
            if let Some(encoder) = &mut encoder {
                naming.teach(describer, &mut **encoder, rows, slices)?;
            }
            naming.name_slices(describer, slices);
        }
        let tree = Tree { forks: naming.forks(describer.as_ref()), groups: self.groups };
        let mut suggested = naming.suggestions(describer.as_ref());
        examples.apply(&found, &placed, &mut suggested, observer)?;
        let (novelty, foreign) = novelty::fit(
            &found,
            rows,
            &encoded,
            &items,
            &labelled,
            earlier.as_ref().map(|it| &it.1),
        )?;
        let names = match &earlier {
            Some((_, earlier)) => earlier.edits(&suggested, &placed)?,
            None => suggested,
        };
        let placements: Vec<_> = (0..items.len()).map(|item| placed.edited(item, &names)).collect();
        let earlier_columns =
            earlier.as_ref().map(|it| it.1.model.columns.clone()).unwrap_or_default();
        let listing = Listing {
            items: &items,
            classes: &classes,
            placements: &placements,
            edits: &names,
            stability: &found.stability,
            describer: describer.as_ref(),
        };
        let mut findings = Findings {
            device: device.name(),
            images_per_second,
            coarse_accuracy,
            held_out: encoded.held_out,
            skipped: listed - items.len(),
            classifier,
            can_be_described: matches!(items.content(), Content::Pictures(_)) && !self.describes(),
            changes: earlier
                .map(|(places, it)| it.changes(&placements, &places, &names, classes.names())),
            ..Findings::new(&found, &listing, rows, &feature_names, self.seed)?
        };
        findings.add_groups(&tree, &names, observer);
        findings.take_lines(observer.lines());
        drop((searched, others));
        Ok(Discovery {
            findings,
            items,
            classes,
            placements,
            names,
            settings: self,
            encoded: Encoded { encoder, ..encoded },
            found,
            describer,
            earlier_columns,
            placed,
            tree,
            novelty,
            foreign,
            regions,
        })
    }
}

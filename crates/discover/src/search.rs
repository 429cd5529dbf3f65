//! From items to their sub-classes.

use std::time::Instant;

use gsmax_analysis::{Placement, Rows};
use gsmax_core::Device;
use gsmax_data::{Content, Items, Numbering};
use gsmax_encode::{Encoder, features};
use gsmax_observe::{Event, Observer};
use gsmax_report::{Layout, Names, Words};
use gsmax_run::Placed;
use gsmax_search::Subclasses;
use rayon::prelude::*;

use crate::discovery::Encoded;
use crate::earlier::Earlier;
use crate::own_network::Place;
use crate::{Discover, Discovery, Findings, Result, input, slices};

/// Words are taken from so much of a text, and so many of them make a name.
const CHARACTERS: usize = 2000;
const NAME_WORDS: usize = 3;

impl Discover {
    /// Finds the sub-classes among `items`. Pictures and texts go through the
    /// [backbone](Self::backbone) on `device`, and embeddings are searched as they are.
    pub fn search(
        &self,
        device: &Device,
        items: Items,
        observer: &dyn Observer,
    ) -> Result<Discovery> {
        let mut items = input::labelled(items)?.loaded()?;
        self.join_predictions(&mut items, observer)?;
        self.resolved(&items)?.search_resolved(device, items, None, Instant::now(), observer)
    }

    /// As [`search`](Self::search), in the features that an encoder of your own gives the items.
    pub fn search_with(
        &self,
        device: &Device,
        mut encoder: Box<dyn Encoder>,
        items: Items,
        observer: &dyn Observer,
    ) -> Result<Discovery> {
        let mut items = input::labelled(items)?;
        self.join_predictions(&mut items, observer)?;
        if self.from.is_some() {
            return Err(crate::Error::Setting {
                name: "from_run",
                cause: "does not apply to an encoder of your own".into(),
            });
        }
        let (settings, start) = (self.without_backbone(&items)?, (Instant::now(), items.len()));
        let features = features(&mut *encoder, &mut items, observer)?;
        settings.search_features(
            device,
            items,
            (None, Encoded::by(encoder, features)),
            start,
            observer,
        )
    }

    /// A network of the search's own trains at `place`, or else in memory.
    pub(crate) fn search_resolved(
        self,
        device: &Device,
        mut items: Items,
        place: Option<Place>,
        started: Instant,
        observer: &dyn Observer,
    ) -> Result<Discovery> {
        let start = (started, items.len());
        if let Some(run) = &self.from {
            let (earlier, encoded) =
                Earlier::open((run, self.names.as_deref()), device, &mut items, observer)?;
            return self.search_features(device, items, (Some(earlier), encoded), start, observer);
        }
        let encoded = if let Content::Vectors { values, width } = items.content() {
            Encoded::given(values.clone(), *width)
        } else if self.trains() {
            self.train_network(device, &mut items, place, observer)?
        } else {
            let mut encoder = self.pretrained(device, &items, observer)?;
            let features = features(&mut *encoder, &mut items, observer)?;
            Encoded::by(encoder, features)
        };
        self.search_features(device, items, (None, encoded), start, observer)
    }

    /// The work began at `started`, with so many items `listed`.
    fn search_features(
        self,
        device: &Device,
        items: Items,
        (earlier, encoded): (Option<Earlier>, Encoded),
        (started, listed): (Instant, usize),
        observer: &dyn Observer,
    ) -> Result<Discovery> {
        let images_per_second = items.len() as f64 / started.elapsed().as_secs_f64();
        observer.on(Event::Note("searching for sub-classes"));
        let mut classes = Numbering::new(items.labels());
        let (labelled, rest): (Vec<_>, Vec<_>) =
            (0..items.len()).partition(|&it| classes.id(it).is_some());
        let (searched, others) = (encoded.rows(&labelled), encoded.rows(&rest));
        let rows = Rows::new(&searched, encoded.width)?;
        let search =
            encoded.counts.iter().fold(self.searcher(&classes)?, |it, counts| it.counts(counts));
        let mut found = search.run_observed(device, rows, classes.labels().ids(), observer)?;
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
            are_labelled: (0..items.len()).map(|item| classes.id(item).is_some()).collect(),
            marks,
        };

        let (labels, groups) = (classes.labels(), found.layer.groups());
        let text = |at: usize| items.excerpt(labelled[at], CHARACTERS).unwrap_or_default();
        let words =
            items.shown().is_text().then(|| Words::new(&text, labels.ids(), groups.width()));
        let layout = Layout::new(groups.ranges().map(|it| it.len()), &found.numbers);
        let names = match (&earlier, &words) {
            (Some((places, earlier)), _) => earlier.names(layout, &items, places)?,
            (None, Some(words)) => Names::suggested(layout, suggestions(words, &found)),
            (None, None) => Names::none(layout),
        };
        let placements: Vec<_> = (0..items.len()).map(|item| placed.edited(item, &names)).collect();
        let failures = || {
            slices::find(
                (rows, &found),
                &labels,
                &slices::guesses(&items, &classes),
                self.seed,
                observer,
            )
        };
        let mut findings = Findings {
            device: device.name(),
            images_per_second,
            held_out: encoded.held_out,
            skipped: listed - items.len(),
            classifier: (!items.predictions().is_blank()).then(failures).transpose()?,
            changes: earlier
                .map(|(places, it)| it.changes(&placements, &places, &names, classes.names())),
            ..Findings::new(&found, &items, &classes, rows, self.seed)?
        };
        for subclass in findings.classes.iter_mut().flat_map(|class| &mut class.subclasses) {
            subclass.name = names.of_subclass(subclass.subclass).into();
        }
        drop((searched, others));
        Ok(Discovery {
            findings,
            items,
            classes,
            placements,
            names,
            settings: self,
            encoded,
            found,
            words,
            placed,
        })
    }
}

/// A name for each neuron.
fn suggestions(words: &Words, found: &Subclasses) -> Vec<String> {
    let groups = found.layer.groups();
    let classes = groups.ranges().enumerate().flat_map(|(class, range)| range.map(move |_| class));
    let name = |(items, class)| {
        words.of(items, class).into_iter().take(NAME_WORDS).collect::<Vec<_>>().join(", ")
    };
    Placement::members(&found.placements, groups).into_iter().zip(classes).map(name).collect()
}

//! From items to their sub-classes.

use std::time::Instant;

use gsmax_analysis::Rows;
use gsmax_core::Device;
use gsmax_data::{Content, Items, Numbering};
use gsmax_encode::{Encoder, features};
use gsmax_observe::{Event, Observer};

use crate::discovery::Encoded;
use crate::own_network::Place;
use crate::{Discover, Discovery, Findings, Result, input};

impl Discover {
    /// Finds the sub-classes among `items`. Pictures and texts go through the
    /// [backbone](Self::backbone) on `device`, and embeddings are searched as they are.
    pub fn search(
        &self,
        device: &Device,
        items: Items,
        observer: &dyn Observer,
    ) -> Result<Discovery> {
        let items = input::labelled(items)?;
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
        let (settings, start) = (self.without_backbone(&items)?, (Instant::now(), items.len()));
        let features = features(&mut *encoder, &mut items, observer)?;
        settings.search_features(device, items, Encoded::by(encoder, features), start, observer)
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
        let encoded = if let Content::Vectors { values, width } = items.content() {
            Encoded::given(values.clone(), *width)
        } else if self.trains() {
            self.train_network(device, &mut items, place, observer)?
        } else {
            let mut encoder = self.pretrained(device, &items, observer)?;
            let features = features(&mut *encoder, &mut items, observer)?;
            Encoded::by(encoder, features)
        };
        self.search_features(device, items, encoded, start, observer)
    }

    /// The work began at `started`, with so many items `listed`.
    fn search_features(
        self,
        device: &Device,
        items: Items,
        encoded: Encoded,
        (started, listed): (Instant, usize),
        observer: &dyn Observer,
    ) -> Result<Discovery> {
        let images_per_second = items.len() as f64 / started.elapsed().as_secs_f64();
        observer.on(Event::Note("searching for sub-classes"));
        let classes = Numbering::new(items.labels());
        let (labelled, rest): (Vec<_>, Vec<_>) =
            (0..items.len()).partition(|&it| classes.id(it).is_some());
        let (searched, others) = (encoded.rows(&labelled), encoded.rows(&rest));
        let rows = Rows::new(&searched, encoded.width)?;
        let search =
            encoded.counts.iter().fold(self.searcher(&classes)?, |it, counts| it.counts(counts));
        let found = search.run_observed(device, rows, classes.labels().ids(), observer)?;
        let placed =
            found.layer.place(Rows::new(&others, encoded.width)?, &vec![None; rest.len()])?;

        let mut sources = [placed.iter(), found.placements.iter()];
        let next = |item| sources[usize::from(classes.id(item).is_some())].next().copied();
        let placements = (0..items.len()).filter_map(next).collect();
        let findings = Findings {
            device: device.name(),
            images_per_second,
            held_out: encoded.held_out,
            skipped: listed - items.len(),
            ..Findings::new(&found, &items, &classes, rows, self.seed)?
        };
        drop((searched, others));
        Ok(Discovery { findings, items, classes, placements, settings: self, encoded, found })
    }
}

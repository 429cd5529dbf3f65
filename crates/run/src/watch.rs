//! What a model watches for among new items: those that fit nothing, and those that fall in a slice.

use gsmax_analysis::{Placement, Rows, gathered};
use gsmax_core::Result;
use gsmax_search::{Layer, Novelty, Region};

use crate::Model;
use crate::model::StoredNovelty;

const EVENING: &str = "novelty.evening";
const CENTRES: &str = "novelty.centres";
const WEIGHTS: &str = "novelty.weights";
const ALARMS: &str = "novelty.alarms";
const REGIONS: &str = "slices.regions";
/// Further items of a sub-class may count as new so much more often than the run's own, and still be of its kind.
const LEEWAY: f64 = 0.1;

/// Looks at new items, a batch at a time.
pub struct Watch {
    layer: Layer,
    novelty: Novelty,
    regions: Vec<(u32, Region)>,
    /// For each neuron, how many of its items so far are new, and of how many.
    tallies: Vec<(usize, usize)>,
    /// That of each item so far.
    pub novelties: Vec<f32>,
    /// The same for their slices, if the run was given a classifier's predictions.
    pub slices: Option<Vec<Option<u32>>>,
}

impl Model {
    /// Keeps what tells how novel an item is, and any slices, each with its class.
    pub fn set_watch(&mut self, novelty: &Novelty, slices: Option<&[(u32, Region)]>) {
        let Novelty { ref evening, scale, ref centres, ref weights, bar, ref alarms } = *novelty;
        self.novelty = Some(StoredNovelty { scale, bar });
        self.tensors.add(EVENING, &[evening.len().isqrt(); 2], evening);
        self.tensors.add(CENTRES, &[weights.len(), centres.len() / weights.len()], centres);
        self.tensors.add(WEIGHTS, &[weights.len()], weights);
        self.tensors.add(ALARMS, &[alarms.len()], alarms);
        self.slices =
            slices.map(|all| all.iter().map(|(class, region)| (*class, region.edge)).collect());
        let rows: Vec<_> =
            slices.into_iter().flatten().flat_map(|it| &it.1.rows).copied().collect();
        self.tensors.add(REGIONS, &[rows.len()], &rows);
    }

    /// Only a search has one, and only since the format's fifth version.
    pub fn novelty(&self) -> Result<Option<Novelty>> {
        let Some(StoredNovelty { scale, bar }) = self.novelty else { return Ok(None) };
        Ok(Some(Novelty {
            evening: self.tensors.values(EVENING)?,
            scale,
            centres: self.tensors.values(CENTRES)?,
            weights: self.tensors.values(WEIGHTS)?,
            bar,
            alarms: self.tensors.values(ALARMS)?,
        }))
    }

    /// Whether it knows where a classifier fails.
    pub fn has_slices(&self) -> bool {
        self.slices.is_some()
    }

    /// It has none without a [novelty](Self::novelty).
    pub fn watch(&self) -> Result<Option<Watch>> {
        let Some((layer, novelty)) = self.searched_layer()?.zip(self.novelty()?) else {
            return Ok(None);
        };
        let (edges, rows) =
            (self.slices.as_deref().unwrap_or_default(), self.tensors.values::<f32>(REGIONS)?);
        let each = rows.chunks((rows.len() / edges.len().max(1)).max(1));
        let regions = edges
            .iter()
            .zip(each)
            .map(|(&(class, edge), rows)| (class, Region { rows: rows.into(), edge }))
            .collect();
        let slices = self.has_slices().then(Vec::new);
        let tallies = vec![(0, 0); layer.groups().width()];
        Ok(Some(Watch { layer, novelty, regions, tallies, novelties: Vec::new(), slices }))
    }
}

impl Watch {
    /// How many new items lie beside sub-classes that have far more of them than usual.
    pub fn gathered(&self) -> usize {
        gathered(&self.tallies, self.novelty.alarms.iter().map(|&it| f64::from(it) + LEEWAY))
    }

    /// Adds some items, which have these `features`, `labels` and `placements`. One is in the first slice that holds
    /// it, of those of its label or else of its predicted class.
    pub fn look(
        &mut self,
        features: &[f32],
        labels: &[Option<u32>],
        placements: &[Placement],
    ) -> Result<()> {
        let features = Rows::new(features, self.layer.width())?;
        let novelties = self.novelty.of(&self.layer, features)?;
        for (placed, &novelty) in placements.iter().zip(&novelties) {
            let (new, all) = &mut self.tallies[placed.subclass as usize];
            (*new, *all) = (*new + usize::from(novelty > 1.0), *all + 1);
        }
        self.novelties.extend(novelties);
        let Some(slices) = &mut self.slices else { return Ok(()) };
        let class =
            |item: u32| labels[item as usize].unwrap_or(placements[item as usize].predicted);
        let may_be_inside = |&item: &u32| self.regions.iter().any(|it| it.0 == class(item));
        let (items, first) =
            (Vec::from_iter((0..labels.len() as u32).filter(may_be_inside)), slices.len());
        slices.resize(first + labels.len(), None);
        let points = self.layer.points(features, &items);
        for (&item, point) in
            items.iter().zip(points.chunks((points.len() / items.len().max(1)).max(1)))
        {
            let slice = self
                .regions
                .iter()
                .position(|(own, region)| *own == class(item) && region.holds(point));
            slices[first + item as usize] = slice.map(|it| it as u32);
        }
        Ok(())
    }
}

//! What a model watches for among new items: those that fit nothing, and those that fall in a slice.

use gsmax_analysis::{Placement, Rows};
use gsmax_core::Result;
use gsmax_search::{Layer, Novelty, Region};

use crate::Model;
use crate::model::StoredNovelty;

const CENTRES: &str = "novelty.centres";
const WEIGHTS: &str = "novelty.weights";
const REGIONS: &str = "slices.regions";

/// Looks at new items, a batch at a time.
pub struct Watch {
    layer: Layer,
    novelty: Novelty,
    regions: Vec<(u32, Region)>,
    /// That of each item so far.
    pub novelties: Vec<f32>,
    /// The same for their slices, if the run was given a classifier's predictions.
    pub slices: Option<Vec<Option<u32>>>,
}

impl Model {
    /// Keeps what tells how novel an item is, and any slices, each with its class.
    pub fn set_watch(&mut self, novelty: &Novelty, slices: Option<&[(u32, Region)]>) {
        let Novelty { scale, ref centres, ref weights, bar } = *novelty;
        self.novelty = Some(StoredNovelty { scale, bar });
        self.tensors.add(CENTRES, &[weights.len(), centres.len() / weights.len()], centres);
        self.tensors.add(WEIGHTS, &[weights.len()], weights);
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
            scale,
            centres: self.tensors.values(CENTRES)?,
            weights: self.tensors.values(WEIGHTS)?,
            bar,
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
        Ok(Some(Watch { layer, novelty, regions, novelties: Vec::new(), slices }))
    }
}

impl Watch {
    /// Adds some items, which have these `features`, `labels` and `placements`. One is in the first slice that holds
    /// it, of those of its label or else of its predicted class.
    pub fn look(
        &mut self,
        features: &[f32],
        labels: &[Option<u32>],
        placements: &[Placement],
    ) -> Result<()> {
        let features = Rows::new(features, self.layer.width())?;
        self.novelties.extend(self.novelty.of(&self.layer, features)?);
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

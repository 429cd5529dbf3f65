//! The ops on groups of channels.

use gsmax_core::ops::family::{self, Member, Settings};
use gsmax_core::ops::{Op, group_max};
use gsmax_core::{Groups, Result, Temperature};

use crate::benchmark::{Axes, Benchmark, Shape};
use crate::workload::{Call, Setup};

/// That of a layer of 32 by 32 pixels.
const PLANE: usize = 1024;

const ROWS: Shape = (Axes::of(&["rows", "channels"]).folding(0), |scale| {
    vec![(scale.elements / scale.period).max(1), scale.period]
});
const PLANES: Shape = (Axes::of(&["images", "channels", "pixels"]).folding(2), |scale| {
    vec![(scale.elements / scale.period / PLANE).max(1), scale.period, PLANE]
});

pub fn all() -> Vec<Benchmark> {
    let mut all = Vec::new();
    for (is_planar, shape) in [(false, ROWS), (true, PLANES)] {
        for [forward, backward] in Member::ALL.map(|member| member.op_names(is_planar)) {
            all.push(Benchmark::new(forward, shape, family_forward));
            all.push(Benchmark::new(backward, shape, family_backward));
        }
    }
    all.push(Benchmark::new(group_max::Forward::NAME, ROWS, max_forward));
    all.push(Benchmark::new(group_max::Backward::NAME, ROWS, max_backward));
    all.into_iter().map(|benchmark| benchmark.grouped_along(1)).collect()
}

/// A member on tensors of one shape.
struct Family {
    member: Member,
    groups: Groups,
    plane: usize,
    /// The elements of the logits and of the result.
    lens: [usize; 2],
}

impl Family {
    fn of(setup: &Setup) -> Self {
        let is_planar = setup.op.starts_with("planar");
        let is_named = |member: &Member| member.op_names(is_planar).contains(&setup.op);
        let member = Member::ALL.into_iter().find(is_named).expect("the op is of the family");
        let [images, channels, plane] = match is_planar {
            true => setup.shape(),
            false => [setup.shape::<2>()[0], setup.shape::<2>()[1], 1],
        };
        let groups = setup.groups();
        let lens = [channels, member.result_width(&groups)].map(|width| images * width * plane);
        Self { member, groups, plane, lens }
    }

    fn settings(&self) -> Settings<'_> {
        Settings {
            plane: self.plane,
            ..Settings::rows(self.member, &self.groups, Temperature::ONE)
        }
    }
}

fn family_forward(setup: &mut Setup) -> Result<Call> {
    let op = Family::of(setup);
    let (x, mut y) = (setup.tensor(op.lens[0])?, setup.tensor(op.lens[1])?);
    Ok(Box::new(move |device| {
        device.run(family::Forward { settings: op.settings(), x: x.view(), y: y.view_mut() })
    }))
}

fn family_backward(setup: &mut Setup) -> Result<Call> {
    let op = Family::of(setup);
    let (mut saved, dy, mut dx) =
        (setup.tensor(op.lens[0])?, setup.tensor(op.lens[1])?, setup.tensor(op.lens[0])?);
    if !op.member.is_pooled() {
        setup.device.run(family::Forward {
            settings: op.settings(),
            x: dx.view(),
            y: saved.view_mut(),
        })?;
    }
    Ok(Box::new(move |device| {
        let (settings, saved, dy, dx) = (op.settings(), saved.view(), dy.view(), dx.view_mut());
        device.run(family::Backward { settings, saved, dy, dx })
    }))
}

fn max_forward(setup: &mut Setup) -> Result<Call> {
    let ([rows, channels], groups) = (setup.shape(), setup.groups());
    let (x, mut y) = (setup.tensor(rows * channels)?, setup.tensor(rows * groups.count())?);
    Ok(Box::new(move |device| {
        device.run(group_max::Forward { groups: &groups, x: x.view(), y: y.view_mut() })
    }))
}

fn max_backward(setup: &mut Setup) -> Result<Call> {
    let ([rows, channels], groups) = (setup.shape(), setup.groups());
    let (x, dy) = (setup.tensor(rows * channels)?, setup.tensor(rows * groups.count())?);
    let mut dx = setup.tensor(rows * channels)?;
    Ok(Box::new(move |device| {
        device.run(group_max::Backward {
            groups: &groups,
            x: x.view(),
            dy: dy.view(),
            dx: dx.view_mut(),
        })
    }))
}

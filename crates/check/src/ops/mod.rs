//! For each op, its cases and the function that checks one. Property tests call those functions
//! with problems of their own.

mod add;
mod attention;
mod average_pool;
pub mod batch_norm;
mod bias;
mod cast;
pub mod conv;
mod copy;
mod crop_flip;
mod cross_entropy;
mod dropout;
mod embedding;
mod end_step;
pub mod family;
pub mod group_max;
mod layer_norm;
mod linear;
pub mod max_pool;
mod patches;
mod relu;
mod sgd;
mod share_penalties;
mod token_pool;
mod warp;

mod flat;
pub mod grouped;
mod sample;

use crate::plan::Plan;

pub(crate) fn plan(plan: &mut Plan) {
    family::plan(plan);
    group_max::plan(plan);
    add::plan(plan);
    average_pool::plan(plan);
    batch_norm::plan(plan);
    bias::plan(plan);
    cast::plan(plan);
    plan.alone(conv::plan);
    copy::plan(plan);
    crop_flip::plan(plan);
    cross_entropy::plan(plan);
    dropout::plan(plan);
    end_step::plan(plan);
    max_pool::plan(plan);
    relu::plan(plan);
    sgd::plan(plan);
    share_penalties::plan(plan);
    attention::plan(plan);
    embedding::plan(plan);
    layer_norm::plan(plan);
    linear::plan(plan);
    patches::plan(plan);
    token_pool::plan(plan);
    warp::plan(plan);
}

//! For each op, its cases and the function that checks one. Property tests call those functions
//! with problems of their own.

mod adamw;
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
mod gather;
mod gelu;
pub mod group_max;
mod layer_norm;
mod linear;
mod matmul;
pub mod max_pool;
mod multiply;
mod patches;
mod relu;
mod sgd;
mod share_penalties;
mod token_pool;
mod unit_length;
mod warp;

mod flat;
pub mod grouped;
mod rotate;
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
    adamw::plan(plan);
    gather::plan(plan);
    gelu::plan(plan);
    matmul::plan(plan);
    multiply::plan(plan);
    rotate::plan(plan);
    unit_length::plan(plan);
}

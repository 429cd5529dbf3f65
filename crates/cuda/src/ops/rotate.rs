use gsmax_core::ops::rotate::Forward;

use super::prelude::*;

structs! {
    struct Turn {
        qkv: Address, y: Address, angles: Address, starts: Address, half: Divisor, sequences: u32,
        tokens: u32, width: u32, sign: f32,
    }
}
kernels!(rotate: Turn);

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { sequences, heads, angles, back, qkv, y } = op.into_inner();
        let (starts, tokens) = (sequences.starts(), sequences.tokens());
        let (width, sign) = (qkv.len() / tokens / 3, if back { -1f32 } else { 1.0 });
        let (half, sequences) = (width / heads / 2, sequences.count());
        let turn = fill!(Turn { qkv, y, angles, starts, half, sequences, tokens, width, sign });
        // SAFETY: the checks gave both views a row for each token, and each place its angles.
        unsafe { self.gpu.launch_threads(qkv.dtype(), tokens * layout::WARP, turn) }
    }
}

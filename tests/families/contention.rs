//! Many invocations, on several threads, write neighbouring bytes.

use anyhow::Result;
use spvforge_tests::Scratch;
use spvforge_tests::execute::Slot;

use crate::support::{GLSL_HEAD, Lowered};

const GROUPS: u32 = 64;
const GROUP_SIZE: u32 = 64;
const REPEATS: u32 = 200;

/// Neighbouring bytes belong to groups that lie far apart, and so to different threads. Each invocation counts
/// in its own byte, so a single lost or undone write stays visible.
#[test]
fn no_write_to_a_neighbouring_byte_is_lost() -> Result<()> {
    let source = format!(
        "{GLSL_HEAD}
        layout(local_size_x = {GROUP_SIZE}) in;
        layout(binding = 0) coherent volatile buffer Counters {{ uint8_t counters[]; }};
        void main() {{
            uint group = gl_WorkGroupID.x, quarter = {GROUPS}u / 4u;
            uint own = ((group % quarter) * {GROUP_SIZE}u + gl_LocalInvocationID.x) * 4u + group / quarter;
            counters[own] = uint8_t(own);
            for (uint i = 0u; i < {REPEATS}u; i++) counters[own] += uint8_t(1);
        }}"
    );
    Scratch::with("families/contention", |scratch| {
        let lowered = Lowered::new(scratch, "count.comp", &source, "-O2", "inherits = 'vulkan-core'")?;
        assert!(!lowered.listing.contains("OpTypeInt 8"));
        let mut launch = lowered.launch()?;
        (launch.groups, launch.threads) = (GROUPS, 4);
        let counted =
            |word: u32| u32::from_le_bytes([0, 1, 2, 3].map(|byte| (word * 4 + byte + REPEATS) as u8));
        let expected: Vec<u32> = (0..GROUPS * GROUP_SIZE / 4).map(counted).collect();
        launch.run(&lowered.output)?.expect(Slot::binding(0), &expected)
    })
}

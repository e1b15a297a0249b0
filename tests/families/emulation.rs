//! Acts as the host: does what the remarks ask for, and expects the original's results.

use anyhow::{Result, ensure};
use serde_json::json;
use spvforge_tests::Scratch;
use spvforge_tests::execute::{Kind, Launch, Resource, Slot};

use crate::support::{GLSL_HEAD, Lowered};

const GROUPS: u32 = 3;
const GROUP_SIZE: u32 = 16;
const UNTOUCHED: u32 = 0xdead_beef;

/// Adds a buffer of exactly this size, and as much again that nothing may write.
fn add_scratch(launch: &mut Launch, binding: u32, bytes: u32) {
    launch.resources.push(Resource { slot: Some(Slot::binding(binding)), kind: Kind::Storage });
    launch.rounds.iter_mut().for_each(|memory| memory.push(vec![UNTOUCHED; bytes as usize / 2]));
}

fn expect_same(lowered: &Lowered, original: &Launch, emulated: &Launch) -> Result<()> {
    let (before, after) = (original.run(&lowered.input)?, emulated.run(&lowered.output)?);
    ensure!(before.wrote_something(), "the original writes nothing");
    for (before, after) in before.rounds.iter().zip(&after.rounds) {
        ensure!(before[0] == after[0], "the results differ");
        for scratch in &after[before.len()..] {
            let (used, beyond) = scratch.split_at(scratch.len() / 2);
            let last_share = &used[used.len() - used.len() / GROUPS as usize..];
            ensure!(last_share.iter().any(|&word| word != UNTOUCHED), "the last group's share is unused");
            ensure!(beyond.iter().all(|&word| word == UNTOUCHED), "more was used than the remark asks for");
        }
    }
    Ok(())
}

#[test]
fn a_shader_exceeds_its_shared_memory_in_a_buffer() -> Result<()> {
    let source = format!(
        "{GLSL_HEAD}
        layout(local_size_x = {GROUP_SIZE}) in;
        layout(binding = 0) buffer Data {{ uint data[]; }};
        struct Cell {{ uint8_t small; bool flag; vec3 wide; }};
        shared Cell cells[{GROUP_SIZE}];
        shared uint large[5000];
        shared uint total;
        void main() {{
            uint own = gl_LocalInvocationID.x, other = {GROUP_SIZE}u - 1u - own, value = data[gl_GlobalInvocationID.x];
            if (own == 0u) total = 0u;
            cells[own] = Cell(uint8_t(value), value > 5u, vec3(own, value & 255u, gl_WorkGroupID.x));
            large[own * 333u] = value * 3u;
            barrier();
            atomicAdd(total, value);
            barrier();
            Cell cell = cells[other];
            data[gl_GlobalInvocationID.x] = total + large[other * 333u] + cell.small + uint(cell.flag) + uint(dot(cell.wide, vec3(1, 2, 4)));
        }}"
    );
    Scratch::with("families/shared-in-buffer", |scratch| {
        let lowered =
            Lowered::new(scratch, "s.comp", &source, "-O0", "inherits = 'vulkan-core'\nhost.scratch = true")?;
        assert!(!lowered.listing.contains("Pointer Workgroup"));
        assert!(lowered.listing.contains("Coherent") && !lowered.listing.contains("%uint_264"));
        let mut original = lowered.launch()?;
        original.groups = GROUPS;
        let mut emulated = original.clone();
        let fact = |field| lowered.fact("bind-scratch-buffer", field);
        add_scratch(&mut emulated, fact("binding")?, fact("bytes_per_group")? * GROUPS);
        expect_same(&lowered, &original, &emulated)
    })
}

#[test]
fn a_kernel_keeps_local_memory_in_a_buffer() -> Result<()> {
    let source = "
        int mirrored(local int *values) { return values[15 - get_local_id(0)]; }
        kernel void k(global int *data, local int *given) {
            local int own[16];
            local float4 wide[16];
            size_t item = get_local_id(0);
            own[item] = data[get_global_id(0)];
            given[item] = own[item] ^ (int)get_group_id(0);
            wide[item] = (float4)(item, 1, 2, get_group_id(0));
            barrier(CLK_LOCAL_MEM_FENCE);
            data[get_global_id(0)] = mirrored(own) - 2 * mirrored(given) + (int)(wide[item ^ 1].x + wide[item ^ 2].w);
        }";
    Scratch::with("families/local-in-buffer", |scratch| {
        let lowered = Lowered::new(scratch, "k.cl", source, "-O0", "inherits = 'r700'\nhost.scratch = true")?;
        assert!(!lowered.listing.contains("Pointer Workgroup"));
        let mut original = lowered.launch()?;
        original.groups = GROUPS;
        let (mut emulated, given_bytes) = (original.clone(), 4 * GROUP_SIZE);
        let given = lowered.fact("pass-local-size", "argument")? as usize;
        emulated.resources[given].kind = Kind::Value { bytes: 4 };
        emulated.rounds.iter_mut().for_each(|memory| memory[given] = vec![given_bytes]);
        let fact = |field| lowered.fact("pass-scratch-buffer", field);
        let share = fact("bytes_per_group")?
            + given_bytes.next_multiple_of(lowered.fact("pass-local-size", "multiple")?);
        add_scratch(&mut emulated, fact("argument")?, share * GROUPS);
        expect_same(&lowered, &original, &emulated)
    })
}

#[test]
fn a_kernel_keeps_private_memory_in_a_buffer() -> Result<()> {
    let source = "
        typedef struct { char tag; int values[3]; } Settings;
        kernel void k(global int *data, Settings settings) {
            short table[7] = {1, 2, 3, 4, 5, 6, 7};
            int value = data[get_global_id(0)];
            table[value & 3] = value;
            barrier(CLK_GLOBAL_MEM_FENCE);
            data[get_global_id(0)] = table[get_local_id(0) % 7] + settings.values[value & 1] + settings.tag;
        }";
    let family = "inherits = 'evergreen'\nprivate.mode = 'emulated'\nhost.scratch = true";
    Scratch::with("families/private-in-buffer", |scratch| {
        let lowered = Lowered::new(scratch, "k.cl", source, "-O0", family)?;
        let mut original = lowered.launch()?;
        original.groups = GROUPS;
        let mut emulated = original.clone();
        let fact = |field| lowered.fact("pass-scratch-buffer", field);
        add_scratch(&mut emulated, fact("argument")?, fact("bytes_per_item")? * GROUPS * GROUP_SIZE);
        expect_same(&lowered, &original, &emulated)
    })
}

#[test]
fn the_host_can_state_a_size_that_rounding_hides() -> Result<()> {
    let source = format!(
        "{GLSL_HEAD}
        layout(constant_id = 7) const uint taken = 0u;
        layout(binding = 0) buffer Result {{ uint result; }};
        layout(set = 1, binding = 2) buffer Bytes {{ uint16_t head; uint8_t bytes[]; }};
        void main() {{ result = bytes.length() + taken; }}"
    );
    Scratch::with("families/stated-size", |scratch| {
        let lowered = Lowered::new(
            scratch,
            "s.comp",
            &source,
            "-O2",
            "inherits = 'vulkan-core'\nhost.size_spec_id = 7",
        )?;
        assert_eq!(
            [lowered.fact("round-up-buffer", "set")?, lowered.fact("round-up-buffer", "binding")?],
            [1, 2]
        );
        let mut launch = lowered.launch()?;
        launch.run(&lowered.output)?.expect(Slot::binding(0), &[8190])?;
        launch
            .specialization
            .push((lowered.fact("state-buffer-size", "spec_id")?, 8189_u32.to_ne_bytes().into()));
        launch.run(&lowered.output)?.expect(Slot::binding(0), &[8187])
    })
}

#[test]
fn the_host_learns_how_far_it_may_specialize() -> Result<()> {
    let source = format!(
        "{GLSL_HEAD}
        layout(constant_id = 3) const uint count = 16u;
        layout(constant_id = 4) const uint share = 64u;
        layout(constant_id = 5) const uint unrelated = 1u;
        layout(binding = 0) buffer Data {{ uint data[]; }};
        shared uint16_t shorts[count];
        shared uint words[65536u / share];
        void main() {{
            shorts[data[0]] = uint16_t(unrelated);
            words[data[1]] = 2u;
            barrier();
            data[2] = shorts[data[3]] + words[data[4]];
        }}"
    );
    Scratch::with("families/specialized-size", |scratch| {
        // Of 16384 bytes, the words take 4096 by default. A short that is widened takes four.
        for (form, most_shorts) in [("extract", 6144), ("widen", 3072)] {
            let family = format!("inherits = 'vulkan-core'\nlocal.narrow_load = '{form}'");
            let lowered = Lowered::new(scratch, "s.comp", &source, "-O2", &family)?;
            let expected = [
                json!({ "spec_id": 3, "max": most_shorts, "key": "local.max_bytes" }),
                json!({ "spec_id": 4, "min": 17, "key": "local.max_bytes" }),
            ];
            assert_eq!(lowered.remarks("limit-spec-constant"), expected.each_ref());
        }
        Ok(())
    })
}

#[test]
fn packed_shared_memory_follows_specialization() -> Result<()> {
    let source = format!(
        "{GLSL_HEAD}
        layout(local_size_x = 16) in;
        layout(constant_id = 0) const uint columns = 1u;
        layout(binding = 0) buffer Data {{ uint data[]; }};
        shared uint8_t grid[16][columns];
        void main() {{
            uint own = gl_LocalInvocationID.x, sum = 0u;
            for (uint i = 0u; i < columns; i++) grid[own][i] = uint8_t(data[own] + i);
            barrier();
            for (uint i = 0u; i < columns; i++) sum = sum * 3u + grid[15u - own][i];
            data[own] = sum + uint(uint8_t(columns * 50u));
        }}"
    );
    Scratch::with("families/specialized-shared", |scratch| {
        let lowered = Lowered::new(scratch, "s.comp", &source, "-O0", "inherits = 'vulkan-core'")?;
        let mut launch = lowered.launch()?;
        launch.specialization.push((0, 13_u32.to_ne_bytes().into()));
        expect_same(&lowered, &launch, &launch)
    })
}

//! Removing the outputs that the next stage never reads.

use crate::sandbox::{Sandbox, assert_contains};
use crate::shaders::assert_lacks;

const PASS: &str = "--pass opt-levels/remove-unread-outputs:next-stage=next.spv";
const READS_LOCATION_0: &str = "layout(location = 0) in vec4 first; layout(location = 0) out vec4 colour; void main() { colour = first; }";

/// Each stage is its kind and its GLSL.
fn stages(this: (&str, &str), next: (&str, &str)) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.compile("in.spv", this.0, this.1, &[]);
    sandbox.compile("next.spv", next.0, next.1, &[]);
    sandbox
}

/// The values that are stored, all of them whole floats.
fn stored(listing: &str) -> Vec<u32> {
    let stores = listing.lines().filter(|line| line.contains("OpStore"));
    stores.filter_map(|line| line.rsplit_once("%float_")?.1.parse().ok()).collect()
}

#[test]
fn a_vertex_stage_loses_what_the_fragment_stage_ignores() {
    let vertex = "layout(location = 0) out float used;
        layout(location = 0, component = 1) out float neighbour;
        layout(location = 1) out float several[3];
        layout(location = 4) out float read_back;
        layout(location = 5, xfb_buffer = 0, xfb_offset = 0) out float captured;
        layout(location = 6) out float costly;
        void main() {
            used = 1; neighbour = 2; several[0] = 3; several[1] = 4; several[gl_VertexIndex] = 5;
            read_back = 6; captured = 7; gl_PointSize = 8; gl_Position = vec4(read_back);
            costly = sin(gl_VertexIndex);
        }";
    let fragment = "layout(location = 0) in float used; layout(location = 1) in float several[3];
        layout(location = 0) out float colour; void main() { colour = used + several[1]; }";
    let sandbox = stages(("vert", vertex), ("frag", fragment));
    let listing = sandbox.listing(PASS);
    assert_eq!(stored(&listing), [1, 4, 5, 6, 7, 8]);
    assert_lacks(&listing, &["neighbour", "costly"]);
    assert_lacks(&sandbox.listing(&format!("{PASS} -O")), &["Sin"]);

    let listing = sandbox.listing(&format!("{PASS} --preserve-interface"));
    assert_eq!(stored(&listing), [1, 4, 5, 6, 7, 8]);
    assert_contains(&listing, &["%neighbour = OpVariable"]);
}

#[test]
fn tessellation_control_keeps_its_levels_and_what_its_invocations_share() {
    let control = "layout(vertices = 3) out;
        layout(location = 0) out float used[];
        layout(location = 1) out float ignored[];
        layout(location = 2) out float exchanged[];
        layout(location = 3) patch out float used_once;
        layout(location = 4) patch out float ignored_once;
        void main() {
            used[gl_InvocationID] = 1; ignored[gl_InvocationID] = 2; exchanged[gl_InvocationID] = 3;
            used_once = 4; ignored_once = 5; gl_TessLevelInner[0] = 6;
            gl_out[gl_InvocationID].gl_Position.x = 7; gl_out[gl_InvocationID].gl_PointSize = 8;
            barrier();
            gl_TessLevelOuter[0] = exchanged[0];
        }";
    let evaluation = "layout(triangles) in;
        layout(location = 0) in float used[]; layout(location = 3) patch in float used_once;
        void main() { gl_Position = gl_in[1].gl_Position * used[2] * used_once; }";
    let listing = stages(("tesc", control), ("tese", evaluation)).listing(PASS);
    assert_eq!(stored(&listing), [1, 3, 4, 6, 7]);
    assert_lacks(&listing, &["ignored"]);
}

#[test]
fn a_geometry_stage_is_a_reader_and_a_writer() {
    let evaluation = "layout(triangles) in;
        layout(location = 0) out Block { float ignored; float used; };
        void main() { ignored = 1; used = 2; gl_Position.x = 3; }";
    let geometry = "layout(triangles) in; layout(points, max_vertices = 1) out;
        layout(location = 0) in Block { float ignored; float used; } vertices[];
        layout(location = 0) out vec4 first; layout(location = 1) out float second;
        void main() { first.y = 1; second = 2; gl_Position.x = 3; gl_Layer = int(vertices[1].used); EmitVertex(); }";
    assert_eq!(stored(&stages(("tese", evaluation), ("geom", geometry)).listing(PASS)), [2]);
    let listing = stages(("geom", geometry), ("frag", READS_LOCATION_0)).listing(PASS);
    assert_eq!(stored(&listing), [1, 3]);
    assert_contains(&listing, &["OpStore %gl_Layer"]);
}

#[test]
fn fragment_outputs_and_those_passed_through_stay() {
    let writer = "layout(location = 1) out float value; void main() { value = 1; }";
    assert_eq!(stored(&stages(("frag", writer), ("frag", READS_LOCATION_0)).listing(PASS)), [1]);
    let passthrough = "#extension GL_NV_geometry_shader_passthrough : require
        layout(triangles) in; layout(location = 1, passthrough) in float value[]; void main() {}";
    assert_eq!(stored(&stages(("vert", writer), ("geom", passthrough)).listing(PASS)), [1]);
}

#[test]
fn a_next_stage_that_cannot_be_one_is_refused() {
    let sandbox = stages(("vert", "void main() {}"), ("comp", "void main() {}"));
    let run = || sandbox.run(&format!("{PASS} in.spv -o out.spv"));
    run().fails(1, &["no stage in next.spv can directly follow"]);
    sandbox.write("next.spv", "not a module");
    run().fails(1, &["cannot read the next stage next.spv"]);
    std::fs::remove_file(sandbox.path("next.spv")).unwrap();
    run().fails(1, &["cannot read the next stage next.spv"]);
}

#[test]
fn an_output_stays_while_the_next_stage_declares_it() {
    let vertex = "layout(location = 0) out float per_sample; layout(location = 1) out float idle;
        layout(location = 2) out float unknown; void main() { per_sample = 1; idle = 2; unknown = 3; }";
    let fragment = "layout(location = 0) sample in float per_sample; layout(location = 1) in float idle;
        layout(location = 0) out float colour; void main() { colour = 1; }";
    let listing = stages(("vert", vertex), ("frag", fragment)).listing(&format!("{PASS} -O"));
    assert_contains(&listing, &["%per_sample = OpVariable", "%idle = OpVariable"]);
    assert_lacks(&listing, &["unknown", "OpStore"]);
}

//! Stage inputs and built-in variables.

use anyhow::{Result, ensure};
use spvforge_tests::{Scratch, process, tools};

use crate::support::{check, command, compile, expect_lines};

const FRAGMENT: &str = "#version 450
layout(location = 0) in vec4 unused;
layout(location = 1) in mat3 matrix;
layout(location = 4) in float few[3];
layout(location = 7) flat in dvec4 wide[2];
layout(location = 11) in Block { vec2 a; layout(location = 14, component = 2) vec2 b; vec4 c; } block;
layout(location = 0) out vec4 colour;
float called() { return gl_FragCoord.x; }
void main() { colour = vec4(matrix[1].y, few[int(called())], wide[1].z, block.b.y); }";

fn expect_reads(file: &str, source: &str, expected: &str) -> Result<()> {
    Scratch::with(&format!("analyses/{file}"), |scratch| {
        let module = compile(scratch, file, source, &[])?;
        check(&module, &[])?;
        expect_lines(
            &process::run(command(&module).args(["--print-analysis", "stage-inputs"]))?.success()?,
            expected,
        )
    })
}

#[test]
fn locations_and_components() -> Result<()> {
    expect_reads(
        "reads.frag",
        FRAGMENT,
        r#"Fragment "main": reads FragCoord 2..3.y 4..7.x 10..11.xy 14..15.w"#,
    )
}

#[test]
fn the_per_vertex_array_takes_no_locations() -> Result<()> {
    let inputs = "layout(location = 2) in vec4 pair[][2];\n";
    let read = "pair[gl_PrimitiveID][1] + gl_in[1].gl_Position";
    expect_reads(
        "reads.tese",
        &format!(
            "#version 450\nlayout(triangles) in;\n{inputs}layout(location = 5) patch in float each[3];
            void main() {{ gl_Position = {read} + each[2]; }}"
        ),
        r#"TessellationEvaluation "main": reads Position PrimitiveId 3..4.xyzw 7..8.x"#,
    )?;
    expect_reads(
        "reads.tesc",
        &format!(
            "#version 450\nlayout(vertices = 3) out;\n{inputs}layout(location = 1) out vec4 next[][2];
            void main() {{ next[gl_InvocationID][1] = {read}; }}"
        ),
        r#"TessellationControl "main": reads Position PrimitiveId InvocationId 3..4.xyzw"#,
    )?;
    expect_reads(
        "reads.geom",
        &format!(
            "#version 450\nlayout(triangles) in;\nlayout(points, max_vertices = 1) out;\n{inputs}
            void main() {{ gl_Position = pair[2][0]; EmitVertex(); }}"
        ),
        r#"Geometry "main": reads 2..3.xyzw"#,
    )
}

#[test]
fn outputs_are_matched_with_another_module() -> Result<()> {
    let vertex = "#version 450
        layout(location = 0) out vec4 v[4];
        void main() { v[0] = vec4(0); v[2] = vec4(0); v[2].x = 0; v[2].y = 0; v[gl_VertexIndex] = vec4(0); }";
    Scratch::with("analyses/two-stages", |scratch| {
        let (vertex, next) =
            (compile(scratch, "a.vert", vertex, &[])?, compile(scratch, "b.frag", FRAGMENT, &[])?);
        let pass = format!("analyses/live-outputs:next={}", next.display());
        let log = check(&vertex, &["--pass", &pass])?;
        ensure!(log.contains("dead live dead live live"), "{log}");

        std::fs::write(&next, &std::fs::read(&next)?[..100])?;
        let refusal = check(&vertex, &["--pass", &pass]).err().map(|error| format!("{error:#}"));
        ensure!(refusal.as_ref().is_some_and(|text| text.contains("cut short")), "{refusal:?}");
        Ok(())
    })
}

#[test]
fn a_built_in_is_added_once() -> Result<()> {
    Scratch::with("analyses/built-in", |scratch| {
        let module = compile(scratch, "a.frag", FRAGMENT, &[])?;
        check(&module, &["--pass", "analyses/load-sample-mask", "--pass", "analyses/load-sample-mask"])?;
        let output = module.with_extension("out");
        ensure!(tools::disassemble(&output)?.matches("BuiltIn SampleMask").count() == 1);
        tools::validate(&output, "vulkan1.2", &[])
    })
}

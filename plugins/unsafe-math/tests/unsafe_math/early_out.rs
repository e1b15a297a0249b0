//! Each trigger of `early-out`, and what must stay out of its branch.

use anyhow::{Context, Result, ensure};
use spvforge_tests::{Scratch, tools};

use crate::support::{Subject, all_but};

/// `costly(c)` is some hundred operations, and `many(t, c)` multiplies twelve lanes by `t`.
const COMMON: &str = "#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
vec3 step3(vec3 c) { return sin(c) * cos(c.yzx) + c.zxy; }
vec3 costly(vec3 c) { return step3(step3(step3(step3(step3(step3(step3(step3(step3(step3(step3(step3(c)))))))))))); }
vec3 many(vec3 t, vec3 c) { return t * sin(c) * cos(c) * exp2(c * 0.01) * costly(c); }
";
const FRAGMENT: &str = "layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform sampler2DShadow shadow;
layout(binding = 2) uniform texture2D image;
layout(binding = 3) uniform sampler state;
layout(location = 0) in vec3 n;
layout(location = 1) in vec3 l;
layout(location = 2) in vec3 c;
layout(location = 0) out vec4 colour;
void main() { vec4 o = vec4(1); CODE colour = o; }
";
const COMPUTE: &str = "layout(local_size_x = 32) in;
layout(binding = 0) buffer Out { vec4 results[]; };
layout(binding = 1) readonly buffer In { vec4 inputs[]; };
void main() {
    uint id = gl_LocalInvocationIndex;
    vec3 n = inputs[id].xyz, l = inputs[id + 32].xyz, c = inputs[id + 64].xyz;
    vec4 o = vec4(1);
    CODE
    results[id] = o;
}
";

/// The trigger, the stage, code where it fires, and code where a side condition is missing.
const TRIGGERS: &[(&str, &str, &str, &str)] = &[
    (
        "sample",
        "frag",
        "float t = texture(map, n.xy).x; o.xyz = many(vec3(t), c);",
        "vec4 t = texture(map, n.xy); o.xyz = many(t.xyz * t.w, c);",
    ),
    (
        "sample",
        "frag",
        "vec3 t = texture(map, n.xy).xyz; o.xyz = many(t, c);",
        "vec3 t = texture(map, n.xy).xyz; o.xyz = t * costly(c) * l;",
    ),
    (
        "sample",
        "frag",
        "float t = texture(shadow, n); o.xyz = many(vec3(t), c);",
        "float t = texture(shadow, n); o.xyz = many(vec3(t), c) + costly(l);",
    ),
    (
        "sample",
        "frag",
        "vec2 at = l.xy; if (n.z > 0) at = n.xy; o.xyz = many(vec3(texture(map, at).x), c);",
        "vec2 at[2]; at[int(n.z)] = n.xy; o.xyz = many(vec3(texture(map, at[int(l.z)]).x), c);",
    ),
    (
        "sample-sum",
        "frag",
        "float t = texture(shadow, n) + texture(map, l.xy).x; o.xyz = many(vec3(t), c);",
        "float t = texture(shadow, n) + texture(map, l.xy).y; o.xyz = many(vec3(t), c);",
    ),
    (
        "max-dot",
        "comp",
        "float t = max(dot(n, l), 0.0); o.xyz = n + many(vec3(t), c);",
        "float t = max(dot(n.xy, l.xy), 0.0); o.xyz = many(vec3(t), c);",
    ),
    (
        "max-dot",
        "frag",
        "float t = max(n.x * l.x + n.y * l.y + n.z * l.z, 0.0); o.xyz = many(vec3(t), c);",
        "float t = max(dot(n, l), 0.0); o.xyz = t * costly(c);",
    ),
    (
        "saturate-dot",
        "comp",
        "float t = clamp(dot(n, l), 0.0, 1.0); o.xyz = min(clamp(-many(vec3(t), c) / l, 0.0, 1.0), 0.5);",
        "float t = clamp(dot(n, l), 0.1, 1.0); o.xyz = many(vec3(t), c);",
    ),
    (
        "dot-mask",
        "comp",
        "vec3 t = mix(vec3(0), n, bvec3(dot(n, l) > 0.0)); o.xyz = max(many(t, c), 0.0);",
        "vec3 t = mix(vec3(0), n, bvec3(dot(n, l) > 0.0)); o.xyz = many(t, c);",
    ),
    (
        "square",
        "frag",
        "float t = n.x * n.x; o.xyz = max(t * costly(c), 0.0);",
        "float t = n.x * n.x; o.xyz = max(t * costly(c), 0.0); o.w = t;",
    ),
    (
        "select",
        "comp",
        "float t = n.x > 0.0 ? l.x : 0.0; o.xyz = many(vec3(t), c);",
        "bool b = n.x > 0.0; float t = b ? l.x : 0.0; o.xyz = many(vec3(t), c); o.w = b ? l.y : l.z;",
    ),
    (
        "alpha",
        "frag",
        "vec4 t = texture(map, n.xy); float a = t.w; o = vec4(t.xyz * l, a * c.x * costly(c).x);",
        "vec4 t = texture(map, sin(n.xy)); float a = t.w; o = vec4(t.xyz * l, a * c.x * costly(c).x);",
    ),
];

pub fn tests(rule: &str) -> bool {
    TRIGGERS.iter().any(|case| rule.strip_prefix("early-out-") == Some(case.0))
}

fn subject(scratch: &Scratch, stage: &str, code: &str) -> Result<Subject<'static>> {
    let text = COMMON.to_owned() + &if stage == "frag" { FRAGMENT } else { COMPUTE }.replace("CODE", code);
    Subject::new(scratch, &format!("shader.{stage}"), &text, "vulkan1.1")
}

fn splits(subject: &Subject<'_>, permissions: &str, trigger: &str) -> Result<usize> {
    let only = format!(
        "--option unsafe-math/peephole:disable=all --option unsafe-math/early-out:disable=all,enable=early-out-{trigger}"
    );
    Ok(subject.optimise(&format!("-O2 --unsafe-math={permissions} {only}"))?.len())
}

#[test]
fn each_trigger_fires_exactly_where_it_may() -> Result<()> {
    Scratch::with("unsafe-math-triggers", |scratch| {
        let check = |&(trigger, stage, fires, stays): &(&str, &str, &str, &str)| {
            ensure!(splits(&subject(scratch, stage, stays)?, "all", trigger)? == 0, "it fires on `{stays}`");
            let shader = subject(scratch, stage, fires)?;
            for withheld in ["nnan", "ninf", "nsz"] {
                ensure!(splits(&shader, &all_but(withheld), trigger)? == 0, "it fires without {withheld}");
            }
            ensure!(splits(&shader, "all", trigger)? == 1, "it does not fire on `{fires}`");
            shader.validate_output()?;
            if stage == "comp" {
                shader.expect_close_results(1e-2)?;
            }
            if let Some(other) =
                [("square", "comp"), ("select", "frag")].iter().find(|other| other.0 == trigger)
            {
                ensure!(
                    splits(&subject(scratch, other.1, fires)?, "all", trigger)? == 0,
                    "it fires in the wrong stage"
                );
            }
            Ok(())
        };
        let failures: Vec<_> = TRIGGERS
            .iter()
            .filter_map(|case| check(case).err().map(|error| format!("{}: {error:#}", case.0)))
            .collect();
        ensure!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(())
    })
}

/// The text of both arms of the last branch that has a merge block.
fn arms(listing: &str) -> Result<&str> {
    let (_, rest) = listing.rsplit_once("OpSelectionMerge ").context("there is no branch")?;
    let merge = rest.split_whitespace().next().unwrap_or_default();
    Ok(rest.split_once(&format!("{merge} = OpLabel")).context("there is no merge block")?.0)
}

#[test]
fn nothing_convergent_is_under_the_branch() -> Result<()> {
    let cases = [
        ("frag", "dFdx(c * 2.0)", "OpDPdx"),
        ("frag", "fwidth(t * c)", "OpFwidth"),
        ("frag", "texture(map, c.xy * 2.0).xyz", "ImplicitLod"),
        ("frag", "texture(sampler2D(image, state), c.xy).xyz", "ImplicitLod"),
        ("frag", "textureQueryLod(map, c.xy).xyx", "OpImageQueryLod"),
        ("frag", "interpolateAtOffset(c, l.xy)", "InterpolateAt"),
        ("comp", "subgroupAdd(c)", "OpGroupNonUniform"),
        ("comp", "(barrier(), c)", "OpControlBarrier"),
    ];
    Scratch::with("unsafe-math-convergence", |scratch| {
        for (stage, value, instruction) in cases {
            let code = format!(
                "float t = max(dot(n, l), 0.0); vec3 m = many(vec3(t), c); m *= {value}; o.xyz = m * l;"
            );
            let shader = subject(scratch, stage, &code)?;
            ensure!(splits(&shader, "all", "max-dot")? == 1, "it does not fire beside `{value}`");
            shader.validate_output()?;
            let listing = tools::disassemble(&shader.output)?;
            ensure!(
                listing.contains(instruction) && !arms(&listing)?.contains(instruction),
                "{instruction} is misplaced:\n{listing}"
            );
        }
        Ok(())
    })
}

#[test]
fn awkward_regions_stay_valid_and_right() -> Result<()> {
    const TRIGGER: &str = "float t = max(dot(n, l), 0.0);";
    let cases = [
        (
            "comp",
            1,
            format!("{TRIGGER} vec3 m = many(vec3(t), c); results[id + 32] = vec4(m + n, 1); o.xyz = m * l;"),
        ),
        (
            "comp",
            1,
            format!(
                "{TRIGGER} vec3 m = many(vec3(t), c); o.w = float(floatBitsToUint(-abs(t)) >> 31); o.xyz = m * l;"
            ),
        ),
        (
            "comp",
            1,
            format!(
                "int i = 0; do {{ {TRIGGER} o.xyz += many(vec3(t), c + float(i)); n = -n; }} while (++i < int(l.x));"
            ),
        ),
        (
            "comp",
            2,
            format!(
                "{{ {TRIGGER} o.xyz = many(vec3(t), c) * costly(n) * costly(n.zyx) * costly(n.xzy); }} n = c; {{ {TRIGGER} o.xyz += many(vec3(t), l); }}"
            ),
        ),
        (
            "comp",
            2,
            format!("{TRIGGER} float s = max(dot(n, c), 0.0); o.xyz = many(vec3(s), c) * t * l * n * c;"),
        ),
        (
            "frag",
            1,
            format!(
                "{TRIGGER} o.xyz = many(vec3(t), c) * textureLod(sampler2D(image, state), c.xy, 0.0).xyz; o += textureLod(sampler2D(image, state), l.xy, 0.0);"
            ),
        ),
    ];
    Scratch::with("unsafe-math-regions", |scratch| {
        for (stage, count, code) in cases {
            let shader = subject(scratch, stage, &code)?;
            let found = splits(&shader, "all", "max-dot")?;
            ensure!(found == count, "{found} splits in `{code}`");
            shader.validate_output()?;
            if stage == "comp" {
                shader.expect_close_results(1e-2).context(code)?;
            }
        }
        Ok(())
    })
}

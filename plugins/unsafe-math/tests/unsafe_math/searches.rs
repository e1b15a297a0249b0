//! The rules that are no patterns, and the conditions of those that are, on compiled GLSL that is then run.

use std::fmt::Write;

use anyhow::{Result, ensure};
use spvforge_tests::Scratch;
use spvforge_unsafe_math_passes::catalogue::CHAPTERS;

use crate::support::{Subject, all_but};

const HEAD: &str = "#version 450
layout(binding = 0) buffer Out { vec4 results[]; };
layout(binding = 1) readonly buffer In { vec4 inputs[]; };
layout(binding = 2) uniform Block { float k, l; float table[4]; };
void main() {
";

struct Cases {
    rule: &'static str,
    /// Without any one of these it must fire nowhere.
    needs: &'static [&'static str],
    /// Statements that set parts of `o` from the floats `x`, `y`, `z`, `w`, `p` and `q`, the `vec3`s `u` and `v`,
    /// and the count `n`.
    fires: &'static [&'static str],
    stays: &'static [&'static str],
}

const CASES: &[Cases] = &[
    Cases {
        rule: "share-factor",
        needs: &["reassoc"],
        fires: &[
            "o.x = x * p * q; o.y = y * p * q; o.z = q * (p * z);",
            "o.x = x + p + q; o.y = y + p + q;",
            "o.x = (x * p) * (y * q); o.y = (z * p) * (w * q);",
            "o.xyz = v * p * q;",
        ],
        stays: &[
            "o.x = x * p * q; o.y = p; o.z = q;",
            "o.z = x * p; o.x = o.z * q; o.y = y * p * q;",
            "float r = 1.0 / p; o.x = x * r * q; o.y = y * r * q;",
            "float e = exp2(p); o.x = x * e * q; o.y = y * e * q;",
            "o.x = x * z + p + q; o.y = y * w + p + q;",
            "o.x = p * p * q; o.y = y * p * q;",
        ],
    },
    Cases {
        rule: "collect-factors",
        needs: &["reassoc"],
        fires: &[
            "o.x = (2.0 * x) * (y * 3.0);",
            "o.x = (-x * 3.0) * (1.0 / y) * 5.0;",
            "o.xyz = (v * p) * (u * q);",
            "o.x = 3.0 * x / y * 7.0;",
        ],
        stays: &[
            "o.x = 2.0 * x * y * z;",
            "o.y = 2.0 * x; o.x = o.y * (y * 3.0);",
            "o.x = x / y / z;",
            "o.xyz = v * (1.0 / p);",
        ],
    },
    Cases {
        rule: "collect-terms",
        needs: &["transform", "nsz"],
        fires: &[
            "o.x = (x + 1.0) - (y - 2.0);",
            "o.x = x * 3.0 + z - y * 3.0;",
            "o.x = (x * 2.0 - y * 5.0) * 3.0;",
            "o.xyz = v * vec3(1, 2, 3) + u + v * 4.0;",
            "o.x = x + y + z - x;",
        ],
        stays: &[
            "o.x = x * 2.0 + y * 3.0 + 1.0;",
            "o.y = x + 1.0; o.x = o.y - (y - 2.0);",
            "o.x = (x * 1e30 + y * 2e30) * 1e10 > 0.0 ? p : q;",
        ],
    },
    Cases {
        rule: "reassoc-mul-add",
        needs: &["reassoc", "contract"],
        fires: &[
            "o.x = x * y + z * w + sin(p);",
            "o.x = x * y - z * w - sin(p);",
            "o.x = sin(p) - (x * y - z * w);",
            "o.x = sin(p) - (x * q - (x * y - z * w));",
            "o.x = p * q + x * u.x + w;",
        ],
        stays: &[
            "o.x = x * y + z * w + p * q;",
            "o.y = x * y + z * w; o.x = o.y + sin(p);",
            "o.x = x * y + z * w + k;",
            "o.x = (x * y + z * w) + (p * q + x * z);",
        ],
    },
    Cases {
        rule: "div-to-rcp",
        needs: &["arcp"],
        fires: &[
            "o.x = x / p; o.y = y / p;",
            "float d = exp(p); o.xyz = v / d; o.w = 1.0 / d;",
            "for (int i = 0; i < n; i++) o.x += inputs[i].x / p;",
        ],
        stays: &[
            "o.x = x / p; o.y = y / q;",
            "for (int i = 0; i < n; i++) o.x += p / inputs[i].x;",
            "o.x = float(double(x) / double(p) + double(y) / double(p));",
        ],
    },
    Cases {
        rule: "round-count",
        needs: &[],
        fires: &["o.x = float(int(floor(float(x > 0.0) + float(y > 0.0) + float(z < 1.0) + 0.5)));"],
        stays: &[
            "o.x = float(int(floor(float(x > 0.0) + y + 0.5)));",
            "o.x = float(int(floor(float(x > 0.0) + (y > 0.0 ? -1.0 : 0.0) + 0.5)));",
        ],
    },
    Cases {
        rule: "phi-zero",
        needs: &["nsz"],
        fires: &["float t = 0.0; if (x > 0.0) { t = -0.0; results[99] = vec4(y); } o.x = t + y;"],
        stays: &[
            "float t = 0.0; if (x > 0.0) { t = -0.0; results[98] = vec4(y); } o.x = float(floatBitsToUint(t) >> 31);",
            "float t = 0.0; if (x > 0.0) { t = -0.0; results[97] = vec4(y); } precise float s = t + y; o.x = s;",
        ],
    },
    Cases {
        rule: "zero-lane",
        needs: &["nsz"],
        fires: &["o.xyz = v - vec3(1, 0, 0); o.w = sin(o.y);"],
        stays: &["o.xyz = v - vec3(1, 0, 0); o.w = sin(o.x);"],
    },
    Cases {
        rule: "factor-uniform",
        needs: &["transform"],
        fires: &["o.x = x * k + x * l;", "o.xyz = v * table[1] + v * 2.0;"],
        stays: &[
            "o.x = x * k + x * y;",
            "o.x = x * k + x * table[n & 3];",
            "o.y = x * k; o.x = o.y + x * l;",
        ],
    },
    Cases {
        rule: "mix",
        needs: &["transform"],
        fires: &[
            "o.x = x * (1.0 - p) + y * p; o.y = z * (1.0 - p) + w * p;",
            "o.xyz = v * (1.0 - p) + u * p;",
        ],
        stays: &["o.y = 1.0 - p; o.x = x * o.y + y * p;"],
    },
    Cases {
        rule: "two-constants",
        needs: &["reassoc"],
        fires: &["o.y = x + 2.0; o.x = 5.0 - o.y;"],
        stays: &["o.y = x + 2.0; o.x = 0.0 - o.y;", "o.x = x * 1e-30 * 1e-30;"],
    },
    Cases {
        rule: "length-square",
        needs: &["transform"],
        fires: &["o.x = length(v) * length(v);"],
        stays: &["o.y = length(v); o.x = o.y * o.y;"],
    },
    Cases {
        rule: "hoist-fmul",
        needs: &["transform", "nnan", "ninf", "nsz"],
        fires: &[
            "float s = x; for (int i = 0; i < n; i++) s += p * inputs[i].x * inputs[i].y * 0.25; o.x = s;",
            "vec3 s = u; for (int i = 0; i < n; i++) s -= inputs[i].x * v; o.xyz = s;",
            "float s = x; for (int i = 0; i < n; i++) { s += inputs[i].x * p; if (inputs[i].y > 4.0) break; } o.x = s;",
            "float s = 0.0; for (int j = 0; j < n; j++) for (int i = 0; i < j; i++) s += inputs[i].x * inputs[j].y * p; o.x = s;",
        ],
        stays: &[
            "float s = x; for (int i = 0; i < n && s < 9.0; i++) s += inputs[i].x * p; o.x = s;",
            "float s = x; for (int i = 0; i < n; i++) s += inputs[i].x * inputs[i].y; o.x = s;",
            "float s = x; for (int i = 0; i < n; i++) { o.y = inputs[i].x * p; s += o.y; } o.x = s;",
            "float s = x; for (int i = 0; i < n; i++) s += s * 0.125; o.x = s;",
        ],
    },
];

fn shader(cases: &Cases) -> String {
    let mut text = HEAD.to_owned();
    for (at, code) in cases.fires.iter().chain(cases.stays).enumerate() {
        _ = writeln!(
            text,
            "{{ vec4 a = inputs[{at} * 4], b = inputs[{at} * 4 + 1], o = vec4(0); \
             vec3 u = inputs[{at} * 4 + 2].xyz, v = inputs[{at} * 4 + 3].xyz; \
             float x = a.x, y = a.y, z = a.z, w = a.w, p = b.x, q = b.y; int n = int(abs(b.z)); {code} results[{at}] = o; }}"
        );
    }
    text + "}\n"
}

fn check(cases: &Cases, scratch: &Scratch) -> Result<()> {
    let rule = cases.rule;
    let subject = Subject::new(scratch, &format!("{rule}.comp"), &shader(cases), "vulkan1.1")?;
    let enable = if rule == "hoist-fmul" { String::new() } else { format!(",enable={rule}") };
    let lines_that_fire = |permissions: &str| -> Result<Vec<usize>> {
        let remarks = subject.optimise(&format!(
            "-O2 --unsafe-math={permissions} --option unsafe-math/peephole:disable=all{enable}"
        ))?;
        Ok(remarks.iter().filter(|remark| remark.rule == rule).map(|remark| remark.line).collect())
    };
    for withheld in cases.needs {
        ensure!(lines_that_fire(&all_but(withheld))?.is_empty(), "it fires without {withheld}");
    }
    let fired = lines_that_fire("all")?;
    for (at, code) in cases.fires.iter().chain(cases.stays).enumerate() {
        let should = at < cases.fires.len();
        // A phi has no line.
        let does = fired.contains(&(HEAD.lines().count() + 1 + at))
            || rule == "phi-zero" && should && fired.len() == 1;
        ensure!(does == should, "it {} on `{code}`", if does { "fires" } else { "does not fire" });
    }
    subject.validate_output()?;
    subject.expect_close_results(1e-4)
}

#[test]
fn each_search_fires_exactly_where_it_may() -> Result<()> {
    Scratch::with("unsafe-math-searches", |scratch| {
        let failures: Vec<_> = CASES
            .iter()
            .filter_map(|cases| check(cases, scratch).err().map(|error| format!("{}: {error:#}", cases.rule)))
            .collect();
        ensure!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(())
    })
}

#[test]
fn each_search_has_cases() {
    for search in CHAPTERS.iter().flat_map(|chapter| chapter.searches) {
        let is_tested =
            CASES.iter().any(|cases| cases.rule == search.name) || crate::early_out::tests(search.name);
        assert!(is_tested, "{} has no cases", search.name);
    }
}

//! Compute shaders in GLSL. Their results are defined up to a size of 2,000.

fn shader(declarations: &str, body: &str) -> String {
    format!(
        "#version 450
        #extension GL_EXT_control_flow_attributes : require
        layout(local_size_x = 1) in;
        layout(binding = 0) buffer Data {{ uint k; uint v[]; }};
        {declarations}
        void main() {{
            uint x = v[0];
            {body}
            v[0] = x + 1u;
        }}\n"
    )
}

fn each(size: u32, line: impl Fn(u32) -> String) -> String {
    (1..=size).map(|n| line(n) + "\n").collect()
}

pub fn temporaries_in_cases(size: u32) -> String {
    let cases = each(size, |n| format!("case {n}u: x = x > {n}u ? v[{n}] : v[{}] + x; break;", n + 1));
    shader("", &format!("switch (k) {{ {cases} }}"))
}

pub fn calls_after_switch(size: u32) -> String {
    let cases = each(size, |n| format!("case {n}u: v[{n}] = x; break;"));
    let function = "uint f(uint a) { if (a > 9u) v[3] = a; return a + v[2]; }";
    shader(function, &format!("switch (k) {{ {cases} }} {}", each(size, |_| "x = f(x);".into())))
}

pub fn accumulators(size: u32) -> String {
    let starts = each(size, |n| format!("uint a{n} = 0u;"));
    let sums = each(size, |n| format!("a{n} += v[i] * {n}u;"));
    let results = each(size, |n| format!("v[{n}] = a{n};"));
    shader("", &format!("{starts} [[unroll]] for (int i = 0; i < 2; i++) {{ {sums} }} {results}"))
}

pub fn counters(size: u32) -> String {
    let starts = each(size, |n| format!("uint a{n} = {n}u;"));
    let steps = each(size, |n| format!("x ^= v[a{n}]; a{n} += 3u;"));
    shader("", &format!("{starts} for (uint i = 0u; i < (k & 7u); i++) {{ {steps} }}"))
}

pub fn stores_in_both_arms(size: u32) -> String {
    let arm = |factor: u32| each(size, |n| format!("o[{n}] = {}u;", n * factor));
    let output = format!("layout(binding = 1) buffer Out {{ uint o[{}]; }};", size + 1);
    shader(&output, &format!("if (k > 7u) {{ {} }} else {{ {} }}", arm(2), arm(3)))
}

/// Each value is known to vary only once the next one is.
pub fn shift_register(size: u32) -> String {
    let starts = each(size + 1, |n| format!("uint a{n} = 0u;"));
    let cases = each(9, |n| format!("case {n}u: v[{n}] = a1; break;"));
    let shifts = each(size, |n| format!("a{n} = a{};", n + 1));
    let switch = format!("switch (v[i]) {{ {cases} default: {shifts} a{} = v[i]; }}", size + 1);
    shader("", &format!("{starts} for (uint i = 0u; i < (k & 255u); i++) {switch}"))
}

pub fn endless_unroll_hints(size: u32) -> String {
    let loops = each(size, |_| "[[unroll]] for (int i = 0; i >= 0 && i < n; i++) x += v[i];".into());
    shader("", &format!("int n = int(k & 7u); {loops}"))
}

pub fn globals(size: u32) -> String {
    let values = each(size, |n| format!("g{} = g{n} + g{} * x;", n + 1, n.div_ceil(2)));
    shader(&each(size + 1, |n| format!("uint g{n};")), &format!("g1 = x; {values} x = g{};", size + 1))
}

pub use globals as debugged_globals;

pub fn wide_element(size: u32) -> String {
    let members = each(size, |n| format!("uint m{n};"));
    let buffer = format!("struct S {{ {members} }}; layout(binding = 1) buffer B {{ S s[]; }};");
    shader(&buffer, &each(size / 2, |n| format!("x = x * 3u + s[0].m{};", 2 * n)))
}

pub fn locals_of_wide_struct(size: u32) -> String {
    let members = each(size, |n| format!("mediump uint m{n};"));
    let locals = each(size, |n| format!("S s{n}; s{n}.m{n} = x & 15u; x = x * 3u + s{n}.m{n};"));
    shader(&format!("struct S {{ {members} }};"), &locals)
}

/// Splitting it would make each copy a thousand loads.
pub fn copies_of_cube(size: u32) -> String {
    let place = |n: u32| format!("[{}][{}][{}]", n % 10, n / 10 % 10, n / 100 % 10);
    let copies = each(size, |n| format!("a{0} = v[{n}]; b = a; x += b{0};", place(n)));
    shader("", &format!("uint a[10][10][10], b[10][10][10]; {copies}"))
}

pub fn debugged_array(size: u32) -> String {
    let values = each(size, |n| format!("a[{n}] = a[{}] + a[{}] * x;", n - 1, n / 2));
    shader("", &format!("uint a[{}]; a[0] = x; {values} x = a[{size}];", size + 1))
}

/// Once simplified, the function is little but debug records.
pub fn debugged_calls(size: u32) -> String {
    let function =
        format!("uint f(uint a) {{ {} return a * a + 1u; }}", each(size, |n| format!("uint t{n} = a;")));
    shader(&function, &each(size, |_| "x = f(x);".into()))
}

pub fn debugged_unrolling(size: u32) -> String {
    let copies = each(size, |n| format!("uint t{n} = x;"));
    shader("", &format!("[[unroll]] for (int i = 0; i < {size}; i++) {{ {copies} x = x * 3u + v[i]; }}"))
}

/// Each copy can be read where it came from.
pub fn copies_of_uniforms(size: u32) -> String {
    let tables = format!("layout(binding = 1) uniform Tables {{ uvec4 t[{}][4]; }};", size + 1);
    shader(
        &tables,
        &each(size, |n| format!("uvec4 a{n}[4] = t[{n}]; if (x > {n}u) x += a{n}[x & 3u].y + a1[k & 3u].x;")),
    )
}

/// The load can be narrowed to the members that are read.
pub fn members_of_a_load(size: u32) -> String {
    let members = each(size, |n| format!("uvec4 m{n};"));
    let buffer = format!("struct S {{ {members} }}; layout(binding = 1) readonly buffer B {{ S s; }};");
    shader(&buffer, &format!("S whole = s; {}", each(size / 8, |n| format!("v[{n}] = whole.m{}.y;", 8 * n))))
}

/// Their chains can share a load.
pub fn components(size: u32) -> String {
    let vectors = format!("layout(binding = 1) uniform Vectors {{ uvec4 u[{}]; }};", size + 1);
    shader(&vectors, &each(size, |n| format!("x = x * u[{n}].x + u[{n}].z + gl_GlobalInvocationID.y;")))
}

/// As halves they can be worked on two at a time.
pub fn relaxed_pairs(size: u32) -> String {
    let steps = each(size, |n| format!("a = a * a + 0.{n}; b = b * b + 0.5;"));
    shader("", &format!("mediump float a = float(x & 1u), b = float(k & 1u); {steps} x = uint(a < b);"))
}

/// A third of them are never read, and a third are constant.
pub fn varyings(size: u32) -> String {
    let declared =
        |direction: &str| each(size, |n| format!("layout(location = {}) {direction} float v{n};", n - 1));
    let written =
        each(size, |n| if n % 3 == 1 { format!("v{n} = {n}.0;") } else { format!("v{n} = given * {n}.0;") });
    let read = each(size, |n| if n % 3 == 0 { String::new() } else { format!("sum = sum * v{n} + 1.0;") });
    format!(
        "#version 450
        #ifdef FRAGMENT
        {} layout(location = 0) out float sum; void main() {{ sum = 1.0; {read} }}
        #else
        {} layout(location = 0) in float given; void main() {{ gl_Position = vec4(given); {written} }}
        #endif\n",
        declared("in"),
        declared("out")
    )
}

//! `--interface`: what is left for the host once constants are known.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SHADER: &str = "layout(constant_id = 3) const bool textured = true;
layout(set = 1, binding = 2) uniform samplerCubeArray skies[4];
layout(binding = 0) uniform Scene { mat3x2 turn; };
layout(push_constant) uniform Pushed { float layer; };
layout(location = 0) in vec3 direction;
layout(location = 1, component = 2) in vec2 place;
layout(location = 0) out vec2 colour[2];
void main() { colour[0] = textured ? texture(skies[1], vec4(direction, layer)).xy : turn[1] * place; }";

fn interface(flags: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.compile("in.spv", "frag", SHADER, &[]);
    let report = sandbox.run(&format!("{flags} --interface --report - in.spv -o out.spv")).prints();
    serde_json::from_str::<Value>(&report).unwrap()["interface"].take()
}

#[test]
fn specialisation_removes_what_the_other_case_needs() {
    let open = interface("-O2");
    assert_eq!(open["spec-constants"], json!([{ "id": 3, "name": "textured", "type": "bool" }]));
    assert_eq!(open["push-constants"], true);
    let skies = json!({
        "set": 1, "binding": 2, "name": "skies", "descriptor": "combined-image-sampler", "count": 4,
        "type": "image Cube array f32",
    });
    assert_eq!(open["bindings"][1], skies);

    let plain = interface("--set-spec-const-default-value 3:false --freeze-spec-const -O2");
    let scene = json!({ "set": 0, "binding": 0, "name": "Scene", "descriptor": "uniform-buffer", "count": 1, "type": "struct" });
    let main = json!({
        "name": "main",
        "stage": "Fragment",
        "inputs": [{ "name": "place", "type": "f32x2", "location": 1, "component": 2, "built-in": null }],
        "outputs": [{ "name": "colour", "type": "f32x2[2]", "location": 0, "component": null, "built-in": null }],
    });
    assert_eq!(
        plain,
        json!({ "bindings": [scene], "push-constants": false, "spec-constants": [], "entry-points": [main] })
    );
}

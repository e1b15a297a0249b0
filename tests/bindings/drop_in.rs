//! `libSPIRV-Tools-opt.so`.

use spvforge_tests::execute::Launch;

use crate::{Folder, assert_says};

const GLSL: &str = "glslang -V divide.comp";
const HLSL: &str = "glslang -V -D -e main -S comp divide.hlsl";

#[test]
fn the_compilers_give_valid_modules_with_the_same_results() {
    let folder = Folder::new();
    let hlsl = "glslc -fshader-stage=compute divide.hlsl";
    for (reference, command, flags) in [
        (GLSL, "glslc -O divide.comp", " -O "),
        (GLSL, "glslc -Os divide.comp", " -Os "),
        (GLSL, &format!("{GLSL} -Os"), " -Os "),
        (HLSL, HLSL, " --legalize-hlsl "),
        (hlsl, &format!("{hlsl} -O"), " --legalize-hlsl "),
    ] {
        let said = folder.run(&format!(
            r#"{reference} -o theirs.spv
            LD_PRELOAD=$DROP_IN SPVFORGE_LOG=info {command} -o ours.spv
            spirv-val --target-env vulkan1.0 ours.spv
            spirv-dis ours.spv | fails grep OpFunctionCall"#
        ));
        assert_says(&said, &["spvforge: version", flags]);
        for launch in Launch::all(&folder.path("theirs.spv"), 1).unwrap() {
            let outcomes = launch.run_each(&[folder.path("theirs.spv"), folder.path("ours.spv")]).unwrap();
            assert!(outcomes[0].wrote_something());
            outcomes[1].expect_same_as(&outcomes[0]).unwrap();
        }
    }
}

#[test]
fn a_vendors_pass_runs_under_them() {
    let folder = Folder::new();
    folder.run("drop; mkdir drop/pipelines; cp guarded.toml drop/pipelines/");
    for command in ["glslc -O divide.comp", &format!("{GLSL} -Os"), HLSL] {
        folder.run(&format!(
            r#"export LD_PRELOAD=$DROP_IN
            {command} -o plain.spv
            SPVFORGE_PLUGIN_PATH=:drop SPVFORGE_PIPELINE=guarded {command} -o guarded.spv
            spirv-dis plain.spv | fails grep OpSelect
            spirv-dis guarded.spv | grep OpSelect"#
        ));
    }
    let said =
        folder.run("LD_PRELOAD=$DROP_IN SPVFORGE_PIPELINE=absent fails glslc -O divide.comp -o out.spv");
    assert_says(&said, &["there is no pipeline `absent`"]);
}

#[test]
fn it_takes_the_place_of_the_original_file() {
    let said = Folder::new().run(
        r#"mkdir bin lib
        cp "$SPV_TOOLS"/bin/{glslc,spirv-opt} bin/
        ln -s "$SPV_TOOLS"/lib/*.so* lib/
        ln -sf "$DROP_IN" lib/
        export SPVFORGE_LOG=info
        bin/glslc -O divide.comp -o out.spv
        bin/spirv-opt --strip-debug --scalar-block-layout --preserve-bindings --max-id-bound=5000000 out.spv -o out.spv
        symbols() { nm -DC --defined-only "$1" | cut -d' ' -f3- | grep -E '^(spvtools::(Create|Optimizer::)|spvOpt)' | sort -u; }
        diff <(symbols "$SPV_TOOLS/lib/libSPIRV-Tools-opt.so") <(symbols "$DROP_IN")"#,
    );
    let second = "runs --strip-debug --target-env=spv1.6 --preserve-bindings --scalar-block-layout --max-id-bound=5000000\n";
    assert_says(&said, &[" -O ", second]);
}

#[test]
fn programs_of_their_own_get_recipes_options_and_failures() {
    let said = Folder::new().run(
        r#"c++ -std=c++17 $STRICT -I "$SPV_TOOLS/include" optimizer.cpp -o program "$DROP_IN" "$SPV_TOOLS/lib/libSPIRV-Tools.so" \
            -Wl,-rpath,"$(dirname "$DROP_IN")",-rpath,"$SPV_TOOLS/lib",--allow-shlib-undefined
        glslang -V divide.comp -o in.spv
        recipe() { spirv-opt "$1" --time-report in.spv -o out.spv 2>&1 | awk 'NR > 1 { print "--" $1 }' |
            sed -e 's/interp-fixup/interpolate-fixup/; s/-pass$//' -e /dedupe-interlock/d; }
        export SPVFORGE_LOG=info
        ./program <in.spv
        for level in -O -Os --legalize-hlsl; do ./program --strip-debug $(recipe $level) --compact-ids <in.spv; done"#,
    );
    let recipes = ["-O", "-Os", "--legalize-hlsl"]
        .map(|level| format!("runs --strip-debug {level} --compact-ids --target"));
    assert_says(&said, &recipes.each_ref().map(String::as_str));
}

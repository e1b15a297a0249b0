//! `libspvforge`.

use crate::{Folder, assert_says};

#[test]
fn the_examples_build_with_cmake_and_do_what_the_command_does() {
    let said = Folder::new().run(
        r#"cmake -S "$CHECKOUT/driver/bindings/c/examples" -B build -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX" \
            -DCMAKE_C_FLAGS="$STRICT" -DCMAKE_CXX_FLAGS="$STRICT"
        cmake --build build
        glslang -V --target-env vulkan1.1 divide.comp -o in.spv
        build/optimise -O --strip-debug <in.spv | cmp - <("$SPVFORGE" -O --strip-debug in.spv -o -)
        build/variants in.spv {1..12}
        for value in 1 7 12; do
            "$SPVFORGE" --set-spec-const-default-value=0:$value --freeze-spec-const --fold-spec-const-op-composite -O in.spv -o - | cmp - $value.spv
        done
        fails cmp 1.spv 7.spv
        fails build/optimise --loop-fusion <in.spv
        fails build/optimise -o out.spv <in.spv
        head -c 100 in.spv | fails build/optimise -O
        fails build/optimise -O <divide.comp"#,
    );
    assert_says(
        &said,
        &["lacks spirv-opt's `--loop-fusion`", "unexpected argument '-o'", "error: at word ", "not SPIR-V"],
    );
}

#[test]
fn it_loads_plugins_only_from_the_folders_that_the_caller_names() {
    let said = Folder::new().run(
        r#"drop
        cc $STRICT "$CHECKOUT/driver/bindings/c/examples/optimise.c" -o drop/optimise -Wl,-rpath,"$PREFIX/lib" \
            $(PKG_CONFIG_PATH=$PREFIX/lib/pkgconfig pkg-config --cflags --libs spvforge)
        glslang -V divide.comp -o in.spv
        cd drop
        SPVFORGE_PLUGIN_PATH=$PWD fails ./optimise --pass example-c/guard-division <../in.spv
        ./optimise --plugin-dir . --pass example-c/guard-division <../in.spv | spirv-dis"#,
    );
    assert_says(&said, &["plugin `example-c` was not found", "OpSelect"]);
}

#[test]
fn it_leaves_the_host_program_alone() {
    let test = std::env::current_exe().unwrap();
    let said = Folder::new().run(&format!(
        r#"cc $STRICT -I "$PREFIX/include" host.c -o host -L "$PREFIX/lib" -lspvforge -Wl,-rpath,"$PREFIX/lib"
        glslang --quiet -V divide.comp -o in.spv
        ./host '{}' <in.spv
        nm -D --defined-only "$PREFIX/lib/libspvforge.so" | fails grep -v ' spvforge_'"#,
        test.parent().unwrap().display()
    ));
    assert_eq!(said, "done\n");
}

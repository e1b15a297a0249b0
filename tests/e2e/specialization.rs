//! Specialization constants, from the command line and from the library.

use spvforge::{PipelinePart, Plugins, Settings, Specializer, Tuning, ir};
use spvforge_tests::execute::Launch;
use spvforge_tests::{process, tools};

use crate::sandbox::{Outcome, Sandbox, assert_contains};
use crate::shaders::assert_lacks;

const SHADER: &str = "#extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(local_size_x_id = 0) in;
    layout(constant_id = 1) const int count = 2;
    layout(constant_id = 2) const bool negate = false;
    layout(constant_id = 3) const float scale = 1.0;
    layout(constant_id = 4) const int16_t narrow = 1s;
    layout(constant_id = 5) const uint64_t wide = 1ul;
    layout(constant_id = 6) const double precise_scale = 1.0lf;
    layout(constant_id = 7) const float16_t half_scale = 1.0hf;
    layout(constant_id = 8) const uint untouched = 11u;
    const ivec2 sizes = ivec2(count * 2 + 1, negate ? count : 7);
    layout(binding = 0) buffer Data { int results[64]; float scaled[64]; };
    void main() {
        int local[count + 1];
        uint at = gl_LocalInvocationID.x;
        for (int i = 0; i <= count; i++) local[i] = results[at] % 5 + i * sizes.yx.x;
        int sum = local[count] + sizes.x + int(narrow) + int(wide >> 33) + int(gl_WorkGroupSize.x * untouched);
        results[at] = negate ? -sum : sum;
        scaled[at] *= scale * float(precise_scale) * float(half_scale);
    }";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.compile("in.spv", "comp", SHADER, &[]);
    sandbox
}

fn specializer(level: &str) -> Specializer {
    let parts = [PipelinePart::Stock(level.into())];
    Specializer::resolve(&Plugins::new([]), &parts, &Tuning::default()).unwrap()
}

fn parse(sandbox: &Sandbox) -> ir::Module {
    ir::read(&ir::words_from_bytes(&sandbox.read("in.spv")).unwrap()).unwrap()
}

#[test]
fn values_are_read_as_spirv_opt_reads_them() {
    let sandbox = sandbox();
    for values in [
        "0:4 1:0x10 2:true 3:-0.1 4:-2 5:0xffffffffff 6:0.1 7:0.7 99:1",
        "0x1:010 2:false 3:0x1.8p-140 4:0x8000 5:18446744073709551615 6:-0x1.fffffffffffffp1023 7:65504",
        "1:+3 3:1e-50 4:-32768 6:5e-324 7:-1e-6",
    ] {
        let flag = ["--set-spec-const-default-value", values];
        let ours = sandbox.listing_with("", &flag);
        let mut theirs = tools::khronos("spirv-opt").unwrap();
        theirs.current_dir(sandbox.path("")).args(flag).args(["in.spv", "-o", "theirs.spv"]);
        process::run(&mut theirs).unwrap().success().unwrap();
        let constants = |listing: &str| -> Vec<String> {
            listing
                .lines()
                .filter_map(|line| Some(line.split_once("OpSpecConstant ")?.1.to_owned()))
                .collect()
        };
        let theirs = tools::disassemble(&sandbox.path("theirs.spv")).unwrap();
        assert_eq!(constants(&ours), constants(&theirs));
        assert_ne!(constants(&ours), constants(&sandbox.listing("")));
    }
}

#[test]
fn a_bad_value_is_named() {
    let sandbox = sandbox();
    for (values, message) in [
        ("1", "`1` is not of the form `id:value`"),
        ("x:1", "`x:1` is not of the form"),
        ("1:1 1:2", "SpecId 1 is given two values"),
        ("2:1", "SpecId 2 cannot be `1`: it is `true` or `false`"),
        ("1:1.5", "a signed integer of 32 bits"),
        ("4:32768", "a signed integer of 16 bits"),
        ("8:-1", "an unsigned integer of 32 bits"),
        ("3:1e39", "a finite float of 32 bits"),
        ("7:70000", "a finite float of 16 bits"),
        ("6:nan", "a finite float of 64 bits"),
    ] {
        let mut command = sandbox.command("in.spv -o out.spv --set-spec-const-default-value");
        Outcome::of(command.arg(values)).fails(1, &[message]);
    }
}

#[test]
fn freezing_and_folding_leave_only_constants() {
    let sandbox = sandbox();
    let set = "--set-spec-const-default-value=1:20";
    assert_contains(
        &sandbox.listing(&format!("{set} --fold-spec-const-op-composite")),
        &["SpecId 1", "OpSpecConstantOp"],
    );
    let frozen = sandbox.listing(&format!("{set} --freeze-spec-const"));
    assert_contains(&frozen, &["%count = OpConstant %int 20", "OpSpecConstantOp"]);
    assert_lacks(&frozen, &["SpecId"]);
    for debug_flags in [&[][..], &["-gVS"]] {
        sandbox.compile("in.spv", "comp", SHADER, debug_flags);
        let folded = sandbox.listing(&format!("{set} --freeze-spec-const --fold-spec-const-op-composite"));
        assert_contains(&folded, &["OpTypeArray %int %int_21", "BuiltIn WorkgroupSize"]);
        assert_lacks(&folded, &["OpSpecConstant"]);
    }
}

#[test]
fn a_specialised_module_computes_what_the_driver_would() {
    let sandbox = sandbox();
    let (input, output) = (sandbox.path("in.spv"), sandbox.path("out.spv"));
    let module = parse(&sandbox);
    let mut launch = Launch::all(&input, 1).unwrap().remove(0);
    let with_defaults = launch.run(&input).unwrap().rounds;
    for (level, size, count, negate) in [("O0", 4u32, 5i32, 1u32), ("O2", 4, 5, 1), ("O2", 16, 1, 0)] {
        let values = vec![
            (0, size.to_ne_bytes().into()),
            (1, count.to_ne_bytes().into()),
            (2, negate.to_ne_bytes().into()),
            (3, (-0.5f32).to_ne_bytes().into()),
            (4, (-300i16).to_ne_bytes().into()),
            (5, (9u64 << 33).to_ne_bytes().into()),
            (6, 4f64.to_ne_bytes().into()),
            (7, 0x4000u16.to_ne_bytes().into()),
            (77, vec![0; 4]),
        ];
        let borrowed: Vec<(u32, &[u8])> =
            values.iter().map(|(id, bytes): &(u32, Vec<u8>)| (*id, &bytes[..])).collect();
        let mut variant = specializer(level).run(&module, &borrowed, &Settings::default()).unwrap();
        sandbox.write(
            "out.spv",
            Vec::from_iter(ir::write(&mut variant).unwrap().into_iter().flat_map(u32::to_le_bytes)),
        );
        tools::validate(&output, "vulkan1.2", &[]).unwrap();
        assert_lacks(&tools::disassemble(&output).unwrap(), &["OpSpecConstant"]);

        launch.specialization = values;
        let expected = launch.run(&input).unwrap().rounds;
        assert_ne!(expected, with_defaults);
        launch.specialization.clear();
        assert!(launch.run(&output).unwrap().rounds == expected, "{level} with {size}, {count}, {negate}");
    }
}

#[test]
fn the_library_refuses_values_that_do_not_fit() {
    let (module, specializer) = (parse(&sandbox()), specializer("O0"));
    let error = |values: &[(u32, &[u8])]| {
        specializer.run(&module, values, &Settings::default()).err().unwrap().message
    };
    assert_eq!(error(&[(4, &[0; 4])]), "cannot set SpecId 4: it takes 2 bytes, not 4");
    assert_eq!(error(&[(2, &[])]), "cannot set SpecId 2: a bool takes 4 bytes or 1, not 0");
    assert_eq!(error(&[(1, &[0; 4]), (1, &[0; 4])]), "SpecId 1 is given two values");
}

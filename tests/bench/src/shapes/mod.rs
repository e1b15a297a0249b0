//! Modules that are extreme in one way each, at any size.
#![allow(dead_code, reason = "the end-to-end tests include this module too, and each side uses a part")]

macro_rules! lines {
    ($text:expr, $($format:tt)*) => { writeln!($text, $($format)*).expect("a string takes any text") };
}

pub mod glsl;
pub mod kernels;
pub mod shaders;

pub struct Shape {
    pub name: &'static str,
    pub form: Form,
    pub text: fn(u32) -> String,
    /// Large enough that start-up does not hide the growth. Ten times this fits SPIR-V's word counts.
    pub size: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Shader,
    Kernel,
    /// With flags for glslang.
    Glsl(&'static [&'static str]),
    /// A vertex shader in GLSL, and with `FRAGMENT` defined the fragment shader to link with it.
    Stages,
}

const GLSL: Form = Form::Glsl(&[]);
const DEBUG: Form = Form::Glsl(&["-gVS"]);

macro_rules! shapes {
    ($($module:ident::$name:ident, $form:expr, $size:expr;)*) => {
        &[$(Shape { name: stringify!($name), form: $form, text: $module::$name, size: $size }),*]
    };
}

pub const SHAPES: &[Shape] = shapes! {
    shaders::nested_selections, Form::Shader, 2000;
    shaders::nested_loops, Form::Shader, 1000;
    shaders::wide_switch, Form::Shader, 1600;
    shaders::early_returns, Form::Shader, 2000;
    shaders::loop_exits, Form::Shader, 2000;
    shaders::constant_array, Form::Shader, 6000;
    shaders::entry_points, Form::Shader, 1000;
    shaders::entry_points_over_a_chain, Form::Shader, 500;
    shaders::decorations, Form::Shader, 4000;
    shaders::struct_members, Form::Shader, 1600;
    shaders::nested_types, Form::Shader, 2000;
    glsl::temporaries_in_cases, GLSL, 500;
    glsl::calls_after_switch, GLSL, 500;
    glsl::accumulators, GLSL, 500;
    glsl::counters, GLSL, 500;
    glsl::stores_in_both_arms, GLSL, 500;
    glsl::shift_register, GLSL, 500;
    glsl::endless_unroll_hints, GLSL, 200;
    glsl::globals, GLSL, 1000;
    glsl::wide_element, GLSL, 1000;
    glsl::locals_of_wide_struct, GLSL, 500;
    glsl::copies_of_cube, GLSL, 100;
    glsl::copies_of_uniforms, GLSL, 500;
    glsl::members_of_a_load, GLSL, 500;
    glsl::components, GLSL, 1000;
    glsl::relaxed_pairs, GLSL, 500;
    glsl::varyings, Form::Stages, 400;
    glsl::debugged_globals, DEBUG, 500;
    glsl::debugged_array, DEBUG, 500;
    glsl::debugged_calls, DEBUG, 600;
    glsl::debugged_unrolling, DEBUG, 600;
    kernels::ladder, Form::Kernel, 500;
    kernels::ladder_of_arrays, Form::Kernel, 500;
    kernels::nested_repeats, Form::Kernel, 1000;
    kernels::paired_cases, Form::Kernel, 1000;
    kernels::identity_calls, Form::Kernel, 1000;
    kernels::chain_of_kept_calls, Form::Kernel, 500;
    kernels::kept_twins, Form::Kernel, 500;
    kernels::repeated_constants, Form::Kernel, 3000;
    kernels::edges_to_one_block, Form::Kernel, 1000;
};

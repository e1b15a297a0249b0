//! Pointers whose relations are known.

use anyhow::Result;
use spvforge_tests::Scratch;

use crate::support::{analyse, check, expect_lines, kernel};

/// Loads each pointer, given as `name = instruction`, and checks the overlaps and the printed facts.
fn check_pointers(
    case: &str,
    module: impl Fn(&str, &str) -> String,
    pointers: &str,
    overlaps: &str,
    facts: &str,
) -> Result<()> {
    let (mut names, mut code) = (String::new(), String::new());
    for (name, definition) in pointers.lines().filter_map(|line| line.trim().split_once(" = ")) {
        names += &format!("OpName %{name} \"p_{name}\"\n");
        code += &format!("%{name} = {definition}\n%{name}_value = OpLoad %int %{name}\n");
    }
    let text = module(&names, &code);
    expect_lines(&analyse(case, &text, &["aliasing"])?, facts)?;
    Scratch::with(&format!("analyses/{case}-overlaps"), |scratch| {
        let log = check(&scratch.write("in.spvasm", &text)?, &["--pass", "analyses/overlaps"])?;
        let answers: Vec<&str> = log.lines().filter_map(|line| line.rsplit(": ").next()).collect();
        expect_lines(&answers.join("\n"), &overlaps.replace(',', "\n"))
    })
}

#[test]
fn kernels_index_out_of_bounds() -> Result<()> {
    let module = |names: &str, code: &str| {
        let rest = format!(
            "%row = OpTypeArray %int %c4\n%rows = OpTypeArray %row %c2\n%wide = OpConstant %long 1
            %to_int = OpTypePointer CrossWorkgroup %int\n%to_rows = OpTypePointer CrossWorkgroup %rows
            %own = OpTypePointer Function %int\n%generic = OpTypePointer Generic %int
            %signature = OpTypeFunction %void %to_rows %to_int %to_int %int %long
            %f = OpFunction %void None %signature\n%a = OpFunctionParameter %to_rows
            %b = OpFunctionParameter %to_int\n%r = OpFunctionParameter %to_int
            %i = OpFunctionParameter %int\n%n = OpFunctionParameter %long\n%entry = OpLabel
            %x = OpVariable %own Function\n%y = OpVariable %own Function\n%i1 = OpIAdd %int %i %c1
            %n1 = OpIAdd %long %wide %n\n%w = OpSConvert %long %i\n%w1 = OpSConvert %long %i1
            %uw = OpUConvert %long %i1\n{code}OpReturn\nOpFunctionEnd"
        );
        kernel(&format!("{names}OpDecorate %r FuncParamAttr NoAlias"), &rest)
    };
    check_pointers(
        "kernel-pointers",
        module,
        "a01 = OpAccessChain %to_int %a %c0 %c1
        a05 = OpAccessChain %to_int %a %c0 %c5
        a11 = OpAccessChain %to_int %a %c1 %c1
        a0i = OpAccessChain %to_int %a %c0 %i
        again = OpInBoundsPtrAccessChain %to_int %a %c0 %c0 %c1
        beyond = OpPtrAccessChain %to_int %a01 %c4
        bi = OpPtrAccessChain %to_int %b %i
        bi1 = OpPtrAccessChain %to_int %b %i1
        after_bi = OpPtrAccessChain %to_int %bi %c1
        bn = OpPtrAccessChain %to_int %b %n
        bn1 = OpPtrAccessChain %to_int %b %n1
        after_bn = OpPtrAccessChain %to_int %bn %wide
        bw = OpPtrAccessChain %to_int %b %w
        bw1 = OpPtrAccessChain %to_int %b %w1
        buw = OpPtrAccessChain %to_int %b %uw
        ri = OpPtrAccessChain %to_int %r %i
        cast = OpBitcast %to_int %a
        hidden = OpCopyObject %own %x
        shown = OpCopyObject %own %y
        any = OpPtrCastToGeneric %generic %y",
        "a01 Disjoint a11, a01 Disjoint a05, a05 Maybe a11, a0i Maybe a11, a01 Same again, beyond Maybe a11,
        bi Disjoint bi1, after_bi Maybe bi1, after_bn Same bn1, after_bn Disjoint bn, bw Disjoint bw1,
        bw1 Maybe buw, bi Maybe a01, ri Disjoint bi, ri Maybe cast, any Maybe shown, any Maybe bi,
        any Disjoint hidden",
        "%hidden: region 1, root %x, at %x[0], local, in bounds
        %ri: region 0, root %r, at %r[%i], restrict
        %shown: region 0, root %y, at %y[0], in bounds",
    )
}

#[test]
fn shaders_may_bind_a_buffer_twice() -> Result<()> {
    let module = |names: &str, code: &str| {
        format!(
            "OpCapability Shader\nOpMemoryModel Logical GLSL450\nOpEntryPoint Fragment %f \"f\" %helper %input
            {names}OpDecorate %Data Block\nOpDecorate %Old BufferBlock\nOpDecorate %Fixed Block
            OpMemberDecorate %Data 2 Coherent\nOpDecorate %second NonWritable
            OpDecorate %helper BuiltIn HelperInvocation\nOpDecorate %input Location 0
            %void = OpTypeVoid\n%int = OpTypeInt 32 0\n%plain = OpTypeFunction %void\n%c0 = OpConstant %int 0
            %c1 = OpConstant %int 1\n%c2 = OpConstant %int 2\n%i = OpSpecConstant %int 0
            %pair = OpTypeArray %int %c2\n%Data = OpTypeStruct %pair %pair %int\n%Datas = OpTypeArray %Data %c2
            %Old = OpTypeStruct %int\n%Fixed = OpTypeStruct %int\n%stored = OpTypePointer StorageBuffer %int
            %uniform = OpTypePointer Uniform %int\n%to_data = OpTypePointer StorageBuffer %Data
            %to_datas = OpTypePointer StorageBuffer %Datas\n%to_old = OpTypePointer Uniform %Old
            %to_fixed = OpTypePointer Uniform %Fixed\n%private = OpTypePointer Private %int
            %in = OpTypePointer Input %int\n%first = OpVariable %to_data StorageBuffer
            %second = OpVariable %to_data StorageBuffer\n%many = OpVariable %to_datas StorageBuffer
            %old = OpVariable %to_old Uniform\n%fixed = OpVariable %to_fixed Uniform
            %g = OpVariable %private Private\n%h = OpVariable %private Private
            %helper = OpVariable %in Input\n%input = OpVariable %in Input
            %f = OpFunction %void None %plain\n%entry = OpLabel\n{code}OpReturn\nOpFunctionEnd"
        )
    };
    check_pointers(
        "shader-pointers",
        module,
        "f0i = OpAccessChain %stored %first %c0 %i
        f00 = OpAccessChain %stored %first %c0 %c0
        f10 = OpAccessChain %stored %first %c1 %c0
        f2 = OpAccessChain %stored %first %c2
        s10 = OpAccessChain %stored %second %c1 %c0
        m0 = OpAccessChain %stored %many %c0 %c0 %c0
        m1 = OpAccessChain %stored %many %c1 %c0 %c0
        o = OpAccessChain %uniform %old %c0
        u = OpAccessChain %uniform %fixed %c0
        pg = OpCopyObject %private %g
        ph = OpCopyObject %private %h
        is_helper = OpCopyObject %in %helper
        varying = OpCopyObject %in %input",
        "f0i Disjoint f10, f0i Maybe f00, f00 Maybe s10, m0 Maybe m1, o Maybe f00, u Disjoint o, pg Disjoint ph",
        "%f0i: region 0, root %first, at %first[0][0][%i]
        %f2: region 0, root %first, at %first[0][2], volatile, in bounds
        %u: region 1, root %fixed, at %fixed[0][0], read-only, in bounds
        %is_helper: region 4, root %helper, at %helper[0], volatile, in bounds
        %varying: region 5, root %input, at %input[0], read-only, in bounds",
    )
}

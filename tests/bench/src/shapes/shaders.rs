//! Compute shaders as assembly text.

use std::fmt::Write;

/// `main` has the variable `%x`, and stores it at the end.
#[derive(Default)]
struct Shader {
    entry_points: String,
    modes: String,
    decorations: String,
    globals: String,
    functions: String,
    variables: String,
    body: String,
}

impl Shader {
    /// With the constants `%c0` to `%c{constants}`.
    fn new(constants: u32) -> Self {
        let mut shader = Self::default();
        (0..=constants.max(1)).for_each(|n| lines!(shader.globals, "%c{n} = OpConstant %uint {n}"));
        shader
    }

    fn finish(self) -> String {
        let Self { entry_points, modes, decorations, globals, functions, variables, body } = self;
        format!(
            "; Version: 1.3
            OpCapability Shader
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main \"main\"
            {entry_points}OpExecutionMode %main LocalSize 1 1 1
            {modes}{decorations}OpDecorate %words ArrayStride 4
            OpDecorate %Data Block
            OpMemberDecorate %Data 0 Offset 0
            OpDecorate %data DescriptorSet 0
            OpDecorate %data Binding 0
            %void = OpTypeVoid
            %bool = OpTypeBool
            %uint = OpTypeInt 32 0
            %words = OpTypeRuntimeArray %uint
            %Data = OpTypeStruct %words
            %to_data = OpTypePointer StorageBuffer %Data
            %to_word = OpTypePointer StorageBuffer %uint
            %to_local = OpTypePointer Function %uint
            %action = OpTypeFunction %void
            %mapping = OpTypeFunction %uint %uint
            %data = OpVariable %to_data StorageBuffer
            {globals}{functions}%main = OpFunction %void None %action
            %entry = OpLabel
            %x = OpVariable %to_local Function
            {variables}{}OpStore %x %seed
            {body}%result = OpLoad %uint %x
            OpStore %seed_at %result
            OpReturn
            OpFunctionEnd\n",
            load("seed", 0)
        )
    }
}

/// Defines `%name`, and its pointer `%name_at`.
fn load(name: &str, index: u32) -> String {
    format!("%{name}_at = OpAccessChain %to_word %data %c0 %c{index}\n%{name} = OpLoad %uint %{name}_at\n")
}

/// Changes `%x`, and defines the condition `%{name}_test`.
fn step(name: &str, index: u32) -> String {
    format!(
        "{}%{name}_old = OpLoad %uint %x
        %{name}_new = OpIAdd %uint %{name}_old %{name}
        OpStore %x %{name}_new
        %{name}_test = OpULessThan %bool %{name}_new %c{index}\n",
        load(name, index)
    )
}

pub fn nested_selections(size: u32) -> String {
    let mut shader = Shader::new(size);
    for n in 1..=size {
        let step = step(&format!("v{n}"), n);
        lines!(
            shader.body,
            "{step}OpSelectionMerge %end{n} None\nOpBranchConditional %v{n}_test %then{n} %end{n}"
        );
        lines!(shader.body, "%then{n} = OpLabel");
    }
    (1..=size).rev().for_each(|n| lines!(shader.body, "OpBranch %end{n}\n%end{n} = OpLabel"));
    shader.finish()
}

pub fn nested_loops(size: u32) -> String {
    let mut shader = Shader::new(size);
    for n in 1..=size {
        lines!(shader.body, "OpBranch %head{n}\n%head{n} = OpLabel\n{}", step(&format!("v{n}"), n));
        lines!(
            shader.body,
            "OpLoopMerge %end{n} %next{n} None\nOpBranchConditional %v{n}_test %body{n} %end{n}"
        );
        lines!(shader.body, "%body{n} = OpLabel");
    }
    for n in (1..=size).rev() {
        lines!(shader.body, "OpBranch %next{n}\n%next{n} = OpLabel\nOpBranch %head{n}\n%end{n} = OpLabel");
    }
    shader.finish()
}

pub fn wide_switch(size: u32) -> String {
    let mut shader = Shader::new(size);
    let cases: String = (1..=size).map(|n| format!(" {n} %case{n}")).collect();
    lines!(shader.body, "OpSelectionMerge %end None\nOpSwitch %seed %end{cases}");
    for n in 1..=size {
        let work = if n % 3 == 0 { String::new() } else { step(&format!("v{n}"), n) };
        lines!(shader.body, "%case{n} = OpLabel\n{work}OpBranch %end");
    }
    lines!(shader.body, "%end = OpLabel");
    shader.finish()
}

pub fn early_returns(size: u32) -> String {
    let mut shader = Shader::new(size);
    let text = &mut shader.functions;
    lines!(
        text,
        "%search = OpFunction %uint None %mapping\n%key = OpFunctionParameter %uint\n%first = OpLabel"
    );
    for n in 1..=size {
        lines!(text, "{}%hit{n} = OpIEqual %bool %v{n} %key", load(&format!("v{n}"), n));
        lines!(text, "OpSelectionMerge %on{n} None\nOpBranchConditional %hit{n} %found{n} %on{n}");
        lines!(text, "%found{n} = OpLabel\nOpReturnValue %c{n}\n%on{n} = OpLabel");
    }
    lines!(text, "OpReturnValue %c0\nOpFunctionEnd");
    lines!(shader.body, "%place = OpFunctionCall %uint %search %seed\nOpStore %x %place");
    shader.finish()
}

pub fn loop_exits(size: u32) -> String {
    let mut shader = Shader::new(size);
    let text = &mut shader.body;
    lines!(
        text,
        "OpBranch %head\n%head = OpLabel\nOpLoopMerge %end %next None\nOpBranch %on0\n%on0 = OpLabel"
    );
    for n in 1..=size {
        let exit = if n % 2 == 0 { "end" } else { "next" };
        lines!(text, "{}OpSelectionMerge %on{n} None", step(&format!("v{n}"), n));
        lines!(
            text,
            "OpBranchConditional %v{n}_test %out{n} %on{n}\n%out{n} = OpLabel\nOpBranch %{exit}\n%on{n} = OpLabel"
        );
    }
    lines!(text, "OpBranch %next\n%next = OpLabel\nOpBranch %head\n%end = OpLabel");
    shader.finish()
}

pub fn constant_array(size: u32) -> String {
    let mut shader = Shader::new(size);
    let items: String = (1..=size).rev().map(|n| format!(" %c{n}")).collect();
    lines!(shader.globals, "%Table = OpTypeArray %uint %c{size}\n%to_table = OpTypePointer Function %Table");
    lines!(shader.globals, "%items = OpConstantComposite %Table{items}");
    lines!(shader.variables, "%table = OpVariable %to_table Function");
    lines!(shader.body, "OpStore %table %items\n%v0 = OpCopyObject %uint %seed");
    for n in 1..size / 4 {
        let index = if n % 2 == 0 { format!("c{n}") } else { format!("v{}", n - 1) };
        lines!(
            shader.body,
            "%at{n} = OpAccessChain %to_local %table %{index}\n%item{n} = OpLoad %uint %at{n}"
        );
        lines!(shader.body, "%v{n} = OpBitwiseXor %uint %v{} %item{n}\nOpStore %x %v{n}", n - 1);
    }
    shader.finish()
}

pub fn entry_points(size: u32) -> String {
    let mut shader = Shader::new(size);
    lines!(
        shader.globals,
        "%to_private = OpTypePointer Private %uint\n%total = OpVariable %to_private Private %c1"
    );
    let text = &mut shader.functions;
    lines!(
        text,
        "%add = OpFunction %uint None %mapping\n%amount = OpFunctionParameter %uint\n%first = OpLabel"
    );
    lines!(text, "%old = OpLoad %uint %total\n%new = OpIAdd %uint %old %amount\nOpStore %total %new");
    lines!(text, "OpReturnValue %new\nOpFunctionEnd");
    for n in 1..=size {
        lines!(shader.entry_points, "OpEntryPoint GLCompute %main{n} \"main{n}\"");
        lines!(shader.modes, "OpExecutionMode %main{n} LocalSize 1 1 1");
        lines!(shader.globals, "%own{n} = OpVariable %to_private Private");
        lines!(
            text,
            "%main{n} = OpFunction %void None %action\n%entry{n} = OpLabel\n{}",
            load(&format!("v{n}"), n)
        );
        lines!(text, "OpStore %own{n} %v{n}\n%kept{n} = OpLoad %uint %own{n}");
        lines!(
            text,
            "%sum{n} = OpFunctionCall %uint %add %kept{n}\nOpStore %v{n}_at %sum{n}\nOpReturn\nOpFunctionEnd"
        );
    }
    shader.finish()
}

pub fn decorations(size: u32) -> String {
    let mut shader = Shader::new(size);
    for n in 1..=size {
        lines!(shader.modes, "OpName %v{n}_new \"value number {n}\"");
        lines!(
            shader.decorations,
            "OpDecorate %v{n}_old RelaxedPrecision\nOpDecorate %v{n}_new RelaxedPrecision"
        );
        lines!(shader.decorations, "OpDecorate %v{n} RelaxedPrecision");
        shader.body += &step(&format!("v{n}"), n);
    }
    shader.finish()
}

pub fn struct_members(size: u32) -> String {
    let mut shader = Shader::new(size);
    lines!(shader.globals, "%Wide = OpTypeStruct{}", " %uint".repeat(size as usize));
    lines!(
        shader.globals,
        "%to_wide = OpTypePointer StorageBuffer %Wide\n%wide = OpVariable %to_wide StorageBuffer"
    );
    lines!(
        shader.decorations,
        "OpDecorate %Wide Block\nOpDecorate %wide DescriptorSet 0\nOpDecorate %wide Binding 1"
    );
    for n in 0..size {
        lines!(shader.modes, "OpMemberName %Wide {n} \"member{n}\"");
        lines!(
            shader.decorations,
            "OpMemberDecorate %Wide {n} Offset {}\nOpMemberDecorate %Wide {n} NonWritable",
            4 * n
        );
        if n % 2 == 0 {
            lines!(shader.body, "%at{n} = OpAccessChain %to_word %wide %c{n}\n%v{n} = OpLoad %uint %at{n}");
            lines!(
                shader.body,
                "%old{n} = OpLoad %uint %x\n%new{n} = OpIMul %uint %old{n} %v{n}\nOpStore %x %new{n}"
            );
        }
    }
    shader.finish()
}

pub fn nested_types(size: u32) -> String {
    let mut shader = Shader::new(1);
    lines!(shader.globals, "%Level0 = OpTypeStruct %uint\n%level0 = OpConstantComposite %Level0 %c1");
    for n in 1..=size {
        lines!(shader.globals, "%Level{n} = OpTypeStruct %Level{} %uint", n - 1);
        lines!(shader.globals, "%level{n} = OpConstantComposite %Level{n} %level{} %c1", n - 1);
    }
    lines!(shader.globals, "%to_deep = OpTypePointer Function %Level{size}");
    lines!(shader.variables, "%deep = OpVariable %to_deep Function");
    let path = " %c0".repeat(size as usize + 1);
    lines!(shader.body, "OpStore %deep %level{size}\n%core = OpAccessChain %to_local %deep{path}");
    lines!(shader.body, "%one = OpLoad %uint %core\n%sum = OpIAdd %uint %one %seed\nOpStore %x %sum");
    shader.finish()
}

/// Each function calls the one below it twice, so inlining all would double the code at each level.
pub fn doubling_calls(depth: u32) -> String {
    let mut shader = Shader::new(1);
    let text = &mut shader.functions;
    for n in 0..=depth {
        lines!(
            text,
            "%f{n} = OpFunction %uint None %mapping\n%in{n} = OpFunctionParameter %uint\n%entry{n} = OpLabel"
        );
        match n.checked_sub(1) {
            None => lines!(text, "%square = OpIMul %uint %in0 %in0\n%out0 = OpIAdd %uint %square %c1"),
            Some(below) => {
                lines!(text, "%half{n} = OpFunctionCall %uint %f{below} %in{n}");
                lines!(text, "%out{n} = OpFunctionCall %uint %f{below} %half{n}");
            }
        }
        lines!(text, "OpReturnValue %out{n}\nOpFunctionEnd");
    }
    lines!(shader.body, "%answer = OpFunctionCall %uint %f{depth} %seed\nOpStore %x %answer");
    shader.finish()
}

/// Loops of a thousand iterations, each inside the last and each asking to be unrolled.
pub fn nested_unrolling(depth: u32) -> String {
    let mut shader = Shader::new(1000);
    let text = &mut shader.body;
    lines!(text, "OpBranch %body0\n%body0 = OpLabel");
    for n in 1..=depth {
        lines!(
            text,
            "OpBranch %head{n}\n%head{n} = OpLabel\n%i{n} = OpPhi %uint %c0 %body{} %j{n} %next{n}",
            n - 1
        );
        lines!(text, "%more{n} = OpULessThan %bool %i{n} %c1000\nOpLoopMerge %end{n} %next{n} Unroll");
        lines!(text, "OpBranchConditional %more{n} %body{n} %end{n}\n%body{n} = OpLabel");
    }
    lines!(
        text,
        "%old = OpLoad %uint %x\n%square = OpIMul %uint %old %old\n%new = OpIAdd %uint %square %c1\nOpStore %x %new"
    );
    for n in (1..=depth).rev() {
        lines!(text, "OpBranch %next{n}\n%next{n} = OpLabel\n%j{n} = OpIAdd %uint %i{n} %c1");
        lines!(text, "OpBranch %head{n}\n%end{n} = OpLabel");
    }
    shader.finish()
}

/// A local array of arrays that claims billions of elements, is zeroed, and has one of them used.
pub fn huge_array() -> String {
    let mut shader = Shader::new(1);
    lines!(shader.globals, "%length = OpConstant %uint 0x7fffffff\n%Row = OpTypeArray %uint %length");
    lines!(shader.globals, "%Grid = OpTypeArray %Row %length\n%to_grid = OpTypePointer Function %Grid");
    lines!(shader.globals, "%zeros = OpConstantNull %Grid");
    lines!(shader.variables, "%grid = OpVariable %to_grid Function");
    lines!(shader.body, "%changed = OpCompositeInsert %Grid %c1 %zeros 1 1\nOpStore %grid %changed");
    lines!(
        shader.body,
        "%at = OpAccessChain %to_local %grid %c1 %c0\n%item = OpLoad %uint %at\nOpStore %x %item"
    );
    shader.finish()
}

/// A local of nested pairs of samplers, copied whole.
pub fn doubling_samplers(depth: u32) -> String {
    let mut shader = Shader::new(2);
    lines!(shader.globals, "%Level0 = OpTypeSampler");
    (1..=depth).for_each(|n| lines!(shader.globals, "%Level{n} = OpTypeArray %Level{} %c2", n - 1));
    lines!(shader.globals, "%to_tree = OpTypePointer Function %Level{depth}");
    lines!(shader.variables, "%a = OpVariable %to_tree Function\n%b = OpVariable %to_tree Function");
    lines!(shader.body, "%tree = OpLoad %Level{depth} %a\nOpStore %b %tree");
    shader.finish()
}

/// A struct with offsets, which no local variable may hold, is used after a loop that asks to be unrolled. Then
/// come nested loops that test at the bottom.
pub fn escaping_struct_before_nest(depth: u32) -> String {
    let mut shader = Shader::new(3);
    lines!(shader.decorations, "OpDecorate %Outer Block\nOpMemberDecorate %Outer 0 Offset 0");
    lines!(shader.decorations, "OpMemberDecorate %Inner 0 Offset 0");
    lines!(shader.decorations, "OpDecorate %outer DescriptorSet 0\nOpDecorate %outer Binding 1");
    lines!(shader.globals, "%Inner = OpTypeStruct %uint\n%to_inner = OpTypePointer StorageBuffer %Inner");
    lines!(shader.globals, "%Outer = OpTypeStruct %Inner\n%to_outer = OpTypePointer StorageBuffer %Outer");
    lines!(shader.globals, "%outer = OpVariable %to_outer StorageBuffer");
    let text = &mut shader.body;
    lines!(
        text,
        "%at = OpAccessChain %to_inner %outer %c0\nOpBranch %head
        %head = OpLabel\n%i = OpPhi %uint %c0 %entry %j %next\n%whole = OpLoad %Inner %at
        %more = OpULessThan %bool %i %c3\nOpLoopMerge %end %next Unroll\nOpBranchConditional %more %body %end
        %body = OpLabel\n%is_early = OpIEqual %bool %i %seed\nOpBranchConditional %is_early %end %next
        %next = OpLabel\n%j = OpIAdd %uint %i %c1\nOpBranch %head\n%end = OpLabel\nOpStore %at %whole"
    );
    for n in 1..=depth {
        lines!(text, "OpBranch %head{n}\n%head{n} = OpLabel\nOpLoopMerge %end{n} %next{n} None");
    }
    for n in (1..=depth).rev() {
        lines!(text, "OpBranch %next{n}\n%next{n} = OpLabel\n{}", step(&format!("v{n}"), 1));
        lines!(text, "OpBranchConditional %v{n}_test %head{n} %end{n}\n%end{n} = OpLabel");
    }
    shader.finish()
}

/// Loads of a long array as one without a stride, as an HLSL front end leaves them.
pub fn layout_conversions(count: u32) -> String {
    let mut shader = Shader::new(1);
    lines!(shader.decorations, "OpDecorate %Laid ArrayStride 4\nOpDecorate %Block Block");
    lines!(shader.decorations, "OpMemberDecorate %Block 0 Offset 0");
    lines!(shader.globals, "%length = OpConstant %uint 50000\n%Plain = OpTypeArray %uint %length");
    lines!(shader.globals, "%Laid = OpTypeArray %uint %length\n%to_laid = OpTypePointer StorageBuffer %Laid");
    lines!(shader.globals, "%Block = OpTypeStruct %Laid\n%to_block = OpTypePointer StorageBuffer %Block");
    lines!(shader.globals, "%block = OpVariable %to_block StorageBuffer");
    lines!(shader.body, "%at = OpAccessChain %to_laid %block %c0");
    (0..count).for_each(|n| lines!(shader.body, "%copy{n} = OpLoad %Plain %at"));
    shader.finish()
}

/// Each entry point reaches every function, so the rules of its stage apply to all.
pub fn entry_points_over_a_chain(size: u32) -> String {
    let mut shader = Shader::new(size);
    let text = &mut shader.functions;
    for n in 0..=size {
        lines!(
            text,
            "%f{n} = OpFunction %void DontInline %action\n%first{n} = OpLabel\n{}",
            load(&format!("v{n}"), n)
        );
        lines!(text, "%w{n} = OpIAdd %uint %v{n} %c{n}\nOpStore %v{n}_at %w{n}");
        if n > 0 {
            lines!(text, "%call{n} = OpFunctionCall %void %f{}", n - 1);
        }
        lines!(text, "OpReturn\nOpFunctionEnd");
        lines!(shader.entry_points, "OpEntryPoint GLCompute %main{n} \"main{n}\"");
        lines!(shader.modes, "OpExecutionMode %main{n} LocalSize 1 1 1");
        lines!(text, "%main{n} = OpFunction %void None %action\n%entry{n} = OpLabel");
        lines!(text, "%start{n} = OpFunctionCall %void %f{size}\nOpReturn\nOpFunctionEnd");
    }
    shader.finish()
}

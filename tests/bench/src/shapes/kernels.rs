//! OpenCL kernels as assembly text, with control flow that no shader may have.

use std::fmt::Write;

/// `main` has the parameters `%out` and `%k`, and the variable `%x`, which it stores at the end.
#[derive(Default)]
struct Kernel {
    globals: String,
    variables: String,
    body: String,
}

impl Kernel {
    /// With the constants `%c0` to `%c{constants}`, and at least to `%c4`.
    fn new(constants: u32) -> Self {
        let mut kernel = Self::default();
        (0..=constants.max(4)).for_each(|n| lines!(kernel.globals, "%c{n} = OpConstant %uint {n}"));
        kernel
    }

    fn finish(self) -> String {
        let Self { globals, variables, body } = self;
        format!(
            "; Version: 1.2
            OpCapability Addresses
            OpCapability Kernel
            OpMemoryModel Physical64 OpenCL
            OpEntryPoint Kernel %main \"main\"
            OpExecutionMode %main LocalSize 1 1 1
            %void = OpTypeVoid
            %bool = OpTypeBool
            %uint = OpTypeInt 32 0
            %to_word = OpTypePointer CrossWorkgroup %uint
            %to_local = OpTypePointer Function %uint
            %signature = OpTypeFunction %void %to_word %uint
            {globals}%main = OpFunction %void None %signature
            %out = OpFunctionParameter %to_word
            %k = OpFunctionParameter %uint
            %entry = OpLabel
            %x = OpVariable %to_local Function
            {variables}OpStore %x %c1
            {body}%result = OpLoad %uint %x
            OpStore %out %result
            OpReturn
            OpFunctionEnd\n"
        )
    }
}

/// Defines `%name_at` as a place in `%out`.
fn word(name: &str, index: u32) -> String {
    format!("%{name}_at = OpPtrAccessChain %to_word %out %c{}\n", index % 1024)
}

/// Else-if, as clang leaves it: each test has its own end, which leads to that of the test before.
fn else_ifs(kernel: &mut Kernel, size: u32, arm: impl Fn(u32) -> String, end: impl Fn(u32) -> String) {
    let text = &mut kernel.body;
    lines!(text, "OpBranch %test1");
    for n in 1..=size {
        lines!(text, "%test{n} = OpLabel\n%is{n} = OpIEqual %bool %k %c{n}");
        lines!(text, "OpBranchConditional %is{n} %arm{n} %test{}", n + 1);
        lines!(text, "%arm{n} = OpLabel\n{}OpBranch %end{n}", arm(n));
    }
    lines!(text, "%test{} = OpLabel", size + 1);
    (1..=size).rev().for_each(|n| lines!(text, "OpBranch %end{n}\n%end{n} = OpLabel\n{}", end(n)));
}

pub fn ladder(size: u32) -> String {
    let mut kernel = Kernel::new(size);
    let arm = |n| format!("{}%v{n} = OpLoad %uint %v{n}_at\nOpStore %x %v{n}\n", word(&format!("v{n}"), n));
    else_ifs(&mut kernel, size, arm, |_| String::new());
    kernel.finish()
}

/// Each arm has an array that is indexed at run time, and all write one more, which is read afterwards.
pub fn ladder_of_arrays(size: u32) -> String {
    let mut kernel = Kernel::new(size);
    lines!(kernel.globals, "%Four = OpTypeArray %uint %c4\n%to_four = OpTypePointer Function %Four");
    (0..=size).for_each(|n| lines!(kernel.variables, "%array{n} = OpVariable %to_four Function"));
    lines!(kernel.body, "%i = OpBitwiseAnd %uint %k %c3\n%common = OpAccessChain %to_local %array0 %i");
    lines!(kernel.body, "OpStore %common %c0");
    let arm = |n| {
        format!(
            "%at{n} = OpAccessChain %to_local %array{n} %i\nOpStore %at{n} %k
            %same{n} = OpAccessChain %to_local %array{n} %c{}\n%v{n} = OpLoad %uint %same{n}
            OpStore %common %v{n}\n",
            n % 4
        )
    };
    else_ifs(&mut kernel, size, arm, |n| format!("{}OpStore %w{n}_at %k", word(&format!("w{n}"), n)));
    lines!(kernel.body, "%last = OpLoad %uint %common\nOpStore %x %last");
    kernel.finish()
}

/// Loops that test at the bottom. Each goes round until `%x` has reached its number.
pub fn nested_repeats(size: u32) -> String {
    let mut kernel = Kernel::new(size);
    let text = &mut kernel.body;
    (1..=size).rev().for_each(|n| lines!(text, "OpBranch %head{n}\n%head{n} = OpLabel"));
    lines!(text, "%old = OpLoad %uint %x\n%new = OpIAdd %uint %old %c1\nOpStore %x %new");
    for n in 1..=size {
        lines!(text, "%v{n} = OpLoad %uint %x\n%again{n} = OpULessThan %bool %v{n} %c{n}");
        lines!(text, "OpBranchConditional %again{n} %head{n} %after{n}\n%after{n} = OpLabel");
    }
    kernel.finish()
}

/// Two values lead to each case, and each case falls into the next.
pub fn paired_cases(size: u32) -> String {
    let mut kernel = Kernel::new(0);
    let text = &mut kernel.body;
    let cases: String = (1..=size).map(|n| format!(" {} %case{n} {} %case{n}", 2 * n, 2 * n + 1)).collect();
    lines!(text, "OpSwitch %k %case0{cases}\n%case0 = OpLabel\n%new0 = OpIAdd %uint %k %c1");
    for n in 1..=size {
        lines!(text, "OpBranch %case{n}\n%case{n} = OpLabel");
        lines!(text, "%old{n} = OpPhi %uint %k %entry %new{0} %case{0}", n - 1);
        lines!(text, "%product{n} = OpIMul %uint %old{n} %k\n%new{n} = OpIAdd %uint %product{n} %c3");
    }
    lines!(text, "OpStore %x %new{size}");
    kernel.finish()
}

pub fn identity_calls(size: u32) -> String {
    let mut kernel = Kernel::new(size);
    lines!(kernel.globals, "%mapping = OpTypeFunction %uint %uint\n%same = OpFunction %uint None %mapping");
    lines!(
        kernel.globals,
        "%value = OpFunctionParameter %uint\n%only = OpLabel\nOpReturnValue %value\nOpFunctionEnd"
    );
    lines!(kernel.body, "%v0 = OpLoad %uint %out");
    for n in 1..=size {
        lines!(kernel.body, "%v{n} = OpFunctionCall %uint %same %v{}", n - 1);
        lines!(kernel.body, "{}OpStore %v{n}_at %v{n}", word(&format!("v{n}"), n));
    }
    kernel.finish()
}

/// A table that declares each of its items anew.
pub fn repeated_constants(size: u32) -> String {
    let mut kernel = Kernel::new(size);
    let text = &mut kernel.globals;
    (1..=size).for_each(|n| lines!(text, "%item{n} = OpConstant %uint {}", n * 7 % 16));
    let items: String = (1..=size).map(|n| format!(" %item{n}")).collect();
    lines!(text, "%Table = OpTypeArray %uint %c{size}\n%items = OpConstantComposite %Table{items}");
    lines!(
        text,
        "%to_table = OpTypePointer UniformConstant %Table\n%to_item = OpTypePointer UniformConstant %uint"
    );
    lines!(text, "%table = OpVariable %to_table UniformConstant %items");
    lines!(kernel.body, "%i = OpUMod %uint %k %c{size}\n%at = OpAccessChain %to_item %table %i");
    lines!(kernel.body, "%item = OpLoad %uint %at\nOpStore %x %item");
    kernel.finish()
}

pub fn edges_to_one_block(size: u32) -> String {
    let mut kernel = Kernel::new(size);
    let text = &mut kernel.body;
    for n in 1..=size {
        lines!(text, "{}%v{n} = OpLoad %uint %v{n}_at\nOpStore %x %c{n}", word(&format!("v{n}"), n));
        lines!(
            text,
            "%is{n} = OpIEqual %bool %v{n} %k\nOpBranchConditional %is{n} %end %on{n}\n%on{n} = OpLabel"
        );
    }
    lines!(text, "OpBranch %end\n%end = OpLabel");
    kernel.finish()
}

/// A function as unoptimised clang writes it: marked `DontInline`, and with its parameter in a variable.
fn kept_function(kernel: &mut Kernel, n: u32, callee: Option<u32>) {
    let text = &mut kernel.globals;
    lines!(text, "%f{n} = OpFunction %uint DontInline %step\n%p{n} = OpFunctionParameter %to_word");
    lines!(
        text,
        "%a{n} = OpFunctionParameter %uint\n%first{n} = OpLabel\n%copy{n} = OpVariable %to_local Function"
    );
    lines!(
        text,
        "OpStore %copy{n} %a{n}\n%old{n} = OpLoad %uint %p{n}\n%is{n} = OpULessThan %bool %old{n} %c4"
    );
    lines!(text, "OpBranchConditional %is{n} %then{n} %last{n}\n%then{n} = OpLabel\nOpStore %p{n} %a{n}");
    lines!(text, "OpBranch %last{n}\n%last{n} = OpLabel\n%b{n} = OpLoad %uint %copy{n}");
    match callee {
        Some(callee) => lines!(text, "%r{n} = OpFunctionCall %uint %f{callee} %p{n} %b{n}"),
        None => lines!(text, "%r{n} = OpIMul %uint %b{n} %old{n}"),
    }
    lines!(text, "%sum{n} = OpIAdd %uint %r{n} %old{n}\nOpReturnValue %sum{n}\nOpFunctionEnd");
}

/// A constant is handed down it. Only `--family` inlines it.
pub fn chain_of_kept_calls(size: u32) -> String {
    let mut kernel = Kernel::new(0);
    lines!(kernel.globals, "%step = OpTypeFunction %uint %to_word %uint");
    (0..=size).for_each(|n| kept_function(&mut kernel, n, n.checked_sub(1)));
    lines!(kernel.body, "%found = OpFunctionCall %uint %f{size} %out %c3\nOpStore %x %found");
    kernel.finish()
}

/// They can be merged into one.
pub fn kept_twins(size: u32) -> String {
    let mut kernel = Kernel::new(0);
    lines!(kernel.globals, "%step = OpTypeFunction %uint %to_word %uint");
    lines!(kernel.body, "%v0 = OpLoad %uint %out");
    for n in 1..=size {
        kept_function(&mut kernel, n, None);
        lines!(kernel.body, "%v{n} = OpFunctionCall %uint %f{n} %out %v{}", n - 1);
    }
    lines!(kernel.body, "OpStore %x %v{size}");
    kernel.finish()
}

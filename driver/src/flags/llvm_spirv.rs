//! Turns the flags of Khronos' LLVM translator into ours.

use std::ffi::OsString;
use std::path::Path;

/// Each flag with what it stands for, where `{}` is its value. The last ones ask for what we do anyway, or only permit.
const FLAGS: [(&str, &[&str]); 12] = [
    ("spirv-ext", &["--spirv-ext={}"]),
    ("spirv-max-version", &["--target-env=spv{}"]),
    ("spirv-debug-info-version", &["--option=llvm-import/translate:debug-info={}"]),
    ("spirv-fp-contract", &["--option=metadata/apply:contraction={}"]),
    (
        "preserve-ocl-kernel-arg-type-metadata-through-string",
        &["--option=metadata/apply:argument-types=true"],
    ),
    ("spirv-tools-dis", &["-S"]),
    ("spirv-allow-extra-diexpressions", &[]),
    ("spirv-allow-unknown-intrinsics", &[]),
    ("spirv-lower-const-expr", &[]),
    ("spirv-mem2reg", &[]),
    ("spirv-preserve-auxdata", &[]),
    ("spirv-replace-fmuladd-with-ocl-mad", &[]),
];

/// Under the translator's name it does only the translator's work, unless it is given a level or a pipeline.
pub fn translate(arguments: Vec<OsString>) -> Result<Vec<OsString>, String> {
    let program = arguments.first().and_then(|program| Path::new(program).file_name()?.to_str());
    let stands_in = program.is_some_and(|name| name.starts_with("llvm-spirv"));
    let (mut rest, mut translated) = (arguments.into_iter(), Vec::<OsString>::new());
    while let Some(argument) = rest.next() {
        let text = argument.to_str().unwrap_or_default();
        let flag = text.strip_prefix('-').unwrap_or_default().trim_start_matches('-');
        let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        match FLAGS.iter().find(|row| row.0 == name) {
            _ if text == "--" => translated.extend([argument].into_iter().chain(&mut rest)),
            _ if stands_in && matches!(name, "r" | "s" | "to-text" | "to-binary" | "spirv-text") => {
                return Err(format!(
                    "spvforge lacks llvm-spirv's `{text}`: it only translates from LLVM to SPIR-V"
                ));
            }
            Some((_, [meaning])) if meaning.ends_with("{}") => {
                let value = value.map(str::to_owned).or_else(|| rest.next()?.into_string().ok());
                let value = value.ok_or_else(|| format!("`{text}` needs a value"))?;
                translated.push(meaning.replace("{}", our_value(name, &value)?).into());
            }
            Some((_, meaning)) => translated.extend(meaning.iter().map(OsString::from)),
            None => translated.push(argument),
        }
    }
    if stands_in {
        add_defaults(&mut translated);
    }
    Ok(translated)
}

fn our_value<'a>(flag: &str, value: &'a str) -> Result<&'a str, String> {
    match (flag, value) {
        ("spirv-debug-info-version", "legacy" | "ocl-100") => Ok("opencl"),
        ("spirv-debug-info-version", "nonsemantic-shader-100" | "nonsemantic-shader-200") => Ok("shader"),
        ("spirv-debug-info-version", _) => {
            Err(format!("`--{flag}` takes `ocl-100` or `nonsemantic-shader-100`, not `{value}`"))
        }
        _ => Ok(value),
    }
}

/// The translator writes `NAME.spv` beside `NAME.bc`.
fn add_defaults(arguments: &mut Vec<OsString>) {
    let has = |starts: &[&str]| {
        arguments.iter().any(|one| starts.iter().any(|start| one.to_string_lossy().starts_with(start)))
    };
    let level = (!has(&["-O", "--pipeline", "--pass"])).then(|| "-O0".into());
    let input = arguments
        .iter()
        .map(Path::new)
        .find(|path| path.extension().is_some_and(|one| one == "bc" || one == "ll"));
    let output = input
        .filter(|_| !has(&["-o", "--out"]))
        .map(|input| ["-o".into(), input.with_extension("spv").into()]);
    arguments.splice(1..1, level.into_iter().chain(output.into_iter().flatten()));
}

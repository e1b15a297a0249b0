//! Finds what a module's compute shaders and kernels need in order to run.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use spvforge_filetest::{Instruction, Listing};

use super::seed::{self, Field, Mix};
use super::vulkan::{IMAGE_TEXELS, ShaderResource};
use super::{Api, IMAGE_SIZE, KERNEL_GROUP_SIZE, Kind, Launch, Resource, Slot, Texel};
use crate::tools;

const BUFFER_BYTES: usize = 8192;
/// The least that Vulkan guarantees.
const PUSH_CONSTANT_BYTES: usize = 128;

/// A resource with the places of its floats and other numbers.
struct Described {
    resource: Resource,
    bytes: usize,
    fields: Vec<Field>,
}

pub fn launches(module: &Path, seed: u64) -> Result<Vec<Launch>> {
    let listing = tools::listing(module)?;
    let mut rng = Rng::with_seed(seed);
    let mut launches = Vec::new();
    for entry in listing.all("OpEntryPoint") {
        let [model, function, name, ..] = &entry.operands[..] else { bail!("malformed OpEntryPoint") };
        let (api, described) = match model.as_str() {
            "GLCompute" => (Api::Vulkan, shader_resources(&listing)?),
            "Kernel" => {
                let group_size = required_group_size(&listing, function)?;
                (Api::OpenCl { group_size }, kernel_arguments(&listing, function)?)
            }
            _ => continue,
        };
        let rounds = Mix::ALL.map(|mix| {
            described.iter().map(|one| seed::fill(&mut rng, mix, one.bytes, &one.fields)).collect()
        });
        launches.push(Launch {
            specialization: Vec::new(),
            api,
            entry_point: name.trim_matches('"').into(),
            groups: 1,
            threads: 0,
            is_unoptimised: false,
            resources: described.into_iter().map(|one| one.resource).collect(),
            rounds: rounds.into(),
        });
    }
    Ok(launches)
}

fn shader_resources(listing: &Listing) -> Result<Vec<Described>> {
    let mut found: Vec<Described> = Vec::new();
    for variable in listing.all("OpVariable") {
        let id = variable.result.as_deref().context("malformed OpVariable")?;
        let (mut block, mut count) = (&listing.definition(&variable.operands[0])?.operands[1], 1);
        let held = listing.definition(block)?;
        if held.opcode == "OpTypeArray" && listing.decoration(id, "Binding").is_some() {
            (block, count) = (&held.operands[0], listing.definition(&held.operands[1])?.operands[1].parse()?);
        }
        let (kind, bytes) = match variable.operands[1].as_str() {
            "StorageBuffer" => (Kind::Storage, BUFFER_BYTES),
            "Uniform" if listing.decoration(block, "BufferBlock").is_some() => (Kind::Storage, BUFFER_BYTES),
            "Uniform" => (Kind::Uniform, BUFFER_BYTES),
            "PushConstant" => (Kind::Value { bytes: PUSH_CONSTANT_BYTES }, PUSH_CONSTANT_BYTES),
            "UniformConstant" => (Kind::Shader(handle(listing, block)?), IMAGE_TEXELS * 4),
            _ => continue,
        };
        let set = number(listing.decoration(id, "DescriptorSet"))?.unwrap_or(0) as u32;
        let slot =
            number(listing.decoration(id, "Binding"))?.map(|binding| Slot { set, binding: binding as u32 });
        // Variables may alias one binding.
        if found.iter().all(|other| other.resource.slot != slot) {
            let fields = match kind {
                Kind::Shader(_) => {
                    (0..bytes).map(|offset| Field { offset, size: 1, is_float: false }).collect()
                }
                _ => layout(listing, block, None)?.fields,
            };
            found.extend((0..count).map(|_| Described {
                resource: Resource { slot, kind },
                bytes,
                fields: fields.clone(),
            }));
            if slot.is_none() {
                found.extend(addressed_buffers(listing, block)?);
            }
        }
    }
    Ok(found)
}

fn handle(listing: &Listing, ty: &str) -> Result<ShaderResource> {
    let ty = listing.definition(ty)?;
    let image = if ty.opcode == "OpTypeSampledImage" { listing.definition(&ty.operands[0])? } else { ty };
    if ty.opcode == "OpTypeSampler" {
        return Ok(ShaderResource::Sampler);
    }
    ensure!(
        image.opcode == "OpTypeImage" && image.operands[1..5] == ["2D", "0", "0", "0"],
        "only samplers and plain 2D images can be bound"
    );
    Ok(match image.operands[5].as_str() {
        _ if ty.opcode == "OpTypeSampledImage" => ShaderResource::ImageWithSampler,
        "2" => ShaderResource::StorageImage,
        _ => ShaderResource::SampledImage,
    })
}

/// A buffer for each member of the push constants that is an address.
fn addressed_buffers(listing: &Listing, push_constants: &str) -> Result<Vec<Described>> {
    let mut found = Vec::new();
    for (index, member) in listing.definition(push_constants)?.operands.iter().enumerate() {
        let member = listing.definition(member)?;
        if member.opcode == "OpTypePointer" {
            let offset =
                number(listing.member_decoration(push_constants, index, "Offset"))?.unwrap_or(0) as u32;
            let slot = Some(Slot { set: ShaderResource::ADDRESSED_SET, binding: offset });
            let resource = Resource { slot, kind: Kind::Shader(ShaderResource::Addressed) };
            found.push(Described {
                resource,
                bytes: BUFFER_BYTES,
                fields: layout(listing, &member.operands[1], None)?.fields,
            });
        }
    }
    Ok(found)
}

fn required_group_size(listing: &Listing, function: &str) -> Result<[usize; 3]> {
    for mode in listing.all("OpExecutionMode") {
        if let [target, name, x, y, z] = &mode.operands[..]
            && target == function
            && name == "LocalSize"
        {
            return Ok([x.parse()?, y.parse()?, z.parse()?]);
        }
    }
    Ok([KERNEL_GROUP_SIZE, 1, 1])
}

fn kernel_arguments(listing: &Listing, function: &str) -> Result<Vec<Described>> {
    let body = listing.instructions[listing.position(function)?..].iter();
    let parameters =
        body.take_while(|one| one.opcode != "OpLabel").filter(|one| one.opcode == "OpFunctionParameter");
    (0..).zip(parameters).map(|(index, parameter)| kernel_argument(listing, index, parameter)).collect()
}

fn kernel_argument(listing: &Listing, index: u32, parameter: &Instruction) -> Result<Described> {
    let ty = listing.definition(&parameter.operands[0])?;
    let described = |kind, bytes, fields| Described {
        resource: Resource { slot: Some(Slot::binding(index)), kind },
        bytes,
        fields,
    };
    let (class, data) = match ty.opcode.as_str() {
        "OpTypeSampler" => return Ok(described(Kind::Sampler, 4, Vec::new())),
        "OpTypeImage" => {
            let is_arrayed = ty.operands[3] == "1";
            let dimensions: usize =
                ty.operands[1].trim_end_matches('D').parse().context("no buffer image can be made")?;
            let dimensions = dimensions + usize::from(is_arrayed);
            let channels = 4 * IMAGE_SIZE[..dimensions].iter().product::<usize>();
            let fields = (0..channels).map(|at| Field { offset: 4 * at, size: 4, is_float: true }).collect();
            return Ok(described(
                Kind::Image { dimensions, is_arrayed, texel: Texel::Float },
                4 * channels,
                fields,
            ));
        }
        "OpTypePointer" => (ty.operands[0].as_str(), &ty.operands[1]),
        _ => ("Function", &parameter.operands[0]),
    };
    let data = layout(listing, data, None)?;
    let (kind, bytes, fields) = match class {
        "Function" => (Kind::Value { bytes: data.size }, data.size, data.fields),
        "Workgroup" => (Kind::Local { bytes: BUFFER_BYTES }, 0, Vec::new()),
        _ => (Kind::Storage, BUFFER_BYTES, data.repeated(BUFFER_BYTES, None).fields),
    };
    Ok(described(kind, bytes, fields))
}

struct Layout {
    size: usize,
    alignment: usize,
    fields: Vec<Field>,
}

impl Layout {
    /// An array, of which only what fits in a buffer is described.
    fn repeated(&self, count: usize, stride: Option<usize>) -> Layout {
        let stride = stride.unwrap_or(self.size).max(1);
        let starts = (0..count.min(BUFFER_BYTES.div_ceil(stride))).map(|index| index * stride);
        let fields = starts.flat_map(|start| self.fields_at(start)).collect();
        Layout { size: count * stride, alignment: self.alignment, fields }
    }

    fn fields_at(&self, start: usize) -> impl Iterator<Item = Field> {
        self.fields.iter().map(move |field| Field { offset: start + field.offset, ..*field })
    }
}

/// Follows the layout decorations where there are any, and OpenCL C's rules elsewhere.
fn layout(listing: &Listing, id: &str, matrix_stride: Option<usize>) -> Result<Layout> {
    let ty = listing.definition(id)?;
    let element = || layout(listing, &ty.operands[0], matrix_stride);
    let array_stride = number(listing.decoration(id, "ArrayStride"))?;
    Ok(match ty.opcode.as_str() {
        "OpTypeInt" | "OpTypeFloat" => {
            let size = ty.operands[0].parse::<usize>()? / 8;
            let field = Field { offset: 0, size, is_float: ty.opcode == "OpTypeFloat" };
            Layout { size, alignment: size, fields: vec![field] }
        }
        "OpTypeVector" => {
            let lanes = element()?.repeated(ty.operands[1].parse()?, None);
            let size = lanes.size.next_power_of_two();
            Layout { size, alignment: size, ..lanes }
        }
        "OpTypeMatrix" => element()?.repeated(ty.operands[1].parse()?, matrix_stride),
        "OpTypeArray" => {
            // A length that specialization computes is taken as endless.
            let length = listing.definition(&ty.operands[1])?.operands[1].parse().unwrap_or(BUFFER_BYTES);
            element()?.repeated(length, array_stride)
        }
        "OpTypeRuntimeArray" => element()?.repeated(BUFFER_BYTES, array_stride),
        "OpTypePointer" => Layout { size: 8, alignment: 8, fields: Vec::new() },
        "OpTypeStruct" => struct_layout(listing, id, &ty.operands)?,
        other => bail!("no data can be made for {other}"),
    })
}

fn struct_layout(listing: &Listing, id: &str, members: &[String]) -> Result<Layout> {
    let packed = listing.decoration(id, "CPacked").is_some();
    let mut whole = Layout { size: 0, alignment: 1, fields: Vec::new() };
    for (index, member) in members.iter().enumerate() {
        let member = layout(listing, member, number(listing.member_decoration(id, index, "MatrixStride"))?)?;
        let alignment = if packed { 1 } else { member.alignment };
        let stated = number(listing.member_decoration(id, index, "Offset"))?;
        let offset = stated.unwrap_or(whole.size.next_multiple_of(alignment));
        whole.fields.extend(member.fields_at(offset));
        whole.size = offset + member.size;
        whole.alignment = whole.alignment.max(alignment);
    }
    whole.size = whole.size.next_multiple_of(whole.alignment);
    Ok(whole)
}

fn number(operands: Option<&[String]>) -> Result<Option<usize>> {
    Ok(operands.and_then(<[String]>::first).map(|word| word.parse()).transpose()?)
}

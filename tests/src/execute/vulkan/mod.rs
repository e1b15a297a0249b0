//! Runs a compute shader through Vulkan.
//!
//! It serves one job in a process that then exits, so no object is destroyed and every handle
//! stays valid. The driver trusts the module, which callers have put through spirv-val.

pub mod draw;

use std::ffi::CString;
use std::mem::ManuallyDrop;

use anyhow::{Context, Result};
use ash::{Device, Entry, Instance, vk};
use serde::{Deserialize, Serialize};

use super::{Kind, Launch, Memory, Slot, bytes_of};
use crate::process::USE_TESTS_RUN;
use crate::tools;

const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;

/// Each image is one row of this many `rgba8` texels.
pub const IMAGE_TEXELS: usize = 16;
const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

/// Several resources at one slot are the elements of an array.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ShaderResource {
    Sampler,
    SampledImage,
    StorageImage,
    ImageWithSampler,
    /// A buffer whose address is a push constant.
    Addressed,
}

impl ShaderResource {
    /// The set of the addressed buffers' slots. The binding is the offset of the address.
    pub const ADDRESSED_SET: u32 = 99;
}

pub struct Gpu {
    device: Device,
    meshes: ash::ext::mesh_shader::Device,
    memory_types: vk::PhysicalDeviceMemoryProperties,
}

#[derive(Clone, Copy)]
enum Object {
    Buffer { buffer: vk::Buffer, address: u64 },
    Image { image: vk::Image, info: vk::DescriptorImageInfo },
}

/// A resource whose memory stays mapped.
struct Bound {
    resource: usize,
    slot: Slot,
    element: u32,
    ty: vk::DescriptorType,
    object: Object,
    mapping: *mut [u32],
}

struct Pipeline {
    handle: vk::Pipeline,
    layout: vk::PipelineLayout,
    sets: Vec<vk::DescriptorSet>,
}

pub fn run(gpu: &Gpu, code: &[u32], launch: &Launch) -> Result<Vec<Memory>> {
    let (mut buffers, mut push_constants) = (Vec::<Bound>::new(), None);
    for (index, resource) in launch.resources.iter().enumerate() {
        let words = launch.rounds[0][index].len();
        match resource.slot {
            Some(slot) => {
                let element = buffers.iter().filter(|bound| bound.slot == slot).count() as u32;
                buffers.push(gpu.bind(index, slot, element, resource.kind, words)?);
            }
            None => push_constants = Some(index),
        }
    }
    let push_bytes =
        |memory: &Memory| push_constants.map(|index| with_addresses(bytes_of(&memory[index]), &buffers));
    let push_size = push_bytes(&launch.rounds[0]).map(|bytes| bytes.len() as u32);
    let pipeline = gpu.pipeline(code, launch, &buffers, push_size)?;

    let mut rounds = launch.rounds.clone();
    let mut fresh = &buffers[..];
    for memory in &mut rounds {
        for bound in &buffers {
            // SAFETY: the mapping is live, coherent and of this length, and the device is idle.
            unsafe { &mut *bound.mapping }.copy_from_slice(&memory[bound.resource]);
        }
        gpu.dispatch(&pipeline, push_bytes(memory), launch.groups, std::mem::take(&mut fresh))?;
        for bound in &buffers {
            // SAFETY: as above; `dispatch` has waited for the device.
            memory[bound.resource].copy_from_slice(unsafe { &*bound.mapping });
        }
    }
    Ok(rounds)
}

fn with_addresses(mut push_constants: Vec<u8>, resources: &[Bound]) -> Vec<u8> {
    for bound in resources {
        if let (ShaderResource::ADDRESSED_SET, Object::Buffer { address, .. }) =
            (bound.slot.set, bound.object)
        {
            push_constants[bound.slot.binding as usize..][..8].copy_from_slice(&address.to_ne_bytes());
        }
    }
    push_constants
}

impl Gpu {
    pub fn open() -> Result<Self> {
        Self::first().with_context(|| format!("cannot open lavapipe: {USE_TESTS_RUN}"))
    }

    fn first() -> Result<Self> {
        let loader = tools::installed("SPV_TOOLS", "lib/libvulkan.so.1")?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        // SAFETY: the library is Khronos' loader and is never unloaded; the infos outlive the calls.
        unsafe {
            let entry = ManuallyDrop::new(Entry::load_from(loader)?);
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = entry.create_instance(&info, None)?;
            let physical = *instance.enumerate_physical_devices()?.first().context("there is no device")?;
            Self::with_all_features(&instance, physical)
        }
    }

    /// Among the features are 8-, 16- and 64-bit types and robust buffer access.
    fn with_all_features(instance: &Instance, physical: vk::PhysicalDevice) -> Result<Self> {
        let mut version_1_1 = vk::PhysicalDeviceVulkan11Features::default();
        let mut version_1_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut version_1_3 = vk::PhysicalDeviceVulkan13Features::default();
        let mut meshes = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
        let extensions = [ash::ext::mesh_shader::NAME.as_ptr()];
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut meshes)
            .push_next(&mut version_1_1)
            .push_next(&mut version_1_2)
            .push_next(&mut version_1_3);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        // SAFETY: `physical` comes from `instance`, and the feature chain outlives both calls.
        // lavapipe's first queue family can compute.
        unsafe {
            instance.get_physical_device_features2(physical, &mut features);
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .push_next(&mut features);
            let device = instance.create_device(physical, &info, None)?;
            Ok(Gpu {
                meshes: ash::ext::mesh_shader::Device::new(instance, &device),
                device,
                memory_types: instance.get_physical_device_memory_properties(physical),
            })
        }
    }

    /// `element` is its place in the array at its slot.
    fn bind(&self, resource: usize, slot: Slot, element: u32, kind: Kind, words: usize) -> Result<Bound> {
        use vk::DescriptorType as Type;
        let ty = match kind {
            Kind::Uniform => Type::UNIFORM_BUFFER,
            Kind::Shader(ShaderResource::Sampler) => Type::SAMPLER,
            Kind::Shader(ShaderResource::SampledImage) => Type::SAMPLED_IMAGE,
            Kind::Shader(ShaderResource::StorageImage) => Type::STORAGE_IMAGE,
            Kind::Shader(ShaderResource::ImageWithSampler) => Type::COMBINED_IMAGE_SAMPLER,
            _ => Type::STORAGE_BUFFER,
        };
        let (object, mapping) = match ty {
            Type::UNIFORM_BUFFER | Type::STORAGE_BUFFER => self.buffer(words)?,
            _ => self.image(element)?,
        };
        Ok(Bound { resource, slot, element, ty, object, mapping })
    }

    fn mapped_memory(
        &self,
        needs: vk::MemoryRequirements,
        words: usize,
    ) -> Result<(vk::DeviceMemory, *mut [u32])> {
        let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let (index, _) = (0..)
            .zip(self.memory_types.memory_types_as_slice())
            .find(|(index, ty)| {
                needs.memory_type_bits >> index & 1u32 == 1 && ty.property_flags.contains(mappable)
            })
            .context("there is no mappable memory")?;
        let mut addressable =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(needs.size)
            .memory_type_index(index)
            .push_next(&mut addressable);
        // SAFETY: the memory is this device's and mappable, and the object that needs it holds `words`.
        unsafe {
            let memory = self.device.allocate_memory(&info, None)?;
            let start =
                self.device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast::<u32>();
            start.write_bytes(0, words);
            Ok((memory, std::ptr::slice_from_raw_parts_mut(start, words)))
        }
    }

    fn buffer(&self, words: usize) -> Result<(Object, *mut [u32])> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS;
        let device = &self.device;
        // SAFETY: all handles are this device's, and the memory meets the buffer's requirements.
        unsafe {
            let buffer = device
                .create_buffer(&vk::BufferCreateInfo::default().size(words as u64 * 4).usage(usage), None)?;
            let (memory, mapping) =
                self.mapped_memory(device.get_buffer_memory_requirements(buffer), words)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            let address =
                device.get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer));
            Ok((Object::Buffer { buffer, address }, mapping))
        }
    }

    /// An image and a sampler. The samplers of an array differ in how they filter and wrap.
    fn image(&self, element: u32) -> Result<(Object, *mut [u32])> {
        let format = vk::Format::R8G8B8A8_UNORM;
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: IMAGE_TEXELS as u32, height: 1, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .tiling(vk::ImageTiling::LINEAR)
            .usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::STORAGE)
            .initial_layout(vk::ImageLayout::PREINITIALIZED);
        let filter = if element.is_multiple_of(2) { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
        let wrapping = vk::SamplerAddressMode::from_raw((element / 2 % 3) as i32);
        let sampler =
            vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter).address_mode_u(wrapping);
        let device = &self.device;
        // SAFETY: all handles are this device's, and the memory meets the image's requirements. In lavapipe a
        // linear image's first row begins its memory.
        unsafe {
            let image = device.create_image(&info, None)?;
            let (memory, mapping) =
                self.mapped_memory(device.get_image_memory_requirements(image), IMAGE_TEXELS)?;
            device.bind_image_memory(image, memory, 0)?;
            let view = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(WHOLE_IMAGE);
            let info = vk::DescriptorImageInfo {
                sampler: device.create_sampler(&sampler, None)?,
                image_view: device.create_image_view(&view, None)?,
                image_layout: vk::ImageLayout::GENERAL,
            };
            Ok((Object::Image { image, info }, mapping))
        }
    }

    fn descriptor_set(&self, buffers: &[&Bound]) -> Result<(vk::DescriptorSetLayout, vk::DescriptorSet)> {
        let binding = |bound: &&Bound| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(bound.slot.binding)
                .descriptor_type(bound.ty)
                .descriptor_count(buffers.iter().filter(|other| other.slot == bound.slot).count() as u32)
                .stage_flags(COMPUTE)
        };
        let bindings: Vec<_> = buffers.iter().filter(|bound| bound.element == 0).map(binding).collect();
        let types = buffers.iter().map(|bound| bound.ty).chain([vk::DescriptorType::STORAGE_BUFFER]);
        let sizes: Vec<_> = types.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 }).collect();
        let device = &self.device;
        // SAFETY: all handles are this device's, the pool has room, and each write fits its binding.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let layouts = [device.create_descriptor_set_layout(&info, None)?];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
            let set = device.allocate_descriptor_sets(&info)?[0];
            for bound in buffers {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(bound.slot.binding)
                    .dst_array_element(bound.element)
                    .descriptor_type(bound.ty);
                match bound.object {
                    Object::Buffer { buffer, .. } => {
                        let whole =
                            [vk::DescriptorBufferInfo::default().buffer(buffer).range(vk::WHOLE_SIZE)];
                        device.update_descriptor_sets(&[write.buffer_info(&whole)], &[]);
                    }
                    Object::Image { info, .. } => {
                        device.update_descriptor_sets(&[write.image_info(&[info])], &[])
                    }
                }
            }
            Ok((layouts[0], set))
        }
    }

    fn pipeline(
        &self,
        code: &[u32],
        launch: &Launch,
        buffers: &[Bound],
        push_size: Option<u32>,
    ) -> Result<Pipeline> {
        let last_set = buffers
            .iter()
            .map(|bound| bound.slot.set)
            .filter(|&set| set != ShaderResource::ADDRESSED_SET)
            .max()
            .unwrap_or(0);
        let (set_layouts, sets): (Vec<_>, Vec<_>) = (0..=last_set)
            .map(|set| {
                self.descriptor_set(&buffers.iter().filter(|bound| bound.slot.set == set).collect::<Vec<_>>())
            })
            .collect::<Result<_>>()?;
        let push_range =
            push_size.map(|size| vk::PushConstantRange { stage_flags: COMPUTE, offset: 0, size });
        let name = CString::new(launch.entry_point.as_str())?;
        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for (id, bytes) in &launch.specialization {
            entries.push(vk::SpecializationMapEntry {
                constant_id: *id,
                offset: data.len() as u32,
                size: bytes.len(),
            });
            data.extend_from_slice(bytes);
        }
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let device = &self.device;
        // SAFETY: all handles are this device's, and the layout covers the valid module's resources.
        unsafe {
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&set_layouts)
                .push_constant_ranges(push_range.as_slice());
            let layout = device.create_pipeline_layout(&info, None)?;
            let module =
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(COMPUTE)
                .module(module)
                .name(&name)
                .specialization_info(&specialization);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            let created = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let handle = created.map_err(|(_, error)| error).context("the driver refuses the shader")?[0];
            Ok(Pipeline { handle, layout, sets })
        }
    }

    /// Returns once the host can read the results. The `fresh` resources have not been used before.
    fn dispatch(
        &self,
        pipeline: &Pipeline,
        push_constants: Option<Vec<u8>>,
        groups: u32,
        fresh: &[Bound],
    ) -> Result<()> {
        let to_general = |bound: &Bound| match bound.object {
            Object::Buffer { .. } => None,
            Object::Image { image, .. } => Some(
                vk::ImageMemoryBarrier2::default()
                    .dst_stage_mask(vk::PipelineStageFlags2::COMPUTE_SHADER)
                    .dst_access_mask(vk::AccessFlags2::SHADER_READ | vk::AccessFlags2::SHADER_WRITE)
                    .old_layout(vk::ImageLayout::PREINITIALIZED)
                    .new_layout(vk::ImageLayout::GENERAL)
                    .image(image)
                    .subresource_range(WHOLE_IMAGE),
            ),
        };
        let layouts: Vec<_> = fresh.iter().filter_map(to_general).collect();
        let point = vk::PipelineBindPoint::COMPUTE;
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COMPUTE_SHADER)
            .src_access_mask(vk::AccessFlags2::SHADER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        let device = &self.device;
        // SAFETY: all handles are this device's, and only this thread records and submits.
        unsafe {
            let pool = device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None)?;
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?[0];
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
            device.cmd_pipeline_barrier2(
                commands,
                &vk::DependencyInfo::default().image_memory_barriers(&layouts),
            );
            device.cmd_bind_pipeline(commands, point, pipeline.handle);
            device.cmd_bind_descriptor_sets(commands, point, pipeline.layout, 0, &pipeline.sets, &[]);
            if let Some(bytes) = push_constants {
                device.cmd_push_constants(commands, pipeline.layout, COMPUTE, 0, &bytes);
            }
            device.cmd_dispatch(commands, groups, 1, 1);
            device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&to_host));
            device.end_command_buffer(commands)?;
            let queue = device.get_device_queue(0, 0);
            device.queue_submit(
                queue,
                &[vk::SubmitInfo::default().command_buffers(&[commands])],
                vk::Fence::null(),
            )?;
            Ok(device.queue_wait_idle(queue)?)
        }
    }
}

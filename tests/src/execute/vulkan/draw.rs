//! Draws one picture with a graphics pipeline, on fixed data.

use std::ffi::CString;
use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use ash::vk;

use super::{Gpu, Object, WHOLE_IMAGE};
use crate::execute::scene::{Descriptor, SIDE, Scene, Variable};

const VERTICES: u32 = 48;
const BUFFER_WORDS: usize = 1 << 14;
const TEXTURE_SIDE: u32 = 8;
const PUSH_BYTES: u32 = 128;
const ALL_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL;

/// The four channels of each pixel of each attachment.
pub fn run(gpu: &Gpu, scene: &Scene, modules: &[PathBuf]) -> Result<Vec<u32>> {
    let mut images = Vec::new();
    let last_set = scene.descriptors.iter().map(|descriptor| descriptor.set).max().unwrap_or(0);
    let sets = (0..=last_set).map(|set| {
        gpu.scene_set(&Vec::from_iter(scene.descriptors.iter().filter(|it| it.set == set)), &mut images)
    });
    let (set_layouts, sets): (Vec<_>, Vec<_>) = sets.collect::<Result<_>>()?;
    let (mut attachments, mut pictures) = (Vec::new(), Vec::new());
    for target in &scene.targets {
        let (image, view, words) = gpu.scene_image(
            vk::ImageViewType::TYPE_2D,
            format(target),
            SIDE,
            vk::ImageUsageFlags::COLOR_ATTACHMENT,
        )?;
        let attachment =
            vk::RenderingAttachmentInfo::default().image_view(view).image_layout(vk::ImageLayout::GENERAL);
        attachments
            .push(attachment.load_op(vk::AttachmentLoadOp::CLEAR).store_op(vk::AttachmentStoreOp::STORE));
        images.push(image);
        pictures.push(words);
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let attribute = |input: &Variable| {
        let is_float = input.ty.starts_with('f');
        let word = |at| match at % 4 {
            _ if !is_float => rng.u32(..3),
            3 => 1_f32.to_bits(),
            2 => rng.f32().to_bits(),
            _ => (2.0 * rng.f32() - 1.0).to_bits(),
        };
        gpu.filled_buffer(&Vec::from_iter((0..4 * VERTICES).map(word)))
    };
    let vertices: Vec<vk::Buffer> = scene.attributes.iter().map(attribute).collect::<Result<_>>()?;

    let device = &gpu.device;
    let to_general = |&image: &vk::Image| {
        let layers = vk::ImageSubresourceRange { layer_count: vk::REMAINING_ARRAY_LAYERS, ..WHOLE_IMAGE };
        let barrier = vk::ImageMemoryBarrier2::default().image(image).subresource_range(layers);
        let barrier =
            barrier.old_layout(vk::ImageLayout::PREINITIALIZED).new_layout(vk::ImageLayout::GENERAL);
        barrier.dst_stage_mask(vk::PipelineStageFlags2::ALL_GRAPHICS)
    };
    let area = vk::Rect2D::default().extent(vk::Extent2D { width: SIDE, height: SIDE });
    // SAFETY: all handles are this device's, and only this thread records and submits. The pictures are mapped, and
    // read once the device is idle.
    unsafe {
        let push_range = [vk::PushConstantRange { stage_flags: ALL_STAGES, offset: 0, size: PUSH_BYTES }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(&push_range);
        let layout = device.create_pipeline_layout(&info, None)?;
        let pipeline = gpu.scene_pipeline(scene, modules, layout, area)?;
        let pool = device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info)?[0];
        device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
        let barriers = Vec::from_iter(images.iter().map(to_general));
        device
            .cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&barriers));
        let rendering =
            vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&attachments);
        device.cmd_begin_rendering(commands, &rendering);
        device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
        device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::GRAPHICS, layout, 0, &sets, &[]);
        device.cmd_push_constants(
            commands,
            layout,
            ALL_STAGES,
            0,
            &super::bytes_of(&matrices())[..PUSH_BYTES as usize],
        );
        if !vertices.is_empty() {
            device.cmd_bind_vertex_buffers(commands, 0, &vertices, &vec![0; vertices.len()]);
        }
        match scene.has("MeshEXT") {
            true => gpu.meshes.cmd_draw_mesh_tasks(commands, 4, 1, 1),
            false => device.cmd_draw(commands, VERTICES, 1, 0, 0),
        }
        device.cmd_end_rendering(commands);
        device.end_command_buffer(commands)?;
        let queue = device.get_device_queue(0, 0);
        device.queue_submit(
            queue,
            &[vk::SubmitInfo::default().command_buffers(&[commands])],
            vk::Fence::null(),
        )?;
        device.queue_wait_idle(queue)?;
        Ok(pictures.into_iter().flat_map(|words| (&*words)[..(4 * SIDE * SIDE) as usize].to_vec()).collect())
    }
}

/// Near the identity, so that what they transform stays in view.
fn matrices() -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(2);
    (0..BUFFER_WORDS)
        .map(|at| (0.1 * rng.f32() + if at % 16 % 5 == 0 { 0.8 } else { 0.0 }).to_bits())
        .collect()
}

fn format(variable: &Variable) -> vk::Format {
    match variable.ty.as_bytes()[0] {
        b'u' => vk::Format::R32G32B32A32_UINT,
        b'i' => vk::Format::R32G32B32A32_SINT,
        _ => vk::Format::R32G32B32A32_SFLOAT,
    }
}

impl Gpu {
    fn filled_buffer(&self, words: &[u32]) -> Result<vk::Buffer> {
        let (Object::Buffer { buffer, .. }, mapping) = self.buffer(words.len())? else {
            bail!("no buffer was made")
        };
        // SAFETY: the mapping is live and of this length, and the device is idle.
        unsafe { &mut *mapping }.copy_from_slice(words);
        Ok(buffer)
    }

    /// With noise in it. In lavapipe the rows of a wide enough image lie one after another.
    fn scene_image(
        &self,
        kind: vk::ImageViewType,
        format: vk::Format,
        side: u32,
        usage: vk::ImageUsageFlags,
    ) -> Result<(vk::Image, vk::ImageView, *mut [u32])> {
        use vk::ImageViewType as View;
        let (is_deep, is_cube) = (kind == View::TYPE_3D, [View::CUBE, View::CUBE_ARRAY].contains(&kind));
        let layers = if is_cube || kind == View::TYPE_2D_ARRAY { 6 } else { 1 };
        let info = vk::ImageCreateInfo::default()
            .flags(if is_cube {
                vk::ImageCreateFlags::CUBE_COMPATIBLE
            } else {
                vk::ImageCreateFlags::empty()
            })
            .image_type(if is_deep { vk::ImageType::TYPE_3D } else { vk::ImageType::TYPE_2D })
            .format(format)
            .extent(vk::Extent3D { width: side, height: side, depth: if is_deep { side } else { 1 } })
            .mip_levels(1)
            .array_layers(layers)
            .samples(vk::SampleCountFlags::TYPE_1)
            .tiling(vk::ImageTiling::LINEAR)
            .usage(usage)
            .initial_layout(vk::ImageLayout::PREINITIALIZED);
        let (device, mut rng) = (&self.device, fastrand::Rng::with_seed(3));
        // SAFETY: all handles are this device's, and the memory meets the image's requirements.
        unsafe {
            let image = device.create_image(&info, None)?;
            let needs = device.get_image_memory_requirements(image);
            let (memory, words) = self.mapped_memory(needs, needs.size as usize / 4)?;
            (*words).fill_with(|| rng.u32(..));
            device.bind_image_memory(image, memory, 0)?;
            let range = vk::ImageSubresourceRange { layer_count: layers, ..WHOLE_IMAGE };
            let view = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(kind)
                .format(format)
                .subresource_range(range);
            Ok((image, device.create_image_view(&view, None)?, words))
        }
    }

    fn scene_texture(
        &self,
        descriptor: &Descriptor,
        images: &mut Vec<vk::Image>,
    ) -> Result<vk::DescriptorImageInfo> {
        use vk::ImageViewType as View;
        let (shape, texel) = descriptor.ty.rsplit_once(' ').unwrap_or(("image 2D", "f32"));
        let kind = match shape {
            "image 2D" => View::TYPE_2D,
            "image 2D array" => View::TYPE_2D_ARRAY,
            "image 3D" => View::TYPE_3D,
            "image Cube" => View::CUBE,
            "image Cube array" => View::CUBE_ARRAY,
            other => bail!("no {other} can be bound"),
        };
        let (format, filter) = match texel {
            "u32" => (vk::Format::R8G8B8A8_UINT, vk::Filter::NEAREST),
            "i32" => (vk::Format::R8G8B8A8_SINT, vk::Filter::NEAREST),
            _ => (vk::Format::R8G8B8A8_UNORM, vk::Filter::LINEAR),
        };
        let (image, image_view, _) = self.scene_image(
            kind,
            format,
            TEXTURE_SIDE,
            vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::STORAGE,
        )?;
        images.push(image);
        // SAFETY: the device is alive.
        let sampler = unsafe {
            self.device
                .create_sampler(&vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter), None)
        }?;
        Ok(vk::DescriptorImageInfo { sampler, image_view, image_layout: vk::ImageLayout::GENERAL })
    }

    fn scene_set(
        &self,
        descriptors: &[&Descriptor],
        images: &mut Vec<vk::Image>,
    ) -> Result<(vk::DescriptorSetLayout, vk::DescriptorSet)> {
        use vk::DescriptorType as Type;
        let binding = |descriptor: &&Descriptor| {
            let ty = match descriptor.descriptor.as_str() {
                "uniform-buffer" => Type::UNIFORM_BUFFER,
                "storage-buffer" => Type::STORAGE_BUFFER,
                "sampler" => Type::SAMPLER,
                "sampled-image" => Type::SAMPLED_IMAGE,
                "storage-image" => Type::STORAGE_IMAGE,
                "combined-image-sampler" => Type::COMBINED_IMAGE_SAMPLER,
                other => bail!("no {other} can be bound"),
            };
            let binding =
                vk::DescriptorSetLayoutBinding::default().binding(descriptor.binding).stage_flags(ALL_STAGES);
            Ok(binding.descriptor_type(ty).descriptor_count(descriptor.count.unwrap_or(64)))
        };
        let bindings: Vec<_> = descriptors.iter().map(binding).collect::<Result<_>>()?;
        let size = |binding: &vk::DescriptorSetLayoutBinding| vk::DescriptorPoolSize {
            ty: binding.descriptor_type,
            descriptor_count: binding.descriptor_count,
        };
        let (device, sizes) = (&self.device, Vec::from_iter(bindings.iter().map(size)));
        // SAFETY: all handles are this device's, the pool has room, and each write fits its binding.
        unsafe {
            let layouts = [device.create_descriptor_set_layout(
                &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                None,
            )?];
            let pool = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
                None,
            )?;
            let set = device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
            )?[0];
            for (descriptor, binding) in descriptors.iter().zip(&bindings) {
                let count = binding.descriptor_count as usize;
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(binding.binding)
                    .descriptor_type(binding.descriptor_type);
                if descriptor.descriptor.ends_with("buffer") {
                    let whole = vk::DescriptorBufferInfo::default()
                        .buffer(self.filled_buffer(&matrices())?)
                        .range(vk::WHOLE_SIZE);
                    device.update_descriptor_sets(&[write.buffer_info(&vec![whole; count])], &[]);
                } else {
                    device.update_descriptor_sets(
                        &[write.image_info(&vec![self.scene_texture(descriptor, images)?; count])],
                        &[],
                    );
                }
            }
            Ok((layouts[0], set))
        }
    }

    fn scene_pipeline(
        &self,
        scene: &Scene,
        modules: &[PathBuf],
        layout: vk::PipelineLayout,
        area: vk::Rect2D,
    ) -> Result<vk::Pipeline> {
        use vk::ShaderStageFlags as Stage;
        let names: Vec<CString> =
            scene.entries.iter().map(|entry| CString::new(entry.name.as_str())).collect::<Result<_, _>>()?;
        let mut stages = Vec::new();
        for ((entry, name), module) in scene.entries.iter().zip(&names).zip(modules) {
            let stage = match entry.stage.as_str() {
                "Vertex" => Stage::VERTEX,
                "TessellationControl" => Stage::TESSELLATION_CONTROL,
                "TessellationEvaluation" => Stage::TESSELLATION_EVALUATION,
                "Geometry" => Stage::GEOMETRY,
                "TaskEXT" => Stage::TASK_EXT,
                "MeshEXT" => Stage::MESH_EXT,
                _ => Stage::FRAGMENT,
            };
            let code = ash::util::read_spv(&mut File::open(module)?)?;
            // SAFETY: the module is valid.
            let module = unsafe {
                self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)
            }?;
            stages.push(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(name));
        }
        let numbered = || (0..).zip(&scene.attributes);
        let bindings =
            Vec::from_iter(numbered().map(|(binding, _)| {
                vk::VertexInputBindingDescription::default().binding(binding).stride(16)
            }));
        let attribute = |(binding, input): (u32, &Variable)| vk::VertexInputAttributeDescription {
            location: input.location.unwrap_or(0),
            binding,
            format: format(input),
            offset: 0,
        };
        let (attributes, formats) =
            (Vec::from_iter(numbered().map(attribute)), Vec::from_iter(scene.targets.iter().map(format)));
        let topology = if scene.has("TessellationControl") {
            vk::PrimitiveTopology::PATCH_LIST
        } else {
            vk::PrimitiveTopology::TRIANGLE_LIST
        };
        let (viewports, scissors) =
            ([vk::Viewport::default().width(SIDE as f32).height(SIDE as f32).max_depth(1.0)], [area]);
        let written = vec![
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA);
            formats.len()
        ];
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
        let patches = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(3);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let raster =
            vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0).depth_clamp_enable(true);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&written);
        let mut rendering = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .tessellation_state(&patches)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut rendering);
        // SAFETY: all handles are this device's, and the layout covers the valid modules' resources.
        let created =
            unsafe { self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) };
        Ok(created.map_err(|(_, error)| error).context("the driver refuses the stages")?[0])
    }
}

//! Runs a kernel through OpenCL.
//!
//! Nothing checks a kernel's accesses, which is why this runs in a process of its own.

use std::ptr;

use anyhow::{Context as _, Result, anyhow};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_CPU, Device, get_all_devices};
use opencl3::error_codes::ClError;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{self, Buffer, CL_MEM_COPY_HOST_PTR, ClMem, Image, Sampler};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};

use super::{IMAGE_SIZE, Kind, Launch, Memory, Texel, bytes_of};
use crate::process::USE_TESTS_RUN;

/// What must live until the kernel has run.
enum Object {
    Buffer(Buffer<u32>),
    /// With its width, height and depth.
    Image(Image, [usize; 3]),
    Sampler {
        _kept: Sampler,
    },
}

pub fn run(code: &[u32], launch: &Launch, group_size: [usize; 3]) -> Result<Vec<Memory>> {
    let device = get_all_devices(CL_DEVICE_TYPE_CPU).ok().and_then(|devices| devices.first().copied());
    let device = device.with_context(|| format!("cannot open PoCL: {USE_TESTS_RUN}"))?;
    let context = Context::from_device(&Device::new(device))?;
    let queue = CommandQueue::create_default_with_properties(&context, 0, 0)?;
    let program = Program::create_and_build_from_il(&context, &bytes_of(code), "")
        .map_err(|log| anyhow!("the driver refuses the kernel: {log}"))?;
    let kernel = Kernel::create(&program, &launch.entry_point)?;
    let global_size = [group_size[0] * launch.groups as usize, group_size[1], group_size[2]];

    let mut rounds = launch.rounds.clone();
    for memory in &mut rounds {
        let mut objects = Vec::new();
        for ((index, resource), words) in (0..).zip(&launch.resources).zip(memory) {
            let object = set_argument(&context, &kernel, index, resource.kind, words)?;
            objects.extend(object.map(|object| (object, words)));
        }
        // SAFETY: every argument is set, both sizes have three dimensions, and each read blocks and
        // is as long as its buffer or image.
        unsafe {
            queue
                .enqueue_nd_range_kernel(
                    kernel.get(),
                    3,
                    ptr::null(),
                    global_size.as_ptr(),
                    group_size.as_ptr(),
                    &[],
                )?
                .wait()?;
            for (object, words) in objects {
                match object {
                    Object::Buffer(buffer) => {
                        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, words, &[])?
                    }
                    Object::Image(image, size) => {
                        let (origin, target) = ([0; 3], words.as_mut_ptr().cast());
                        queue.enqueue_read_image(
                            &image,
                            CL_BLOCKING,
                            origin.as_ptr(),
                            size.as_ptr(),
                            0,
                            0,
                            target,
                            &[],
                        )?
                    }
                    Object::Sampler { .. } => continue,
                };
            }
        }
    }
    Ok(rounds)
}

fn set_argument(
    context: &Context,
    kernel: &Kernel,
    index: u32,
    kind: Kind,
    words: &mut [u32],
) -> Result<Option<Object>> {
    // SAFETY: OpenCL checks the index and the size, and copies from the pointer before it returns.
    // Each pointer is valid for the size that goes with it.
    unsafe {
        match kind {
            Kind::Shader(_) => anyhow::bail!("a kernel cannot take a shader's resource"),
            Kind::Value { bytes } => {
                let value = &bytes_of(words)[..bytes];
                set_kernel_arg(kernel.get(), index, bytes, value.as_ptr().cast()).map_err(ClError)?;
            }
            Kind::Local { bytes } => kernel.set_arg_local_buffer(index, bytes)?,
            Kind::Storage | Kind::Uniform => {
                let buffer =
                    Buffer::create(context, CL_MEM_COPY_HOST_PTR, words.len(), words.as_mut_ptr().cast())?;
                kernel.set_arg(index, &buffer.get())?;
                return Ok(Some(Object::Buffer(buffer)));
            }
            Kind::Image { dimensions, is_arrayed, texel } => {
                let (image, size) = image(context, dimensions, is_arrayed, texel, words)?;
                kernel.set_arg(index, &image.get())?;
                return Ok(Some(Object::Image(image, size)));
            }
            Kind::Sampler => {
                let sampler = sampler(context, words[0])?;
                kernel.set_arg(index, &sampler.get())?;
                return Ok(Some(Object::Sampler { _kept: sampler }));
            }
        }
    }
    Ok(None)
}

fn image(
    context: &Context,
    dimensions: usize,
    is_arrayed: bool,
    texel: Texel,
    words: &mut [u32],
) -> Result<(Image, [usize; 3])> {
    let size = std::array::from_fn(|axis| if axis < dimensions { IMAGE_SIZE[axis] } else { 1 });
    anyhow::ensure!(words.len() == 4 * size.iter().product::<usize>(), "the data does not fill the image");
    let format = cl_image_format {
        image_channel_order: memory::CL_RGBA,
        image_channel_data_type: match texel {
            Texel::Float => memory::CL_FLOAT,
            Texel::Int => memory::CL_SIGNED_INT32,
            Texel::Uint => memory::CL_UNSIGNED_INT32,
        },
    };
    let description = cl_image_desc {
        image_type: match (dimensions, is_arrayed) {
            (1, _) => memory::CL_MEM_OBJECT_IMAGE1D,
            (2, true) => memory::CL_MEM_OBJECT_IMAGE1D_ARRAY,
            (2, false) => memory::CL_MEM_OBJECT_IMAGE2D,
            (_, true) => memory::CL_MEM_OBJECT_IMAGE2D_ARRAY,
            (_, false) => memory::CL_MEM_OBJECT_IMAGE3D,
        },
        image_width: size[0],
        image_height: size[1],
        image_depth: size[2],
        image_array_size: if is_arrayed { size[dimensions - 1] } else { 0 },
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: ptr::null_mut(),
    };
    // SAFETY: the words fill the image, and OpenCL copies them before it returns.
    let image = unsafe {
        Image::create(context, CL_MEM_COPY_HOST_PTR, &format, &description, words.as_mut_ptr().cast())
    };
    Ok((image?, size))
}

/// The host's API numbers the modes in the order of their `CLK_` bits.
fn sampler(context: &Context, bits: u32) -> Result<Sampler> {
    const NORMALIZED_COORDS: u32 = 0x1152;
    const ADDRESSING_MODE: u32 = 0x1153;
    const FILTER_MODE: u32 = 0x1154;
    let (addressing, filter) =
        (memory::CL_ADDRESS_NONE + (bits >> 1 & 7), memory::CL_FILTER_NEAREST + (bits >> 5 & 1));
    let properties =
        [NORMALIZED_COORDS, bits & 1, ADDRESSING_MODE, addressing, FILTER_MODE, filter, 0].map(u64::from);
    Sampler::create_with_properties(context, properties.as_ptr())
        .context("give the sampler's bits with `input:`")
}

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
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

use super::{Kind, Launch, Memory, bytes_of};
use crate::process::USE_TESTS_RUN;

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
        let mut buffers = Vec::new();
        for ((index, resource), words) in (0..).zip(&launch.resources).zip(memory) {
            let buffer = set_argument(&context, &kernel, index, resource.kind, words)?;
            buffers.extend(buffer.map(|buffer| (buffer, words)));
        }
        // SAFETY: every argument is set, both sizes have three dimensions, and each read blocks and
        // is as long as its buffer.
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
            for (buffer, words) in buffers {
                queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, words, &[])?;
            }
        }
    }
    Ok(rounds)
}

/// Returns the argument's buffer, if it has one, which must live until the kernel has run.
fn set_argument(
    context: &Context,
    kernel: &Kernel,
    index: u32,
    kind: Kind,
    words: &mut [u32],
) -> Result<Option<Buffer<u32>>> {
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
                return Ok(Some(buffer));
            }
        }
    }
    Ok(None)
}

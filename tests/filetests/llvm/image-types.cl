// Every kind of image has its type, even where no builtin shows it.
// import: all
// compile: -cl-std=CL2.0
// env: spv1.4
// flags: -O0 --target-env spv1.4
// run: interpreter
// keep: OpTypeImage %void 1D 0 1 0 0 Unknown WriteOnly
// keep: OpTypeImage %void Buffer 0 0 0 0 Unknown ReadOnly
// keep: OpTypeImage %void 2D 1 1 0 0 Unknown ReadOnly
// keep: OpTypeImage %void 2D 0 0 1 0 Unknown ReadOnly
// keep: OpTypeImage %void 3D 0 0 0 0 Unknown ReadWrite
// keep: OpImageRead %v4uint %\w+ %\w+ ZeroExtend
// keep: OpImageWrite .* SignExtend
// keep: OpImageRead %v4float %\w+ %\w+ Sample
// keep: OpImageSampleExplicitLod %v4float %\w+ %\w+ Grad
// keep: OpImageQuerySize %uint
// keep: OpImageQuerySamples
// keep: OpImageQueryLevels
#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable
#pragma OPENCL EXTENSION cl_khr_mipmap_image : enable
void ignore(write_only image1d_array_t unused, sampler_t sampler) {}

kernel void kinds(global float *out, write_only image1d_array_t unused, read_only image1d_buffer_t buffer,
                  read_only image2d_array_depth_t depth, read_only image2d_msaa_t samples, read_write image3d_t both,
                  read_only image2d_t levels, sampler_t sampler) {
    ignore(unused, sampler);
    out[0] = read_imageui(buffer, 1).x + get_image_width(buffer);
    out[1] = read_imagef(depth, sampler, (float4)(0.5f)) + read_imagef(depth, (int4)(0));
    out[2] = read_imagef(samples, (int2)(0), 1).x + get_image_num_samples(samples);
    out[3] = read_imagef(levels, sampler, (float2)(0), 1.0f).x + get_image_num_mip_levels(levels);
    out[4] = read_imagef(levels, sampler, (float2)(0), (float2)(1), (float2)(2)).x;
    write_imagei(both, (int4)(0), read_imagei(both, (int4)(1)));
}

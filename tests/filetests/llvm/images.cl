// Images and samplers reach their builtins through variables, calls and choices.
// import: all
// flags: -O2
// never: OpCompositeConstruct
// input: 1 1.0 2.0 3.0 4.0  5.0 6.0 7.0 8.0
// input: 2 10.0 20.0 30.0 40.0  50.0 60.0 70.0 80.0
// texels: 3 int
// input: 3 -1 -2 -3 -4  5 6 7 8
// texels: 4 uint
// input: 7 0x22
// input: 8 1
// expect: 0 5.0 4.0 0.0 1.0 60.0 10.0 1.0 -3.0
// expect: 0 4.0 3.0 2.0 2.0 3.0 20.0 1.0 1.0
// expect: 4 6 7 8 9
// expect: 5 2.0 4.0 6.0 8.0
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

float4 fetch(read_only image2d_t image, sampler_t sampler, int x) {
    return read_imagef(image, sampler, (int2)(x, 0));
}

__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void images(global float *out, read_only image2d_t a, read_only image2d_t b, read_only image3d_t ints,
                   write_only image1d_t uints, write_only image2d_t doubled, read_only image2d_array_t layers,
                   sampler_t linear, int one) {
    out[0] = fetch(a, nearest, one).x;
    out[1] = read_imagef(a, linear, (float2)(1.0f, 0.5f)).y;
    out[2] = fetch(a, border, -one).x;
    out[3] = fetch(a, nearest, -one).x;
    // LLVM's optimiser may merge each pair into one call.
    out[4] = one ? read_imagef(b, nearest, (int2)(1, 0)).y : read_imagef(a, nearest, (int2)(1, 0)).y;
    out[5] = read_imagef(b, (int2)(0, 0)).x;
    out[6] = one ? read_imagef(a, nearest, (int2)(-1, 0)).x : read_imagef(a, border, (int2)(-1, 0)).x;
    out[7] = read_imagei(ints, nearest, (int4)(0)).z;

    out[8] = get_image_width(a);
    out[9] = get_image_height(a);
    out[10] = get_image_depth(ints);
    out[11] = get_image_array_size(layers);
    out[12] = get_image_dim(layers).y;
    int4 size = get_image_dim(ints);
    out[13] = size.x * size.y + size.z * 4 + size.w;
    out[14] = get_image_channel_order(a) == CLK_RGBA;
    out[15] = get_image_channel_data_type(ints) == CLK_SIGNED_INT32;

    write_imageui(uints, 0, as_uint4(read_imagei(ints, (int4)(1, 0, 0, 0)) + 1));
    write_imagef(doubled, (int2)(0, 0), 2.0f * fetch(a, nearest, 0));
}
